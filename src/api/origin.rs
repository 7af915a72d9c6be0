//! What a module was made from, so that a message about it can point there.

use std::sync::Arc;

use super::{Error, ErrorKind, Location, Message, Position};
use crate::base::{Diagnostic, limits};
use crate::link::Files;
use crate::source::{Color, Form, Source, render_unplaced};

#[derive(Debug)]
pub(super) enum Origin {
    Nowhere,
    File(Source),
    Linked(Files, Vec<Arc<Origin>>),
}

impl Origin {
    pub fn name(&self) -> &str {
        match self {
            Self::Nowhere => "<built>",
            Self::File(source) => source.name(),
            Self::Linked(..) => "<linked>",
        }
    }

    pub fn error(&self, kind: ErrorKind, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Error {
        Error { kind, messages: self.messages(diagnostics) }
    }

    pub fn messages(&self, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Vec<Message> {
        diagnostics.into_iter().take(limits::ERRORS).map(|diagnostic| self.message(diagnostic)).collect()
    }

    fn message(&self, mut diagnostic: Diagnostic) -> Message {
        let mut origin = self;
        while let Self::Linked(files, parts) = origin {
            let part;
            (part, diagnostic) = files.localize(diagnostic);
            origin = part.map_or(&Self::Nowhere, |part| &parts[part]);
        }
        let (location, instruction, rendered) = match origin {
            Self::File(source) => {
                let explained = source.explain(&[diagnostic]).remove(0);
                let rendered = source.render_one(&explained, Color::Plain);
                diagnostic = explained.diagnostic;
                (locate(source, &diagnostic), explained.instruction, rendered)
            }
            _ => (None, None, render_unplaced(&diagnostic, Color::Plain)),
        };
        let Diagnostic { message: text, help, citation, .. } = diagnostic;
        Message { text, help, citation, location, instruction, rendered: rendered.trim_end().to_owned() }
    }
}

fn locate(source: &Source, diagnostic: &Diagnostic) -> Option<Location> {
    let place = diagnostic.place?;
    let position = match source.form() {
        Form::Binary => Position::Word(place.offset() / 4),
        Form::Text => {
            let (line, column) = source.line_and_column(place);
            Position::Text { line, column }
        }
    };
    Some(Location { file: source.name().to_owned(), position })
}
