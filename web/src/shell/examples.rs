use lanescope_protocol::compare::Step;
use lanescope_protocol::link::{Input, View};
use lanescope_workspace::{Arrival, Cause, Workspace};
use leptos::prelude::*;

use lanescope_protocol::explore::{RowOrder, Stacking};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;

use super::files::{self, File};
use super::get_input::GetInput;
use crate::app::workspace::document_of;
use crate::app::{App, Failure};
use crate::widgets::Menu;
use crate::{glue, passes};

/// What the first visit shows.
const FIRST: &str = "triton";
const MIR: &str = "attention";

/// The first example is an entry of Triton's cache with its source: each file's id, and its name.
const FILES_OF_FIRST: [(&str, &str); 4] = [
    (FIRST, "attn.amdgcn"),
    ("triton-settings", "attn.json"),
    ("triton-ir", "attn.ttir"),
    ("triton-source", "attn.py"),
];

/// Each example's id, which names its file and appears in links, with its title and description.
const EXAMPLES: [(&str, &str, &str); 12] = [
    (FIRST, "Attention, with its source", "An entry of Triton's cache that spills"),
    (MIR, "Attention that spills", "MIR from Triton, before scheduling"),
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
    let workspace = match id {
        FIRST => first_workspace(app).await?,
        _ => Workspace::of_one(&format!("{id} example"), document_of(&Input::Example(id.into())).await?),
    };
    let mut arrival = app.entering(workspace);
    let state = &mut arrival.state;
    (state.view, state.compare.steps) = match id {
        "gemm-ssa" => (View::Compare, vec![Step::FoldAgpr(Default::default())]),
        "stencil" => (View::Compare, vec![Step::FormClauses(Default::default())]),
        "allocated" | "calls" | "remarks" => (View::Resources, Vec::new()),
        _ => (View::Explore, Vec::new()),
    };
    if id == FIRST {
        state.explore.stacking = Stacking::Source;
        state.explore.order = RowOrder::Source;
    }
    Ok(arrival)
}

async fn first_workspace(app: App) -> Result<Workspace, Failure> {
    // All are asked for before any is awaited.
    let fetches = FILES_OF_FIRST.map(|(id, name)| (name, glue::start_fetch(&format!("examples/{id}.txt"))));
    let mut files = Vec::new();
    for (name, fetch) in fetches {
        let content = JsFuture::from(fetch).await.map_err(Failure::not_fetched("example"))?;
        files.push(File { path: name.into(), content: content.unchecked_into() });
    }
    let mut workspace = files::sort(app, files).await?.into_workspace(app).await?;
    for (id, name) in FILES_OF_FIRST {
        workspace.documents.entry(name.into()).and_modify(|document| document.example = Some(id.into()));
    }
    Ok(Workspace { title: format!("{FIRST} example"), ..workspace })
}

/// Says what this is, for as long as the first example is shown.
#[component]
pub fn Introduction() -> impl IntoView {
    let app = App::get();
    let is_due = Memo::new(move |_| {
        app.intake.read().bare_example() == Some(FIRST) && app.view.get() == View::Explore
    });
    view! {
        <Show when=move || is_due.get()>
            <p class="introduction" data-testid="introduction">
                <span>"Lanescope shows which lines of an AMDGPU kernel hold its registers, and what would free them, without anything leaving your browser."</span>
                <button class="link" on:click=move |_| app.start(Cause::User, arrival(app, MIR))>"See an example in MIR"</button>
            </p>
        </Show>
    }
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
