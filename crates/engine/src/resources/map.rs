//! The register files of allocated code, and how each divides at its peak.

use lanescope_analysis::resources::{self as analysis, Basis, Usage, is_entry, ranges_of, roles_at_peak};
use lanescope_analysis::{Direction, Peaks, Segments};
use lanescope_ir::Function;
use lanescope_protocol::explore::Bank;
use lanescope_protocol::resources::{FileMap, RegisterMap, Role};
use lanescope_target::{AgprFile, Budget, RegFile};

use super::Resources;
use crate::Analysis;

impl Resources<'_> {
    /// `None` unless the function is allocated code.
    pub fn map(&self, index: usize) -> Option<RegisterMap> {
        self.input.visit(index, |analysis| analysis.register_map(self.parts(index).1))
    }
}

impl Analysis<'_> {
    pub(super) fn register_map(&self, usage: &Usage) -> Option<RegisterMap> {
        let function = self.function;
        let liveness = Some(self.liveness)
            .filter(|liveness| usage.basis == Basis::Allocated && !liveness.points.is_empty())?;
        let segments = Segments::new(function, liveness);
        let peaks = Peaks::new(function, liveness, Direction::Upward);
        let files = [
            (RegFile::Vgpr, Bank::Vgpr, peaks.vgpr),
            (RegFile::Agpr, Bank::Agpr, peaks.agpr),
            (RegFile::Sgpr, Bank::Sgpr, peaks.sgpr),
        ];
        let used = files.into_iter().filter(|(file, ..)| usage.counts[*file].registers > 0);
        let files = used.map(|(file, bank, peak)| {
            let count = usage.counts[file].registers;
            let found = roles_at_peak(function, liveness, &segments, (file, count), peak.at);
            let mut roles: Vec<Role> = found.into_iter().map(role).collect();
            let ranges = (0..roles.len() as u32).flat_map(|index| {
                ranges_of(liveness, &segments, file, index)
                    .iter()
                    .map(move |range| [index, range.start.0, range.end.0])
            });
            let ranges = ranges.collect();
            let added = if file == RegFile::Sgpr { Role::Extra } else { Role::Rounding };
            roles.resize(given(function, usage, file).clamp(roles.len() as u32, 1024) as usize, added);
            FileMap { bank, peak_instant: peak.at.0, peak_line: self.line(peak.at.point()), roles, ranges }
        });
        Some(RegisterMap { instructions: liveness.points.len() as u32, files: files.collect() })
    }
}

/// How many registers of a file the wave is given. A callee lives in its kernel's allocation.
fn given(function: &Function, usage: &Usage, file: RegFile) -> u32 {
    let own = usage.counts[file].registers;
    let budget = function
        .target()
        .filter(|_| is_entry(function))
        .map(|target| Budget::new(target, function.header.launch));
    let Some((budget, counts)) = budget.zip(usage.registers()) else {
        return usage.total_sgprs.filter(|_| file == RegFile::Sgpr).unwrap_or(own);
    };
    let whole = usage.allocated_vector(budget).unwrap_or(counts.vector);
    let agprs = usage.counts[RegFile::Agpr].registers;
    let shares_file = budget.target.processor.agprs() == AgprFile::Unified && agprs > 0;
    match file {
        RegFile::Vgpr if shares_file => counts.vector.saturating_sub(agprs),
        RegFile::Agpr if shares_file => whole.saturating_sub(counts.vector.saturating_sub(agprs)),
        RegFile::Vgpr | RegFile::Agpr => whole,
        _ => counts.sgprs,
    }
}

fn role(role: analysis::Role) -> Role {
    match role {
        analysis::Role::Live => Role::Live,
        analysis::Role::Reserved => Role::Reserved,
        analysis::Role::Alignment => Role::Alignment,
        analysis::Role::Hole => Role::Hole,
        analysis::Role::Untouched => Role::Untouched,
    }
}
