//! Assembly's `.file`, `.loc` and `;DEBUG_VALUE:`, and the `; path:line` comments of `llvm-objdump -l`.

use std::sync::{Arc, OnceLock};

use lanescope_ir::locations::{File, FileData, Frame, FrameData, Locations, Variable};
use lanescope_ir::{Function, Inst, OperandKind, Span};
use lanescope_target::PhysReg;
use memchr::memmem;
use rustc_hash::FxHashMap;

use super::comments::{self, INLINED_AT, Written};
use super::inlined::{Inlined, OpenCalls};
use super::metadata::{is_computed, qualified};
use super::table::Table;
use super::{escapes, paths};

pub(super) struct Declared {
    offset: u32,
    number: u32,
    pub data: FileData,
}

pub(super) struct Directives {
    source: Arc<String>,
    /// By number, then in order. Files that were joined end to end use the same numbers again.
    files: Vec<Declared>,
    inlined: OnceLock<Inlined>,
}

struct Reader<'a> {
    directives: &'a Directives,
    table: Table,
    /// Where the line that is being read starts.
    offset: u32,
    numbered: FxHashMap<u32, File>,
    named: FxHashMap<&'a str, File>,
    /// By the text of a comment, from its first caller on.
    callers: FxHashMap<&'a str, Option<Frame>>,
}

impl Directives {
    pub fn new(source: Arc<String>) -> Self {
        let mut files = files(&source);
        files.sort_by_key(|declared| declared.number);
        Self { source, files, inlined: OnceLock::new() }
    }

    pub fn locations(&self, function: &Function) -> Locations {
        let body = &self.source[function.body.range()];
        let has = |mark: &str| memmem::find(body.as_bytes(), mark.as_bytes()).is_some();
        // Before LLVM 21, the comment of a `.loc` leaves its callers out.
        let inlined = (has(".Ltmp") && !has(INLINED_AT))
            .then(|| self.inlined.get_or_init(|| Inlined::new(&self.source)));
        let mut calls = OpenCalls::new(inlined, function.body.start);
        let mut reader = Reader {
            directives: self,
            table: Table::default(),
            offset: 0,
            numbered: FxHashMap::default(),
            named: FxHashMap::default(),
            callers: FxHashMap::default(),
        };
        // The frame in force from each offset onwards. One that no instruction has is never made.
        let (mut changes, mut latest, mut is_stale) = (Vec::<(u32, Option<Frame>)>::new(), None, false);
        for text in body.lines().map(str::trim_ascii).filter(|text| !text.is_empty()) {
            reader.offset = Span::locate(&self.source, text).start;
            if !text.starts_with(['.', ';']) || text.starts_with(".long") {
                if std::mem::take(&mut is_stale) {
                    changes.push((reader.offset, latest.and_then(|place| reader.frame(place, &calls))));
                }
            } else if let Some(place) = reader.place(text) {
                reader.table.start_in(place);
                (latest, is_stale) = (Some(place), true);
            } else {
                is_stale |= calls.pass(text);
            }
        }
        for (inst, data) in function.insts.iter().filter(|_| !changes.is_empty()) {
            let earlier = &changes[..changes.partition_point(|(offset, _)| *offset <= data.text.start)];
            reader.table.locate(inst, earlier.last().and_then(|(_, frame)| *frame));
        }
        reader.table.finish()
    }
}

impl<'a> Reader<'a> {
    /// What a line says of the instructions that follow it, if anything.
    fn place(&mut self, text: &'a str) -> Option<FrameData> {
        if let Some(comment) = text.strip_prefix("; ") {
            let is_path = |written: &Written<'_>| written.file.contains('.') && !written.file.contains(' ');
            let Written { file, line, column } = comments::place(comment).filter(is_path)?;
            return Some(FrameData { file: self.file_named(file), line, column, caller: None });
        }
        let rest = text.strip_prefix(".loc").filter(|rest| rest.starts_with([' ', '\t']))?;
        let (operands, comment) = rest.split_once(';').unwrap_or((rest, ""));
        let mut numbers = operands.split_ascii_whitespace().map_while(|word| word.parse::<u32>().ok());
        let (number, line, column) = (numbers.next()?, numbers.next()?, numbers.next().unwrap_or(0));
        let caller = comment.split_once(INLINED_AT).and_then(|(_, callers)| self.commented_callers(callers));
        Some(FrameData { file: self.file_numbered(number, comment), line, column, caller })
    }

    fn frame(&mut self, mut place: FrameData, calls: &OpenCalls<'_>) -> Option<Frame> {
        // Line 0 also stands for code with no place at all, which the ranges of a call may yet cover.
        if place.line == 0 {
            return None;
        }
        for call in calls.outermost_first() {
            let file = self.file_numbered(call.file, "");
            let data = FrameData { file, line: call.line, column: call.column, caller: place.caller };
            place.caller = Some(self.table.frame(data));
        }
        Some(self.table.frame(place))
    }

    fn commented_callers(&mut self, comment: &'a str) -> Option<Frame> {
        if let Some(known) = self.callers.get(comment) {
            return *known;
        }
        let frame = comments::chain(comment).into_iter().rev().fold(
            None,
            |caller, Written { file, line, column }| {
                let file = self.file_named(file);
                Some(self.table.frame(FrameData { file, line, column, caller }))
            },
        );
        self.callers.insert(comment, frame);
        frame
    }

    /// An excerpt may have lost its `.file`, and then the comment names the file.
    fn file_numbered(&mut self, number: u32, comment: &'a str) -> File {
        if let Some(known) = self.numbered.get(&number) {
            return *known;
        }
        let files = &self.directives.files;
        let same = &files[files.partition_point(|own| own.number < number)..];
        let same = &same[..same.partition_point(|own| own.number == number)];
        let declared = same[..same.partition_point(|own| own.offset < self.offset)].last().or(same.first());
        let commented = || comments::chain(comment.trim_ascii()).first().map(|written| written.file);
        let file = match (declared, commented().filter(|name| !name.is_empty())) {
            (Some(declared), _) => self.table.file(declared.data.clone()),
            (None, Some(name)) => self.file_named(name),
            (None, None) => {
                return self.table.file(FileData { path: format!("file {number}"), ..FileData::default() });
            }
        };
        self.numbered.insert(number, file);
        file
    }

    /// Of several with that name, the one that was declared last before here.
    fn file_named(&mut self, written: &'a str) -> File {
        *self.named.entry(written).or_insert_with(|| {
            let name = paths::joined("", written);
            let fitting = self.directives.files.iter().filter(|own| paths::is_called(&own.data.path, &name));
            let nearest =
                fitting.min_by_key(|own| (own.offset > self.offset, own.offset.abs_diff(self.offset)));
            self.table
                .file(nearest.map_or(FileData { path: name, ..FileData::default() }, |own| own.data.clone()))
        })
    }
}

/// Each `.file NUMBER ["FOLDER"] "NAME" [md5 SUM] [source "TEXT"]`, in order.
pub(super) fn files(source: &str) -> Vec<Declared> {
    let (mut found, mut compiled_in) = (Vec::new(), String::new());
    let mut read_until = 0;
    for offset in memmem::find_iter(source.as_bytes(), b".file") {
        let is_a_word = source[..offset].chars().next_back().is_none_or(char::is_whitespace);
        if offset < read_until || !is_a_word {
            continue;
        }
        let line = source[offset + ".file".len()..].lines().next().unwrap_or_default();
        read_until = offset + line.len();
        let Some((number, _)) = crate::shape::leading_number(line.trim_ascii_start()) else { continue };
        let Some((first, rest)) = escapes::next_quoted(line) else { continue };
        let second = escapes::next_quoted(rest).filter(|_| rest.trim_ascii_start().starts_with('"'));
        let (folder, name, rest) = second.map_or(("", first, rest), |(name, rest)| (first, name, rest));
        let [mut folder, name] = [folder, name].map(escapes::of_assembly);
        // The folders of the others may be relative to that of file 0.
        if number == 0 {
            compiled_in.clone_from(&folder);
        } else {
            folder = paths::joined(&compiled_in, &folder);
        }
        let md5 = rest.trim_ascii_start().strip_prefix("md5 0x").and_then(|rest| rest.split(' ').next());
        let embedded =
            escapes::next_quoted(rest).filter(|(text, _)| !text.is_empty() && rest.contains(" source \""));
        let data = FileData {
            path: paths::joined(&folder, &name),
            md5: md5.and_then(|digits| u128::from_str_radix(digits.trim_ascii(), 16).ok()),
            embedded: embedded.map(|(text, _)| Span::locate(source, text)),
        };
        found.push(Declared { offset: offset as u32, number, data });
    }
    found
}

/// Each `;DEBUG_VALUE: gemm<float>:t <- [EXPRESSION] $vgpr0`.
pub(super) fn variables(function: &Function) -> Vec<Variable> {
    const MARK: &str = ";DEBUG_VALUE: ";
    let body = function.text(function.body);
    let insts = function.insts.values().as_slice();
    let variable = |offset: usize| {
        let (subject, place) = body[offset + MARK.len()..].lines().next()?.split_once(" <- ")?;
        let (expression, register) = place.trim_ascii().rsplit_once('$')?;
        let register = PhysReg::named(register).filter(|_| !is_computed(expression))?;
        let (scope, name) =
            subject.rsplit_once(':').map_or((None, subject), |(scope, name)| (Some(scope), name));
        let helper = scope.filter(|scope| !is_name_of(function, scope));
        let next = insts.partition_point(|data| data.text.start < function.body.start + offset as u32);
        (next < insts.len()).then(|| Variable {
            name: qualified(helper, name),
            is_inlined: helper.is_some(),
            register: OperandKind::Physical(register),
            before: Inst::from_u32(next as u32),
        })
    };
    memmem::find_iter(body.as_bytes(), MARK).filter_map(variable).collect()
}

/// A mangled name has each of its parts after that part's length.
fn is_name_of(function: &Function, scope: &str) -> bool {
    let plain = scope.split('<').next().unwrap_or(scope);
    function.name.trim_start_matches("__clang_ocl_kern_imp_") == plain
        || function.name.contains(&format!("{}{plain}", plain.len()))
}
