//! The controls of one step of the chain.

use lanescope_protocol::compare::{ClauseSettings, FoldSettings, Hint, PressureCheck, Step};
use leptos::prelude::*;

use crate::app::App;
use crate::widgets::{Segmented, Select};

/// One step of the link's state. It may vanish while its controls still exist.
#[derive(Clone, Copy)]
struct Slot {
    app: App,
    index: usize,
}

impl Slot {
    fn step(self) -> Option<Step> {
        self.app.compare.with(|state| state.steps.get(self.index).cloned())
    }

    fn set(self, step: Step) {
        self.app
            .compare
            .update(|state| state.steps.get_mut(self.index).into_iter().for_each(|own| *own = step.clone()));
    }

    fn fold(self) -> FoldSettings {
        if let Some(Step::FoldAgpr(settings)) = self.step() { settings } else { FoldSettings::default() }
    }

    fn clauses(self) -> ClauseSettings {
        if let Some(Step::FormClauses(settings)) = self.step() { settings } else { ClauseSettings::default() }
    }

    fn change_clauses(self, change: &dyn Fn(&mut ClauseSettings)) {
        let mut settings = untrack(|| self.clauses());
        change(&mut settings);
        self.set(Step::FormClauses(settings));
    }
}

pub(super) fn controls(app: App, index: usize) -> Option<AnyView> {
    let slot = Slot { app, index };
    match untrack(|| slot.step())? {
        Step::FoldAgpr(_) => Some(fold_controls(slot)),
        Step::FormClauses(_) => Some(clause_controls(slot)),
        _ => None,
    }
}

fn fold_controls(slot: Slot) -> AnyView {
    type Field = fn(&mut FoldSettings) -> &mut bool;
    let switch = move |(label, field): (&'static str, Field)| {
        let toggle = move |event| {
            let mut settings = untrack(|| slot.fold());
            *field(&mut settings) = event_target_checked(&event);
            slot.set(Step::FoldAgpr(settings));
        };
        view! { <label><input type="checkbox" prop:checked=move || *field(&mut slot.fold()) on:change=toggle />{label}</label> }
    };
    let switches: [(&str, Field); 2] = [
        ("Through two copies", |settings| &mut settings.two_copies),
        ("Remove dead copies", |settings| &mut settings.remove_dead_copies),
    ];
    switches.map(switch).into_any()
}

/// The choices go by position, so that one instance of each generic control serves all.
fn clause_controls(slot: Slot) -> AnyView {
    const HINTS: [Hint; 2] = [Hint::Kill, Hint::Bundle];
    const XNACK: [Option<bool>; 3] = [None, Some(true), Some(false)];
    const CHECKS: [PressureCheck; 3] = [PressureCheck::Half, PressureCheck::Whole, PressureCheck::Off];
    let numbered =
        |labels: &[&str]| (0u32..).zip(labels.iter().map(|label| label.to_string())).collect::<Vec<_>>();
    let chosen = move |find: fn(ClauseSettings) -> Option<usize>| {
        Signal::derive(move || find(slot.clauses()).unwrap_or(0) as u32)
    };
    view! {
        <Segmented
            label="Hint"
            options=numbered(&["KILL", "BUNDLE"])
            value=chosen(|settings| HINTS.iter().position(|hint| *hint == settings.hint))
            on_change=move |index| slot.change_clauses(&|settings| settings.hint = HINTS[index as usize])
        />
        <Select
            label="XNACK"
            options=numbered(&["XNACK as in the input", "XNACK on", "XNACK off"])
            value=chosen(|settings| XNACK.iter().position(|xnack| *xnack == settings.xnack))
            on_change=move |index| slot.change_clauses(&|settings| settings.xnack = XNACK[index as usize])
        />
        <Select
            label="Pressure check"
            options=numbered(&["Up to half the budget", "Up to the whole budget", "No pressure check"])
            value=chosen(|settings| CHECKS.iter().position(|check| *check == settings.pressure_check))
            on_change=move |index| slot.change_clauses(&|settings| settings.pressure_check = CHECKS[index as usize])
        />
        <label>
            "Length limit "
            <input
                type="number"
                min="1"
                placeholder="auto"
                prop:value=move || slot.clauses().max_length.map(|length| length.to_string()).unwrap_or_default()
                on:input=move |event| slot.change_clauses(&|settings| settings.max_length = event_target_value(&event).parse().ok())
            />
        </label>
    }
    .into_any()
}
