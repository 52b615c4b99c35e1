//! One lesson. It runs an app of its own, so that it drives the real views and leaves the user's
//! input alone. The host app keeps the lesson's place and the student's edits.

use lanescope_protocol::learn::{Lesson, LessonStep, marked_line};
use lanescope_protocol::link::{Input, View};
use leptos::prelude::*;

use super::panel::Panel;
use super::stepper::Stepper;
use crate::app::{App, Shared, run_latest};
use crate::shell::{CurrentView, Drawn, Verdict, intake};
use crate::widgets::EditorHost;

#[derive(Clone, Copy)]
pub(super) struct Class {
    pub host: App,
    pub app: App,
    pub lesson: StoredValue<Shared<Lesson>>,
    /// From 0, and within the lesson.
    pub position: Memo<usize>,
    pub revealed: RwSignal<bool>,
    /// Whether the editor is shown above a view that has none of its own.
    pub editing: RwSignal<bool>,
    /// Counts presses of "Reset the code".
    resets: RwSignal<u32>,
}

impl Class {
    pub fn step(self) -> LessonStep {
        self.lesson.with_value(|lesson| lesson.steps[self.position.get()].clone())
    }

    /// Whether the step's question is still open, so that nothing may give it away.
    pub fn is_asking(self) -> bool {
        self.step().answer.is_some() && !self.revealed.get()
    }

    pub fn lacks_editor(self) -> bool {
        matches!(self.app.view.get(), View::Compare | View::Schedule) && !self.is_asking()
    }

    pub fn is_edited(self) -> bool {
        let code = self.step().code;
        self.host.learn.with(|state| state.edits.iter().any(|(edited, _)| *edited == code))
    }

    pub fn reset(self) {
        let code = untrack(|| self.step()).code;
        self.host.learn.update(|state| state.edits.retain(|(edited, _)| *edited != code));
        self.resets.update(|resets| *resets += 1);
    }

    /// Shows each step: its code, unless that is open already, and then its state.
    fn follow_steps(self) {
        let shown = StoredValue::new(None::<(u32, [u32; 2])>);
        let request = move || {
            self.revealed.set(false);
            let step = self.step();
            let edited = self
                .host
                .learn
                .with_untracked(|state| state.edits.iter().find(|edit| edit.0 == step.code).cloned());
            let code = edited.map_or_else(
                || self.lesson.get_value().codes[step.code as usize].clone(),
                |(_, text)| Input::Text(text),
            );
            // A link to this same lesson may bring other edits.
            Some((step, code, [self.resets.get(), self.host.loads.get()]))
        };
        let fetch = async |(step, code, resets)| {
            (step, intake::text_of(code).await.map(|(text, _)| text.into()), resets)
        };
        run_latest(
            request,
            fetch,
            move |(step, text, resets): (LessonStep, Result<String, String>, [u32; 2])| {
                let Ok(text) = text.map_err(|message| self.host.notice.set(Some(message))) else { return };
                let mut state = step.state;
                state.cursor = step.at.and_then(|marker| marked_line(&text, &marker)).or(state.cursor);
                if shown.get_value() == Some((step.code, resets)) {
                    self.app.restore(state);
                } else {
                    shown.set_value(Some((step.code, resets)));
                    self.app.load(&text.into(), None, state);
                }
            },
        );
        // A change of text that is not a load is the student's.
        Effect::new(move |earlier_load: Option<u32>| {
            self.app.revision.track();
            let load = self.app.loads.get_untracked();
            if let Some((code, _)) = shown.get_value().filter(|_| earlier_load == Some(load)) {
                self.host.learn.update(|state| {
                    state.edits.retain(|(edited, _)| *edited != code);
                    state.edits.push((code, self.app.editor().text()));
                });
            }
            load
        });
    }
}

#[component]
pub(super) fn LessonView(host: App, lesson: Shared<Lesson>) -> impl IntoView {
    let last = lesson.steps.len() - 1;
    let class = Class {
        host,
        app: App::provide(),
        lesson: StoredValue::new(lesson),
        position: Memo::new(move |_| host.learn.with(|state| (state.step as usize).min(last))),
        revealed: RwSignal::new(false),
        editing: RwSignal::new(false),
        resets: RwSignal::new(0),
    };
    provide_context(Drawn::default());
    class.follow_steps();
    let asking = Memo::new(move |_| class.is_asking());
    let steps_through = Memo::new(move |_| class.app.view.get() == View::Learn);
    let shown = move || match (asking.get(), steps_through.get()) {
        (true, _) => view! { <EditorHost /> }.into_any(),
        (false, true) => view! { <Stepper /> }.into_any(),
        (false, false) => view! {
            <Verdict />
            <Show when=move || class.editing.get() && class.lacks_editor()>
                <div class="column lesson-code"><EditorHost /></div>
            </Show>
            <CurrentView />
        }
        .into_any(),
    };
    view! {
        <div class="learn">
            <Panel class=class />
            <div class="column lesson-stage" class:asking=asking data-hide=move || class.step().hide>{shown}</div>
        </div>
    }
}
