//! The time and memory of a process, and the size of a module.

use std::ffi::OsString;
use std::fs;
use std::iter::Sum;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub const CAP_SECONDS: u32 = 20;
pub const CAP_GIB: u64 = 4;
/// The status with which `timeout` reports that the time was up.
const TIMED_OUT: i32 = 124;

/// The wall time of a command that is known to succeed, with nothing wrapped around it.
pub fn time(words: &[OsString]) -> Duration {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).stdout(Stdio::null()).stderr(Stdio::null());
    let start = Instant::now();
    let status = command.status();
    let elapsed = start.elapsed();
    assert!(status.is_ok_and(|status| status.success()), "{} failed", words[0].display());
    elapsed
}

#[derive(Clone, Copy)]
pub struct Cost {
    pub time: Duration,
    pub peak_kib: u64,
}

/// Runs a command under the caps. The time includes the start of `timeout`, `prlimit` and GNU `time`.
pub fn capped(words: &[OsString]) -> Result<Cost, String> {
    let mut command = Command::new("timeout");
    command.arg(CAP_SECONDS.to_string()).args(["prlimit", &format!("--as={}", CAP_GIB << 30), "time", "-f", "%M"]);
    let start = Instant::now();
    let output = command.args(words).output().map_err(|error| format!("cannot run `timeout`: {error}"))?;
    let time = start.elapsed();
    let messages = String::from_utf8_lossy(&output.stderr);
    match (output.status.code(), messages.lines().last().and_then(|line| line.parse().ok())) {
        (Some(0), Some(peak_kib)) => Ok(Cost { time, peak_kib }),
        (Some(TIMED_OUT), _) => Err(format!("over {CAP_SECONDS} s")),
        _ if messages.contains("bad_alloc") || messages.contains("memory allocation") => {
            Err(format!("over {CAP_GIB} GiB"))
        }
        _ => Err(format!("failed: {}", messages.lines().next().unwrap_or_default())),
    }
}

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub bytes: usize,
    /// Those inside functions, line information aside.
    pub instructions: usize,
}

impl Size {
    /// Measures a valid little-endian binary.
    pub fn of(path: &Path) -> Self {
        const HEADER_WORDS: usize = 5;
        const LINE: u32 = 8;
        const FUNCTION: u32 = 54;
        const NO_LINE: u32 = 317;
        let bytes = fs::read(path).expect("the module can be read");
        let words = bytes.as_chunks().0;
        let word_at = |at: usize| words.get(at).map(|&word| (at, u32::from_le_bytes(word)));
        let firsts =
            std::iter::successors(word_at(HEADER_WORDS), |&(at, word)| word_at(at + (word >> 16).max(1) as usize));
        let code = firsts.map(|(_, word)| word & 0xffff).skip_while(|&opcode| opcode != FUNCTION);
        Self { bytes: bytes.len(), instructions: code.filter(|opcode| ![LINE, NO_LINE].contains(opcode)).count() }
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::default(), |a, b| Self {
            bytes: a.bytes + b.bytes,
            instructions: a.instructions + b.instructions,
        })
    }
}
