//! The diff. Only the lines in view exist as elements.

use std::ops::Range;

use lanescope_charts::compare::{Line, Lines};
use lanescope_protocol::compare::{Change, Comparison, Layout, Outcome, Unfolded};
use lanescope_protocol::wording::count;
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::Element;

use super::keys::go_to_change;
use super::panes::Panes;
use crate::app::{Field, Fleeting, Shared, change, field};
use crate::widgets::{Content, Scroller, Segmented, size_of};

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
    unfolded: Field<Unfolded>,
}

#[component]
pub(super) fn DiffPane(switch: AnyView) -> impl IntoView {
    let (panes, element) = (Panes::get(), NodeRef::new());
    let (app, size) = (panes.app, size_of(element));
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
    let wish = field!(app.compare, panes.refusals);
    let refusals = Memo::new(move |_| wish.get().unwrap_or(is_unchanged.get()));
    let diff = Diff::new(panes, layout, refusals);
    let scroller = diff.follow_cursor(element);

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
                {switch}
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
    /// The lines with what the reader has unfolded, and with the cursor's surroundings if a fold would hide it.
    fn new(panes: Panes, layout: Memo<Layout>, refusals: Memo<bool>) -> Self {
        let unfolded = field!(panes.app.compare, panes.unfolded);
        let lay_out = move |also: Option<Range<u32>>| {
            let (comparison, mut unfolded) = (panes.comparison.get()?, unfolded.get());
            fit(&mut unfolded, &comparison);
            unfolded.rows.extend(also);
            let lines = Lines::new(&comparison, layout.get(), &unfolded.rows, refusals.get());
            Some((comparison, Shared::new(lines)))
        };
        let chosen = Memo::new(move |_| lay_out(None));
        let round_cursor = Memo::new(move |_| {
            let ((comparison, lines), row) = (chosen.get()?, panes.row.get()?);
            let rows = row.saturating_sub(ROUND_CURSOR)..row + ROUND_CURSOR + 1;
            lines.of_row(row).is_empty().then_some((comparison, rows))
        });
        let lines = Memo::new(move |_| match round_cursor.get() {
            Some((_, rows)) => lay_out(Some(rows)),
            None => chosen.get(),
        });
        let diff = Self { panes, lines, unfolded };
        // What the cursor has unfolded stays so when it moves on.
        Effect::new(move |earlier: Option<Option<(Shared<Comparison>, Range<u32>)>>| {
            let now = round_cursor.get();
            if let Some((comparison, rows)) = earlier.flatten()
                && panes.comparison.get_untracked() == Some(comparison)
                && now.as_ref().is_none_or(|now| now.1 != rows)
            {
                diff.unfold(&[rows]);
            }
            now
        });
        diff
    }

    fn unfold(self, rows: &[Range<u32>]) {
        let Some(comparison) = self.panes.comparison.get_untracked() else { return };
        self.unfolded.update(|unfolded| {
            fit(unfolded, &comparison);
            unfolded.rows.extend_from_slice(rows);
        });
    }

    fn follow_cursor(self, element: NodeRef<Div>) -> Scroller {
        let content = Memo::new(move |_| {
            let (_, lines) = self.lines.get()?;
            Some(Content { height: (lines.0.len() * LINE_HEIGHT) as f64, anchor: self.panes.row.get() })
        });
        let reveal = move |top: f64, height: f64| {
            let own = self.lines.get().zip(self.panes.row.get()).map(|((_, lines), row)| lines.of_row(row));
            match own.map(|own| [own.start, own.end].map(|line| (line * LINE_HEIGHT) as f64)) {
                Some([start, end]) if start < top || end > top + height => start - height / 4.0,
                _ => top,
            }
        };
        Scroller::new(element, field!(self.panes.app.compare, panes.diff_scroll), content, Box::new(reveal))
    }

    fn scroller(self, scroller: Scroller, size: Signal<(f64, f64)>) -> AnyView {
        let (top, left) = (scroller.top, Fleeting::new(0));
        let window = Memo::new(move |_| {
            let first = (top.get() as usize / LINE_HEIGHT / BATCH).saturating_sub(1) * BATCH;
            first..first + size.get().1 as usize / LINE_HEIGHT + 3 * BATCH
        });
        // The longest text in view, in characters, which sets how far the lines scroll sideways.
        let longest = Fleeting::new(0);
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
            scroller.settle();
            change(left, event_target::<Element>(&event).scroll_left().max(0));
        };
        view! {
            <div class="scrolls code" tabindex="0" role="group" aria-label="Lines of the diff" data-testid="diff" node_ref=scroller.element on:scroll=scrolled>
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
        view! { <button class="line fold" on:click=move |_| self.unfold(&ends)>{label}</button> }.into_any()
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

/// Forgets what was unfolded in another comparison.
fn fit(unfolded: &mut Unfolded, comparison: &Comparison) {
    let of_rows = comparison.rows.len() as u32;
    if unfolded.of_rows != of_rows {
        *unfolded = Unfolded { of_rows, rows: Vec::new() };
    }
    unfolded.rows.retain(|rows| rows.start < rows.end.min(of_rows));
}
