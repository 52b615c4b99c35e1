use lanescope_analysis::matching::Matching;
use lanescope_ir::{Block, Inst, VReg};

/// What corresponds between two functions. Each pair is before and after, in any order, and no id
/// is in two pairs. What is in no pair was removed or added; pairs that cross were moved.
pub(super) struct Alignment<'a> {
    pub blocks: Vec<(Block, Block)>,
    pub insts: Vec<(Inst, Inst)>,
    /// Physical registers pair with themselves, unless the alignment is inferred.
    pub registers: Vec<(VReg, VReg)>,
    /// The matcher whose guesses the pairs are, if they are. It then compares the operands too,
    /// since the two functions number their registers independently.
    pub matching: Option<&'a Matching>,
}

impl<'a> Alignment<'a> {
    pub fn inferred(matching: &'a Matching) -> Self {
        Self {
            blocks: matching.blocks.iter().map(Into::into).collect(),
            insts: matching.insts.iter().map(Into::into).collect(),
            registers: matching.vregs.iter().map(Into::into).collect(),
            matching: Some(matching),
        }
    }
}
