//! The state that every view shares: one input, one worker, one cursor and one selection.

mod analysis;
mod client;
mod editor;
mod latest;
pub mod preference;
mod theme;

use std::ops::Deref;
use std::sync::Arc;

use js_sys::JsString;
use lanescope_charts::Viewport;
use lanescope_protocol::explore::{FunctionId, Selection};
use lanescope_protocol::link::{View, ViewState};
use lanescope_protocol::workspace::BuildId;
use lanescope_protocol::{Error, Query, Settings, compare, explore, learn, passes, resources, schedule};
use leptos::prelude::*;

pub use analysis::Analysed;
pub use client::Client;
pub use latest::run_latest;
pub use theme::Theme;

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
    /// Counts the times that the whole text was replaced.
    pub loads: RwSignal<u32>,
    /// Counts the inputs that the user has asked for, so that a slow one gives way to a later.
    pub intakes: StoredValue<u32>,
    /// Counts every change of the text.
    pub revision: RwSignal<u32>,
    /// Counts the workers that have died. Whatever a view told the last one is lost.
    pub restarts: RwSignal<u32>,
    /// The example that the text is, until it is edited.
    pub example: RwSignal<Option<String>>,
    /// `None` while a new input is first analysed.
    pub analysed: RwSignal<Option<Shared<Analysed>>>,
    /// Whether `analysed` is behind the text.
    pub busy: RwSignal<bool>,
    /// A message across the top of the page.
    pub notice: RwSignal<Option<String>>,
    /// The point under the pointer, in any chart.
    pub hover: RwSignal<Option<u32>>,
    /// The pass log that is open, which outlives the Passes view.
    pub log: crate::passes::Log,
    pub deferred: Deferred,

    // What a link keeps; `ViewState` describes each.
    pub settings: RwSignal<Settings>,
    pub build: RwSignal<BuildId>,
    pub function: RwSignal<Option<FunctionId>>,
    pub view: RwSignal<View>,
    pub cursor: RwSignal<Option<u32>>,
    pub selection: RwSignal<Option<String>>,
    pub range: RwSignal<Option<(u32, u32)>>,
    pub zoom: RwSignal<Option<(f64, f64)>>,
    pub explore: RwSignal<explore::State>,
    pub compare: RwSignal<compare::State>,
    pub passes: RwSignal<passes::State>,
    pub resources: RwSignal<resources::State>,
    pub schedule: RwSignal<schedule::State>,
    pub learn: RwSignal<learn::State>,
}

impl App {
    /// Starts a worker and an editor, and gives the app to the components below the caller.
    pub fn provide() -> Self {
        let app = Self {
            client: StoredValue::new_local(None),
            editor: StoredValue::new_local(None),
            loads: RwSignal::default(),
            intakes: StoredValue::default(),
            revision: RwSignal::default(),
            restarts: RwSignal::default(),
            example: RwSignal::default(),
            analysed: RwSignal::default(),
            busy: RwSignal::default(),
            // A lesson's app speaks through the page's.
            notice: use_context::<Self>().map_or_else(RwSignal::default, |host| host.notice),
            hover: RwSignal::default(),
            log: crate::passes::Log::default(),
            deferred: use_context::<Self>().map(|host| host.deferred).unwrap_or_default(),
            settings: RwSignal::default(),
            build: RwSignal::default(),
            function: RwSignal::default(),
            view: RwSignal::default(),
            cursor: RwSignal::default(),
            selection: RwSignal::default(),
            range: RwSignal::default(),
            zoom: RwSignal::default(),
            explore: RwSignal::default(),
            compare: RwSignal::default(),
            passes: RwSignal::default(),
            resources: RwSignal::default(),
            schedule: RwSignal::default(),
            learn: RwSignal::default(),
        };
        app.client.set_value(Some(Client::new(move || app.restarts.update(|restarts| *restarts += 1))));
        app.editor.set_value(Some(editor::connect(app)));
        analysis::keep_current(app);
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

    /// Replaces the input, and all that a link keeps.
    pub fn load(self, text: &JsString, example: Option<String>, state: ViewState) {
        self.editor().set_text(text);
        self.example.set(example);
        self.analysed.set(None);
        self.busy.set(true);
        self.hover.set(None);
        self.loads.update(|loads| *loads += 1);
        self.revision.update(|revision| *revision += 1);
        self.restore(state);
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
            explore: self.explore.get(),
            compare: self.compare.get(),
            passes: self.passes.get(),
            resources: self.resources.get(),
            schedule: self.schedule.get(),
            learn: self.learn.get(),
        }
    }

    pub fn restore(self, state: ViewState) {
        change(self.settings, state.settings);
        change(self.build, state.build);
        change(self.function, state.function);
        change(self.view, state.view);
        change(self.cursor, state.cursor);
        change(self.selection, state.selection);
        change(self.range, state.range);
        change(self.zoom, state.zoom);
        change(self.explore, state.explore);
        change(self.compare, state.compare);
        change(self.passes, state.passes);
        change(self.resources, state.resources);
        change(self.schedule, state.schedule);
        change(self.learn, state.learn);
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
            let holder = analysed
                .functions
                .iter()
                .position(|function| (function.first_line..=function.last_line).contains(&line));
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
        self.function.set(Some(FunctionId::of(&analysed.functions, index)));
        change(self.cursor, None);
        change(self.range, None);
        change(self.zoom, None);
        change(self.resources, resources::State { registers: None, ..self.resources.get_untracked() });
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
