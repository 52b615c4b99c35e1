//! The Kernels view: every function of every build in one table, under a plot of registers against waves.

mod controls;
mod grid;
mod measuring;
mod notes;
mod plot;
mod row;
mod table;

use lanescope_protocol::kernels::{Arrangement, Comparing};
use lanescope_protocol::workspace::BuildId;
use leptos::prelude::*;

pub use measuring::Measured;
use table::Setting;
pub use table::Table;

use crate::app::{App, field, lend};
use crate::widgets::Split;

#[component]
pub fn KernelsView() -> impl IntoView {
    let app = App::get();
    let table = Table::new(
        app,
        Setting::Alone,
        Memo::new(move |_| app.kernels.read().arrangement.clone()),
        field!(app.kernels, arrangement.sort),
        field!(app.kernels, first_row),
    );
    lend(app.views.kernels, table);
    table.show_worst_when_measured();
    view! {
        <section class="column kernels" aria-label="Kernels">
            {controls::bar(table)}
            {notes::notes(table)}
            <Split name="Plot height" stacked=true percent=30 first=plot::plot(table) second=grid::grid(table, "Kernels") />
        </section>
    }
}

/// The functions of two builds, for Compare.
pub fn changes(app: App, old: BuildId, new: BuildId) -> AnyView {
    let sort = field!(app.kernels, compare_sort);
    let arrangement = Memo::new(move |_| Arrangement {
        comparing: Comparing::Builds { old, new },
        sort: sort.get(),
        ..Arrangement::default()
    });
    let table =
        Table::new(app, Setting::InCompare, arrangement, sort, field!(app.kernels, compare_first_row));
    view! { <div class="compare-functions">{grid::grid(table, "Functions of both builds")}</div> }.into_any()
}
