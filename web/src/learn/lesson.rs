//! One lesson. It runs an app of its own, so that it drives the real views and leaves the user's
//! input alone. The host app keeps the lesson's place and the student's edits.

use lanescope_protocol::learn::{Lesson, LessonStep, marked_line};
use lanescope_protocol::link::{Input, View};
use lanescope_protocol::released;
use lanescope_workspace::{Arrival, Cause, Shown, Version};
use leptos::prelude::*;

use super::panel::Panel;
use super::progress::Progress;
use super::stepper::Stepper;
use crate::app::workspace::{arrival_of, text_of};
use crate::app::{App, Failure, Field, Shared, field, lend, run_latest};
use crate::shell::{CurrentView, Drawn, Verdict};
use crate::widgets::EditorHost;

#[derive(Clone, Copy)]
pub struct Class {
    pub host: App,
    pub app: App,
    pub lesson: StoredValue<Shared<Lesson>>,
    /// From 0, and within the lesson.
    pub position: Memo<usize>,
    pub revealed: Field<bool>,
    pub editing: Field<bool>,
    pub(super) progress: Progress,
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

    /// The code of the step, with the student's edits.
    fn code(self) -> Input {
        let code = self.step().code;
        self.edit_of(code).map_or_else(|| self.lesson.get_value().codes[code as usize].clone(), Input::Text)
    }

    /// Shows each step: its code, unless the editor has that already, and then its state.
    fn follow_steps(self) {
        // The step that is shown, and its code as it stands in the editor.
        let shown = StoredValue::new(None::<(LessonStep, Input)>);
        let wanted =
            Memo::new(move |_| (!self.host.learn.read().resumes).then(|| (self.step(), self.code())));
        let request = move || wanted.get().filter(|wanted| shown.read_value().as_ref() != Some(wanted));
        let show = async move |(step, code): (LessonStep, Input)| {
            let has_code = shown
                .get_value()
                .is_some_and(|(old, text)| (old.code, &old.other, &text) == (step.code, &step.other, &code));
            let has_arrived = self
                .app
                .take_in(Cause::User, arrival(self.app, step.clone(), code.clone(), has_code))
                .await?;
            if has_arrived {
                self.resume_step(step.clone());
            }
            shown.try_set_value(Some((step, code)));
            Ok(has_arrived)
        };
        run_latest(request, show, move |result| self.host.report(result));

        // Another version of the same build is the student's typing.
        let typed = Memo::new(move |_| self.app.shown.get().zip(self.app.version_of(self.app.build.get())));
        Effect::new(move |earlier: Option<Option<Shown>>| {
            let (now, _) = typed.get()?;
            if let Some((step, _)) = shown.get_value().filter(|_| earlier.flatten().as_ref() == Some(&now)) {
                let (code, text) = (step.code, self.app.editor().text());
                shown.set_value(Some((step, Input::Text(text.clone()))));
                self.set_edit(code, Some(text));
            }
            Some(now)
        });
    }
}

async fn arrival(app: App, step: LessonStep, code: Input, has_code: bool) -> Result<Arrival, Failure> {
    let contents = released::contents(code, step.state, step.other);
    let (mut arrival, text) = if has_code {
        (Arrival { state: contents.state, ..app.staying()? }, app.editor().text())
    } else {
        let arrival = arrival_of(contents).await?;
        let code = arrival.workspace.document_of(arrival.state.build).ok_or(Failure::FileNotStored)?;
        let text = text_of(&Version::unchanged(&code.content)).await?;
        (arrival, text.into())
    };
    arrival.state.cursor = step.at.and_then(|marker| marked_line(&text, &marker)).or(arrival.state.cursor);
    Ok(arrival)
}

#[component]
pub(super) fn LessonView(host: App, lesson: Shared<Lesson>) -> impl IntoView {
    let last = lesson.steps.len() - 1;
    let class = Class {
        host,
        app: App::provide(),
        lesson: StoredValue::new(lesson),
        position: Memo::new(move |_| host.learn.with(|state| (state.step as usize).min(last))),
        revealed: field!(host.learn, revealed),
        editing: field!(host.learn, editing),
        progress: Progress::default(),
    };
    provide_context(Drawn::default());
    class.keep_progress();
    class.follow_steps();
    lend(host.views.class, class);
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
