use lanescope_protocol::compare::Step;
use lanescope_protocol::link::{Document, Input, View, ViewState};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::get_input::GetInput;
use super::intake;
use crate::app::App;
use crate::passes;
use crate::widgets::Menu;

/// What the first visit shows.
pub const FIRST: &str = "attention";

/// Each example's id, which names its file and appears in links, with its title and description.
const EXAMPLES: [(&str, &str, &str); 11] = [
    (FIRST, "Attention that spills", "MIR from Triton, before scheduling"),
    ("gemm-ssa", "GEMM with AGPR folds", "MIR in SSA form, on gfx908"),
    ("stencil", "Stencil with soft clauses", "MIR after scheduling, on gfx900"),
    ("true16", "WMMA with 16-bit halves", "True16 MIR, on gfx1100"),
    ("allocated", "LU decomposition, spilled", "Final MIR, with physical registers"),
    ("assembly", "GEMM in assembly", "What llc writes for gfx942"),
    ("spills", "Spills in assembly", "Attention from Triton, for gfx942"),
    ("calls", "Ray tracer with calls", "Assembly of several functions"),
    ("dump", "MFMA loop", "One pass dump"),
    ("listing", "Softmax", "An amdgpu-print-rp listing"),
    ("remarks", "Counts alone", "kernel-resource-usage remarks"),
];

/// The view that shows what an example is there for.
fn opening_state(app: App, id: &str) -> ViewState {
    let mut state = intake::fresh_state(app);
    (state.view, state.compare.steps) = match id {
        "gemm-ssa" => (View::Compare, vec![Step::FoldAgpr(Default::default())]),
        "stencil" => (View::Compare, vec![Step::FormClauses(Default::default())]),
        "allocated" | "calls" | "remarks" => (View::Resources, Vec::new()),
        _ => (View::Explore, Vec::new()),
    };
    state
}

#[component]
pub fn ExamplesMenu() -> impl IntoView {
    let (app, explaining) = (App::get(), RwSignal::new(false));
    let item = move |(id, title, description): (&'static str, &'static str, &'static str)| {
        let open = move |_| {
            spawn_local(async move {
                let document = Document { input: Input::Example(id.into()), state: opening_state(app, id) };
                app.notice.set(intake::open_document(app, document).await.err());
            });
        };
        view! { <button on:click=open>{title}<small>{description}</small></button> }
    };
    view! {
        <Menu label="Examples">
            {EXAMPLES.map(item)}
            <button on:click=move |_| passes::open_example(app)>"FFT, pass by pass"<small>"A -print-after-all log"</small></button>
            <button class="apart" on:click=move |_| explaining.set(true)>"Get your own input…"</button>
        </Menu>
        <GetInput open=explaining />
    }
}
