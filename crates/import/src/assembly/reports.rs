//! The figures that compilers report: remarks, metadata, kernel descriptors, symbols and comments.
//! They are read line by line, because people paste a few lines of them as often as the whole.

use std::ops::Range;

use lanescope_ir::{Arrange, Figure, Stated};
use lanescope_target::{Processor, Target};
use rustc_hash::FxHashMap;

use super::columns::vgprs_under_register_table;
use super::descriptor::{Granules, RULING};
use super::integer;
use super::listing::{split_word, unquoted};
use super::remarks::Remarks;
use super::split::Piece;
use crate::diagnostic::{Diagnostics, Severity};
use crate::lines::Line;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Style {
    #[default]
    Comment,
    Symbol,
    Descriptor,
    Metadata,
    Remark,
    /// Mesa's statistics.
    Shader,
}

const KEYS: [(Style, &str, Figure); 28] = {
    use {Figure::*, Style::*};
    [
        (Comment, "NumVgprs", Vgprs),
        (Comment, "NumAgprs", Agprs),
        (Comment, "TotalNumVgprs", TotalVgprs),
        (Comment, "TotalNumSgprs", Sgprs),
        (Comment, "NumSgprs", Sgprs),
        (Comment, "NumVGPRsForWavesPerEU", AllocatedVgprs),
        (Comment, "ScratchSize", ScratchBytes),
        (Comment, "LDSByteSize", LdsBytes),
        (Comment, "Occupancy", Occupancy),
        (Symbol, "num_vgpr", Vgprs),
        (Symbol, "num_agpr", Agprs),
        (Symbol, "numbered_sgpr", NumberedSgprs),
        (Symbol, "private_seg_size", FrameBytes),
        (Symbol, "uses_vcc", UsesVcc),
        (Symbol, "uses_flat_scratch", UsesFlatScratch),
        (Symbol, "has_dyn_sized_stack", DynamicStack),
        (Symbol, "has_recursion", Recursion),
        (Metadata, ".agpr_count:", Agprs),
        (Metadata, ".vgpr_count:", TotalVgprs),
        (Metadata, ".sgpr_count:", Sgprs),
        (Metadata, ".vgpr_spill_count:", VgprSpills),
        (Metadata, ".sgpr_spill_count:", SgprSpills),
        (Metadata, ".group_segment_fixed_size:", LdsBytes),
        (Metadata, ".private_segment_fixed_size:", ScratchBytes),
        (Metadata, ".max_flat_workgroup_size:", LargestWorkGroup),
        (Metadata, ".wavefront_size:", WaveSize),
        (Metadata, ".workgroup_processor_mode:", PairsComputeUnits),
        (Metadata, ".uses_dynamic_stack:", DynamicStack),
    ]
};

fn figure(style: Style, key: &str) -> Option<Figure> {
    KEYS.iter().find(|entry| entry.0 == style && entry.1 == key).map(|entry| entry.2)
}

/// `.vgpr_count`, as opposed to a label such as `.LBB0_1`.
pub(super) fn is_metadata_key(word: &str) -> bool {
    word.strip_prefix('.').is_some_and(|key| key.starts_with(char::is_lowercase))
}

/// `f.num_vgpr`, or another of the symbols in which llc gives a function's figures.
pub(super) fn is_resource_symbol(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, key)| figure(Style::Symbol, key).is_some())
}

/// Whether a line is enough to take the input for a report.
pub(super) fn is_telling(text: &str) -> bool {
    let (key, _) = text.trim_start_matches([';', '-', ' ']).split_once([' ', '\t']).unwrap_or_default();
    let is_count = |figure| {
        matches!(figure, Figure::Vgprs | Figure::TotalVgprs | Figure::AllocatedVgprs | Figure::Sgprs)
    };
    let keys = [(Style::Metadata, key), (Style::Comment, key.trim_end_matches(':'))];
    keys.into_iter().any(|(style, key)| figure(style, key).is_some_and(is_count))
}

/// A count or a flag.
pub(super) fn number(value: &str) -> Option<u32> {
    match value {
        "true" | "True" => Some(1),
        "false" | "False" => Some(0),
        _ => integer(value).and_then(|number| u32::try_from(number).ok()),
    }
}

/// All that is reported of one function.
#[derive(Clone, Default)]
pub(super) struct Record<'a> {
    pub name: Option<&'a str>,
    pub style: Style,
    pub lines: Range<u32>,
    pub stated: Stated,
    /// Whether it is an amdhsa kernel, and whether it is any kind of entry function.
    pub is_kernel: bool,
    pub is_entry: bool,
    /// Whether a diagnostic casts doubt on its figures.
    pub is_doubtful: bool,
    /// The target of the command that a build log shows for it.
    pub target: Option<Target>,
    /// Where its code starts, if that is how the two are matched.
    pub code_line: Option<u32>,
    pub granules: Granules,
    /// Those of its figures that the descriptor gave and nothing may replace.
    ruling: Stated,
    /// The styles of the records that were merged into it.
    absorbed: Vec<Style>,
}

#[derive(Default)]
pub(super) struct Reports<'a> {
    records: Vec<Record<'a>>,
    remarks: Remarks<'a>,
    /// The latest `.name` at each column: a kernel's arguments have names too, further in.
    names: FxHashMap<usize, &'a str>,
    column: usize,
    /// How many factors of `.reqd_workgroup_size` are still to come.
    factors_left: u32,
    /// PAL's metadata has the same keys for other figures.
    in_pal_metadata: bool,
    /// Set from the argument that shows it, until the kernel's own keys begin.
    takes_lds_size: bool,
}

impl<'a> Reports<'a> {
    pub fn new_record(&mut self, style: Style, line: Line<'a>) -> &mut Record<'a> {
        let position = self.records.len();
        self.records.push(Record::new(style, line));
        &mut self.records[position]
    }

    /// The last record, or a new one if that is of another style.
    pub fn open_record(&mut self, style: Style, line: Line<'a>) -> &mut Record<'a> {
        if self.records.last().is_none_or(|last| last.style != style) {
            return self.new_record(style, line);
        }
        let last = self.records.len() - 1;
        self.records[last].lines.end = line.number + 1;
        &mut self.records[last]
    }

    /// The open record of this style, or a new one if it already has `figure`.
    pub fn record(&mut self, style: Style, line: Line<'a>, figure: Figure) -> &mut Record<'a> {
        if self.records.last().is_some_and(|last| last.stated.get(figure).is_some()) {
            return self.new_record(style, line);
        }
        self.open_record(style, line)
    }

    /// Returns false for a value that is no number, such as an expression over callees.
    fn state(&mut self, style: Style, line: Line<'a>, figure: Figure, value: &str) -> bool {
        let record = self.record(style, line, figure);
        record.is_entry |= figure == Figure::Occupancy;
        number(value).inspect(|number| record.stated.set(figure, *number, line.number)).is_some()
    }

    /// `words` is a comment without its marker.
    pub fn comment(&mut self, line: Line<'a>, words: &'a str) {
        if words == "Kernel info:" || words == "Function info:" {
            self.new_record(Style::Comment, line).is_entry = words.starts_with('K');
        } else if let Some((key, value)) = words.split_once(':')
            && let Some(figure) = figure(Style::Comment, key)
        {
            self.state(Style::Comment, line, figure, value.split_ascii_whitespace().next().unwrap_or(""));
        }
    }

    /// Takes a line that is no instruction, split after its first word. Returns whether it was a report's.
    pub fn line(
        &mut self,
        line: Line<'a>,
        word: &'a str,
        rest: &'a str,
        diagnostics: &mut Diagnostics,
    ) -> bool {
        match word {
            "amdpal.pipelines:" | "amdhsa.kernels:" => self.in_pal_metadata = word.starts_with("amdpal"),
            ".set" => _ = self.symbol(line, rest),
            "-" => {
                let (word, rest) = split_word(rest);
                self.metadata(line, word, rest, diagnostics);
            }
            _ if word.strip_suffix(':').is_some_and(is_metadata_key) => {
                self.metadata(line, word, rest, diagnostics)
            }
            _ if word.starts_with("amdhsa.") => {}
            "Maximum" => {
                let Some(count) = vgprs_under_register_table(line.text) else { return false };
                self.new_record(Style::Comment, line);
                self.state(Style::Comment, line, Figure::Vgprs, count);
            }
            // A remark starts with its file, which may be `./k.hip`.
            _ if word.starts_with('.') && !word.contains(['/', '\\']) => return false,
            _ => return self.remarks.line(line, diagnostics),
        }
        true
    }

    /// Reads `f.num_vgpr, 12`.
    fn symbol(&mut self, line: Line<'a>, assignment: &'a str) -> Option<()> {
        let (symbol, value) = assignment.split_once(", ")?;
        let (name, key) = unquoted(symbol).rsplit_once('.')?;
        let (name, figure) = (name.strip_prefix(".L").unwrap_or(name), figure(Style::Symbol, key)?);
        if self.records.last().is_none_or(|last| last.style != Style::Symbol || last.name != Some(name)) {
            self.new_record(Style::Symbol, line).name = Some(name);
        }
        // A caller's stack is `own+max(callees)`, and its flag `or(own, callees)`.
        let own = if value.starts_with("or(1") { "1" } else { value.split('+').next()? };
        self.state(Style::Symbol, line, figure, own).then_some(())
    }

    fn metadata(&mut self, line: Line<'a>, key: &'a str, value: &'a str, diagnostics: &mut Diagnostics) {
        let column = line.indent as usize + (key.as_ptr() as usize - line.text.as_ptr() as usize);
        if self.in_pal_metadata {
            return;
        }
        if key == ".reqd_workgroup_size:" {
            self.factors_left = 3;
            self.state(Style::Metadata, line, Figure::ExactWorkGroup, "1");
            value.split(['[', ',', ']']).for_each(|factor| self.work_group_factor(line, factor.trim_ascii()));
        } else if key == ".value_kind:" {
            self.takes_lds_size |= value == "hidden_dynamic_lds_size";
        } else if key == ".name:" {
            self.names.insert(column, unquoted(value));
        } else if let Some(figure) = figure(Style::Metadata, key) {
            if !self.state(Style::Metadata, line, figure, value) {
                diagnostics.about_line(Severity::Warning, line, "expected a number; this figure is left out");
            }
            if std::mem::take(&mut self.takes_lds_size) {
                self.state(Style::Metadata, line, Figure::DynamicLds, "1");
            }
            self.column = column;
            self.adopt_name();
        } else {
            self.work_group_factor(line, key);
        }
    }

    fn adopt_name(&mut self) {
        if let Some(record) = self.records.last_mut().filter(|record| record.style == Style::Metadata) {
            record.name = self.names.remove(&self.column).or(record.name);
        }
    }

    fn work_group_factor(&mut self, line: Line<'a>, factor: &str) {
        let Some((factor, record)) =
            factor.parse::<u32>().ok().filter(|_| self.factors_left > 0).zip(self.records.last_mut())
        else {
            return;
        };
        self.factors_left -= 1;
        let product = record.stated.get(Figure::ExactWorkGroup).unwrap_or(1).saturating_mul(factor);
        record.stated.set(Figure::ExactWorkGroup, product, line.number);
    }

    /// Gathers the records of each function: by name, or else by following its code.
    pub fn finish(
        mut self,
        shaders: Vec<Record<'a>>,
        pieces: &[Piece<'a, '_>],
        processor: Option<Processor>,
        diagnostics: &mut Diagnostics,
    ) -> Gathered<'a> {
        self.adopt_name();
        self.records.extend(self.remarks.finish(diagnostics).into_iter().chain(shaders));
        self.records.arrange_by_key(|record| record.lines.start);
        for record in self.records.iter_mut().filter(|record| record.style == Style::Descriptor) {
            record.apply_granules(processor);
            for figure in RULING {
                if let Some((value, line)) = record.stated.with_line(figure) {
                    record.ruling.set(figure, value, line);
                }
            }
        }
        let mut by_name: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (position, piece) in pieces.iter().enumerate() {
            by_name.entry(piece.name.unwrap_or("").trim_start_matches(".L")).or_default().push(position);
        }
        let mut gathered = Gathered { of_pieces: vec![None; pieces.len()], alone: Vec::new() };
        let mut alone_by_name: FxHashMap<&str, usize> = FxHashMap::default();
        for record in
            self.records.into_iter().filter(|record| !record.stated.is_empty() || record.is_doubtful)
        {
            let before = pieces.partition_point(|piece| piece.first_line < record.lines.start);
            let nearest =
                |named: &Vec<usize>| named[named.partition_point(|piece| *piece < before).saturating_sub(1)];
            let piece = match record.name {
                _ if record.style == Style::Shader => record
                    .code_line
                    .and_then(|line| pieces.binary_search_by_key(&line, |piece| piece.first_line).ok()),
                Some(name) => by_name.get(name).map(nearest).or_else(|| {
                    // A demangled or missing label hides the name, but these come straight after the code.
                    let follows_code = matches!(record.style, Style::Symbol | Style::Descriptor);
                    let is_hidden =
                        |piece: &usize| pieces[*piece].name.is_none_or(|name| name.ends_with(')'));
                    before.checked_sub(1).filter(|piece| follows_code && is_hidden(piece))
                }),
                None => before.checked_sub(1),
            };
            let earlier = record
                .name
                .map_or(gathered.alone.len().checked_sub(1), |name| alone_by_name.get(name).copied());
            // The same name twice in one style is the same function built for two processors.
            match (piece, earlier.filter(|earlier| !gathered.alone[*earlier].has_style(record.style))) {
                (Some(piece), _) => gathered.of_pieces[piece].get_or_insert_default().absorb(record),
                (None, Some(earlier)) => gathered.alone[earlier].absorb(record),
                (None, None) => {
                    alone_by_name.extend(record.name.map(|name| (name, gathered.alone.len())));
                    gathered.alone.push(record);
                }
            }
        }
        gathered
    }
}

impl Record<'_> {
    pub fn new(style: Style, line: Line<'_>) -> Self {
        let is_kernel = matches!(style, Style::Descriptor | Style::Metadata);
        let is_entry = is_kernel || matches!(style, Style::Remark | Style::Shader);
        Self { style, lines: line.number..line.number + 1, is_kernel, is_entry, ..Self::default() }
    }

    fn has_style(&self, style: Style) -> bool {
        self.style == style || self.absorbed.contains(&style)
    }

    fn absorb(&mut self, later: Self) {
        self.ruling.extend(&later.ruling);
        self.stated.extend(&later.stated);
        self.stated.extend(&self.ruling);
        self.is_kernel |= later.is_kernel;
        self.is_entry |= later.is_entry;
        self.lines.end = later.lines.end;
        self.is_doubtful |= later.is_doubtful;
        self.target = self.target.or(later.target);
        self.absorbed.push(later.style);
    }
}

pub(super) struct Gathered<'a> {
    /// By position among the pieces.
    pub of_pieces: Vec<Option<Record<'a>>>,
    /// Those of functions whose code is not in the input.
    pub alone: Vec<Record<'a>>,
}
