//! The figures, the remarks, and the copies between banks.

use lanescope_protocol::compare::{Comparison, Crossing, Details, FigureRow, Figures, Outcome};
use leptos::prelude::*;

use super::panes::Panes;
use crate::app::{Field, field};
use crate::widgets::Segmented;

/// How many entries a list shows at a time.
const PAGE: usize = 100;

/// A line of a list: where it leads, a label with its style, and a sentence.
struct Entry {
    row: Option<u32>,
    label: String,
    style: &'static str,
    text: String,
}

pub(super) fn pane(below_summary: Option<AnyView>) -> AnyView {
    let panes = Panes::get();
    let wish = field!(panes.app.compare, panes.details);
    let is_inferred =
        Memo::new(move |_| panes.comparison.get().is_some_and(|comparison| comparison.inferred));
    // Between two builds, the values to blame stand where the remarks would, and come first.
    let tab = Memo::new(move |_| {
        wish.get().unwrap_or(if is_inferred.get() { Details::Remarks } else { Details::Summary })
    });
    let tabs = Signal::derive(move || {
        let count =
            |of: fn(&Comparison) -> usize| panes.comparison.get().map_or(0, |comparison| of(&comparison));
        vec![
            (Details::Summary, "Summary".to_owned()),
            (
                Details::Remarks,
                if is_inferred.get() {
                    "Values to blame".into()
                } else {
                    format!("Remarks {}", count(|comparison| comparison.remarks.len()))
                },
            ),
            (
                Details::Copies,
                format!("Copies in loops {}", count(|comparison| comparison.sides[1].crossings.len())),
            ),
        ]
    });
    let summary = move || {
        let comparison = panes.comparison.get()?;
        let figures = comparison.sides.each_ref().map(|side| &side.figures);
        let doubt = figures
            .iter()
            .any(|side| !side.summary.exact)
            .then_some("Some text was not understood, so the figures are approximate.");
        Some(
            view! { {figures_table("figures", &["Figure", "Before", "After", "Change"], &figures)} <p class="muted">{doubt}</p> },
        )
    };
    let list = move || match tab.get() {
        Details::Remarks if is_inferred.get() => Some(super::builds::blame(panes)),
        Details::Remarks => Some(remarks(panes)),
        Details::Copies => Some(crossings(panes)),
        Details::Summary => None,
    };
    view! {
        <section class="column compare-details" aria-label="Details">
            <div class="bar"><Segmented label="Details" options=tabs value=tab on_change=move |chosen| wish.set(Some(chosen)) /></div>
            <div class="scrolls" tabindex="0" role="group" aria-label="Summary" hidden=move || tab.get() != Details::Summary>{summary}{below_summary}</div>
            {list}
        </section>
    }
    .into_any()
}

/// Two columns of figures are followed by their difference.
pub(super) fn figures_table(name: &'static str, headings: &[&'static str], figures: &[&Figures]) -> AnyView {
    let line = |row: FigureRow| {
        let style =
            row.is_gain().map_or("number muted", |gain| if gain { "number good" } else { "number danger" });
        let difference = (row.values.len() == 2).then(|| (style, row.difference()));
        let cells = row.values.iter().map(|value| ("number", value.to_string())).chain(difference);
        let cells = cells.map(|(style, text)| view! { <td class=style>{text}</td> }).collect_view();
        view! { <tr><td class="wide">{row.label}</td>{cells}</tr> }
    };
    let heading = |(index, text): (usize, &&'static str)| view! { <th class:number={index > 0}>{*text}</th> };
    view! {
        <table data-testid=name>
            <thead><tr>{headings.iter().enumerate().map(heading).collect_view()}</tr></thead>
            <tbody>{Figures::table(figures).into_iter().map(line).collect_view()}</tbody>
        </table>
    }
    .into_any()
}

fn remarks(panes: Panes) -> AnyView {
    let wanted = |choice: Option<Outcome>, outcome| choice.is_none_or(|choice| choice == outcome);
    let choices = move |comparison: &Comparison| {
        let count =
            |outcome: Outcome| comparison.remarks.iter().filter(|remark| remark.outcome == outcome).count();
        let present = Outcome::ALL.into_iter().filter(|outcome| count(*outcome) > 0);
        let present =
            present.map(|outcome| (Some(outcome), format!("{} {}", outcome.label(), count(outcome))));
        [(None, "all".to_owned())].into_iter().chain(present).collect()
    };
    let entries = move |comparison: &Comparison, choice: Option<Outcome>, most: usize| {
        let remarks = comparison.remarks.iter().filter(|remark| wanted(choice, remark.outcome)).take(most);
        let entries = remarks.map(|remark| {
            let (row, style) = (remark.rows.first().copied(), remark.outcome.label());
            let label = row.map_or_else(
                || style.into(),
                |row| format!("{style}, line {}", comparison.line_near(0, row)),
            );
            Entry { row, label, style, text: remark.message.clone() }
        });
        entries.collect()
    };
    let wish = field!(panes.app.compare, panes.outcome);
    list(panes, wish, "remarks", "No transform has left a remark.", Box::new(choices), Box::new(entries))
}

fn crossings(panes: Panes) -> AnyView {
    let choices = |comparison: &Comparison| {
        if comparison.sides[0].crossings == comparison.sides[1].crossings {
            return Vec::new();
        }
        let sides = [(false, "after", 1), (true, "before", 0)];
        sides
            .map(|(choice, word, side)| {
                (choice, format!("{word} {}", comparison.sides[side].crossings.len()))
            })
            .into()
    };
    let entries = |comparison: &Comparison, is_before: bool, most: usize| {
        let side = usize::from(!is_before);
        let entries = |crossing: &Crossing| {
            let row = |line| Some(comparison.row_at_line(side, line));
            let style = if crossing.transient { "note" } else { "crossing" };
            let text = format!("{}, at loop depth {}", crossing.heading(), crossing.loop_depth);
            let label = crossing.cause_line.map_or("why".into(), |line| format!("why: line {line}"));
            [
                Entry { row: row(crossing.line), label: format!("line {}", crossing.line), style, text },
                Entry {
                    row: row(crossing.cause_line.unwrap_or(crossing.line)),
                    label,
                    style: "cause",
                    text: crossing.cause.clone(),
                },
            ]
        };
        comparison.sides[side].crossings.iter().flat_map(entries).take(most).collect()
    };
    let none =
        "No loop copies between AGPRs and VGPRs. An av_* register is in neither bank until it is allocated.";
    list(
        panes,
        field!(panes.app.compare, panes.copies_before),
        "crossings",
        none,
        Box::new(choices),
        Box::new(entries),
    )
}

type Choices<T> = Box<dyn Fn(&Comparison) -> Vec<(T, String)> + Send + Sync>;
/// From a comparison, a choice, and the most entries wanted.
type Entries<T> = Box<dyn Fn(&Comparison, T, usize) -> Vec<Entry> + Send + Sync>;

fn list<T: Copy + Default + PartialEq + Send + Sync + 'static>(
    panes: Panes,
    wish: Field<T>,
    name: &'static str,
    if_empty: &'static str,
    choices: Choices<T>,
    entries: Entries<T>,
) -> AnyView {
    let more = field!(panes.app.compare, panes.more);
    let most = move || PAGE.saturating_add(PAGE.saturating_mul(more.get() as usize));
    let choices =
        Memo::new(move |_| panes.comparison.get().map(|comparison| choices(&comparison)).unwrap_or_default());
    let choice = Memo::new(move |_| {
        Some(wish.get())
            .filter(|wish| choices.with(|all| all.iter().any(|one| one.0 == *wish)))
            .unwrap_or_default()
    });
    let item = move |Entry { row, label, style, text }: Entry| {
        view! {
            <li class=style>
                <button on:click=move |_| row.into_iter().for_each(|row| panes.go_to(row))><span>{label}</span>" "{text}</button>
            </li>
        }
    };
    let content = move || {
        let mut entries = entries(&*panes.comparison.get()?, choice.get(), most().saturating_add(1));
        let has_more = entries.drain(most().min(entries.len())..).count() > 0;
        Some(view! {
            {entries.is_empty().then(|| view! { <p class="empty">{if_empty}</p> })}
            <ul class="compare-list" data-testid=name>{entries.into_iter().map(item).collect_view()}</ul>
            <button class="more" hidden=!has_more on:click=move |_| more.update(|more| *more += 1)>"Show more"</button>
        })
    };
    view! {
        <div class="scrolls">
            <Segmented label="Show" options=choices value=choice on_change=move |chosen| wish.set(chosen) />
            {content}
        </div>
    }
    .into_any()
}
