//! Where a file's bytes are: on disk, in memory for a pipe, or in a temporary file for an archive's member.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use lanescope_engine::files::{Attachments, Files};

#[derive(Clone)]
pub enum Stored {
    OnDisk { path: PathBuf, size: u64 },
    InMemory(Arc<Vec<u8>>),
    Unpacked { spool: Arc<Mutex<File>>, start: u64, size: u64 },
}

/// A list of one file.
impl Files for Stored {
    fn size(&self, _: usize) -> u64 {
        match self {
            Self::OnDisk { size, .. } | Self::Unpacked { size, .. } => *size,
            Self::InMemory(bytes) => bytes.len() as u64,
        }
    }

    fn read_at(&self, _: usize, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.size(0).saturating_sub(offset).min(buffer.len() as u64) as usize;
        let buffer = &mut buffer[..length];
        let mut read = |mut file: &File, offset| {
            file.seek(SeekFrom::Start(offset))?;
            file.read_exact(buffer)
        };
        match self {
            Self::OnDisk { path, .. } => read(&File::open(path)?, offset)?,
            Self::Unpacked { spool, start, .. } => read(&lock(spool), start + offset)?,
            Self::InMemory(bytes) => bytes.get(offset as usize..).unwrap_or_default().read_exact(buffer)?,
        }
        Ok(length)
    }
}

impl Stored {
    /// Without a copy, if it is in memory and no one else holds it.
    pub fn into_bytes(self) -> io::Result<Vec<u8>> {
        match self {
            Self::InMemory(bytes) => Ok(Arc::unwrap_or_clone(bytes)),
            Self::OnDisk { path, .. } => std::fs::read(path),
            Self::Unpacked { size, .. } => {
                let mut bytes = vec![0; size as usize];
                self.read_at(0, 0, &mut bytes).map(|_| bytes)
            }
        }
    }
}

fn lock(spool: &Mutex<File>) -> std::sync::MutexGuard<'_, File> {
    spool.lock().expect("a panic ends the process")
}

/// Takes the members of an archive into one temporary file, which has no name and so is never left behind.
pub struct Spool {
    archive: Stored,
    file: Arc<Mutex<File>>,
    members: RefCell<Vec<Stored>>,
}

impl Spool {
    pub fn new(archive: Stored) -> io::Result<Self> {
        Ok(Self { archive, file: Arc::new(Mutex::new(tempfile::tempfile()?)), members: RefCell::default() })
    }

    pub fn into_members(self) -> Vec<Stored> {
        self.members.into_inner()
    }
}

impl Files for Spool {
    fn size(&self, file: usize) -> u64 {
        self.archive.size(file)
    }

    fn read_at(&self, file: usize, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.archive.read_at(file, offset, buffer)
    }
}

impl Attachments for Spool {
    fn attach(&self, content: &mut dyn Read) -> io::Result<()> {
        let mut file = lock(&self.file);
        let start = file.seek(SeekFrom::End(0))?;
        let size = io::copy(content, &mut *file)?;
        self.members.borrow_mut().push(Stored::Unpacked { spool: self.file.clone(), start, size });
        Ok(())
    }
}
