//! Seeded comparisons with slow and obvious methods.

use std::collections::BTreeMap;

use fastrand::Rng;
use lanescope_analysis::{Direction, LlvmView, Pressure, Step};
use lanescope_ir::OperandKind;
use lanescope_transform::schedule::{Dag, Gauge, Goal, Load, Node, Picker, Search, min_pressure};

use crate::Case;
use crate::generator::{BODY, program};

const DIRECTIONS: [Direction; 2] = [Direction::Upward, Direction::Downward];

fn random_picks<'a>(
    case: &Case,
    dag: &'a Dag,
    direction: Direction,
    seed: u64,
    mut each: impl FnMut(&Picker<'_>),
) -> Picker<'a> {
    let (mut picker, mut rng) = (Picker::new(dag, &case.liveness, direction), Rng::with_seed(seed));
    while let Some(node) = rng.choice(picker.ready().collect::<Vec<_>>()) {
        let speculated = picker.speculate(node);
        assert!(picker.pick(node));
        assert_eq!(picker.estimates(), speculated);
        each(&picker);
    }
    picker
}

fn body_steps(case: &Case) -> Vec<Step> {
    let region = &case.regions.all[BODY];
    case.liveness.steps(region.block).take(region.nodes().len()).collect()
}

#[test]
fn the_tracker_equals_a_fresh_analysis_of_the_picked_order() {
    for seed in 0..1000 {
        let case = Case::new(&program(seed, 14, seed % 3 == 0).text);
        let dag = case.dag(BODY);
        let direction = DIRECTIONS[seed as usize % 2];
        let mut tracked = Vec::new();
        let order =
            random_picks(&case, &dag, direction, seed, |picker| tracked.push(picker.estimates())).order();
        let (text, _) = case.reordered(BODY, &order);
        let fresh = Case::new(&text);
        let context = format!("seed {seed}\n{}\n{text}", case.module.source);

        let steps = body_steps(&fresh);
        let view = LlvmView { function: fresh.function(), liveness: &fresh.liveness, direction };
        let mut truth: Vec<Pressure> =
            [steps[0].before].into_iter().chain(steps.iter().map(|step| step.after)).collect();
        let entry = view.cost(fresh.liveness.live_in(dag.region.block));
        let rows = view.rows(dag.region.block).take(steps.len());
        let mut virtual_only: Vec<Pressure> = [entry].into_iter().chain(rows.map(|row| row.after)).collect();
        if direction == Direction::Upward {
            truth.reverse();
            virtual_only.reverse();
        }
        assert_eq!(tracked.iter().map(|step| step.truth).collect::<Vec<_>>(), truth[1..], "{context}");
        assert_eq!(
            tracked.iter().map(|step| step.operands).collect::<Vec<_>>(),
            virtual_only[1..],
            "{context}"
        );
        for (load, step) in dag.profile(&order).iter().zip(&steps) {
            let at = step.at(Direction::Upward);
            let figures = [Gauge::Sgpr, Gauge::Vgpr, Gauge::Agpr].map(|gauge| load.registers(gauge));
            assert_eq!(figures, [at.sgpr(), at.vgpr(), at.agpr()], "{context}");
        }
    }
}

/// For each half that an instruction of the body reads, or that leaves it, the node that wrote it.
fn sources(case: &Case, order: &[Node]) -> BTreeMap<(Option<Node>, String), Option<Node>> {
    let (function, region) = (case.function(), &case.regions.all[BODY]);
    let (mut writers, mut sources) = (BTreeMap::new(), BTreeMap::new());
    let halves = |kind| -> Vec<String> {
        match kind {
            OperandKind::Virtual { reg, sub } => (0..8)
                .filter(|bit| function.lanes(reg, sub).0 >> bit & 1 == 1)
                .map(|bit| format!("{reg} {bit}"))
                .collect(),
            OperandKind::Physical(reg) => reg.units().map(|unit| format!("unit {unit}")).collect(),
            _ => Vec::new(),
        }
    };
    for &node in order {
        let operands = function.operands(case.liveness.points.head(region.point(node)));
        for half in
            operands.iter().filter(|operand| operand.reads_value()).flat_map(|operand| halves(operand.kind))
        {
            sources.insert((Some(node), half.clone()), writers.get(&half).copied());
        }
        for operand in operands.iter().filter(|operand| operand.is_def()) {
            writers.extend(halves(operand.kind).into_iter().map(|half| (half, node)));
        }
    }
    let leaving = writers.into_iter().filter(|(half, _)| half.starts_with("vreg"));
    sources.extend(leaving.map(|(half, node)| ((None, half), Some(node))));
    sources
}

#[test]
fn any_picks_keep_values_memory_and_side_effects_in_order() {
    let mut swapped_accesses = 0;
    for seed in 0..400 {
        let program = program(seed, 24, seed % 3 == 0);
        let case = Case::new(&program.text);
        let dag = case.dag(BODY);
        let order = random_picks(&case, &dag, DIRECTIONS[seed as usize % 2], seed, |_| {}).order();
        assert_eq!(
            sources(&case, &order),
            sources(&case, &dag.graph.nodes().collect::<Vec<_>>()),
            "seed {seed}"
        );
        for (position, &first) in order.iter().enumerate() {
            for &second in order[position..].iter().filter(|second| **second < first) {
                let [first, second] = [first, second].map(|node| program.effects[node as usize]);
                assert!(!first.conflicts(second), "seed {seed}");
                swapped_accesses += u32::from([first, second].iter().all(|one| one.conflicts(*one)));
            }
        }
    }
    assert!(swapped_accesses > 50, "stores that are provably apart must be free to swap");
}

fn lowest_by_brute_force(dag: &Dag, gauge: Gauge, order: &mut Vec<Node>) -> i32 {
    let is_ready = |node: &Node| {
        !order.contains(node) && dag.graph.above(*node).iter().all(|edge| order.contains(&edge.from))
    };
    let ready: Vec<Node> = dag.graph.nodes().filter(is_ready).collect();
    let peaks = ready.into_iter().map(|node| {
        order.push(node);
        let peak = lowest_by_brute_force(dag, gauge, order);
        order.pop();
        peak
    });
    peaks.min().unwrap_or_else(|| dag.peak(order)[gauge])
}

#[test]
fn exact_search_matches_brute_force_and_the_bound_never_exceeds_it() {
    let mut improved = 0;
    for seed in 0..400 {
        let halves = seed % 3 == 0;
        let dag = Case::new(&program(seed, 7, halves).text).dag(BODY);
        let gauge = [Gauge::Vgpr, Gauge::Vector, Gauge::Sgpr, Gauge::Vector][seed as usize % 4];
        let lowest = lowest_by_brute_force(&dag, gauge, &mut Vec::new());
        let start = || Search::new(&dag, dag.graph.nodes().collect(), Goal { gauge, caps: Load::UNLIMITED });
        let (mut exact, mut whole) = (start(), start());
        exact.search_exactly(&mut 1_000_000);
        whole.run(1_000_000);
        for search in [exact, whole] {
            assert!(dag.check(search.best()).is_ok() && search.bound() <= lowest, "seed {seed}");
            // Halves that share a register in only some orders are counted apart.
            if !halves {
                assert_eq!([dag.peak(search.best())[gauge], search.bound()], [lowest; 2], "seed {seed}");
            }
        }
        improved += u32::from(lowest < dag.region.peak[gauge]);
    }
    assert!(improved > 100, "only {improved} cases had a better order");
}

#[test]
fn on_regions_too_large_for_exact_search_the_bound_stays_below_every_order_found() {
    let mut raised = 0;
    for seed in 0..10 {
        let dag = Case::new(&program(seed, 160, seed % 3 == 0).text).dag(BODY);
        let mut search = Search::new(
            &dag,
            dag.graph.nodes().collect(),
            Goal { gauge: Gauge::Vector, caps: Load::UNLIMITED },
        );
        let first_bound = search.bound();
        search.run(300_000);
        assert!(dag.check(search.best()).is_ok(), "seed {seed}");
        assert!(search.bound() <= dag.peak(search.best())[Gauge::Vector], "seed {seed}");
        raised += u32::from(search.bound() > first_bound);
    }
    assert!(raised > 5, "only {raised} bounds came from a cut");
}

fn llvm_peak(case: &Case) -> Option<u32> {
    let view = LlvmView { function: case.function(), liveness: &case.liveness, direction: Direction::Upward };
    case.function()
        .blocks
        .keys()
        .flat_map(|block| view.rows(block))
        .map(|row| LlvmView::columns(row.at).1)
        .max()
}

#[test]
fn min_pressure_raises_no_vector_peak_and_is_repeatable() {
    let mut lowered = 0;
    for seed in 0..60 {
        let case = Case::new(&program(seed, 30, seed % 3 == 0).text);
        let (text, _) = case.rewritten(min_pressure);
        assert_eq!(text, case.rewritten(min_pressure).0);
        let (before, after) = (case.regions.peak(), Case::new(&text).regions.peak());
        for gauge in [Gauge::Vgpr, Gauge::Agpr, Gauge::Vector, Gauge::VirtualVgpr] {
            assert!(after[gauge] <= before[gauge], "seed {seed}");
        }
        assert!(llvm_peak(&Case::new(&text)) <= llvm_peak(&case), "seed {seed}");
        assert_eq!(before == after, text == *case.module.source, "seed {seed}");
        lowered += u32::from(after[Gauge::Vector] < before[Gauge::Vector]);
    }
    assert!(lowered > 50, "only {lowered} were lowered");
}
