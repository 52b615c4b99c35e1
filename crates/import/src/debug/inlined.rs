//! The inlined calls that assembly's DWARF sections describe.
//!
//! Those sections are read by the comments that llc puts on them. Their addresses are labels, which
//! only an assembler could turn into the bytes that a DWARF library needs.

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::table::DEEPEST_CHAIN;
use crate::lines::Lines;

#[derive(Clone, Copy, Default)]
pub(super) struct Call {
    /// As `.file` numbers it.
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

/// One for each file that was joined into the input, in order.
pub(super) struct Inlined(Vec<Unit>);

#[derive(Default)]
struct Unit {
    /// Where its `.debug_info` starts, which is after its code.
    offset: u32,
    /// A call comes before those inside it.
    calls: Vec<Call>,
    /// By the label that starts a run of code: the label that ends it, and its call.
    runs: FxHashMap<String, Vec<(String, usize)>>,
}

/// The calls that a reader of one function is inside.
pub(super) struct OpenCalls<'a> {
    unit: Option<&'a Unit>,
    /// In order of call, each with the label that ends it.
    open: Vec<(usize, &'a str)>,
}

impl Inlined {
    pub fn new(source: &str) -> Self {
        let is_section = |offset: &usize| source[..*offset].trim_ascii_end().ends_with(".section");
        let starts: Vec<usize> =
            memmem::find_iter(source.as_bytes(), ".debug_info,").filter(is_section).collect();
        let ends = starts.iter().skip(1).copied().chain([source.len()]);
        Self(
            starts
                .iter()
                .zip(ends)
                .map(|(start, end)| Unit::read(&source[*start..end], *start as u32))
                .collect(),
        )
    }
}

impl Unit {
    fn read(text: &str, offset: u32) -> Self {
        let (mut unit, lists) = (Self { offset, ..Self::default() }, range_lists(text));
        let mut is_call = false;
        for (operand, comment) in data_lines(text).filter_map(|(_, data)| data) {
            if comment.starts_with("Abbrev [") {
                is_call = comment.ends_with("DW_TAG_inlined_subroutine");
                unit.calls.extend(is_call.then(Call::default));
            }
            let position = unit.calls.len().saturating_sub(1);
            let Some(call) = unit.calls.last_mut().filter(|_| is_call) else { continue };
            let mut add_run = |start: &str, end: &str| {
                unit.runs.entry(start.into()).or_default().push((end.into(), position))
            };
            match comment {
                "DW_AT_call_file" => call.file = operand.parse().unwrap_or(0),
                "DW_AT_call_line" => call.line = operand.parse().unwrap_or(0),
                "DW_AT_call_column" => call.column = operand.parse().unwrap_or(0),
                "DW_AT_high_pc" => {
                    operand.split_once('-').into_iter().for_each(|(end, start)| add_run(start, end))
                }
                "DW_AT_ranges" => {
                    // DWARF 5 has the list's number, which is that of its label too.
                    let number = operand.strip_prefix(".Ldebug_ranges").unwrap_or(operand);
                    for run in lists.get(number).into_iter().flat_map(|labels| labels.chunks_exact(2)) {
                        add_run(run[0], run[1]);
                    }
                }
                _ => {}
            }
        }
        unit
    }
}

/// Each line, with the operand and the comment of one that gives data.
fn data_lines(text: &str) -> impl Iterator<Item = (&str, Option<(&str, &str)>)> {
    let mut lines = Lines::new(text);
    std::iter::from_fn(move || lines.next_if(|_| true)).map(|line| {
        let (code, comment) = line.text.split_once(';').unwrap_or((line.text, ""));
        let operand = code.split_once([' ', '\t']).map(|(_, operand)| operand.trim_ascii());
        (line.text, operand.map(|operand| (operand, comment.trim_ascii())))
    })
}

/// By the number of each `.Ldebug_ranges` label: the labels that start and end its runs, in turn.
fn range_lists(text: &str) -> FxHashMap<&str, Vec<&str>> {
    let (mut lists, mut number, mut is_base) = (FxHashMap::<&str, Vec<&str>>::default(), None, false);
    for (line, data) in data_lines(text) {
        let Some((operand, comment)) = data.filter(|_| !line.starts_with(".section")) else {
            number = line.strip_prefix(".Ldebug_ranges").and_then(|rest| rest.strip_suffix(':'));
            continue;
        };
        // In DWARF 4, an entry of −1 is followed by the base of the next.
        let follows_base = std::mem::replace(&mut is_base, operand == "-1");
        let Some(number) = number.filter(|_| operand.starts_with(".L") && !follows_base) else { continue };
        let (label, base) = operand.split_once('-').unwrap_or((operand, ""));
        let labels = lists.entry(number).or_default();
        labels.extend((comment == "length").then_some(base));
        labels.push(label);
    }
    lists
}

impl<'a> OpenCalls<'a> {
    pub fn new(inlined: Option<&'a Inlined>, offset: u32) -> Self {
        let units = inlined.map_or(&[][..], |inlined| &inlined.0);
        Self { unit: units.get(units.partition_point(|unit| unit.offset < offset)), open: Vec::new() }
    }

    /// Returns whether the line is a label at which a call starts or ends.
    pub fn pass(&mut self, line: &str) -> bool {
        let Some((unit, label)) = self.unit.zip(line.strip_suffix(':')) else { return false };
        let (before, starting) = (self.open.len(), unit.runs.get(label).map_or(&[][..], Vec::as_slice));
        self.open.extend(starting.iter().map(|(end, call)| (*call, end.as_str())));
        self.open.retain(|(_, end)| *end != label);
        self.open.sort_unstable();
        self.open.truncate(DEEPEST_CHAIN);
        !starting.is_empty() || self.open.len() != before
    }

    pub fn outermost_first(&self) -> impl Iterator<Item = Call> {
        self.open.iter().filter_map(|(call, _)| Some(self.unit?.calls[*call]))
    }
}
