//! Compares the input with another build of it, through the matcher's pairs.

use lanescope_analysis::matching::{Matching, in_partners_order};
use lanescope_protocol::compare::{BuildOverview, CompareBuild, Comparison, OpenOther, Other, SurveyBuild};
use lanescope_protocol::wording::title;
use lanescope_protocol::{Answers, Error, Severity};

use super::Alignment;
use super::rows::Rows;
use crate::diff::{difference, pair_functions};
use crate::names::short_titles;
use crate::{Analysis, Input, Session};

/// Lays a function of each input side by side. The blocks of the side that is not `input_side`
/// are put in the order of their partners, so that a new layout does not show as moved code.
pub fn compare_builds(inputs: [&Input; 2], functions: [usize; 2], input_side: usize) -> Comparison {
    let other = 1 - input_side;
    let mut laid = [0, 1].map(|side| &inputs[side].module.functions[functions[side]]);
    let mut matching = Matching::new(laid[0], laid[1]);
    let relaid = in_partners_order(laid[other], |block| {
        [matching.blocks.to_new(block), matching.blocks.to_old(block)][other]
    });
    if let Some(relaid) = &relaid {
        laid[other] = relaid;
        matching = Matching::new(laid[0], laid[1]);
    }
    inputs[0].visit_variant(laid[0], |old| {
        inputs[1].visit_variant(laid[1], |new| {
            let comparison = Rows::new([old, new], &Alignment::inferred(&matching)).into_comparison();
            Comparison { input_side, difference: Some(difference([old, new], &matching)), ..comparison }
        })
    })
}

/// Both inputs, old first.
struct Builds<'a> {
    inputs: [&'a Input; 2],
    input_side: usize,
    /// The function of the other build that the chosen one is compared with.
    partner: Option<usize>,
}

impl Answers<OpenOther> for Session {
    fn answer(&mut self, query: OpenOther) -> Result<(), Error> {
        self.compare.other = None;
        let input = Input::of_build(self.attached_text(0)?, &query.launch, &query.settings);
        self.compare.other = Some(input.with_variables(query.variables));
        Ok(())
    }
}

impl Session {
    /// The function of another build that the chosen one is compared with.
    pub(crate) fn partner(&self, build: &Other) -> Result<Analysis<'_>, Error> {
        let Builds { inputs, input_side, partner } = self.builds(build)?;
        Ok(inputs[1 - input_side].analysis(partner.ok_or(Error::NoPartner)?))
    }

    fn builds(&self, build: &Other) -> Result<Builds<'_>, Error> {
        let (input, other) = (self.input()?, self.compare.other.as_ref().ok_or(Error::NoOtherBuild)?);
        if other.function_names().len() == 0 {
            let cause = other.diagnostics().iter().find(|found| found.severity == Severity::Error);
            return Err(Error::OtherBuildEmpty {
                cause: cause.map(|cause| cause.message.clone()).unwrap_or_default(),
            });
        }
        let input_side = usize::from(build.is_before);
        let inputs = if build.is_before { [other, input] } else { [input, other] };
        let pairs = pair_functions(inputs[0], inputs[1]);
        let by_name = pairs
            .iter()
            .find(|pair| pair[input_side] == Some(self.function))
            .and_then(|pair| pair[1 - input_side]);
        let chosen = build
            .pairing
            .filter(|[own, theirs]| *own == self.function && *theirs < other.function_names().len());
        Ok(Builds { inputs, input_side, partner: chosen.map(|[_, theirs]| theirs).or(by_name) })
    }
}

impl Answers<CompareBuild> for Session {
    fn answer(&mut self, CompareBuild(build): CompareBuild) -> Result<Comparison, Error> {
        let own = self.function;
        let Builds { inputs, input_side, partner } = self.builds(&build)?;
        let partner = partner.ok_or(Error::NoPartner)?;
        let functions = if build.is_before { [partner, own] } else { [own, partner] };
        if (0..2).any(|side| inputs[side].module.functions[functions[side]].insts.is_empty()) {
            return Err(Error::NoCodeToCompare);
        }
        Ok(compare_builds(inputs, functions, input_side))
    }
}

impl Answers<SurveyBuild> for Session {
    fn answer(&mut self, SurveyBuild(build): SurveyBuild) -> Result<BuildOverview, Error> {
        let Builds { inputs, input_side, partner } = self.builds(&build)?;
        let other = inputs[1 - input_side];
        let short = short_titles(&other.function_names().collect::<Vec<_>>());
        let titles =
            short.iter().zip(&other.module.functions).map(|(short, own)| title(short, own.form.pass()));
        Ok(BuildOverview { functions: titles.collect(), partner })
    }
}
