//! Each transform against what llc 22 made of the same cases, instruction for instruction.

mod common;

use common::{clauses, read, rewrite};
use lanescope_ir::edit::Edit;
use lanescope_ir::{Function, OperandFlags, OperandKind};
use lanescope_transform::{ClauseOptions, FoldOptions, bundle_clauses, fold_agprs};

/// Registers go by first mention, as llc renumbers them, and each run of KILLs is a set. `killed`
/// and `dead` count only after allocation: before it, llc recomputes them.
fn normal_form(function: &Function) -> Vec<String> {
    let mut mentioned = Vec::new();
    let mut lines = Vec::new();
    for (inst, data) in function.insts.iter() {
        let mut line = format!("{} {}", function.opcode(inst).name, data.bundled);
        for operand in function.operands(inst) {
            let OperandKind::Virtual { reg, sub } = operand.kind else {
                line += &format!(", {}", function.text(operand.text));
                continue;
            };
            if !mentioned.contains(&reg) {
                mentioned.push(reg);
            }
            let number = mentioned.iter().position(|earlier| *earlier == reg);
            let flags = operand.flags - OperandFlags::KILLED - OperandFlags::DEAD;
            line += &format!(", {flags:?} {number:?} {sub:?} {:?}", function.vregs[reg].class);
        }
        lines.push(line + function.text(data.trailer));
    }
    lines.chunk_by_mut(|a, b| a.starts_with("KILL") && b.starts_with("KILL")).for_each(<[String]>::sort);
    lines
}

fn check<T>(cases: &[&str], transform: impl Fn(&mut Edit<'_>) -> T) {
    for case in cases {
        let cpu = case.rsplit('.').next().unwrap();
        let file = |end| {
            std::fs::read_to_string(format!("{}/tests/cases/{case}.{end}", env!("CARGO_MANIFEST_DIR")))
                .unwrap()
        };
        let (ours, theirs) =
            (read(&rewrite(&file("mir"), cpu, &transform).0, cpu), read(&file("llc.mir"), cpu));
        assert_eq!(ours.functions.len(), theirs.functions.len(), "{case}");
        for (ours, theirs) in ours.functions.iter().zip(&theirs.functions) {
            assert_eq!(normal_form(ours), normal_form(theirs), "{case}: {}", ours.name);
        }
    }
}

#[test]
fn folds_agree_with_llc() {
    let cases = ["folds-phi.gfx908", "folds-phi.gfx90a", "folds-sequence.gfx90a", "folds-load.gfx942"];
    check(&cases, |edit| fold_agprs(edit, FoldOptions::default()));
}

#[test]
fn kills_agree_with_llc() {
    let cases = [
        "clauses-kills.gfx900",
        "clauses-limits.gfx90a",
        "clauses-members.gfx90a",
        "clauses-no-xnack.gfx1030",
    ];
    check(&cases, |edit| clauses(edit, ClauseOptions::default()));
}

#[test]
fn bundles_agree_with_llc() {
    check(&["bundler-basic.gfx90a"], bundle_clauses);
}
