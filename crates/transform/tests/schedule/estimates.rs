use lanescope_analysis::{Direction, Pressure};
use lanescope_transform::schedule::Picker;

use crate::{Case, block};

const READ_OUT: &str = include_str!("../../../../tests/fixtures/read-out.mir");

/// Whole class, old intervals, operands and truth, for each ready candidate after `picks`.
fn candidates(code: &str, direction: Direction, picks: &[u32], bank: fn(Pressure) -> u32) -> Vec<[u32; 4]> {
    let case = Case::new(code);
    let dag = case.dag(case.regions.all.len() - 1);
    let mut picker = Picker::new(&dag, &case.liveness, direction);
    picks.iter().for_each(|node| assert!(picker.pick(*node)));
    picker.ready().map(|node| picker.speculate(node).all().map(bank)).collect()
}

#[test]
fn the_first_pick_from_the_bottom_separates_the_three_estimates() {
    assert_eq!(
        candidates(READ_OUT, Direction::Upward, &[], Pressure::agpr),
        [[32, 4, 1, 1], [32, 3, 1, 1], [32, 2, 1, 1], [32, 1, 1, 1]]
    );
}

#[test]
fn an_error_of_the_old_intervals_carries_into_later_picks() {
    assert_eq!(candidates(READ_OUT, Direction::Upward, &[1], Pressure::agpr), [[32, 4, 2, 2]; 3]);
}

#[test]
fn from_the_top_the_old_intervals_end_lanes_that_are_still_to_be_read() {
    assert_eq!(
        candidates(READ_OUT, Direction::Downward, &[0], Pressure::agpr),
        [[32, 3, 3, 3], [32, 2, 3, 3], [32, 1, 3, 3], [32, 0, 3, 3]]
    );
}

#[test]
fn each_estimate_misses_what_llvm_misses() {
    let code = "
        %through:vreg_64 = IMPLICIT_DEF
        %either:av_128 = IMPLICIT_DEF
        SCHED_BARRIER 0
        $vgpr0 = IMPLICIT_DEF
        S_NOP 0, implicit %either, implicit $vgpr0
        S_ENDPGM 0, implicit %through";
    assert_eq!(candidates(&block(code), Direction::Upward, &[], Pressure::vgpr), [[1, 6, 6, 7]]);
}

#[test]
fn a_node_that_is_not_ready_cannot_be_picked() {
    let case = Case::new(READ_OUT);
    let dag = case.dag(0);
    let mut picker = Picker::new(&dag, &case.liveness, Direction::Upward);
    assert_eq!([0, 9, 2, 2].map(|node| picker.pick(node)), [false, false, true, false]);
    assert_eq!(picker.order(), [0, 1, 3, 4, 2]);
}
