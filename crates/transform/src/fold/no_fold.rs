//! Why a candidate is left as it is.

use lanescope_ir::RegisterName;
use lanescope_target::PhysReg;
use thiserror::Error;

const REJECTED: &str = "llc 22 folds it into code that its own verifier rejects";

/// Each completes "does not fold: …" or "is not cached: …". A `String` names a register or a part of
/// one, as in `%3.sub1`.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum NoFold {
    #[error("its class is {class}, which leaves the bank to the allocator")]
    EitherBank { class: &'static str },
    #[error("no AGPR class has its size")]
    NoClassOfSize,

    // PHIs
    #[error("its operands are not pairs of a virtual register and a block")]
    MalformedPhi,
    #[error("it is not the size of {class}, the class of its AGPR")]
    ResultSize { class: &'static str },
    #[error("no AGPR class holds {0}")]
    NoClassHolds(String),
    #[error("{input} is {class}, which is no subclass of an earlier input's {earlier}")]
    WiderClass { input: String, class: &'static str, earlier: &'static str },
    #[error("no input is a copy of an AGPR")]
    NoAgprInput,
    #[error("{0} is an AGPR itself, and only a COPY of one counts")]
    InputIsAgpr(RegisterName),
    #[error("{0} reaches its AGPR through two copies, and that shape is turned off")]
    TwoCopiesOff(RegisterName),
    #[error("{input} comes from {agpr}, and a physical AGPR does not count")]
    PhysicalAgpr { input: RegisterName, agpr: PhysReg },
    #[error("{input} comes from {origin}, whose {class} is no AGPR class")]
    FromEitherBank { input: RegisterName, origin: RegisterName, class: &'static str },
    #[error("{input} leaves its AGPR by {opcode}, and only a COPY counts")]
    NotByCopy { input: RegisterName, opcode: Box<str> },
    #[error("llc first forwards the copies behind {input} past the AGPR {origin}")]
    Forwarded { input: RegisterName, origin: RegisterName },
    #[error("{input} is {copies} copies from {origin}, and two is the most")]
    TooManyCopies { input: RegisterName, origin: RegisterName, copies: u32 },
    #[error("the first of two copies behind {input} takes only part of {origin}")]
    FirstCopyIsPartial { input: RegisterName, origin: RegisterName },
    #[error("it reads {0}, part of a copy; llc 22 folds it and silently reads other lanes")]
    PartOfCopy(String),
    #[error("it reads the sub-register {0}; {REJECTED}")]
    SubRegisterInput(String),
    #[error("{input} is a copy of {agpr}, which has no definition; {REJECTED}")]
    UndefinedAgpr { input: String, agpr: String },
    #[error("{0} has no definition; {REJECTED}")]
    UndefinedInput(String),
    #[error("a terminator defines {0}, so no copy can follow it")]
    InputFromTerminator(String),
    #[error("{input} is not the size of {class}")]
    InputSize { input: String, class: &'static str },

    // REG_SEQUENCEs
    #[error("it has no parts")]
    NoParts,
    #[error("a part is not a virtual register")]
    PartNotVirtual,
    #[error("its part {0} does not come from an AGPR")]
    PartNotFromAgpr(String),
    #[error("{agpr} may no longer hold {part}")]
    AgprOverwritten { agpr: PhysReg, part: String },
    #[error("its parts {0} and {1} differ in width")]
    WidthsDiffer(String, String),
    #[error("its parts {0} and {1} differ in bank")]
    BanksDiffer(String, String),
    #[error("it is copied to {copy}, which is {class}")]
    CopiedToOtherBank { copy: RegisterName, class: &'static str },
    #[error("it is copied to a physical register")]
    CopiedToPhysical,
    #[error("{register} has {readers} readers, not one")]
    NotOneReader { register: RegisterName, readers: u32 },
    #[error("{opcode} reads only part of {register}")]
    PartlyRead { opcode: Box<str>, register: RegisterName },
    #[error("{opcode} reads {register} in an operand that does not take both banks")]
    ReaderNeedsVgpr { opcode: Box<str>, register: RegisterName },

    // Loads
    #[error("nothing reads it")]
    Unread,
    #[error("{opcode} cannot write an AGPR")]
    CannotWriteAgpr { opcode: Box<str> },
    #[error("{opcode} reads {register}, and only a COPY or REG_SEQUENCE may")]
    NotOnlyCopied { opcode: Box<str>, register: RegisterName },
    #[error("{0} goes to a physical register")]
    GoesToPhysical(RegisterName),

    // Lanes that gfx908 would cache
    #[error("it has no definition")]
    LaneUndefined,
    #[error("it is not 32 bits wide; llc 22 caches it with code that its own verifier rejects")]
    LaneWidth,
    #[error(
        "its PHI is not the block's last; llc 22 puts code between the PHIs, which its own verifier rejects"
    )]
    LaneAmongPhis,
    #[error("it is no AGPR")]
    LaneNotAgpr,
    #[error("a terminator defines it")]
    LaneFromTerminator,
}
