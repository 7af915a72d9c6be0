//! Results in the JUnit XML that CI services display.

use super::report::{CaseReport, CaseStatus};

pub fn report(reports: &[CaseReport]) -> String {
    let count = |matches: fn(&CaseStatus) -> bool| reports.iter().filter(|case| matches(&case.status)).count();
    let totals = format!(
        r#"name="spvasm-opt" tests="{}" failures="{}" errors="{}""#,
        reports.len(),
        count(|status| matches!(status, CaseStatus::Failed(_))),
        count(|status| matches!(status, CaseStatus::Trouble(_))),
    );
    let cases: String = reports.iter().map(test_case).collect();
    let declaration = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
    format!("{declaration}\n<testsuites {totals}>\n  <testsuite {totals}>\n{cases}  </testsuite>\n</testsuites>\n")
}

fn test_case(case: &CaseReport) -> String {
    let (name, seconds) = (escape(&case.name), case.time.as_secs_f64());
    let open = format!(r#"    <testcase classname="spvasm-opt" name="{name}" time="{seconds:.3}""#);
    let (element, text) = match &case.status {
        CaseStatus::Passed | CaseStatus::Blessed => return format!("{open}/>\n"),
        CaseStatus::FailedAsExpected(reason) => ("skipped", escape(reason)),
        CaseStatus::Failed(complaint) => ("failure", escape(&complaint.text)),
        CaseStatus::Trouble(complaint) => ("error", escape(&complaint.text)),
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
        let case = |name: &str, status| CaseReport { name: name.into(), status, time: Duration::from_millis(20) };
        let reports = [
            case("a\"&.spvasm", CaseStatus::Passed),
            case("b", CaseStatus::Failed("differs\n+OpName %x \"</failure>]]>\x1b\"".to_owned().into())),
            case("c", CaseStatus::Trouble("unreadable".to_owned().into())),
        ];
        insta::assert_snapshot!(report(&reports), @r#"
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
