//! The logs of Mesa's radeonsi and RADV drivers: each shader's disassembly and statistics, among its IR.

use lanescope_ir::Figure;

use super::listing::{Item, split_comment, starts_instruction};
use super::reports::{Record, Style};
use crate::diagnostic::{Diagnostics, Severity};
use crate::lines::Line;
use crate::shape::leading_number;
use crate::target::TargetChoice;

const NIR_HEADING: &str = "shader: MESA_SHADER_";
const STATISTICS_HEADING: &str = "*** SHADER STATS ***";
/// shader-db and OpenGL's debug output have all the statistics on the line that this starts.
const STATISTICS_LINE: &str = "Shader Stats: ";
/// Each opens text in which a line may look like an instruction, as ACO's IR does.
const IR_HEADINGS: [&str; 5] =
    [NIR_HEADING, "SHADER KEY", "ACO shader stage:", "After Instruction Selection:", "After RA:"];

/// How a title starts, and NIR's name for that stage.
const STAGES: [(&str, &str); 8] = [
    ("Vertex Shader", "VERTEX"),
    ("Tessellation Control Shader", "TESS_CTRL"),
    ("Tessellation Evaluation Shader", "TESS_EVAL"),
    ("Geometry Shader", "GEOMETRY"),
    ("Pixel Shader", "FRAGMENT"),
    ("Compute Shader", "COMPUTE"),
    ("Mesh Shader", "MESH"),
    ("Task Shader", "TASK"),
];

/// radeonsi's spelling, and RADV's where it differs. Scratch is for a whole wave.
const KEYS: [(&str, Figure); 12] = [
    ("SGPRS:", Figure::Sgprs),
    ("SGPRs:", Figure::Sgprs),
    ("VGPRS:", Figure::Vgprs),
    ("VGPRs:", Figure::Vgprs),
    ("Spilled SGPRs:", Figure::SgprSpills),
    ("Spilled VGPRs:", Figure::VgprSpills),
    ("LDS:", Figure::LdsBytes),
    ("LDS size:", Figure::LdsBytes),
    ("Scratch:", Figure::ScratchBytes),
    ("Scratch size:", Figure::ScratchBytes),
    ("Max Waves:", Figure::Occupancy),
    ("Subgroups per SIMD:", Figure::Occupancy),
];

const LDS_BLOCK_BYTES: u32 = 512;
/// Where no unit is given, LDS is in blocks or rounded up to whole ones, so a smaller figure counts blocks.
const LEAST_LDS_BYTES: u32 = 256;
/// A pipeline's statistics follow the code of all its stages, of which there are no more than this.
const MOST_STAGES: usize = 8;

/// Whether a line shows that the input is Mesa's.
pub(super) fn is_telling(text: &str) -> bool {
    IR_HEADINGS.iter().any(|heading| text.starts_with(heading))
        || opens_statistics(text)
        || text.contains(STATISTICS_LINE)
}

fn opens_statistics(text: &str) -> bool {
    // An excerpt may lack the heading, and nothing else spells these in capitals.
    let count = text.strip_prefix("SGPRS: ").or_else(|| text.strip_prefix("VGPRS: "));
    text == STATISTICS_HEADING || count.is_some_and(|count| count.parse::<u32>().is_ok())
}

/// `Pixel Shader:`, or `Vertex Shader as ES`.
fn title(text: &str) -> Option<&str> {
    let title = text.strip_suffix(':').unwrap_or(text);
    let (_, role) = title.split_once(" Shader")?;
    let is_title = (role.is_empty() || role.starts_with(" as ")) && title.starts_with(char::is_uppercase);
    is_title.then_some(title)
}

/// radeonsi's `Shader main disassembly:`, and the same for a prolog or an epilog.
fn opens_part(text: &str) -> bool {
    text.starts_with("Shader ") && text.ends_with(" disassembly:")
}

/// Mesa prints each instruction's encoding as a comment, and IR has none.
fn is_disassembled(text: &str) -> bool {
    let (code, comment) = split_comment(text);
    let word = comment.trim_start_matches([';', ' ']).split(' ').next().unwrap_or("");
    starts_instruction(code) && word.len() == 8 && u32::from_str_radix(word, 16).is_ok()
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum State {
    #[default]
    Outside,
    Ir,
    Code,
    Statistics,
}

/// A shader whose code has been seen, and whose statistics have not.
struct Shader<'a> {
    title: Option<&'a str>,
    line: u32,
    wave_size: Option<u32>,
}

#[derive(Default)]
pub(super) struct Mesa<'a> {
    state: State,
    title: Option<&'a str>,
    /// The stage and name of each NIR listing that no shader has followed yet.
    sources: Vec<(&'a str, Option<&'a str>)>,
    shaders: Vec<Shader<'a>>,
    records: Vec<Record<'a>>,
    /// The line of each record's scratch size, by its position among them.
    scratch_lines: Vec<(usize, Line<'a>)>,
}

type Items<'a> = Vec<(Line<'a>, Item<'a>)>;

impl<'a> Mesa<'a> {
    /// Whether lines must come here even if they look like instructions.
    #[inline]
    pub fn is_reading(&self) -> bool {
        self.state != State::Outside
    }

    /// Returns whether the line is dealt with. Those of a disassembly are not.
    pub fn line(&mut self, line: Line<'a>, items: &mut Items<'a>) -> bool {
        let text = line.text;
        if IR_HEADINGS.iter().any(|heading| text.starts_with(heading)) {
            self.enter(State::Ir, line, items);
            self.sources.extend(text.strip_prefix(NIR_HEADING).map(|stage| (stage, None)));
        } else if let Some(title) = title(text) {
            // Prose can look like a title, so one outside a log changes nothing else.
            if self.state == State::Code {
                self.enter(State::Outside, line, items);
            }
            self.title = Some(title);
        } else if opens_part(text) && self.state == State::Code {
            items.push((line, Item::NextPart));
        } else if opens_part(text) || text == "disasm:" || text == "Shader Disassembly Begin" {
            self.start_shader(line, items);
        } else if text == "*** SHADER CONFIG ***" || text == "Shader Disassembly End" {
            self.enter(State::Ir, line, items);
        } else if let Some((before, figures)) = text.split_once(STATISTICS_LINE) {
            self.statistics_line(line, before, figures, items);
        } else if text == STATISTICS_HEADING {
            self.start_statistics(line, items);
        } else if opens_statistics(text) && !self.awaits(text) {
            self.start_statistics(line, items);
            self.statistic(line, text);
        } else {
            return self.within(line, items);
        }
        true
    }

    /// Takes a line that is no heading.
    fn within(&mut self, line: Line<'a>, items: &mut Items<'a>) -> bool {
        let text = line.text;
        match self.state {
            State::Outside => return false,
            State::Code => {
                self.note_wave_size(text);
                // ACO prints a run of one instruction once, and a repeat keeps nothing else live.
                return text.starts_with("(then repeated ");
            }
            State::Ir if is_disassembled(text) => {
                self.start_shader(line, items);
                return false;
            }
            State::Ir => {
                if let Some((name, (_, slot @ None))) =
                    text.strip_prefix("name: ").zip(self.sources.last_mut())
                {
                    *slot = Some(name);
                }
            }
            State::Statistics if text.contains(": ") && !starts_instruction(text) => {
                self.statistic(line, text)
            }
            State::Statistics => {
                self.state = State::Outside;
                return false;
            }
        }
        true
    }

    fn enter(&mut self, state: State, line: Line<'a>, items: &mut Items<'a>) {
        if std::mem::replace(&mut self.state, state) == State::Code {
            items.push((line, Item::Close));
        }
    }

    fn start_shader(&mut self, line: Line<'a>, items: &mut Items<'a>) {
        self.enter(State::Code, line, items);
        let title = self.title.take();
        items.push((line, Item::Start(self.name_of(title))));
        self.shaders.push(Shader { title, line: line.number, wave_size: None });
    }

    /// NIR's name, if only one listing can be this shader's, or else the title.
    fn name_of(&mut self, title: Option<&'a str>) -> Option<&'a str> {
        let stage = STAGES.iter().find(|(start, _)| title.is_some_and(|title| title.starts_with(start)));
        let is_of_stage = |source: &mut (&str, _)| stage.is_some_and(|(_, stage)| source.0 == *stage);
        let mut names: Vec<_> = self.sources.extract_if(.., is_of_stage).map(|(_, name)| name).collect();
        names.dedup();
        if let [Some(name)] = names[..] { Some(name) } else { title }
    }

    /// Wave64 code may name half of a mask too, but wave32 code never names the whole.
    fn note_wave_size(&mut self, text: &str) {
        let Some(shader) = self.shaders.last_mut().filter(|shader| shader.wave_size != Some(64)) else {
            return;
        };
        for word in text.split([' ', ',']) {
            match word {
                "exec" | "vcc" => shader.wave_size = Some(64),
                "exec_lo" | "vcc_lo" => shader.wave_size = shader.wave_size.or(Some(32)),
                _ => {}
            }
        }
    }

    fn start_statistics(&mut self, line: Line<'a>, items: &mut Items<'a>) {
        self.enter(State::Statistics, line, items);
        let title = self.title.take();
        let fits = |shader: &Shader<'_>| title.is_none() || shader.title.is_none() || shader.title == title;
        let recent = self.shaders.len().saturating_sub(MOST_STAGES)..self.shaders.len();
        let shader = recent.rev().find(|at| fits(&self.shaders[*at])).map(|at| self.shaders.remove(at));
        let mut record = Record::new(Style::Shader, line);
        match shader {
            Some(shader) => {
                record.code_line = Some(shader.line);
                shader.wave_size.inspect(|size| record.stated.set(Figure::WaveSize, *size, shader.line));
            }
            None => record.name = self.name_of(title),
        }
        self.records.push(record);
    }

    /// Reads `a.shader_test - Shader Stats: SGPRS: 16 VGPRS: 4 … (VS, W64)`.
    fn statistics_line(&mut self, line: Line<'a>, before: &'a str, figures: &'a str, items: &mut Items<'a>) {
        self.start_statistics(line, items);
        let mut start = 0;
        for (colon, _) in figures.match_indices(": ") {
            let end = figures[colon + 2..].find(' ').map_or(figures.len(), |blank| colon + 2 + blank);
            self.statistic(line, figures.get(start..end).unwrap_or("").trim_ascii());
            start = end;
        }
        self.state = State::Outside;
        let Some(record) = self.records.last_mut() else { return };
        let stage = figures.rsplit_once('(').and_then(|(_, stage)| stage.split_once(", W"));
        record.name = before.strip_suffix(" - ").or(record.name).or(stage.map(|(stage, _)| stage));
        if let Some((size @ (32 | 64), _)) = stage.and_then(|(_, size)| leading_number(size)) {
            record.stated.set(Figure::WaveSize, size, line.number);
        }
    }

    /// Whether the open statistics have yet to give the figure on this line.
    fn awaits(&self, text: &str) -> bool {
        let open = self.records.last().filter(|_| self.state == State::Statistics);
        open.zip(figure_in(text)).is_some_and(|(record, (figure, _))| record.stated.get(figure).is_none())
    }

    fn statistic(&mut self, line: Line<'a>, text: &str) {
        let position = self.records.len().saturating_sub(1);
        let Some((record, (figure, value))) = self.records.last_mut().zip(figure_in(text)) else { return };
        let Some((mut value, unit)) = leading_number(value) else { return };
        let is_in_blocks = match unit.trim_ascii() {
            "" => text.starts_with("LDS:") && value < LEAST_LDS_BYTES,
            unit => unit == "blocks",
        };
        if is_in_blocks {
            value = value.saturating_mul(LDS_BLOCK_BYTES);
        }
        if figure == Figure::ScratchBytes && value > 0 {
            self.scratch_lines.push((position, line));
        }
        record.stated.set(figure, value, line.number);
        record.lines.end = line.number + 1;
    }

    /// The statistics of each shader, with scratch shared out among the lanes of a wave.
    pub fn finish(mut self, choice: TargetChoice, diagnostics: &mut Diagnostics) -> Vec<Record<'a>> {
        let only_size = choice.processor.and_then(|processor| match processor.wave_sizes() {
            [size] => Some(*size),
            _ => None,
        });
        for (position, line) in self.scratch_lines {
            let record = &mut self.records[position];
            let lanes = choice.wave_size.or(record.stated.get(Figure::WaveSize)).or(only_size);
            if lanes.is_none() {
                record.is_doubtful = true;
                let message = "this is for a whole wave, whose size is not given, so 32 lanes are assumed; \
                               choose the wave size";
                diagnostics.about_line(Severity::Warning, line, message);
            }
            let bytes = record.stated.get(Figure::ScratchBytes).unwrap_or(0);
            record.stated.set(Figure::ScratchBytes, bytes.div_ceil(lanes.unwrap_or(32).max(1)), line.number);
        }
        self.records
    }
}

fn figure_in(text: &str) -> Option<(Figure, &str)> {
    KEYS.iter().find_map(|(key, figure)| Some((*figure, text.strip_prefix(key)?.trim_ascii_start())))
}
