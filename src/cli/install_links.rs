//! `spvasm-opt install-links`.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io};

use file_id::get_file_id;

use super::failure::{Failure, conclude};
use super::output;
use super::status::Status;
use super::tools::TOOLS;
use super::usage::PROGRAM;

/// The script that stands for the program, if the process is an interpreter's.
pub static SCRIPT: OnceLock<PathBuf> = OnceLock::new();

/// Make links to this program under the names of SPIRV-Tools' programs
///
/// With DIR first on PATH, builds that call spirv-opt, spirv-val and the others call this program. If one of the names
/// is taken by anything but such a link, nothing is changed.
#[derive(clap::Args)]
pub struct Args {
    /// The folder for the links; it is made if need be
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(args: Args) -> Status {
    conclude(install(&args.folder))
}

fn install(folder: &Path) -> Result<(), Failure> {
    let program = program().map_err(|error| Failure::io("find", PROGRAM.as_ref(), error))?;
    let links: Vec<_> = TOOLS.iter().map(|tool| folder.join(format!("{}{EXE_SUFFIX}", tool.name))).collect();
    if let Some(taken) = links.iter().find(|link| link.symlink_metadata().is_ok() && !is_ours(link, &program)) {
        return Err(Failure::io("make", taken, format_args!("it exists, and is no link to {PROGRAM}")));
    }
    fs::create_dir_all(folder).map_err(|error| Failure::io("make", folder, error))?;
    for link in &links {
        replace(link, &program).map_err(|error| Failure::io("make", link, error))?;
    }
    output::print(format!("{} links to {} are in {}\n", links.len(), program.display(), folder.display()))
}

fn program() -> io::Result<PathBuf> {
    match SCRIPT.get() {
        None => std::env::current_exe(),
        Some(script) if script.file_stem().is_some_and(|name| name == PROGRAM) => std::path::absolute(script),
        Some(_) => Err(io::Error::other("call the command by that name")),
    }
}

/// A link to a copy of the program that has moved since is ours too.
fn is_ours(link: &Path, program: &Path) -> bool {
    match fs::read_link(link) {
        Ok(target) => target == program || target.file_stem().is_some_and(|name| name == PROGRAM),
        Err(_) => cfg!(not(unix)) && get_file_id(link).is_ok_and(|id| get_file_id(program).is_ok_and(|own| id == own)),
    }
}

/// A build that is running never finds the name missing.
fn replace(link: &Path, program: &Path) -> io::Result<()> {
    #[cfg(unix)]
    let make = |path: &Path| std::os::unix::fs::symlink(program, path);
    // Windows grants symbolic links to few users.
    #[cfg(not(unix))]
    let make = |path: &Path| fs::hard_link(program, path);
    let folder = link.parent().unwrap_or(Path::new("."));
    Ok(tempfile::Builder::new().prefix(".spvasm-opt").make_in(folder, make)?.persist(link)?)
}
