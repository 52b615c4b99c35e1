//! A long list that follows the cursor or the selection, and whose place a link keeps.

use lanescope_protocol::link::Scroll;
use leptos::html;
use leptos::prelude::*;

use crate::app::{Field, change, effect};

/// What a list holds just now.
#[derive(Clone, Copy, PartialEq)]
pub struct Content {
    /// In CSS pixels.
    pub height: f64,
    /// Stands for what the list follows.
    pub anchor: Option<u32>,
}

/// From where the list is and how much of it shows, where it has to be to show what it follows.
type Reveal = Box<dyn Fn(f64, f64) -> f64>;

/// A link keeps the place only where a list that is shown afresh would be elsewhere, so that merely
/// looking at a view changes no state.
#[derive(Clone, Copy)]
pub struct Scroller {
    pub element: NodeRef<html::Div>,
    /// How far the element has scrolled.
    pub top: Signal<f64>,
    measured: RwSignal<f64>,
    kept: Field<Option<Scroll>>,
    content: Memo<Option<Content>>,
    reveal: StoredValue<Reveal, LocalStorage>,
    /// The content and the kept place when the element last agreed with them.
    settled: StoredValue<Option<(Content, Option<Scroll>)>>,
}

impl Scroller {
    /// `content` is `None` while it is on its way. The element must call [`Self::settle`] when it scrolls.
    pub fn new(
        element: NodeRef<html::Div>,
        kept: Field<Option<Scroll>>,
        content: Memo<Option<Content>>,
        reveal: Reveal,
    ) -> Self {
        let measured = RwSignal::new(0.0);
        let scroller = Self {
            element,
            top: measured.into(),
            measured,
            kept,
            content,
            reveal: StoredValue::new_local(reveal),
            settled: StoredValue::new(None),
        };
        effect(move || {
            scroller.element.track();
            if scroller.settled.get_value() != content.get().zip(Some(kept.get())) {
                // The element has its new height only after this round of effects.
                request_animation_frame(move || scroller.settle());
            }
        });
        scroller
    }

    pub fn settle(self) {
        let Some(element) = self.element.try_get_untracked().flatten() else { return };
        if let Some(content) = self.content.get_untracked() {
            let height = f64::from(element.client_height());
            let reveal = |from: i32| {
                let top = self.reveal.with_value(|reveal| untrack(|| reveal(from.into(), height)));
                (top as i32).min(element.scroll_height() - element.client_height()).max(0)
            };
            let kept = self.kept.get_untracked();
            let (from, anchor) = match self.settled.get_value() {
                Some((earlier, own)) if own == kept => (element.scroll_top(), Some(earlier.anchor)),
                // A link, or a history entry, has brought another place.
                _ => kept.map_or((0, None), |kept| (kept.top as i32, Some(kept.anchor))),
            };
            let wanted = if anchor == Some(content.anchor) { from } else { reveal(from) };
            if wanted != element.scroll_top() {
                element.set_scroll_top(wanted);
            }
            let top = element.scroll_top().max(0);
            // A zoomed page rounds its offsets.
            let place =
                (top.abs_diff(reveal(0)) > 1).then_some(Scroll { top: top as u32, anchor: content.anchor });
            self.settled.set_value(Some((content, place)));
            self.kept.set(place);
        }
        change(self.measured, element.scroll_top().max(0).into());
    }
}
