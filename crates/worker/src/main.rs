//! The engine, as `web/glue/worker.ts` calls it. The module starts with what the first view needs;
//! the build moves all that only `deferred_handler` reaches into a second file.

use std::cell::{Cell, RefCell};

use lanescope_engine::Session;
use lanescope_protocol::Request;
use wasm_bindgen::prelude::*;
use wasm_split_helpers::{SplitLoaderError, wasm_split};

type Handler = fn(&mut Session, Request) -> Option<Vec<u8>>;

thread_local! {
    static SESSION: RefCell<Session> = RefCell::default();
    static HANDLER: Cell<Handler> = Cell::new(Session::handle_first_view);
}

#[wasm_bindgen(js_namespace = lanescopeGlue)]
extern "C" {
    fn die(cause: &str);
}

fn main() {
    // Without this, a panic would reach the page as "unreachable".
    std::panic::set_hook(Box::new(|panic| die(&panic.to_string())));
}

/// `None` if the request needs the deferred part, and that is not loaded.
#[wasm_bindgen]
pub fn answer(name: String, body: Vec<u8>, bulk: Option<Vec<u8>>) -> Option<Vec<u8>> {
    bulk.iter().for_each(|text| make_room(text.len()));
    SESSION.with_borrow_mut(|session| HANDLER.get()(session, Request { name, body, bulk }))
}

/// Answers in a session of its own, for the sake of running the code.
#[wasm_bindgen]
pub fn rehearse(name: String, body: Vec<u8>, bulk: Option<Vec<u8>>) {
    HANDLER.get()(&mut Session::default(), Request { name, body, bulk });
}

/// Growing the module's memory is slow however little it grows by, and the allocator asks for no
/// more than it needs. What is freed stays with the allocator, so this grows it once.
fn make_room(text_bytes: usize) {
    std::hint::black_box(Vec::<u8>::with_capacity(text_bytes.saturating_mul(6).min(128 << 20)));
}

/// After a failure, the next call tries again.
#[wasm_bindgen(js_name = loadDeferred)]
pub async fn load_deferred() {
    if let Ok(handler) = deferred_handler().await {
        HANDLER.set(handler);
    }
}

#[wasm_split(worker, fallible)]
fn deferred_handler() -> Result<Handler, SplitLoaderError> {
    Ok(Session::handle)
}
