//! The engine, as `web/glue/worker.ts` calls it.

mod blobs;

use std::cell::RefCell;

use lanescope_engine::Session;
use lanescope_protocol::Request;
use wasm_bindgen::prelude::*;

thread_local! {
    static SESSION: RefCell<Session> = RefCell::new(Session::new(blobs::Blobs));
}

#[wasm_bindgen(js_namespace = lanescopeGlue)]
extern "C" {
    fn die(cause: &str);
}

fn main() {
    // Without this, a panic would reach the page as "unreachable".
    std::panic::set_hook(Box::new(|panic| die(&panic.to_string())));
}

#[wasm_bindgen]
pub fn answer(name: String, body: Vec<u8>, bulk: Option<Vec<u8>>) -> Vec<u8> {
    bulk.iter().for_each(|text| make_room(text.len()));
    SESSION.with_borrow_mut(|session| session.handle(Request { name, body, bulk }))
}

/// Growing the module's memory is slow however little it grows by, and the allocator asks for no
/// more than it needs. What is freed stays with the allocator, so this grows it once.
fn make_room(text_bytes: usize) {
    std::hint::black_box(Vec::<u8>::with_capacity(text_bytes.saturating_mul(6).min(128 << 20)));
}
