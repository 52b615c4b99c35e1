use lanescope_charts::Color;
use lanescope_protocol::explore::Bank;
use lanescope_protocol::lanes;
use leptos::html;
use leptos::prelude::*;
use web_sys::HtmlSelectElement;

use crate::app::{App, Field, change};

/// A drop-down list of values.
#[component]
pub fn Select<T: Clone + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    #[prop(into)] options: Signal<Vec<(T, String)>>,
    #[prop(into)] value: Signal<T>,
    on_change: impl Fn(T) + Send + Sync + 'static,
) -> impl IntoView {
    by_position(label, options, value, on_change, select)
}

/// A row of buttons, of which one is pressed.
#[component]
pub fn Segmented<T: Clone + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    #[prop(into)] options: Signal<Vec<(T, String)>>,
    #[prop(into)] value: Signal<T>,
    on_change: impl Fn(T) + Send + Sync + 'static,
) -> impl IntoView {
    by_position(label, options, value, on_change, segmented)
}

type Control = fn(&'static str, Memo<Vec<String>>, Memo<Option<usize>>, Callback<usize>) -> AnyView;

/// Keeps the generic part of a control small: the rest works on positions.
fn by_position<T: Clone + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    options: Signal<Vec<(T, String)>>,
    value: Signal<T>,
    on_change: impl Fn(T) + Send + Sync + 'static,
    control: Control,
) -> AnyView {
    let labels = move || options.read().iter().map(|option| option.1.clone()).collect();
    let chosen = move || options.read().iter().position(|option| option.0 == *value.read());
    let choose = move |index: usize| {
        let picked = options.read_untracked().get(index).map(|option| option.0.clone());
        picked.into_iter().for_each(&on_change);
    };
    control(label, memo(Box::new(labels)), memo(Box::new(chosen)), Callback::new(choose))
}

/// Compiled once for each type of value, where `Memo::new` would be once for each closure.
fn memo<T: PartialEq + Send + Sync + 'static>(derive: Box<dyn Fn() -> T + Send + Sync>) -> Memo<T> {
    Memo::new(move |_| derive())
}

fn select(
    label: &'static str,
    labels: Memo<Vec<String>>,
    chosen: Memo<Option<usize>>,
    choose: Callback<usize>,
) -> AnyView {
    let option = move |(index, text): (usize, String)| view! { <option prop:selected=move || chosen.get() == Some(index)>{text}</option> };
    view! {
        <select aria-label=label title=label on:change=move |event| choose.run(event_target::<HtmlSelectElement>(&event).selected_index() as usize)>
            {move || labels.get().into_iter().enumerate().map(option).collect_view()}
        </select>
    }
    .into_any()
}

fn segmented(
    label: &'static str,
    labels: Memo<Vec<String>>,
    chosen: Memo<Option<usize>>,
    choose: Callback<usize>,
) -> AnyView {
    let button = move |(index, text): (usize, String)| {
        view! { <button aria-pressed=move || (chosen.get() == Some(index)).to_string() on:click=move |_| choose.run(index)>{text}</button> }
    };
    view! {
        <div class="segmented" role="group" aria-label=label>
            {move || labels.get().into_iter().enumerate().map(button).collect_view()}
        </div>
    }
    .into_any()
}

#[component]
pub fn Swatch(color: Color) -> impl IntoView {
    view! { <i class="swatch" style=format!("background:{}", color.css()) /> }
}

/// A line number that moves the cursor.
#[component]
pub fn LineLink(line: u32) -> impl IntoView {
    let app = App::get();
    view! { <button class="link" title=format!("Go to line {line}") on:click=move |_| app.go_to_line(line)>{line}</button> }
}

/// A value's name that selects it.
#[component]
pub fn RegisterLink(name: String, id: String) -> impl IntoView {
    let (app, text) = (App::get(), lanescope_protocol::wording::register(&name));
    view! { <button class="link code" on:click=move |_| change(app.selection, Some(id.clone()))>{text}</button> }
}

/// A cell for each register of a value, `sub0` first, filled where it is live; `lo16` is the left half.
#[component]
pub fn LaneStrip(bank: Bank, class_lanes: u64, lanes: u64) -> impl IntoView {
    let size = lanes::dwords(class_lanes);
    let halves =
        (0..size).flat_map(|dword| [lanes::LO16, lanes::HI16].map(|half| lanes::of_dword(dword) & half));
    let stop = |(index, half): (usize, u64)| {
        let live = half & lanes != 0 || class_lanes == 1 && lanes == 1;
        format!(",var(--{}) 0 calc(var(--cell)*{}/2)", if live { "on" } else { "grid" }, index + 1)
    };
    let stops: String = halves.enumerate().map(stop).collect();
    let style = format!(
        "--size:{size};--on:var(--{});background:linear-gradient(90deg{stops})",
        bank.label().to_ascii_lowercase()
    );
    view! { <i class="lanes" role="img" aria-label=format!("lanes {}", lanes::hex(lanes)) title=lanes::hex(lanes) style=style /> }
}

/// Where the app's editor appears. It has one editor, which moves to the host that was made last.
#[component]
pub fn EditorHost() -> impl IntoView {
    let (app, host) = (App::get(), NodeRef::<html::Div>::new());
    host.on_load(move |host| app.editor().attach(&host));
    view! { <div class="editor" node_ref=host /> }
}

/// How many rows of a long table are shown.
#[derive(Clone, Copy)]
pub struct Pages {
    /// The rows that are shown at first.
    pub first: usize,
    /// How often the button was pressed. Each press shows four times as many.
    pub more: Field<u32>,
}

impl Pages {
    pub fn rows(self) -> usize {
        self.first.saturating_mul(4usize.saturating_pow(self.more.get()))
    }

    /// It is there while there are more.
    pub fn button(self, total: Signal<usize>) -> AnyView {
        let button = move || {
            let left = total.get().checked_sub(self.rows()).filter(|left| *left > 0)?;
            Some(
                view! { <button class="more" on:click=move |_| self.more.update(|more| *more += 1)>{format!("Show more ({left} left)")}</button> },
            )
        };
        button.into_any()
    }
}
