//! The flags of the pipeline's table, on a command line.
//!
//! They are taken out before clap sees the rest: their order matters, `-O` and `-Os` are no short options as clap
//! knows them, and defining a hundred arguments would add to the start of every run. clap learns of them only to write
//! help, completions and messages.

use std::ffi::OsString;
use std::path::Path;

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, Command};

use super::failure::Failure;
use super::response::words_in;
use super::status::Status;
use super::usage::show_usage;
use crate::pipeline::{CONFIG_FLAG, FLAGS, Flag, Options, Syntax};

/// Parses the arguments after the command's name into the pipeline's options and the command's own.
///
/// `describe` adds what only help shows. The error is the status to end with, once help or a message is printed.
pub fn parse<A: clap::Args>(
    name: &'static str,
    describe: impl Fn(Command) -> Command,
    args: Vec<OsString>,
) -> Result<(Options, A), Status> {
    let args = expand_configs(args).map_err(|failure| failure.report(Status::Trouble))?;
    let command = || A::augment_args(Command::new(name).bin_name(name).no_binary_name(true));
    let explain = |error: clap::Error| show_usage(&error);
    let (options, rest) =
        take_flags(args).map_err(|message| explain(describe(command()).error(ErrorKind::InvalidValue, message)))?;
    let matches = command()
        .try_get_matches_from(&rest)
        .map_err(|error| explain(describe(with_flags(command())).try_get_matches_from(&rest).err().unwrap_or(error)))?;
    Ok((options, A::from_arg_matches(&matches).map_err(explain)?))
}

/// Replaces each `-Oconfig=FILE` with the flags in FILE, after a `-O0` that keeps an empty file from meaning `-O`.
fn expand_configs(args: Vec<OsString>) -> Result<Vec<OsString>, Failure> {
    let mut expanded = Vec::with_capacity(args.len());
    let mut args = args.into_iter().peekable();
    while let Some(arg) = args.next_if(|arg| arg != "--") {
        let attached = arg.to_str().and_then(|arg| arg.strip_prefix(CONFIG_FLAG)?.strip_prefix('='));
        let path = if arg == CONFIG_FLAG { args.next() } else { attached.map(OsString::from) };
        match path.filter(|path| !path.is_empty()) {
            Some(path) => expanded.extend(["-O0".into()].into_iter().chain(config_flags(path.as_ref())?)),
            None => expanded.push(arg),
        }
    }
    expanded.extend(args);
    Ok(expanded)
}

fn config_flags(path: &Path) -> Result<Vec<OsString>, Failure> {
    let words = words_in(path)?;
    // Tried alone first, so that the message names the file and no word is taken for an input.
    Options::parse(&words).map_err(|error| Failure::io("use", path, error))?;
    Ok(words.into_iter().map(OsString::from).collect())
}

fn take_flags(args: Vec<OsString>) -> Result<(Options, Vec<OsString>), String> {
    let mut options = Options::default();
    let mut rest = Vec::with_capacity(args.len());
    let mut args = args.into_iter().peekable();
    while let Some(arg) = args.next_if(|arg| arg != "--") {
        match arg.to_str().filter(|word| Flag::claims(word)) {
            Some(word) => {
                let next_word = || args.next().map(|next| next.to_string_lossy().into_owned());
                options.add_flag(word, next_word).map_err(|error| error.to_string())?;
            }
            None => rest.push(arg),
        }
    }
    rest.extend(args);
    Ok((options, rest))
}

/// Adds the table's flags to the definition of a command.
pub fn with_flags(command: Command) -> Command {
    let offered = FLAGS.iter().flat_map(|group| group.flags.iter().map(move |flag| (group.title, flag)));
    let (levels, long): (Vec<_>, Vec<_>) =
        offered.filter(|(_, flag)| !flag.is_refused()).partition(|(_, flag)| flag.name.starts_with("-O"));
    let help: Vec<_> = levels.iter().map(|(_, flag)| format!("{}: {}", flag.usage(), flag.summary)).collect();
    let level = Arg::new("level").short('O').value_name("LEVEL").num_args(0..=1).help(help.join(".\n"));
    command
        .arg(level.help_heading(levels[0].0).action(ArgAction::Append))
        .args(long.into_iter().map(|(title, flag)| argument(flag).help_heading(title)))
}

fn argument(flag: &Flag) -> Arg {
    let arg = Arg::new(flag.name).long(flag.name.trim_start_matches('-')).help(flag.summary);
    let long_help = flag.difference().map(|how| format!("{}. Unlike in spirv-opt: {how}", flag.summary));
    let arg = arg.long_help(long_help.unwrap_or_else(|| flag.summary.into())).hide_short_help(flag.is_single_pass());
    match flag.syntax {
        Syntax::Bare => arg.action(ArgAction::SetTrue),
        Syntax::Optional(value) => arg.action(ArgAction::Append).value_name(value).num_args(0..=1).require_equals(true),
        Syntax::Required(value) => arg.action(ArgAction::Append).value_name(value),
    }
}
