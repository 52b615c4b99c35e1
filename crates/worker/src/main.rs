//! The engine behind `postMessage`. Each request gets one reply, in order.

use js_sys::{Array, Object, Uint8Array};
use lanescope_engine::Session;
use lanescope_protocol::Request;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

fn main() {
    // Without this, a panic would reach the page as "unreachable".
    std::panic::set_hook(Box::new(|panic| post(&JsValue::from_str(&panic.to_string()))));
    let mut session = Session::default();
    let on_message = Closure::<dyn FnMut(MessageEvent)>::new(move |event: MessageEvent| {
        let serializer = serde_wasm_bindgen::Serializer::new();
        let reply = serde_wasm_bindgen::from_value::<Request>(event.data())
            .and_then(|request| session.handle(request, &serializer));
        post(&reply.unwrap_or_else(|error| JsValue::from_str(&error.to_string())));
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
    // A message sent before this point would be lost, so the worker speaks first.
    post(&JsValue::NULL);
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

/// `null` means ready, a string is a fatal error, and anything else is a reply.
fn post(message: &JsValue) {
    let buffers = Array::new();
    collect_buffers(message, &buffers);
    scope().post_message_with_transfer(message, &buffers).unwrap_throw();
}

/// Finds the columns of a reply, so that they are moved and not copied. Lists hold none worth it.
fn collect_buffers(value: &JsValue, buffers: &Array) {
    if let Some(column) = value.dyn_ref::<Uint8Array>() {
        buffers.push(&column.buffer());
    } else if value.is_object() && !value.is_array() {
        Object::values(value.unchecked_ref::<Object>())
            .iter()
            .for_each(|field| collect_buffers(&field, buffers));
    }
}
