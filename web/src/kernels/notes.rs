//! What the table does not hold: builds still to be measured, files passed over, and builds with errors.

use lanescope_protocol::kernels::Unread;
use lanescope_protocol::link::View;
use lanescope_protocol::wording::count;
use lanescope_workspace::Cause;
use leptos::prelude::*;

use super::table::Table;

const MOST_FAILURES: usize = 200;

pub(super) fn notes(table: Table) -> AnyView {
    let app = table.app;
    let progress = move || {
        let (remaining, total) = (table.measuring.remaining.get()?, app.builds().len());
        let done = total.saturating_sub(remaining);
        Some(
            view! { <progress class="kernels-progress" aria-label="Builds measured" max=total value=done /> },
        )
    };
    let passed_over =
        move || app.passed_over().map(|note| view! { <p class="kernels-note muted">{note}</p> });
    let unread = Memo::new(move |_| {
        let outline = table.outline.get()?;
        Some((outline.tally.unread, outline.unread.clone(), table.measuring.failures()))
    });
    let problems = move || {
        let (total, unread, failures) = unread.get()?;
        let total = Some(total + failures.len() as u32).filter(|total| *total > 0)?;
        let with_error = unread.into_iter().map(|Unread { build, error }| {
            let open = move |_| app.show_kernel(Cause::User, build, None, Some(View::Explore));
            view! { <li>{error.to_string()} " " <button class="link" on:click=open>"Open"</button></li> }
        });
        let failures = failures.into_iter().take(MOST_FAILURES);
        Some(view! {
            <details class="kernels-note" data-testid="kernels-unread">
                <summary class="danger">{format!("{} could not be read in full", count(total, "build"))}</summary>
                <ul>
                    {with_error.collect_view()}
                    {failures.map(|(path, failure)| view! { <li>{format!("{path}: {failure}")}</li> }).collect_view()}
                </ul>
            </details>
        })
    };
    view! { <div class="kernels-notes">{progress}{problems}{passed_over}</div> }.into_any()
}
