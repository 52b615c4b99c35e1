//! Keeps the analysis in step with the text, the settings and the chosen function.

use std::cell::RefCell;
use std::ops::Deref;

use lanescope_interact::Curves;
use lanescope_protocol::explore::{FunctionId, Open, Opened};
use lanescope_protocol::link::View;
use lanescope_protocol::{Diagnostic, Resource, Settings, Severity, Summary};
use leptos::prelude::*;

use super::{App, Shared, change, run_latest};

#[derive(Default)]
pub struct Analysed {
    opened: Opened,
    pub curves: Curves,
    /// The value of `App::loads` that it belongs to.
    pub load: u32,
}

impl Deref for Analysed {
    type Target = Opened;

    fn deref(&self) -> &Opened {
        &self.opened
    }
}

impl Analysed {
    pub fn focus(&self) -> Resource {
        self.summary().map(Summary::focus).unwrap_or_default()
    }

    pub fn peak_point(&self) -> u32 {
        self.summary().map_or(0, |summary| summary.peak_of(summary.focus()).1.point)
    }
}

/// What the worker has been told.
#[derive(Clone, Default, PartialEq)]
struct Told {
    revision: u32,
    settings: Settings,
    restarts: u32,
}

pub(super) fn keep_current(app: App) {
    let told = RefCell::new(Told::default());
    let latest = RefCell::new(None);
    let request = move || {
        let wanted =
            Told { revision: app.revision.get(), settings: app.settings.get(), restarts: app.restarts.get() };
        let function = app.function.get();
        (wanted.revision > 0).then(|| {
            change(app.busy, true);
            let subject = Some((wanted.revision, wanted.settings.clone(), function.clone()));
            if latest.replace(subject.clone()) != subject {
                app.client().forgive();
                app.client().hurry();
            }
            (wanted, function)
        })
    };
    let open = async move |(wanted, function): (Told, Option<FunctionId>)| {
        // While the user types, the function stays the same even if another's peak overtakes it.
        let shown = app.analysed.get_untracked().filter(|shown| shown.summary().is_some());
        let function = function.or_else(|| shown.map(|shown| FunctionId::of(&shown.functions, shown.chosen)));
        let bytes = (told.replace(wanted.clone()) != wanted).then(|| app.editor().utf8());
        let opened =
            app.client().ask_carrying(Open { text: None, settings: wanted.settings, function }, bytes).await;
        opened.inspect_err(|_| drop(told.take()))
    };
    run_latest(request, open, move |result| {
        let opened = result.unwrap_or_else(|message| Opened {
            diagnostics: vec![Diagnostic {
                severity: Severity::Error,
                line: 0,
                column: 0,
                width: 0,
                message: message.to_string(),
            }],
            ..Opened::default()
        });
        // Counts without code have nothing to chart.
        let is_first = app.analysed.with_untracked(Option::is_none);
        if is_first
            && app.view.get_untracked() == View::Explore
            && opened.summary().and_then(Summary::reported).is_some()
        {
            app.view.set(View::Resources);
        }
        let curves = Curves::new(&opened.profile, opened.summary().is_some_and(Summary::has_separate_agprs));
        app.analysed.set(Some(Shared::new(Analysed { opened, curves, load: app.loads.get_untracked() })));
        app.busy.set(false);
    });
}
