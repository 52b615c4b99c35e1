//! The two curves with their difference, and the timeline of the values that changed.

use lanescope_charts::Painter;
use lanescope_charts::compare::{Chart, Curves, Ranges, Series};
use lanescope_protocol::compare::{ChangedValue, Comparison};
use leptos::prelude::*;

use super::panes::Panes;
use crate::app::{Shared, Theme, change, field};
use crate::widgets::{Canvas, Content, Pointer, Scroller, Segmented, Stage, Swatch};

#[component]
pub(super) fn ChartPane() -> impl IntoView {
    let (panes, theme) = (Panes::get(), Theme::get());
    let chosen = field!(panes.app.compare, panes.figure);
    let offered = Memo::new(move |_| {
        panes.comparison.get().map(|comparison| Series::offered(&comparison)).unwrap_or_default()
    });
    let series = Memo::new(move |_| {
        panes.comparison.get().map_or(Series::Vector, |comparison| Series::shown(&comparison, chosen.get()))
    });
    let curves = Memo::new(move |_| {
        panes
            .comparison
            .get()
            .map(|comparison| (Shared::new(Curves::new(&comparison, series.get())), comparison))
    });
    let draw = move |painter: &Painter<'_>| {
        if let Some((curves, comparison)) = curves.get() {
            Chart { comparison: &comparison, curves: &curves, viewport: panes.viewport() }.draw(painter);
        }
    };
    let options = Signal::derive(move || {
        offered.get().into_iter().map(|series| (series, series.label().to_owned())).collect::<Vec<_>>()
    });
    let has_values =
        Memo::new(move |_| panes.comparison.get().is_some_and(|comparison| !comparison.values.is_empty()));
    view! {
        <section class="column" aria-label="Pressure before and after">
            <div class="bar">
                <Segmented label="Registers" options=options value=series on_change=move |series: Series| chosen.set(Some(series.figure())) />
                <ul class="legend" aria-label="Legend">
                    {move || series.get().legend(theme.palette()).map(|(label, color)| view! { <li><Swatch color=color />{label}</li> })}
                </ul>
                <button title="Zoom to the cursor (F)" on:click=move |_| panes.frame_cursor()>"Zoom"</button>
                <button disabled=move || panes.zoom.with(Option::is_none) title="Show the whole function (0)" on:click=move |_| panes.zoom.set(None)>"Fit"</button>
            </div>
            <Stage
                viewport=Signal::derive(move || panes.viewport())
                on_zoom=Callback::new(move |viewport| panes.show(viewport))
                cursor=panes.row
                on_pick=Callback::new(move |pointer: Pointer| if !pointer.on_label { panes.go_to(pointer.point) })
                hover=panes.hover
                tooltip=Callback::new(move |pointer: Pointer| tooltip(&*panes.comparison.get().filter(|_| !pointer.on_label)?, pointer.point))
            >
                <Canvas name="compare-chart" label="Pressure before and after, and the difference. The summary gives the peaks.".to_owned() draw=draw />
            </Stage>
            {move || has_values.get().then(|| timeline(panes))}
        </section>
    }
}

fn tooltip(comparison: &Comparison, index: u32) -> Option<AnyView> {
    let row = comparison.rows.get(index as usize)?;
    let side = usize::from(!row.cells[0].is_present());
    let figure = |series: Series| {
        let [before, after] = [0, 1].map(|side| series.of(comparison, side, row.cells[side].pressure));
        view! { <dt>{series.label()}</dt><dd>{format!("{before} → {after}")}</dd> }
    };
    let text = comparison.text(index as usize, side);
    let content = view! {
        <strong>{format!("Line {}{}", row.cells[side].line, ["", " after"][side])}</strong>
        <p class="code clipped">{text.to_owned()}</p>
        <dl>{Series::offered(comparison).into_iter().map(figure).collect_view()}</dl>
    };
    Some(content.into_any())
}

fn timeline(panes: Panes) -> AnyView {
    let app = panes.app;
    let content = Memo::new(move |_| {
        Some(Content {
            height: panes.comparison.get()?.values.len() as f64 * Ranges::ROW_HEIGHT,
            anchor: None,
        })
    });
    let scroller = Scroller::new(
        NodeRef::new(),
        field!(app.compare, panes.timeline_scroll),
        content,
        Box::new(|top, _| top),
    );
    let scroll = scroller.top;
    let value_at = move |pointer: Pointer| -> Option<ChangedValue> {
        panes
            .comparison
            .get()?
            .values
            .get(((pointer.y + scroll.get()) / Ranges::ROW_HEIGHT) as usize)
            .cloned()
    };
    let pick = move |pointer: Pointer| {
        if let Some(value) = untrack(|| value_at(pointer)) {
            change(app.selection, Some(value.names[0].clone()));
            panes.go_to(value.row);
            if panes.zoom.with_untracked(Option::is_none) || pointer.on_label {
                panes.frame_cursor();
            }
        }
    };
    let describe = move |pointer| {
        let value = value_at(pointer)?;
        Some(view! { <strong class="code">{value.name()}</strong><p>{value.describe()}</p> }.into_any())
    };
    let draw = move |painter: &Painter<'_>| {
        if let Some(comparison) = panes.comparison.get() {
            let (viewport, selected) = (panes.viewport(), app.selection.get());
            Ranges {
                values: &comparison.values,
                viewport,
                scroll: scroll.get(),
                selected: selected.as_deref(),
            }
            .draw(painter);
        }
    };
    let heading = Memo::new(move |_| {
        panes.comparison.get().map(|comparison| comparison.values_heading()).unwrap_or_default()
    });
    let height = move || content.get().map_or(0.0, |content| content.height);
    view! {
        <div class="compare-timeline" style=move || format!("--rows:{}px", height())>
            <p class="bar"><strong data-testid="changed-values">{heading}</strong><span class="muted">"thin: before · thick: after · red: lengthened"</span></p>
            <Stage
                viewport=Signal::derive(move || panes.viewport())
                on_zoom=Callback::new(move |viewport| panes.show(viewport))
                cursor=panes.row
                on_pick=Callback::new(pick)
                hover=panes.hover
                scrolls=true
                tooltip=Callback::new(describe)
            >
                <Canvas name="compare-timeline" label=heading draw=draw />
                <div class="scroller" tabindex="0" role="group" aria-label="Changed values" node_ref=scroller.element on:scroll=move |_| scroller.settle()>
                    <div />
                </div>
            </Stage>
        </div>
    }
    .into_any()
}
