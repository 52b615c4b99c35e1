//! Every figure that a lesson states is measured here, and a lesson may state no other.

use std::fs;

use lanescope_engine::files::MemoryFiles;
use lanescope_engine::{Codec, Session};
use lanescope_protocol::explore::{Bank, Open};
use lanescope_protocol::learn::{LessonStep, Narrate, ReadLesson, Span, State, Trace, marked_line};
use lanescope_protocol::link::{Input, ViewState};
use lanescope_protocol::{Answers, Error, LessonError, Tracker};

fn public(path: &str) -> String {
    fs::read_to_string(format!("../../public/{path}")).unwrap()
}

fn opened(text: &str, state: &ViewState) -> Session {
    let mut session = Session::default();
    let open = Open {
        text: Some(text.into()),
        settings: state.settings.clone(),
        function: state.function.clone(),
        ..Open::default()
    };
    assert_eq!(session.answer(open).unwrap().diagnostics, [], "{text}");
    session
}

/// Digits may stand in a name, such as gfx942 or 16-bit, but not alone.
fn states_a_number(text: &str) -> bool {
    text.split([' ', '('])
        .map(|word| word.trim_end_matches(['.', ',', ':', ';', '?', ')']))
        .any(|word| word.parse::<f64>().is_ok())
}

/// What is wrong with the step, and how many figures it has.
fn check(step: &LessonStep, code: &str) -> (Vec<String>, usize) {
    let texts = [step.text.clone()].into_iter().chain(step.answer.clone()).collect();
    let prose =
        opened(code, &step.state).answer(Narrate { texts, state: Box::new(step.state.clone()) }).unwrap();
    let spans: Vec<Span> = prose.into_iter().flatten().flatten().collect();
    let faults = spans.iter().filter_map(|span| match span {
        Span::Figure { measured, claimed } if measured.as_ref() != Some(claimed) => {
            Some(format!("claims {claimed}, measures {measured:?}"))
        }
        Span::Plain(text) | Span::Strong(text) if states_a_number(text) => {
            Some(format!("has an unchecked number: {text}"))
        }
        _ => None,
    });
    let lost_marker = step
        .at
        .iter()
        .filter(|marker| marked_line(code, marker).is_none())
        .map(|marker| format!("has no line @{marker}"));
    (
        faults.chain(lost_marker).collect(),
        spans.iter().filter(|span| matches!(span, Span::Figure { .. })).count(),
    )
}

#[test]
fn every_figure_in_every_lesson_is_true() {
    let mut faults = Vec::new();
    for id in public("lessons/index.txt").lines() {
        let lesson =
            Codec(&MemoryFiles::default()).answer(ReadLesson(public(&format!("lessons/{id}.yaml")))).unwrap();
        assert!(lesson.steps.iter().any(|step| step.answer.is_some()), "{id} asks nothing");
        for step in &lesson.steps {
            let code = match &lesson.codes[step.code as usize] {
                Input::Text(text) => text.clone(),
                Input::Example(example) => public(&format!("examples/{example}.txt")),
            };
            let (found, figures) = check(step, &code);
            assert!(
                step.answer.is_none() || figures > 0,
                "{id}: the engine does not compute the answer of {}",
                step.title
            );
            faults.extend(found.into_iter().map(|fault| format!("{id}, {}: {fault}", step.title)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_faulty_lesson_file_says_where() {
    let error = |text: &str| match Codec(&MemoryFiles::default()).answer(ReadLesson(text.into())) {
        Err(Error::Lesson(error)) => error,
        other => panic!("{other:?}"),
    };
    assert!(matches!(error("title: [a\nsummary: b"), LessonError::Yaml { line: 2, .. }));
    assert_eq!(
        error("title: a\nsummary: b\nmir: c\nsteps:\n  - title: d"),
        LessonError::Step { number: 1, cause: LessonError::Missing { key: "text".into() }.into() }
    );
    let bad_view =
        error("title: a\nsummary: b\nmir: c\nsteps:\n  - {title: d, text: e, state: {view: nowhere}}");
    assert!(
        matches!(bad_view, LessonError::Step { cause, .. } if matches!(*cause, LessonError::State { .. }))
    );
}

#[test]
fn the_stepper_explains_the_same_instruction_from_either_side() {
    let code = "bb.0:\n %a:vreg_96 = IMPLICIT_DEF\n %b:vreg_64 = COPY %a.sub0_sub1\n S_ENDPGM 0, implicit %a.sub1, implicit %b.sub0";
    let trace =
        |direction| opened(code, &ViewState::default()).answer(Trace { point: 1, direction }).unwrap();
    let (down, up) = (trace(Tracker::Downward), trace(Tracker::Upward));
    assert_eq!(down.sums, [(Bank::Vgpr, "2 + 2 − 2 = 2".into())]);
    assert_eq!(up.sums, [(Bank::Vgpr, "2 − 1 + 1 = 2".into())]);
    assert_eq!(
        down.sentence,
        "It defines %b.sub0. Nothing reads %b.sub1: those lanes are dead on arrival. This is the last read of \
         %a.sub0, so those lanes are freed. It reads %a.sub1, which a later instruction needs too. Before \
         anything is freed, this tracker counts 4 VGPRs."
    );
    assert!(up.sentence.ends_with("Pressure at the instruction: 3 VGPRs."));
    assert_eq!(
        up.values.iter().map(|value| (value.from, value.to)).collect::<Vec<_>>(),
        [(0x3, 0), (0xC, 0xF)]
    );
}

#[test]
fn an_address_is_the_link_only_while_it_says_all() {
    let plain = State::opening("loops");
    for state in [
        State { edits: vec![(0, "S_ENDPGM 0".into())], ..plain.clone() },
        State { revealed: true, ..plain.clone() },
        State { editing: true, ..plain.clone() },
        State { shown: Some(Box::default()), ..plain },
    ] {
        assert_eq!((state.address().as_deref(), state.fragment()), (Some("#lesson/loops/1"), None));
    }
}

#[test]
fn a_steps_link_round_trips() {
    for fragment in ["#lesson/lane-masks/3", "#lesson/loops/1/present", "#lesson/loops/2/embed"] {
        assert_eq!(State::from_fragment(fragment).unwrap().fragment().as_deref(), Some(fragment));
    }
}
