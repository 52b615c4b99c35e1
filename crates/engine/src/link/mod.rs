//! Links: `lanescope/2/` and then JSON, compressed with zlib, in URL-safe base64.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use lanescope_import::{embedded_files, without_embedded};
use lanescope_ir::Arrange;
use lanescope_protocol::link::{Contents, Input, Link, MakeLink, PREFIX, ReadLink, ViewState};
use lanescope_protocol::{Answers, Error, LinkError, learn, released};
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use rustc_hash::FxHashSet;
use serde::Deserialize;

pub use lanescope_import::trim;

use crate::Codec;
use crate::files::attached_text;

const FORMAT: u32 = 2;
const MOST_INFLATED_BYTES: usize = 64 << 20;
const TOO_LARGE: LinkError = LinkError::InputTooLarge { megabytes: MOST_INFLATED_BYTES >> 20 };
/// An input this small makes a short link anyway, so it travels as it is.
const ALWAYS_WHOLE_BYTES: usize = 8 << 10;
/// Past this, the best compression is slow, and the link is too long for a message either way.
const QUICK_COMPRESSION_BYTES: usize = 1 << 20;

/// Unless `whole`, a large document loses the text that no analysis reads. A source file that a document
/// embeds stays only if `keeps_source` says so of its path.
pub fn encode(
    mut contents: Contents,
    whole: bool,
    keeps_source: &dyn Fn(&str) -> bool,
) -> Result<Link, LinkError> {
    let (mut trimmed, mut embedded) = (false, Vec::new());
    for document in &mut contents.documents {
        let Input::Text(text) = &mut document.input else { continue };
        let own = embedded_files(text);
        let left_out: Vec<String> = own.iter().filter(|path| !keeps_source(path)).cloned().collect();
        *text = without_embedded(std::mem::take(text), &left_out);
        embedded.extend(own);
        if !whole
            && text.len() > ALWAYS_WHOLE_BYTES
            && let Some(shorter) = trim(text)
        {
            (*text, trimmed) = (shorter, true);
        }
    }
    embedded.arrange();
    embedded.dedup();
    let json = to_json(&contents).expect("links serialise");
    if json.len() > MOST_INFLATED_BYTES {
        return Err(TOO_LARGE);
    }
    let compressed = compress_to_vec_zlib(&json, if json.len() > QUICK_COMPRESSION_BYTES { 6 } else { 10 });
    Ok(Link {
        fragment: format!("{PREFIX}{FORMAT}/{}", URL_SAFE_NO_PAD.encode(compressed)),
        trimmed,
        embedded,
    })
}

/// A part of the state that is as a new page has it is left out.
fn to_json(contents: &Contents) -> serde_json::Result<Vec<u8>> {
    let (mut json, usual) = (serde_json::to_value(contents)?, serde_json::to_value(ViewState::default())?);
    if let Some(state) = json["state"].as_object_mut() {
        state.retain(|key, part| usual[key] != *part);
    }
    serde_json::to_vec(&json)
}

/// Takes a URL, its fragment, or a saved link file. Line breaks that a mail program added are ignored.
pub fn decode(link: &str) -> Result<Contents, LinkError> {
    let link = link.trim_start_matches('\u{feff}').trim();
    if let Some(lesson) = link.find('#').and_then(|start| learn::State::from_fragment(&link[start..])) {
        return Ok(Contents::of_lesson(lesson));
    }
    let fragment = link.rsplit_once('#').map_or(link, |(_, fragment)| fragment);
    let rest = fragment.strip_prefix(PREFIX).ok_or(LinkError::NotALink)?;
    let (format, payload) = rest.split_once('/').ok_or(LinkError::Cut)?;
    match format.parse::<u32>() {
        Ok(1) => read_format_1(&inflate(payload)?),
        Ok(FORMAT) => read_format_2(&inflate(payload)?),
        Ok(format) if format > FORMAT => Err(LinkError::Newer { format }),
        _ => Err(LinkError::Damaged),
    }
}

fn inflate(payload: &str) -> Result<Vec<u8>, LinkError> {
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
            Err(_) => payload.pop(),
        };
    };
    decompress_to_vec_zlib_with_limit(&compressed, MOST_INFLATED_BYTES).map_err(|error| match error.status {
        TINFLStatus::HasMoreOutput => LinkError::InflatesTooFar { megabytes: MOST_INFLATED_BYTES >> 20 },
        TINFLStatus::FailedCannotMakeProgress | TINFLStatus::NeedsMoreInput => LinkError::Cut,
        _ => LinkError::Damaged,
    })
}

fn parse<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Result<T, LinkError> {
    serde_json::from_slice(json).map_err(|error| LinkError::Content { cause: error.to_string() })
}

fn read_format_1(json: &[u8]) -> Result<Contents, LinkError> {
    #[derive(Deserialize)]
    struct Shared<State> {
        input: Input,
        #[serde(default)]
        state: State,
    }
    let Shared::<ViewState> { input, state } = parse(json)?;
    let other = parse::<Shared<released::State>>(json)?.state.compare.other;
    Ok(released::contents(input, state, other))
}

fn read_format_2(json: &[u8]) -> Result<Contents, LinkError> {
    let mut contents: Contents = parse(json)?;
    let mut paths: FxHashSet<&str> =
        contents.documents.iter().map(|document| document.path.as_str()).collect();
    let is_whole = paths.len() == contents.documents.len()
        && contents.sources.iter().all(|source| !paths.contains(source.path.as_str()))
        && contents.builds.is_sorted_by(|earlier, later| earlier.id < later.id)
        && contents.builds.iter().all(|build| paths.remove(build.path.as_str()));
    if !is_whole {
        return Err(LinkError::BuildsAndDocuments);
    }
    if contents.shown().is_none() {
        contents.state.build = contents.builds.first().map(|build| build.id).unwrap_or_default();
    }
    Ok(contents)
}

impl Answers<MakeLink> for Codec<'_> {
    fn answer(&mut self, MakeLink { mut contents, whole, left_out }: MakeLink) -> Result<Link, Error> {
        // Trimming seldom takes away more than half.
        let bytes: u64 = (0..contents.documents.len()).map(|file| self.0.size(file)).sum();
        if bytes > 4 * MOST_INFLATED_BYTES as u64 {
            return Err(TOO_LARGE.into());
        }
        for (file, document) in contents.documents.iter_mut().chain(&mut contents.sources).enumerate() {
            if let Input::Text(text) = &mut document.input {
                *text = attached_text(self.0, file)?;
            }
        }
        Ok(encode(*contents, whole, &|path| left_out.iter().all(|own| own != path))?)
    }
}

impl Answers<ReadLink> for Codec<'_> {
    fn answer(&mut self, _: ReadLink) -> Result<Contents, Error> {
        Ok(decode(&attached_text(self.0, 0)?)?)
    }
}
