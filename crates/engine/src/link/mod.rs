//! Links: `lanescope/1/` and then a JSON document, compressed with zlib, in URL-safe base64.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use lanescope_protocol::explore::{MakeLink, ReadLink};
use lanescope_protocol::link::{Document, Input, Link, PREFIX};
use lanescope_protocol::{Answers, Error, LinkError};
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};

pub use lanescope_import::trim;

use crate::Session;

const VERSION: u32 = 1;
const MOST_INFLATED_BYTES: usize = 64 << 20;
/// An input this small makes a short link anyway, so it travels as it is.
const ALWAYS_WHOLE_BYTES: usize = 8 << 10;
/// Past this, the best compression is slow, and the link is too long for a message either way.
const QUICK_COMPRESSION_BYTES: usize = 1 << 20;

/// Unless `whole`, a large input loses the text that no analysis reads.
pub fn encode(mut document: Document, whole: bool) -> Result<Link, LinkError> {
    let mut trimmed = false;
    if let Input::Text(text) = &mut document.input
        && !whole
        && text.len() > ALWAYS_WHOLE_BYTES
        && let Some(shorter) = trim(text)
    {
        (*text, trimmed) = (shorter, true);
    }
    if let Some(other) = &mut document.state.compare.other
        && !whole
        && other.text.len() > ALWAYS_WHOLE_BYTES
        && let Some(shorter) = trim(&other.text)
    {
        (other.text, trimmed) = (shorter.into(), true);
    }
    let json = serde_json::to_vec(&document).expect("links serialise");
    if json.len() > MOST_INFLATED_BYTES {
        return Err(LinkError::InputTooLarge { megabytes: MOST_INFLATED_BYTES >> 20 });
    }
    let compressed = compress_to_vec_zlib(&json, if json.len() > QUICK_COMPRESSION_BYTES { 6 } else { 10 });
    Ok(Link { fragment: format!("{PREFIX}{VERSION}/{}", URL_SAFE_NO_PAD.encode(compressed)), trimmed })
}

/// Takes a URL, its fragment, or a saved link file. Line breaks that a mail program added are ignored.
pub fn decode(link: &str) -> Result<Document, LinkError> {
    let link = link.trim_start_matches('\u{feff}').trim();
    let fragment = link.rsplit_once('#').map_or(link, |(_, fragment)| fragment);
    let rest = fragment.strip_prefix(PREFIX).ok_or(LinkError::NotALink)?;
    let (version, payload) = rest.split_once('/').ok_or(LinkError::Cut)?;
    match version.parse::<u32>() {
        Ok(VERSION) => {}
        Ok(format) if format > VERSION => return Err(LinkError::Newer { format }),
        _ => return Err(LinkError::Damaged),
    }
    // Prose puts punctuation after a URL, which is no part of the alphabet.
    let mut payload: String = payload
        .trim_end_matches(|last: char| !last.is_ascii_alphanumeric() && last != '-' && last != '_')
        .split_whitespace()
        .collect();
    let compressed = loop {
        match URL_SAFE_NO_PAD.decode(&payload) {
            Ok(bytes) => break bytes,
            Err(base64::DecodeError::InvalidByte(..)) => return Err(LinkError::Damaged),
            // Cut within a group of four; what is left tells that it was cut.
            Err(_) => drop(payload.pop()),
        }
    };
    let json = decompress_to_vec_zlib_with_limit(&compressed, MOST_INFLATED_BYTES).map_err(|error| {
        match error.status {
            TINFLStatus::HasMoreOutput => LinkError::InflatesTooFar { megabytes: MOST_INFLATED_BYTES >> 20 },
            TINFLStatus::FailedCannotMakeProgress | TINFLStatus::NeedsMoreInput => LinkError::Cut,
            _ => LinkError::Damaged,
        }
    })?;
    serde_json::from_slice(&json).map_err(|error| LinkError::Content { cause: error.to_string() })
}

impl Answers<MakeLink> for Session {
    fn answer(&mut self, query: MakeLink) -> Result<Link, Error> {
        Ok(encode(*query.document, query.whole)?)
    }
}

impl Answers<ReadLink> for Session {
    fn answer(&mut self, ReadLink(text): ReadLink) -> Result<Document, Error> {
        Ok(decode(&text)?)
    }
}
