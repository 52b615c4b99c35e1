//! What the view's panes share, and every change that they can make.

use lanescope_interact::{Moves, Reach};
use lanescope_protocol::Tracker;
use lanescope_protocol::compare::Step;
use lanescope_protocol::schedule::{
    Board, Estimate, FindFloor, Finish, Floor, List, Listing, Mode, Picks, Reordering, Show, State,
};
use leptos::prelude::*;

use super::Past;
use crate::app::{App, Fleeting, Shared, change, lend};
use crate::compare;

#[derive(Clone, Copy)]
pub struct Lab {
    pub app: App,
    /// The link's state, but for the list's place.
    pub state: Memo<State>,
    pub board: Memo<Option<Shared<Board>>>,
    /// Why there is no board.
    pub obstacle: Memo<String>,
    /// These two are of the board's region, or absent.
    pub listing: Memo<Option<Shared<Listing>>>,
    pub floor: Memo<Option<Shared<Floor>>>,
    /// The order on screen. A move shows here before the worker has seen it.
    pub order: Memo<Vec<u32>>,
    /// Of the instruction at the cursor.
    pub reach: Memo<Option<Reach>>,
    /// Why the latest move or pick stopped short.
    pub refusal: Fleeting<Option<String>>,
    question: Memo<Option<Show>>,
}

impl Lab {
    pub fn new(app: App) -> Self {
        let state = Memo::new(move |_| State { scroll: None, ..app.schedule.get() });
        let question = Memo::new(move |_| {
            let (subject, state) = (app.subject()?, state.get());
            let is_pinned = state.pinned.iter().any(|(region, _)| region.subject == subject);
            let cursor = app.cursor.get().filter(|_| !is_pinned).and_then(|_| app.point());
            Some(Show { build: subject.build, state, cursor })
        });
        let shown = app.query(move || question.get());
        let board = Memo::new(move |_| shown.get()?.ok());
        let obstacle = Memo::new(move |_| match shown.get() {
            Some(Err(error)) => error.to_string(),
            None if question.read().is_none() && !app.busy.get() => {
                "There are no instructions to schedule.".into()
            }
            _ => "Analysing…".into(),
        });

        let subject = Memo::new(move |_| board.get().map(|board| (board.start, board.figure)));
        let start = Memo::new(move |_| subject.get().map(|subject| subject.0));
        let listed = app.query(move || start.get().map(List));
        let listing =
            Memo::new(move |_| listed.get()?.ok().filter(|listing| start.get() == Some(listing.start)));
        // The search takes longest, so it waits for the listing.
        let found = app
            .query(move || listing.get().and(subject.get()).map(|(start, figure)| FindFloor(start, figure)));
        let floor = Memo::new(move |_| {
            found.get()?.ok().filter(|floor| subject.get() == Some((floor.start, floor.figure)))
        });

        let order = Memo::new(move |_| {
            let (Some(board), state) = (board.get(), state.read()) else { return Vec::new() };
            match state.order_of(&board.region) {
                _ if state.mode == Mode::Pick => board.order.to_vec(),
                Some(made) if board.fits && made.len() == board.order.len() => made.to_vec(),
                _ => (0..board.order.len() as u32).collect(),
            }
        });
        let reach = Memo::new(move |_| {
            let listing = listing.get()?;
            listing.reach(&order.read(), app.point()?.checked_sub(listing.start)?)
        });
        let refusal = Fleeting::default();
        let lab = Self { app, state, board, obstacle, listing, floor, order, reach, refusal, question };
        lend(app.views.lab, lab);
        lab
    }

    pub fn with_board<T: Default>(self, read: impl FnOnce(&Board) -> T) -> T {
        self.board.get().map(|board| read(&board)).unwrap_or_default()
    }

    /// Whether the region is known to have no legal order but the input's.
    pub fn is_fixed(self) -> bool {
        self.floor.get().is_some_and(|floor| floor.is_fixed)
    }

    pub fn set(self, edit: &dyn Fn(&mut State)) {
        let mut state = self.app.schedule.get_untracked();
        edit(&mut state);
        change(self.app.schedule, state);
        change(self.refusal, None);
    }

    fn with_past<T: Default>(self, read: impl FnOnce(&Past) -> T) -> T {
        let (board, pasts) = (self.board.get(), self.app.views.schedule_past.read());
        let own = board.and_then(|board| pasts.iter().find(|past| past.subject == board.region.subject));
        own.map(read).unwrap_or_default()
    }

    fn change_past(self, board: &Board, edit: impl FnOnce(&mut Past)) {
        let (subject, mut pasts) = (&board.region.subject, self.app.views.schedule_past.write());
        let index = pasts.iter().position(|past| past.subject == *subject).unwrap_or_else(|| {
            pasts.push(Past { subject: subject.clone(), ..Past::default() });
            pasts.len() - 1
        });
        edit(&mut pasts[index]);
    }

    pub fn open_region(self, start: u32) {
        let Some(board) = self.board.get_untracked() else { return };
        self.set(&|state| state.unpin(&board.region.subject));
        self.app.go_to_point(start);
    }

    /// It works on the result of whatever the chain holds.
    pub fn minimise(self) {
        compare::open_with(self.app, &|steps| {
            if steps.last() != Some(&Step::MinPressure) {
                steps.push(Step::MinPressure);
            }
        });
    }

    /// The orders were made on the input, so they go first. They replace the function's earlier ones,
    /// and any `min-pressure`, which would order it all again.
    pub fn compare_orders(self) {
        let Some(board) = self.board.get_untracked() else { return };
        let orders = untrack(|| self.fitting_orders());
        let is_replaced = |step: &Step| {
            *step == Step::MinPressure || step.orders().iter().any(|made| made.is_for(&board.region.subject))
        };
        compare::open_with(self.app, &|steps| {
            steps.retain(|step| !is_replaced(step));
            steps.insert(0, Step::Reorder(orders.clone()));
        });
    }

    /// Puts the cursor on the instruction at a position.
    pub fn select(self, position: usize) {
        if let Some((board, node)) =
            self.board.get_untracked().zip(self.order.read_untracked().get(position).copied())
        {
            self.app.go_to_point(board.start + node);
            change(self.refusal, None);
        }
    }
}

/// Picking.
impl Lab {
    /// The region's picks, as far as they are known to be legal.
    pub fn picks(self) -> Vec<u32> {
        self.with_board(|board| match board.picking.as_ref().filter(|_| !board.fits) {
            Some(picking) => picking.picks.to_vec(),
            None => self.state.read().picks_of(&board.region).to_vec(),
        })
    }

    fn picks_in(self, board: &Board) -> Picks {
        let direction = self.state.read().direction;
        Picks { region: board.region.clone(), start: board.start, direction, nodes: self.picks() }
    }

    fn set_picks(self, picks: Vec<u32>) {
        if let Some(board) = self.board.get_untracked() {
            self.set(&|state| state.set_picks(&board.region, board.start, picks.clone()));
        }
    }

    /// What Forward would pick: what was taken back, or else the estimate's choice.
    pub fn next_pick(self) -> Option<u32> {
        let board = self.board.get()?;
        let picks = self.picks_in(&board);
        // The board may still be that of the other direction.
        let picking = board.picking.as_ref().filter(|picking| picking.direction == picks.direction);
        self.with_past(|past| past.pick_after(&picks)).or_else(|| picking?.next_after(&picks.nodes))
    }

    pub fn pick(self, node: u32) {
        self.set_picks([untrack(|| self.picks()), vec![node]].concat());
    }

    pub fn forward(self) {
        if let Some(node) = untrack(|| self.next_pick()) {
            self.pick(node);
        }
    }

    /// Takes back the latest picks.
    pub fn back(self, count: usize) {
        let Some(board) = self.board.get_untracked() else { return };
        let picks = untrack(|| self.picks_in(&board));
        self.set_picks(picks.nodes[..picks.nodes.len().saturating_sub(count)].to_vec());
        self.change_past(&board, |past| past.keep_picks(picks));
    }

    /// Forward then follows the new estimate, and no longer what was taken back.
    pub fn set_estimate(self, estimate: Estimate) {
        self.set(&|state| state.estimate = estimate);
        if let Some(board) = self.board.get_untracked() {
            self.change_past(&board, |past| past.longest_picks.clear());
        }
    }

    pub fn finish(self) {
        let (Some(asked), client) = (self.question.get_untracked(), self.app.client()) else { return };
        leptos::task::spawn_local(async move {
            let picks = client.ask(Finish(asked.clone())).await;
            if let Some(picks) = picks.ok().filter(|_| self.question.try_get_untracked() == Some(Some(asked)))
            {
                self.set_picks(picks);
            }
        });
    }

    /// Picks the instruction at the cursor, or says what holds it back.
    pub fn pick_at_cursor(self) -> Option<()> {
        let (board, reach, listing) = (self.board.get()?, self.reach.get()?, self.listing.get()?);
        let picking = board.picking.as_ref().filter(|picking| *picking.picks == self.picks())?;
        let filled = picking.filled(board.order.len());
        let next =
            if picking.direction == Tracker::Upward { filled.start.checked_sub(1)? } else { filled.end };
        if !filled.contains(&reach.position) {
            match listing.move_node(&mut board.order.to_vec(), reach.node, next as isize) {
                None => self.pick(reach.node),
                refusal => self.refusal.set(refusal),
            }
        }
        Some(())
    }
}

/// Moving.
impl Lab {
    /// Those of the function's orders whose regions have not been edited.
    pub fn fitting_orders(self) -> Vec<Reordering> {
        self.with_board(|board| {
            let mut orders = self.state.read().orders_for(&board.region.subject);
            orders.retain(|made| made.region.as_ref().is_some_and(|region| !board.edited.contains(region)));
            orders
        })
    }

    /// Gives the region an order. `continues` joins the change to the last one, for Undo.
    pub fn set_order(self, order: Vec<u32>, continues: bool) {
        let Some(board) = self.board.get_untracked() else { return };
        let orders = || self.state.read_untracked().orders_for(&board.region.subject);
        let before = orders();
        self.set(&|state| {
            state.mode = Mode::Move;
            state.set_order(&board.region, board.start, order.clone());
        });
        if orders() != before {
            self.change_past(&board, |past| past.record(before, orders(), continues));
        }
    }

    /// Moves the instruction at the cursor towards a position, and returns whether it moved.
    pub fn move_to(self, position: isize, continues: bool) -> bool {
        let Some((listing, reach)) = self.listing.get_untracked().zip(self.reach.get_untracked()) else {
            return false;
        };
        let mut order = self.order.get_untracked();
        let refusal = listing.move_node(&mut order, reach.node, position);
        let has_moved = order.get(reach.position) != Some(&reach.node);
        if has_moved {
            self.set_order(order, continues);
        }
        change(self.refusal, refusal);
        has_moved
    }

    fn is_past_current(self, past: &Past) -> bool {
        past.orders == self.state.read().orders_for(&past.subject)
    }

    pub fn can_undo(self) -> bool {
        self.with_past(|past| !past.undo.is_empty() && self.is_past_current(past))
    }

    pub fn can_redo(self) -> bool {
        self.with_past(|past| !past.redo.is_empty() && self.is_past_current(past))
    }

    pub fn undo(self) {
        self.retrace(Past::undo);
    }

    pub fn redo(self) {
        self.retrace(Past::redo);
    }

    fn retrace(self, step: fn(&mut Past)) {
        let Some(board) = self.board.get_untracked() else { return };
        self.change_past(&board, |past| {
            if untrack(|| self.is_past_current(past)) {
                step(past);
                self.set(&|state| state.replace_orders(&past.subject, past.orders.clone()));
            }
        });
    }
}
