//! The student's edits of each lesson, which the browser keeps.
//!
//! A code may have several: one that came in a link, or is open in another tab, replaces only itself.

use js_sys::JSON;
use wasm_bindgen::JsValue;

use crate::app::preference;
use crate::glue;

/// Each with the index of its code, the latest last.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Edits(Vec<(u32, String)>);

fn key(lesson: &str) -> String {
    format!("lesson.{lesson}")
}

impl Edits {
    pub fn of(lesson: &str) -> Self {
        let read = || serde_wasm_bindgen::from_value(JSON::parse(&preference::get(&key(lesson))?).ok()?).ok();
        Self(read().unwrap_or_default())
    }

    pub fn store(&self, lesson: &str) -> Result<(), JsValue> {
        preference::try_set(&key(lesson), &String::from(JSON::stringify(&glue::to_js(&self.0))?))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// One for each code.
    pub fn latest(mut self) -> Vec<(u32, String)> {
        self.0.reverse();
        self.0.sort_by_key(|(code, _)| *code);
        self.0.dedup_by_key(|(code, _)| *code);
        self.0
    }

    /// `None` is the code as the lesson has it.
    pub fn replace(&mut self, code: u32, old: Option<&str>, new: Option<&str>) {
        self.0.retain(|(own, text)| *own != code || ![old, new].contains(&Some(text)));
        self.0.extend(new.map(|new| (code, new.to_owned())));
    }

    /// The oldest that is not the one shown.
    pub fn other_than(&self, code: u32, shown: Option<&str>) -> Option<&str> {
        self.0
            .iter()
            .filter(|(own, _)| *own == code)
            .map(|(_, text)| text.as_str())
            .find(|text| Some(*text) != shown)
    }
}
