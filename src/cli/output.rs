//! Writing results, so that a failure leaves the old file whole.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::failure::Failure;
use super::input::is_standard_stream;
use crate::source::Form;

// Where a module goes, and in which form.
#[derive(clap::Args, Clone, Debug, Default)]
pub struct Output {
    /// Write here: .spv gives a binary, .spvasm text, any other name the input's form [default: text on standard output]
    #[arg(short = 'o', long = "output", value_name = "OUTPUT")]
    pub path: Option<PathBuf>,

    /// Write this form, whatever the output's name
    #[arg(long, value_name = "FORM")]
    pub emit: Option<Form>,
}

impl Output {
    pub fn form(&self, input: Form) -> Form {
        self.emit.unwrap_or_else(|| match self.path.as_deref().map(Path::extension) {
            None => Form::Text,
            Some(Some(extension)) if extension.eq_ignore_ascii_case("spv") => Form::Binary,
            Some(Some(extension)) if extension.eq_ignore_ascii_case("spvasm") => Form::Text,
            Some(_) => input,
        })
    }
}

impl clap::ValueEnum for Form {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Text, Self::Binary]
    }

    fn to_possible_value(&self) -> Option<clap::builder::PossibleValue> {
        Some(clap::builder::PossibleValue::new(match self {
            Self::Text => "text",
            Self::Binary => "binary",
        }))
    }
}

/// Writes to a file, or to standard output when there is no path or it is `-`.
pub fn write(path: Option<&Path>, bytes: &[u8]) -> Result<(), Failure> {
    match path.filter(|path| !is_standard_stream(path)) {
        Some(path) => write_file(path, bytes).map_err(|error| Failure::io("write", path, error)),
        None => print(bytes),
    }
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no failure.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::new(format_args!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => replace(path, None, bytes),
        Err(error) => Err(error),
        Ok(old) if old.is_file() => replace(path, Some(old), bytes),
        Ok(_) => match linked_file(path) {
            Some((target, old)) => replace(&target, Some(old), bytes),
            None => File::create(path)?.write_all(bytes),
        },
    }
}

/// `/dev/stdout` and its kin are links, but they stand for a stream that another process holds open, and which a new
/// file of the same name would not reach.
pub fn is_link_to_stream(path: &Path) -> bool {
    (path.starts_with("/dev") || path.starts_with("/proc")) && path.is_symlink()
}

/// The regular file that a symbolic link leads to.
fn linked_file(link: &Path) -> Option<(PathBuf, Metadata)> {
    if is_link_to_stream(link) {
        return None;
    }
    let target = fs::canonicalize(link).ok()?;
    let metadata = fs::metadata(&target).ok().filter(Metadata::is_file)?;
    Some((target, metadata))
}

/// Writes beside `path`, and renames the whole result over it.
fn replace(path: &Path, old: Option<Metadata>, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    // Unlike tempfile's own way to create it, this gives the file the usual permissions.
    let mut file = tempfile::Builder::new().prefix(".spvasm-opt").make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}
