//! Answers for the Schedule view.

mod identity;
mod lab;
mod orders;
mod picking;

use lanescope_protocol::compare::Step;
use lanescope_protocol::schedule::{Bind, Board, FindFloor, Finish, Floor, List, Listing, Show, State};
use lanescope_protocol::workspace::BuildId;
use lanescope_protocol::{Answers, Error};
use lanescope_transform::schedule::{Dag, Priorities, Regions};

use crate::Session;
use identity::Identities;
use lab::Lab;
pub(crate) use orders::apply_orders;

/// What the worker keeps between this view's questions.
#[derive(Default)]
pub(crate) struct Memory(Option<Kept>);

struct Kept {
    generation: u32,
    regions: Regions,
    checksums: Vec<u32>,
    priorities: Priorities,
    /// The latest region, with its index.
    dag: Option<(usize, Dag)>,
    floors: Vec<Floor>,
}

impl Session {
    fn with_kept<T>(&mut self, ask: impl FnOnce(&Self, &mut Kept) -> Result<T, Error>) -> Result<T, Error> {
        let kept = self.schedule.0.take().filter(|kept| kept.generation == self.generation);
        let analysis = self.analysis()?;
        let mut kept = kept.unwrap_or_else(|| {
            let regions = Regions::new(analysis.function, analysis.liveness);
            Kept {
                generation: self.generation,
                checksums: identity::checksums(analysis, &regions),
                regions,
                priorities: Priorities::new(analysis.function, analysis.liveness),
                dag: None,
                floors: Vec::new(),
            }
        });
        let answer = ask(self, &mut kept);
        self.schedule.0 = Some(kept);
        answer
    }

    /// `ask` is also given the point of the peak.
    fn with_identities<T>(
        &mut self,
        build: BuildId,
        ask: impl FnOnce(Identities<'_>, u32) -> T,
    ) -> Result<T, Error> {
        self.with_kept(|session, Kept { regions, checksums, .. }| {
            let subject = session.input()?.subject(build, session.function);
            let summary = &session.analysis()?.kept_summary().0;
            Ok(ask(Identities { subject, regions, checksums }, summary.peak_of(summary.focus()).1.point))
        })
    }

    /// Opens the region that holds `point`, or else the nearest.
    fn in_lab<T>(&mut self, point: u32, ask: impl FnOnce(Lab<'_>, &mut Vec<Floor>) -> T) -> Result<T, Error> {
        self.with_kept(|session, Kept { regions, checksums, priorities, dag, floors, .. }| {
            let analysis = session.analysis()?;
            let index = regions.nearest(point).ok_or(Error::NoRegion)?;
            dag.take_if(|(own, _)| *own != index);
            let (_, dag) = dag.get_or_insert_with(|| {
                (index, Dag::new(analysis.function, analysis.liveness, regions, index))
            });
            Ok(ask(Lab { analysis, regions, checksums, priorities, index, dag }, floors))
        })
    }

    fn in_state<T>(
        &mut self,
        show: Show,
        ask: fn(&Lab<'_>, &Identities<'_>, &State) -> T,
    ) -> Result<T, Error> {
        let Show { build, mut state, cursor } = show;
        let (subject, point) = self.with_identities(build, |identities, peak| {
            identities.bind(&mut state, cursor.unwrap_or(peak));
            let point = pinned(&identities, &state).or(cursor).or_else(|| latest_order(&identities, &state));
            (identities.subject, point.unwrap_or(peak))
        })?;
        self.in_lab(point, |lab, _| {
            ask(&lab, &Identities { subject, regions: lab.regions, checksums: lab.checksums }, &state)
        })
    }
}

fn pinned(identities: &Identities<'_>, state: &State) -> Option<u32> {
    let (region, start) = state.pinned.iter().find(|(region, _)| region.subject == identities.subject)?;
    Some(identities.start(region).unwrap_or(*start))
}

fn latest_order(identities: &Identities<'_>, state: &State) -> Option<u32> {
    let made = state.orders.iter().rfind(|made| made.is_for(&identities.subject))?;
    Some(identities.start(made.region.as_ref()?).unwrap_or(made.start))
}

impl Answers<Show> for Session {
    fn answer(&mut self, show: Show) -> Result<Board, Error> {
        self.in_state(show, |lab, identities, state| lab.board(identities, state))
    }
}

impl Answers<Finish> for Session {
    fn answer(&mut self, Finish(show): Finish) -> Result<Vec<u32>, Error> {
        self.in_state(show, |lab, identities, state| {
            lab.finish(state, state.picks_of(&identities.id(lab.index)))
        })
    }
}

impl Answers<Bind> for Session {
    fn answer(&mut self, mut work: Bind) -> Result<Bind, Error> {
        self.with_identities(work.build, |identities, peak| {
            identities.bind(&mut work.state, peak);
            for step in &mut work.steps {
                if let Step::Reorder(orders) = step {
                    identities.bind_orders(orders);
                }
            }
            work
        })
    }
}

impl Answers<List> for Session {
    fn answer(&mut self, List(start): List) -> Result<Listing, Error> {
        self.in_lab(start, |lab, _| lab.listing())
    }
}

impl Answers<FindFloor> for Session {
    fn answer(&mut self, FindFloor(start, figure): FindFloor) -> Result<Floor, Error> {
        self.in_lab(start, |lab, floors| {
            let known = floors.iter().position(|floor| (floor.start, floor.figure) == (start, figure));
            let index = known.unwrap_or_else(|| {
                floors.push(lab.floor(figure));
                floors.len() - 1
            });
            floors[index].clone()
        })
    }
}
