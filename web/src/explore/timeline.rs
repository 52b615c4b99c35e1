//! The live-range timeline, with its search, order and filters.

use lanescope_charts::Painter;
use lanescope_charts::timeline::{Timeline, describe};
use lanescope_protocol::explore::{Bank, Origin, RowOrder, State};
use lanescope_protocol::wording::{self, count};
use leptos::prelude::*;

use super::Explore;
use crate::app::{change, field, lend};
use crate::shell::Drawn;
use crate::widgets::{Canvas, Content, LaneStrip, Pointer, Scroller, Select, Stage, size_of};

#[component]
pub(super) fn TimelinePane() -> impl IntoView {
    let (explore, drawn) = (Explore::get(), use_context::<Drawn>());
    let (app, colouring) = (explore.app, explore.stacking);
    let scroller = follow_selection(explore);
    let (scroll, size) = (scroller.top, size_of(scroller.element));
    lend(app.views.timeline, Signal::derive(move || (scroll.get(), scroll.get() + size.get().1)));
    let draw = move |painter: &Painter<'_>| {
        let Some((analysed, rows)) = explore.rows.get() else { return };
        let (viewport, selected) = (app.viewport(), explore.selected.get());
        Timeline {
            profile: &analysed.profile,
            rows: &rows,
            viewport,
            scroll: scroll.get(),
            colouring: colouring.get(),
            selected,
            lit_line: explore.lit_line.get(),
        }
        .draw(painter);
        // The pressure chart is drawn in the same batch of effects, before the browser paints.
        drawn.inspect(|drawn| change(drawn.0, Some(analysed)));
    };
    let pick = move |pointer: Pointer| {
        let Some((analysed, rows)) = explore.rows.get_untracked() else { return };
        let value = rows.at(pointer.y + scroll.get_untracked()).map(|row| row.value);
        change(app.selection, value.map(|value| analysed.profile.selection(value).id()));
        if !pointer.on_label {
            app.go_to_point(pointer.point);
        } else if let Some(value) = value {
            explore.toggle_lanes(value);
        }
    };
    let height = move || format!("height:{}px", explore.rows.get().map_or(0.0, |(_, rows)| rows.height()));
    let shown = Memo::new(move |_| {
        explore.rows.get().map(|(analysed, rows)| (rows.values, analysed.profile.values.len()))
    });
    let label = Signal::derive(move || {
        format!(
            "Timeline of {}. The inspector lists them as text.",
            count(shown.get().map_or(0, |shown| shown.0 as u32), "live range")
        )
    });
    view! {
        <section class="column timeline-pane" aria-label="Live ranges">
            <Filters shown=shown />
            <Stage
                viewport=Signal::derive(move || app.viewport())
                on_zoom=Callback::new(move |viewport| app.show(viewport))
                cursor=explore.point
                on_pick=Callback::new(pick)
                hover=app.hover
                range=app.range
                scrolls=true
                tooltip=Callback::new(move |pointer: Pointer| tooltip(explore, pointer, pointer.y + scroll.get()))
            >
                <Canvas name="timeline" label=label draw=draw />
                <div
                    class="scroller"
                    node_ref=scroller.element
                    tabindex="0"
                    role="group"
                    aria-label="Timeline rows"
                    on:scroll=move |_| scroller.settle()
                >
                    <div style=height />
                    <Show when=move || shown.get().is_some_and(|(shown, all)| shown == 0 && all > 0)>
                        <p class="empty">"No value passes these filters."</p>
                    </Show>
                </div>
            </Stage>
            <p class="unseen" aria-live="polite" data-testid="selection">{move || spoken(explore)}</p>
        </section>
    }
}

fn follow_selection(explore: Explore) -> Scroller {
    let selected = Memo::new(move |_| explore.rows.get()?.1.of_value(explore.selected.get()?).copied());
    let content = Memo::new(move |_| {
        let (_, rows) = explore.rows.get().filter(|_| !explore.app.busy.get())?;
        Some(Content { height: rows.height(), anchor: selected.get().map(|row| row.top as u32) })
    });
    let reveal = move |top: f64, height: f64| match selected.get() {
        Some(row) if row.top < top || row.bottom() > top + height => row.top - height / 3.0,
        _ => top,
    };
    Scroller::new(NodeRef::new(), field!(explore.app.explore, timeline_scroll), content, Box::new(reveal))
}

#[component]
fn Filters(shown: Memo<Option<(usize, usize)>>) -> impl IntoView {
    let explore = Explore::get();
    let set = move |change: &dyn Fn(&mut State)| explore.app.explore.update(change);
    fn labelled<T>(options: impl IntoIterator<Item = (T, &'static str)>) -> Vec<(T, String)> {
        options.into_iter().map(|(value, label)| (value, label.into())).collect()
    }
    let orders = labelled([
        (RowOrder::Peak, "Peak first"),
        (RowOrder::Start, "By start"),
        (RowOrder::Size, "By size"),
        (RowOrder::Length, "By length"),
        (RowOrder::Bank, "By bank"),
        (RowOrder::Origin, "By origin"),
        (RowOrder::Source, "By source"),
    ]);
    let banks =
        labelled([(None, "Any bank")].into_iter().chain(Bank::ALL.map(|bank| (Some(bank), bank.label()))));
    let origins = labelled(
        [(None, "Any origin")].into_iter().chain(Origin::ALL.map(|origin| (Some(origin), origin.label()))),
    );
    let sizes =
        labelled([(0, "Any size"), (2, "Size ≥ 2"), (4, "Size ≥ 4"), (8, "Size ≥ 8"), (16, "Size ≥ 16")]);
    let lengths =
        labelled([(0, "Any length"), (10, "Length ≥ 10"), (100, "Length ≥ 100"), (1000, "Length ≥ 1000")]);
    let tally =
        move || {
            shown.get().map(|(shown, all)| {
                if shown == all { count(all as u32, "value") } else { format!("{shown} of {all}") }
            })
        };
    view! {
        <div class="bar">
            <input
                type="search"
                data-testid="search"
                aria-label="Search by register, variable or opcode"
                placeholder="Search"
                spellcheck="false"
                prop:value=explore.option(|state| state.filter.search.clone())
                on:input=move |event| set(&|state| state.filter.search = event_target_value(&event))
            />
            <Select label="Order" options=orders value=explore.option(|state| state.order) on_change=move |order| set(&|state| state.order = order) />
            <Select label="Bank" options=banks value=explore.option(|state| state.filter.bank) on_change=move |bank| set(&|state| state.filter.bank = bank) />
            <Select label="Origin" options=origins value=explore.option(|state| state.filter.origin) on_change=move |origin| set(&|state| state.filter.origin = origin) />
            <Select label="Size" options=sizes value=explore.option(|state| state.filter.least_size) on_change=move |size| set(&|state| state.filter.least_size = size) />
            <Select label="Length" options=lengths value=explore.option(|state| state.filter.least_length) on_change=move |length| set(&|state| state.filter.least_length = length) />
            <label>
                <input
                    type="checkbox"
                    prop:checked=explore.option(|state| state.filter.live_at_cursor)
                    on:change=move |event| set(&|state| state.filter.live_at_cursor = event_target_checked(&event))
                />
                "Live at the cursor"
            </label>
            <span class="muted tally" data-testid="tally">{tally}</span>
        </div>
    }
}

fn tooltip(explore: Explore, pointer: Pointer, y: f64) -> Option<AnyView> {
    let (analysed, rows) = explore.rows.get()?;
    let (profile, row) = (&analysed.profile, rows.at(y)?);
    let value = profile.values[row.value];
    let point = if pointer.on_label { explore.point.get()? } else { pointer.point };
    let lane = row.lanes.map(|_| format!(".{}", row.label(profile)));
    let origin = profile
        .segment_at(row.value, 2 * point + 1)
        .or(profile.segment_at(row.value, 2 * point))
        .map(|segment| segment.origin(row.lanes.unwrap_or(u64::MAX)));
    let source = profile
        .source
        .line_of_value(row.value)
        .map(|line| line.place().with_variable(profile.source.variable(row.value)));
    let content = view! {
        <strong class="code">{wording::register(profile.name(row.value))}{lane}</strong>
        <span class="muted code">" " {profile.class(row.value).to_owned()}</span>
        {source.map(|source| view! { <p>"Made on " {source}</p> })}
        <p><LaneStrip bank=value.bank() class_lanes=value.lanes lanes=profile.lanes_at_point(row.value, point) /></p>
        <p>"Line " {profile.points.get(point as usize)?.line} ": " {describe(profile, row, point)}</p>
        <p class="muted">{origin.unwrap_or(profile.origin(row.value)).label()} " · live for " {count(value.length, "instruction")}</p>
    };
    Some(content.into_any())
}

/// The selected value at the cursor, for a screen reader.
fn spoken(explore: Explore) -> Option<String> {
    let ((analysed, rows), value) = (explore.rows.get()?, explore.selected.get()?);
    let (profile, row) = (&analysed.profile, rows.of_value(value)?);
    let opened = if row.opened { ", lanes shown" } else { "" };
    Some(format!(
        "{}, {}: {}{opened}",
        profile.name(value),
        profile.class(value),
        describe(profile, row, explore.point.get()?)
    ))
}
