//! Optimizing one file.

use std::io;
use std::path::Path;

use crate::base::Diagnostic;
use crate::cli::failure::{Failure, color_of};
use crate::cli::input::read_listing;
use crate::cli::status::Status;
use crate::cli::{output, reduce};
use crate::listing::Listing;
use crate::pipeline::{self, Assurance, Optimized, Options, Trace, contain_panic};
use crate::source::{Form, Source};

/// What came of one file.
pub struct Job {
    /// Everything for standard error.
    pub messages: String,
    /// There are none if it failed.
    pub sizes: Option<Sizes>,
    pub assurance: Option<Assurance>,
}

/// In bytes.
pub struct Sizes {
    pub read: usize,
    pub written: usize,
}

impl Job {
    pub fn run(input: &Path, output: Option<&Path>, form: impl FnOnce(Form) -> Form, options: &Options) -> Self {
        let (mut messages, mut assurance) = (String::new(), None);
        let work = || {
            let (source, listing) = read_listing(input, options.target())?;
            let optimized = optimize(input, &source, listing, options, &mut messages)?;
            assurance = optimized.assurance;
            let bytes = form(source.form()).write(&optimized.listing, options.settings.max_id_bound);
            let bytes = bytes.map_err(|error| Failure::in_source(&source, &[error]))?;
            output::write(output, &bytes).map(|()| Sizes { read: source.bytes().len(), written: bytes.len() })
        };
        let outcome = contain_panic(work).unwrap_or_else(|fault| Err(Failure::io("optimize", input, fault)));
        let sizes = outcome.map_err(|Failure(text)| messages += &text).ok();
        Self { messages, assurance: assurance.filter(|_| sizes.is_some()), sizes }
    }

    pub fn status(&self) -> Status {
        match self {
            Self { sizes: None, .. } => Status::Failed,
            Self { assurance: Some(Assurance::Undecided), .. } => Status::Undecided,
            _ => Status::Success,
        }
    }
}

/// Optimizes what was read from `source`, and adds the reports and warnings to `messages`.
fn optimize(
    path: &Path,
    source: &Source,
    listing: Listing,
    options: &Options,
    messages: &mut String,
) -> Result<Optimized, Failure> {
    let reread = || source.read(options.target()).expect("it has been read once");
    let mut trace = Trace::new(source.name(), options, || color_of(&io::stderr()));
    let outcome = pipeline::optimize_traced(listing, &reread, options, trace.as_mut());
    messages.extend(trace.map(Trace::finish));
    let render = |diagnostics: &[Diagnostic]| {
        let advice = reduce::advice(path, source, options, diagnostics);
        Failure::in_source(source, diagnostics).0 + &advice.unwrap_or_default()
    };
    let optimized = outcome.map_err(|errors| Failure(render(&errors)))?;
    if !optimized.warnings.is_empty() {
        *messages += &render(&optimized.warnings);
    }
    Ok(optimized)
}
