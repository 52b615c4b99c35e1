//! Every function's figures.

use std::cmp::Reverse;

use lanescope_protocol::resources::ResourceReport;
use leptos::prelude::*;

use super::Surveyed;
use super::parts::{cell, live, row, section, span};
use crate::app::App;
use crate::widgets::{Segmented, show_more};

const PAGE: usize = 100;
const HEADINGS: [(&str, &str); 10] = [
    ("", "Function"),
    ("number", "VGPRs"),
    ("number", "AGPRs"),
    ("number", "Total"),
    ("number", "SGPRs"),
    ("number", "Scratch"),
    ("number", "Spills V / S"),
    ("number", "LDS"),
    ("number", "Waves"),
    ("", "Limiter"),
];

/// Each order's name, and the figure that it puts the largest of first.
type Order = (&'static str, fn(&ResourceReport) -> Option<u32>);
const ORDERS: [Order; 4] = [
    ("In order", |_| None),
    ("Most registers", |report| report.total_vgprs),
    ("Most scratch", |report| report.scratch_bytes),
    ("Fewest waves", |report| report.occupancy.map(|waves| u32::MAX - waves)),
];

pub(super) fn table(app: App, overview: Surveyed) -> AnyView {
    let (shown, order) = (RwSignal::new(PAGE), RwSignal::new(0usize));
    let count = Memo::new(move |_| overview.get().map_or(0, |overview| overview.functions.len()));
    let orders = move || {
        let options: Vec<(usize, String)> =
            ORDERS.iter().map(|(name, _)| name.to_string()).enumerate().collect();
        let choose = move |chosen| order.set(chosen);
        (count.get() > 1).then(|| {
            view! { <Segmented label="Order" options=options value=order on_change=choose /> }.into_any()
        })
    };
    let rows = move || {
        let overview = overview.get()?;
        let mut sorted: Vec<(usize, &ResourceReport)> = overview.functions.iter().enumerate().collect();
        sorted.sort_by_key(|(_, report)| Reverse(ORDERS[order.get()].1(report)));
        let rows = sorted.into_iter().take(shown.get());
        Some(
            rows.map(|(index, report)| row(index == overview.chosen, cells(app, index, report)))
                .collect::<Vec<_>>()
                .into_any(),
        )
    };
    let is_shown = Memo::new(move |_| count.get() > 0);
    live(move || {
        let body = || {
            vec![
                super::parts::table("Figures of each function", &HEADINGS, vec![live(rows)]),
                show_more(shown, count.into()),
            ]
        };
        is_shown.get().then(|| section("Functions", "resources-functions", live(orders), body().into_any()))
    })
}

fn cells(app: App, index: usize, report: &ResourceReport) -> Vec<AnyView> {
    let name = view! { <button class="link code clipped" title=report.title() on:click=move |_| app.choose_function(index)>{report.title()}</button> };
    let counts =
        [report.vgprs, report.agprs, report.total_vgprs, report.sgprs].map(|count| report.show_count(count));
    let others = [report.show_scratch(), report.show_spills(), report.show_lds(), report.show_occupancy()];
    let limiter = match report.limiter {
        _ if !report.entry => "callable: its kernel sets the occupancy",
        Some(limiter) => limiter.describe(),
        None => "",
    };
    let figures = counts.into_iter().chain(others).map(|figure| cell("number", span("", figure)));
    [cell("", name.into_any())]
        .into_iter()
        .chain(figures)
        .chain([cell("resources-rest", span("muted", limiter))])
        .collect()
}
