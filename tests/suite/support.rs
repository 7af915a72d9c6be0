//! Running the binary and the reference tools, and finding files to run them on.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// How a program ended.
#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        Self {
            status: output.status.code().unwrap_or_else(|| panic!("{command:?} was killed")),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// The standard output of a program that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.status, 0, "{}{}", self.stdout, self.stderr);
        self.stdout
    }
}

pub const BINARY: &str = env!("CARGO_BIN_EXE_spvasm-opt");

/// A temporary folder, in which programs run.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    /// Makes `name` a symbolic link.
    #[cfg(unix)]
    pub fn symlink(&self, name: &str, target: &str) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, path).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Runs `spvasm-opt`.
    pub fn run<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Outcome {
        self.run_tool(BINARY, args)
    }

    pub fn run_tool<S: AsRef<OsStr>>(&self, program: &str, args: impl IntoIterator<Item = S>) -> Outcome {
        Outcome::of(Command::new(program).args(args).current_dir(self.0.path()))
    }
}

/// A path below the project's root.
pub fn project_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The `.spv` and `.spvasm` files below `folder`, in order.
pub fn modules_in(folder: &Path) -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    files.filter(|path| path.extension().is_some_and(|suffix| suffix == "spv" || suffix == "spvasm")).collect()
}

/// The project's examples, and the modules below `SPVASM_CORPUS` when that is set. The latter may be invalid.
pub fn sample_modules() -> Vec<PathBuf> {
    let corpus = std::env::var_os("SPVASM_CORPUS").map(PathBuf::from);
    [project_path("spvasm-examples")].into_iter().chain(corpus).flat_map(|folder| modules_in(&folder)).collect()
}

/// Waits for something that another process does.
#[cfg(unix)]
#[track_caller]
pub fn wait_until(is_done: impl Fn() -> bool) {
    let start = std::time::Instant::now();
    while !is_done() {
        assert!(start.elapsed().as_secs() < 60, "it did not happen within a minute");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}

/// Runs `spvasm-opt`, and sends it Ctrl-C once the file `sign` exists. It must die of that, and leave no temporary file.
#[cfg(unix)]
pub fn interrupt(folder: &Folder, args: &[&str], sign: &str) {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Stdio;

    let temporary = Folder::new();
    let mut command = Command::new(BINARY);
    command.args(args).current_dir(folder.path("")).env("TMPDIR", temporary.path(""));
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| folder.path(sign).exists());
    folder.run_tool("sh", ["-c", &format!("kill -INT {}", child.id())]).success();
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert_eq!(fs::read_dir(temporary.path("")).unwrap().count(), 0);
}
