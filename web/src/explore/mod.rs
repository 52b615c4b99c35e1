//! The Explore view: the editor, the charts, and what is live at the cursor.

mod advice;
mod chart;
mod inspector;
mod keys;
mod llvm;
mod timeline;
mod values;

use lanescope_charts::rows::Rows;
use lanescope_protocol::Column;
use lanescope_protocol::explore::{LlvmOverlay, LlvmPoint, Selection, Stacking, State};
use lanescope_protocol::source::Layout;
use leptos::prelude::*;

pub use llvm::Differences;

use crate::app::{App, Shared};
use crate::source::CodePane;
use crate::widgets::Split;

/// What the view's panes derive from the app, worked out once for all of them.
#[derive(Clone, Copy)]
struct Explore {
    app: App,
    point: Memo<Option<u32>>,
    /// The selected register's position among the profile's values.
    selected: Memo<Option<usize>>,
    rows: Memo<Option<(Shared<crate::app::Analysed>, Shared<Rows>)>>,
    llvm: Memo<Option<Shared<Column<LlvmPoint>>>>,
    /// What the user's choice comes to for this function.
    stacking: Memo<Stacking>,
    /// Those of that stacking, each with its label.
    layers: Memo<Vec<(usize, String)>>,
    has_source_lines: Memo<bool>,
    lit_line: Memo<Option<u32>>,
}

impl Explore {
    fn new(app: App) -> Self {
        let point = Memo::new(move |_| app.point());
        let layout = Memo::new(move |_| {
            let State { order, filter, opened, .. } = app.explore.get();
            let cursor = if filter.live_at_cursor { point.get().unwrap_or(0) } else { 0 };
            (State { order, filter, opened, ..State::default() }, cursor)
        });
        let rows = Memo::new(move |_| {
            let analysed = app.charted()?;
            let rows = layout
                .with(|(state, cursor)| Rows::new(&analysed.profile, state, analysed.peak_point(), *cursor));
            Some((analysed, Shared::new(rows)))
        });
        let tracker = Memo::new(move |_| app.explore.with(|state| state.llvm));
        let overlay = app.query(move || tracker.get().filter(|_| app.charted().is_some()).map(LlvmOverlay));
        let llvm = Memo::new(move |_| {
            let points = app.charted()?.profile.points.len();
            overlay.get()?.ok().filter(|overlay| overlay.len() == points)
        });
        let selected = Memo::new(move |_| app.selected_value());
        let stacking = Memo::new(move |_| {
            let wanted = app.explore.read().stacking;
            app.charted().map_or(wanted, |analysed| analysed.profile.stacking(wanted))
        });
        let (has_source_lines, lit_line) =
            (Memo::new(move |_| app.source_file().is_some()), Memo::new(move |_| app.lit_line()));
        let layers = Memo::new(move |_| {
            app.charted().map(|analysed| analysed.profile.layers(stacking.get())).unwrap_or_default()
        });
        Self { app, point, selected, rows, llvm, stacking, layers, has_source_lines, lit_line }
    }

    fn get() -> Self {
        expect_context()
    }

    /// One field of the view's state, as a signal of its own.
    fn option<T: PartialEq + Send + Sync + 'static>(self, field: fn(&State) -> T) -> Memo<T> {
        Memo::new(move |_| self.app.explore.with(field))
    }

    fn toggle_lanes(self, value: usize) {
        let Some(analysed) = untrack(|| self.app.charted()) else { return };
        self.app.explore.update(|state| {
            let count = state.opened.len();
            state.opened.retain(|opened| !analysed.profile.is_named(value, Selection::parse(opened)));
            if state.opened.len() == count {
                state.opened.push(analysed.profile.selection(value).id());
            }
        });
    }
}

#[component]
pub fn ExploreView() -> impl IntoView {
    let explore = Explore::new(App::get());
    provide_context(explore);
    keys::listen(explore);
    let has_source = Memo::new(move |_| explore.app.source_layout.get() != Layout::Listing);
    let panes = move || {
        let chart_share = if has_source.get() { 62 } else { 55 };
        let charts = view! {
            <Split name="Chart height" stacked=true percent=chart_share first=view! { <chart::ChartPane /> }.into_any() second=view! { <timeline::TimelinePane /> }.into_any() />
        };
        let (code, inspector) =
            (view! { <CodePane /> }.into_any(), view! { <inspector::Inspector /> }.into_any());
        // A kernel's source is read from top to bottom, so it takes the whole height.
        if has_source.get() {
            let rest = view! { <Split name="Inspector height" stacked=true percent=75 first=charts.into_any() second=inspector /> };
            return view! { <Split name="Source width" percent=47 first=code second=rest.into_any() /> }
                .into_any();
        }
        let upper = view! { <Split name="Editor width" percent=37 first=code second=charts.into_any() /> };
        view! { <Split name="Inspector height" stacked=true percent=70 first=upper.into_any() second=inspector /> }.into_any()
    };
    view! { <div class="explore" class:with-source=has_source>{panes}</div> }
}
