//! A step's words, its question, and the ways to move on.

use lanescope_protocol::learn::{Mode, Narrate, Prose, Span, State};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::KeyboardEvent;

use super::lesson::Class;
use crate::glue;
use crate::widgets::is_typing;

impl Class {
    fn steps(self) -> usize {
        self.lesson.with_value(|lesson| lesson.steps.len())
    }

    fn go_to(self, step: usize) {
        let step = step.min(self.steps() - 1);
        if step != self.position.get_untracked() {
            self.host.learn.update(|state| state.go_to(step as u32));
        }
    }

    fn set_mode(self, mode: Mode) {
        self.host.learn.update(|state| state.mode = mode);
    }

    fn leave(self) {
        self.host.learn.set(State::default());
    }

    /// While presenting, the arrows and a clicker's keys belong to the lesson, not to the view in it.
    fn take_keys(self) {
        let press = move |event: KeyboardEvent| {
            if self.host.learn.with_untracked(|state| state.mode) != Mode::Present || is_typing(&event) {
                return;
            }
            let position = self.position.get_untracked();
            match event.key().as_str() {
                "ArrowRight" | "PageDown" if untrack(|| self.is_asking()) => self.revealed.set(true),
                "ArrowRight" | "PageDown" => self.go_to(position + 1),
                "ArrowLeft" | "PageUp" => self.go_to(position.saturating_sub(1)),
                "Escape" => self.set_mode(Mode::Normal),
                _ => return,
            }
            event.prevent_default();
            event.stop_propagation();
        };
        let listener = StoredValue::new_local(glue::function(Closure::<dyn Fn(KeyboardEvent)>::new(press)));
        let _ = window().add_event_listener_with_callback_and_bool("keydown", &listener.get_value(), true);
        on_cleanup(move || {
            drop(window().remove_event_listener_with_callback_and_bool(
                "keydown",
                &listener.get_value(),
                true,
            ))
        });
    }
}

#[component]
pub(super) fn Panel(class: Class) -> impl IntoView {
    class.take_keys();
    let (position, mode) = (class.position, Memo::new(move |_| class.host.learn.with(|state| state.mode)));
    // The figures are the lesson's, whatever the student then does in the view.
    let narrated = class.app.query(move || {
        let step = class.step();
        Some(Narrate {
            texts: [step.text].into_iter().chain(step.answer).collect(),
            state: Box::new(step.state),
        })
    });
    let prose = move |index: usize| Some(paragraphs(narrated.get()?.ok()?.get(index)?));
    let dot = move |step: usize| {
        let title =
            class.lesson.with_value(|lesson| format!("Step {}: {}", step + 1, lesson.steps[step].title));
        view! { <button aria-label=title.clone() title=title aria-current=move || (position.get() == step).then_some("step") on:click=move |_| class.go_to(step) /> }
    };
    let question = move || match (class.step().answer.is_some(), class.revealed.get()) {
        (false, _) => ().into_any(),
        (true, false) => {
            view! { <button class="primary" on:click=move |_| class.revealed.set(true)>"Reveal"</button> }
                .into_any()
        }
        (true, true) => {
            view! { <div class="answer" data-testid="answer">{move || prose(1)}</div> }.into_any()
        }
    };
    let is_last = move || position.get() + 1 == class.steps();
    view! {
        <section class="lesson-panel" aria-label="Lesson">
            <header>
                <Show when=move || mode.get() == Mode::Normal>
                    <button class="link" on:click=move |_| class.leave()>"Lessons"</button>
                </Show>
                <span class="muted clipped">{class.lesson.with_value(|lesson| lesson.title.clone())}</span>
                <Show when=move || mode.get() != Mode::Embed>
                    <button on:click=move |_| class.set_mode(if mode.get_untracked() == Mode::Present { Mode::Normal } else { Mode::Present })>
                        {move || if mode.get() == Mode::Present { "Exit" } else { "Present" }}
                    </button>
                </Show>
            </header>
            <article aria-live="polite" tabindex="0" data-testid="step">
                <h2>{move || class.step().title}</h2>
                {move || prose(0)}
                {question}
                <Show when=move || class.lacks_editor()>
                    <p class="edited">
                        <button class="link" on:click=move |_| class.editing.update(|editing| *editing = !*editing)>
                            {move || if class.editing.get() { "Hide the code" } else { "Edit the code" }}
                        </button>
                    </p>
                </Show>
                <Show when=move || class.is_edited()>
                    <p class="muted edited">
                        "The figures follow your edit; the words may not. "
                        <button class="link" on:click=move |_| class.reset()>"Reset the code"</button>
                    </p>
                </Show>
                <Show when=move || class.other_edit().is_some()>
                    <p class="muted edited">
                        "This browser keeps another edit of this code. "
                        <button class="link" on:click=move |_| class.show_other_edit()>"Show that edit"</button>
                    </p>
                </Show>
            </article>
            <footer>
                <button disabled=move || position.get() == 0 on:click=move |_| class.go_to(position.get_untracked() - 1)>"Previous"</button>
                <div class="dots">{(0..class.steps()).map(dot).collect_view()}</div>
                <button
                    disabled=move || is_last() && mode.get() != Mode::Normal
                    on:click=move |_| if untrack(is_last) { class.leave() } else { class.go_to(position.get_untracked() + 1) }
                >
                    {move || if is_last() { "All lessons" } else { "Next" }}
                </button>
            </footer>
        </section>
    }
}

fn paragraphs(prose: &Prose) -> AnyView {
    let span = |span: &Span| match span.clone() {
        Span::Plain(text) => text.into_any(),
        Span::Strong(text) => view! { <strong>{text}</strong> }.into_any(),
        Span::Code(text) => view! { <code class="code">{text}</code> }.into_any(),
        Span::Figure { measured, .. } => {
            view! { <output>{measured.unwrap_or_else(|| "?".into())}</output> }.into_any()
        }
    };
    prose
        .iter()
        .map(|paragraph| view! { <p>{paragraph.iter().map(span).collect_view()}</p> })
        .collect_view()
        .into_any()
}
