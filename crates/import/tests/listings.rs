//! Where functions start and what is code, in the listings of disassemblers, debuggers and drivers.

mod support;

use lanescope_ir::{Figure, Function};
use support::read;

/// Each function's name, instruction count and whether it is marked.
fn outline(text: &str) -> String {
    let describe = |function: &Function| {
        format!(
            "{} {}{}",
            function.name,
            function.insts.len(),
            if function.approximate { " marked" } else { "" }
        )
    };
    read(text).module.functions.iter().map(describe).collect::<Vec<_>>().join(", ")
}

fn edges(text: &str) -> String {
    let import = read(text);
    assert_eq!(import.diagnostics, [], "{text}");
    let blocks = import.module.functions[0].blocks.values();
    format!(
        "{:?}",
        blocks
            .map(|block| block.successors.iter().map(|next| next.as_u32()).collect())
            .collect::<Vec<Vec<_>>>()
    )
}

/// Lays out labels and four-byte instructions as llvm-objdump does, from address 0x1000.
fn disassembly(lines: &str) -> String {
    let mut address = 0x1000;
    let print = |line: &str| match line.strip_suffix(':') {
        Some(label) => format!("\n{address:016x} <{label}>:\n"),
        None => {
            address += 4;
            format!("\t{line} // {:012X}: BF800000\n", address - 4)
        }
    };
    lines.split("; ").map(print).collect()
}

#[test]
fn raw_words_among_instructions_mark_the_function_where_they_stand() {
    for words in
        [".long 0xDC5C8000, 0x28040000\n.long 1", ".byte 0, 2", ".fill 2, 4, 0x7e000280", ".Lx: .quad 5"]
    {
        for text in
            [format!("k:\nv_mov_b32 v0, 0\n{words}\ns_endpgm"), format!("k:\nv_mov_b32 v0, 0\n{words}")]
        {
            let import = read(&text);
            assert_eq!(import.diagnostics.iter().map(|found| found.line).collect::<Vec<_>>(), [3], "{text}");
            assert!(import.module.functions[0].approximate, "{text}");
        }
    }
}

#[test]
fn padding_and_data_are_not_code() {
    let text = ".type k,@function\nk:\ns_trap 2\n.fill 63, 4, 0xbf800000\nv_mov_b32 v0, 0
        .pushsection .rodata\n.long 7\n.popsection\ns_endpgm\n.long 0x3f800000
        .section .AMDGPU.config,\"\",@progbits\n.long 47176\n.size k, 8
        .text\ntable:\n.long 1, 2\n.fill 256, 4, 3212836864";
    assert_eq!(outline(text), "k 3");
}

#[test]
fn a_function_of_nothing_but_words_or_macros_is_listed_and_marked() {
    let target = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a\"";
    assert_eq!(outline(&format!("{target}\n.type k,@function\nk:\n.long 1\n.long 2")), "k 1 marked");
    assert_eq!(outline(&format!("{target}\nk:\n.long 1, 0xBF810000\nj:\ns_endpgm")), "k 1 marked, j 1");
    assert_eq!(outline(&format!("{target}\n.macro body\n.endm\n.type k,@function\nk:\nbody")), "k 1 marked");
}

#[test]
fn a_macro_marks_its_caller_however_it_is_named() {
    let cases = [
        (".macro .clear\n.endm", ".clear"),
        (".macro v_add_f32 a\n.endm", "v_add_f32 v0, v1, v2"),
        (".include \"other.inc\"", ".clear"),
        ("#define sum v9", "v_mov_b32 v0, sum"),
    ];
    for (definition, call) in cases {
        assert!(outline(&format!("{definition}\nk:\n{call}\ns_endpgm")).ends_with("marked"), "{call}");
        assert_eq!(outline(&format!("{definition}\nk:\ns_endpgm")), "k 1", "{call}");
    }
}

#[test]
fn a_label_starts_a_function_only_where_control_cannot_arrive() {
    let wait = "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)";
    let padding = ["s_nop 0"; 63].join("; ");
    let cases = [
        ("k:; v_nop; next:; s_endpgm".to_owned(), "k 2"),
        (format!("k:; v_nop; next:; {wait}; s_endpgm"), "k 3"),
        ("k:; s_cbranch_scc0 1; s_endpgm; other:; s_endpgm".into(), "k 3"),
        ("k:; s_branch 1; skipped:; v_nop; s_endpgm".into(), "k 3"),
        ("k:; s_endpgm; j:; s_endpgm".into(), "k 1, j 1"),
        ("k:; s_endpgm; cut:; v_nop".into(), "k 1, cut 1 marked"),
        ("k:; s_branch 65535; j:; s_endpgm".into(), "k 1, j 1"),
        ("k:; s_trap 2; _Z1jv:; s_endpgm".into(), "k 1, _Z1jv 1"),
        (format!("f:; {wait}; v_nop; g:; {wait}; s_setpc_b64 s[30:31]"), "f 2, g 2"),
        (format!("ps:; v_nop; {padding}; vs:; s_endpgm"), "ps 1, vs 1"),
    ];
    for (lines, expected) in cases {
        assert_eq!(outline(&disassembly(&lines)), expected, "{lines}");
    }
}

#[test]
fn offsets_of_64_bits_resolve_within_their_own_object() {
    let callee = |name: &str, offset: &str| {
        let lines = format!(
            "{name}:; s_set_pc_i64 s[30:31]; k:; s_get_pc_i64 s[0:1]; s_add_nc_u64 s[0:1], s[0:1], {offset}; \
             s_swap_pc_i64 s[30:31], s[0:1]; s_endpgm"
        );
        format!("k.so:\tfile format elf64-amdgpu\n{}", disassembly(&lines))
    };
    let text =
        [callee("a", "0xfffffffffffffff8"), callee("b", "-8"), callee("c", "lit64(0xfffffffffffffff8)")];
    let functions = read(&text.concat()).module.functions;
    let callees =
        functions.iter().flat_map(|function| function.insts.keys().filter_map(|inst| function.callee(inst)));
    assert!(callees.filter(|name| name.len() == 1).eq(["a", "b", "c"]));
}

#[test]
fn a_relative_long_jump_is_a_branch_and_a_computed_one_is_marked() {
    let compiled = "s_add_pc_i64 .LBB0_2-.Lpost_addpc0\n.Lpost_addpc0:\ns_endpgm\n.LBB0_2:\ns_endpgm";
    let listed =
        "s_add_pc_i64 lit64(0x4) // 00: BE804BFE\ns_endpgm // 0C: BFB00000\ns_endpgm // 10: BFB00000";
    assert_eq!([compiled, listed].map(edges), ["[[2], [], []]"; 2]);
    let computed = "k:; s_getpc_b64 s[0:1]; s_add_u32 s0, s0, s9; s_setpc_b64 s[0:1]; s_endpgm";
    assert_eq!(outline(&disassembly(computed)), "k 4 marked");
}

#[test]
fn a_loop_is_the_same_under_each_tools_columns() {
    let listings = [
        "Dump of assembler code for function k<int>::run(int):\nk.hip:\n3\t  for (;;) {
         0x7f00 <+0>:\tv_nop\n=> 0x7f04 <+4>:\ts_cbranch_scc1 65534  # 0x7f00 <k<int>::run(int)>
         0x7f08 <+8>:\t00 00 81 bf\ts_endpgm\nEnd of assembler dump.",
        "(gdb) x/3i $pc\n=> 0x7f00 <k>:\tv_nop\n0x7f04 <k+4>:\ts_cbranch_scc1 -2\n0x7f08 <k+8>:\ts_endpgm",
        "/*000000000100*/ v_nop\n/*000000000104*/ s_cbranch_scc1 65534\n/*000000000108*/ s_endpgm",
        ".L0_0:\n/*7e000000         */ v_nop\n/*bf85fffe*/ s_cbranch_scc1 .L0_0\n/*bf810000*/ /* end */ s_endpgm",
        " Line | Rn  |     | Instruction\n--------
            1 |   1 | :   | label_basic_block_1: s_delay_alu instid0(VALU_DEP_1) | instid1(VALU_DEP_2)
            2 |   1 | :   | s_cbranch_scc1 label_basic_block_1\n3 |   0 |     | s_endpgm",
        ".loop:\nv_nop\ns_cbranch_scc1 .loop\ns_endpgm",
    ];
    for listing in listings {
        assert_eq!(edges(listing), "[[0, 1], []]", "{listing}");
    }
    assert_eq!(outline(listings[0]), "k<int>::run(int) 3");
    assert_eq!(outline(listings[1]), "k 3");
}

#[test]
fn a_jump_in_the_addresses_marks_the_function() {
    assert_eq!(outline("0x7f00 <+0>:\tv_nop\n0x7f80 <+128>:\ts_endpgm"), "unnamed 2 marked");
}

#[test]
fn rgas_summary_gives_the_count() {
    for summary in ["VGPRs allocated by HW:  32 (21 requested)", "# VGPR allocated:  21"] {
        let import = read(&format!("1 | 0 | | s_endpgm\n\nMaximum # VGPR used   9, {summary}"));
        assert_eq!(import.module.functions[0].header.stated.get(Figure::Vgprs), Some(21));
    }
}

/// Each shader's name, VGPRs, LDS and scratch for a lane.
fn shaders(log: &str) -> Vec<String> {
    let describe = |function: &Function| {
        let figures = [Figure::Vgprs, Figure::LdsBytes, Figure::ScratchBytes];
        format!(
            "{} {:?}",
            function.name,
            figures.map(|figure| function.header.stated.get(figure).unwrap_or(0))
        )
    };
    read(log).module.functions.iter().map(describe).collect()
}

#[test]
fn the_parts_of_a_radeonsi_shader_are_one_function_with_labels_of_their_own() {
    let log = "SHADER KEY\n  part.ps.epilog.last_cbuf = 0\n\nPixel Shader:\nShader main disassembly:\nmain:\nBB0_0:
        v_cmp_eq_u32 vcc, 0, v0 ; 7D940080\ns_cbranch_vccz BB0_0 ; BF86FFFE
        Shader epilog disassembly:\nps_epilog:\nBB0_0:\ns_endpgm ; BF810000
        *** SHADER CONFIG ***\nSPI_PS_INPUT_ENA  = 0x0020\n*** SHADER STATS ***\nSGPRS: 8\nVGPRS: 24\nSpilled VGPRs: 3
        Private memory VGPRs: 0\nLDS: 2 blocks\nScratch: 1024 bytes per wave\nMax Waves: 8\n********************";
    assert_eq!(edges(log), "[[0, 1], []]");
    assert_eq!(shaders(log), ["Pixel Shader [24, 1024, 16]"]);
}

#[test]
fn radv_statistics_find_their_stage_and_acos_ir_is_not_code() {
    let stage = |stage: &str, name: &str, title: &str| {
        format!(
            "shader: MESA_SHADER_{stage}\nname: {name}\nAfter RA:\nBB0\n v1: %3:v[9] = v_mov_b32 0\ns_endpgm\n
            {title}\ndisasm:\nBB0:\ns_nop 1 ; bf800001\n(then repeated 2 times)\ns_endpgm ; bf810000\n"
        )
    };
    let statistics = |title: &str, vgprs: u32| {
        format!(
            "{title}:\n*** SHADER STATS ***\nDriver pipeline hash: 1\nSGPRs: 108\nVGPRs: {vgprs}\nLDS size: 64
            Pre-Sched VGPRs: 99\n********************\n"
        )
    };
    let log = stage("VERTEX", "v", "Vertex Shader as VS")
        + &stage("FRAGMENT", "f", "Pixel Shader")
        + &statistics("Vertex Shader as VS", 8)
        + &statistics("Pixel Shader", 16)
        + &statistics("Compute Shader", 24);
    assert_eq!(outline(&log), "v 2, f 2, Compute Shader 0");
    assert_eq!(shaders(&log), ["v [8, 64, 0]", "f [16, 64, 0]", "Compute Shader [24, 64, 0]"]);
}

#[test]
fn statistics_are_read_alone_and_a_guessed_wave_size_is_marked() {
    let log =
        "a.shader_test - Shader Stats: SGPRS: 16 VGPRS: 8 Code Size: 212 LDS: 2 Scratch: 2048 Max Waves: 10 \
               Spilled SGPRs: 0 Spilled VGPRs: 5 PrivMem VGPRs: 77 (CS, W32)
               debug: Shader Stats: SGPRS: 16 VGPRS: 4 Code Size: 56 LDS: 1024 Scratch: 0 (VS, W64)";
    assert_eq!(shaders(log), ["a.shader_test [8, 1024, 64]", "VS [4, 1024, 0]"]);
    assert_eq!(read(log).module.functions[0].header.stated.get(Figure::VgprSpills), Some(5));
    assert_eq!(
        outline("SGPRS: 8\nVGPRS: 24\nScratch: 1024 bytes per wave\nSGPRS: 8"),
        "unnamed 0 marked, unnamed_2 0"
    );
}
