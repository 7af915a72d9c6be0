//! Response files: `@FILE` stands for the arguments in FILE.

use std::ffi::OsString;
use std::path::Path;

use super::failure::Failure;
use super::input;
use crate::source;

/// How many response files one command may read, which also ends a file that names itself.
const MOST_FILES: usize = 1000;

/// Replaces each `@FILE` before a `--` with the file's words, which are quoted as for a POSIX shell.
pub fn expand(args: impl DoubleEndedIterator<Item = OsString>) -> Result<Vec<OsString>, Failure> {
    let mut pending: Vec<OsString> = args.rev().collect();
    let mut expanded = Vec::with_capacity(pending.len());
    let mut files = 0;
    while let Some(arg) = pending.pop_if(|arg| arg != "--") {
        let Some(path) = arg.to_str().and_then(|arg| arg.strip_prefix('@')).filter(|path| !path.is_empty()) else {
            expanded.push(arg);
            continue;
        };
        files += 1;
        if files > MOST_FILES {
            return Err(Failure::new(format_args!("more than {MOST_FILES} response files; does {path} name itself?")));
        }
        pending.extend(words_in(Path::new(path))?.into_iter().rev().map(OsString::from));
    }
    expanded.extend(pending.into_iter().rev());
    Ok(expanded)
}

/// The words of a response file or a file of flags. Only its comments may have bytes that are no text.
pub fn words_in(path: &Path) -> Result<Vec<String>, Failure> {
    let bytes = source::decode(input::read_bytes(path)?).map_err(|error| Failure::io("read", path, error))?;
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n");
    // Where a backslash separates the parts of a path, it escapes nothing.
    let text = if cfg!(windows) { text.replace('\\', "/") } else { text };
    let words = shlex::split(&text).ok_or_else(|| Failure::io("read", path, "a quotation is not closed"))?;
    match words.iter().find(|word| word.contains(char::REPLACEMENT_CHARACTER)) {
        Some(word) => Err(Failure::io("read", path, format_args!("`{word}` is not UTF-8"))),
        None => Ok(words),
    }
}
