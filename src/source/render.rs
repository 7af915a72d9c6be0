//! Diagnostics as a person reads them.

use std::ops::Range;

use codespan_reporting::diagnostic::{self, Label};
use codespan_reporting::files::{self, Files};
use codespan_reporting::term::{self, termcolor};

use super::explain::Explained;
use super::{Form, Source};
use crate::base::{Diagnostic, Place, Severity, limits};
use crate::syntax;

/// How many bytes of a long line are shown before the fault, and from its start on.
const BEFORE: usize = 80;
const AFTER: usize = 160;
const LONGEST_MESSAGE: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Color {
    Plain,
    Ansi,
}

impl Source {
    /// `file:line:column` in text, and the file and the word offset in a binary.
    pub fn locate(&self, place: Place) -> String {
        match self.form {
            Form::Text => {
                let (line, column) = self.line_and_column(place);
                format!("{}:{line}:{column}", self.name)
            }
            Form::Binary => format!("{}: word {}", self.name, place.offset() / 4),
        }
    }

    /// Both count from 1, and the column counts characters.
    pub fn line_and_column(&self, place: Place) -> (usize, usize) {
        let before = &self.bytes[..place.offset().min(self.bytes.len())];
        let line = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let characters = line.utf8_chunks().map(|chunk| chunk.valid().chars().count() + chunk.invalid().len());
        (1 + before.iter().filter(|&&byte| byte == b'\n').count(), 1 + characters.sum::<usize>())
    }

    pub fn render(&self, diagnostics: &[Diagnostic], color: Color) -> String {
        let shown = &diagnostics[..diagnostics.len().min(limits::ERRORS)];
        let mut out: String = self.explain(shown).iter().map(|explained| self.render_one(explained, color)).collect();
        if shown.len() < diagnostics.len() {
            let note = diagnostic::Diagnostic::note().with_message(format!("only the first {} are shown", shown.len()));
            out += &emit(&note, &Excerpt::default(), color);
        }
        out
    }

    pub fn render_one(&self, explained: &Explained, color: Color) -> String {
        let Explained { diagnostic, instruction, source_line, definitions } = explained;
        let instruction = instruction.iter().map(|text| format!("instruction: {text}"));
        let source_line = source_line.iter().map(|at| format!("source: {}:{}", at.file, at.line));
        let definitions = definitions.iter().map(|(place, text)| match self.form {
            Form::Text => format!("line {}: {text}", self.line_and_column(*place).0),
            Form::Binary => format!("word {}: {text}", place.offset() / 4),
        });
        let notes = instruction.chain(source_line).chain(definitions).collect();
        match (diagnostic.place, self.form) {
            (Some(place), Form::Text) => {
                let (excerpt, fault) = self.excerpt(place, diagnostic.len);
                emit(
                    &report(diagnostic, &diagnostic.message, notes).with_label(Label::primary((), fault)),
                    &excerpt,
                    color,
                )
            }
            (place, _) => {
                let subject = place.map_or_else(|| self.name.clone(), |place| self.locate(place));
                emit(
                    &report(diagnostic, &format!("{subject}: {}", diagnostic.message), notes),
                    &Excerpt::default(),
                    color,
                )
            }
        }
    }

    /// The line that holds `place`, and the range in it that is at fault.
    fn excerpt(&self, place: Place, len: Option<u32>) -> (Excerpt, Range<usize>) {
        let (before, after) = self.bytes.split_at(place.offset().min(self.bytes.len()));
        let before = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let after = after.split(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii_end();
        let (opening, before) =
            if before.len() > BEFORE { ("...", &before[before.len() - BEFORE..]) } else { ("", before) };
        let (closing, after) = if after.len() > AFTER { ("...", &after[..AFTER]) } else { ("", after) };
        let (fault, after) =
            after.split_at(len.map_or_else(|| syntax::statement_len(after), |len| after.len().min(len as usize)));
        let [before, fault, after] = [before, fault, after].map(|bytes| printable(&String::from_utf8_lossy(bytes)));
        let (start, (line, column)) = (opening.len() + before.len(), self.line_and_column(place));
        let text = format!("{opening}{before}{fault}{after}{closing}");
        (Excerpt { name: printable(&self.name), text, line, column }, start..start + fault.len())
    }
}

/// Renders a diagnostic that belongs to no file.
pub fn render_unplaced(diagnostic: &Diagnostic, color: Color) -> String {
    emit(&report(diagnostic, &diagnostic.message, Vec::new()), &Excerpt::default(), color)
}

fn report(diagnostic: &Diagnostic, message: &str, notes: Vec<String>) -> diagnostic::Diagnostic<()> {
    let severity = match diagnostic.severity {
        Severity::Warning => diagnostic::Severity::Warning,
        Severity::Error => diagnostic::Severity::Error,
    };
    let notes = notes.iter().map(|note| cut(note, AFTER).replace('\n', " "));
    let help = diagnostic.help.as_ref().map(|help| format!("help: {}", cut(help, LONGEST_MESSAGE)));
    let vuid = diagnostic.citation.as_ref().and_then(|citation| citation.vuid.clone());
    let mut report = diagnostic::Diagnostic::new(severity).with_message(cut(message, LONGEST_MESSAGE));
    report.code = diagnostic.citation.as_ref().map(|citation| citation.rule.to_owned());
    report.with_notes_iter(notes.chain(vuid).chain(help))
}

fn cut(text: &str, longest: usize) -> String {
    printable(&text[..text.floor_char_boundary(longest)]) + if text.len() > longest { "..." } else { "" }
}

/// Shows control characters as their pictures: text from a module must not reach a terminal as commands.
pub fn printable(text: &str) -> String {
    let picture = |character: char| match character {
        '\t' | '\n' => character,
        '\0'..' ' => char::from_u32(0x2400 + u32::from(character)).unwrap_or(character),
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.chars().map(picture).collect()
}

fn emit(report: &diagnostic::Diagnostic<()>, excerpt: &Excerpt, color: Color) -> String {
    let mut buffer = match color {
        Color::Plain => termcolor::Buffer::no_color(),
        Color::Ansi => termcolor::Buffer::ansi(),
    };
    // An excerpt answers every question, and a buffer takes every write.
    let _ = term::emit_to_write_style(&mut buffer, &term::Config::default(), excerpt, report);
    String::from_utf8_lossy(buffer.as_slice()).into_owned()
}

/// One line, which stands in for its file: that may be huge, and need not be UTF-8.
#[derive(Default)]
struct Excerpt {
    name: String,
    text: String,
    line: usize,
    column: usize,
}

impl<'a> Files<'a> for Excerpt {
    type FileId = ();
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Result<&'a str, files::Error> {
        Ok(&self.name)
    }

    fn source(&'a self, (): ()) -> Result<&'a str, files::Error> {
        Ok(&self.text)
    }

    fn line_index(&'a self, (): (), _byte: usize) -> Result<usize, files::Error> {
        Ok(0)
    }

    fn line_number(&'a self, (): (), _index: usize) -> Result<usize, files::Error> {
        Ok(self.line)
    }

    fn column_number(&'a self, (): (), _index: usize, _byte: usize) -> Result<usize, files::Error> {
        Ok(self.column)
    }

    fn line_range(&'a self, (): (), _index: usize) -> Result<Range<usize>, files::Error> {
        Ok(0..self.text.len())
    }
}
