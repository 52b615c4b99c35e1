//! What the worker says of the table, and what choosing a row does.

use lanescope_protocol::kernels::{
    Arrangement, Comparing, GetOutline, KernelId, ListRows, Locate, Location, Outline, Row, Sort,
};
use lanescope_protocol::link::View;
use lanescope_protocol::{Error, Query};
use lanescope_workspace::Cause;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::measuring::Measuring;
use crate::app::{App, Field, Fleeting, Shared, change, effect, run_latest};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Setting {
    Alone,
    /// Choosing a row changes the function, and never the builds.
    InCompare,
}

#[derive(Clone, Copy)]
pub struct Table {
    pub(super) app: App,
    setting: Setting,
    pub(super) measuring: Measuring,
    pub(super) arrangement: Memo<Arrangement>,
    pub(super) sort: Field<Option<Sort>>,
    pub(super) first_row: Field<u32>,
    pub outline: Signal<Option<Shared<Outline>>>,
    /// The kernel that the rest of the page shows, and where it is listed.
    pub(super) shown: Memo<Option<KernelId>>,
    pub location: Signal<Option<Location>>,
    /// A row that the keys or the plot chose, until its kernel is shown.
    pub(super) pending: Fleeting<Option<u32>>,
}

impl Table {
    pub(super) fn new(
        app: App,
        setting: Setting,
        arrangement: Memo<Arrangement>,
        sort: Field<Option<Sort>>,
        first_row: Field<u32>,
    ) -> Self {
        let only = match arrangement.read_untracked().comparing {
            Comparing::Builds { old, new } if setting == Setting::InCompare => Some([old, new]),
            _ => None,
        };
        let measuring = Measuring::start(app, only);
        let shown = Memo::new(move |_| {
            let function = app.function.get().or_else(|| app.analysed.get()?.function())?;
            Some(KernelId { build: app.build.get(), function })
        });
        let outline = answer(app, measuring, move || Some(GetOutline(arrangement.get())));
        let located = answer(app, measuring, move || Some(Locate(arrangement.get(), shown.get()?)));
        let location = Signal::derive(move || *located.get()?);
        let pending = Fleeting::new(None);
        let table =
            Self { app, setting, measuring, arrangement, sort, first_row, outline, shown, location, pending };
        table.follow_pending();
        table
    }

    fn follow_pending(self) {
        run_latest(
            move || self.pending.get(),
            async move |position| self.row_at(position).await,
            move |row| row.into_iter().for_each(|row| self.show(&row, Cause::User)),
        );
        effect(move || {
            if self.pending.get() == self.location.get().map(|location| location.position) {
                change(self.pending, None);
            }
        });
        effect(move || {
            self.arrangement.track();
            change(self.pending, None);
        });
    }

    /// Until the user chooses, a folder's verdict is that of its first row.
    pub(super) fn show_worst_when_measured(self) {
        let is_due = Memo::new(move |_| {
            self.measuring.is_done() && self.app.function.read().is_none() && self.app.builds().len() > 1
        });
        run_latest(
            move || is_due.get().then_some(0),
            async move |position| self.row_at(position).await,
            move |row| row.into_iter().for_each(|row| self.show(&row, Cause::Page)),
        );
    }

    async fn row_at(self, position: u32) -> Option<Row> {
        let query =
            ListRows { arrangement: self.arrangement.try_get_untracked()?, first: position, count: 1 };
        self.app.client().ask(query).await.ok()?.rows.pop()
    }

    /// Whether it has rows, and no more are to come.
    pub fn is_complete(self) -> bool {
        self.measuring.is_done() && self.listed() > 0
    }

    pub(super) fn listed(self) -> u32 {
        self.outline.get().map_or(0, |outline| outline.tally.listed)
    }

    /// The position that the keys move from.
    pub(super) fn cursor(self) -> Option<u32> {
        self.pending.get().or_else(|| Some(self.location.get()?.position))
    }

    pub(super) fn show(self, row: &Row, cause: Cause) {
        let is_allowed = |kernel: &&KernelId| {
            self.setting == Setting::Alone || kernel.build == self.app.build.get_untracked()
        };
        if let Some(KernelId { build, function }) = row.kernels().find(is_allowed) {
            self.app.show_kernel(cause, *build, Some(function.clone()), None);
        }
    }

    /// Goes to the view that says most about the row.
    pub(super) fn open(self, row: &Row) {
        let KernelId { build, function } = row.kernel.clone();
        match &row.old {
            _ if self.setting == Setting::InCompare => self.show(row, Cause::User),
            Some(old) if row.has_code => self.app.compare_kernels(old.build, (build, function)),
            _ => {
                let view = if row.has_code { View::Explore } else { View::Resources };
                self.app.show_kernel(Cause::User, build, Some(function), Some(view));
            }
        }
    }

    pub(super) fn open_at(self, position: u32) {
        spawn_local(async move {
            if let Some(row) = self.row_at(position).await {
                self.open(&row);
            }
        });
    }
}

/// The answer to `query`, asked again as builds are measured. The last stays until the next arrives.
pub(super) fn answer<Q: Query + 'static>(
    app: App,
    measuring: Measuring,
    query: impl Fn() -> Option<Q> + 'static,
) -> Signal<Option<Shared<Q::Answer>>>
where
    Q::Answer: Send + Sync + 'static,
{
    let answer = Fleeting::new(None);
    let request = move || {
        let query = measuring.revision.get().and_then(|_| query());
        if query.is_none() {
            answer.set(None);
        }
        query
    };
    let deliver = move |result: Result<Q::Answer, Error>| answer.set(result.ok().map(Shared::new));
    run_latest(request, async move |query| app.client().ask(query).await, deliver);
    answer.into()
}
