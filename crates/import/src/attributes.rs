//! The attributes of an LLVM IR function.

use lanescope_ir::Attributes;
use lanescope_target::CallingConvention;

/// A key and its value, which is empty for a keyword such as `norecurse`.
pub(crate) type Attribute<'a> = (&'a str, &'a str);

pub(crate) struct AttributeList<'a> {
    pub convention: CallingConvention,
    /// Those written on the function itself, then those of its `#N` groups. The first of a key stands.
    pub entries: Vec<Attribute<'a>>,
}

impl<'a> AttributeList<'a> {
    pub fn value(&self, key: &str) -> Option<&'a str> {
        self.entries.iter().find(|(name, _)| *name == key).map(|(_, value)| *value)
    }

    pub fn has(&self, key: &str) -> bool {
        self.value(key).is_some()
    }

    /// The one or two numbers of a value such as `"1,256"`.
    pub fn range(&self, key: &str) -> Option<(u32, Option<u32>)> {
        let mut numbers = self.value(key)?.split(',').map(|number| number.trim().parse::<u32>().ok());
        Some((numbers.next()??, numbers.next().flatten()))
    }

    pub fn facts(&self) -> Attributes {
        Attributes {
            never_recurses: self.has("norecurse"),
            is_unoptimised: self.has("optnone"),
            realigns_stack: self.has("stackrealign"),
            longest_clause: self.value("amdgpu-max-memory-clause").and_then(|value| value.parse().ok()),
        }
    }
}

/// Reads `norecurse "key" "key"="value"`, with or without braces round it.
pub(crate) fn parse(list: &str) -> Vec<Attribute<'_>> {
    let mut entries = Vec::new();
    // Text outside quotes and text within them come in turn.
    let mut pieces = list.split('"');
    while let Some(outside) = pieces.next() {
        let quoted = pieces.next();
        if let ("=", Some(value), Some((_, slot))) = (outside, quoted, entries.last_mut()) {
            *slot = value;
            continue;
        }
        let keywords =
            outside.split(|letter: char| letter.is_ascii_whitespace() || matches!(letter, '{' | '}'));
        entries.extend(keywords.filter(|word| !word.is_empty()).chain(quoted).map(|key| (key, "")));
    }
    entries
}
