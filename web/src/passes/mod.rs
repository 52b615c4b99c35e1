//! The Passes view.

mod bar;
mod blame;
mod chart;
mod choice;
mod detail;
mod log;
mod table;

use std::sync::Arc;

use lanescope_charts::{Palette, passes};
use lanescope_protocol::Severity;
use lanescope_protocol::passes::{History, State};
use lanescope_workspace::{Cause, Document, Workspace};
use leptos::prelude::*;

pub use bar::PassBar;
pub use blame::blame_lists;
pub use log::Log;

use crate::app::workspace::hold;
use crate::app::{App, Theme};
use crate::shell::intake::{self, Incoming};
use crate::widgets::{Select, Split, Swatch};
use choice::Choice;
use log::Progress;

const EXAMPLE: &str = "fft-passes.log.gz";

#[component]
pub fn PassesView() -> impl IntoView {
    let app = App::get();
    let shown = Memo::new(move |_| app.passes.with(|state| state.history.clone()));
    let history = Memo::new(move |_| shown.get().unwrap_or_default());
    let is_reading =
        Memo::new(move |_| log::is_live(app) && matches!(app.log.progress.get(), Progress::Reading(_)));
    let has_history = Memo::new(move |_| shown.with(Option::is_some));
    let panes = move || match has_history.get() {
        true => {
            let (table, detail) = (table::passes(app, history), detail::chosen_pass(app, history));
            let below =
                view! { <Split name="Passes and detail" percent=60 first=table second=detail /> }.into_any();
            view! { <Split name="Pass chart and table" stacked=true percent=58 first=chart::chart(app, history) second=below /> }.into_any()
        }
        false if is_reading.get() => view! { <p class="empty">"Looking for machine code…"</p> }.into_any(),
        false => invitation(app),
    };
    view! {
        <Show when=move || has_history.get() || is_reading.get()>
            <div class="bar passes-head" data-testid="passes" data-done=move || has_history.get() && !is_reading.get()>
                {log_picker(app)}
                {function_picker(app)}
                <p role="status" data-testid="passes-verdict" aria-busy=move || is_reading.get().to_string()>
                    {move || shown.get().map(|history| headline(&history))}
                </p>
                {move || legend(&history.get(), Theme::get().palette())}
                {progress(app)}
            </div>
            {move || problems(app)}
        </Show>
        {panes}
    }
}

fn headline(history: &History) -> AnyView {
    let finding = history
        .main_finding()
        .map_or_else(|| "No pass raises the peak".into(), |finding| history.sentence(finding));
    view! { <strong>{finding}</strong> <span class="muted">{format!(" · {}", history.tally())}</span> }
        .into_any()
}

fn log_picker(app: App) -> AnyView {
    let options =
        Memo::new(move |_| app.workspace.get().logs.iter().cloned().enumerate().collect::<Vec<_>>());
    let value = Signal::derive(move || app.passes.read().log_position().unwrap_or(0));
    let choose = move |position| app.passes.set(State::of_log(Some(position)));
    view! { <Show when=move || { options.read().len() > 1 }><Select label="Log" options=options value=value on_change=choose /></Show> }.into_any()
}

fn function_picker(app: App) -> AnyView {
    let options = Memo::new(move |_| {
        let contents = app.log.contents.get().filter(|_| log::is_live(app));
        let functions = contents.iter().flat_map(|contents| &contents.functions);
        functions
            .map(|function| {
                (function.id as usize, format!("{} · peak {}", function.title(), function.peak_vector))
            })
            .collect::<Vec<_>>()
    });
    let value = Signal::derive(move || app.passes.with(|state| state.function as usize));
    let choose = move |function: usize| {
        choice::show(app, Cause::User, Choice { function: function as u32, pass: None, view: None })
    };
    view! {
        <Show when=move || options.with(|options| options.len() > 1)>
            <Select label="Function in the log" options=options value=value on_change=choose />
        </Show>
    }
    .into_any()
}

fn legend(history: &Arc<History>, palette: &Palette) -> AnyView {
    let (banks, line) = (passes::legend(history, palette).into_iter(), passes::line_meaning(history));
    view! {
        <ul class="legend">
            {banks.map(|(label, color)| view! { <li><Swatch color=color />{label}</li> }).collect_view()}
            {line.map(|line| view! { <li><i class="swatch line" />{line}</li> })}
        </ul>
    }
    .into_any()
}

fn progress(app: App) -> AnyView {
    let progress = Memo::new(move |_| log::is_live(app).then(|| app.log.progress.get()));
    let percent =
        move || if let Some(Progress::Reading(percent)) = progress.get() { Some(percent) } else { None };
    let note = move || match progress.get() {
        None => Some("The log is not open here, so no other dump can be shown.".into()),
        Some(Progress::Stopped(percent)) => Some(format!("Stopped after {percent}% of the log.")),
        Some(_) => None,
    };
    view! {
        <Show when=move || percent().is_some()>
            <progress aria-label="Reading the log" max="100" value=percent />
            <button on:click=move |_| app.log.progress.set(Progress::Stopped(percent().unwrap_or(0)))>"Stop"</button>
        </Show>
        <span class="muted" data-testid="log-state">{note}</span>
    }
    .into_any()
}

/// What bears on the figures: cut dumps, crashes and lines that were not understood.
fn problems(app: App) -> Option<AnyView> {
    let contents = app.log.contents.get().filter(|_| log::is_live(app))?;
    let grave = contents.diagnostics.iter().filter(|found| found.severity > Severity::Note);
    let items: Vec<_> = grave
        .map(|found| view! { <li>{format!("Line {} of the log: {}", found.line, found.message)}</li> })
        .collect();
    (!items.is_empty()).then(|| view! { <ul class="passes-problems danger" tabindex="0" aria-label="Problems in the log">{items}</ul> }.into_any())
}

fn invitation(app: App) -> AnyView {
    let has_dumps = move || {
        app.analysed.get().is_some_and(|analysed| {
            analysed.functions.len() > 1 && app.editor().text().contains("# Machine code")
        })
    };
    let read_input = move |_| {
        app.start(Cause::User, async move {
            let file = app.file_of(app.build.get_untracked()).await?;
            Ok(app.entering(Workspace::of_log(
                &app.workspace.get_untracked().title,
                Document::new(hold(&file)),
            )))
        });
    };
    let offer = move |(position, path): (usize, &String)| {
        view! { <button class="primary" on:click=move |_| app.passes.set(State::of_log(Some(position)))>{format!("Read {path}")}</button> }
    };
    view! {
        <div class="empty passes-empty">
            <h2>"Which pass raised the pressure?"</h2>
            <p>{move || app.workspace.get().logs.iter().enumerate().map(offer).collect_view()}</p>
            <p>"Make a log, then drop it here or choose Open. It is read in place, up to 2 GB, and never leaves this browser."</p>
            <pre class="code">"llc -mcpu=gfx942 -print-after-all kernel.ll -o /dev/null 2> passes.log"</pre>
            <p>"Logs from -print-before-all, -print-changed and -debug-only work too, from either pass manager."</p>
            <p>
                <button class="primary" on:click=move |_| open_example(app)>"Try the log of an FFT kernel"</button>
                <Show when=has_dumps><button on:click=read_input>"Read the input as a log"</button></Show>
            </p>
        </div>
    }
    .into_any()
}

pub fn open_example(app: App) {
    intake::open(app, Incoming::Example(EXAMPLE));
}
