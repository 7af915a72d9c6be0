//! `spvasm-opt fmt`.

use std::io;
use std::path::{Path, PathBuf};

use super::failure::Failure;
use super::input::{self, Target};
use super::status::Status;
use super::{failure, output};
use crate::base::Diagnostic;
use crate::diff::{self, Diff};
use crate::source::{Form, Source};

/// Lay out assembly text in the canonical form
///
/// Names, comments and blank lines between groups stay, and text without a version gets none. It may be a fragment of
/// a module. Without --check or --write, the result goes to standard output.
#[derive(clap::Args)]
pub struct Args {
    /// Files, folders of .spvasm files, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// Change nothing; print a diff and exit with 1 if a file is not in the canonical form
    #[arg(long, conflicts_with = "write")]
    check: bool,

    /// Replace each file that is not in the canonical form
    #[arg(long)]
    write: bool,

    /// Replace every id with a stable name, which depends on no number and changes little with an edit
    #[arg(long, value_name = "SCHEME", num_args = 0..=1, require_equals = true, default_missing_value = "1", value_parser = ["1"])]
    stable_ids: Option<String>,

    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args) -> Status {
    let trouble = if args.check { Status::Trouble } else { Status::Failed };
    let settle = |outcome: Result<Status, Failure>| outcome.unwrap_or_else(|failure| failure.report(trouble));
    let format_all =
        |files: Vec<PathBuf>| files.iter().map(|file| settle(format(file, &args))).fold(Status::Success, Status::max);
    args.inputs
        .iter()
        .map(|input| settle(input::files_at(input, &["spvasm"]).map(format_all)))
        .fold(Status::Success, Status::max)
}

fn format(path: &Path, args: &Args) -> Result<Status, Failure> {
    let original = input::read_bytes(path)?;
    let source = Source::new(input::name_of(path), original.clone());
    if source.form() == Form::Binary && (args.check || args.write) {
        let error =
            Diagnostic::error("this is a binary, which has no layout").with_help("`spvasm-opt dis` turns it into text");
        return Err(Failure::in_source(&source, &[error]));
    }
    let mut listing = source.read(args.target).map_err(|errors| Failure::in_source(&source, &errors))?;
    if args.stable_ids.is_some() {
        if let Some(unknown) = listing.first_unknown() {
            let warning =
                Diagnostic::warning("the ids stay as they are, since any word of an unknown instruction may be one");
            failure::warn(&source, &[warning.at(unknown.place)]);
        }
        listing.forget_labels();
    }
    let formatted = source.reprint(&listing);
    if args.check {
        let diff = Diff::new(original, formatted, diff::Options::default().context);
        output::print(diff.render(
            source.name(),
            &format!("{} (formatted)", source.name()),
            failure::color_of(&io::stdout()),
        ))?;
        return Ok(if diff.is_same() { Status::Success } else { Status::Failed });
    }
    if !args.write || input::is_standard_stream(path) {
        output::print(formatted)?;
    } else if formatted != original {
        output::write(Some(path), &formatted)?;
    }
    Ok(Status::Success)
}
