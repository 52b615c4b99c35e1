//! Lowers a function's peak by reordering the regions that set it, and no others.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use lanescope_analysis::{Direction, Liveness, LlvmView};
use lanescope_ir::Function;
use lanescope_ir::edit::Edit;

use super::dag::Dag;
use super::fixed_order::FixedOrder;
use super::load::{Gauge, Load};
use super::priorities::Priorities;
use super::region::{Node, Regions};
use super::reorder::{apply, moved};
use super::search::{Goal, Search};
use crate::refusal::not_reorderable;
use crate::{Outcome, Remark};

/// The search's effort on the gauge that costs most. Each other gauge gets an eighth of it.
const STEPS_PER_INSTRUCTION: i64 = 1200;
const STEPS_PER_FUNCTION: i64 = 200_000;
const MOST_STEPS: i64 = 100_000_000;
/// The effort on the bound that is reported, for each instruction of the highest region.
const BOUND_STEPS: i64 = 1200;
/// How often a plan is made again without the regions where LLVM's figure rose.
const ATTEMPTS: usize = 3;

/// Goes with a bound that rests on the order of memory accesses.
pub const OVERLAP_CAVEAT: &str =
    "The bound assumes that accesses which the MIR does not prove apart may overlap.";

pub fn min_pressure(edit: &mut Edit<'_>) -> Vec<Remark> {
    if let Some(refusal) = not_reorderable(edit) {
        return vec![refusal];
    }
    let liveness = Liveness::new(edit);
    let regions = Regions::new(edit, &liveness);
    let mut is_frozen = vec![false; regions.all.len()];
    for _ in 0..ATTEMPTS {
        let plan = Plan::new(edit, &liveness, &regions, &is_frozen);
        let (remarks, orders) = (plan.remarks(), plan.orders());
        if orders.is_empty() && is_frozen.contains(&true) {
            break;
        } else if orders.is_empty() {
            return remarks;
        }
        let mut reordered = edit.clone();
        apply(&mut reordered, &liveness, &orders);
        // LLVM counts some instructions higher than the truth. Nobody should see its figure rise.
        let old_peak = llvm_figures(edit, &liveness).max().unwrap_or(0);
        let new_liveness = Liveness::new(&reordered);
        let raised =
            (0..).zip(llvm_figures(&reordered, &new_liveness)).filter(|(_, figure)| *figure > old_peak);
        let raised: Vec<usize> = raised.filter_map(|(point, _)| regions.holding(point)).collect();
        if raised.is_empty() {
            *edit = reordered;
            return remarks;
        }
        raised.into_iter().for_each(|region| is_frozen[region] = true);
    }
    let reason = "The order is kept: each better one that was found raises the peak as LLVM counts it.";
    vec![Remark::about_function(Outcome::Declined, reason)]
}

/// The vector column of `amdgpu-print-rp` at each point.
fn llvm_figures(function: &Function, liveness: &Liveness) -> impl Iterator<Item = u32> + use<> {
    let view = LlvmView { function, liveness, direction: Direction::Upward };
    let rows = function.blocks.keys().flat_map(|block| view.rows(block));
    rows.map(|row| LlvmView::columns(row.at).1).collect::<Vec<_>>().into_iter()
}

/// By region.
type Searches = Vec<Option<Box<Search>>>;

/// A figure that no orders get below.
#[derive(Clone, Copy)]
struct Bound {
    gauge: Gauge,
    registers: i32,
    assumes_overlap: bool,
}

/// One more effort on the region that peaks highest.
fn raise_bound(searches: &mut Searches) {
    if let Some(highest) = searches.iter_mut().flatten().max_by_key(|search| search.peak()) {
        let steps = MOST_STEPS.min(STEPS_PER_FUNCTION + BOUND_STEPS * highest.best().len() as i64);
        highest.raise_bound(&mut (steps / 8 * 7));
        highest.search_exactly(&mut (steps / 8));
    }
}

/// A region that has been looked into, with the order chosen so far.
struct Opened {
    dag: Dag,
    order: Vec<Node>,
    peak: Load,
}

struct Plan<'a> {
    function: &'a Function,
    liveness: &'a Liveness,
    regions: &'a Regions,
    is_frozen: &'a [bool],
    opened: Vec<Option<Box<Opened>>>,
    /// Of the gauge that costs most.
    bound: Option<Bound>,
}

impl<'a> Plan<'a> {
    fn new(
        function: &'a Function,
        liveness: &'a Liveness,
        regions: &'a Regions,
        is_frozen: &'a [bool],
    ) -> Self {
        let opened = regions.all.iter().map(|_| None).collect();
        let mut plan = Self { function, liveness, regions, is_frozen, opened, bound: None };
        let priorities = Priorities::new(function, liveness);
        let steps = MOST_STEPS.min(STEPS_PER_FUNCTION + STEPS_PER_INSTRUCTION * liveness.points.len() as i64);
        for gauge in priorities.gauges(regions.peak()) {
            let goal = priorities.goal(gauge, plan.peak());
            let mut searches = plan.lower(goal, if plan.bound.is_none() { steps } else { steps / 8 });
            if plan.bound.is_none() {
                raise_bound(&mut searches);
                plan.bound = Some(plan.highest_bound(gauge, &searches));
            }
        }
        plan
    }

    fn highest_bound(&self, gauge: Gauge, searches: &Searches) -> Bound {
        let mut highest = Bound { gauge, registers: self.regions.fixed_peak[gauge], assumes_overlap: false };
        for (search, opened) in searches.iter().zip(&self.opened) {
            if let (Some(search), Some(opened)) = (search, opened)
                && search.bound() > highest.registers
            {
                highest.registers = search.bound();
                highest.assumes_overlap = opened.dag.graph.orders_accesses();
            }
        }
        highest
    }

    fn peak_of(&self, region: usize) -> Load {
        self.opened[region].as_ref().map_or(self.regions.all[region].peak, |opened| opened.peak)
    }

    fn peak(&self) -> Load {
        (0..self.opened.len()).fold(self.regions.fixed_peak, |peak, region| peak.max(self.peak_of(region)))
    }

    fn search(&mut self, region: usize, goal: Goal) -> Box<Search> {
        let opened = self.opened[region].get_or_insert_with(|| {
            let dag = Dag::new(self.function, self.liveness, self.regions, region);
            Box::new(Opened { order: dag.graph.nodes().collect(), peak: dag.region.peak, dag })
        });
        Box::new(Search::new(&opened.dag, opened.order.clone(), goal))
    }

    /// Always works on the region with the highest peak, until that one can go no lower.
    fn lower(&mut self, goal: Goal, mut steps: i64) -> Searches {
        let gauge = goal.gauge;
        let mut searches: Searches = self.opened.iter().map(|_| None).collect();
        let mut queue: BinaryHeap<_> =
            (0..searches.len()).map(|region| (self.peak_of(region)[gauge], Reverse(region))).collect();
        let mut reached = self.regions.fixed_peak[gauge];
        while let Some((peak, Reverse(region))) = queue.pop().filter(|(peak, _)| *peak > reached) {
            if self.regions.all[region].fixed_order.is_some() {
                reached = peak;
                continue;
            }
            let search = searches[region].get_or_insert_with(|| self.search(region, goal));
            if self.is_frozen[region] || search.is_finished() || (steps <= 0 && search.has_started()) {
                reached = peak;
            } else {
                search.round(&mut steps);
                queue.push((search.peak().min(peak), Reverse(region)));
            }
            reached = reached.max(search.bound());
        }
        self.adopt(&searches, goal, reached);
        searches
    }

    /// Takes the new orders of the regions that were above `reached`: all of them, or none.
    fn adopt(&mut self, searches: &Searches, goal: Goal, reached: i32) {
        let pairs = self.opened.iter_mut().zip(searches);
        let changes: Vec<_> = pairs
            .filter_map(|(opened, search)| opened.as_mut().zip(search.as_ref()))
            .filter(|(opened, _)| opened.peak[goal.gauge] > reached)
            .map(|(opened, search)| (opened.dag.peak(search.best()), search.best(), opened))
            .collect();
        if changes.iter().all(|(peak, ..)| peak.fits(goal.caps)) {
            for (peak, order, opened) in changes {
                (opened.order, opened.peak) = (order.to_vec(), peak);
            }
        }
    }

    fn orders(&self) -> Vec<(&Dag, &[Node])> {
        let changed = self.opened.iter().flatten().filter(|opened| !opened.order.is_sorted());
        changed.map(|opened| (&opened.dag, &opened.order[..])).collect()
    }

    fn remarks(&self) -> Vec<Remark> {
        let change = self.regions.peak().describe_change(self.peak());
        let applied =
            change.map(|change| Remark::about_function(Outcome::Applied, format!("Peak {change}.")));
        let mut remarks = Vec::from_iter(applied);
        if let Some(fixed) = self.fixed_order_at_peak() {
            let message = format!("The peak is in a region that is left alone. {}", fixed.explain());
            remarks.push(Remark::about_function(Outcome::Declined, message));
        } else {
            if remarks.is_empty() {
                let message = "The order is kept: none with a lower peak was found.";
                remarks.push(Remark::about_function(Outcome::Declined, message));
            }
            remarks.extend(self.describe_bound().map(|note| Remark::about_function(Outcome::Note, note)));
        }
        let orders = self.orders();
        if !orders.is_empty() {
            let caveat =
                "The new order ignores latency, and does not predict the order that llc would choose.";
            remarks.push(Remark::about_function(Outcome::Note, caveat));
        }
        remarks
            .extend(orders.into_iter().map(|(dag, order)| moved(self.function, self.liveness, dag, order)));
        remarks.extend(self.regions.all.iter().filter_map(|region| {
            let first = self.liveness.points.head(region.point(0));
            Some(Remark::new(Outcome::Declined, [first], region.fixed_order?.explain()))
        }));
        remarks
    }

    /// Set where the peak is only as high as it is because a region may not be reordered.
    fn fixed_order_at_peak(&self) -> Option<FixedOrder> {
        let Bound { gauge, registers, .. } = self.bound?;
        let peak = self.peak()[gauge];
        let mut at_peak = self.regions.all.iter().filter(|region| region.peak[gauge] == peak);
        at_peak.find_map(|region| region.fixed_order).filter(|_| registers < peak)
    }

    fn describe_bound(&self) -> Option<String> {
        let Bound { gauge, registers, assumes_overlap } = self.bound?;
        let rest = if registers == self.peak()[gauge] { ", so this peak is forced" } else { "" };
        let note = format!("No order within regions gets {} below {registers}{rest}.", gauge.name());
        Some(if assumes_overlap { format!("{note} {OVERLAP_CAVEAT}") } else { note })
    }
}
