use lanescope_charts::resources::calls::CallGraph;
use lanescope_protocol::resources::{Relative, Relatives};

#[test]
fn callers_stand_left_of_callees_even_round_a_cycle() {
    let calls = vec![(1, 0), (1, 3), (0, 2), (2, 0), (2, 3)];
    let graph = CallGraph::new(&Relatives { members: vec![Relative::Indirect; 4], calls, is_cut: false });
    let lefts = [1, 0, 2, 3].map(|member| graph.boxes[member].left);
    assert!(lefts.is_sorted_by(|a, b| a < b), "{lefts:?}");
}
