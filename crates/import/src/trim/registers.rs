//! Empties the entries of `registers:` that say nothing which the body does not.

use std::borrow::Cow;

use lanescope_ir::{Function, RegisterName};
use lanescope_target::RegClass;
use rustc_hash::FxHashSet;

use crate::shape::leading_number;

/// How llc ends an entry that has no hint and no flag.
const PLAIN_ENDINGS: [&str; 3] =
    [" }", ", preferred-register: '' }", ", preferred-register: '', flags: [  ] }"];

/// `lines` are the function's own.
pub(super) fn trim(function: &Function, lines: &mut [Cow<'_, str>]) {
    let mut needed = classed_only_by_entries(function);
    // Live-ins and hints name registers in quotes.
    let in_header = lines.iter().flat_map(|line| line.split("'%").skip(1)).filter_map(leading_number);
    needed.extend(in_header.map(|(number, _)| number));
    // A transform numbers its registers from above the highest.
    needed.extend(function.unused_number.checked_sub(1));
    for line in lines {
        if plain_entry(line).is_some_and(|number| !needed.contains(&number)) {
            *line = Cow::Borrowed("");
        }
    }
}

/// The number in an entry that gives a register class and no more.
fn plain_entry(line: &str) -> Option<u32> {
    let (number, rest) = leading_number(line.trim_ascii().strip_prefix("- { id: ")?)?;
    let rest = rest.strip_prefix(", class: ")?;
    let (class, ending) = rest.split_at(rest.find([',', ' '])?);
    (PLAIN_ENDINGS.contains(&ending) && RegClass::named(class).is_some()).then_some(number)
}

fn classed_only_by_entries(function: &Function) -> FxHashSet<u32> {
    let with_class = function.operand_pool.iter().filter(|operand| function.text(operand.text).contains(':'));
    let with_class: FxHashSet<_> = with_class.filter_map(|operand| operand.vreg()).collect();
    let others = function.vregs.iter().filter(|(reg, _)| !with_class.contains(reg));
    others
        .filter_map(|(_, data)| match data.name {
            RegisterName::Number(number) => Some(number),
            RegisterName::Word(_) => None,
        })
        .collect()
}
