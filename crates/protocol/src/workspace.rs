//! What is open: documents, the builds that they hold, and the questions that find those among files.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::source::{LineVariable, file_name};

/// In a folder or an archive.
pub const MOST_FILES: usize = 100_000;
/// An archive could hold itself.
pub const MOST_WRAPPINGS: u32 = 3;
pub const MOST_INFLATED_BYTES: u64 = 2 << 30;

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

impl Kind {
    /// Whether it holds AMDGPU functions, or figures of them.
    pub fn is_code(self) -> bool {
        matches!(self, Self::Mir | Self::Assembly | Self::Report)
    }

    /// Whether [`Unpack`] takes it.
    pub fn is_packed(self) -> bool {
        matches!(self, Self::Gzip | Self::Xz | Self::Tar | Self::Zip)
    }
}

/// Looks at the start of each file of the request. File `i` has path `i`, with `/` between its parts.
#[derive(Debug, Serialize, Deserialize)]
pub struct Inspect {
    pub paths: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inspected {
    pub path: String,
    pub kind: Kind,
    pub size: u64,
    /// Why it cannot be opened as text: it is unreadable, binary, empty or too large.
    pub refusal: Option<Error>,
    /// Set for ELF, bitcode and offload bundles.
    pub is_compiled: bool,
    /// Set for the likes of `kernel.s.gz`.
    pub is_compressed_code: bool,
    /// What launch settings say.
    pub launch: StatedLaunch,
    /// What launch settings or Triton IR say.
    pub traits: Vec<Trait>,
    pub variables: Vec<LineVariable>,
    /// Hashes of the names of the functions that its start shows.
    pub functions: Vec<u64>,
}

impl Inspected {
    /// Whether a wrapping is to come off. An archive that only lies in a folder may be anything, and of any size.
    pub fn is_wrapped(&self, is_named: bool) -> bool {
        self.kind == Kind::Utf16 || self.is_compressed_code || (is_named && self.kind.is_packed())
    }
}

/// Takes one layer off file 0, attaches each member, and answers with their paths.
#[derive(Debug, Serialize, Deserialize)]
pub struct Unpack {
    pub path: String,
    pub kind: Kind,
}

/// Whether file 0 has anything to analyse, be it only a few lines quoted among prose.
#[derive(Debug, Serialize, Deserialize)]
pub struct HasFunctions;

/// Finds the builds among files.
#[derive(Debug, Serialize, Deserialize)]
pub struct Assemble {
    pub files: Vec<Inspected>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Catalogue {
    /// In path order, with ids from 0.
    pub builds: Vec<Build>,
    /// The paths of pass logs.
    pub logs: Vec<String>,
    /// The paths of source files.
    pub sources: Vec<String>,
    /// One sentence on the files that were of no use.
    pub passed_over: Option<String>,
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
    pub variables: Vec<LineVariable>,
    /// Set for one dump of a log.
    pub dump: Option<DumpId>,
}

impl Build {
    /// That of a file with nothing beside it.
    pub fn alone(name: &str) -> Self {
        Self { path: name.into(), folder: name.into(), ..Self::default() }
    }

    /// Empty for a file that came alone.
    pub fn path_in_folder(&self) -> &str {
        let name = file_name(&self.folder);
        let mut rest = self.path.as_str();
        while let Some((part, below)) = rest.split_once('/') {
            if part == name {
                return below;
            }
            rest = below;
        }
        ""
    }

    /// What to call it among others: its label, after its folder where that may be needed.
    pub fn title(&self, with_folder: bool) -> String {
        let file = file_name(&self.path);
        if self.dump.is_some() && !self.label.is_empty() {
            return self.label.clone();
        }
        // A label may have a part of the path, which need not be said twice.
        let label = self
            .label
            .strip_suffix(self.folder.as_str())
            .filter(|_| with_folder)
            .unwrap_or(&self.label)
            .trim_end();
        match (with_folder, self.traits.is_empty() || label.is_empty()) {
            (true, true) if self.traits.is_empty() => self.path.clone(),
            (true, true) => format!("{} · {file}", self.folder),
            (true, false) => format!("{} · {file} · {label}", self.folder),
            (false, _) if file.contains(label) => file.into(),
            (false, _) => format!("{file} · {label}"),
        }
    }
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
