//! Finding the files below a folder.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use walkdir::{DirEntry, WalkDir};

use super::failure::Failure;

/// How often links may lead to one folder. A few folders that link to each other have more paths than can be listed.
const MOST_VISITS: usize = 10_000;

/// Whether the file's name ends in a dot and `suffix`.
pub fn has_suffix(path: &Path, suffix: &str) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.strip_suffix(suffix.as_bytes()).is_some_and(|stem| stem.ends_with(b"."))
}

/// The files below `folder` that have one of `suffixes`, in order, through symbolic links too.
///
/// A link to nothing may stand for such a file or for a folder of them. So it is listed whatever its name, and fails
/// when it is read, without stopping the others.
pub fn files_below(folder: &Path, suffixes: &[&str]) -> Result<Vec<PathBuf>, Failure> {
    let mut files = Vec::new();
    let mut visits = FxHashMap::default();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => count_visit(&entry, &mut visits)?,
            Ok(entry) => {
                if entry.file_type().is_file() && suffixes.iter().any(|suffix| has_suffix(entry.path(), suffix)) {
                    files.push(entry.into_path());
                }
            }
            // The link leads to a folder that is being listed already.
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) => match error.path() {
                Some(link) if link.is_symlink() && !link.exists() => files.push(link.to_owned()),
                _ => return Err(Failure::io("read", folder, error)),
            },
        }
    }
    Ok(files)
}

fn count_visit(folder: &DirEntry, visits: &mut FxHashMap<PathBuf, usize>) -> Result<(), Failure> {
    if !folder.path_is_symlink() {
        return Ok(());
    }
    let target = fs::canonicalize(folder.path()).map_err(|error| Failure::io("read", folder.path(), error))?;
    let count = visits.entry(target.clone()).or_default();
    *count += 1;
    if *count > MOST_VISITS {
        return Err(Failure::io("read", &target, format_args!("links lead to it in more than {MOST_VISITS} ways")));
    }
    Ok(())
}
