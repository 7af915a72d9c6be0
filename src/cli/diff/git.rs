//! The two ways in which git calls `diff`. A status other than 0 would end git's whole diff.

use std::path::Path;

use super::versions::{NO_FILE, Version};
use super::{Args, compare_all};
use crate::cli::failure::Failure;
use crate::cli::status::Status;
use crate::cli::{input, output};
use crate::pipeline::contain_panic;
use crate::source::{Color, Source, printable};
use crate::text::{self, Hash};
use crate::view::View;

/// git gives the path alone for an unmerged file. Otherwise a file, a hash and a mode follow for each side, and for a
/// renamed file its new path and a description.
pub fn external_diff(args: &Args) -> Result<Status, Failure> {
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
    compare_all(&[pair], args).map(|_| Status::Success)
}

/// Prints the text of one file: as pseudo-code if that is asked for and can be had, else as assembly, else as its errors.
pub fn convert(args: &Args) -> Result<Status, Failure> {
    let [path] = &args.inputs[..] else {
        return Err(Failure::new(format_args!("--textconv takes one file, not {}", args.inputs.len())));
    };
    // git may pass a temporary file, whose name must not show. A file that is called `-` is still a file.
    let text = match input::read_bytes(&Path::new(".").join(path)) {
        Ok(bytes) => contain_panic(|| text_of(&Source::new("module", bytes), args)).unwrap_or_else(remark),
        Err(failure) => return Ok(failure.report(Status::Success)),
    };
    output::print(text).map(|()| Status::Success)
}

fn text_of(source: &Source, args: &Args) -> String {
    let listing = match source.read(args.target) {
        Ok(listing) => listing,
        Err(errors) => {
            // Two bad files with the same errors still differ.
            let (size, Hash(hash)) = (source.bytes().len(), Hash::of_bytes(source.bytes()));
            return remark(format!("{size} bytes with the hash {hash:016x}\n{}", source.render(&errors, Color::Plain)));
        }
    };
    let assembly = printable(&text::print_utf8(&listing));
    match args.code.then(|| View::new(listing)) {
        None => assembly,
        Some(Ok(view)) => view.code().to_string(),
        Some(Err(errors)) => remark(source.render(&errors, Color::Plain)) + &assembly,
    }
}

fn remark(text: String) -> String {
    text.trim_end().lines().map(|line| format!("; {line}\n")).collect()
}
