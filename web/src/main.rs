//! The page. Components connect signals to plain functions in `lanescope-charts`; all analysis
//! happens in the worker.

mod app;
mod compare;
mod deferred;
mod explore;
mod glue;
mod learn;
mod passes;
mod resources;
mod schedule;
mod shell;
mod widgets;

fn main() {
    std::panic::set_hook(Box::new(|panic| leptos::logging::error!("{panic}")));
    leptos::mount::mount_to_body(shell::Shell);
}
