//! Results in the JUnit XML that CI services display.

use super::{Outcome, Verdict};

pub fn report(outcomes: &[Outcome]) -> String {
    let count = |matches: fn(&Verdict) -> bool| outcomes.iter().filter(|outcome| matches(&outcome.verdict)).count();
    let totals = format!(
        r#"name="spvasm-opt" tests="{}" failures="{}" errors="{}""#,
        outcomes.len(),
        count(|verdict| matches!(verdict, Verdict::Failed(_))),
        count(|verdict| matches!(verdict, Verdict::Trouble(_))),
    );
    let cases: String = outcomes.iter().map(test_case).collect();
    let declaration = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
    format!("{declaration}\n<testsuites {totals}>\n  <testsuite {totals}>\n{cases}  </testsuite>\n</testsuites>\n")
}

fn test_case(outcome: &Outcome) -> String {
    let (name, seconds) = (escape(&outcome.name), outcome.time.as_secs_f64());
    let open = format!(r#"    <testcase classname="spvasm-opt" name="{name}" time="{seconds:.3}""#);
    let (element, text) = match &outcome.verdict {
        Verdict::Passed | Verdict::Blessed => return format!("{open}/>\n"),
        Verdict::Failed(text) => ("failure", escape(text)),
        Verdict::Trouble(text) => ("error", escape(text)),
    };
    let message = text.lines().next().unwrap_or_default();
    format!("{open}>\n      <{element} message=\"{message}\">{text}</{element}>\n    </testcase>\n")
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for char in text.chars() {
        match char {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\n' | '\t' => escaped.push(char),
            // XML 1.0 cannot hold these, not even as references.
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => escaped.extend(char.escape_default()),
            _ => escaped.push(char),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn names_and_messages_stay_text() {
        let outcome = |name: &str, verdict| Outcome { name: name.into(), verdict, time: Duration::from_millis(20) };
        let outcomes = [
            outcome("a\"&.spvasm", Verdict::Passed),
            outcome("b", Verdict::Failed("differs\n+OpName %x \"</failure>]]>\x1b\"".into())),
            outcome("c", Verdict::Trouble("unreadable".into())),
        ];
        insta::assert_snapshot!(report(&outcomes), @r#"
        <?xml version="1.0" encoding="UTF-8"?>
        <testsuites name="spvasm-opt" tests="3" failures="1" errors="1">
          <testsuite name="spvasm-opt" tests="3" failures="1" errors="1">
            <testcase classname="spvasm-opt" name="a&quot;&amp;.spvasm" time="0.020"/>
            <testcase classname="spvasm-opt" name="b" time="0.020">
              <failure message="differs">differs
        +OpName %x &quot;&lt;/failure&gt;]]&gt;\u{1b}&quot;</failure>
            </testcase>
            <testcase classname="spvasm-opt" name="c" time="0.020">
              <error message="unreadable">unreadable</error>
            </testcase>
          </testsuite>
        </testsuites>
        "#);
    }
}
