//! Indented lines that fit the page.

use crate::base::Id;

/// In bytes. Only a string literal makes a line longer.
const WIDTH: usize = 120;
const INDENT: usize = 4;
/// What is nested deeper is indented no further.
const DEEPEST: usize = 14;

#[derive(Debug)]
pub struct Line {
    pub text: String,
    /// The instruction whose place in the source it has.
    pub origin: Option<Id>,
}

#[derive(Default)]
pub struct Page {
    pub lines: Vec<Line>,
}

impl Page {
    pub fn fits(text: &str) -> bool {
        text.len() <= WIDTH
    }

    /// Adds `text` on as many lines as it needs.
    pub fn write(&mut self, depth: usize, origin: Option<Id>, text: &str) {
        let first_indent = INDENT * depth.min(DEEPEST);
        let (mut rest, mut indent, mut open_brackets) = (text, first_indent, 0);
        while !rest.is_empty() {
            let (line, after) = rest.split_at(end_of_line(rest, WIDTH - indent));
            self.lines.push(Line { text: format!("{:indent$}{}", "", line.trim_end()), origin });
            open_brackets += line.chars().map(bracket).sum::<i32>();
            (rest, indent) = (after.trim_start(), first_indent + INDENT * (2 + open_brackets.clamp(0, 3) as usize));
        }
    }
}

/// Where to break `text`: outside as many brackets as can be, and there as late as can be.
fn end_of_line(text: &str, room: usize) -> usize {
    if text.len() <= room {
        return text.len();
    }
    let (mut best, mut depth, mut quoting) = (None::<(i32, usize)>, 0, Quoting::Outside);
    for (at, next) in text.char_indices() {
        if quoting == Quoting::Outside {
            if at > room {
                return best.map_or(at, |(_, end)| end);
            }
            let cost = break_cost(&text[..at], &text[at..]).map(|cost| cost + 4 * depth);
            if let Some(cost) = cost.filter(|&cost| at >= room / 3 && best.is_none_or(|best| cost <= best.0)) {
                best = Some((cost, at));
            }
            depth += bracket(next);
        }
        quoting = quoting.after(next);
    }
    best.map_or(text.len(), |(_, end)| end)
}

/// What a character adds to the number of open brackets.
fn bracket(next: char) -> i32 {
    i32::from(matches!(next, '(' | '[')) - i32::from(matches!(next, ')' | ']'))
}

/// A line ends after a comma or before an operator, if it can.
fn break_cost(before: &str, after: &str) -> Option<i32> {
    let Some(word) = after.strip_prefix(' ') else {
        return (before.ends_with('(') || after.starts_with('[')).then_some(200);
    };
    let starts_with = |operators: &[&str]| operators.iter().any(|operator| word.starts_with(operator));
    Some(match () {
        () if before.ends_with([',', ';']) => 0,
        () if starts_with(&["? ", ": ", "|| ", "&& "]) => 1,
        () if starts_with(&["+ ", "- ", "| ", "^ "]) => 2,
        () if starts_with(&["* ", "/ ", "% ", "& ", "< ", "> ", "<= ", ">= ", "== ", "!= ", "<< ", ">> "]) => 3,
        () => 100,
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Quoting {
    Outside,
    Inside,
    Escaped,
}

impl Quoting {
    fn after(self, next: char) -> Self {
        match (self, next) {
            (Self::Outside, '"') | (Self::Escaped, _) => Self::Inside,
            (Self::Inside, '"') => Self::Outside,
            (Self::Inside, '\\') => Self::Escaped,
            _ => self,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrapped(depth: usize, text: &str) -> Vec<String> {
        let mut page = Page::default();
        page.write(depth, None, text);
        page.lines.into_iter().map(|line| line.text).collect()
    }

    #[test]
    fn a_line_breaks_at_its_loosest_operator() {
        let call = format!("f({})", ["argument"; 7].join(", "));
        assert_eq!(wrapped(0, &format!("x = {call} + {call};")), [format!("x = {call}"), format!("        + {call};")]);
    }

    #[test]
    fn anything_but_a_string_is_made_to_fit() {
        let lines = wrapped(1000, &"größe.".repeat(100));
        assert!(lines.iter().all(|line| line.len() <= WIDTH + 4));
        assert_eq!(lines.iter().map(|line| line.trim()).collect::<String>(), "größe.".repeat(100));
        let string = format!("\"{}\"", "a, \\\" ".repeat(50));
        assert!(wrapped(0, &format!("print({string}, x);")).iter().any(|line| line.contains(&string)));
    }
}
