//! An order belongs to the region that it was made for.

use lanescope_engine::Session;
use lanescope_protocol::Answers;
use lanescope_protocol::compare::{Apply, Outcome, Step};
use lanescope_protocol::explore::{FunctionId, Open};
use lanescope_protocol::schedule::{Bind, Board, Mode, Reordering, Show, State};
use lanescope_protocol::workspace::BuildId;

/// `k`, `other` and `k` again, with the same two regions. In each, the first two instructions may swap.
const TEXT: &str = include_str!("../../../tests/fixtures/order/namesakes.mir");
const SWAPPED: [u32; 3] = [1, 0, 2];
const BUILD: BuildId = BuildId(7);

fn session(text: &str, name: &str, occurrence: u32) -> Session {
    let (mut session, function) = (Session::default(), Some(FunctionId { name: name.into(), occurrence }));
    session.answer(Open { text: Some(text.into()), function, ..Open::default() }).unwrap();
    session
}

fn board(session: &mut Session, build: BuildId, state: &State, cursor: Option<u32>) -> Board {
    session.answer(Show { build, state: state.clone(), cursor }).unwrap()
}

/// The second region of the first `k`, swapped by hand.
fn ordered() -> State {
    let mut state = State { mode: Mode::Move, ..State::default() };
    let board = board(&mut session(TEXT, "k", 0), BUILD, &state, Some(3));
    state.set_order(&board.region, board.start, SWAPPED.into());
    state
}

/// Whether Schedule and Compare, which must agree, apply the state's order.
fn is_applied(mut session: Session, build: BuildId, state: &State) -> bool {
    let comparison = session.answer(Apply(build, vec![Step::Reorder(state.orders.clone())])).unwrap();
    let has_moved = !comparison.change_starts().is_empty();
    let outcomes: Vec<_> = comparison.remarks.iter().map(|remark| remark.outcome).collect();
    assert_eq!(outcomes, [if has_moved { Outcome::Applied } else { Outcome::Declined }]);
    assert_eq!(*board(&mut session, build, state, Some(5)).order == SWAPPED, has_moved);
    has_moved
}

#[test]
fn no_other_function_namesake_or_build_takes_an_order() {
    let state = ordered();
    assert!(is_applied(session(TEXT, "k", 0), BUILD, &state));
    assert!(!is_applied(session(TEXT, "other", 0), BUILD, &state));
    assert!(!is_applied(session(TEXT, "k", 1), BUILD, &state));
    assert!(!is_applied(session(TEXT, "k", 0), BuildId(8), &state));
}

#[test]
fn an_edit_of_the_region_sets_its_order_aside() {
    let (edited, state) = (TEXT.replace("%c", "%e"), ordered());
    assert!(!is_applied(session(&edited, "k", 0), BUILD, &state));
    let board = board(&mut session(&edited, "k", 0), BUILD, &state, None);
    assert_eq!(board.edited, [state.orders[0].region.clone().unwrap()]);
    assert!(board.warning.is_some());
}

#[test]
fn an_order_follows_its_region_through_an_edit_elsewhere() {
    let edited = TEXT.replace("  bb.0:\n", "  bb.0:\n    S_NOP 1\n");
    assert!(is_applied(session(&edited, "k", 0), BUILD, &ordered()));
    assert_eq!(board(&mut session(&edited, "k", 0), BUILD, &ordered(), None).start, 4);
}

#[test]
fn regions_with_the_same_text_have_their_own_picks() {
    let mut session = session(&TEXT.replace("%c", "%a").replace("%d", "%b"), "k", 0);
    let mut state = State::default();
    let [first, second] = [0, 3].map(|point| board(&mut session, BUILD, &state, Some(point)));
    state.set_picks(&first.region, first.start, vec![2, 0]);
    state.set_picks(&second.region, second.start, vec![2]);
    let mut picks = |state: &State| board(&mut session, BUILD, state, Some(0)).picking.unwrap().picks.0;
    assert_eq!(picks(&state), [2], "the second is pinned");
    state.unpin(&first.region.subject);
    assert_eq!(picks(&state), [2, 0]);
}

#[test]
fn work_that_names_only_a_place_is_bound_to_its_function() {
    let orders = vec![Reordering { region: None, start: 3, order: SWAPPED.into() }];
    let state =
        State { function: Some("k".into()), mode: Mode::Move, orders: orders.clone(), ..State::default() };
    let work = Bind { build: BUILD, state, steps: vec![Step::Reorder(orders)] };
    assert_eq!(session(TEXT, "other", 0).answer(work.clone()).unwrap().state, work.state);
    let bound = session(TEXT, "k", 0).answer(work).unwrap();
    assert_eq!((bound.steps, bound.state), (vec![Step::Reorder(ordered().orders)], ordered()));
}
