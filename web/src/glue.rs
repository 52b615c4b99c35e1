//! What `web/glue` provides.

use js_sys::{Array, Function, JsString, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, DataTransfer, FileList, HtmlElement};

#[wasm_bindgen(js_namespace = lanescopeGlue)]
extern "C" {
    #[derive(Clone)]
    pub type Editor;
    #[wasm_bindgen(constructor)]
    pub fn new(on_edit: &Function, on_caret: &Function) -> Editor;
    #[wasm_bindgen(method)]
    pub fn attach(this: &Editor, host: &HtmlElement);
    #[wasm_bindgen(method)]
    pub fn text(this: &Editor) -> String;
    #[wasm_bindgen(method)]
    pub fn utf8(this: &Editor) -> Uint8Array;
    #[wasm_bindgen(method, js_name = setText)]
    pub fn set_text(this: &Editor, text: &JsString, content: Option<&str>, changes: &str);
    #[wasm_bindgen(method)]
    pub fn revert(this: &Editor, text: &JsString, content: &str);
    #[wasm_bindgen(method, js_name = setPressure)]
    pub fn set_pressure(this: &Editor, figures: &[u32], peak: u32, ceiling: u32);
    #[wasm_bindgen(method, js_name = setProblems)]
    pub fn set_problems(this: &Editor, problems: JsValue);
    #[wasm_bindgen(method)]
    pub fn fold(this: &Editor, ranges: JsValue);
    /// The first and the last line of each run, in turn.
    #[wasm_bindgen(method, js_name = hideLines)]
    pub fn hide_lines(this: &Editor, runs: &[u32]);
    #[wasm_bindgen(method, js_name = markLines)]
    pub fn mark_lines(this: &Editor, lines: &[u32]);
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
    #[wasm_bindgen(js_name = startWorker)]
    pub fn start_worker(is_codec: bool, on_reply: &Function, on_death: &Function) -> WorkerHandle;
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
    /// The tokens of each line, or undefined.
    #[wasm_bindgen(catch, js_name = colourSource)]
    pub async fn colour_source(text: &str, path: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = keepForOffline)]
    pub fn keep_for_offline();
    #[wasm_bindgen(catch, js_name = readText)]
    pub async fn read_text(file: &Blob) -> Result<JsString, JsValue>;
    #[wasm_bindgen(catch, js_name = fetchText)]
    pub async fn fetch_text(path: &str) -> Result<JsString, JsValue>;
    #[wasm_bindgen(catch, js_name = fromUtf16)]
    pub async fn from_utf16(file: &Blob) -> Result<Blob, JsValue>;
    #[wasm_bindgen(js_name = blobOf)]
    pub fn blob_of(text: &JsString) -> Blob;
    #[wasm_bindgen(catch, js_name = applyChanges)]
    pub fn apply_changes(text: &JsString, changes: &str) -> Result<JsString, JsValue>;
    #[wasm_bindgen(catch, js_name = fetchBlob)]
    pub async fn fetch_blob(path: &str) -> Result<Blob, JsValue>;
    #[wasm_bindgen(js_name = fetchBlob)]
    pub fn start_fetch(path: &str) -> Promise;
    /// `content` is a string or a canvas.
    #[wasm_bindgen(catch)]
    pub async fn download(name: &str, content: JsValue) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, js_name = copyText)]
    pub async fn copy_text(text: &str) -> Result<(), JsValue>;

    pub type NamedFile;
    #[wasm_bindgen(method, getter)]
    pub fn path(this: &NamedFile) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn content(this: &NamedFile) -> Blob;
    #[wasm_bindgen(js_name = chosenFiles)]
    pub fn chosen_files(files: &FileList) -> Array;
    /// Resolves to an array of [`NamedFile`].
    #[wasm_bindgen(js_name = droppedFiles)]
    pub fn dropped_files(data: &DataTransfer) -> Promise;
}

// web/glue/storage
#[wasm_bindgen(js_namespace = lanescopeGlue)]
extern "C" {
    #[wasm_bindgen(js_name = newKey)]
    pub fn new_key() -> String;
    #[wasm_bindgen(js_name = holdContent)]
    pub fn hold_content(content: &Blob) -> String;
    /// A blob, or undefined.
    #[wasm_bindgen(catch, js_name = contentOf)]
    pub async fn content_of(key: &str) -> Result<JsValue, JsValue>;
    /// It is in session storage by the time that this returns.
    #[wasm_bindgen(js_name = keepWorkspace)]
    pub fn keep_workspace(id: &str, manifest: JsValue, edits: JsValue, shown: Option<&str>) -> Promise;
    #[wasm_bindgen(catch, js_name = noteUse)]
    pub async fn note_use(id: &str, state: JsValue, detail: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, js_name = loadWorkspace)]
    pub async fn load_workspace(id: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = slotOf)]
    pub fn slot_of(id: &str) -> Option<String>;

    #[derive(Clone)]
    pub type Kept;
    #[wasm_bindgen(method, getter)]
    pub fn slot(this: &Kept) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn title(this: &Kept) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn detail(this: &Kept) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn used(this: &Kept) -> f64;
    #[wasm_bindgen(method, getter)]
    pub fn edits(this: &Kept) -> Array;
    #[wasm_bindgen(method, getter)]
    pub fn state(this: &Kept) -> JsValue;
    /// An array of [`Kept`].
    #[wasm_bindgen(catch, js_name = listRecent)]
    pub async fn list_recent() -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = deleteRecent)]
    pub async fn delete_recent(slots: Vec<String>) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, js_name = claimSlot)]
    pub fn claim_slot(kept: &Kept) -> Result<String, JsValue>;

    #[wasm_bindgen(catch, js_name = migrateReleased)]
    pub async fn migrate_released() -> Result<(), JsValue>;
    #[wasm_bindgen(js_name = latestKey)]
    pub fn latest_key(key: &str) -> String;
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
