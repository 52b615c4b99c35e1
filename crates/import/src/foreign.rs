//! Names inputs that are not AMDGPU machine code, and says how to get some.

use lanescope_protocol::workspace::Kind;
use lanescope_target::Processor;

/// Why a file of this kind, which starts with `head`, cannot be read as text, if so.
pub fn refusal(kind: Kind, head: &[u8]) -> Option<String> {
    let advice = match kind {
        Kind::Binary if head.starts_with(b"BC") => {
            "this is LLVM bitcode, not MIR; make MIR with: llc -stop-after=machine-scheduler input.bc -o input.mir"
        }
        Kind::Binary if head.starts_with(b"\x7fELF") => {
            "this is a compiled object, not text; disassemble it with llvm-objdump -d"
        }
        Kind::Binary if head.starts_with(b"BZh") => "this file is compressed with bzip2; unpack it first",
        Kind::Binary if head.starts_with(b"\x28\xb5\x2f\xfd") => {
            "this file is compressed with zstd; unpack it first"
        }
        Kind::Binary => "this is a binary file, or UTF-16 without a byte-order mark; save it as UTF-8 text",
        Kind::Gzip => "this file is compressed with gzip; unpack it first, or pipe it in with zcat",
        Kind::Xz => "this file is compressed with xz; unpack it first, or pipe it in with xzcat",
        Kind::Tar | Kind::Zip => "this is an archive; unpack it first",
        Kind::Empty => "the input is empty",
        _ => return None,
    };
    Some(advice.into())
}

/// The same of bytes that were decoded as UTF-8, which replaces some of those in a magic number.
pub(crate) fn refusal_of_text(text: &str) -> Option<String> {
    const DECODED: [(&str, &[u8]); 3] = [
        ("BC\u{fffd}", b"BC\xc0\xde"),
        ("(\u{fffd}/\u{fffd}", b"\x28\xb5\x2f\xfd"),
        ("\x1f\u{fffd}", b"\x1f\x8b"),
    ];
    let restored = DECODED.iter().find(|(decoded, _)| text.starts_with(decoded));
    let head = restored.map_or(text.as_bytes(), |(_, magic)| magic);
    let is_blank = text.trim_start_matches('\u{feff}').trim_start().is_empty();
    refusal(if is_blank { Kind::Empty } else { crate::recognise::kind_of_bytes(head)? }, head)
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
