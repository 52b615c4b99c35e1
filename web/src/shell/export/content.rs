//! What each of Export's choices saves.

use lanescope_charts::compare::Series;
use lanescope_charts::export::{self, Export, Kind};
use lanescope_charts::{Palette, Sheet, Viewport, schedule};
use lanescope_protocol::compare::{self, Step};
use lanescope_protocol::explore::{LlvmOverlay, LlvmPoint};
use lanescope_protocol::export::{Print, Report};
use lanescope_protocol::source::SourceText;
use lanescope_protocol::workspace::Build;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

use super::{Choice, Picture, Text};
use crate::app::{App, Failure, Theme};
use crate::source::read_source;
use crate::widgets::paint;

const PNG_SCALE: f64 = 2.0;

/// A string or a canvas.
pub async fn content(app: App, theme: Theme, choice: Choice) -> Result<JsValue, Failure> {
    let (picture, encode): (_, fn(Sheet<'_>) -> JsValue) = match choice {
        Choice::Text(Text::Code) => return Ok(app.editor().text().into()),
        Choice::Text(text) => {
            let source = match untrack(|| app.source_file()).filter(|_| text == Text::Source) {
                Some(file) => read_source(app, file, None).await?,
                None => None,
            };
            let report = untrack(|| report(app, text, source)).ok_or(Failure::NothingShown)?;
            let Build { path, label, .. } = untrack(|| app.find_build(app.build.get())).unwrap_or_default();
            return Ok(app.client().ask(Print { report, path, label }).await?.into());
        }
        Choice::Svg(picture) => (picture, |sheet| sheet.svg(export::WIDTH).into()),
        Choice::Png(picture) => (picture, canvas),
    };
    let tracker = app.explore.read_untracked().llvm.filter(|_| picture == Picture::Pressure);
    let llvm = match tracker {
        Some(tracker) => Some(app.client().ask(LlvmOverlay(tracker)).await?),
        None => None,
    };
    untrack(|| draw(app, picture, llvm.as_deref(), theme.palette(), encode)).ok_or(Failure::NothingShown)
}

fn report(app: App, text: Text, source: Option<SourceText>) -> Option<Report> {
    Some(match text {
        Text::PressureCsv => Report::PressureCsv,
        Text::PressureJson => Report::PressureJson,
        Text::Summary => Report::ExplanationMarkdown,
        Text::Source => Report::SourceMarkdown(source),
        Text::SourceCsv => Report::SourceCsv,
        Text::Diff => Report::Diff(Box::new((*app.views.comparison.get()?.get()?).clone())),
        Text::PassesCsv => Report::PassesCsv(app.passes.get().history?),
        Text::Resources => Report::Resources { defs_only: app.resources.read().defs_only },
        Text::ResourcesCsv => Report::ResourcesCsv,
        Text::KernelsCsv => Report::KernelsCsv(app.kernels.get().arrangement),
        Text::Code => return None,
    })
}

fn draw(
    app: App,
    picture: Picture,
    llvm: Option<&[LlvmPoint]>,
    palette: &Palette,
    encode: fn(Sheet<'_>) -> JsValue,
) -> Option<JsValue> {
    let analysed = app.charted();
    let explored = |kind| {
        let (analysed, cursor) = (analysed.as_ref()?, app.point()?);
        Some(Export::new(
            kind,
            &analysed.profile,
            analysed.summary()?,
            &app.explore.read(),
            app.viewport(),
            cursor,
        ))
    };
    Some(match picture {
        Picture::Pressure => encode(explored(Kind::Pressure)?.with_llvm(llvm).sheet(palette)),
        Picture::Timeline => {
            let (top, bottom) = app.views.timeline.get()?.get();
            encode(explored(Kind::Timeline { most_rows: usize::MAX })?.between(top, bottom).sheet(palette))
        }
        Picture::Comparison => {
            let (comparison, state) = (app.views.comparison.get()?.get()?, app.compare.get());
            let series = Series::shown(&comparison, state.panes.figure);
            let viewport = Viewport::new(state.panes.zoom, comparison.rows.len());
            encode(export::comparison(&comparison, &cause(&state), series, viewport, palette))
        }
        Picture::Passes => encode(export::passes(&*app.passes.get().history?, palette)),
        Picture::Kernels => {
            let table = app.views.kernels.get()?;
            let shown = table.location.get().and_then(|location| location.in_plot);
            encode(export::kernels(&*table.outline.get()?, shown, palette))
        }
        Picture::Region => {
            let lab = app.views.lab.get()?;
            let (board, floor, reach) = (lab.board.get()?, lab.floor.get(), lab.reach.get());
            let chart = schedule::Chart { board: &board, floor: floor.as_deref(), reach: reach.as_ref() };
            encode(export::region(analysed.as_ref()?.summary()?, chart, palette))
        }
    })
}

fn cause(state: &compare::State) -> String {
    match &state.steps[..] {
        _ if state.other.is_some() => "the old build against the new".into(),
        [] => "no transform".into(),
        steps => steps.iter().map(Step::label).collect::<Vec<_>>().join(" → "),
    }
}

fn canvas(sheet: Sheet<'_>) -> JsValue {
    let canvas: HtmlCanvasElement =
        document().create_element("canvas").expect("a canvas is an element").unchecked_into();
    let size = (export::WIDTH.into(), sheet.height(export::WIDTH).into());
    paint(&canvas, size, PNG_SCALE, sheet.palette, &|painter| sheet.draw(painter));
    canvas.into()
}
