//! `spvasm-opt test`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::failure::{Failure, conclude};
use super::input::{Target, read_bytes, read_source};
use super::jobs::Jobs;
use super::output;
use super::rule_flags::RuleFlags;
use super::status::Status;
use super::walk::{files_below, has_suffix};
use crate::golden::{
    Actual, Case, CaseKind, CaseReport, CaseStatus, Compiler, CompilerError, EXPECTED_SUFFIX, Language,
    SHADER_SUFFIXES, Script, junit,
};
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

    /// Write the expected file of each case that fails for want of a matching one, if its result is valid
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    bless: Option<Bless>,

    /// Test a compiler: the cases are shaders, and COMMAND turns {in} into the module {out}; {flags} is a RUN line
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

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Bless {
    /// Whatever the result computes
    All,
    /// Only if the result is proved to compute what the expected file does
    Proved,
}

pub fn run(args: Args) -> Status {
    run_cases(&args).unwrap_or_else(|failure| failure.report(Status::Trouble))
}

fn run_cases(args: &Args) -> Result<Status, Failure> {
    let (cases, filtered_out) = args.cases()?;
    output::print(format!("running {} test{}\n", cases.len(), if cases.len() == 1 { "" } else { "s" }))?;
    let mut reports = Vec::new();
    args.jobs.run(
        &cases,
        |case| args.report(case),
        |report| {
            conclude(output::print(format!("test {} ... {}\n", report.name, status_and_word(&report.status).1)));
            reports.push(report);
        },
    );
    output::print(summary(&reports, filtered_out))?;
    if let Some(path) = &args.junit {
        output::write(Some(path), junit::report(&reports).as_bytes())?;
    }
    Ok(reports.iter().map(|report| status_and_word(&report.status).0).fold(Status::Success, Status::max))
}

fn status_and_word(status: &CaseStatus) -> (Status, &'static str) {
    match status {
        CaseStatus::Passed => (Status::Success, "ok"),
        CaseStatus::Blessed => (Status::Success, "blessed"),
        CaseStatus::Failed(_) => (Status::Failed, "FAILED"),
        CaseStatus::Trouble(_) => (Status::Trouble, "FAILED"),
    }
}

fn summary(reports: &[CaseReport], filtered_out: usize) -> String {
    let failures = reports.iter().filter_map(|report| Some((&report.name, report.complaint()?.trim_end())));
    let failures: Vec<_> = failures.map(|(name, complaint)| format!("---- {name} ----\n{complaint}\n\n")).collect();
    let count = |status| reports.iter().filter(|report| report.status == status).count();
    let (heading, result) = if failures.is_empty() { ("", "ok") } else { ("failures:\n\n", "FAILED") };
    format!(
        "\n{heading}{}test result: {result}. {} passed; {} failed; {} blessed; {filtered_out} filtered out\n",
        failures.concat(),
        count(CaseStatus::Passed),
        failures.len(),
        count(CaseStatus::Blessed),
    )
}

impl From<Failure> for CaseStatus {
    fn from(Failure(text): Failure) -> Self {
        Self::Trouble(text)
    }
}

impl Args {
    /// The cases to run, and how many more the filter left out.
    fn cases(&self) -> Result<(Vec<Case>, usize), Failure> {
        let mut cases = Vec::new();
        for path in &self.paths {
            cases.extend(self.cases_at(path)?);
        }
        cases.sort();
        cases.dedup();
        let found = cases.len();
        cases.retain(|case| self.filter.as_ref().is_none_or(|text| case.path.to_string_lossy().contains(text)));
        match (cases.len(), found) {
            (0, 0) => Err(Failure::new("no tests found: name the cases, not their expected files")),
            (0, _) => Err(Failure::new(format_args!("no tests found: the filter matches none of the {found} cases"))),
            (kept, _) => Ok((cases, found - kept)),
        }
    }

    /// A path that gives no case is a mistake, unless it is an expected file, which a shell's `*` names too.
    fn cases_at(&self, path: &Path) -> Result<Vec<Case>, Failure> {
        let more = self.ext.iter().map(|suffix| suffix.trim_start_matches('.'));
        let (language, suffixes) = match self.compiler {
            Some(_) => (Language::Shader, SHADER_SUFFIXES.iter().copied().chain(more).collect()),
            None => (Language::Assembly, vec!["spvasm"]),
        };
        let wanted = [&suffixes[..], &[EXPECTED_SUFFIX]].concat();
        let files = if fs::metadata(path).map_err(|error| Failure::io("read", path, error))?.is_dir() {
            files_below(path, &wanted)?
        } else {
            Vec::from_iter(wanted.iter().any(|suffix| has_suffix(path, suffix)).then(|| path.to_owned()))
        };
        let case_of = |path: PathBuf| {
            // A link to nothing is a case that cannot be read.
            if has_suffix(&path, EXPECTED_SUFFIX) && path.exists() {
                Case::orphan(path)
            } else {
                Some(Case { path, kind: CaseKind::Source(language) })
            }
        };
        let cases: Vec<_> = files.into_iter().filter_map(case_of).collect();
        if cases.is_empty() && !has_suffix(path, EXPECTED_SUFFIX) {
            let advice = if self.compiler.is_some() { "--ext adds a suffix" } else { "shaders need --compiler" };
            let (path, suffixes) = (path.display(), suffixes.join(", ."));
            return Err(Failure::new(format_args!("no tests found at {path}: a case ends in .{suffixes}; {advice}")));
        }
        Ok(cases)
    }

    fn report(&self, case: &Case) -> CaseReport {
        let start = Instant::now();
        let judged = contain_panic(|| self.judge(case)).unwrap_or_else(|fault| Err(Failure::new(fault).into()));
        let (Ok(status) | Err(status)) = judged;
        CaseReport { name: case.path.display().to_string(), status, time: start.elapsed() }
    }

    fn judge(&self, case: &Case) -> Result<CaseStatus, CaseStatus> {
        let CaseKind::Source(language) = case.kind else {
            return Err(CaseStatus::Failed("this expected file has no case; delete it".into()));
        };
        let script = Script::parse(read_source(&case.path)?, language).map_err(CaseStatus::Failed)?;
        let actual = self.actual(&script, &case.path)?;
        script.check(&actual).map_err(CaseStatus::Failed)?;
        let expected = case.expected_path();
        let compared = if expected.exists() || expected.is_symlink() {
            actual.compare(&read_source(&expected)?)
        } else if script.has_checks() {
            Ok(())
        } else {
            Err(format!("there is no {}; run with --bless to write it", expected.display()))
        };
        if let (Err(complaint), Some(bless)) = (&compared, self.bless) {
            if bless == Bless::Proved {
                let proved =
                    if expected.exists() { actual.prove(&read_source(&expected)?) } else { Err(String::new()) };
                proved.map_err(|reason| CaseStatus::Failed(format!("{reason}{complaint}")))?;
            }
            output::write(Some(&expected), &actual.bless().map_err(CaseStatus::Failed)?)?;
            return Ok(CaseStatus::Blessed);
        }
        compared.map(|()| CaseStatus::Passed).map_err(CaseStatus::Failed)
    }

    fn actual(&self, script: &Script, path: &Path) -> Result<Actual, CaseStatus> {
        let rules = (!self.skip_validation).then_some(self.rules.options(self.target.env));
        let actual = match &self.compiler {
            Some(compiler) => Actual::compiled(self.compile(compiler, script, path)?, self.target.into(), rules),
            None => script.optimize(self.target.into(), rules),
        };
        actual.map_err(CaseStatus::Failed)
    }

    fn compile(&self, compiler: &Compiler, script: &Script, shader: &Path) -> Result<Source, CaseStatus> {
        let flags = script.flags_for(compiler).map_err(CaseStatus::Failed)?;
        let scratch = tempfile::tempdir().map_err(Failure::new)?;
        match compiler.compile(shader, flags, scratch.path(), Duration::from_secs(self.timeout.into())) {
            Ok(module) => Ok(Source::new("the compiler's output", read_bytes(&module)?)),
            Err(CompilerError::Failed(text)) => Err(CaseStatus::Failed(text)),
            Err(CompilerError::CannotRun(error)) => Err(Failure::io("run", compiler.program().as_ref(), error).into()),
        }
    }
}
