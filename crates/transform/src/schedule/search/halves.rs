//! Joins the 16-bit values that hold one register between them.

use lanescope_ir::Arrange;
use rustc_hash::FxHashMap;

use crate::schedule::dag::Dag;

/// Values in the halves of one register, of which at least one is live from the first node that
/// touches any of them to the last, in every order.
pub(super) struct Group {
    pub values: Vec<usize>,
    /// Whether some order may overlap it with another group of the same register.
    pub is_doubtful: bool,
}

pub(super) fn join_halves(dag: &Dag, mut halves: Vec<usize>) -> Vec<Group> {
    let cell = |value: usize| dag.values.all[value].cell;
    let register =
        |value: usize| (dag.values.all[value].local, dag.touches.cells[cell(value)].0.trailing_zeros() / 2);
    halves.arrange_by_key(|value| register(*value));
    let mut groups = Vec::new();
    for values in halves.chunk_by(|one, next| register(*one) == register(*next)) {
        let uses_both = values.iter().any(|value| cell(*value) != cell(values[0]));
        let joined = join(dag, values).into_iter().enumerate();
        groups.extend(joined.map(|(index, values)| Group { values, is_doubtful: uses_both && index > 0 }));
    }
    groups
}

/// Two values join where they are written together, read together, or both live out.
fn join(dag: &Dag, values: &[usize]) -> Vec<Vec<usize>> {
    let mut leaders: Vec<usize> = (0..values.len()).collect();
    let mut first_at = FxHashMap::default();
    for (index, &value) in values.iter().enumerate() {
        let data = dag.values.all[value];
        let reads =
            dag.values.readers.get(value).iter().map(|node| Some(*node)).chain(data.live_out.then_some(None));
        for meeting in reads.map(|node| (false, node)).chain([(true, data.writer)]) {
            let other = leader(&mut leaders, *first_at.entry(meeting).or_insert(index));
            let own = leader(&mut leaders, index);
            leaders[own.max(other)] = own.min(other);
        }
    }
    let mut groups = vec![Vec::new(); values.len()];
    values.iter().enumerate().for_each(|(index, value)| groups[leader(&mut leaders, index)].push(*value));
    groups.retain(|group| !group.is_empty());
    groups
}

fn leader(leaders: &mut [usize], mut index: usize) -> usize {
    while leaders[index] != index {
        leaders[index] = leaders[leaders[index]];
        index = leaders[index];
    }
    index
}
