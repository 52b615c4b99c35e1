//! The panes that show any comparison, and the cursor that links them.

use lanescope_charts::Viewport;
use lanescope_protocol::compare::Comparison;
use leptos::prelude::*;

use super::{charts, details, diff, keys};
use crate::app::{App, Field, Fleeting, Shared, change, field, lend};
use crate::source::{ComparedSources, has_both_texts};
use crate::widgets::{Segmented, Split};

#[derive(Clone, Copy)]
pub(super) struct Panes {
    pub comparison: Memo<Option<Shared<Comparison>>>,
    pub app: App,
    /// The cursor. It is finer than the app's line, which cannot name an added instruction.
    pub row: Memo<Option<u32>>,
    pub hover: Fleeting<Option<u32>>,
    pub zoom: Field<Option<(f64, f64)>>,
    chosen_row: Field<Option<u32>>,
}

impl Panes {
    pub fn get() -> Self {
        expect_context()
    }

    pub fn viewport(self) -> Viewport {
        Viewport::new(self.zoom.get(), self.comparison.get().map_or(0, |comparison| comparison.rows.len()))
    }

    pub fn show(self, viewport: Viewport) {
        self.zoom.set(viewport.zoom());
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
                self.chosen_row.set(Some(row));
                change(self.app.cursor, Some(comparison.line_near(comparison.input_side, row)));
                self.show(self.viewport().revealing(row));
            }
        });
    }
}

/// The cursor stays on its line as the comparison changes. Without a line it takes the first change.
fn row_of(comparison: &Comparison, line: Option<u32>, chosen: Option<u32>) -> u32 {
    let side = comparison.input_side;
    let Some(line) = line else {
        let peak = comparison.sides[side].figures.summary.peak_vector_at.line;
        return comparison
            .change_starts()
            .first()
            .copied()
            .unwrap_or_else(|| comparison.row_at_line(side, peak));
    };
    let is_at_line =
        |row: &u32| (*row as usize) < comparison.rows.len() && comparison.line_near(side, *row) == line;
    chosen.filter(is_at_line).unwrap_or_else(|| comparison.row_at_line(side, line))
}

/// Charts, figures and a diff.
#[component]
pub(super) fn ComparisonPanes(
    comparison: Memo<Option<Shared<Comparison>>>,
    #[prop(optional)] above_diff: Option<AnyView>,
    #[prop(optional)] below_summary: Option<AnyView>,
) -> impl IntoView {
    let app = App::get();
    let (chosen_row, zoom) = (field!(app.compare, panes.row), field!(app.compare, panes.zoom));
    let row = Memo::new(move |_| Some(row_of(&*comparison.get()?, app.cursor.get(), chosen_row.get())));
    let panes = Panes { comparison, app, row, hover: Fleeting::default(), zoom, chosen_row };
    provide_context(panes);
    lend(app.views.comparison, comparison);
    keys::listen(panes);
    let upper = view! {
        <Split name="Figures width" percent=68 first=view! { <charts::ChartPane /> }.into_any() second=details::pane(below_summary) />
    };
    let wish = field!(app.compare, panes.shows_sources);
    let shows_sources = Memo::new(move |_| {
        let is_best = |comparison: Shared<Comparison>| {
            app.compare.read().other.is_some() && has_both_texts(app, &comparison)
        };
        wish.get().unwrap_or_else(|| comparison.get().is_some_and(is_best))
    });
    let switch = move || {
        let kinds = vec![(true, "Source".to_owned()), (false, "Instructions".to_owned())];
        view! { <Segmented label="Code" options=kinds value=shows_sources on_change=move |shows| wish.set(Some(shows)) /> }.into_any()
    };
    let code = move || {
        match shows_sources.get() {
        false => view! { <diff::DiffPane switch=switch() /> }.into_any(),
        true => view! {
            <section class="column" aria-label="Sources">
                <div class="bar">{switch()}<span class="muted">"Vector registers that each line's values hold at the peak, and spill"</span></div>
                <ComparedSources comparison=comparison row=row go_to=Callback::new(move |row| panes.go_to(row)) />
            </section>
        }
        .into_any(),
    }
    };
    let lower = view! { {above_diff} {code} };
    view! { <Split name="Diff height" stacked=true percent=52 first=upper.into_any() second=lower.into_any() /> }
}
