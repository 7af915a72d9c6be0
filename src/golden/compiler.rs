//! Running the compiler under test.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::str::FromStr;
use std::time::Duration;

use wait_timeout::ChildExt;

/// How much of each output stream a failure shows.
const SHOWN_BYTES: u64 = 32 << 10;

/// The words of a command, with `{in}`, `{out}` and perhaps `{flags}` among or inside them.
#[derive(Clone, Debug)]
pub struct Compiler(Vec<String>);

#[derive(Debug)]
pub enum CompilerError {
    /// It ran and gave no module. The text has its output streams.
    Failed(String),
    CannotRun(io::Error),
}

impl From<io::Error> for CompilerError {
    fn from(error: io::Error) -> Self {
        Self::CannotRun(error)
    }
}

impl FromStr for Compiler {
    type Err = String;

    fn from_str(command: &str) -> Result<Self, String> {
        let words = shlex::split(command).ok_or("a quote is not closed")?;
        match ["{in}", "{out}"].into_iter().find(|marker| !words.iter().any(|word| word.contains(marker))) {
            Some(marker) => Err(format!("it lacks {marker}, as in 'glslang -V {{in}} -o {{out}}'")),
            None => Ok(Self(words)),
        }
    }
}

impl Compiler {
    pub fn program(&self) -> &str {
        &self.0[0]
    }

    pub fn takes_flags(&self) -> bool {
        self.0.iter().any(|word| word.contains("{flags}"))
    }

    /// Compiles `shader` to a file in the empty folder `scratch`.
    pub fn compile(
        &self,
        shader: &Path,
        flags: &[String],
        scratch: &Path,
        limit: Duration,
    ) -> Result<PathBuf, CompilerError> {
        let [module, stdout, stderr] = ["out.spv", "stdout", "stderr"].map(|name| scratch.join(name));
        // The compiler must not take the path for an option.
        let shader = Path::new(if shader.to_string_lossy().starts_with('-') { "." } else { "" }).join(shader);
        let words = self.words(&shader, &module, flags);
        let mut command = Command::new(&words[0]);
        // Files rather than pipes: they never fill up, and a process that outlives the compiler cannot hold us.
        command.args(&words[1..]).stdin(Stdio::null()).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
        let mut child = command.spawn()?;
        let what = match child.wait_timeout(limit)? {
            Some(status) if !status.success() => format!("failed ({status})"),
            Some(_) if module.exists() => return Ok(module),
            Some(_) => "wrote nothing to {out}".into(),
            None => {
                child.kill()?;
                child.wait()?;
                format!("did not finish in {} s", limit.as_secs())
            }
        };
        Err(CompilerError::Failed(format!("`{}` {what}\n{}{}", self.program(), excerpt(&stdout)?, excerpt(&stderr)?)))
    }

    /// A `{flags}` that stands alone gives a word for each flag.
    fn words(&self, input: &Path, output: &Path, flags: &[String]) -> Vec<OsString> {
        let joined = flags.join(" ");
        let markers = [("{in}", input.as_os_str()), ("{out}", output.as_os_str()), ("{flags}", joined.as_ref())];
        let expand = |word: &String| match word.as_str() {
            "{flags}" => flags.iter().map(OsString::from).collect(),
            _ => vec![substitute(word, &markers)],
        };
        self.0.iter().flat_map(expand).collect()
    }
}

fn substitute(word: &str, markers: &[(&str, &OsStr)]) -> OsString {
    let mut result = OsString::new();
    for piece in word.split_inclusive('}') {
        let marked = markers.iter().find_map(|&(marker, value)| Some((piece.strip_suffix(marker)?, value)));
        let (text, value) = marked.unwrap_or((piece, OsStr::new("")));
        result.push(text);
        result.push(value);
    }
    result
}

/// The start of a captured stream under its name, or nothing if it is empty.
fn excerpt(stream: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    let cut = File::open(stream)?.take(SHOWN_BYTES).read_to_end(&mut bytes)? as u64 == SHOWN_BYTES;
    let name = stream.file_name().unwrap_or_default().display();
    Ok(match String::from_utf8_lossy(&bytes).trim_end() {
        "" => String::new(),
        text => format!("{name}:\n{text}{}\n", if cut { " [cut]" } else { "" }),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_never_searched_for_markers() {
        let compiler: Compiler = "cc {flags} {x}{in},-Fo{out}!".parse().unwrap();
        let words = compiler.words("a {out}".as_ref(), "b".as_ref(), &["-D{in}".into(), "c d".into()]);
        assert_eq!(words, ["cc", "-D{in}", "c d", "{x}a {out},-Fob!"]);
    }
}
