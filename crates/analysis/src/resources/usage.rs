//! The figures that llc prints: own counts, raised by callees and by hardware inputs.

use lanescope_ir::{Figure, Form, Function, Module};
use lanescope_target::{AgprFile, Budget, RegFile, RegisterCounts, Residency, Target};
use lanescope_terms::Basis;

use super::own::Own;
use super::{Call, CallGraph, Callee, Count, Counts, Descriptor, Flags, Origin, is_entry};
use crate::spills::Spills;
use crate::{Direction, Liveness, Peaks};

/// What code object version 4 sets aside for a stack that it cannot measure.
const ASSUMED_FOR_VARIABLE_OBJECTS: u32 = 4096;
const ASSUMED_FOR_UNKNOWN_CALLEE: u32 = 16384;

#[derive(Clone, Debug)]
pub struct Usage {
    pub basis: Basis,

    /// Without callees or inputs.
    pub own: Counts,
    pub counts: Counts,
    /// What `counts` would be if only results and inputs counted.
    pub defs_only: Counts,
    /// `None` where a report leaves the figure out.
    pub total_vgprs: Option<u32>,
    pub total_sgprs: Option<u32>,
    pub flags: Flags,
    pub frame_bytes: Option<u32>,
    pub scratch_bytes: Option<u32>,
    /// The callee whose stack is the rest of `scratch_bytes`.
    pub deepest_callee: Option<usize>,
    /// Whether LLVM 22 adds the AGPRs twice, as it does in a shader with VGPR inputs.
    pub counts_agprs_twice: bool,
    /// False if it, or anything that it calls, was not understood in full.
    pub exact: bool,
    pub descriptor: Option<Descriptor>,
    /// Of the functions that it reaches, the one that spills most vector registers of its own.
    pub spilling_callee: Option<usize>,
}

impl Usage {
    /// What a function's own text shows, without its callees. `peaks` are the upward tracker's, and
    /// `xnack` is from [`shares_xnack`].
    pub fn alone(function: &Function, liveness: &Liveness, peaks: &Peaks, xnack: bool) -> Self {
        let (mut own, basis) = (Own::new(function), basis(function));
        if basis == Basis::Pressure {
            own.raise_to_peaks(function, liveness, peaks);
        }
        let scratch_bytes = function.header.stated.in_force(Figure::ScratchBytes).or(own.frame_bytes);
        Self { scratch_bytes, ..Self::of_own(function, &own, basis) }.completed(function, xnack)
    }

    fn of_own(function: &Function, own: &Own, basis: Basis) -> Self {
        Self {
            basis,
            own: own.counts,
            counts: own.counts,
            defs_only: own.written,
            total_vgprs: None,
            total_sgprs: None,
            flags: own.flags,
            frame_bytes: own.frame_bytes,
            scratch_bytes: own.frame_bytes,
            deepest_callee: None,
            counts_agprs_twice: false,
            exact: !function.approximate,
            descriptor: None,
            spilling_callee: None,
        }
    }

    fn completed(mut self, function: &Function, xnack: bool) -> Self {
        let target =
            function.target().map(|own| if is_entry(function) { Target { xnack, ..own } } else { own });
        // What an unknown callee adds is a guess.
        let named = if self.flags.indirect_call { self.own } else { self.counts };
        self.add_inputs(function, target);
        self.adopt_stated(function, target);
        self.add_up(function, target);
        self.obey_descriptor(function, target, &named);
        self
    }

    /// A report that leaves out the SGPRs is taken not to be bound by them.
    pub fn registers(&self) -> Option<RegisterCounts> {
        Some(RegisterCounts { vector: self.total_vgprs?, sgprs: self.total_sgprs.unwrap_or(0) })
    }

    /// How the hardware holds these counts. Nothing pads those of a descriptor.
    pub fn residency(&self, budget: Budget) -> Residency {
        match &self.descriptor {
            Some(descriptor) if descriptor.rules => Residency::of_final_counts(budget),
            _ => Residency::new(budget),
        }
    }

    /// The vector registers that each wave is given.
    pub fn allocated_vector(&self, budget: Budget) -> Option<u32> {
        Some(match &self.descriptor {
            Some(descriptor) => budget.rounded_vector(descriptor.vector),
            None => Residency::new(budget).allocated_vector(self.registers()?),
        })
    }
}

pub struct ModuleUsage {
    pub graph: CallGraph,
    /// In the module's order.
    pub functions: Vec<Usage>,
}

impl ModuleUsage {
    /// `known` gives the liveness of a function where the caller has it already.
    pub fn new<'a>(module: &Module, known: impl Fn(usize) -> Option<&'a Liveness>) -> Self {
        let graph = CallGraph::new(module);
        let functions = &module.functions;
        let mut owns: Vec<Own> = functions.iter().map(Own::new).collect();
        let bases: Vec<Basis> = functions.iter().map(basis).collect();
        let (acyclic, order) = graph.without_cycles();
        for (index, own) in owns.iter_mut().enumerate() {
            if bases[index] == Basis::Pressure {
                let function = &functions[index];
                let mut raise = |liveness: &Liveness| {
                    own.raise_to_peaks(function, liveness, &Peaks::new(function, liveness, Direction::Upward))
                };
                match known(index) {
                    Some(liveness) => raise(liveness),
                    None => raise(&Liveness::new(function)),
                }
            }
            let closes_cycle = acyclic[index].len() < graph.defined_callees(index).count();
            add_call_flags(own, module, &graph, index, closes_cycle);
        }
        let counts = spread_counts(module, &graph, |index| owns[index].counts);
        let written = spread_counts(module, &graph, |index| owns[index].written);
        let flags = spread_flags(&graph, &owns);
        let scratch = spread_scratch(module, &graph, &owns, &acyclic, &order);
        let doubt = |index: usize| u32::from(functions[index].approximate || bases[index] == Basis::Pressure);
        let doubtful = graph.largest_reached(doubt);
        let spilling_callees = spilling_callees(module, &graph);
        let xnack = shares_xnack(module);

        let usages = functions.iter().enumerate().map(|(index, function)| {
            let usage = Usage {
                counts: counts[index],
                defs_only: written[index],
                flags: flags[index],
                scratch_bytes: scratch[index].0,
                deepest_callee: scratch[index].1,
                spilling_callee: spilling_callees[index],
                exact: !function.approximate && (doubtful[index] == index || doubt(doubtful[index]) == 0),
                ..Usage::of_own(function, &owns[index], bases[index])
            };
            usage.completed(function, xnack)
        });
        Self { functions: usages.collect(), graph }
    }
}

/// For entry functions XNACK is one setting of the whole module.
pub fn shares_xnack(module: &Module) -> bool {
    module.functions.iter().filter_map(Function::target).all(|target| target.xnack)
}

fn basis(function: &Function) -> Basis {
    if function.form == Form::Report {
        Basis::Reported
    } else if !super::is_allocated(function) {
        Basis::Pressure
    } else {
        Basis::Allocated
    }
}

/// LLVM takes any callee that is not marked `norecurse` to recurse.
fn may_recurse(module: &Module, call: &Call) -> bool {
    let attributes = match &call.callee {
        Callee::Defined(index) => module.functions[*index].header.attributes.as_ref(),
        Callee::External(name) => module.declarations.get(name),
        Callee::Indirect => None,
    };
    attributes.is_none_or(|attributes| !attributes.never_recurses)
}

fn add_call_flags(own: &mut Own, module: &Module, graph: &CallGraph, index: usize, closes_cycle: bool) {
    // Only MIR files carry the marks.
    own.flags.recursion |= closes_cycle
        || match module.functions[index].form {
            Form::Yaml => graph.calls(index).iter().any(|call| may_recurse(module, call)),
            _ => graph.calls_unknown(index),
        };
    if graph.calls_unknown(index) {
        let target = module.functions[index].header.target;
        let uses_flat_scratch = target.is_none_or(|(target, _)| target.processor.generation() >= 7);
        own.flags = Flags {
            uses_vcc: true,
            uses_flat_scratch,
            dynamic_stack: true,
            indirect_call: true,
            ..own.flags
        };
    }
}

fn spilling_callees(module: &Module, graph: &CallGraph) -> Vec<Option<usize>> {
    let own_spills = |(index, function): (usize, &Function)| -> u32 {
        let spills = if graph.is_called(index) { Spills::new(function).all } else { Vec::new() };
        let own = spills.iter().filter(|spill| !spill.is_reload && !spill.is_for_caller);
        own.filter(|spill| spill.is_vector_spill(function)).map(|spill| spill.registers).sum()
    };
    let spills: Vec<u32> = module.functions.iter().enumerate().map(own_spills).collect();
    let most = graph.largest_reached(|index| spills[index]).into_iter().enumerate();
    most.map(|(caller, callee)| (callee != caller).then_some(callee)).collect()
}

fn spread_counts(module: &Module, graph: &CallGraph, own: impl Fn(usize) -> Counts) -> Vec<Counts> {
    let all = 0..module.functions.len();
    let callable: Vec<usize> = all.clone().filter(|index| !is_entry(&module.functions[*index])).collect();
    let mut spread: Vec<Counts> = all.clone().map(&own).collect();
    for file in RegFile::COUNTED {
        if let Some(&largest) = callable.iter().max_by_key(|index| own(**index)[file].registers) {
            for caller in all.clone().filter(|caller| graph.calls_unknown(*caller)) {
                spread[caller][file].raise(own(largest)[file].registers, Origin::LargestInModule(largest));
            }
        }
        let sources = graph.largest_reached(|index| spread[index][file].registers);
        for (caller, source) in sources.into_iter().enumerate() {
            let registers = spread[source][file].registers;
            spread[caller][file].raise(registers, Origin::Callee(source));
        }
    }
    spread
}

fn spread_flags(graph: &CallGraph, owns: &[Own]) -> Vec<Flags> {
    let fields: [fn(&mut Flags) -> &mut bool; 6] = [
        |flags| &mut flags.uses_vcc,
        |flags| &mut flags.uses_flat_scratch,
        |flags| &mut flags.dynamic_stack,
        |flags| &mut flags.recursion,
        |flags| &mut flags.indirect_call,
        |flags| &mut flags.uses_lds,
    ];
    let mut spread: Vec<Flags> = owns.iter().map(|own| own.flags).collect();
    for field in fields {
        let is_set = |index: usize| *field(&mut { owns[index].flags });
        for (caller, source) in graph.largest_reached(|index| is_set(index).into()).into_iter().enumerate() {
            *field(&mut spread[caller]) = is_set(source);
        }
    }
    spread
}

/// Each function's scratch, and the callee that adds most to it. `callees` and `order` are from
/// [`CallGraph::without_cycles`].
fn spread_scratch(
    module: &Module,
    graph: &CallGraph,
    owns: &[Own],
    callees: &[Vec<usize>],
    order: &[usize],
) -> Vec<(Option<u32>, Option<usize>)> {
    let has_stack = owns.iter().any(|own| own.flags.dynamic_stack || own.flags.recursion);
    let is_version_4 = has_stack && module.code_object_version == Some(4);
    let mut scratch: Vec<(Option<u32>, Option<usize>)> = vec![(None, None); owns.len()];
    for &index in order {
        let mut frame = owns[index].frame_bytes;
        let deepest =
            callees[index].iter().copied().max_by_key(|callee| scratch[*callee].0.unwrap_or(u32::MAX));
        let mut below = deepest.map_or(Some(0), |callee| scratch[callee].0);
        let deepest = deepest.filter(|_| below != Some(0));
        if is_version_4 {
            let unbounded = |call: &Call| !call.tail && may_recurse(module, call);
            if graph.calls_unknown(index) || graph.calls(index).iter().any(unbounded) {
                below = below.map(|bytes| bytes.max(ASSUMED_FOR_UNKNOWN_CALLEE));
            }
            if module.functions[index].header.frame.has_variable_sized_objects() {
                frame = frame.map(|bytes| bytes.saturating_add(ASSUMED_FOR_VARIABLE_OBJECTS));
            }
        }
        let stated = module.functions[index].header.stated.in_force(Figure::ScratchBytes);
        scratch[index] = (stated.or_else(|| Some(frame?.saturating_add(below?))), deepest);
    }
    scratch
}

/// The vector total. Until the processor is known, the banks are taken to add.
pub fn combined(target: Option<Target>, vgprs: u32, agprs: u32) -> u32 {
    target.map_or(vgprs.saturating_add(agprs), |target| target.vector_cost(vgprs, agprs))
}

impl Usage {
    fn add_inputs(&mut self, function: &Function, target: Option<Target>) {
        if !is_entry(function) {
            return;
        }
        let (sgprs, vgprs) = (function.header.info.dispatch_sgprs, function.header.info.dispatch_vgprs);
        let own_vgprs = self.counts[RegFile::Vgpr].registers;
        if vgprs > 0 {
            let total = combined(target, own_vgprs, self.counts[RegFile::Agpr].registers);
            self.counts_agprs_twice = total > own_vgprs.max(vgprs);
            self.counts[RegFile::Vgpr].registers = total;
        }
        for counts in [&mut self.counts, &mut self.defs_only] {
            counts[RegFile::Sgpr].raise(sgprs, Origin::Inputs);
            counts[RegFile::Vgpr].raise(vgprs, Origin::Inputs);
        }
        let live_ins = function.blocks.values().take(1).flat_map(|entry| &entry.live_ins);
        for reg in live_ins.filter(|reg| reg.file().bank().is_some()) {
            let most = self.counts[reg.file()].registers;
            self.defs_only[reg.file()].raise(reg.end().min(most), Origin::Inputs);
        }
    }

    /// The compiler knew what assembly does not show, such as inputs and inline clobbers. Its
    /// figures stand unless the function's own code names more.
    fn adopt_stated(&mut self, function: &Function, target: Option<Target>) {
        let stated = &function.header.stated;
        let flag = |figure, found| stated.get(figure).map_or(found, |value| value != 0);
        self.flags = Flags {
            uses_vcc: flag(Figure::UsesVcc, self.flags.uses_vcc),
            uses_flat_scratch: flag(Figure::UsesFlatScratch, self.flags.uses_flat_scratch),
            dynamic_stack: flag(Figure::DynamicStack, self.flags.dynamic_stack),
            recursion: flag(Figure::Recursion, self.flags.recursion),
            ..self.flags
        };
        self.adopt(RegFile::Sgpr, stated.with_line(Figure::NumberedSgprs));
        self.adopt(RegFile::Agpr, stated.with_line(Figure::Agprs));
        let (vgprs, agprs) = (self.counts[RegFile::Vgpr].registers, self.counts[RegFile::Agpr].registers);
        let separate = target.is_some_and(|target| target.processor.agprs() == AgprFile::Separate);
        let total = stated.with_line(Figure::TotalVgprs).or(stated.with_line(Figure::AllocatedVgprs));
        let from_total = total
            .filter(|(total, _)| *total != combined(target, vgprs, agprs))
            .map(|(total, line)| (if separate { total } else { total.saturating_sub(agprs) }, line));
        self.adopt(RegFile::Vgpr, stated.with_line(Figure::Vgprs).or(from_total));
    }

    fn adopt(&mut self, file: RegFile, stated: Option<(u32, u32)>) {
        let Some((registers, line)) = stated else { return };
        if registers < self.own[file].registers {
            self.counts[file] = self.own[file];
        } else if registers != self.counts[file].registers || self.basis == Basis::Reported {
            self.counts[file] = Count { registers, origin: Origin::Stated(line) };
        }
    }

    fn add_up(&mut self, function: &Function, target: Option<Target>) {
        let [sgprs, vgprs, agprs] = RegFile::COUNTED.map(|file| self.counts[file]);
        let stated_sgprs = function.header.stated.with_line(Figure::Sgprs);
        let is_known = |count: Count| self.basis != Basis::Reported || count.origin != Origin::Nothing;
        let stated_total = function.header.stated.get(Figure::TotalVgprs).filter(|_| target.is_none());
        self.total_vgprs = is_known(vgprs)
            .then(|| stated_total.unwrap_or(combined(target, vgprs.registers, agprs.registers)));

        let Flags { uses_vcc, uses_flat_scratch, .. } = self.flags;
        let extras =
            target.map_or(2 * u32::from(uses_vcc), |target| target.extra_sgprs(uses_vcc, uses_flat_scratch));
        let fixed = target.and_then(|target| target.processor.fixed_sgprs()).filter(|_| is_entry(function));
        let counted = is_known(sgprs).then(|| fixed.unwrap_or(sgprs.registers.saturating_add(extras)));
        self.total_sgprs = match stated_sgprs {
            Some((total, _)) if total < self.own[RegFile::Sgpr].registers || Some(total) == counted => {
                counted
            }
            Some((total, line)) => {
                // Without the flags, the extras that a total holds are not known.
                let numbered =
                    if self.basis == Basis::Reported { total } else { total.saturating_sub(extras) };
                self.counts[RegFile::Sgpr].raise(numbered, Origin::Stated(line));
                Some(total)
            }
            None => counted,
        };
    }
}
