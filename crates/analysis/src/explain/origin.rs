//! Where each segment's value came from.
//!
//! Segments form a graph: one inherits from another across a copy, a PHI, a block edge or a partial
//! write. Being an address spreads backwards through it and through integer arithmetic; origins
//! then spread forwards, and where several meet, the most telling one wins.

use cranelift_entity::packed_option::PackedOption;
use lanescope_ir::{Function, Inst, OperandFlags, OperandKind};
use lanescope_target::{Bank, OpcodeFlags as Is, Special};

use super::TouchIndex;
use crate::{Grouped, Instant, Liveness, Point, Predecessors, Reg, Segments};

const ADDRESSED: Is = Is::VECTOR_MEMORY.union(Is::LDS).union(Is::SCALAR_MEMORY);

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

/// An origin, and the instruction that made the value.
type Source = (Origin, PackedOption<Point>);

pub struct Origins(Vec<Source>);

impl Origins {
    pub fn new(function: &Function, liveness: &Liveness, segments: &Segments, touches: &TouchIndex) -> Self {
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
            addresses: Vec::new(),
        };
        let mut inputs = Vec::new();
        liveness.points.all().for_each(|point| graph.add_point(point, &mut inputs));
        graph.join_segments(touches);
        graph.mark_addresses();
        Self(graph.spread())
    }

    /// For an index into [`Segments::all`]: its origin, and the instruction that made the value.
    pub fn of_segment(&self, index: usize) -> (Origin, Option<Point>) {
        (self.0[index].0, self.0[index].1.expand())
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
    inherits: Vec<(usize, usize)>,
    /// Segments that a memory instruction reads as an address.
    addresses: Vec<usize>,
}

/// The segment that an operand names.
#[derive(Clone, Copy)]
struct Named {
    position: usize,
    reg: Reg,
    segment: usize,
}

impl<'a> Graph<'a> {
    /// The instructions of a point, without a bundle's header.
    fn members(&self, point: Point) -> &'a [Inst] {
        let insts = self.liveness.points.insts(point);
        let has_header = insts.len() > 1 && &*self.function.opcode(insts[0]).name == "BUNDLE";
        &insts[usize::from(has_header)..]
    }

    fn kind(&self, inst: Inst) -> Kind {
        self.kinds[self.function.insts[inst].opcode.as_u32() as usize]
    }

    fn raise(&mut self, segment: usize, origin: Origin, made_at: Option<Point>) {
        let source = &mut self.sources[segment];
        if (origin, made_at) > (source.0, source.1.expand()) {
            *source = (origin, made_at.into());
        }
    }

    /// `inputs` is scratch space.
    fn add_point(&mut self, point: Point, inputs: &mut Vec<Named>) {
        for &inst in self.members(point) {
            let kind = self.kind(inst);
            inputs.clear();
            match kind {
                Kind::Phi => inputs.extend(self.phi_inputs(inst)),
                _ if kind == Kind::Move || self.function.is(inst, ADDRESSED) => {
                    inputs.extend(self.named(inst, point.reading()))
                }
                _ => {}
            }
            let origin = self.origin_of(inst, kind, inputs);
            for Named { position, segment: result, .. } in self.named(inst, point.writing()) {
                // The second result of an addition is its carry.
                let is_carry =
                    position == 1 && kind == Kind::IntegerArithmetic && self.function.is(inst, Is::VALU);
                self.raise(result, if is_carry { Origin::CompareMask } else { origin }, Some(point));
                if matches!(kind, Kind::Move | Kind::Phi) {
                    self.inherits.extend(inputs.iter().map(|input| (input.segment, result)));
                }
            }
            self.add_addresses(inst, inputs);
        }
        // An early-clobber result holds its registers from the instant before it is written.
        for access in self.liveness.accesses(point).filter(|access| access.early_clobber) {
            let at = |instant| self.segments.index_at(access.reg, instant);
            if let (Some(early), Some(result), true) =
                (at(point.reading()), at(point.writing()), access.live_before().is_empty())
            {
                self.inherits.push((result, early));
            }
        }
    }

    fn origin_of(&self, inst: Inst, kind: Kind, inputs: &[Named]) -> Origin {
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

    /// The segments that its reads name at a point's reading, or its defs at the writing.
    fn named(&self, inst: Inst, instant: Instant) -> impl Iterator<Item = Named> + use<'a> {
        let Self { liveness, segments, .. } = *self;
        let operands = self.function.operands(inst).iter().enumerate();
        operands
            .filter(
                move |(_, operand)| {
                    if instant.is_reading() { operand.reads_value() } else { operand.is_def() }
                },
            )
            .flat_map(|(position, operand)| {
                liveness.registers.of_operand(operand).map(move |reg| (position, reg))
            })
            .filter_map(move |(position, reg)| {
                Some(Named { position, reg, segment: segments.index_at(reg, instant)? })
            })
            // A def that starts no segment is a tuple that LLVM hangs on a write of one piece.
            .filter(move |named| instant.is_reading() || segments.all()[named.segment].start == instant)
    }

    fn phi_inputs(&self, inst: Inst) -> impl Iterator<Item = Named> {
        self.function.operands(inst).windows(2).enumerate().filter_map(|(position, pair)| {
            let (reg, OperandKind::Block(from)) = (pair[0].vreg()?.into(), pair[1].kind) else { return None };
            Some(Named { position, reg, segment: self.segment_leaving(reg, from)? })
        })
    }

    /// An empty block has no instant of its own; the one before it in layout stands in.
    fn segment_leaving(&self, reg: Reg, block: lanescope_ir::Block) -> Option<usize> {
        self.segments.index_at(reg, Instant((2 * self.liveness.points.range(block).end).checked_sub(1)?))
    }

    /// Every input of a load is an address. A store's data comes first or second, by encoding.
    fn add_addresses(&mut self, inst: Inst, inputs: &[Named]) {
        let flags = self.function.opcode(inst).facts.flags;
        let Some(first) = inputs.first().filter(|_| flags.intersects(ADDRESSED)) else { return };
        let address_leads = flags.intersects(Is::LDS | Is::FLAT) && !flags.contains(Is::SCRATCH);
        let is_address = |input: &&Named| {
            !flags.contains(Is::STORES)
                || self.liveness.registers.bank(input.reg) == Some(Bank::Sgpr)
                || (input.position == first.position) == address_leads
        };
        self.addresses.extend(inputs.iter().filter(is_address).map(|input| input.segment));
    }

    /// Links the segments of each register where its value passes from one to the next.
    fn join_segments(&mut self, touches: &TouchIndex) {
        let all = self.segments.all();
        let mut has_one_def = vec![false; self.liveness.registers.count()];
        for reg in self.liveness.registers.all().filter(|reg| !self.segments.of(*reg).is_empty()) {
            let indexes = self.segments.indexes(reg);
            let only_def = self
                .liveness
                .registers
                .is_virtual(reg)
                .then(|| touches.of(self.liveness, reg).only_def())
                .flatten();
            if let Some(def) = only_def.and_then(|def| self.segments.index_at(reg, def.writing())) {
                has_one_def[reg.as_u32() as usize] = true;
                self.inherits.extend(indexes.filter(|index| *index != def).map(|index| (def, index)));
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
                    .find(|access| access.reg == reg && !later.start.is_reading());
                let surviving = (earlier.lanes & later.lanes)
                    - overwritten.map(|access| access.written).unwrap_or_default();
                if !opens_block && !surviving.is_empty() {
                    self.inherits.push((index - 1, index));
                }
            }
        }
        let predecessors = Predecessors::new(self.function);
        for block in self.function.blocks.keys() {
            let start = Instant(2 * self.liveness.points.range(block).start);
            for live in self.liveness.live_in(block).filter(|live| !has_one_def[live.reg.as_u32() as usize]) {
                let Some(index) = self.segments.index_at(live.reg, start) else { continue };
                if block.as_u32() == 0 {
                    self.raise(index, Origin::Argument, None);
                }
                let arriving =
                    predecessors.of(block).iter().filter_map(|from| self.segment_leaving(live.reg, *from));
                let edges: Vec<_> =
                    arriving.filter(|from| *from != index).map(|from| (from, index)).collect();
                self.inherits.extend(edges);
            }
        }
    }

    fn mark_addresses(&mut self) {
        let inherited_from = Grouped::by(self.sources.len(), &self.inherits, |&(from, to)| (to, from as u32));
        let (mut work, mut seen) = (std::mem::take(&mut self.addresses), vec![false; self.sources.len()]);
        while let Some(index) = work.pop() {
            let origin = &mut self.sources[index].0;
            if std::mem::replace(&mut seen[index], true) || *origin == Origin::CompareMask {
                continue;
            }
            if *origin == Origin::Computed {
                *origin = Origin::Address;
            }
            work.extend(inherited_from.get(index).iter().map(|from| *from as usize));
            let Some(point) = self.sources[index].1.expand() else { continue };
            for &inst in
                self.members(point).iter().filter(|inst| self.kind(**inst) == Kind::IntegerArithmetic)
            {
                if self.named(inst, point.writing()).any(|result| result.segment == index) {
                    work.extend(self.named(inst, point.reading()).map(|input| input.segment));
                }
            }
        }
    }

    fn spread(mut self) -> Vec<Source> {
        let heirs = Grouped::by(self.sources.len(), &self.inherits, |&(from, to)| (from, to as u32));
        // The most telling origins go first, so each segment changes at most once.
        let givers = (0..self.sources.len()).filter(|index| !heirs.get(*index).is_empty());
        let by_origin = givers.map(|index| (self.sources[index].0 as usize, index as u32));
        let mut work = Grouped::new(Origin::Accumulator as usize + 1, by_origin).all().to_vec();
        while let Some(index) = work.pop() {
            let source = self.sources[index as usize];
            for &heir in heirs.get(index as usize) {
                if self.sources[heir as usize].0 < source.0 {
                    self.sources[heir as usize] = source;
                    work.push(heir);
                }
            }
        }
        self.sources
    }
}
