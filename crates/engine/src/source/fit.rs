//! Whether a text is the one that was compiled.

use lanescope_ir::locations::{File, FrameData};
use lanescope_protocol::source::{Doubt, file_name};
use md5::{Digest, Md5};

use super::text::plain;
use crate::Analysis;

/// These statements give their values the names of other lines' variables.
const COMPOUND: [&str; 7] = ["for", "while", "if", "elif", "else", "with", "def"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fit {
    /// By its checksum, or by the variables that its lines assign.
    Confirmed,
    Possible,
    Doubtful(Doubt),
}

impl Fit {
    pub fn doubt(self) -> Option<Doubt> {
        if let Self::Doubtful(doubt) = self { Some(doubt) } else { None }
    }
}

impl Analysis<'_> {
    pub(super) fn fit(&self, file: File, text: &str) -> Fit {
        let Some(locations) = self.source_lines().map(|lines| &lines.locations) else { return Fit::Possible };
        let unix = plain(text);
        if let Some(stated) = locations.files[file].md5 {
            // A checkout may have changed the ends of its lines.
            let spellings = [text, &unix, &unix.replace('\n', "\r\n"), &format!("\u{feff}{unix}")];
            let fits =
                spellings.iter().any(|spelling| u128::from_be_bytes(Md5::digest(spelling).into()) == stated);
            return if fits { Fit::Confirmed } else { Fit::Doubtful(Doubt::Checksum) };
        }
        let lines: Vec<&str> = unix.lines().collect();
        let frames = locations.frames.values().filter(|frame| frame.file == file && frame.line > 0);
        let lacks = frames.clone().filter_map(|frame| Some((frame.line, lack_of_code(&lines, frame)?)));
        if let Some((_, doubt)) = lacks.min_by_key(|(line, _)| *line) {
            return Fit::Doubtful(doubt);
        }

        let (name, starts) = (file_name(&locations.files[file].path), statement_starts(&lines));
        let checks = frames.filter_map(|frame| {
            let (variable, position) = (self.input.variable_at(name, frame.line)?, frame.line as usize - 1);
            Some((assigns(&lines[starts[position]..=position].join(" "), variable)?, frame.line))
        });
        match checks.min() {
            None => Fit::Possible,
            Some((true, _)) => Fit::Confirmed,
            Some((false, line)) => Fit::Doubtful(Doubt::OtherVariable { line }),
        }
    }
}

fn lack_of_code(lines: &[&str], &FrameData { line, column, .. }: &FrameData) -> Option<Doubt> {
    let Some(written) = lines.get(line as usize - 1) else { return Some(Doubt::MissingLine { line }) };
    let code = written.trim_ascii();
    if code.is_empty() || code.starts_with("//") || code.starts_with("# ") {
        return Some(Doubt::NoCodeThere { line, column: 0 });
    }
    (column as usize > written.len() + 1).then_some(Doubt::NoCodeThere { line, column })
}

/// For each line of Python, the position of the line on which its statement starts.
fn statement_starts(lines: &[&str]) -> Vec<usize> {
    let (mut start, mut open) = (0, 0_usize);
    let start_of = |(position, line): (usize, &&str)| {
        let (own, code) = (start, line.split('#').next().unwrap_or_default());
        open = (open + code.matches(['(', '[', '{']).count())
            .saturating_sub(code.matches([')', ']', '}']).count());
        if open == 0 && !code.ends_with('\\') {
            start = position + 1;
        }
        own
    };
    lines.iter().enumerate().map(start_of).collect()
}

/// `None` where the statement does not tell.
fn assigns(statement: &str, variable: &str) -> Option<bool> {
    fn words(text: &str) -> impl Iterator<Item = &str> {
        text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
    }
    if COMPOUND.contains(&words(statement).next()?) || statement.trim_start().starts_with('@') {
        return None;
    }
    // The name of a tuple's member goes on after a dot.
    let (name, targets) = (words(variable).next()?, statement.rsplit_once('=').unwrap_or_default().0);
    Some(words(targets).any(|word| word == name))
}
