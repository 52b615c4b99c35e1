//! The call graph round the chosen function.

use lanescope_charts::resources::calls::CallGraph;
use lanescope_charts::{Painter, Rect};
use lanescope_protocol::resources::Relative;
use leptos::prelude::*;

use super::Surveyed;
use super::parts::{live, section, span};
use crate::app::App;
use crate::widgets::Canvas;

pub(super) fn graph(app: App, overview: Surveyed) -> AnyView {
    live(move || {
        let overview = overview.get().filter(|overview| !overview.relatives.members.is_empty())?;
        let graph = CallGraph::new(&overview.relatives);
        let boxes = overview.relatives.members.iter().zip(&graph.boxes).enumerate();
        let nodes: Vec<AnyView> =
            boxes.map(|(position, (member, rect))| button(app, member, *rect, position == 0)).collect();
        let size = format!("width:{}px;height:{}px", graph.width, graph.height);
        let cut = if overview.relatives.is_cut { " Only the nearest functions are shown." } else { "" };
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

fn button(app: App, member: &Relative, rect: Rect, is_chosen: bool) -> AnyView {
    let (index, name, whole_name, figures) = match member {
        Relative::Function { index, title, report } => {
            let [vector, sgprs] = [report.total_vgprs, report.sgprs].map(|count| report.show_count(count));
            let figures = format!("{vector} v · {sgprs} s · {} B", report.show_scratch());
            (Some(*index), title.as_str(), report.title(), figures)
        }
        Relative::External { title } => (None, title.as_str(), title.clone(), "not in this input".into()),
        Relative::Indirect => (None, "indirect call", String::new(), "any callable function".into()),
    };
    let place = format!(
        "left:{}px;top:{}px;width:{}px;height:{}px",
        rect.left,
        rect.top,
        rect.width(),
        rect.height()
    );
    let choose = move |_| index.map_or((), |index| app.choose_function(index));
    view! {
        <button style=place title=whole_name disabled=index.is_none() aria-current=is_chosen.to_string() on:click=choose>
            {span("code clipped", name)}
            {span("muted clipped", figures)}
        </button>
    }
    .into_any()
}
