use lanescope_import::{Import, Severity, TargetChoice, import};
use lanescope_ir::{Function, Inst, OperandFlags};
use lanescope_target::{OpcodeFlags, RegFile};

fn read(text: &str) -> Import {
    import(text.into(), TargetChoice::default())
}

fn clean(text: &str) -> Vec<Function> {
    let import = read(text);
    assert_eq!(import.diagnostics, [], "{text}");
    import.module.functions
}

/// `written <- read`, in assembly's names, without EXEC where it is only implied.
fn effects(function: &Function, inst: Inst) -> String {
    let side = |written: bool| {
        let operands = function.operands(inst).iter().filter(|operand| operand.is_def() == written);
        let names = operands.filter_map(|operand| {
            let name = operand.physical()?.to_string().replace("gpr", "").replace('$', "");
            let is_implied = operand.flags.contains(OperandFlags::IMPLICIT) && name == "exec" && !written;
            (!is_implied).then_some(name)
        });
        names.collect::<Vec<_>>().join(" ")
    };
    format!("{} <- {}", side(true), side(false)).trim().into()
}

fn effects_at(text: &str, line: u32) -> String {
    let functions = read(text).module.functions;
    let function = functions.iter().find(|function| function.lines.contains(&line)).unwrap();
    effects(function, function.insts.keys().find(|inst| function.insts[*inst].line == line).unwrap())
}

#[test]
fn each_form_reads_and_writes_what_the_hardware_does() {
    let cases = "
        v_fma_f32 v0, -v1, |s2|, abs(v3)                            => v0 <- v1 s2 v3
        v_fmac_f32_e32 v0, v1, v2                                   => v0 <- v1 v2 v0
        v_pk_fmac_f16 v0, v1, v2                                    => v0 <- v1 v2 v0
        v_mfma_f32_4x4x1f32 a[0:1], v0, v1, 0                       => a0_a1 <- v0 v1
        v_smfmac_f32_16x16x32_f16 a[0:1], v0, v1, v2                => a0_a1 <- v0 v1 v2 a0_a1
        v_wmma_f32_16x16x16_f16 v[0:1], v2, v3, v[4:5]              => v0_v1 <- v2 v3 v4_v5
        v_add_u32_e32 v0, vcc, v1, v2                               => v0 vcc <- v1 v2
        v_add_u32_e32 v0, s1, v2                                    => v0 <- s1 v2
        v_addc_co_u32_e64 v0, s[0:1], v1, v2, s[2:3]                => v0 s0_s1 <- v1 v2 s2_s3
        v_div_scale_f32 v0, null, v1, v1, v2                        => v0 <- v1 v1 v2
        v_div_fmas_f32 v0, v1, v2, v3                               => v0 <- v1 v2 v3 vcc
        v_cmpx_lt_f32_e64 s[0:1], v0, v1                            => s0_s1 exec <- v0 v1
        v_cmpx_lt_f32_e32 s0, v1                                    => exec <- s0 v1
        v_swap_b32 v0, v1                                           => v0 v1 <- v0 v1
        v_writelane_b32 v9, s0, 3                                   => v9 <- s0 v9
        v_dual_mov_b32 v0, s1 :: v_dual_fmac_f32 v1, v2, v3         => v0 v1 <- s1 v2 v3 v1
        v_mov_b32_dpp v0, v1 row_shr:1 row_mask:0xf bank_mask:0xf   => v0 <- v1 v0
        v_mov_b32_dpp v0, v1 row_shr:1 row_mask:0xa bound_ctrl:1    => v0 <- v1 v0
        v_mov_b32_dpp v0, v1 quad_perm:[1,0,3,2] bound_ctrl:1       => v0 <- v1
        v_or_b32_sdwa v0, v1, v2 dst_sel:WORD_1 dst_unused:UNUSED_PAD      => v0 <- v1 v2
        v_or_b32_sdwa v0, v1, v2 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE => v0_hi16 <- v1 v2
        v_or_b32_sdwa v0, v1, v2 dst_sel:BYTE_0 dst_unused:UNUSED_PRESERVE => v0 <- v1 v2 v0
        v_add_f16_e32 v0.h, v1.l, v2.h                              => v0_hi16 <- v1_lo16 v2_hi16
        v_fma_mixlo_f16 v0, v1, v2, v3 op_sel:[1,0,0] op_sel_hi:[1,0,1] => v0_lo16 <- v1_hi16 v2 v3_lo16
        ds_read_u16_d16_hi v0, v1 offset:2                          => v0_hi16 <- v1
        global_load_d16_b16 v0, v1, s[0:1]                          => v0_lo16 <- v1 s0_s1
        global_store_short v[0:1], v2, off                          => <- v0_v1 v2_lo16
        global_atomic_add v[0:1], v2, off                           => <- v0_v1 v2
        global_atomic_add v3, v[0:1], v2, off sc0                   => v3 <- v0_v1 v2
        flat_atomic_add_u32 v3, v[0:1], v2 th:TH_ATOMIC_RETURN      => v3 <- v0_v1 v2
        buffer_atomic_add v0, off, s[0:1], 0                        => <- v0 s0_s1
        buffer_atomic_add v0, off, s[0:1], 0 glc                    => v0 <- s0_s1 v0
        ds_add_rtn_u32 v0, v1, v2                                   => v0 <- v1 v2
        buffer_load_dword v1, s[0:1], 0 offen lds                   => <- v1 s0_s1
        image_sample v0, [v1, v5], s[0:1], s[2:3] dmask:0x1 a16     => v0 <- v1 v5 s0_s1 s2_s3
        image_load v[0:1], v2, s[0:1] dmask:0x1 tfe                 => v0_v1 <- v2 s0_s1 v0_v1
        exp mrt0 v0, v1, off, off done                              => <- v0 v1
        v_interp_p2_f32_e32 v2, v1, attr0.x                         => v2 <- v1 v2 m0
        s_addk_i32 s0, 0x10                                         => s0 scc <- s0
        s_cmpk_eq_i32 s0, 0x10                                      => scc <- s0
        s_cmov_b32 s0, s1                                           => s0 <- s1 s0 scc";
    for (code, expected) in cases.lines().filter_map(|case| case.split_once("=>")) {
        let function = &clean(code)[0];
        assert_eq!(effects(function, function.insts.keys().next().unwrap()), expected.trim(), "{code}");
    }
}

#[test]
fn a_masked_write_keeps_only_what_the_other_lanes_will_read() {
    let text = "v_mov_b32 v1, 0
        v_mov_b32 v2, 0
        s_and_saveexec_b64 s[0:1], vcc
        v_mov_b32 v2, 5
        v_mov_b32 v1, v2
        s_or_b64 exec, exec, s[0:1]
        ds_write_b32 v0, v1
        s_endpgm";
    assert_eq!(effects_at(text, 4), "v2 <-");
    assert_eq!(effects_at(text, 5), "v1 <- v2 v1");
}

#[test]
fn a_value_that_both_arms_write_is_not_live_before_them() {
    let text = "s_and_saveexec_b64 s[0:1], vcc
        s_xor_b64 s[0:1], exec, s[0:1]
        s_cbranch_execz .L1
        v_mov_b32 v1, 1
        .L1:
        s_andn2_saveexec_b64 s[0:1], s[0:1]
        v_mov_b32 v1, 2
        s_or_b64 exec, exec, s[0:1]
        ds_write_b32 v0, v1
        s_endpgm";
    assert_eq!([4, 7].map(|line| effects_at(text, line)), ["v1 <-", "v1 <- v1"]);
    let inputs: Vec<String> =
        clean(text)[0].blocks.values().next().unwrap().live_ins.iter().map(ToString::to_string).collect();
    assert_eq!(inputs, ["$vgpr0"]);
}

#[test]
fn lanes_that_leave_a_loop_early_keep_their_result_through_it() {
    let text = "s_mov_b32 s0, 0
        .L0:
        ds_read_b32 v1, v0
        v_cmp_eq_u32 vcc_lo, 0, v1
        s_or_b32 s0, vcc_lo, s0
        s_and_not1_b32 exec_lo, exec_lo, s0
        s_cbranch_execnz .L0
        s_or_b32 exec_lo, exec_lo, s0
        ds_write_b32 v0, v1
        v_mov_b32 v1, 0
        s_endpgm";
    assert_eq!([1, 3, 10].map(|line| effects_at(text, line)), ["s0 v1 <-", "v1 <- v0 v1", "v1 <-"]);
}

#[test]
fn calls_take_what_the_callee_reads_and_give_what_is_read_after() {
    let text = "double:
        v_add_f32 v0, v1, v1
        s_setpc_b64 s[30:31]
        kernel:
        s_getpc_b64 s[4:5]
        s_add_u32 s4, s4, double@rel32@lo+4
        s_addc_u32 s5, s5, double@rel32@hi+12
        s_swappc_b64 s[30:31], s[4:5]
        v_add_f32 v1, v0, v7
        s_swappc_b64 s[30:31], s[6:7]
        ds_write_b32 v40, v2
        s_endpgm";
    assert_eq!(effects_at(text, 3), "<- s30_s31 v0");
    assert_eq!(effects_at(text, 8), "s30_s31 v0 <- s4_s5 v1");
    assert_eq!(effects_at(text, 10), "s30_s31 v2 <- s6_s7 v0 v1");
    let kernel = &clean(text)[1];
    let calls = kernel.insts.keys().filter(|inst| kernel.is(*inst, OpcodeFlags::CALL));
    assert_eq!(calls.map(|call| kernel.callee(call)).collect::<Vec<_>>(), [Some("double"), None]);
}

#[test]
fn an_indexed_read_takes_in_its_array_and_is_marked_as_a_guess() {
    let text = "v_mov_b32 v4, 0\nv_mov_b32 v5, 0\nv_mov_b32 v6, 0\nv_movrels_b32 v0, v4\nds_write_b32 v1, v0";
    assert_eq!(effects_at(text, 4), "v0 <- v4 m0 v4 v5 v6");
    assert!(read(text).module.functions[0].approximate);
}

#[test]
fn a_shader_runs_off_its_end_with_its_results_but_a_cut_function_is_marked() {
    let shader = ".type ps,@function\nps:\nv_mov_b32 v1, 0\ns_mov_b32 s2, 0\nv_mov_b32 v2, 0\n";
    assert_eq!(effects_at(&format!("{shader}.size ps, 12"), 5), "v2 <- s2 v0 v1");
    assert!(read(shader).module.functions[0].approximate);
}

fn edges(function: &Function) -> Vec<Vec<u32>> {
    function
        .blocks
        .values()
        .map(|block| block.successors.iter().map(|next| next.as_u32()).collect())
        .collect()
}

#[test]
fn a_disassembly_branches_and_calls_by_address() {
    let functions = clean(
        "k.co:\tfile format elf64-amdgpu

Disassembly of section .text:

0000000000001000 <leaf>:
	s_setpc_b64 s[30:31]           // 000000001000: BE801D1E
	s_nop 0                        // 000000001004: BF800000

0000000000001100 <k>:
	s_getpc_b64 s[4:5]             // 000000001100: BE841C00
	s_add_u32 s4, s4, 0xfffffefc   // 000000001104: 8004FF04 FFFFFEFC
	s_swappc_b64 s[30:31], s[4:5]  // 00000000110C: BE9E1E04
	s_cbranch_scc1 65534           // 000000001110: BF85FFFE <k+0xc>
	s_endpgm                       // 000000001114: BF810000
		...",
    );
    assert_eq!(
        functions.iter().map(|function| (&*function.name, function.insts.len())).collect::<Vec<_>>(),
        [("leaf", 1), ("k", 5)]
    );
    assert_eq!(edges(&functions[1]), [vec![1], vec![1, 2], vec![]]);
    assert_eq!(functions[1].callee(functions[1].insts.keys().nth(2).unwrap()), Some("leaf"));
}

#[test]
fn a_long_jump_is_a_branch_and_not_a_call() {
    let functions = clean(
        "s_getpc_b64 s[0:1]
        .Lpost_getpc0:
        s_add_u32 s0, s0, (.LBB0_2-.Lpost_getpc0)&4294967295
        s_addc_u32 s1, s1, (.LBB0_2-.Lpost_getpc0)>>32
        s_setpc_b64 s[0:1]
        .LBB0_1: s_endpgm
        .LBB0_2: s_branch .LBB0_1",
    );
    assert_eq!(edges(&functions[0]), [vec![2], vec![], vec![1]]);
}

#[test]
fn prose_round_a_paste_is_not_code() {
    let functions = clean("v_mov_b32 is slow here:\n\n```asm\nv_mov_b32 v0, v1\ns_endpgm\n```\nAny ideas?");
    assert_eq!((functions.len(), functions[0].insts.len(), functions[0].approximate), (1, 2, false));
}

#[test]
fn what_is_not_understood_is_located_and_marks_the_function() {
    let cases = [
        ("v_mov_b32 v300, v1", Severity::Error, 11),
        ("v_mov_b32 v0, v[base+1]", Severity::Error, 15),
        ("v_add_f32 v0, v1,", Severity::Error, 11),
        ("v_mov_b32 v0", Severity::Error, 1),
        ("v_future_f32 v0, v1", Severity::Warning, 1),
        ("s_cbranch_scc0 .Lelsewhere", Severity::Warning, 1),
        ("MY_MACRO 1, 2", Severity::Warning, 1),
        (".rept 4", Severity::Warning, 1),
    ];
    for (line, severity, column) in cases {
        let import = read(&format!("v_mov_b32 v0, 0\n{line}\ns_endpgm"));
        let found: Vec<_> =
            import.diagnostics.iter().map(|found| (found.severity, found.line, found.column)).collect();
        assert_eq!(found, [(severity, 2, column)], "{line}");
        assert!(import.module.functions[0].approximate, "{line}");
    }
}

#[test]
fn damaged_assembly_never_panics_and_keeps_to_the_register_files() {
    let original = include_str!("../../../tests/fixtures/resources/raytrace.s");
    let lines: Vec<&str> = original.lines().collect();
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..150 {
        let start = random.usize(..lines.len());
        let damage = |line: &&str| match random.u32(..24) {
            0 => line[..random.usize(..=line.len())].to_owned(),
            1 => {
                line.replace(random.alphanumeric(), random.choice(["é", "[", "9999999999", ":", ""]).unwrap())
            }
            2 => random.choice(&lines).unwrap().to_string(),
            _ => line.to_string(),
        };
        let text: Vec<String> = lines[start..].iter().take(300).map(damage).collect();
        let import = read(&text.join("\n"));
        assert!(!import.module.functions.is_empty() || !import.diagnostics.is_empty());
        let mut registers = import
            .module
            .functions
            .iter()
            .flat_map(|function| &function.operand_pool)
            .filter_map(|operand| operand.physical());
        assert!(registers.all(|reg| reg.file() < RegFile::Vgpr || reg.end() <= 256));
    }
}
