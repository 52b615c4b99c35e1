//! Compares the builds of two folders. Each file is imported once for its names and again for its
//! comparison, so that only a few are in memory at once.

use std::collections::BTreeMap;

use anyhow::Result;
use lanescope_engine::Input;
use lanescope_engine::names::Pattern;
use lanescope_engine::pairing::{self, Identity, Pair};
use lanescope_engine::render::{Located, located};
use lanescope_protocol::check::Unreadable;
use lanescope_protocol::{Diagnostic, Settings};
use rayon::prelude::*;

use crate::arguments;
use crate::collection::{Collection, Member};
use crate::selection::no_such_function;

/// The functions of the old or the new builds.
pub struct Side {
    members: Vec<Member>,
    functions: Vec<Function>,
    pub diagnostics: Vec<Located>,
    /// Whether some of its code cannot be read.
    pub is_unusable: bool,
}

struct Function {
    member: usize,
    /// In its input.
    index: usize,
    name: String,
    processor: Option<&'static str>,
}

impl Side {
    /// Prints what cannot be read, and the diagnostics.
    pub fn survey(collection: Collection, settings: &Settings) -> Self {
        let Collection { members, unreadable, .. } = collection;
        arguments::print_unreadable(&unreadable);
        let survey = |(member, own): (usize, &Member)| match own.clone().import(settings) {
            Ok(input) => {
                let functions = input.function_names().enumerate().map(|(index, name)| Function {
                    member,
                    index,
                    name: name.into(),
                    processor: input.processor(index),
                });
                (functions.collect(), input.diagnostics().to_vec())
            }
            Err(Unreadable { reason, .. }) => (Vec::new(), vec![Diagnostic::about_input(reason)]),
        };
        let surveys: Vec<(Vec<Function>, Vec<Diagnostic>)> =
            members.par_iter().enumerate().map(survey).collect();
        let is_unusable = !unreadable.is_empty() || surveys.iter().any(|(found, _)| found.is_empty());
        let (mut functions, mut diagnostics) = (Vec::new(), Vec::new());
        for (member, (found, own)) in members.iter().zip(surveys) {
            arguments::print_diagnostics_of(&member.build.path, &own);
            diagnostics.extend(located(&member.build.path, &own));
            functions.extend(found);
        }
        Self { members, functions, diagnostics, is_unusable }
    }

    pub fn is_empty(&self) -> bool {
        self.functions.is_empty()
    }

    fn identities(&self) -> Vec<Identity<'_>> {
        let identities = self.functions.iter().map(|function| {
            let Member { build, relative, .. } = &self.members[function.member];
            let (name, processor) = (&function.name, function.processor);
            Identity { name, processor, folder: "", path: relative, traits: &build.traits }
        });
        identities.collect()
    }
}

/// An old and a new build, with the pairs of their functions.
pub struct Builds<'a> {
    pub inputs: [&'a Input; 2],
    pub paths: [&'a str; 2],
    pub labels: [&'a str; 2],
    pub pairs: &'a [Pair],
}

/// The pairs of functions that fall to two builds.
#[derive(Default)]
struct Share {
    /// Among all the pairs.
    positions: Vec<usize>,
    /// Within the two inputs.
    pairs: Vec<Pair>,
}

/// Calls `compare` for each two builds that have functions in common, and for each build that has
/// functions which the other side lacks. The results, one for each pair, come in the new side's order.
pub fn compare<T: Send>(
    sides: &[Side; 2],
    function: Option<&str>,
    settings: &Settings,
    compare: impl Fn(Builds<'_>) -> Result<Vec<T>> + Sync,
) -> Result<Vec<T>> {
    let mut pairs = pairing::pair(&sides[0].identities(), &sides[1].identities());
    let function_of = |pair: &Pair, side: usize| pair[side].map(|index| &sides[side].functions[index]);
    if let Some(name) = function {
        let names = pairs
            .iter()
            .filter_map(|pair| Some(function_of(pair, 1).or(function_of(pair, 0))?.name.as_str()));
        let chosen = Pattern::new(name).select(names.clone());
        if chosen.is_empty() {
            return Err(no_such_function(name, names).into());
        }
        pairs = chosen.into_iter().map(|position| pairs[position]).collect();
    }
    let mut by_builds: BTreeMap<Pair, Share> = BTreeMap::new();
    for (position, pair) in pairs.iter().enumerate() {
        let functions = [0, 1].map(|side| function_of(pair, side));
        let Share { positions, pairs } = by_builds.entry(functions.map(|own| Some(own?.member))).or_default();
        positions.push(position);
        pairs.push(functions.map(|own| Some(own?.index)));
    }
    let compare_two = |(members, Share { positions, pairs }): (Pair, Share)| {
        let members = [0, 1].map(|side| members[side].map(|index| &sides[side].members[index]));
        let open = |side: usize| match members[side] {
            Some(member) => member.clone().import(settings).map_err(arguments::cannot_read),
            None => Ok(Input::open(String::new(), settings)),
        };
        let inputs = [&open(0)?, &open(1)?];
        let is_present =
            |pair: &Pair| (0..2).all(|side| pair[side] < Some(inputs[side].function_names().len()));
        anyhow::ensure!(pairs.iter().all(is_present), "a file changed while it was being read");
        let paths = members.map(|member| member.map_or("", |member| &member.build.path));
        let labels = members.map(|member| member.map_or("", |member| &member.build.label));
        let results = compare(Builds { inputs, paths, labels, pairs: &pairs })?;
        Ok(positions.into_iter().zip(results).collect::<Vec<_>>())
    };
    let results: Result<Vec<_>> = by_builds.into_par_iter().map(compare_two).collect();
    let mut results: Vec<(usize, T)> = results?.into_iter().flatten().collect();
    results.sort_by_key(|(position, _)| *position);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}
