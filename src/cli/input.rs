//! Reading the files that a command is given.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::failure::Failure;
use super::walk::files_below;
use crate::base::limits;
use crate::listing::Listing;
use crate::source::{ReadOptions, Source};
use crate::spec::TargetEnv;

/// What the names of modules end in.
pub const MODULE_SUFFIXES: &[&str] = &["spv", "spvasm"];

// The options of every command. A doc comment here would replace the command's own in its help.
#[derive(clap::Args, Clone, Copy, Debug)]
pub struct Target {
    /// Where the module is to run, such as vulkan1.3 or spv1.5
    #[arg(long = "target-env", value_name = "ENV", overrides_with = "env")]
    pub env: Option<TargetEnv>,

    /// Refuse a module whose id bound is larger
    #[arg(long, value_name = "N", default_value_t = limits::ID_BOUND, hide_short_help = true)]
    pub max_id_bound: u32,
}

impl From<Target> for ReadOptions {
    fn from(target: Target) -> Self {
        Self { env: target.env, id_bound: target.max_id_bound }
    }
}

/// Whether `path` is `-`, which stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The contents of a file or of standard input, within the size limit.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Failure> {
    let bytes = if is_standard_stream(path) {
        read_limited(io::stdin().lock(), 0)
    } else {
        File::open(path).and_then(|file| read_limited(&file, file.metadata()?.len()))
    };
    bytes.map_err(|error| match fs::read_link(path) {
        Ok(target) => Failure::io("read", path, format_args!("it is a link to {}: {error}", target.display())),
        Err(_) => Failure::io("read", path, error),
    })
}

/// A pipe or a device has more than its `known_size`, so the limit is applied to what arrives as well.
fn read_limited(reader: impl Read, known_size: u64) -> io::Result<Vec<u8>> {
    const LIMIT: u64 = limits::FILE_BYTES as u64;
    let too_large = || io::Error::other(format!("it is larger than the limit of {} MiB", LIMIT >> 20));
    if known_size > LIMIT {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(known_size as usize + 1);
    if reader.take(LIMIT + 1).read_to_end(&mut bytes)? as u64 > LIMIT { Err(too_large()) } else { Ok(bytes) }
}

/// What messages call the input at `path`.
pub fn name_of(path: &Path) -> String {
    if is_standard_stream(path) { "<stdin>".into() } else { path.display().to_string() }
}

pub fn read_source(path: &Path) -> Result<Source, Failure> {
    Ok(Source::new(name_of(path), read_bytes(path)?))
}

/// Reads a module in either form. The source is for later diagnostics.
pub fn read_listing(path: &Path, options: impl Into<ReadOptions>) -> Result<(Source, Listing), Failure> {
    let source = read_source(path)?;
    let listing = source.read(options).map_err(|errors| Failure::in_source(&source, &errors))?;
    Ok((source, listing))
}

/// `input` itself, or if it is a folder the files below it that have one of `extensions`. There must be one.
pub fn files_at(input: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>, Failure> {
    let files = if input.is_dir() { files_below(input, extensions)? } else { vec![input.to_owned()] };
    if files.is_empty() {
        let wanted = extensions.join(" or .");
        return Err(Failure::new(format_args!("there is no .{wanted} file below {}", input.display())));
    }
    Ok(files)
}
