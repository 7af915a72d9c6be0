//! The module that a case gives. Errors are text for the report.

use crate::check::{self, CheckOptions};
use crate::equiv::{self, Side};
use crate::listing::{Comments, Listing};
use crate::source::{Color, ReadOptions, Source};
use crate::{diff, text};

pub struct Actual {
    listing: Listing,
    /// The file that the places of its instructions refer to.
    origin: Source,
    /// What it must meet to be valid, unless the author has waived that.
    rules: Option<CheckOptions>,
}

impl Actual {
    pub(super) fn new(listing: Listing, origin: Source, rules: Option<CheckOptions>) -> Self {
        Self { listing: Listing { comments: Comments::default(), ..listing }, origin, rules }
    }

    /// Reads and validates what a compiler wrote.
    pub fn compiled(output: Source, target: ReadOptions, rules: Option<CheckOptions>) -> Result<Self, String> {
        let listing = output.read(target).map_err(|errors| output.render(&errors, Color::Plain))?;
        let mut actual = Self::new(listing, output, rules);
        actual.validate()?;
        // A compiler's ids shift with every change, which would drown the diff of a blessed file.
        actual.listing.forget_labels();
        Ok(actual)
    }

    /// Asking again costs nothing.
    fn validate(&mut self) -> Result<(), String> {
        let Some(rules) = &self.rules else { return Ok(()) };
        check::check(self.listing.clone(), rules).map_err(|errors| {
            let errors = self.origin.render(&errors, Color::Plain);
            format!("the result is not valid; if it is meant to be so, run with --skip-validation\n{errors}")
        })?;
        self.rules = None;
        Ok(())
    }

    /// What check lines are matched against.
    pub(super) fn text(&self) -> Vec<u8> {
        text::print(&self.listing)
    }

    /// The contents of an expected file that it matches. An invalid module gives none.
    pub fn bless(mut self) -> Result<Vec<u8>, String> {
        self.validate().map(|()| self.text())
    }

    /// Proves that it does nothing that the expected module may not do.
    pub fn prove(&self, expected: &Source) -> Result<(), String> {
        let runnable =
            |listing, source: &Source| equiv::runnable(listing).map_err(|errors| source.render(&errors, Color::Plain));
        let listing = expected.read(None).map_err(|errors| expected.render(&errors, Color::Plain))?;
        let (before, after) = (runnable(listing, expected)?, runnable(self.listing.clone(), &self.origin)?);
        equiv::prove(&before, &after).map_err(|doubt| {
            let remarks = [(Side::A, expected), (Side::B, &self.origin)];
            let remarks = remarks.map(|(side, source)| source.render(doubt.remarks(side), Color::Plain));
            format!("not blessed: the result is not proved to compute the same\n{}", remarks.concat())
        })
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
