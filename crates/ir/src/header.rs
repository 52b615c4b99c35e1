use std::sync::Arc;

use lanescope_target::{Launch, PhysReg, Target};
use rustc_hash::FxHashMap;

use crate::Stated;

/// What the input says about a function beside its code.
#[derive(Clone, Debug, Default)]
pub struct Header {
    /// `None` where neither the input nor the user names a processor.
    pub target: Option<(Target, TargetSource)>,
    /// `None` where the input has no embedded IR for the function.
    pub attributes: Option<Attributes>,
    /// With the user's settings over the input's.
    pub launch: Launch,
    /// With the input's over the user's: what allocated code was compiled for.
    pub compiled_launch: Launch,
    /// Set where a file beside the code gives the whole size of its LDS.
    pub lds_is_stated_beside: bool,
    /// Whether `liveins:` lists are complete.
    pub tracks_liveness: bool,
    pub frame: Frame,
    pub info: FunctionInfo,
    pub stated: Stated,
    pub alias_scopes: Arc<AliasScopes>,
}

/// Where the processor came from, most trusted first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetSource {
    User,
    TargetCpu,
    Triple,
    Directive,
    RunLine,
}

/// What an IR function's attributes say, beyond its target and launch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    pub never_recurses: bool,
    /// `optnone`
    pub is_unoptimised: bool,
    pub realigns_stack: bool,
    /// The most loads in a memory clause.
    pub longest_clause: Option<u32>,
}

/// The stack frame, as the header of a `.mir` function gives it. Other forms leave it empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    pub bytes: u32,
    pub alignment: u32,
    /// Tail calls included.
    pub has_calls: bool,
    pub objects: Vec<StackObject>,
}

impl Frame {
    pub fn has_variable_sized_objects(&self) -> bool {
        self.objects.iter().any(|object| object.kind == StackObjectKind::VariableSized)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StackObject {
    /// The number in `%stack.3`.
    pub id: u32,
    pub kind: StackObjectKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StackObjectKind {
    Variable,
    VariableSized,
    SpillSlot,
}

/// What the back end has decided about a `.mir` function so far. Other forms leave it empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FunctionInfo {
    /// The waves that the compiler aims for.
    pub occupancy: Option<u32>,
    /// Whether llc expects memory, rather than arithmetic, to set its speed.
    pub is_memory_bound: bool,
    /// Whether it aligns LDS that is added at launch, which shows that there is some.
    pub aligns_dynamic_lds: bool,
    /// How many registers the hardware fills at launch.
    pub dispatch_sgprs: u32,
    pub dispatch_vgprs: u32,
    pub flat_scratch_init: Argument,
    /// The SGPRs that hold the scratch descriptor, the stack and frame pointers, a copy of the exec
    /// mask, and the target of a long branch.
    pub reserved_sgprs: Vec<PhysReg>,
    /// The VGPRs that are used in all lanes, such as those that hold spilled SGPRs.
    pub whole_wave_vgprs: Vec<PhysReg>,
    pub vgpr_for_agpr_copies: Option<PhysReg>,
}

/// An input that a function may ask the hardware for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Argument {
    #[default]
    Absent,
    /// It is passed, and not among the function's live-ins.
    Unused,
    LiveIn,
}

/// The lists that `!alias.scope !3` and `!noalias !3` name, by number.
pub type AliasScopes = FxHashMap<u32, Vec<AliasScope>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AliasScope {
    pub id: u32,
    /// Scopes say something of each other only within one domain.
    pub domain: u32,
}
