//! One build's source, with its figures in the gutter and the chosen line's lifetimes down the margin.

use lanescope_interact::{SourceRow, Stroke, source_rows};
use lanescope_protocol::Resource;
use lanescope_protocol::source::{
    HOW_TO_GET_LINES, Lifetime, SourceLine, SourcePlace, SourceReport, SourceText, describe,
};
use lanescope_protocol::wording::{capitalised, count};
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::cells::{self, Column};
use super::list::List;
use super::text::Text;
use crate::app::{Analysed, App, Field, Shared, field};
use crate::widgets::is_plain;

type Rows = Shared<Vec<SourceRow>>;

#[derive(Clone, Copy)]
struct Pane {
    app: App,
    text: Text,
    opened: Field<Vec<SourcePlace>>,
    /// By path, once a line has been opened.
    helpers: Memo<Vec<(String, Text)>>,
    rows: Memo<Option<(Shared<Analysed>, Rows)>>,
    /// Each with its highest figure.
    columns: Memo<Vec<(Column, u32)>>,
}

#[component]
pub(super) fn SourceLines() -> impl IntoView {
    let app = App::get();
    let file = Memo::new(move |_| app.source_file().map(|file| (file, None)));
    let (text, opened) = (Text::new(app, file), field!(app.source, opened));
    let rows = Memo::new(move |_| {
        let analysed = app.charted().filter(|_| text.found.read().is_some())?;
        let rows =
            source_rows(&analysed.profile.source.report, text.lines.get().len() as u32, &opened.read());
        Some((analysed, Shared::new(rows)))
    });
    let columns = Memo::new(move |_| {
        let Some(analysed) = app.charted() else { return Vec::new() };
        let all = [Column::Demand, Column::Held, Column::Spills, Column::Reloads];
        let with_most =
            all.map(|column| (column, analysed.profile.source.report.most(|line| column.of(line))));
        with_most.into_iter().filter(|(_, most)| *most > 0).collect()
    });
    let helper_files = Memo::new(move |_| {
        let analysed = app.charted().filter(|_| !opened.read().is_empty());
        analysed.map(|analysed| analysed.profile.source.report.files.clone()).unwrap_or_default()
    });
    let helper = move |path: String| {
        (path.clone(), untrack(|| Text::new(app, Memo::new(move |_| Some((path.clone(), None))))))
    };
    let helpers = Memo::new(move |_| helper_files.get().into_iter().map(helper).collect());
    let pane = Pane { app, text, opened, helpers, rows, columns };
    let lacks_lines = Memo::new(move |_| app.analysed.read().is_some() && file.read().is_none());
    let content = move || {
        match lacks_lines.get() {
        true => view! { <p class="empty">{HOW_TO_GET_LINES}</p> }.into_any(),
        false => {
            view! { {move || text.notice(file.get()?.0, SourceText::warning)} {pane.list()} {move || pane.detail()} }.into_any()
        }
    }
    };
    let press = move |event: KeyboardEvent| {
        if untrack(|| pane.press(&event)).is_some() {
            event.prevent_default();
            event.stop_propagation();
        }
    };
    view! { <section class="column source" aria-label="Source" data-testid="source" on:keydown=press>{content}</section> }
}

impl Pane {
    fn list(self) -> AnyView {
        let followed = Memo::new(move |_| {
            let chosen = self.app.source_line.get()? as usize;
            self.rows.get()?.1.iter().position(|row| row.line == Some(chosen))
        });
        let headings =
            move || self.columns.get().into_iter().map(|(column, _)| column.heading()).collect_view();
        let header = view! {
            <div class="source-row source-header">
                <span class="source-gutter">
                    <span class="source-number">"Line"</span>
                    {headings}
                    <span class="source-lives" title="How far the chosen line's values live">"Live"</span>
                </span>
            </div>
        };
        let rows = move |window: std::ops::Range<usize>| {
            let Some((analysed, rows)) = self.rows.get() else { return Vec::new() };
            rows.get(window).unwrap_or_default().iter().map(|row| self.row(&analysed, row)).collect()
        };
        List {
            label: "Source lines",
            count: Memo::new(move |_| Some(self.rows.get()?.1.len())),
            followed,
            kept: field!(self.app.source, scroll),
            header: header.into_any(),
            rows: Box::new(rows),
        }
        .view()
    }

    fn row(self, analysed: &Analysed, row: &SourceRow) -> AnyView {
        let (app, report) = (self.app, &analysed.profile.source.report);
        let (figures, is_own) = (row.figures(report), row.inlined.is_empty());
        let ceiling = analysed
            .summary()
            .and_then(|summary| summary.goal(Resource::Vector))
            .map_or(u32::MAX, |goal| goal.ceiling);
        let bars = self
            .columns
            .get()
            .into_iter()
            .map(|(column, most)| column.cell(figures, most, ceiling))
            .collect::<Vec<_>>();
        let code = match (figures, is_own && row.number > 0) {
            (_, true) => cells::code(self.text.lines.get().get(row.number as usize - 1), figures),
            (Some(line), false) if is_own => cells::aside(line.title()),
            (Some(line), false) => self.inlined(line, row.inlined.len()),
            (None, false) => ().into_any(),
        };
        let place = row.line.map(|line| report.lines[line].place());
        let opener = place
            .clone()
            .filter(|_| is_own && figures.is_some_and(|line| !line.inlined.is_empty()))
            .map(|place| self.opener(place));
        let (position, own_row) = (row.line.filter(|_| is_own).map(|line| line as u32), row.clone());
        let runs_here = move || {
            position.is_some()
                && app.point().zip(app.charted()).is_some_and(|(point, analysed)| {
                    analysed.profile.source.of_points.get(point as usize).copied() == position
                })
        };
        view! {
            <div
                class="source-row"
                class:has-code=row.line.is_some()
                class:in-loop=figures.is_some_and(|line| line.loop_depth > 0)
                class:selected=move || position.is_some() && app.source_line.get() == position
                class:at-cursor=runs_here
                data-line=is_own.then_some(row.number)
                on:click=move |_| place.clone().into_iter().for_each(|place| app.go_to_source(place))
            >
                <span class="source-gutter">
                    {cells::number(is_own.then_some(row.number))}
                    {bars}
                    <span class="source-lives">{move || self.strokes(&own_row)}</span>
                </span>
                <span class="source-opener">{opener}</span>
                {code}
            </div>
        }
        .into_any()
    }

    fn inlined(self, line: &SourceLine, depth: usize) -> AnyView {
        let text = self.helpers.get().into_iter().find(|(path, _)| *path == line.file);
        let lines = text.and_then(|(_, text)| text.sound_lines());
        let tokens = lines.as_ref().and_then(|lines| lines.get((line.line as usize).checked_sub(1)?));
        let place = cells::aside(format!("{}↳ {}", "  ".repeat(depth + 1), line.place()));
        (place, cells::code(tokens, None)).into_any()
    }

    fn opener(self, place: SourcePlace) -> AnyView {
        let (is_open, label) = (self.opened.read().contains(&place), format!("What {place} inlined"));
        view! { <button aria-label=label.clone() title=label aria-expanded=is_open.to_string() on:click=move |_| self.toggle(&place) /> }.into_any()
    }

    fn toggle(self, place: &SourcePlace) {
        self.opened.update(|opened| match opened.iter().position(|own| own == place) {
            Some(position) => drop(opened.remove(position)),
            None => opened.push(place.clone()),
        });
    }

    fn with_chosen<T>(self, read: impl FnOnce(&SourceReport, &SourceLine) -> T) -> Option<T> {
        let analysed = self.app.charted()?;
        let report = &analysed.profile.source.report;
        Some(read(report, report.lines.get(self.app.source_line.get()? as usize)?))
    }

    fn strokes(self, row: &SourceRow) -> Option<Vec<AnyView>> {
        self.with_chosen(|report, chosen| {
            let lifetimes = if report.file() == Some(&chosen.file) { &chosen.lifetimes[..] } else { &[] };
            let stroke = |lifetime| stroke(lifetime, Stroke::new(lifetime, chosen.line, row));
            lifetimes.iter().map(stroke).collect()
        })
    }

    fn detail(self) -> Option<AnyView> {
        self.with_chosen(|_, line| {
            let title = line.place().with_variable(Some(line.variables.join(", ").as_str()).filter(|names| !names.is_empty()));
            view! { <p class="source-detail" role="status" data-testid="source-detail"><strong>{title}</strong> " " {capitalised(describe(line).join(" · "))}</p> }.into_any()
        })
    }

    /// Up and down go to the next line that has code, and Enter opens what a line inlined.
    fn press(self, event: &KeyboardEvent) -> Option<()> {
        let (analysed, chosen) = (
            self.app.charted().filter(|_| is_plain(event))?,
            self.app.source_line.get().unwrap_or(0) as usize,
        );
        let lines = &analysed.profile.source.report.lines;
        match event.key().as_str() {
            "ArrowDown" => self.app.go_to_source(lines.get(chosen + 1).or(lines.last())?.place()),
            "ArrowUp" => self.app.go_to_source(lines.get(chosen.saturating_sub(1).max(1))?.place()),
            "Enter" if !crate::widgets::comes_from(event, "button") => {
                self.toggle(&lines.get(chosen)?.place())
            }
            _ => return None,
        }
        Some(())
    }
}

/// The more registers, the thicker.
fn stroke(lifetime: &Lifetime, Stroke { from_above, to_below, is_made, is_used }: Stroke) -> AnyView {
    let parts = [
        (from_above, " above"),
        (to_below, " below"),
        (is_made, " made"),
        (is_used, " used"),
        (lifetime.is_spilled, " spilled"),
    ];
    let class: String = parts.into_iter().filter(|(has, _)| *has).map(|(_, name)| name).collect();
    let title = (from_above || to_below).then(|| {
        let spilled = if lifetime.is_spilled { ", spilled" } else { "" };
        format!("{} until line {}{spilled}", count(lifetime.registers, "register"), lifetime.until)
    });
    let width = (1 + lifetime.registers.max(1).ilog2() / 2).min(4);
    view! { <i class=format!("life{class}") style=format!("--width:{width}px") title=title /> }.into_any()
}
