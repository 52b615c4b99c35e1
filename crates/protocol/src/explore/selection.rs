//! How a link, a lesson or a click names a value.
//!
//! A virtual register is named as it is written. A physical register holds many values in turn, so
//! `v[4:7]@120` names the one first written at line 120. A register alone, `v12` or `$vgpr12`, stands
//! for whatever it holds.

use super::{Bank, Profile, Seat};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Selection<'a> {
    pub name: &'a str,
    /// Zero for an input of the function.
    pub line: Option<u32>,
}

impl<'a> Selection<'a> {
    pub fn parse(text: &'a str) -> Self {
        let located = text.rsplit_once('@').and_then(|(name, line)| Some((name, line.parse().ok()?)));
        located.map_or(Self { name: text, line: None }, |(name, line)| Self { name, line: Some(line) })
    }

    pub fn id(self) -> String {
        self.line.map_or_else(|| self.name.into(), |line| format!("{}@{line}", self.name))
    }

    /// The first physical register in the name, and whether it is the only one.
    fn first_register(self) -> Option<((Bank, u32), bool)> {
        let name = self.name.trim_start_matches('$');
        let bank = Bank::ALL.into_iter().find(|bank| name.starts_with(bank.letter()))?;
        let number = name[1..].trim_start_matches("gpr").trim_start_matches('[');
        let digits = number.bytes().take_while(u8::is_ascii_digit).count();
        Some(((bank, number[..digits].parse().ok()?), digits == number.len()))
    }

    pub fn register(self) -> Option<(Bank, u32)> {
        self.first_register().map(|(register, _)| register)
    }

    /// The register that it stands for whole, if it is one register and no particular value.
    pub fn whole_register(self) -> Option<(Bank, u32)> {
        self.first_register()
            .filter(|(_, is_alone)| *is_alone && self.line.is_none())
            .map(|(register, _)| register)
    }
}

impl Profile {
    pub fn selection(&self, value: usize) -> Selection<'_> {
        Selection { name: self.name(value), line: self.values[value].first_line() }
    }

    /// Whether `selection` is this value, its name, or a register that holds it at some time.
    pub fn is_named(&self, value: usize, selection: Selection<'_>) -> bool {
        let own = self.selection(value);
        let holds = |register| self.seats_of(value).iter().any(|seat| seat.register() == register);
        own == selection
            || (selection.line.is_none() && own.name == selection.name)
            || selection.whole_register().is_some_and(holds)
    }

    /// The value that `register` holds at `instant` or, failing that, nearest to it.
    pub fn value_in(&self, register: (Bank, u32), instant: u32) -> Option<usize> {
        let distance =
            |seat: &Seat| seat.start.saturating_sub(instant).max((instant + 1).saturating_sub(seat.end));
        let seats = (0..self.values.len())
            .flat_map(|value| self.seats_of(value).iter().map(move |seat| (value, seat)));
        seats
            .filter(|(_, seat)| seat.register() == register)
            .min_by_key(|(_, seat)| distance(seat))
            .map(|(value, _)| value)
    }

    /// The value that is meant. After an edit has moved its line, that is what its register holds there.
    /// `cursor` is a point.
    pub fn find(&self, selection: Selection<'_>, cursor: u32) -> Option<usize> {
        (0..self.values.len()).find(|value| self.selection(*value) == selection).or_else(|| {
            let point = selection.line.map_or(cursor, |line| self.point_at_line(line));
            self.value_in(selection.register()?, 2 * point + 1)
        })
    }
}
