//! Keeps a YAML header true of an edited body: the `registers:` list, and single values such as `occupancy`.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Edit;
use super::print::{Patch, newline_at};
use crate::{RegisterName, Span};

/// `text` is the whole function, a slice of its source.
pub(super) fn patches(edit: &Edit<'_>, text: &str, patches: &mut Vec<Patch>) {
    let place = |part: &str| Span::locate(&edit.source, part).range();
    for (outer, key, new) in &edit.settings {
        let old = section(text, outer).and_then(|lines| value(lines, key));
        patches.extend(old.map(|old| Patch { range: place(old), text: new.clone() }));
    }
    let (mut changed, mut added) = (BTreeMap::new(), Vec::new());
    for (reg, data) in edit.vregs.iter() {
        let (RegisterName::Number(number), Some(class)) = (&data.name, data.class) else { continue };
        if edit.class_changed(reg) {
            changed.insert(*number, class.name());
        } else if !edit.original.vregs.is_valid(reg) {
            added.push((*number, class.name()));
        }
    }
    if changed.is_empty() && added.is_empty() {
        return;
    }
    let Some(list) = section(text, "registers:") else { return };
    for entry in list.split('{').flat_map(|part| part.split("- ")) {
        let class = value(entry, "id:").and_then(|id| changed.get(&id.parse().ok()?));
        if let Some((class, old)) = class.zip(value(entry, "class:")) {
            patches.push(Patch { range: place(old), text: (*class).into() });
        }
    }
    patches.extend(new_entries(list, place(list), &added, newline_at(&edit.source, place(list).end)));
}

/// A list in brackets gains none, and needs none: each new definition carries its class.
fn new_entries(list: &str, place: Range<usize>, added: &[(u32, &str)], newline: &str) -> Option<Patch> {
    let item = list.lines().find(|line| line.trim_ascii_start().starts_with("- "))?;
    let indent = &item[..indent_of(item)];
    let mut text = String::from(if list.ends_with('\n') { "" } else { newline });
    text.extend(added.iter().map(|(id, class)| format!("{indent}- {{ id: {id}, class: {class} }}{newline}")));
    Some(Patch { range: place.end..place.end, text })
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}

/// The whole lines of a top-level key and its value.
fn section<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let mut lines = text.split_inclusive('\n');
    let first = lines.find(|line| line.trim_ascii_start().starts_with(key))?;
    let within =
        |line: &&str| indent_of(line) > indent_of(first) || line.trim_ascii_start().starts_with("- ");
    let is_filler = |line: &&str| line.trim_ascii().is_empty() || line.trim_ascii_start().starts_with('#');
    let last = lines.filter(|line| !is_filler(line)).take_while(within).last().unwrap_or(first);
    Some(&text[Span::locate(text, first).start as usize..Span::locate(text, last).end as usize])
}

/// The word after `key`, without its quotes.
fn value<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let rest = text.split_once(key)?.1.trim_start_matches([' ', '\t', '\'', '"']);
    rest.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').next()
}
