//! Answers for the Learn view.

mod figure;
mod lesson;
mod prose;
mod trace;

use lanescope_protocol::Answers;
use lanescope_protocol::learn::{Lesson, Narrate, Prose, ReadLesson, Trace, TraceStep};

use crate::Session;

impl Answers<ReadLesson> for Session {
    fn answer(&mut self, ReadLesson(text): ReadLesson) -> Result<Lesson, String> {
        lesson::read(&text).map_err(|cause| format!("This lesson cannot be read: {cause}."))
    }
}

impl Answers<Narrate> for Session {
    fn answer(&mut self, query: Narrate) -> Result<Vec<Prose>, String> {
        let mut measure = |figure: &str| figure::measure(self, &query.state, figure);
        Ok(query.texts.iter().map(|text| prose::lay_out(text, &mut measure)).collect())
    }
}

impl Answers<Trace> for Session {
    fn answer(&mut self, query: Trace) -> Result<TraceStep, String> {
        self.analysis()?
            .trace(query.point, query.direction)
            .ok_or_else(|| "There is no such instruction.".into())
    }
}
