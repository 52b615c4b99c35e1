//! The bar above the table: search, filters, and which folders are compared.

use lanescope_protocol::kernels::{Comparing, Filter, Outline, Role};
use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent};

use super::table::Table;
use crate::app::Shared;
use crate::shell::AddFolder;
use crate::widgets::{Segmented, Select, is_plain, on_key};

pub(super) fn bar(table: Table) -> AnyView {
    let only_spilling = move || table.arrangement.read().filter.spilling;
    let processors = menu(
        table,
        "Filter by processor",
        "Any processor",
        |filter| &mut filter.processor,
        |outline| outline.processors.iter().map(|name| (name.clone(), name.clone())).collect(),
    );
    let limiters = menu(
        table,
        "Filter by limiter",
        "Any limiter",
        |filter| &mut filter.limiter,
        |outline| {
            outline
                .limiters
                .iter()
                .map(|limiter| (*limiter, format!("Limiter: {}", limiter.name())))
                .collect()
        },
    );
    let folders = menu(
        table,
        "Filter by folder",
        "Any folder",
        |filter| &mut filter.folder,
        |outline| {
            let folders = outline.folders.iter().filter(|_| outline.comparing == Comparing::Off);
            folders.map(|name| (name.clone(), name.clone())).collect()
        },
    );
    let roles = menu(
        table,
        "Filter by kind",
        "Any function",
        |filter| &mut filter.role,
        |outline| {
            let roles = [(Role::Kernel, "Kernels"), (Role::Callable, "Callable functions")];
            roles
                .into_iter()
                .filter(|_| outline.has_both_roles)
                .map(|(role, name)| (role, name.into()))
                .collect()
        },
    );
    view! {
        <div class="bar kernels-bar">
            {search(table)}
            <label>
                <input type="checkbox" prop:checked=only_spilling on:change=move |event| filter(table, |filter| filter.spilling = event_target_checked(&event)) />
                "Spilling only"
            </label>
            {processors} {limiters} {folders} {roles}
            <p class="muted kernels-tally" role="status" data-testid="kernels-tally">
                {move || table.outline.get().map(|outline| outline.tally.sentence())}
            </p>
            {sides(table)}
        </div>
    }
    .into_any()
}

fn filter(table: Table, edit: impl FnOnce(&mut Filter)) {
    table.app.kernels.update(|state| {
        edit(&mut state.arrangement.filter);
        state.first_row = 0;
    });
}

fn search(table: Table) -> AnyView {
    let input = NodeRef::<html::Input>::new();
    on_key(move |event| {
        let input = input.get().filter(|_| is_plain(event) && event.key() == "/")?;
        input.select();
        input.focus().ok()
    });
    let leave = move |event: KeyboardEvent| {
        let view = input.get_untracked().filter(|_| matches!(event.key().as_str(), "ArrowDown" | "Enter"))?;
        let grid = view.closest(".kernels").ok()??.query_selector("[role=grid]").ok()??;
        event.prevent_default();
        table.pending.set(Some(0).filter(|_| untrack(|| table.listed()) > 0));
        grid.unchecked_into::<HtmlElement>().focus().ok()
    };
    view! {
        <input
            type="search"
            node_ref=input
            aria-label="Search kernels"
            placeholder="Search name, label or path  ( / )"
            spellcheck="false"
            prop:value=move || table.arrangement.read().filter.search.clone()
            on:input=move |event| filter(table, |filter| filter.search = event_target_value(&event))
            on:keydown=move |event| _ = leave(event)
        />
    }
    .into_any()
}

/// It is shown where there is a choice to make, or one to take back.
fn menu<T: Clone + PartialEq + Send + Sync + 'static>(
    table: Table,
    label: &'static str,
    any: &'static str,
    place: fn(&mut Filter) -> &mut Option<T>,
    choices: fn(&Outline) -> Vec<(T, String)>,
) -> AnyView {
    let value = Memo::new(move |_| place(&mut table.arrangement.get().filter).take());
    let options = Memo::new(move |_| {
        let choices = table.outline.get().map(|outline| choices(&outline)).unwrap_or_default();
        let is_gone = |chosen: &T| choices.iter().all(|(choice, _)| choice != chosen);
        let gone = value.get().filter(is_gone).map(|chosen| (chosen, "None of these".to_owned()));
        let choices = choices.into_iter().chain(gone).map(|(choice, name)| (Some(choice), name));
        [(None, any.to_owned())].into_iter().chain(choices).collect::<Vec<_>>()
    });
    view! {
        <Show when=move || { options.read().len() > 2 || value.read().is_some() }>
            <Select label=label options=options value=value on_change=move |chosen| filter(table, |filter| *place(filter) = chosen) />
        </Show>
    }
    .into_any()
}

fn sides(table: Table) -> AnyView {
    let outline = table.outline;
    let folders = Memo::new(move |_| {
        let named = |outline: Shared<Outline>| {
            outline.folders.iter().map(|name| (name.clone(), name.clone())).collect()
        };
        outline.get().map_or_else(Vec::new, named)
    });
    let compared = Memo::new(move |_| match outline.get()?.comparing.clone() {
        Comparing::Folders { old, new } => Some((old, new)),
        _ => None,
    });
    let compare = move |sides: Option<(String, String)>| {
        let comparing = sides.map_or(Comparing::Off, |(old, new)| Comparing::Folders { old, new });
        table.app.kernels.update(|state| state.arrangement.comparing = comparing);
        filter(table, |filter| filter.folder = None);
    };
    let switch = move |is_on: bool| {
        let first_two = || match &folders.read_untracked()[..] {
            [(old, _), (new, _), ..] => Some((old.clone(), new.clone())),
            _ => None,
        };
        compare(compared.get_untracked().or_else(first_two).filter(|_| is_on));
    };
    let pickers = move || {
        let (old, new) = compared.get()?;
        let (kept_old, kept_new, swapped) = (old.clone(), new.clone(), (new.clone(), old.clone()));
        Some(view! {
            <Select label="Old folder" options=folders value=old on_change=move |old| compare(Some((old, kept_new.clone()))) />
            <span class="muted" aria-hidden="true">"→"</span>
            <Select label="New folder" options=folders value=new on_change=move |new| compare(Some((kept_old.clone(), new))) />
            <button on:click=move |_| compare(Some(swapped.clone()))>"Swap"</button>
        })
    };
    let modes = || vec![(false, "All".to_owned()), (true, "Changes".to_owned())];
    view! {
        <div class="kernels-sides">
            {pickers}
            <Show when=move || { folders.read().len() > 1 }>
                <Segmented label="Rows" options=modes() value=Signal::derive(move || compared.read().is_some()) on_change=switch />
            </Show>
            <AddFolder />
        </div>
    }
    .into_any()
}
