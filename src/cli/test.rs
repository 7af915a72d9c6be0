//! `spvasm-opt test`.

mod discovery;
mod judge;

use std::path::PathBuf;

use super::failure::{Failure, conclude};
use super::input::Target;
use super::jobs::Jobs;
use super::output;
use super::rule_flags::RuleFlags;
use super::status::Status;
use super::supervisor::Supervisor;
use crate::golden::{self, CaseStatus, Compiler, Language, Settings, junit};
use crate::text::Naming;
use discovery::Selection;
use judge::{Bless, Judge};

/// Run golden-file tests: expected files and CHECK lines
#[derive(clap::Args)]
#[command(after_help = "Examples:
  spvasm-opt test tests/
  spvasm-opt test --bless --compiler 'glslang -V {flags} {in} -o {out}' shaders/

Exit status: 0 passed, 1 failed, 2 trouble.")]
pub struct Args {
    /// Write the expected file of each case that fails for want of a matching one, if its result is valid
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    bless: Option<Bless>,

    /// Test a compiler: COMMAND turns the shader {in} into the module {out}, or prints it; {flags} is a RUN line
    #[arg(long, value_name = "COMMAND")]
    compiler: Option<Compiler>,

    #[command(flatten)]
    selection: Selection,

    /// Print the names of the cases, and run none
    #[arg(long, conflicts_with_all = ["bless", "junit"])]
    list: bool,

    /// What check lines and new expected files call the ids
    #[arg(long, value_name = "SCHEME", default_value = "stable")]
    names: Naming,

    /// Compare with expected files without names, source text and line information
    #[arg(long)]
    ignore_debug: bool,

    /// The compiler gives no module: match check lines against what it prints
    #[arg(long, requires = "compiler", conflicts_with_all = ["bless", "names", "ignore_debug"])]
    raw_output: bool,

    /// Fail a case when the compiler takes longer
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,

    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Accept and bless results that `check` would refuse
    #[arg(long)]
    skip_validation: bool,

    #[command(flatten)]
    jobs: Jobs,

    #[command(flatten)]
    target: Target,

    #[command(flatten)]
    rules: RuleFlags,
}

pub fn run(args: Args) -> Status {
    run_cases(&args).unwrap_or_else(|failure| failure.report(Status::Trouble))
}

fn run_cases(args: &Args) -> Result<Status, Failure> {
    let (tasks, filtered_out) =
        args.selection.tasks(if args.compiler.is_some() { Language::Shader } else { Language::Assembly })?;
    if args.list {
        output::print(tasks.iter().map(|task| task.case.name() + "\n").collect::<String>())?;
        return Ok(Status::Success);
    }
    let judge = args.judge()?;
    output::print(format!("running {} test{}\n", tasks.len(), if tasks.len() == 1 { "" } else { "s" }))?;
    let mut reports = Vec::new();
    args.jobs.run(
        &tasks,
        |task| judge.report(task),
        |report| {
            conclude(output::print(format!("test {} ... {}\n", report.name, status_and_word(&report.status).1)));
            reports.push(report);
        },
    );
    output::print(golden::summary(&reports, filtered_out))?;
    if let Some(path) = &args.junit {
        output::write(Some(path), junit::report(&reports).as_bytes())?;
    }
    Ok(reports.iter().map(|report| status_and_word(&report.status).0).fold(Status::Success, Status::max))
}

fn status_and_word(status: &CaseStatus) -> (Status, &'static str) {
    match status {
        CaseStatus::Passed => (Status::Success, "ok"),
        CaseStatus::Blessed => (Status::Success, "blessed"),
        CaseStatus::FailedAsExpected(_) => (Status::Success, "failed as expected"),
        CaseStatus::Failed(_) => (Status::Failed, "FAILED"),
        CaseStatus::Trouble(_) => (Status::Trouble, "FAILED"),
    }
}

impl Args {
    fn judge(&self) -> Result<Judge<'_>, Failure> {
        let compiler = match &self.compiler {
            Some(compiler) => Some((compiler, Supervisor::new(self.timeout)?)),
            None => None,
        };
        let rules = (!self.skip_validation).then_some(self.rules.options(self.target.env));
        let settings =
            Settings { target: self.target.into(), rules, names: self.names, ignore_debug: self.ignore_debug };
        Ok(Judge { compiler, is_raw: self.raw_output, bless: self.bless, settings })
    }
}
