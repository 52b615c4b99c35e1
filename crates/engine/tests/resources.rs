//! Expected counts are llc 22's, for the same code.

use lanescope_engine::Input;
use lanescope_engine::resources::calculate;
use lanescope_protocol::resources::{Basis, HeldRegisters, ResourceDetail, ResourceReport, Role, SpillKind};
use lanescope_protocol::{Bounds, Limiter, Settings, Tracker};

macro_rules! fixture {
    ($name:literal) => {
        include_str!(concat!("../../../tests/fixtures/resources/", $name))
    };
}

fn on(processor: &str) -> Settings {
    Settings { processor: Some(processor.into()), ..Settings::default() }
}

fn reports(text: &str, settings: &Settings) -> Vec<ResourceReport> {
    let input = Input::open(text.into(), settings);
    assert_eq!(input.diagnostics(), []);
    let resources = input.resources();
    (0..input.function_names().len()).map(|index| resources.report(index)).collect()
}

fn detail(text: &str, settings: &Settings, index: usize) -> ResourceDetail {
    Input::open(text.into(), settings).resources().detail(index)
}

fn figures(reports: &[ResourceReport], of: fn(&ResourceReport) -> Option<u32>) -> Vec<u32> {
    reports.iter().map(|report| of(report).unwrap()).collect()
}

/// A module for gfx90a. Each function is its IR header, its `frameInfo` and its instructions.
fn module(functions: &[(&str, &str, &str)], more_ir: &str) -> String {
    let definitions: String =
        functions.iter().map(|(header, ..)| format!("  define {header} {{ ret void }}\n")).collect();
    let bodies = functions.iter().map(|(header, frame, code)| {
        let name = header.split(['@', '(']).nth(1).unwrap();
        format!(
            "---\nname: {name}\nframeInfo: {{ {frame} }}\nbody: |\n  bb.0:\n    {}\n...\n",
            code.replace("; ", "\n    ")
        )
    });
    format!("# RUN: llc -mcpu=gfx90a\n--- |\n{definitions}  {more_ir}\n...\n{}", bodies.collect::<String>())
}

fn call(callee: &str) -> String {
    format!("$sgpr30_sgpr31 = SI_CALL undef $sgpr4_sgpr5, {callee}, csr_amdgpu")
}

#[test]
fn each_calling_convention_counts_its_inputs_as_llc_does() {
    let shaders = reports(fixture!("conventions.mir"), &Settings::default());
    assert_eq!(figures(&shaders, |report| report.vgprs), [32, 32, 0, 32]);
    assert_eq!(figures(&shaders, |report| report.sgprs), [2, 32, 4, 35]);
    let kernel = &reports(fixture!("reads-v0.mir"), &Settings::default())[0];
    assert_eq!((kernel.vgprs, kernel.sgprs, kernel.occupancy), (Some(1), Some(6), Some(16)));
    let reasons = detail(fixture!("conventions.mir"), &Settings::default(), 0).set_by;
    assert_eq!(reasons.vgprs.text, "the hardware fills 32 inputs at launch");
}

#[test]
fn only_a_leaf_counts_the_vgprs_of_calls_meta_instructions_and_bundle_members() {
    let cases = [
        ("$vgpr9 = IMPLICIT_DEF", 10, 0),
        ("S_NOP 0, implicit undef $vgpr9", 10, 10),
        ("$sgpr30_sgpr31 = SI_CALL undef $sgpr4_sgpr5, @f, csr_amdgpu, implicit undef $vgpr9", 10, 0),
        ("BUNDLE implicit-def $vgpr2 {; $vgpr9 = V_MOV_B32_e32 0, implicit $exec; }", 10, 3),
        ("DBG_VALUE $vgpr9, $noreg", 0, 0),
    ];
    for (code, in_leaf, in_caller) in cases {
        let count =
            |frame| reports(&module(&[("void @f()", frame, code)], ""), &Settings::default())[0].vgprs;
        assert_eq!([count(""), count("hasCalls: true")], [Some(in_leaf), Some(in_caller)], "{code}");
    }
}

fn call_graph(more_ir: &str) -> String {
    let ping = format!("S_NOP 0, implicit-def $vgpr50; {}", call("@pong"));
    module(
        &[
            ("void @wide() norecurse", "", "S_NOP 0, implicit-def $vgpr70, implicit-def $agpr9"),
            ("void @aligned() norecurse", "stackSize: 128, maxAlignment: 128", "S_NOP 0"),
            ("void @pong()", "stackSize: 16, hasCalls: true", &call("@ping")),
            ("void @ping()", "stackSize: 16, hasCalls: true", &ping),
            ("amdgpu_kernel void @direct()", "stackSize: 8, hasCalls: true", &call("@aligned")),
            ("amdgpu_kernel void @recursive()", "hasCalls: true", &call("@pong")),
            ("amdgpu_kernel void @indirect()", "hasCalls: true", &call("0")),
            ("amdgpu_kernel void @huge()", "", "S_NOP 0, implicit-def $vgpr200"),
        ],
        more_ir,
    )
}

#[test]
fn counts_and_scratch_spread_over_direct_recursive_and_unknown_calls() {
    let all = reports(&call_graph(""), &Settings::default());
    assert_eq!(figures(&all, |report| report.total_vgprs), [82, 0, 51, 51, 0, 51, 82, 201]);
    assert_eq!(figures(&all, |report| report.scratch_bytes), [0, 256, 32, 16, 264, 32, 0, 0]);
    let flags = |index: usize| all[index].flags.names().collect::<Vec<_>>().join(", ");
    assert_eq!(
        [4, 5, 6].map(flags),
        ["VCC", "VCC, may recurse", "VCC, flat scratch, dynamic stack, may recurse, unknown callee"]
    );

    let reason = detail(&call_graph(""), &Settings::default(), 5).set_by.vgprs;
    assert_eq!((&*reason.text, reason.function), ("reaches ping: v50 is the highest named", Some(3)));
    assert_eq!(reason.code.as_deref(), Some("S_NOP 0, implicit-def $vgpr50"));
}

#[test]
fn code_object_version_4_assumes_a_stack_for_unbounded_callees() {
    let all =
        reports(&call_graph("!0 = !{i32 1, !\"amdhsa_code_object_version\", i32 400}"), &Settings::default());
    assert_eq!(figures(&all, |report| report.scratch_bytes), [0, 256, 16416, 16400, 264, 16416, 16384, 0]);
}

#[test]
fn a_shader_with_inputs_counts_its_agprs_twice() {
    let text =
        module(&[("amdgpu_cs void @s()", "", "S_NOP 0, implicit-def $vgpr4, implicit-def $agpr9")], "")
            .replace("body:", "machineFunctionInfo: { numWaveDispatchVGPRs: 1 }\nbody:");
    let report = &reports(&text, &Settings::default())[0];
    assert_eq!((report.vgprs, report.total_vgprs), (Some(18), Some(30)));
}

#[test]
fn defs_only_counting_misses_a_tuple_that_is_read_whole() {
    let code = "$vgpr0 = V_MOV_B32_e32 0, implicit $exec; DS_WRITE_B64_gfx9 $vgpr0, $vgpr0_vgpr1, 0, 0, implicit $exec";
    let counts = detail(&module(&[("amdgpu_kernel void @k()", "", code)], ""), &Settings::default(), 0)
        .defs_only
        .unwrap();
    assert_eq!((counts.vgprs, counts.overrun_count, &*counts.overruns[0].text), (1, 1, "reads v[0:1]"));
}

#[test]
fn code_before_allocation_gives_bounds_and_says_so() {
    let text = "%0:vreg_1024_align2 = IMPLICIT_DEF\nS_ENDPGM 0, implicit %0";
    let report = &reports(text, &on("gfx90a"))[0];
    assert_eq!(
        (report.basis, report.show_count(report.vgprs), report.scratch_bytes),
        (Basis::Pressure, "≈32".into(), None)
    );
}

#[test]
fn pressure_past_the_limit_is_spilt_and_does_not_cost_waves() {
    // Groups of 1024 leave a wave 128 registers, half in each bank.
    let defs: String = (0..5).map(|reg| format!("%{reg}:vreg_1024_align2 = IMPLICIT_DEF\n")).collect();
    let text = defs + "S_ENDPGM 0, implicit %0, implicit %1, implicit %2, implicit %3, implicit %4";
    let report = &reports(&text, &Settings { work_group_size: Some(Bounds(1024, None)), ..on("gfx90a") })[0];
    assert_eq!(
        (report.vgprs, report.agprs, report.occupancy, report.vgpr_spills),
        (Some(64), Some(64), Some(4), None)
    );
}

#[test]
fn the_three_agpr_questions_have_separate_answers() {
    let answers = |code: &str, settings: Settings| {
        let answers = detail(code, &settings, 0).agpr_answers.unwrap();
        (answers.rows().map(|(_, answer, _)| answer).join(" "), answers.slots_saved)
    };
    let allocation = |most, group| Settings {
        agpr_alloc: Some(Bounds(0, most)),
        work_group_size: Some(Bounds(1, Some(group))),
        ..on("gfx90a")
    };
    let plain = "%0:vgpr_32 = IMPLICIT_DEF";
    assert_eq!(answers(plain, on("gfx1100")), ("no no no".into(), 256));
    assert_eq!(answers(plain, allocation(None, 256)), ("yes no yes".into(), 256));
    assert_eq!(answers(plain, allocation(None, 1024)), ("yes no no".into(), 256));
    assert_eq!(answers(plain, allocation(Some(0), 256)), ("yes no no".into(), 256));
    assert_eq!(answers("$agpr9 = IMPLICIT_DEF", allocation(Some(0), 256)), ("yes yes no".into(), 0));
}

#[test]
fn assembly_peaks_where_its_final_mir_does_and_counts_the_same() {
    let [mir, assembly] =
        [fixture!("reduce.mir"), fixture!("reduce.s")].map(|text| Input::open(text.into(), &on("gfx1010")));
    assert_eq!(mir.function_names().collect::<Vec<_>>(), assembly.function_names().collect::<Vec<_>>());
    for index in 0..mir.function_names().len() {
        let [of_mir, of_assembly] = [&mir, &assembly].map(|input| {
            let (peak, report) =
                (input.analysis(index).summary(Tracker::Upward).peak, input.resources().report(index));
            (peak.vgpr, (peak.sgpr, report.vgprs, report.sgprs))
        });
        // A bundle holds its operands and results at once.
        assert!(of_mir.0.abs_diff(of_assembly.0) <= 1, "{of_mir:?} against {of_assembly:?}");
        assert_eq!(of_mir.1, of_assembly.1);
    }
}

#[test]
fn assembly_with_calls_agrees_with_its_metadata_without_reading_it() {
    let code = fixture!("raytrace.s").split(".amdgpu_metadata").next().unwrap();
    let bare: Vec<&str> = code.lines().filter(|line| !line.contains("gpr")).collect();
    let kernel = reports(&bare.join("\n"), &Settings::default()).pop().unwrap();
    assert_eq!((kernel.total_vgprs, kernel.agprs, kernel.scratch_bytes), (Some(100), Some(36), Some(96)));
    assert_eq!((kernel.sgprs, kernel.sgpr_spills), (Some(108), Some(3)));
    assert_eq!(kernel.calls[0].callee.as_deref(), Some("trace"));
}

#[test]
fn spills_are_listed_by_slot_with_their_loop_and_their_maker() {
    let text = "k:
        ; %bb.0:
        v_add_f32 v1, v0, v0
        s_mov_b32 s4, 7
        scratch_store_dword off, v1, off offset:8 ; 4-byte Folded Spill
        scratch_store_dword off, v1, off offset:12
        v_writelane_b32 v9, s4, 2
        v_writelane_b32 v8, s4, 0
        v_accvgpr_write_b32 a4, v1
        v_accvgpr_write_b32 a0, v1
        .L0:
        scratch_load_dword v1, off, off offset:8 ; 4-byte Folded Reload
        v_mfma_f32_4x4x1f32 a[0:3], v1, v8, a[0:3]
        s_cbranch_scc1 .L0
        v_readlane_b32 s4, v9, 2
        v_accvgpr_read_b32 v2, a4
        v_accvgpr_read_b32 v3, a0
        s_endpgm";
    let slots = detail(text, &on("gfx942"), 0).spill_slots;
    let found = slots.iter().map(|slot| {
        let made_at = slot.made_by.as_ref().and_then(|made_by| made_by.line);
        (slot.kind, &*slot.slot, slot.loop_depth, &slot.spill_lines[..], &slot.reload_lines[..], made_at)
    });
    assert_eq!(
        found.collect::<Vec<_>>(),
        [
            (SpillKind::Scratch, "offset 8", 1, &[5][..], &[12][..], Some(3)),
            (SpillKind::Lane, "v9 lane 2", 0, &[7], &[15], Some(4)),
            (SpillKind::Agpr, "a4", 0, &[9], &[16], Some(3)),
        ]
    );
}

#[test]
fn mir_tells_a_spill_slot_from_a_variable() {
    let text = "name: k
stack:
  - { id: 0, type: spill-slot, size: 8 }
  - { id: 1, type: default, size: 4 }
body: |
  bb.0:
    SI_SPILL_V64_SAVE $vgpr0_vgpr1, %stack.0, $sgpr32, 0, implicit $exec
    SCRATCH_STORE_DWORD_ST $vgpr0, 0, 0, implicit $exec :: (store (s32) into %stack.1, addrspace 5)
    $vgpr0 = SCRATCH_LOAD_DWORD_ST 0, 0, implicit $exec :: (load (s32) from %stack.0, addrspace 5)";
    let moved = reports(text, &on("gfx942"))[0].spills.scratch;
    assert_eq!((moved.spilt, moved.reloaded), (2, 1));
}

#[test]
fn the_map_accounts_for_every_allocated_register() {
    let text = "v_mov_b32 v4, 0
        ds_write_b32 v0, v4
        ds_read_b64 v[2:3], v0
        ds_read_b32 v8, v0
        ds_write_b64 v0, v[2:3]
        ds_write_b32 v0, v8
        s_endpgm";
    let map = Input::open(text.into(), &on("gfx90a")).resources().map(0).unwrap();
    let vgprs = &map.files[0];
    let shares: Vec<_> = vgprs.shares().map(|share| (share.role, share.registers)).collect();
    assert_eq!(
        shares,
        [(Role::Live, 4), (Role::Hole, 1), (Role::Alignment, 1), (Role::Untouched, 3), (Role::Rounding, 7)]
    );
    assert_eq!([0, 1, 2].map(|point| vgprs.is_live(4, point)), [true, true, false]);
}

#[test]
fn remarks_alone_fill_the_table_and_never_show_a_peak() {
    let all = reports(fixture!("remarks.txt"), &Settings::default());
    assert_eq!(figures(&all, |report| report.vgprs), [130, 21]);
    assert_eq!(figures(&all, |report| report.occupancy), [3, 4]);
    assert_eq!((all[0].vgpr_spills, all[0].scratch_bytes, all[1].lds_bytes), (Some(6), Some(28), 16384));

    // The second kernel's 4 waves are right only for groups of 256, which remarks do not give.
    let known = reports(fixture!("remarks.txt"), &on("gfx942"));
    let limits: Vec<_> = known.iter().map(|report| (report.occupancy, report.limiter)).collect();
    assert_eq!(limits, [(Some(3), Some(Limiter::VectorRegisters)), (Some(4), Some(Limiter::Lds))]);
    assert!(detail(fixture!("remarks.txt"), &on("gfx942"), 1).notes[0].contains("work-groups of up to 256"));

    let summary =
        Input::open(fixture!("remarks.txt").into(), &on("gfx942")).analysis(0).summary(Tracker::Upward);
    assert_eq!(
        summary.verdict.line(),
        "Spills 6 vector registers · reported 130 vector registers and 34 SGPRs, without code · \
         the input does not show which limit made it spill · 3 waves, bound by vector registers"
    );
}

#[test]
fn metadata_alone_names_its_kernels_and_not_their_arguments() {
    let kernel = |name: &str, vgprs: u32| {
        format!(
            "  - .args:\n      - .name: argument\n    .group_segment_fixed_size: 0\n    .name: {name}\n    \
             .reqd_workgroup_size:\n      - 16\n      - 4\n      - 1\n    .sgpr_count: 20\n    .vgpr_count: {vgprs}\n    \
             .wavefront_size: 64\n"
        )
    };
    let text = format!(
        "amdhsa.kernels:\n{}{}amdhsa.target: amdgcn-amd-amdhsa--gfx1030",
        kernel("a", 96),
        kernel("global_b", 0x80)
    );
    let all = reports(&text, &Settings::default());
    let found: Vec<_> =
        all.iter().map(|report| (&*report.name, report.total_vgprs, report.occupancy)).collect();
    assert_eq!(found, [("a", Some(96), Some(5)), ("global_b", Some(128), Some(4))]);
    assert_eq!(
        detail(&text, &Settings::default(), 0).occupancy_panel.unwrap().work_group_size,
        Bounds(64, Some(64))
    );
}

#[test]
fn a_count_that_the_compiler_left_symbolic_is_unknown_and_not_zero() {
    let input = Input::open("remark: k.cl:1:0: Function Name: k\nremark: k.cl:1:0:     VGPRs: k.num_vgpr\nremark: k.cl:1:0:     SGPRs Spill: 3".into(), &on("gfx90a"));
    let report = input.resources().report(0);
    assert_eq!(
        (report.vgprs, report.occupancy, report.sgpr_spills, input.diagnostics().len()),
        (None, None, Some(3), 1)
    );
}

#[test]
fn lds_of_no_stated_size_is_asked_for() {
    let text = "ds_write_b32 v0, v1\ns_endpgm";
    assert!(detail(text, &on("gfx942"), 0).needs_lds_size);
    let sized = detail(text, &Settings { lds_bytes: Some(65536), ..on("gfx942") }, 0);
    assert_eq!((sized.needs_lds_size, sized.occupancy_panel.unwrap().limiter), (false, Limiter::Lds));
}

#[test]
fn the_distances_on_the_panel_are_exactly_those_that_change_the_occupancy() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..400 {
        let settings = Settings {
            work_group_size: Some(Bounds(64 * random.u32(1..=16), None)),
            ..on(random.choice(["gfx803", "gfx908", "gfx942", "gfx950", "gfx1010", "gfx1100"]).unwrap())
        };
        let at = |[vgprs, sgprs, lds]: [u32; 3]| {
            calculate(
                &Settings { lds_bytes: Some(lds), ..settings.clone() },
                HeldRegisters { vgprs, agprs: 0, sgprs },
            )
            .unwrap()
        };
        let values = [random.u32(1..=256), random.u32(1..=102), random.u32(..=65536) >> random.u32(..6)];
        let panel = at(values);
        let relieved: [u32; 3] =
            std::array::from_fn(|axis| values[axis] - panel.curves[axis].excess.unwrap_or(0));
        assert_eq!(at(relieved).waves, panel.next_waves.unwrap_or(panel.waves), "{panel:?}");
        for (axis, curve) in panel.curves.iter().enumerate().take(3) {
            let with = |mut values: [u32; 3], more: u32| {
                values[axis] += more;
                at(values).waves
            };
            assert!(curve.excess.is_none() || with(relieved, 1) == panel.waves, "{panel:?}");
            assert!(
                curve.headroom.is_none_or(
                    |room| with(values, room) == panel.waves && with(values, room + 1) < panel.waves
                ),
                "{panel:?}"
            );
        }
    }
}
