//! Answers for the Learn view.

mod figure;
mod lesson;
mod prose;
mod trace;

use lanescope_protocol::learn::{Lesson, Narrate, Prose, ReadLesson, Trace, TraceStep};
use lanescope_protocol::{Answers, Error};

use crate::{Codec, Session};

impl Answers<ReadLesson> for Codec<'_> {
    fn answer(&mut self, ReadLesson(text): ReadLesson) -> Result<Lesson, Error> {
        Ok(lesson::read(&text)?)
    }
}

impl Answers<Narrate> for Session {
    fn answer(&mut self, query: Narrate) -> Result<Vec<Prose>, Error> {
        let mut measure = |figure: &str| figure::measure(self, &query.state, figure);
        Ok(query.texts.iter().map(|text| prose::lay_out(text, &mut measure)).collect())
    }
}

impl Answers<Trace> for Session {
    fn answer(&mut self, query: Trace) -> Result<TraceStep, Error> {
        self.analysis()?.trace(query.point, query.direction).ok_or(Error::NoSuchInstruction)
    }
}
