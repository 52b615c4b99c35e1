//! Decides what a file holds. Content decides; the name settles only what the content leaves open.

use lanescope_protocol::link::is_link;
use lanescope_protocol::workspace::Kind;

use crate::lines::Lines;
use crate::{assembly, foreign, log, paste, shape, yaml};

/// How much of a file [`recognise`] should be given. A log's first dump can be long.
pub const HEAD_BYTES: usize = 1 << 20;

/// The kind of a file of `size` bytes that starts with `head`. A paste has an empty `path`.
pub fn recognise(path: &str, head: &[u8], size: u64) -> Kind {
    if let Some(kind) = kind_of_bytes(head) {
        return kind;
    }
    let text = String::from_utf8_lossy(head);
    let opening = text.trim_start_matches('\u{feff}').trim_start();
    if opening.is_empty() && size <= head.len() as u64 {
        return Kind::Empty;
    }
    if is_link(opening) {
        return Kind::Link;
    }
    let named = kind_of_name(path);
    let may_quote_code = matches!(named, Some(Kind::Source | Kind::Other));
    if may_quote_code && !opens_as_compilers_do(opening) {
        return named.unwrap_or(Kind::Other);
    }
    if log::follows_passes(head, size) {
        return Kind::PassLog;
    }
    if let Some(kind) = kind_of_earlier_stage(opening) {
        return named.filter(|_| is_named_as_code(path)).unwrap_or(kind);
    }
    let text = if paste::is_plain(&text) { text } else { paste::undecorate(text.into_owned()).0.into() };
    match first_code(&text) {
        Some(Kind::Mir) if has_foreign_triple(&text) => Kind::HostCode,
        Some(Kind::Assembly) if has_no_device_code(&text) => Kind::HostCode,
        Some(kind) if named.is_some() || is_more_than_a_quote(&text) => kind,
        Some(_) => Kind::Other,
        None if any_line(&text, is_host_assembly) => Kind::HostCode,
        None => named.unwrap_or_else(|| kind_without_code(&text)),
    }
}

/// Whether a file of this name is meant to hold MIR or assembly, whatever has become of it.
pub fn is_named_as_code(path: &str) -> bool {
    matches!(kind_of_name(path), Some(Kind::Mir | Kind::Assembly))
}

pub fn is_named_as_source(path: &str) -> bool {
    kind_of_name(path) == Some(Kind::Source)
}

/// ELF, bitcode, an offload bundle or a static library.
pub fn is_compiled(head: &[u8]) -> bool {
    const MAGICS: [&[u8]; 5] =
        [b"\x7fELF", b"BC\xc0\xde", b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB", b"!<arch>\n"];
    MAGICS.iter().any(|magic| head.starts_with(magic))
}

/// `None` for UTF-8 text.
pub(crate) fn kind_of_bytes(head: &[u8]) -> Option<Kind> {
    const TAR_MAGIC_OFFSET: usize = 257;
    let has_nul = memchr::memchr(0, &head[..head.len().min(4096)]).is_some();
    Some(match head {
        [0x1f, 0x8b, ..] => Kind::Gzip,
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Kind::Xz,
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Kind::Zip,
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Kind::Utf16,
        [0x7f, b'E', b'L', b'F', ..] | [b'B', b'C', 0xc0, 0xde, ..] => Kind::Binary,
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => Kind::Binary,
        _ if !has_nul => return None,
        _ if head.get(TAR_MAGIC_OFFSET..).is_some_and(|rest| rest.starts_with(b"ustar")) => Kind::Tar,
        _ => Kind::Binary,
    })
}

/// [`Kind::Other`] is a document for people.
fn kind_of_name(path: &str) -> Option<Kind> {
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    Some(match name.rsplit_once('.').map_or("", |(_, ending)| ending) {
        "mir" => Kind::Mir,
        "s" | "asm" | "amdgcn" => Kind::Assembly,
        "py" | "c" | "cc" | "cpp" | "cxx" | "cu" | "cuh" | "hip" | "hipi" | "cui" | "ii" | "cl" | "h"
        | "hh" | "hpp" | "hxx" | "inc" | "inl" | "clh" | "glsl" | "hlsl" | "comp" | "f90" | "rs" => {
            Kind::Source
        }
        "md" | "rst" | "html" | "tex" | "ipynb" => Kind::Other,
        _ if name.starts_with("readme") => Kind::Other,
        _ => return None,
    })
}

fn opens_as_compilers_do(opening: &str) -> bool {
    let opening = opening.strip_prefix(".text").map_or(opening, str::trim_start);
    [".amdgcn_target", "--- |", shape::DUMP_START].iter().any(|start| opening.starts_with(start))
}

/// What a compiler writes on its way to machine code. These are told without reading every line.
fn kind_of_earlier_stage(opening: &str) -> Option<Kind> {
    let has = |mark: &str| memchr::memmem::find(opening.as_bytes(), mark.as_bytes()).is_some();
    let opens = |starts: &[&str]| starts.iter().any(|start| opening.starts_with(start));
    if opens(&["{"]) && has("\"num_warps\"") && (has("\"shared\"") || has("\"hash\"")) {
        Some(Kind::LaunchSettings)
    } else if opens(&["#", "module"]) && has("  tt.func ") {
        Some(Kind::TritonIr)
    } else if opens(&["; ModuleID"]) && !has(shape::DUMP_START) && !has("\nbody: ") {
        Some(Kind::LlvmIr)
    } else {
        None
    }
}

/// MIR, assembly or a report. Where a text has several, the first code decides.
pub(crate) fn first_code(source: &str) -> Option<Kind> {
    let mut lines = Lines::new(source);
    let mut has_report = false;
    // NIR and the rest of a Mesa log can look like the start of MIR.
    let mut is_mesa_log = false;
    while let Some(line) = lines.next_if(|_| true) {
        let text = line.text;
        let opens_mir = (yaml::opens_function(text) && !text.ends_with(':')) || text.starts_with("--- |");
        if text.starts_with(shape::DUMP_START) || (!is_mesa_log && (opens_mir || shape::is_code(text))) {
            return Some(Kind::Mir);
        }
        if assembly::is_code(text) {
            return Some(Kind::Assembly);
        }
        is_mesa_log = is_mesa_log || assembly::is_from_mesa(text);
        has_report |= assembly::gives_counts(text);
    }
    (has_report || is_mesa_log).then_some(Kind::Report)
}

fn any_line(text: &str, test: impl Fn(&str) -> bool) -> bool {
    text.lines().any(|line| test(line.trim_ascii()))
}

/// Whether it has what only a compiler writes round its code, or code on a third of its lines.
fn is_more_than_a_quote(text: &str) -> bool {
    const FRAMES: [&str; 5] =
        [".amdgcn_target", "--- |", shape::DUMP_START, "tracksRegLiveness:", "machineFunctionInfo:"];
    let is_frame = |line: &str| {
        FRAMES.iter().any(|start| line.starts_with(start))
            || line.ends_with("elf64-amdgpu")
            || assembly::is_from_mesa(line)
            || assembly::gives_counts(line)
    };
    if any_line(text, is_frame) {
        return true;
    }
    let is_counted = |line: &&str| !line.is_empty() && !line.starts_with([';', '#', '.', '/']);
    let lines = text.lines().map(str::trim_ascii).filter(is_counted);
    let code = lines.clone().filter(|line| shape::is_code(line) || assembly::is_code(line)).count();
    code > 0 && code * 3 >= lines.count()
}

/// hipcc writes a device file for each source file, even one that holds only host code.
fn has_no_device_code(text: &str) -> bool {
    let is_instruction = |line: &str| !line.starts_with('.') && assembly::is_code(line);
    text.trim_end().ends_with(".end_amdgpu_metadata")
        && !any_line(text, |line| line.ends_with("@function") || is_instruction(line))
        && any_line(text, |line| line.starts_with("amdhsa.kernels:") && line.ends_with("[]"))
}

fn has_foreign_triple(text: &str) -> bool {
    let triple = text.split_once("target triple = \"").and_then(|(_, rest)| rest.split_once('"'));
    // llc's -mtriple wins over the IR's, so a RUN line may still make it device code.
    triple.is_some_and(|(triple, _)| !triple.is_empty() && !foreign::is_amdgcn(triple))
        && !text.contains("=amdg")
}

/// It is asked only of a text that has no AMDGPU code.
fn is_host_assembly(line: &str) -> bool {
    const DIRECTIVES: [&str; 7] =
        [".intel_syntax", ".arch", ".attribute", ".abiversion", ".target", ".cfi_startproc", ".ident"];
    const RETURNS: [&str; 4] = ["ret", "retq", "retl", "blr"];
    let mut words = line.split_ascii_whitespace();
    let first = words.next().unwrap_or_default();
    let has_x86_register = || ["%rsp", "%rip", "%rax", "%rdi", "%eax"].iter().any(|name| line.contains(name));
    DIRECTIVES.contains(&first)
        || RETURNS.contains(&line)
        || (first == ".section" && line.contains(".hip_fatbin"))
        || (first.starts_with("mov") && has_x86_register())
}

fn kind_without_code(text: &str) -> Kind {
    let opens_line =
        |starts: &[&str]| any_line(text, |line| starts.iter().any(|start| line.starts_with(start)));
    if opens_line(&["target datalayout", "target triple", "define amdgpu_"]) {
        Kind::LlvmIr
    } else if opens_line(&["#include", "import triton", "@triton.", "__global__", "__kernel"]) {
        Kind::Source
    } else {
        Kind::Other
    }
}

/// The names of the functions in the head of a file, at a glance and without importing it.
pub fn glimpse_functions(head: &str) -> impl Iterator<Item = &str> {
    head.lines().filter_map(|line| {
        let name = match *line.trim_ascii_start().as_bytes().first()? {
            b'.' => {
                let line = line.trim_ascii();
                let in_metadata = || line.strip_prefix(".symbol:")?.strip_suffix(".kd");
                line.strip_prefix(".type")
                    .and_then(|rest| rest.strip_suffix("@function"))
                    .or_else(in_metadata)
            }
            b'n' => line.strip_prefix("name:"),
            b'#' => line.strip_prefix(shape::DUMP_START)?.rsplit_once(':').map(|(name, _)| name),
            b'0' => line.strip_suffix(">:")?.split_once(" <").map(|(_, name)| name),
            _ => None,
        };
        let is_remark = line.ends_with("usage]") || line.starts_with("remark");
        let in_remark = || line.split_once("Function Name: ")?.1.split(' ').next();
        let name = if is_remark { in_remark() } else { name };
        Some(name?.trim_matches([' ', '\t', ',', '"', '\'']))
    })
}
