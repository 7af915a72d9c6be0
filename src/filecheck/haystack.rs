//! The text that is checked.

use std::ops::Range;

use super::index::Index;
use super::query::{Match, Query};

pub struct Haystack<'a> {
    text: &'a [u8],
    index: Option<Index<'a>>,
}

impl<'a> Haystack<'a> {
    /// `text` has [`canonical_spacing`].
    pub fn new(text: &'a [u8], is_indexed: bool) -> Self {
        Self { text, index: is_indexed.then(|| Index::new(text)) }
    }

    pub fn text(&self) -> &[u8] {
        self.text
    }

    /// The first match inside `within`.
    pub fn find(&self, query: &Query, within: Range<usize>) -> Option<Match> {
        let find_in = |part| query.find(self.text, within.clone(), part);
        let Some(windows) = self.index.as_ref().and_then(|index| index.windows(&query.hir)) else {
            return find_in(within.clone());
        };
        // An earlier match may start in the window and end behind it.
        let window = windows.inside(within.clone()).find(|window| find_in(window.clone()).is_some())?;
        find_in(window.start..within.end)
    }

    pub fn line_breaks(&self, within: Range<usize>) -> usize {
        self.text[within].iter().filter(|&&byte| byte == b'\n').count()
    }

    /// The number and the text of the line that holds `offset`.
    pub fn describe_line(&self, offset: usize) -> String {
        let start = self.text[..offset].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let line = self.text[start..].split(|&byte| byte == b'\n').next().unwrap_or_default();
        format!("line {}: {}", 1 + self.line_breaks(0..offset), String::from_utf8_lossy(line).trim())
    }
}

/// Turns each run of spaces and tabs into one space, and CRLF into LF.
pub fn canonical_spacing(text: &[u8]) -> Vec<u8> {
    let mut canonical = Vec::with_capacity(text.len());
    for (offset, &byte) in text.iter().enumerate() {
        match byte {
            b' ' | b'\t' if canonical.last() == Some(&b' ') => {}
            b'\t' => canonical.push(b' '),
            b'\r' if text.get(offset + 1) == Some(&b'\n') => {}
            _ => canonical.push(byte),
        }
    }
    canonical
}
