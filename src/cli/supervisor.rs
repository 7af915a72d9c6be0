//! Running the user's programs, so that none of their processes or files outlives a timeout or an interruption.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tempfile::TempDir;
use wait_timeout::ChildExt;

use super::failure::Failure;
use crate::base::limits;
use crate::source::printable;

/// How much of each output stream a failure shows.
const SHOWN_BYTES: usize = 32 << 10;

pub struct Supervisor {
    limit: Duration,
    scratch: TempDir,
    /// The programs that are running, each the leader of a process group. An interruption takes the lock for good.
    running: Arc<Mutex<Vec<u32>>>,
}

/// What came of running a program.
pub struct Outcome {
    program: String,
    /// There is none if the time ran out.
    pub status: Option<ExitStatus>,
    limit: Duration,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Supervisor {
    pub fn new(seconds: u32) -> Result<Self, Failure> {
        let scratch = tempfile::tempdir().map_err(|error| Failure::io("write to", &std::env::temp_dir(), error))?;
        let supervisor = Self { limit: Duration::from_secs(seconds.into()), scratch, running: Arc::default() };
        #[cfg(unix)]
        groups::end_with_us(supervisor.running.clone(), supervisor.scratch.path().to_owned()).map_err(Failure::new)?;
        Ok(supervisor)
    }

    /// An empty folder for one run.
    pub fn folder(&self) -> Result<TempDir, Failure> {
        self.uninterrupted(|| tempfile::tempdir_in(&self.scratch))
            .map_err(|error| Failure::io("write to", self.scratch.path(), error))
    }

    /// Does `work` wholly or not at all, as far as an interruption goes.
    pub fn uninterrupted<T>(&self, work: impl FnOnce() -> T) -> T {
        let _held = lock(&self.running);
        work()
    }

    /// Runs a program, which is the first of the `words`.
    pub fn run(&self, words: &[OsString]) -> Result<Outcome, Failure> {
        self.try_run(&words[0], &words[1..]).map_err(|error| Failure::io("run", words[0].as_ref(), error))
    }

    fn try_run(&self, program: &OsStr, args: &[OsString]) -> io::Result<Outcome> {
        let mut running = lock(&self.running);
        // Files rather than pipes: they never fill up, and a process that outlives the program cannot hold us.
        let streams = tempfile::tempdir_in(&self.scratch)?;
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| streams.path().join(name));
        let mut command = Command::new(program);
        command.args(args).stdin(Stdio::null()).stdout(File::create(&stdout)?).stderr(File::create(&stderr)?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn()?;
        running.push(child.id());
        drop(running);

        let status = child.wait_timeout(self.limit);
        if !matches!(status, Ok(Some(_))) {
            #[cfg(unix)]
            groups::end(child.id());
            child.kill()?;
            child.wait()?;
        }
        lock(&self.running).retain(|&id| id != child.id());
        let (stdout, stderr) = (captured(&stdout)?, captured(&stderr)?);
        Ok(Outcome { program: program.display().to_string(), status: status?, limit: self.limit, stdout, stderr })
    }
}

fn lock(running: &Mutex<Vec<u32>>) -> MutexGuard<'_, Vec<u32>> {
    running.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One byte more than a module may have, so that a reader can tell that it is too large.
fn captured(stream: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(stream)?.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Outcome {
    pub fn is_success(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }

    /// All that it printed. Standard error comes first, as on a terminal for a program that buffers its output.
    pub fn printed(&self) -> Vec<u8> {
        [&self.stderr[..], &self.stdout].concat()
    }

    /// How it ended, and what it printed.
    pub fn describe(&self) -> String {
        match self.status {
            Some(status) if status.success() => self.describe_as("succeeded"),
            Some(status) => self.describe_as(&format!("failed ({status})")),
            None => self.describe_as(&format!("did not finish in {} s", self.limit.as_secs())),
        }
    }

    pub fn describe_as(&self, deed: &str) -> String {
        format!("`{}` {deed}\n{}{}", self.program, excerpt("stdout", &self.stdout), excerpt("stderr", &self.stderr))
    }
}

/// The start of a stream under its name, or nothing if it is empty.
fn excerpt(name: &str, bytes: &[u8]) -> String {
    let (shown, mark) = if bytes.len() > SHOWN_BYTES { (&bytes[..SHOWN_BYTES], " [cut]") } else { (bytes, "") };
    match String::from_utf8_lossy(shown).replace("\r\n", "\n").trim_end() {
        "" => String::new(),
        text => format!("{name}:\n{}{mark}\n", printable(text)),
    }
}

/// `word` with each marker replaced by its value, which is not searched again. A marker ends in `}`.
pub fn substitute(word: &str, markers: &[(&str, &OsStr)]) -> OsString {
    let mut result = OsString::new();
    for piece in word.split_inclusive('}') {
        let marked = markers.iter().find_map(|&(marker, value)| Some((piece.strip_suffix(marker)?, value)));
        let (text, value) = marked.unwrap_or((piece, OsStr::new("")));
        result.push(text);
        result.push(value);
    }
    result
}

/// A group of its own lets us end all that a program started, but also keeps the terminal's signals from it.
#[cfg(unix)]
mod groups {
    use std::io::{self, IsTerminal};
    use std::path::PathBuf;
    use std::sync::{Arc, Mutex};

    use rustix::process::{Pid, Signal, kill_process_group};
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    use signal_hook::iterator::Signals;

    use super::lock;

    pub fn end(leader: u32) {
        if let Some(group) = Pid::from_raw(leader.cast_signed()) {
            // It may have ended by itself.
            let _ = kill_process_group(group, Signal::KILL);
        }
    }

    /// When a signal ends us, first ends the `running` groups and removes `scratch`.
    pub fn end_with_us(running: Arc<Mutex<Vec<u32>>>, scratch: PathBuf) -> io::Result<()> {
        // A handler would undo `nohup`, which leaves no terminal on standard error.
        let hangup = io::stderr().is_terminal().then_some(SIGHUP);
        let mut signals = Signals::new([SIGINT, SIGTERM, SIGQUIT].into_iter().chain(hangup))?;
        let watch = move || {
            for signal in signals.forever() {
                let running = lock(&running);
                running.iter().copied().for_each(end);
                // Nobody is left to tell of a failure.
                let _ = std::fs::remove_dir_all(&scratch);
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        };
        std::thread::Builder::new().spawn(watch).map(drop)
    }
}
