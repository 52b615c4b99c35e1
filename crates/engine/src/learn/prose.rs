//! A lesson's small markup: blank lines, `code`, **strong**, and `{{figure = claimed value}}`.

use lanescope_protocol::learn::{Prose, Span};

pub(super) fn lay_out(text: &str, measure: &mut dyn FnMut(&str) -> Option<String>) -> Prose {
    let paragraphs =
        text.split("\n\n").map(|paragraph| paragraph.split_whitespace().collect::<Vec<_>>().join(" "));
    paragraphs.filter(|paragraph| !paragraph.is_empty()).map(|paragraph| spans(&paragraph, measure)).collect()
}

fn spans(mut rest: &str, measure: &mut dyn FnMut(&str) -> Option<String>) -> Vec<Span> {
    let mut spans = Vec::new();
    loop {
        let marked = [("`", "`"), ("**", "**"), ("{{", "}}")].into_iter().filter_map(|(open, close)| {
            let (before, after) = rest.split_once(open)?;
            let (inside, after) = after.split_once(close)?;
            Some((before, open, inside, after))
        });
        let Some((before, open, inside, after)) = marked.min_by_key(|(before, ..)| before.len()) else {
            spans.push(Span::Plain(rest.into()));
            return spans;
        };
        spans.push(Span::Plain(before.into()));
        spans.push(match open {
            "`" => Span::Code(inside.into()),
            "**" => Span::Strong(inside.into()),
            _ => {
                let (figure, claimed) = inside.split_once('=').unwrap_or((inside, ""));
                Span::Figure { measured: measure(figure), claimed: claimed.trim().into() }
            }
        });
        rest = after;
    }
}
