use lanescope_charts::{Horizontal, Viewport};

#[test]
fn a_one_instruction_spike_is_drawn_at_every_zoom() {
    let mut curve = vec![10; 100_000];
    curve[61_803] = 99;
    let mut viewport = Viewport::new(None, curve.len());
    while viewport.span() > 4.0 {
        let drawn: Vec<usize> = Horizontal::new(viewport, 900.0)
            .columns(curve.len())
            .map(|column| column.highest(&curve))
            .collect();
        assert!(drawn.contains(&61_803) && drawn.len() <= 900, "{viewport:?}");
        viewport = viewport.scaled(0.37, 61_803.5);
    }
}

#[test]
fn zooming_holds_its_anchor_still_and_stays_within_the_function() {
    let whole = Viewport::new(None, 1000);
    let x = |viewport| Horizontal::new(viewport, 900.0).x(250.0);
    let closer = whole.scaled(0.2, 250.0);
    assert!((x(closer) - x(whole)).abs() < 1e-6);
    assert_eq!(closer.shifted(5000.0).zoom(), Some((800.0, 1000.0)));
    assert_eq!(closer.scaled(100.0, 0.0).zoom(), None);
    assert_eq!(Viewport::new(Some((f64::NAN, -3.0)), 10).zoom(), None);
}
