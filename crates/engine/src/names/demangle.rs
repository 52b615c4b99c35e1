//! Itanium C++ names, through `cpp_demangle`, spelt as near to `llvm-cxxfilt` as it allows.

use std::fmt;

use cpp_demangle::{BorrowedSymbol, DemangleOptions, ParseOptions};

/// The library's own limit is too low for Composable Kernel, whose templates nest deeply.
const MOST_RECURSION: u32 = 256;
/// Back references let a short name stand for a huge one.
const MOST_BYTES: usize = 1 << 16;

/// The library writes `(unsigned long)256` where compilers and profilers write `256ul`.
const LITERAL_SUFFIXES: [(&str, &str); 5] = [
    ("(unsigned int)", "u"),
    ("(long)", "l"),
    ("(unsigned long)", "ul"),
    ("(long long)", "ll"),
    ("(unsigned long long)", "ull"),
];

/// `None` for a name that is not mangled, or cannot be read.
pub fn demangle(name: &str) -> Option<String> {
    Mangled::parse(name)?.whole()
}

pub(super) struct Mangled<'a> {
    symbol: BorrowedSymbol<'a>,
    /// What LLVM adds to a copy of a function, such as `.specialized.1`.
    suffix: &'a str,
}

impl<'a> Mangled<'a> {
    pub fn parse(name: &'a str) -> Option<Self> {
        if !name.starts_with("_Z") {
            return None;
        }
        let (stem, suffix) = name.split_at(name.find('.').unwrap_or(name.len()));
        let options = ParseOptions::default().recursion_limit(MOST_RECURSION);
        Some(Self { symbol: BorrowedSymbol::new_with_options(stem.as_bytes(), &options).ok()?, suffix })
    }

    /// `void blas::gemm<float, 8>(float*)`.
    pub fn whole(&self) -> Option<String> {
        self.print(DemangleOptions::new()).map(|text| self.with_suffix(text))
    }

    /// `blas::gemm<float, 8>(float*)`.
    pub fn with_parameters(&self) -> Option<String> {
        self.print(DemangleOptions::new().no_return_type()).map(|text| self.with_suffix(text))
    }

    /// `blas::gemm<float, 8>`.
    pub fn bare(&self) -> Option<String> {
        self.print(DemangleOptions::new().no_return_type().no_params())
    }

    fn with_suffix(&self, text: String) -> String {
        if self.suffix.is_empty() { text } else { format!("{text} ({})", self.suffix) }
    }

    fn print(&self, options: DemangleOptions) -> Option<String> {
        let mut out = Bounded(String::with_capacity(128));
        self.symbol.structured_demangle(&mut out, &options.recursion_limit(MOST_RECURSION)).ok()?;
        Some(with_literal_suffixes(out.0))
    }
}

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // The library parts closing brackets, as C++98 had to.
        if text.starts_with('>') && self.0.ends_with("> ") {
            self.0.pop();
        }
        self.0.push_str(text);
        if self.0.len() > MOST_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}

fn with_literal_suffixes(text: String) -> String {
    if !text.contains("long)") && !text.contains("(unsigned int)") {
        return text;
    }
    let (mut out, mut rest) = (String::with_capacity(text.len()), text.as_str());
    while let Some(start) = rest.find('(') {
        out.push_str(&rest[..start]);
        rest = &rest[start..];
        let literal = LITERAL_SUFFIXES.iter().find_map(|(cast, suffix)| {
            let after = rest.strip_prefix(cast)?;
            let length = after.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'-').count();
            (length > 0).then(|| (&after[..length], *suffix, &after[length..]))
        });
        let (kept, suffix, after) = literal.unwrap_or(("(", "", &rest[1..]));
        out.extend([kept, suffix]);
        rest = after;
    }
    out + rest
}
