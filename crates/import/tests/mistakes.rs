//! Typed operands that LLVM would not read as they were meant, and instructions for another processor.

mod support;

use lanescope_import::{Severity, TargetChoice, import};
use lanescope_target::Processor;
use support::read;

/// Asserts that `line`, the second of `text`, gets one error, at `wrong`, that mentions `advice`.
fn assert_located(text: &str, line: &str, wrong: &str, advice: &str) {
    let import = read(text);
    let [found] = &import.diagnostics[..] else { panic!("{line}: {:?}", import.diagnostics) };
    let column = line.rfind(wrong).unwrap() as u32 + 1;
    assert_eq!((found.severity, found.line, found.column), (Severity::Error, 2, column), "{line}");
    assert!(found.message.contains(advice), "{line}: {}", found.message);
    assert!(import.module.functions[0].approximate, "{line}");
}

#[test]
fn a_mistyped_mir_operand_is_located_with_its_fix() {
    let cases = [
        ("S_BRANCH bb.0", "bb.0", "`%bb.0`"),
        ("successors: bb.0", "bb.0", "`%bb.0`"),
        ("S_NOP 0, implicit $0", "$0", "`%0`"),
        ("$3:vgpr_32 = IMPLICIT_DEF", "$3", "`%3`"),
        ("KILL $0.sub1", "$0", "`%0`"),
        ("KILL 0.sub1", "0.sub1", "`%0.sub1`"),
        ("KILL 0:vgpr_32", "0:", "`%0:vgpr_32`"),
        ("KILL vcc", "vcc", "`$vcc`"),
        ("KILL s4", "s4", "`$sgpr4`"),
        ("KILL sub0", "sub0", "`%subreg.sub0`"),
        ("KILL stack.0", "stack", "`%stack.0`"),
        ("KILL -%0", "-", "not counted"),
        ("KILL neg(%0)", "neg", "not counted"),
        ("KILL s[0:1]", "s[", "not counted"),
        ("KILL acc", "acc", "not counted"),
        ("S_BRANCH %bb.exit", "%bb", "no operand"),
        ("KILL 0 :: (load (s32)), implicit %0", "%0", "not counted"),
    ];
    for (line, wrong, advice) in cases {
        assert_located(&format!("bb.0:\n{line}\nS_ENDPGM 0"), line, wrong, advice);
    }
}

#[test]
fn operands_that_are_no_registers_pass() {
    let operands = "-1, 0x10, 1.5e+00, i32 -1, half 0xH3C00, intpred(eq), @f + 4, &memcpy, %stack.0.a, csr_amdgpu, \
                    CustomRegMask($vgpr0,$sgpr1), <mcsymbol a$b>, !7, .id0_VALU_DEP_1";
    let text = format!(
        "bb.0:\nKILL {operands}\nINLINEASM &\"\", sideeffect attdialect, imm, 1, $0:[reguse], $vgpr0
        KILL 0, debug-location !5 :: (load (s32) from %ir.p)"
    );
    assert_eq!(read(&text).diagnostics, []);
}

#[test]
fn a_mistyped_assembly_operand_is_located_with_its_fix() {
    let cases = [
        ("v_add_f32 v0, v1, V2", "V2", "`v2`"),
        ("v_add_f32 v0, v1, $vgpr2", "$", "`v2`"),
        ("s_mov_b64 s[0:1], EXEC", "EXEC", "`exec`"),
        ("v_add_f32 v0, v1, %2", "%2", "no operand"),
        ("v_add_f32 v0, v1, v2.x", "v2", "register"),
        ("v_add_f32 sum, v1, v2", "sum", "result"),
    ];
    for (line, wrong, advice) in cases {
        assert_located(&format!("v_nop\n{line}\ns_endpgm"), line, wrong, advice);
    }
}

#[test]
fn a_semicolon_in_a_block_comment_hides_no_operand() {
    let functions = read("v_add_f32 v0, v1 /* a; b */, v7 # not v9").module.functions;
    let named = functions[0].operand_pool.iter().filter_map(|operand| Some(operand.physical()?.to_string()));
    assert!(named.filter(|name| name.contains("vgpr")).eq(["$vgpr0", "$vgpr1", "$vgpr7"]));
}

fn warned_lines(text: &str, processor: &str) -> Vec<u32> {
    let choice = TargetChoice { processor: Processor::named(processor), ..TargetChoice::default() };
    let diagnostics = import(text.into(), choice).diagnostics;
    diagnostics.iter().filter(|found| found.severity == Severity::Warning).map(|found| found.line).collect()
}

/// llvm-mc 22 rejects the same lines.
#[test]
fn an_instruction_that_the_processor_lacks_is_reported_once() {
    let text = "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, 0
        v_accvgpr_read v0, a0
        v_dual_mul_f32 v0, v1, v2 :: v_dual_mov_b32 v1, v3
        v_mac_f32_e32 v0, v1, v2
        global_load_dword v0, v[0:1], off
        s_endpgm
        again:
        v_mac_f32_e32 v0, v1, v2";
    assert_eq!(warned_lines(text, "gfx908"), [3]);
    assert_eq!(warned_lines(text, "gfx1100"), [1, 2, 4]);
    assert_eq!(warned_lines(text, "fiji"), [1, 2, 3, 5]);
    assert_eq!(warned_lines(text, "gfx940"), []);
    let mir =
        "bb.0:\n%0:areg_128 = V_MFMA_F32_4X4X1F32_e64 0, 0, 0, 0, 0, 0\n%1:vgpr_32 = V_ADDC_U32_e32 0, 0";
    assert_eq!([warned_lines(mir, "gfx900"), warned_lines(mir, "gfx942")], [vec![2], vec![]]);
}
