/// The size of a low-level type such as `s32`, `p1` or `<2 x f16>`.
pub fn type_bits(written: &str) -> Option<u32> {
    let (count, element) = match written.strip_prefix('<').and_then(|vector| vector.split_once(" x ")) {
        Some((count, element)) => (count.trim().parse().ok()?, element),
        None => (1u32, written),
    };
    let number: u32 = element.trim_matches(|letter: char| !letter.is_ascii_digit()).parse().ok()?;
    let bits = match (element.starts_with('p'), number) {
        (false, bits) => bits,
        // Pointer widths are those of the amdgcn data layout.
        (true, 2 | 3 | 5 | 6) => 32,
        (true, 7) => 160,
        (true, 8) => 128,
        (true, 9) => 192,
        (true, _) => 64,
    };
    count.checked_mul(bits)
}
