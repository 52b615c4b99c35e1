//! The page. Components connect signals to plain functions in `lanescope-charts`; all analysis
//! happens in the worker.

#[allow(clippy::disallowed_types, reason = "no view")]
mod app;
mod compare;
#[allow(clippy::disallowed_types, reason = "no view")]
mod deferred;
mod explore;
mod glue;
mod kernels;
mod learn;
mod passes;
mod resources;
mod schedule;
#[allow(clippy::disallowed_types, reason = "no view")]
mod shell;
mod source;
#[allow(clippy::disallowed_types, reason = "no view")]
mod widgets;

fn main() {
    std::panic::set_hook(Box::new(|panic| leptos::logging::error!("{panic}")));
    leptos::mount::mount_to_body(shell::Shell);
}
