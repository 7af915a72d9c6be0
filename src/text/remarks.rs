//! Comments and blank lines, which lie in the gaps between tokens, and the header among them.

use std::ops::Range;

use crate::base::Place;
use crate::listing::{Comment, Comments};
use crate::spec::Version;
use crate::syntax::Span;

/// The version that the first `; Version: 1.N` before any instruction names, and where that stands.
pub fn declared_version(text: &[u8]) -> Option<(Version, Range<usize>)> {
    lines(&text[..crate::syntax::first_token(text)]).find_map(|(start, line)| {
        let (version, _) = version_in(&plain(&comment_in(line)?))?;
        Some((version, start..start + line.len()))
    })
}

/// The version that a comment starts by naming, and the rest of the comment.
fn version_in(comment: &str) -> Option<(Version, &str)> {
    let (minor, rest) = comment.strip_prefix("; Version: 1.")?.split_at_checked(1)?;
    let version = Version::from_minor(minor.parse().ok()?)?;
    (!rest.starts_with(|next: char| next.is_ascii_digit())).then_some((version, rest))
}

/// Each line without its LF, and its offset.
fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    text.split(|&byte| byte == b'\n')
        .scan(0, |next, line| Some((std::mem::replace(next, *next + line.len() + 1), line)))
}

/// Hands the comments to the instructions, which it must be shown in order.
pub struct Collector<'t> {
    text: &'t [u8],
    comments: Comments,
    /// The last instruction, and the end of its last token.
    previous: Option<(Place, usize)>,
}

impl<'t> Collector<'t> {
    pub fn new(text: &'t [u8]) -> Self {
        Self { text, comments: Comments::default(), previous: None }
    }

    /// Takes the comments before the instruction made of `tokens`, and moves those inside it above it.
    pub fn instruction(&mut self, place: Place, tokens: impl Iterator<Item = Span>) {
        let mut above = self.lines_up_to(place.offset());
        let mut end = place.offset();
        for token in tokens {
            let gap = &self.text[end..token.start as usize];
            if gap.len() > 1 && gap.contains(&b';') {
                above.extend(lines(gap).filter_map(|(_, line)| comment_in(line)));
            }
            end = token.end as usize;
        }
        if self.previous.is_none() {
            self.open_with(above);
        } else if !above.is_empty() {
            self.comments.by_place.entry(place).or_default().above = above;
        }
        self.previous = Some((place, end));
    }

    pub fn finish(mut self) -> Comments {
        let mut rest = self.lines_up_to(self.text.len());
        rest.pop_if(|line| line.is_empty());
        if self.previous.is_none() {
            self.open_with(rest);
            self.comments.opening.pop_if(|line| line.is_empty());
        } else {
            self.comments.closing = rest;
        }
        self.comments
    }

    fn open_with(&mut self, mut lines: Vec<Comment>) {
        lines.retain(|line| !is_header(&plain(line)));
        lines.dedup_by(|line, before| line.is_empty() && before.is_empty());
        self.comments.opening = lines;
    }

    /// The whole lines between the last instruction and `end`. A comment on that instruction's line goes to it.
    fn lines_up_to(&mut self, end: usize) -> Vec<Comment> {
        let gap = &self.text[self.previous.map_or(0, |(_, end)| end)..end];
        let mut found = Vec::new();
        if is_plain_line_break(gap) && self.previous.is_some() {
            return found;
        }
        for (start, line) in lines(gap) {
            match (comment_in(line), self.previous.filter(|_| start == 0)) {
                (Some(comment), Some((place, _))) => {
                    self.comments.by_place.entry(place).or_default().beside = Some(comment)
                }
                (Some(comment), None) => found.push(comment),
                (None, None) if start + line.len() < gap.len() && !found.last().is_some_and(Comment::is_empty) => {
                    found.push(Comment::new());
                }
                (None, _) => {}
            }
        }
        found
    }
}

fn is_plain_line_break(gap: &[u8]) -> bool {
    matches!(gap, [b'\n', indent @ ..] | [b'\r', b'\n', indent @ ..] if indent.iter().all(|&byte| byte == b' '))
}

fn comment_in(line: &[u8]) -> Option<Comment> {
    Some(line[line.iter().position(|&byte| byte == b';')?..].trim_ascii_end().to_vec())
}

/// A comment as it is compared with a header's lines, which may have been pasted with no-break spaces.
fn plain(comment: &[u8]) -> String {
    let mut text = String::new();
    for chunk in comment.utf8_chunks() {
        text += &chunk.valid().replace('\u{a0}', " ");
        text.extend(chunk.invalid().iter().map(|&byte| if byte == 0xa0 { ' ' } else { char::REPLACEMENT_CHARACTER }));
    }
    text.trim_end().to_owned()
}

/// Whether a disassembler wrote the line. The printer writes its own header.
fn is_header(line: &str) -> bool {
    let is_number_after = |prefix| line.strip_prefix(prefix).is_some_and(|rest: &str| rest.parse::<u32>().is_ok());
    line == "; SPIR-V"
        || line.starts_with("; Generator: ")
        || ["; Bound: ", "; Schema: "].into_iter().any(is_number_after)
        || version_in(line).is_some_and(|(_, rest)| rest.is_empty())
}
