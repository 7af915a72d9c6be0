//! `--out-dir`: many files at once.

use std::fs;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::Instant;

use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use rustc_hash::FxHashMap;

use super::Job;
use crate::cli::input::{MODULE_SUFFIXES, files_below, is_standard_stream};
use crate::cli::jobs::Jobs;
use crate::cli::{Failure, Status};
use crate::pipeline::Options;
use crate::source::Form;

struct Task {
    input: PathBuf,
    output: PathBuf,
}

#[derive(Default)]
struct Totals {
    done: usize,
    failed: usize,
    bytes_read: u64,
    bytes_written: u64,
}

pub fn run(inputs: &[PathBuf], out_dir: &Path, emit: Option<Form>, jobs: Jobs, options: &Options) -> Status {
    let start = Instant::now();
    let mut totals = Totals::default();
    let mut tasks = Vec::with_capacity(inputs.len());
    for input in inputs {
        match tasks_for(input, out_dir, emit) {
            Ok(found) => tasks.extend(found),
            Err(Failure(messages)) => totals.add(Job { messages, sizes: None }, None),
        }
    }
    if let Err(failure) = refuse_clashes(&tasks) {
        return failure.report(Status::Trouble);
    }
    if let Err(failure) = create_folders(&tasks) {
        return failure.report(Status::Failed);
    }
    let bar = io::stderr().is_terminal().then(|| progress_bar(tasks.len()));
    let work = |task: &Task| Job::run(&task.input, Some(&task.output), |form| emit.unwrap_or(form), options);
    jobs.run(&tasks, work, |job| totals.add(job, bar.as_ref()));
    if let Some(bar) = bar {
        bar.finish_and_clear();
        Failure(format!("{} in {:.2} s\n", totals.summary(), start.elapsed().as_secs_f64())).report(Status::Success);
    }
    if totals.failed == 0 { Status::Success } else { Status::Failed }
}

fn tasks_for(input: &Path, out_dir: &Path, emit: Option<Form>) -> Result<Vec<Task>, Failure> {
    let task =
        |input: &Path, name: &Path| Task { input: input.into(), output: with_suffix_of(emit, out_dir.join(name)) };
    if is_standard_stream(input) {
        return Err(Failure::new("standard input has no name to take below --out-dir"));
    }
    if !input.is_dir() {
        return Ok(vec![task(input, input.file_name().unwrap_or_default().as_ref())]);
    }
    let files = files_below(input, MODULE_SUFFIXES)?;
    let earlier_results = path_below(out_dir, input);
    let named = files.iter().filter_map(|file| Some((file, file.strip_prefix(input).ok()?)));
    let fresh = named.filter(|(_, name)| earlier_results.as_ref().is_none_or(|folder| !name.starts_with(folder)));
    let tasks: Vec<_> = fresh.map(|(file, name)| task(file, name)).collect();
    if tasks.is_empty() { Err(Failure::io("optimize", input, "it has no .spv or .spvasm file")) } else { Ok(tasks) }
}

/// The way from `outer` to `inner`, if that lies strictly inside it.
fn path_below(inner: &Path, outer: &Path) -> Option<PathBuf> {
    let (inner, outer) = (fs::canonicalize(inner).ok()?, fs::canonicalize(outer).ok()?);
    inner.strip_prefix(&outer).ok().filter(|_| inner != outer).map(Path::to_path_buf)
}

/// A name that states a form is corrected when `--emit` changes the form.
fn with_suffix_of(emit: Option<Form>, path: PathBuf) -> PathBuf {
    let states_form = path.extension().is_some_and(|found| MODULE_SUFFIXES.iter().any(|&suffix| found == suffix));
    match emit.filter(|_| states_form) {
        Some(Form::Binary) => path.with_extension("spv"),
        Some(Form::Text) => path.with_extension("spvasm"),
        None => path,
    }
}

fn refuse_clashes(tasks: &[Task]) -> Result<(), Failure> {
    let mut writers = FxHashMap::default();
    for Task { input, output } in tasks {
        if let Some(other) = writers.insert(output, input) {
            let [other, input, output] = [other, input, output].map(|path| path.display());
            return Err(Failure::new(format_args!("{other} and {input} would both be written to {output}")));
        }
    }
    Ok(())
}

fn create_folders(tasks: &[Task]) -> Result<(), Failure> {
    let mut folders: Vec<_> = tasks.iter().filter_map(|task| task.output.parent()).collect();
    folders.dedup();
    folders
        .iter()
        .try_for_each(|folder| fs::create_dir_all(folder).map_err(|error| Failure::io("create", folder, error)))
}

fn progress_bar(files: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} files").expect("the template is well formed");
    ProgressBar::new(files as u64).with_style(style)
}

impl Totals {
    /// Counts a job, and prints its messages.
    fn add(&mut self, Job { messages, sizes }: Job, bar: Option<&ProgressBar>) {
        match sizes {
            Some((read, written)) => {
                self.done += 1;
                self.bytes_read += read as u64;
                self.bytes_written += written as u64;
            }
            None => self.failed += 1,
        }
        if !messages.is_empty() {
            let print = || Failure(messages).report(Status::Success);
            match bar {
                Some(bar) => bar.suspend(print),
                None => print(),
            };
        }
        bar.inspect(|bar| bar.inc(1));
    }

    fn summary(&self) -> String {
        let Self { done, failed, bytes_read, bytes_written } = *self;
        let change = HumanBytes(bytes_read.abs_diff(bytes_written));
        let direction = if bytes_written <= bytes_read { "saved of" } else { "added to" };
        format!("{done} optimized, {failed} failed, {change} {direction} {}", HumanBytes(bytes_read))
    }
}
