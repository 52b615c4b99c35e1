//! Stepping through a region pick by pick.

use lanescope_analysis::Pressure;
use lanescope_ir::Arrange;
use lanescope_protocol::schedule::{Candidate, Figure, Picking, State};
use lanescope_protocol::{Column, Tracker};
use lanescope_transform::schedule::{Node, Picker};

use super::lab::Lab;
use crate::pressure::direction;

/// The ready nodes that are weighed at each pick: those nearest to the picks in the input.
const MOST_CANDIDATES: usize = 256;
/// Enough picks that a held key never waits for the next answer.
const PLANNED_PICKS: usize = 32;

struct Stepper<'a> {
    picker: Picker<'a>,
    state: &'a State,
    figure: Figure,
    trail: Vec<[u32; 4]>,
}

impl Lab<'_> {
    /// The region's order after the picks, and what could come next.
    pub fn picking(&self, state: &State, picks: &[Node], figure: Figure) -> (Vec<Node>, Picking) {
        let mut stepper = Stepper::new(self, state, picks, figure);
        let (order, ready_count) = (stepper.picker.order(), stepper.picker.ready().len() as u32);
        let mut ready = stepper.candidates();
        ready.arrange_by_key(|candidate| candidate.node);
        let picking = Picking {
            direction: state.direction,
            picks: Column(stepper.picker.picks().to_vec()),
            trail: Column(stepper.trail.clone()),
            ready,
            ready_count,
            plan: std::iter::from_fn(|| stepper.step()).take(PLANNED_PICKS).collect(),
        };
        (order, picking)
    }

    pub fn finish(&self, state: &State, picks: &[Node]) -> Vec<Node> {
        let mut stepper = Stepper::new(self, state, picks, self.figures(state).1);
        while stepper.step().is_some() {}
        stepper.picker.picks().to_vec()
    }
}

impl<'a> Stepper<'a> {
    /// Replays the picks, as far as they are legal.
    fn new(lab: &Lab<'a>, state: &'a State, picks: &[Node], figure: Figure) -> Self {
        let picker = Picker::new(lab.dag, lab.analysis.liveness, direction(state.direction));
        let mut stepper = Self { picker, state, figure, trail: Vec::new() };
        for &node in picks {
            if !stepper.picker.pick(node) {
                break;
            }
            stepper.trail.push(stepper.picker.estimates().all().map(|pressure| stepper.read(pressure)));
        }
        stepper
    }

    fn read(&self, pressure: Pressure) -> u32 {
        match self.figure {
            Figure::Vector => pressure.vgpr() + pressure.agpr(),
            Figure::Vgpr => pressure.vgpr(),
            Figure::Agpr => pressure.agpr(),
            Figure::Sgpr => pressure.sgpr(),
        }
    }

    /// The nearest first.
    fn candidates(&self) -> Vec<Candidate> {
        let weigh = |node| {
            let [estimates @ .., truth] =
                self.picker.speculate(node).all().map(|pressure| self.read(pressure));
            Candidate { node, estimates, truth }
        };
        match self.state.direction {
            Tracker::Upward => self.picker.ready().rev().take(MOST_CANDIDATES).map(weigh).collect(),
            Tracker::Downward => self.picker.ready().take(MOST_CANDIDATES).map(weigh).collect(),
        }
    }

    /// Picks the candidate that the state's estimate puts lowest. A tie keeps the input's order.
    fn step(&mut self) -> Option<Node> {
        let estimate = self.state.estimate as usize;
        let node = self.candidates().into_iter().min_by_key(|candidate| candidate.estimates[estimate])?.node;
        self.picker.pick(node).then_some(node)
    }
}
