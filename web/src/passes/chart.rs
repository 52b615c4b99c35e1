use std::sync::Arc;

use lanescope_charts::passes::{self, Columns};
use lanescope_protocol::link::View;
use lanescope_protocol::passes::{History, Pass};
use leptos::html;
use leptos::prelude::*;
use web_sys::{KeyboardEvent, MouseEvent};

use super::choice;
use crate::app::{App, Fleeting};
use crate::widgets::{Canvas, local_position, size_of};

/// Hovering and choosing move only the bands over the canvas.
pub(super) fn chart(app: App, history: Memo<Arc<History>>) -> AnyView {
    let element = NodeRef::<html::Div>::new();
    let size = size_of(element);
    let columns = Memo::new(move |_| Columns::new(&history.get(), size.get().0));
    let hover = Fleeting::new(None::<usize>);
    let under = move |event: &MouseEvent| {
        let (x, _) = local_position(&element.get_untracked()?.into(), event);
        columns.with_untracked(|columns| columns.at(x))
    };
    let span = move |pass: Option<usize>| columns.with(|columns| columns.span(pass?));
    let band = move |pass| {
        span(pass)
            .map_or("display:none".into(), |(left, right)| format!("left:{left}px;width:{}px", right - left))
    };
    let tooltip_place = move || match span(hover.get()) {
        Some((left, _)) if left > size.get().0 / 2.0 => {
            format!("top:64px;right:{}px", size.get().0 - left + 10.0)
        }
        other => format!("top:64px;left:{}px", other.map_or(0.0, |(_, right)| right + 10.0)),
    };
    let pick = move |event: MouseEvent| {
        let view = (event.detail() > 1).then_some(View::Compare);
        under(&event).into_iter().for_each(|pass| choice::choose(app, pass, view));
    };
    let press = move |event: KeyboardEvent| match event.key().as_str() {
        key @ ("ArrowLeft" | "ArrowRight") if !event.alt_key() => choice::step(app, key == "ArrowRight"),
        "Enter" => untrack(|| choice::chosen(app))
            .into_iter()
            .for_each(|pass| choice::choose(app, pass, Some(View::Compare))),
        _ => {}
    };
    let label = Signal::derive(move || {
        format!(
            "Peak pressure after each pass of {}. The table below has the figures.",
            history.get().title()
        )
    });
    view! {
        <div
            class="stage passes-chart"
            tabindex="0"
            role="group"
            aria-label="Passes; the arrow keys choose one"
            node_ref=element
            on:pointermove=move |event| crate::app::change(hover, under(&event).filter(|_| event.pointer_type() == "mouse"))
            on:pointerleave=move |_| hover.set(None)
            on:click=pick
            on:keydown=press
        >
            <Canvas name="passes-chart" label=label draw=move |painter| passes::draw(painter, &history.get()) />
            <div class="band hover" style=move || band(hover.get()) />
            <div class="band range" style=move || band(choice::chosen(app)) />
            <div class="tooltip" data-testid="tooltip" style=tooltip_place>
                {move || history.get().passes.get(hover.get()?).map(tooltip)}
            </div>
        </div>
    }
    .into_any()
}

fn tooltip(pass: &Pass) -> AnyView {
    let figures = Pass::COLUMNS.into_iter().zip(pass.columns()).filter(|_| pass.is_measured());
    let rows = figures.filter_map(|(name, figure)| {
        Some(view! { <dt>{name}</dt><dd>{figure.filter(|figure| *figure > 0)?}</dd> })
    });
    view! {
        <strong class="code">{pass.label.clone()}</strong>
        <span class="muted">{if pass.changed { "" } else { " no change" }}</span>
        <dl>{rows.collect_view()}</dl>
    }
    .into_any()
}
