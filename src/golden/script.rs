//! Doing what the directives of a case say. Errors are text for the report.

use super::actual::Actual;
use super::compiler::Compiler;
use super::directives::{Directives, Language, Run};
use super::filecheck;
use crate::base::Diagnostic;
use crate::check::CheckOptions;
use crate::pipeline::{self, Options};
use crate::source::{Color, Form, ReadOptions, Source, printable};

/// The file of a case, with its directives.
pub struct Script {
    source: Source,
    directives: Directives,
}

impl Script {
    pub fn parse(source: Source, language: Language) -> Result<Self, String> {
        if let Some(damage) = source.damage() {
            return Err(source.render(std::slice::from_ref(damage), Color::Plain));
        }
        let text = if source.form() == Form::Text { source.bytes() } else { &[] };
        let directives = Directives::parse(text, language).map_err(|error| source.render(&[error], Color::Plain))?;
        Ok(Self { source, directives })
    }

    /// The words that its `RUN` line has for `compiler`.
    pub fn flags_for(&self, compiler: &Compiler) -> Result<&[String], String> {
        match &self.directives.run {
            Some(Run { flags, span }) if !flags.is_empty() && !compiler.takes_flags() => {
                let error = Diagnostic::error("the compiler's command has no {flags} to take these");
                Err(self.render(&[error.spanning(span.clone())]))
            }
            Some(run) => Ok(&run.flags),
            None => Ok(&[]),
        }
    }

    /// Optimizes the case as its `RUN` line says. `rules`, as that line amends them, are those of an expected file.
    pub fn optimize(&self, target: ReadOptions, rules: Option<CheckOptions>) -> Result<Actual, String> {
        let mut options = Options::default();
        options.target_env = target.env;
        options.settings.max_id_bound = target.id_bound;
        options.skip_validation = rules.is_none();
        options.validator = rules.unwrap_or_default();
        options.keep_id_names = true;
        if let Some(Run { flags, span }) = &self.directives.run {
            options.add_flags(flags).map_err(|error| self.render(&[Diagnostic::from(error).spanning(span.clone())]))?;
        }
        let input = self.source.read(options.target()).map_err(|errors| self.render(&errors))?;
        let result = pipeline::optimize(input.clone(), &|| input.clone(), &options);
        let listing = result.map_err(|errors| self.render(&errors))?.listing;
        let rules = (!options.skip_validation).then(|| options.check_options());
        Ok(Actual::new(listing, self.source.clone(), rules))
    }

    pub fn has_checks(&self) -> bool {
        !self.directives.checks.is_empty()
    }

    /// Holds `actual` to the check lines.
    pub fn check(&self, actual: &Actual) -> Result<(), String> {
        if !self.has_checks() {
            return Ok(());
        }
        let text = actual.text();
        filecheck::run(&self.directives.checks, &text).map_err(|error| self.render(&[error]) + &numbered(&text))
    }

    fn render(&self, diagnostics: &[Diagnostic]) -> String {
        self.source.render(diagnostics, Color::Plain)
    }
}

/// The result with the line numbers that a failed check refers to, unless it would bury the message.
fn numbered(code: &[u8]) -> String {
    const MOST_LINES: usize = 200;
    let code = printable(&String::from_utf8_lossy(code));
    if code.lines().count() > MOST_LINES {
        return String::new();
    }
    code.lines().zip(1..).fold("the result:\n".into(), |text, (line, number)| text + &format!("{number:3} {line}\n"))
}
