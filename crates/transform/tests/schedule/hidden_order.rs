//! Orders that matter for reasons which operands and memory operands do not show.

use fastrand::Rng;
use lanescope_transform::schedule::{FixedOrder, Gauge, min_pressure};
use lanescope_transform::{Outcome, Reason, Refusal};

use crate::dependences::{ADD, GLOBAL_LOAD, INPUTS, LDS_LOAD, swaps};
use crate::min_pressure::constants;
use crate::{Case, block};

const LOAD_TO_LDS: &str = "GLOBAL_LOAD_LDS_DWORD %q, 0, 0, implicit $m0, implicit $exec \
    :: (load (s32), addrspace 1), (store (s32) into %ir.l, addrspace 3)";
const ASM_LOAD: &str = "INLINEASM &\"ds_read_b32 $0, $1\", 1, 10, def %late:vgpr_32, 9, %a";
const CONSTANT_LOAD: &str = "%k:vgpr_32 = GLOBAL_LOAD_DWORD %p, 8, 0, implicit $exec \
    :: (dereferenceable invariant load (s32), addrspace 4)";
const PERMUTE: &str = "%b:vgpr_32 = DS_BPERMUTE_B32 %a, %d, 0, implicit $exec";

#[test]
fn inline_assembly_has_effects_unless_its_flags_say_otherwise() {
    for asm in [
        "&v_nop [sideeffect] [attdialect]",
        "&v_nop, 1 /* sideeffect attdialect */",
        "&v_nop, sideeffect attdialect",
        "&\"v_nop\", mayload attdialect",
        "&\"v_nop\", 16",
        "&\"v_nop\", 4096",
        "&\"v_nop\", newflag attdialect",
        "&\"v_nop\" [unwind] [attdialect]",
        "&\"v_nop\"",
        "&v_nop",
        "&\"s_waitcnt vmcnt(1)\", 0",
    ] {
        let asm = format!("INLINEASM {asm}");
        assert!(!swaps(&asm, LDS_LOAD) && !swaps(LDS_LOAD, &asm), "{asm}");
    }
    for asm in ["&v_nop [attdialect]", "&v_nop, 32", "&\"v_nop ; [sideeffect]\", isconvergent attdialect"] {
        assert!(swaps(&format!("INLINEASM {asm}"), LDS_LOAD), "{asm}");
    }
    assert!(!swaps("INLINEASM &v_nop, 1", "SCHED_BARRIER 1"));
}

#[test]
fn inline_assembly_that_writes_exec_is_a_boundary() {
    let regions = |code: &str| {
        Case::new(&block(&format!("{ADD}\n{ADD}\nINLINEASM &\"{code}\", 1\n{ADD}\n{ADD}"))).regions.all.len()
    };
    assert_eq!(["s_mov_b64 exec, -1", "v_cmpx_eq_u32 0, v0", "v_nop"].map(regions), [2, 2, 1]);
}

#[test]
fn a_transfer_touches_all_of_lds_whatever_its_memory_operands_say() {
    let far_read = LDS_LOAD.replace("(s32)", "(s32) from %ir.l + 64");
    let far_write =
        "DS_WRITE_B32_gfx9 %a, %d, 0, 0, implicit $exec :: (store (s32) into %ir.l + 64, addrspace 3)";
    for opcode in [
        "GLOBAL_LOAD_LDS_DWORD",
        "BUFFER_LOAD_DWORDX4_LDS_OFFEN",
        "SCRATCH_LOAD_LDS_DWORD",
        "GLOBAL_LOAD_ASYNC_TO_LDS_B32",
        "CLUSTER_LOAD_ASYNC_TO_LDS_B32",
        "TENSOR_LOAD_TO_LDS",
        "GLOBAL_STORE_ASYNC_FROM_LDS_B32",
        "BUFFER_STORE_LDS_DWORD",
    ] {
        let transfer = LOAD_TO_LDS.replace("GLOBAL_LOAD_LDS_DWORD", opcode);
        assert!(!swaps(&transfer, &far_read) && !swaps(far_write, &transfer), "{opcode}");
        assert!(swaps(&transfer, ADD), "{opcode}");
    }
}

#[test]
fn a_transposing_read_is_not_parted_from_a_store_by_its_offset() {
    let store = "DS_WRITE_B32_gfx9 %a, %d, 8, 0, implicit $exec :: (store (s32), addrspace 3)";
    let read =
        |opcode| format!("%v:vreg_64 = {opcode} %a, 0, 0, implicit $exec :: (load (s64), addrspace 3)");
    assert!(swaps(store, &read("DS_READ_B64_gfx9")));
    assert!(!swaps(store, &read("DS_READ_B64_TR_B16")));
}

#[test]
fn what_a_manual_wait_counts_or_guards_stays_on_its_side() {
    let use_late = ADD.replace("%a", "%late:vgpr_32");
    let crosses_wait = |earlier: &str, line: &str| {
        let case = Case::new(&block(&format!("{earlier}\n{INPUTS}\nS_WAITCNT 0\n{line}")));
        case.dag(0).graph.edges().is_empty()
    };
    for line in [&use_late, CONSTANT_LOAD, PERMUTE] {
        assert!(crosses_wait(ADD, line) && !crosses_wait(ASM_LOAD, line), "{line}");
    }
    assert!(crosses_wait(ASM_LOAD, ADD));
    assert!(!swaps(LOAD_TO_LDS, CONSTANT_LOAD));
    assert!(!swaps("S_WAIT_IDLE", GLOBAL_LOAD));
}

/// The checker in [`Case::reordered`] judges each order.
#[test]
fn every_legal_order_of_manual_waits_keeps_its_meaning() {
    let use_late = ADD.replace("%a", "%late:vgpr_32");
    let far_read = LDS_LOAD.replace("(s32)", "(s32) from %ir.l + 64");
    // `vmcnt(1)` and `lgkmcnt(1)`.
    let waits = ["S_WAITCNT 3953", "INLINEASM &\"s_waitcnt lgkmcnt(1)\" [sideeffect] [attdialect]"];
    let others = [LOAD_TO_LDS, ASM_LOAD, CONSTANT_LOAD, GLOBAL_LOAD, PERMUTE, ADD, &use_late, &far_read];
    let lines = [&waits[..], &others].concat();
    let mut reordered = 0;
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let code: Vec<&str> = (0..8).map(|_| lines[rng.usize(..lines.len())]).collect();
        let case = Case::new(&block(&format!("{INPUTS}\n{}", code.join("\n"))));
        let dag = case.dag(0);
        let mut order: Vec<u32> = dag.graph.nodes().collect();
        for _ in 0..40 {
            let at = rng.usize(1..order.len());
            order.swap(at - 1, at);
            if dag.check(&order).is_err() {
                order.swap(at - 1, at);
            }
        }
        reordered += u32::from(case.reordered(0, &order).0 != *case.module.source);
    }
    assert!(reordered > 750, "only {reordered} were reordered");
}

/// Sinking the first move would lower the peak.
const ALLOCATED: &str = "
    $vgpr0 = V_MOV_B32_e32 0, implicit $exec
    $vgpr1 = V_MOV_B32_e32 1, implicit $exec
    EXP 0, $vgpr1, $vgpr1, $vgpr1, $vgpr1, 0, 0, 1, implicit $exec
    EXP 0, $vgpr0, $vgpr0, $vgpr0, $vgpr0, 0, 0, 1, implicit $exec";

#[test]
fn allocated_code_is_declined_by_its_stage() {
    for (first, fixed) in [
        ("S_SLEEP 1", FixedOrder::Allocated),
        ("S_WAITCNT 0", FixedOrder::WaitsPlaced),
        ("S_WAIT_LOADCNT 0", FixedOrder::WaitsPlaced),
        ("S_NOP 1", FixedOrder::WaitsPlaced),
        ("S_DELAY_ALU 1", FixedOrder::WaitsPlaced),
        ("%0:vgpr_32 = COPY renamable $sgpr0", FixedOrder::Allocated),
    ] {
        let case = Case::new(&block(&format!("{first}{ALLOCATED}")));
        for (text, remarks) in [case.rewritten(min_pressure), case.reordered(0, &[0, 2, 1, 3, 4])] {
            assert_eq!(text, *case.module.source, "{first}");
            assert_eq!(
                (remarks[0].outcome, &remarks[0].reason),
                (Outcome::Declined, &Some(Reason::Refusal(Refusal::FixedOrder(fixed)))),
                "{first}"
            );
        }
    }
}

#[test]
fn a_wait_before_allocation_is_an_ordinary_barrier() {
    let case = Case::new(&block(&format!("S_WAITCNT 0\n{}", constants("c", "vgpr_32", 4))));
    assert_eq!(Case::new(&case.rewritten(min_pressure).0).regions.peak()[Gauge::Vgpr], 1);
}

#[test]
fn a_region_with_a_pipeline_is_left_alone_and_not_called_forced() {
    for hint in ["SCHED_GROUP_BARRIER 2, 1, 0", "IGLP_OPT 0"] {
        let piped = format!("{}{hint}\n", constants("piped", "vgpr_32", 3));
        let case = Case::new(&block(&format!("{piped}SCHED_BARRIER 0\n{}", constants("free", "vgpr_32", 5))));
        let (text, remarks) = case.rewritten(min_pressure);
        assert!(text.starts_with(&block(&piped)), "{text}");
        assert_eq!(remarks[0].message, "Peak VGPRs 5 → 3.");
        assert!(remarks[1].message.starts_with("The peak is in a region that is left alone."));
        assert!(remarks.iter().all(|remark| !remark.message.contains("forced")));
        assert_eq!(case.reordered(0, &[1, 0, 2, 3, 4, 5, 6]).1[0].outcome, Outcome::Declined);
    }
}

#[test]
fn a_bound_that_rests_on_memory_order_says_so() {
    let note = |store: &str| {
        let code =
            format!("{GLOBAL_LOAD}\n{store}\nS_ENDPGM 0, implicit %v").replace("%p", "undef %p:vreg_64");
        let stored = "%d:vreg_128 = IMPLICIT_DEF\nSCHED_BARRIER 0";
        Case::new(&block(&format!("{stored}\n{code}"))).rewritten(min_pressure).1.remove(1).message
    };
    assert_eq!(
        note("GLOBAL_STORE_DWORDX4 %p, %d, 0, 0, implicit $exec :: (store (s128), addrspace 1)"),
        "No order within regions gets VGPRs below 5, so this peak is forced. \
         The bound assumes that accesses which the MIR does not prove apart may overlap."
    );
    assert_eq!(
        note("DS_WRITE_B128_gfx9 undef %a:vgpr_32, %d, 0, 0, implicit $exec :: (store (s128), addrspace 3)"),
        "No order within regions gets VGPRs below 4, so this peak is forced."
    );
}
