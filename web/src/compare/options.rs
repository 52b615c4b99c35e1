//! The controls of one step of the chain, made from the declarations of its options.

use lanescope_protocol::compare::Step;
use lanescope_protocol::compare::options::{Choice, Value};
use leptos::prelude::*;

use crate::app::App;
use crate::widgets::{Segmented, Select};

/// More choices than this go in a list.
const MOST_BUTTONS: usize = 2;

/// One option of one step of the link's state. The step may vanish while its controls still exist.
#[derive(Clone, Copy)]
struct Slot {
    app: App,
    step: usize,
    option: usize,
}

impl Slot {
    fn read<T>(self, read: impl FnOnce(Value<'_>) -> Option<T>) -> Option<T> {
        let mut step = step_at(self.app, self.step)?;
        read(step.options().into_iter().nth(self.option)?.value)
    }

    fn write(self, write: impl FnOnce(Value<'_>)) {
        self.app.compare.update(|state| {
            let options = state.steps.get_mut(self.step).map(Step::options).unwrap_or_default();
            if let Some(field) = options.into_iter().nth(self.option) {
                write(field.value);
            }
        });
    }
}

fn step_at(app: App, index: usize) -> Option<Step> {
    app.compare.with(|state| state.steps.get(index).cloned())
}

pub(super) fn controls(app: App, index: usize) -> Option<AnyView> {
    let mut step = untrack(|| step_at(app, index))?;
    let controls = step.options().into_iter().enumerate().map(|(option, field)| {
        let slot = Slot { app, step: index, option };
        match field.value {
            Value::Switch(_) => switch(slot, field.label),
            Value::Count { .. } => count(slot, field.label),
            Value::OneOf { choices, .. } => one_of(slot, field.label, &choices),
        }
    });
    let controls: Vec<AnyView> = controls.collect();
    (!controls.is_empty()).then(|| controls.into_any())
}

fn switch(slot: Slot, label: &'static str) -> AnyView {
    let is_on = move || slot.read(|value| Some(matches!(value, Value::Switch(true))));
    let change = move |event| {
        slot.write(|value| {
            if let Value::Switch(is_on) = value {
                *is_on = event_target_checked(&event);
            }
        });
    };
    view! { <label><input type="checkbox" prop:checked=move || is_on() == Some(true) on:change=change />{label}</label> }.into_any()
}

fn count(slot: Slot, label: &'static str) -> AnyView {
    let text = move || {
        let count = slot.read(|value| if let Value::Count { count, .. } = value { *count } else { None });
        count.map(|count| count.to_string()).unwrap_or_default()
    };
    let change = move |event| {
        slot.write(|value| {
            if let Value::Count { count, .. } = value {
                *count = event_target_value(&event).parse().ok();
            }
        });
    };
    view! { <label>{label}" "<input type="number" min="1" placeholder="auto" prop:value=text on:input=change /></label> }.into_any()
}

fn one_of(slot: Slot, label: &'static str, choices: &[Choice]) -> AnyView {
    let options: Vec<(usize, String)> =
        choices.iter().map(|choice| choice.label.to_owned()).enumerate().collect();
    let value = Signal::derive(move || {
        slot.read(|value| if let Value::OneOf { chosen, .. } = value { Some(chosen) } else { None })
            .unwrap_or(0)
    });
    let on_change = move |position| {
        slot.write(|value| {
            if let Value::OneOf { mut choose, .. } = value {
                choose(position);
            }
        });
    };
    if choices.len() <= MOST_BUTTONS {
        view! { <Segmented label options value on_change /> }.into_any()
    } else {
        view! { <Select label options value on_change /> }.into_any()
    }
}
