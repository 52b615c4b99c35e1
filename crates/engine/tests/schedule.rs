//! The Schedule view's questions, asked as the page asks them.

use lanescope_checker::assert_equivalent;
use lanescope_engine::Session;
use lanescope_import::{TargetChoice, import};
use lanescope_interact::Moves;
use lanescope_ir::edit::{Edit, Printer};
use lanescope_protocol::explore::Open;
use lanescope_protocol::schedule::{
    Estimate, Figure, FindFloor, Finish, List, Mode, Reordering, Show, State,
};
use lanescope_protocol::{Answers, Error, Tracker};
use lanescope_transform::Outcome;
use lanescope_transform::schedule::reorder;

const READ_OUT: &str = include_str!("../../../tests/fixtures/read-out.mir");
const CONSTANTS: &str = "bb.0:
  %a:vgpr_32 = IMPLICIT_DEF
  %b:vgpr_32 = IMPLICIT_DEF
  %c:vgpr_32 = IMPLICIT_DEF
  S_NOP 0, implicit %c
  S_NOP 0, implicit %b
  S_NOP 0, implicit %a
  S_ENDPGM 0
";

fn open(session: &mut Session, text: &str) {
    session.answer(Open { text: Some(text.into()), ..Open::default() }).unwrap();
}

fn session(text: &str) -> Session {
    let mut session = Session::default();
    open(&mut session, text);
    session
}

fn at_top(state: State) -> Show {
    Show { state, cursor: Some(0), ..Show::default() }
}

#[test]
fn the_ready_list_has_each_estimate_beside_the_truth() {
    let board = session(READ_OUT).answer(at_top(State::default())).unwrap();
    let ready: Vec<_> =
        board.picking.unwrap().ready.iter().map(|one| (one.node, one.estimates, one.truth)).collect();
    assert_eq!(ready, [(1, [32, 4, 1], 1), (2, [32, 3, 1], 1), (3, [32, 2, 1], 1), (4, [32, 1, 1], 1)]);
}

#[test]
fn estimates_that_disagree_pick_different_orders() {
    let mut session = session(READ_OUT);
    let mut picks = |estimate| {
        let state =
            State { estimate, direction: Tracker::Downward, figure: Some(Figure::Agpr), ..State::default() };
        session.answer(Finish(at_top(state))).unwrap()
    };
    assert_eq!(picks(Estimate::Operands), [0, 1, 2, 3, 4]);
    assert_eq!(picks(Estimate::OldIntervals), [0, 4, 1, 2, 3]);
}

#[test]
fn the_floor_says_what_the_order_costs_and_follows_the_text() {
    let mut session = session(CONSTANTS);
    let floor = session.answer(FindFloor(0, Figure::Vgpr)).unwrap();
    assert_eq!((floor.bound, floor.best_peak, &floor.best_order[..]), (1, 1, &[2, 3, 1, 4, 0, 5][..]));
    assert_eq!(floor.finding, "The input's order costs 2 VGPRs. The algorithm forces the other 1.");

    open(&mut session, &CONSTANTS.replace("implicit %c", "implicit %a, implicit %b, implicit %c"));
    let floor = session.answer(FindFloor(0, Figure::Vgpr)).unwrap();
    assert_eq!((floor.bound, floor.best_peak, floor.best_order.is_sorted()), (3, 3, true));
}

#[test]
fn a_move_stops_at_the_first_dependence_and_names_it() {
    let listing = session(CONSTANTS).answer(List(0)).unwrap();
    let mut order = [0, 1, 2, 3, 4, 5];
    assert_eq!(listing.reach(&order, 1).unwrap().span, 0..=3);
    assert_eq!(listing.move_node(&mut order, 1, 2), None);
    let refusal = listing.move_node(&mut order, 1, 9).unwrap();
    assert_eq!(refusal, "Line 3 must stay above line 6: the earlier writes %b, which the later reads.");
    assert_eq!(order, [0, 2, 3, 1, 4, 5]);
    assert_eq!(listing.move_node(&mut order, 2, -1).unwrap(), "Line 4 is at the top of its region.");
    assert_eq!(order, [2, 0, 3, 1, 4, 5]);
}

#[test]
fn a_state_that_does_not_fit_is_set_aside() {
    let mut session = session(CONSTANTS);
    let picked = State { region: Some(u32::MAX), picks: vec![5, 99, 4], ..State::default() };
    let board = session.answer(at_top(picked.clone())).unwrap();
    assert_eq!(
        (board.fits, board.warning.is_some(), &board.picking.unwrap().picks[..]),
        (false, true, &[5][..])
    );

    let orders = vec![Reordering { region: None, start: 0, order: vec![5, 4, 3, 2, 1, 0] }];
    let board = session.answer(at_top(State { mode: Mode::Move, orders, ..State::default() })).unwrap();
    assert!(!board.fits && board.order.is_sorted());

    let board = session.answer(at_top(State { function: Some("other".into()), ..picked })).unwrap();
    assert!(board.fits && board.picking.unwrap().picks.is_empty());
}

#[test]
fn a_function_without_a_region_says_so() {
    let refusal = session("bb.0:\n  S_ENDPGM 0\n").answer(at_top(State::default())).unwrap_err();
    assert_eq!(refusal, Error::NoRegion);
}

const WAITS_PLACED: &str = include_str!("../../../tests/fixtures/order/waits-placed.mir");

#[test]
fn allocated_code_has_no_free_move_and_blames_no_algorithm() {
    let assembly = "k:\n  v_mov_b32 v0, 0\n  v_mov_b32 v1, 1\n  v_add_u32 v0, v0, v1\n  s_endpgm\n";
    for text in [WAITS_PLACED, assembly] {
        let mut session = session(text);
        let board = session.answer(at_top(State::default())).unwrap();
        assert!(!board.is_reorderable);
        assert_eq!(board.picking.unwrap().ready_count, 1);
        let listing = session.answer(List(board.start)).unwrap();
        for node in 0..board.order.len() {
            assert_eq!(listing.reach(&board.order, node as u32).unwrap().span, node..=node);
        }
        let floor = session.answer(FindFloor(board.start, board.figure)).unwrap();
        assert!(floor.is_fixed && floor.best_order.is_sorted());
        assert!(floor.finding.contains("registers force the order") && !floor.finding.contains("algorithm"));
    }
}

#[test]
fn any_moves_that_the_view_allows_keep_the_program() {
    let barrier = include_str!("../../../tests/fixtures/order/asm-barrier.txt");
    let load_to_lds = include_str!("../../../tests/fixtures/order/load-to-lds.mir");
    for text in [READ_OUT, CONSTANTS, barrier, load_to_lds] {
        let listing = session(text).answer(List(0)).unwrap();
        let before = import(text.into(), TargetChoice::default()).module;
        let count = listing.texts.len();
        let (mut order, mut rng) = ((0..count as u32).collect::<Vec<_>>(), fastrand::Rng::with_seed(1));
        let mut has_moved = false;
        for _ in 0..200 {
            listing.move_node(&mut order, rng.u32(..count as u32), rng.usize(..count) as isize);
            has_moved |= !order.is_sorted();
            let mut edit = Edit::new(&before.functions[0]);
            assert_eq!(reorder(&mut edit, [(listing.start, &order[..])])[0].outcome, Outcome::Applied);
            let mut printer = Printer::new(&before);
            printer.add(&edit);
            assert_equivalent(&before, &import(printer.text(), TargetChoice::default()).module);
        }
        assert!(has_moved);
    }
}
