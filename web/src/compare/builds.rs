//! Comparing the input with another build of it.

use lanescope_protocol::compare::{BuildOverview, OpenOther, Other, SurveyBuild};
use lanescope_protocol::difference::ValueShift;
use leptos::prelude::*;

use super::another_build::AnotherBuild;
use super::panes::Panes;
use crate::app::workspace::file_of;
use crate::app::{Answer, App, Code, Fleeting, change, run_latest};
use crate::kernels;
use crate::passes::blame_lists;
use crate::widgets::Select;

/// Gives the worker the other build. The result is `other`, once the worker has it.
pub(super) fn keep_open(app: App, other: Memo<Option<Other>>) -> Memo<Option<(Other, Code)>> {
    let wanted = Memo::new(move |_| {
        Code::of(&app.intake.read(), other.get()?.build, app.settings.get(), app.worker_epoch.get())
    });
    let opened = Fleeting::new(None);
    let open = async move |code: Code| {
        opened.try_set(None);
        let query = OpenOther {
            launch: code.launch,
            variables: code.variables.clone(),
            settings: code.settings.clone(),
        };
        let file = file_of(&code.version).await?;
        Ok(app.client().ask_about(query, vec![file]).await.map(|_| code)?)
    };
    run_latest(
        move || wanted.get(),
        open,
        move |result| app.report(result.map(|code| opened.set(Some(code)))),
    );
    Memo::new(move |_| other.get().zip(opened.get().filter(|code| wanted.read().as_ref() == Some(code))))
}

/// Says which build is which side, over the table of their functions.
pub(super) fn header(app: App, other: Memo<Option<Other>>, opened: Memo<Option<(Other, Code)>>) -> AnyView {
    let overview: Answer<BuildOverview> =
        app.query(move || opened.get().map(|(other, _)| SurveyBuild(other)));
    let overview = Memo::new(move |_| overview.get()?.ok());
    let edit =
        move |edit: &dyn Fn(&mut Other)| app.compare.update(|state| state.other.iter_mut().for_each(edit));
    let name = move |is_before: bool| {
        move || {
            let (shown, other) = (app.find_build(app.build.get())?, other.get()?);
            let compared = app.find_build(other.build)?;
            let with_folder = shown.title(false) == compared.title(false);
            let build = if other.is_before == is_before { compared } else { shown };
            Some(build.title(with_folder) + if app.is_edited(build.id) { ", edited" } else { "" })
        }
    };
    let partners = Signal::derive(move || {
        let Some(overview) = overview.get() else { return Vec::new() };
        let none = overview.partner.is_none().then(|| (usize::MAX, "Function…".to_owned()));
        none.into_iter().chain(overview.functions.iter().cloned().enumerate()).collect()
    });
    let partner =
        Signal::derive(move || overview.get().and_then(|overview| overview.partner).unwrap_or(usize::MAX));
    let pair_with = move |theirs: usize| {
        let own = app.analysed.get_untracked().map(|analysed| analysed.chosen);
        edit(&|build| build.pairing = own.map(|own| [own, theirs]));
    };
    let sides = Memo::new(move |_| {
        let (own, other) = (app.build.get(), other.get()?);
        Some(if other.is_before { (other.build, own) } else { (own, other.build) })
    });
    view! {
        <div class="bar compare-builds">
            <p class="clipped">
                <span class="muted">"Old: "</span><strong>{name(true)}</strong>
                <span class="muted">" · New: "</span><strong>{name(false)}</strong>
            </p>
            <Show when=move || partners.with(|partners| partners.len() > 1)>
                <Select label="Function of the other build" options=partners value=partner on_change=pair_with />
            </Show>
            <div class="compare-actions">
                <button on:click=move |_| edit(&|build| build.is_before ^= true)>"Swap"</button>
                <AnotherBuild />
                <button title="Back to transforms" on:click=move |_| app.compare.update(|state| state.other = None)>"Close"</button>
            </div>
        </div>
        {move || sides.get().map(|(old, new)| untrack(|| kernels::changes(app, old, new)))}
    }
    .into_any()
}

/// The values behind a rise, each leading to its definition in the diff.
pub(super) fn blame(panes: Panes) -> AnyView {
    let (app, comparison) = (App::get(), panes.comparison.get());
    let Some((comparison, difference)) =
        comparison.as_ref().and_then(|found| Some((found, found.difference.as_ref()?)))
    else {
        return ().into_any();
    };
    let shown = comparison.clone();
    let pick = Callback::new(move |value: ValueShift| {
        change(app.selection, value.selection(shown.input_side == 1));
        value.line.into_iter().for_each(|line| panes.go_to(shown.row_at_line(1, line)));
    });
    let none =
        difference.blame.is_empty().then_some("No value is newly live at the peak, or live for longer.");
    view! { <div class="scrolls passes-detail" tabindex="0" role="group" aria-label="Values to blame">{none}{blame_lists(difference, pick)}</div> }.into_any()
}
