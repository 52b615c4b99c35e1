use lanescope_analysis::Loops;
use lanescope_analysis::budget::Standing;
use lanescope_analysis::resources::{self as analysis, Callee, Usage, is_entry, overruns};
use lanescope_analysis::spills::Spills;
use lanescope_ir::{Figure, Form, Function};
use lanescope_protocol::Unknown;
use lanescope_protocol::resources::{
    Basis, CallReport, DefsOnly, HeldRegisters, Mention, ResourceDetail, ResourceFlags, ResourceReport,
};
use lanescope_protocol::wording::count;
use lanescope_target::RegFile;

use super::reasons::at_instruction;
use super::{Resources, agprs, spills};
use crate::Analysis;
use crate::names::demangle;
use crate::verdict::notes::GUESSED_SPILLS;
use crate::verdict::{descriptor, target_report};

const MOST_OVERRUNS_LISTED: usize = 20;

impl Resources<'_> {
    pub(super) fn parts(&self, index: usize) -> (&Function, &Usage) {
        (&self.input.module.functions[index], &self.usage.functions[index])
    }

    /// The figures of the function at `index`. Panics if there is none.
    pub fn report(&self, index: usize) -> ResourceReport {
        let function = self.parts(index).0;
        self.report_with(index, &Spills::new(function), &Loops::new(function))
    }

    /// As [`Self::report`], where the function's tables are at hand.
    pub(crate) fn report_of(&self, index: usize, analysis: Analysis<'_>) -> ResourceReport {
        self.report_with(index, &analysis.demand().spills, analysis.loops)
    }

    fn report_with(&self, index: usize, spills: &Spills, loops: &Loops) -> ResourceReport {
        let (function, usage) = self.parts(index);
        let standing = Standing::new(function, usage, spills, loops, self.input.given());
        let vector = |file| usage.total_vgprs.map(|_| usage.counts[file].registers);
        let analysis::Flags { uses_vcc, uses_flat_scratch, dynamic_stack, recursion, indirect_call, .. } =
            usage.flags;
        ResourceReport {
            name: function.name.clone(),
            demangled: demangle(&function.name),
            pass: function.form.pass().map(Into::into),
            line: function.lines.start,
            basis: usage.basis,
            exact: usage.exact,
            entry: is_entry(function),
            target: target_report(function),
            vgprs: vector(RegFile::Vgpr),
            agprs: vector(RegFile::Agpr),
            total_vgprs: usage.total_vgprs,
            allocated_vgprs: standing.allocated_vgprs(),
            sgprs: usage.total_sgprs,
            scratch_bytes: usage.scratch_bytes,
            lds_bytes: function.header.launch.lds_bytes,
            occupancy: standing.waves(),
            llvm_occupancy: standing.llvm_waves(),
            limiter: standing.limiter(),
            flags: ResourceFlags { uses_vcc, uses_flat_scratch, dynamic_stack, recursion, indirect_call },
            vgpr_spills: standing.vgpr_spills(),
            sgpr_spills: standing.sgpr_spills(),
            spills: standing.totals,
            unknown: standing.unknown,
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
            let demangled = callee.as_deref().and_then(demangle);
            CallReport {
                callee,
                demangled,
                function,
                line: functions[index].insts[call.inst].line,
                tail: call.tail,
            }
        });
        calls.collect()
    }

    pub fn detail(&self, index: usize) -> ResourceDetail {
        self.input.visit(index, |analysis| self.detail_of(index, analysis))
    }

    pub(super) fn detail_of(&self, index: usize, analysis: Analysis<'_>) -> ResourceDetail {
        let (function, usage) = self.parts(index);
        let (spills, (summary, _)) = (&analysis.demand().spills, analysis.kept_summary());
        let [vgprs, agprs] = [RegFile::Vgpr, RegFile::Agpr].map(|file| usage.counts[file].registers);
        let held = usage.registers().map(|counts| HeldRegisters { vgprs, agprs, sgprs: counts.sgprs });
        let is_allocated = usage.basis == Basis::Allocated;
        ResourceDetail {
            verdict: summary.verdict.clone(),
            set_by: self.reasons(index),
            defs_only: is_allocated.then(|| defs_only(function, usage)),
            spill_slots: spills::slots(analysis),
            agpr_answers: (function.form != Form::Report).then(|| agprs::answers(function, is_allocated)),
            needs_lds_size: is_entry(function) && summary.unknown.contains(&Unknown::LdsSize),
            notes: notes(function, usage, spills, summary.llvm_occupancy),
            occupancy_panel: held.and_then(|held| analysis.occupancy_panel(held)),
        }
    }
}

fn defs_only(function: &Function, usage: &Usage) -> DefsOnly {
    let [sgprs, vgprs, agprs] = RegFile::COUNTED.map(|file| usage.defs_only[file].registers);
    let overruns = overruns(function, &usage.defs_only);
    let mention = |overrun: &analysis::Overrun| Mention {
        text: format!("reads {}", overrun.reg.short_name()),
        ..at_instruction(function, overrun.inst)
    };
    DefsOnly {
        vgprs,
        agprs,
        total_vgprs: analysis::combined(function.target(), vgprs, agprs),
        sgprs: sgprs + usage.extra_sgprs(),
        overrun_count: overruns.len() as u32,
        overruns: overruns.iter().take(MOST_OVERRUNS_LISTED).map(mention).collect(),
    }
}

fn notes(function: &Function, usage: &Usage, spills: &Spills, waves: Option<u32>) -> Vec<String> {
    let stated = &function.header.stated;
    let mut notes = Vec::new();
    if usage.basis == Basis::Pressure {
        notes.push(
            "Registers are not allocated yet, so the counts are peak pressure in this order, up to the allocator's limit. \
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
    notes.extend(descriptor::notes(function, usage));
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
        notes.push(GUESSED_SPILLS.into());
    }
    notes
}
