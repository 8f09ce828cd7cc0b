//! A file's bytes, unpacked and bounded.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

use super::Source;
use super::limits::{self, Limit};
use crate::base::{Problem, Result};

const GZIP_SIGNATURE: [u8; 2] = [0x1f, 0x8b];

/// The content of a file, through gzip if it is compressed.
pub fn open(source: &dyn Source) -> Result<Box<dyn Read + '_>> {
    let mut stored = source.open().map_err(problem)?;
    let start = first(&mut stored, GZIP_SIGNATURE.len())?;
    let is_gzip = start == GZIP_SIGNATURE;
    let whole = io::Cursor::new(start).chain(stored);
    let limit = limits::unpacked(source.size());
    Ok(if is_gzip { Box::new(Bounded::new(MultiGzDecoder::new(whole), limit)) } else { Box::new(whole) })
}

/// The first `count` bytes, or all if there are fewer.
pub fn first(reader: impl Read, count: usize) -> Result<Vec<u8>> {
    all(reader.take(count as u64))
}

/// Everything that is left to read.
pub fn all(reader: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    Bounded::new(reader, limits::HELD_BYTES).read_to_end(&mut bytes).map_err(problem)?;
    Ok(bytes)
}

/// A failure to read, in the user's terms.
pub fn problem(error: io::Error) -> Problem {
    let error = match error.downcast::<Problem>() {
        Ok(problem) => return problem,
        Err(error) => error,
    };
    match error.kind() {
        io::ErrorKind::UnexpectedEof => {
            Problem::refusal("The file ends too early, as an interrupted download does. Download or copy it again.")
        }
        io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => damaged(error),
        io::ErrorKind::OutOfMemory => limits::out_of_memory(),
        _ => Problem::refusal(format!("The file cannot be read: {error}.")),
    }
}

/// The refusal of a file whose packing is broken.
pub fn damaged(cause: impl std::fmt::Display) -> Problem {
    Problem::refusal(format!("The file is damaged or incomplete ({cause}). Download or copy it again."))
}

/// A reader that fails once it has given more bytes than a limit allows.
pub struct Bounded<R> {
    reader: R,
    limit: Limit,
    given: u64,
}

impl<R> Bounded<R> {
    /// Bounds a reader.
    pub fn new(reader: R, limit: Limit) -> Self {
        Self { reader, limit, given: 0 }
    }
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.given += count as u64;
        self.limit.check(self.given).map_err(io::Error::other)?;
        Ok(count)
    }
}
