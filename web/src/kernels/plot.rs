//! The plot above the table.

use lanescope_charts::Painter;
use lanescope_charts::kernels::KernelChart;
use lanescope_protocol::kernels::{Place, Spot};
use lanescope_protocol::wording::count;
use leptos::html;
use leptos::prelude::*;
use web_sys::MouseEvent;

use super::table::Table;
use crate::app::{Fleeting, change};
use crate::widgets::{Canvas, size_of};

const TOOLTIP_GAP: f64 = 14.0;

pub(super) fn plot(table: Table) -> AnyView {
    let element = NodeRef::<html::Div>::new();
    let size = size_of(element);
    let ringed = Memo::new(move |_| table.location.get()?.in_plot);
    let draw = move |painter: &Painter<'_>| {
        if let Some(outline) = table.outline.get().filter(|outline| !outline.plot.spots.is_empty()) {
            KernelChart::new(&outline.plot, painter.width, painter.height).draw(painter, ringed.get());
        }
    };
    // The spot under the pointer, and where it is drawn.
    let under = move |event: &MouseEvent| {
        let (outline, (width, height)) = (table.outline.get_untracked()?, size.get_untracked());
        let chart = KernelChart::new(&outline.plot, width, height);
        let spot = chart.spot_at((event.offset_x().into(), event.offset_y().into()))?;
        Some((spot.clone(), chart.point(spot.place)))
    };
    let hovered = Fleeting::new(None);
    let tooltip = move || {
        let ((spot, (x, y)), (width, height)) = (hovered.get()?, size.get());
        let (across, x) = if x < width / 2.0 { ("left", x) } else { ("right", width - x) };
        let (down, y) = if y < height / 2.0 { ("top", y) } else { ("bottom", height - y) };
        let place = format!("{across}:{}px;{down}:{y}px", x + TOOLTIP_GAP);
        Some(view! { <div class="tooltip" data-testid="tooltip" style=place>{describe(&spot)}</div> })
    };
    let needs_processor = move || {
        let outline = table.outline.get()?;
        (outline.plot.spots.is_empty() && outline.tally.listed > 0 && outline.processors.is_empty()).then(
            || view! { <p class="empty">"Waves depend on the processor. Choose one in the toolbar."</p> },
        )
    };
    let choose = move |event| {
        if let Some((spot, _)) = under(&event) {
            table.pending.set(Some(spot.position));
        }
    };
    view! {
        <div
            class="kernels-plot"
            class:over-spot=move || hovered.read().is_some()
            node_ref=element
            on:mousemove=move |event| change(hovered, under(&event))
            on:mouseleave=move |_| change(hovered, None)
            on:click=choose
        >
            <Canvas name="kernels-plot" label="Waves against vector registers, for the kernels in the table".to_owned() draw=draw />
            {needs_processor}
            {tooltip}
        </div>
    }
    .into_any()
}

fn describe(spot: &Spot) -> AnyView {
    let Place { registers, waves } = spot.place;
    let bound = if spot.is_at_most { "at most " } else { "" };
    let figures = format!("{}, {bound}{}", count(registers, "vector register"), count(waves, "wave"));
    let others = (spot.count > 1).then(|| format!(" and {} more", spot.count - 1));
    let spills = match (spot.spilling, spot.count) {
        (0, _) => None,
        (_, 1) => Some("Spilling".into()),
        (spilling, all) => Some(format!("{spilling} of {all} spilling")),
    };
    view! {
        <p><strong class="code">{spot.title.clone()}</strong>{others}</p>
        <p>{figures}</p>
        <p class="danger">{spills}</p>
    }
    .into_any()
}
