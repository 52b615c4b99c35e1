//! Values and demand in allocated code, and origins lane by lane. Expected values follow from the code.

use lanescope_engine::Input;
use lanescope_protocol::explore::{Explanation, LiveValue, Origin, Profile, Remedy, Role, Selection};
use lanescope_protocol::{Resource, Settings, Summary, Tracker};

fn open(code: &str, cpu: &str) -> Input {
    let input = Input::open(code.into(), &Settings { processor: Some(cpu.into()), ..Settings::default() });
    assert_eq!(input.diagnostics(), []);
    input
}

fn line_of(code: &str, mark: &str) -> u32 {
    code.lines().position(|line| line.contains(mark)).unwrap() as u32 + 1
}

fn explain_at(code: &str, mark: &str, resource: Resource) -> Explanation {
    open(code, "gfx942").analysis(0).explain_report(Some(line_of(code, mark)), Some(resource)).explanation
}

fn value<'a>(explanation: &'a Explanation, name: &str) -> &'a LiveValue {
    explanation
        .values
        .iter()
        .find(|value| value.register == name)
        .unwrap_or_else(|| panic!("{explanation:#?}"))
}

fn summary(code: &str, cpu: &str) -> Summary {
    open(code, cpu).analysis(0).summary(Tracker::Upward)
}

fn ids(profile: &Profile) -> Vec<String> {
    (0..profile.values.len()).map(|value| profile.selection(value).id()).collect()
}

#[test]
fn an_accumulator_is_one_value_and_a_reused_register_is_several() {
    let code = "v_mov_b32 v4, 0
v_mov_b32 v5, 0
v_mov_b32 v6, 0
v_mov_b32 v7, 0
ds_read_b32 v12, v0
v_mfma_f32_4x4x1_16b_f32 v[4:7], v12, v12, v[4:7]
ds_read_b32 v12, v0
v_mul_f32 v12, v12, v12
v_mfma_f32_4x4x1_16b_f32 v[4:7], v12, v12, v[4:7]
ds_write_b128 v0, v[4:7]
s_endpgm";
    let profile = open(code, "gfx942").analysis(0).profile();
    assert_eq!(ids(&profile), ["v0@0", "v[4:7]@1", "v12@5", "v12@7", "v12@8"]);
    let named =
        |text| (0..5).filter(|value| profile.is_named(*value, Selection::parse(text))).collect::<Vec<_>>();
    assert_eq!((named("v12"), named("v6"), named("v12@7")), (vec![2, 3, 4], vec![1], vec![3]));
    // A link of release 0.1 selects a register, which stands for what it holds at the cursor.
    assert_eq!(profile.find(Selection::parse("$vgpr12"), 7), Some(4));
}

#[test]
fn def_and_next_use_are_on_the_path_through_the_cursor() {
    let code = "s_cbranch_scc1 .Lelse
v_mov_b32 v1, 1 ; then
s_branch .Ljoin
.Lelse:
v_mov_b32 v1, 2 ; else
s_nop 0 ; here
s_cbranch_vccz .Ljoin
v_mov_b32 v1, 3
ds_write_b32 v0, v1
s_endpgm
.Ljoin:
ds_write_b32 v0, v1 ; joined
s_endpgm";
    let here = explain_at(code, "; here", Resource::Vector);
    let v1 = value(&here, "v1");
    assert_eq!(
        (&v1.defs[..], v1.next_use),
        (&[line_of(code, "; else")][..], Some(line_of(code, "; joined")))
    );
    let joined = explain_at(code, "; joined", Resource::Vector);
    assert_eq!(value(&joined, "v1").defs, [line_of(code, "; then"), line_of(code, "; else")]);
}

#[test]
fn a_value_keeps_its_identity_through_scratch_and_counts_once() {
    let code = format!(
        "global_load_dwordx2 v[2:3], v[0:1], off
scratch_store_dwordx2 off, v[2:3], off offset:8 ; 8-byte Folded Spill
s_nop 0 ; both
ds_write_b32 v0, v2
.Lloop:
s_nop 0 ; here
s_cbranch_scc1 .Lloop
{}scratch_load_dwordx2 v[6:7], off, off offset:8 ; 8-byte Folded Reload
ds_write_b64 v0, v[6:7] ; used
s_endpgm",
        "s_nop 0\n".repeat(40)
    );
    let both = explain_at(&code, "; both", Resource::Vector);
    assert_eq!((both.registers, both.spilled), (3, 1));
    let here = explain_at(&code, "; here", Resource::Vector);
    let pair = value(&here, "v[2:3]");
    assert_eq!(
        (pair.cost, pair.spilled, pair.origin, pair.role),
        (2, 2, Origin::GlobalLoad, Role::PassesThrough)
    );
    assert_eq!((&pair.defs[..], pair.next_use), (&[1][..], Some(line_of(&code, "; used"))));
    assert_eq!((here.by_origin[0].registers, here.by_origin[0].spilled), (2, 2));
    assert!(
        here.advice.iter().any(|advice| advice.remedy == Remedy::MoveIdle && advice.frees == 3),
        "{here:#?}"
    );
}

#[test]
fn a_value_keeps_its_identity_through_lanes_and_agprs() {
    let code = "s_load_dword s4, s[2:3], 0
v_writelane_b32 v9, s4, 5
ds_read_b32 v1, v0
v_accvgpr_write_b32 a3, v1
s_nop 0 ; here
v_readlane_b32 s7, v9, 5
v_accvgpr_read_b32 v2, a3
v_add_f32 v2, s7, v2 ; used
ds_write_b32 v0, v2
s_endpgm";
    let used = Some(line_of(code, "; used"));
    let scalars = explain_at(code, "; here", Resource::Scalar);
    assert_eq!((value(&scalars, "s4").spilled, value(&scalars, "s4").next_use), (1, used));
    let vectors = explain_at(code, "; here", Resource::Vector);
    let parked = value(&vectors, "v1");
    assert_eq!((parked.parked, parked.origin, parked.next_use), (1, Origin::LdsRead, used));
    assert_eq!((value(&vectors, "v9").origin, vectors.registers), (Origin::SpilledSgprs, 3));
}

#[test]
fn past_4_kb_a_slots_offset_is_in_an_sgpr() {
    // A buffer's offset counts the whole wave's bytes: 0xc0300 / 64 = 12300.
    let code = "v_mov_b32 v1, 1
s_mov_b32 s4, 0xc0300
buffer_store_dword v1, off, s[0:3], s4 ; 4-byte Folded Spill
v_mov_b32 v1, 2
s_mov_b32 s4, 0xc0400
buffer_store_dword v1, off, s[0:3], s4 ; 4-byte Folded Spill
s_mov_b32 s5, 0xc0300
buffer_load_dword v2, off, s[0:3], s5 ; 4-byte Folded Reload
ds_write_b32 v2, v2
buffer_load_dword v2, off, s[0:3], s5 offset:4 ; 4-byte Folded Reload
ds_write_b32 v2, v2
s_endpgm";
    let bare: String = code.lines().map(|line| format!("{}\n", line.split(';').next().unwrap())).collect();
    for text in [code, &bare] {
        let input = open(text, "gfx900");
        let slots = input.resources().detail(0).spill_slots;
        let found: Vec<_> =
            slots.iter().map(|slot| (&*slot.slot, &slot.spill_lines[..], &slot.reload_lines[..])).collect();
        assert_eq!(found, [("offset 12300", &[3][..], &[8][..]), ("offset 12304", &[6], &[10])]);
        let summary = input.analysis(0).summary(Tracker::Upward);
        assert_eq!((summary.peak_vector, summary.demand), (1, 2));
    }
}

#[test]
fn what_is_saved_for_a_caller_is_no_demand() {
    let code = "f:
scratch_store_dword off, v40, s32 ; 4-byte Folded Spill
v_mul_f32 v40, v0, v0
v_mul_f32 v0, v40, v40
scratch_load_dword v40, off, s32 ; 4-byte Folded Reload
s_setpc_b64 s[30:31]";
    let summary = summary(code, "gfx942");
    assert_eq!((summary.demand, summary.verdict.remedy), (summary.peak_vector, None));
    assert_eq!(summary.verdict.clauses[0].text, "Spills 1 vector register (saved for its caller)");
}

#[test]
fn on_gfx908_what_is_parked_in_agprs_is_demand_for_vgprs() {
    let code = "v_mov_b32 v0, 1
v_accvgpr_write_b32 a0, v0
v_mov_b32 v0, 2
v_mov_b32 v1, 3
ds_write_b32 v0, v1
v_accvgpr_read_b32 v0, a0
ds_write_b32 v0, v0
s_endpgm";
    let summary = summary(code, "gfx908");
    assert_eq!((summary.peak_vector, summary.demand), (2, 3));
}

#[test]
fn sums_that_start_beside_an_index_are_no_addresses() {
    // Eight float4 sums and one pointer.
    let input = open(include_str!("../../../tests/fixtures/verdict/sums.mir"), "gfx900");
    let groups = input.analysis(0).explain_report(None, None).explanation.by_origin;
    let registers =
        |label| groups.iter().find(|group| group.label == label).map_or(0, |group| group.registers);
    assert_eq!(registers("computed"), 32);
    assert!(registers("address") <= 2, "{groups:#?}");
}

#[test]
fn each_half_of_a_vopd_pair_has_its_own_origin() {
    let code =
        "v_dual_mov_b32 v1, 0 :: v_dual_mul_f32 v2, v0, v0\ns_nop 0 ; here\nv_add_f32 v0, v1, v2\ns_endpgm";
    let here = open(code, "gfx1100").analysis(0).explain_report(Some(2), None).explanation;
    assert_eq!((value(&here, "v1").origin, value(&here, "v2").origin), (Origin::Constant, Origin::Computed));
}

/// A kernel whose spills fill `registers` VGPRs, in work-groups of up to `threads`.
fn spilling(registers: u32, threads: u32) -> String {
    format!(
        ".max_flat_workgroup_size: {threads}\n.group_segment_fixed_size: 0\n.name: k\n.sgpr_count: 30\n\
         .vgpr_count: {registers}\n.vgpr_spill_count: 100\n"
    )
}

#[test]
fn the_limit_is_inferred_from_what_the_code_fills() {
    let limit = |registers, threads| summary(&spilling(registers, threads), "gfx942").verdict.line();
    assert!(limit(256, 256).contains("limit 256, set by a waves-per-eu of 2 (inferred)"));
    assert!(limit(256, 512).contains("limit 256, set by the work-group size of 512, which needs 2 waves"));
    assert!(limit(168, 256).contains("limit 168, set by a waves-per-eu of 3 (inferred)"));
    assert!(limit(200, 256).contains("does not show which limit"));
    assert!(summary(&spilling(256, 256), "gfx906").verdict.line().contains("set by the register file"));
}

#[test]
fn lifting_a_limit_is_free_where_lds_allows_no_more_waves() {
    let remedy = |lds_bytes| {
        let settings = Settings { processor: Some("gfx942".into()), lds_bytes, ..Settings::default() };
        Input::open(spilling(256, 256), &settings)
            .analysis(0)
            .summary(Tracker::Upward)
            .verdict
            .remedy
            .unwrap()
    };
    let setting = "Try waves_per_eu=1 (in HIP, __launch_bounds__(256, 1)): the limit rises to 512";
    assert_eq!(remedy(None), format!("{setting}, for 1 wave in place of 2."));
    assert_eq!(remedy(Some(65536)), format!("{setting}, at no cost in waves."));
}

#[test]
fn mir_from_before_agpr_alloc_gets_no_agprs() {
    let module = |attribute: &str| {
        let defs: String = (0..5).map(|index| format!("    %{index}:vreg_1024 = IMPLICIT_DEF\n")).collect();
        format!(
            "--- |\n  define amdgpu_kernel void @k() \"amdgpu-flat-work-group-size\"=\"1,512\" {attribute} {{ ret void }}\n...\n\
             name: k\nbody: |\n  bb.0:\n{defs}    S_ENDPGM 0, implicit %0, implicit %1, implicit %2, implicit %3, implicit %4\n"
        )
    };
    let agprs = |attribute| open(&module(attribute), "gfx942").resources().report(0).agprs;
    assert_eq!((agprs("\"amdgpu-no-agpr\""), agprs("")), (Some(0), Some(32)));
}

#[test]
fn the_temporary_register_for_spilled_sgprs_costs_no_waves() {
    let code = "$vgpr127 = SI_SPILL_S32_TO_VGPR $sgpr30, 0, $vgpr127
$vgpr1 = V_MOV_B32_e32 $vgpr0, implicit $exec
$sgpr30 = SI_RESTORE_S32_FROM_VGPR $vgpr127, 0
SI_RETURN implicit $vgpr1";
    let report = open(code, "gfx90a").resources().report(0);
    assert_eq!((report.vgprs, report.occupancy), (Some(3), Some(8)));
}

#[test]
fn every_view_counts_the_same_instructions() {
    let code = "BUNDLE implicit-def $sgpr4_sgpr5 {\n$sgpr4_sgpr5 = S_GETPC_B64\nS_NOP 0\n}\nDBG_VALUE $sgpr4\nS_ENDPGM 0";
    let input = open(code, "gfx90a");
    let analysis = input.analysis(0);
    let in_range: u16 = analysis.outline().points.iter().map(|point| point.instructions).sum();
    assert_eq!(
        (analysis.summary(Tracker::Upward).instruction_count, analysis.figures().instructions, in_range),
        (3, 3, 3)
    );
}

#[test]
fn sums_that_start_from_one_spilled_zero_are_separate_values() {
    let code = "v_mov_b32 v1, 0
scratch_store_dword off, v1, off ; 4-byte Folded Spill
scratch_store_dword off, v1, off offset:4 ; 4-byte Folded Spill
.Lloop:
ds_read_b32 v2, v0 ; here
scratch_load_dword v1, off, off ; 4-byte Folded Reload
v_add_f32 v1, v1, v2 ; sum
scratch_store_dword off, v1, off ; 4-byte Folded Spill
scratch_load_dword v1, off, off offset:4 ; 4-byte Folded Reload
ds_read_b32 v1, v1 ; chain
scratch_store_dword off, v1, off offset:4 ; 4-byte Folded Spill
s_cbranch_scc1 .Lloop
s_endpgm";
    let explanation = explain_at(code, "here", Resource::Vector);
    let spilled = explanation.values.iter().filter(|value| value.spilled > 0);
    let mut found: Vec<_> = spilled.map(|value| (value.next_use, value.cost, value.origin)).collect();
    found.sort_by_key(|value| value.0);
    let [sum, chain] = ["sum", "chain"].map(|mark| Some(line_of(code, mark)));
    assert_eq!(found, [(sum, 1, Origin::Computed), (chain, 1, Origin::LdsRead)]);
    // On the first trip, each still holds the zero.
    let mut spilled = explanation.values.iter().filter(|value| value.spilled > 0);
    assert!(spilled.all(|value| value.defs.contains(&1) && value.def_count == 2), "{explanation:#?}");
}
