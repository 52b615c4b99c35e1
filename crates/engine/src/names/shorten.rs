//! Shortens a set of names to the parts that differ.

use rustc_hash::FxHashMap;

use super::demangle::Mangled;

pub(super) const ELLIPSIS: &str = "…";
/// Names up to this length lose no argument. Arguments of arguments have half the room.
const ROOM: usize = 40;
/// Common arguments up to this length, side by side, say more than an ellipsis would save.
const LONGEST_KEPT_RUN: usize = 8;
/// Each level reads its text once, so this bounds the cost at a multiple of the names' length.
const DEEPEST: usize = 12;

/// The forms of a title, shortest first.
const FORMS: [fn(&Mangled<'_>) -> Option<String>; 4] = [
    |name| Some(without_namespaces(&name.bare()?)),
    |name| name.bare(),
    |name| Some(without_namespaces(&name.with_parameters()?)),
    |name| name.whole(),
];

/// A title for each name, which is as the input spells it. Names that differ get titles that differ.
pub fn short_titles(names: &[&str]) -> Vec<String> {
    let mut positions: FxHashMap<&str, usize> = FxHashMap::default();
    let mut distinct = Vec::new();
    for name in names {
        positions.entry(name).or_insert_with(|| {
            distinct.push(*name);
            distinct.len() - 1
        });
    }
    let titles = distinct_titles(&distinct);
    names.iter().map(|name| titles[positions[name]].clone()).collect()
}

/// Each name takes the first form that no other has. One that has none stays as it is spelt.
fn distinct_titles(names: &[&str]) -> Vec<String> {
    let mut titles: Vec<String> = names.iter().map(|name| name.to_string()).collect();
    let mut pending: Vec<usize> = (0..names.len()).collect();
    for form in FORMS {
        let in_form = |index: &usize| Some((*index, form(&Mangled::parse(names[*index])?)?));
        let (indexes, texts): (Vec<usize>, Vec<String>) = pending.iter().filter_map(in_form).unzip();
        if indexes.is_empty() {
            break;
        }
        let shortened = elide(&texts.iter().map(String::as_str).collect::<Vec<_>>(), 0);
        let mut uses: FxHashMap<&str, u32> = FxHashMap::default();
        for title in titles.iter().chain(&shortened) {
            *uses.entry(title).or_default() += 1;
        }
        let is_unique: Vec<bool> = shortened.iter().map(|title| uses[title.as_str()] == 1).collect();
        pending.clear();
        for ((index, title), is_unique) in indexes.into_iter().zip(shortened).zip(is_unique) {
            if is_unique {
                titles[index] = title;
            } else {
                pending.push(index);
            }
        }
    }
    titles
}

/// `ck::Tuple<ck::half_t>` as `Tuple<half_t>`. An operator keeps its class, which is all that names it.
pub(super) fn without_namespaces(name: &str) -> String {
    let name = name.replace("(anonymous namespace)::", "");
    let (mut out, mut rest) = (String::with_capacity(name.len()), name.as_str());
    while let Some((before, after)) = rest.split_once("::") {
        let outside = before.trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
        if outside.len() == before.len() || after.starts_with("operator") {
            out.extend([before, "::"]);
        } else {
            out.push_str(outside);
        }
        rest = after;
    }
    out + rest
}

/// A text, cut at its outermost brackets: `f<a, b>(c)` has the frame `f<`, `>(`, `)` round two lists.
struct Outline<'a> {
    frame: Vec<&'a str>,
    lists: Vec<Vec<&'a str>>,
}

impl<'a> Outline<'a> {
    /// Where brackets do not pair, as in `operator<`, all of the text is frame.
    fn of(text: &'a str) -> Self {
        Self::of_balanced(text).unwrap_or_else(|| Self { frame: vec![text], lists: Vec::new() })
    }

    fn of_balanced(text: &'a str) -> Option<Self> {
        let (mut frame, mut lists, mut list) = (Vec::new(), Vec::new(), Vec::new());
        let (mut depth, mut start) = (0usize, 0);
        for (offset, byte) in text.bytes().enumerate() {
            match byte {
                b'<' | b'(' => {
                    depth += 1;
                    if depth == 1 {
                        frame.push(&text[start..=offset]);
                        start = offset + 1;
                    }
                }
                b',' if depth == 1 => {
                    list.push(text[start..offset].trim_start());
                    start = offset + 1;
                }
                b'>' | b')' => {
                    depth = depth.checked_sub(1)?;
                    if depth == 0 {
                        list.push(text[start..offset].trim_start());
                        lists.push(std::mem::take(&mut list));
                        start = offset;
                    }
                }
                _ => {}
            }
        }
        frame.push(&text[start..]);
        (depth == 0).then_some(Self { frame, lists })
    }
}

/// Among the texts that have one frame, leaves out the long arguments that all of them share.
fn elide(texts: &[&str], depth: usize) -> Vec<String> {
    let room = if depth == 0 { ROOM } else { ROOM / 2 };
    let mut results: Vec<String> = texts.iter().map(|text| text.to_string()).collect();
    if depth == DEEPEST || texts.iter().all(|text| text.len() <= room) {
        return results;
    }
    let outlines: Vec<Outline<'_>> = texts.iter().map(|text| Outline::of(text)).collect();
    let mut families: FxHashMap<&[&str], Vec<usize>> = FxHashMap::default();
    for (index, outline) in outlines.iter().enumerate() {
        families.entry(&outline.frame).or_default().push(index);
    }
    for (frame, members) in families {
        if members.iter().all(|member| texts[*member].len() <= room) {
            continue;
        }
        members.iter().for_each(|member| results[*member] = frame[0].into());
        for (list, closing) in frame[1..].iter().enumerate() {
            let lists: Vec<&[&str]> =
                members.iter().map(|member| &outlines[*member].lists[list][..]).collect();
            for (member, arguments) in members.iter().zip(elide_lists(&lists, depth)) {
                results[*member].extend([&arguments, *closing]);
            }
        }
    }
    results
}

/// The lists of one place in one family, each joined again.
fn elide_lists(lists: &[&[&str]], depth: usize) -> Vec<String> {
    let mut results: Vec<Vec<String>> = vec![Vec::new(); lists.len()];
    let mut reaching: Vec<usize> = (0..lists.len()).collect();
    let mut common_run: Vec<&str> = Vec::new();
    for position in 0.. {
        reaching.retain(|list| position < lists[*list].len());
        let column: Vec<&str> = reaching.iter().map(|list| lists[*list][position]).collect();
        if column.len() == lists.len() && column.iter().all(|argument| *argument == column[0]) {
            common_run.push(column[0]);
            continue;
        }
        if !common_run.is_empty() {
            let run = std::mem::take(&mut common_run).join(", ");
            let shown = if run.len() > LONGEST_KEPT_RUN { ELLIPSIS } else { &run };
            results.iter_mut().for_each(|result| result.push(shown.into()));
        }
        if column.is_empty() {
            break;
        }
        for (list, argument) in reaching.iter().zip(elide(&column, depth + 1)) {
            results[*list].push(argument);
        }
    }
    results.into_iter().map(|arguments| arguments.join(", ")).collect()
}
