//! Holds the fast liveness against a slow, obvious one, on generated functions.
//!
//! The reference never sees the IR. It works on the generator's own description, and decides one
//! lane at one instruction by searching the paths from it and to it.

use std::fmt::Write;

use lanescope_analysis::{AgprSkipping, Direction, Instant, Liveness, Loops, Reg, Segments, Tracker};
use lanescope_import::{TargetChoice, import};
use lanescope_ir::{Block, Function};
use lanescope_target::Bank;

/// Name, class, lanes and bank. The last two are physical.
const REGISTERS: [(&str, &str, u64, Bank); 7] = [
    ("%0", ":vreg_256", 0xFFFF, Bank::Vgpr),
    ("%1", ":vreg_64", 0xF, Bank::Vgpr),
    ("%2", ":areg_96", 0x3F, Bank::Agpr),
    ("%3", ":sreg_64", 0xF, Bank::Sgpr),
    ("%4", ":av_64", 0xF, Bank::Av),
    ("$vgpr0", "", 0x3, Bank::Vgpr),
    ("$agpr1", "", 0x3, Bank::Agpr),
];
const VIRTUALS: usize = 5;
const MOST_BLOCKS: usize = 35;
const PARTS: [(&str, u64); 9] = [
    ("sub3_sub4", 0x3C0),
    ("sub7", 0xC000),
    ("sub0", 0x3),
    ("sub1", 0xC),
    ("sub2", 0x30),
    ("sub0_sub1", 0xF),
    ("sub1_sub2", 0x3C),
    ("lo16", 0x2),
    ("sub1_hi16", 0x4),
];

#[derive(Clone)]
struct Operand {
    reg: usize,
    lanes: u64,
    text: String,
    undef: bool,
}

#[derive(Clone, Default)]
struct Instruction {
    defs: Vec<Operand>,
    uses: Vec<Operand>,
    early_clobber: bool,
    /// For a PHI: the block that each use comes from.
    from: Vec<usize>,
}

struct Model {
    blocks: Vec<Vec<Instruction>>,
    successors: Vec<Vec<usize>>,
}

/// The gap before an instruction of a block, or after its last.
type Gap = (usize, usize);

fn operand(random: &mut fastrand::Rng, among: usize, may_be_part: bool) -> Operand {
    let reg = random.usize(..among);
    let (name, class, all, _) = REGISTERS[reg];
    let (part, lanes) = PARTS[random.usize(..PARTS.len())];
    match may_be_part && random.bool() && lanes & !all == 0 {
        true if reg < VIRTUALS => {
            Operand { reg, lanes, text: format!("{name}.{part}{class}"), undef: random.u8(..4) == 0 }
        }
        true if part == "lo16" => Operand { reg, lanes, text: format!("{name}_lo16"), undef: false },
        _ => Operand { reg, lanes: all, text: format!("{name}{class}"), undef: false },
    }
}

impl Model {
    fn generate(seed: u64) -> Self {
        let random = &mut fastrand::Rng::with_seed(seed);
        // Sixteen blocks share their live sets, so some functions need more.
        let count = if random.u8(..40) == 0 { random.usize(17..=MOST_BLOCKS) } else { random.usize(1..7) };
        let successors: Vec<Vec<usize>> = (0..count)
            .map(|_| (0..count).filter(|_| random.usize(..count) < 2 && random.u8(..5) > 0).collect())
            .collect();
        let block = |this: usize| {
            let from: Vec<usize> = (0..count).filter(|other| successors[*other].contains(&this)).collect();
            let mut block = Vec::new();
            if !from.is_empty() && random.u8(..3) == 0 {
                let uses = from.iter().map(|_| operand(random, VIRTUALS, true)).collect();
                block.push(Instruction {
                    defs: vec![operand(random, VIRTUALS, false)],
                    uses,
                    from,
                    ..Default::default()
                });
            }
            for _ in 0..random.usize(..5) {
                let mut operands = |most| {
                    (0..random.usize(..=most)).map(|_| operand(random, REGISTERS.len(), true)).collect()
                };
                let (defs, uses) = (operands(2), operands(3));
                block.push(Instruction {
                    defs,
                    uses,
                    early_clobber: random.u8(..6) == 0,
                    ..Default::default()
                });
            }
            block
        };
        Self { blocks: (0..count).map(block).collect(), successors }
    }

    fn text(&self) -> String {
        let mut text = String::from("name: f\ntracksRegLiveness: true\nbody: |\n");
        let written =
            |operand: &Operand| format!("{}{}", if operand.undef { "undef " } else { "" }, operand.text);
        for (index, block) in self.blocks.iter().enumerate() {
            let successors: Vec<String> =
                self.successors[index].iter().map(|next| format!("%bb.{next}")).collect();
            let live_ins = if index == 0 { "$vgpr0, $agpr1" } else { "" };
            writeln!(
                text,
                "  bb.{index}:\n    successors: {}\n    liveins: {live_ins}",
                successors.join(", ")
            )
            .unwrap();
            for inst in block {
                if !inst.from.is_empty() {
                    let inputs: Vec<String> = inst
                        .uses
                        .iter()
                        .zip(&inst.from)
                        .map(|(input, from)| format!("{}, %bb.{from}", written(input)))
                        .collect();
                    writeln!(text, "    {} = PHI {}", written(&inst.defs[0]), inputs.join(", ")).unwrap();
                    continue;
                }
                let clobber = if inst.early_clobber { "early-clobber " } else { "" };
                let defs = inst.defs.iter().map(|def| format!(", implicit-def {clobber}{}", written(def)));
                let uses = inst.uses.iter().map(|used| format!(", implicit {}", written(used)));
                writeln!(text, "    S_NOP 0{}", defs.chain(uses).collect::<String>()).unwrap();
            }
        }
        text
    }

    fn writes(inst: &Instruction, reg: usize) -> u64 {
        inst.defs.iter().filter(|def| def.reg == reg).fold(0, |lanes, def| lanes | def.lanes)
    }

    /// Whether the lane's earlier value is gone after the instruction.
    fn ends(inst: &Instruction, reg: usize, lane: u64) -> bool {
        Self::writes(inst, reg) & lane != 0 || inst.defs.iter().any(|def| def.reg == reg && def.undef)
    }

    fn is_read_later(&self, start: Gap, reg: usize, lane: u64) -> bool {
        let reads = |used: &Operand| used.reg == reg && !used.undef && used.lanes & lane != 0;
        let (mut work, mut seen) = (vec![start], [[false; 8]; MOST_BLOCKS]);
        while let Some((block, position)) = work.pop() {
            if std::mem::replace(&mut seen[block][position], true) {
                continue;
            }
            match self.blocks[block].get(position) {
                Some(inst) if inst.from.is_empty() && inst.uses.iter().any(reads) => return true,
                Some(inst) => work.extend((!Self::ends(inst, reg, lane)).then_some((block, position + 1))),
                None => {
                    let phis = self.successors[block].iter().flat_map(|next| &self.blocks[*next]);
                    if phis
                        .flat_map(|phi| phi.uses.iter().zip(&phi.from))
                        .any(|(input, from)| *from == block && reads(input))
                    {
                        return true;
                    }
                    work.extend(self.successors[block].iter().map(|next| (*next, 0)));
                }
            }
        }
        false
    }

    fn reaches(&self, from: usize, to: usize) -> bool {
        let (mut work, mut seen) = (self.successors[from].clone(), [false; MOST_BLOCKS]);
        while let Some(block) = work.pop() {
            if !std::mem::replace(&mut seen[block], true) {
                work.extend(&self.successors[block]);
            }
        }
        seen[to]
    }

    /// The rule of docs/figures.md for what holds a value where the function starts.
    fn comes_from_outside(&self, reg: usize, lane: u64) -> bool {
        let defs = || self.blocks.iter().flatten().flat_map(|inst| &inst.defs).filter(|def| def.reg == reg);
        reg >= VIRTUALS
            || (!defs().any(|def| def.undef)
                && (defs().next().is_none() || defs().any(|def| def.lanes & lane != 0)))
    }

    fn may_be_defined(&self, start: Gap, reg: usize, lane: u64) -> bool {
        let (mut work, mut seen) = (vec![start], [[false; 8]; MOST_BLOCKS]);
        while let Some((block, position)) = work.pop() {
            if std::mem::replace(&mut seen[block][position], true) {
                continue;
            }
            match position.checked_sub(1).map(|earlier| &self.blocks[block][earlier]) {
                Some(inst) if Self::writes(inst, reg) & lane != 0 => return true,
                Some(inst) => work.extend((!Self::ends(inst, reg, lane)).then_some((block, position - 1))),
                None if (block == 0 || !self.reaches(0, block)) && self.comes_from_outside(reg, lane) => {
                    return true;
                }
                None => {
                    let predecessors =
                        (0..self.blocks.len()).filter(|other| self.successors[*other].contains(&block));
                    work.extend(predecessors.map(|other| (other, self.blocks[other].len())));
                }
            }
        }
        false
    }

    fn live(&self, gap: Gap, reg: usize) -> u64 {
        let lanes = (0..16).map(|bit| 1 << bit).filter(|lane| REGISTERS[reg].2 & lane != 0);
        lanes.filter(|lane| self.is_read_later(gap, reg, *lane) && self.may_be_defined(gap, reg, *lane)).sum()
    }
}

/// SGPRs, VGPRs and AGPRs.
fn cost(lanes_of: impl Fn(usize) -> u64) -> [u32; 3] {
    let mut banks = [0; 3];
    for (reg, (.., bank)) in REGISTERS.iter().enumerate() {
        let registers = (0..8).filter(|dword| lanes_of(reg) >> (2 * dword) & 3 != 0).count() as u32;
        banks[if *bank == Bank::Av { 1 } else { *bank as usize }] += registers;
    }
    banks
}

fn check(model: &Model, function: &Function, liveness: &Liveness) {
    let registers: Vec<Option<Reg>> = REGISTERS
        .iter()
        .map(|(name, ..)| {
            liveness.registers.all().find(|reg| liveness.registers.name(function, *reg) == *name)
        })
        .collect();
    let figures =
        |pressure: lanescope_analysis::Pressure| [pressure.sgpr(), pressure.vgpr(), pressure.agpr()];
    let segments = Segments::new(function, liveness);
    let expect_lanes = |tracker: &Tracker, gap: Gap| {
        for (index, reg) in registers.iter().enumerate() {
            assert_eq!(
                reg.map_or(0, |reg| tracker.lanes(reg).0),
                model.live(gap, index),
                "{} at {gap:?}",
                REGISTERS[index].0
            );
        }
    };
    for (index, block) in function.blocks.keys().enumerate() {
        let mut downward = Tracker::at_start(liveness, block);
        for (position, step) in liveness.steps(block).enumerate() {
            expect_lanes(&downward, (index, position));
            downward.advance(step.point);

            let inst = &model.blocks[index][position];
            let (before, written) =
                (|reg| model.live((index, position), reg), |reg| Model::writes(inst, reg));
            let reading = |reg| before(reg) | if inst.early_clobber { written(reg) } else { 0 };
            let writing = |reg| model.live((index, position + 1), reg) | written(reg);
            assert_eq!(figures(step.before), cost(before));
            assert_eq!(
                figures(step.at(Direction::Upward)),
                std::array::from_fn(|bank| cost(reading)[bank].max(cost(writing)[bank]))
            );
            assert_eq!(figures(step.at(Direction::Downward)), cost(|reg| before(reg) | written(reg)));
            for (reg, own) in registers.iter().enumerate().filter_map(|(reg, own)| Some((reg, (*own)?))) {
                let held = |instant: Instant| {
                    segments.index_at(own, instant).map_or(0, |found| segments.all()[found].lanes.0)
                };
                assert_eq!(
                    (held(step.point.reading()), held(step.point.writing())),
                    (reading(reg), writing(reg))
                );
            }
        }
        let mut upward = Tracker::at_end(liveness, block);
        for (position, point) in
            liveness.points.of_block(block).collect::<Vec<_>>().into_iter().enumerate().rev()
        {
            expect_lanes(&upward, (index, position + 1));
            upward.recede(point);
        }
        expect_lanes(&upward, (index, 0));

        let kept = |reg| {
            model.blocks[index]
                .iter()
                .fold(model.live((index, 0), reg), |lanes, inst| lanes & !Model::writes(inst, reg))
        };
        let through = cost(|reg| kept(reg) & model.live((index, model.blocks[index].len()), reg));
        assert_eq!(figures(liveness.cost(liveness.live_through(block))), through);
    }
}

fn for_each_function(seeds: u64, test: impl Fn(&Model, &Function) + std::panic::RefUnwindSafe) {
    for seed in 0..seeds {
        let model = Model::generate(seed);
        let outcome = std::panic::catch_unwind(|| {
            let read = import(model.text(), TargetChoice::default());
            assert_eq!(read.diagnostics, []);
            test(&model, &read.module.functions[0]);
        });
        assert!(outcome.is_ok(), "seed {seed}:\n{}", model.text());
    }
}

#[test]
fn fast_liveness_equals_a_search_of_the_paths() {
    for_each_function(250, |model, function| check(model, function, &Liveness::new(function)));
}

#[test]
fn tables_that_keep_the_agprs_give_the_same() {
    for_each_function(40, |model, function| {
        check(model, function, &Liveness::with_skipping(function, AgprSkipping::Off))
    });
}

#[test]
fn a_block_is_in_a_loop_exactly_when_it_reaches_itself() {
    for_each_function(500, |model, function| {
        let loops = Loops::new(function);
        for index in 0..model.blocks.len() {
            assert_eq!(
                loops.depth(Block::from_u32(index as u32)) > 0,
                model.reaches(index, index),
                "bb.{index}"
            );
        }
    });
}
