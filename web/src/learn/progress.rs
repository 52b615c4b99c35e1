//! What the student does in a lesson goes into the host's state, so that a link holds it. Edits go to
//! the browser's storage too, so that they outlast the visit.

use lanescope_protocol::learn::LessonStep;
use lanescope_protocol::link::ViewState;
use lanescope_workspace::states;
use leptos::prelude::*;

use super::edits::Edits;
use super::lesson::Class;
use crate::app::{Failure, Fleeting, effect, field};
use crate::glue;

#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    /// The step that is shown, with the state that it starts in.
    start: StoredValue<Option<(LessonStep, ViewState)>>,
    /// The browser's, as they were last read or written.
    stored: Fleeting<Edits>,
}

impl Class {
    fn id(self) -> String {
        self.host.learn.read_untracked().lesson.clone().unwrap_or_default()
    }

    pub(super) fn keep_progress(self) {
        let id = self.id();
        self.progress.stored.set(Edits::of(&id));
        effect(move || {
            if self.host.learn.with(|state| state.resumes && state.lesson.as_ref() == Some(&id)) {
                let stored = Edits::of(&id);
                self.progress.stored.set(stored.clone());
                self.host.learn.update(|state| (state.edits, state.resumes) = (stored.latest(), false));
            }
        });

        let shown = field!(self.host.learn, shown);
        effect(move || {
            let state = self.app.state();
            let start = self.start()?;
            shown.set((state != start).then(|| Box::new(state)));
            Some(())
        });
        effect(move || {
            shown.track();
            self.show_progress();
        });
    }

    /// `None` while the step is on its way.
    fn start(self) -> Option<ViewState> {
        let (step, start) = self.progress.start.get_value()?;
        (step == untrack(|| self.step())).then_some(start)
    }

    /// To be called as soon as the app shows the step as its author wrote it.
    pub(super) fn resume_step(self, step: LessonStep) {
        self.progress.start.set_value(Some((step, untrack(|| self.app.state()))));
        self.show_progress();
    }

    fn show_progress(self) {
        let Some(start) = self.start() else { return };
        let state = self.host.learn.read_untracked().shown.clone().map_or(start, |shown| *shown);
        // A build that the student added to the lesson is in no link.
        let (build, workspace) = (self.app.build.get_untracked(), self.app.workspace.get_untracked());
        self.app.restore(states::fitted(ViewState { build, ..state }, &workspace));
    }

    pub(super) fn edit_of(self, code: u32) -> Option<String> {
        self.host.learn.read().edits.iter().find(|(own, _)| *own == code).map(|(_, text)| text.clone())
    }

    pub(super) fn is_edited(self) -> bool {
        let code = self.step().code;
        self.host.learn.read().edits.iter().any(|(edited, _)| *edited == code)
    }

    /// Replaces the edit that is shown, in the browser too.
    pub(super) fn set_edit(self, code: u32, text: Option<String>) {
        self.store(code, untrack(|| self.edit_of(code)).as_deref(), text.as_deref());
        self.show_edit(code, text);
    }

    fn store(self, code: u32, old: Option<&str>, new: Option<&str>) {
        let mut stored = Edits::of(&self.id());
        stored.replace(code, old, new);
        if let Err(error) = stored.store(&self.id()) {
            self.host.notice.set(Some(Failure::EditNotStored(glue::describe(&error))));
        }
        self.progress.stored.set(stored);
    }

    fn show_edit(self, code: u32, text: Option<String>) {
        self.host.learn.update(|state| {
            state.edits.retain(|(edited, _)| *edited != code);
            state.edits.extend(text.map(|text| (code, text)));
        });
    }

    pub(super) fn reset(self) {
        self.set_edit(untrack(|| self.step()).code, None);
        self.show_step_afresh();
    }

    /// An edit of this code that the browser keeps, and that is not the one shown.
    pub(super) fn other_edit(self) -> Option<String> {
        let code = self.step().code;
        self.progress.stored.read().other_than(code, self.edit_of(code).as_deref()).map(String::from)
    }

    pub(super) fn show_other_edit(self) {
        let (code, other) = untrack(|| (self.step().code, self.other_edit()));
        self.store(code, None, other.as_deref());
        self.show_edit(code, other);
        self.show_step_afresh();
    }

    /// The cursor and the selection were places in other code.
    fn show_step_afresh(self) {
        self.host.learn.update(|state| state.shown = None);
    }
}
