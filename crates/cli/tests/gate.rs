//! What `check` must fail, and what it must let through. Compiled fixtures are the output of llc and
//! clang 22, and the baselines are those of release 0.1.

mod common;

use common::Folder;
use serde_json::Value;

macro_rules! fixture {
    ($name:literal) => {
        ($name, include_str!(concat!("../../../tests/fixtures/gate/", $name)))
    };
}

/// MIR in which `tuples` registers of a class are live at once.
fn live_tuples(tuples: u32, class: &str) -> String {
    let defs: String = (0..tuples).map(|id| format!("    S_NOP 0, implicit-def %{id}:{class}\n")).collect();
    let uses: String = (0..tuples).map(|id| format!(", implicit %{id}")).collect();
    format!(
        "# RUN: llc -mtriple=amdgcn -mcpu=gfx1030\nname: k\nbody: |\n  bb.0:\n{defs}    S_ENDPGM 0{uses}\n"
    )
}

fn remarks(vgprs: u32, dynamic_stack: &str) -> String {
    let lines = [
        "Function Name: k".to_owned(),
        "    TotalSGPRs: 16".into(),
        format!("    VGPRs: {vgprs}"),
        "    ScratchSize [bytes/lane]: 0".into(),
        format!("    Dynamic Stack: {dynamic_stack}"),
        "    LDS Size [bytes/block]: 0".into(),
    ];
    lines.map(|line| format!("remark: k.cl:1:1: {line}\n")).concat()
}

fn save_baseline(folder: &Folder, words: &str) {
    folder.write("base.json", folder.run(&format!("check {words} --format json")).1);
}

fn resources(folder: &Folder, words: &str) -> Value {
    let (status, output) = folder.run(&format!("resources {words} --format json"));
    assert_eq!(status, 0, "{output}");
    serde_json::from_str::<Value>(&output).unwrap()["functions"][0].take()
}

#[test]
fn an_occupancy_that_rests_on_an_unknown_fails() {
    let no_masks = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"\nk:\n  v_mov_b32 v0, 0\n  s_endpgm\n";
    let folder = Folder::with(&[
        fixture!("dynamic-lds.s"),
        fixture!("static-and-dynamic-lds.s"),
        ("plain.s", no_masks),
    ]);
    folder.expect(
        "check dynamic-lds.s --min-occupancy 8",
        1,
        "waves cannot be checked: the input does not give",
    );
    folder.expect("check dynamic-lds.s --min-occupancy 8 --lds 1024", 0, "Passed");
    folder.expect("check dynamic-lds.s --max-vgprs 64", 0, "Passed");
    folder.expect("check static-and-dynamic-lds.s --min-occupancy 1 --function both", 1, "give --lds");
    folder.expect("check static-and-dynamic-lds.s --min-occupancy 1 --function fixed_only", 0, "Passed");
    folder.expect("check plain.s --min-occupancy 1", 1, "give --wave-size");
    folder.expect("check plain.s --min-occupancy 1 --wave-size 64", 0, "Passed");

    save_baseline(&folder, "dynamic-lds.s");
    folder.expect("check dynamic-lds.s --baseline base.json", 0, "Passed");
    save_baseline(&folder, "dynamic-lds.s --lds 1024");
    folder.expect("check dynamic-lds.s --baseline base.json", 1, "unlike in the baseline");
}

#[test]
fn pressure_past_the_allocators_limit_counts_in_full() {
    let folder =
        Folder::with(&[("v.mir", &live_tuples(9, "vreg_1024")), ("s.mir", &live_tuples(8, "sgpr_512"))]);
    folder.expect("check v.mir --max-vgprs 256", 1, "288 vector registers, over the limit of 256");
    folder.expect("check v.mir --max-vgprs 288", 0, "Passed");
    folder.expect("check s.mir --max-sgprs 120", 1, "over the limit of 120");
    save_baseline(&folder, "v.mir s.mir");
    folder.expect("check v.mir s.mir --baseline base.json", 0, "Passed");
    folder.write("v.mir", live_tuples(16, "vreg_1024"));
    folder.expect("check v.mir --baseline base.json --tolerance 999", 1, "512 vector registers, up from 288");
    folder.write("s.mir", live_tuples(9, "sgpr_512"));
    folder.expect("check s.mir --baseline base.json", 1, "SGPRs, up from");
}

#[test]
fn a_stack_that_is_or_becomes_dynamic_fails() {
    let folder = Folder::with(&[fixture!("indirect-call.s"), ("k.txt", &remarks(8, "False"))]);
    folder.expect("check indirect-call.s --max-scratch 4096", 1, "its stack is dynamic");
    save_baseline(&folder, "k.txt");
    folder.write("k.txt", remarks(8, "True"));
    folder.expect("check k.txt --baseline base.json", 1, "unlike in the baseline, its stack is dynamic");
    save_baseline(&folder, "k.txt");
    folder.expect("check k.txt --baseline base.json", 0, "Passed");
}

#[test]
fn a_new_build_in_a_kept_cache_is_held_to_its_namesake() {
    let folder = Folder::with(&[("cache/A/k.s", &remarks(64, "False"))]);
    save_baseline(&folder, "cache --cpu gfx942");
    folder.write("cache/B/k.s", remarks(60, "False"));
    folder.expect("check cache --cpu gfx942 --baseline base.json", 0, "Passed: 2");
    folder.write("cache/C/k.s", remarks(200, "False"));
    folder.expect(
        "check cache --cpu gfx942 --baseline base.json",
        1,
        "cache/C/k.s:1: error: k: 2 waves, down from 8",
    );
}

#[test]
fn a_helper_has_no_occupancy_and_brings_no_recursion() {
    let (name, text) = fixture!("helper.s");
    let loop_body = "v_add_f32 v0, v1, v200\n";
    let folder = Folder::with(&[(name, text), ("piece.s", loop_body)]);
    let (status, output) = folder.run("check helper.s --min-occupancy 11");
    assert!(status == 1 && output.contains("error: caller") && !output.contains("helper:"), "{output}");
    folder.expect("check helper.s --max-scratch 0 --function caller", 0, "Passed");
    // Nothing shows that a piece of code is not a kernel's.
    folder.expect("check piece.s --cpu gfx942 --min-occupancy 4", 1, "below the minimum");

    folder.write("self.s", "f:\n  s_getpc_b64 s[4:5]\n  s_add_u32 s4, s4, f@rel32@lo+4\n  s_addc_u32 s5, s5, f@rel32@hi+12\n  s_swappc_b64 s[30:31], s[4:5]\n  s_setpc_b64 s[30:31]\n");
    assert_eq!(resources(&folder, "self.s --cpu gfx908")["flags"]["recursion"], true);
}

#[test]
fn code_that_overruns_its_descriptor_fails() {
    let (name, text) = fixture!("overrun.s");
    let banks = fixture!("descriptor-total.s").1;
    let folder = Folder::with(&[
        (name, text),
        ("fits.s", &text.replace("next_free_vgpr 16", "next_free_vgpr 48")),
        ("sgprs.s", &text.replace("next_free_vgpr 16", "next_free_vgpr 48").replace("s[4:5]", "s[40:41]")),
        ("vgprs.s", &banks.replace("v1", "v64")),
        ("agprs.s", &banks.replace("a0", "a64")),
    ]);
    folder.expect("check overrun.s", 1, "the code names v47, but its descriptor gives only 16 (line 17)");
    folder.expect("explain overrun.s", 0, "The code names v47");
    folder.expect("check fits.s --max-vgprs 48", 0, "Passed");
    folder.expect("check sgprs.s", 1, "the code names s41");
    folder.expect("check vgprs.s", 1, "the code names v64, but its descriptor gives only 64");
    folder.expect("check agprs.s", 1, "the code names a64, but its descriptor gives only 64");
}

#[test]
fn the_descriptor_rules_the_figures() {
    let files = [
        fixture!("descriptor.s"),
        fixture!("descriptor-total.s"),
        fixture!("accum-offset.s"),
        fixture!("kernel-code.s"),
    ];
    let folder = Folder::with(&files);
    let figures = |words: &str| {
        let function = resources(&folder, words);
        ["vgprs", "agprs", "total_vgprs", "allocated_vgprs", "occupancy"]
            .map(|key| function[key].as_u64().unwrap())
    };
    assert_eq!(figures("descriptor.s"), [72, 128, 200, 200, 2]);
    assert_eq!(figures("descriptor-total.s"), [64, 64, 128, 128, 4]);
    assert_eq!(figures("accum-offset.s"), [256, 256, 512, 512, 1]);
    assert_eq!(figures("kernel-code.s --cpu gfx906"), [100, 0, 100, 100, 2]);
    // The low six bits count blocks of four, less one.
    let word = files[3].1.replace("workitem_vgpr_count = 100", "compute_pgm_resource_registers = 0x5f");
    folder.write("word.s", word);
    assert_eq!(figures("word.s --cpu gfx906"), [128, 0, 128, 128, 2]);
    folder.expect("explain descriptor.s", 0, "asks for 200 vector registers (line 7), and line 24 says 72");
    folder.expect("check descriptor.s --max-vgprs 128", 1, "200 vector registers");

    // Two work-groups of four waves fit in 64 KB.
    let lds = files[2].1.replace("512", "8").replace("offset 256", "offset 4").replace("v[4:7]", "v[0:3]");
    let lds = lds
        .replace("v[4:5], v[6:7]", "v[0:1], v[2:3]")
        .replace("amdhsa_group_segment_fixed_size 0", "amdhsa_group_segment_fixed_size 32768");
    folder.write("lds.s", lds);
    assert_eq!(figures("lds.s"), [4, 4, 8, 8, 2]);
    folder.expect("resources lds.s", 0, "asks for 32768 bytes of LDS");
}

#[test]
fn llcs_padding_is_not_held_against_a_kernel() {
    let (name, text) = fixture!("padded.s");
    let folder = Folder::with(&[
        (name, text),
        ("edited.s", &text.replace("next_free_vgpr 169", "next_free_vgpr 200")),
    ]);
    assert_eq!(resources(&folder, name)["allocated_vgprs"], 176);
    folder.expect("check padded.s --max-vgprs 64", 0, "Passed");
    folder.expect("check edited.s --max-vgprs 64", 1, "200 vector registers");
}

#[test]
fn a_released_baseline_passes_the_same_files_and_catches_a_worse_one() {
    let folder = Folder::with(&[
        fixture!("descriptor.s"),
        fixture!("descriptor-total.s"),
        fixture!("accum-offset.s"),
        fixture!("indirect-call.s"),
        fixture!("dynamic-lds.s"),
        fixture!("helper.s"),
        fixture!("padded.s"),
        fixture!("kernel-code.s"),
        fixture!("baseline-0.1.json"),
        fixture!("baseline-0.1-kernel-code.json"),
    ]);
    let files =
        "descriptor.s descriptor-total.s accum-offset.s indirect-call.s dynamic-lds.s helper.s padded.s";
    folder.expect(&format!("check {files} --baseline baseline-0.1.json"), 0, "Passed: 9");
    folder.expect("check kernel-code.s --cpu gfx906 --baseline baseline-0.1-kernel-code.json", 0, "Passed");
    folder.write("descriptor.s", fixture!("descriptor.s").1.replace(".vgpr_count: 72", ".vgpr_count: 80"));
    folder.expect("check descriptor.s --baseline baseline-0.1.json", 1, "up from 72");
}

/// A kernel for gfx906 with some code, some lines of a descriptor, and whatever follows.
fn kernel(code: &str, descriptor: &str, rest: &str) -> String {
    format!(
        ".amdgcn_target \"amdgcn-amd-amdhsa--gfx906\"\n.type k,@function\nk:\n{code}\n  s_endpgm\n.size k, .-k\n\
         .amdhsa_kernel k\n{descriptor}\n.amdhsa_next_free_sgpr 16\n.end_amdhsa_kernel\n{rest}"
    )
}

#[test]
fn a_descriptor_is_read_as_the_assembler_reads_it() {
    let metadata =
        "amdhsa.kernels:\n  - .name: k\n    .group_segment_fixed_size: 65536\n    .vgpr_count: 2\n";
    let call = "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, f@rel32@lo+4\ns_addc_u32 s5, s5, f@rel32@hi+12\ns_swappc_b64 s[30:31], s[4:5]";
    let callee = ".type f,@function\nf:\n  v_mov_b32 v199, 0\n  s_setpc_b64 s[30:31]\n";
    let with_lds = ".amdhsa_next_free_vgpr 8\n.amdhsa_group_segment_fixed_size 65536";
    let folder = Folder::with(&[
        ("comment.s", &kernel("", ".amdhsa_next_free_vgpr 8 /* base */ + 192", "")),
        ("capitals.s", &kernel("N = 8\n.SET N, 200", ".amdhsa_next_free_vgpr N", "")),
        (
            "floor.s",
            &kernel("", ".amdhsa_next_free_vgpr max(totalnumvgprs(k.num_agpr, k.num_vgpr), 1, 200)", ""),
        ),
        // 129 is what llc pads to for one wave, but no compiler wrote this.
        ("unpadded.s", &kernel("", ".amdhsa_next_free_vgpr 129", metadata)),
        ("callee.s", &kernel(call, ".amdhsa_next_free_vgpr 8", callee)),
        ("lds.s", &kernel("", with_lds, "")),
        (
            "offset.s",
            &fixture!("descriptor-total.s")
                .1
                .replace("v1", "v64")
                .replace("a0", "v2")
                .replace("v_accvgpr_write_b32", "v_mov_b32"),
        ),
    ]);
    for file in ["comment.s", "capitals.s", "floor.s"] {
        folder.expect(&format!("check {file} --max-vgprs 199"), 1, "200 vector registers");
    }
    folder.expect("check unpadded.s --max-vgprs 128", 1, "129 vector registers");
    assert_eq!(resources(&folder, "unpadded.s")["lds_bytes"], 0);
    folder.expect("check callee.s", 1, "a callee names v199, but its descriptor gives only 8");
    folder.expect("check offset.s", 1, "the code names v64, but its descriptor gives only 64");
    // One group fits, and it has from 1 to 16 waves.
    folder.expect("check lds.s --min-occupancy 2", 1, "give --work-group-size");
    folder.expect("check lds.s --min-occupancy 2 --work-group-size 512", 0, "Passed");
}

#[test]
fn a_disassembled_descriptor_is_in_whole_granules() {
    let listing = "Disassembly of section .rodata:\n\n.amdhsa_kernel k\n\t.amdhsa_accum_offset 4\n\
        \t.amdhsa_next_free_vgpr 8\n\t.amdhsa_reserve_vcc 0\n\t.amdhsa_next_free_sgpr 80\n.end_amdhsa_kernel\n\n";
    let code = "Disassembly of section .text:\n\n0000000000001000 <k>:\n\
        \tv_mov_b32_e32 v2, s70 // 000000001000: 7E040246\n\ts_endpgm // 000000001004: BF810000\n";
    let folder = Folder::with(&[("all.dis", &format!("{listing}{code}")), ("code.dis", code)]);
    folder.expect("check all.dis --cpu gfx942 --min-occupancy 8 --max-sgprs 80 --max-agprs 0", 0, "Passed");
    folder.expect("check code.dis --cpu gfx942", 0, "note: Without the kernel descriptor");
}

#[test]
fn a_released_baseline_sees_a_descriptor_grow_and_trusts_what_it_trusted() {
    let (name, text) = fixture!("accum-offset.s");
    let folder =
        Folder::with(&[fixture!("baseline-0.1.json"), (name, &text.replace("s_nop 7", ".long 0x7e000280"))]);
    folder.expect("check accum-offset.s --baseline baseline-0.1.json", 0, "The baseline is from release 0.1");
    folder.expect("check accum-offset.s --max-vgprs 512", 1, "(line 13: raw words are not decoded");
    folder.write(
        "descriptor.s",
        fixture!("descriptor.s").1.replace("next_free_vgpr 200", "next_free_vgpr 264"),
    );
    folder.expect("check descriptor.s --baseline baseline-0.1.json", 1, "1 wave, down from 2");
}

#[test]
fn a_name_in_a_quote_of_the_source_leaves_both_kernels_in_doubt() {
    let figures = |vgprs| {
        remarks(vgprs, "False").split_once('\n').unwrap().1.replace("remark: k.cl:1:1:", "k.cl:1:1: remark:")
    };
    let names =
        "k.cl:1:1: remark: Function Name: small\n    1 | kernel void sm:1:1: remark: Function Name: large\n";
    let folder = Folder::with(&[("make.log", &format!("{names}{}{}", figures(200), figures(8)))]);
    folder.expect("check make.log --function small --max-vgprs 100", 1, "was not understood");
}

#[cfg(unix)]
#[test]
fn a_pipe_in_a_folder_is_passed_over() {
    let folder = Folder::with(&[("out/k.s", &remarks(8, "False"))]);
    let made = std::process::Command::new("mkfifo").arg(folder.path().join("out/pipe.s")).status();
    assert!(made.unwrap().success());
    folder.expect("check out", 0, "Passed: 1 function");
}

#[test]
fn advice_keeps_the_programs_meaning() {
    let folder = Folder::with(&[fixture!("convergent.mir"), fixture!("issue-later.s")]);
    let advice = |file: &str| folder.run(&format!("explain {file}")).1;
    assert!(advice("convergent.mir").contains("Peak") && !advice("convergent.mir").contains("Recompute"));
    let idle = "S_NOP 0\n".repeat(40);
    let sum = |between: &str| {
        format!(
            "%0:vgpr_32 = COPY $vgpr0\n%1:vgpr_32 = V_ADD_F32_e32 1, %0, implicit $mode, implicit $exec\n{between}\n{idle}\
             %2:vreg_128 = IMPLICIT_DEF\nS_NOP 0, implicit %2\n{idle}S_ENDPGM 0, implicit %1, implicit %0\n"
        )
    };
    folder.write("same.mir", sum(""));
    folder.write("mode.mir", sum("S_SETREG_IMM32_B32 3, 2049, implicit-def $mode, implicit $mode"));
    assert!(advice("same.mir").contains("Recompute") && !advice("mode.mir").contains("Recompute"));
    // The first two loads overwrite their own addresses, so delaying them frees nothing.
    let later = advice("issue-later.s");
    assert!(later.contains("Peak") && !later.contains("Issue 2") && !later.contains("Issue 3"), "{later}");
}
