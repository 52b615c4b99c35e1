//! The arguments of `apply` that name transforms and set their options, made from their declarations.

use anyhow::{Result, bail};
use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};
use lanescope_protocol::compare::Step;
use lanescope_protocol::compare::options::{Field, Value};

#[derive(Args)]
pub struct Transforms {
    /// One transform, or several with commas between them.
    #[arg(value_parser = names(), required = true, num_args = 1, value_delimiter = ',', action = ArgAction::Set)]
    transform: Vec<String>,
}

fn names() -> PossibleValuesParser {
    PossibleValuesParser::new(
        Step::offered().iter().map(|step| PossibleValue::new(step.name()).help(step.describe())),
    )
}

/// Every transform that is offered, with the options that the flags give it.
pub struct TransformOptions(Vec<Step>);

impl TransformOptions {
    pub fn steps(&self, Transforms { transform: names }: &Transforms) -> Result<Vec<Step>> {
        for (step, mut default) in self.0.iter().zip(Step::offered()) {
            if *step != default && !names.iter().any(|name| name == step.name()) {
                let flags: Vec<_> =
                    default.options().iter().map(|field| format!("--{}", field.flag)).collect();
                bail!("{} are options of {}", flags.join(", "), step.name());
            }
        }
        Ok(names.iter().filter_map(|name| self.0.iter().find(|step| step.name() == name)).cloned().collect())
    }
}

impl Args for TransformOptions {
    fn augment_args(mut command: Command) -> Command {
        for mut step in Step::offered() {
            let heading = step.name();
            command = command.args(step.options().into_iter().map(|field| flag(field).help_heading(heading)));
        }
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for TransformOptions {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut steps = Step::offered();
        for field in steps.iter_mut().flat_map(Step::options) {
            read_flag(field, matches);
        }
        Ok(Self(steps))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

/// `field` holds its default, here and below.
fn flag(field: Field<'_>) -> Arg {
    let flag = Arg::new(field.flag).long(field.flag).help(field.help);
    match field.value {
        Value::Switch(_) => flag.action(ArgAction::SetTrue),
        Value::Count { unit, .. } => flag.value_name(unit).value_parser(value_parser!(u32)),
        Value::OneOf { choices, chosen, .. } => {
            let words = choices.iter().map(|choice| match choice.help {
                Some(help) => PossibleValue::new(choice.word).help(help),
                None => PossibleValue::new(choice.word),
            });
            flag.value_name("CHOICE")
                .value_parser(PossibleValuesParser::new(words))
                .default_value(choices[chosen].word)
        }
    }
}

fn read_flag(field: Field<'_>, matches: &ArgMatches) {
    match field.value {
        Value::Switch(is_on) => {
            if matches.get_flag(field.flag) {
                *is_on = !*is_on;
            }
        }
        Value::Count { count, .. } => *count = matches.get_one(field.flag).copied().or(*count),
        Value::OneOf { choices, chosen, mut choose } => {
            let word = matches.get_one::<String>(field.flag).map(String::as_str);
            choose(choices.iter().position(|choice| Some(choice.word) == word).unwrap_or(chosen));
        }
    }
}
