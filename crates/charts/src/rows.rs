//! Which values the timeline shows, in what order, and where.

use std::cmp::Reverse;

use lanescope_protocol::explore::{Bank, Profile, RowOrder, Selection, State, ValueFilter};
use lanescope_protocol::{lanes, wording};

pub const VALUE_HEIGHT: f64 = 18.0;
pub const LANE_HEIGHT: f64 = 14.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row {
    /// An index into the profile's values.
    pub value: usize,
    /// The register or half that this row shows, under an opened value. `None` for the value's own row.
    pub lanes: Option<u64>,
    pub opened: bool,
    /// Set for the first value of each source line, where they are grouped so.
    pub starts_group: bool,
    pub top: f64,
}

impl Row {
    pub fn bottom(&self) -> f64 {
        self.top + if self.lanes.is_some() { LANE_HEIGHT } else { VALUE_HEIGHT }
    }

    /// `%5`, or `sub2`, or `sub2.lo16`. In assembly, `v[4:7]` or `v6`.
    pub fn label(&self, profile: &Profile) -> String {
        let Some(mask) = self.lanes else { return wording::register(profile.name(self.value)) };
        let (selection, dword) = (profile.selection(self.value), mask.trailing_zeros() / 2);
        let register = match selection.register().filter(|_| !selection.name.starts_with('$')) {
            Some((bank, first)) => format!("{}{}", bank.letter(), first + dword),
            None => format!("sub{dword}"),
        };
        let half = if mask & lanes::LO16 != 0 { "lo16" } else { "hi16" };
        match (
            mask.count_ones() == 1 && profile.values[self.value].lanes != 1,
            profile.values[self.value].size() > 1,
        ) {
            (true, true) => format!("{register}.{half}"),
            (true, false) => half.into(),
            (false, true) => register,
            (false, false) => "whole".into(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows {
    pub rows: Vec<Row>,
    /// How many values passed the filter.
    pub values: usize,
}

impl Rows {
    /// `peak` and `cursor` are points.
    pub fn new(profile: &Profile, state: &State, peak: u32, cursor: u32) -> Self {
        let matching_opcodes = matching_opcodes(profile, &state.filter.search);
        let passes = |value: &usize| passes_filter(profile, *value, &state.filter, &matching_opcodes, cursor);
        let mut values: Vec<usize> = (0..profile.values.len()).filter(passes).collect();
        values.sort_by_cached_key(|value| sort_key(profile, *value, state.order, peak));

        let mut rows = Self { rows: Vec::with_capacity(values.len()), values: values.len() };
        let mut group = None;
        for value in values {
            let line = profile.source.of_values.get(value).filter(|_| state.order == RowOrder::Source);
            let starts_group = std::mem::replace(&mut group, line) != line;
            let opened = state.opened.iter().any(|name| profile.is_named(value, Selection::parse(name)));
            let parts = if opened { parts(profile, value) } else { Vec::new() };
            for lanes in std::iter::once(None).chain(parts.into_iter().map(Some)) {
                rows.rows.push(Row { value, lanes, opened, starts_group, top: rows.height() });
            }
        }
        rows
    }

    pub fn height(&self) -> f64 {
        self.rows.last().map_or(0.0, Row::bottom)
    }

    /// The rows that reach into a band.
    pub fn between(&self, top: f64, bottom: f64) -> &[Row] {
        let rest = &self.rows[self.rows.partition_point(|row| row.bottom() <= top)..];
        &rest[..rest.partition_point(|row| row.top <= bottom)]
    }

    pub fn at(&self, y: f64) -> Option<&Row> {
        self.between(y, y).first()
    }

    pub fn of_value(&self, value: usize) -> Option<&Row> {
        self.rows.iter().find(|row| row.value == value)
    }

    /// The value after `from`, or before it. With no `from`, the first.
    pub fn neighbour(&self, from: Option<usize>, forwards: bool) -> Option<usize> {
        let Some(position) = from.and_then(|value| self.rows.iter().position(|row| row.value == value))
        else {
            return self.rows.first().map(|row| row.value);
        };
        let other = |row: &&Row| Some(row.value) != from;
        let found =
            if forwards { self.rows[position..].iter().find(other) } else { self.rows[..position].last() };
        found.map(|row| row.value)
    }
}

fn matching_opcodes(profile: &Profile, search: &str) -> Vec<bool> {
    let wanted = search.trim().to_ascii_uppercase();
    profile.opcodes.iter().map(|opcode| opcode.to_ascii_uppercase().contains(&wanted)).collect()
}

fn passes_filter(
    profile: &Profile,
    value: usize,
    filter: &ValueFilter,
    matching_opcodes: &[bool],
    cursor: u32,
) -> bool {
    let (data, search) = (&profile.values[value], filter.search.trim());
    // A number alone means a register, though many opcodes have numbers in them.
    let may_be_opcode = || search.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    let written_by_match = || {
        let mut defs =
            profile.touches_of(value).iter().filter(|touch| touch.written != 0 && touch.spill == 0);
        defs.any(|def| matching_opcodes[profile.points[def.point as usize].opcode as usize])
    };
    let is_named = || {
        let selection = Selection::parse(search);
        let is_exact =
            selection.whole_register().is_some() && data.first_line().is_some() || selection.line.is_some();
        if is_exact { profile.is_named(value, selection) } else { profile.name(value).contains(search) }
    };
    filter.bank.is_none_or(|bank| bank == data.bank())
        && data.size() >= filter.least_size
        && data.length >= filter.least_length
        && filter.origin.is_none_or(|origin| {
            profile
                .segments_of(value)
                .iter()
                .any(|segment| segment.origins(u64::MAX).any(|own| own == origin))
        })
        && (!filter.live_at_cursor || profile.lanes_at_point(value, cursor) != 0)
        && (search.is_empty()
            || is_named()
            || profile.source.variable(value) == Some(search)
            || (may_be_opcode() && written_by_match()))
}

fn sort_key(profile: &Profile, value: usize, order: RowOrder, peak: u32) -> impl Ord + use<> {
    let data = &profile.values[value];
    let line = profile.source.line_of_value(value).filter(|_| order == RowOrder::Source);
    let group = line.map(|line| (line.held, Reverse(profile.source.of_values[value])));
    let rank = match order {
        RowOrder::Peak | RowOrder::Source => match lanes::dwords(profile.lanes_at_point(value, peak)) {
            0 => 0,
            cost if data.bank() == Bank::Sgpr => cost,
            cost => 32 + cost,
        },
        RowOrder::Start => 0,
        RowOrder::Size => data.size(),
        RowOrder::Length => data.length,
        RowOrder::Bank => u32::MAX - data.bank,
        RowOrder::Origin => u32::MAX - profile.origin(value) as u32,
    };
    (Reverse((group, rank)), profile.segments_of(value)[0].start)
}

/// A mask for each register of the value, or for each half where the halves ever differ.
fn parts(profile: &Profile, value: usize) -> Vec<u64> {
    let touched = profile.touches_of(value).iter().flat_map(|touch| [touch.read, touch.written]);
    let masks = profile.segments_of(value).iter().map(|segment| segment.lanes).chain(touched);
    let uneven = masks.fold(0, |uneven, mask| uneven | (mask ^ mask >> 1) & lanes::HI16);
    let own = profile.values[value].lanes;
    let registers = (0..profile.values[value].size()).map(lanes::of_dword);
    let parts = registers.flat_map(|register| {
        if uneven & register != 0 { [register & lanes::LO16, register & lanes::HI16] } else { [register, 0] }
    });
    parts.map(|part| part & own).filter(|part| *part != 0).collect()
}
