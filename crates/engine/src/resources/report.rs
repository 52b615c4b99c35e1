use lanescope_analysis::Loops;
use lanescope_analysis::resources::{self as analysis, Callee, Spills, Usage, is_entry, overruns};
use lanescope_ir::{Figure, Form, Function};
use lanescope_protocol::resources::{
    Allocation, Basis, CallReport, DefsOnly, HeldRegisters, Mention, OccupancyPanel, ResourceDetail,
    ResourceFlags, ResourceReport,
};
use lanescope_protocol::wording::count;
use lanescope_target::{OpcodeFlags, RegFile};

use super::reasons::{at_instruction, short_name};
use super::{Resources, agprs, occupancy, spills};
use crate::summary::{limiter, target_report};

const MOST_OVERRUNS_LISTED: usize = 20;

impl Resources<'_> {
    pub(super) fn parts(&self, index: usize) -> (&Function, &Usage) {
        (&self.input.module.functions[index], &self.usage.functions[index])
    }

    /// The figures of the function at `index`. Panics if there is none.
    pub fn report(&self, index: usize) -> ResourceReport {
        let (function, usage) = self.parts(index);
        let stated = &function.header.stated;
        let occupancy = occupancy::budget(function)
            .zip(usage.registers())
            .map(|(budget, counts)| budget.occupancy(counts));
        let spills = spills::totals(function);
        // Until allocation is done, finding no spills does not mean that there will be none.
        let found = |spilt: u32| (usage.basis == analysis::Basis::Allocated || spilt > 0).then_some(spilt);
        let vector = |file| usage.total_vgprs.map(|_| usage.counts[file].registers);
        let analysis::Flags { uses_vcc, uses_flat_scratch, dynamic_stack, recursion, indirect_call } =
            usage.flags;
        ResourceReport {
            name: function.name.clone(),
            pass: function.form.pass().map(Into::into),
            line: function.lines.start,
            basis: match usage.basis {
                analysis::Basis::Allocated => Basis::Allocated,
                analysis::Basis::Pressure => Basis::Pressure,
                analysis::Basis::Reported => Basis::Reported,
            },
            exact: usage.exact,
            entry: is_entry(function),
            target: target_report(function),
            vgprs: vector(RegFile::Vgpr),
            agprs: vector(RegFile::Agpr),
            total_vgprs: usage.total_vgprs,
            sgprs: usage.total_sgprs,
            scratch_bytes: usage.scratch_bytes,
            lds_bytes: function.header.launch.lds_bytes,
            occupancy: occupancy.map(|occupancy| occupancy.waves).or(stated.get(Figure::Occupancy)),
            limiter: occupancy.map(|occupancy| limiter(occupancy.limiter)),
            flags: ResourceFlags { uses_vcc, uses_flat_scratch, dynamic_stack, recursion, indirect_call },
            vgpr_spills: stated.get(Figure::VgprSpills).or(found(spills.scratch.spilt)),
            sgpr_spills: stated.get(Figure::SgprSpills).or(found(spills.lane.spilt)),
            spills,
            calls: self.calls(index),
        }
    }

    fn calls(&self, index: usize) -> Vec<CallReport> {
        let functions = &self.input.module.functions;
        let calls = self.usage.graph.calls(index).iter().map(|call| {
            let (callee, function) = match &call.callee {
                Callee::Defined(callee) => (Some(functions[*callee].name.clone()), Some(*callee)),
                Callee::External(name) => (Some(name.clone()), None),
                Callee::Indirect => (None, None),
            };
            CallReport { callee, function, line: functions[index].insts[call.inst].line, tail: call.tail }
        });
        calls.collect()
    }

    pub fn detail(&self, index: usize) -> ResourceDetail {
        let (function, usage) = self.parts(index);
        let spills = Spills::new(function);
        let panel = panel(function, usage);
        let is_allocated = usage.basis == analysis::Basis::Allocated;
        ResourceDetail {
            set_by: self.reasons(index),
            defs_only: is_allocated.then(|| defs_only(function, usage)),
            spill_slots: spills::slots(function, &spills, &Loops::new(function)),
            agpr_answers: (function.form != Form::Report).then(|| agprs::answers(function, is_allocated)),
            needs_lds_size: self.input.settings.lds_bytes.is_none() && has_dynamic_lds(function),
            notes: notes(function, usage, &spills, panel.as_ref().map(|panel| panel.waves)),
            occupancy_panel: panel,
        }
    }
}

fn panel(function: &Function, usage: &Usage) -> Option<OccupancyPanel> {
    let [vgprs, agprs] = [RegFile::Vgpr, RegFile::Agpr].map(|file| usage.counts[file].registers);
    Some(occupancy::panel(
        &occupancy::budget(function)?,
        HeldRegisters { vgprs, agprs, sgprs: usage.registers()?.sgprs },
    ))
}

/// `None` before allocation.
pub fn allocation(function: &Function) -> Option<Allocation> {
    let usage = Usage::alone(function)?;
    let panel = panel(function, &usage);
    let is_stated = [Figure::Vgprs, Figure::TotalVgprs]
        .iter()
        .any(|figure| function.header.stated.get(*figure).is_some());
    let calls = function.opcodes.values().any(|opcode| opcode.facts.flags.contains(OpcodeFlags::CALL));
    let omits_callees = calls && !is_stated;
    Some(Allocation {
        omits_callees,
        has_code: function.form != Form::Report,
        total_vgprs: usage.total_vgprs,
        sgprs: usage.total_sgprs,
        occupancy: panel.as_ref().map(|panel| panel.waves).or(function.header.stated.get(Figure::Occupancy)),
        limiter: panel.as_ref().map(|panel| panel.limiter),
        next_step: panel.filter(|_| !omits_callees).and_then(|panel| panel.next_step()),
    })
}

/// Triton declares its LDS as an array of no size, and gives the size at launch.
fn has_dynamic_lds(function: &Function) -> bool {
    let alignment = function.header.properties.get("machineFunctionInfo").get("dynLDSAlign").number();
    let is_unsized = function.header.launch.lds_bytes == 0 && occupancy::uses_lds(function);
    is_entry(function) && (is_unsized || alignment.is_some_and(|alignment| alignment > 1))
}

fn defs_only(function: &Function, usage: &Usage) -> DefsOnly {
    let [sgprs, vgprs, agprs] = RegFile::COUNTED.map(|file| usage.defs_only[file].registers);
    let extras = usage.total_sgprs.unwrap_or(0).saturating_sub(usage.counts[RegFile::Sgpr].registers);
    let overruns = overruns(function, &usage.defs_only);
    let mention = |overrun: &analysis::Overrun| Mention {
        text: format!("reads {}", short_name(overrun.reg)),
        ..at_instruction(function, overrun.inst)
    };
    DefsOnly {
        vgprs,
        agprs,
        total_vgprs: analysis::combined(function.target(), vgprs, agprs),
        sgprs: sgprs + extras,
        overrun_count: overruns.len() as u32,
        overruns: overruns.iter().take(MOST_OVERRUNS_LISTED).map(mention).collect(),
    }
}

fn notes(function: &Function, usage: &Usage, spills: &Spills, waves: Option<u32>) -> Vec<String> {
    let stated = &function.header.stated;
    let mut notes = Vec::new();
    if usage.basis == analysis::Basis::Pressure {
        notes.push(
            "Registers are not allocated yet, so the counts are peak pressure, up to the allocator's limit. \
             For llc's counts, take the MIR at -stop-before=amdgpu-resource-usage."
                .into(),
        );
    }
    if !usage.exact {
        notes.push(
            "Some of its text or a callee's was not understood, so the figures are approximate.".into(),
        );
    }
    if usage.total_vgprs.is_some() && usage.total_sgprs.is_none() {
        notes.push("The report gives no SGPR count, so SGPRs are taken not to limit the occupancy.".into());
    }
    if usage.scratch_bytes.is_some() && (usage.flags.dynamic_stack || usage.flags.recursion) {
        notes.push("The + marks a stack that may grow past the figure at run time.".into());
    }
    if usage.counts_agprs_twice {
        notes.push(
            "In a shader with VGPR inputs, LLVM 22 adds the AGPRs to the VGPRs and then again to the total."
                .into(),
        );
    }
    for (file, figure) in [(RegFile::Vgpr, Figure::Vgprs), (RegFile::Agpr, Figure::Agprs)] {
        if let Some((claimed, line)) =
            stated.with_line(figure).filter(|(claimed, _)| *claimed < usage.own[file].registers)
        {
            let last = file.short_name(usage.own[file].registers - 1);
            notes.push(format!(
                "The code names {last}, but line {line} counts only {}.",
                count(claimed, "register")
            ));
        }
    }
    let allocated = stated.with_line(Figure::AllocatedVgprs);
    if let Some((allocated, line)) = allocated.filter(|(allocated, _)| Some(*allocated) < usage.total_vgprs) {
        notes.push(format!(
            "Line {line} allocates only {}, fewer than the code names.",
            count(allocated, "vector register")
        ));
    }
    notes.extend(stated.assumption.clone());
    if let Some((reported, line)) = stated
        .with_line(Figure::Occupancy)
        .filter(|(reported, _)| waves.is_some_and(|waves| waves != *reported))
    {
        notes.push(format!(
            "For its own processor and settings, the compiler reported {} at line {line}.",
            count(reported, "wave")
        ));
    }
    if spills.scratch_is_inferred {
        notes.push(
            "Without llc's comments, every scratch access at a fixed address is taken for a spill.".into(),
        );
    }
    notes
}
