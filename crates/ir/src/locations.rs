//! Where a function's instructions came from in the author's source.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use crate::{Inst, OperandKind, Span};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct File(u32);
entity_impl!(File, "file");

/// A place in the source, with the calls through which it was inlined. Equal chains have one id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Frame(u32);
entity_impl!(Frame, "frame");

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileData {
    /// With its folder, and `/` between the parts.
    pub path: String,
    pub md5: Option<u128>,
    /// Its text, where the input holds that. Only `import` knows how it is escaped.
    pub embedded: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FrameData {
    pub file: File,
    /// Zero where the compiler made the code up, or merged several lines.
    pub line: u32,
    pub column: u32,
    pub caller: Option<Frame>,
}

/// The input's word that a register holds a variable.
#[derive(Clone, Debug)]
pub struct Variable {
    /// That of an inlined helper has the helper's name before it: `mad:b`.
    pub name: String,
    pub is_inlined: bool,
    pub register: OperandKind,
    /// It holds just before this instruction.
    pub before: Inst,
}

#[derive(Debug, Default)]
pub struct Locations {
    pub files: PrimaryMap<File, FileData>,
    /// A caller comes before what it inlined.
    pub frames: PrimaryMap<Frame, FrameData>,
    pub of_inst: SecondaryMap<Inst, PackedOption<Frame>>,
    /// The file that defines the function.
    pub own_file: Option<File>,
}

impl Locations {
    /// A frame and then its callers.
    pub fn chain(&self, frame: Frame) -> impl Iterator<Item = Frame> + Clone {
        std::iter::successors(Some(frame), |inner| self.frames[*inner].caller)
    }

    /// The frames of a chain that have a line, the innermost first.
    pub fn real_chain(&self, frame: Frame) -> impl Iterator<Item = Frame> + Clone {
        self.chain(frame).filter(|own| self.frames[*own].line > 0)
    }

    /// The innermost frame of an instruction that has a line.
    pub fn real_frame(&self, inst: Inst) -> Option<Frame> {
        self.real_chain(self.of_inst[inst].expand()?).next()
    }

    pub fn has_lines(&self) -> bool {
        self.frames.values().any(|frame| frame.line > 0)
    }
}
