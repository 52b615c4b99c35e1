//! The register files of allocated code.

use lanescope_charts::resources::map::{MapChart, role_color};
use lanescope_charts::{Horizontal, Painter};
use lanescope_protocol::explore::Selection;
use lanescope_protocol::resources::{FileMap, MapRegisters, RegisterMap};
use leptos::prelude::*;

use super::parts::{line_link, live, section, span};
use crate::app::{Analysed, App, Shared, Theme, change};
use crate::widgets::{Canvas, Pointer, Stage, Swatch};

/// The map with the analysis that it belongs to.
#[derive(Clone, PartialEq)]
struct Mapped(Shared<Option<RegisterMap>>, Shared<Analysed>);

impl Mapped {
    fn chart(&self) -> Option<MapChart<'_>> {
        Some(MapChart::new(self.0.as_ref()?, &self.1.profile))
    }
}

pub(super) fn files(app: App) -> AnyView {
    let theme = Theme::get();
    let answer = app.query(move || app.charted().map(|_| MapRegisters));
    let mapped = Memo::new(move |_| {
        let (map, analysed) = (answer.get()?.ok()?, app.charted()?);
        let is_current = map.as_ref()?.instructions as usize == analysed.profile.points.len();
        is_current.then_some(Mapped(map, analysed))
    });
    let has_files = Memo::new(move |_| {
        answer
            .get()
            .and_then(Result::ok)
            .is_some_and(|map| map.as_ref().is_some_and(|map| !map.files.is_empty()))
    });
    let shares = move || {
        let mapped = mapped.get()?;
        Some(mapped.0.as_ref()?.files.iter().map(|file| shares(file, theme)).collect::<Vec<_>>().into_any())
    };
    live(move || {
        let fit = view! { <button disabled=move || app.zoom.with(Option::is_none) on:click=move |_| app.zoom.set(None)>"Fit"</button> };
        let controls = vec![
            span("muted resources-grows", "Allocated against live. Ctrl and the wheel zooms."),
            fit.into_any(),
        ];
        has_files.get().then(|| {
            section(
                "Register files",
                "resources-map",
                controls.into_any(),
                vec![live(shares), stage(app, mapped)].into_any(),
            )
        })
    })
}

fn shares(file: &FileMap, theme: Theme) -> AnyView {
    let shares = file.shares().map(|share| {
        let color = role_color(share.role, file.bank, theme.palette());
        view! { <span title=share.role.describe()><Swatch color=color />{format!("{} {}", share.registers, share.role.name())}</span> }
    });
    view! {
        <p class="resources-shares">
            <span>{span("resources-figure", file.title())}" at line "{line_link(file.peak_line)}</span>
            {shares.collect_view()}
        </p>
    }
    .into_any()
}

fn stage(app: App, mapped: Memo<Option<Mapped>>) -> AnyView {
    let draw = move |painter: &Painter<'_>| {
        let selected = app.selection.with(|selection| Selection::parse(selection.as_deref()?).register());
        if let Some(chart) = mapped.get().as_ref().and_then(Mapped::chart) {
            chart.draw(painter, Horizontal::new(app.viewport(), painter.width), selected);
        }
    };
    let pick = move |pointer: Pointer| {
        let mapped = mapped.get_untracked();
        let register = mapped.as_ref().and_then(|mapped| mapped.chart()?.register_at(pointer.y));
        change(app.selection, register.map(|(file, index)| file.bank.mir_name(index)));
        if !pointer.on_label {
            app.go_to_point(pointer.point);
        }
    };
    let height = move || {
        format!(
            "height:{}px",
            mapped.get().as_ref().and_then(Mapped::chart).map_or(0.0, |chart| chart.height())
        )
    };
    view! {
        <div class="resources-stage" style=height>
            <Stage
                viewport=Signal::derive(move || app.viewport())
                on_zoom=Callback::new(move |viewport| app.show(viewport))
                cursor=Memo::new(move |_| app.point())
                on_pick=Callback::new(pick)
                hover=app.hover
                scrolls=true
                tooltip=Callback::new(move |pointer| tooltip(&mapped.get()?, pointer))
            >
                <Canvas name="register-map" label="Physical registers against instructions".to_owned() draw=draw />
            </Stage>
        </div>
    }
    .into_any()
}

fn tooltip(mapped: &Mapped, pointer: Pointer) -> Option<AnyView> {
    let (file, index) = mapped.chart()?.register_at(pointer.y)?;
    let line = mapped.1.profile.points.get(pointer.point as usize)?.line;
    let state = if file.is_live(index, pointer.point) { "live" } else { "free" };
    let role = file.roles.get(index as usize)?.describe();
    let heading =
        span("resources-figure", format!("{} is {state} at line {line}", file.register_name(index)));
    Some(
        vec![
            heading,
            span("resources-block code", mapped.1.profile.opcode(pointer.point)),
            span("resources-block muted", role),
        ]
        .into_any(),
    )
}
