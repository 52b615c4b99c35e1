//! Origins, roles and budgets; and advice, tested by following it and measuring again.

use lanescope_engine::Input;
use lanescope_protocol::explore::{Advice, Explanation, Origin, Remedy, Role};
use lanescope_protocol::{Outcome, Resource, Settings, Summary, Tracker};

fn open(text: &str, cpu: Option<&str>) -> Input {
    let input =
        Input::open(text.into(), &Settings { processor: cpu.map(String::from), ..Settings::default() });
    assert_eq!(input.diagnostics(), []);
    input
}

fn summary(text: &str, cpu: Option<&str>) -> Summary {
    open(text, cpu).analysis(0).summary(Tracker::Upward)
}

/// The explanation at the instruction that is marked `; here`.
fn here(text: &str, resource: Resource) -> Explanation {
    let line = text.lines().position(|line| line.ends_with("; here")).unwrap() as u32 + 1;
    open(text, None).analysis(0).explain_report(Some(line), Some(resource)).explanation
}

const LOOP: &str = "bb.0:
  liveins: $vgpr0, $sgpr0_sgpr1
  %arg:vgpr_32 = COPY $vgpr0
  %base:sreg_64 = COPY $sgpr0_sgpr1
  %shifted:vgpr_32 = V_LSHLREV_B32_e32 2, %arg, implicit $exec
  %address:vgpr_32 = V_ADD_U32_e32 16, %shifted, implicit $exec
  %zero:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
  %start:areg_128 = REG_SEQUENCE %zero, %subreg.sub0, %zero, %subreg.sub1, %zero, %subreg.sub2, %zero, %subreg.sub3
  %late:vgpr_32 = GLOBAL_LOAD_DWORD_SADDR %base, %address, 0, 0, implicit $exec
  %mask:sreg_64 = V_CMP_EQ_U32_e64 0, %arg, implicit $exec
bb.1:
  %sum:areg_128 = PHI %start, %bb.0, %next, %bb.1
  %read:vgpr_32 = DS_READ_B32_gfx9 %address, 0, 0, implicit $exec
  %moved:vgpr_32 = COPY %read
  %scaled:vgpr_32 = V_MUL_F32_e32 %read, %read, implicit $mode, implicit $exec
  S_NOP 0 ; here
  %next:areg_128 = V_MFMA_F32_4X4X1F32_e64 %moved, %scaled, %sum, 0, 0, 0, implicit $mode, implicit $exec
  S_CBRANCH_SCC1 %bb.1, implicit undef $scc
bb.2:
  S_ENDPGM 0, implicit %next, implicit %late, implicit %arg, implicit %zero, implicit %mask";

#[test]
fn values_are_traced_through_copies_and_placed_in_their_loop() {
    let explanation = here(LOOP, Resource::Vector);
    let mut found: Vec<_> = explanation
        .values
        .iter()
        .map(|value| (value.register.as_str(), value.origin, value.role, value.next_use))
        .collect();
    found.sort();
    assert_eq!(
        found,
        [
            ("%address", Origin::Address, Role::Invariant, Some(13)),
            ("%arg", Origin::Argument, Role::PassesThrough, Some(20)),
            ("%late", Origin::GlobalLoad, Role::PassesThrough, Some(20)),
            ("%moved", Origin::LdsRead, Role::Temporary, Some(17)),
            ("%scaled", Origin::Computed, Role::Temporary, Some(17)),
            ("%sum", Origin::Accumulator, Role::Carried, Some(17)),
            ("%zero", Origin::Constant, Role::PassesThrough, Some(20)),
        ]
    );
    assert_eq!(
        here(LOOP, Resource::Scalar).values.iter().map(|value| value.origin).collect::<Vec<_>>(),
        [Origin::CompareMask]
    );
}

#[test]
fn every_grouping_sums_to_the_pressure_throughout_a_real_kernel() {
    let input = open(include_str!("../../../public/examples/attention.txt"), None);
    let (analysis, profile) = (input.analysis(0), input.analysis(0).profile());
    for point in (0..profile.points.len()).step_by(397) {
        let pressure = profile.points[point];
        for (resource, expected) in
            [(Resource::Vector, pressure.fuller.vector(false)), (Resource::Scalar, pressure.at.sgpr)]
        {
            let explanation = analysis.explain(point as u32, resource);
            for groups in [&explanation.by_origin, &explanation.by_role, &explanation.by_source]
                .into_iter()
                .filter(|groups| !groups.is_empty())
            {
                assert_eq!(
                    groups.iter().map(|group| group.registers).sum::<u32>(),
                    expected,
                    "point {point}"
                );
            }
            assert_eq!(explanation.registers, expected);
        }
    }
}

fn waiting(instructions: usize) -> String {
    "S_NOP 0\n".repeat(instructions)
}

/// Checks the only advice for `early + middle + late` against what moving `early` past `middle` measures.
fn follow(setup: &str, early: &str, late: &str, wait: usize) -> Advice {
    let middle = format!("{}%big:vreg_512 = IMPLICIT_DEF ; here\n{}", waiting(wait), waiting(wait));
    let (before, after) =
        (format!("{setup}\n{early}\n{middle}{late}"), format!("{setup}\n{middle}{early}\n{late}"));
    let explanation = here(&before, Resource::Vector);
    let advice = explanation.advice[0].clone();
    assert_eq!(advice.frees, explanation.registers - here(&after, Resource::Vector).registers);
    assert_eq!(advice.peak_after, summary(&after, None).peak_vector);
    advice
}

#[test]
fn recomputing_frees_only_values_whose_inputs_are_live_anyway() {
    let advice = follow(
        "%id:vgpr_32 = V_MBCNT_LO_U32_B32_e64 -1, $sgpr0, implicit $exec
         %gone:vgpr_32 = V_MOV_B32_e32 7, implicit $exec
         %stays:vgpr_32 = V_OR_B32_e32 1, %gone, implicit $exec",
        "%a:vgpr_32 = V_OR_B32_e32 64, %id, implicit $exec
         %b:vreg_64 = V_MOV_B64_PSEUDO 0, implicit $exec",
        "S_ENDPGM 0, implicit %id, implicit %a, implicit %b, implicit %stays",
        1,
    );
    assert_eq!((advice.remedy, advice.frees), (Remedy::Recompute, 3));
    assert_eq!(advice.values.iter().map(|value| value.line).collect::<Vec<_>>(), [4, 5]);
}

#[test]
fn a_later_load_pays_for_keeping_its_address() {
    let advice = follow(
        "%address:vreg_64 = IMPLICIT_DEF",
        "%a:vreg_128 = GLOBAL_LOAD_DWORDX4 %address, 0, 0, implicit $exec
         %b:vreg_128 = GLOBAL_LOAD_DWORDX4 %address, 16, 0, implicit $exec",
        "S_ENDPGM 0, implicit %a, implicit %b",
        20,
    );
    assert_eq!((advice.remedy, advice.frees), (Remedy::LoadLater, 6));
}

#[test]
fn a_value_is_idle_only_over_a_long_way() {
    let (early, late) = ("%a:vreg_96 = IMPLICIT_DEF", "S_ENDPGM 0, implicit %a");
    let advice = follow("", early, late, 70);
    assert_eq!((advice.remedy, advice.frees), (Remedy::MoveIdle, 3));
    assert_eq!(here(&format!("{early}\nS_NOP 0 ; here\n{late}"), Resource::Vector).advice, []);
}

#[test]
fn a_tuple_held_for_one_lane_ties_up_the_rest() {
    let text =
        format!("%a:vreg_256 = IMPLICIT_DEF\nS_NOP 0 ; here\n{}S_ENDPGM 0, implicit %a.sub3", waiting(40));
    let advice = &here(&text, Resource::Vector).advice[0];
    assert_eq!((advice.remedy, advice.frees), (Remedy::SplitTuple, 7));
}

/// `tuples` 32-register values that are live together.
fn holding(class: &str, tuples: usize) -> String {
    let defs: String =
        (0..tuples).map(|index| format!("%{class}{index}:{class}_1024 = IMPLICIT_DEF\n")).collect();
    format!(
        "{defs}S_NOP 0{}\n",
        (0..tuples).map(|index| format!(", implicit %{class}{index}")).collect::<String>()
    )
}

#[test]
fn the_goal_is_the_next_wave_and_every_stretch_over_it_is_listed() {
    let text = format!("{}{}{}", holding("vreg", 5), waiting(20), holding("vreg", 6));
    let report = open(&text, Some("gfx90a")).analysis(0).explain_report(None, None);
    // 192 registers allow 512 / 192 = 2 waves; three need 168.
    assert_eq!(
        report.summary.verdict.line(),
        "Peak 192 vector registers at line 32 · 2 waves in this order, bound by vector registers · 24 fewer vector registers gives 3 waves"
    );
    assert_eq!(
        report
            .explanation
            .stretches
            .iter()
            .map(|over| (over.first.line, over.last.line, over.over_by))
            .collect::<Vec<_>>(),
        [(32, 33, 24)]
    );

    let report = open(&text, Some("gfx900")).analysis(0).explain_report(None, None);
    assert_eq!(
        report.explanation.stretches.iter().map(|over| (over.first.line, over.over_by)).collect::<Vec<_>>(),
        [(5, 32), (31, 64)]
    );
}

#[test]
fn banks_that_peak_apart_still_add_in_a_unified_file_but_not_in_separate_ones() {
    let text = holding("vreg", 3) + &holding("areg", 2);
    let waves = |cpu| (summary(&text, Some(cpu)).peak_vector, summary(&text, Some(cpu)).occupancy);
    assert_eq!(waves("gfx90a"), (96, Some(512 / 160)));
    assert_eq!(waves("gfx908"), (96, Some(256 / 96)));
    assert_eq!(summary(&text, None).occupancy, None);
}

#[test]
fn pressure_over_the_allocators_limit_spills_and_names_the_attribute() {
    let body: String = holding("vreg", 5).lines().map(|line| format!("  {line}\n")).collect();
    let text = format!(
        "--- |\n  define amdgpu_kernel void @k() \"amdgpu-waves-per-eu\"=\"4\" {{ ret void }}\n...\nname: k\nbody: |\n{body}"
    );
    let summary = summary(&text, Some("gfx90a"));
    let (goal, budget) = (summary.goal(Resource::Vector).unwrap(), summary.budget.as_ref().unwrap());
    assert_eq!(
        (summary.occupancy, budget.vector_limit, goal.fewer, goal.outcome),
        (Some(4), 128, 32, Outcome::EndsSpilling)
    );
    assert!(budget.limit_set_by.contains("waves-per-eu of 4"));
}

#[test]
fn a_label_stands_for_the_first_instruction_of_its_block() {
    let at = open(LOOP, Some("gfx90a:xnack-")).analysis(0).explain_report(Some(11), None).explanation.at;
    assert_eq!((at.line, at.loop_depth), (12, 1));
}

#[test]
fn a_tuple_hung_on_a_copy_of_one_piece_leaves_the_other_its_origin() {
    let text = "bb.0:
  $vgpr1 = V_MOV_B32_e32 7, implicit $exec
  $vgpr0 = V_MUL_F32_e32 $vgpr2, $vgpr2, implicit $mode, implicit $exec, implicit-def $vgpr0_vgpr1
  S_NOP 0 ; here
  S_ENDPGM 0, implicit $vgpr0, implicit $vgpr1";
    let values = here(text, Resource::Vector).values;
    let origins: Vec<_> = values.iter().map(|value| (value.register.as_str(), value.origin)).collect();
    assert_eq!(origins, [("$vgpr0", Origin::Computed), ("$vgpr1", Origin::Constant)]);
}
