use lanescope_charts::export::{self, Export as Picture, Kind};
use lanescope_protocol::explore::{Export, LlvmOverlay};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

use crate::app::{App, Failure, Theme};
use crate::glue;
use crate::widgets::{Menu, paint};

const TIMELINE: Kind = Kind::Timeline { most_rows: export::ROWS };
const PNG_SCALE: f64 = 2.0;

#[derive(Clone, Copy)]
pub enum Choice {
    Svg(Kind),
    Png(Kind),
    Text(Export),
}

const CHOICES: [(&str, &str, Choice); 7] = [
    ("Pressure chart as SVG", "pressure.svg", Choice::Svg(Kind::Pressure)),
    ("Pressure chart as PNG", "pressure.png", Choice::Png(Kind::Pressure)),
    ("Timeline as SVG", "timeline.svg", Choice::Svg(TIMELINE)),
    ("Timeline as PNG", "timeline.png", Choice::Png(TIMELINE)),
    ("Figures as CSV", "csv", Choice::Text(Export::Csv)),
    ("Figures as JSON", "json", Choice::Text(Export::Json)),
    ("Summary as Markdown", "md", Choice::Text(Export::Markdown)),
];

#[component]
pub fn ExportMenu() -> impl IntoView {
    let (app, theme) = (App::get(), Theme::get());
    let item = move |(label, ending, choice): (&'static str, &'static str, Choice)| {
        let export = move |_| {
            spawn_local(async move {
                match async { (app.deferred.load().await?.export)(app, theme, choice).await }.await {
                    Ok(content) => save(app, ending, content),
                    Err(message) => app.notice.set(Some(message)),
                }
            });
        };
        view! { <button disabled=move || app.charted().is_none() || app.busy.get() on:click=export>{label}</button> }
    };
    view! { <Menu label="Export">{CHOICES.map(item)}</Menu> }
}

/// Downloads a string or a canvas, under the function's name.
pub fn save(app: App, ending: &str, content: JsValue) {
    let function = app.analysed.get_untracked().and_then(|analysed| Some(analysed.summary()?.name.clone()));
    let stem: String = function.as_deref().unwrap_or("input").chars().take(80).collect();
    let name = format!("{}.{ending}", stem.replace(|character: char| !character.is_alphanumeric(), "_"));
    spawn_local(async move {
        if let Err(error) = glue::download(&name, content).await {
            app.notice.set(Some(Failure::NotSaved(glue::describe(&error))));
        }
    });
}

pub async fn content(app: App, theme: Theme, choice: Choice) -> Result<JsValue, Failure> {
    let kind = match choice {
        Choice::Text(format) => return Ok(app.client().ask(format).await?.into()),
        Choice::Svg(kind) | Choice::Png(kind) => kind,
    };
    let palette = untrack(|| theme.palette());
    let (analysed, state, viewport, cursor) =
        untrack(|| (app.charted(), app.explore.get(), app.viewport(), app.point()));
    let llvm = match state.llvm {
        Some(tracker) => Some(app.client().ask(LlvmOverlay(tracker)).await?),
        None => None,
    };
    let (profile, summary) = analysed
        .as_ref()
        .and_then(|analysed| Some((&analysed.profile, analysed.summary()?)))
        .ok_or(lanescope_protocol::Error::NoFunction)?;
    let picture = Picture::new(kind, profile, summary, &state, viewport, cursor.unwrap_or(0))
        .with_llvm(llvm.as_deref());
    if let Choice::Svg(_) = choice {
        return Ok(picture.svg(export::WIDTH, palette).into());
    }
    let canvas: HtmlCanvasElement = document()
        .create_element("canvas")
        .map_err(|error| Failure::NotSaved(glue::describe(&error)))?
        .unchecked_into();
    paint(
        &canvas,
        (export::WIDTH.into(), picture.height(export::WIDTH).into()),
        PNG_SCALE,
        palette,
        &|painter| picture.draw(painter),
    );
    Ok(canvas.into())
}
