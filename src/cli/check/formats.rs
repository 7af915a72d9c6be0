//! Violations for programs to read.

use crate::base::json_string;
use crate::source::{Explained, Form, Source};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// Messages with the lines at fault
    Text,
    /// One array, with an object for each violation
    Json,
    /// Commands that make GitHub Actions annotate a pull request
    Github,
}

#[derive(Clone, Copy)]
pub enum RecordFormat {
    Json,
    Github,
}

impl Format {
    pub fn for_programs(self) -> Option<RecordFormat> {
        match self {
            Self::Text => None,
            Self::Json => Some(RecordFormat::Json),
            Self::Github => Some(RecordFormat::Github),
        }
    }
}

impl RecordFormat {
    /// One violation, on one line.
    pub fn record(self, source: &Source, explained: &Explained) -> String {
        match self {
            Self::Json => json_object(source, explained),
            Self::Github => annotation(source, explained),
        }
    }

    pub fn join(self, records: &[String]) -> String {
        match self {
            Self::Json if records.is_empty() => "[]\n".into(),
            Self::Json => format!("[\n{}\n]\n", records.join(",\n")),
            Self::Github => records.iter().flat_map(|record| [record, "\n"]).collect(),
        }
    }
}

fn json_object(source: &Source, explained: &Explained) -> String {
    let Explained { diagnostic, instruction, source_line, definitions } = explained;
    let (in_text, in_binary) = match source.form() {
        Form::Text => (diagnostic.place.map(|place| source.line_and_column(place)), None),
        Form::Binary => (None, diagnostic.place.map(|place| place.offset() / 4)),
    };
    let number = |number: usize| number.to_string();
    let definitions: Vec<_> = definitions.iter().map(|(_, text)| json_string(text)).collect();
    let fields = [
        ("file", Some(json_string(source.name()))),
        ("line", in_text.map(|(line, _)| number(line))),
        ("column", in_text.map(|(_, column)| number(column))),
        ("word", in_binary.map(number)),
        ("rule", diagnostic.rule().map(json_string)),
        ("vuid", diagnostic.citation.as_ref().and_then(|citation| citation.vuid.as_deref()).map(json_string)),
        ("message", Some(json_string(&diagnostic.message))),
        ("help", diagnostic.help.as_deref().map(json_string)),
        ("instruction", instruction.as_deref().map(json_string)),
        ("definitions", Some(format!("[{}]", definitions.join(",")))),
        (
            "source",
            source_line.as_ref().map(|at| format!(r#"{{"file":{},"line":{}}}"#, json_string(&at.file), at.line)),
        ),
    ];
    let fields = fields.map(|(name, value)| format!(r#""{name}":{}"#, value.as_deref().unwrap_or("null")));
    format!("{{{}}}", fields.join(","))
}

/// A binary's violation is put on its source line, where a reviewer can see it.
fn annotation(source: &Source, explained: &Explained) -> String {
    let Explained { diagnostic, instruction, source_line, .. } = explained;
    let text = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |value: &str| text(value).replace(':', "%3A").replace(',', "%2C");
    let place = match (source_line, diagnostic.place.filter(|_| source.form() == Form::Text)) {
        (Some(at), _) => format!("file={},line={}", property(&at.file), at.line),
        (None, Some(place)) => {
            let (line, column) = source.line_and_column(place);
            format!("file={},line={line},col={column}", property(source.name()))
        }
        (None, None) => format!("file={}", property(source.name())),
    };
    let title = diagnostic.rule().map(|rule| format!(",title={}", property(rule))).unwrap_or_default();
    let vuid = diagnostic.citation.as_ref().and_then(|citation| citation.vuid.as_deref());
    let lines = [Some(diagnostic.message.as_str()), instruction.as_deref(), vuid, diagnostic.help.as_deref()];
    format!("::error {place}{title}::{}", text(&lines.into_iter().flatten().collect::<Vec<_>>().join("\n")))
}
