//! The chosen function's figures, in one row.

use lanescope_protocol::Limiter;
use leptos::prelude::*;

use super::Surveyed;
use super::parts::{cell, live, row, section, span, table};

const HEADINGS: [(&str, &str); 9] = [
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

pub(super) fn figures(overview: Surveyed) -> AnyView {
    live(move || {
        let report = &overview.get()?.report;
        let counts = [report.vgprs, report.agprs, report.total_vgprs, report.sgprs]
            .map(|count| report.show_count(count));
        let others =
            [report.show_scratch(), report.show_spills(), report.show_lds(), report.show_occupancy()];
        let limiter = if report.entry {
            report.limiter.map_or("", Limiter::describe)
        } else {
            "callable: its kernel sets the occupancy"
        };
        let figures =
            counts.into_iter().chain(others).map(|figure| cell("number", span("resources-figure", figure)));
        let cells = figures.chain([cell("resources-rest", span("muted", limiter))]).collect();
        let name =
            view! { <span class="resources-grows code clipped" title=report.title()>{report.title()}</span> };
        let body = table("Figures of the function", &HEADINGS, vec![row(false, cells)]);
        Some(section("Figures", "resources-figures", name.into_any(), body))
    })
}
