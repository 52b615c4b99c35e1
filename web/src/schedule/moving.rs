//! The commands for moving by hand, and what holds the instruction at the cursor.

use lanescope_interact::{Dependence, Moves};
use lanescope_protocol::schedule::Listing;
use lanescope_protocol::wording::count;
use leptos::prelude::*;

use super::{Lab, command};

/// On each side. A barrier may have thousands.
const MOST_DEPENDENCES: usize = 40;

pub(super) fn pane(lab: Lab) -> AnyView {
    let has_cursor = Signal::derive(move || lab.reach.read().is_some());
    let can_undo = Signal::derive(move || lab.can_undo());
    let can_redo = Signal::derive(move || lab.can_redo());
    let is_changed = Signal::derive(move || {
        lab.board.get().is_some_and(|board| lab.state.read().order_of(&board.region).is_some())
    });
    let has_better = Signal::derive(move || {
        lab.floor
            .get()
            .is_some_and(|floor| !floor.best_order.is_sorted() && *floor.best_order != **lab.order.read())
    });
    let has_orders = Signal::derive(move || !lab.fitting_orders().is_empty());
    let rows = move || {
        let (listing, reach) = (lab.listing.get()?, lab.reach.get()?);
        let above = reach.above.iter().take(MOST_DEPENDENCES).map(|stop| row(lab, &listing, "below", stop));
        let below = reach.below.iter().take(MOST_DEPENDENCES).map(|stop| row(lab, &listing, "above", stop));
        Some(above.rev().chain(below).collect_view())
    };
    view! {
        <div class="bar">
            {command("Up", "Move the instruction at the cursor up (Alt ↑)", has_cursor, lab, |lab| nudge(lab, -1))}
            {command("Down", "Move the instruction at the cursor down (Alt ↓)", has_cursor, lab, |lab| nudge(lab, 1))}
            {command("Undo", "Ctrl Z", can_undo, lab, Lab::undo)}
            {command("Redo", "Ctrl Shift Z", can_redo, lab, Lab::redo)}
            {command("Input order", "Put the region back as the input has it", is_changed, lab, |lab| lab.set_order(Vec::new(), false))}
            {command("Best found", "Give the region the lowest order that the search found", has_better, lab, take_best)}
            {command("Compare my order", "Put your orders of this function's regions first in Compare's chain, and show the result", has_orders, lab, Lab::compare_orders)}
        </div>
        <p class="schedule-status" role="status" class:danger=move || lab.refusal.read().is_some()>
            {move || lab.refusal.get().or_else(|| freedom(lab)).unwrap_or("Choose an instruction to see how far it can move.".into())}
        </p>
        <div class="scrolls schedule-table">
            <table aria-label="Dependences">
                <thead>
                    <tr><th>"Stays"</th><th class="number">"Line"</th><th>"Instruction"</th><th>"Because"</th></tr>
                </thead>
                <tbody>{rows}</tbody>
            </table>
        </div>
        <p class="schedule-note muted">
            "Drag an instruction, or choose one with "<kbd>"↑"</kbd><kbd>"↓"</kbd>"and move it with "<kbd>"Alt"</kbd><kbd>"↑"</kbd><kbd>"↓"</kbd>
            ". With "<kbd>"Shift"</kbd>"it goes as far as it can."
        </p>
    }
    .into_any()
}

fn nudge(lab: Lab, step: isize) {
    if let Some(reach) = lab.reach.get_untracked() {
        lab.move_to(reach.position as isize + step, false);
    }
}

fn take_best(lab: Lab) {
    if let Some(floor) = lab.floor.get_untracked() {
        lab.set_order(floor.best_order.to_vec(), false);
    }
}

fn freedom(lab: Lab) -> Option<String> {
    let (listing, reach) = (lab.listing.get()?, lab.reach.get()?);
    let [up, down] = [reach.position - reach.span.start(), reach.span.end() - reach.position];
    let line = listing.line(reach.node);
    Some(match up + down {
        0 if lab.is_fixed() => format!("Line {line} cannot move: this region's order is fixed."),
        0 => format!("Line {line} cannot move until its neighbours do."),
        _ => format!("Line {line} can move up {} and down {down}.", count(up as u32, "place")),
    })
}

fn row(lab: Lab, listing: &Listing, side: &'static str, stop: &Dependence) -> AnyView {
    let (position, text) = (stop.position, listing.text(stop.node).to_owned());
    view! {
        <tr on:click=move |_| lab.select(position)>
            <td>{side}</td>
            <td class="number muted">{listing.line(stop.node)}</td>
            <td class="schedule-text"><button class="link code clipped" title=text.clone()>{text.clone()}</button></td>
            <td class="schedule-reason">{listing.reason(stop).to_owned()}</td>
        </tr>
    }
    .into_any()
}
