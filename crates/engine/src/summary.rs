use lanescope_analysis::{self as analysis, Demand, Peaks};
use lanescope_ir::{self as ir, Arrange, Function};
use lanescope_protocol::{
    Banks, BudgetReport, Goal, Limiter, Outcome, Resource, Summary, TargetReport, TargetSource, Tracker,
};
use lanescope_target::{self as target, AgprFile, Budget, RegisterCounts};

use crate::pressure::direction;
use crate::resources::occupancy::{launch_notes, uses_lds};
use crate::{Analysis, resources};

impl Analysis<'_> {
    pub fn summary(&self, tracker: Tracker) -> Summary {
        let function = self.function;
        let peaks = Peaks::new(function, self.liveness, direction(tracker));
        let allocation = resources::allocation(function);
        let demand = Demand::new(function, &peaks).filter(|_| function.form != ir::Form::Report);
        Summary {
            name: function.name.clone(),
            pass: function.form.pass().map(Into::into),
            first_line: function.lines.start,
            last_line: function.lines.end - 1,
            instruction_count: self.liveness.points.len() as u32,
            exact: !function.approximate,
            peak: Banks {
                sgpr: peaks.sgpr.registers,
                vgpr: peaks.vgpr.registers,
                agpr: peaks.agpr.registers,
            },
            peak_vector: peaks.vector.registers,
            peak_vector_at: self.place(peaks.vector.at.point()),
            peak_sgpr_at: self.place(peaks.sgpr.at.point()),
            target: target_report(function),
            occupancy: demand
                .as_ref()
                .map(|demand| demand.occupancy.waves)
                .or(allocation.as_ref().and_then(|held| held.occupancy)),
            allocation,
            budget: demand.map(|demand| budget_report(function, &peaks, &demand)),
        }
    }
}

pub(crate) fn target_report(function: &Function) -> Option<TargetReport> {
    let (target, source) = function.header.target?;
    Some(TargetReport {
        processor: target.processor.name().into(),
        wave_size: target.wave_size,
        wave_sizes: target.processor.wave_sizes().to_vec(),
        source: match source {
            ir::TargetSource::User => TargetSource::User,
            ir::TargetSource::TargetCpu => TargetSource::TargetCpu,
            ir::TargetSource::Triple => TargetSource::Triple,
            ir::TargetSource::Directive => TargetSource::Directive,
            ir::TargetSource::RunLine => TargetSource::RunLine,
        },
        separate_agprs: target.processor.agprs() == AgprFile::Separate,
    })
}

pub(crate) fn limiter(limiter: target::Limiter) -> Limiter {
    match limiter {
        target::Limiter::Hardware => Limiter::Hardware,
        target::Limiter::VectorRegisters => Limiter::VectorRegisters,
        target::Limiter::ScalarRegisters => Limiter::ScalarRegisters,
        target::Limiter::Lds => Limiter::Lds,
        target::Limiter::WorkGroupSize => Limiter::WorkGroupSize,
        target::Limiter::WavesPerEu => Limiter::WavesPerEu,
    }
}

fn budget_report(function: &Function, peaks: &Peaks, demand: &Demand) -> BudgetReport {
    let budget = &demand.budget;
    let goals = demand.goals.iter().map(|goal| Goal {
        resource: if goal.resource == analysis::Resource::Vector {
            Resource::Vector
        } else {
            Resource::Scalar
        },
        fewer: goal.fewer,
        ceiling: goal.ceiling,
        outcome: if let analysis::Outcome::Waves(waves) = goal.outcome {
            Outcome::Waves(waves)
        } else {
            Outcome::EndsSpilling
        },
    });
    let sgpr_steps = steps(budget, demand.limit.sgprs, |sgprs| RegisterCounts { sgprs, vector: 0 });
    BudgetReport {
        max_waves: budget.max_waves(),
        limiter: limiter(demand.occupancy.limiter),
        vector_needed: demand.needed.vector,
        sgprs_needed: demand.needed.sgprs,
        vector_limit: demand.limit.vector,
        sgpr_limit: demand.limit.sgprs,
        limit_set_by: limit_set_by(demand),
        vector_steps: steps(budget, demand.limit.vector, |vector| RegisterCounts { sgprs: 0, vector }),
        sgpr_steps: sgpr_steps
            .into_iter()
            .map(|(total, waves)| (total.saturating_sub(demand.extra_sgprs), waves))
            .collect(),
        goals: goals.collect(),
        notes: notes(function, peaks, demand),
    }
}

/// The last count at each occupancy, up to the allocator's limit.
fn steps(budget: &Budget, limit: u32, counts: impl Fn(u32) -> RegisterCounts) -> Vec<(u32, u32)> {
    let mut edges: Vec<u32> = (1..=budget.max_waves())
        .flat_map(|waves| [budget.vector_for_waves(waves), budget.sgprs_for_waves(waves).unwrap_or(limit)])
        .chain([limit])
        .filter(|edge| *edge <= limit)
        .collect();
    edges.arrange();
    edges.dedup();
    let waves = |count| budget.occupancy(counts(count)).waves;
    edges
        .into_iter()
        .filter(|&edge| edge == limit || waves(edge + 1) < waves(edge))
        .map(|edge| (edge, waves(edge)))
        .collect()
}

fn limit_set_by(demand: &Demand) -> String {
    let budget = &demand.budget;
    let (least_waves, largest_group) = (budget.waves_per_eu.0, budget.work_group_size.1);
    if demand.limit.vector < budget.vector_limit() {
        "amdgpu-agpr-alloc".into()
    } else if demand.limit.vector < budget.vector_for_waves(least_waves) {
        "amdgpu-num-vgpr".into()
    } else if demand.limit.vector == budget.addressable_vector() {
        "what one wave can address".into()
    } else if budget.honours_waves_per_eu {
        format!("amdgpu-waves-per-eu, which asks for at least {least_waves} waves")
    } else if budget.launch.work_group_size == Some(budget.work_group_size) {
        format!(
            "amdgpu-flat-work-group-size: a group of {largest_group} needs {least_waves} waves on each SIMD"
        )
    } else {
        format!(
            "the default work-group size: a group of {largest_group} needs {least_waves} waves on each SIMD"
        )
    }
}

fn notes(function: &Function, peaks: &Peaks, demand: &Demand) -> Vec<String> {
    let budget = &demand.budget;
    let mut notes = Vec::new();
    if demand.limit_is_assumed {
        notes.push("The input has no function attributes, so the largest register budget is assumed.".into());
    }
    notes.extend(launch_notes(budget, peaks.agpr.registers > 0));
    if demand.needed.vector > peaks.vector.registers {
        let (vgprs, agprs, needed) =
            (peaks.strict_vgpr.registers, peaks.agpr.registers, demand.needed.vector);
        notes.push(format!(
            "The file is divided between the banks once, at a multiple of 4, so {vgprs} VGPRs and {agprs} AGPRs need {needed}."
        ));
    }
    let (vgpr_limit, agpr_limit) = budget.bank_limits();
    if agpr_limit > 0 && peaks.strict_vgpr.registers > vgpr_limit {
        let vgprs = peaks.strict_vgpr.registers;
        notes.push(format!(
            "{vgprs} registers must be VGPRs and {vgpr_limit} can be, so the rest go through AGPRs or memory."
        ));
    }
    if budget.launch.lds_bytes == 0 && uses_lds(function) {
        notes.push(
            "The code uses LDS but the input gives no size for it, so LDS may lower the occupancy further."
                .into(),
        );
    }
    notes
}
