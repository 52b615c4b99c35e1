//! The region's peak against its floor, over the chart.

use std::cmp::Ordering;

use lanescope_charts::Painter;
use lanescope_charts::schedule::{self, Chart, horizontal};
use leptos::html;
use leptos::prelude::*;
use web_sys::PointerEvent;

use super::Lab;
use crate::app::Theme;
use crate::widgets::{Canvas, Swatch, local_position};

pub(super) fn pane(lab: Lab) -> AnyView {
    let draw = move |painter: &Painter<'_>| {
        if let Some(board) = lab.board.get() {
            Chart { board: &board, floor: lab.floor.get().as_deref(), reach: lab.reach.read().as_ref() }
                .draw(painter);
        }
    };
    let frame = NodeRef::<html::Div>::new();
    let select = move |event: PointerEvent| {
        if let Some((frame, board)) = frame.get_untracked().zip(lab.board.get_untracked()) {
            let horizontal = horizontal(&board, f64::from(frame.client_width()));
            lab.select(horizontal.point(local_position(&frame, &event).0) as usize);
        }
    };
    let theme = Theme::get();
    view! {
        <div class="schedule-summary">
            <dl>{move || figures(lab)}</dl>
            <p data-testid="finding">{move || lab.floor.get().map_or("Searching for a lower order…".into(), |floor| floor.finding.clone())}</p>
        </div>
        <ul class="legend schedule-legend">{move || legend(lab, theme)}</ul>
        <div class="stage" node_ref=frame on:pointerdown=select>
            <Canvas name="schedule-chart" label="Pressure at each position of the region" draw=draw />
        </div>
    }
    .into_any()
}

fn figures(lab: Lab) -> Option<AnyView> {
    let figures = schedule::figures(&*lab.board.get()?, lab.floor.get().as_deref());
    let judged = match figures[1].1.cmp(&figures[0].1) {
        Ordering::Less => "good",
        Ordering::Equal => "",
        Ordering::Greater => "danger",
    };
    let styles = [("input-peak", ""), ("order-peak", judged), ("best-peak", ""), ("bound", "")];
    let tiles = figures.into_iter().zip(styles).map(|((label, figure), (id, class))| {
        let figure = figure.map_or("…".into(), |figure| figure.to_string());
        view! { <div><dt class="muted">{label}</dt><dd class=class data-testid=id>{figure}</dd></div> }
    });
    Some(tiles.collect_view().into_any())
}

fn legend(lab: Lab, theme: Theme) -> Option<AnyView> {
    let entries = schedule::legend(&*lab.board.get()?, !lab.is_fixed(), theme.palette()).into_iter();
    Some(
        entries
            .map(|(label, color)| view! { <li><Swatch color=color />{label}</li> })
            .collect_view()
            .into_any(),
    )
}
