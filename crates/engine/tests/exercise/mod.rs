//! Asks everything of an input, as the page and the command line would. Errors are fine; the only
//! failures are a panic, and answers that contradict each other. The fuzz targets share it.

use std::io::sink;

use lanescope_engine::diff::{changes, pair_functions};
use lanescope_engine::passes::Log;
use lanescope_engine::{Input, Session, link, render};
use lanescope_protocol::compare::{Apply, ClauseOptions, FoldOptions, Hint, Step};
use lanescope_protocol::difference::FunctionChange;
use lanescope_protocol::explore::{Explain, LlvmOverlay, Open};
use lanescope_protocol::export::{Print, Report};
use lanescope_protocol::learn::Trace;
use lanescope_protocol::link::{self as document, ViewState};
use lanescope_protocol::resources::{MapRegisters, Survey};
use lanescope_protocol::schedule::{FindFloor, Finish, List, Show};
use lanescope_protocol::source::{ReadSource, SourceLine};
use lanescope_protocol::{Answers, Resource, Settings, Tracker};

const PROCESSORS: [Option<&str>; 5] = [None, Some("gfx908"), Some("gfx942"), Some("gfx1100"), Some("gfx803")];

/// Any importer, chosen by the content.
pub fn text(bytes: &[u8]) {
    let settings = Settings {
        processor: PROCESSORS[bytes.len() % PROCESSORS.len()].map(String::from),
        ..Settings::default()
    };
    let bundles = ClauseOptions { hint: Hint::Bundle, xnack: Some(true), ..ClauseOptions::default() };
    let chains = [
        vec![Step::FoldAgpr(FoldOptions { two_copies: true, remove_dead_copies: true })],
        vec![Step::FormClauses(ClauseOptions::default()), Step::BundleClauses],
        vec![Step::FormClauses(bundles)],
        vec![Step::MinPressure],
    ];
    let mut state = ViewState { settings, ..ViewState::default() };
    state.compare.steps = chains[bytes.len() / PROCESSORS.len() % chains.len()].clone();
    let text = String::from_utf8_lossy(bytes);
    views(&text, &state);

    let input = Input::open(text.to_string(), &state.settings);
    assert!(
        input.function_names().len() > 0 || !input.diagnostics().is_empty(),
        "nothing read, and no reason given"
    );
    let changed = changes([&input, &input], &pair_functions(&input, &input));
    assert!(changed.iter().all(FunctionChange::is_unchanged), "an input differs from itself");
    for index in 0..input.function_names().len() {
        render::llvm_listing(&mut sink(), input.analysis(index), Tracker::Upward).unwrap();
    }
    if let Some(trimmed) = link::trim(&text).filter(|_| input.diagnostics().is_empty()) {
        let peaks = |input: &Input| input.summaries().iter().map(|summary| summary.peak).collect::<Vec<_>>();
        assert_eq!(peaks(&Input::open(trimmed, &state.settings)), peaks(&input), "trimming changed a peak");
    }
}

fn views(text: &str, state: &ViewState) {
    let mut session = Session::default();
    let open = Open {
        text: Some(text.into()),
        settings: state.settings.clone(),
        function: state.function.clone(),
        ..Open::default()
    };
    let opened = session.answer(open).unwrap();
    let Some(summary) = opened.summary() else { return };
    let point = summary.demand_at.point;
    let explanation = session.answer(Explain { point, resource: Resource::Vector }).unwrap();
    assert_eq!(explanation.registers, summary.demand, "the values do not sum to the demand");
    let _ = session.answer(Explain { point: state.cursor.unwrap_or(0), resource: Resource::Scalar });
    let lines = &opened.profile.source.report.lines;
    if !lines.is_empty() {
        let sum = |figure: fn(&SourceLine) -> u32| lines.iter().map(figure).sum::<u32>();
        assert_eq!(
            [sum(|line| line.held), sum(|line| line.sgprs_held), sum(|line| line.instructions)],
            [summary.demand, summary.sgpr_demand, summary.instruction_count],
            "the source lines do not sum to the function"
        );
        assert!(summary.vgpr_spills.is_none_or(|spills| spills == sum(|line| line.vgpr_spills)));
        let file = lines[0].file.clone();
        let text =
            session.answer(ReadSource { file, candidates: Vec::new(), build: String::new(), other: None });
        let report = Report::SourceMarkdown(text.unwrap());
        session.answer(Print { report, path: String::new(), label: String::new() }).unwrap();
    }
    let _ = session.answer(LlvmOverlay(Tracker::Downward));
    let _ = session.answer(Print {
        report: Report::ExplanationMarkdown,
        path: String::new(),
        label: String::new(),
    });
    let _ = session.answer(Trace { point, direction: state.learn.direction });
    let _ = session.answer(Survey);
    let _ = session.answer(MapRegisters);
    let _ = session.answer(Apply(state.build, state.compare.steps.clone()));
    let show = Show { build: state.build, state: state.schedule.clone(), cursor: Some(point) };
    if let Ok(board) = session.answer(show.clone()) {
        let _ = session.answer(List(board.start));
        let _ = session.answer(FindFloor(board.start, board.figure));
        let _ = session.answer(Finish(show));
    }
}

pub fn pass_log(bytes: &[u8]) {
    let mut log = Log::new(&Settings::default(), None, bytes.len() as u64).unwrap();
    if bytes
        .chunks(1 + bytes.len() % 97)
        .try_for_each(|chunk| log.feed(chunk))
        .and_then(|()| log.finish())
        .is_err()
    {
        return;
    }
    for function in log.functions().take(4).collect::<Vec<_>>() {
        let passes = log.history(function.id).map_or(0, |history| history.passes.len() as u32);
        for pass in 0..passes.min(4) {
            if let Ok(range) = log.locate(function.id, pass) {
                let _ = log.extract(function.id, pass, &bytes[range.start as usize..range.end as usize]);
            }
        }
    }
}

/// The bytes as a link, and as the document inside one: a checksum would stop nearly every mutation.
pub fn link(bytes: &[u8]) {
    let _ = link::decode(&String::from_utf8_lossy(bytes));
    let Ok(contents) = serde_json::from_slice::<document::Contents>(bytes) else { return };
    let Ok(decoded) = link::decode(&link::encode(contents.clone(), true, &|_| true).unwrap().fragment) else {
        return;
    };
    assert_eq!(decoded.documents, contents.documents);
    if let Some(document::Input::Text(text)) = decoded.shown().map(|shown| &shown.input) {
        views(text, &decoded.state);
    }
}
