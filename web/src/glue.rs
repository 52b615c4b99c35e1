//! What `web/glue` provides.

use js_sys::{Function, JsString, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, HtmlElement};

#[wasm_bindgen(js_namespace = lanescopeGlue)]
extern "C" {
    #[derive(Clone)]
    pub type Editor;
    #[wasm_bindgen(constructor)]
    pub fn new(on_edit: &Function, on_caret: &Function) -> Editor;
    #[wasm_bindgen(method)]
    pub fn element(this: &Editor) -> HtmlElement;
    #[wasm_bindgen(method)]
    pub fn text(this: &Editor) -> String;
    /// Without a copy into this module.
    #[wasm_bindgen(method, js_name = text)]
    pub fn js_text(this: &Editor) -> JsString;
    #[wasm_bindgen(method)]
    pub fn utf8(this: &Editor) -> Uint8Array;
    #[wasm_bindgen(method, js_name = setText)]
    pub fn set_text(this: &Editor, text: &JsString);
    #[wasm_bindgen(method, js_name = setPressure)]
    pub fn set_pressure(this: &Editor, figures: &[u32], peak: u32, ceiling: u32);
    #[wasm_bindgen(method, js_name = setProblems)]
    pub fn set_problems(this: &Editor, problems: JsValue);
    #[wasm_bindgen(method)]
    pub fn fold(this: &Editor, ranges: JsValue);
    #[wasm_bindgen(method, js_name = showLine)]
    pub fn show_line(this: &Editor, line: u32);
    #[wasm_bindgen(method)]
    pub fn light(this: &Editor, mentions: JsValue);
    #[wasm_bindgen(method, js_name = hasFocus)]
    pub fn has_focus(this: &Editor) -> bool;
    #[wasm_bindgen(method, js_name = isAllSelected)]
    pub fn is_all_selected(this: &Editor) -> bool;
    #[wasm_bindgen(method)]
    pub fn destroy(this: &Editor);

    #[derive(Clone)]
    pub type WorkerHandle;
    #[wasm_bindgen(constructor)]
    pub fn new(on_reply: &Function, on_death: &Function) -> WorkerHandle;
    #[wasm_bindgen(method)]
    pub fn post(
        this: &WorkerHandle,
        name: &str,
        body: Uint8Array,
        bulk: Option<Uint8Array>,
        files: Vec<Blob>,
    );
    #[wasm_bindgen(method)]
    pub fn end(this: &WorkerHandle, cause: &str);
    #[wasm_bindgen(method)]
    pub fn close(this: &WorkerHandle);

    #[wasm_bindgen(js_name = loadEditorTools)]
    pub fn load_editor_tools() -> Promise;
    #[wasm_bindgen(js_name = keepForOffline)]
    pub fn keep_for_offline();
    #[wasm_bindgen(catch, js_name = readText)]
    pub async fn read_text(file: &Blob) -> Result<JsString, JsValue>;
    #[wasm_bindgen(catch, js_name = fetchText)]
    pub async fn fetch_text(path: &str) -> Result<JsString, JsValue>;
    #[wasm_bindgen(catch, js_name = plainBlob)]
    pub async fn plain_blob(file: &Blob) -> Result<Blob, JsValue>;
    #[wasm_bindgen(catch, js_name = fetchBlob)]
    pub async fn fetch_blob(path: &str) -> Result<Blob, JsValue>;
    /// `content` is a string or a canvas.
    #[wasm_bindgen(catch)]
    pub async fn download(name: &str, content: JsValue) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, js_name = copyText)]
    pub async fn copy_text(text: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, js_name = saveText)]
    pub async fn save_text(key: &str, text: &JsString) -> Result<(), JsValue>;
    #[wasm_bindgen(js_name = replaceKey)]
    pub fn replace_key(old: &str, new: &str);
    #[wasm_bindgen(js_name = latestKey)]
    pub fn latest_key(key: &str) -> String;
    /// A string, or undefined.
    #[wasm_bindgen(catch, js_name = loadText)]
    pub async fn load_text(key: &str) -> Result<JsValue, JsValue>;
}

/// What a JavaScript exception says.
pub fn describe(error: &JsValue) -> String {
    error
        .dyn_ref::<js_sys::Error>()
        .map(|error| error.message().into())
        .or(error.as_string())
        .unwrap_or_else(|| "unknown cause".into())
}

pub fn to_js(value: &impl serde::Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).expect("protocol types serialise")
}

/// Hands a closure to JavaScript, whose garbage collector then owns it.
pub fn function<T: ?Sized + wasm_bindgen::closure::WasmClosure>(closure: Closure<T>) -> Function {
    closure.into_js_value().unchecked_into()
}
