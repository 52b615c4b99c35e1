//! The engine's only way to files. The command line has them on disk, and the worker as the browser's blobs.

use std::io::{self, Read, Seek, SeekFrom};

use lanescope_protocol::Error;

/// Files by their position in a list.
pub trait Files {
    fn size(&self, file: usize) -> u64;

    /// Reads fewer bytes than `buffer` holds only at the file's end.
    fn read_at(&self, file: usize, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;

    /// In one read: each costs the browser a round trip.
    fn text(&self, file: usize) -> io::Result<String> {
        let mut bytes = vec![0; self.size(file) as usize];
        self.read_at(file, 0, &mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// The files that came with a request, and those that go back with its answer.
pub trait Attachments: Files {
    /// Adds a file to the answer.
    fn attach(&self, content: &mut dyn Read) -> io::Result<()>;
}

/// One of the request's files.
pub(crate) fn attached_text(files: &dyn Attachments, file: usize) -> Result<String, Error> {
    files.text(file).map_err(|error| Error::Unreadable { path: "The file".into(), cause: error.to_string() })
}

/// One file, for what reads a stream.
pub struct FileReader<'a> {
    files: &'a dyn Files,
    file: usize,
    offset: u64,
}

impl<'a> FileReader<'a> {
    pub fn new(files: &'a dyn Files, file: usize) -> Self {
        Self { files, file, offset: 0 }
    }
}

impl Read for FileReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.files.read_at(self.file, self.offset, buffer)?;
        self.offset += length as u64;
        Ok(length)
    }
}

impl Seek for FileReader<'_> {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        let offset = match place {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(step) => self.offset.checked_add_signed(step),
            SeekFrom::End(step) => self.files.size(self.file).checked_add_signed(step),
        };
        self.offset = offset.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.offset)
    }
}

/// Files in memory. What is attached is added to the list.
#[derive(Clone, Default)]
pub struct MemoryFiles(pub std::rc::Rc<std::cell::RefCell<Vec<Vec<u8>>>>);

impl Files for MemoryFiles {
    fn size(&self, file: usize) -> u64 {
        self.0.borrow()[file].len() as u64
    }

    fn read_at(&self, file: usize, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.borrow()[file].get(offset as usize..).unwrap_or_default().read(buffer)
    }
}

impl Attachments for MemoryFiles {
    fn attach(&self, content: &mut dyn Read) -> io::Result<()> {
        let mut bytes = Vec::new();
        content.read_to_end(&mut bytes)?;
        self.0.borrow_mut().push(bytes);
        Ok(())
    }
}

impl Default for Box<dyn Attachments> {
    fn default() -> Self {
        Box::new(MemoryFiles::default())
    }
}
