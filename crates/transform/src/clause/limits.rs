//! What a clause may not exceed: a length, an occupancy, and a share of each register file.

use lanescope_analysis::Pressure;
use lanescope_ir::{Argument, Function};
use lanescope_target::{AgprFile, Budget, OpcodeFlags, PhysReg, RegFile, Target};

use super::{ClauseOptions, Excess, Hint, PressureCheck};
use crate::refusal::{Refusal, rewritable};

const DEFAULT_LENGTH: u32 = 15;
/// The occupancy that a memory-bound function may fall to for the sake of a clause.
const MEMORY_BOUND_WAVES: u32 = 4;

pub(super) struct Limits {
    budget: Budget,
    check: PressureCheck,
    pub length: u32,
    /// What the allocator may use.
    pub vgprs: u32,
    pub agprs: u32,
    pub sgprs: u32,
    /// The function's occupancy as given, and after the clauses so far.
    occupancy: (u32, u32),
    memory_bound: bool,
    has_attributes: bool,
    has_occupancy: bool,
}

impl Limits {
    pub fn new(function: &Function, options: ClauseOptions) -> Result<Self, Refusal> {
        let target = rewritable(function)?;
        if let Some(why) = refusal(function, target, options) {
            return Err(why);
        }
        let target = Target { xnack: true, ..target };
        let budget = Budget::new(target, function.header.launch);
        let info = &function.header.info;
        let occupancy = info.occupancy.unwrap_or_else(|| budget.waves_by_work_group());
        let attribute = || function.header.attributes?.longest_clause;

        let (vgprs, agprs) = budget.bank_limits();
        // gfx908 keeps one VGPR for copies between AGPRs.
        let for_copies = u32::from(target.processor.agprs() == AgprFile::Separate);
        let has_flat_scratch = info.flat_scratch_init != Argument::Absent;
        let sgprs = budget.sgpr_limit(target.extra_sgprs(true, has_flat_scratch));
        Ok(Self {
            budget,
            check: options.pressure_check,
            length: options.max_length.or_else(attribute).unwrap_or(DEFAULT_LENGTH),
            vgprs: unreserved(function, RegFile::Vgpr, vgprs).saturating_sub(for_copies),
            agprs,
            sgprs: unreserved(function, RegFile::Sgpr, sgprs),
            occupancy: (occupancy, occupancy),
            memory_bound: info.is_memory_bound,
            has_attributes: function.header.attributes.is_some() || budget.launch.work_group_size.is_some(),
            has_occupancy: info.occupancy.is_some(),
        })
    }

    /// The waves that a pressure allows, or the limit that it breaks.
    pub fn check(&self, pressure: Pressure) -> Result<u32, Excess> {
        let (vector, scalar) =
            (self.budget.target.vector_cost(pressure.vgpr(), pressure.agpr()), pressure.sgpr());
        let waves = self.budget.waves_by_vector(vector).min(self.budget.waves_by_sgprs(scalar));
        let Some(divisor) = self.divisor() else { return Ok(waves) };
        if vector > self.vgprs / divisor {
            Err(Excess::Vector { needed: vector, limit: self.vgprs / divisor, allocatable: self.vgprs })
        } else if scalar > self.sgprs / divisor {
            Err(Excess::Scalar { needed: scalar, limit: self.sgprs / divisor, allocatable: self.sgprs })
        } else if waves < self.least_waves() {
            Err(Excess::Occupancy { vector, scalar, least: self.least_waves(), waves })
        } else {
            Ok(waves)
        }
    }

    fn divisor(&self) -> Option<u32> {
        match self.check {
            PressureCheck::Half => Some(2),
            PressureCheck::Whole => Some(1),
            PressureCheck::Off => None,
        }
    }

    fn least_waves(&self) -> u32 {
        if self.memory_bound { self.occupancy.1.min(MEMORY_BOUND_WAVES) } else { self.occupancy.1 }
    }

    pub fn lower_occupancy(&mut self, waves: u32) {
        self.occupancy.1 = self.occupancy.1.min(waves);
    }

    pub fn lowered_occupancy(&self) -> Option<u32> {
        Some(self.occupancy.1).filter(|now| *now < self.occupancy.0)
    }

    /// The limits in force, and what was assumed to find them.
    pub fn notes(&self) -> Vec<String> {
        let length = self.length;
        let mut limits = match self.divisor() {
            None => format!("A clause may have {length} loads, whatever the pressure."),
            Some(divisor) => format!(
                "A clause may have {length} loads, {} vector registers and {} SGPRs, and must keep an occupancy of {}.",
                self.vgprs / divisor,
                self.sgprs / divisor,
                self.least_waves()
            ),
        };
        limits += match (self.has_attributes, self.has_occupancy) {
            (true, true) => "",
            (true, false) => " The input states no occupancy, so llc's default is assumed.",
            (false, _) => " The input has no function attributes, so llc's defaults are assumed.",
        };
        let lowered = self.lowered_occupancy().map(|waves| {
            format!(
                "The clauses lower the occupancy that the compiler aims for from {} to {waves}.",
                self.occupancy.0
            )
        });
        [limits].into_iter().chain(lowered).collect()
    }
}

fn refusal(function: &Function, target: Target, options: ClauseOptions) -> Option<Refusal> {
    let has_phis = function.opcodes.values().any(|opcode| opcode.facts.flags.contains(OpcodeFlags::PHI));
    Some(if !target.processor.supports_xnack() {
        Refusal::NoXnack(target.processor)
    } else if !options.xnack.unwrap_or(target.xnack) {
        Refusal::XnackOff
    } else if function.header.attributes.is_some_and(|attributes| attributes.is_unoptimised) {
        Refusal::ClausesUnoptimised
    } else if function.vregs.is_empty() {
        Refusal::ClausesAfterAllocation
    } else if has_phis && options.hint == Hint::Bundle {
        Refusal::BundleBesidePhis
    } else {
        return None;
    })
}

/// How many of a file's first `count` registers the function has not set aside.
fn unreserved(function: &Function, file: RegFile, count: u32) -> u32 {
    let info = &function.header.info;
    let reserved = || info.reserved_sgprs.iter().chain(&info.whole_wave_vgprs);
    let all = (0..count).filter_map(|index| PhysReg::new(file, index, 1));
    all.filter(|reg| !reserved().any(|taken| taken.overlaps(*reg))).count() as u32
}
