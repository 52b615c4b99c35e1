//! The call graph round the chosen function.

use lanescope_charts::Painter;
use lanescope_charts::resources::calls::{CallGraph, Callee, Node};
use lanescope_protocol::resources::Overview;
use leptos::prelude::*;

use super::Surveyed;
use super::parts::{live, section, span};
use crate::app::App;
use crate::widgets::Canvas;

pub(super) fn graph(app: App, overview: Surveyed) -> AnyView {
    live(move || {
        let overview = overview.get()?;
        let graph = Some(CallGraph::around(&overview.functions, overview.chosen))
            .filter(|graph| !graph.nodes.is_empty())?;
        let nodes: Vec<AnyView> = graph.nodes.iter().map(|node| button(app, &overview, node)).collect();
        let size = format!("width:{}px;height:{}px", graph.width, graph.height);
        let cut = if graph.is_cut { " Only the nearest functions are shown." } else { "" };
        let key = span("muted", format!("Counts include callees. A red arrow closes a cycle.{cut}"));
        let draw = move |painter: &Painter<'_>| graph.draw(painter);
        let body = view! {
            <div class="resources-table" tabindex="0" role="group" aria-label="Callers and callees">
                <div class="resources-graph" style=size>
                    <Canvas name="call-graph" label="Arrows from callers to callees".to_owned() draw=draw />
                    {nodes}
                </div>
            </div>
        };
        Some(section("Calls", "resources-calls", key, body.into_any()))
    })
}

fn button(app: App, overview: &Overview, Node { callee, rect }: &Node) -> AnyView {
    let index = if let Callee::Function(index) = callee { Some(*index) } else { None };
    let (name, figures) = match (callee, index.and_then(|index| overview.functions.get(index))) {
        (_, Some(report)) => {
            let [vector, sgprs] = [report.total_vgprs, report.sgprs].map(|count| report.show_count(count));
            (report.title(), format!("{vector} v · {sgprs} s · {} B", report.show_scratch()))
        }
        (Callee::External(name), _) => (name.clone(), "not in this input".into()),
        _ => ("indirect call".into(), "any callable function".into()),
    };
    let place = format!(
        "left:{}px;top:{}px;width:{}px;height:{}px",
        rect.left,
        rect.top,
        rect.width(),
        rect.height()
    );
    let is_chosen = (index == Some(overview.chosen)).to_string();
    let choose = move |_| index.map_or((), |index| app.choose_function(index));
    view! {
        <button style=place title=name.clone() disabled=index.is_none() aria-current=is_chosen on:click=choose>
            {span("code clipped", &name)}
            {span("muted clipped", figures)}
        </button>
    }
    .into_any()
}
