//! Chains of transforms, and the comparison of any two functions.

use expect_test::expect;
use lanescope_engine::Input;
use lanescope_engine::compare::{Chain, compare_builds, comparison_text};
use lanescope_protocol::Settings;
use lanescope_protocol::compare::{
    Change, ClauseOptions, Comparison, FoldOptions, Hint, Step, Stretch, ValueChange,
};
use lanescope_protocol::schedule::Reordering;

const ACCUMULATOR: &str = include_str!("../../../tests/fixtures/accumulator.mir");
const WIDE_LOADS: &str = include_str!("../../../tests/fixtures/wide-loads.mir");

fn open(text: &str) -> Input {
    Input::open(text.into(), &Settings::default())
}

fn apply(text: &str, steps: &[Step]) -> Comparison {
    let input = open(text);
    Chain::run(&input, &[0], steps).unwrap().comparison(&input, 0).unwrap()
}

fn as_text(comparison: &Comparison) -> String {
    let mut out = Vec::new();
    comparison_text(&mut out, comparison).unwrap();
    String::from_utf8(out).unwrap()
}

/// The changed pieces of one side, in order.
fn marked(comparison: &Comparison, side: usize) -> Vec<&str> {
    let pieces = (0..comparison.rows.len()).flat_map(|row| comparison.pieces(row, side));
    pieces.filter(|(_, changed)| *changed).map(|(text, _)| text).collect()
}

#[test]
fn a_fold_as_text() {
    let comparison = apply(ACCUMULATOR, &[Step::FoldAgpr(FoldOptions::default())]);
    assert_eq!(marked(&comparison, 0), ["%x:vgpr_32", "%zero", "%nx", "%y:vgpr_32", "%zero", "%ny"]);
    assert_eq!(marked(&comparison, 1), ["%1:agpr_32", "%0", "%acc.sub0", "%3:agpr_32", "%2", "%acc.sub1"]);
    let moved = comparison.values.iter().filter(|value| value.change == ValueChange::Bank);
    assert_eq!(moved.map(|value| value.name()).collect::<Vec<_>>(), ["%x → %1", "%y → %3"]);
    expect![[r#"
        accumulator on gfx90a: 2 changed, 4 added, 3 removed
                                                 before   after
          Peak vector registers                       4       4
          Peak VGPRs                                  2       2
          Peak AGPRs                                  2       2
          Occupancy, in waves                         8       8
          AGPR↔VGPR moves at loop depth 1             4       0  −4
          AGPR↔VGPR moves outside loops               0       2  +2
          Moves left for later passes to remove       0       4  +4
          Instructions                               11      12  +1
          note: The folds add copies, and both ends of each count as pressure here. llc coalesces many of them later, so the moves inside loops say more than the peak does.
        @@ bb.0
              7      7  bb.0:
              8      8    %zero:vgpr_32 = IMPLICIT_DEF
        +            9    %2:agpr_32 = COPY %zero
        +           10    %0:agpr_32 = COPY %zero
             10     12  bb.1:
        -    11           %x:vgpr_32 = PHI %zero, %bb.0, %nx, %bb.1
        +           13    %1:agpr_32 = PHI %0, %bb.0, %acc.sub0, %bb.1
                            applied: The PHI of %x folds to %1:agpr_32. It reads a new copy of %zero and %acc.sub0 past two copies.
        -    12           %y:vgpr_32 = PHI %zero, %bb.0, %ny, %bb.1
        +           14    %3:agpr_32 = PHI %2, %bb.0, %acc.sub1, %bb.1
                            applied: The PHI of %y folds to %3:agpr_32. It reads a new copy of %zero and %acc.sub1 past two copies.
        +           15    %y:vgpr_32 = COPY %3
        +           16    %x:vgpr_32 = COPY %1
             13     17    %in:areg_64_align2 = REG_SEQUENCE %x, %subreg.sub0, %y, %subreg.sub1
             14     18    %a:vreg_64_align2 = IMPLICIT_DEF
             15     19    %acc:areg_64_align2 = V_MFMA_F64_4X4X4F64_e64 %a, %a, %in, 0, 0, 0, implicit $mode, implicit $exec
        -    16           %all:vreg_64_align2 = COPY %acc
                            applied: Nothing reads %all after the fold, so its copy goes.
        -    17           %nx:vgpr_32 = COPY %all.sub0
                            applied: Nothing reads %nx after the fold, so its copy goes.
        -    18           %ny:vgpr_32 = COPY %all.sub1
                            applied: Nothing reads %ny after the fold, so its copy goes.
             19     20    S_CBRANCH_SCC1 %bb.1, implicit undef $scc
             21     22  bb.2:
        Copies between AGPRs and VGPRs inside loops, before:
          line 13, depth 1, %in: 2 registers into AGPRs: the PHI of %x has the class vgpr_32 (line 11)
          line 16, depth 1, %all: 2 registers into VGPRs: the PHI of %x has the class vgpr_32 (line 11)
        Copies between AGPRs and VGPRs inside loops, after:
          line 15, depth 1, %y: 1 register into VGPRs: no instruction needs it in VGPRs, so later passes can remove it
          line 16, depth 1, %x: 1 register into VGPRs: no instruction needs it in VGPRs, so later passes can remove it
          line 17, depth 1, %in: 2 registers into AGPRs: no instruction needs it in VGPRs, so later passes can remove it
    "#]].assert_eq(&as_text(&comparison));
}

#[test]
fn a_kill_holds_the_pointer_past_the_last_result() {
    let comparison = apply(WIDE_LOADS, &[Step::FormClauses(ClauseOptions::default())]);
    // The label and the pointer come first, then ten loads and the KILL.
    assert_eq!(comparison.clauses[0].rows, 2..12);
    assert_eq!(comparison.rows[11].cells.map(|cell| cell.pressure.vgpr), [9 + 2, 10 + 2]);
    let [pointer] = &comparison.values[..] else { panic!("{:?}", comparison.values) };
    assert_eq!((pointer.name().as_str(), pointer.change), ("%ptr", ValueChange::HeldByKill));
    assert_eq!(pointer.gained, [Stretch { start: 2 * 11 + 1, end: 2 * 12 + 1, registers: 2 }]);
}

#[test]
fn identity_and_remarks_last_through_a_chain() {
    let swap = Step::Reorder(vec![Reordering {
        region: None,
        start: 0,
        order: [0, 2, 1].into_iter().chain(3..21).collect(),
    }]);
    let bundle = Step::FormClauses(ClauseOptions { hint: Hint::Bundle, ..ClauseOptions::default() });
    let comparison = apply(WIDE_LOADS, &[swap, bundle]);
    assert_eq!(comparison.tally(), "1 added, 1 moved");
    let header = comparison.rows.iter().position(|row| row.change() == Change::Added).unwrap();
    assert!(comparison.text(header, 1).contains("= BUNDLE %ptr"));
    let warning = &comparison.remarks_on(header as u32)[0];
    assert!(warning.step == 1 && warning.message.contains("162 VGPRs"), "{warning:?}");
    assert_eq!(comparison.sides[1].figures.overfull_bundles, 1);
}

#[test]
fn two_builds_are_compared_by_their_pairs_and_not_by_their_names() {
    let before = open(
        "%0:vgpr_32 = V_MOV_B32_e32 1\n%1:vgpr_32 = V_MOV_B32_e32 2\nS_NOP 0, implicit killed %0, implicit %1\n",
    );
    let after = open(
        "%7:vgpr_32 = V_MOV_B32_e32 2\n%1:vgpr_32 = V_MOV_B32_e32 1\nS_SLEEP 3, implicit %1, implicit %7\n",
    );
    let comparison = compare_builds([&before, &after], [0, 0], 1);
    assert_eq!((comparison.tally().as_str(), comparison.inferred), ("1 changed, 1 moved", true));
    assert_eq!([marked(&comparison, 0), marked(&comparison, 1)], [["S_NOP", "0"], ["S_SLEEP", "3"]]);
}

#[test]
fn assembly_is_left_alone() {
    let text = "global_load_dword v2, v[0:1], off\nglobal_load_dword v3, v[0:1], off offset:4\ns_endpgm\n";
    let comparison = apply(text, &[Step::BundleClauses, Step::MinPressure]);
    assert_eq!(comparison.tally(), "no change");
    assert!(comparison.remarks.len() == 2 && comparison.remarks[0].message.contains("this is not MIR"));
}

/// Why each copy of a one-block loop is there.
fn causes(body: &str) -> Vec<String> {
    let text = format!(
        "bb.0:\n  %v:vgpr_32 = IMPLICIT_DEF\nbb.1:\n  {body}\n  S_CBRANCH_SCC1 %bb.1, implicit $scc\nbb.2:\n"
    );
    open(&text).analysis(0).crossings().into_iter().map(|crossing| crossing.cause).collect()
}

#[test]
fn a_copy_is_traced_to_what_wants_vgprs() {
    let out = "%a:agpr_32 = IMPLICIT_DEF\n  %b:vgpr_32 = COPY %a\n  %c:vgpr_32 = COPY %b\n  ";
    assert_eq!(
        causes(&format!("{out}%d:vgpr_32 = V_NOT_B32_e32 %c, implicit $exec")),
        ["V_NOT_B32_e32 reads %c, and cannot read an AGPR there"]
    );
    assert_eq!(
        causes(&format!("{out}DS_WRITE_B32_gfx9 %v, %c, 0, 0, implicit $exec")),
        ["%c has the class vgpr_32, though DS_WRITE_B32_gfx9 could read an AGPR"]
    );
    assert_eq!(
        causes("%a:agpr_32 = COPY %v\n  S_NOP 0, implicit %a, implicit-def %b:agpr_32\n  %v = COPY %b"),
        [
            "%v has the class vgpr_32, and it carries the value round the loop",
            "%v has the class vgpr_32, and it carries the value round the loop"
        ]
    );
    assert_eq!(
        causes(
            "$vgpr1 = DS_READ_B32_gfx9 $vgpr0, 0, 0\n  $agpr0 = V_ACCVGPR_WRITE_B32_e64 $vgpr1, implicit $exec"
        ),
        ["the allocator chose $vgpr1, though DS_READ_B32_gfx9 could write an AGPR"]
    );
    assert_eq!(causes("%a:av_32 = COPY %v\n  %b:agpr_32 = COPY %a"), [""; 0]);
}
