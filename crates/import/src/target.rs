//! Decides which processor a function is for, and what its attributes ask of it.

use lanescope_ir::{Function, Header, TargetSource};
use lanescope_protocol::workspace::StatedLaunch;
use lanescope_target::{Bank, CallingConvention, Launch, OpcodeFlags, Processor, Target};

use crate::attributes::AttributeList;
use crate::header::{LaunchKeys, Writer};
use crate::lines::Line;

/// What the user chose. It wins over the input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TargetChoice {
    pub processor: Option<Processor>,
    pub wave_size: Option<u32>,
    pub xnack: Option<bool>,
    pub work_group_size: Option<(u32, u32)>,
    pub waves_per_eu: Option<(u32, Option<u32>)>,
    pub agpr_alloc: Option<(u32, Option<u32>)>,
    pub lds_bytes: Option<u32>,
    /// Not the user's: what a file beside the input says of its kernel.
    pub beside: StatedLaunch,
}

impl TargetChoice {
    /// `target` at the chosen wave size.
    pub fn adjust(&self, target: Target) -> Target {
        let xnack = self.xnack.map_or(target.xnack, |on| on && target.processor.supports_xnack());
        Target { xnack, ..target }.with_wave_size(self.wave_size.unwrap_or(target.wave_size))
    }

    /// What the input states, with each choice in its place. LDS above a stated size is dynamic.
    pub fn launch(&self, stated: Launch, states_lds: bool) -> Launch {
        let stated = match self.lds_bytes {
            Some(total) if states_lds => stated.with_lds(total),
            Some(lds_bytes) => Launch { lds_bytes, ..stated },
            None => stated,
        };
        Launch {
            work_group_size: self.work_group_size.or(stated.work_group_size),
            waves_per_eu: self.waves_per_eu.or(stated.waves_per_eu),
            agpr_alloc: self.agpr_alloc.or(stated.agpr_alloc),
            ..stated
        }
    }

    /// What the code states, under what the file beside it does. LDS above the code's is dynamic.
    pub(crate) fn with_beside(&self, own: Launch) -> Launch {
        if own.convention != CallingConvention::Kernel {
            return own;
        }
        let StatedLaunch { lds_bytes, work_group_size, waves_per_eu } = self.beside;
        Launch {
            work_group_size: work_group_size.map(|size| (size, size)).or(own.work_group_size),
            waves_per_eu: match waves_per_eu {
                Some(0) => None,
                Some(waves) => Some((waves, Some(waves))),
                None => own.waves_per_eu,
            },
            ..own.with_lds(own.lds_bytes.max(lds_bytes.unwrap_or(0)))
        }
    }

    pub(crate) fn set_launch(&self, header: &mut Header, stated: Launch, states_lds: bool) {
        header.lds_is_stated_beside = self.beside.lds_bytes.is_some();
        let chosen = self.launch(stated, states_lds);
        header.launch = chosen;
        // Attributes are complete, so nothing that they leave out was set.
        let rest = if header.attributes.is_some() { stated } else { chosen };
        header.compiled_launch = Launch {
            work_group_size: stated.work_group_size.or(rest.work_group_size),
            waves_per_eu: stated.waves_per_eu.or(rest.waves_per_eu),
            agpr_alloc: stated.agpr_alloc.or(rest.agpr_alloc),
            ..chosen
        };
    }
}

/// The first `RUN:` line that names a processor, or else the first that names a triple.
#[derive(Clone, Copy, Default)]
pub(crate) struct RunLine<'a> {
    pub processor: Option<Processor>,
    pub triple: Option<(Line<'a>, &'a str)>,
    features: &'a str,
}

impl<'a> RunLine<'a> {
    pub fn consider(&mut self, line: Line<'a>) {
        let option = |name: &str| {
            let mut words = line.text.split_ascii_whitespace().map(|word| word.trim_start_matches('-'));
            let rest = words.find_map(|word| word.strip_prefix(name))?;
            Some(rest.strip_prefix('=').or_else(|| words.next())?.trim_matches(['"', '\'']))
        };
        let triple = option("mtriple").or_else(|| option("march"));
        let processor = option("mcpu").and_then(Processor::named).or_else(|| Processor::of_triple(triple?));
        if self.processor.is_none() && (processor.is_some() || self.triple.is_none()) {
            *self = Self {
                processor,
                triple: triple.map(|triple| (line, triple)),
                features: option("mattr").unwrap_or(""),
            };
        }
    }
}

/// Fills in the function's target and launch.
pub(crate) fn resolve(
    function: &mut Function,
    attributes: Option<&AttributeList<'_>>,
    keys: LaunchKeys,
    choice: TargetChoice,
    triple: Option<&str>,
    run_line: RunLine<'_>,
) {
    let attribute = |key| attributes?.value(key);
    let candidates = [
        (choice.processor, TargetSource::User),
        (attribute("target-cpu").and_then(Processor::named), TargetSource::TargetCpu),
        (triple.and_then(Processor::of_triple), TargetSource::Triple),
        (run_line.processor, TargetSource::RunLine),
    ];
    let triple = triple.or(run_line.triple.map(|(_, triple)| triple));
    function.header.target = candidates.into_iter().find_map(|(processor, source)| {
        let features = attribute("target-features").unwrap_or(run_line.features);
        let mut target = choice.adjust(Target::new(processor?).with_features(features));
        target.hsa = triple.is_none_or(|triple| triple.contains("amdhsa"));
        Some((target, source))
    });
    let lds_bytes = keys.lds_bytes.or_else(|| Some(attributes?.range("amdgpu-lds-size")?.0));
    let launch = Launch { lds_bytes: lds_bytes.unwrap_or(0), ..launch(function, attributes, keys) };
    choice.set_launch(&mut function.header, choice.with_beside(launch), lds_bytes.is_some());
}

/// Before `amdgpu-agpr-alloc`, LLVM set no AGPRs aside in a function that names none. Its MIR has
/// the old attribute, or a full header without the keys that came with the new one.
fn predates_agpr_alloc_and_has_none(
    function: &Function,
    attributes: Option<&AttributeList<'_>>,
    keys: LaunchKeys,
) -> bool {
    let is_marked = attributes.is_some_and(|attributes| attributes.has("amdgpu-no-agpr"));
    let may_use_agprs = || {
        function.opcodes.values().any(|opcode| opcode.facts.flags.contains(OpcodeFlags::CALL))
            || function.operand_pool.iter().any(|operand| function.bank(operand) == Some(Bank::Agpr))
    };
    match keys.writer {
        Writer::SinceAgprAlloc => false,
        Writer::BeforeAgprAlloc => is_marked || (keys.is_entry && !may_use_agprs()),
        Writer::Unknown => is_marked,
    }
}

fn launch(function: &Function, attributes: Option<&AttributeList<'_>>, keys: LaunchKeys) -> Launch {
    let range = |key| attributes?.range(key);
    let convention = match attributes {
        Some(attributes) => attributes.convention,
        None if keys.is_entry => CallingConvention::Kernel,
        None => CallingConvention::Callable,
    };
    Launch {
        convention,
        work_group_size: range("amdgpu-flat-work-group-size").and_then(|(least, most)| Some((least, most?))),
        // Triton writes zero for "no request".
        waves_per_eu: range("amdgpu-waves-per-eu").filter(|(least, _)| *least > 0),
        agpr_alloc: range("amdgpu-agpr-alloc")
            .or_else(|| predates_agpr_alloc_and_has_none(function, attributes, keys).then_some((0, None))),
        most_vgprs: range("amdgpu-num-vgpr").map(|(vgprs, _)| vgprs).filter(|vgprs| *vgprs > 0),
        most_sgprs: range("amdgpu-num-sgpr").map(|(sgprs, _)| sgprs),
        dynamic_vgpr_block: keys
            .dynamic_vgpr_block
            .or(range("amdgpu-dynamic-vgpr-block-size").map(|(size, _)| size)),
        ..Launch::default()
    }
}
