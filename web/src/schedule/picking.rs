//! The ready list, with each candidate's estimates beside the truth.

use lanescope_protocol::Tracker;
use lanescope_protocol::schedule::{Candidate, Estimate, Listing};
use leptos::html;
use leptos::prelude::*;

use crate::app::effect;
use web_sys::HtmlDivElement;

use super::{Lab, command};
use crate::widgets::{Segmented, Select};

pub(super) fn pane(lab: Lab) -> AnyView {
    let directions =
        vec![(Tracker::Upward, "Bottom-up".to_owned()), (Tracker::Downward, "Top-down".to_owned())];
    let estimates = Estimate::ALL.map(|estimate| (estimate, format!("{} picks", estimate.label()))).to_vec();
    let has_picks = Signal::derive(move || !lab.picks().is_empty());
    let has_more = Signal::derive(move || {
        lab.with_board(|board| board.picking.as_ref().is_some_and(|picking| picking.ready_count > 0))
    });
    let heading =
        |estimate: Estimate| view! { <th class="number" title=estimate.describe()>{estimate.label()}</th> };
    let rows = move || {
        let (board, listing, next) = (lab.board.get()?, lab.listing.get()?, lab.next_pick());
        Some(
            board
                .picking
                .as_ref()?
                .ready
                .iter()
                .map(|candidate| row(lab, &listing, *candidate, next))
                .collect_view(),
        )
    };
    let scroller = NodeRef::<html::Div>::new();
    effect(move || {
        lab.board.track();
        lab.listing.track();
        let scroller = scroller.get();
        request_animation_frame(move || scroller.as_ref().and_then(reveal_next).unwrap_or_default());
    });
    view! {
        <div class="bar">
            <Segmented
                label="Direction"
                options=directions
                value=Signal::derive(move || lab.state.read().direction)
                on_change=move |direction: Tracker| lab.set(&|state| state.direction = direction)
            />
            {command("Restart", "Take back every pick", has_picks, lab, |lab| lab.back(usize::MAX))}
            {command("Back", "Take back the last pick (←)", has_picks, lab, |lab| lab.back(1))}
            {command("Forward", "Pick the highlighted candidate (→)", has_more, lab, Lab::forward)}
            {command("Finish", "Let the estimate pick all the rest", has_more, lab, Lab::finish)}
            <Select
                label="Estimate that picks"
                options=estimates
                value=Signal::derive(move || lab.state.read().estimate)
                on_change=move |estimate: Estimate| lab.set_estimate(estimate)
            />
            {command("Keep this order", "Make it your order for the region, to move by hand or compare", has_picks, lab, |lab| lab.set_order(lab.order.get_untracked(), false))}
        </div>
        <p class="schedule-status" role="status" class:danger=move || lab.refusal.read().is_some()>
            {move || lab.refusal.get().or_else(|| progress(lab))}
        </p>
        <div class="scrolls schedule-table" node_ref=scroller>
            <table aria-label="Ready list">
                <thead>
                    <tr>
                        <th class="number">"Line"</th>
                        <th>"Ready instruction"</th>
                        {Estimate::ALL.map(heading)}
                        <th class="number" title="What a fresh analysis of that order would find">"True"</th>
                    </tr>
                </thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
        <p class="schedule-note muted">
            <strong>{move || lab.state.read().estimate.label()}": "</strong>
            {move || lab.state.read().estimate.describe()}
        </p>
    }
    .into_any()
}

/// Scrolls a long ready list to the candidate that Forward would pick.
fn reveal_next(scroller: &HtmlDivElement) -> Option<()> {
    let row = scroller.query_selector(".selected").ok()??.get_bounding_client_rect();
    let frame = scroller.get_bounding_client_rect();
    if row.top() < frame.top() + 2.0 * row.height() || row.bottom() > frame.bottom() {
        scroller
            .set_scroll_top(scroller.scroll_top() + (row.top() - frame.top() - frame.height() / 2.0) as i32);
    }
    Some(())
}

fn progress(lab: Lab) -> Option<String> {
    let board = lab.board.get()?;
    let (picking, count) = (board.picking.as_ref()?, board.order.len());
    if picking.ready_count == 0 {
        return Some(format!("All {count} are picked."));
    }
    let listed = picking.ready.len();
    let cut = if listed < picking.ready_count as usize {
        format!(" (the nearest {listed} are listed)")
    } else {
        String::new()
    };
    Some(format!(
        "{} of {count} picked, {} ready{cut}. Each figure is the {}s live just {} the candidate; ✕ marks a wrong one.",
        picking.picks.len(),
        picking.ready_count,
        board.figure.noun(),
        if picking.direction == Tracker::Upward { "above" } else { "below" },
    ))
}

fn row(lab: Lab, listing: &Listing, candidate: Candidate, next: Option<u32>) -> AnyView {
    let Candidate { node, estimates, truth } = candidate;
    let cell = |estimate: u32| {
        let error = (estimate != truth).then(|| {
            format!("{} too {}", estimate.abs_diff(truth), if estimate > truth { "high" } else { "low" })
        });
        view! { <td class=if error.is_some() { "number wrong" } else { "number" } title=error.clone()>{estimate}</td> }
    };
    // A second click, before the list has caught up, would pick it twice.
    let pick = move |_| {
        if !untrack(|| lab.picks()).ends_with(&[node]) {
            lab.pick(node);
        }
    };
    let text = listing.text(node).to_owned();
    view! {
        <tr class:selected=next == Some(node) on:click=pick>
            <td class="number muted">{listing.line(node)}</td>
            <td class="schedule-text"><button class="link code clipped" title=text.clone()>{text.clone()}</button></td>
            {estimates.map(cell)}
            <td class="number"><strong>{truth}</strong></td>
        </tr>
    }
    .into_any()
}
