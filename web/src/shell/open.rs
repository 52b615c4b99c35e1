//! The buttons that ask the browser for files and folders.

use lanescope_protocol::kernels::Comparing;
use lanescope_protocol::link::View;
use leptos::html;
use leptos::prelude::*;

use super::intake::{self, Incoming};
use crate::app::App;
use crate::widgets::Menu;

/// A hidden input, and what opens its chooser.
fn chooser(
    takes_folder: bool,
    take: impl Fn(Incoming) + 'static,
) -> (AnyView, impl Fn() + Copy + Send + 'static) {
    let input = NodeRef::<html::Input>::new();
    let chosen = move |event| Incoming::chosen(&event).into_iter().for_each(&take);
    let element = view! { <input type="file" hidden multiple prop:webkitdirectory=takes_folder node_ref=input on:change=chosen /> };
    (element.into_any(), move || input.get_untracked().map_or((), |input| input.click()))
}

#[component]
pub fn OpenMenu() -> impl IntoView {
    let app = App::get();
    let (files, choose_files) = chooser(false, move |incoming| intake::open(app, incoming));
    let (folder, choose_folder) = chooser(true, move |incoming| intake::open(app, incoming));
    view! {
        {files}
        {folder}
        <Menu label="Open">
            <button on:click=move |_| choose_files()>"Files…"<small>"Code, a log, a saved link, a tar or a zip"</small></button>
            <button on:click=move |_| choose_folder()>"Folder…"<small>"A build folder, or Triton's cache"</small></button>
        </Menu>
    }
}

/// Adds a folder to compare the open builds with.
#[component]
pub fn AddFolder() -> impl IntoView {
    let app = App::get();
    let (folder, choose) = chooser(true, move |incoming| {
        intake::add(app, incoming, |arrival, first| {
            let folder = |build| Some(arrival.workspace.build(build)?.folder.clone());
            let sides = folder(arrival.state.build).zip(folder(first));
            arrival.state.kernels.arrangement.comparing =
                sides.map_or(Comparing::Automatic, |(old, new)| Comparing::Folders { old, new });
            // The table then chooses its first row.
            (arrival.state.view, arrival.state.function) = (View::Kernels, None);
        })
    });
    view! { {folder} <button on:click=move |_| choose()>"Compare with a folder…"</button> }
}

/// Takes any file for the source at `path`, whatever it is called.
#[component]
pub fn ChooseSource(path: String) -> impl IntoView {
    let app = App::get();
    let (file, choose) = chooser(false, move |incoming| intake::attach_as(app, incoming, path.clone()));
    view! { {file} <button on:click=move |_| choose()>"Choose the file…"</button> }
}
