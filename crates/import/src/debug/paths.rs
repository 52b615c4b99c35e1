//! One spelling for each path, whichever system compiled the code.

/// `name` within `folder`, with `/` between the parts, and without `.` and such `..` as can be resolved.
pub(super) fn joined(folder: &str, name: &str) -> String {
    let whole = if folder.is_empty() || is_absolute(name) { name.into() } else { format!("{folder}/{name}") };
    let mut parts: Vec<&str> = Vec::new();
    for part in whole.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let root = if whole.starts_with(['/', '\\']) { "/" } else { "" };
    format!("{root}{}", parts.join("/"))
}

fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..])
}

/// Whether a comment that says `name` may mean the file at `path`.
pub(super) fn is_called(path: &str, name: &str) -> bool {
    let name = name.trim_start_matches("../");
    path.strip_suffix(name).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
}
