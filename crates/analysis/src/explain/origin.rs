//! Where each segment's value came from.
//!
//! Segments form a graph: one inherits from another across a copy, a PHI, a block edge or a partial
//! write. Being an address spreads backwards through it and through integer arithmetic; origins
//! then spread forwards, and where several meet, the most telling one wins.

use lanescope_ir::{Function, Inst, OperandFlags, OperandKind};
use lanescope_target::{Bank, OpcodeFlags as Is, Special};

use super::Touches;
use crate::flow::Grouped;
use crate::{Instant, Liveness, Point, Predecessors, Reg, Segments};

/// From the least telling to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// A copy whose source is not known, or an `IMPLICIT_DEF`.
    #[default]
    Copy,
    Constant,
    Argument,
    Computed,
    CompareMask,
    Address,
    /// Global, buffer, image, scratch or scalar memory.
    GlobalLoad,
    LdsRead,
    Accumulator,
}

type Source = (Origin, Option<Point>);

pub struct Origins(Vec<Source>);

impl Origins {
    pub fn new(function: &Function, liveness: &Liveness, segments: &Segments, touches: &Touches) -> Self {
        let mut graph = Graph {
            function,
            liveness,
            segments,
            kinds: function
                .opcodes
                .values()
                .map(|opcode| Kind::of(&opcode.name, opcode.facts.flags))
                .collect(),
            sources: vec![Source::default(); segments.all().len()],
            inherits: Vec::new(),
            computed_from: Vec::new(),
            addresses: Vec::new(),
        };
        liveness.points.all().for_each(|point| graph.add_point(point));
        graph.join_segments(touches);
        graph.mark_addresses();
        Self(graph.spread())
    }

    /// For an index into [`Segments::all`]: its origin, and the instruction that made the value.
    pub fn of_segment(&self, index: usize) -> (Origin, Option<Point>) {
        self.0[index]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// Hands its inputs on unchanged; with none, it makes a constant.
    Move,
    Phi,
    IntegerArithmetic,
    Makes(Origin),
}

impl Kind {
    fn of(name: &str, flags: Is) -> Self {
        const MOVES: [&str; 14] = [
            "COPY",
            "REG_SEQUENCE",
            "INSERT_SUBREG",
            "EXTRACT_SUBREG",
            "SUBREG_TO_REG",
            "KILL",
            "V_MOV_B",
            "S_MOV",
            "AV_MOV",
            "V_ACCVGPR_",
            "V_PK_MOV",
            "V_READFIRSTLANE",
            "G_CONSTANT",
            "G_FCONSTANT",
        ];
        let name = name.to_ascii_uppercase();
        if flags.contains(Is::PHI) {
            Self::Phi
        } else if MOVES.iter().any(|start| name.starts_with(start)) && !name.contains("DPP") {
            Self::Move
        } else if flags.intersects(Is::MAI | Is::WMMA) {
            Self::Makes(Origin::Accumulator)
        } else if flags.contains(Is::LOADS) {
            Self::Makes(if flags.contains(Is::LDS) { Origin::LdsRead } else { Origin::GlobalLoad })
        } else if name.contains("CMP")
            || name.contains("SAVEEXEC")
            || ["SI_IF", "SI_ELSE"].iter().any(|start| name.starts_with(start))
        {
            Self::Makes(Origin::CompareMask)
        } else if name.ends_with("IMPLICIT_DEF") {
            Self::Makes(Origin::Copy)
        } else if flags.intersects(Is::FP_EXCEPTION | Is::CALL | Is::LDS | Is::SIDE_EFFECTS) {
            Self::Makes(Origin::Computed)
        } else {
            Self::IntegerArithmetic
        }
    }
}

struct Graph<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    segments: &'a Segments,
    kinds: Vec<Kind>,
    sources: Vec<Source>,
    /// Pairs of a segment and one that takes its value.
    inherits: Vec<(usize, u32)>,
    /// Pairs of an integer result and one of its inputs.
    computed_from: Vec<(usize, u32)>,
    /// Segments that a memory instruction reads as an address.
    addresses: Vec<u32>,
}

impl Graph<'_> {
    fn add_point(&mut self, point: Point) {
        let insts = self.liveness.points.insts(point);
        let has_header = insts.len() > 1 && &*self.function.opcode(insts[0]).name == "BUNDLE";
        for &inst in &insts[usize::from(has_header)..] {
            let kind = self.kinds[self.function.insts[inst].opcode.as_u32() as usize];
            let inputs = if kind == Kind::Phi { self.phi_inputs(inst) } else { self.inputs(inst, point) };
            let origin = self.origin_of(inst, kind, &inputs);
            for (position, result) in self.segments_of(inst, point.writing(), true) {
                // The second result of an addition is its carry.
                let is_carry =
                    position == 1 && kind == Kind::IntegerArithmetic && self.function.is(inst, Is::VALU);
                let origin = if is_carry { Origin::CompareMask } else { origin };
                self.sources[result] = self.sources[result].max((origin, Some(point)));
                match kind {
                    Kind::Move | Kind::Phi => {
                        self.inherits.extend(inputs.iter().map(|(_, input)| (*input, result as u32)))
                    }
                    Kind::IntegerArithmetic => {
                        self.computed_from.extend(inputs.iter().map(|(_, input)| (result, *input as u32)))
                    }
                    Kind::Makes(_) => {}
                }
            }
            self.add_addresses(inst, &inputs);
        }
        // An early-clobber result holds its registers from the instant before it is written.
        for access in self.liveness.accesses(point).iter().filter(|access| access.early_clobber) {
            let at = |instant| self.segments.index_at(access.reg, instant);
            if let (Some(early), Some(result), true) =
                (at(point.reading()), at(point.writing()), access.live_before().is_empty())
            {
                self.inherits.push((result, early as u32));
            }
        }
    }

    fn origin_of(&self, inst: Inst, kind: Kind, inputs: &[(usize, usize)]) -> Origin {
        let operands = self.function.operands(inst);
        let reads_mask = || {
            let mut explicit = operands
                .iter()
                .filter(|operand| !operand.flags.intersects(OperandFlags::IMPLICIT | OperandFlags::DEF));
            let is_mask =
                |reg| [Special::EXEC, Special::VCC, Special::SCC].iter().any(|mask| mask.overlaps(reg));
            explicit.any(|operand| matches!(operand.kind, OperandKind::Physical(reg) if is_mask(reg)))
        };
        let only_immediates = || {
            operands.iter().all(|operand| {
                operand.kind == OperandKind::Other
                    || operand.flags.intersects(OperandFlags::IMPLICIT | OperandFlags::DEF)
            })
        };
        match kind {
            Kind::Makes(Origin::GlobalLoad)
                if self.function.text(self.function.insts[inst].trailer).contains("kernarg") =>
            {
                Origin::Argument
            }
            Kind::Makes(origin) => origin,
            // Assembly writes out the VCC that a vector select or carry reads.
            Kind::Move | Kind::IntegerArithmetic if reads_mask() && !self.function.is(inst, Is::VALU) => {
                Origin::CompareMask
            }
            Kind::Move if inputs.is_empty() && only_immediates() => Origin::Constant,
            Kind::Move | Kind::Phi => Origin::Copy,
            Kind::IntegerArithmetic => Origin::Computed,
        }
    }

    /// The segments of its defs or of its reads, each with its operand's position.
    fn segments_of(&self, inst: Inst, instant: Instant, defs: bool) -> Vec<(usize, usize)> {
        let mut found = Vec::new();
        for (position, operand) in self.function.operands(inst).iter().enumerate() {
            if if defs { operand.is_def() } else { operand.reads_value() } {
                let mut add =
                    |reg| found.extend(self.segments.index_at(reg, instant).map(|index| (position, index)));
                match operand.kind {
                    OperandKind::Virtual { reg, .. } => add(reg.into()),
                    OperandKind::Physical(reg) => self.liveness.registers.of_physical(reg).for_each(add),
                    _ => {}
                }
            }
        }
        found
    }

    fn inputs(&self, inst: Inst, point: Point) -> Vec<(usize, usize)> {
        self.segments_of(inst, point.reading(), false)
    }

    fn phi_inputs(&self, inst: Inst) -> Vec<(usize, usize)> {
        let input = |(position, pair): (usize, &[lanescope_ir::Operand])| {
            let OperandKind::Block(from) = pair[1].kind else { return None };
            Some((position, self.segment_leaving(pair[0].vreg()?.into(), from)?))
        };
        self.function.operands(inst).windows(2).enumerate().filter_map(input).collect()
    }

    /// An empty block has no instant of its own; the one before it in layout stands in.
    fn segment_leaving(&self, reg: Reg, block: lanescope_ir::Block) -> Option<usize> {
        self.segments.index_at(reg, Instant((2 * self.liveness.points.range(block).end).checked_sub(1)?))
    }

    /// Every input of a load is an address. A store's data comes first or second, by encoding.
    fn add_addresses(&mut self, inst: Inst, inputs: &[(usize, usize)]) {
        let flags = self.function.opcode(inst).facts.flags;
        let Some(&(first, _)) = inputs.first() else { return };
        if !flags.intersects(Is::VECTOR_MEMORY | Is::LDS | Is::SCALAR_MEMORY) {
            return;
        }
        let address_leads = flags.intersects(Is::LDS | Is::FLAT) && !flags.contains(Is::SCRATCH);
        let is_scalar =
            |index: usize| self.liveness.registers.bank(self.segments.all()[index].reg) == Some(Bank::Sgpr);
        let is_address = |&&(position, index): &&(usize, usize)| {
            !flags.contains(Is::STORES) || is_scalar(index) || (position == first) == address_leads
        };
        let found: Vec<u32> = inputs.iter().filter(is_address).map(|(_, index)| *index as u32).collect();
        self.addresses.extend(found);
    }

    /// Links the segments of each register where its value passes from one to the next.
    fn join_segments(&mut self, touches: &Touches) {
        let all = self.segments.all();
        let mut has_one_def = vec![false; self.liveness.registers.count()];
        for reg in self.liveness.registers.all().filter(|reg| !self.segments.of(*reg).is_empty()) {
            let indexes = self.segments.indexes(reg);
            let only_def = touches.only_def(reg).filter(|_| self.liveness.registers.is_virtual(reg));
            if let Some(def) = only_def.and_then(|def| self.segments.index_at(reg, def.writing())) {
                has_one_def[reg.as_u32() as usize] = true;
                self.inherits.extend(indexes.filter(|index| *index != def).map(|index| (def, index as u32)));
                continue;
            }
            for index in indexes.skip(1).filter(|index| all[index - 1].end == all[*index].start) {
                let (earlier, later) = (all[index - 1], all[index]);
                let point = later.start.point();
                let opens_block = later.start.is_reading()
                    && self.liveness.points.range(self.liveness.points.block(point)).start == point.as_u32();
                let overwritten = self
                    .liveness
                    .accesses(point)
                    .iter()
                    .find(|access| access.reg == reg && !later.start.is_reading());
                let surviving = (earlier.lanes & later.lanes)
                    - overwritten.map(|access| access.written).unwrap_or_default();
                if !opens_block && !surviving.is_empty() {
                    self.inherits.push((index - 1, index as u32));
                }
            }
        }
        let predecessors = Predecessors::new(self.function);
        for block in self.function.blocks.keys() {
            let start = Instant(2 * self.liveness.points.range(block).start);
            for live in
                self.liveness.live_in(block).iter().filter(|live| !has_one_def[live.reg.as_u32() as usize])
            {
                let Some(index) = self.segments.index_at(live.reg, start) else { continue };
                if block.as_u32() == 0 {
                    self.sources[index] = self.sources[index].max((Origin::Argument, None));
                }
                let arriving =
                    predecessors.of(block).iter().filter_map(|from| self.segment_leaving(live.reg, *from));
                let edges: Vec<_> =
                    arriving.filter(|from| *from != index).map(|from| (from, index as u32)).collect();
                self.inherits.extend(edges);
            }
        }
    }

    fn mark_addresses(&mut self) {
        let mut backwards = std::mem::take(&mut self.computed_from);
        backwards.extend(self.inherits.iter().map(|&(from, to)| (to as usize, from as u32)));
        let backwards = Grouped::new(self.sources.len(), &backwards);
        let mut seen = vec![false; self.sources.len()];
        while let Some(index) = self.addresses.pop() {
            if std::mem::replace(&mut seen[index as usize], true) {
                continue;
            }
            let origin = &mut self.sources[index as usize].0;
            if *origin == Origin::Computed {
                *origin = Origin::Address;
            }
            if *origin != Origin::CompareMask {
                self.addresses.extend(backwards.get(index as usize));
            }
        }
    }

    fn spread(mut self) -> Vec<Source> {
        let forwards = Grouped::new(self.sources.len(), &self.inherits);
        // The most telling origins go first, so each segment changes at most once.
        let mut work: Vec<u32> = (0..self.sources.len() as u32).collect();
        work.sort_by_key(|index| self.sources[*index as usize].0);
        while let Some(index) = work.pop() {
            let source = self.sources[index as usize];
            for &heir in forwards.get(index as usize) {
                if self.sources[heir as usize].0 < source.0 {
                    self.sources[heir as usize] = source;
                    work.push(heir);
                }
            }
        }
        self.sources
    }
}
