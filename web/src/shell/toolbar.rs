use lanescope_protocol::explore::ListProcessors;
use lanescope_protocol::link::View;
use lanescope_protocol::{TargetReport, TargetSource};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::examples::ExamplesMenu;
use super::export::ExportMenu;
use super::help::Help;
use super::open::OpenMenu;
use super::recent::RecentButton;
use super::share::Share;
use crate::app::{App, Theme, change};
use crate::widgets::Select;

#[component]
pub fn Toolbar() -> impl IntoView {
    let (app, theme) = (App::get(), Theme::get());
    let tab = move |view: View| {
        view! {
            <button aria-current=move || (app.view.get() == view).then_some("page") on:click=move |_| change(app.view, view)>
                {view.label()}
            </button>
        }
    };
    view! {
        <header class="toolbar">
            <h1><img src="icon.svg" alt="" width="20" height="20" />"Lanescope"</h1>
            <div class="pickers">
                <FunctionPicker />
                <TargetPicker />
            </div>
            <nav aria-label="Views">{View::ALL.iter().copied().map(tab).collect_view()}</nav>
            <div class="actions">
                <OpenMenu />
                <RecentButton />
                <ExamplesMenu />
                <ExportMenu />
                <Share />
                <button class="icon" aria-label="Switch between light and dark" title="Light or dark" on:click=move |_| theme.toggle()>"◐"</button>
                <Help />
            </div>
        </header>
    }
}

#[component]
fn FunctionPicker() -> impl IntoView {
    let app = App::get();
    let titles =
        Memo::new(move |_| app.analysed.get().map(|analysed| analysed.titles.clone()).unwrap_or_default());
    let chosen = Signal::derive(move || app.analysed.get().map_or(0, |analysed| analysed.chosen));
    view! {
        <Show when=move || !titles.with(Vec::is_empty)>
            <Select label="Function" options=titles value=chosen on_change=move |index| app.choose_function(index) />
        </Show>
    }
}

fn target_of(app: App) -> Memo<Option<TargetReport>> {
    Memo::new(move |_| app.analysed.get()?.summary()?.target.clone())
}

#[component]
pub fn ProcessorPicker(label: &'static str) -> impl IntoView {
    let app = App::get();
    let known = RwSignal::new(Vec::<String>::new());
    spawn_local(async move {
        known.set(app.client().ask(ListProcessors).await.unwrap_or_default());
    });
    let target = target_of(app);
    let chosen = Signal::derive(move || app.settings.get().processor);
    let processors = Signal::derive(move || {
        let automatic = match target.get() {
            Some(target) if target.source != TargetSource::User => {
                format!("{} (from {})", target.processor, target.source.describe())
            }
            Some(_) => "As the input says".into(),
            None => "Processor…".into(),
        };
        let unlisted = chosen.get().filter(|name| !known.with(|known| known.contains(name)));
        let names = unlisted.into_iter().chain(known.get()).map(|name| (Some(name.clone()), name));
        std::iter::once((None, automatic)).chain(names).collect::<Vec<_>>()
    });
    let choose = move |processor| {
        app.settings.update(|settings| (settings.processor, settings.wave_size) = (processor, None))
    };
    view! { <Select label=label options=processors value=chosen on_change=choose /> }
}

#[component]
fn TargetPicker() -> impl IntoView {
    let app = App::get();
    let target = target_of(app);
    let wave_sizes = Signal::derive(move || {
        let sizes = target.get().map(|target| target.wave_sizes).unwrap_or_default();
        sizes.into_iter().map(|size| (size, format!("wave{size}"))).collect::<Vec<_>>()
    });
    let unknown = move || target.with(Option::is_none) && app.charted().is_some();
    view! {
        <span class:asking=unknown>
            <ProcessorPicker label="Processor" />
        </span>
        <Show when=move || wave_sizes.with(|sizes| sizes.len() > 1)>
            <Select
                label="Wave size"
                options=wave_sizes
                value=Signal::derive(move || target.get().map_or(0, |target| target.wave_size))
                on_change=move |size| app.settings.update(|settings| settings.wave_size = Some(size))
            />
        </Show>
    }
}
