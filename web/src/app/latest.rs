use std::cell::{Cell, RefCell};
use std::rc::Rc;

use leptos::prelude::*;

use super::effect;

/// Runs `work` on what `request` gives, again whenever the signals that it reads change.
///
/// One piece of work runs at a time. Requests made meanwhile replace each other, and a result is
/// delivered only if it answers the latest, so nothing stale is ever shown.
pub fn run_latest<R: 'static, T: 'static>(
    request: impl Fn() -> Option<R> + 'static,
    work: impl AsyncFn(R) -> T + 'static,
    deliver: impl Fn(T) + 'static,
) {
    let generation = Rc::new(Cell::new(0u32));
    let next = Rc::new(RefCell::new(None));
    let running = Rc::new(Cell::new(false));
    let task = Rc::new((work, deliver));
    let alive = StoredValue::new(());
    effect(move || {
        generation.set(generation.get() + 1);
        next.replace(request());
        if running.replace(true) {
            return;
        }
        let (generation, next, running, task) =
            (generation.clone(), next.clone(), running.clone(), task.clone());
        leptos::task::spawn_local(async move {
            while let Some(request) = next.take().filter(|_| !alive.is_disposed()) {
                let asked = generation.get();
                let result = task.0(request).await;
                if asked == generation.get() && !alive.is_disposed() {
                    task.1(result);
                }
            }
            running.set(false);
        });
    });
}
