//! Small pieces of English that the page and the command line share.

pub use lanescope_terms::wording::{capitalised, count};

/// "line 7" or "lines 7–12".
pub fn lines(first: u32, last: u32) -> String {
    if first == last { format!("line {first}") } else { format!("lines {first}–{last}") }
}

/// A value's name for a narrow column: a long physical tuple by its ends, `$vgpr0…vgpr15`.
pub fn register(name: &str) -> String {
    match name.split('_').collect::<Vec<_>>()[..] {
        [first, _, .., last] if first.starts_with('$') => format!("{first}…{last}"),
        _ => name.into(),
    }
}

pub const ESTIMATES: &str = "estimates of pressure, not of the allocator's result";

/// A function's name, with its pass where it comes from a dump.
pub fn title(name: &str, pass: Option<&str>) -> String {
    pass.map_or_else(|| name.into(), |pass| format!("{name} ({pass})"))
}
