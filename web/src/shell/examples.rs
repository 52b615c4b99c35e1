use lanescope_protocol::compare::Step;
use lanescope_protocol::link::{Input, View};
use lanescope_workspace::{Arrival, Cause, Workspace};
use leptos::prelude::*;

use super::get_input::GetInput;
use crate::app::workspace::document_of;
use crate::app::{App, Failure};
use crate::passes;
use crate::widgets::Menu;

/// What the first visit shows.
const FIRST: &str = "attention";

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

/// In the view that shows what the example is there for.
pub async fn arrival(app: App, id: &str) -> Result<Arrival, Failure> {
    let document = document_of(&Input::Example(id.into())).await?;
    let mut arrival = app.entering(Workspace::of_one(&format!("{id} example"), document));
    let state = &mut arrival.state;
    (state.view, state.compare.steps) = match id {
        "gemm-ssa" => (View::Compare, vec![Step::FoldAgpr(Default::default())]),
        "stencil" => (View::Compare, vec![Step::FormClauses(Default::default())]),
        "allocated" | "calls" | "remarks" => (View::Resources, Vec::new()),
        _ => (View::Explore, Vec::new()),
    };
    Ok(arrival)
}

/// What is open or, while nothing is, the first example.
pub async fn staying_or_first(app: App) -> Result<Arrival, Failure> {
    match app.staying() {
        Ok(arrival) => Ok(arrival),
        Err(_) => arrival(app, FIRST).await,
    }
}

#[component]
pub fn ExamplesMenu() -> impl IntoView {
    let (app, explaining) = (App::get(), RwSignal::new(false));
    let item = move |(id, title, description): (&'static str, &'static str, &'static str)| {
        let open = move |_| app.start(Cause::User, arrival(app, id));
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
