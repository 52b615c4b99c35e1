use lanescope_transform::schedule::{Dependence, Gauge, min_pressure};
use lanescope_transform::{Reason, Refusal};

use crate::{Case, block};

/// `count` constants, then ordered instructions that read them in reverse: one register suffices.
pub fn constants(prefix: &str, class: &str, count: u32) -> String {
    let defs = (0..count).map(|index| format!("%{prefix}{index}:{class} = IMPLICIT_DEF\n"));
    defs.chain((0..count).rev().map(|index| format!("S_NOP 0, implicit %{prefix}{index}\n"))).collect()
}

fn run(processor: &str, code: &str) -> (Case, Vec<String>) {
    let (text, remarks) = Case::on(processor, &block(code)).rewritten(min_pressure);
    (Case::on(processor, &text), remarks.into_iter().map(|remark| remark.message).collect())
}

#[test]
fn constants_sink_to_their_readers() {
    let (result, remarks) = run("gfx90a", &constants("c", "vgpr_32", 4));
    assert_eq!(result.regions.peak()[Gauge::Vgpr], 1);
    assert_eq!(
        remarks,
        [
            "Peak VGPRs 4 → 1.",
            "No order within regions gets VGPRs below 1, so this peak is forced.",
            "The new order ignores latency, and does not predict the order that llc would choose.",
            "Reordered a region of 8 instructions in bb.0: VGPRs 4 → 1.",
        ]
    );
}

#[test]
fn a_region_that_does_not_set_the_peak_keeps_its_order() {
    let low = constants("low", "vgpr_32", 3);
    let (result, _) = run("gfx90a", &format!("{low}SCHED_BARRIER 0\n{}", constants("high", "vreg_128", 3)));
    assert!(result.module.source.starts_with(&block(&low)));
    assert_eq!(result.regions.peak()[Gauge::Vgpr], 4);
}

#[test]
fn nothing_moves_where_a_boundary_sets_the_peak() {
    let code =
        format!("{}%wide:vreg_256 = IMPLICIT_DEF\nS_ENDPGM 0, implicit %wide", constants("c", "vgpr_32", 4));
    let (result, remarks) = run("gfx90a", &code);
    assert_eq!(*result.module.source, block(&code));
    assert_eq!(remarks[0], "The order is kept: none with a lower peak was found.");
}

/// Each VGPR can be traded early for two SGPRs, on top of `held` that are live throughout.
fn trade(held: u32) -> (i32, i32) {
    let mut code: String = (0..held).map(|index| format!("%held{index}:sreg_32 = IMPLICIT_DEF\n")).collect();
    code += "SCHED_BARRIER 0\n";
    (0..8).for_each(|index| code += &format!("S_NOP 0, implicit-def %v{index}:vgpr_32\n"));
    (0..8).for_each(|index| {
        code += &format!("%s{index}:sreg_64 = COPY %v{index}\nS_NOP 0, implicit %s{index}\n")
    });
    code += "S_ENDPGM 0";
    (0..held).for_each(|index| code += &format!(", implicit %held{index}"));
    let peak = run("gfx906", &code).0.regions.peak();
    (peak[Gauge::Vgpr], peak[Gauge::Sgpr])
}

#[test]
fn sgprs_rise_only_while_they_cost_no_wave() {
    assert_eq!(trade(0), (1, 14));
    assert_eq!(trade(78), (7, 80));
}

#[test]
fn a_function_that_was_not_understood_is_left_alone() {
    let code = constants("c", "vgpr_32", 4) + "%x:vgpr_32 = COPY %c0 %c1\n";
    let (text, remarks) = Case::on("gfx90a", &block(&code)).rewritten(min_pressure);
    assert_eq!(text, block(&code));
    assert_eq!(remarks[0].reason, Some(Reason::Refusal(Refusal::UnknownDependences)));
}

#[test]
fn the_bound_rests_on_no_dependence_that_was_only_assumed() {
    let load = |index| {
        format!("%{index}:vgpr_32 = DS_READ_B32_gfx9 %a, {}, 0 :: (load (s32), addrspace 3)\n", 4 * index)
    };
    let store =
        |index| format!("DS_WRITE_B32_gfx9 %a, %{index}, {}, 0 :: (store (s32), addrspace 3)\n", 4 * index);
    let code: String = (0..1200).map(load).chain((0..1200).map(store)).collect();
    let case = Case::new(&block(&format!("%a:vgpr_32 = IMPLICIT_DEF\n{code}")));
    assert!(case.dag(0).graph.edges().iter().any(|edge| edge.why == Dependence::Assumed));
    // The address, and one value at a time.
    assert_eq!(case.rewritten(min_pressure).1[1].message, "No order within regions gets VGPRs below 2.");
}

/// Sinking the `KILL` lowers the true peak from 16 to 13. But LLVM counts its tied early-clobber
/// result twice, and would print 17 there.
#[test]
fn an_order_that_raises_llvms_figure_is_not_taken() {
    let code = "
        %t:vreg_256 = IMPLICIT_DEF
        SCHED_BARRIER 0
        early-clobber %t, %y:vreg_128 = KILL %t
        %a:vreg_128 = IMPLICIT_DEF
        S_NOP 0, implicit %a, implicit-def %b:vgpr_32
        S_ENDPGM 0, implicit %t, implicit %y, implicit %b";
    let (result, remarks) = run("gfx90a", code);
    assert_eq!(*result.module.source, block(code));
    assert!(remarks[0].ends_with("raises the peak as LLVM counts it."));
    assert_eq!(run("gfx90a", &code.replace("early-clobber ", "")).0.regions.peak()[Gauge::Vgpr], 13);
}
