//! The panes that show any comparison, and the cursor that links them.

use lanescope_charts::Viewport;
use lanescope_protocol::compare::Comparison;
use leptos::prelude::*;

use super::{charts, details, diff, keys};
use crate::app::{Shared, change};
use crate::widgets::Split;

#[derive(Clone, Copy)]
pub(super) struct Panes {
    pub comparison: Memo<Option<Shared<Comparison>>>,
    /// The cursor. It is finer than `line`, which cannot name an added instruction.
    pub row: RwSignal<Option<u32>>,
    pub hover: RwSignal<Option<u32>>,
    pub zoom: RwSignal<Option<(f64, f64)>>,
    line: RwSignal<Option<u32>>,
}

impl Panes {
    pub fn get() -> Self {
        expect_context()
    }

    pub fn viewport(self) -> Viewport {
        Viewport::new(self.zoom.get(), self.comparison.get().map_or(0, |comparison| comparison.rows.len()))
    }

    pub fn show(self, viewport: Viewport) {
        change(self.zoom, viewport.zoom());
    }

    pub fn frame_cursor(self) {
        let row = self.row.get_untracked().unwrap_or(0);
        self.show(untrack(|| self.viewport()).framing(row.saturating_sub(20)..row + 21));
    }

    pub fn go_to(self, row: u32) {
        untrack(|| {
            if let Some(comparison) =
                self.comparison.get().filter(|comparison| (row as usize) < comparison.rows.len())
            {
                self.row.set(Some(row));
                change(self.line, Some(comparison.line_near(comparison.input_side, row)));
                self.show(self.viewport().revealing(row));
            }
        });
    }

    /// Keeps the cursor on its line as the comparison changes. Without a line it takes the first change.
    fn follow_line(self) {
        Effect::new(move |shown: Option<Option<Shared<Comparison>>>| {
            let (comparison, line) = (self.comparison.get()?, self.line.get());
            let is_same = shown.flatten().is_some_and(|shown| shown == comparison);
            if !is_same
                || self.row.get_untracked().map(|row| comparison.line_near(comparison.input_side, row))
                    != line
            {
                let peak = comparison.sides[comparison.input_side].figures.summary.peak_vector_at.line;
                let first_change = || line.is_none().then(|| comparison.change_starts().first().copied())?;
                self.row.set(
                    first_change()
                        .or(Some(comparison.row_at_line(comparison.input_side, line.unwrap_or(peak)))),
                );
            }
            Some(comparison)
        });
    }
}

/// Charts, figures and a diff.
#[component]
pub fn ComparisonPanes(
    comparison: Memo<Option<Shared<Comparison>>>,
    /// The cursor, as a line of the input.
    line: RwSignal<Option<u32>>,
    #[prop(optional)] above_diff: Option<AnyView>,
    #[prop(optional)] below_summary: Option<AnyView>,
) -> impl IntoView {
    let panes = Panes {
        comparison,
        line,
        row: RwSignal::default(),
        hover: RwSignal::default(),
        zoom: RwSignal::default(),
    };
    provide_context(panes);
    panes.follow_line();
    keys::listen(panes);
    let upper = view! {
        <Split name="Figures width" percent=68 first=view! { <charts::ChartPane /> }.into_any() second=details::pane(below_summary) />
    };
    let lower = view! { {above_diff} <diff::DiffPane /> };
    view! { <Split name="Diff height" stacked=true percent=52 first=upper.into_any() second=lower.into_any() /> }
}
