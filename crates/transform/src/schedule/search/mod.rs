//! Looks for an order of one region with a low peak, and for a bound below which there is none.
//!
//! Effort is counted in steps and chance is seeded, so the result is the same on every machine.

mod bound;
mod cut;
mod drag;
mod exact;
mod frontier;
mod greedy;
mod halves;
mod layout;
mod problem;

use fastrand::Rng;
use lanescope_ir::Arrange;

use super::dag::Dag;
use super::load::{Gauge, Load};
use super::region::Node;
use drag::{Powers, Sweep};
use frontier::Frontier;
use greedy::Heuristic;
use layout::Layout;
use problem::{Doubt, Problem};

/// How many of the heuristics' orders go on to local search. Each round of it drops half.
const CANDIDATES: usize = 4;
/// The heuristics run again, guided by the working order, after this many rounds without progress.
const RESTART_ROUNDS: u32 = 5;
const MOST_IDLE_ROUNDS: u32 = 24;
const RANKING_SHARPNESS: f64 = 16.0;

/// Lower one gauge, and keep every gauge within its cap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Goal {
    pub gauge: Gauge,
    pub caps: Load,
}

/// An order that local search is working on.
struct Candidate {
    order: Vec<Node>,
    peak: Load,
    cost: f64,
}

pub struct Search {
    downward: Problem,
    upward: Problem,
    /// For the bound, where the other two are not exact.
    undercounted: Option<Problem>,
    goal: Goal,
    best: Vec<Node>,
    peak: i32,
    bound: i32,
    powers: Powers,
    /// The cheapest first.
    candidates: Vec<Candidate>,
    rounds: u32,
    /// Rounds since the peak last fell.
    idle_rounds: u32,
    /// Whether exact search has shown that the caps allow nothing better.
    is_proven: bool,
    rng: Rng,
}

impl Search {
    /// Starts from a legal order.
    pub fn new(dag: &Dag, order: Vec<Node>, goal: Goal) -> Self {
        let downward = Problem::new(dag, Doubt::Overcount);
        let undercounted = (!downward.is_exact).then(|| Problem::new(dag, Doubt::Undercount));
        let layout = Layout::new(&downward, order);
        let powers = Powers::new(layout.peak()[goal.gauge], RANKING_SHARPNESS);
        let start = Candidate::new(layout, goal.gauge, &powers);
        Self {
            bound: bound::local(undercounted.as_ref().unwrap_or(&downward), goal.gauge),
            upward: downward.reversed(),
            downward,
            undercounted,
            goal: Goal { caps: goal.caps.max(start.peak), ..goal },
            best: start.order.clone(),
            peak: start.peak[goal.gauge],
            powers,
            candidates: vec![start],
            rounds: 0,
            idle_rounds: 0,
            is_proven: false,
            rng: Rng::with_seed(1),
        }
    }

    pub fn best(&self) -> &[Node] {
        &self.best
    }

    /// A figure that the goal's gauge reaches in every order, whatever the caps.
    pub fn bound(&self) -> i32 {
        self.bound
    }

    /// Spends up to `steps` on the order, and as many again on the bound.
    pub fn run(&mut self, steps: i64) {
        let mut left = steps;
        while !self.is_finished() && (left > 0 || !self.has_started()) {
            self.round(&mut left);
        }
        self.raise_bound(&mut (steps / 2));
        self.search_exactly(&mut (steps / 2));
    }

    /// The goal's gauge at the peak of [`Self::best`], or a little more.
    pub(super) fn peak(&self) -> i32 {
        self.peak
    }

    pub(super) fn has_started(&self) -> bool {
        self.rounds > 0
    }

    /// Whether more rounds are pointless.
    pub(super) fn is_finished(&self) -> bool {
        self.is_proven || self.peak <= self.bound || self.idle_rounds >= MOST_IDLE_ROUNDS
    }

    /// One more effort, whose cost it takes from `steps`.
    pub(super) fn round(&mut self, steps: &mut i64) {
        self.idle_rounds += 1;
        let size = self.best.len() as i64;
        match self.rounds {
            0 => self.try_heuristics(steps),
            1 => with_at_most(100 * size, steps, |steps| self.raise_bound(steps)),
            3 | 8 if size <= exact::MOST_NODES as i64 => {
                with_at_most(500 * size, steps, |steps| self.search_exactly(steps))
            }
            _ if self.idle_rounds.is_multiple_of(RESTART_ROUNDS) => self.try_heuristics(steps),
            _ => self.search_locally(steps),
        }
        self.rounds += 1;
    }

    /// Exact search from the best order so far. On a region that is too large it does nothing.
    pub fn search_exactly(&mut self, steps: &mut i64) {
        let Goal { gauge, .. } = self.goal;
        if self.best.len() > exact::MOST_NODES || self.peak <= self.bound {
            return;
        }
        let outcome = exact::search(&self.downward, self.goal, self.peak, self.bound, steps);
        self.is_proven |= outcome.is_proven;
        if let Some((order, _)) = outcome.best {
            self.candidates.push(Candidate::new(Layout::new(&self.downward, order), gauge, &self.powers));
            self.rank_candidates(CANDIDATES);
        }
        let (problem, uncapped) =
            (self.undercounted.as_ref().unwrap_or(&self.downward), Goal { gauge, caps: Load::UNLIMITED });
        let outcome = exact::search(problem, uncapped, self.peak, self.bound, steps);
        if outcome.is_proven {
            self.bound = outcome.best.map_or(self.peak, |(_, peak)| peak);
        }
    }

    pub(super) fn raise_bound(&mut self, steps: &mut i64) {
        if self.peak <= self.bound {
            return;
        }
        let layout = Layout::new(self.undercounted.as_ref().unwrap_or(&self.downward), self.best.clone());
        self.bound = bound::by_cuts(&layout, self.goal.gauge, self.bound, steps);
    }

    fn try_heuristics(&mut self, steps: &mut i64) {
        let mut guide = self.candidates[0].order.clone();
        for (problem, is_upward) in [(&self.downward, false), (&self.upward, true)] {
            let start = Frontier::new(problem);
            for heuristic in Heuristic::ALL {
                let mut order = heuristic.run(&start, &guide, self.goal.gauge);
                if is_upward {
                    order.reverse();
                }
                self.candidates.push(Candidate::new(
                    Layout::new(&self.downward, order),
                    self.goal.gauge,
                    &self.powers,
                ));
                *steps -= 40 * guide.len() as i64;
            }
            guide.reverse();
        }
        self.candidates.retain(|candidate| candidate.peak.fits(self.goal.caps));
        self.rank_candidates(CANDIDATES);
    }

    fn search_locally(&mut self, steps: &mut i64) {
        // A blunt cost levels the whole region, and a sharp one sees only its peak.
        let sharpness = f64::from(8 << self.rng.u32(0..4));
        for candidate in &mut self.candidates {
            let mut sweep = |problem, mut order: Vec<Node>| {
                order.reverse();
                Sweep::new(problem, order, self.goal, sharpness).run(&mut self.rng, steps)
            };
            let upside_down = sweep(&self.upward, std::mem::take(&mut candidate.order));
            *candidate =
                Candidate::new(sweep(&self.downward, upside_down.order), self.goal.gauge, &self.powers);
        }
        self.rank_candidates(self.candidates.len().div_ceil(2));
    }

    fn rank_candidates(&mut self, keep: usize) {
        let gauge = self.goal.gauge;
        let lowest = self.candidates.iter().min_by_key(|candidate| candidate.peak[gauge]);
        if let Some(better) = lowest.filter(|candidate| candidate.peak[gauge] < self.peak) {
            (self.best, self.peak, self.idle_rounds) = (better.order.clone(), better.peak[gauge], 0);
        }
        self.candidates.arrange_by(|one, other| one.cost.total_cmp(&other.cost));
        self.candidates.dedup_by(|one, other| one.cost == other.cost);
        self.candidates.truncate(keep);
    }
}

impl Candidate {
    fn new(layout: Layout<'_>, gauge: Gauge, powers: &Powers) -> Self {
        let cost = (0..layout.order.len()).map(|position| powers.of(layout.at(position)[gauge])).sum();
        Self { peak: layout.peak(), order: layout.order, cost }
    }
}

fn with_at_most(allowance: i64, steps: &mut i64, work: impl FnOnce(&mut i64)) {
    let mut left = allowance;
    work(&mut left);
    *steps -= allowance - left;
}
