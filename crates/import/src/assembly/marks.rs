//! What an instruction's modifiers and comment say that its mnemonic does not.

use lanescope_ir::Marks;
use lanescope_target::{OpcodeFlags, has_dpp_control};

pub(super) fn of_modifiers(flags: OpcodeFlags, operands: &str) -> Marks {
    if flags.intersects(OpcodeFlags::VECTOR_MEMORY) && operands.split(' ').any(|word| word == "lds") {
        return Marks::LOADS_TO_LDS;
    }
    // Every DPP control has one of these letters, and no register has.
    let may_have_control = memchr::memchr2(b'_', b'p', operands.as_bytes()).is_some();
    if may_have_control && (has_dpp_control(operands) || operands.contains("dpp8:")) {
        return Marks::DPP;
    }
    Marks::empty()
}

pub(super) fn of_comment(comment: &str) -> Marks {
    let mut marks = Marks::empty();
    marks.set(Marks::SCRATCH_SPILL, comment.contains("Folded"));
    marks.set(Marks::AGPR_SPILL, comment.contains("Reload Reuse"));
    marks.set(Marks::KERNEL_ARGUMENT, comment.contains("kernarg"));
    marks
}

/// For a member of a clause that has no comment of its own.
pub(super) fn of_clause_comment(comment: &str) -> Marks {
    let mut marks = of_comment(comment);
    marks.set(Marks::IN_SPILL_CLAUSE, marks.contains(Marks::SCRATCH_SPILL));
    marks - Marks::SCRATCH_SPILL
}
