//! The diff. Only the lines in view exist as elements.

use std::ops::Range;

use lanescope_charts::compare::{Line, Lines};
use lanescope_protocol::compare::{Change, Comparison, Layout, Outcome};
use lanescope_protocol::wording::count;
use leptos::html;
use leptos::prelude::*;
use web_sys::Element;

use super::keys::go_to_change;
use super::panes::Panes;
use crate::app::{App, Shared, change, effect};
use crate::widgets::{Segmented, size_of};

/// In CSS pixels, as the style sheet has it.
const LINE_HEIGHT: usize = 19;
/// Lines are made in batches, so that most scrolling changes no element.
const BATCH: usize = 16;
/// How many rows one click opens at each end of a fold, and the cursor on each side of itself.
const UNFOLD: u32 = 50;
const ROUND_CURSOR: u32 = 8;
const NARROWEST_SIDE_BY_SIDE: f64 = 900.0;

#[derive(Clone, Copy)]
struct Diff {
    panes: Panes,
    lines: Memo<Option<(Shared<Comparison>, Shared<Lines>)>>,
    opened: RwSignal<Vec<Range<u32>>>,
}

#[component]
pub(super) fn DiffPane() -> impl IntoView {
    let (app, panes, scroller) = (App::get(), Panes::get(), NodeRef::<html::Div>::new());
    let size = size_of(scroller);
    let is_unchanged = Memo::new(move |_| {
        panes.comparison.get().is_some_and(|comparison| comparison.change_starts().is_empty())
    });
    let layout = Memo::new(move |_| {
        let fits = size.get().0 >= NARROWEST_SIDE_BY_SIDE && !is_unchanged.get();
        app.compare.with(|state| state.layout).unwrap_or(if fits {
            Layout::SideBySide
        } else {
            Layout::Unified
        })
    });
    // Where nothing changed, the refusals are what there is to see.
    let wish = RwSignal::new(None);
    let refusals = Memo::new(move |_| wish.get().unwrap_or(is_unchanged.get()));
    let opened = RwSignal::new(Vec::new());
    let lines = Memo::new(move |_| {
        let comparison = panes.comparison.get()?;
        let lines = opened.with(|opened| Lines::new(&comparison, layout.get(), opened, refusals.get()));
        Some((comparison, Shared::new(lines)))
    });
    let diff = Diff { panes, lines, opened };
    diff.reveal_cursor(scroller);

    let is_inferred = move || panes.comparison.get().is_some_and(|comparison| comparison.inferred);
    let layouts =
        vec![(Layout::SideBySide, "Side by side".to_owned()), (Layout::Unified, "Unified".to_owned())];
    let tally = move || {
        let comparison = panes.comparison.get()?;
        Some(comparison.tally() + if comparison.inferred { " · pairs are inferred" } else { "" })
    };
    let step = move |(label, title, forwards): (&'static str, &'static str, bool)| {
        view! { <button title=title disabled=is_unchanged on:click=move |_| _ = go_to_change(panes, forwards)>{label}</button> }
    };
    view! {
        <section class="column compare-diff" aria-label="Diff">
            <div class="bar">
                <Segmented label="Layout" options=layouts value=layout on_change=move |layout| app.compare.update(|state| state.layout = Some(layout)) />
                {[("Previous", "Previous change (Shift N)", false), ("Next change", "Next change (N)", true)].map(step)}
                <label hidden=is_inferred><input type="checkbox" prop:checked=refusals on:change=move |event| wish.set(Some(event_target_checked(&event))) />"Unfold refusals"</label>
                <span class="muted tally" data-testid="diff-tally" role="status">{tally}</span>
            </div>
            {move || panes.comparison.get().map(|comparison| general_remarks(&comparison))}
            {diff.scroller(scroller, size)}
        </section>
    }
}

/// Refusals and warnings stand out from the other remarks about the whole function.
fn general_remarks(comparison: &Comparison) -> AnyView {
    let paragraph = |is_grave: bool| {
        let remarks = comparison.general_remarks().iter();
        let own = remarks
            .filter(|remark| matches!(remark.outcome, Outcome::Declined | Outcome::Warning) == is_grave);
        let text = own.map(|remark| remark.message.as_str()).collect::<Vec<_>>().join(" ");
        (!text.is_empty()).then(|| view! { <p class:grave=is_grave>{text}</p> })
    };
    view! { <div class="compare-notes" data-testid="notes">{[true, false].map(paragraph)}</div> }.into_any()
}

impl Diff {
    /// Unfolds the cursor's row and scrolls to it, when it moves or the comparison changes.
    fn reveal_cursor(self, scroller: NodeRef<html::Div>) {
        effect(move || self.panes.comparison.with(|_| self.opened.set(Vec::new())));
        let is_pending = StoredValue::new(false);
        let moves = Memo::new(move |earlier: Option<&u32>| {
            self.panes.row.with(|_| earlier.map_or(0, |count| count + 1))
        });
        Effect::new(move |handled: Option<Option<u32>>| {
            let (scroller, (_, lines), row) =
                (scroller.get()?, self.lines.get()?, self.panes.row.get_untracked());
            if handled.flatten() != Some(moves.get()) {
                is_pending.set_value(true);
            }
            if let Some(row) = row.filter(|_| is_pending.get_value()) {
                let (own, around) =
                    (lines.of_row(row), row.saturating_sub(ROUND_CURSOR)..row + ROUND_CURSOR + 1);
                if own.is_empty() && !self.opened.with_untracked(|opened| opened.contains(&around)) {
                    self.opened.update(|opened| opened.push(around));
                } else {
                    is_pending.set_value(false);
                    // The list has its new height only after this round of effects.
                    request_animation_frame(move || scroll_to(&scroller, own));
                }
            }
            Some(moves.get())
        });
    }

    fn scroller(self, element: NodeRef<html::Div>, size: Signal<(f64, f64)>) -> AnyView {
        let (top, left) = (RwSignal::new(0), RwSignal::new(0));
        let window = Memo::new(move |_| {
            let first = (top.get() as usize / LINE_HEIGHT / BATCH).saturating_sub(1) * BATCH;
            first..first + size.get().1 as usize / LINE_HEIGHT + 3 * BATCH
        });
        // The longest text in view, in characters, which sets how far the lines scroll sideways.
        let longest = RwSignal::new(0);
        let visible = move || {
            let ((comparison, lines), window) = (self.lines.get()?, window.get());
            let shown = lines.0.iter().skip(window.start).take(window.len());
            change(longest, shown.clone().map(|line| line.length(&comparison)).fold(0, usize::max));
            Some(shown.map(|line| self.line(&comparison, line)).collect_view())
        };
        let extent = move || {
            let height = self.lines.get().map_or(0, |(_, lines)| lines.0.len()) * LINE_HEIGHT;
            let (offset, width) = (window.get().start * LINE_HEIGHT, size.get().0);
            format!(
                "height:{height}px;padding-top:{offset}px;--width:{width}px;--left:{}px;--longest:{}ch",
                left.get(),
                longest.get()
            )
        };
        let scrolled = move |event| {
            let element = event_target::<Element>(&event);
            change(top, element.scroll_top().max(0));
            change(left, element.scroll_left().max(0));
        };
        view! {
            <div class="scrolls code" tabindex="0" role="group" aria-label="Lines of the diff" data-testid="diff" node_ref=element on:scroll=scrolled>
                <div class="compare-lines" style=extent>{visible}</div>
            </div>
        }
        .into_any()
    }

    fn line(self, comparison: &Comparison, line: &Line) -> AnyView {
        let (panes, row) = (self.panes, line.row());
        let (kind, content) = match *line {
            Line::Fold(ref rows) => return self.fold(comparison, rows.clone()),
            Line::Pair(_) => {
                ("line pair", vec![cell(comparison, row, 0, &[0]), cell(comparison, row, 1, &[1])])
            }
            Line::Single(_, side) => ("line", vec![cell(comparison, row, side, &[0, 1])]),
            Line::Remark(_, index) => {
                let remark = &comparison.remarks_on(row)[index];
                let (outcome, message) = (remark.outcome.label(), remark.message.clone());
                ("line remark", vec![view! { <p class=outcome title=message.clone()><span><b>{outcome}</b>" "{message.clone()}</span></p> }.into_any()])
            }
        };
        let is_current = move || (panes.row.get() == Some(row)).then_some("true");
        view! { <div class=kind aria-current=is_current on:click=move |_| panes.go_to(row)>{content}</div> }
            .into_any()
    }

    fn fold(self, comparison: &Comparison, rows: Range<u32>) -> AnyView {
        let next =
            comparison.block_of(rows.end).map(|block| format!(" · {}", block.name)).unwrap_or_default();
        let label = format!("⋯ {}{next}", count(rows.end - rows.start, "unchanged line"));
        let ends = [
            rows.start..(rows.start + UNFOLD).min(rows.end),
            rows.end.saturating_sub(UNFOLD).max(rows.start)..rows.end,
        ];
        view! { <button class="line fold" on:click=move |_| self.opened.update(|opened| opened.extend(ends.clone()))>{label}</button> }.into_any()
    }
}

/// One side of a row, after the line numbers of the sides in `numbered`.
fn cell(comparison: &Comparison, index: u32, side: usize, numbered: &[usize]) -> AnyView {
    let row = &comparison.rows[index as usize];
    let (change, own) = (row.change(), row.cells[side]);
    let style = match change {
        _ if !own.is_present() => return view! { <p class="absent" /> }.into_any(),
        Change::Same if own.depth == 0 => "label",
        Change::Same => "same",
        Change::MovedAway | Change::MovedHere => "moved",
        _ => ["old", "new"][side],
    };
    let width = comparison.sides[1]
        .figures
        .summary
        .last_line
        .max(comparison.sides[0].figures.summary.last_line)
        .to_string()
        .len()
        + 1;
    let number = |&of: &usize| {
        if of == side || change == Change::Same {
            format!("{:>width$}", row.cells[of].line)
        } else {
            " ".repeat(width)
        }
    };
    let gutter = format!("{} {} ", numbered.iter().map(number).collect::<String>(), change.sign(side));
    let piece = |(text, changed): (&str, bool)| {
        if changed { view! { <mark>{text.to_owned()}</mark> }.into_any() } else { text.to_owned().into_any() }
    };
    let other = comparison.rows.get(row.partner as usize).filter(|_| change.is_move());
    let title = other.map(|other| {
        format!("Moved {} line {}; M goes there", ["to", "from"][side], other.cells[1 - side].line)
    });
    let cause = || {
        comparison
            .remarks
            .iter()
            .find(|remark| remark.rows.contains(&index))
            .map(|remark| remark.message.clone())
    };
    let title = title.or_else(|| (change == Change::Added).then(cause)?);
    view! {
        <p class=style title=title>
            <i>{gutter}</i>
            <span>{"  ".repeat(own.depth as usize)}{comparison.pieces(index as usize, side).into_iter().map(piece).collect_view()}</span>
        </p>
    }
    .into_any()
}

fn scroll_to(scroller: &Element, lines: Range<usize>) {
    let [start, end] = [lines.start, lines.end].map(|line| (line * LINE_HEIGHT) as i32);
    let (top, height) = (scroller.scroll_top(), scroller.client_height());
    if start < top || end > top + height {
        scroller.set_scroll_top(start - height / 4);
    }
}
