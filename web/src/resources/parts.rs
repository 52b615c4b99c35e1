//! Markup that the sections of the view share.

use lanescope_protocol::resources::Mention;
use leptos::prelude::*;

use crate::widgets::LineLink;

/// A titled part of the view, with its controls beside the title.
pub(super) fn section(title: &'static str, name: &'static str, controls: AnyView, body: AnyView) -> AnyView {
    view! {
        <section class="resources-section" aria-label=title data-testid=name>
            <div class="bar"><h2>{title}</h2>{controls}</div>
            {body}
        </section>
    }
    .into_any()
}

/// A part that is rebuilt whenever a signal that it reads changes. One closure type serves them all.
pub(super) fn live(part: impl Fn() -> Option<AnyView> + Send + Sync + 'static) -> AnyView {
    fn erased(part: Box<dyn Fn() -> Option<AnyView> + Send + Sync>) -> AnyView {
        (move || part().unwrap_or_else(|| ().into_any())).into_any()
    }
    erased(Box::new(part))
}

pub(super) fn span(class: &'static str, text: impl Into<String>) -> AnyView {
    view! { <span class=class>{text.into()}</span> }.into_any()
}

pub(super) fn cell(class: &'static str, content: AnyView) -> AnyView {
    view! { <td class=class>{content}</td> }.into_any()
}

pub(super) fn row(selected: bool, cells: Vec<AnyView>) -> AnyView {
    view! { <tr class:selected=selected>{cells}</tr> }.into_any()
}

/// `headings` pairs each column's class with its title.
pub(super) fn table(
    label: &'static str,
    headings: &[(&'static str, &'static str)],
    rows: Vec<AnyView>,
) -> AnyView {
    let headings =
        headings.iter().map(|&(class, title)| view! { <th class=class>{title}</th> }).collect_view();
    view! {
        <div class="resources-table" tabindex="0" role="group" aria-label=label>
            <table><thead><tr>{headings}</tr></thead><tbody>{rows}</tbody></table>
        </div>
    }
    .into_any()
}

pub(super) fn notes(notes: &[String]) -> AnyView {
    notes.iter().map(|note| span("resources-note muted", note)).collect::<Vec<_>>().into_any()
}

pub(super) fn line_link(line: u32) -> AnyView {
    view! { <LineLink line=line /> }.into_any()
}

/// The words, a link to their line, and the instruction there.
pub(super) fn mention(mention: &Mention) -> AnyView {
    let joint = if mention.text.is_empty() { "line " } else { ", line " };
    let mut parts = vec![span("", &mention.text)];
    parts.extend(mention.line.into_iter().flat_map(|line| [span("", joint), line_link(line)]));
    parts.extend(mention.code.iter().map(|code| span("resources-code code muted", code)));
    parts.into_any()
}
