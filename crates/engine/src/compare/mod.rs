//! Answers for the Compare view and its commands: transforms run in a chain, and any two functions
//! are compared through an alignment.

mod alignment;
mod builds;
mod chain;
mod figures;
mod marks;
mod rows;
mod text;
mod values;

use lanescope_protocol::compare::{
    Apply, ClauseOptions, CompareHints, Comparison, Figures, Hint, Rewrite, Step,
};
use lanescope_protocol::workspace::BuildId;
use lanescope_protocol::{Answers, Error};

use alignment::Alignment;
pub use builds::compare_builds;
pub use chain::Chain;
pub use text::comparison_text;

use crate::Session;

/// What the worker keeps between this view's questions.
#[derive(Default)]
pub(crate) struct Memory {
    /// The latest chain, with the session's generation at the time.
    latest: Option<(u32, Chain)>,
    other: Option<crate::Input>,
}

impl Session {
    fn with_chain<T>(
        &mut self,
        build: BuildId,
        steps: Vec<Step>,
        ask: impl FnOnce(&Self, &Chain) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let kept = self.compare.latest.take().filter(|(generation, chain)| {
            *generation == self.generation && chain.build == build && chain.steps == steps
        });
        let chain = match kept {
            Some((_, chain)) => chain,
            None => Chain::run_on(build, self.input()?, &[self.function], &steps)?,
        };
        let answer = ask(self, &chain);
        self.compare.latest = Some((self.generation, chain));
        answer
    }
}

impl Answers<Apply> for Session {
    fn answer(&mut self, Apply(build, steps): Apply) -> Result<Comparison, Error> {
        self.with_chain(build, steps, |session, chain| chain.comparison(session.input()?, 0))
    }
}

impl Answers<Rewrite> for Session {
    fn answer(&mut self, Rewrite(build, steps): Rewrite) -> Result<String, Error> {
        self.with_chain(build, steps, |_, chain| Ok(chain.text().collect()))
    }
}

impl Answers<CompareHints> for Session {
    fn answer(&mut self, CompareHints(build, steps, settings): CompareHints) -> Result<[Figures; 3], Error> {
        let (input, chosen) = (self.input()?, [self.function]);
        let earlier = Chain::run_on(build, input, &chosen, &steps)?;
        let (unhinted, base) = (earlier.figures(input, 0)?, earlier.output(input));
        let with = |hint| {
            Chain::run(base, &chosen, &[Step::FormClauses(ClauseOptions { hint, ..settings })])?
                .figures(base, 0)
        };
        Ok([unhinted, with(Hint::Kill)?, with(Hint::Bundle)?])
    }
}
