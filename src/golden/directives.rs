//! The `RUN` and `CHECK` lines in the comments of a case.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::filecheck::{Checks, Kind};
use crate::base::Diagnostic;

/// Strings are matched only so that a `;` in one opens no comment.
static STRING_OR_COMMENT: LazyLock<Regex> = LazyLock::new(|| regex(r#""(?s:[^"\\]|\\.)*"|(;[^\r\n]*)"#));
/// Takes in the near misses too, which would otherwise be checks that cannot fail.
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| regex(r"[^\w-]((?:RUN|CHECK)(?:[-_][\w-]*)?(?:\{\w*\})? *):(.*)"));

fn regex(source: &str) -> Regex {
    Regex::new(&format!("(?-u){source}")).expect("the regex is well formed")
}

/// A `RUN` line.
#[derive(Debug)]
pub struct Run {
    pub flags: Vec<String>,
    pub span: Range<usize>,
}

#[derive(Debug, Default)]
pub struct Directives {
    pub run: Option<Run>,
    pub checks: Checks,
}

impl Directives {
    pub fn parse(text: &[u8]) -> Result<Self, Diagnostic> {
        let mut directives = Self::default();
        for comment in comments(text) {
            let Some(found) = DIRECTIVE.captures_at(&text[..comment.end], comment.start) else { continue };
            let span = found.get_match().start() + 1..comment.end;
            let [name, rest] = found.extract().1.map(String::from_utf8_lossy);
            directives.add(&name, &rest, span.clone()).map_err(|message| Diagnostic::error(message).spanning(span))?;
        }
        Ok(directives)
    }

    fn add(&mut self, name: &str, rest: &str, span: Range<usize>) -> Result<(), String> {
        if name == "RUN" {
            let flags = shlex::split(rest).ok_or("a quote is not closed")?;
            return self.run.replace(Run { flags, span }).map_or(Ok(()), |_| Err("a case has one `RUN` line".into()));
        }
        let Some(&(_, kind)) = Kind::ALL.iter().find(|(known, _)| *known == name) else {
            let known = Kind::ALL.map(|(known, _)| known).join(", ");
            return Err(format!("unknown directive `{name}:`; the known ones are RUN, {known}"));
        };
        self.checks.push(kind, rest, span)
    }
}

fn comments(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    STRING_OR_COMMENT.captures_iter(text).filter_map(|found| Some(found.get(1)?.range()))
}

/// The lines of `text` that hold more than a comment, without their comments.
pub fn without_comments(text: &[u8]) -> Vec<u8> {
    let mut code = Vec::with_capacity(text.len());
    let mut from = 0;
    for comment in comments(text) {
        code.extend(text[from..comment.start].trim_ascii_end());
        from = comment.end;
    }
    code.extend(&text[from..]);
    let lines = code.split_inclusive(|&byte| byte == b'\n');
    lines.filter(|line| !line.trim_ascii().is_empty()).flatten().copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn run_is_split_into_words() {
        let run = Directives::parse(b";RUN: -O --set-spec-const-default-value \"1:2 3:4\"\r\n").unwrap().run.unwrap();
        assert_eq!(run.flags, ["-O", "--set-spec-const-default-value", "1:2 3:4"]);
    }

    #[test]
    fn only_comments_hold_directives() {
        let text = b"OpName %a \"\\\"; CHECK: x\" ; RECHECK: y, and CHECK lines\n";
        assert!(Directives::parse(text).unwrap().checks.is_empty());
    }

    #[test]
    fn mistakes_are_errors() {
        for (text, message) in [
            ("; CHECK-NXT: a", "unknown directive"),
            ("; CHECK_NEXT: a", "unknown directive"),
            ("; CHECK : a", "unknown directive"),
            ("; CHECK:", "empty"),
            ("; CHECK-NEXT: a", "no earlier"),
            ("; CHECK: {{(}}", "bad regex"),
            ("; CHECK: [[a:b", "not closed"),
            ("; CHECK: [[#N]]", "not the name"),
            ("; CHECK-LABEL: [[a:b]]", "a label cannot"),
            ("; RUN: -O\n; RUN: -Os", "one `RUN`"),
        ] {
            let error = Directives::parse(text.as_bytes()).unwrap_err();
            assert!(error.message.contains(message), "{text}: {}", error.message);
        }
    }

    #[test]
    fn comments_and_blank_lines_leave_no_trace() {
        let text = b"; SPIR-V\nOpName %a \"x;y\" ; beside\n\n  ; above\n  OpNop\n";
        assert_eq!(without_comments(text), b"OpName %a \"x;y\"\n  OpNop\n");
    }
}
