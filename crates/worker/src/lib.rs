//! What both workers need of `web/glue/worker.ts`.

mod blobs;

pub use blobs::Blobs;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = lanescopeGlue)]
extern "C" {
    fn die(cause: &str);
}

/// Without this, a panic would reach the page as "unreachable".
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| die(&panic.to_string())));
}
