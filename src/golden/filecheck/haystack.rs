//! The text that is checked.
//!
//! Each `-DAG` and `-NOT` line searches the same stretch anew, which is quadratic when there are many. So the text can
//! be indexed by its runs of four bytes, and a query then reads only the lines that have its rarest run.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::query::{Match, Query};

type Gram = [u8; 4];

pub struct Haystack {
    text: Vec<u8>,
    /// The offsets of each gram, in order.
    index: Option<FxHashMap<Gram, Vec<usize>>>,
}

impl Haystack {
    pub fn new(text: &[u8]) -> Self {
        Self { text: canonical_spacing(text), index: None }
    }

    pub fn build_index(&mut self) {
        let index = self.index.insert(FxHashMap::default());
        for (offset, gram) in self.text.array_windows().enumerate() {
            index.entry(*gram).or_default().push(offset);
        }
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// The first match inside `within`.
    pub fn find(&self, query: &Query, within: Range<usize>) -> Option<Match> {
        let Some(candidates) = self.candidates(query) else { return query.find(&self.text, within) };
        let mut rest = within;
        loop {
            let next = candidates.get(candidates.partition_point(|&offset| offset < rest.start));
            let line = self.line_around(*next.filter(|&offset| rest.contains(offset))?, &rest);
            rest.start = line.end + 1;
            if let Some(found) = query.find(&self.text, line) {
                return Some(found);
            }
        }
    }

    /// Offsets such that each match lies on the line of one, if the index can tell.
    fn candidates(&self, query: &Query) -> Option<&[usize]> {
        let index = self.index.as_ref().filter(|_| !query.may_span_lines())?;
        let grams = query.literals().flat_map(<[u8]>::array_windows);
        grams.map(|gram: &Gram| index.get(gram).map_or(&[][..], Vec::as_slice)).min_by_key(|offsets| offsets.len())
    }

    /// The line that holds `offset`, as far as it lies `within`.
    fn line_around(&self, offset: usize, within: &Range<usize>) -> Range<usize> {
        let is_in_line = |byte: &&u8| **byte != b'\n';
        let before = self.text[within.start..offset].iter().rev().take_while(is_in_line).count();
        let after = self.text[offset..within.end].iter().take_while(is_in_line).count();
        offset - before..offset + after
    }

    pub fn line_breaks(&self, within: Range<usize>) -> usize {
        self.text[within].iter().filter(|&&byte| byte == b'\n').count()
    }

    /// The number and the text of the line that holds `offset`.
    pub fn describe_line(&self, offset: usize) -> String {
        let line = &self.text[self.line_around(offset, &(0..self.text.len()))];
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
