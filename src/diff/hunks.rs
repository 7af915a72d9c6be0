//! The difference between two texts, as unified hunks.

use std::fmt::Write;

use similar::{DiffOp, DiffTag, group_diff_ops};

use super::myers;
use crate::source::{Color, printable};

const BOLD: &str = "\x1b[1m";
const RED: &str = "\x1b[31m";
const GREEN: &str = "\x1b[32m";
const CYAN: &str = "\x1b[36m";
const REVERSE: &str = "\x1b[7m";
const NO_REVERSE: &str = "\x1b[27m";
const RESET: &str = "\x1b[0m";

/// One side of a comparison.
#[derive(Clone, Debug, Default)]
pub struct Text {
    bytes: Vec<u8>,
    sections: Vec<Section>,
}

/// From the offset `start` on, lines belong to this function, or to none.
#[derive(Clone, Debug)]
struct Section {
    start: usize,
    function: Option<String>,
}

/// How many lines a diff removes and adds.
#[derive(Clone, Copy, Debug)]
pub struct LineCounts {
    pub removed: usize,
    pub added: usize,
}

impl std::iter::Sum for LineCounts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        let add = |sum: Self, next: Self| Self { removed: sum.removed + next.removed, added: sum.added + next.added };
        counts.fold(Self { removed: 0, added: 0 }, add)
    }
}

impl From<Vec<u8>> for Text {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, sections: Vec::new() }
    }
}

impl Text {
    pub fn begin_section(&mut self, function: Option<&str>) {
        if function.is_some() || self.sections.last().is_some_and(|last| last.function.is_some()) {
            self.sections.push(Section { start: self.bytes.len(), function: function.map(str::to_owned) });
        }
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    pub fn push(&mut self, lines: &[u8]) {
        self.bytes.extend_from_slice(lines);
    }

    fn lines(&self) -> Vec<&[u8]> {
        self.bytes.split_inclusive(|&byte| byte == b'\n').collect()
    }

    /// `line` is one of [`Text::lines`].
    fn function_of(&self, line: &[u8]) -> Option<&str> {
        let offset = self.bytes.element_offset(line.first()?)?;
        self.sections[..self.sections.partition_point(|section| section.start <= offset)].last()?.function.as_deref()
    }
}

/// The default is that of two modules that are the same.
#[derive(Clone, Debug, Default)]
pub struct Diff {
    old: Text,
    new: Text,
    hunks: Vec<Vec<DiffOp>>,
}

impl Diff {
    /// Compares two texts line by line.
    pub fn new(old: impl Into<Text>, new: impl Into<Text>, context: usize) -> Self {
        let (old, new): (Text, Text) = (old.into(), new.into());
        if old.bytes == new.bytes {
            return Self::default();
        }
        let ops = myers::edits(&old.lines(), &new.lines());
        let hunks = group_diff_ops(ops, context.min(old.bytes.len()));
        Self { old, new, hunks }
    }

    pub fn is_same(&self) -> bool {
        self.old.bytes == self.new.bytes
    }

    pub fn changed_lines(&self) -> LineCounts {
        let changes = self.hunks.iter().flatten().filter(|op| op.tag() != DiffTag::Equal);
        LineCounts {
            removed: changes.clone().map(|op| op.old_range().len()).sum(),
            added: changes.map(|op| op.new_range().len()).sum(),
        }
    }

    /// A unified diff, which is empty if there is no difference.
    pub fn render(&self, old_name: &str, new_name: &str, color: Color) -> String {
        let mut page = Page { out: String::new(), color };
        if self.is_same() {
            return page.out;
        }
        page.line(BOLD, &printable(&format!("--- {old_name}")));
        page.line(BOLD, &printable(&format!("+++ {new_name}")));
        let (old, new) = (self.old.lines(), self.new.lines());
        for hunk in &self.hunks {
            let function = hunk.iter().find_map(|op| match op.tag() {
                DiffTag::Equal => None,
                DiffTag::Insert => self.new.function_of(new[op.new_range().start]),
                DiffTag::Delete | DiffTag::Replace => self.old.function_of(old[op.old_range().start]),
            });
            let heading = function.map(|name| format!(" %{name}")).unwrap_or_default();
            page.line(CYAN, &format!("{}{heading}", header(hunk)));
            page.hunk(hunk, &old, &new);
        }
        page.out
    }

    /// The hunks alone, each under the `heading` for the indices of the lines that it changes on each side.
    pub fn render_hunks(&self, color: Color, heading: impl Fn([Vec<usize>; 2]) -> String) -> String {
        let (mut page, old, new) = (Page { out: String::new(), color }, self.old.lines(), self.new.lines());
        for hunk in &self.hunks {
            let changes = || hunk.iter().filter(|op| op.tag() != DiffTag::Equal);
            page.line(
                CYAN,
                &heading([DiffOp::old_range, DiffOp::new_range].map(|range| changes().flat_map(range).collect())),
            );
            page.hunk(hunk, &old, &new);
        }
        page.out
    }
}

/// Every line of both texts, each after its sign.
pub fn render_whole(old: &[u8], new: &[u8], color: Color) -> String {
    let [old, new] = [old, new].map(|text| text.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    let mut page = Page { out: String::new(), color };
    page.hunk(&myers::edits(&old, &new), &old, &new);
    page.out
}

struct Page {
    out: String,
    color: Color,
}

impl Page {
    fn line(&mut self, style: &str, text: &str) {
        let (style, reset) = if self.color == Color::Ansi && !style.is_empty() { (style, RESET) } else { ("", "") };
        let _ = writeln!(self.out, "{style}{text}{reset}");
    }

    fn hunk(&mut self, hunk: &[DiffOp], old: &[&[u8]], new: &[&[u8]]) {
        for op in hunk {
            let (removed, added) = (&old[op.old_range()], &new[op.new_range()]);
            if op.tag() == DiffTag::Equal {
                self.lines("", ' ', removed, &[]);
            } else {
                self.lines(RED, '-', removed, added);
                self.lines(GREEN, '+', added, removed);
            }
        }
    }

    /// `others` are the lines that take the place of these.
    fn lines(&mut self, style: &str, sign: char, lines: &[&[u8]], others: &[&[u8]]) {
        for (at, line) in lines.iter().enumerate() {
            let text = shown(line);
            let highlighted = (self.color == Color::Ansi).then(|| highlight(&text, at, others)).flatten();
            self.line(style, &format!("{sign}{}", highlighted.unwrap_or(text)));
            if !line.ends_with(b"\n") {
                self.line("", "\\ No newline at end of file");
            }
        }
    }
}

/// A line without its LF. A byte that is not UTF-8 is spelt out, as it may be the very difference.
fn shown(line: &[u8]) -> String {
    let chunks = line.strip_suffix(b"\n").unwrap_or(line).utf8_chunks();
    chunks.map(|chunk| format!("{}{}", printable(chunk.valid()), chunk.invalid().escape_ascii())).collect()
}

/// `@@ -START,COUNT +START,COUNT @@`. Lines count from 1, and an empty range names the line before it.
fn header(hunk: &[DiffOp]) -> String {
    let [old, new] = [DiffOp::old_range, DiffOp::new_range].map(|range| {
        let start = hunk.first().map_or(0, |op| range(op).start);
        match hunk.last().map_or(0, |op| range(op).end - start) {
            0 => format!("{start},0"),
            1 => format!("{}", start + 1),
            count => format!("{},{count}", start + 1),
        }
    });
    format!("@@ -{old} +{new} @@")
}

/// Marks the words of the line at index `at` that its most similar counterpart lacks, if one is similar enough.
fn highlight(text: &str, at: usize, others: &[&[u8]]) -> Option<String> {
    const NEARBY: usize = 8;
    let words: Vec<&str> = text.split_whitespace().collect();
    let last = others.len().min(at + NEARBY);
    let kept_by = |other: &&[u8]| {
        let other = shown(other);
        let ops = myers::edits(&words, &other.split_whitespace().collect::<Vec<_>>());
        ops.iter().filter(|op| op.tag() == DiffTag::Equal).flat_map(DiffOp::old_range).collect::<Vec<_>>()
    };
    let kept = others[last.saturating_sub(2 * NEARBY)..last].iter().map(kept_by).max_by_key(Vec::len)?;
    if 2 * kept.len() < words.len() {
        return None;
    }
    let (mut out, mut rest) = (String::new(), text);
    for (index, word) in words.iter().enumerate() {
        let (space, after) = rest.split_once(word)?;
        let (on, off) = if kept.binary_search(&index).is_ok() { ("", "") } else { (REVERSE, NO_REVERSE) };
        out.extend([space, on, word, off]);
        rest = after;
    }
    Some(out + rest)
}
