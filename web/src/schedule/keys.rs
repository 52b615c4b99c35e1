//! The view's keys. Each pane lists its own for the user.

use lanescope_protocol::schedule::Mode;
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::Lab;
use crate::widgets::{comes_from, is_typing, on_key};

pub(super) fn listen(lab: Lab) {
    on_key(move |event| (!is_typing(event)).then(|| press(lab, event))?);
}

/// `None` where the key means nothing just now.
fn press(lab: Lab, event: &KeyboardEvent) -> Option<()> {
    let (mode, command) = (lab.state.read().mode, event.ctrl_key() || event.meta_key());
    let plain = !command && !event.alt_key();
    let within = |selector| comes_from(event, selector);
    let key = event.key().to_ascii_lowercase();
    let step = if key == "arrowup" { -1 } else { 1 };
    match (mode, key.as_str()) {
        (Mode::Pick, "arrowright") if plain => lab.forward(),
        (Mode::Pick, "arrowleft") if plain => lab.back(1),
        (Mode::Pick, "z") if command => {
            if event.shift_key() {
                lab.forward()
            } else {
                lab.back(1)
            }
        }
        (Mode::Pick, "enter") if plain && !within("button,a,summary") => lab.pick_at_cursor()?,
        (Mode::Move, "z") if command => {
            if event.shift_key() {
                lab.redo()
            } else {
                lab.undo()
            }
        }
        (Mode::Move, "arrowup" | "arrowdown") if event.alt_key() => {
            let stride = if event.shift_key() { lab.order.read().len() as isize } else { 1 };
            lab.move_to(lab.reach.get()?.position as isize + step * stride, false);
        }
        (_, "arrowup" | "arrowdown") if plain && !within(".schedule-table") => {
            lab.select(lab.reach.get().map_or(0, |reach| reach.position.saturating_add_signed(step)));
        }
        _ => return None,
    }
    Some(())
}
