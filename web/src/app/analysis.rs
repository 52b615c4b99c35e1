//! Keeps the analysis in step with the text, the settings and the chosen function.

use std::cell::RefCell;
use std::ops::Deref;

use lanescope_interact::Curves;
use lanescope_protocol::explore::{FunctionId, Open, Opened};
use lanescope_protocol::link::View;
use lanescope_protocol::source::LineVariable;
use lanescope_protocol::workspace::{Build, BuildId, StatedLaunch};
use lanescope_protocol::{Diagnostic, Resource, Settings, Severity, Summary};
use lanescope_workspace::{Intake, Shown, Version};
use leptos::prelude::*;

use super::{App, Shared, run_latest};

/// A build as one worker is to read it. An answer is stale once this differs from what it was asked of.
#[derive(Clone, PartialEq)]
pub struct Code {
    of: Shown,
    pub version: Version,
    pub launch: StatedLaunch,
    pub variables: Vec<LineVariable>,
    pub settings: Settings,
    worker_epoch: u32,
}

impl Code {
    pub fn of(intake: &Intake, build: BuildId, settings: Settings, worker_epoch: u32) -> Option<Self> {
        let Build { launch, variables, .. } = intake.open()?.0.build(build)?;
        Some(Self {
            of: Shown { build, ..intake.shown()?.clone() },
            version: intake.version_of(build)?,
            launch: *launch,
            variables: variables.clone(),
            settings,
            worker_epoch,
        })
    }
}

pub struct Analysed {
    opened: Opened,
    pub curves: Curves,
    asked: (Code, Option<FunctionId>),
}

impl Deref for Analysed {
    type Target = Opened;

    fn deref(&self) -> &Opened {
        &self.opened
    }
}

impl Analysed {
    pub(super) fn is_of(&self, code: &Option<Code>, function: &Option<FunctionId>) -> bool {
        code.as_ref() == Some(&self.asked.0) && *function == self.asked.1
    }

    pub fn focus(&self) -> Resource {
        self.summary().map(Summary::focus).unwrap_or_default()
    }

    pub fn peak_point(&self) -> u32 {
        self.summary().map_or(0, |summary| summary.peak_of(summary.focus()).1.point)
    }
}

pub(super) fn keep_current(app: App) {
    let (sent, latest) = (RefCell::new(None), RefCell::new(None));
    let request = move || {
        let (code, function) = (app.code.get()?, app.function.get());
        let subject = Some((code.version.clone(), code.settings.clone(), function.clone()));
        if latest.replace(subject.clone()) != subject {
            app.client().reset_failures();
            app.client().replace_if_stuck();
        }
        Some((code, function))
    };
    let open = async move |asked: (Code, Option<FunctionId>)| {
        let (code, function) = asked.clone();
        // While the user types, the function stays the same even if another's peak overtakes it.
        let function = function.or_else(|| app.analysed.get_untracked()?.function());
        let bytes = (sent.replace(Some(code.clone())).as_ref() != Some(&code)).then(|| app.editor().utf8());
        let query = Open {
            text: None,
            launch: code.launch,
            variables: code.variables,
            settings: code.settings,
            function,
        };
        let opened = app.client().ask_carrying(query, bytes).await;
        if opened.is_err() {
            sent.take();
        }
        (asked, opened)
    };
    run_latest(request, open, move |(asked, result)| {
        let opened = result.unwrap_or_else(|error| Opened {
            diagnostics: vec![Diagnostic {
                severity: Severity::Error,
                line: 0,
                column: 0,
                width: 0,
                message: error.to_string(),
            }],
            ..Opened::default()
        });
        // Counts without code have nothing to chart.
        let is_first = app.analysed.with_untracked(Option::is_none);
        if is_first
            && app.view.get_untracked() == View::Explore
            && opened.summary().and_then(Summary::reported).is_some()
        {
            app.intake.write_untracked().amend();
            app.view.set(View::Resources);
        }
        let curves = Curves::new(&opened.profile, opened.summary().is_some_and(Summary::has_separate_agprs));
        app.analysed.set(Some(Shared::new(Analysed { opened, curves, asked })));
    });
}
