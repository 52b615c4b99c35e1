use leptos::ev;
use leptos::prelude::*;

use crate::app::App;
use crate::widgets::{Dialog, is_typing};

const KEYS: [(&str, &str); 15] = [
    ("W S", "Zoom in, zoom out"),
    ("A D", "Pan left, pan right"),
    ("F", "Frame the range, the selected value or the cursor"),
    ("0", "Show the whole function"),
    ("← →", "Previous, next instruction; ten at a time with Shift"),
    ("P", "Next peak; previous with Shift"),
    ("N", "Next def or use of the selected value; previous with Shift"),
    ("↑ ↓", "Select the value above, below"),
    ("Enter", "Open or close the selected value's lanes"),
    ("[ ]", "Start, end the range at the cursor"),
    ("L", "Only values live at the cursor"),
    ("/", "Search by register, variable or opcode"),
    ("Esc", "Clear the range and the selection; leave the editor"),
    (", .", "With a log open: previous, next pass that changed something"),
    ("?", "This help"),
];

const SOURCE_KEYS: [(&str, &str); 2] =
    [("↑ ↓", "Previous, next line that has code"), ("Enter", "Open or close what the line inlined")];

const COMPARE_KEYS: [(&str, &str); 5] = [
    ("N", "Next change; previous with Shift"),
    ("R", "Next remark; previous with Shift"),
    ("M", "The other place of a moved instruction"),
    ("↑ ↓", "Previous, next line"),
    ("W S A D", "Zoom and pan as in Explore, and so do F and 0"),
];

const KERNELS_KEYS: [(&str, &str); 3] = [
    ("/", "Search by name, label or path"),
    ("↑ ↓", "In the table, show the previous, next kernel"),
    ("Enter", "Open the kernel in Explore, or the pair in Compare"),
];

const SCHEDULE_KEYS: [(&str, &str); 4] = [
    ("← →", "Take back a pick; let the estimate pick"),
    ("↑ ↓", "Select an instruction; with Alt, move it"),
    ("Enter", "Pick the selected instruction"),
    ("Ctrl Z", "Undo; redo with Shift"),
];

const POINTER: [(&str, &str); 4] = [
    ("Click", "Move the cursor; on a row, select it; on its name, open its lanes"),
    ("Drag", "Pan; on the line ruler or with Shift, select a range"),
    ("Wheel", "Zoom the chart, scroll the timeline; with Ctrl, zoom either"),
    ("Pinch", "Zoom"),
];

const MARKS: [(&str, &str); 4] =
    [("❙", "Def"), ("▪", "Use"), ("▸", "Last use"), ("✕", "Dead on arrival: written, never read")];

#[component]
pub fn Help() -> impl IntoView {
    let (open, deferred) = (RwSignal::new(false), App::get().deferred);
    window_event_listener(ev::keydown, move |event| {
        if event.key() == "?" && !is_typing(&event) {
            open.set(true);
        }
    });
    view! {
        <button class="icon" aria-label="Help" title="Keys and help" on:click=move |_| open.set(true)>"?"</button>
        <Dialog title="Keys and marks" open=open>{deferred.show(|part| (part.help)())}</Dialog>
    }
}

pub fn content() -> AnyView {
    view! {
        <div class="help">
            <section>{table("Keys in Explore", &KEYS)} {table("Keys in the Source pane", &SOURCE_KEYS)}</section>
            <section>
                {table("Keys in Kernels", &KERNELS_KEYS)}
                {table("Keys in Compare", &COMPARE_KEYS)}
                {table("Keys in Schedule", &SCHEDULE_KEYS)}
                {table("Pointer", &POINTER)}
                {table("Timeline", &MARKS)}
                <p class="muted">"A bar is as thick as the share of its value's registers that are live."</p>
            </section>
        </div>
    }
    .into_any()
}

fn table(title: &'static str, rows: &[(&'static str, &'static str)]) -> AnyView {
    let row = |&(keys, effect): &(&'static str, &'static str)| {
        view! {
            <dt>{keys.split(' ').map(|key| view! { <kbd>{key}</kbd> }).collect_view()}</dt>
            <dd>{effect}</dd>
        }
    };
    view! { <h3>{title}</h3> <dl>{rows.iter().map(row).collect_view()}</dl> }.into_any()
}
