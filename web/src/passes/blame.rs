use lanescope_protocol::difference::{Difference, ValueShift};
use leptos::prelude::*;

const MOST_VALUES: usize = 40;

/// The values behind a rise in pressure.
pub fn blame_lists(difference: &Difference, pick: Callback<ValueShift>) -> AnyView {
    let lists = difference.blame.iter().flat_map(|blame| {
        [(blame.newly_live_sentence(), &blame.newly_live), (blame.longer_sentence(), &blame.longer)]
    });
    let lists =
        lists.filter(|(_, values)| !values.is_empty()).map(|(title, values)| list(title, values, pick));
    view! {
        <div class="passes-blame" data-testid="blame">
            {difference.spill_sentences().map(|sentence| view! { <p>{sentence}</p> }).collect_view()}
            {lists.collect_view()}
        </div>
    }
    .into_any()
}

fn list(title: String, values: &[ValueShift], pick: Callback<ValueShift>) -> AnyView {
    let has_sources = values.iter().any(|value| value.source.is_some());
    let has_more = values.iter().any(|value| value.more_registers > 0);
    let row = |value: &ValueShift| {
        let picked = value.clone();
        view! {
            <tr>
                {has_sources.then(|| view! { <td>{value.source_title()}</td> })}
                <td><button class="link code" on:click=move |_| pick.run(picked.clone())>{value.name()}</button></td>
                <td class="number" hidden=!has_more>{value.more()}</td>
                <td class="number">{value.lengths()}</td>
                <td class="code">{value.instruction()}</td>
            </tr>
        }
    };
    let heading = |(column, name): (usize, &'static str)| view! { <th class=if matches!(column, 1 | 2) { "number" } else { "" } hidden={column == 1 && !has_more}>{name}</th> };
    let rest = values.len().checked_sub(MOST_VALUES).filter(|rest| *rest > 0);
    view! {
        <h3>{title}</h3>
        <table>
            <thead><tr>{has_sources.then(|| view! { <th>"Source"</th> })}{ValueShift::HEADINGS.into_iter().enumerate().map(heading).collect_view()}</tr></thead>
            <tbody>{values.iter().take(MOST_VALUES).map(row).collect_view()}</tbody>
        </table>
        <p class="muted">{rest.map(|rest| format!("And {rest} more."))}</p>
    }
    .into_any()
}
