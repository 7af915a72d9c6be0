//! Where in a text a pattern can match.
//!
//! Each `-DAG` and `-NOT` line searches the same stretch anew, which is quadratic when there are many. So the text is
//! indexed by its short runs of bytes, and a query reads only the lines around its rarest run.

use std::cell::OnceCell;
use std::ops::Range;

use regex_syntax::hir::{Class, Hir, HirKind};
use rustc_hash::FxHashMap;

const LONGEST_GRAM: usize = 4;

pub struct Index<'a> {
    text: &'a [u8],
    /// The offsets of each gram, in order. Most patterns need only those of the greatest length.
    grams: [OnceCell<FxHashMap<&'a [u8], Vec<usize>>>; LONGEST_GRAM],
    /// Where the lines start that are not blank.
    lines: Vec<usize>,
}

/// The stretches of a text that hold all matches of one pattern.
pub struct Windows<'a> {
    lines: &'a [usize],
    text_len: usize,
    /// Each match covers an offset from one of these lists.
    anchors: Vec<&'a [usize]>,
    /// How many lines that are not blank a match may go on for.
    reach: usize,
}

impl<'a> Index<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let (mut lines, mut offset) = (Vec::new(), 0);
        for line in text.split_inclusive(|&byte| byte == b'\n') {
            lines.extend((!line.iter().all(|&byte| is_blank(byte.into()))).then_some(offset));
            offset += line.len();
        }
        Self { text, grams: Default::default(), lines }
    }

    /// There are none for a pattern without plain text, or one that may cross any number of lines.
    pub fn windows(&self, pattern: &Hir) -> Option<Windows<'_>> {
        let reach = reach(pattern)?;
        Some(Windows { lines: &self.lines, text_len: self.text.len(), anchors: self.anchors(pattern)?, reach })
    }

    fn anchors(&self, pattern: &Hir) -> Option<Vec<&[usize]>> {
        let size = |lists: &Vec<&[usize]>| lists.iter().map(|offsets| offsets.len()).sum::<usize>();
        match pattern.kind() {
            HirKind::Literal(literal) => {
                let grams = literal.0.windows(literal.0.len().min(LONGEST_GRAM));
                Some(vec![grams.map(|gram| self.offsets(gram)).min_by_key(|offsets| offsets.len())?])
            }
            HirKind::Concat(parts) => parts.iter().filter_map(|part| self.anchors(part)).min_by_key(size),
            HirKind::Alternation(choices) => choices
                .iter()
                .map(|choice| self.anchors(choice))
                .collect::<Option<Vec<_>>>()
                .map(|lists| lists.concat()),
            HirKind::Capture(group) => self.anchors(&group.sub),
            HirKind::Repetition(repetition) if repetition.min > 0 => self.anchors(&repetition.sub),
            HirKind::Repetition(_) | HirKind::Class(_) | HirKind::Look(_) | HirKind::Empty => None,
        }
    }

    fn offsets(&self, gram: &[u8]) -> &[usize] {
        let grams = self.grams[gram.len() - 1].get_or_init(|| {
            let mut grams = FxHashMap::<_, Vec<_>>::default();
            self.text
                .windows(gram.len())
                .enumerate()
                .for_each(|(offset, gram)| grams.entry(gram).or_default().push(offset));
            grams
        });
        grams.get(gram).map_or(&[], Vec::as_slice)
    }
}

impl Windows<'_> {
    /// Those that touch `within`, cut to it, in order.
    pub fn inside(&self, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let (lines, mut from) = (self.lines, within.start);
        std::iter::from_fn(move || {
            let next_in = |offsets: &&[usize]| offsets.get(offsets.partition_point(|&offset| offset < from)).copied();
            let anchor = self.anchors.iter().filter_map(next_in).min().filter(|&anchor| anchor < within.end)?;
            let next_line = lines.partition_point(|&start| start <= anchor);
            let start_of = |line: usize| lines.get(line).copied().unwrap_or(self.text_len);
            from = start_of(next_line);
            let start = next_line.checked_sub(self.reach.saturating_add(1)).map_or(0, start_of);
            Some(start.max(within.start)..start_of(next_line.saturating_add(self.reach)).min(within.end))
        })
    }
}

fn is_blank(char: char) -> bool {
    matches!(char, '\t'..='\r' | ' ')
}

/// At most how often a match gets from a line to the next that is not blank.
fn reach(pattern: &Hir) -> Option<usize> {
    match pattern.kind() {
        HirKind::Literal(literal) => Some(literal.0.iter().filter(|&&byte| byte == b'\n').count()),
        HirKind::Class(class) => Some(ranges(class).iter().any(|&(first, last)| (first..=last).contains(&'\n')).into()),
        HirKind::Repetition(repetition) => match (reach(&repetition.sub)?, repetition.sub.kind()) {
            (0, _) => Some(0),
            (_, HirKind::Class(class))
                if ranges(class).into_iter().all(|(first, last)| (first..=last).all(is_blank)) =>
            {
                Some(1)
            }
            (_, HirKind::Literal(literal)) if literal.0.iter().all(|&byte| is_blank(byte.into())) => Some(1),
            (once, _) => once.checked_mul(repetition.max? as usize),
        },
        // The sum will do for alternatives too.
        other => other.subs().iter().try_fold(0_usize, |sum, part| sum.checked_add(reach(part)?)),
    }
}

fn ranges(class: &Class) -> Vec<(char, char)> {
    match class {
        Class::Bytes(class) => class.iter().map(|range| (range.start().into(), range.end().into())).collect(),
        Class::Unicode(class) => class.iter().map(|range| (range.start(), range.end())).collect(),
    }
}
