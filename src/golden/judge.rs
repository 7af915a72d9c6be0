//! What a case gives, and whether that is what its author expects. Errors are text for the report.

use super::directives::{Directives, without_comments};
use crate::base::Diagnostic;
use crate::listing::{Comments, Listing};
use crate::pipeline::{self, Options};
use crate::source::{Color, Form, ReadOptions, Source, printable};
use crate::{diff, text};

/// The result of a case.
pub struct Actual {
    listing: Listing,
    /// Whether check lines vouch for it.
    pub is_checked: bool,
}

impl Actual {
    /// Optimizes `case` as its `RUN` line says, and holds the result to its check lines.
    pub fn optimized(case: &Source, target: ReadOptions) -> Result<Self, String> {
        let render = |diagnostics: &[Diagnostic]| case.render(diagnostics, Color::Plain);
        let text = if case.form() == Form::Text { case.bytes() } else { &[] };
        let Directives { run, checks } = Directives::parse(text).map_err(|error| render(&[error]))?;
        let mut options = Options::default();
        (options.target_env, options.settings.max_id_bound) = (target.env, target.id_bound);
        options.keep_id_names = true;
        if let Some(run) = run {
            options.add_flags(&run.flags).map_err(|error| render(&[Diagnostic::from(error).spanning(run.span)]))?;
        }
        let input = case.read(options.target()).map_err(|errors| render(&errors))?;
        let result =
            pipeline::optimize(input.clone(), &|| input.clone(), &options).map_err(|errors| render(&errors))?;
        let actual = Self::new(result.listing, !checks.is_empty());
        let code = without_comments(&actual.text());
        checks.run(&code).map_err(|error| render(&[error]) + &numbered(&code))?;
        Ok(actual)
    }

    /// Reads what a compiler wrote.
    pub fn compiled(output: &Source, target: ReadOptions) -> Result<Self, String> {
        let mut listing = output.read(target).map_err(|errors| output.render(&errors, Color::Plain))?;
        // A compiler's ids shift with every change, which would drown the diff of a blessed file.
        listing.forget_labels();
        Ok(Self::new(listing, false))
    }

    fn new(listing: Listing, is_checked: bool) -> Self {
        Self { listing: Listing { comments: Comments::default(), ..listing }, is_checked }
    }

    /// The contents of an expected file that it matches.
    pub fn text(&self) -> Vec<u8> {
        text::print(&self.listing)
    }

    pub fn compare(&self, expected: &Source) -> Result<(), String> {
        let listing = expected.read(None).map_err(|errors| expected.render(&errors, Color::Plain))?;
        let diff = diff::compare(&listing, &self.listing, &diff::Options::default());
        if diff.is_same() {
            return Ok(());
        }
        let hunks = diff.render(expected.name(), "result", Color::Plain);
        Err(format!("the result differs from the expected file; if it is right, run with --bless\n{hunks}"))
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
