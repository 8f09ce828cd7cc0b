use std::io::{self, Read};

use js_sys::Uint8Array;
use web_sys::{Blob, FileReaderSync};

use crate::formats::Source;

/// Each slice costs a round trip to the browser, so slices grow: a look at a header is cheap, and so is a long read.
const FIRST_SLICE: f64 = 65_536.0;
const LARGEST_SLICE: f64 = 8_388_608.0;

/// A dropped file, read in slices so that it is never in memory whole.
pub struct BlobSource {
    pub name: String,
    pub blob: Blob,
}

impl Source for BlobSource {
    fn name(&self) -> &str {
        &self.name
    }

    fn size(&self) -> u64 {
        self.blob.size() as u64
    }

    fn open(&self) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(BlobReader { blob: &self.blob, fetched: 0.0, slice: io::Cursor::default() }))
    }
}

struct BlobReader<'a> {
    blob: &'a Blob,
    fetched: f64,
    slice: io::Cursor<Vec<u8>>,
}

impl Read for BlobReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.slice.position() == self.slice.get_ref().len() as u64 && self.fetched < self.blob.size() {
            let end = self.blob.size().min(self.fetched + (16.0 * self.fetched).clamp(FIRST_SLICE, LARGEST_SLICE));
            let bytes = self
                .blob
                .slice_with_f64_and_f64(self.fetched, end)
                .and_then(|slice| FileReaderSync::new()?.read_as_array_buffer(&slice));
            let bytes = bytes.map_err(|_| io::Error::other("it was moved or changed after it was added"))?;
            (self.slice, self.fetched) = (io::Cursor::new(Uint8Array::new(&bytes).to_vec()), end);
        }
        self.slice.read(buffer)
    }
}
