//! The state machine, driven as the page drives it, beside a model of the browser's history.

use std::collections::BTreeMap;

use lanescope_protocol::link::{View, ViewState};
use lanescope_protocol::workspace::BuildId;
use lanescope_workspace::{
    Arrival, Cause, ContentKey, Document, Entry, Intake, Shown, Ticket, Timing, Version, Workspace,
    WorkspaceId, states,
};

#[derive(Default)]
struct Page {
    intake: Intake,
    state: ViewState,
    editor: Option<Version>,
    /// Each with its fragment.
    history: Vec<(Option<Entry>, String)>,
    position: usize,
}

/// What is on its way, with the text that was fetched for it.
struct Flight(Ticket, Arrival, Option<Version>);

fn workspace(name: &str) -> Workspace {
    let one = |file: &str| Workspace::of_one(file, Document::new(ContentKey(format!("{name}/{file}"))));
    let mut workspace = one("a.s");
    workspace.add(one("b.s"));
    workspace
}

fn opening(name: &str) -> Arrival {
    Arrival::new(WorkspaceId(name.into()), workspace(name), ViewState::default())
}

impl Page {
    fn new() -> Self {
        let mut page = Self { history: vec![(None, String::new())], ..Self::default() };
        page.show(Cause::Browser, opening("first"));
        page
    }

    fn record(&mut self) {
        let Some(write) = self.intake.record(self.state.clone()) else { return };
        if write.timing == Timing::Push {
            self.position += 1;
            self.history.truncate(self.position);
            self.history.push(Default::default());
        }
        self.history[self.position] = (Some(write.entry), write.fragment);
    }

    fn start(&mut self, cause: Cause, arrival: Arrival) -> Option<Flight> {
        let (ticket, text) = (self.intake.begin(cause)?, self.intake.version_needed(&arrival));
        Some(Flight(ticket, arrival, text))
    }

    fn land(&mut self, Flight(ticket, arrival, text): Flight) -> bool {
        let has_arrived = self.intake.arrive(ticket, &arrival);
        if has_arrived {
            (self.editor, self.state) = (text.or(self.editor.take()), arrival.state);
        }
        self.record();
        has_arrived
    }

    fn show(&mut self, cause: Cause, arrival: Arrival) {
        let flight = self.start(cause, arrival).unwrap();
        assert!(self.land(flight));
    }

    fn go_to(&mut self, position: usize) -> Flight {
        self.position = position;
        let (entry, fragment) = self.history[position].clone();
        let entry = entry.unwrap();
        if !fragment.is_empty() {
            self.intake.keep_link(entry.clone(), fragment);
        }
        let known = self.intake.known(&entry.workspace).unwrap().clone();
        self.start(Cause::Browser, Arrival::new(entry.workspace, known, entry.state)).unwrap()
    }

    fn choosing(&self, build: BuildId) -> Arrival {
        let id = self.intake.shown().unwrap().workspace.clone();
        let workspace = self.intake.known(&id).unwrap().clone();
        Arrival::new(id, workspace.clone(), states::for_build(self.state.clone(), &workspace, build))
    }

    fn type_key(&mut self) {
        let version = self.editor.as_mut().unwrap();
        version.changes.push('x');
        self.intake.edit(version.clone());
        self.record();
    }

    fn share(&mut self) {
        let entry = self.intake.entry(self.state.clone()).unwrap();
        let fragment = link_of(&entry);
        self.intake.keep_link(entry, fragment);
        self.record();
    }

    fn address(&self) -> &str {
        &self.history[self.position].1
    }

    fn shown(&self) -> &str {
        &self.intake.shown().unwrap().workspace.0
    }
}

fn link_of(entry: &Entry) -> String {
    format!("#{entry:?}")
}

#[test]
fn a_slow_input_gives_way_to_a_later_one() {
    let mut page = Page::new();
    let slow = page.start(Cause::User, opening("slow")).unwrap();
    page.show(Cause::User, opening("quick"));
    assert!(!page.land(slow));
    assert_eq!((page.shown(), page.history.len()), ("quick", 2));
}

#[test]
fn a_choice_of_the_pages_neither_calls_off_the_users_nor_makes_an_entry() {
    let mut page = Page::new();
    let users = page.start(Cause::User, opening("folder")).unwrap();
    assert!(page.start(Cause::Page, page.choosing(BuildId(1))).is_none());
    assert!(page.land(users));
    page.show(Cause::Page, page.choosing(BuildId(1)));
    assert_eq!((page.state.build, page.history.len()), (BuildId(1), 2));
}

#[test]
fn a_link_leaves_the_address_with_the_first_change_and_an_edit_keeps_it_out() {
    let mut page = Page::new();
    page.share();
    assert_ne!(page.address(), "");
    page.state.cursor = Some(3);
    page.record();
    assert_eq!(page.address(), "");

    page.share();
    page.state.view = View::Resources;
    page.record();
    let back = page.go_to(0);
    page.land(back);
    assert_ne!(page.address(), "", "the screen is as it was shared");
    let forward = page.go_to(1);
    page.land(forward);
    page.type_key();
    let back = page.go_to(0);
    page.land(back);
    assert_eq!(page.address(), "");
}

#[test]
fn an_entry_that_cannot_be_read_yet_is_never_overwritten() {
    let unread = (None, "#link".to_owned());
    let mut page = Page { history: vec![unread.clone()], ..Page::default() };
    let ticket = page.intake.begin(Cause::Browser).unwrap();
    assert!(page.intake.fail(ticket));
    page.show(Cause::StandIn, opening("example"));
    page.state.cursor = Some(7);
    page.record();
    assert_eq!(page.history, std::slice::from_ref(&unread));
    page.type_key();
    assert_eq!((page.history.len(), &page.history[0]), (2, &unread));
}

#[test]
fn undoing_every_edit_leaves_a_build_unedited() {
    let mut page = Page::new();
    let as_it_came = page.editor.clone().unwrap();
    page.type_key();
    assert!(page.intake.is_edited(BuildId(0)) && !page.intake.is_edited(BuildId(1)));
    page.intake.edit(as_it_came);
    assert!(!page.intake.is_edited(BuildId(0)));
}

/// Anything may overtake anything: files, choices, typing, Share, failures, Back and Forward.
#[test]
fn in_any_order_no_edit_is_lost_no_inputs_mix_and_no_link_is_stale() {
    for seed in 0..300 {
        let (mut random, mut page) = (fastrand::Rng::with_seed(seed), Page::new());
        let mut flights: Vec<Flight> = Vec::new();
        let mut typed: BTreeMap<ContentKey, usize> = BTreeMap::new();
        for step in 0..80 {
            let before = (page.position, page.history.clone());
            let mut is_browsers = false;
            match random.u32(..10) {
                0 => flights.extend(page.start(Cause::User, opening(&format!("input {step}")))),
                1 => {
                    let cause = if random.bool() { Cause::User } else { Cause::Page };
                    flights.extend(page.start(cause, page.choosing(BuildId(random.u32(..2)))));
                }
                2 => {
                    flights.push(page.go_to(random.usize(..page.history.len())));
                    is_browsers = true;
                }
                3 => {
                    page.type_key();
                    *typed.entry(page.editor.clone().unwrap().content).or_default() += 1;
                }
                4 => page.share(),
                5 => {
                    page.state.view = [View::Explore, View::Resources][random.usize(..2)];
                    page.record();
                }
                _ if flights.is_empty() => {}
                choice => match flights.swap_remove(random.usize(..flights.len())) {
                    Flight(ticket, ..) if choice == 6 => {
                        page.intake.fail(ticket);
                        page.record();
                        is_browsers = true;
                    }
                    flight => _ = page.land(flight),
                },
            }

            let Shown { workspace, build } = page.intake.shown().unwrap();
            let content = ContentKey(format!("{}/{}", workspace.0, ["a.s", "b.s"][build.0 as usize]));
            let changes = "x".repeat(typed.get(&content).copied().unwrap_or(0));
            assert_eq!(
                (page.editor.as_ref(), page.state.build),
                (Some(&Version { content, changes }), *build),
                "{seed}"
            );
            let input_at =
                |history: &[(Option<Entry>, String)]| history[before.0].0.clone().unwrap().workspace;
            assert!(
                is_browsers || input_at(&page.history) == input_at(&before.1),
                "{seed}: an entry changed its input"
            );
            if page.intake.awaited().is_none() {
                let screen = page.intake.entry(page.state.clone()).unwrap();
                assert_eq!(page.history[page.position].0.as_ref(), Some(&screen), "{seed}");
                assert!(page.address().is_empty() || page.address() == link_of(&screen), "{seed}");
            }
        }
    }
}
