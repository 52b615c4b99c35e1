//! The minimap and the pressure chart, with their controls.

use lanescope_charts::export::legend;
use lanescope_charts::pressure::PressureChart;
use lanescope_charts::tracks::RULER_HEIGHT;
use lanescope_charts::{Horizontal, Painter, Viewport, minimap};
use lanescope_interact::RangeFigures;
use lanescope_protocol::explore::{Bank, Stacking};
use lanescope_protocol::wording::{count, lines};
use lanescope_protocol::{Banks, Resource, Tracker};
use leptos::html;
use leptos::prelude::*;
use web_sys::PointerEvent;

use super::{Explore, llvm};
use crate::app::{App, Theme};
use crate::widgets::{Canvas, Pointer, Segmented, Select, Stage, Swatch, local_position, size_of};

#[component]
pub(super) fn ChartPane() -> impl IntoView {
    let (explore, theme) = (Explore::get(), Theme::get());
    let (app, stacking) = (explore.app, explore.stacking);
    let draw = move |painter: &Painter<'_>| {
        let (analysed, llvm) = (app.charted(), explore.llvm.get());
        if let Some((analysed, summary)) =
            analysed.as_ref().and_then(|analysed| Some((analysed, analysed.summary()?)))
        {
            let (profile, curves, llvm) =
                (&analysed.profile, &analysed.curves, llvm.as_ref().map(|llvm| &llvm[..]));
            PressureChart {
                profile,
                summary,
                curves,
                viewport: app.viewport(),
                stacking: stacking.get(),
                llvm,
                lit_line: explore.lit_line.get(),
            }
            .draw(painter);
        }
    };
    let label = Signal::derive(move || {
        let verdict = app.analysed.get().and_then(|analysed| Some(analysed.summary()?.verdict.line()));
        format!("Pressure chart. {}", verdict.unwrap_or_default())
    });
    view! {
        <section class="column chart-pane" aria-label="Pressure" tabindex="0" data-testid="charts" data-zoom=move || app.zoom.get().map(|(start, end)| format!("{},{}", start as u32, end as u32))>
            <Controls />
            <Minimap />
            <Stage
                viewport=Signal::derive(move || app.viewport())
                on_zoom=Callback::new(move |viewport| app.show(viewport))
                cursor=explore.point
                on_pick=Callback::new(move |pointer: Pointer| if !pointer.on_label { app.go_to_point(pointer.point) })
                hover=app.hover
                range=app.range
                select_above=RULER_HEIGHT
                tooltip=Callback::new(move |pointer| tooltip(explore, theme, pointer))
            >
                <Canvas name="pressure-chart" label=label draw=draw />
            </Stage>
            <RangeBar />
            <p class="unseen" aria-live="polite">{move || spoken(explore)}</p>
        </section>
    }
}

#[component]
fn Controls() -> impl IntoView {
    let (explore, theme) = (Explore::get(), Theme::get());
    let (app, stacking) = (explore.app, explore.stacking);
    let entries = Memo::new(move |_| {
        app.charted()
            .map(|analysed| legend(&analysed.profile, stacking.get(), theme.palette()))
            .unwrap_or_default()
    });
    let stackings = Signal::derive(move || {
        let all = [
            (Stacking::Bank, "By bank"),
            (Stacking::Origin, "By origin"),
            (Stacking::Source, "By source line"),
        ];
        let offered = all.into_iter().take(2 + usize::from(explore.has_source_lines.get()));
        offered.map(|(stacking, label)| (stacking, label.to_owned())).collect::<Vec<_>>()
    });
    let trackers = [
        (None, "LLVM view: off"),
        (Some(Tracker::Upward), "LLVM view: upward"),
        (Some(Tracker::Downward), "LLVM view: downward"),
    ];
    view! {
        <div class="bar">
            <Segmented label="Stack" options=stackings value=stacking on_change=move |stacking| app.explore.update(|state| state.stacking = stacking) />
            <Select
                label="LLVM view"
                options=trackers.map(|(tracker, label)| (tracker, label.to_owned())).to_vec()
                value=explore.option(|state| state.llvm)
                on_change=move |tracker| app.explore.update(|state| state.llvm = tracker)
            />
            <button disabled=move || app.zoom.with(Option::is_none) title="Show the whole function (0)" on:click=move |_| app.zoom.set(None)>"Fit"</button>
            <ul class="legend" aria-label="Legend">
                {move || entries.get().into_iter().map(|(label, color)| view! { <li><Swatch color=color />{label}</li> }).collect_view()}
                {move || explore.llvm.get().map(|_| view! { <li><i class="swatch line" />"amdgpu-print-rp"</li> })}
            </ul>
        </div>
    }
}

/// The whole function, with a window on the part in view. Pressing or dragging moves the window.
#[component]
fn Minimap() -> impl IntoView {
    let (app, element) = (App::get(), NodeRef::<html::Div>::new());
    let size = size_of(element);
    let whole = move || Horizontal::new(Viewport::new(None, app.viewport().total() as usize), size.get().0);
    let centre = move |event: PointerEvent| {
        if let Some(element) = element.get_untracked().filter(|_| event.buttons() == 1) {
            let _ = element.set_pointer_capture(event.pointer_id());
            untrack(|| {
                app.show(app.viewport().centred_on(whole().position(local_position(&element, &event).0)))
            });
        }
    };
    let window = move || {
        let (whole, viewport) = (whole(), app.viewport());
        format!(
            "transform:translateX({}px);width:{}px",
            whole.x(viewport.start),
            whole.x(viewport.end) - whole.x(viewport.start)
        )
    };
    let draw = move |painter: &Painter<'_>| {
        if let Some(analysed) = app.charted() {
            minimap::draw(painter, analysed.curves.of(analysed.focus()));
        }
    };
    view! {
        <div class="minimap" node_ref=element on:pointerdown=centre on:pointermove=centre>
            <Canvas name="minimap" label="Overview of the whole function".to_owned() draw=draw />
            <div class="band window" class:all=move || app.zoom.with(Option::is_none) style=window />
        </div>
    }
}

#[component]
fn RangeBar() -> impl IntoView {
    let app = App::get();
    move || {
        let (analysed, (first, end)) = (app.charted()?, app.range.get()?);
        let figures = RangeFigures::new(&analysed.profile, analysed.curves.of(Resource::Vector), first..end)?;
        let separate_agprs = analysed.summary()?.has_separate_agprs();
        let both = |banks: Banks| format!("{} vector, {} scalar", banks.vector(separate_agprs), banks.sgpr);
        Some(view! {
            <div class="bar range-bar" role="status" data-testid="range">
                <strong>{count(figures.instructions, "instruction")} ", " {lines(figures.first_line, figures.last_line)}</strong>
                <span>{format!("peak {} vector, {} scalar", figures.peak_vector, figures.peak.sgpr)}</span>
                <span>"mean " {figures.mean_vector}</span>
                <span>"live in " {both(figures.live_in)}</span>
                <span>"untouched " {both(figures.untouched)}</span>
                <button class="icon" aria-label="Clear the range" on:click=move |_| app.range.set(None)>"✕"</button>
            </div>
        })
    }
}

fn tooltip(explore: Explore, theme: Theme, pointer: Pointer) -> Option<AnyView> {
    let (analysed, palette) = (explore.app.charted().filter(|_| !pointer.on_label)?, theme.palette());
    let (profile, index) = (&analysed.profile, pointer.point as usize);
    let pressure = profile.points.get(index)?;
    let figures: Vec<_> = match explore.stacking.get() {
        Stacking::Bank => {
            let used = Bank::ALL
                .into_iter()
                .filter(|bank| analysed.summary().is_some_and(|summary| summary.peak.of(*bank) > 0));
            used.map(|bank| {
                (
                    palette.bank(bank),
                    bank.label().to_owned(),
                    format!("{} → {}", pressure.before.of(bank), pressure.at.of(bank)),
                )
            })
            .chain(
                [(pressure.vector, "Spilled"), (pressure.scalar, "SGPRs spilled")]
                    .into_iter()
                    .filter(|(figure, _)| figure.demand > figure.live)
                    .map(|(figure, label)| {
                        (palette.spilled(), label.to_owned(), (figure.demand - figure.live).to_string())
                    }),
            )
            .collect()
        }
        stacking => {
            let shares = analysed.curves.by_layer(profile, analysed.focus(), stacking)[index];
            let layers = explore.layers.get().into_iter().rev().filter(|(layer, _)| shares[*layer] > 0);
            layers.map(|(layer, label)| (palette.layer(layer), label, shares[layer].to_string())).collect()
        }
    };
    let row = |(color, label, figure)| view! { <dt><Swatch color=color />{label}</dt><dd>{figure}</dd> };
    let block = profile.block_of(pointer.point).map(|block| format!(" · {}", block.name));
    let source = profile.source.line_of_point(pointer.point).map(|line| format!("{} · ", line.place()));
    let content = view! {
        <strong>{source} "Line " {pressure.line}</strong><span class="muted">{block}</span>
        <p class="code">{profile.opcode(pointer.point).to_owned()}</p>
        <dl>{figures.into_iter().map(row).collect_view()}</dl>
        {explore.llvm.get().map(|overlay| llvm::at_point(overlay[index]))}
    };
    Some(content.into_any())
}

/// The figures at the cursor, for a screen reader.
fn spoken(explore: Explore) -> Option<String> {
    let (analysed, point) = (explore.app.charted()?, explore.point.get()?);
    let pressure = analysed.profile.points.get(point as usize)?;
    let Banks { sgpr, vgpr, agpr } = pressure.at;
    Some(format!(
        "Line {}, {}: {vgpr} VGPRs, {agpr} AGPRs, {sgpr} SGPRs",
        pressure.line,
        analysed.profile.opcode(point)
    ))
}
