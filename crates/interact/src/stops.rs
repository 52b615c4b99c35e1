//! Where the keys take the cursor.

/// The first point of each hill that stands clear of its surroundings, in order.
pub fn peaks(curve: &[u32]) -> Vec<u32> {
    let prominence = (curve.iter().copied().fold(0, u32::max) / 10).max(1);
    let mut peaks = Vec::new();
    let (mut valley, mut summit) = (0, None::<(u32, u32)>);
    for (point, value) in (0..).zip(curve.iter().copied().chain([0])) {
        match summit {
            Some((at, height)) if value + prominence <= height => {
                peaks.push(at);
                (valley, summit) = (value, None);
            }
            Some((_, height)) if value <= height => {}
            None if value < valley + prominence => valley = valley.min(value),
            _ => summit = Some((point, value)),
        }
    }
    peaks
}

/// The first of `stops`, which are in order, after `from` or before it. It wraps round.
pub fn next_stop(stops: &[u32], from: u32, forwards: bool) -> Option<u32> {
    let found = if forwards {
        stops.iter().find(|stop| **stop > from).or(stops.first())
    } else {
        stops.iter().rfind(|stop| **stop < from).or(stops.last())
    };
    found.copied()
}
