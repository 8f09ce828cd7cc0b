use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::base::Result;
use crate::formats::{Source, bytes, limits};

/// Bytes as UTF-8 text. A byte-order mark names another encoding; undecodable bytes become U+FFFD.
pub fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(bytes)
}

/// One line of text, without its ending.
#[derive(Clone, Debug, Default)]
pub struct Line {
    /// Its text.
    pub text: String,
    /// Its number in the file, from 1.
    pub number: u64,
    /// Whether the file stops without ending it.
    pub is_unfinished: bool,
}

/// The lines of a file, whether they end in LF, CRLF or CR, without blank ones and Markdown's code fences.
pub struct Lines<'a> {
    reader: BufReader<Box<dyn Read + 'a>>,
    ahead: VecDeque<Line>,
    count: u64,
    is_after_return: bool,
}

impl<'a> Lines<'a> {
    /// Starts at the top of a plain or gzipped file.
    pub fn open(source: &'a dyn Source) -> Result<Self> {
        let text: Box<dyn Read> = Box::new(decoded(bytes::open(source)?));
        let reader = BufReader::with_capacity(1 << 16, text);
        Ok(Self { reader, ahead: VecDeque::new(), count: 0, is_after_return: false })
    }

    /// Refills `line` with the next one; false at the end of the file.
    pub fn read(&mut self, line: &mut Line) -> Result<bool> {
        match self.ahead.pop_front() {
            Some(next) => *line = next,
            None => return self.fetch(line),
        }
        Ok(true)
    }

    /// The line that follows `skipped` others, without consuming any.
    pub fn peek(&mut self, skipped: usize) -> Result<Option<&Line>> {
        while self.ahead.len() <= skipped {
            let mut line = Line::default();
            if !self.fetch(&mut line)? {
                break;
            }
            self.ahead.push_back(line);
        }
        Ok(self.ahead.get(skipped))
    }

    fn fetch(&mut self, line: &mut Line) -> Result<bool> {
        let before = self.count;
        loop {
            let mut bytes = std::mem::take(&mut line.text).into_bytes();
            line.is_unfinished = !self.read_to_line_end(&mut bytes)?;
            line.text = String::from_utf8(bytes).map_err(bytes::damaged)?;
            self.count += 1;
            line.number = self.count;
            // Old DOS tools end a file with Ctrl-Z.
            let is_blank = line.text.chars().all(|character| character.is_whitespace() || character == '\x1a');
            if !is_blank && !line.text.starts_with("```") {
                return Ok(true);
            } else if line.is_unfinished {
                return Ok(false);
            }
            limits::EMPTY_LINES.check(self.count - before)?;
        }
    }

    /// Whether a line ending was found before the end of the file.
    fn read_to_line_end(&mut self, line: &mut Vec<u8>) -> Result<bool> {
        line.clear();
        loop {
            let buffer = self.reader.fill_buf().map_err(bytes::problem)?;
            let Some(&first) = buffer.first() else { return Ok(false) };
            if std::mem::take(&mut self.is_after_return) && first == b'\n' {
                self.reader.consume(1);
                continue;
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            let taken = end.unwrap_or(buffer.len());
            line.extend_from_slice(&buffer[..taken]);
            limits::LINE_BYTES.check(line.len() as u64)?;
            self.is_after_return = buffer.get(taken) == Some(&b'\r');
            self.reader.consume(taken + usize::from(end.is_some()));
            if end.is_some() {
                return Ok(true);
            }
        }
    }
}
