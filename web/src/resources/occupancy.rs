//! Waves against each resource. With no function to describe, it is a calculator.

use lanescope_charts::Painter;
use lanescope_charts::resources::occupancy::{draw, value_at};
use lanescope_protocol::Unknown;
use lanescope_protocol::resources::{Axis, Calculate, Curve, OccupancyPanel};
use lanescope_protocol::wording::count;
use leptos::prelude::*;
use web_sys::{Element, PointerEvent};

use super::Surveyed;
use super::parts::{live, notes, section, span};
use super::what_if::WhatIf;
use crate::app::{App, Shared};
use crate::widgets::{Canvas, local_position};

pub(super) fn panel(app: App, overview: Surveyed) -> AnyView {
    let what_if = WhatIf::new(app, overview);
    let answer = app.query(move || {
        let has_target = app.analysed.get()?.summary().is_some_and(|summary| summary.target.is_some());
        Some(Calculate {
            settings: (!has_target).then(|| app.settings.get()),
            registers: what_if.registers.get()?,
        })
    });
    let panel = Memo::new(move |_| answer.get()?.ok());
    let is_known = Memo::new(move |_| panel.with(Option::is_some));
    let verdict = move || match panel.get() {
        Some(panel) => Some(verdict(&panel)),
        None => answer.get().map(|_| unknown(overview)).or_else(|| overview.get().map(|_| unknown(overview))),
    };
    let charts = move || {
        let charts: Vec<AnyView> = (0..4).map(|position| chart(what_if, panel, position)).collect();
        is_known.get().then(|| view! { <div class="resources-curves">{charts}</div> }.into_any())
    };
    let remarks = move || {
        let unknown = overview.get().map(|overview| overview.report.unknown.clone());
        let requests =
            unknown.into_iter().flatten().map(|unknown| span("resources-note ask", request(unknown)));
        let panel = panel.get()?;
        Some(
            requests
                .chain([notes(&panel.notes), notes(&[panel.allocator_limit()])])
                .collect::<Vec<_>>()
                .into_any(),
        )
    };
    let status =
        view! { <p class="resources-grows" role="status" data-testid="occupancy">{live(verdict)}</p> };
    let controls = vec![status.into_any(), what_if.reset_button()];
    section(
        "Occupancy",
        "resources-occupancy",
        controls.into_any(),
        vec![what_if.controls(panel), live(charts), live(remarks)].into_any(),
    )
}

fn request(unknown: Unknown) -> &'static str {
    match unknown {
        Unknown::LdsSize => {
            "The input does not give the whole size of this kernel's LDS, which may be sized at launch. Enter the size \
             (Triton's kernel.metadata.shared): it may lower the occupancy."
        }
        Unknown::WaveSize | Unknown::WorkGroupSize | Unknown::Callees => unknown.advice(),
    }
}

fn verdict(panel: &OccupancyPanel) -> AnyView {
    let next = panel.next_step.map(|step| format!(" · {}", step.sentence()));
    vec![span("resources-figure", panel.verdict()), span("", next.unwrap_or_default())].into_any()
}

fn unknown(overview: Surveyed) -> AnyView {
    let overview = overview.get();
    let report = overview.as_ref().map(|overview| &overview.report);
    let reported = report
        .and_then(|report| report.occupancy)
        .map(|waves| format!("{}, as reported. ", count(waves, "wave")));
    let request = match report {
        Some(report) if report.total_vgprs.is_none() => "The report has no register count. Enter one below.",
        _ => "Choose a processor to see what limits the occupancy.",
    };
    vec![span("resources-figure", reported.unwrap_or_default()), span("ask", request)].into_any()
}

/// One resource's stairs. Dragging along them changes its what-if.
fn chart(what_if: WhatIf, panel: Memo<Option<Shared<OccupancyPanel>>>, position: usize) -> AnyView {
    let curve = move || -> Option<Curve> { panel.get()?.curves.get(position).cloned() };
    let heading = move || {
        let (curve, limiter) = (curve()?, panel.get()?.limiter);
        let class = if curve.axis.limiter() == limiter || curve.excess.is_some() {
            "resources-block danger"
        } else {
            "resources-block muted"
        };
        let title =
            vec![span("", format!("{} ", curve.axis.title())), span("resources-figure", curve.show_value())];
        Some(vec![title.into_any(), span(class, curve.sentence())].into_any())
    };
    let paint = move |painter: &Painter<'_>| {
        if let Some((curve, panel)) = curve().zip(panel.get()) {
            draw(painter, &curve, panel.waves, panel.max_waves);
        }
    };
    let drag = move |event: PointerEvent| {
        let Some((curve, panel)) = untrack(|| curve().zip(panel.get())).filter(|_| event.buttons() == 1)
        else {
            return;
        };
        let canvas = event_target::<Element>(&event);
        let _ = canvas.set_pointer_capture(event.pointer_id());
        let value = value_at(&curve, local_position(&canvas, &event).0, f64::from(canvas.client_width()));
        let mut registers = panel.registers;
        match curve.axis {
            Axis::Vector => registers.vgprs = (registers.vgprs + value).saturating_sub(curve.value),
            Axis::Scalar => registers.sgprs = value,
            Axis::Lds => return what_if.set_lds(value.next_multiple_of(256)),
            Axis::WorkGroup => {
                return what_if.set_work_group_size(value.max(1).next_multiple_of(panel.wave_size));
            }
        }
        what_if.set_registers(registers);
    };
    let label = Signal::derive(move || {
        curve().map(|curve| format!("Waves against {}", curve.axis.title())).unwrap_or_default()
    });
    view! {
        <div>
            <p>{live(heading)}</p>
            <div class="resources-curve" on:pointerdown=drag on:pointermove=drag>
                <Canvas name="occupancy-curve" label=label draw=paint />
            </div>
        </div>
    }
    .into_any()
}
