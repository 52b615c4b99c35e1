use lanescope_ir::{Block, Inst, VReg};

/// What corresponds between two functions. Each pair is before and after, in any order, and no id
/// is in two pairs. What is in no pair was removed or added; pairs that cross were moved.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Alignment {
    pub blocks: Vec<(Block, Block)>,
    pub insts: Vec<(Inst, Inst)>,
    /// Physical registers pair with themselves, unless the alignment is inferred.
    pub registers: Vec<(VReg, VReg)>,
    /// Whether the pairs are a matcher's guesses. Operands are then compared by these pairs and
    /// not by their text, since the two functions number their registers independently.
    pub inferred: bool,
}
