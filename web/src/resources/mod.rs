//! The Resources view: what a function takes from the hardware, why, and what would buy a wave.

mod calls;
mod counts;
mod functions;
mod map;
mod occupancy;
mod spills;
mod what_if;

use lanescope_protocol::resources::{Mention, Overview, Survey};
use leptos::prelude::*;

use crate::app::{App, Shared};
use crate::widgets::{EditorHost, LineLink, Split};

/// The worker's latest survey. `None` while the input has no function.
type Surveyed = Memo<Option<Shared<Overview>>>;

#[component]
pub fn ResourcesView() -> impl IntoView {
    let app = App::get();
    let answer = app.query(|| Some(Survey));
    let overview: Surveyed =
        Memo::new(move |_| answer.get()?.ok().filter(|overview| overview.chosen < overview.functions.len()));
    let panels = view! {
        <div class="scrolls resources" tabindex="0" role="group" aria-label="Resources">
            {functions::table(app, overview)}
            {occupancy::panel(app, overview)}
            <div class="resources-row">
                {counts::counts(app, overview)}
                {counts::agprs(overview)}
            </div>
            {calls::graph(app, overview)}
            {map::files(app)}
            {spills::slots(overview)}
        </div>
    };
    view! { <Split name="Resources editor width" percent=30 first=view! { <EditorHost /> }.into_any() second=panels.into_any() /> }
}

/// A titled part of the view, with its controls beside the title.
fn section(title: &'static str, name: &'static str, controls: AnyView, body: AnyView) -> AnyView {
    view! {
        <section class="resources-section" aria-label=title data-testid=name>
            <div class="bar"><h2>{title}</h2>{controls}</div>
            {body}
        </section>
    }
    .into_any()
}

/// A part that is rebuilt whenever a signal that it reads changes. One closure type serves them all.
fn live(part: impl Fn() -> Option<AnyView> + Send + Sync + 'static) -> AnyView {
    fn erased(part: Box<dyn Fn() -> Option<AnyView> + Send + Sync>) -> AnyView {
        (move || part().unwrap_or_else(|| ().into_any())).into_any()
    }
    erased(Box::new(part))
}

fn span(class: &'static str, text: impl Into<String>) -> AnyView {
    view! { <span class=class>{text.into()}</span> }.into_any()
}

fn cell(class: &'static str, content: AnyView) -> AnyView {
    view! { <td class=class>{content}</td> }.into_any()
}

fn row(selected: bool, cells: Vec<AnyView>) -> AnyView {
    view! { <tr class:selected=selected>{cells}</tr> }.into_any()
}

/// `headings` pairs each column's class with its title.
fn table(label: &'static str, headings: &[(&'static str, &'static str)], rows: Vec<AnyView>) -> AnyView {
    let headings =
        headings.iter().map(|&(class, title)| view! { <th class=class>{title}</th> }).collect_view();
    view! {
        <div class="resources-table" tabindex="0" role="group" aria-label=label>
            <table><thead><tr>{headings}</tr></thead><tbody>{rows}</tbody></table>
        </div>
    }
    .into_any()
}

fn notes(notes: &[String]) -> AnyView {
    notes.iter().map(|note| span("resources-note muted", note)).collect::<Vec<_>>().into_any()
}

fn line_link(line: u32) -> AnyView {
    view! { <LineLink line=line /> }.into_any()
}

/// The words, a link to their line, and the instruction there.
fn mention(mention: &Mention) -> AnyView {
    let joint = if mention.text.is_empty() { "line " } else { ", line " };
    let mut parts = vec![span("", &mention.text)];
    parts.extend(mention.line.into_iter().flat_map(|line| [span("", joint), line_link(line)]));
    parts.extend(mention.code.iter().map(|code| span("resources-code code muted", code)));
    parts.into_any()
}
