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
        Ok(Box::new(io::BufReader::with_capacity(
            FIRST_SLICE as usize,
            BlobReader { blob: &self.blob, fetched: 0.0, unread: Uint8Array::default() },
        )))
    }
}

struct BlobReader<'a> {
    blob: &'a Blob,
    fetched: f64,
    /// What is left of the latest slice.
    unread: Uint8Array,
}

impl Read for BlobReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.length() == 0 && self.fetched < self.blob.size() {
            let end = self.blob.size().min(self.fetched + (16.0 * self.fetched).clamp(FIRST_SLICE, LARGEST_SLICE));
            let bytes = self
                .blob
                .slice_with_f64_and_f64(self.fetched, end)
                .and_then(|slice| FileReaderSync::new()?.read_as_array_buffer(&slice));
            let bytes = bytes.map_err(|_| io::Error::other("it was moved or changed after it was added"))?;
            (self.unread, self.fetched) = (Uint8Array::new(&bytes), end);
        }
        let count = self.unread.length().min(buffer.len() as u32);
        self.unread.subarray(0, count).copy_to(&mut buffer[..count as usize]);
        self.unread = self.unread.subarray(count, self.unread.length());
        Ok(count as usize)
    }
}
