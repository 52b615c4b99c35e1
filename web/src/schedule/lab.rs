//! What the view's panes share, and every change that they can make.

use lanescope_interact::{Moves, Reach};
use lanescope_protocol::Tracker;
use lanescope_protocol::compare::Step;
use lanescope_protocol::link::View;
use lanescope_protocol::schedule::{
    Board, FindFloor, Finish, Floor, List, Listing, Mode, Reordering, Show, State,
};
use leptos::prelude::*;

use crate::app::{App, Shared, change, effect};

/// Earlier or later values of the state's orders.
type Stack = Vec<Vec<Reordering>>;

/// What Undo and Back have taken away or can return to. A link keeps none of it.
#[derive(Default)]
pub struct Past {
    pub undo: Stack,
    pub redo: Stack,
    /// Picks that were taken back, the next last, and the state that they continue.
    unpicked: Option<(State, Vec<u32>)>,
}

#[derive(Clone, Copy)]
pub struct Lab {
    pub app: App,
    /// The link's state, without what it says of other functions.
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
    pub refusal: RwSignal<Option<String>>,
    pub past: RwSignal<Past>,
}

fn function_name(app: App) -> Option<String> {
    Some(app.charted()?.summary()?.name.clone())
}

impl Lab {
    pub fn new(app: App) -> Self {
        let name = Memo::new(move |_| function_name(app));
        let state = Memo::new(move |_| app.schedule.get().about(&name.get().unwrap_or_default()));
        let point = Memo::new(move |_| state.with(|state| state.region).or_else(|| app.point()));
        let shown = app.query(move || Some(Show(state.get(), point.get().filter(|_| name.get().is_some())?)));
        let board = Memo::new(move |_| shown.get()?.ok());
        let obstacle = Memo::new(move |_| match shown.get() {
            Some(Err(error)) => error.to_string(),
            None if name.get().is_none() && !app.busy.get() => {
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
            match state.order_of(board.start) {
                _ if state.mode == Mode::Pick => board.order.to_vec(),
                Some(made) if board.fits && made.len() == board.order.len() => made.to_vec(),
                _ => (0..board.order.len() as u32).collect(),
            }
        });
        let reach = Memo::new(move |_| {
            let listing = listing.get()?;
            listing.reach(&order.read(), app.point()?.checked_sub(listing.start)?)
        });
        let (refusal, past) = (RwSignal::default(), RwSignal::<Past>::default());
        effect(move || {
            app.shown.track();
            name.track();
            past.set(Past::default());
        });
        Self { app, state, board, obstacle, listing, floor, order, reach, refusal, past }
    }

    pub fn with_board<T: Default>(self, read: impl FnOnce(&Board) -> T) -> T {
        self.board.get().map(|board| read(&board)).unwrap_or_default()
    }

    /// Whether the region is known to have no legal order but the input's.
    pub fn is_fixed(self) -> bool {
        self.floor.get().is_some_and(|floor| floor.is_fixed)
    }

    pub fn set(self, edit: &dyn Fn(&mut State)) {
        let mut state = self.state.get_untracked();
        edit(&mut state);
        let is_bound = state.region.is_some() || !state.orders.is_empty();
        state.function = untrack(|| function_name(self.app)).filter(|_| is_bound);
        change(self.app.schedule, state);
        change(self.refusal, None);
    }

    pub fn open_region(self, start: u32) {
        self.set(&|state| (state.region, state.picks) = (None, Vec::new()));
        self.app.go_to_point(start);
    }

    pub fn compare(self, step: Step) {
        self.app.compare.update(|compare| (compare.steps, compare.other) = (vec![step], None));
        self.app.view.set(View::Compare);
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
    /// The state's picks, as far as they are known to be legal.
    fn picks(self) -> Vec<u32> {
        match self.board.get().as_ref().filter(|board| !board.fits).and_then(|board| board.picking.as_ref()) {
            Some(picking) => picking.picks.to_vec(),
            None => self.state.read().picks.clone(),
        }
    }

    pub fn set_picks(self, picks: Vec<u32>) {
        let start = self.board.get_untracked().map(|board| board.start);
        self.set(&|state| (state.region, state.picks) = (start, picks.clone()));
    }

    /// Picks that Back took away, if nothing else has changed since.
    fn unpicked(self) -> Vec<u32> {
        let past = self.past.read();
        past.unpicked
            .as_ref()
            .filter(|(state, _)| *state == *self.state.read())
            .map_or(Vec::new(), |kept| kept.1.clone())
    }

    /// What Forward would pick: what was taken back, or else the estimate's choice.
    pub fn next_pick(self) -> Option<u32> {
        self.unpicked().pop().or_else(|| self.board.get()?.picking.as_ref()?.next_after(&self.picks()))
    }

    pub fn pick(self, node: u32) {
        self.set_picks([untrack(|| self.picks()), vec![node]].concat());
    }

    pub fn forward(self) {
        let (mut unpicked, next) = untrack(|| (self.unpicked(), self.next_pick()));
        if let Some(node) = next {
            unpicked.pop();
            self.pick(node);
            self.past.write().unpicked = Some((self.state.get_untracked(), unpicked));
        }
    }

    /// Takes back the latest picks.
    pub fn back(self, count: usize) {
        let (mut unpicked, mut picks) = untrack(|| (self.unpicked(), self.picks()));
        unpicked.extend(picks.drain(picks.len().saturating_sub(count)..).rev());
        self.set_picks(picks);
        self.past.write().unpicked = Some((self.state.get_untracked(), unpicked));
    }

    pub fn finish(self) {
        let Some(start) = self.board.get_untracked().map(|board| board.start) else { return };
        let (asked, client) = (self.state.get_untracked(), self.app.client());
        leptos::task::spawn_local(async move {
            let picks = client.ask(Finish(asked.clone(), start)).await;
            if let Some(picks) = picks.ok().filter(|_| self.state.try_get_untracked() == Some(asked)) {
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
    /// Gives the region an order. `continues` joins the change to the last one, for Undo.
    pub fn set_order(self, order: Vec<u32>, continues: bool) {
        let Some(start) = self.board.get_untracked().map(|board| board.start) else { return };
        let before = self.state.read_untracked().orders.clone();
        self.set(&|state| {
            state.mode = Mode::Move;
            state.set_order(start, order.clone());
        });
        if !continues && self.state.read_untracked().orders != before {
            let mut past = self.past.write();
            past.undo.push(before);
            past.redo.clear();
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

    pub fn undo(self) {
        self.retrace(|past| (&mut past.undo, &mut past.redo));
    }

    pub fn redo(self) {
        self.retrace(|past| (&mut past.redo, &mut past.undo));
    }

    fn retrace(self, stacks: fn(&mut Past) -> (&mut Stack, &mut Stack)) {
        let mut past = self.past.write();
        let (from, to) = stacks(&mut past);
        if let Some(orders) = from.pop() {
            to.push(self.state.read_untracked().orders.clone());
            self.set(&|state| state.orders.clone_from(&orders));
        }
    }
}
