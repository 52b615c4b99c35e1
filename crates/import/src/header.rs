//! Turns the YAML keys of a `.mir` function into typed facts.

use lanescope_ir::{Argument, Frame, FunctionInfo, Header, StackObject, StackObjectKind};
use lanescope_target::PhysReg;

use crate::property::Property;

/// The top-level keys that hold facts. A paste that lost its indentation leaves `ldsSize` among them.
pub(crate) const KEYS: [&str; 6] =
    ["tracksRegLiveness", "liveins", "frameInfo", "stack", "machineFunctionInfo", "ldsSize"];
const RESERVED_SGPR_KEYS: [&str; 5] =
    ["scratchRSrcReg", "frameOffsetReg", "stackPtrOffsetReg", "longBranchReservedReg", "sgprForEXECCopy"];

/// What the keys say of the launch. The attributes and the user's settings say the rest.
#[derive(Clone, Copy, Default)]
pub(crate) struct LaunchKeys {
    pub is_entry: bool,
    pub lds_bytes: Option<u32>,
    pub dynamic_vgpr_block: Option<u32>,
    pub writer: Writer,
}

/// Which LLVM wrote the header, going by the keys that it has.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Writer {
    #[default]
    Unknown,
    BeforeAgprAlloc,
    SinceAgprAlloc,
}

pub(crate) fn fill(header: &mut Header, keys: &Property) -> LaunchKeys {
    header.tracks_liveness = keys.get("tracksRegLiveness").is_true();
    header.frame = frame(keys);
    header.info = function_info(keys);
    launch_keys(keys)
}

fn frame(keys: &Property) -> Frame {
    let frame = keys.get("frameInfo");
    Frame {
        bytes: frame.get("stackSize").number().unwrap_or(0),
        alignment: frame.get("maxAlignment").number().unwrap_or(0),
        has_calls: frame.get("hasCalls").is_true() || frame.get("hasTailCall").is_true(),
        objects: keys.get("stack").items().iter().filter_map(stack_object).collect(),
    }
}

fn stack_object(entry: &Property) -> Option<StackObject> {
    let kind = match entry.get("type").text() {
        Some("spill-slot") => StackObjectKind::SpillSlot,
        Some("variable-sized") => StackObjectKind::VariableSized,
        _ => StackObjectKind::Variable,
    };
    Some(StackObject { id: entry.get("id").number()?, kind })
}

fn function_info(keys: &Property) -> FunctionInfo {
    let info = keys.get("machineFunctionInfo");
    FunctionInfo {
        occupancy: info.get("occupancy").number().filter(|waves| *waves > 0),
        is_memory_bound: info.get("memoryBound").is_true() || info.get("waveLimiter").is_true(),
        aligns_dynamic_lds: info.get("dynLDSAlign").number() > Some(1),
        dispatch_sgprs: info.get("numWaveDispatchSGPRs").number().unwrap_or(0),
        dispatch_vgprs: info.get("numWaveDispatchVGPRs").number().unwrap_or(0),
        flat_scratch_init: argument(info.get("argumentInfo").get("flatScratchInit"), keys.get("liveins")),
        reserved_sgprs: RESERVED_SGPR_KEYS.iter().filter_map(|key| register(info.get(key))).collect(),
        whole_wave_vgprs: info.get("wwmReservedRegs").items().iter().filter_map(register).collect(),
        vgpr_for_agpr_copies: register(info.get("vgprForAGPRCopy")),
    }
}

fn register(value: &Property) -> Option<PhysReg> {
    PhysReg::named(value.text()?.strip_prefix('$')?)
}

fn argument(entry: &Property, live_ins: &Property) -> Argument {
    match entry.get("reg") {
        Property::Absent => Argument::Absent,
        reg if live_ins.items().iter().any(|live_in| live_in.get("reg") == reg) => Argument::LiveIn,
        _ => Argument::Unused,
    }
}

fn launch_keys(keys: &Property) -> LaunchKeys {
    let info = keys.get("machineFunctionInfo");
    let has = |key| info.get(key).text().is_some();
    let writer = if has("dynamicVGPRBlockSize") || has("numWaveDispatchSGPRs") {
        Writer::SinceAgprAlloc
    } else if has("highBitsOf32BitAddress") {
        Writer::BeforeAgprAlloc
    } else {
        Writer::Unknown
    };
    LaunchKeys {
        is_entry: info.get("isEntryFunction").is_true(),
        lds_bytes: info.get("ldsSize").number().or(keys.get("ldsSize").number()),
        dynamic_vgpr_block: info.get("dynamicVGPRBlockSize").number().filter(|size| *size > 0),
        writer,
    }
}
