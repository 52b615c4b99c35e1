//! The region's peak against its floor, over the chart.

use lanescope_charts::schedule::{Chart, estimate_color, horizontal};
use lanescope_charts::{Color, Painter};
use lanescope_protocol::schedule::Estimate;
use leptos::html;
use leptos::prelude::*;
use web_sys::PointerEvent;

use super::Lab;
use crate::app::Theme;
use crate::widgets::{Canvas, Swatch, local_position};

pub(super) fn pane(lab: Lab) -> AnyView {
    let draw = move |painter: &Painter<'_>| {
        if let Some(board) = lab.board.get() {
            let bound = lab.floor.get().filter(|floor| !floor.is_fixed).map(|floor| floor.bound);
            Chart { board: &board, bound, reach: lab.reach.read().as_ref() }.draw(painter);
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
    let (board, floor) = (lab.board.get()?, lab.floor.get());
    let [input, own] =
        [&board.input_pressure, &board.pressure].map(|pressure| pressure.iter().copied().max());
    let judged = if own < input {
        "good"
    } else if own > input {
        "danger"
    } else {
        ""
    };
    let figures = [
        ("input-peak", "The input peaks at", input, ""),
        ("order-peak", "This order peaks at", own, judged),
        ("best-peak", "The best found peaks at", floor.as_ref().map(|floor| floor.best_peak), ""),
        ("bound", "No order gets below", floor.as_ref().map(|floor| floor.bound), ""),
    ];
    let tile = |(id, label, figure, class): (&'static str, &'static str, Option<u32>, &'static str)| {
        let figure = figure.map_or("…".into(), |figure| figure.to_string());
        view! { <div><dt class="muted">{label}</dt><dd class=class data-testid=id>{figure}</dd></div> }
    };
    // Where nothing may move there is no search, and so no best order and no bound.
    let shown = if lab.is_fixed() { 2 } else { figures.len() };
    Some(figures.into_iter().take(shown).map(tile).collect_view().into_any())
}

fn legend(lab: Lab, theme: Theme) -> Option<AnyView> {
    let (board, palette) = (lab.board.get()?, theme.palette());
    let color = palette.bank(board.figure.bank());
    let mut entries: Vec<(String, Color)> = vec![(format!("{}s in this order", board.figure.noun()), color)];
    if board.picking.is_some() {
        entries[0].1 = color.over(palette.surface, 0.3);
        entries.push(("true beyond each pick".into(), color));
        entries.extend(
            Estimate::ALL
                .map(|estimate| (estimate.label().to_ascii_lowercase(), estimate_color(palette, estimate))),
        );
    } else {
        entries.extend([
            ("input order".into(), palette.muted),
            ("legal span".into(), palette.accent.over(palette.surface, 0.3)),
        ]);
    }
    if !lab.is_fixed() {
        entries.push(("bound".into(), palette.good));
    }
    Some(
        entries
            .into_iter()
            .map(|(label, color)| view! { <li><Swatch color=color />{label}</li> })
            .collect_view()
            .into_any(),
    )
}
