//! Which files are compared with which.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::cli::failure::Failure;
use crate::cli::input::{self, Target};
use crate::cli::walk;
use crate::listing::Listing;
use crate::source::Source;

/// What diffs and git call a file that does not exist.
pub const NO_FILE: &str = "/dev/null";

/// One side of a comparison: the file to read, if it exists, and what to call it.
pub struct Version {
    pub file: Option<PathBuf>,
    pub name: String,
}

impl Version {
    fn of(file: PathBuf) -> Self {
        Self { name: input::name_of(&file), file: Some(file) }
    }

    pub fn missing() -> Self {
        Self { file: None, name: NO_FILE.into() }
    }

    pub fn read(&self, target: Target) -> Result<Option<(Source, Listing)>, Failure> {
        let Some(file) = &self.file else { return Ok(None) };
        let source = Source::new(&self.name, input::read_bytes(file)?);
        let listing = source.read(target).map_err(|errors| Failure::in_source(&source, &errors))?;
        Ok(Some((source, listing)))
    }
}

/// Two folders give a pair for each module in either. A file and a folder give the file of that name in the folder.
pub fn pairs(old: &Path, new: &Path) -> Result<Vec<[Version; 2]>, Failure> {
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
