//! Ties CodeMirror to the app: edits and the caret come in; figures, problems and the cursor go out.

use lanescope_protocol::Resource;
use lanescope_protocol::explore::Selection;
use lanescope_workspace::{ContentKey, Version};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use super::{Analysed, App, change, effect};
use crate::glue::{self, Editor};

pub(super) fn connect(app: App) -> Editor {
    let on_edit = Closure::<dyn Fn(String, String)>::new(move |content, changes| {
        app.intake.update(|intake| intake.edit(Version { content: ContentKey(content), changes }));
    });
    let on_caret = Closure::<dyn Fn(u32, Option<String>, bool)>::new(
        move |line, register: Option<String>, is_result| {
            // After an edit, the last analysis no longer knows which function a line is in.
            if app.busy.get_untracked() {
                change(app.cursor, Some(line))
            } else {
                app.go_to_line(line)
            }
            if let Some(register) = register {
                change(
                    app.selection,
                    Some(untrack(|| value_at(app, &register, line, is_result)).unwrap_or(register)),
                );
            }
        },
    );
    let editor = Editor::new(&glue::function(on_edit), &glue::function(on_caret));

    // A new text has no analysis at first, and is folded once.
    Effect::new(move |was_analysed: Option<bool>| {
        let Some(analysed) = app.analysed.get() else { return false };
        if was_analysed != Some(true) {
            app.editor().fold(glue::to_js(&analysed.folds));
        }
        annotate(&app.editor(), &analysed);
        true
    });
    // Once for each text, so that a line which is being typed does not vanish.
    let is_hiding = Memo::new(move |_| app.analysed.read().is_some() && !app.source.read().shows_debug_lines);
    effect(move || {
        let analysed = is_hiding.get().then(|| app.analysed.get_untracked()).flatten();
        app.editor()
            .hide_lines(analysed.as_ref().map_or(&[], |analysed| analysed.quiet_lines.as_flattened()));
    });
    let lit_line = Memo::new(move |_| app.lit_line());
    effect(move || app.editor().mark_lines(&instructions_of(app, lit_line.get()).unwrap_or_default()));
    let line = Memo::new(move |_| {
        let analysed = app.analysed.get()?;
        let peak = || analysed.profile.points.get(analysed.peak_point() as usize).map(|point| point.line);
        app.cursor.get().or_else(peak)
    });
    effect(move || {
        app.view.track();
        app.source_layout.track();
        line.get().inspect(|line| app.editor().show_line(*line));
    });
    effect(move || app.editor().light(glue::to_js(&mentions(app))));
    let owned = StoredValue::new_local(editor.clone());
    on_cleanup(move || owned.try_with_value(Editor::destroy).unwrap_or_default());
    editor
}

/// The lines of the listing at which a source line runs.
fn instructions_of(app: App, source_line: Option<u32>) -> Option<Vec<u32>> {
    let (source_line, analysed) = (source_line?, app.charted()?);
    let points = analysed.profile.points.iter().zip(analysed.profile.source.of_points.iter());
    Some(points.filter(|(_, own)| **own == source_line).map(|(point, _)| point.line).collect())
}

/// What selects the value that a physical register holds on a line.
fn value_at(app: App, register: &str, line: u32, is_result: bool) -> Option<String> {
    let analysed = app.charted().filter(|_| !app.busy.get())?;
    let (profile, register) = (&analysed.profile, Selection::parse(register).register()?);
    let value = profile.value_in(register, 2 * profile.point_at_line(line) + u32::from(is_result))?;
    Some(profile.selection(value).id())
}

/// Where the editor lights the selection: each register with its first and last half line. A line
/// has two halves, its sources and then its results.
fn mentions(app: App) -> Vec<(String, u32, u32)> {
    let Some(text) = app.selection.get() else { return Vec::new() };
    let selection = Selection::parse(&text);
    let Some((analysed, value)) = selection.line.and_then(|_| app.charted().zip(app.selected_value())) else {
        let whole = selection.whole_register().map(|(bank, index)| bank.mir_name(index));
        return vec![(whole.unwrap_or(text), 0, u32::MAX)];
    };
    let points = &analysed.profile.points;
    let line = |instant: u32| points[instant as usize / 2].line;
    let seats = analysed.profile.seats_of(value).iter().map(|seat| {
        let ((bank, index), last) = (seat.register(), seat.end - 1);
        (bank.mir_name(index), 2 * line(seat.start) + seat.start % 2, 2 * line(last) + last % 2)
    });
    seats.collect()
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
    editor.set_pressure(&figures.collect::<Vec<u32>>(), summary.map_or(0, |summary| summary.demand), ceiling);
    editor.set_problems(glue::to_js(&analysed.diagnostics));
}
