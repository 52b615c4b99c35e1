//! A list of rows of one height, of which only those in view exist.

use lanescope_protocol::link::Scroll;
use leptos::prelude::*;

use crate::app::Field;
use crate::widgets::{Content, Scroller, size_of};

const ROW_HEIGHT: f64 = 19.0;
/// Rows are made and dropped this many at a time.
const STRIDE: usize = 12;

pub(super) struct List {
    pub label: &'static str,
    /// `None` while the rows are on their way.
    pub count: Memo<Option<usize>>,
    /// The row to keep in view.
    pub followed: Memo<Option<usize>>,
    pub kept: Field<Option<Scroll>>,
    pub header: AnyView,
    pub rows: Box<dyn Fn(std::ops::Range<usize>) -> Vec<AnyView> + Send + Sync>,
}

impl List {
    pub fn view(self) -> AnyView {
        let Self { label, count, followed, kept, header, rows } = self;
        let content = Memo::new(move |_| {
            Some(Content {
                height: count.get()? as f64 * ROW_HEIGHT,
                anchor: followed.get().map(|row| row as u32),
            })
        });
        let reveal = move |top: f64, height: f64| match followed.get().map(|row| row as f64 * ROW_HEIGHT) {
            // What follows a line matters more than what leads to it. The header takes a row.
            Some(row) if row < top || row + 2.0 * ROW_HEIGHT > top + height => {
                row - (height / 5.0 / ROW_HEIGHT).round() * ROW_HEIGHT
            }
            Some(row) if top == 0.0 && row > height / 2.0 => row - 4.0 * ROW_HEIGHT,
            _ => top,
        };
        let scroller = Scroller::new(NodeRef::new(), kept, content, Box::new(reveal));
        let size = size_of(scroller.element);
        let window = Memo::new(move |_| {
            let first = (scroller.top.get() / ROW_HEIGHT) as usize / STRIDE * STRIDE;
            let end = first + (size.get().1 / ROW_HEIGHT) as usize + 3 * STRIDE;
            let end = end.min(count.get().unwrap_or(0));
            first.saturating_sub(STRIDE).min(end)..end
        });
        let style = move || {
            let (above, all) = (window.get().start as f64, count.get().unwrap_or(0) as f64);
            format!("--row:{ROW_HEIGHT}px;padding-top:{}px;height:{}px", above * ROW_HEIGHT, all * ROW_HEIGHT)
        };
        view! {
            <div class="scrolls source-list" node_ref=scroller.element tabindex="0" role="group" aria-label=label on:scroll=move |_| scroller.settle()>
                <div class="source-sheet">
                    {header}
                    <div style=style>{move || rows(window.get())}</div>
                </div>
            </div>
        }
        .into_any()
    }
}
