//! `spvasm-opt git-setup`.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs, io};

use super::failure::{Failure, conclude};
use super::output;
use super::status::Status;

const PROGRAM: &str = "spvasm-opt";
const ATTRIBUTE: &str = "*.spv diff=spirv";

/// Make `git diff` and `git log -p` show the .spv files of this repository
///
/// Adds a line to .gitattributes, and sets diff.spirv.textconv, command and xfuncname in the repository's own
/// configuration. Everything else stays, and running it again is harmless.
#[derive(clap::Args)]
pub struct Args {
    /// Show pseudo-code and reviews, in place of assembly
    #[arg(long)]
    code: bool,
}

pub fn run(args: Args) -> Status {
    conclude(set_up(&args))
}

fn set_up(args: &Args) -> Result<(), Failure> {
    // Going up needs no name of a folder, which may be in any encoding.
    if git(["rev-parse", "--is-inside-work-tree"])? != "true" {
        return Err(Failure::new("git-setup needs a working tree, and this folder is in none"));
    }
    let root = PathBuf::from(git(["rev-parse", "--show-cdup"])?);
    let (program, view) = (program()?, if args.code { " --code" } else { "" });
    let function = if args.code { r"^[^ }].*\) \{$" } else { "^ *(%[A-Za-z0-9_]+) = OpFunction " };
    configure("diff.spirv.textconv", &format!("{program} diff{view} --textconv --"))?;
    configure("diff.spirv.command", &format!("{program} diff{view} --git --"))?;
    configure("diff.spirv.xfuncname", function)?;

    let (attributes, sample) = (root.join(".gitattributes"), root.join("a.spv").display().to_string());
    let has_driver = || git(["check-attr", "diff", "--", &sample]).map(|answer| answer.ends_with(": spirv"));
    if has_driver()? {
        return Ok(());
    }
    add_attribute(&attributes)?;
    if has_driver()? {
        Ok(())
    } else {
        Err(Failure::new(format_args!("git does not follow `{ATTRIBUTE}`; does .git/info/attributes override it?")))
    }
}

/// How git is to call this program: by its name if that finds one, so that the setting outlasts a new version.
fn program() -> Result<String, Failure> {
    let file = format!("{PROGRAM}{}", env::consts::EXE_SUFFIX);
    let folders = env::var_os("PATH").unwrap_or_default();
    if env::split_paths(&folders).any(|folder| folder.is_absolute() && folder.join(&file).is_file()) {
        return Ok(PROGRAM.to_owned());
    }
    let path = env::current_exe().ok();
    let quoted = path.as_deref().and_then(Path::to_str).and_then(|path| shlex::try_quote(path).ok());
    quoted
        .map(String::from)
        .ok_or_else(|| Failure::new(format_args!("git would not find {PROGRAM}; put it on the PATH")))
}

fn configure(key: &str, value: &str) -> Result<(), Failure> {
    let old = git(["config", "--local", "--default", "", "--get", key])?;
    if old == value {
        return Ok(());
    }
    git(["config", "--local", "--replace-all", key, value])?;
    let replaced = if old.is_empty() { old } else { format!(", in place of {old:?}") };
    output::print(format!("set {key} to '{value}'{replaced}\n"))
}

/// The last line that matches a file wins, so the new one goes at the end.
fn add_attribute(path: &Path) -> Result<(), Failure> {
    let mut bytes = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
        other => other.map_err(|error| Failure::io("read", path, error))?,
    };
    if bytes.trim_ascii_end().rsplit(|&byte| byte == b'\n').next() == Some(ATTRIBUTE.as_bytes()) {
        return Ok(());
    }
    let line_end: &[u8] = if bytes.windows(2).any(|two| two == b"\r\n") { b"\r\n" } else { b"\n" };
    if bytes.last().is_some_and(|&last| last != b'\n') {
        bytes.extend(line_end);
    }
    bytes.extend([ATTRIBUTE.as_bytes(), line_end].concat());
    output::write(Some(path), &bytes)?;
    output::print(format!("added '{ATTRIBUTE}' to {}\n", path.display()))
}

/// The one line that git answers with.
fn git<const N: usize>(args: [&str; N]) -> Result<String, Failure> {
    let Output { status, stdout, stderr } = Command::new("git")
        .args(args)
        .output()
        .map_err(|error| Failure::new(format_args!("cannot run git: {error}")))?;
    if !status.success() {
        return Err(Failure::new(format_args!("git {} failed: {}", args[0], String::from_utf8_lossy(&stderr).trim())));
    }
    Ok(String::from_utf8_lossy(&stdout).trim_end_matches(['\r', '\n']).to_owned())
}
