//! A region reduced to what its pressure depends on.
//!
//! A value is live from the first node that touches it to the last. That reads the same from either
//! end, so every algorithm here works downwards and is run on the reversed problem to work upwards.

use lanescope_analysis::Grouped;
use lanescope_target::LaneMask;

use super::halves::join_halves;
use crate::schedule::dag::Dag;
use crate::schedule::graph::{Dependence, Edge};
use crate::schedule::load::{Gauge, Load};
use crate::schedule::region::Node;

#[derive(Clone, Copy)]
pub(super) struct Span {
    pub weight: Load,
    /// False where it is live from above the region.
    pub opens: bool,
    /// False where it is live below the region.
    pub closes: bool,
}

/// What to do about dependences that are only assumed, and 16-bit values that share a register in
/// some orders and not in others. A search must count them, and a bound must not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Doubt {
    Overcount,
    Undercount,
}

pub(super) struct Problem {
    pub above: Grouped<Node>,
    pub below: Grouped<Node>,
    pub spans: Vec<Span>,
    /// By span: the nodes that touch it.
    pub pins: Grouped<Node>,
    pub spans_of: Grouped<u32>,
    pub entry: Load,
    pub exit: Load,
    /// By node: what it needs beyond the live values while it reads, and once it has written.
    pub extras: Vec<[Load; 2]>,
    /// Whether there was no [`Doubt`].
    pub is_exact: bool,
}

impl Problem {
    pub fn new(dag: &Dag, doubt: Doubt) -> Self {
        let count = dag.graph.nodes().len();
        let mut builder = Builder {
            spans: Vec::new(),
            pins: Vec::new(),
            last_start: 0,
            entry: dag.touches.untouched,
            exit: dag.touches.untouched,
            extras: vec![[Load::default(); 2]; count],
            is_exact: true,
        };
        builder.add_values(dag, doubt);
        builder.add_early_clobbers(dag, doubt);
        let Builder { spans, pins, entry, exit, extras, is_exact, .. } = builder;
        let is_assumed = |edge: &Edge| edge.why == Dependence::Assumed;
        let is_exact = is_exact && !dag.graph.edges().iter().any(is_assumed);
        let edges = dag.graph.edges().iter().filter(|edge| doubt == Doubt::Overcount || !is_assumed(edge));
        let edges: Vec<(Node, Node)> = edges.map(|edge| (edge.from, edge.to)).collect();
        Self {
            above: Grouped::by(count, &edges, |&(from, to)| (to as usize, from)),
            below: Grouped::by(count, &edges, |&(from, to)| (from as usize, to)),
            spans_of: Grouped::by(count, &pins, |&(span, node)| (node as usize, span as u32)),
            pins: Grouped::new(spans.len(), pins.iter().copied()),
            spans,
            entry,
            exit,
            extras,
            is_exact,
        }
    }

    /// The same region upside down. Nodes keep their numbers.
    pub fn reversed(&self) -> Self {
        Self {
            above: self.below.clone(),
            below: self.above.clone(),
            spans: self
                .spans
                .iter()
                .map(|span| Span { opens: span.closes, closes: span.opens, ..*span })
                .collect(),
            pins: self.pins.clone(),
            spans_of: self.spans_of.clone(),
            entry: self.exit,
            exit: self.entry,
            extras: self.extras.iter().map(|&[reading, writing]| [writing, reading]).collect(),
            is_exact: self.is_exact,
        }
    }

    pub fn len(&self) -> usize {
        self.extras.len()
    }

    /// What is live from one end of the region to the other.
    pub fn through(&self, gauge: Gauge) -> i32 {
        self.entry[gauge]
            - self.spans.iter().filter(|span| !span.opens).map(|span| span.weight[gauge]).sum::<i32>()
    }

    /// The load at a node that takes the live values from `before` to `after`.
    #[inline]
    pub fn at(&self, node: Node, before: Load, after: Load) -> Load {
        let [reading, writing] = self.extras[node as usize];
        (before + reading).max(after + writing)
    }
}

struct Builder {
    spans: Vec<Span>,
    pins: Vec<(usize, Node)>,
    /// Where the latest span's pins begin.
    last_start: usize,
    entry: Load,
    exit: Load,
    extras: Vec<[Load; 2]>,
    is_exact: bool,
}

impl Builder {
    fn add_values(&mut self, dag: &Dag, doubt: Doubt) {
        let (values, touches) = (&dag.values, &dag.touches);
        let weighs = |value: &usize| touches.locals[values.all[*value].local as usize].bank.is_some();
        let is_half = |value: &usize| touches.cells[values.all[*value].cell].0.is_power_of_two();
        let (halves, wholes): (Vec<usize>, Vec<usize>) =
            (0..values.all.len()).filter(weighs).partition(is_half);
        let mut pins = Vec::new();
        wholes.into_iter().for_each(|value| self.add(dag, &[value], &mut pins));
        for group in join_halves(dag, halves) {
            self.is_exact &= !group.is_doubtful;
            if !group.is_doubtful || doubt == Doubt::Overcount {
                self.add(dag, &group.values, &mut pins);
            }
        }
    }

    /// One span for values that occupy the same registers.
    fn add(&mut self, dag: &Dag, values: &[usize], pins: &mut Vec<Node>) {
        let first = dag.values.all[values[0]];
        let weight = dag.touches.locals[first.local as usize].unit.over(dag.touches.cells[first.cell]);
        let mut span = Span { weight, opens: true, closes: true };
        pins.clear();
        for &value in values {
            let data = dag.values.all[value];
            pins.extend(data.writer.iter().chain(dag.values.readers.get(value)));
            span.opens &= data.writer.is_some();
            span.closes &= !data.live_out;
        }
        pins.sort_unstable();
        pins.dedup();
        if !span.opens {
            self.entry += weight;
        }
        if !span.closes {
            self.exit += weight;
        }
        let same_pins = self.pins[self.last_start..].iter().map(|pin| &pin.1).eq(pins.iter());
        match (self.spans.last_mut(), &pins[..]) {
            _ if !span.opens && !span.closes => {}
            (_, &[writer]) if span.opens && span.closes => self.extras[writer as usize][1] += weight,
            (Some(last), _) if same_pins && (last.opens, last.closes) == (span.opens, span.closes) => {
                last.weight += weight
            }
            _ => {
                self.last_start = self.pins.len();
                self.pins.extend(pins.iter().map(|node| (self.spans.len(), *node)));
                self.spans.push(span);
            }
        }
    }

    fn add_early_clobbers(&mut self, dag: &Dag, doubt: Doubt) {
        for node in dag.graph.nodes() {
            for touch in dag.touches.of(node).iter().filter(|touch| touch.early_clobber) {
                let local = dag.touches.local(touch);
                let splits = |lanes: LaneMask| lanes.0.count_ones() != 2 * lanes.dwords();
                let is_doubtful = splits(touch.written) && touch.written != local.lanes;
                self.is_exact &= !is_doubtful;
                if !is_doubtful || doubt == Doubt::Overcount {
                    self.extras[node as usize][0] +=
                        local.unit.over(touch.read | touch.written) - local.unit.over(touch.read);
                }
            }
        }
    }
}
