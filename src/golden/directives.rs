//! The `RUN`, `CHECK` and `COM` lines in the comments of a case.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::filecheck::{CheckLine, Checks};
use crate::base::Diagnostic;

/// Strings are matched only so that a `;` in one opens no comment.
static ASSEMBLY_COMMENT: LazyLock<Regex> = LazyLock::new(|| regex(r#""(?s:[^"\\]|\\.)*" | (;.*)"#));

/// A compiler may read any language. Marks that are operators in some count only where they cannot be one.
static SHADER_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#""(?:[^"\\\n]|\\.)*"
        | (//.*) | /(\*(?s:.*?))\*/
        | ^[\ \t]* ((?: ; | \# | -- | CHECK[A-Z0-9-]*: ).*)
        | ((?: ; | \# | -- )[\ \t]*(?:CHECK|RUN).*)"#,
    )
});

/// Takes in the near misses too, which would otherwise be checks that cannot fail.
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?:^|[^\w-]) (?<whole>
            COM: .*
          | RUN (?<run> (?:\([\w-]*\))? [\ \t]* ) : (?<flags>.*)
          | CHECK (?<suffix> (?: -[\w-]* | _(?:NEXT|SAME|EMPTY|NOT|DAG|LABEL|COUNT)[\w-]* )? (?:\{[^:}]*\})? [\ \t]* )
            (?: : (?<pattern>.*) | [\ \t] (?: Op[A-Z] | % | \[\[ | \{\{ ) .* )
        )",
    )
});

fn regex(source: &str) -> Regex {
    Regex::new(&format!("(?mRx-u){source}")).expect("the regex is well formed")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Language {
    /// Of a module to optimize.
    Assembly,
    /// Of a source for the compiler.
    Shader,
}

/// A `RUN` line.
pub struct Run {
    pub flags: Vec<String>,
    pub span: Range<usize>,
}

#[derive(Default)]
pub struct Directives {
    pub run: Option<Run>,
    pub checks: Checks,
}

impl Directives {
    pub fn parse(text: &[u8], language: Language) -> Result<Self, Diagnostic> {
        let mut checks = Checks::default();
        let mut runs = Vec::new();
        let mut lines = LineCounter { text, offset: 0, number: 1 };
        for comment in comments(text, language) {
            for found in DIRECTIVE.captures_iter(&text[comment.clone()]) {
                let whole = found.name("whole").expect("every match has it").range();
                let span = comment.start + whole.start..comment.start + whole.end;
                let error = |message: String| Diagnostic::error(message).spanning(span.clone());
                let [run, flags, suffix, pattern] = ["run", "flags", "suffix", "pattern"]
                    .map(|name| found.name(name).map(|part| String::from_utf8_lossy(part.as_bytes())));
                match (run.as_deref().zip(flags), suffix.as_deref(), pattern.as_deref()) {
                    (Some(("", flags)), ..) => runs.push(RunLine { text: flags.into(), span }),
                    (Some((run, _)), ..) => return Err(error(format!("unknown directive `RUN{run}:`"))),
                    (_, Some(suffix), Some(pattern)) => {
                        let line = CheckLine { suffix, pattern, number: lines.at(span.start), span: span.clone() };
                        checks.push(line).map_err(error)?;
                    }
                    (_, Some(_), None) => return Err(error("this check line lacks its colon".into())),
                    (None, None, _) => {}
                }
            }
        }
        // These are commands for LLVM's lit, in a shader that both run.
        if language == Language::Shader && runs.iter().any(|run| run.text.contains("%s")) {
            runs.clear();
        }
        Ok(Self { run: only_run(runs)?, checks })
    }
}

fn comments(text: &[u8], language: Language) -> impl Iterator<Item = Range<usize>> {
    let comment = match language {
        Language::Assembly => &ASSEMBLY_COMMENT,
        Language::Shader => &SHADER_COMMENT,
    };
    comment.captures_iter(text).filter_map(|found| Some(found.iter().skip(1).flatten().next()?.range()))
}

struct RunLine {
    text: String,
    span: Range<usize>,
}

fn only_run(lines: Vec<RunLine>) -> Result<Option<Run>, Diagnostic> {
    match &lines[..] {
        [] => Ok(None),
        [RunLine { text, span }] => match shlex::split(text) {
            Some(flags) => Ok(Some(Run { flags, span: span.clone() })),
            None => Err(Diagnostic::error("a quote is not closed").spanning(span.clone())),
        },
        [_, second, ..] => Err(Diagnostic::error("a case has one `RUN` line").spanning(second.span.clone())),
    }
}

/// Tells the lines of offsets that are asked for in order.
struct LineCounter<'a> {
    text: &'a [u8],
    offset: usize,
    number: usize,
}

impl LineCounter<'_> {
    fn at(&mut self, offset: usize) -> usize {
        self.number += self.text[self.offset..offset].iter().filter(|&&byte| byte == b'\n').count();
        self.offset = offset;
        self.number
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::golden::filecheck;

    #[test]
    fn run_is_split_into_words() {
        let text = b";RUN: -O --set-spec-const-default-value \"1:2 3:4\"\r\n";
        let run = Directives::parse(text, Language::Assembly).unwrap().run.unwrap();
        assert_eq!(run.flags, ["-O", "--set-spec-const-default-value", "1:2 3:4"]);
    }

    #[test]
    fn code_strings_and_prose_hold_no_directives() {
        for (language, text) in [
            (Language::Assembly, "OpName %a \"\\\"; CHECK: x\" ; RECHECK: y, and CHECK lines"),
            (Language::Assembly, "; COM: CHECK: x\n; COM: RUN: y\n; COM: CHECK-NXT: z"),
            (Language::Shader, "switch (x) { case CHECK: y = z ? CHECK : RUN; break; case RUN: break; }"),
            (Language::Shader, "printf(\"// CHECK: x\"); // CHECK_BOUNDS: a macro. RUN-TIME: none"),
            (Language::Shader, "// RUN: %dxc -T ps_6_0 \\\n// RUN:   %s | FileCheck %s"),
        ] {
            let directives = Directives::parse(text.as_bytes(), language).unwrap();
            assert!(directives.checks.is_empty() && directives.run.is_none(), "{text}");
        }
    }

    #[test]
    fn a_shader_has_them_in_any_kind_of_comment() {
        for text in [
            "// CHECK: x y",
            "f(); //CHECK:x\ty \r\n",
            "/* CHECK: x y */ f();",
            "/* It says:\n * CHECK: x y\n */",
            "; CHECK: x y",
            "OpNop ; CHECK: x y",
            "# CHECK: x y",
            "-- CHECK: x y",
            "#if 0\nCHECK: x y\n#endif",
            "// COM: this line alone\n// TELECOM: CHECK: x y",
        ] {
            let checks = Directives::parse(text.as_bytes(), Language::Shader).unwrap().checks;
            assert!(filecheck::run(&checks, b"x y").is_ok() && filecheck::run(&checks, b"x z").is_err(), "{text}");
        }
    }

    #[test]
    fn mistakes_are_errors() {
        for (text, message) in [
            ("; CHECK-NXT: a", "unknown directive"),
            ("; CHECK_NEXT: a", "unknown directive"),
            ("; CHECK-DAG-NOT: a", "unknown directive"),
            ("; CHECK-COUNT-0: a", "unknown directive"),
            ("; CHECK-COUNT: a", "unknown directive"),
            ("; CHECK{LITERALLY}: a", "unknown directive"),
            ("; CHECK : a", "unknown directive"),
            ("; RUN(A): a", "unknown directive"),
            ("; CHECK-NOT OpKill", "colon"),
            ("; CHECK:", "empty"),
            ("; CHECK: a\n; CHECK-EMPTY: b", "no pattern"),
            ("; CHECK-DAG: a\n; CHECK-NEXT: a", "no earlier"),
            ("; CHECK-EMPTY:", "no earlier"),
            ("; CHECK: {{(}}", "bad regex"),
            ("; CHECK: {{(a)\\1}}", "bad regex"),
            ("; CHECK: [[a:b", "not closed"),
            ("; CHECK: [[a b]]", "not the name"),
            ("; CHECK-LABEL: [[a:b]]", "a label cannot"),
            ("; CHECK: [[#%q,n:]]", "no format"),
            ("; CHECK: [[#n*2]]", "expected `+` or `-`"),
            ("; CHECK: [[#==]]", "expected a number"),
            ("; CHECK: [[#pow(1,2)]]", "unknown function"),
            ("; CHECK: [[#n:]] [[#n]]", "line that defines it"),
            ("; CHECK: [[#n:]] [[n:a]]", "another type"),
            ("; CHECK: [[#a:]] [[#%x,b:]]\n; CHECK: [[#a+b]]", "differ in their formats"),
            ("; RUN: -O\n; RUN: -Os", "one `RUN`"),
        ] {
            let error = Directives::parse(text.as_bytes(), Language::Assembly).err().expect(text);
            assert!(error.message.contains(message), "{text}: {}", error.message);
        }
    }
}
