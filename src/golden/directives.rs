//! The lines in the comments of a case that say how to run it and what to expect.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::base::Diagnostic;
use crate::filecheck::{self, CheckLine, DEFAULT_PREFIX, Line};

/// Strings are matched only so that a `;` in one opens no comment.
static ASSEMBLY_COMMENT: LazyLock<Regex> = LazyLock::new(|| regex(r#""(?s:[^"\\]|\\.)*" | (;.*)"#));

static SHADER_COMMENT: LazyLock<Regex> = LazyLock::new(|| shader_comment(&[DEFAULT_PREFIX]));

/// `ERROR` and `XFAIL` count only at the start of a comment, as they are common in prose. Near misses are taken in too.
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?: (?:^|[^\w-]) (RUN) | ^[\ \t/*;\#-]* (ERROR|XFAIL) )
          (?: \( (?<names>[^()]*) \) )? (?<stray> (?:-(?:NEXT|SAME|NOT|DAG))? [\ \t]* ) : (?<text>.*)",
    )
});

/// What would be a check line if a `RUN` line declared its prefix.
static UNDECLARED: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"^[\ \t/*;\#-]* ([A-Z][A-Z0-9_-]*?) (?: -(?:NEXT|SAME|EMPTY|NOT|DAG|LABEL|COUNT-\d+): | :[\ \t]*(?:Op[A-Z]|%|\[\[) )",
    )
});
const PROSE: [&[u8]; 4] = [b"NOTE", b"TODO", b"FIXME", b"NB"];

/// The words that cannot be the name of a variant.
const RESERVED: [&str; 5] = [DEFAULT_PREFIX, "COM", "ERROR", "RUN", "XFAIL"];

/// A compiler may read any language. Marks that are operators in some count only where they cannot be one.
fn shader_comment(prefixes: &[&str]) -> Regex {
    let prefix = prefixes.join("|");
    regex(&format!(
        r#""(?:[^"\\\n]|\\.)*"
        | (//.*) | /(\*(?s:.*?))\*/
        | ^[\ \t]* ((?: ; | \# | -- | (?:{prefix})[A-Z0-9-]*: ).*)
        | ((?: ; | \# | -- )[\ \t]*(?:{prefix}|RUN).*)"#
    ))
}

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

/// A `RUN`, `ERROR` or `XFAIL` line.
#[derive(Clone, Default)]
pub struct Directive {
    /// Those in parentheses: of a `RUN` line its variant and further prefixes, and else the variants that it is about.
    pub names: Vec<String>,
    pub text: String,
    pub number: usize,
    pub span: Range<usize>,
    /// Its line from the start of the comment on.
    pub comment: String,
}

#[derive(Default)]
pub struct Directives {
    /// There is at least one, if need be without text.
    pub runs: Vec<Directive>,
    pub errors: Vec<Directive>,
    pub expected_failures: Vec<Directive>,
    pub checks: Vec<CheckLine>,
    has_lit_commands: bool,
    undeclared: Option<Diagnostic>,
}

impl Directive {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).spanning(self.span.clone())
    }

    /// Whether an `ERROR` or `XFAIL` line is about `run`.
    pub fn concerns(&self, run: &Self) -> bool {
        self.names.is_empty() || self.names.iter().any(|name| run.names.contains(name))
    }
}

impl Directives {
    pub fn parse(text: &[u8], language: Language) -> Result<Self, Diagnostic> {
        let mut directives = Self::scan(text, language, &[DEFAULT_PREFIX])?;
        let runs = directives.runs.clone();
        let mut prefixes: Vec<&str> = runs.iter().flat_map(|run| &run.names).map(String::as_str).collect();
        if !prefixes.is_empty() {
            prefixes.push(DEFAULT_PREFIX);
            directives = Self::scan(text, language, &prefixes)?;
            // lit may have prefixes of its own.
            directives.undeclared.take().filter(|_| !directives.has_lit_commands).map_or(Ok(()), Err)?;
        }
        for (at, run) in directives.runs.iter().enumerate() {
            // Some file systems could not tell the expected files apart.
            let variant = |run: &Directive| run.names.first().map(|name| name.to_ascii_lowercase());
            if directives.runs[..at].iter().any(|earlier| variant(earlier) == variant(run)) {
                let error = run.error("a variant has one `RUN` line");
                return Err(error.with_help("give each line a name of its own, as in `RUN(FAST):`"));
            }
        }
        for line in directives.errors.iter().chain(&directives.expected_failures) {
            if let Some(name) = line.names.iter().find(|name| !prefixes.contains(&name.as_str())) {
                return Err(line.error(format!("no `RUN` line has the name `{name}`")));
            }
        }
        if directives.runs.is_empty() {
            directives.runs.push(Directive::default());
        }
        Ok(directives)
    }

    fn scan(text: &[u8], language: Language, prefixes: &[&str]) -> Result<Self, Diagnostic> {
        let comment = match (language, prefixes) {
            (Language::Assembly, _) => &ASSEMBLY_COMMENT,
            (Language::Shader, [_]) => &SHADER_COMMENT,
            (Language::Shader, _) => &shader_comment(prefixes),
        };
        let comments =
            comment.captures_iter(text).filter_map(|found| Some(found.iter().skip(1).flatten().next()?.range()));
        let mut directives = Self::default();
        for line in filecheck::lines(text, comments) {
            directives.read(line, prefixes)?;
        }
        // These are commands for LLVM's lit, in a shader that both run.
        directives.has_lit_commands =
            language == Language::Shader && directives.runs.iter().any(|run| run.text.contains("%s"));
        if directives.has_lit_commands {
            directives.runs.retain(|run| !run.names.is_empty());
        }
        Ok(directives)
    }

    /// The first directive on a line takes the rest of it.
    fn read(&mut self, line: Line, prefixes: &[&str]) -> Result<(), Diagnostic> {
        let mark = line.first_mark(prefixes);
        let own = DIRECTIVE.captures(line.text).and_then(|found| Some((found.get(1).or(found.get(2))?, found)));
        let Some((word, found)) = own.filter(|(word, _)| mark.is_none_or(|mark| word.start() < mark)) else {
            self.checks.extend(line.check(prefixes)?);
            if mark.is_none() && self.undeclared.is_none() {
                self.undeclared = undeclared(line);
            }
            return Ok(());
        };
        let lossy = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
        let names = found.name("names").into_iter().flat_map(|names| names.as_bytes().split(|&byte| byte == b','));
        let directive = Directive {
            names: names.map(lossy).collect(),
            text: lossy(&found["text"]),
            number: line.number,
            span: line.span_from(word.start()),
            comment: lossy(line.text),
        };
        if !found["stray"].is_empty() {
            return Err(directive.error("unknown directive; it is `RUN:`, `ERROR:` or `XFAIL:`, perhaps with `(NAME)`"));
        }
        if let Some(name) = directive.names.iter().find(|name| !is_name(name)) {
            let help = format!(
                "a name is a letter and then letters, digits, `_` and `-`, and none of {}",
                RESERVED.join(", ")
            );
            return Err(directive.error(format!("`{name}` cannot be the name of a variant")).with_help(help));
        }
        match word.as_bytes() {
            b"RUN" => self.runs.push(directive),
            b"ERROR" => self.errors.push(directive),
            _ => self.expected_failures.push(directive),
        }
        Ok(())
    }
}

fn is_name(name: &str) -> bool {
    let is_legal = |char: char| char.is_ascii_alphanumeric() || "_-".contains(char);
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(is_legal)
        && !RESERVED.contains(&name)
}

fn undeclared(line: Line) -> Option<Diagnostic> {
    let prefix = UNDECLARED.captures(line.text)?.get(1).filter(|word| !PROSE.contains(&word.as_bytes()))?;
    let error = Diagnostic::error(format!("no `RUN` line has the name `{}`", prefix.as_bytes().escape_ascii()));
    Some(error.spanning(line.span_from(prefix.start())).with_help("put `COM:` before a line that is no check"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::filecheck::Checks;

    fn checks(text: &str, language: Language) -> Result<Checks, Diagnostic> {
        Checks::parse(&Directives::parse(text.as_bytes(), language)?.checks)
    }

    #[test]
    fn the_longest_declared_prefix_takes_a_line() {
        let text = "// RUN(CHECK-16, A): x\r\n// CHECK-16-NEXT: a\r\n#if 0\r\nA: b\r\n#endif\r\n// NOTE: OpNop\r\n// CHECK: A: c";
        let checks = Directives::parse(text.as_bytes(), Language::Shader).unwrap().checks;
        let found: Vec<_> =
            checks.iter().map(|line| (&*line.prefix, &*line.suffix, &*line.pattern, line.number)).collect();
        assert_eq!(found, [("CHECK-16", "-NEXT", " a", 2), ("A", "", " b", 4), ("CHECK", "", " A: c", 7)]);
    }

    #[test]
    fn code_strings_and_prose_hold_no_directives() {
        for (language, text) in [
            (Language::Assembly, "OpName %a \"\\\"; CHECK: x\" ; RECHECK: y, and CHECK lines"),
            (Language::Assembly, "; COM: CHECK: x\n; COM: RUN: y\n; COM: CHECK-NXT: z"),
            (Language::Shader, "switch (x) { case CHECK: y = z ? CHECK : RUN; break; case RUN: break; }"),
            (Language::Shader, "printf(\"// CHECK: x\"); // CHECK_BOUNDS: a macro. RUN-TIME: none"),
            (Language::Shader, "f(); // gives ERROR: none\nERROR: return; RUN-TIME: x"),
            (Language::Shader, "// RUN: %dxc -T ps_6_0 \\\n// RUN:   %s | FileCheck %s"),
        ] {
            let directives = Directives::parse(text.as_bytes(), language).unwrap();
            assert!(
                directives.checks.is_empty() && directives.errors.is_empty() && directives.runs[0].text.is_empty(),
                "{text}"
            );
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
            let checks = checks(text, Language::Shader).unwrap();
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
            ("; RUN(A) : a", "unknown directive"),
            ("; ERROR-NEXT: a", "unknown directive"),
            ("; RUN(): a", "cannot be the name"),
            ("; RUN(../a): a", "cannot be the name"),
            ("; RUN(ERROR): a", "cannot be the name"),
            ("; RUN(A): a\n; RUN(a): b", "one `RUN`"),
            ("; RUN(A): a\n; XFAIL(B): b", "has the name `B`"),
            ("; RUN(SUM): a\n; SMU: OpIAdd", "has the name `SMU`"),
            ("; RUN(SUM): a\n; SMU-NOT: x", "has the name `SMU`"),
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
            let error = checks(text, Language::Assembly).err().expect(text);
            assert!(error.message.contains(message), "{text}: {}", error.message);
        }
    }
}
