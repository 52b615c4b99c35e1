//! Every function of the input, sortable by any column.

use lanescope_protocol::{Summary, Topic};
use leptos::prelude::*;

use crate::app::App;
use crate::widgets::show_more;

const PAGE: usize = 200;

type Figure = fn(&Summary) -> Option<u32>;

const FIGURES: [(&str, Figure); 8] = [
    ("Line", |summary| Some(summary.first_line)),
    ("Instructions", |summary| Some(summary.instruction_count)),
    ("Demand", |summary| summary.reported().is_none().then_some(summary.demand)),
    ("VGPR", |summary| summary.reported().is_none().then_some(summary.peak.vgpr)),
    ("AGPR", |summary| summary.reported().is_none().then_some(summary.peak.agpr)),
    ("SGPR", |summary| summary.reported().is_none().then_some(summary.peak.sgpr)),
    ("Spills", |summary| {
        summary.vgpr_spills.into_iter().chain(summary.sgpr_spills).reduce(u32::saturating_add)
    }),
    ("Waves", |summary| summary.occupancy),
];

#[derive(Clone, Copy, PartialEq)]
struct Order {
    /// A position in `FIGURES`, or `None` for the name.
    column: Option<usize>,
    descending: bool,
}

#[component]
pub fn FunctionTable() -> impl IntoView {
    let (app, most) = (App::get(), RwSignal::new(PAGE));
    let order = RwSignal::new(Order { column: Some(0), descending: false });
    let heading = move |column: Option<usize>| {
        let direction = move || {
            Some(order.get())
                .filter(|order| order.column == column)
                .map(|order| if order.descending { "descending" } else { "ascending" })
        };
        // A figure is first sorted with its largest on top.
        let sort = move |_| {
            order.update(|order| {
                *order = Order {
                    column,
                    descending: if order.column == column { !order.descending } else { column > Some(0) },
                }
            })
        };
        view! {
            <th class:number=column.is_some() aria-sort=direction>
                <button class="link" on:click=sort>{column.map_or("Function", |column| FIGURES[column].0)}</button>
            </th>
        }
    };
    let row = move |index: usize, summary: &Summary, chosen: bool| {
        let cell = |(title, figure): (&str, Figure)| {
            let text = if title == "Waves" {
                summary.show_occupancy()
            } else {
                figure(summary).map(|figure| figure.to_string())
            };
            view! { <td class="number" class:danger=title == "Spills" && summary.verdict.remedy.is_some()>{text}</td> }
        };
        let remark = summary.verdict.about(|topic| matches!(topic, Topic::Occupancy | Topic::Saving));
        view! {
            <tr class:selected=chosen>
                <td><button class="link code clipped" on:click=move |_| app.choose_function(index)>{summary.title()}</button></td>
                {FIGURES.map(cell)}
                <td class="wide muted">{remark} {(!summary.exact).then_some(" (approximate)")}</td>
            </tr>
        }
    };
    let rows = move || {
        let (analysed, Order { column, descending }) = (app.analysed.get()?, order.get());
        let mut sorted: Vec<(usize, &Summary)> = analysed.functions.iter().enumerate().collect();
        sorted.sort_by(|(_, a), (_, b)| {
            let ascending = column.map_or_else(
                || a.name.cmp(&b.name),
                |column| FIGURES[column].1(a).cmp(&FIGURES[column].1(b)),
            );
            if descending { ascending.reverse() } else { ascending }
        });
        Some(
            sorted
                .into_iter()
                .take(most.get())
                .map(|(index, summary)| row(index, summary, index == analysed.chosen))
                .collect_view(),
        )
    };
    let total = Signal::derive(move || app.analysed.get().map_or(0, |analysed| analysed.functions.len()));
    view! {
        <div class="scrolls">
            <table data-testid="functions">
                <thead><tr>{heading(None)} {(0..FIGURES.len()).map(|column| heading(Some(column))).collect_view()} <th>"Occupancy"</th></tr></thead>
                <tbody>{rows}</tbody>
            </table>
            {show_more(most, total)}
        </div>
    }
}
