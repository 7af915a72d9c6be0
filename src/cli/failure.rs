//! Errors and warnings on standard error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use super::status::Status;
use crate::base::Diagnostic;
use crate::source::{Color, Source, render_unplaced};

/// What went wrong, ready to print. It is written in one piece, so the failures of parallel jobs do not mix.
#[derive(Debug)]
#[must_use]
pub struct Failure(pub String);

impl Failure {
    /// A failure that has no place in a module.
    pub fn new(message: impl Display) -> Self {
        Self(render_unplaced(&Diagnostic::error(message.to_string()), color_of(&io::stderr())))
    }

    /// `action` is a verb, such as "read".
    pub fn io(action: &str, path: &Path, error: impl Display) -> Self {
        Self::new(format_args!("cannot {action} {}: {error}", path.display()))
    }

    pub fn in_source(source: &Source, diagnostics: &[Diagnostic]) -> Self {
        Self(source.render(diagnostics, color_of(&io::stderr())))
    }

    /// Prints the failure, and returns `status`.
    pub fn report(self, status: Status) -> Status {
        // A closed stream leaves nobody to tell.
        let _ = io::stderr().write_all(self.0.as_bytes());
        status
    }
}

/// Prints diagnostics that do not end the command.
pub fn warn(source: &Source, diagnostics: &[Diagnostic]) {
    if !diagnostics.is_empty() {
        Failure::in_source(source, diagnostics).report(Status::Success);
    }
}

/// The status of a command that fails only on bad input.
pub fn conclude(outcome: Result<(), Failure>) -> Status {
    outcome.map_or_else(|failure| failure.report(Status::Failed), |()| Status::Success)
}

/// Colour is for terminals.
pub fn color_of(stream: &impl IsTerminal) -> Color {
    if stream.is_terminal() { terminal_color() } else { Color::Plain }
}

/// A terminal gets colour unless it cannot show any, or `NO_COLOR` is set.
pub fn terminal_color() -> Color {
    let declined = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
    let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    if declined || is_dumb { Color::Plain } else { Color::Ansi }
}
