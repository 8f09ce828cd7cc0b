use std::io::{self, Read};
use std::sync::Arc;

/// A file on disk, in the browser or in memory.
pub trait Source {
    /// Its name, with any folders that the user's choice included, separated by `/`.
    fn name(&self) -> &str;
    /// Its length in bytes, as stored.
    fn size(&self) -> u64;
    /// Reads it from the start; may be called again.
    fn open(&self) -> io::Result<Box<dyn Read + '_>>;
}

/// A file held in memory.
#[derive(Clone, Debug)]
pub struct MemorySource {
    /// Its name.
    pub name: String,
    /// Its content.
    pub bytes: Arc<[u8]>,
}

impl MemorySource {
    /// A file with this name and content.
    pub fn new(name: impl Into<String>, bytes: impl AsRef<[u8]>) -> Self {
        Self { name: name.into(), bytes: bytes.as_ref().into() }
    }
}

impl Source for MemorySource {
    fn name(&self) -> &str {
        &self.name
    }

    fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    fn open(&self) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(&*self.bytes))
    }
}
