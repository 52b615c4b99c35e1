//! Spills by slot, the deepest in loops first.

use lanescope_protocol::resources::{SpillKind, SpillSlot};
use leptos::prelude::*;

use super::Surveyed;
use super::parts::{cell, line_link, live, mention, row, section, span, table};
use crate::app::{App, field};
use crate::source::SourceLink;
use crate::widgets::Pages;

const PAGE: usize = 50;
const LINES_SHOWN: usize = 3;
const HEADINGS: [(&str, &str); 7] = [
    ("", "Source"),
    ("", "Slot"),
    ("", "Kind"),
    ("number", "Loop depth"),
    ("", "Spilled at"),
    ("", "Reloaded at"),
    ("", "Value made by"),
];

pub(super) fn slots(app: App, overview: Surveyed) -> AnyView {
    let pages = Pages { first: PAGE, more: field!(app.resources, more_spills) };
    live(move || {
        let overview = overview.get()?;
        let (totals, slots) = (overview.report.spills, &overview.detail.spill_slots);
        let kinds = SpillKind::ALL.into_iter().filter_map(|kind| totals.sentence(kind));
        let sentences: Vec<AnyView> = kinds.map(|sentence| span("resources-flag", sentence)).collect();
        let skipped = usize::from(slots.iter().all(|slot| slot.source.is_none()));
        let rows = slots.iter().take(pages.rows()).map(|slot| row(false, cells(slot).split_off(skipped)));
        let body = vec![
            table("Spill slots", &HEADINGS[skipped..], rows.collect()),
            pages.button(slots.len().into()),
        ];
        (!slots.is_empty())
            .then(|| section("Spills", "resources-spills", sentences.into_any(), body.into_any()))
    })
}

fn cells(slot: &SpillSlot) -> Vec<AnyView> {
    let source = slot.source.clone().map(
        |place| view! { <SourceLink words=place.with_variable(slot.variable.as_deref()) place=place /> },
    );
    vec![
        cell("", source.into_any()),
        cell("code", span("", &slot.slot)),
        cell("", span("muted", slot.kind.describe())),
        cell("number", span(if slot.loop_depth > 0 { "danger" } else { "" }, slot.loop_depth.to_string())),
        cell("resources-lines", lines(&slot.spill_lines)),
        cell("resources-lines", lines(&slot.reload_lines)),
        cell(
            "resources-rest",
            slot.made_by.as_ref().map_or_else(|| span("muted", "not made in this function"), mention),
        ),
    ]
}

fn lines(lines: &[u32]) -> AnyView {
    let rest = lines
        .len()
        .checked_sub(LINES_SHOWN)
        .filter(|rest| *rest > 0)
        .map(|rest| span("muted", format!("+{rest}")));
    lines.iter().take(LINES_SHOWN).map(|line| line_link(*line)).chain(rest).collect::<Vec<_>>().into_any()
}
