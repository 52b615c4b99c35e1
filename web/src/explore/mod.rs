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
use lanescope_protocol::explore::{LlvmOverlay, LlvmPoint, Selection, State};
use leptos::prelude::*;

pub use llvm::Differences;

use crate::app::{App, Shared};
use crate::widgets::{EditorHost, Split};

/// What the view's panes derive from the app, worked out once for all of them.
#[derive(Clone, Copy)]
struct Explore {
    app: App,
    point: Memo<Option<u32>>,
    /// The selected register's position among the profile's values.
    selected: Memo<Option<usize>>,
    rows: Memo<Option<(Shared<crate::app::Analysed>, Shared<Rows>)>>,
    llvm: Memo<Option<Shared<Column<LlvmPoint>>>>,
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
        Self { app, point, selected, rows, llvm }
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
    let charts = view! {
        <Split name="Chart height" stacked=true percent=55 first=view! { <chart::ChartPane /> }.into_any() second=view! { <timeline::TimelinePane /> }.into_any() />
    };
    let upper = view! { <Split name="Editor width" percent=37 first=view! { <EditorHost /> }.into_any() second=charts.into_any() /> };
    view! {
        <div class="explore">
            <Split name="Inspector height" stacked=true percent=70 first=upper.into_any() second=view! { <inspector::Inspector /> }.into_any() />
        </div>
    }
}
