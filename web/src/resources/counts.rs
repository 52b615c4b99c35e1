//! Each count with what set it, beside defs-only counting; and the three questions about AGPRs.

use lanescope_protocol::resources::{Basis, DefsOnly, Overview};
use lanescope_protocol::wording::count;
use leptos::prelude::*;

use super::Surveyed;
use super::parts::{cell, live, mention, notes, row, section, span, table};
use crate::app::App;

pub(super) fn counts(app: App, overview: Surveyed) -> AnyView {
    let defs_only = Memo::new(move |_| app.resources.with(|state| state.defs_only));
    let is_allocated = Memo::new(move |_| overview.get().map(|overview| overview.detail.defs_only.is_some()));
    live(move || {
        let toggle =
            move |event| app.resources.update(|state| state.defs_only = event_target_checked(&event));
        let switch = is_allocated.get()?.then(|| {
            view! { <label><input type="checkbox" role="switch" prop:checked=defs_only on:change=toggle />"Compare with defs only"</label> }
        });
        let body = live(move || Some(reasons(&*overview.get()?, defs_only.get())));
        Some(section("What set each count", "resources-counts", switch.into_any(), body))
    })
}

fn reasons(overview: &Overview, with_defs_only: bool) -> AnyView {
    let (report, detail) = (&overview.report, &overview.detail);
    let other = detail.defs_only.as_ref().filter(|_| with_defs_only);
    let has_agprs = report.agprs.is_some_and(|agprs| agprs > 0);
    let figures = [
        ("VGPRs", report.vgprs, other.map(|other| other.vgprs), &detail.set_by.vgprs),
        ("AGPRs", report.agprs, other.map(|other| other.agprs), &detail.set_by.agprs),
        ("Total", report.total_vgprs, other.map(|other| other.total_vgprs), &detail.set_by.total_vgprs),
        ("SGPRs", report.sgprs, other.map(|other| other.sgprs), &detail.set_by.sgprs),
    ];
    let line = |name, figure: String, beside: AnyView, why: AnyView| {
        let cells = [cell("", span("", name)), cell("number", span("resources-figure", figure))];
        let beside = other.map(|_| cell("number", beside));
        row(false, cells.into_iter().chain(beside).chain([cell("resources-rest", why)]).collect())
    };
    let shown = figures.into_iter().filter(|(name, ..)| has_agprs || matches!(*name, "VGPRs" | "SGPRs"));
    let mut rows: Vec<AnyView> = shown
        .map(|(name, figure, beside, reason)| {
            let class = if beside == figure { "muted" } else { "resources-figure" };
            line(name, report.show_count(figure), span(class, report.show_count(beside)), mention(reason))
        })
        .collect();
    rows.push(line("Scratch", report.show_scratch(), span("", ""), mention(&detail.set_by.scratch_bytes)));

    let counted_by = match report.basis {
        Basis::Allocated => "LLVM 22",
        Basis::Pressure => "In this order",
        Basis::Reported => "Reported",
    };
    let mut headings = vec![("", "Figure"), ("number", counted_by), ("", "Set by")];
    if other.is_some() {
        headings.insert(2, ("number", "Defs only"));
    }
    let flags: Vec<AnyView> = report.flags.names().map(|flag| span("resources-flag", flag)).collect();
    let flags = view! { <p class="resources-flags">{flags}</p> }.into_any();
    vec![table("Counts", &headings, rows), flags, other.map(overruns).into_any(), notes(&detail.notes)]
        .into_any()
}

fn overruns(counts: &DefsOnly) -> AnyView {
    if counts.overrun_count == 0 {
        return span(
            "resources-note good",
            "Counting defs only would cover every register that this function reads.",
        );
    }
    let readers = count(counts.overrun_count, "instruction");
    let warning =
        format!("Counting defs only would under-allocate: {readers} would reach past the allocation.");
    let rows =
        counts.overruns.iter().map(|overrun| row(false, vec![cell("resources-rest", mention(overrun))]));
    vec![span("resources-note danger", warning), table("Reads past the allocation", &[], rows.collect())]
        .into_any()
}

pub(super) fn agprs(overview: Surveyed) -> AnyView {
    live(move || {
        let overview = overview.get()?;
        let answers = overview.detail.agpr_answers.as_ref()?;
        let rows = answers.rows().map(|(question, answer, reason)| {
            let reason = lanescope_protocol::resources::Mention { code: None, ..reason.clone() };
            row(
                false,
                vec![
                    cell("", span("", question)),
                    cell("", span("resources-figure", answer)),
                    cell("wide muted", mention(&reason)),
                ],
            )
        });
        let headings = [("", "Question"), ("", "Answer"), ("", "Why")];
        let body = vec![table("Three questions", &headings, rows.into()), notes(&[answers.saving()])];
        Some(section("AGPRs", "resources-agprs", ().into_any(), body.into_any()))
    })
}
