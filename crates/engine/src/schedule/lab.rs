//! One region, as the Schedule view shows it.

use std::cmp::Reverse;

use lanescope_ir::Arrange;
use lanescope_protocol::schedule::{Board, Figure, Floor, Listing, Mode, RegionId, State};
use lanescope_protocol::{Column, wording};
use lanescope_transform::schedule::{Dag, Gauge, Node, OVERLAP_CAVEAT, Priorities, Region, Regions, Search};
use rustc_hash::FxHashMap;

use super::identity::Identities;
use crate::Analysis;

const MOST_REGIONS_OFFERED: usize = 200;
/// The effort on one region's floor: a fraction of a second in a browser.
const STEPS_PER_INSTRUCTION: i64 = 3000;
const LEAST_STEPS: i64 = 1_000_000;
const MOST_STEPS: i64 = 20_000_000;

const FIGURES: [(Figure, Gauge); 4] = [
    (Figure::Vector, Gauge::Vector),
    (Figure::Vgpr, Gauge::Vgpr),
    (Figure::Agpr, Gauge::Agpr),
    (Figure::Sgpr, Gauge::Sgpr),
];

fn gauge(figure: Figure) -> Gauge {
    FIGURES[figure as usize].1
}

pub(super) struct Lab<'a> {
    pub analysis: Analysis<'a>,
    pub regions: &'a Regions,
    pub checksums: &'a [u32],
    pub priorities: &'a Priorities,
    /// Of the region that is open.
    pub index: usize,
    pub dag: &'a Dag,
}

impl Lab<'_> {
    pub fn board(&self, identities: &Identities<'_>, state: &State) -> Board {
        let region = identities.id(self.index);
        let (start, input): (_, Vec<Node>) = (self.dag.region.points.start, self.dag.graph.nodes().collect());
        let (figures, figure) = self.figures(state);
        let (order, picking, fits) = match state.mode {
            Mode::Pick => {
                let (order, picking) = self.picking(state, state.picks_of(&region), figure);
                let fits = picking.picks.len() == state.picks_of(&region).len();
                (order, Some(picking), fits)
            }
            Mode::Move => match state.order_of(&region).unwrap_or(&input) {
                made if self.dag.check(made).is_ok() => (made.to_vec(), None, true),
                _ => (input.clone(), None, false),
            },
        };
        let pressure = |order: &[Node]| {
            self.dag.profile(order).iter().map(|load| load.registers(gauge(figure))).collect()
        };
        let edited: Vec<_> = work(state).filter(|(id, _)| identities.is_edited(id)).collect();
        let was_here = edited.iter().any(|(_, start)| self.regions.nearest(*start) == Some(self.index));
        let warning = if self.analysis.function.approximate {
            Some("Some of this function was not understood, so figures may be wrong and dependences missing.")
        } else if was_here && work(state).all(|(id, _)| *id != region) {
            Some(
                "This region has been edited since you ordered it. Your work is kept, but not applied; \
                 undoing the edit brings it back.",
            )
        } else {
            (!fits).then_some("The saved order does not fit this code, and is set aside.")
        };
        Board {
            regions: self.offered_regions(figure, identities, state),
            region,
            edited: edited.into_iter().map(|(id, _)| id.clone()).collect(),
            is_reorderable: self.regions.all.iter().any(|region| region.fixed_order.is_none()),
            start,
            figures,
            figure,
            pressure: pressure(&order),
            input_pressure: pressure(&input),
            order: Column(order),
            fits,
            warning: warning.map(str::to_owned),
            picking,
        }
    }

    /// The figures that mean something here, and the one to show.
    pub fn figures(&self, state: &State) -> (Vec<Figure>, Figure) {
        let gauges = self.priorities.gauges(self.regions.peak());
        let offered =
            FIGURES.into_iter().filter(|(figure, gauge)| gauges.contains(gauge) || *figure == Figure::Vgpr);
        let figures: Vec<Figure> = offered.map(|(figure, _)| figure).collect();
        let costliest = figures.iter().copied().find(|figure| gauges.first() == Some(&gauge(*figure)));
        let figure = state.figure.filter(|figure| figures.contains(figure)).or(costliest).unwrap_or_default();
        (figures, figure)
    }

    fn offered_regions(
        &self,
        figure: Figure,
        identities: &Identities<'_>,
        state: &State,
    ) -> Vec<(u32, String)> {
        let worked_on: Vec<u32> = work(state).filter_map(|(id, _)| identities.start(id)).collect();
        let has_work = |region: &Region| worked_on.contains(&region.points.start);
        let mut offered: Vec<&Region> = self.regions.all.iter().collect();
        if offered.len() > MOST_REGIONS_OFFERED {
            offered.arrange_by_key(|region| {
                (**region != self.dag.region, !has_work(region), Reverse(region.peak[gauge(figure)]))
            });
            offered.truncate(MOST_REGIONS_OFFERED);
            offered.arrange_by_key(|region| region.points.start);
        }
        let label = |region: &Region| {
            let line = |node| self.analysis.line(region.point(node));
            let lines = wording::lines(line(0), line(region.nodes().end - 1));
            let block = self.analysis.function.block_name(region.block);
            let mark = if has_work(region) { " · changed" } else { "" };
            format!("{lines} · peak {} · {block}{mark}", region.peak[gauge(figure)])
        };
        offered.into_iter().map(|region| (region.points.start, label(region))).collect()
    }

    pub fn listing(&self) -> Listing {
        let (function, region) = (self.analysis.function, &self.dag.region);
        let heads = region
            .nodes()
            .map(|node| &function.insts[self.analysis.liveness.points.head(region.point(node))]);
        let (mut reasons, mut numbers) = (Vec::new(), FxHashMap::default());
        let edges = self.dag.graph.edges().iter().map(|edge| {
            let reason = numbers.entry(edge.why.describe(function)).or_insert_with_key(|reason| {
                reasons.push(reason.clone());
                reasons.len() as u32 - 1
            });
            [edge.from, edge.to, *reason]
        });
        Listing {
            start: region.points.start,
            lines: heads.clone().map(|inst| inst.line).collect(),
            texts: heads.map(|inst| function.text(inst.text).to_owned()).collect(),
            edges: edges.collect(),
            reasons,
        }
    }

    pub fn floor(&self, figure: Figure) -> Floor {
        let (gauge, nodes) = (gauge(figure), self.dag.graph.nodes());
        let (start, input) = (self.dag.region.points.start, self.dag.region.peak.registers(gauge));
        if let Some(fixed) = self.dag.region.fixed_order {
            let (best_order, finding) = (nodes.collect(), fixed.explain());
            return Floor {
                start,
                figure,
                bound: input,
                best_peak: input,
                best_order,
                is_fixed: true,
                finding,
            };
        }
        let mut search =
            Search::new(self.dag, nodes.clone().collect(), self.priorities.goal(gauge, self.regions.peak()));
        search.run((STEPS_PER_INSTRUCTION * i64::from(nodes.end)).clamp(LEAST_STEPS, MOST_STEPS));
        let (best_peak, best_order) = match self.dag.peak(search.best()).registers(gauge) {
            peak if peak < input => (peak, search.best().iter().copied().collect()),
            _ => (input, nodes.collect()),
        };
        let bound = search.bound().max(0) as u32;
        let mut finding = finding(figure, input, best_peak, bound);
        if self.dag.graph.orders_accesses() {
            finding = format!("{finding} {OVERLAP_CAVEAT}");
        }
        Floor { start, figure, bound, best_peak, best_order, is_fixed: false, finding }
    }
}

/// The region of each order and each list of picks, with its first point at the time.
fn work(state: &State) -> impl Iterator<Item = (&RegionId, u32)> {
    let orders = state.orders.iter().filter_map(|made| Some((made.region.as_ref()?, made.start)));
    orders.chain(state.picked.iter().map(|picks| (&picks.region, picks.start)))
}

fn finding(figure: Figure, input: u32, best: u32, bound: u32) -> String {
    let amount = |registers| wording::count(registers, figure.noun());
    match (input - best, best.saturating_sub(bound)) {
        (0, 0) => "The algorithm forces this region's peak: no order lowers it.".into(),
        (0, open) => format!("No better order was found, and none can save more than {}.", amount(open)),
        (saved, 0) => {
            format!("The input's order costs {}. The algorithm forces the other {bound}.", amount(saved))
        }
        (saved, _) => format!(
            "The input's order costs at least {}. The algorithm forces at least {bound}.",
            amount(saved)
        ),
    }
}
