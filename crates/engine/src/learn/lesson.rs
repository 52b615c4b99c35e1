//! Reads a lesson file. A step's `state` is the view state of a format 1 link, written in YAML.

use lanescope_import::Property;
use lanescope_protocol::learn::{Lesson, LessonStep};
use lanescope_protocol::link::{Input, ViewState};
use lanescope_protocol::{LessonError, released};

pub(super) fn read(text: &str) -> Result<Lesson, LessonError> {
    let file = lanescope_import::yaml_value(text)
        .map_err(|error| LessonError::Yaml { line: error.line, cause: error.kind.to_string() })?;
    let mut lesson = Lesson {
        title: required(&file, "title")?,
        summary: required(&file, "summary")?,
        codes: code_of(&file).into_iter().collect(),
        steps: Vec::new(),
    };
    for (number, step) in (1..).zip(file.get("steps").items()) {
        lesson.codes.extend(code_of(step));
        let read = read_step(step, &file, lesson.codes.len())
            .map_err(|cause| LessonError::Step { number, cause: cause.into() })?;
        lesson.steps.push(read);
    }
    if lesson.steps.is_empty() { Err(LessonError::NoSteps) } else { Ok(lesson) }
}

fn required(map: &Property, key: &str) -> Result<String, LessonError> {
    map.get(key).text().map(String::from).ok_or_else(|| LessonError::Missing { key: key.into() })
}

fn code_of(map: &Property) -> Option<Input> {
    let mir = map.get("mir").text().map(|text| Input::Text(text.into()));
    mir.or_else(|| Some(Input::Example(map.get("example").text()?.into())))
}

/// A step shows the latest code, of `codes` so far.
fn read_step(step: &Property, file: &Property, codes: usize) -> Result<LessonStep, LessonError> {
    let json = to_json(step.get("state"));
    let unreadable = |error: serde_json::Error| LessonError::State { cause: error.to_string() };
    let mut state: ViewState = serde_json::from_slice(json.as_bytes()).map_err(unreadable)?;
    let rest: released::State = serde_json::from_slice(json.as_bytes()).map_err(unreadable)?;
    let processor = step.get("processor").text().or(file.get("processor").text());
    state.settings.processor = state.settings.processor.or(processor.map(String::from));
    Ok(LessonStep {
        title: required(step, "title")?,
        text: required(step, "text")?,
        answer: step.get("answer").text().map(String::from),
        code: codes.checked_sub(1).ok_or(LessonError::NoCode)? as u32,
        at: step.get("at").text().map(String::from),
        hide: step.get("hide").items().iter().filter_map(Property::text).collect::<Vec<_>>().join(" "),
        state,
        other: rest.compare.other,
    })
}

fn to_json(value: &Property) -> String {
    let quoted = |text: &str| serde_json::to_string(text).unwrap_or_default();
    match value {
        Property::Absent => "{}".into(),
        Property::Text(text)
            if matches!(text.as_str(), "true" | "false" | "null") || text.parse::<f64>().is_ok() =>
        {
            text.clone()
        }
        Property::Text(text) => quoted(text),
        Property::List(items) => format!("[{}]", items.iter().map(to_json).collect::<Vec<_>>().join(",")),
        Property::Map(entries) => {
            let entries = entries.iter().map(|(key, value)| format!("{}:{}", quoted(key), to_json(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(","))
        }
    }
}
