use lanescope_interact::{Stroke, source_rows};
use lanescope_protocol::source::{Lifetime, SourceLine, SourceReport};

fn line(file: &str, line: u32) -> SourceLine {
    SourceLine { file: file.into(), line, instructions: 1, ..SourceLine::default() }
}

fn report() -> SourceReport {
    let inlining = SourceLine { inlined: vec![line("h", 7)], ..line("k", 2) };
    SourceReport {
        lines: vec![line("k", 0), inlining, line("k", 6), line("h", 9)],
        ..SourceReport::default()
    }
}

#[test]
fn every_line_with_code_has_a_row_whether_or_not_the_text_reaches_it() {
    let report = report();
    let rows = |text_lines, opened: &[_]| {
        let rows = source_rows(&report, text_lines, opened);
        rows.iter().map(|row| (row.number, row.figures(&report).map(|line| line.line))).collect::<Vec<_>>()
    };
    let after = [(6, Some(6)), (0, Some(9)), (0, Some(0))];
    assert_eq!(rows(0, &[]), [&[(2, Some(2))][..], &after].concat());
    let opened = [(1, None), (2, Some(2)), (2, Some(7)), (3, None)];
    assert_eq!(rows(3, &[report.lines[1].place()]), [&opened[..], &after].concat());
}

#[test]
fn a_stroke_runs_from_the_first_line_that_touches_a_value_to_the_last() {
    let (lifetime, report) = (Lifetime { uses: vec![2, 4], until: 5, ..Lifetime::default() }, report());
    let drawn = source_rows(&report, 6, &[]).into_iter().take(6).map(|row| {
        let Stroke { from_above, to_below, is_made, is_used } = Stroke::new(&lifetime, 3, &row);
        [(from_above, "↑"), (is_made, "■"), (is_used, "○"), (to_below, "↓")]
            .map(|(has, mark)| if has { mark } else { "" })
            .concat()
    });
    assert_eq!(drawn.collect::<Vec<_>>(), ["", "○↓", "↑■↓", "↑○↓", "↑", ""]);
}
