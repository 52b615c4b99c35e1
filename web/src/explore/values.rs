//! What is live at the cursor: the groups, and the values in them.

use lanescope_protocol::explore::{Explanation, Group, Grouping, LiveValue, Origin};
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::{ScrollIntoViewOptions, ScrollLogicalPosition};

use crate::app::{App, Shared, Theme, field};
use crate::widgets::{LaneStrip, LineLink, Pages, RegisterLink, Segmented};

/// How many rows are shown at first.
const PAGE: usize = 60;

fn groups_of(explanation: &Explanation, grouping: Grouping) -> &[Group] {
    match grouping {
        Grouping::Origin => &explanation.by_origin,
        Grouping::Role => &explanation.by_role,
        Grouping::Source => &explanation.by_source,
    }
}

#[component]
pub(super) fn LiveValues(explanation: Memo<Option<Shared<Explanation>>>) -> impl IntoView {
    let (app, theme) = (App::get(), Theme::get());
    let (asked_for, only) = (field!(app.explore, grouping), field!(app.explore, group));
    let has_sources =
        Memo::new(move |_| explanation.get().is_some_and(|explanation| !explanation.by_source.is_empty()));
    let grouping = Memo::new(move |_| {
        Some(asked_for.get())
            .filter(|grouping| *grouping != Grouping::Source || has_sources.get())
            .unwrap_or(Grouping::Origin)
    });
    let groupings = Signal::derive(move || {
        let all = [
            (Grouping::Origin, "Origin"),
            (Grouping::Role, "Role in loop"),
            (Grouping::Source, "Source line"),
        ];
        all.into_iter()
            .take(2 + usize::from(has_sources.get()))
            .map(|(grouping, label)| (grouping, label.to_owned()))
            .collect::<Vec<_>>()
    });
    let table = NodeRef::<Div>::new();
    // In a narrow pane the table is below the groups, out of sight.
    let show_table = move || {
        let options = ScrollIntoViewOptions::new();
        options.set_block(ScrollLogicalPosition::Nearest);
        table
            .try_get_untracked()
            .flatten()
            .inspect(|table| table.scroll_into_view_with_scroll_into_view_options(&options));
    };
    let row = move |group: &Group, largest: u32| {
        let origin = Origin::ALL
            .into_iter()
            .find(|origin| grouping.get() == Grouping::Origin && origin.label() == group.label);
        let color = origin.map_or(theme.palette().muted, |origin| theme.palette().origin(origin));
        let label = StoredValue::new(Some(group.label.clone()));
        let pressed = move || only.get() == label.get_value();
        let toggle = move |_| {
            only.set(label.get_value().filter(|_| !untrack(pressed)));
            request_animation_frame(show_table);
        };
        view! {
            <button class="group" aria-pressed=move || pressed().to_string() on:click=toggle>
                <strong>{group.registers}</strong>
                <i style=format!("--color:{};--share:{}%", color.css(), 100 * group.registers / largest.max(1)) />
                <span class="clipped">{group.label.clone()} " " <small>{group.remark().map(|remark| format!("· {remark}"))}</small></span>
            </button>
        }
    };
    let groups = move || {
        let explanation = explanation.get()?;
        let groups = groups_of(&explanation, grouping.get());
        let other_file = explanation.other_file_group();
        let largest = groups.iter().chain(&other_file).map(|group| group.registers).max().unwrap_or(0);
        Some(groups.iter().chain(&other_file).map(|group| row(group, largest)).collect_view())
    };
    let listed = Memo::new(move |_| {
        let explanation = explanation.get()?;
        let other_file = explanation.other_file_group();
        let group = groups_of(&explanation, grouping.get())
            .iter()
            .chain(&other_file)
            .find(|group| only.with(|only| only.as_ref() == Some(&group.label)));
        let indexes: Vec<u32> = group.map_or_else(
            || (0..(explanation.values.len() + explanation.other_file.len()) as u32).collect(),
            |group| group.values.clone(),
        );
        Some((explanation, indexes))
    });
    view! {
        <div class="scrolls groups" data-testid="groups">
            <Segmented label="Group by" options=groupings value=grouping on_change=move |grouping| asked_for.set(grouping) />
            {groups}
        </div>
        <ValueTable listed=listed frame=table />
    }
}

#[component]
fn ValueTable(listed: Memo<Option<(Shared<Explanation>, Vec<u32>)>>, frame: NodeRef<Div>) -> impl IntoView {
    let app = App::get();
    let pages = Pages { first: PAGE, more: field!(app.explore, more) };
    let row = move |value: &LiveValue| {
        let name = value.id.clone();
        let (shown, more) = (value.defs.last().copied(), value.def_count.saturating_sub(1));
        view! {
            <tr class:selected=move || app.selection.with(|selection| selection.as_ref() == Some(&name))>
                <td title=value.class.clone()><RegisterLink name=value.register.clone() id=value.id.clone() /></td>
                <td class:danger={value.spilled > 0}>{value.place()}</td>
                <td><LaneStrip bank=value.bank class_lanes=value.class_lanes lanes=value.lanes /></td>
                <td class="number">{value.cost}</td>
                <td>{value.origin.label()}</td>
                <td>{value.role.label()}</td>
                <td class="number">{line_or(shown, "input")} {(more > 0).then(|| view! { <small>" +" {more}</small> })}</td>
                <td class="number">{line_or(value.next_use, "none")}</td>
                <td class="number">{value.length}</td>
                <td class="muted">{value.source.clone()} " " <span class="code">{value.variable.clone()}</span></td>
            </tr>
        }
    };
    // Each row follows its own place in the list, so that only those that change are made again.
    let row_at = move |place: usize| {
        let value = Memo::new(move |_| {
            let listed = listed.read();
            let (explanation, indexes) = listed.as_ref()?;
            explanation.value(*indexes.get(place)?).cloned()
        });
        move || value.read().as_ref().map(row)
    };
    let total = Signal::derive(move || listed.read().as_ref().map_or(0, |(_, indexes)| indexes.len()));
    let places = Memo::new(move |_| pages.rows().min(total.get().max(PAGE)));
    let rows = move || (0..places.get()).map(row_at).collect_view();
    let heading = |title: &'static str| view! { <th class:number=matches!(title, "Cost" | "Def" | "Next use" | "Length")>{title}</th> };
    view! {
        <div class="scrolls" tabindex="0" role="group" aria-label="Live values" node_ref=frame>
            <table data-testid="values">
                <thead><tr>{["Value", "Place", "Live lanes", "Cost", "Origin", "Role", "Def", "Next use", "Length", "Source"].map(heading)}</tr></thead>
                <tbody>{rows}</tbody>
            </table>
            {pages.button(total)}
        </div>
    }
}

fn line_or(line: Option<u32>, otherwise: &'static str) -> AnyView {
    line.map_or_else(
        || view! { <span class="muted">{otherwise}</span> }.into_any(),
        |line| view! { <LineLink line=line /> }.into_any(),
    )
}
