//! What is open: documents, the builds that they hold, and the questions that find those among files.

use serde::{Deserialize, Serialize};

/// What a file holds, going by its content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Mir,
    Assembly,
    /// Remarks or metadata: counts without code.
    Report,
    PassLog,
    Link,
    /// Triton's JSON.
    LaunchSettings,
    /// Triton's MLIR, which shows the tile shapes.
    TritonIr,
    LlvmIr,
    /// Python, C++ or OpenCL.
    Source,
    /// Assembly or MIR for another processor.
    HostCode,
    /// ELF, bitcode, or anything else that is no text.
    Binary,
    /// One file in another wrapping, which has to come off first.
    Gzip,
    Xz,
    Utf16,
    /// Several files.
    Tar,
    Zip,
    Empty,
    /// Text of no kind that is known.
    Other,
}

/// Stays the same for as long as its workspace lives, and in links made from it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct BuildId(pub u32);

/// What one compilation gave: a file of code, with what the files beside it say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Build {
    pub id: BuildId,
    /// Of its code, with `/` between the parts.
    pub path: String,
    /// The folder that it is listed under, or its own name if it came alone. Two folders can be compared.
    pub folder: String,
    /// Tells it from the builds that hold the same functions. Empty where there are none.
    pub label: String,
    /// All that it was compiled with, as far as the files show. The label has those that differ.
    pub traits: Vec<Trait>,
    pub launch: StatedLaunch,
    /// Set for one dump of a log.
    pub dump: Option<DumpId>,
}

/// An option or a tile shape, such as `num_warps` and `4`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Trait {
    pub name: String,
    pub value: String,
}

/// What a file beside the code says about its launch. It stands above the code, and below the user's settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct StatedLaunch {
    /// For each work-group, static and dynamic together.
    pub lds_bytes: Option<u32>,
    pub work_group_size: Option<u32>,
    /// Zero says that none was asked for.
    pub waves_per_eu: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct DumpId {
    /// As in [`crate::passes::LogFunction::id`].
    pub function: u32,
    pub pass: u32,
}
