//! The state that every view shares: one workspace, one worker, one cursor and one selection.

mod analysis;
mod client;
mod editor;
mod failure;
mod field;
mod latest;
pub mod preference;
mod source;
mod theme;
mod views;
pub mod workspace;

use std::ops::Deref;
use std::sync::Arc;

use lanescope_charts::Viewport;
use lanescope_protocol::explore::{FunctionId, Selection};
use lanescope_protocol::link::{View, ViewState};
use lanescope_protocol::source::{Layout, State as SourceState};
use lanescope_protocol::workspace::{Build, BuildId};
use lanescope_protocol::{
    Error, Query, Settings, compare, explore, kernels, learn, passes, resources, schedule,
};
use lanescope_workspace::{Intake, Shown, Workspace, states};
use leptos::prelude::*;

pub use analysis::{Analysed, Code};
pub use client::Client;
pub use failure::Failure;
pub(crate) use field::field;
pub use field::{Field, Fleeting};
pub use latest::run_latest;
pub use theme::Theme;
pub use views::lend;

use crate::deferred::Deferred;
use crate::glue::Editor;

/// A large value for signals: cheap to clone, and equal only to itself.
pub struct Shared<T>(Arc<T>);

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// `None` until the first answer for the present input.
pub type Answer<T> = Signal<Option<Result<Shared<T>, Error>>>;

#[derive(Clone, Copy)]
pub struct App {
    client: StoredValue<Option<Client>, LocalStorage>,
    editor: StoredValue<Option<Editor>, LocalStorage>,
    pub intake: RwSignal<Intake>,
    /// These three follow `intake`, and stand still while the user types.
    pub shown: Memo<Option<Shown>>,
    pub workspace: Memo<Shared<Workspace>>,
    listed: Memo<Shared<Vec<Build>>>,
    /// What the worker is to analyse.
    pub code: Memo<Option<Code>>,
    /// Counts the workers that have died. Whatever a view told the last one is lost.
    pub worker_epoch: RwSignal<u32>,
    /// `None` while a new input is first analysed.
    pub analysed: RwSignal<Option<Shared<Analysed>>>,
    /// Whether `analysed` is behind the text.
    pub busy: Memo<bool>,
    pub source_layout: Memo<Layout>,
    /// The source line that is marked, as a position among the function's.
    pub source_line: Memo<Option<u32>>,
    /// How far a folder has been opened.
    pub progress: RwSignal<Option<String>>,
    /// A message across the top of the page.
    pub notice: RwSignal<Option<Failure>>,
    /// The point under the pointer, in any chart.
    pub hover: RwSignal<Option<u32>>,
    /// How far the worker has read a log, which outlives the Passes view.
    pub log: crate::passes::Log,
    /// What is typed into Another build, which outlives its dialog.
    pub draft: RwSignal<String>,
    /// What the worker has in its table of kernels.
    pub measured: StoredValue<crate::kernels::Measured>,
    pub deferred: Deferred,
    pub views: views::Views,

    // What a link keeps; `ViewState` describes each.
    pub settings: RwSignal<Settings>,
    pub build: RwSignal<BuildId>,
    pub function: RwSignal<Option<FunctionId>>,
    pub view: RwSignal<View>,
    pub cursor: RwSignal<Option<u32>>,
    pub selection: RwSignal<Option<String>>,
    pub range: RwSignal<Option<(u32, u32)>>,
    pub zoom: RwSignal<Option<(f64, f64)>>,
    pub source: RwSignal<SourceState>,
    pub explore: RwSignal<explore::State>,
    pub compare: RwSignal<compare::State>,
    pub passes: RwSignal<passes::State>,
    pub resources: RwSignal<resources::State>,
    pub schedule: RwSignal<schedule::State>,
    pub learn: RwSignal<learn::State>,
    pub kernels: RwSignal<kernels::State>,
}

impl App {
    /// Starts a worker and an editor, and gives the app to the components below the caller.
    pub fn provide() -> Self {
        let intake = RwSignal::new(Intake::default());
        let (settings, function, worker_epoch) =
            (RwSignal::default(), RwSignal::default(), RwSignal::default());
        let analysed = RwSignal::new(None::<Shared<Analysed>>);
        let shown = Memo::new(move |_| intake.read().shown().cloned());
        let workspace =
            Memo::new(move |_| Shared(intake.read().open().map(|open| open.0.clone()).unwrap_or_default()));
        let code = Memo::new(move |_| {
            Code::of(&intake.read(), shown.get()?.build, settings.get(), worker_epoch.get())
        });
        let busy = Memo::new(move |_| {
            let is_current = |analysed: Shared<Analysed>| analysed.is_of(&code.read(), &function.read());
            code.read().is_some() && !analysed.get().is_some_and(is_current)
        });
        let shown_dump = Memo::new(move |_| {
            workspace.get().build(shown.get()?.build).filter(|build| build.dump.is_some()).cloned()
        });
        let listed = Memo::new(move |_| {
            let builds = workspace
                .get()
                .builds
                .iter()
                .filter(|build| build.dump.is_none())
                .cloned()
                .collect::<Vec<_>>();
            Shared::new(builds.into_iter().chain(shown_dump.get()).collect())
        });
        let (source, cursor) = (RwSignal::default(), RwSignal::default());
        let source_layout =
            Memo::new(move |_| source::layout(&source.read(), analysed.read().as_deref(), &workspace.get()));
        let source_line =
            Memo::new(move |_| source::line(&source.read(), analysed.read().as_deref()?, cursor.get()));
        let app = Self {
            source_layout,
            source_line,
            source,
            client: StoredValue::new_local(None),
            editor: StoredValue::new_local(None),
            intake,
            shown,
            workspace,
            listed,
            code,
            worker_epoch,
            analysed,
            busy,
            progress: RwSignal::default(),
            draft: draft(),
            measured: StoredValue::default(),
            // A lesson's app speaks through the page's.
            notice: use_context::<Self>().map_or_else(RwSignal::default, |host| host.notice),
            hover: RwSignal::default(),
            log: crate::passes::Log::default(),
            deferred: use_context::<Self>().map(|host| host.deferred).unwrap_or_default(),
            views: views::Views::default(),
            settings,
            build: RwSignal::default(),
            function,
            view: RwSignal::default(),
            cursor,
            selection: RwSignal::default(),
            range: RwSignal::default(),
            zoom: RwSignal::default(),
            explore: RwSignal::default(),
            compare: RwSignal::default(),
            passes: RwSignal::default(),
            resources: RwSignal::default(),
            schedule: RwSignal::default(),
            learn: RwSignal::default(),
            kernels: RwSignal::default(),
        };
        app.client.set_value(Some(Client::new(move || worker_epoch.update(|epoch| *epoch += 1))));
        app.editor.set_value(Some(editor::connect(app)));
        analysis::keep_current(app);
        views::follow(app);
        provide_context(app);
        app
    }

    pub fn get() -> Self {
        expect_context()
    }

    pub fn client(self) -> Client {
        self.client.get_value().expect("set when the app is made")
    }

    pub fn editor(self) -> Editor {
        self.editor.get_value().expect("set when the app is made")
    }

    /// Puts a failure to the user.
    pub fn report<T>(self, result: Result<T, Failure>) {
        if let Some(failure) = result.err().filter(|failure| *failure != Failure::Superseded) {
            self.notice.try_set(Some(failure));
        }
    }

    pub fn state(self) -> ViewState {
        ViewState {
            settings: self.settings.get(),
            build: self.build.get(),
            function: self.function.get(),
            view: self.view.get(),
            cursor: self.cursor.get(),
            selection: self.selection.get(),
            range: self.range.get(),
            zoom: self.zoom.get(),
            source: self.source.get(),
            explore: self.explore.get(),
            compare: self.compare.get(),
            passes: self.passes.get(),
            resources: self.resources.get(),
            schedule: self.schedule.get(),
            learn: self.learn.get(),
            kernels: self.kernels.get(),
        }
    }

    /// For a state of the build that is shown. Another comes through [`Self::take_in`].
    pub fn restore(self, state: ViewState) {
        change(self.settings, state.settings);
        change(self.build, state.build);
        change(self.function, state.function);
        change(self.view, state.view);
        change(self.cursor, state.cursor);
        change(self.selection, state.selection);
        change(self.range, state.range);
        change(self.zoom, state.zoom);
        change(self.source, state.source);
        change(self.explore, state.explore);
        change(self.compare, state.compare);
        change(self.passes, state.passes);
        change(self.resources, state.resources);
        change(self.schedule, state.schedule);
        change(self.learn, state.learn);
        change(self.kernels, state.kernels);
    }

    /// The lesson's state, while one is shown.
    pub fn lesson(self) -> Option<learn::State> {
        Some(self.learn.get()).filter(|state| self.view.get() == View::Learn && state.lesson.is_some())
    }

    /// The analysis, if it has a function with instructions.
    pub fn charted(self) -> Option<Shared<Analysed>> {
        self.analysed.get().filter(|analysed| !analysed.profile.points.is_empty())
    }

    /// The point at the cursor.
    pub fn point(self) -> Option<u32> {
        let analysed = self.charted()?;
        Some(self.cursor.get().map_or(analysed.peak_point(), |line| analysed.profile.point_at_line(line)))
    }

    /// The selected value's position in the profile. A bare physical register stands for what it holds at the cursor.
    pub fn selected_value(self) -> Option<usize> {
        let (analysed, text) = (self.charted()?, self.selection.get()?);
        let selection = Selection::parse(&text);
        let cursor = selection.whole_register().and_then(|_| self.point());
        analysed.profile.find(selection, cursor.unwrap_or(0))
    }

    /// Moves the cursor, and pans to it if it is out of view.
    pub fn go_to_point(self, point: u32) {
        untrack(|| {
            if let Some(line) =
                self.charted().and_then(|analysed| Some(analysed.profile.points.get(point as usize)?.line))
            {
                self.go_to_line(line);
            }
        });
    }

    /// As [`Self::go_to_point`], changing function if the line is in another.
    pub fn go_to_line(self, line: u32) {
        untrack(|| {
            let Some(analysed) = self.analysed.get() else { return };
            let holder = analysed.functions.iter().position(|function| function.lines.contains(&line));
            match holder.filter(|index| *index != analysed.chosen) {
                Some(other) => self.choose_function(other),
                None => self.show(self.viewport().revealing(analysed.profile.point_at_line(line))),
            }
            change(self.cursor, Some(line));
        });
    }

    /// `index` is a position in the analysis's functions.
    pub fn choose_function(self, index: usize) {
        // While another function is on its way, choosing the one that is shown calls that off.
        let is_news = |analysed: &Shared<Analysed>| analysed.chosen != index || self.busy.get_untracked();
        let Some(analysed) = self.analysed.get_untracked().filter(is_news) else {
            return;
        };
        self.restore(states::for_function(
            untrack(|| self.state()),
            FunctionId::of(&analysed.functions, index),
        ));
    }

    pub fn viewport(self) -> Viewport {
        Viewport::new(
            self.zoom.get(),
            self.analysed
                .with(|analysed| analysed.as_ref().map_or(0, |analysed| analysed.profile.points.len())),
        )
    }

    pub fn show(self, viewport: Viewport) {
        change(self.zoom, viewport.zoom());
    }

    /// The worker's answer to what `query` gives, asked again when that or the analysis changes.
    /// The last answer stays until the next arrives, so it may be one edit behind `analysed`.
    pub fn query<Q: Query + 'static>(self, query: impl Fn() -> Option<Q> + 'static) -> Answer<Q::Answer>
    where
        Q::Answer: Send + Sync + 'static,
    {
        let answer = RwSignal::new(None);
        let request = move || {
            let ready = self.analysed.with(Option::is_some);
            let query = query().filter(|_| ready);
            if query.is_none() {
                answer.set(None);
            }
            query.filter(|_| !self.busy.get())
        };
        run_latest(
            request,
            async move |query| self.client().ask(query).await,
            move |result| answer.set(Some(result.map(Shared::new))),
        );
        answer.into()
    }
}

/// The tab keeps it through a reload.
fn draft() -> RwSignal<String> {
    const KEY: &str = "lanescope.draft";
    let storage = || window().session_storage().ok().flatten();
    let draft = RwSignal::new(storage().and_then(|storage| storage.get_item(KEY).ok()?).unwrap_or_default());
    effect(move || storage().map(|storage| storage.set_item(KEY, &draft.read())));
    draft
}

/// Sets a signal only if that changes it.
pub fn change<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if signal.with_untracked(|old| *old != value) {
        signal.set(value);
    }
}

/// As `Effect::new`, whose machinery would otherwise be compiled again for every closure.
pub fn effect<T>(mut run: impl FnMut() -> T + 'static) {
    Effect::new(Box::new(move || drop(run())) as Box<dyn FnMut()>);
}
