//! Each case is the smallest MIR that shows one rule. Figures are `SGPR/VGPR/AGPR`.

use lanescope_analysis::{Direction, Liveness, LlvmView, Loops, Pressure};
use lanescope_import::{TargetChoice, import};
use lanescope_ir::Function;

fn function(text: &str) -> Function {
    let mut read = import(text.into(), TargetChoice::default());
    assert_eq!(read.diagnostics, []);
    read.module.functions.remove(0)
}

fn shown(pressure: Pressure) -> String {
    format!("{}/{}/{}", pressure.sgpr(), pressure.vgpr(), pressure.agpr())
}

fn at(text: &str, direction: Direction) -> String {
    let function = function(text);
    let liveness = Liveness::new(&function);
    liveness.all_steps(&function).map(|step| shown(step.at(direction))).collect::<Vec<_>>().join(" ")
}

/// The vector column of `amdgpu-print-rp`. The expected values are what llc 22 prints.
fn llvm_upward(text: &str) -> Vec<u32> {
    let function = function(text);
    let view =
        LlvmView { function: &function, liveness: &Liveness::new(&function), direction: Direction::Upward };
    function.blocks.keys().flat_map(|block| view.rows(block)).map(|row| LlvmView::columns(row.at).1).collect()
}

#[test]
fn unread_lanes_die_at_their_definition() {
    let text = "%0:areg_256 = IMPLICIT_DEF
                S_NOP 0, implicit %0.sub0
                S_NOP 0, implicit %0.sub5";
    assert_eq!(at(text, Direction::Upward), "0/0/8 0/0/2 0/0/1");
}

#[test]
fn lanes_that_were_never_written_cost_nothing() {
    let text = "undef %0.sub0:vreg_128 = V_MOV_B32_e32 0, implicit $exec
                S_NOP 0, implicit %0";
    assert_eq!(at(text, Direction::Upward), "0/1/0 0/1/0");
}

#[test]
fn two_halves_share_one_register() {
    let text = "undef %0.lo16:vgpr_32 = IMPLICIT_DEF
                %0.hi16:vgpr_32 = IMPLICIT_DEF
                S_NOP 0, implicit %0";
    assert_eq!(at(text, Direction::Upward), "0/1/0 0/1/0 0/1/0");
    assert_eq!(llvm_upward(text), [1, 2, 1]);
}

#[test]
fn only_the_upward_tracker_reuses_an_operand_for_the_result() {
    let text = "%0:vreg_64 = IMPLICIT_DEF
                %1:vreg_64 = COPY %0
                early-clobber %2:vreg_64 = COPY %1";
    assert_eq!(at(text, Direction::Upward), "0/2/0 0/2/0 0/4/0");
    assert_eq!(at(text, Direction::Downward), "0/2/0 0/4/0 0/4/0");
}

#[test]
fn llvm_adds_the_maxima_of_vgpr_and_av_values() {
    let text = "%0:vreg_64_align2 = IMPLICIT_DEF
                %1:av_64_align2 = GLOBAL_LOAD_DWORDX2 %0, 0, 0, implicit $exec
                S_NOP 0, implicit %1";
    assert_eq!(at(text, Direction::Upward), "0/2/0 0/2/0 0/2/0");
    assert_eq!(llvm_upward(text), [2, 4, 2]);
}

#[test]
fn a_phi_input_ends_on_its_edge() {
    let text = "bb.0:
                  %0:vreg_64 = IMPLICIT_DEF
                bb.1:
                  %1:vreg_64 = PHI %0, %bb.0, %2, %bb.1
                  %2:vreg_64 = COPY %1
                  S_CBRANCH_SCC1 %bb.1, implicit undef $scc
                bb.2:
                  S_ENDPGM 0";
    assert_eq!(at(text, Direction::Upward), "0/2/0 0/2/0 0/2/0 0/2/0 0/0/0");
}

#[test]
fn physical_and_virtual_registers_count_together() {
    let text = "bb.0:
                  liveins: $vgpr0_vgpr1, $sgpr4
                  %0:vgpr_32 = COPY $vgpr0
                  $agpr0 = COPY $sgpr4
                  S_NOP 0, implicit %0, implicit $vgpr1, implicit $agpr0, implicit $vcc";
    assert_eq!(at(text, Direction::Upward), "1/2/0 1/2/1 0/2/1");
    assert_eq!(llvm_upward(text), [1, 1, 1]);
}

#[test]
fn a_bundle_is_one_step_and_debug_instructions_are_none() {
    let text = "%0:vreg_64 = IMPLICIT_DEF
                BUNDLE implicit-def %1:vgpr_32, implicit %0 {
                  %1:vgpr_32 = COPY %0.sub0
                  S_NOP 0, implicit internal %1
                }
                S_NOP 0
                DBG_VALUE %0, $noreg";
    assert_eq!(at(text, Direction::Upward), "0/2/0 0/2/0 0/0/0");
}

#[test]
fn global_isel_registers_are_sized_by_type_and_bank() {
    let text = "%0:sgpr(p1) = G_IMPLICIT_DEF
                %1:vgpr(<3 x s32>) = G_LOAD %0(p1)
                %2:vcc(s1) = G_ICMP intpred(eq), %1(<3 x s32>), %1";
    assert_eq!(at(text, Direction::Upward), "2/0/0 2/3/0 2/3/0");
}

#[test]
fn loops_nest() {
    let function = function(
        "bb.0:
         bb.1:
         bb.2:
           S_CBRANCH_SCC1 %bb.2, implicit undef $scc
         bb.3:
           S_CBRANCH_SCC1 %bb.1, implicit undef $scc
         bb.4:
           S_ENDPGM 0",
    );
    let loops = Loops::new(&function);
    assert_eq!(function.blocks.keys().map(|block| loops.depth(block)).collect::<Vec<_>>(), [0, 1, 2, 1, 0]);
}
