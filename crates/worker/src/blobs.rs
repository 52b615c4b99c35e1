//! The browser's blobs as the engine's files. `web/glue/worker.ts` holds those of the present request.

use std::io::{self, Read};

use lanescope_engine::files::{Attachments, Files};
use wasm_bindgen::prelude::*;

const CHUNK_BYTES: u64 = 16 << 20;

#[wasm_bindgen(js_namespace = lanescopeGlue)]
extern "C" {
    #[wasm_bindgen(js_name = fileSize)]
    fn file_size(file: usize) -> f64;
    #[wasm_bindgen(catch, js_name = readFile)]
    fn read_file(file: usize, offset: f64, buffer: &mut [u8]) -> Result<usize, js_sys::Error>;
    /// The last chunk of a file is empty.
    #[wasm_bindgen(js_name = attachChunk)]
    fn attach_chunk(bytes: &[u8]);
}

pub struct Blobs;

impl Files for Blobs {
    fn size(&self, file: usize) -> u64 {
        file_size(file) as u64
    }

    fn read_at(&self, file: usize, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        read_file(file, offset as f64, buffer)
            .map_err(|error| io::Error::other(String::from(error.message())))
    }
}

impl Attachments for Blobs {
    fn attach(&self, content: &mut dyn Read) -> io::Result<()> {
        let mut chunk = Vec::new();
        loop {
            chunk.clear();
            content.take(CHUNK_BYTES).read_to_end(&mut chunk)?;
            attach_chunk(&chunk);
            if chunk.is_empty() {
                return Ok(());
            }
        }
    }
}
