use lanescope_engine::Input;
use lanescope_protocol::Settings;
use lanescope_protocol::resources::Relative;

/// The positions of the functions round `chosen`, and whether there are more.
fn relatives(callees: &[Vec<usize>], chosen: usize) -> (Vec<usize>, bool) {
    let function = |(index, callees): (usize, &Vec<usize>)| {
        let call =
            |callee| format!("    $sgpr30_sgpr31 = SI_CALL undef $sgpr4_sgpr5, @f{callee}, csr_amdgpu\n");
        let calls: String = callees.iter().map(call).collect();
        format!("---\nname: f{index}\nbody: |\n  bb.0:\n{calls}    SI_RETURN\n...\n")
    };
    let input = Input::open(callees.iter().enumerate().map(function).collect(), &Settings::default());
    let found = input.resources().relatives(chosen);
    let indexes = found.members.iter().map(|member| match member {
        Relative::Function { index, .. } => *index,
        other => panic!("{other:?} is not in the input"),
    });
    (indexes.collect(), found.is_cut)
}

#[test]
fn a_function_that_only_shares_a_callee_is_no_relative() {
    let callees = [vec![1, 3], vec![2], vec![1, 3], vec![], vec![3], vec![]];
    assert_eq!(relatives(&callees, 1), (vec![1, 2, 0, 3], false));
    assert_eq!(relatives(&callees, 5), (vec![], false));
}

#[test]
fn a_large_graph_is_cut_to_the_nearest_functions() {
    let ring: Vec<Vec<usize>> = (0..500).map(|index| vec![(index + 1) % 500]).collect();
    let (members, is_cut) = relatives(&ring, 250);
    assert!(is_cut && members.len() < 50);
    assert_eq!(members[..3], [250, 251, 249]);
}
