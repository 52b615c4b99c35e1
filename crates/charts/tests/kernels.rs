use lanescope_charts::kernels::KernelChart;
use lanescope_charts::{Palette, svg};
use lanescope_protocol::kernels::{Place, Plot, Spot};

fn plot(spots: &[(u32, u32, u32)]) -> Plot {
    let spot = |(&(registers, waves, count), position)| Spot {
        place: Place { registers, waves },
        count,
        spilling: 0,
        is_at_most: false,
        position,
        title: String::new(),
    };
    Plot { spots: spots.iter().zip(0..).map(spot).collect(), ..Plot::default() }
}

#[test]
fn the_pointer_finds_the_nearest_spot_within_reach() {
    let plot = plot(&[(64, 8, 1), (66, 8, 1), (256, 2, 1)]);
    let chart = KernelChart::new(&plot, 800.0, 200.0);
    let [first, second, third] = [0, 1, 2].map(|index| chart.point(plot.spots[index].place));
    assert!(first.0 < second.0 && first.1 < third.1);
    let found = |point| chart.spot_at(point).map(|spot| spot.position);
    assert_eq!(
        [found(first), found((second.0 + 3.0, second.1)), found((third.0, first.1))],
        [Some(0), Some(1), None]
    );
}

#[test]
fn a_count_is_written_where_it_cannot_be_mistaken() {
    let plot = plot(&[(64, 8, 7), (65, 8, 1), (256, 2, 5)]);
    let drawn =
        svg(800, 200, &Palette::LIGHT, |painter| KernelChart::new(&plot, 800.0, 200.0).draw(painter, None));
    assert!(drawn.contains("×5") && !drawn.contains("×7"));
}
