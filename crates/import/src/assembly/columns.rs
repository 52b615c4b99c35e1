//! What debuggers, disassemblers and RGA print beside an instruction.

/// An instruction's address, as a number and as written.
pub(super) type WrittenAddress<'a> = (u64, &'a str);

fn hexadecimal(digits: &str) -> Option<WrittenAddress<'_>> {
    let shown = digits.trim_start_matches('0');
    Some((u64::from_str_radix(digits, 16).ok()?, shown))
}

/// The address of the instruction on a line, wherever its tool puts that.
#[inline]
pub(super) fn address<'a>(line: &'a str, comment: &'a str) -> Option<WrittenAddress<'a>> {
    match line.as_bytes().first()? {
        b'0' | b'=' => DebuggerRow::read(line).map(|row| row.address),
        b'/' => in_leading_comment(line),
        _ => in_trailing_comment(comment),
    }
}

/// `// 00000034: BF880053`
fn in_trailing_comment(comment: &str) -> Option<WrittenAddress<'_>> {
    hexadecimal(comment.strip_prefix("// ")?.split_once(':')?.0)
}

/// `/*000000000034*/`. Eight digits are an encoding, unless they start as only an address would.
fn in_leading_comment(line: &str) -> Option<WrittenAddress<'_>> {
    let written = line.strip_prefix("/*")?.split_once("*/")?.0.trim_ascii_start();
    let digits = written.strip_prefix("0x").map_or(written, str::trim_ascii_end);
    hexadecimal(digits).filter(|_| digits.len() != 8 || digits.starts_with("000"))
}

/// `=> 0x7f0000001010 <+16>: s_endpgm`, from gdb's `disassemble` or `x/i`.
pub(super) struct DebuggerRow<'a> {
    address: WrittenAddress<'a>,
    /// The function that `x/i` names in each row.
    pub function: Option<&'a str>,
    pub code: &'a str,
}

impl<'a> DebuggerRow<'a> {
    pub fn read(line: &'a str) -> Option<Self> {
        let rest = line.strip_prefix("=>").unwrap_or(line).trim_ascii_start().strip_prefix("0x")?;
        let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_hexdigit).count());
        let (place, mut code) = match rest.strip_prefix(" <") {
            // A demangled name may hold `>::`.
            Some(rest) => rest.split_once(">:\t").or_else(|| rest.split_once(">: "))?,
            None => ("", rest.strip_prefix(':')?),
        };
        // `disassemble /r` gives the encoding first.
        while let Some((word, rest)) = code.trim_ascii_start().split_once([' ', '\t'])
            && word.bytes().all(|byte| byte.is_ascii_hexdigit())
        {
            code = rest;
        }
        let is_offset = |offset: &str| offset.parse::<u64>().is_ok();
        let function =
            place.rsplit_once('+').filter(|(_, offset)| is_offset(offset)).map_or(place, |(name, _)| name);
        Some(Self {
            address: hexadecimal(digits)?,
            function: Some(function).filter(|name| !name.is_empty()),
            // After `#` comes the target of a branch.
            code: code.split('#').next()?.trim_ascii(),
        })
    }
}

/// The code in a row of RGA's live-register table: `12 |   5 | ::v^ | v_mov_b32 v3, v2`.
fn in_register_table(line: &str) -> Option<&str> {
    let mut cells = line.splitn(4, '|').map(str::trim_ascii);
    let is_numbered = cells.by_ref().take(2).all(|cell| cell.parse::<u32>().is_ok());
    cells.nth(1).filter(|_| is_numbered)
}

/// The count in RGA's `Maximum # VGPR used 21, VGPRs allocated by HW: 32 (21 requested)`, or in its older
/// `Maximum # VGPR used 21, # VGPR allocated: 24`.
pub(super) fn vgprs_under_register_table(line: &str) -> Option<&str> {
    let summary = line.strip_prefix("Maximum # VGPR used")?;
    let count = summary.strip_suffix(" requested)").unwrap_or(summary);
    count.rsplit(['(', ':']).next().map(str::trim_ascii)
}

/// A line without whatever stands before its code.
#[inline]
pub(super) fn without_columns(mut line: &str) -> &str {
    if line.starts_with(|first: char| first.is_ascii_digit() || first == '=') {
        return DebuggerRow::read(line)
            .map(|row| row.code)
            .or_else(|| in_register_table(line))
            .unwrap_or(line);
    }
    while let Some((_, rest)) = line.strip_prefix("/*").and_then(|comment| comment.split_once("*/")) {
        line = rest.trim_ascii_start();
    }
    line
}
