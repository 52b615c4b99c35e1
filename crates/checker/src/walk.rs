//! Runs a function along one path, with symbols for values.
//!
//! A result is a symbol of its opcode and its operands' symbols, so it does not depend on register
//! names or on the order of unrelated instructions. A load's also holds the barriers before it and
//! the stores that it may see. The cost is quadratic in the accesses between two barriers.

use lanescope_ir::{Block, Function, Inst, Operand, OperandFlags, OperandKind};
use lanescope_target::{OpcodeFlags, SubReg};

use crate::footprint::Footprint;
use crate::kind::Kind;
use crate::registers::{Half, Registers, virtual_halves};
use crate::symbol::Symbol;
use crate::waits::Waits;

pub(crate) struct Trace {
    pub steps: Vec<Step>,
}

/// One run of one instruction.
pub(crate) struct Step {
    pub line: u32,
    pub kind: Kind,
    /// The opcode and the values of its operands.
    pub action: Symbol,
    /// For an access or a barrier, how many barriers came before it.
    pub barriers: u32,
    /// For an access, the stores since the last barrier that it may overlap.
    pub stores: Symbol,
    /// The actions of the loads that it needs and that no wait has covered.
    pub unwaited: Vec<Symbol>,
}

impl Step {
    pub fn identity(&self) -> Symbol {
        Symbol::of((self.action, self.barriers, self.stores))
    }
}

impl Trace {
    pub fn along(function: &Function, path: &[Block]) -> Self {
        let mut walker = Walker {
            function,
            registers: Registers::new(function),
            waits: Waits::new(function),
            barriers: 0,
            stores: Vec::new(),
            steps: Vec::new(),
        };
        let mut previous = None;
        for &block in path {
            let insts = &function.blocks[block].insts;
            let phi_count = insts.iter().take_while(|inst| function.is(**inst, OpcodeFlags::PHI)).count();
            walker.enter(&insts[..phi_count], previous.replace(block));
            insts[phi_count..].iter().for_each(|inst| walker.execute(*inst));
        }
        Self { steps: walker.steps }
    }
}

struct Walker<'a> {
    function: &'a Function,
    registers: Registers<'a>,
    waits: Waits<'a>,
    barriers: u32,
    /// Since the last barrier.
    stores: Vec<(Symbol, Footprint<'a>)>,
    steps: Vec<Step>,
}

impl Walker<'_> {
    /// A block's PHIs all read before any of them writes.
    fn enter(&mut self, phis: &[Inst], from: Option<Block>) {
        let mut arriving = Vec::new();
        for &phi in phis {
            let Some((result, inputs)) = self.function.operands(phi).split_first() else { continue };
            let input =
                inputs.chunks_exact(2).find(|pair| Some(pair[1].kind) == from.map(OperandKind::Block));
            arriving.extend(input.map(|pair| (result, self.registers.read(&pair[0]))));
        }
        for (result, values) in arriving {
            self.registers.write(result, values);
        }
    }

    fn execute(&mut self, inst: Inst) {
        let function = self.function;
        let Some(kind) = Kind::of(function, inst) else { return };
        let (results, inputs): (Vec<&Operand>, Vec<&Operand>) =
            function.operands(inst).iter().partition(|operand| operand.is_def());
        let moved = if kind == Kind::Move { self.moved_values(inst, &results, &inputs) } else { None };
        let kind = if kind == Kind::Move && moved.is_none() { Kind::Computation } else { kind };

        let action = moved.as_ref().map_or_else(|| self.action(inst, &results, &inputs), Symbol::of);
        let step = self.record(inst, kind, action, self.unwaited(inst, &results, &inputs));
        let identity = step.identity();
        self.steps.push(step);
        self.waits.execute(inst, action, self.halves(&results));

        for input in inputs.iter().filter(|input| input.flags.contains(OperandFlags::KILLED)) {
            self.registers.discard(input);
        }
        if function.is(inst, OpcodeFlags::CALL) {
            self.registers.call(identity);
        }
        if let Some(values) = moved {
            return self.registers.write(results[0], values);
        }
        for (index, result) in results.into_iter().enumerate() {
            self.registers.write(result, (0u32..).map(|half| Symbol::of((identity, index, half))));
        }
    }

    /// What the hardware reads or writes. An implicit vector operand only keeps a tuple alive.
    fn halves(&self, operands: &[&Operand]) -> Vec<Half> {
        let explicit = operands.iter().filter(|operand| !operand.flags.contains(OperandFlags::IMPLICIT));
        explicit.flat_map(|operand| self.registers.halves(operand)).collect()
    }

    fn action(&self, inst: Inst, results: &[&Operand], inputs: &[&Operand]) -> Symbol {
        let name = &*self.function.opcode(inst).name;
        // Tests use these as inputs, so each is a value of its own.
        if let ("IMPLICIT_DEF", [result]) = (name, results)
            && let OperandKind::Virtual { reg, sub } = result.kind
        {
            return Symbol::of((name, &self.function.vregs[reg].name, sub.map(SubReg::name)));
        }
        let values: Vec<Vec<Symbol>> = inputs.iter().map(|input| self.registers.read(input)).collect();
        Symbol::of((name, values))
    }

    /// What a move's result will hold. `None` where it does more than move, or the sizes differ.
    fn moved_values(&self, inst: Inst, results: &[&Operand], inputs: &[&Operand]) -> Option<Vec<Symbol>> {
        let [result] = results else { return None };
        let halves = self.registers.halves(result);
        if &*self.function.opcode(inst).name != "REG_SEQUENCE" {
            return Some(self.registers.read(inputs.first()?)).filter(|values| values.len() == halves.len());
        }
        let mut values = vec![Symbol::UNDEFINED; halves.len()];
        for pair in inputs.chunks_exact(2) {
            let index = SubReg::named(self.function.text(pair[1].text).strip_prefix("%subreg.")?)?;
            let part = virtual_halves(result.vreg()?, index.lanes());
            for (half, value) in part.into_iter().zip(self.registers.read(pair[0])) {
                values[halves.iter().position(|own| *own == half)?] = value;
            }
        }
        Some(values)
    }

    /// A load in flight must not be read, nor overwritten by anything but a later load.
    fn unwaited(&self, inst: Inst, results: &[&Operand], inputs: &[&Operand]) -> Vec<Symbol> {
        if self.function.is(inst, OpcodeFlags::META) {
            return Vec::new();
        }
        let mut needed = inputs.to_vec();
        needed.retain(|input| !input.flags.contains(OperandFlags::UNDEF));
        if !self.function.is(inst, OpcodeFlags::LOADS) {
            needed.extend(results);
        }
        self.waits.unwaited(inst, &self.halves(&needed))
    }

    fn record(&mut self, inst: Inst, kind: Kind, action: Symbol, unwaited: Vec<Symbol>) -> Step {
        let function = self.function;
        let line = function.insts[inst].line;
        let mut step = Step { line, kind, action, barriers: 0, stores: Symbol::default(), unwaited };
        match kind {
            Kind::Move | Kind::Computation => {}
            Kind::Barrier => {
                step.barriers = self.barriers;
                self.barriers += 1;
                self.stores.clear();
            }
            Kind::Load | Kind::Store => {
                (step.barriers, step.stores) = (self.barriers, self.stores_seen_by(inst))
            }
        }
        if kind == Kind::Store {
            self.stores.push((action, Footprint::written(function, inst, &self.registers)));
        }
        step
    }

    /// Their order is left out, because each store's own step holds it.
    fn stores_seen_by(&self, inst: Inst) -> Symbol {
        let touched = Footprint::touched(self.function, inst, &self.registers);
        let overlapping = self.stores.iter().filter(|(_, written)| !written.is_apart_from(&touched));
        let mut actions: Vec<Symbol> = overlapping.map(|(action, _)| *action).collect();
        actions.sort_unstable();
        Symbol::of(actions)
    }
}
