//! Printing an edited module changes what the edit changed, and nothing else.

use cranelift_entity::EntityRef;
use expect_test::{Expect, expect};
use lanescope_import::{TargetChoice, import};
use lanescope_ir::edit::{Edit, Printer};
use lanescope_ir::{Block, Inst, Operand, OperandFlags, VReg};
use lanescope_target::RegClass;

const INPUT: &str = "\
# A note.
---
name: f
registers:
  - { id: 0, class: vgpr_32, preferred-register: '' }
  - id: 1
    class: vgpr_32
body: |
  bb.0:
    liveins: $vgpr0

    %0 = COPY   $vgpr0 ; the argument
    ; about %1
    %1:vgpr_32 = V_MOV_B32_e32 1 /* one */, implicit $exec
    %sum:vgpr_32 = V_ADD_U32_e32 killed %0, %1, implicit $exec

  bb.1:
    successors: %bb.2

  bb.2:
    BUNDLE implicit %sum {
      S_NOP 0, implicit %sum
    }
    S_ENDPGM 0
...
";

fn edited(text: &str, change: impl Fn(&mut Edit<'_>)) -> String {
    let module = import(text.into(), TargetChoice::default()).module;
    let mut edit = Edit::new(&module.functions[0]);
    change(&mut edit);
    let mut printer = Printer::new(&module);
    printer.add(&edit);
    printer.text()
}

/// Expects the lines from the first to the last that differ.
fn check(change: impl Fn(&mut Edit<'_>), expected: Expect) {
    let output = edited(INPUT, &change);
    assert_eq!(edited(&INPUT.replace('\n', "\r\n"), &change), output.replace('\n', "\r\n"));
    let (before, after): (Vec<_>, Vec<_>) = (INPUT.lines().collect(), output.lines().collect());
    let start = before.iter().zip(&after).take_while(|(a, b)| a == b).count();
    let end =
        before[start..].iter().rev().zip(after[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    expected.assert_eq(
        &after[start..after.len() - end].iter().flat_map(|line| ["|", line, "\n"]).collect::<String>(),
    );
}

fn insts<const N: usize>(ids: [usize; N]) -> Vec<Inst> {
    ids.map(Inst::new).into()
}

#[test]
fn an_empty_edit_prints_the_input() {
    assert_eq!(edited(INPUT, |_| {}), INPUT);
}

#[test]
fn comments_travel_with_their_instruction() {
    check(
        |edit| {
            edit.set_order(Block::new(0), insts([1, 0, 2]));
            edit.set_flags(Inst::new(2), 1, OperandFlags::empty());
        },
        expect![[r#"
            |    ; about %1
            |    %1:vgpr_32 = V_MOV_B32_e32 1 /* one */, implicit $exec
            |    %0 = COPY   $vgpr0 ; the argument
            |    %sum:vgpr_32 = V_ADD_U32_e32 %0, %1, implicit $exec
        "#]],
    );
}

#[test]
fn the_comment_above_a_removed_instruction_stays() {
    let output = edited(INPUT, |edit| edit.set_order(Block::new(0), insts([0])));
    assert!(output.contains("; the argument\n    ; about %1\n\n  bb.1"), "{output}");
}

#[test]
fn the_register_list_follows_new_and_changed_classes() {
    check(
        |edit| {
            let agpr = RegClass::named("agpr_32").unwrap();
            edit.set_class(VReg::new(1), agpr);
            let new = Operand::of_virtual(edit.new_register(agpr), None, OperandFlags::DEF);
            let source = Operand::of_virtual(VReg::new(0), None, OperandFlags::empty());
            let copy = edit.new_inst("COPY", &[new, source], Inst::new(0));
            edit.set_order(Block::new(0), [insts([0]), vec![copy], insts([1, 2])].concat());
        },
        expect![[r#"
            |    class: agpr_32
            |  - { id: 2, class: agpr_32 }
            |body: |
            |  bb.0:
            |    liveins: $vgpr0
            |
            |    %0 = COPY   $vgpr0 ; the argument
            |    %2:agpr_32 = COPY %0
            |    ; about %1
            |    %1:agpr_32 = V_MOV_B32_e32 1 /* one */, implicit $exec
        "#]],
    );
}

#[test]
fn bundles_gain_and_keep_their_braces() {
    check(
        |edit| {
            let head = edit.new_inst("BUNDLE", &[], Inst::new(2));
            edit.set_order(Block::new(0), [insts([0, 1]), vec![head], insts([2])].concat());
            edit.set_bundled(Inst::new(2), true);
            let kill = edit.new_inst("KILL", &[], Inst::new(2));
            edit.set_order(Block::new(1), vec![kill]);
            edit.set_order(Block::new(2), insts([5, 3, 4]));
        },
        expect![[r#"
            |    BUNDLE {
            |      %sum:vgpr_32 = V_ADD_U32_e32 killed %0, %1, implicit $exec
            |    }
            |
            |  bb.1:
            |    successors: %bb.2
            |    KILL
            |
            |  bb.2:
            |    S_ENDPGM 0
            |    BUNDLE implicit %sum {
            |      S_NOP 0, implicit %sum
            |    }
        "#]],
    );
}
