//! Names inputs that are not AMDGPU machine code, and says how to get some.

use lanescope_target::Processor;

/// Why an input that starts with this text is not read at all, if so.
pub fn refusal(text: &str) -> Option<String> {
    let advice = if text.starts_with("BC\u{fffd}") {
        "this is LLVM bitcode, not MIR; make MIR with: llc -stop-after=machine-scheduler input.bc -o input.mir"
    } else if text.starts_with("\x7fELF") {
        "this is a compiled object, not text; disassemble it with llvm-objdump -d"
    } else if text.starts_with("\x1f\u{fffd}") {
        "this file is compressed with gzip; unpack it first, or pipe it in with zcat"
    } else if memchr::memchr(0, &text.as_bytes()[..text.len().min(4096)]).is_some() {
        "this is a binary file, or UTF-16 without a byte-order mark; save it as UTF-8 text"
    } else if text.trim_start_matches('\u{feff}').trim_start().is_empty() {
        "the input is empty"
    } else {
        return None;
    };
    Some(advice.into())
}

pub(crate) fn llvm_ir_message(triple: Option<&str>, processor: Option<Processor>) -> String {
    let triple = if triple.is_some_and(is_amdgcn) { "" } else { " -mtriple=amdgcn-amd-amdhsa" };
    let (cpu, caveat) =
        processor.map_or(("gfx942", " (set -mcpu to your processor)"), |known| (known.name(), ""));
    format!(
        "this is LLVM IR, which has no registers yet; make MIR{caveat} with: \
         llc{triple} -mcpu={cpu} -stop-after=machine-scheduler input.ll -o input.mir"
    )
}

pub(crate) fn other_target_message(back_end: &str) -> String {
    format!("this is MIR for {back_end}; Lanescope reads only amdgcn code")
}

pub(crate) fn is_amdgcn(triple: &str) -> bool {
    triple.starts_with("amdgcn") || triple.starts_with("amdgpu")
}

/// The back end that a register or class name gives away.
pub(crate) fn back_end_of_register(name: &str) -> Option<&'static str> {
    const SIGNS: [(&str, &str); 7] = [
        (
            "X86",
            "gr fr vr vk $eax $ebx $ecx $edx $esi $edi $rax $rbx $rcx $rdx $rsi $rdi $rsp $rbp $rip $eflags $xmm $ymm $al",
        ),
        ("AArch64", "gpr32 gpr64 gpr64common gpr32all gpr64all gpr64sp fpr128 zpr $w $wzr $xzr $nzcv"),
        ("ARM", "rgpr tgpr gprnopc dpr spr $cpsr"),
        ("R600", "r600_reg $t0_x $t1_x $t0_y"),
        ("NVPTX", "b int32regs int64regs float32regs int1regs"),
        ("PowerPC", "gprc g8rc f8rc crrc vrrc"),
        ("another target", "gpr fpr $x $r $d $q $s $f $v $lr $sp"),
    ];
    let stem = name.trim_end_matches(|digit: char| digit.is_ascii_digit());
    let listed = |signs: &str| signs.split(' ').any(|sign| sign == name || sign == stem);
    SIGNS.iter().find(|(_, signs)| listed(signs)).map(|(back_end, _)| *back_end)
}
