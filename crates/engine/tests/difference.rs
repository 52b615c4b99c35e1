use fastrand::Rng;
use lanescope_engine::Input;
use lanescope_engine::compare::compare_builds;
use lanescope_engine::diff::{changes, pair_functions};
use lanescope_protocol::Settings;
use lanescope_protocol::difference::{Difference, FunctionChange, ValueShift};

fn compare(old: &str, new: &str) -> Vec<FunctionChange> {
    let [old, new] = [old, new].map(|text| Input::open(text.into(), &Settings::default()));
    assert_eq!([old.diagnostics(), new.diagnostics()].concat(), []);
    changes([&old, &new], &pair_functions(&old, &new))
}

fn difference(old: &str, new: &str) -> Difference {
    compare(old, new).remove(0).difference.unwrap()
}

fn names(values: &[ValueShift]) -> Vec<&str> {
    values.iter().map(|value| value.register.as_str()).collect()
}

/// An opcode with its immediate, and the earlier instructions that it reads.
type Instruction = (String, Vec<usize>);

/// With few opcodes and immediates, so that many instructions look alike.
struct Program {
    insts: Vec<Instruction>,
    /// The instructions of each block, in order. Every block goes on to the next, or loops.
    blocks: Vec<Vec<usize>>,
}

impl Program {
    fn random(random: &mut Rng) -> Self {
        let mut program = Self { insts: Vec::new(), blocks: Vec::new() };
        for _ in 0..random.usize(1..6) {
            let start = program.insts.len();
            for index in start..start + random.usize(1..25) {
                let (opcode, operands) = [("V_MOV_B32_e32", 0), ("V_ADD_U32_e32", 1), ("V_ADD3_U32_e64", 2)]
                    [random.usize(..=index.min(2))];
                let reads = (0..operands).map(|_| random.usize(index.saturating_sub(12)..index)).collect();
                program.insts.push((format!("{opcode} {}", random.u8(..2)), reads));
            }
            program.blocks.push((start..program.insts.len()).collect());
        }
        program
    }

    fn print(
        &self,
        register: impl Fn(usize) -> String,
        label: impl Fn(usize) -> usize,
        layout: &[usize],
    ) -> String {
        let mut text = "name: k\nbody: |\n".to_owned();
        for &block in layout {
            text += &format!("  bb.{}:\n", label(block));
            for &inst in &self.blocks[block] {
                let (opcode, reads) = &self.insts[inst];
                let reads: String = reads.iter().map(|read| format!(", {}", register(*read))).collect();
                text += &format!("    {} = {opcode}{reads}, implicit $exec\n", register(inst));
            }
            text += &match block + 1 {
                next if next == self.blocks.len() => "    S_ENDPGM 0\n".into(),
                next => format!(
                    "    S_CBRANCH_EXECNZ %bb.{}, implicit $exec\n    S_BRANCH %bb.{}\n",
                    label(block),
                    label(next)
                ),
            };
        }
        text
    }

    fn print_plainly(&self) -> String {
        self.print(|inst| format!("%{inst}:vgpr_32"), |block| block, &Vec::from_iter(0..self.blocks.len()))
    }
}

fn permutation(random: &mut Rng, length: usize) -> Vec<usize> {
    let mut numbers: Vec<usize> = (0..length).collect();
    random.shuffle(&mut numbers);
    numbers
}

#[test]
fn renumbering_registers_and_blocks_and_reordering_blocks_is_no_change() {
    for seed in 0..300 {
        let random = &mut Rng::with_seed(seed);
        let program = Program::random(random);
        let (registers, labels) =
            (permutation(random, program.insts.len()), permutation(random, program.blocks.len()));
        let in_order: Vec<usize> = (0..program.blocks.len()).collect();
        let mut layout = in_order.clone();
        random.shuffle(&mut layout[1..]);
        let renumbered = program.print(
            |inst| format!("%{}:vgpr_32", registers[inst] + 500),
            |block| labels[block],
            &layout,
        );
        assert_eq!(difference(&program.print_plainly(), &renumbered), Difference::default(), "seed {seed}");
        let builds =
            [program.print_plainly(), renumbered].map(|text| Input::open(text, &Settings::default()));
        assert_eq!(
            compare_builds(builds.each_ref(), [0, 0], seed as usize % 2).tally(),
            "no change",
            "seed {seed}"
        );

        let allocated = |number: &dyn Fn(usize) -> usize| {
            program.print(|inst| format!("$vgpr{}", number(inst)), |block| block, &in_order)
        };
        assert_eq!(
            difference(&allocated(&|inst| inst), &allocated(&|inst| registers[inst])),
            Difference::default(),
            "seed {seed}"
        );
    }
}

#[test]
fn rescheduling_only_moves_instructions() {
    for seed in 0..300 {
        let random = &mut Rng::with_seed(seed);
        let mut program = Program::random(random);
        let old = program.print_plainly();
        for block in program.blocks.iter_mut().filter(|block| block.len() > 1) {
            for _ in 0..200 {
                let at = random.usize(1..block.len());
                if !program.insts[block[at]].1.contains(&block[at - 1]) {
                    block.swap(at - 1, at);
                }
            }
        }
        let found = difference(&old, &program.print_plainly());
        assert_eq!((found.added, found.removed, found.changed), (0, 0, 0), "seed {seed}");
    }
}

const SUM: &str = "
bb.0:
  %0:vreg_64 = IMPLICIT_DEF
  %1:vreg_128 = GLOBAL_LOAD_DWORDX4 %0, 0, 0, implicit $exec
  %2:vgpr_32 = V_ADD3_U32_e64 %1.sub0, %1.sub1, %1.sub2, implicit $exec
  %3:vgpr_32 = V_ADD_U32_e32 %2, %1.sub3, implicit $exec
  %4:vreg_64 = GLOBAL_LOAD_DWORDX2 %0, 16, 0, implicit $exec
  %5:vgpr_32 = V_ADD3_U32_e64 %3, %4.sub0, %4.sub1, implicit $exec
  GLOBAL_STORE_DWORD %0, %5, 0, 0, implicit $exec
  S_ENDPGM 0
";

fn hoisted(text: &str) -> String {
    let mut lines: Vec<&str> = text.lines().collect();
    lines[3..=6].rotate_right(1);
    lines.join("\n")
}

#[test]
fn a_hoisted_load_is_the_one_value_named() {
    let found = difference(SUM, &hoisted(SUM).replace("%4", "%77").replace("%1", "%4"));
    assert_eq!(found.sentence(), "1 instruction moved");
    let blame = &found.blame[0];
    assert_eq!((names(&blame.newly_live), names(&blame.longer)), (vec!["%77"], vec!["%77"]));
    let value = &blame.newly_live[0];
    assert_eq!((blame.peak, blame.released, value.more_registers), (8, 0, 2));
    assert_eq!((value.name().as_str(), value.lengths().as_str()), ("%77 (was %4)", "1 → 4"));
    assert_eq!(value.definition(), "GLOBAL_LOAD_DWORDX2, line 4");
}

#[test]
fn a_hoisted_load_is_named_in_allocated_code_that_reuses_registers() {
    let allocate = |[first, second]: [&str; 2]| {
        let names = [
            (":vreg_64", ""),
            (":vreg_128", ""),
            (":vgpr_32", ""),
            ("%0", "$vgpr0_vgpr1"),
            ("%1.sub0", "$vgpr2"),
            ("%1.sub1", "$vgpr3"),
            ("%1.sub2", "$vgpr4"),
            ("%1.sub3", "$vgpr5"),
            ("%1", "$vgpr2_vgpr3_vgpr4_vgpr5"),
            ("%2", "$vgpr2"),
            ("%3", "$vgpr2"),
            ("%5", "$vgpr2"),
        ];
        let text = names.iter().fold(SUM.to_owned(), |text, (from, to)| text.replace(from, to));
        text.replace("%4.sub0", &format!("${first}"))
            .replace("%4.sub1", &format!("${second}"))
            .replace("%4", &format!("${first}_{second}"))
    };
    let found = difference(&allocate(["vgpr4", "vgpr5"]), &hoisted(&allocate(["vgpr6", "vgpr7"])));
    assert_eq!(found.sentence(), "1 instruction moved");
    assert_eq!([names(&found.blame[0].newly_live), names(&found.blame[0].longer)], [["$vgpr6_vgpr7"]; 2]);
}

#[test]
fn real_changes_show() {
    for (from, to, expected) in [
        ("%0, 16, 0", "%0, 32, 0", "1 instruction changed"),
        ("%2, %1.sub3", "%2, %1.sub2", "1 instruction changed"),
        ("%0, %5,", "%0, %3,", "1 instruction changed"),
        ("V_ADD_U32_e32", "V_SUB_U32_e32", "1 instruction changed"),
        ("  S_ENDPGM", "  S_NOP 0\n  S_ENDPGM", "1 instruction added"),
        ("  S_ENDPGM", "bb.1:\n  S_ENDPGM", "1 instruction moved, 1 block added"),
    ] {
        assert_eq!(difference(SUM, &SUM.replace(from, to)).sentence(), expected, "{to}");
    }
}

#[test]
fn code_added_inside_a_range_does_not_blame_the_range() {
    assert_eq!(difference(SUM, &SUM.replace("  %3:", "  S_NOP 0\n  S_NOP 1\n  %3:")).blame, []);
}

#[test]
fn coalescing_a_copy_blames_nothing() {
    let copied = SUM.replace("  %1:", "  %9:vreg_64 = COPY %0\n  %1:").replace("%0, ", "%9, ");
    for (old, new) in [(SUM, copied.as_str()), (&copied, SUM)] {
        assert_eq!(difference(old, new).blame, []);
    }
}

#[test]
fn functions_are_paired_by_name() {
    let module = |names: [&str; 2]| {
        names.map(|name| format!("---\nname: {name}\nbody: |\n  bb.0:\n    S_ENDPGM 0\n...\n")).concat()
    };
    let found = compare(&module(["a", "b"]), &module(["c", "a"]));
    let statuses: Vec<_> =
        found.iter().map(|change| (change.name.as_str(), change.status().word())).collect();
    assert_eq!(statuses, [("c", "added"), ("a", "same"), ("b", "removed")]);
}

#[test]
fn values_that_phi_elimination_renames_are_not_blamed() {
    let function = |entry: &str, header: &str, latch: &str| {
        format!(
            "bb.0:
  %a:vreg_64 = IMPLICIT_DEF
  %b:vgpr_32 = V_MOV_B32_e32 1, implicit $exec
  {entry}
bb.1:
  {header}
  %next:vreg_64 = V_ADD_F64_e64 0, %sum, 0, %sum, 0, 0, implicit $mode, implicit $exec
  %step:vgpr_32 = V_ADD_U32_e32 1, %count, implicit $exec
  {latch}
  S_CBRANCH_SCC1 %bb.1, implicit undef $scc
bb.2:
  S_ENDPGM 0, implicit %next, implicit %step"
        )
    };
    let with_phis = function(
        "",
        "%sum:vreg_64 = PHI %a, %bb.0, %next, %bb.1\n  %count:vgpr_32 = PHI %b, %bb.0, %step, %bb.1",
        "",
    );
    let with_copies = function(
        "%t0:vreg_64 = COPY %a\n  %t1:vgpr_32 = COPY %b",
        "%count:vgpr_32 = COPY %t1\n  %sum:vreg_64 = COPY %t0",
        "%t0:vreg_64 = COPY %next\n  %t1:vgpr_32 = COPY %step",
    );
    // Each latch copy now lives beside its source, which is real; but it is the same value, not a new one.
    for blame in difference(&with_phis, &with_copies).blame {
        assert_eq!(names(&blame.longer), [""; 0]);
        assert!(blame.newly_live.iter().all(|value| value.old_register.is_some()), "{blame:#?}");
    }
}
