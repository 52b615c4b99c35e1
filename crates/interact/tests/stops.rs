use lanescope_interact::{next_stop, peaks};

#[test]
fn ripples_are_not_peaks() {
    let found = peaks(&[0, 50, 100, 98, 99, 20, 21, 20, 60, 60, 0]);
    assert_eq!(found, [2, 8]);
    assert_eq!(
        [(2, true), (8, true), (5, false)].map(|(from, forwards)| next_stop(&found, from, forwards)),
        [Some(8), Some(2), Some(2)]
    );
}
