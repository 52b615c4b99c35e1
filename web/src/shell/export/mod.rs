//! Export saves the view that is shown.

mod content;

use lanescope_protocol::link::View;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;

pub use content::content;

use crate::app::{App, Failure, Theme};
use crate::glue;
use crate::kernels::Table;
use crate::widgets::Menu;

#[derive(Clone, Copy, PartialEq)]
pub enum Picture {
    Pressure,
    Timeline,
    Comparison,
    Passes,
    Region,
    Kernels,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Text {
    PressureCsv,
    PressureJson,
    Summary,
    Source,
    SourceCsv,
    Diff,
    PassesCsv,
    Resources,
    ResourcesCsv,
    KernelsCsv,
    Code,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Choice {
    Svg(Picture),
    Png(Picture),
    Text(Text),
}

fn choices_of(view: View) -> Vec<Choice> {
    let (pictures, texts): (&[Picture], &[Text]) = match view {
        View::Explore => (
            &[Picture::Pressure, Picture::Timeline],
            &[Text::PressureCsv, Text::PressureJson, Text::Summary, Text::Source, Text::SourceCsv],
        ),
        View::Compare => (&[Picture::Comparison], &[Text::Diff]),
        View::Passes => (&[Picture::Passes], &[Text::PassesCsv]),
        View::Resources => (&[], &[Text::Resources, Text::ResourcesCsv]),
        View::Schedule => (&[Picture::Region], &[]),
        View::Kernels => (&[Picture::Kernels], &[Text::KernelsCsv]),
        // The stepper.
        View::Learn => (&[], &[Text::PressureCsv]),
    };
    let pictures = pictures.iter().flat_map(|picture| [Choice::Svg(*picture), Choice::Png(*picture)]);
    pictures.chain(texts.iter().copied().map(Choice::Text)).collect()
}

impl Picture {
    /// In the menu, and in the file's name.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Pressure => ("Pressure chart", "pressure"),
            Self::Timeline => ("Timeline", "timeline"),
            Self::Comparison => ("Before and after", "compare"),
            Self::Passes => ("Chart of passes", "passes"),
            Self::Region => ("Region's chart", "schedule"),
            Self::Kernels => ("Plot", "kernels"),
        }
    }

    fn is_shown(self, app: App) -> bool {
        match self {
            Self::Passes => app.passes.read().history.is_some(),
            Self::Kernels => app.views.kernels.get().is_some_and(Table::is_complete),
            _ if app.busy.get() => false,
            Self::Pressure => app.charted().is_some(),
            // A lesson may hide it.
            Self::Timeline => {
                app.charted().is_some()
                    && app.views.timeline.get().is_some_and(|band| band.get().0 < band.get().1)
            }
            Self::Comparison => app.views.comparison.get().is_some_and(|shown| shown.read().is_some()),
            Self::Region => app.views.lab.get().is_some_and(|lab| lab.board.read().is_some()),
        }
    }
}

impl Text {
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::PressureCsv => ("Figures as CSV", "csv"),
            Self::PressureJson => ("Figures as JSON", "json"),
            Self::Summary => ("Summary as Markdown", "md"),
            Self::Source => ("Source as Markdown", "source.md"),
            Self::SourceCsv => ("Source lines as CSV", "source.csv"),
            Self::Diff => ("Diff as text", "diff.txt"),
            Self::PassesCsv => ("Passes as CSV", "passes.csv"),
            Self::Resources => ("Resources as text", "resources.txt"),
            Self::ResourcesCsv => ("Resources as CSV", "resources.csv"),
            Self::KernelsCsv => ("Table as CSV", "kernels.csv"),
            Self::Code => ("The lesson's code", "txt"),
        }
    }
}

impl Choice {
    /// Its label, and the ending of the file's name.
    fn names(self) -> (String, String) {
        let (picture, format) = match self {
            Self::Svg(picture) => (picture, "svg"),
            Self::Png(picture) => (picture, "png"),
            Self::Text(text) => return (text.names().0.into(), text.names().1.into()),
        };
        let (label, word) = picture.names();
        (format!("{label} as {}", format.to_ascii_uppercase()), format!("{word}.{format}"))
    }

    /// Whether the app shows what it would save.
    fn is_ready(self, app: App) -> bool {
        match self {
            Self::Svg(picture) | Self::Png(picture) => picture.is_shown(app),
            Self::Text(Text::PressureCsv | Text::PressureJson | Text::Summary) => {
                Picture::Pressure.is_shown(app)
            }
            Self::Text(Text::Source | Text::SourceCsv) => !app.busy.get() && app.source_file().is_some(),
            Self::Text(Text::Diff) => Picture::Comparison.is_shown(app),
            Self::Text(Text::PassesCsv) => Picture::Passes.is_shown(app),
            Self::Text(Text::Resources | Text::ResourcesCsv) => {
                !app.busy.get() && app.analysed.get().is_some_and(|analysed| analysed.summary().is_some())
            }
            Self::Text(Text::KernelsCsv) => Picture::Kernels.is_shown(app),
            Self::Text(Text::Code) => true,
        }
    }
}

#[component]
pub fn ExportMenu() -> impl IntoView {
    let (host, theme) = (App::get(), Theme::get());
    let shown = move || host.views.class.get().map_or(host, |class| class.app);
    let choices = Memo::new(move |_| match host.views.class.get() {
        // An export would give the answer away.
        Some(class) if class.is_asking() => vec![Choice::Text(Text::Code)],
        Some(class) => [choices_of(class.app.view.get()), vec![Choice::Text(Text::Code)]].concat(),
        None if host.lesson().is_some() => Vec::new(),
        None => choices_of(host.view.get()),
    });
    let item = move |choice: Choice| {
        let export = move |_| {
            let app = untrack(shown);
            spawn_local(async move {
                match async { (host.deferred.load().await?.export)(app, theme, choice).await }.await {
                    Ok(content) => save(app, &choice.names().1, content),
                    Err(message) => host.notice.set(Some(message)),
                }
            });
        };
        view! { <button disabled=move || !choice.is_ready(shown()) on:click=export>{choice.names().0}</button> }
    };
    view! { <Menu label="Export">{move || choices.get().into_iter().map(item).collect_view()}</Menu> }
}

/// Downloads a string or a canvas, under the function's name if the view is of one function.
pub fn save(app: App, ending: &str, content: JsValue) {
    let function =
        app.analysed.try_get_untracked().flatten().and_then(|analysed| Some(analysed.title()?.to_owned()));
    let stem: String = function.as_deref().unwrap_or("input").chars().take(80).collect();
    let name = match app.view.try_get_untracked() {
        Some(View::Kernels) => ending.into(),
        _ => format!("{}.{ending}", stem.replace(|character: char| !character.is_alphanumeric(), "_")),
    };
    spawn_local(async move {
        if let Err(error) = glue::download(&name, content).await {
            app.notice.set(Some(Failure::NotSaved(glue::describe(&error))));
        }
    });
}
