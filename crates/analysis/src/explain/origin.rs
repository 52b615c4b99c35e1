//! Where each 32-bit register of each segment got its value.
//!
//! Those registers form a graph: one inherits from another across a copy, a PHI, a block edge, a
//! spill or a reload. Being an address spreads backwards through it and through integer arithmetic;
//! origins then spread forwards, and where several meet, the most telling one wins.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use lanescope_ir::{Block, Form, Marks, Operand, OperandKind};
use lanescope_target::{Bank, CallingConvention, LaneMask, OpcodeFlags as Is, Special};

use crate::access::is_bookkeeping;
use crate::operation::{Kind, Operation, Operations, Piece};
use crate::spills::{Spill, SpillKind};
use crate::values::Lives;
use crate::{Grouped, Instant, Point, Predecessors, Reg, Segments};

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
    /// A VGPR whose lanes hold spilled SGPRs.
    SpilledSgprs,
}

#[derive(Clone, Copy, Default)]
struct Source {
    origin: Origin,
    made_at: PackedOption<Point>,
}

/// One live 32-bit register of one segment.
type Node = u32;

pub struct Origins {
    /// Each segment's first node.
    starts: Vec<Node>,
    sources: Vec<Source>,
}

impl Origins {
    pub fn new(lives: Lives<'_>) -> Self {
        let segments = &lives.values.segments;
        let mut count = 0;
        let starts = segments.all().iter().map(|segment| {
            count += segment.lanes.dwords();
            count - segment.lanes.dwords()
        });
        let origins = Self { starts: starts.collect(), sources: vec![Source::default(); count as usize] };
        let mut graph = Graph {
            lives,
            segments,
            operations: Operations::new(lives.function),
            predecessors: Predecessors::new(lives.function),
            is_kernel: lives.function.header.launch.convention == CallingConvention::Kernel,
            origins,
            inherits: Vec::new(),
            computed_from: Vec::new(),
            addresses: Vec::new(),
        };
        lives.liveness.points.all().for_each(|point| graph.add_point(point));
        graph.join_segments();
        graph.mark_addresses();
        graph.spread();
        graph.origins
    }

    /// For each live register of an entry in [`Segments::all`], lowest first: its position in the
    /// segment, its origin, and the instruction that made its value.
    pub fn of_segment(
        &self,
        segments: &Segments,
        index: usize,
    ) -> impl Iterator<Item = (u32, Origin, Option<Point>)> {
        let dwords = segments.all()[index].lanes.each_dword();
        let sources = &self.sources[self.starts[index] as usize..];
        dwords.zip(sources).map(|(dword, source)| (dword, source.origin, source.made_at.expand()))
    }
}

struct Graph<'a> {
    lives: Lives<'a>,
    segments: &'a Segments,
    operations: Operations<'a>,
    predecessors: Predecessors,
    is_kernel: bool,
    origins: Origins,
    /// Pairs of a node and one that takes its value.
    inherits: Vec<(Node, Node)>,
    /// Pairs of a result of integer arithmetic and one of its inputs.
    computed_from: Vec<(Node, Node)>,
    /// Nodes that a memory instruction reads as an address.
    addresses: Vec<Node>,
}

impl<'a> Graph<'a> {
    fn node_in(&self, segment: usize, dword: u32) -> Option<Node> {
        let lanes = self.segments.all()[segment].lanes;
        let below = lanes & LaneMask::dword_range(0, dword);
        lanes.overlaps(LaneMask::of_dword(dword)).then(|| self.origins.starts[segment] + below.dwords())
    }

    fn node(&self, reg: Reg, dword: u32, instant: Instant) -> Option<Node> {
        self.node_in(self.segments.index_at(reg, instant)?, dword)
    }

    /// Appends the node of each register that an operand reads or writes, in order; `None` where it is not live.
    fn name(&self, operation: Operation<'_>, operand: &Operand, point: Point, nodes: &mut Vec<Option<Node>>) {
        let Lives { function, liveness, .. } = self.lives;
        let is_real =
            operand.physical().is_none_or(|reg| !is_bookkeeping(function, operation.inst, operand, reg));
        if !is_real || !(operand.is_def() || operand.reads_value()) {
            return;
        }
        let instant = if operand.is_def() { point.writing() } else { point.reading() };
        nodes.extend(
            liveness
                .registers
                .dwords_of(function, operand)
                .map(|(reg, dword)| self.node(reg, dword, instant)),
        );
    }

    fn raise(&mut self, node: Node, origin: Origin, made_at: Option<Point>) {
        let source = &mut self.origins.sources[node as usize];
        if (origin, made_at) > (source.origin, source.made_at.expand()) {
            *source = Source { origin, made_at: made_at.into() };
        }
    }

    fn inherit(&mut self, from: Option<Node>, to: Option<Node>) {
        self.inherits.extend(from.zip(to));
    }

    fn inherit_lanes(&mut self, from: usize, to: usize, lanes: LaneMask) {
        lanes.each_dword().for_each(|dword| self.inherit(self.node_in(from, dword), self.node_in(to, dword)));
    }

    fn add_point(&mut self, point: Point) {
        let Lives { function, liveness, spills, .. } = self.lives;
        for &inst in liveness.points.members(function, point) {
            match spills.of(inst).filter(|spill| !spill.is_for_caller) {
                Some(spill) => self.add_spill(spill, point),
                None => self.operations.of(inst).for_each(|operation| self.add_operation(operation, point)),
            }
        }
        // An early-clobber result holds its registers from the instant before it is written.
        for access in liveness.accesses(point).filter(|access| access.early_clobber) {
            let at = |instant| self.segments.index_at(access.reg, instant);
            if let Some((early, result)) = at(point.reading()).zip(at(point.writing())) {
                self.inherit_lanes(result, early, access.written - access.live_before());
            }
        }
    }

    fn add_spill(&mut self, spill: &Spill, point: Point) {
        let Lives { function, liveness, spills, .. } = self.lives;
        for moved in spills.moved_by(function, liveness, spill) {
            let (register, cell) = ((moved.reg, moved.dword), (moved.cell, 0));
            let (from, to) = if spill.is_reload { (cell, register) } else { (register, cell) };
            self.inherit(self.node(from.0, from.1, point.reading()), self.node(to.0, to.1, point.writing()));
        }
        let holder = function
            .operands(spill.inst)
            .first()
            .filter(|_| spill.kind == SpillKind::Lane && !spill.is_reload);
        for (reg, dword) in holder
            .filter(|holder| holder.is_def())
            .into_iter()
            .flat_map(|holder| liveness.registers.dwords_of(function, holder))
        {
            self.node(reg, dword, point.writing())
                .into_iter()
                .for_each(|node| self.raise(node, Origin::SpilledSgprs, Some(point)));
        }
    }

    fn add_operation(&mut self, operation: Operation<'a>, point: Point) {
        let function = self.lives.function;
        let (mut inputs, mut results) = (Vec::new(), Vec::new());
        if operation.kind == Kind::IntegerArithmetic {
            let sources = operation.operands().filter(|operand| !operand.is_def());
            sources.for_each(|source| self.name(operation, source, point, &mut inputs));
        }
        let origin = self.origin_of(operation, point);
        // In assembly, only a call's implicit results are real.
        let has_implicit_results = function.form != Form::Assembly || function.is(operation.inst, Is::CALL);
        for (position, result) in operation.operands().enumerate() {
            if !result.is_def() || (result.is_implicit() && !has_implicit_results) {
                continue;
            }
            results.clear();
            self.name(operation, result, point, &mut results);
            // The second result of an addition is its carry.
            let is_carry = position == 1
                && operation.kind == Kind::IntegerArithmetic
                && function.is(operation.inst, Is::VALU);
            for &node in results.iter().flatten() {
                self.raise(node, if is_carry { Origin::CompareMask } else { origin }, Some(point));
                self.computed_from.extend(inputs.iter().flatten().map(|input| (node, *input)));
            }
            match operation.kind {
                Kind::Move | Kind::Assembles if position == 0 => self.add_pieces(operation, point, &results),
                Kind::Phi => self.add_phi_inputs(operation, &results),
                _ => {}
            }
        }
        self.add_addresses(operation, point);
    }

    fn add_pieces(&mut self, operation: Operation<'a>, point: Point, results: &[Option<Node>]) {
        let (mut sources, mut pairs) = (Vec::new(), Vec::new());
        self.operations.each_piece(operation, |Piece { source, from, to }| {
            sources.clear();
            self.name(operation, source, point, &mut sources);
            let from = from.each_dword().map_while(|dword| sources.get(dword as usize));
            pairs.extend(
                from.zip(to.each_dword()).filter_map(|(from, to)| from.zip(*results.get(to as usize)?)),
            );
        });
        self.inherits.append(&mut pairs);
    }

    fn add_phi_inputs(&mut self, phi: Operation<'_>, results: &[Option<Node>]) {
        let Lives { function, liveness, .. } = self.lives;
        for pair in function.operands(phi.inst).windows(2) {
            let (Some(reg), OperandKind::Block(from)) = (pair[0].vreg(), pair[1].kind) else { continue };
            for segment in self.segments.leaving(liveness, &self.predecessors, reg.into(), from) {
                for ((_, dword), result) in liveness.registers.dwords_of(function, &pair[0]).zip(results) {
                    self.inherit(self.node_in(segment, dword), *result);
                }
            }
        }
    }

    fn origin_of(&self, operation: Operation<'_>, point: Point) -> Origin {
        let (function, inst) = (self.lives.function, operation.inst);
        let reads_mask = || {
            let is_mask =
                |reg| [Special::EXEC, Special::VCC, Special::SCC].iter().any(|mask| mask.overlaps(reg));
            operation.sources().filter_map(Operand::physical).any(is_mask)
        };
        match operation.kind {
            Kind::Matrix => Origin::Accumulator,
            Kind::Load if function.is(inst, Is::LDS) => Origin::LdsRead,
            Kind::Load if self.loads_argument(operation, point) => Origin::Argument,
            Kind::Load => Origin::GlobalLoad,
            Kind::Compare => Origin::CompareMask,
            // Assembly writes out the VCC that a vector select or carry reads.
            Kind::Move | Kind::IntegerArithmetic if !function.is(inst, Is::VALU) && reads_mask() => {
                Origin::CompareMask
            }
            Kind::Move | Kind::Assembles
                if operation.sources().all(|source| source.kind == OperandKind::Other) =>
            {
                Origin::Constant
            }
            Kind::Move | Kind::Assembles | Kind::Phi | Kind::Undefined => Origin::Copy,
            Kind::IntegerArithmetic | Kind::Other => Origin::Computed,
        }
    }

    /// A scalar load, by a kernel, through a pointer that the hardware gave it; or a caller's register
    /// that is restored.
    fn loads_argument(&self, load: Operation<'_>, point: Point) -> bool {
        let Lives { function, spills, .. } = self.lives;
        let is_scalar = self.is_kernel && function.is(load.inst, Is::SCALAR_MEMORY);
        (is_scalar && load.sources().all(|source| self.is_as_launched(source, point)))
            || spills.of(load.inst).is_some()
            || function.is_marked(load.inst, Marks::KERNEL_ARGUMENT)
    }

    /// Whether nothing has written the registers by `point`, but for one copy into a virtual register.
    fn is_as_launched(&self, operand: &Operand, point: Point) -> bool {
        let Lives { function, liveness, touches, .. } = self.lives;
        let is_unwritten = |operand: &Operand, point: Point| {
            let mut units = liveness.registers.dwords_of(function, operand);
            units.all(|(reg, _)| touches.of(liveness, reg).defs().next().is_none_or(|def| def.point >= point))
        };
        let Some(reg) = operand.vreg() else { return is_unwritten(operand, point) };
        touches.of(liveness, reg.into()).only_def().is_some_and(|def| {
            let copy = liveness.points.head(def);
            function.is(copy, Is::COPY)
                && function.operands(copy).get(1).is_some_and(|source| is_unwritten(source, def))
        })
    }

    /// Every input of a load is an address. A store's data comes first or second, by encoding.
    fn add_addresses(&mut self, operation: Operation<'_>, point: Point) {
        let function = self.lives.function;
        let flags = function.opcode(operation.inst).facts.flags;
        if !flags.intersects(ADDRESSED) || !flags.intersects(Is::LOADS | Is::STORES) {
            return;
        }
        let is_vector = |operand: &&Operand| function.bank(operand).is_some_and(|bank| bank != Bank::Sgpr);
        let vectors = operation.sources().filter(is_vector).count();
        let writes_data = flags.contains(Is::STORES)
            && vectors > usize::from(flags.contains(Is::LOADS) && flags.contains(Is::FLAT));
        let is_scratch_in_mir = flags.contains(Is::SCRATCH) && function.form != Form::Assembly;
        let address_leads = flags.intersects(Is::LDS | Is::FLAT) && !is_scratch_in_mir && vectors > 1;
        let (mut nodes, mut seen) = (Vec::new(), 0);
        for source in operation.sources() {
            seen += usize::from(is_vector(&source));
            if !writes_data || !is_vector(&source) || (seen == 1) == address_leads {
                self.name(operation, source, point, &mut nodes);
            }
        }
        self.addresses.extend(nodes.into_iter().flatten());
    }

    /// Links the segments of each register where its value passes from one to the next.
    fn join_segments(&mut self) {
        let (Lives { function, liveness, touches, .. }, segments) = (self.lives, self.segments);
        let mut has_one_def = vec![false; liveness.registers.count()];
        for reg in liveness.registers.all().filter(|reg| liveness.registers.is_virtual(*reg)) {
            let only_def = touches.of(liveness, reg).only_def();
            let Some(def) = only_def.and_then(|def| segments.index_at(reg, def.writing())) else { continue };
            has_one_def[reg.index()] = true;
            for index in segments.indexes(reg).filter(|index| *index != def) {
                self.inherit_lanes(def, index, segments.all()[index].lanes);
            }
        }
        let may_vary = |reg: Reg| !has_one_def[reg.index()];
        segments.each_continuation(function, liveness, may_vary, |continued| {
            self.inherit_lanes(continued.from, continued.to, continued.lanes)
        });
        let inputs = function.blocks.keys().take(1).flat_map(|entry: Block| liveness.live_in(entry));
        for live in inputs.filter(|live| may_vary(live.reg) && liveness.registers.cell(live.reg).is_none()) {
            for dword in live.lanes.each_dword() {
                self.node(live.reg, dword, Instant(0))
                    .into_iter()
                    .for_each(|node| self.raise(node, Origin::Argument, None));
            }
        }
    }

    fn mark_addresses(&mut self) {
        let computed_from = std::mem::take(&mut self.computed_from);
        let backwards =
            self.inherits.iter().map(|&(from, to)| (to, from)).chain(computed_from.iter().copied());
        let sources = &mut self.origins.sources;
        let inputs = Grouped::new(sources.len(), backwards.map(|(result, input)| (result as usize, input)));
        let (mut work, mut seen) = (std::mem::take(&mut self.addresses), vec![false; sources.len()]);
        while let Some(node) = work.pop() {
            let origin = &mut sources[node as usize].origin;
            if std::mem::replace(&mut seen[node as usize], true) || *origin == Origin::CompareMask {
                continue;
            }
            if *origin == Origin::Computed {
                *origin = Origin::Address;
            }
            work.extend(inputs.get(node as usize));
        }
    }

    fn spread(&mut self) {
        let sources = &mut self.origins.sources;
        let heirs = Grouped::by(sources.len(), &self.inherits, |&(from, to)| (from as usize, to));
        // The most telling origins go first, so each node changes at most once.
        let givers = (0..sources.len()).filter(|node| !heirs.get(*node).is_empty());
        let by_origin = givers.map(|node| (sources[node].origin as usize, node as Node));
        let mut work = Grouped::new(Origin::SpilledSgprs as usize + 1, by_origin).all().to_vec();
        while let Some(node) = work.pop() {
            let source = sources[node as usize];
            for &heir in heirs.get(node as usize) {
                if sources[heir as usize].origin < source.origin {
                    sources[heir as usize] = source;
                    work.push(heir);
                }
            }
        }
    }
}
