//! A file that the user chose, dropped or pasted, and what the worker makes of its start.

use js_sys::{JsString, Uint8Array};
use lanescope_protocol::Column;
use lanescope_protocol::explore::CheckFile;
use lanescope_protocol::passes::IsLog;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

use crate::app::App;
use crate::glue;

const HEAD_BYTES: f64 = (1 << 20) as f64;

pub struct OpenedFile {
    /// Unpacked, and in UTF-8.
    pub plain: Blob,
    head: Uint8Array,
}

impl OpenedFile {
    pub async fn new(file: &Blob) -> Result<Self, String> {
        let plain = glue::plain_blob(file).await.map_err(unreadable)?;
        let head = plain.slice_with_f64_and_f64(0.0, HEAD_BYTES).map_err(unreadable)?;
        Ok(Self {
            head: Uint8Array::new(&JsFuture::from(head.array_buffer()).await.map_err(unreadable)?),
            plain,
        })
    }

    pub async fn is_log(&self, app: App) -> bool {
        app.client().insist(IsLog { head: Column::default(), size: self.plain.size() }, &self.head).await
            == Ok(true)
    }

    /// Fails for a file that is too large, or is no text.
    pub async fn text(&self, app: App) -> Result<JsString, String> {
        app.client()
            .insist(CheckFile { head: Column::default(), size: self.plain.size() }, &self.head)
            .await?;
        glue::read_text(&self.plain).await.map_err(unreadable)
    }
}

fn unreadable(error: JsValue) -> String {
    format!("The file could not be read: {}", glue::describe(&error))
}
