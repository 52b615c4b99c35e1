use lanescope_charts::resources::calls::{CallGraph, Callee};
use lanescope_protocol::resources::{CallReport, ResourceReport};

fn calling(callees: &[usize]) -> ResourceReport {
    let call = |callee: &usize| CallReport {
        callee: None,
        demangled: None,
        function: Some(*callee),
        line: 1,
        tail: false,
    };
    ResourceReport { calls: callees.iter().map(call).collect(), ..ResourceReport::default() }
}

fn left_of(graph: &CallGraph, function: usize) -> Option<f64> {
    graph.nodes.iter().find(|node| node.callee == Callee::Function(function)).map(|node| node.rect.left)
}

#[test]
fn callers_stand_left_of_callees_even_round_a_cycle() {
    let functions = [calling(&[1, 3]), calling(&[2]), calling(&[1, 3]), calling(&[]), calling(&[3])];
    let graph = CallGraph::around(&functions, 1);
    let lefts = [0, 1, 2, 3].map(|function| left_of(&graph, function).unwrap());
    assert!(lefts.is_sorted_by(|a, b| a < b), "{lefts:?}");
    assert_eq!(left_of(&graph, 4), None, "it only shares a callee");
}

#[test]
fn a_large_graph_is_cut_to_the_nearest_functions() {
    let chain: Vec<ResourceReport> = (0..500).map(|index| calling(&[(index + 1) % 500])).collect();
    let graph = CallGraph::around(&chain, 250);
    assert!(graph.is_cut && graph.nodes.len() < 50);
    assert!(left_of(&graph, 249).is_some() && left_of(&graph, 251).is_some());
    assert!(CallGraph::around(&[calling(&[])], 0).nodes.is_empty());
}
