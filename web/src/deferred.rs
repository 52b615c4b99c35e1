//! The part of the page that the first view does not need. The build moves all that only `load_part`
//! reaches into a second file, which is fetched after the first chart.

use std::pin::Pin;
use std::time::Duration;

use lanescope_protocol::link::View;
use lanescope_workspace::Arrival;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use wasm_split_helpers::{SplitLoaderError, wasm_split};
use web_sys::Blob;

use crate::app::{App, Failure, Theme};
use crate::shell::{export, get_input, help, links, recent, resume, share};
use crate::{compare, explore, glue, kernels, learn, passes, resources, schedule};

type Task<T> = Pin<Box<dyn Future<Output = Result<T, Failure>>>>;

/// Every way into the deferred code. To call one of these functions directly would undefer it.
#[derive(Clone, Copy)]
pub struct Part {
    pub view: fn(View) -> AnyView,
    pub pass_bar: fn() -> AnyView,
    pub llvm_differences: fn() -> AnyView,
    pub help: fn() -> AnyView,
    pub recipes: fn() -> AnyView,
    pub link_card: fn(RwSignal<Option<share::Made>>, share::Made) -> AnyView,
    pub make_link: fn(App, share::Choices) -> Task<share::Made>,
    pub export: fn(App, Theme, export::Choice) -> Task<JsValue>,
    pub open_link: fn(App, Blob) -> Task<Arrival>,
    pub resume: fn(App, JsValue) -> Task<Option<resume::Resumed>>,
    pub reopen: fn(App, glue::Kept) -> Task<Arrival>,
    pub recent: fn(RwSignal<bool>) -> AnyView,
}

#[wasm_split(page, fallible)]
fn load_part() -> Result<Part, SplitLoaderError> {
    let view = |view| match view {
        View::Kernels => kernels::KernelsView().into_any(),
        View::Explore => explore::ExploreView().into_any(),
        View::Compare => compare::CompareView().into_any(),
        View::Passes => passes::PassesView().into_any(),
        View::Resources => resources::ResourcesView().into_any(),
        View::Schedule => schedule::ScheduleView().into_any(),
        View::Learn => learn::LearnView().into_any(),
    };
    Ok(Part {
        view,
        pass_bar: || passes::PassBar().into_any(),
        llvm_differences: || explore::Differences().into_any(),
        help: help::content,
        recipes: get_input::recipes,
        link_card: share::card,
        make_link: |app, choices| Box::pin(share::make(app, choices)),
        export: |app, theme, choice| Box::pin(export::content(app, theme, choice)),
        open_link: |app, link| Box::pin(links::open(app, link)),
        resume: |app, entry| Box::pin(resume::entry(app, entry)),
        reopen: |app, kept| Box::pin(resume::kept(app, kept)),
        recent: recent::list,
    })
}

#[derive(Clone, Copy, Default)]
pub struct Deferred {
    /// Set once.
    loaded: RwSignal<Option<Part>>,
    failed: RwSignal<bool>,
}

impl Deferred {
    /// Fetches every deferred file once the app has its first analysis.
    pub fn prefetch(self, app: App) {
        let prefetch = move || {
            spawn_local(async move {
                let tools = JsFuture::from(glue::load_editor_tools());
                // It says so itself when it is needed and missing.
                let _ = self.load().await;
                if tools.await.is_err() {
                    app.notice.set(Some(Failure::EditorToolsNotLoaded));
                }
                // Last, so that it finds the code in the browser's cache.
                glue::keep_for_offline();
            });
        };
        Effect::new(move |was_due: Option<bool>| {
            let is_due = was_due == Some(true)
                || app.analysed.with(Option::is_some)
                || app.view.get() != View::Explore;
            if is_due && was_due != Some(true) {
                // The charts are drawn before a timer runs.
                set_timeout(prefetch, Duration::ZERO);
            }
            is_due
        });
    }

    /// After a failure, the next call tries again.
    pub async fn load(self) -> Result<Part, Failure> {
        self.failed.set(false);
        let part = load_part().await.ok();
        self.failed.set(part.is_none());
        if part.is_some() && self.loaded.with_untracked(Option::is_none) {
            self.loaded.set(part);
        }
        part.ok_or(Failure::PartNotLoaded)
    }

    pub fn loaded(self) -> Option<Part> {
        self.loaded.get()
    }

    /// For a reactive closure: loads the part if need be, and says so in the meantime.
    pub fn show(self, component: impl FnOnce(Part) -> AnyView) -> AnyView {
        self.loaded().map_or_else(|| self.stand_in(), |part| untrack(|| component(part)))
    }

    fn stand_in(self) -> AnyView {
        let load = move || spawn_local(async move { drop(self.load().await) });
        load();
        let content = move || {
            match self.failed.get() {
            false => "Loading…".into_any(),
            true => {
                view! { {Failure::PartNotLoaded.to_string()} " " <button on:click=move |_| load()>"Try again"</button> }.into_any()
            }
        }
        };
        view! { <p class="empty" role="status">{content}</p> }.into_any()
    }
}
