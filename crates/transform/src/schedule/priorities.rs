//! Which figure to lower first, and what the others may do meanwhile, by their cost in occupancy.

use lanescope_analysis::{Direction, Limit, Liveness, Need, Peaks};
use lanescope_ir::{Arrange, Function};
use lanescope_target::{AgprFile, Amount, Limiter, RegisterCounts, Residency};

use super::load::{Gauge, Load};
use super::search::Goal;

pub struct Priorities {
    /// `None` where the processor is not known.
    budget: Option<(Limit, Need)>,
}

impl Priorities {
    pub fn new(function: &Function, liveness: &Liveness) -> Self {
        let need = |limit: &Limit| {
            Need::new(function, limit.budget.target, &Peaks::new(function, liveness, Direction::Upward))
        };
        Self { budget: Limit::stated(function).map(|limit| (limit, need(&limit))) }
    }

    /// Whether VGPRs and AGPRs add up.
    fn banks_share_a_file(&self) -> bool {
        self.budget.is_none_or(|(limit, _)| limit.budget.target.processor.agprs() != AgprFile::Separate)
    }

    /// The gauges of a function with this peak, the one that costs most first.
    pub fn gauges(&self, peak: Load) -> Vec<Gauge> {
        let mut gauges = vec![Gauge::Vgpr, Gauge::Agpr];
        gauges.arrange_by_key(|gauge| -peak[*gauge]);
        if peak[Gauge::Agpr] > 0 && self.banks_share_a_file() {
            gauges.insert(0, Gauge::Vector);
        }
        gauges.insert(if self.sgprs_cost_most() { 0 } else { gauges.len() }, Gauge::Sgpr);
        gauges.push(Gauge::VirtualVgpr);
        gauges.retain(|gauge| peak[*gauge] > 0);
        gauges
    }

    /// No vector figure may pass the function's `peak`. SGPRs may, as far as they are free.
    pub fn goal(&self, gauge: Gauge, peak: Load) -> Goal {
        let mut caps = peak;
        let mut lift = |gauge| caps[gauge] = Load::UNLIMITED[gauge];
        if !self.banks_share_a_file() {
            lift(Gauge::Vector);
        }
        // It decides only where a shared file is divided.
        if !self.banks_share_a_file() || peak[Gauge::Agpr] == 0 {
            lift(Gauge::StrictVgpr);
        }
        if gauge != Gauge::VirtualVgpr {
            caps[Gauge::Sgpr] = peak[Gauge::Sgpr].max(self.free_sgprs(peak.registers(Gauge::Sgpr)) as i32);
        }
        Goal { gauge, caps }
    }

    fn sgprs_cost_most(&self) -> bool {
        self.budget.is_some_and(|(limit, need)| {
            let most = limit.counts(need.extra_sgprs);
            let only_sgprs_spill = need.counts.sgprs > most.sgprs && need.counts.vector <= most.vector;
            only_sgprs_spill
                || Residency::new(limit.budget).occupancy(need.within(&limit)).limiter
                    == Limiter::ScalarRegisters
        })
    }

    /// The most SGPRs that allow as many waves as `now` does, however few vector registers are
    /// used. A quarter of the allocator's limit is left for its reserved registers and alignment.
    fn free_sgprs(&self, now: u32) -> u32 {
        let Some((limit, Need { extra_sgprs, .. })) = self.budget else { return 0 };
        let residency = Residency::new(limit.budget);
        let waves = residency.occupancy(RegisterCounts { sgprs: now + extra_sgprs, vector: 0 }).waves;
        let free = residency.most_for(Amount::Sgprs, waves).unwrap_or(0);
        free.min(limit.counts(extra_sgprs).sgprs * 3 / 4).saturating_sub(extra_sgprs)
    }
}
