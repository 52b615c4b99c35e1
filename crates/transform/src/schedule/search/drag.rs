//! Local search. A move drags a few neighbouring nodes down the order, together with whatever
//! depends on them on the way, and drops them where the cost is least.
//!
//! The cost is the sum of `base^load` over all positions. It falls as the peak does, and also
//! rewards progress on a plateau. Because it is exponential, the dragged group's share at any
//! place is one product, so a single pass prices every destination.

use std::ops::Range;

use fastrand::Rng;

use super::Goal;
use super::layout::Layout;
use super::problem::Problem;
use crate::schedule::region::Node;

/// How far a group is dragged, and how large it may grow. One drag in [`LONG_SHOTS`] goes further.
const USUAL_LIMITS: Limits = Limits { reach: 256, members: 48 };
const LONG_LIMITS: Limits = Limits { reach: 2048, members: 192 };
const LONG_SHOTS: u32 = 10;
const MOST_SEEDS: u32 = 16;
/// A sweep that spends more than this skips positions until it has caught up.
const MOST_STEPS_PER_POSITION: i64 = 400;

#[derive(Clone, Copy)]
struct Limits {
    reach: usize,
    members: usize,
}

/// `base^exponent`, by multiplication alone so that every platform agrees.
pub(super) struct Powers(Vec<f64>);

impl Powers {
    /// `sharpness` is about how many times e a position at `peak` costs more than an empty one.
    pub fn new(peak: i32, sharpness: f64) -> Self {
        let reach = 2 * peak.max(1) as usize + 8;
        let base = 1.0 + sharpness / (f64::from(peak) + sharpness / 2.0);
        let mut table = vec![1.0; 2 * reach + 1];
        for step in 1..=reach {
            table[reach + step] = table[reach + step - 1] * base;
            table[reach - step] = table[reach - step + 1] / base;
        }
        Self(table)
    }

    #[inline]
    pub fn of(&self, exponent: i32) -> f64 {
        let reach = self.0.len() as i32 / 2;
        self.0[(exponent.clamp(-reach, reach) + reach) as usize]
    }
}

/// What the goal's gauge reads round one position.
#[derive(Clone, Copy, Default)]
struct Level {
    at: i32,
    after: i32,
    cost: f64,
}

#[derive(Clone, Copy)]
struct Member {
    position: usize,
    change: i32,
    extras: [i32; 2],
}

/// How the dragged group holds a span.
#[derive(Clone, Copy, Default)]
struct Hold {
    drag: u32,
    /// The member that opens it, until one of its pins passes the group.
    opener: Option<u16>,
    last_member: u16,
}

pub(super) struct Sweep<'a> {
    layout: Layout<'a>,
    goal: Goal,
    powers: Powers,
    peak: i32,
    levels: Vec<Level>,
    /// Counts drags in twos. A node marked `drag + 1` depends on the group, and one marked `drag`
    /// may take over an end of a span from it, or hand one over.
    drag: u32,
    marks: Vec<u32>,
    holds: Vec<Hold>,
    members: Vec<Member>,
    /// The group's change in load, and its cost if it started from a load of zero.
    shift: i32,
    group_cost: f64,
    /// The stretch that a move rearranges, as it was, and the spans whose ends it may change.
    saved: Vec<Node>,
    stale: Vec<u32>,
    steps: i64,
}

impl<'a> Sweep<'a> {
    pub fn new(problem: &'a Problem, order: Vec<Node>, goal: Goal, sharpness: f64) -> Self {
        let layout = Layout::new(problem, order);
        let peak = layout.peak()[goal.gauge];
        let mut sweep = Self {
            layout,
            goal,
            powers: Powers::new(peak, sharpness),
            peak,
            levels: vec![Level::default(); problem.len()],
            drag: 0,
            marks: vec![0; problem.len()],
            holds: vec![Hold::default(); problem.spans.len()],
            members: Vec::new(),
            shift: 0,
            group_cost: 0.0,
            saved: Vec::new(),
            stale: Vec::new(),
            steps: 8 * problem.len() as i64,
        };
        sweep.read_levels(0..problem.len());
        sweep
    }

    /// Tries a drag from each position that adds load, from the bottom up.
    pub fn run(mut self, rng: &mut Rng, steps: &mut i64) -> Layout<'a> {
        for start in (0..self.levels.len()).rev() {
            let is_behind = self.steps > MOST_STEPS_PER_POSITION * (self.levels.len() - start + 1000) as i64;
            if is_behind || self.levels[start].at <= self.layout.before[start][self.goal.gauge] {
                continue;
            }
            let seeds = if rng.bool() { rng.u32(2..=MOST_SEEDS) as usize } else { 1 };
            let limits = if rng.u32(0..LONG_SHOTS) == 0 { LONG_LIMITS } else { USUAL_LIMITS };
            if let Some(end) = self.best_drop(start, seeds, limits) {
                self.drop_at(start, end);
            }
        }
        *steps -= self.steps;
        self.layout
    }

    /// The position after which the group lowers the cost most. It starts as `seeds` nodes in a row.
    fn best_drop(&mut self, start: usize, seeds: usize, limits: Limits) -> Option<usize> {
        self.drag += 2;
        self.members.clear();
        (self.shift, self.group_cost) = (0, 0.0);
        let (mut old_cost, mut passed_cost) = (0.0, 0.0);
        let (mut best, mut best_gain) = (None, 0.0);
        for position in start..self.levels.len().min(start + limits.reach) {
            self.steps += 1;
            let level = self.levels[position];
            let mark = self.marks[self.layout.order[position] as usize];
            old_cost += level.cost;
            if mark > self.drag || position < start + seeds {
                if self.members.len() == limits.members {
                    break;
                }
                self.join(position);
                continue;
            }
            let at = if mark == self.drag { self.trade_ends(position) } else { level.at - self.shift };
            if at > self.peak {
                break;
            }
            passed_cost += self.powers.of(at);
            // A move that gains nothing is made too: it crosses a plateau.
            let gain = old_cost * (1.0 + 1e-12)
                - passed_cost
                - self.powers.of(level.after - self.shift) * self.group_cost;
            if gain > best_gain {
                (best, best_gain) = (Some(position), gain);
            }
        }
        best
    }

    fn member_at(&self, position: usize) -> Member {
        let (gauge, node) = (self.goal.gauge, self.layout.order[position] as usize);
        let change = self.levels[position].after - self.layout.before[position][gauge];
        Member { position, change, extras: self.layout.problem.extras[node].map(|extra| extra[gauge]) }
    }

    fn join(&mut self, position: usize) {
        let (problem, node) = (self.layout.problem, self.layout.order[position]);
        let index = self.members.len() as u16;
        for span in problem.spans_of.get(node as usize).iter().map(|span| *span as usize) {
            if problem.spans[span].weight[self.goal.gauge] == 0 {
                continue;
            }
            let [first, last] = self.layout.ends[span];
            let hold = &mut self.holds[span];
            hold.last_member = index;
            if hold.drag != self.drag {
                (hold.drag, hold.opener) = (self.drag, (first == node).then_some(index));
                let traders =
                    if first == node { problem.pins.get(span) } else { std::slice::from_ref(&last) };
                for &trader in traders {
                    self.marks
                        .get_mut(trader as usize)
                        .into_iter()
                        .for_each(|mark| *mark = self.drag.max(*mark));
                }
                self.steps += traders.len() as i64 / 4;
            }
        }
        let below = problem.below.get(node as usize);
        below.iter().for_each(|next| self.marks[*next as usize] = self.drag + 1);
        self.steps += 8 + below.len() as i64 / 4;
        self.members.push(self.member_at(position));
        self.price(usize::from(index));
    }

    /// Adds the members from `first` on to the group's shift and cost.
    fn price(&mut self, first: usize) {
        for member in &self.members[first..] {
            self.group_cost += self.powers.of(self.shift + member.height());
            self.shift += member.change;
        }
    }

    /// Lets a node that shares spans with the group pass it, and returns the load at that node.
    fn trade_ends(&mut self, position: usize) -> i32 {
        let (problem, node) = (self.layout.problem, self.layout.order[position]);
        let mut passing = self.member_at(position);
        let before = self.levels[position].after - passing.change - self.shift;
        for span in problem.spans_of.get(node as usize).iter().map(|span| *span as usize) {
            let (hold, weight) = (&mut self.holds[span], problem.spans[span].weight[self.goal.gauge]);
            if hold.drag == self.drag {
                let closer = (self.layout.ends[span][1] == node).then_some(hold.last_member);
                for member in hold.opener.take().into_iter().chain(closer) {
                    self.members[usize::from(member)].change -= weight;
                    passing.change += weight;
                }
            }
        }
        self.steps += 6 + self.members.len() as i64 / 2;
        (self.shift, self.group_cost) = (0, 0.0);
        self.price(0);
        before + passing.height()
    }

    /// Makes the move, unless it takes some gauge over its cap.
    fn drop_at(&mut self, start: usize, end: usize) {
        let stretch = start..end + 1;
        self.members.retain(|member| member.position <= end);
        self.saved.clear();
        self.saved.extend(&self.layout.order[stretch.clone()]);
        let mut members = self.members.iter().map(|member| member.position).peekable();
        let passed = stretch.clone().filter(|position| members.next_if_eq(position).is_none());
        let moved = passed.chain(self.members.iter().map(|member| member.position));
        self.layout.order[start..]
            .iter_mut()
            .zip(moved)
            .for_each(|(slot, from)| *slot = self.saved[from - start]);
        self.refresh(stretch.clone());
        if stretch.clone().all(|position| self.layout.at(position).fits(self.goal.caps)) {
            self.read_levels(stretch);
        } else {
            self.layout.order[stretch.clone()].copy_from_slice(&self.saved);
            self.refresh(stretch);
        }
    }

    fn refresh(&mut self, stretch: Range<usize>) {
        let problem = self.layout.problem;
        let nodes = self.members.iter().map(|member| self.saved[member.position - stretch.start]);
        self.stale.clear();
        let spans = nodes.flat_map(|node| problem.spans_of.get(node as usize));
        self.stale.extend(spans.filter(|span| self.layout.has_end_in(**span, &stretch)));
        self.stale.sort_unstable();
        self.stale.dedup();
        let pins: usize = self.stale.iter().map(|span| 4 + problem.pins.get(*span as usize).len() / 2).sum();
        self.steps += (4 * stretch.len() + pins) as i64;
        self.layout.refresh(stretch, self.stale.iter().copied());
    }

    fn read_levels(&mut self, stretch: Range<usize>) {
        for position in stretch {
            let at = self.layout.at(position)[self.goal.gauge];
            let after = self.layout.before[position + 1][self.goal.gauge];
            self.levels[position] = Level { at, after, cost: self.powers.of(at) };
        }
    }
}

impl Member {
    /// The load at it, over the load before it.
    #[inline]
    fn height(&self) -> i32 {
        self.extras[0].max(self.change + self.extras[1])
    }
}
