//! `--out-dir` and `--in-place`: many files at once.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use super::job::{Job, Sizes};
use super::plan::{Destination, Task};
use crate::cli::failure::Failure;
use crate::cli::jobs::Jobs;
use crate::cli::progress::ProgressLine;
use crate::cli::status::Status;
use crate::pipeline::{Assurance, Options};

#[derive(Default)]
struct Totals {
    done: usize,
    failed: usize,
    proved: usize,
    tested: usize,
    undecided: usize,
    bytes_read: u64,
    bytes_written: u64,
}

pub fn run(inputs: &[PathBuf], destination: Destination, jobs: Jobs, options: &Options) -> Status {
    let start = Instant::now();
    let mut totals = Totals::default();
    let mut tasks = Vec::with_capacity(inputs.len());
    for input in inputs {
        match destination.tasks_for(input) {
            Ok(found) => tasks.extend(found),
            Err(Failure(messages)) => totals.add(Job { messages, sizes: None, assurance: None }),
        }
    }
    if let Err(failure) = destination.reconcile(&mut tasks) {
        return failure.report(Status::Trouble);
    }
    if let Err(failure) = create_folders(&tasks) {
        return failure.report(Status::Failed);
    }
    let (mut progress, mut finished) = (ProgressLine::new(), 0);
    let work = |task: &Task| Job::run(&task.input, Some(&task.output), |form| destination.form(form), options);
    jobs.run(&tasks, work, |job| {
        finished += 1;
        match &mut progress {
            Some(progress) if job.messages.is_empty() => {
                progress.show(format_args!("{finished}/{} files", tasks.len()))
            }
            Some(progress) => progress.wipe(),
            None => {}
        }
        totals.add(job);
    });
    if let Some(mut progress) = progress {
        progress.wipe();
        Failure(format!("{} in {:.2} s\n", totals.summary(), start.elapsed().as_secs_f64())).report(Status::Success);
    }
    if options.prove || options.verify {
        let Totals { proved, tested, undecided, failed, .. } = totals;
        Failure(format!("{proved} proved, {tested} tested, {undecided} undecided, {failed} failed\n"))
            .report(Status::Success);
    }
    match totals {
        Totals { failed: 1.., .. } => Status::Failed,
        Totals { undecided: 1.., .. } => Status::Undecided,
        _ => Status::Success,
    }
}

fn create_folders(tasks: &[Task]) -> Result<(), Failure> {
    let mut folders: Vec<_> = tasks.iter().filter_map(|task| task.output.parent()).collect();
    folders.dedup();
    folders
        .iter()
        .try_for_each(|folder| fs::create_dir_all(folder).map_err(|error| Failure::io("create", folder, error)))
}

impl Totals {
    /// Counts a job, and prints its messages.
    fn add(&mut self, Job { messages, sizes, assurance }: Job) {
        match assurance {
            Some(Assurance::Proved) => self.proved += 1,
            Some(Assurance::Tested) => self.tested += 1,
            Some(Assurance::Undecided) => self.undecided += 1,
            None => {}
        }
        match sizes {
            Some(Sizes { read, written }) => {
                self.done += 1;
                self.bytes_read += read as u64;
                self.bytes_written += written as u64;
            }
            None => self.failed += 1,
        }
        if !messages.is_empty() {
            Failure(messages).report(Status::Success);
        }
    }

    fn summary(&self) -> String {
        let Self { done, failed, bytes_read, bytes_written, .. } = *self;
        let change = kibibytes(bytes_read.abs_diff(bytes_written));
        let direction = if bytes_written <= bytes_read { "saved of" } else { "added to" };
        format!("{done} optimized, {failed} failed, {change} {direction} {}", kibibytes(bytes_read))
    }
}

fn kibibytes(bytes: u64) -> String {
    format!("{:.1} KiB", bytes as f64 / 1024.0)
}
