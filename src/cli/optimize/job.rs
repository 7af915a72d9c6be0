//! Optimizing one file.

use std::io;
use std::path::Path;

use crate::cli::failure::{Failure, color_of};
use crate::cli::input::read_listing;
use crate::cli::output;
use crate::cli::status::Status;
use crate::listing::Listing;
use crate::pipeline::{self, Optimized, Options, Trace, contain_panic};
use crate::source::{Form, Source};

/// What came of one file.
pub struct Job {
    /// Everything for standard error.
    pub messages: String,
    /// There are none if it failed.
    pub sizes: Option<Sizes>,
    pub status: Status,
}

/// In bytes.
pub struct Sizes {
    pub read: usize,
    pub written: usize,
}

impl Job {
    pub fn run(input: &Path, output: Option<&Path>, form: impl FnOnce(Form) -> Form, options: &Options) -> Self {
        let mut messages = String::new();
        let work = || {
            let (source, listing) = read_listing(input, options.target())?;
            let Optimized { listing, is_undecided, .. } = optimize(&source, listing, options, &mut messages)?;
            let bytes = form(source.form()).write(&listing, options.settings.max_id_bound);
            let bytes = bytes.map_err(|error| Failure::in_source(&source, &[error]))?;
            output::write(output, &bytes)?;
            let sizes = Sizes { read: source.bytes().len(), written: bytes.len() };
            Ok((sizes, if is_undecided { Status::Undecided } else { Status::Success }))
        };
        match contain_panic(work).unwrap_or_else(|fault| Err(Failure::io("optimize", input, fault))) {
            Ok((sizes, status)) => Self { messages, sizes: Some(sizes), status },
            Err(Failure(text)) => Self::failed(messages + &text),
        }
    }

    pub fn failed(messages: String) -> Self {
        Self { messages, sizes: None, status: Status::Failed }
    }
}

/// Optimizes what was read from `source`, and adds the reports and warnings to `messages`.
fn optimize(source: &Source, listing: Listing, options: &Options, messages: &mut String) -> Result<Optimized, Failure> {
    let reread = || source.read(options.target()).expect("it has been read once");
    let mut trace = Trace::new(source.name(), options, || color_of(&io::stderr()));
    let outcome = pipeline::optimize_traced(listing, &reread, options, trace.as_mut());
    messages.extend(trace.map(Trace::finish));
    let optimized = outcome.map_err(|errors| Failure::in_source(source, &errors))?;
    if !optimized.warnings.is_empty() {
        *messages += &Failure::in_source(source, &optimized.warnings).0;
    }
    Ok(optimized)
}
