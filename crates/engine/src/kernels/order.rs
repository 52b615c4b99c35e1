//! The order of the rows.

use std::cmp::{Ordering, Reverse};

use lanescope_ir::Arrange;
use lanescope_protocol::kernels::{Column, Sort};

use super::sheet::{Entry, Sheet};

/// Positions in the sheet. Rows that the sort leaves level have the worst first.
pub(super) fn sorted(sheet: &Sheet, sort: Option<Sort>) -> Vec<u32> {
    let entries = &sheet.entries;
    let mut order = by_key(entries, (0..entries.len() as u32).collect(), gravity);
    let Some(Sort { column, descending }) = sort else { return order };
    let directed = |ordering: Ordering| if descending { ordering.reverse() } else { ordering };
    if column.is_figure() || column == Column::Change {
        // What is unknown comes last, either way.
        return by_key(entries, order, |entry| {
            let status = entry.status.filter(|_| column == Column::Change).map(|status| status as u32);
            let figure = status.or(entry.kernel.figure(column)).map(i64::from);
            figure.map_or(i64::MAX, |figure| if descending { -figure } else { figure })
        });
    }
    let words: Vec<&str> = entries.iter().map(|entry| entry.words(column)).collect();
    order.arrange_by(|one, other| {
        let (one, other) = (words[*one as usize], words[*other as usize]);
        let by_words =
            || if one == other { Ordering::Equal } else { alphanumeric_sort::compare_str(one, other) };
        one.is_empty().cmp(&other.is_empty()).then_with(|| directed(by_words()))
    });
    order
}

fn by_key<K: Ord>(entries: &[Entry], mut order: Vec<u32>, key: impl Fn(&Entry) -> K) -> Vec<u32> {
    let keys: Vec<K> = entries.iter().map(key).collect();
    order.arrange_by(|one, other| keys[*one as usize].cmp(&keys[*other as usize]));
    order
}

/// Least for the worst: by how much a pair changed, then by spills, then by registers.
fn gravity(entry: &Entry) -> impl Ord + use<> {
    let Entry { kernel, old, status, .. } = entry;
    let change = |column| Some(old.as_ref()?.figure(column)?.abs_diff(kernel.figure(column)?));
    let changes = [Column::Spills, Column::Waves, Column::Vector].map(|column| change(column).unwrap_or(0));
    let sizes = [Column::Spills, Column::Vector].map(|column| kernel.figure(column).unwrap_or(0));
    let spilling = kernel.spilling.map_or(u8::MAX, |spilling| spilling as u8);
    (*status, Reverse(changes), spilling, kernel.is_only_called, Reverse(sizes))
}
