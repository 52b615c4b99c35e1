//! `si-post-ra-bundler`: after allocation, keeps runs of like memory instructions together, and
//! removes the KILLs that hinted them.

mod header;
mod units;

use lanescope_ir::edit::Edit;
use lanescope_ir::{Block, Function, Inst, OperandFlags};
use lanescope_target::OpcodeFlags;

use crate::refusal::{Refusal, not_mir, rewritable};
use crate::schedule::fixed_order::asks_for_pipeline;
use crate::wording::operand_name;
use crate::{Clause, Clauses, Outcome, Remark};
use units::Units;

const ENCODINGS: OpcodeFlags =
    OpcodeFlags::VECTOR_MEMORY.union(OpcodeFlags::SCALAR_MEMORY).union(OpcodeFlags::LDS);
const DIRECTIONS: OpcodeFlags = OpcodeFlags::LOADS.union(OpcodeFlags::STORES);

pub fn bundle_clauses(edit: &mut Edit<'_>) -> Clauses {
    let function = edit.original();
    if let Some(why) = refusal(function) {
        return Clauses::refused(why);
    }
    let mut bundler = Bundler { edit, function, foreign: Units::default(), found: Clauses::default() };
    function.blocks.keys().for_each(|block| bundler.bundle_block(block));
    let mut found = bundler.found;
    if found.clauses.is_empty() {
        let why = match found.remarks.is_empty() {
            true => "No bundle forms: the function has no memory instruction outside a bundle.",
            false => "No bundle forms. The remark on each memory instruction says why.",
        };
        found.remarks.push(Remark::about_function(Outcome::Note, why));
    }
    found
}

fn refusal(function: &Function) -> Option<Refusal> {
    // The bundler's rules are the same on every processor.
    if let Some(why) =
        rewritable(function).err().filter(|_| function.approximate).or_else(|| not_mir(function))
    {
        return Some(why);
    }
    if let Some(reg) = function.operand_pool.iter().find_map(|operand| operand.vreg()) {
        return Some(Refusal::StillVirtual(function.vregs[reg].name.clone()));
    }
    function.header.attributes?.is_unoptimised.then_some(Refusal::BundlesUnoptimised)
}

struct Bundler<'e, 'f> {
    edit: &'e mut Edit<'f>,
    function: &'f Function,
    /// What the last KILL to stay read from outside its bundle. llc holds it against the next KILL.
    foreign: Units,
    found: Clauses,
}

/// Like memory instructions, with the meta instructions between them.
struct Run {
    /// Instructions up to the last member.
    span: usize,
    members: Vec<Inst>,
    end: String,
}

impl Bundler<'_, '_> {
    fn bundle_block(&mut self, block: Block) {
        let function = self.function;
        let mut rest = function.blocks[block].insts.as_slice();
        if let Some(&hint) = rest.iter().find(|inst| asks_for_pipeline(function, **inst)) {
            let message = format!(
                "Nothing in this block is bundled: {} asks the scheduler to order it.",
                function.opcode(hint).name
            );
            return self.found.remarks.push(Remark::new(Outcome::Declined, [hint], message));
        }
        let mut order = Vec::with_capacity(rest.len());
        while let Some(&first) = rest.first() {
            let run = self.signature(rest).map(|signature| self.run(rest, signature));
            let (taken, after) = rest.split_at(run.as_ref().map_or(1, |run| run.span));
            rest = after;
            match run {
                Some(run) if run.members.len() > 1 => {
                    order.push(self.bundle(taken, run));
                    rest = &rest[self.remove_kills(taken, rest)..];
                }
                Some(Run { end, .. }) => {
                    self.found.remarks.push(Remark::new(
                        Outcome::Declined,
                        [first],
                        format!("This stays alone: {end}."),
                    ));
                }
                None => {}
            }
            order.extend(taken);
        }
        self.edit.set_order(block, order);
    }

    fn is_bundled(&self, rest: &[Inst]) -> bool {
        rest.iter().take(2).any(|inst| self.function.insts[*inst].bundled)
    }

    /// The encoding and direction of the first of `rest`, if it may be bundled.
    fn signature(&self, rest: &[Inst]) -> Option<OpcodeFlags> {
        let flags = self.function.opcode(rest[0]).facts.flags & (ENCODINGS | DIRECTIONS);
        (flags.intersects(ENCODINGS) && flags.intersects(DIRECTIONS) && !self.is_bundled(rest))
            .then_some(flags)
    }

    fn run(&self, rest: &[Inst], signature: OpcodeFlags) -> Run {
        let function = self.function;
        let mut run = Run { span: 0, members: Vec::new(), end: "the block ends".into() };
        let mut results = Units::default();
        for (position, &inst) in rest.iter().enumerate() {
            let (name, operands) = (&*function.opcode(inst).name, function.operands(inst));
            let explicit = operands.iter().filter(|operand| !operand.flags.contains(OperandFlags::IMPLICIT));
            let dependent = || {
                explicit.clone().find(|operand| operand.physical().is_some_and(|reg| results.overlaps(reg)))
            };
            run.end = match self.signature(&rest[position..]) {
                None if function.is(inst, OpcodeFlags::META) && name != "SCHED_BARRIER" => continue,
                None => format!("{name} comes next"),
                Some(other) if other != signature => format!("the next is one of the {}", describe(other)),
                Some(_) => match dependent().filter(|_| signature.contains(OpcodeFlags::LOADS)) {
                    Some(operand) => format!(
                        "the next names {}, which holds an earlier result",
                        operand_name(function, operand)
                    ),
                    None => {
                        results.extend(
                            operands
                                .first()
                                .filter(|first| first.is_def())
                                .and_then(|first| first.physical()),
                        );
                        run.members.push(inst);
                        run.span = position + 1;
                        continue;
                    }
                },
            };
            break;
        }
        run
    }

    fn bundle(&mut self, insts: &[Inst], run: Run) -> Inst {
        let header = header::build(self.edit, insts);
        insts.iter().for_each(|inst| self.edit.set_bundled(*inst, true));
        let (length, kind) = (run.members.len() as u32, describe(self.function.opcode(insts[0]).facts.flags));
        let message = format!("{length} {kind} become a bundle. It ends because {}.", run.end);
        self.found.remarks.push(Remark::new(
            Outcome::Applied,
            [header].into_iter().chain(run.members),
            message,
        ));
        self.found.clauses.push(Clause {
            first: insts[0],
            last: insts[insts.len() - 1],
            length,
            overfull: None,
        });
        header
    }

    /// How many of the instructions after a new bundle are KILLs that it makes needless.
    fn remove_kills(&mut self, bundle: &[Inst], after: &[Inst]) -> usize {
        let function = self.function;
        let reads = |inst: Inst| {
            let operands = function.operands(inst).iter().filter(|operand| operand.reads_value());
            operands
                .filter(move |_| !function.is(inst, OpcodeFlags::DEBUG))
                .filter_map(|operand| operand.physical())
        };
        let kills = after.iter().take_while(|inst| &*function.opcode(**inst).name == "KILL");
        let mut inside = Units::default();
        inside.extend(bundle.iter().flat_map(|inst| reads(*inst)));
        let mut removed = 0;
        for &kill in kills {
            self.foreign.extend(reads(kill));
            self.foreign.subtract(&inside);
            let Some(inherited) = self.foreign.first() else {
                let message = "This KILL goes: the bundle reads the same registers and now holds them.";
                self.found.remarks.push(Remark::new(Outcome::Applied, [kill], message));
                removed += 1;
                continue;
            };
            let message = match reads(kill).find(|reg| !inside.contains(*reg)) {
                Some(reg) => {
                    format!("This KILL stays, and any after it: the bundle does not read all of {reg}.")
                }
                None => format!(
                    "This KILL stays: llc still holds {inherited} against it, from an earlier KILL that stayed."
                ),
            };
            self.found.remarks.push(Remark::new(Outcome::Declined, [kill], message));
            break;
        }
        removed
    }
}

/// "flat loads", "LDS stores".
fn describe(flags: OpcodeFlags) -> String {
    let encodings = [
        (OpcodeFlags::FLAT, "flat, global or scratch"),
        (OpcodeFlags::BUFFER, "buffer"),
        (OpcodeFlags::TYPED_BUFFER, "typed buffer"),
        (OpcodeFlags::SCALAR_MEMORY, "scalar"),
        (OpcodeFlags::LDS, "LDS"),
        (OpcodeFlags::VSAMPLE, "image sampling"),
    ];
    let encoding = encodings.iter().find(|(flag, _)| flags.contains(*flag)).map_or("image", |(_, name)| name);
    let direction = match (flags.contains(OpcodeFlags::LOADS), flags.contains(OpcodeFlags::STORES)) {
        (true, true) => "instructions that load and store",
        (true, false) => "loads",
        (false, _) => "stores",
    };
    format!("{encoding} {direction}")
}
