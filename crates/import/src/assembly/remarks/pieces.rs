//! Cuts a line of a build log into the places and messages of remarks. Compilers that run at once write
//! these separately, so one line may hold several, of different kernels.

use lanescope_ir::Figure;

/// The keys in the order of printing, each with its step. Some compilers and processors leave out
/// a key that shares the step of the one before it.
const KEYS: [(&str, Figure, u8); 10] = [
    ("TotalSGPRs", Figure::Sgprs, 1),
    ("SGPRs", Figure::Sgprs, 1),
    ("VGPRs", Figure::Vgprs, 2),
    ("AGPRs", Figure::Agprs, 2),
    ("ScratchSize [bytes/lane]", Figure::ScratchBytes, 3),
    ("Dynamic Stack", Figure::DynamicStack, 3),
    ("Occupancy [waves/SIMD]", Figure::Occupancy, 4),
    ("SGPRs Spill", Figure::SgprSpills, 5),
    ("VGPRs Spill", Figure::VgprSpills, 6),
    ("LDS Size [bytes/block]", Figure::LdsBytes, 7),
];
const NAME_KEY: &str = "Function Name";
/// clang ends each message with its option. llc does not, so one of the others may run on from it.
const OPTION: &str = " [-R";
const RUN_ON: [&str; 4] = [": ", "  ", "<unknown>", "Function Name"];
const SEVERITY: &str = "remark";

/// One of a kernel's figures, ordered as they are printed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key(usize);

impl Key {
    pub fn figure(self) -> Figure {
        KEYS[self.0].1
    }

    pub fn step(self) -> u8 {
        KEYS[self.0].2
    }

    pub fn all() -> impl Iterator<Item = Self> {
        // The first row is another spelling of the second.
        (1..KEYS.len()).map(Self)
    }

    /// Whether every compiler prints it, for every function and processor.
    pub fn is_always_printed(self) -> bool {
        !matches!(self.figure(), Figure::Agprs | Figure::DynamicStack | Figure::LdsBytes)
    }

    pub fn is_last(self) -> bool {
        self.0 + 1 == KEYS.len()
    }
}

#[derive(Clone, Copy)]
pub(super) enum Piece<'a> {
    /// `file:line:column`
    Place(&'a str),
    /// The word `remark`, which comes just before or after a place.
    Severity,
    Name(&'a str),
    Figure(Key, &'a str),
}

pub(super) fn pieces(line: &str) -> Vec<Piece<'_>> {
    let mut found = Vec::new();
    // The text before `start` is in a piece, and that before `searched` has no colon of interest.
    let (mut start, mut searched) = (0, 0);
    while let Some(colon) = line[searched..].find(':').map(|offset| searched + offset) {
        let (before, after) = (&line[start..colon], line[colon + 1..].trim_ascii_start());
        let (piece, value) = if before.ends_with(NAME_KEY) {
            let name = up_to_message_end(after);
            (Some(Piece::Name(name)), name)
        } else if let Some(key) = key_ending(before) {
            let value = figure_value(after);
            (Some(Piece::Figure(key, value)), value)
        } else if let Some(place) = place_ending(before) {
            let is_other_message = ["warning:", "error:", "note:"].iter().any(|kind| after.starts_with(kind));
            ((!is_other_message).then_some(Piece::Place(place)), &after[..0])
        } else {
            searched = colon + 1;
            continue;
        };
        let gap = if let Some(Piece::Place(place)) = piece {
            &before[..before.len() - place.len()]
        } else {
            before
        };
        found.extend(gap.matches(SEVERITY).map(|_| Piece::Severity).chain(piece));
        start = line.len() - after.len() + value.len();
        searched = start;
    }
    found.extend(line[start..].matches(SEVERITY).map(|_| Piece::Severity));
    found
}

/// A key stands alone: `Spilled VGPRs` is not `VGPRs`.
fn key_ending(text: &str) -> Option<Key> {
    let stands_alone = |before: &str| {
        let trimmed = before.trim_ascii_end();
        trimmed.is_empty() || trimmed.ends_with([':', ']']) || before.ends_with("  ")
    };
    let row = KEYS.iter().position(|(key, ..)| text.strip_suffix(key).is_some_and(stands_alone))?;
    Some(Key(row.max(1)))
}

pub(super) fn place_ending(text: &str) -> Option<&str> {
    let without_number = |text| {
        let before = str::trim_end_matches(text, |digit: char| digit.is_ascii_digit());
        before.strip_suffix(':').filter(|_| before.len() < text.len())
    };
    let file = without_number(without_number(text)?)?;
    Some(&text[file.rfind([' ', '\t', ']']).map_or(0, |boundary| boundary + 1)..])
}

fn up_to_message_end(text: &str) -> &str {
    let end = RUN_ON.iter().chain([&OPTION]).filter_map(|end| text.find(end)).min();
    let (message, rest) = text.split_at(end.unwrap_or(text.len()));
    if rest.starts_with(OPTION) {
        return message;
    }
    let message = message.trim_end_matches([':', ' ']);
    let shorter = message.trim_end_matches(SEVERITY);
    if shorter.is_empty() || shorter.ends_with('_') { message } else { shorter }
}

/// A number or a flag, without any text that runs straight on from it; or else an expression.
fn figure_value(text: &str) -> &str {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let is_whole = digits > 0 && !text[digits..].starts_with(['+', '-', '*']);
    let flag = ["True", "False"].into_iter().find(|flag| text.starts_with(flag));
    let length = flag.map(str::len).or(is_whole.then_some(digits));
    length.map_or_else(|| up_to_message_end(text), |length| &text[..length])
}
