//! The worker for archives, links and lesson files. It is started when one of them is first met.

use lanescope_engine::Codec;
use lanescope_protocol::Request;
use lanescope_worker::{Blobs, report_panics};
use wasm_bindgen::prelude::*;

fn main() {
    report_panics();
}

#[wasm_bindgen]
pub fn answer(name: String, body: Vec<u8>, bulk: Option<Vec<u8>>) -> Vec<u8> {
    Codec(&Blobs).handle(Request { name, body, bulk })
}
