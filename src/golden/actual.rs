//! The module that a case gives. Errors are text for the report.

use std::path::{Path, PathBuf};

use super::paths;
use super::report::Complaint;
use crate::check::{self, CheckOptions};
use crate::diff;
use crate::equiv::{self, Side};
use crate::listing::{Comments, Listing};
use crate::source::{Color, ReadOptions, Source};
use crate::text::spirv_dis::{self, HeaderWords};
use crate::text::{self, Naming};

/// How results are read, shown and compared.
#[derive(Clone, Copy)]
pub struct Settings {
    pub target: ReadOptions,
    /// What a result must meet to be valid, unless the author has waived that.
    pub rules: Option<CheckOptions>,
    pub names: Naming,
    pub ignore_debug: bool,
}

pub struct Actual {
    listing: Listing,
    header: HeaderWords,
    /// The file that the places of its instructions refer to.
    origin: Source,
    /// What it was compiled from.
    shader: Option<PathBuf>,
    settings: Settings,
}

impl Actual {
    pub(super) fn new(listing: Listing, origin: Source, settings: Settings) -> Self {
        let header = HeaderWords::of(&listing);
        Self { listing: Listing { comments: Comments::default(), ..listing }, header, origin, shader: None, settings }
    }

    /// Reads and validates the `output` of a compiler that was told to turn `shader` into `file`.
    pub fn compiled(output: Source, shader: &Path, file: &Path, settings: Settings) -> Result<Self, String> {
        let listing = output.read(settings.target).map_err(|errors| output.render(&errors, Color::Plain))?;
        let header = output.header_words(&listing);
        let mut actual = Self { header, shader: Some(shader.into()), ..Self::new(listing, output, settings) };
        actual.validate()?;
        paths::forget_output(&mut actual.listing, file);
        paths::forget_folder(&mut actual.listing, shader);
        if settings.names == Naming::Stable {
            // A compiler's ids shift with every change, which would drown the diff of a blessed file.
            actual.listing.forget_labels();
        }
        Ok(actual)
    }

    /// Asking again costs nothing.
    fn validate(&mut self) -> Result<(), String> {
        let Some(rules) = &self.settings.rules else { return Ok(()) };
        check::check(self.listing.clone(), rules).map_err(|errors| {
            let errors = self.origin.render(&errors, Color::Plain);
            format!("the result is not valid; if it is meant to be so, run with --skip-validation\n{errors}")
        })?;
        self.settings.rules = None;
        Ok(())
    }

    /// What check lines are matched against.
    pub fn text(&self) -> Vec<u8> {
        match self.settings.names {
            Naming::Stable => text::print(&self.listing),
            Naming::SpirvDis => spirv_dis::print(&self.listing, self.header),
        }
    }

    /// The contents of an expected file that it matches, in canonical text. An invalid module gives none.
    pub fn bless(mut self) -> Result<Vec<u8>, String> {
        self.validate()?;
        Ok(match self.settings.names {
            // Any word of an unknown instruction may be an id, so then the numbers have to stay.
            Naming::SpirvDis if self.listing.first_unknown().is_none() => {
                text::print_named(&self.listing, &spirv_dis::friendly_names(&self.listing))
            }
            Naming::SpirvDis | Naming::Stable => text::print(&self.listing),
        })
    }

    /// Proves that it does nothing that the expected module may not do.
    pub fn prove(&self, expected: &Source) -> Result<(), String> {
        let runnable =
            |listing, source: &Source| equiv::runnable(listing).map_err(|errors| source.render(&errors, Color::Plain));
        let (before, after) =
            (runnable(self.read(expected)?, expected)?, runnable(self.listing.clone(), &self.origin)?);
        equiv::prove(&before, &after).map_err(|doubt| {
            let remarks = [(Side::A, expected), (Side::B, &self.origin)];
            let remarks = remarks.map(|(side, source)| source.render(doubt.remarks(side), Color::Plain));
            format!("not blessed: the result is not proved to compute the same\n{}", remarks.concat())
        })
    }

    pub fn compare(&self, expected: &Source) -> Result<(), Complaint> {
        let options = diff::Options { ignore_debug: self.settings.ignore_debug, ..diff::Options::default() };
        let diff = diff::compare(&self.read(expected)?, &self.listing, &options);
        if diff.is_same() {
            return Ok(());
        }
        let hunks = diff.render(expected.name(), "result", Color::Plain);
        // One change in a compiler shows in many cases, each time between other lines.
        let gist = hunks.split_inclusive('\n').skip(2).filter(|line| line.starts_with(['-', '+'])).collect();
        let text = format!("the result differs from the expected file; if it is right, run with --bless\n{hunks}");
        Err(Complaint { text, gist })
    }

    fn read(&self, expected: &Source) -> Result<Listing, String> {
        let mut listing = expected.read(None).map_err(|errors| expected.render(&errors, Color::Plain))?;
        if let Some(shader) = &self.shader {
            paths::forget_folder(&mut listing, shader);
        }
        Ok(listing)
    }
}
