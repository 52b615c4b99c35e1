//! Each kind of wrong rewrite is rejected, beside a right one that differs as little as possible.

use lanescope_checker::{Difference, check, unwaited_lines};
use lanescope_import::{TargetChoice, import};
use lanescope_ir::Function;
use lanescope_target::Processor;

const LDS_READ: &str = "%r:vgpr_32 = DS_READ_B32_gfx9 %a:vgpr_32, 16, 0, implicit $exec :: (load (s32) from %ir.l + 16, addrspace 3)";
const LDS_WRITE: &str =
    "DS_WRITE_B32_gfx9 %a:vgpr_32, %d:vgpr_32, 16, 0, implicit $exec :: (store (s32), addrspace 3)";
const GLOBAL_LOAD: &str =
    "%g:vgpr_32 = GLOBAL_LOAD_DWORD %p:vreg_64, 0, 0, implicit $exec :: (load (s32), addrspace 1)";
const GLOBAL_STORE: &str =
    "GLOBAL_STORE_DWORD %q:vreg_64, %d:vgpr_32, 0, 0, implicit $exec :: (store (s32), addrspace 1)";
const LOAD_TO_LDS: &str = "GLOBAL_LOAD_LDS_DWORD %p:vreg_64, 0, 0, implicit $m0, implicit $exec :: (load (s32), addrspace 1), (store (s32) into %ir.l, addrspace 3)";
const ADD: &str = "%s:vgpr_32 = V_ADD_U32_e32 1, %d:vgpr_32, implicit $exec";

/// The first of `lines` is line 2.
fn function(cpu: &str, lines: &[&str]) -> Function {
    let choice = TargetChoice { processor: Processor::named(cpu), ..TargetChoice::default() };
    let function = import(format!("bb.0:\n{}\n", lines.join("\n")), choice).module.functions.remove(0);
    assert!(!function.approximate, "{lines:?}");
    function
}

fn compare(before: &[&str], after: &[&str]) -> Result<(), Difference> {
    check(&function("gfx942", before), &function("gfx942", after))
}

fn swap(first: &str, second: &str) -> Result<(), Difference> {
    compare(&[first, second], &[second, first])
}

#[test]
fn a_read_must_see_the_same_write() {
    assert_eq!(swap(ADD, "%d = V_MOV_B32_e32 0, implicit $exec"), Err(Difference::Value { line: 3 }));
    assert_eq!(swap(ADD, "$exec = S_MOV_B64 1"), Err(Difference::Value { line: 3 }));
    assert_eq!(swap(ADD, "%e:vgpr_32 = V_MOV_B32_e32 0, implicit $exec"), Ok(()));
}

#[test]
fn copies_may_change_but_not_the_lanes_that_they_carry() {
    let before = ["%v:vgpr_32 = COPY %t.sub1:areg_64", "S_ENDPGM 0, implicit %v"];
    let rebuilt = |low, high| {
        let sequence =
            format!("%u:vreg_64 = REG_SEQUENCE %t.{low}:areg_64, %subreg.sub0, %t.{high}, %subreg.sub1");
        compare(&before, &[&sequence, "S_ENDPGM 0, implicit %u.sub0"])
    };
    assert_eq!(rebuilt("sub1", "sub0"), Ok(()));
    assert_eq!(rebuilt("sub0", "sub1"), Err(Difference::Value { line: 3 }));
}

#[test]
fn a_stale_flag_loses_a_value() {
    let end = "S_ENDPGM 0, implicit %t";
    let tuple = ["undef %t.sub0:vreg_64 = S_MOV_B32 0", "%t.sub1 = S_MOV_B32 1", end];
    assert_eq!(
        compare(&tuple, &["undef %t.sub1:vreg_64 = S_MOV_B32 1", "%t.sub0 = S_MOV_B32 0", end]),
        Ok(())
    );
    assert_eq!(compare(&tuple, &[tuple[1], tuple[0], end]), Err(Difference::Value { line: 4 }));
    assert_eq!(
        compare(&tuple, &[tuple[0], "dead %t.sub1 = S_MOV_B32 1", end]),
        Err(Difference::Value { line: 4 })
    );
    let low = "S_ENDPGM 0, implicit %t.sub0";
    assert_eq!(compare(&[tuple[0], tuple[1], low], &[tuple[0], "dead %t.sub1 = S_MOV_B32 1", low]), Ok(()));
    assert_eq!(swap(ADD, "%c:vgpr_32 = COPY killed %d"), Err(Difference::Value { line: 3 }));
}

#[test]
fn every_edge_is_walked() {
    let code = |again: &str, skipped: &str| {
        let text = format!(
            "%a:sreg_32 = S_MOV_B32 0
             S_CBRANCH_SCC1 %bb.2, implicit $scc
             bb.1:
             %x:sreg_32 = PHI %a, %bb.0, {again}, %bb.1
             %y:sreg_32 = S_NOT_B32 %x
             S_CBRANCH_SCC1 %bb.1, implicit $scc
             bb.2:
             %z:sreg_32 = PHI {skipped}, %bb.0, %y, %bb.1
             S_ENDPGM 0, implicit %z"
        );
        function("gfx942", &text.lines().map(str::trim).collect::<Vec<_>>())
    };
    assert_eq!(check(&code("%y", "%a"), &code("%y", "%a")), Ok(()));
    assert_eq!(check(&code("%y", "%a"), &code("%x", "%a")), Err(Difference::Value { line: 10 }));
    assert_eq!(check(&code("%y", "%a"), &code("%y", "undef %a")), Err(Difference::Value { line: 10 }));
    assert_eq!(check(&code("%y", "%a"), &function("gfx942", &["S_ENDPGM 0"])), Err(Difference::ControlFlow));
}

#[test]
fn a_store_is_made_once_and_with_the_same_data() {
    assert_eq!(compare(&[ADD, GLOBAL_STORE], &[ADD]), Err(Difference::Lost { line: 3 }));
    assert_eq!(
        compare(&[GLOBAL_STORE], &[GLOBAL_STORE, GLOBAL_STORE]),
        Err(Difference::MemoryOrder { line: 3 })
    );
    assert_eq!(compare(&[LOAD_TO_LDS, "S_BARRIER"], &[LOAD_TO_LDS]), Err(Difference::Lost { line: 3 }));
    let other_data = GLOBAL_STORE.replace("%d", "%e");
    assert_eq!(compare(&[GLOBAL_STORE], &[&other_data]), Err(Difference::Value { line: 2 }));
    assert_eq!(compare(&[ADD, GLOBAL_STORE], &[GLOBAL_STORE, ADD, ADD]), Ok(()));
}

#[test]
fn an_access_may_cross_only_a_store_that_is_apart() {
    assert_eq!(swap(LDS_WRITE, LDS_READ), Err(Difference::MemoryOrder { line: 2 }));
    assert_eq!(swap(LDS_READ, LDS_WRITE), Err(Difference::MemoryOrder { line: 3 }));
    assert_eq!(
        swap(GLOBAL_STORE, &GLOBAL_STORE.replace("%q", "%p")),
        Err(Difference::MemoryOrder { line: 2 })
    );
    let verdicts =
        [12, 14, 18, 20].map(|offset| swap(&LDS_WRITE.replace("16", &offset.to_string()), LDS_READ).is_ok());
    assert_eq!(verdicts, [true, false, false, true]);
    assert_eq!(swap(GLOBAL_STORE, LDS_READ), Ok(()));
    assert_eq!(swap(GLOBAL_LOAD, LDS_READ), Ok(()));
}

#[test]
fn a_load_into_lds_writes_beyond_its_memory_operand() {
    assert_eq!(swap(LOAD_TO_LDS, LDS_READ), Err(Difference::MemoryOrder { line: 2 }));
    assert_eq!(swap(LDS_READ, LOAD_TO_LDS), Err(Difference::MemoryOrder { line: 3 }));
}

#[test]
fn no_access_crosses_a_barrier() {
    for barrier in [
        "S_BARRIER",
        "INLINEASM &s_barrier [sideeffect] [attdialect]",
        "INLINEASM &\"s_barrier\", sideeffect attdialect",
        "INLINEASM &s_barrier, 1 /* sideeffect attdialect */",
        &GLOBAL_LOAD.replace("(load", "(volatile load"),
    ] {
        assert_eq!(swap(LDS_READ, barrier), Err(Difference::BarrierOrder { line: 3 }), "{barrier}");
        assert_eq!(swap(barrier, "S_SLEEP 1"), Err(Difference::BarrierOrder { line: 2 }), "{barrier}");
        assert_eq!(swap(ADD, barrier), Ok(()), "{barrier}");
    }
    assert_eq!(swap(LDS_READ, "INLINEASM &\"; sideeffect\", 0 /* attdialect */"), Ok(()));
}

const FIRST: &str =
    "$vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0, implicit $exec :: (load (s32), addrspace 1)";
const SECOND: &str =
    "$vgpr3 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 4, 0, implicit $exec :: (load (s32), addrspace 1)";
const USE_FIRST: &str = "$vgpr4 = V_NOT_B32_e32 $vgpr2, implicit $exec";
/// `vmcnt(1)` on gfx9.
const ALL_BUT_ONE: &str = "S_WAITCNT 3953";

#[test]
fn a_load_is_waited_for_before_it_is_used() {
    let before = [FIRST, SECOND, ALL_BUT_ONE, USE_FIRST];
    assert_eq!(
        compare(&before, &[FIRST, SECOND, USE_FIRST, ALL_BUT_ONE]),
        Err(Difference::Unwaited { line: 4 })
    );
    assert_eq!(
        compare(&before, &[SECOND, FIRST, ALL_BUT_ONE, USE_FIRST]),
        Err(Difference::Unwaited { line: 5 })
    );
    let copied_early = [FIRST, SECOND, "$vgpr5 = COPY $vgpr2", ALL_BUT_ONE, USE_FIRST];
    assert_eq!(compare(&before, &copied_early), Err(Difference::Unwaited { line: 4 }));
    assert_eq!(compare(&[FIRST, SECOND, USE_FIRST], &[SECOND, FIRST, USE_FIRST]), Ok(()));
}

#[test]
fn before_allocation_only_the_sources_own_waits_are_held() {
    let add = ADD.replace("%d", "%g");
    let wait = "INLINEASM &\"s_waitcnt vmcnt(0)\", 1";
    assert_eq!(compare(&[GLOBAL_LOAD, wait, &add], &[GLOBAL_LOAD, &add, wait]), Ok(()));
    let load = "INLINEASM &\"global_load_dword $0, $1, off\", 1, 10, def %g:vgpr_32, 9, %p:vreg_64";
    assert_eq!(compare(&[load, wait, &add], &[load, &add, wait]), Err(Difference::Unwaited { line: 3 }));
    assert_eq!(
        compare(
            &[LOAD_TO_LDS, GLOBAL_LOAD, ALL_BUT_ONE, LDS_READ],
            &[GLOBAL_LOAD, LOAD_TO_LDS, ALL_BUT_ONE, LDS_READ]
        ),
        Err(Difference::Unwaited { line: 5 })
    );
}

/// The immediates are llvm-mc's for `vmcnt(1)` and `lgkmcnt(0)`.
#[test]
fn each_generation_has_its_own_counters() {
    for (cpu, vector_wait, other_wait) in [
        ("gfx803", "S_WAITCNT 3953", "S_WAITCNT 127"),
        ("gfx900", "S_WAITCNT 3953", "S_WAITCNT 49279"),
        ("gfx1030", "S_WAITCNT 16241", "S_WAITCNT 49279"),
        ("gfx1100", "S_WAITCNT 2039", "S_WAITCNT 64519"),
        ("gfx1201", "S_WAIT_LOADCNT 1", "S_WAIT_DSCNT 0"),
    ] {
        let unwaited = |lines: [&str; 4]| unwaited_lines(&function(cpu, &lines));
        assert_eq!(unwaited([FIRST, SECOND, vector_wait, USE_FIRST]), [], "{cpu}");
        assert_eq!(unwaited([SECOND, FIRST, vector_wait, USE_FIRST]), [5], "{cpu}");
        assert_eq!(unwaited([FIRST, SECOND, other_wait, USE_FIRST]), [5], "{cpu}");
    }
}

#[test]
fn llc_waits_for_every_load_and_needs_every_wait() {
    let text = include_str!("../../../tests/fixtures/order/waits-placed.mir");
    let unwaited = |text: String| {
        let choice = TargetChoice { processor: Processor::named("gfx900"), ..TargetChoice::default() };
        unwaited_lines(&import(text, choice).module.functions[0])
    };
    assert_eq!(unwaited(text.into()), []);
    assert_ne!(unwaited(text.replace("S_WAITCNT", "S_NOP")), []);
}
