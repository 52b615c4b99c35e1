//! From files to builds: what each file is, what archives hold, and which files belong together.

mod archive;
mod catalogue;
mod labels;
mod paths;
pub(crate) mod traits;
mod triton_ir;
mod triton_json;
mod triton_names;

use std::hash::BuildHasher;
use std::io;

use lanescope_import::{HEAD_BYTES, glimpse_functions, is_compiled, refusal, size_refusal};
use lanescope_protocol::workspace::{Assemble, Catalogue, Inspect, Inspected, Kind, StatedLaunch, Unpack};
use lanescope_protocol::{Answers, Error};
use rustc_hash::FxBuildHasher;

pub use archive::unpack;
pub use catalogue::{Fate, assemble, builds, fates, no_build, passed_over};
pub use lanescope_import::{is_named_as_code, is_named_as_source, recognise};

use crate::files::Files;
use crate::{Codec, Session};

/// Reads the start of one file, once.
pub fn inspect(files: &dyn Files, file: usize, path: String) -> Inspected {
    let size = files.size(file);
    let mut head = vec![0; size.min(HEAD_BYTES as u64) as usize];
    match files.read_at(file, 0, &mut head) {
        Ok(length) => inspect_head(path, &head[..length], size),
        Err(error) => unreadable(path, &error),
    }
}

/// Stands for a file or folder that cannot be read.
pub fn unreadable(path: String, error: &io::Error) -> Inspected {
    let refusal = Some(Error::Unreadable { path: path.clone(), cause: error.to_string() });
    Inspected { refusal, ..blank(path, Kind::Other, 0) }
}

fn blank(path: String, kind: Kind, size: u64) -> Inspected {
    let (launch, traits, functions) = (StatedLaunch::default(), Vec::new(), Vec::new());
    Inspected {
        path,
        kind,
        size,
        refusal: None,
        is_compiled: false,
        is_compressed_code: false,
        launch,
        traits,
        variables: Vec::new(),
        functions,
    }
}

fn inspect_head(path: String, head: &[u8], size: u64) -> Inspected {
    let kind = recognise(&path, head, size);
    let inner = path.rsplit_once('.').map_or("", |(inner, _)| inner);
    let by_size = || size_refusal(size).filter(|_| kind != Kind::PassLog);
    let mut file = Inspected {
        refusal: refusal(kind, head).or_else(by_size).map(|reason| Error::Refused { reason }),
        is_compiled: kind == Kind::Binary && is_compiled(head),
        is_compressed_code: matches!(kind, Kind::Gzip | Kind::Xz)
            && (is_named_as_code(&path) || is_named_as_code(inner)),
        ..blank(path, kind, size)
    };
    let text = || String::from_utf8_lossy(head);
    match kind {
        Kind::LaunchSettings => (file.launch, file.traits) = triton_json::read(&text()).unwrap_or_default(),
        Kind::TritonIr if file.path.ends_with(".ttir") => {
            (file.traits, file.variables) = (triton_ir::read(&text()), triton_names::read(&text()))
        }
        Kind::Mir | Kind::Assembly | Kind::Report => {
            file.functions = glimpse_functions(&text()).map(|name| FxBuildHasher.hash_one(name)).collect();
        }
        _ => {}
    }
    file
}

impl Answers<Inspect> for Session {
    fn answer(&mut self, Inspect { paths }: Inspect) -> Result<Vec<Inspected>, Error> {
        Ok(paths
            .into_iter()
            .enumerate()
            .map(|(file, path)| inspect(&*self.attachments, file, path))
            .collect())
    }
}

impl Answers<Unpack> for Codec<'_> {
    fn answer(&mut self, Unpack { path, kind }: Unpack) -> Result<Vec<String>, Error> {
        unpack(self.0, &path, kind)
    }
}

impl Answers<Assemble> for Session {
    fn answer(&mut self, Assemble { files }: Assemble) -> Result<Catalogue, Error> {
        assemble(&files)
    }
}
