//! `spvasm-opt test`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::failure::conclude;
use super::input::{Target, read_bytes, read_source};
use super::jobs::Jobs;
use super::{Failure, Status, output};
use crate::golden::{self, Actual, Case, CaseKind, Compiler, CompilerError, Outcome, SHADER_SUFFIXES, Verdict, junit};
use crate::pipeline::contain_panic;
use crate::source::Source;

/// Run golden-file tests: expected files and CHECK lines
#[derive(clap::Args)]
#[command(after_help = "Examples:
  spvasm-opt test tests/
  spvasm-opt test --bless --compiler 'glslang -V {in} -o {out}' shaders/

Exit status: 0 passed, 1 failed, 2 trouble.")]
pub struct Args {
    /// Cases, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Write the expected file of each case that fails for want of a matching one
    #[arg(long)]
    bless: bool,

    /// Test a compiler: the cases are shaders, and COMMAND turns {in} into the module {out}
    #[arg(long, value_name = "COMMAND")]
    compiler: Option<Compiler>,

    /// Also give the files with this suffix to the compiler
    #[arg(long, value_name = "SUFFIX", value_delimiter = ',', requires = "compiler")]
    ext: Vec<String>,

    /// Fail a case when the compiler takes longer
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,

    /// Run only the cases whose path contains TEXT
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,

    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    #[command(flatten)]
    jobs: Jobs,

    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args) -> Status {
    run_cases(&args).unwrap_or_else(|failure| failure.report(Status::Trouble))
}

fn run_cases(args: &Args) -> Result<Status, Failure> {
    let (cases, filtered_out) = args.cases()?;
    output::print(format!("running {} test{}\n", cases.len(), if cases.len() == 1 { "" } else { "s" }))?;
    let mut outcomes = Vec::new();
    args.jobs.run(
        &cases,
        |case| args.outcome(case),
        |outcome| {
            conclude(output::print(format!("test {} ... {}\n", outcome.name, status_and_word(&outcome.verdict).1)));
            outcomes.push(outcome);
        },
    );
    output::print(summary(&outcomes, filtered_out))?;
    if let Some(path) = &args.junit {
        output::write(Some(path), junit::report(&outcomes).as_bytes())?;
    }
    Ok(outcomes.iter().map(|outcome| status_and_word(&outcome.verdict).0).fold(Status::Success, Status::max))
}

fn status_and_word(verdict: &Verdict) -> (Status, &'static str) {
    match verdict {
        Verdict::Passed => (Status::Success, "ok"),
        Verdict::Blessed => (Status::Success, "blessed"),
        Verdict::Failed(_) => (Status::Failed, "FAILED"),
        Verdict::Trouble(_) => (Status::Trouble, "FAILED"),
    }
}

fn summary(outcomes: &[Outcome], filtered_out: usize) -> String {
    let failures = outcomes.iter().filter_map(|outcome| Some((&outcome.name, outcome.complaint()?.trim_end())));
    let failures: Vec<_> = failures.map(|(name, complaint)| format!("---- {name} ----\n{complaint}\n\n")).collect();
    let count = |verdict| outcomes.iter().filter(|outcome| outcome.verdict == verdict).count();
    let (heading, result) = if failures.is_empty() { ("", "ok") } else { ("failures:\n\n", "FAILED") };
    format!(
        "\n{heading}{}test result: {result}. {} passed; {} failed; {} blessed; {filtered_out} filtered out\n",
        failures.concat(),
        count(Verdict::Passed),
        failures.len(),
        count(Verdict::Blessed),
    )
}

impl From<Failure> for Verdict {
    fn from(Failure(text): Failure) -> Self {
        Self::Trouble(text)
    }
}

impl Args {
    /// The cases to run, and how many more the filter left out.
    fn cases(&self) -> Result<(Vec<Case>, usize), Failure> {
        let more = self.ext.iter().map(|suffix| suffix.trim_start_matches('.'));
        let (kind, suffixes) = match self.compiler {
            Some(_) => (CaseKind::Shader, SHADER_SUFFIXES.iter().copied().chain(more).collect()),
            None => (CaseKind::Assembly, vec!["spvasm"]),
        };
        let mut cases = golden::discover(&self.paths, kind, &suffixes).map_err(Failure::new)?;
        let found = cases.len();
        cases.retain(|case| self.filter.as_ref().is_none_or(|text| case.path.to_string_lossy().contains(text)));
        match (cases.len(), found) {
            (0, 0) => {
                let advice = if self.compiler.is_some() { "--ext adds a suffix" } else { "shaders need --compiler" };
                Err(Failure::new(format_args!("no tests found: no file ends in .{}; {advice}", suffixes.join(", ."))))
            }
            (0, _) => Err(Failure::new(format_args!("no tests found: the filter matches none of the {found} cases"))),
            (kept, _) => Ok((cases, found - kept)),
        }
    }

    fn outcome(&self, case: &Case) -> Outcome {
        let start = Instant::now();
        let judged = contain_panic(|| self.judge(case)).unwrap_or_else(|fault| Err(Failure::new(fault).into()));
        let (Ok(verdict) | Err(verdict)) = judged;
        Outcome { name: case.path.display().to_string(), verdict, time: start.elapsed() }
    }

    fn judge(&self, case: &Case) -> Result<Verdict, Verdict> {
        let actual = match (case.kind, &self.compiler) {
            (CaseKind::Orphan, _) => Err("this expected file has no case; delete it".into()),
            (_, Some(compiler)) => Actual::compiled(&self.compile(compiler, &case.path)?, self.target.into()),
            (_, None) => Actual::optimized(&read_source(&case.path)?, self.target.into()),
        };
        let (actual, expected) = (actual.map_err(Verdict::Failed)?, case.expected_path());
        let compared = if expected.exists() {
            actual.compare(&read_source(&expected)?)
        } else if actual.is_checked {
            Ok(())
        } else {
            Err(format!("there is no {}; run with --bless to write it", expected.display()))
        };
        if compared.is_err() && self.bless {
            output::write(Some(&expected), &actual.text())?;
            return Ok(Verdict::Blessed);
        }
        compared.map(|()| Verdict::Passed).map_err(Verdict::Failed)
    }

    fn compile(&self, compiler: &Compiler, shader: &Path) -> Result<Source, Verdict> {
        let scratch = tempfile::tempdir().map_err(Failure::new)?;
        match compiler.compile(shader, scratch.path(), Duration::from_secs(self.timeout.into())) {
            Ok(module) => Ok(Source::new("the compiler's output", read_bytes(&module)?)),
            Err(CompilerError::Failed(text)) => Err(Verdict::Failed(text)),
            Err(CompilerError::CannotRun(error)) => Err(Failure::io("run", compiler.program().as_ref(), error).into()),
        }
    }
}
