//! `spvasm-opt diff`.

mod git;
mod versions;

use std::io;
use std::path::PathBuf;

use clap::ColorChoice;

use super::failure::Failure;
use super::input::Target;
use super::jobs::Jobs;
use super::status::Status;
use super::{failure, output};
use crate::diff::{self, Diff, LineCounts};
use crate::listing::Listing;
use crate::pipeline::contain_panic;
use crate::review::{Depth, Invalid, Review};
use crate::source::{Color, printable};
use crate::text;
use versions::Version;

/// Compare two modules, or two folders of them, up to ids and the order of declarations
///
/// Exits with 0 if they are the same, 1 if they differ, and 2 if one cannot be read.
#[derive(clap::Args)]
#[command(override_usage = "spvasm-opt diff [OPTIONS] <A> <B>\n       spvasm-opt diff [OPTIONS] --git -- <ARGS>...")]
pub struct Args {
    /// Text or binaries, or two folders; changes are shown in the names of the first
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,

    /// Review the change: the interface, the meaning, the cost, and the code as `show` prints it
    #[arg(long)]
    code: bool,

    /// Compare only the interfaces: entry points, inputs, outputs, bindings, layouts, constants and capabilities
    #[arg(long, conflicts_with_all = ["code", "context", "stat"])]
    interface: bool,

    /// Write the review as Markdown, for a pull request; without --interface it implies --code
    #[arg(long, conflicts_with_all = ["stat", "color"])]
    markdown: bool,

    /// Leave out names, source text and line information
    #[arg(long)]
    ignore_debug: bool,

    /// Show N unchanged lines around each change
    #[arg(short = 'U', long = "unified", value_name = "N", default_value_t = diff::Options::default().context)]
    context: usize,

    /// Show only how many lines change in each module
    #[arg(long)]
    stat: bool,

    /// When to use colour; `auto` does on a terminal, unless NO_COLOR is set
    #[arg(long, value_name = "WHEN", num_args = 0..=1, require_equals = true, default_value = "auto", default_missing_value = "always")]
    color: ColorChoice,

    /// Take the arguments of git's external diff driver, and exit with 0 as git requires
    #[arg(long)]
    git: bool,

    /// Print one file as text for git's textconv, and exit with 0 even if it is no module
    #[arg(long, conflicts_with_all = ["interface", "markdown", "ignore_debug", "context", "stat", "color", "git"])]
    textconv: bool,

    #[command(flatten)]
    target: Target,

    #[command(flatten)]
    jobs: Jobs,
}

impl Args {
    /// How much of a review is asked for, if any is.
    fn depth(&self) -> Option<Depth> {
        match self {
            Self { interface: true, .. } => Some(Depth::Interface),
            Self { code: true, stat: true, .. } => Some(Depth::Code),
            Self { code, markdown, .. } => (*code || *markdown).then_some(Depth::Whole),
        }
    }

    fn options(&self) -> diff::Options {
        diff::Options { ignore_debug: self.ignore_debug, context: self.context }
    }
}

pub fn run(args: Args) -> Status {
    let outcome = match &args.inputs[..] {
        _ if args.git => git::external_diff(&args),
        _ if args.textconv => git::convert(&args),
        [old, new] => versions::pairs(old, new).and_then(|pairs| compare_all(&pairs, &args)),
        other => Err(Failure::new(format_args!("diff compares two inputs, not {}", other.len()))),
    };
    outcome.unwrap_or_else(|failure| failure.report(Status::Trouble))
}

/// What there is to say about a pair of modules.
enum Report {
    Same,
    Text(String),
    Stat(StatRow),
}

/// A module that cannot be read does not stop the others.
fn compare_all(pairs: &[[Version; 2]], args: &Args) -> Result<Status, Failure> {
    let (mut status, mut stats, mut printed, mut gap) = (Status::Success, Vec::new(), Ok(()), "");
    let work = |pair: &_| contain_panic(|| compare(pair, args)).unwrap_or_else(|message| Err(Failure::new(message)));
    args.jobs.run(pairs, work, |report| {
        status = status.max(if matches!(report, Ok(Report::Same)) { Status::Success } else { Status::Failed });
        match report {
            Err(failure) => status = failure.report(Status::Trouble),
            Ok(Report::Stat(row)) => stats.push(row),
            Ok(Report::Text(text)) if printed.is_ok() => {
                printed = output::print(format!("{gap}{text}"));
                gap = if args.depth().is_some() { "\n" } else { "" };
            }
            Ok(_) => {}
        }
    });
    printed.and_then(|()| output::print(stat_table(stats))).map(|()| status)
}

fn compare(pair @ [old, new]: &[Version; 2], args: &Args) -> Result<Report, Failure> {
    let modules = [old.read(args.target)?, new.read(args.target)?];
    let listings = modules.each_ref().map(|module| module.as_ref().map(|(_, listing)| listing));
    let Some(depth) = args.depth() else { return Ok(compare_assembly(pair, listings, args)) };
    let review = match Review::new(listings, depth, &args.options()) {
        Ok(review) => review,
        Err(Invalid(side, errors)) => {
            let Some((source, _)) = &modules[side] else { return Ok(Report::Same) };
            if !args.git || args.markdown {
                return Err(Failure::in_source(source, &errors));
            }
            // git has no other way to show this change.
            failure::warn(source, &errors);
            return Ok(compare_assembly(pair, listings, args));
        }
    };
    let has_others = !args.git && args.inputs.iter().all(|input| input.is_dir());
    Ok(match args {
        _ if review.is_same() => Report::Same,
        Args { stat: true, .. } => Report::Stat(StatRow { name: printable(name(pair)), lines: review.changed_lines() }),
        Args { markdown: true, .. } => Report::Text(review.to_markdown(name(pair))),
        _ => Report::Text(review.to_text(has_others.then(|| name(pair)), color(args))),
    })
}

fn compare_assembly(pair @ [old, new]: &[Version; 2], listings: [Option<&Listing>; 2], args: &Args) -> Report {
    let whole = |listing: Option<&Listing>| listing.map(text::print).unwrap_or_default();
    let diff = match listings {
        [Some(old), Some(new)] => diff::compare(old, new, &args.options()),
        [old, new] => Diff::new(whole(old), whole(new), args.context),
    };
    match args.stat {
        _ if diff.is_same() => Report::Same,
        true => Report::Stat(StatRow { name: printable(name(pair)), lines: diff.changed_lines() }),
        false => Report::Text(diff.render(&old.name, &new.name, color(args))),
    }
}

/// What a pair is called: as its new file, if it has one.
fn name([old, new]: &[Version; 2]) -> &str {
    if new.file.is_some() { &new.name } else { &old.name }
}

fn color(args: &Args) -> Color {
    // Under git, the output goes to its pager, which shows colours.
    let is_paged = args.git && std::env::var_os("GIT_PAGER_IN_USE").is_some();
    match args.color {
        ColorChoice::Always => Color::Ansi,
        ColorChoice::Never => Color::Plain,
        ColorChoice::Auto if is_paged => failure::terminal_color(),
        ColorChoice::Auto => failure::color_of(&io::stdout()),
    }
}

struct StatRow {
    name: String,
    lines: LineCounts,
}

fn stat_table(mut rows: Vec<StatRow>) -> String {
    let width = rows.iter().map(|row| row.name.chars().count()).max().unwrap_or(0);
    if rows.len() > 1 {
        let lines = rows.iter().map(|row| row.lines).sum();
        rows.push(StatRow { name: format!("{} modules", rows.len()), lines });
    }
    rows.iter()
        .map(|StatRow { name, lines }| format!("{name:width$} | +{} -{}\n", lines.added, lines.removed))
        .collect()
}
