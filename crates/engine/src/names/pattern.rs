//! What `--function` takes.

use super::demangle::Mangled;
use super::shorten::{ELLIPSIS, without_namespaces};

/// A name as it is spelt, a demangled name, or a part of either. White space does not count, and `…`
/// stands for anything, so that a shortened title finds its function.
#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    squeezed: String,
}

/// How well a name fits a pattern. Of several names, only those that fit best are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Part,
    /// All of it but its namespaces.
    Unqualified,
    /// The demangled name, with or without its return type and parameters.
    Whole,
    Spelt,
}

impl Pattern {
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), squeezed: squeezed(text) }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// `name` is as the input spells it.
    pub fn fit(&self, name: &str) -> Option<Fit> {
        if name == self.text {
            return Some(Fit::Spelt);
        }
        let forms = match Mangled::parse(name) {
            Some(mangled) => vec![mangled.whole(), mangled.with_parameters(), mangled.bare()],
            None => vec![],
        };
        let fits =
            forms.iter().flatten().map(String::as_str).chain([name]).map(|form| self.fit_of_form(form));
        fits.max().flatten()
    }

    /// The positions of the names that fit best.
    pub fn select<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Vec<usize> {
        let names: Vec<&str> = names.into_iter().collect();
        let spelt: Vec<usize> = (0..names.len()).filter(|index| names[*index] == self.text).collect();
        if !spelt.is_empty() {
            return spelt;
        }
        let fits: Vec<Option<Fit>> = names.iter().map(|name| self.fit(name)).collect();
        let Some(best) = fits.iter().copied().max().flatten() else { return Vec::new() };
        (0..names.len()).filter(|index| fits[*index] == Some(best)).collect()
    }

    fn fit_of_form(&self, form: &str) -> Option<Fit> {
        let (whole, unqualified) = (squeezed(form), squeezed(&without_namespaces(form)));
        if whole == self.squeezed {
            Some(Fit::Whole)
        } else if unqualified == self.squeezed {
            Some(Fit::Unqualified)
        } else {
            (self.is_part_of(&whole) || self.is_part_of(&unqualified)).then_some(Fit::Part)
        }
    }

    fn is_part_of(&self, text: &str) -> bool {
        let mut pieces = self.squeezed.split(ELLIPSIS);
        let rest = pieces.try_fold(text, |rest, piece| rest.split_once(piece).map(|(_, after)| after));
        // An empty pattern is an unset variable in a script, and no wish for every function.
        rest.is_some() && !self.squeezed.is_empty()
    }
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}
