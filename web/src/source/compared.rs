//! The sources of two builds side by side, with each line's change.

use lanescope_interact::lines_without_text;
use lanescope_protocol::compare::{Comparison, Other};
use lanescope_protocol::source::{
    HOW_TO_GET_LINES, LinePair, PairLines, SourcePlace, SourceReport, SourceText, compared_peaks, file_name,
};
use leptos::prelude::*;

use super::cells::{self, Column};
use super::list::List;
use super::text::Text;
use crate::app::{App, Shared, field};

const COLUMNS: [Column; 2] = [Column::Held, Column::Spills];

/// Whether there is a text for each side, be it the right one or not.
pub fn has_both_texts(app: App, comparison: &Comparison) -> bool {
    comparison.sides.iter().all(|side| app.has_text_of(&side.source))
}

#[derive(Clone, Copy)]
struct Pane {
    comparison: Memo<Option<Shared<Comparison>>>,
    texts: [Text; 2],
    /// With whether a row's two lines are the same line, so that their figures can be compared.
    pairs: Memo<Option<(Shared<Vec<LinePair>>, bool)>>,
    /// The number of the line that runs at the cursor, on each side.
    at_cursor: Memo<[Option<u32>; 2]>,
    go_to: Callback<u32>,
}

/// `row` is the cursor among the comparison's rows, and `go_to` moves it.
#[component]
pub fn ComparedSources(
    comparison: Memo<Option<Shared<Comparison>>>,
    row: Memo<Option<u32>>,
    go_to: Callback<u32>,
) -> impl IntoView {
    let app = App::get();
    let other: Memo<Option<Other>> = Memo::new(move |_| app.compare.read().other);
    let files = [0, 1].map(|side| {
        Memo::new(move |_| {
            let comparison = comparison.get()?;
            Some((
                comparison.sides[side].source.file()?.to_owned(),
                other.get().filter(|_| side != comparison.input_side),
            ))
        })
    });
    let texts = files.map(|file| Text::new(app, file));
    let pairing = Memo::new(move |_| {
        let ([old, new], comparison) = (texts.map(|text| text.found.get()), comparison.get()?);
        let [old_report, new_report] = reports(&comparison);
        Some(
            PairLines::of([(old_report, old?.as_deref()), (new_report, new?.as_deref())])
                .map(|texts| texts.0),
        )
    });
    let paired = app.query(move || pairing.get()?.map(PairLines));
    let pairs = Memo::new(move |_| {
        let are_one_text = other.read().is_none();
        if pairing.read().as_ref()?.is_some() && !(are_one_text && texts[0].sound_lines().is_none()) {
            return Some((paired.get()?.ok()?, true));
        }
        Some((Shared::new(lines_without_text(reports(&*comparison.get()?), are_one_text)), are_one_text))
    });
    let at_cursor = Memo::new(move |_| {
        [0, 1].map(|side| {
            let comparison = comparison.get()?;
            let (report, cell) =
                (&comparison.sides[side].source, comparison.rows.get(row.get()? as usize)?.cells[side]);
            Some(report.lines[..report.own_count()].get(cell.source as usize)?.line)
                .filter(|number| *number > 0)
        })
    });
    let pane = Pane { comparison, texts, pairs, at_cursor, go_to };
    let lacks_lines = Memo::new(move |_| files.iter().any(|file| file.read().is_none()));
    let notices = move || {
        let sides =
            if files[0].get().map(|own| own.0) == files[1].get().map(|own| own.0) && other.read().is_none() {
                0..1
            } else {
                0..2
            };
        sides.map(|side| texts[side].notice(files[side].get()?.0, SourceText::mismatch)).collect::<Vec<_>>()
    };
    let peaks = move || compared_peaks(reports(&*comparison.get()?));
    let content = move || match lacks_lines.get() {
        true => view! { <p class="empty">{HOW_TO_GET_LINES}</p> }.into_any(),
        false => view! { {notices} {pane.list(app)} <p class="source-notice quiet">{peaks}</p> }.into_any(),
    };
    view! { <div class="column source compared" data-testid="compared-sources">{content}</div> }
}

fn reports(comparison: &Comparison) -> [&SourceReport; 2] {
    comparison.sides.each_ref().map(|side| &side.source)
}

/// For each of [`COLUMNS`], from old to new.
fn changes(comparison: &Comparison, pair: LinePair) -> [i64; 2] {
    let numbers = pair.compared();
    COLUMNS.map(|column| {
        let [old, new] = [0, 1].map(|side| {
            numbers[side]
                .and_then(|number| comparison.sides[side].source.line(number))
                .map_or(0, |line| column.of(line))
        });
        i64::from(new) - i64::from(old)
    })
}

impl Pane {
    fn list(self, app: App) -> AnyView {
        // Until the user has chosen a place, the largest change is the thing to see.
        let followed = Memo::new(move |_| {
            let ((pairs, _), comparison, at_cursor) =
                (self.pairs.get()?, self.comparison.get()?, self.at_cursor.get());
            if app.cursor.read().is_some() {
                return pairs.iter().position(|pair| is_at(*pair, at_cursor));
            }
            let size =
                |pair: &LinePair| changes(&comparison, *pair).iter().map(|change| change.abs()).sum::<i64>();
            (0..pairs.len()).rev().max_by_key(|row| size(&pairs[*row]))
        });
        let heading = move |side: usize| {
            let name = move || Some(file_name(self.comparison.get()?.sides[side].source.file()?).to_owned());
            view! {
                <div class="source-side">
                    <span class="source-gutter"><span class="source-number">"Line"</span>{COLUMNS.map(Column::heading)}</span>
                    <span class="source-title">{["Old: ", "New: "][side]} {name}</span>
                </div>
            }
        };
        let header = view! {
            <div class="source-row source-header">
                {heading(0)}
                <span class="source-change">"Δ holds"</span><span class="source-change">"Δ spills"</span>
                {heading(1)}
            </div>
        };
        let rows = move |window: std::ops::Range<usize>| {
            let Some(((pairs, are_paired), comparison)) = self.pairs.get().zip(self.comparison.get()) else {
                return Vec::new();
            };
            let without_line = LinePair { lines: [Some(0); 2], moved: None };
            let most = COLUMNS.map(|column| {
                reports(&comparison)
                    .map(|report| report.most(|line| column.of(line)))
                    .into_iter()
                    .fold(0, u32::max)
            });
            window
                .map(|index| {
                    self.row(&comparison, pairs.get(index).copied().unwrap_or(without_line), most, are_paired)
                })
                .collect()
        };
        List {
            label: "Source lines of both builds",
            count: Memo::new(move |_| Some(self.pairs.get()?.0.len() + 1)),
            followed,
            kept: field!(app.compare, panes.source_scroll),
            header: header.into_any(),
            rows: Box::new(rows),
        }
        .view()
    }

    fn row(self, comparison: &Comparison, pair: LinePair, most: [u32; 2], are_paired: bool) -> AnyView {
        let texts = self.texts.map(Text::sound_lines);
        let tokens =
            [0, 1].map(|side| texts[side].as_ref()?.get((pair.lines[side]? as usize).checked_sub(1)?));
        let words = tokens.map(|tokens| {
            tokens.map(|tokens| tokens.iter().map(|(_, text)| text.as_str()).collect::<String>())
        });
        let side = |side: usize| {
            let line = pair.lines[side].and_then(|number| comparison.sides[side].source.line(number));
            let row =
                line.and_then(|line| line.listing_line).map(|listed| comparison.row_at_line(side, listed));
            let state = match (pair.lines[side], pair.moved) {
                (None, _) => "absent",
                (_, Some(_)) => "moved",
                _ if texts.iter().all(Option::is_some) && words[0] != words[1] => ["removed", "added"][side],
                _ => "",
            };
            let code = match (pair.lines[side], pair.moved) {
                (Some(0), _) => cells::aside(SourcePlace::default().to_string()),
                (None, Some(number)) => {
                    cells::aside(format!("{} line {number}", ["moved from", "moved to"][side]))
                }
                _ => cells::code(tokens[side], line),
            };
            let bars = [0, 1].map(|column| COLUMNS[column].cell(line, most[column], u32::MAX));
            view! {
                <div
                    class=format!("source-side {state}")
                    class:has-code=row.is_some()
                    class:selected=move || pair.lines[side].is_some() && self.at_cursor.get()[side] == pair.lines[side]
                    on:click=move |_| row.into_iter().for_each(|row| self.go_to.run(row))
                >
                    <span class="source-gutter">{cells::number(pair.lines[side])}{bars}</span>
                    {code}
                </div>
            }
        };
        let change = |change: i64| {
            let text = (are_paired && change != 0 && (pair.moved.is_none() || pair.has_moved_away()))
                .then(|| format!("{}{}", if change > 0 { '+' } else { '−' }, change.abs()));
            view! { <span class="source-change" class:danger={change > 0} class:gain={change < 0}>{text}</span> }
        };
        view! { <div class="source-row" data-old-line=pair.lines[0] data-new-line=pair.lines[1]>{side(0)} {changes(comparison, pair).map(change)} {side(1)}</div> }.into_any()
    }
}

fn is_at(pair: LinePair, numbers: [Option<u32>; 2]) -> bool {
    (0..2).any(|side| numbers[side].is_some() && pair.lines[side] == numbers[side])
}
