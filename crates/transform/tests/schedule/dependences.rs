use crate::{Case, block};

/// A boundary that gives the operands below their classes.
pub const INPUTS: &str = "FAKE_USE %a:vgpr_32, %d:vgpr_32, %e:vgpr_32, %p:vreg_64, %q:vreg_64, %r:sgpr_128";
pub const GLOBAL_LOAD: &str =
    "%v:vgpr_32 = GLOBAL_LOAD_DWORD %p, 0, 0, implicit $exec :: (load (s32), addrspace 1)";
const GLOBAL_STORE: &str = "GLOBAL_STORE_DWORD %q, %d, 0, 0, implicit $exec :: (store (s32), addrspace 1)";
pub const LDS_LOAD: &str =
    "%v:vgpr_32 = DS_READ_B32_gfx9 %a, 0, 0, implicit $exec :: (load (s32), addrspace 3)";
pub const ADD: &str = "%s:vgpr_32 = V_ADD_U32_e32 1, %a, implicit $exec";
const FLOAT_ADD: &str = "%s:vgpr_32 = V_ADD_F32_e32 0, %a, implicit $mode, implicit $exec";

/// Why the second instruction cannot go above the first, if it cannot.
#[track_caller]
fn obstacle(first: &str, second: &str) -> Option<String> {
    let case = Case::new(&block(&format!("{INPUTS}\n{first}\n{second}")));
    let dag = case.dag(0);
    dag.graph.edges().first().map(|edge| edge.why.describe(case.function()))
}

#[track_caller]
pub fn swaps(first: &str, second: &str) -> bool {
    obstacle(first, second).is_none()
}

#[test]
fn boundaries_cut_regions_and_stay_out_of_them() {
    let regions = |middle: &str| {
        let case = Case::new(&block(&format!("{ADD}\n{ADD}\n{middle}\n{ADD}\n{ADD}\nS_ENDPGM 0")));
        case.regions.all.iter().map(|region| (region.points.start, region.points.end)).collect::<Vec<_>>()
    };
    for boundary in [
        "SCHED_BARRIER 0",
        "S_SETPRIO 1",
        "$exec_lo = S_MOV_B32 0",
        "%m:sreg_64 = S_AND_SAVEEXEC_B64 -1, implicit-def $exec, implicit-def $scc, implicit $exec",
        "S_SETREG_IMM32_B32 0, 1, implicit-def $mode, implicit $mode",
        "FAKE_USE %a",
        "NOT_YET_INVENTED",
    ] {
        assert_eq!(regions(boundary), [(0, 2), (3, 5)], "{boundary}");
    }
    for other in ["SCHED_BARRIER 1", "S_BARRIER", "$m0 = S_MOV_B32 0", "S_DENORM_MODE 0, implicit-def $mode"]
    {
        assert_eq!(regions(other), [(0, 5)], "{other}");
    }
}

#[test]
fn virtual_registers_conflict_only_where_lanes_overlap() {
    let write = "undef %t.sub0:vreg_64 = IMPLICIT_DEF";
    assert_eq!(obstacle(write, "KILL %t").unwrap(), "the earlier writes %t, which the later reads");
    assert_eq!(obstacle("KILL %t", write).unwrap(), "the earlier reads %t, which the later overwrites");
    assert_eq!(obstacle(write, "%t = IMPLICIT_DEF").unwrap(), "both write %t");
    assert!(swaps(write, "%t.sub1 = IMPLICIT_DEF"));
    assert!(swaps(write, "undef %t.sub1 = IMPLICIT_DEF"));
    assert!(swaps(write, "KILL undef %t"));
    assert!(swaps("%h.lo16:vgpr_32 = IMPLICIT_DEF", "KILL %h.hi16"));
}

#[test]
fn physical_registers_conflict_by_overlap_unless_both_writes_are_dead() {
    assert!(swaps("$vcc_lo = S_MOV_B32 0", "$vcc_hi = S_MOV_B32 0"));
    assert!(!swaps("$vcc_lo = S_MOV_B32 0", "KILL implicit $vcc"));
    assert!(!swaps("KILL $vgpr0_vgpr1", "$vgpr1 = IMPLICIT_DEF"));
    assert!(swaps("KILL implicit-def dead $scc", "KILL implicit-def dead $scc"));
    assert!(!swaps("KILL implicit-def dead $scc", "KILL implicit-def $scc"));
    assert!(!swaps("S_DENORM_MODE 0, implicit-def $mode", &FLOAT_ADD.replace("V_", "nofpexcept V_")));
}

#[test]
fn ordering_points_hold_memory_and_trapping_arithmetic() {
    let volatile = GLOBAL_STORE.replace("(store", "(volatile store");
    let atomic = GLOBAL_STORE.replace("(store", "(store syncscope(\"agent\") release");
    let bare = GLOBAL_STORE.split(" ::").next().unwrap();
    let asm = ["INLINEASM &\"\", 1 /* sideeffect attdialect */", "INLINEASM &\"\" [maystore] [attdialect]"];
    for point in ["S_BARRIER", "S_NOP 0", &volatile, &atomic, bare, asm[0], asm[1]] {
        assert!(
            !swaps(point, LDS_LOAD) && !swaps(FLOAT_ADD, point) && !swaps(point, "S_WAITCNT 0"),
            "{point}"
        );
        assert!(swaps(point, ADD) && swaps(point, &FLOAT_ADD.replace("V_", "nofpexcept V_")), "{point}");
        assert!(swaps(point, &GLOBAL_LOAD.replace("(load", "(dereferenceable invariant load")), "{point}");
        assert!(!swaps(point, &GLOBAL_LOAD.replace("(load", "(invariant load")), "{point}");
    }
    assert!(swaps("INLINEASM &\"; sideeffect\", 0 /* attdialect */", LDS_LOAD));
}

#[test]
fn a_store_is_ordered_with_what_may_overlap_it() {
    assert!(swaps(GLOBAL_LOAD, &GLOBAL_LOAD.replace("%v", "%w")));
    assert!(!swaps(GLOBAL_LOAD, GLOBAL_STORE) && !swaps(GLOBAL_STORE, GLOBAL_LOAD));
    assert!(swaps(GLOBAL_STORE, LDS_LOAD));
    assert!(!swaps("FLAT_STORE_DWORD %q, %d, 0, 0, implicit $exec :: (store (s32))", LDS_LOAD));
    let into_lds = "GLOBAL_LOAD_LDS_DWORD %p, 0, 0, implicit $m0 :: (load (s32), addrspace 1), (store (s32), addrspace 3)";
    assert!(!swaps(into_lds, LDS_LOAD) && !swaps(into_lds, GLOBAL_STORE));
}

#[test]
fn offsets_from_one_base_prove_accesses_apart() {
    let wide = |offset| format!("GLOBAL_STORE_DWORDX2 %p, %d, {offset}, 0 :: (store (s64), addrspace 1)");
    assert_eq!([-8, -4, 0, 4].map(|offset| swaps(&wide(offset), GLOBAL_LOAD)), [true, false, false, true]);

    let pair = |opcode| {
        format!("{opcode} %a, %d, %e, 1, 3, 0 :: (store (s32), addrspace 3), (store (s32), addrspace 3)")
    };
    let load = |offset| LDS_LOAD.replace("%a, 0", &format!("%a, {offset}"));
    assert_eq!(
        [4, 8, 12, 256].map(|at| swaps(&pair("DS_WRITE2_B32_gfx9"), &load(at))),
        [false, true, false, true]
    );
    assert_eq!([4, 768].map(|at| swaps(&pair("DS_WRITE2ST64_B32_gfx9"), &load(at))), [true, false]);

    let buffer = |mode, offset| {
        format!("BUFFER_STORE_DWORD_{mode} %d, %a, %r, 0, {offset}, 0, 0 :: (store (s32), addrspace 8)")
    };
    assert!(swaps(&buffer("OFFEN", 0), &buffer("OFFEN", 4)));
    assert!(!swaps(&buffer("OFFEN", 0), &buffer("IDXEN", 4)));
}

#[test]
fn memory_operands_prove_accesses_apart() {
    let apart = |from: &str, into: &str| {
        swaps(
            &GLOBAL_LOAD.replace("s32)", &format!("s32) from {from}")),
            &GLOBAL_STORE.replace("s32)", &format!("s32) into {into}")),
        )
    };
    assert!(apart("%ir.x", "%ir.x + 4") && apart("%stack.0", "%stack.1"));
    assert!(
        !apart("%ir.x", "%ir.x + 2") && !apart("%ir.x", "%ir.y + 4") && !apart("%stack.0", "%stack.0.buffer")
    );
}

#[test]
fn alias_scopes_prove_accesses_apart() {
    let swaps_with = |load: &str, store: &str| {
        let text = format!(
            "--- |\n  !0 = distinct !{{!0, !\"domain\"}}\n  !1 = distinct !{{!1, !0}}\n  !2 = distinct !{{!2, !0}}\n  \
             !3 = !{{!1}}\n  !4 = !{{!2}}\n  !5 = !{{!1, !2}}\n...\n---\nname: k\nbody: |\n  bb.0:\n    {INPUTS}\n    {}\n    {}\n...\n",
            GLOBAL_LOAD.replace("s32)", &format!("s32), !alias.scope {load}")),
            GLOBAL_STORE.replace("s32)", &format!("s32), !noalias {store}")),
        );
        Case::new(&text).dag(0).graph.edges().is_empty()
    };
    assert!(swaps_with("!3", "!3") && swaps_with("!3", "!5"));
    assert!(!swaps_with("!3", "!4") && !swaps_with("!5", "!3") && !swaps_with("!9", "!9"));
}

#[test]
fn a_barrier_mask_names_what_may_cross() {
    let lds_store = "DS_WRITE_B32_gfx9 %a, %d, 0, 0, implicit $exec :: (store (s32), addrspace 3)";
    for (instruction, passing) in [
        (ADD, 0x1 | 0x2),
        ("%n:sreg_32 = S_MOV_B32 0", 0x1 | 0x4),
        (
            "%m:areg_128 = V_MFMA_F32_4X4X1F32_e64 %a, %a, 0, 0, 0, 0, implicit $mode, implicit $exec",
            0x1 | 0x8,
        ),
        ("%x:vgpr_32 = V_EXP_F32_e32 %a, implicit $mode, implicit $exec", 0x1 | 0x400),
        (GLOBAL_LOAD, 0x10 | 0x20),
        (GLOBAL_STORE, 0x10 | 0x40),
        (LDS_LOAD, 0x80 | 0x100),
        (lds_store, 0x80 | 0x200),
        ("%c:vgpr_32 = COPY %a", 0x7FF),
        ("%n:sreg_32 = S_LOAD_DWORD_IMM %r, 0, 0 :: (load (s32), addrspace 4)", 0x7FF),
        ("SCHED_BARRIER 2047", 0),
    ] {
        for mask in (0..11).map(|bit| 1 << bit) {
            let barrier = format!("SCHED_BARRIER {mask}");
            let crosses = [swaps(instruction, &barrier), swaps(&barrier, instruction)];
            assert_eq!(crosses, [mask & passing != 0; 2], "{instruction} and {mask:#x}");
        }
    }
}
