//! `spvasm-opt diff`.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use clap::ColorChoice;

use super::failure::Failure;
use super::input::{self, Target};
use super::status::Status;
use super::{failure, output, walk};
use crate::diff::{self, Diff, LineCounts};
use crate::listing::Listing;
use crate::source::{Color, Source, printable};
use crate::text;

/// What diffs and git call a file that does not exist.
const NO_FILE: &str = "/dev/null";

/// Compare two modules, or two folders of them, up to ids and the order of declarations
///
/// Exits with 0 if they are the same, 1 if they differ, and 2 if one cannot be read.
#[derive(clap::Args)]
#[command(override_usage = "spvasm-opt diff [OPTIONS] <A> <B>\n       spvasm-opt diff [OPTIONS] --git -- <ARGS>...")]
pub struct Args {
    /// Text or binaries, or two folders; changes are shown in the names of the first
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,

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

    #[command(flatten)]
    target: Target,
}

/// One side of a comparison: the file to read, if it exists, and what to call it.
struct Version {
    file: Option<PathBuf>,
    name: String,
}

impl Version {
    fn of(file: PathBuf) -> Self {
        Self { name: input::name_of(&file), file: Some(file) }
    }

    fn missing() -> Self {
        Self { file: None, name: NO_FILE.into() }
    }

    fn read(&self, target: Target) -> Result<Option<Listing>, Failure> {
        let Some(file) = &self.file else { return Ok(None) };
        let source = Source::new(&self.name, input::read_bytes(file)?);
        source.read(target).map(Some).map_err(|errors| Failure::in_source(&source, &errors))
    }
}

pub fn run(args: Args) -> Status {
    let outcome = match &args.inputs[..] {
        _ if args.git => for_git(&args),
        [old, new] => versions(old, new).and_then(|pairs| compare_all(&pairs, &args)),
        other => Err(Failure::new(format_args!("diff compares two inputs, not {}", other.len()))),
    };
    outcome.unwrap_or_else(|failure| failure.report(Status::Trouble))
}

/// Two folders give a pair for each module in either. A file and a folder give the file of that name in the folder.
fn versions(old: &Path, new: &Path) -> Result<Vec<[Version; 2]>, Failure> {
    let namesake = |folder: &Path, file: &Path| folder.join(file.file_name().unwrap_or_default());
    let files = match (old.is_dir(), new.is_dir()) {
        (true, true) => return in_folders([old, new]),
        (true, false) => [namesake(old, new), new.into()],
        (false, true) => [old.into(), namesake(new, old)],
        (false, false) if input::is_standard_stream(old) && input::is_standard_stream(new) => {
            return Err(Failure::new("only one of the two modules can come from standard input"));
        }
        (false, false) => [old.into(), new.into()],
    };
    Ok(vec![files.map(Version::of)])
}

fn in_folders(folders: [&Path; 2]) -> Result<Vec<[Version; 2]>, Failure> {
    let mut pairs = BTreeMap::new();
    for (side, folder) in folders.into_iter().enumerate() {
        for file in walk::files_below(folder, input::MODULE_SUFFIXES)? {
            let name = file.strip_prefix(folder).unwrap_or(&file).to_owned();
            pairs.entry(name).or_insert_with(|| [Version::missing(), Version::missing()])[side] = Version::of(file);
        }
    }
    if pairs.is_empty() {
        let [old, new] = folders.map(Path::display);
        return Err(Failure::new(format_args!("there is no .spv or .spvasm file below {old} or {new}")));
    }
    Ok(pairs.into_values().collect())
}

/// git gives the path alone for an unmerged file. Otherwise a file, a hash and a mode follow for each side, and for a
/// renamed file its new path and a description.
fn for_git(args: &Args) -> Result<Status, Failure> {
    let (path, files, new_path, description) = match &args.inputs[..] {
        [path] => return output::print(format!("* Unmerged path {}\n", path.display())).map(|()| Status::Success),
        [path, old, _, _, new, _, _] => (path, [old, new], path, None),
        [path, old, _, _, new, _, _, new_path, description @ ..] => (path, [old, new], new_path, description.first()),
        other => {
            return Err(Failure::new(format_args!("--git takes 1, 7 or 9 arguments from git, not {}", other.len())));
        }
    };
    let names = [format!("a/{}", path.display()), format!("b/{}", new_path.display())];
    let description = description.map(|text| text.display().to_string()).unwrap_or_default();
    output::print(printable(&format!("diff --git {} {}\n{description}", names[0], names[1])))?;
    let pair = [0, 1].map(|side| match files[side] {
        file if file.as_os_str() == NO_FILE => Version::missing(),
        // A file that is called `-` is still a file.
        file => Version { file: Some(Path::new(".").join(file)), name: names[side].clone() },
    });
    // Any other status would end git's whole diff, so a file that cannot be read is only reported.
    compare_all(&[pair], args).map(|_| Status::Success)
}

/// A module that cannot be read does not stop the others.
fn compare_all(pairs: &[[Version; 2]], args: &Args) -> Result<Status, Failure> {
    let (mut status, mut stats) = (Status::Success, Vec::new());
    for pair @ [old, new] in pairs {
        match compare(pair, args) {
            Err(failure) => status = failure.report(Status::Trouble),
            Ok(diff) if diff.is_same() => {}
            Ok(diff) => {
                status = status.max(Status::Failed);
                if args.stat {
                    let name = printable(if new.file.is_some() { &new.name } else { &old.name });
                    stats.push(StatRow { name, lines: diff.changed_lines() });
                } else {
                    output::print(diff.render(&old.name, &new.name, color(args)))?;
                }
            }
        }
    }
    output::print(stat_table(stats)).map(|()| status)
}

fn compare([old, new]: &[Version; 2], args: &Args) -> Result<Diff, Failure> {
    let whole = |listing: Option<Listing>| listing.as_ref().map(text::print).unwrap_or_default();
    Ok(match (old.read(args.target)?, new.read(args.target)?) {
        (Some(old), Some(new)) => {
            diff::compare(&old, &new, &diff::Options { ignore_debug: args.ignore_debug, context: args.context })
        }
        (old, new) => Diff::new(whole(old), whole(new), args.context),
    })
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
        let lines = LineCounts {
            removed: rows.iter().map(|row| row.lines.removed).sum(),
            added: rows.iter().map(|row| row.lines.added).sum(),
        };
        rows.push(StatRow { name: format!("{} modules", rows.len()), lines });
    }
    rows.iter()
        .map(|StatRow { name, lines }| format!("{name:width$} | +{} -{}\n", lines.added, lines.removed))
        .collect()
}
