//! Machine dumps say nothing of the processor or the attributes. The IR dumps before them do.

use rustc_hash::FxHashMap;

use crate::embedded_ir::defined_name;
use crate::shape::leading_number;

#[derive(Default)]
struct ModuleDump {
    triple: String,
    definitions: FxHashMap<String, String>,
    groups: FxHashMap<u32, String>,
}

/// The signatures and attributes in the latest dump of a whole IR module.
///
/// A dump of one function is no use: it lacks the attribute groups, and LLVM renumbers them.
#[derive(Default)]
pub struct Signatures {
    latest: ModuleDump,
    reading: ModuleDump,
}

impl Signatures {
    pub(super) const STARTS: [&str; 3] = ["define ", "attributes #", "target triple"];

    pub(super) fn line(&mut self, line: &str) {
        let [definition, group, triple] = Self::STARTS;
        if line.starts_with(definition) {
            self.reading.definitions.extend(defined_name(line).map(|name| (name, line.into())));
        } else if let Some((number, _)) = line.strip_prefix(group).and_then(leading_number) {
            self.reading.groups.insert(number, line.into());
        } else if line.starts_with(triple) {
            self.reading.triple = line.into();
        }
    }

    pub(super) fn end_of_dump(&mut self) {
        let read = std::mem::take(&mut self.reading);
        if !read.triple.is_empty() || !read.groups.is_empty() {
            self.latest = read;
        }
    }

    /// The lines of IR that give a function's target and attributes.
    pub fn context(&self, function: &str) -> String {
        let ModuleDump { triple, definitions, groups } = &self.latest;
        let mut lines = if triple.is_empty() { String::new() } else { format!("{triple}\n") };
        if let Some(definition) = definitions.get(function) {
            lines += definition;
            lines += if definition.ends_with('{') { " ... }\n" } else { "\n" };
            let numbers = definition.split(" #").skip(1).filter_map(leading_number);
            numbers
                .filter_map(|(number, _)| groups.get(&number))
                .for_each(|group| lines.extend([group, "\n"]));
        }
        lines
    }
}
