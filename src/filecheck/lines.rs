//! Finding the check lines in a text.

use std::ops::Range;

use crate::base::Diagnostic;

/// The prefix that needs no declaring.
pub const DEFAULT_PREFIX: &str = "CHECK";

/// A check line as it is written.
#[derive(Clone, Debug)]
pub struct CheckLine {
    pub prefix: String,
    /// All between the prefix and the colon, such as `-NEXT{LITERAL}`.
    pub suffix: String,
    pub pattern: String,
    /// The line's number in its file, from 1.
    pub number: usize,
    pub span: Range<usize>,
}

/// A line of a file, or the part of it that is a comment.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a [u8],
    pub offset: usize,
    pub number: usize,
}

/// The lines within `parts` of a file, which are in order.
pub fn lines(file: &[u8], parts: impl IntoIterator<Item = Range<usize>>) -> Vec<Line<'_>> {
    let (mut lines, mut counted, mut number) = (Vec::new(), 0, 1);
    for part in parts {
        let mut offset = part.start;
        for text in file[part].split(|byte| b"\r\n".contains(byte)) {
            number += file[counted..offset].iter().filter(|&&byte| byte == b'\n').count();
            lines.push(Line { text, offset, number });
            (counted, offset) = (offset, offset + text.len() + 1);
        }
    }
    lines
}

impl Line<'_> {
    /// From `start` in the line to its end, as offsets in the file.
    pub fn span_from(self, start: usize) -> Range<usize> {
        self.offset + start..self.offset + self.text.len()
    }

    /// Where its first check or `COM:` starts.
    pub fn first_mark(self, prefixes: &[&str]) -> Option<usize> {
        let starts_word = |&at: &usize| at == 0 || !is_word_byte(self.text[at - 1]);
        let is_mark = |text: &[u8]| text.starts_with(b"COM:") || directive(text, prefixes).is_some();
        (0..self.text.len()).filter(starts_word).find(|&at| is_mark(&self.text[at..]))
    }

    /// Its check, unless it has none or that is commented out. A near miss is an error or a check of an unknown kind,
    /// since it would otherwise be a check that cannot fail.
    pub fn check(self, prefixes: &[&str]) -> Result<Option<CheckLine>, Diagnostic> {
        let Some(start) = self.first_mark(prefixes) else { return Ok(None) };
        let Some((prefix, suffix, rest)) = directive(&self.text[start..], prefixes) else { return Ok(None) };
        let span = self.span_from(start);
        let Some(pattern) = rest.strip_prefix(b":") else {
            return Err(Diagnostic::error("this check line lacks its colon").spanning(span));
        };
        let [suffix, pattern] = [suffix, pattern].map(|part| String::from_utf8_lossy(part).into_owned());
        Ok(Some(CheckLine { prefix: prefix.into(), suffix, pattern, number: self.number, span }))
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-".contains(&byte)
}

/// The prefix and the suffix that `text` starts with, and the rest, which is a colon or looks like a pattern.
fn directive<'t, 'p>(text: &'t [u8], prefixes: &[&'p str]) -> Option<(&'p str, &'t [u8], &'t [u8])> {
    const KINDS: [&str; 7] = ["NEXT", "SAME", "EMPTY", "NOT", "DAG", "LABEL", "COUNT"];
    let word = &text[..text.iter().take_while(|&&byte| is_word_byte(byte)).count()];
    let fits = |prefix: &&&str| match word.strip_prefix(prefix.as_bytes()) {
        Some([] | [b'-', ..]) => true,
        Some([b'_', kind @ ..]) => KINDS.iter().any(|known| kind.starts_with(known.as_bytes())),
        _ => false,
    };
    let prefix = *prefixes.iter().filter(fits).max_by_key(|prefix| prefix.len())?;
    let mut after = &text[word.len()..];
    if after.starts_with(b"{") {
        after = after[after.iter().position(|byte| b":}".contains(byte))?..].strip_prefix(b"}")?;
    }
    let rest = after.trim_ascii_start();
    let is_directive = match rest {
        [b':', ..] => true,
        [b'O', b'p', b'A'..=b'Z', ..] | [b'%', ..] | [b'[', b'[', ..] | [b'{', b'{', ..] => rest.len() < after.len(),
        _ => false,
    };
    is_directive.then(|| (prefix, &text[prefix.len()..text.len() - rest.len()], rest))
}
