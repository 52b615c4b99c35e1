//! Finds the functions in an input: YAML documents, pass dumps, and bare code among prose.

use std::sync::Arc;

use lanescope_ir::{Arrange, Form, Function, Module, Span};
use lanescope_target::Processor;

use crate::attributes::AttributeList;
use crate::body::BodyReader;
use crate::diagnostic::{Diagnostics, Severity};
use crate::embedded_ir::EmbeddedIr;
use crate::header::LaunchKeys;
use crate::lines::{Line, Lines};
use crate::log::Banner;
use crate::peak_listing::{self, PeakListing};
use crate::target::{self, RunLine, TargetChoice};
use crate::{availability, foreign, shape, yaml};

pub(crate) fn read(source: &Arc<String>, choice: TargetChoice, diagnostics: &mut Diagnostics) -> Module {
    let mut scanner = Scanner {
        source,
        lines: Lines::new(source),
        choice,
        diagnostics,
        module: Module { source: source.clone(), ..Module::default() },
        ir: EmbeddedIr::default(),
        run_line: RunLine::default(),
        pass: None,
        first_ir_line: None,
        loose_code: Vec::new(),
        peak_listings: Vec::new(),
    };
    while let Some(line) = scanner.lines.peek() {
        scanner.top_level(line);
    }
    scanner.finish()
}

struct Scanner<'a, 'd> {
    source: &'a Arc<String>,
    lines: Lines<'a>,
    choice: TargetChoice,
    diagnostics: &'d mut Diagnostics,
    module: Module,
    ir: EmbeddedIr<'a>,
    run_line: RunLine<'a>,
    /// The pass that the latest banner names.
    pass: Option<String>,
    first_ir_line: Option<Line<'a>>,
    /// Runs of code outside any function. They are the input only if it has nothing else.
    loose_code: Vec<Vec<Line<'a>>>,
    /// Those that no dump of their function has followed.
    peak_listings: Vec<PeakListing<'a>>,
}

impl<'a> Scanner<'a, '_> {
    fn top_level(&mut self, line: Line<'a>) {
        let text = line.text;
        if yaml::opens_function(text) {
            return self.yaml_function(line);
        }
        if shape::is_code(text) {
            return self.loose_code();
        }
        if peak_listing::opens(text) {
            return self.peak_listings.push(PeakListing::take(&mut self.lines, line));
        }
        self.lines.advance();
        if let Some(title) = text.strip_prefix(shape::DUMP_START) {
            self.dump(line, title);
        } else if text.strip_prefix("---").is_some_and(|rest| rest.trim_ascii_start().starts_with('|')) {
            self.embedded_ir(line);
        } else if let Some((_, banner)) = text.split_once(Banner::START) {
            self.pass = Banner::parse(banner).map(|announced| announced.banner.pass);
        } else if text.starts_with(['#', ';']) && text.contains("RUN:") {
            self.run_line.consider(line);
        } else {
            if (text.starts_with("define ") && text.contains('@')) || shape::is_ir_instruction(text) {
                self.first_ir_line.get_or_insert(line);
            }
            self.ir.line(self.source, line);
        }
    }

    fn embedded_ir(&mut self, marker: Line<'a>) {
        let mut span = Span::locate(self.source, &marker.text[marker.text.len()..]);
        self.ir.forget_metadata();
        // `body:` alone is an IR label; the key has a value after it.
        let ends = |line: &Line<'_>| {
            line.is_marker()
                || (yaml::opens_function(line.text) && !line.text.contains(';') && line.text.contains(' '))
        };
        while let Some(line) = self.lines.next_if(|line| line.indent > marker.indent || !ends(line)) {
            self.ir.line(self.source, line);
            span.end = Span::locate(self.source, line.text).end;
            // Most of the IR is instructions, and nothing reads those.
            if self.lines.peek().is_some_and(|next| next.indent > marker.indent && next.text.starts_with('%'))
            {
                self.lines.skip_alike(self.source);
            }
        }
        self.first_ir_line.get_or_insert(marker);
        self.module.embedded_ir = Some(span);
    }

    fn reader(&self, first: Line<'a>, name: &str, form: Form) -> BodyReader<'a> {
        let lines = first.number..first.number;
        let function =
            Function { name: name.into(), form, source: self.source.clone(), lines, ..Function::default() };
        BodyReader::new(self.source, function)
    }

    fn yaml_function(&mut self, first: Line<'a>) {
        let mut reader = self.reader(first, "", Form::Yaml);
        if let Some(keys) = yaml::read(&mut self.lines, &mut reader, self.diagnostics) {
            self.add_with_keys(reader, self.lines.last_taken(), keys);
        } else if !reader.function.name.is_empty() && !reader.function.name.contains(' ') {
            let name = &reader.function.name;
            let (severity, message) = match self.lines.peek() {
                Some(_) => (Severity::Warning, format!("{name} has no `body:`")),
                None => (Severity::Error, format!("the input ends before the `body:` of {name}")),
            };
            self.diagnostics.about_line(severity, first, message);
        }
    }

    fn dump(&mut self, header: Line<'a>, title: &'a str) {
        let (name, properties) = title.rsplit_once(':').unwrap_or((title, ""));
        self.peak_listings.pop_if(|listing| listing.name.is_none_or(|listed| listed == name));
        let pass = self.pass.take();
        let mut reader = self.reader(header, name, Form::Dump { pass });
        reader.function.header.tracks_liveness = properties.contains("TracksLiveness");
        let within = |line: &Line<'_>| {
            let ends = line.text.starts_with(shape::DUMP_END) || line.text.starts_with(shape::DUMP_START);
            !ends && !line.is_marker() && !line.text.starts_with("*** ")
        };
        // Frame objects and function live-ins come before the first block.
        let in_preamble =
            |line: &Line<'_>| within(line) && shape::block_label(shape::without_columns(line.text)).is_none();
        while self.lines.next_if(in_preamble).is_some() {}
        while let Some(line) = self.lines.next_if(within) {
            reader.line(line, self.diagnostics);
        }
        if self.lines.next_if(|line| line.text.starts_with(shape::DUMP_END)).is_none() {
            reader.function.approximate = true;
            let message = format!("this dump has no `{}` line, so it may be cut short", shape::DUMP_END);
            self.diagnostics.about_line(Severity::Warning, header, message);
        }
        self.add(reader, self.lines.last_taken());
    }

    /// Collects code up to the next marker or function, less the prose that trails it.
    fn loose_code(&mut self) {
        let mut run: Vec<Line<'a>> = Vec::new();
        let mut kept = 0;
        let continues = |line: &Line<'_>| {
            let elision = line.text == "...";
            (elision || !line.is_marker())
                && !line.text.starts_with(shape::DUMP_START)
                && !yaml::opens_function(line.text)
        };
        while let Some(line) = self.lines.next_if(continues) {
            let touches_code =
                kept == run.len() && run.last().is_some_and(|last| last.number + 1 == line.number);
            run.push(line);
            if (touches_code && line.text != "...") || line.text == "}" || shape::is_code(line.text) {
                kept = run.len();
            }
        }
        run.truncate(kept);
        self.loose_code.push(run);
    }

    fn add(&mut self, reader: BodyReader<'a>, last_line: u32) {
        self.add_with_keys(reader, last_line, LaunchKeys::default());
    }

    fn add_with_keys(&mut self, mut reader: BodyReader<'a>, last_line: u32, keys: LaunchKeys) {
        let function = &mut reader.function;
        if function.name.is_empty() {
            function.name = unnamed(self.module.functions.len());
        }
        function.lines.end = last_line + 1;
        let attributes = self.ir.attributes_of(&function.name);
        function.header.attributes = attributes.as_ref().map(AttributeList::facts);
        function.header.alias_scopes = self.ir.alias_scopes();
        let triple = self.ir.triple.map(|(_, triple)| triple);
        target::resolve(function, attributes.as_ref(), keys, self.choice, triple, self.run_line);
        self.module.functions.extend(reader.finish(self.diagnostics));
    }

    fn finish(mut self) -> Module {
        for listing in std::mem::take(&mut self.peak_listings) {
            let mut reader = self.reader(listing.first, listing.name.unwrap_or(""), Form::Body);
            if let Some(last_line) = listing.read(&mut reader, self.diagnostics) {
                self.add(reader, last_line);
            }
        }
        self.module.functions.arrange_by_key(|function| function.lines.start);
        let has_functions = !self.module.functions.is_empty();
        for run in std::mem::take(&mut self.loose_code) {
            let (Some(&first), Some(last)) = (run.first(), run.last()) else { continue };
            if has_functions {
                self.diagnostics.about_line(
                    Severity::Note,
                    first,
                    "this code is outside every function, and is skipped",
                );
                continue;
            }
            let starts_at_entry =
                matches!(shape::block_label(shape::without_columns(first.text)), Some((0, _)));
            let mut reader =
                self.reader(first, "", if starts_at_entry { Form::Body } else { Form::Fragment });
            run.iter().for_each(|line| reader.line(*line, self.diagnostics));
            self.add(reader, last.number);
        }
        availability::warn_of_lacked(&self.module.functions, Processor::lacks_opcode, self.diagnostics);
        self.module.declarations = self.ir.declarations();
        self.module.code_object_version = self.ir.code_object_version();

        let only_ir =
            self.first_ir_line.filter(|_| self.module.functions.is_empty() && !self.diagnostics.has_errors());
        let triple = self.run_line.triple.or(self.ir.triple);
        if let Some(line) = only_ir {
            let triple = self.ir.triple.map(|(_, triple)| triple);
            let named = self
                .source
                .split_once("\"target-cpu\"=\"")
                .and_then(|(_, rest)| Processor::named(rest.split('"').next()?));
            let processor = self
                .choice
                .processor
                .or(named)
                .or(triple.and_then(Processor::of_triple))
                .or(self.run_line.processor);
            self.diagnostics.about_line(Severity::Error, line, foreign::llvm_ir_message(triple, processor));
        } else if let Some((line, triple)) =
            triple.filter(|(_, triple)| !triple.is_empty() && !foreign::is_amdgcn(triple))
        {
            self.module.functions.clear();
            self.diagnostics.replace_from(0);
            self.diagnostics.at(Severity::Error, line, triple, foreign::other_target_message(triple));
        } else if self.module.functions.is_empty() && !self.diagnostics.has_errors() {
            let message = "no machine code found; expected MIR, a pass dump, assembly, resource remarks, or instructions such as `%0:vgpr_32 = COPY $vgpr0`";
            self.diagnostics.about_input(Severity::Error, message.into());
        }
        self.module
    }
}

/// A name for a function that has none, and follows `earlier` others.
pub(crate) fn unnamed(earlier: usize) -> String {
    if earlier == 0 { "unnamed".into() } else { format!("unnamed_{}", earlier + 1) }
}
