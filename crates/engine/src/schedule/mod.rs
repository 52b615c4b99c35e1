//! Answers for the Schedule view.

mod lab;
mod picking;

use lanescope_protocol::schedule::{Board, FindFloor, Finish, Floor, List, Listing, Show, State};
use lanescope_protocol::{Answers, Error};
use lanescope_transform::schedule::{Dag, Priorities, Regions};

use crate::Session;
use lab::Lab;

/// What the worker keeps between this view's questions.
#[derive(Default)]
pub(crate) struct Memory(Option<Kept>);

struct Kept {
    generation: u32,
    regions: Regions,
    priorities: Priorities,
    /// The latest region, with its index.
    dag: Option<(usize, Dag)>,
    floors: Vec<Floor>,
}

impl Session {
    /// Opens the region that holds `point`, or else the nearest.
    fn in_lab<T>(&mut self, point: u32, ask: impl FnOnce(Lab<'_>, &mut Vec<Floor>) -> T) -> Result<T, Error> {
        let kept = self.schedule.0.take().filter(|kept| kept.generation == self.generation);
        let analysis = self.analysis()?;
        let mut kept = kept.unwrap_or_else(|| Kept {
            generation: self.generation,
            regions: Regions::new(analysis.function, analysis.liveness),
            priorities: Priorities::new(analysis.function, analysis.liveness),
            dag: None,
            floors: Vec::new(),
        });
        let Kept { regions, priorities, dag, floors, .. } = &mut kept;
        let index = regions.nearest(point).ok_or(Error::NoRegion)?;
        dag.take_if(|(own, _)| *own != index);
        let (_, dag) = dag
            .get_or_insert_with(|| (index, Dag::new(analysis.function, analysis.liveness, regions, index)));
        let answer = ask(Lab { analysis, regions, priorities, dag }, floors);
        self.schedule.0 = Some(kept);
        Ok(answer)
    }

    fn in_state<T>(&mut self, state: State, cursor: u32, ask: fn(&Lab<'_>, &State) -> T) -> Result<T, Error> {
        let state = state.about(&self.analysis()?.function.name);
        self.in_lab(state.region.unwrap_or(cursor), |lab, _| ask(&lab, &state))
    }
}

impl Answers<Show> for Session {
    fn answer(&mut self, Show(state, cursor): Show) -> Result<Board, Error> {
        self.in_state(state, cursor, |lab, state| lab.board(state))
    }
}

impl Answers<Finish> for Session {
    fn answer(&mut self, Finish(state, cursor): Finish) -> Result<Vec<u32>, Error> {
        self.in_state(state, cursor, |lab, state| lab.finish(state))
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
