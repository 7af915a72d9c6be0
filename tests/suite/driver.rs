//! A real Vulkan driver as the judge of `eval`, of the interpreter and of the optimizer.
//!
//! With `VK_PREFIX` set, the driver is the lavapipe in that prefix; otherwise it is the system's.

mod operations;
mod shaders;
mod table;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::support::{Folder, Outcome, project_path};

static RUNNER: LazyLock<PathBuf> = LazyLock::new(|| {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("vulkan-runner");
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--locked", "--manifest-path"]).arg(project_path("tests/vulkan-runner/Cargo.toml"));
    Outcome::of(build.arg("--target-dir").arg(&target)).success();
    target.join("debug/vulkan-runner")
});

/// One dispatch. `buffers` are the bindings of set 0, from 0 on.
#[derive(Clone, Copy)]
struct Dispatch<'a> {
    folder: &'a Folder,
    groups: u32,
    buffers: &'a [Vec<u32>],
}

impl Dispatch<'_> {
    /// Writes each buffer to a file, and gives the names.
    fn files(self) -> Vec<String> {
        let write = |(binding, words): (usize, &Vec<u32>)| {
            let name = format!("buffer{binding}");
            self.folder.write(&name, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
            name
        };
        self.buffers.iter().enumerate().map(write).collect()
    }

    fn on_driver(self, binary: &str) -> Vec<Vec<u32>> {
        let (files, mut runner) = (self.files(), Command::new(&*RUNNER));
        runner.current_dir(self.folder.path(".")).args([binary, &self.groups.to_string()]);
        runner.args(files.iter().enumerate().map(|(binding, name)| format!("0:{binding}={name}")));
        if let Some(prefix) = std::env::var_os("VK_PREFIX").map(PathBuf::from) {
            let mut manifests =
                std::fs::read_dir(prefix.join("share/vulkan/icd.d")).unwrap().map(|entry| entry.unwrap().path());
            let lavapipe =
                manifests.find(|path| path.to_string_lossy().contains("lvp_icd")).expect("lavapipe is installed");
            runner.env("VK_DRIVER_FILES", lavapipe).env("LD_LIBRARY_PATH", prefix.join("lib"));
        }
        Outcome::of(runner.env("MESA_SHADER_CACHE_DISABLE", "true")).success();
        let words =
            |name: &String| self.folder.read(name).as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        files.iter().map(words).collect()
    }

    /// Nothing may be left undefined.
    fn interpreted(self, module: &str, options: &[String]) -> Vec<Vec<u32>> {
        let buffers =
            self.files().into_iter().enumerate().map(|(binding, name)| format!("--buffer=0:{binding}=@{name}"));
        let args = ["run".to_owned(), module.to_owned(), format!("--groups={}", self.groups)];
        let outcome = self.folder.run(args.into_iter().chain(buffers).chain(options.iter().cloned()));
        assert_eq!(outcome.stderr, "");
        outcome
            .success()
            .lines()
            .map(|line| line.split(' ').skip(2).map(|word| word.parse().unwrap()).collect())
            .collect()
    }
}
