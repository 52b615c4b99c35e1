//! Ties CodeMirror to the app: edits and the caret come in; figures, problems and the cursor go out.

use lanescope_protocol::Resource;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use super::{Analysed, App, change, effect};
use crate::glue::{self, Editor};

pub(super) fn connect(app: App) -> Editor {
    let on_edit = Closure::<dyn Fn()>::new(move || {
        change(app.example, None);
        change(app.busy, true);
        app.revision.update(|revision| *revision += 1);
    });
    let on_caret = Closure::<dyn Fn(u32, Option<String>)>::new(move |line, register: Option<String>| {
        // After an edit, the last analysis no longer knows which function a line is in.
        if app.busy.get_untracked() {
            change(app.cursor, Some(line))
        } else {
            app.go_to_line(line)
        }
        if register.is_some() {
            change(app.selection, register);
        }
    });
    let editor = Editor::new(&glue::function(on_edit), &glue::function(on_caret));

    Effect::new(move |folded_load: Option<u32>| {
        let Some(analysed) = app.analysed.get() else { return folded_load.unwrap_or(0) };
        if folded_load != Some(analysed.load) {
            app.editor().fold(glue::to_js(&analysed.folds));
        }
        annotate(&app.editor(), &analysed);
        analysed.load
    });
    let line = Memo::new(move |_| {
        let analysed = app.analysed.get()?;
        let peak = || analysed.profile.points.get(analysed.peak_point() as usize).map(|point| point.line);
        Some((analysed.load, app.cursor.get().or_else(peak)?))
    });
    effect(move || {
        app.view.track();
        line.get().inspect(|(_, line)| app.editor().show_line(*line));
    });
    effect(move || app.editor().light_register(app.selection.get()));
    let owned = StoredValue::new_local(editor.clone());
    on_cleanup(move || owned.try_with_value(Editor::destroy).unwrap_or_default());
    editor
}

fn annotate(editor: &Editor, analysed: &Analysed) {
    let curves = analysed.curves.of(Resource::Vector).iter().zip(analysed.curves.of(Resource::Scalar));
    let figures = analysed
        .profile
        .points
        .iter()
        .zip(curves)
        .flat_map(|(point, (vector, scalar))| [point.line, *vector, *scalar]);
    let summary = analysed.summary();
    let ceiling =
        summary.and_then(|summary| summary.goal(Resource::Vector)).map_or(u32::MAX, |goal| goal.ceiling);
    editor.set_pressure(
        &figures.collect::<Vec<u32>>(),
        summary.map_or(0, |summary| summary.peak_vector),
        ceiling,
    );
    editor.set_problems(glue::to_js(&analysed.diagnostics));
}
