//! The tracker, one instruction at a time. Its place is the app's cursor.

use std::time::Duration;

use lanescope_protocol::learn::{Trace, TraceStep, TracedValue};
use lanescope_protocol::wording::count;
use lanescope_protocol::{Tracker, lanes};
use leptos::prelude::*;

use crate::app::{App, Fleeting, change, effect};
use crate::widgets::{EditorHost, LaneStrip, Segmented, Split};

const PACE: Duration = Duration::from_millis(1600);

/// The point one step on, or one step back, if there is one.
fn neighbour(app: App, onwards: bool) -> Option<u32> {
    let (point, points) = (app.point()?, app.charted()?.profile.points.len() as u32);
    let downwards = onwards == (app.learn.with(|state| state.direction) == Tracker::Downward);
    if downwards { Some(point + 1).filter(|next| *next < points) } else { point.checked_sub(1) }
}

#[component]
pub(super) fn Stepper() -> impl IntoView {
    let (app, playing) = (App::get(), Fleeting::new(false));
    let direction = Memo::new(move |_| app.learn.with(|state| state.direction));
    let traced = app.query(move || Some(Trace { point: app.point()?, direction: direction.get() }));
    let step = move |onwards: bool| match untrack(|| neighbour(app, onwards)) {
        Some(point) => app.go_to_point(point),
        None => change(playing, false),
    };
    let restart = move |_| {
        let last = untrack(|| app.charted()).map_or(0, |analysed| analysed.profile.points.len() as u32 - 1);
        app.go_to_point(if direction.get_untracked() == Tracker::Downward { 0 } else { last });
    };
    effect(move || {
        if let Some(timer) =
            playing.get().then(|| set_interval_with_handle(move || step(true), PACE).ok()).flatten()
        {
            on_cleanup(move || timer.clear());
        }
    });
    let directions =
        vec![(Tracker::Downward, "↓ Downward".to_owned()), (Tracker::Upward, "↑ Upward".to_owned())];
    let content = move || match traced.get() {
        Some(Ok(traced)) => explained(&traced, direction.get()),
        _ if app.busy.get() || app.charted().is_some() => ().into_any(),
        _ => view! { <p class="empty">"There is no instruction to step through."</p> }.into_any(),
    };
    let board = view! {
        <section class="column stepper" aria-label="Stepper">
            <div class="bar">
                <Segmented label="Direction" options=directions value=direction on_change=move |direction| app.learn.update(|state| state.direction = direction) />
                <button on:click=restart>"Restart"</button>
                <button disabled=move || neighbour(app, false).is_none() on:click=move |_| step(false)>"Back"</button>
                <button on:click=move |_| playing.update(|playing| *playing = !*playing)>{move || if playing.get() { "Pause" } else { "Play" }}</button>
                <button class="primary" disabled=move || neighbour(app, true).is_none() on:click=move |_| step(true)>"Step"</button>
            </div>
            <div class="scrolls" tabindex="0" role="group" aria-label="This step" data-testid="trace">{content}</div>
        </section>
    };
    view! { <Split name="Stepper code height" stacked=true percent=34 first=view! { <EditorHost /> }.into_any() second=board.into_any() /> }
}

fn explained(traced: &TraceStep, direction: Tracker) -> AnyView {
    let (from, to, terms) = match direction {
        Tracker::Downward => ("Before", "After", "before + defined − freed = after"),
        Tracker::Upward => ("Below", "Above", "below − defined + read = above"),
    };
    let sums = traced.sums.iter().map(|(bank, sum)| {
        view! { <span class=format!("tok-{}", bank.label().to_ascii_lowercase())>{bank.label()} " " <strong>{sum.clone()}</strong></span> }
    });
    let strip = |value: &TracedValue, mask: u64| {
        view! {
            <td><LaneStrip bank=value.bank class_lanes=value.class_lanes lanes=mask /></td>
            <td class="code muted">{lanes::hex(mask)}</td>
        }
    };
    let row = |value: &TracedValue| {
        let effects = value.effects.iter().map(|effect| view! { <span class="effect" data-effect=effect[..1].to_owned()>{effect.clone()}</span> });
        view! {
            <tr>
                <td class="code">{value.register.clone()}</td>
                {strip(value, value.from)}
                {strip(value, value.to)}
                <td class="wide">{effects.collect_view()}</td>
            </tr>
        }
    };
    view! {
        <p class="sentence" aria-live="polite"><strong>"Line " {traced.line} ". "</strong> {traced.sentence.clone()}</p>
        <p class="sums">{sums.collect_view()} <small>{terms}</small></p>
        <table>
            <thead><tr><th>"Value"</th><th colspan="2">{from}</th><th colspan="2">{to}</th><th>"This instruction"</th></tr></thead>
            <tbody>{traced.values.iter().map(row).collect_view()}</tbody>
        </table>
        {(traced.omitted > 0).then(|| view! { <p class="muted sentence">{count(traced.omitted, "more value")} " pass untouched."</p> })}
    }
    .into_any()
}
