//! Adds up each source line's figures.

use cranelift_entity::EntityRef;
use lanescope_ir::Arrange;
use lanescope_ir::locations::Frame;
use lanescope_terms::source::{SourceLine, SpillsAtDepth};

use super::{Line, Lines, Makers, Site, lifetimes};
use crate::explain::{Explainer, Storage};
use crate::spills::SpillKind;
use crate::{Point, Resource, VectorFiles};

/// Each part is added only when it is asked for, since the verdict needs just the spills.
pub struct Tally<'a> {
    explainer: Explainer<'a>,
    lines: &'a Lines,
    makers: &'a Makers,
    /// For each [`Line`].
    rows: Vec<SourceLine>,
}

impl<'a> Tally<'a> {
    pub fn new(explainer: Explainer<'a>, lines: &'a Lines, makers: &'a Makers) -> Self {
        let places = lines.all().map(|line| lines.place(line));
        let rows =
            places.map(|place| SourceLine { file: place.file, line: place.line, ..SourceLine::default() });
        Self { explainer, lines, makers, rows: rows.collect() }
    }

    /// Changes the line that a frame counts towards, and each line that leads from there to the frame.
    fn change(&mut self, Site { frame, is_inferred }: Site, change: impl Fn(&mut SourceLine)) {
        let (lines, mut path) = (self.lines, Vec::<Frame>::new());
        if let Some(frame) = frame {
            path.extend(
                lines.locations.real_chain(frame).take_while(|inner| Some(*inner) != lines.anchor(frame)),
            );
        }
        let mut row = &mut self.rows[lines.of(frame).index()];
        loop {
            change(row);
            row.inferred |= is_inferred;
            let Some(inner) = path.pop().map(|inner| lines.locations.frames[inner]) else { return };
            let file = &lines.locations.files[inner.file].path;
            let position = row.inlined.partition_point(|own| (own.line, &own.file) < (inner.line, file));
            if row.inlined.get(position).is_none_or(|own| (own.line, &own.file) != (inner.line, file)) {
                row.inlined.insert(
                    position,
                    SourceLine { file: file.clone(), line: inner.line, ..SourceLine::default() },
                );
            }
            row = &mut row.inlined[position];
        }
    }

    /// The instructions, and the demand while they run.
    pub fn with_running(mut self) -> Self {
        let Explainer { function, liveness, loops, demand, .. } = self.explainer;
        let files = VectorFiles::of(function);
        for block in function.blocks.keys() {
            for step in liveness.steps(block) {
                let insts = liveness.points.insts(step.point);
                let instructions =
                    insts.iter().filter(|inst| function.counts_as_instruction(**inst)).count() as u32;
                let [vector, scalar] = [Resource::Vector, Resource::Scalar]
                    .map(|resource| demand.fuller_half(&step, resource, files).demand.of(resource, files));
                self.change(Site { frame: self.makers.running(step.point), is_inferred: false }, |row| {
                    if vector > row.demand || row.listing_line.is_none() {
                        (row.demand, row.listing_line) = (vector, Some(function.insts[insts[0]].line));
                    }
                    row.instructions += instructions;
                    row.sgpr_demand = row.sgpr_demand.max(scalar);
                    row.loop_depth = row.loop_depth.max(loops.depth(block));
                });
            }
        }
        self
    }

    /// Who holds the registers of `resource` at its peak.
    pub fn with_holders(mut self, resource: Resource, peak: Point) -> Self {
        let (function, points) = (self.explainer.function, &self.explainer.liveness.points);
        for live in self.explainer.snapshot(peak, resource).into_iter().flat_map(|snapshot| snapshot.values) {
            for holding in &live.holdings {
                let made_on = holding.made_at.map(|at| function.insts[points.head(at)].line);
                let site = self.makers.site(live.value, holding.origin, holding.made_at);
                self.change(if resource == Resource::Scalar { unmarked(site) } else { site }, |row| {
                    row.listing_line = row.listing_line.or(made_on);
                    if resource == Resource::Scalar {
                        row.sgprs_held += 1;
                    } else {
                        row.held += 1;
                        row.held_spilled += u32::from(holding.storage == Storage::Spilled);
                    }
                });
            }
        }
        self
    }

    /// `counts` are the function's spills of vector registers and of SGPRs, which may be the compiler's own.
    pub fn with_spills(mut self, counts: [Option<u32>; 2]) -> Self {
        let Explainer { function, liveness, loops, demand, .. } = self.explainer;
        let points = liveness.points.by_inst();
        let mut stores: [Vec<(Site, u32)>; 2] = Default::default();
        for (spill, depth) in demand.spills.with_depths(function, loops) {
            let is_scalar = spill.kind == SpillKind::Lane;
            let Some(point) = points[spill.inst].filter(|_| is_scalar || spill.is_vector_spill(function))
            else {
                continue;
            };
            for (_, site) in self.makers.of_spill(self.explainer, spill, point) {
                match (spill.is_reload, is_scalar) {
                    (false, _) => stores[usize::from(is_scalar)].push((site, depth)),
                    (true, true) => self.change(unmarked(site), |row| row.sgpr_reloads += 1),
                    (true, false) => self.change(site, |row| {
                        row.vgpr_reloads += 1;
                        at_depth(row, depth).vgpr_reloads += 1;
                    }),
                }
            }
        }
        // Where the compiler counts more than the code shows, they have no line. Where it counts fewer,
        // those without a line are the first to be left out.
        for (stores, count) in stores.iter_mut().zip(counts) {
            stores.arrange_by_key(|(site, _)| (site.frame.is_none(), site.is_inferred));
            stores.truncate(count.map_or(usize::MAX, |count| count as usize));
        }
        let unseen = |kind: usize| counts[kind].map_or(0, |count| count - stores[kind].len() as u32);
        let none = &mut self.rows[Line::NONE.index()];
        (none.vgpr_spills, none.sgpr_spills) = (unseen(0), unseen(1));
        if none.vgpr_spills > 0 {
            at_depth(none, 0).vgpr_spills += unseen(0);
        }
        let [vector, scalar] = stores;
        for (site, depth) in vector {
            self.change(site, |row| {
                row.vgpr_spills += 1;
                at_depth(row, depth).vgpr_spills += 1;
            });
        }
        scalar.into_iter().for_each(|(site, _)| self.change(unmarked(site), |row| row.sgpr_spills += 1));
        self
    }

    pub fn with_lifetimes(mut self) -> Self {
        for (line, found) in lifetimes::find(self.explainer, self.lines, self.makers) {
            self.rows[line.index()].lifetimes = found;
        }
        self
    }

    /// For each [`Line`].
    pub fn finish(self) -> Vec<SourceLine> {
        self.rows
    }
}

/// The mark stands beside a line's vector figures, so no SGPR sets it.
fn unmarked(site: Site) -> Site {
    Site { is_inferred: false, ..site }
}

fn at_depth(row: &mut SourceLine, loop_depth: u32) -> &mut SpillsAtDepth {
    let position = row.by_loop_depth.partition_point(|own| own.loop_depth < loop_depth);
    if row.by_loop_depth.get(position).is_none_or(|own| own.loop_depth != loop_depth) {
        row.by_loop_depth.insert(position, SpillsAtDepth { loop_depth, ..SpillsAtDepth::default() });
    }
    &mut row.by_loop_depth[position]
}
