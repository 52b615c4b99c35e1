//! Takes one layer off gzip, xz, tar or zip.

use std::io::{self, BufReader, ErrorKind, Read};

use lanescope_protocol::workspace::{Kind, MOST_FILES, MOST_INFLATED_BYTES};
use lanescope_protocol::{ArchiveError, Error};
use zip::result::ZipError;

use crate::files::{Attachments, FileReader};

/// Each read from a browser's blob is slow, however short.
const BUFFER_BYTES: usize = 1 << 18;
const TAR_BLOCK: u64 = 512;

/// Attaches each member of file 0, and returns their paths.
pub fn unpack(files: &dyn Attachments, path: &str, kind: Kind) -> Result<Vec<String>, Error> {
    let mut members = Members { files, base: without_ending(path, kind), paths: Vec::new(), bytes: 0 };
    let reader = BufReader::with_capacity(BUFFER_BYTES, FileReader::new(files, 0));
    let done = match kind {
        Kind::Gzip => members.add_stream(&mut flate2::bufread::MultiGzDecoder::new(reader)),
        Kind::Xz => members.add_stream(&mut lzma_rust2::XzReader::new(reader, true)),
        Kind::Tar => members.add_tar(reader),
        Kind::Zip => members.add_zip(reader),
        _ => Err(ArchiveError::NotAnArchive),
    };
    done.map(|()| members.paths).map_err(|cause| Error::Archive { path: path.into(), cause })
}

fn without_ending(path: &str, kind: Kind) -> &str {
    let endings: &[&str] = match kind {
        Kind::Gzip => &["gz", "tgz"],
        Kind::Xz => &["xz", "txz"],
        _ => &["tar", "zip"],
    };
    match path.rsplit_once('.') {
        Some((rest, ending)) if endings.iter().any(|known| ending.eq_ignore_ascii_case(known)) => rest,
        _ => path,
    }
}

struct Members<'a> {
    files: &'a dyn Attachments,
    base: &'a str,
    paths: Vec<String>,
    bytes: u64,
}

impl Members<'_> {
    fn add_stream(&mut self, content: &mut dyn Read) -> Result<(), ArchiveError> {
        self.add(self.base.into(), content).map(drop)
    }

    /// Returns its size.
    fn add(&mut self, path: String, content: &mut dyn Read) -> Result<u64, ArchiveError> {
        if self.paths.len() == MOST_FILES {
            return Err(ArchiveError::TooManyFiles);
        }
        let room = MOST_INFLATED_BYTES - self.bytes + 1;
        let mut limited = content.take(room);
        self.files.attach(&mut limited).map_err(cause)?;
        if limited.limit() == 0 {
            return Err(ArchiveError::TooLarge);
        }
        let size = room - limited.limit();
        self.bytes += size;
        self.paths.push(path);
        Ok(size)
    }

    /// `None` for what macOS adds. No member's path leads out of the archive.
    fn path_of(&self, name: &str) -> Option<String> {
        let mut path = self.base.to_owned();
        for part in name.split(['/', '\\']).filter(|part| !["", ".", ".."].contains(part)) {
            if part == "__MACOSX" || part.starts_with("._") {
                return None;
            }
            path = path + "/" + part;
        }
        Some(path)
    }

    fn add_tar(&mut self, reader: impl Read) -> Result<(), ArchiveError> {
        let whole = self.files.size(0);
        let mut archive = tar::Archive::new(reader);
        for entry in archive.entries().map_err(cause)? {
            let mut entry = entry.map_err(cause)?;
            // An archive ends in empty blocks, so a whole one has room for a header after each member.
            let blocks = entry.header().entry_size().map_err(cause)?.div_ceil(TAR_BLOCK);
            if entry.raw_file_position() / TAR_BLOCK + blocks >= whole / TAR_BLOCK {
                return Err(ArchiveError::Cut);
            }
            let kind = entry.header().entry_type();
            let path = self.path_of(&String::from_utf8_lossy(&entry.path_bytes()));
            if let Some(path) =
                path.filter(|_| kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse())
            {
                if entry.size() > MOST_INFLATED_BYTES - self.bytes {
                    return Err(ArchiveError::TooLarge);
                }
                self.add(path, &mut entry)?;
            }
        }
        Ok(())
    }

    fn add_zip(&mut self, reader: BufReader<FileReader<'_>>) -> Result<(), ArchiveError> {
        let mut archive = zip::ZipArchive::new(reader).map_err(|error| match error {
            // The list of members comes last.
            ZipError::InvalidArchive(_) => ArchiveError::Cut,
            other => zip_cause(other),
        })?;
        if archive.len() > MOST_FILES {
            return Err(ArchiveError::TooManyFiles);
        }
        if archive.decompressed_size() > Some(MOST_INFLATED_BYTES.into()) {
            return Err(ArchiveError::TooLarge);
        }
        for index in 0..archive.len() {
            let mut member = archive.by_index(index).map_err(zip_cause)?;
            let path = self.path_of(&String::from_utf8_lossy(member.name_raw()));
            if let Some(path) = path.filter(|_| member.is_file()) {
                self.add(path, &mut member)?;
            }
        }
        Ok(())
    }
}

fn cause(error: io::Error) -> ArchiveError {
    match error.kind() {
        ErrorKind::UnexpectedEof => ArchiveError::Cut,
        _ => ArchiveError::Damaged { detail: error.to_string() },
    }
}

fn zip_cause(error: ZipError) -> ArchiveError {
    match error {
        ZipError::Io(error) => cause(error),
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => ArchiveError::Encrypted,
        other => ArchiveError::Damaged { detail: other.to_string() },
    }
}
