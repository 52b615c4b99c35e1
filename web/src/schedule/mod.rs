//! The Schedule view: one region, reordered pick by pick or by hand.

mod chart;
mod keys;
mod lab;
mod list;
mod moving;
mod past;
mod picking;

use lanescope_protocol::schedule::{Board, Figure, Mode};
use leptos::prelude::*;

use crate::app::App;
use crate::widgets::{Segmented, Select, Split};
pub use lab::Lab;
pub use past::Past;

#[component]
pub fn ScheduleView() -> impl IntoView {
    let lab = Lab::new(App::get());
    keys::listen(lab);
    let is_open = Memo::new(move |_| lab.board.with(Option::is_some));
    let content = move || {
        if !is_open.get() {
            return view! { <p class="empty">{move || lab.obstacle.get()}</p> }.into_any();
        }
        let mode = Memo::new(move |_| lab.state.with(|state| state.mode));
        let controls = move || if mode.get() == Mode::Pick { picking::pane(lab) } else { moving::pane(lab) };
        let right = view! { <Split name="Schedule chart height" stacked=true percent=48 first=chart::pane(lab) second=controls.into_any() /> };
        view! {
            {toolbar(lab)}
            {move || lab.with_board(|board| board.warning.clone()).map(|text| view! { <p class="schedule-warning danger">{text}</p> })}
            <Split name="Schedule list width" percent=45 first=list::pane(lab) second=right.into_any() />
        }
        .into_any()
    };
    view! { <div class="column schedule">{content}</div> }
}

fn toolbar(lab: Lab) -> AnyView {
    let modes = vec![(Mode::Pick, "Pick by pick".to_owned()), (Mode::Move, "Move by hand".to_owned())];
    let figures =
        |board: &Board| board.figures.iter().map(|figure| (*figure, figure.label().to_owned())).collect();
    view! {
        <div class="bar">
            <Select
                label="Region"
                options=Signal::derive(move || lab.with_board(|board| board.regions.clone()))
                value=Signal::derive(move || lab.with_board(|board| board.start))
                on_change=move |start: u32| lab.open_region(start)
            />
            <Segmented
                label="Way to reorder"
                options=modes
                value=Signal::derive(move || lab.state.with(|state| state.mode))
                on_change=move |mode: Mode| lab.set(&|state| state.mode = mode)
            />
            <Segmented
                label="Figure"
                options=Signal::derive(move || lab.with_board::<Vec<_>>(figures))
                value=Signal::derive(move || lab.with_board(|board| board.figure))
                on_change=move |figure: Figure| lab.set(&|state| state.figure = Some(figure))
            />
            <small class="schedule-caveat">"Orders found here ignore latency, and do not predict llc's."</small>
            <Show when=move || lab.with_board(|board| board.is_reorderable)>
                <button class="primary" title="Add min-pressure to Compare's chain, and show the result" on:click=move |_| lab.minimise()>
                    "Minimise pressure"
                </button>
            </Show>
        </div>
    }
    .into_any()
}

/// One of a pane's commands.
fn command(
    label: &'static str,
    title: &'static str,
    enabled: Signal<bool>,
    lab: Lab,
    run: fn(Lab),
) -> AnyView {
    view! { <button title=title disabled=move || !enabled.get() on:click=move |_| run(lab)>{label}</button> }
        .into_any()
}
