//! The worker that holds the open input, and analyses it.

use std::cell::RefCell;

use lanescope_engine::Session;
use lanescope_protocol::Request;
use lanescope_worker::{Blobs, report_panics};
use wasm_bindgen::prelude::*;

thread_local! {
    static SESSION: RefCell<Session> = RefCell::new(Session::new(Blobs));
}

fn main() {
    report_panics();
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
