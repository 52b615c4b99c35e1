//! A function's own counts and flags, before its callees add theirs.

use std::ops::{Index, IndexMut};

use lanescope_ir::{Argument, Figure, Form, Function, Inst, Marks, OpcodeData, Operand, OperandFlags};
use lanescope_target::{AgprFile, OpcodeFlags, RegFile, RegisterCounts, Special};

use super::lane_holders::LaneHolders;
use crate::{Limit, Liveness, Need, Peaks};

/// What set a count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Nothing,
    /// The first instruction that names the highest register.
    Instruction(Inst),
    /// Registers that the hardware fills at launch.
    Inputs,
    /// The function, reached through calls, whose own count this is.
    Callee(usize),
    /// An unknown callee is taken to need as much as this function, the module's largest.
    LargestInModule(usize),
    /// The compiler's own report, at this line.
    Stated(u32),
    /// The kernel descriptor, at this line.
    Descriptor(u32),
    /// The code is not allocated yet, and this many of the bank are live at the instruction.
    Pressure(Inst, u32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Count {
    pub registers: u32,
    pub origin: Origin,
}

impl Count {
    #[inline]
    pub(super) fn raise(&mut self, registers: u32, origin: Origin) {
        if registers > self.registers {
            *self = Self { registers, origin };
        }
    }
}

/// A count for each of [`RegFile::COUNTED`]. SGPRs are the numbered ones.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts([Count; 3]);

impl Index<RegFile> for Counts {
    type Output = Count;
    fn index(&self, file: RegFile) -> &Count {
        &self.0[file as usize - RegFile::Sgpr as usize]
    }
}

impl IndexMut<RegFile> for Counts {
    fn index_mut(&mut self, file: RegFile) -> &mut Count {
        &mut self.0[file as usize - RegFile::Sgpr as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    pub uses_vcc: bool,
    pub uses_flat_scratch: bool,
    pub dynamic_stack: bool,
    pub recursion: bool,
    pub indirect_call: bool,
    pub uses_lds: bool,
}

pub(super) struct Own {
    pub counts: Counts,
    /// The counts if only results counted.
    pub written: Counts,
    pub flags: Flags,
    is_leaf: bool,
    /// `None` where the input does not give the frame.
    pub frame_bytes: Option<u32>,
}

/// Whether hardware launches the function. Without a calling convention, ending the wave says so.
pub fn is_entry(function: &Function) -> bool {
    let ends_wave = || function.opcodes.values().any(|opcode| &*opcode.name == "S_ENDPGM");
    function.header.launch.convention.is_entry() || (function.form != Form::Yaml && ends_wave())
}

/// Whether it is known not to be launched. A piece cut from a kernel is neither this nor an entry.
pub fn is_only_called(function: &Function) -> bool {
    let returns = |opcode: &OpcodeData| {
        opcode.facts.flags.contains(OpcodeFlags::RETURN)
            && !opcode.name.to_ascii_uppercase().starts_with("S_ENDPGM")
    };
    !is_entry(function) && (function.form == Form::Report || function.opcodes.values().any(returns))
}

impl Own {
    pub fn new(function: &Function) -> Self {
        let header = &function.header;
        let is_leaf = match function.form {
            Form::Yaml => !header.frame.has_calls,
            _ => !function.has_any(OpcodeFlags::CALL),
        };
        let dynamic_stack = header.frame.has_variable_sized_objects();
        let uses_flat_scratch = header.info.flat_scratch_init == Argument::LiveIn;
        let mut own = Self {
            counts: Counts::default(),
            written: Counts::default(),
            flags: Flags {
                dynamic_stack,
                uses_flat_scratch,
                uses_lds: uses_lds(function),
                ..Flags::default()
            },
            is_leaf,
            frame_bytes: frame_bytes(function),
        };
        let holders = LaneHolders::new(function);
        for inst in function.layout().filter(|inst| !function.is(*inst, OpcodeFlags::DEBUG)) {
            own.scan(function, inst, header.info.flat_scratch_init != Argument::Absent, &holders);
        }
        if let Some((count, inst)) = holders.count_once_renumbered(function) {
            own.counts[RegFile::Vgpr].raise(count, Origin::Instruction(inst));
            own.written[RegFile::Vgpr].raise(count, Origin::Instruction(inst));
        }
        if function.target().is_some_and(|target| target.processor.agprs() == AgprFile::None) {
            own.counts[RegFile::Agpr] = Count::default();
            own.written[RegFile::Agpr] = Count::default();
        }
        own
    }

    /// Before allocation, a count is what the peaks need, up to where the allocator would spill.
    pub fn raise_to_peaks(&mut self, function: &Function, liveness: &Liveness, peaks: &Peaks) {
        let by_bank = [peaks.sgpr, peaks.vgpr, peaks.placed_agpr];
        let counts = Limit::stated(function).map_or(by_bank.map(|peak| peak.registers), |limit| {
            within_limits(peaks, Need::new(function, limit.budget.target, peaks), &limit)
        });
        for ((file, peak), count) in
            RegFile::COUNTED.into_iter().zip(by_bank).zip(counts).filter(|(_, count)| *count > 0)
        {
            let at = if peak.registers > 0 { peak.at } else { peaks.vector.at };
            self.counts[file]
                .raise(count, Origin::Pressure(liveness.points.head(at.point()), peak.registers));
        }
        // The frame is laid out after allocation.
        self.frame_bytes = None;
    }

    fn scan(
        &mut self,
        function: &Function,
        inst: Inst,
        initialises_flat_scratch: bool,
        holders: &LaneHolders,
    ) {
        let is_assembly = function.form == Form::Assembly;
        let [is_call, is_meta] = [OpcodeFlags::CALL, OpcodeFlags::META].map(|flag| function.is(inst, flag));
        let hides_vgprs = !self.is_leaf && (is_call || is_meta || function.insts[inst].bundled);
        for operand in function.operands(inst) {
            let implicit = operand.flags.contains(OperandFlags::IMPLICIT);
            let Some(reg) = operand.physical() else {
                self.flags.uses_vcc |= is_call && clobbers_vcc(function.text(operand.text));
                continue;
            };
            match reg.file() {
                RegFile::Special | RegFile::Ttmp => {
                    self.flags.uses_vcc |= reg.overlaps(Special::VCC);
                    self.flags.uses_flat_scratch |= reg.overlaps(Special::FLAT_SCRATCH)
                        && (initialises_flat_scratch || !implicit || !function.is(inst, OpcodeFlags::FLAT));
                }
                // In assembly these are the importer's assumptions, which must not cost registers.
                _ if implicit && is_assembly => {}
                _ if holders.is_temporary(reg) => {}
                file => {
                    let end = reg.end();
                    if !(hides_vgprs && file == RegFile::Vgpr) {
                        self.counts[file].raise(end, Origin::Instruction(inst));
                    }
                    if operand.is_def() && !is_meta {
                        self.written[file].raise(end, Origin::Instruction(inst));
                    }
                }
            }
        }
    }
}

/// SGPRs, VGPRs and AGPRs. In a unified file, what does not fit in the VGPRs moves to the AGPRs.
fn within_limits(peaks: &Peaks, need: Need, limit: &Limit) -> [u32; 3] {
    let (vgpr_limit, agpr_limit) = limit.budget.bank_limits();
    let RegisterCounts { vector: total, sgprs } = need.within(limit);
    let sgprs = sgprs.saturating_sub(need.extra_sgprs);
    let agprs = peaks.placed_agpr.registers.min(agpr_limit);
    if limit.budget.target.processor.agprs() != AgprFile::Unified {
        return [sgprs, peaks.vgpr.registers.min(vgpr_limit), agprs];
    }
    let beside_agprs = if agprs == 0 { total } else { total.saturating_sub(agprs) / 4 * 4 };
    let vgprs = beside_agprs.min(peaks.vgpr.registers).min(vgpr_limit);
    [sgprs, vgprs, total.saturating_sub(vgprs.next_multiple_of(4))]
}

/// Reads and writes of LDS, transfers to and from it, and flat addresses that lead into it.
fn uses_lds(function: &Function) -> bool {
    let accesses = |opcode: &OpcodeData| {
        let flags = opcode.facts.flags;
        flags.contains(OpcodeFlags::LDS)
            && flags.intersects(OpcodeFlags::LOADS | OpcodeFlags::STORES)
            && !opcode.name.to_ascii_uppercase().contains("GWS")
    };
    let is_aperture = |operand: &Operand| {
        operand.physical() == Some(Special::CONSTANT)
            && function.text(operand.text).contains("src_shared_base")
    };
    function.opcodes.values().any(accesses)
        || function.has_any(OpcodeFlags::WRITES_LDS | OpcodeFlags::READS_LDS)
        || (function.form == Form::Assembly
            && function.layout().any(|inst| function.is_marked(inst, Marks::LOADS_TO_LDS)))
        || (function.has_any(OpcodeFlags::FLAT) && function.operand_pool.iter().any(is_aperture))
}

/// Whether an operand is a register mask that fails to preserve VCC. No named mask preserves it.
fn clobbers_vcc(operand: &str) -> bool {
    if operand.starts_with("CustomRegMask") || operand.starts_with("<regmask") {
        !operand.split([',', '(', ')', ' ', '>']).any(|name| name == "$vcc")
    } else {
        operand.starts_with("csr_") || operand.starts_with("amdgpu_all")
    }
}

fn frame_bytes(function: &Function) -> Option<u32> {
    const STACK_ALIGNMENT: u32 = 16;
    if function.form != Form::Yaml {
        let touches_stack = || {
            let reaches = OpcodeFlags::SCRATCH | OpcodeFlags::BUFFER | OpcodeFlags::SPILL | OpcodeFlags::CALL;
            let moves = OpcodeFlags::LOADS | OpcodeFlags::STORES | OpcodeFlags::CALL;
            function
                .opcodes
                .values()
                .any(|opcode| opcode.facts.flags.intersects(reaches) && opcode.facts.flags.intersects(moves))
        };
        let stated = function.header.stated.get(Figure::FrameBytes);
        return stated.or_else(|| (function.form != Form::Report && !touches_stack()).then_some(0));
    }
    let (bytes, alignment) = (function.header.frame.bytes, function.header.frame.alignment);
    let forced = function.header.attributes.is_some_and(|attributes| attributes.realigns_stack);
    let realigned = !is_entry(function) && (alignment > STACK_ALIGNMENT || forced);
    Some(bytes.saturating_add(if realigned { alignment } else { 0 }))
}
