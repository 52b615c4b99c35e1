//! What a selected range of points amounts to.

use std::ops::Range;

use lanescope_protocol::Banks;
use lanescope_protocol::explore::{Profile, Segment};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RangeFigures {
    pub first_line: u32,
    pub last_line: u32,
    pub instructions: u32,
    pub peak: Banks,
    pub peak_vector: u32,
    pub mean_vector: u32,
    pub live_in: Banks,
    /// Live throughout the range, and neither read nor written in it.
    pub untouched: Banks,
}

impl RangeFigures {
    /// `vector` is the vector curve. `None` for a range with no points.
    pub fn new(profile: &Profile, vector: &[u32], range: Range<u32>) -> Option<Self> {
        let span = range.start as usize..(range.end as usize).min(profile.points.len());
        let (points, vector) = (profile.points.get(span.clone())?, &vector[span.clone()]);
        let mut untouched = Banks::default();
        for (value, data) in profile.values.iter().enumerate() {
            let segments = profile.segments_of(value);
            let from = &segments[segments.partition_point(|segment| segment.end <= 2 * range.start)..];
            let run = from.chunk_by(|one, next| one.end == next.start && one.lanes == next.lanes).next();
            let covers = |run: &&[Segment]| {
                run[0].start <= 2 * range.start && run[run.len() - 1].end as usize >= 2 * span.end
            };
            let covering = run.filter(covers).map(|run| run[0]);
            if let Some(segment) = covering.filter(|_| {
                !profile
                    .touches_of(value)
                    .iter()
                    .any(|touch| touch.spill == 0 && range.contains(&touch.point))
            }) {
                *untouched.of_mut(data.bank()) += lanescope_protocol::lanes::dwords(segment.lanes);
            }
        }
        Some(Self {
            first_line: points.first()?.line,
            last_line: points.last()?.line,
            instructions: points.iter().map(|point| u32::from(point.instructions)).sum(),
            peak: points.iter().fold(Banks::default(), |peak, point| peak.max(point.at)),
            peak_vector: vector.iter().copied().fold(0, u32::max),
            mean_vector: (vector.iter().copied().map(f64::from).sum::<f64>() / points.len() as f64).round()
                as u32,
            live_in: points[0].before,
            untouched,
        })
    }
}
