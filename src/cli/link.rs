//! `spvasm-opt link`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args as _, Command};

use super::failure::{Failure, color_of};
use super::output::{self, Output};
use super::status::Status;
use super::{input, pass_flags};
use crate::base::Diagnostic;
use crate::link::{Files, LinkOptions, link};
use crate::listing::Listing;
use crate::pipeline::{self, Options, Trace};
use crate::source::{ReadOptions, Source, render_unplaced};

#[derive(clap::Args)]
struct Args {
    /// The modules, as text or binaries
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    #[command(flatten)]
    output: Output,

    #[command(flatten)]
    allowances: Allowances,
}

#[derive(clap::Args, Clone, Copy)]
#[command(about = None, long_about = None)]
pub struct Allowances {
    /// Keep the exports, so that the result can be linked again
    #[arg(long)]
    create_library: bool,

    /// Keep the imports that no module exports, instead of refusing them
    #[arg(long)]
    allow_partial_linkage: bool,

    /// Let an imported function's parameters point to other types than its definition's, and cast at each call
    #[arg(long)]
    allow_pointer_mismatch: bool,

    /// Give the result the newest of the modules' versions, instead of demanding that all have the same
    #[arg(long)]
    use_highest_version: bool,
}

pub fn define(command: Command) -> Command {
    describe(pass_flags::with_flags(Args::augment_args(command)))
}

fn describe(command: Command) -> Command {
    command.about("Join modules into one, resolving imports against exports; pass flags optimize the result")
}

pub fn run(mut args: Vec<OsString>) -> Status {
    // Here, no pass flag means no pass.
    args.insert(0, "-O0".into());
    match pass_flags::parse("spvasm-opt link", describe, args) {
        Ok((options, Args { inputs, output, allowances })) => {
            link_files(&inputs, allowances, &output, &options).unwrap_or_else(|failure| failure.report(Status::Failed))
        }
        Err(status) => status,
    }
}

pub fn link_files(
    inputs: &[PathBuf],
    allowances: Allowances,
    output: &Output,
    options: &Options,
) -> Result<Status, Failure> {
    let (sources, modules) = read_all(inputs, options.target())?;
    let mut files = Files::default();
    for (source, module) in sources.iter().zip(&modules) {
        files.add(source.name(), module).map_err(|error| Failure::new(error.message))?;
    }
    let explain = |diagnostics| render(diagnostics, &files, &sources);
    let Allowances { create_library, allow_partial_linkage, allow_pointer_mismatch, use_highest_version } = allowances;
    let allowed = LinkOptions { create_library, allow_partial_linkage, allow_pointer_mismatch, use_highest_version };
    let linked = link(&modules, &files, allowed, options.check_options()).map_err(explain)?;
    let mut trace = Trace::new("<linked>", options, || color_of(&std::io::stderr()));
    let outcome = pipeline::optimize_traced(linked.clone(), &|| linked.clone(), options, trace.as_mut());
    Failure(trace.map(Trace::finish).unwrap_or_default()).report(Status::Success);
    let optimized = outcome.map_err(explain)?;
    explain(optimized.warnings).report(Status::Success);
    let bytes = output.form(sources[0].form()).write(&optimized.listing, options.settings.max_id_bound);
    output::write(output.path.as_deref(), &bytes.map_err(|error| explain(vec![error]))?)?;
    Ok(if optimized.assurance == Some(pipeline::Assurance::Undecided) { Status::Undecided } else { Status::Success })
}

/// Reads on after a bad input, so that one run names them all.
fn read_all(paths: &[PathBuf], reading: ReadOptions) -> Result<(Vec<Source>, Vec<Listing>), Failure> {
    let mut messages = String::new();
    let read = |path: &PathBuf| input::read_listing(path, reading).map_err(|Failure(text)| messages += &text).ok();
    let inputs = paths.iter().filter_map(read).unzip();
    if messages.is_empty() { Ok(inputs) } else { Err(Failure(messages)) }
}

fn render(diagnostics: Vec<Diagnostic>, files: &Files, sources: &[Source]) -> Failure {
    let color = color_of(&std::io::stderr());
    let rendered = diagnostics.into_iter().map(|diagnostic| match files.localize(diagnostic) {
        (Some(file), diagnostic) => sources[file].render(&[diagnostic], color),
        (None, diagnostic) => render_unplaced(&diagnostic, color),
    });
    Failure(rendered.collect())
}
