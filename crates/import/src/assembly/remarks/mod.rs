//! `-Rpass-analysis=kernel-resource-usage` remarks, in a log that several compilers may write at once.
//!
//! A figure goes to a kernel whose source location was printed and awaits a message, and among those to
//! the one that is due to print it: the keys come in a fixed order. A location that was cut to pieces may
//! be any kernel's. Where two kernels are equally due, as template instances in parallel builds can be,
//! they are tied, and a figure that may be either's is left out of both unless they agree on it.

mod commands;
mod pieces;
mod ties;

use std::collections::VecDeque;

use lanescope_ir::Figure;

use super::reports::{Record, Style, number};
use crate::diagnostic::{Diagnostics, Severity, quoted};
use crate::lines::Line;
use commands::Commands;
use pieces::{Key, Piece, pieces, place_ending};
use ties::Tie;

/// More compilers than this do not run at once. It bounds the cost of a log whose remarks never finish.
const MOST_UNFINISHED: usize = 256;
/// A place that waits longer than this for its message belonged to another kind of remark.
const LONGEST_WAIT_IN_LINES: u32 = 200;
/// Stands for a place that is not known.
const ANYWHERE: &str = "";

const ADVICE: &str = "keep each compiler's output together, as make -O does";

/// Whether a line gives a register count.
pub(super) fn is_telling(text: &str) -> bool {
    let is_count = |piece: &Piece<'_>| matches!(piece, Piece::Figure(key, _) if matches!(key.figure(), Figure::Vgprs | Figure::Sgprs));
    text.contains("GPRs:") && pieces(text).iter().any(is_count)
}

struct Kernel<'a> {
    place: &'a str,
    first_line: Line<'a>,
    last_key: Option<Key>,
    /// How many messages of the log came before its latest.
    last_message: usize,
    /// The keys that came with this place, while no other waited.
    placed_keys: Vec<Key>,
    /// A bit for each step of which it has the figure that is always printed.
    steps: u8,
    record: Record<'a>,
}

impl Kernel<'_> {
    fn step(&self) -> u8 {
        self.last_key.map_or(0, Key::step)
    }
}

#[derive(Default)]
pub(super) struct Remarks<'a> {
    kernels: Vec<Kernel<'a>>,
    /// The kernels that may have more to print, oldest first.
    unfinished: VecDeque<usize>,
    /// The places whose message has not come yet, each with its line.
    waiting: VecDeque<(&'a str, u32)>,
    /// Whether any line so far has held more or less than one remark.
    is_spliced: bool,
    ties: Vec<Tie<'a>>,
    messages: usize,
    commands: Commands<'a>,
}

impl<'a> Remarks<'a> {
    /// Returns whether the line holds a remark, or part of one.
    pub fn line(&mut self, line: Line<'a>, diagnostics: &mut Diagnostics) -> bool {
        self.commands.consider(line.text);
        let pieces = pieces(line.text);
        let count = |is_kind: fn(&Piece<'_>) -> bool| pieces.iter().filter(|piece| is_kind(piece)).count();
        let places = count(|piece| matches!(piece, Piece::Place(_)));
        let severities = count(|piece| matches!(piece, Piece::Severity));
        let messages = pieces.len() - places - severities;
        if messages == 0 {
            // A remark of another kind goes on to a message of its own.
            let awaits_message = line.text.ends_with(':') || line.text.ends_with("remark");
            if places + severities == 0
                || !(awaits_message || severities > 1 || line.text.contains("resource-usage"))
            {
                return false;
            }
        }
        // clang's quote of the source can run into a place, and leave something that still looks like one.
        let is_in_quote =
            line.text.trim_start_matches(|next: char| next.is_ascii_digit() || next == ' ').starts_with('|');
        if !self.is_spliced
            && (places.max(severities).max(messages) > 1 || severities > messages || is_in_quote)
        {
            self.is_spliced = true;
            let message =
                format!("remarks are spliced from here on, and are pieced together by their order; {ADVICE}");
            diagnostics.about_line(Severity::Note, line, message);
        }
        self.waiting.retain(|(_, since)| since + LONGEST_WAIT_IN_LINES >= line.number);
        // A line that is one whole remark does not answer for the places before it.
        let is_whole = (places, severities, messages) == (1, 1, 1)
            && !matches!(pieces[2], Piece::Place(_) | Piece::Severity);
        let earlier = is_whole.then(|| std::mem::take(&mut self.waiting));
        for _ in places..severities {
            keep_latest(&mut self.waiting, (ANYWHERE, line.number));
        }
        for piece in pieces {
            match piece {
                Piece::Place(place) => {
                    keep_latest(&mut self.waiting, (if is_in_quote { ANYWHERE } else { place }, line.number));
                    continue;
                }
                Piece::Severity => continue,
                Piece::Name(name) => self.name(line, name, diagnostics),
                Piece::Figure(key, value) => self.figure(line, key, value, diagnostics),
            }
            self.messages += 1;
        }
        self.waiting.extend(earlier.into_iter().flatten());
        true
    }

    fn name(&mut self, line: Line<'a>, name: &'a str, diagnostics: &mut Diagnostics) {
        let place = self.only_waiting_place();
        if place.is_none() {
            // It is not known which of them this message ends the wait of.
            self.waiting.iter_mut().for_each(|(place, _)| *place = ANYWHERE);
        }
        self.waiting.pop_back();
        let kernel = self.start_kernel(line, place.unwrap_or(ANYWHERE));
        let record = &mut self.kernels[kernel].record;
        record.name = Some(name);
        if place_ending(name).is_some() {
            record.is_doubtful = true;
            diagnostics.at(
                Severity::Warning,
                line,
                name,
                format!("another remark runs into this name; {ADVICE}"),
            );
        }
    }

    fn only_waiting_place(&self) -> Option<&'a str> {
        let (place, _) = *self.waiting.back()?;
        (place != ANYWHERE && self.waiting.iter().all(|(other, _)| *other == place)).then_some(place)
    }

    fn start_kernel(&mut self, line: Line<'a>, place: &'a str) -> usize {
        let record = Record::new(Style::Remark, line);
        self.kernels.push(Kernel {
            place,
            first_line: line,
            last_key: None,
            last_message: self.messages,
            placed_keys: Vec::new(),
            steps: 0,
            record,
        });
        keep_latest(&mut self.unfinished, self.kernels.len() - 1);
        self.kernels.len() - 1
    }

    fn stop_waiting(&mut self, place: &str) {
        let latest =
            |is_wanted: &dyn Fn(&str) -> bool| self.waiting.iter().rposition(|(other, _)| is_wanted(other));
        let position = latest(&|other| other == place).or_else(|| latest(&|other| may_be_same(place, other)));
        self.waiting.remove(position.unwrap_or(self.waiting.len().saturating_sub(1)));
    }

    fn figure(&mut self, line: Line<'a>, key: Key, value: &'a str, diagnostics: &mut Diagnostics) {
        let mut due = self.kernels_due(key);
        let taker = due.pop().unwrap_or_else(|| {
            // Its kernel may have taken another's figure instead, from a line that looked whole.
            let has_just_taken =
                |kernel: &usize| self.is_spliced && self.kernels[*kernel].last_key == Some(key);
            due = self.unfinished.iter().copied().filter(has_just_taken).collect();
            self.kernel_out_of_turn(line, key)
        });
        let message = self.messages;
        if let Some(place) = self.only_waiting_place() {
            let kernel = &mut self.kernels[taker];
            if !kernel.record.is_doubtful && !may_be_same(kernel.place, place) {
                kernel.record.is_doubtful = true;
                let message = format!("this goes to a kernel that has another source location; {ADVICE}");
                diagnostics.about_line(Severity::Warning, line, message);
            }
            if kernel.last_key.is_none() && due.is_empty() {
                kernel.place = place;
            }
            kernel.placed_keys.extend((kernel.place == place).then_some(key));
        }
        self.ties.extend(due.into_iter().map(|rival| Tie { taker, rival, key, message, line }));
        self.stop_waiting(self.kernels[taker].place);
        if key.is_last() {
            self.unfinished.retain(|kernel| *kernel != taker);
        }
        let kernel = &mut self.kernels[taker];
        (kernel.last_key, kernel.last_message) = (kernel.last_key.max(Some(key)), message);
        kernel.steps |= u8::from(key.is_always_printed()) << key.step();
        kernel.record.lines.end = line.number + 1;
        match number(value) {
            Some(number) => kernel.record.stated.set(key.figure(), number, line.number),
            None => {
                let message =
                    "the compiler gave no number here, as when it depends on a callee; the metadata has it";
                diagnostics.at(Severity::Warning, line, value, message);
            }
        }
    }

    /// The kernels that are nearest to printing `key`, among those that the waiting places allow.
    fn kernels_due(&self, key: Key) -> Vec<usize> {
        let is_awaited = |kernel: &Kernel<'_>| {
            self.waiting.is_empty() || self.waiting.iter().any(|(place, _)| may_be_same(kernel.place, place))
        };
        let among = |is_allowed: &dyn Fn(&Kernel<'_>) -> bool| -> Vec<usize> {
            let may_print = |kernel: &Kernel<'_>| kernel.last_key < Some(key) && is_allowed(kernel);
            self.unfinished.iter().copied().filter(|kernel| may_print(&self.kernels[*kernel])).collect()
        };
        let mut due = among(&is_awaited);
        let is_exact =
            |kernel: &usize| self.waiting.iter().any(|(place, _)| *place == self.kernels[*kernel].place);
        if !due.iter().any(is_exact) {
            // Pieces of two places can make up a third, for a figure or for the name before it.
            let has_only_a_name = |kernel: &Kernel<'_>| kernel.last_key.is_none() && key.step() == 1;
            due = among(&|kernel| self.is_spliced || is_awaited(kernel) || has_only_a_name(kernel));
        }
        if self.is_spliced && self.only_waiting_place().is_none() {
            // Nothing shows that this is the figure of a kernel that would have to skip others for it.
            due.retain(|kernel| self.kernels[*kernel].step() + 1 >= key.step());
        }
        let furthest = due.iter().map(|kernel| self.kernels[*kernel].step()).max();
        due.retain(|kernel| Some(self.kernels[*kernel].step()) == furthest);
        due
    }

    /// An excerpt may have its lines in any order, and may lack the name.
    fn kernel_out_of_turn(&mut self, line: Line<'a>, key: Key) -> usize {
        let place = self.only_waiting_place().unwrap_or(ANYWHERE);
        match self.kernels.last() {
            Some(last) if last.place == place && last.record.stated.get(key.figure()).is_none() => {
                self.kernels.len() - 1
            }
            _ => self.start_kernel(line, place),
        }
    }

    pub fn finish(mut self, diagnostics: &mut Diagnostics) -> Vec<Record<'a>> {
        let all_steps = self.kernels.iter().fold(0, |steps, kernel| steps | kernel.steps);
        let is_spliced = self.is_spliced;
        let has_lost_figures = |kernel: &Kernel<'_>| is_spliced && kernel.steps != all_steps;
        // A rival that printed nothing more had already finished.
        self.ties.retain(|tie| {
            let rival = &self.kernels[tie.rival];
            rival.last_message > tie.message || has_lost_figures(rival)
        });
        ties::settle(&self.ties, &mut self.kernels, diagnostics);
        let has_names = self.kernels.iter().any(|kernel| kernel.record.name.is_some());
        let has_places = self.kernels.iter().any(|kernel| kernel.place != ANYWHERE);
        let mut lacks_target = false;
        for kernel in &mut self.kernels {
            let is_short = has_lost_figures(kernel);
            let Kernel { place, first_line, last_key, record, .. } = kernel;
            record.target = self.commands.target_at(place);
            lacks_target |= record.target.is_none();
            let message = match record.name {
                None if has_names => "no `Function Name` remark goes with these figures".into(),
                Some(name) if last_key.is_none() => format!("no figures go with {}", quoted(name)),
                _ if is_short => format!("some of this kernel's figures are lost in spliced lines; {ADVICE}"),
                _ if is_spliced && has_places && *place == ANYWHERE => {
                    format!("spliced lines hide whose figures these are; {ADVICE}")
                }
                _ => continue,
            };
            record.is_doubtful = true;
            diagnostics.about_line(Severity::Warning, *first_line, message);
        }
        if lacks_target && self.commands.names_several() {
            let message = "the log builds for several processors, and its remarks do not say which is whose";
            diagnostics.about_input(Severity::Note, message.into());
        }
        self.kernels.into_iter().map(|kernel| kernel.record).collect()
    }
}

/// Other output may run into the start of a place, and every place ends in [`ANYWHERE`].
fn may_be_same(one: &str, other: &str) -> bool {
    one.ends_with(other) || other.ends_with(one)
}

fn keep_latest<T>(queue: &mut VecDeque<T>, latest: T) {
    if queue.len() == MOST_UNFINISHED {
        queue.pop_front();
    }
    queue.push_back(latest);
}
