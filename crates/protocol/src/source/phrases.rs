//! Source lines in sentences.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::{SourceLine, SourcePlace, SourceReport};
use crate::wording::count;

const MOST_CITED: usize = 3;

pub const HOW_TO_GET_LINES: &str = "The input has no source lines. Compile with -gline-tables-only, or with -g for \
    variables' names too. Triton has them in its .amdgcn, unless TRITON_DISABLE_LINE_INFO is set.";

/// The words of a text that name a source line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Citation {
    pub words: String,
    pub place: SourcePlace,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Phrase {
    pub text: String,
    /// In the order of the text.
    pub citations: Vec<Citation>,
}

/// "64 from attn.py:19, 32 from :20". Each share has words that follow its figure. Those of one place add up.
pub fn largest_shares(shares: impl IntoIterator<Item = (SourcePlace, u32, &'static str)>) -> Option<Phrase> {
    let mut summed: Vec<(SourcePlace, u32, &str)> = Vec::new();
    for (place, figure, aside) in
        shares.into_iter().filter(|(place, figure, _)| place.line > 0 && *figure > 0)
    {
        match summed.iter_mut().find(|(own, ..)| *own == place) {
            Some((_, sum, _)) => *sum += figure,
            None => summed.push((place, figure, aside)),
        }
    }
    let mut phrase = Phrase::default();
    for _ in 0..MOST_CITED.min(summed.len()) {
        let largest = (0..summed.len()).min_by_key(|position| Reverse(summed[*position].1))?;
        let (place, figure, aside) = summed.remove(largest);
        let (separator, words) = match phrase.citations.last() {
            None => ("", place.to_string()),
            Some(last) if last.place.file == place.file => (", ", format!(":{}", place.line)),
            Some(_) => (", ", place.to_string()),
        };
        phrase.text += &format!("{separator}{figure}{aside} from {words}");
        phrase.citations.push(Citation { words, place });
    }
    (!phrase.citations.is_empty()).then_some(phrase)
}

/// "64 from attn.py:19, 22 in the loop from :24". Those with no line are named where they outweigh a line that is.
pub fn spill_shares(lines: &[SourceLine]) -> Option<Phrase> {
    let mut phrase = largest_shares(lines.iter().filter(|line| line.vgpr_spills > 0).map(|line| {
        let in_loops = line.in_loops();
        let aside = match (in_loops.vgpr_spills, in_loops.vgpr_reloads) {
            (spills, _) if spills == line.vgpr_spills => " in the loop",
            (_, reloads) if reloads >= line.vgpr_spills => " reloaded in the loop",
            _ => "",
        };
        (line.place(), line.vgpr_spills, aside)
    }))?;
    let (unplaced, last_cited) =
        (lines.first().filter(|none| none.line == 0)?, &phrase.citations.last()?.place);
    if lines.iter().any(|line| line.place() == *last_cited && line.vgpr_spills < unplaced.vgpr_spills) {
        phrase.text += &format!(", {} with no line", unplaced.vgpr_spills);
    }
    Some(phrase)
}

/// Says where each of two builds peaks, since a peak that has moved changes what every line holds there.
pub fn compared_peaks(reports: [&SourceReport; 2]) -> Option<String> {
    let [old, new] = reports
        .map(|report| Some(format!("{} at {}", report.most(|line| line.demand), report.peak.as_ref()?)));
    Some(format!("Holds is at each build's own peak of demand: {}, then {}.", old?, new?))
}

/// All that there is to say of a line, as clauses.
pub fn describe(line: &SourceLine) -> Vec<String> {
    let mut clauses = Vec::new();
    if line.held > 0 {
        let spilled = if line.held_spilled > 0 {
            format!(", {} of them spilled", line.held_spilled)
        } else {
            String::new()
        };
        clauses.push(format!("holds {} at the peak{spilled}", count(line.held, "vector register")));
    }
    for own in &line.by_loop_depth {
        let moves = [(own.vgpr_spills, "spill"), (own.vgpr_reloads, "reload")];
        let moves: Vec<String> = moves
            .into_iter()
            .filter(|(figure, _)| *figure > 0)
            .map(|(figure, noun)| count(figure, noun))
            .collect();
        let place = if own.loop_depth == 0 {
            "outside loops".into()
        } else {
            format!("at loop depth {}", own.loop_depth)
        };
        clauses.push(format!("{} {place}", moves.join(" and ")));
    }
    if let Some(longest) = line.lifetimes.first() {
        let across = if longest.spans_loop { ", all through a loop" } else { "" };
        clauses.push(format!("keeps {} until line {}{across}", longest.registers, longest.until));
    }
    if line.sgprs_held > 0 && line.held == 0 {
        clauses.push(format!("holds {} at their peak", count(line.sgprs_held, "SGPR")));
    }
    if line.sgpr_spills > 0 {
        clauses.push(format!("spills {}", count(line.sgpr_spills, "SGPR")));
    }
    clauses.push(match line.instructions {
        0 => "no instructions of its own".into(),
        some => count(some, "instruction"),
    });
    if line.inferred {
        clauses.push("~ includes values with no line that it is first to use".into());
    }
    clauses
}
