//! The values that `.set` and `=` give to symbols, and constant expressions over them.

use lanescope_target::RegFile;
use rustc_hash::{FxHashMap, FxHashSet};

use super::listing::{Item, is_symbol_byte, split_word};
use super::operands::tokenise;
use super::reports::is_resource_symbol;

/// The start of the two symbols in which the assembler counts the registers named so far.
pub(super) const REGISTER_COUNTER: &str = ".amdgcn.next_free_";
const COUNTERS: [(RegFile, &str); 2] =
    [(RegFile::Vgpr, ".amdgcn.next_free_vgpr"), (RegFile::Sgpr, ".amdgcn.next_free_sgpr")];

/// Brackets and signs nest no deeper, so that no input exhausts the stack.
const DEEPEST: u32 = 100;

type Operation = fn(i64, i64) -> Option<i64>;

/// Each operator with its precedence, longer spellings first. Unlike in C, `|` and `&` bind more tightly
/// than `+`, and a true comparison is -1.
const OPERATORS: [(&str, u8, Operation); 18] = [
    ("||", 1, |a, b| Some(i64::from(a != 0 || b != 0))),
    ("&&", 2, |a, b| Some(i64::from(a != 0 && b != 0))),
    ("<<", 6, |a, b| a.checked_shl(b.try_into().ok()?)),
    (">>", 6, |a, b| a.cast_unsigned().checked_shr(b.try_into().ok()?).map(u64::cast_signed)),
    ("==", 3, |a, b| Some(-i64::from(a == b))),
    ("!=", 3, |a, b| Some(-i64::from(a != b))),
    ("<=", 3, |a, b| Some(-i64::from(a <= b))),
    (">=", 3, |a, b| Some(-i64::from(a >= b))),
    ("<", 3, |a, b| Some(-i64::from(a < b))),
    (">", 3, |a, b| Some(-i64::from(a > b))),
    ("+", 4, i64::checked_add),
    ("-", 4, i64::checked_sub),
    ("|", 5, |a, b| Some(a | b)),
    ("^", 5, |a, b| Some(a ^ b)),
    ("&", 5, |a, b| Some(a & b)),
    ("*", 6, i64::checked_mul),
    ("/", 6, i64::checked_div),
    ("%", 6, i64::checked_rem),
];

/// Macros, conditions and included files are not expanded, so a symbol that one may set has no value.
pub(super) struct Constants<'a> {
    values: FxHashMap<&'a str, i64>,
    /// Any later line may call the macro that sets one of these.
    set_by_macros: FxHashSet<&'a str>,
    open_macros: u32,
    /// Open `.if`, `.rept` and `.irp` blocks.
    open_conditions: u32,
}

impl Default for Constants<'_> {
    fn default() -> Self {
        let values = COUNTERS.into_iter().map(|(_, name)| (name, 0)).collect();
        Self { values, set_by_macros: FxHashSet::default(), open_macros: 0, open_conditions: 0 }
    }
}

impl<'a> Constants<'a> {
    /// Follows a line that is no instruction.
    pub fn follow(&mut self, code: &'a str) {
        let (word, rest) = split_word(code);
        match &*word.to_ascii_lowercase() {
            ".macro" => self.open_macros += 1,
            ".endm" | ".endmacro" => self.open_macros = self.open_macros.saturating_sub(1),
            ".endif" | ".endr" => self.open_conditions = self.open_conditions.saturating_sub(1),
            ".rept" | ".irp" | ".irpc" => self.open_conditions += 1,
            word if word.starts_with(".if") && !word.ends_with(':') => self.open_conditions += 1,
            ".include" => self.values.clear(),
            ".set" | ".equ" | ".equiv" => self.assign(rest.split_once(',')),
            _ => self.assign(assignment(code)),
        }
    }

    fn assign(&mut self, assignment: Option<(&'a str, &'a str)>) {
        let Some((name, expression)) = assignment else { return };
        let name = name.trim_ascii();
        if self.open_macros > 0 {
            self.set_by_macros.insert(name);
        }
        let is_certain = !self.is_conditional() && !self.set_by_macros.contains(name);
        match self.evaluate(expression).filter(|_| is_certain) {
            Some(value) => self.values.insert(name, value),
            None => self.values.remove(name),
        };
    }

    /// Whether the assembler may skip the current line.
    pub fn is_conditional(&self) -> bool {
        self.open_conditions > 0
    }

    /// Raises the assembler's register counters for an item, or forgets them if it was not read.
    pub fn count_registers(&mut self, item: Item<'a>) {
        let mut tokens = Vec::new();
        let is_read = match item {
            Item::Instruction { code, .. } => tokenise(split_word(code).1, false, &mut tokens).is_ok(),
            Item::Doubt(_) | Item::Expansion => false,
            _ => true,
        };
        for (file, name) in COUNTERS {
            let named = tokens.iter().filter_map(|token| token.reg).filter(|reg| reg.file() == file);
            if !is_read {
                self.values.remove(name);
            } else if let Some(count) = self.values.get_mut(name) {
                *count = named.map(|reg| i64::from(reg.end())).fold(*count, i64::max);
            }
        }
    }

    pub fn evaluate(&self, expression: &str) -> Option<i64> {
        Parser { rest: expression, constants: self, depth: 0, has_free_callees: false }.whole()
    }

    /// The value of llc's expression over callees, were none to take anything.
    pub fn evaluate_least(&self, expression: &str) -> Option<i64> {
        Parser { rest: expression, constants: self, depth: 0, has_free_callees: true }.whole()
    }
}

/// The two sides of `name = value`.
pub(super) fn assignment(code: &str) -> Option<(&str, &str)> {
    let (name, rest) = split_symbol(code);
    let value = rest.trim_ascii_start().strip_prefix('=')?;
    (!name.is_empty() && !value.starts_with('=')).then(|| (name, value.trim_ascii_start()))
}

fn split_symbol(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(|byte| is_symbol_byte(*byte)).count())
}

/// Evaluates as it reads, by precedence climbing.
struct Parser<'t, 'c> {
    rest: &'t str,
    constants: &'c Constants<'c>,
    depth: u32,
    has_free_callees: bool,
}

impl<'t> Parser<'t, '_> {
    fn whole(mut self) -> Option<i64> {
        self.expression(0).filter(|_| self.ahead().is_empty())
    }

    /// What is left, from the next token on.
    fn ahead(&self) -> &'t str {
        let mut ahead = self.rest.trim_ascii_start();
        while let Some(comment) = ahead.strip_prefix("/*") {
            ahead = comment.split_once("*/").map_or("", |(_, rest)| rest.trim_ascii_start());
        }
        ahead
    }

    fn take(&mut self, token: &str) -> bool {
        let after = self.ahead().strip_prefix(token);
        self.rest = after.unwrap_or(self.rest);
        after.is_some()
    }

    /// Reads on while operators bind more tightly than `outer`.
    fn expression(&mut self, outer: u8) -> Option<i64> {
        let mut value = self.term()?;
        loop {
            let ahead = self.ahead();
            let operator = OPERATORS.iter().find(|(spelling, ..)| ahead.starts_with(spelling));
            match operator {
                Some(&(spelling, precedence, apply)) if precedence > outer => {
                    self.take(spelling);
                    value = apply(value, self.expression(precedence)?)?;
                }
                _ => return Some(value),
            }
        }
    }

    fn term(&mut self) -> Option<i64> {
        if self.depth == DEEPEST {
            return None;
        }
        self.depth += 1;
        let value = if self.take("(") {
            self.expression(0).filter(|_| self.take(")"))
        } else if self.take("-") {
            self.term()?.checked_neg()
        } else if self.take("~") {
            self.term().map(|value| !value)
        } else if self.take("!") {
            self.term().map(|value| i64::from(value == 0))
        } else if self.take("+") {
            self.term()
        } else {
            self.word()
        };
        self.depth -= 1;
        value
    }

    /// A number, a symbol or a call.
    fn word(&mut self) -> Option<i64> {
        let (word, rest) = split_symbol(self.ahead());
        self.rest = rest;
        if word.starts_with(|first: char| first.is_ascii_digit()) {
            return literal(word);
        }
        if !self.take("(") {
            let of_callee = (self.has_free_callees && is_resource_symbol(word)).then_some(0);
            return self.constants.values.get(word).copied().or(of_callee);
        }
        let combine: Operation = match word {
            "max" => |a, b| Some(a.max(b)),
            "totalnumvgprs" if self.has_free_callees => |a, b| Some(a.max(b)),
            "or" => |a, b| Some(a | b),
            "alignto" => {
                |a, b| a.cast_unsigned().checked_next_multiple_of(b.cast_unsigned())?.try_into().ok()
            }
            _ => return None,
        };
        let mut value = self.expression(0)?;
        while self.take(",") {
            value = combine(value, self.expression(0)?)?;
        }
        self.take(")").then_some(value)
    }
}

fn literal(word: &str) -> Option<i64> {
    let (digits, radix) = match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&word[2..], 16),
        [b'0', b'b' | b'B', ..] => (&word[2..], 2),
        [b'0', _, ..] => (word, 8),
        _ => (word, 10),
    };
    u64::from_str_radix(digits, radix).ok().map(u64::cast_signed)
}
