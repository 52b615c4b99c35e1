//! Why a question has no answer. Code and tests go by the variant; each is worded here, once.

use serde::{Deserialize, Serialize};
use thiserror::Error;

#[derive(Clone, Debug, Error, PartialEq, Eq, Serialize, Deserialize)]
pub enum Error {
    #[error("There is no function to analyse.")]
    NoFunction,
    #[error("no function is called `{name}`; the input has {}{}", .some.join(", "), if *.has_more { ", …" } else { "" })]
    NoSuchFunction { name: String, some: Vec<String>, has_more: bool },
    #[error("There is no such instruction.")]
    NoSuchInstruction,
    #[error("occupancy depends on the processor; choose one, such as gfx942")]
    NoProcessor,
    #[error(
        "This function has no region to schedule. A region is two or more instructions in a row, \
         with no terminator, call, PHI or write to $exec among them."
    )]
    NoRegion,
    #[error("A chain has at most {most} transforms.")]
    ChainTooLong { most: usize },
    #[error("The rewritten text cannot be read back; fix the input's diagnostics first.")]
    RewriteUnreadable,
    #[error("The other build is no longer stored in this browser.")]
    NoOtherBuild,
    #[error("The other build has nothing to compare: {cause}")]
    OtherBuildEmpty { cause: String },
    #[error("The other build has no function of this name. Choose one above.")]
    NoPartner,
    #[error("One of the builds has no instructions for this function, so only figures can be compared.")]
    NoCodeToCompare,
    #[error("Not opened: {reason}.")]
    Refused { reason: String },
    #[error("{path} could not be read: {cause}.")]
    Unreadable { path: String, cause: String },
    #[error("{path} could not be unpacked: {cause}.")]
    Archive { path: String, cause: ArchiveError },
    #[error("There are more files than the limit of {}.", crate::workspace::MOST_FILES)]
    TooManyFiles,
    #[error("There is no AMDGPU assembly, MIR or resource report here{}.", .found.as_ref().map(|found| format!(", only {found}")).unwrap_or_default())]
    NoBuild { found: Option<String> },
    #[error("it has version {found}, and this Lanescope reads version {known}")]
    BaselineVersion { found: u32, known: u32 },
    #[error("{cause}; a baseline is what `lanescope check --format json` prints")]
    NotABaseline { cause: String },
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Log(#[from] LogError),
    #[error(transparent)]
    Link(#[from] LinkError),
    #[error("This lesson cannot be read: {0}.")]
    Lesson(#[from] LessonError),
    #[error(transparent)]
    Worker(#[from] WorkerError),
}

#[derive(Clone, Debug, Error, PartialEq, Eq, Serialize, Deserialize)]
pub enum ArchiveError {
    #[error("it is cut short")]
    Cut,
    #[error("it is encrypted")]
    Encrypted,
    #[error("it is damaged, or packed in a way that is not supported ({detail})")]
    Damaged { detail: String },
    #[error("it holds more than the limit of {} files", crate::workspace::MOST_FILES)]
    TooManyFiles,
    #[error("it holds more than the limit of {} GB", crate::workspace::MOST_INFLATED_BYTES >> 30)]
    TooLarge,
    #[error("it is no archive")]
    NotAnArchive,
}

#[derive(Clone, Debug, Error, PartialEq, Eq, Serialize, Deserialize)]
pub enum SettingsError {
    #[error("`{0}` is not an amdgcn processor; try one such as gfx942 or gfx1100")]
    Processor(String),
    #[error("`{0}` is no feature of a target id; there are xnack± and sramecc±")]
    Feature(String),
    #[error("{processor} has no wave size {size}")]
    WaveSize { processor: String, size: u32 },
    #[error("a work-group has 1 to {} work-items", crate::Settings::LARGEST_WORK_GROUP)]
    WorkGroupSize,
    #[error("expected a whole number")]
    NotANumber,
    #[error("expected a number, or two with a comma")]
    NotARange,
    #[error("the smaller number comes first")]
    RangeReversed,
}

#[derive(Clone, Debug, Error, PartialEq, Eq, Serialize, Deserialize)]
pub enum LogError {
    #[error("no log is open")]
    NotOpen,
    #[error("the log is larger than the limit of {gigabytes} GB; narrow it with -filter-print-funcs=NAME")]
    TooLarge { gigabytes: u64 },
    #[error("the dump at line {line} is larger than the limit of {megabytes} MB for MIR")]
    DumpTooLarge { line: u32, megabytes: usize },
    #[error("the log has no AMDGPU code that can be read")]
    NoDeviceCode,
    #[error("no function is called `{name}`; the log has {}", .some.join(", "))]
    NoFunctionCalled { name: String, some: Vec<String> },
    #[error("the log's lines end in a carriage return alone; convert it with: tr '\\r' '\\n'")]
    CarriageReturns,
    #[error("no machine-code dump found; make a log with: llc -print-after-all input.ll 2> passes.log")]
    NoDump,
    #[error("{reason}")]
    NotText { reason: String },
    #[error("the log has changed since it was read; open it again")]
    Changed,
    #[error("the log has no such dump")]
    NoSuchDump,
    #[error("the dump cannot be read")]
    DumpUnreadable,
}

#[derive(Clone, Debug, Error, PartialEq, Eq, Serialize, Deserialize)]
pub enum LinkError {
    #[error("This is not a Lanescope link.")]
    NotALink,
    #[error("This link is incomplete: it was probably cut short when it was copied or sent.")]
    Cut,
    #[error("This link is damaged: its content does not match its checksum.")]
    Damaged,
    #[error("This link is from a newer Lanescope (link format {format}). Update, then open it again.")]
    Newer { format: u32 },
    #[error("This link holds more than the limit of {megabytes} MB.")]
    InflatesTooFar { megabytes: usize },
    #[error("The input is too large for a link, which holds at most {megabytes} MB.")]
    InputTooLarge { megabytes: usize },
    #[error("This link is damaged: its builds and its documents do not match.")]
    BuildsAndDocuments,
    #[error("This link holds something that this Lanescope cannot read: {cause}.")]
    Content { cause: String },
}

#[derive(Clone, Debug, Error, PartialEq, Eq, Serialize, Deserialize)]
pub enum LessonError {
    #[error("line {line}: {cause}")]
    Yaml { line: usize, cause: String },
    #[error("`{key}` is missing")]
    Missing { key: String },
    #[error("it has no `steps`")]
    NoSteps,
    #[error("there is no `mir` or `example` yet")]
    NoCode,
    #[error("`state`: {cause}")]
    State { cause: String },
    #[error("step {number}: {cause}")]
    Step { number: u32, cause: Box<Self> },
}

/// The question never reached the engine, or its answer was lost.
#[derive(Clone, Debug, Error, PartialEq, Eq, Serialize, Deserialize)]
pub enum WorkerError {
    #[error("The analysis stopped: {cause}.")]
    Died { cause: String },
    #[error("The analysis failed on this input. Your text is kept; editing it tries again.")]
    KeepsDying,
    #[error("The text must be sent again when the settings change.")]
    TextNeeded,
}
