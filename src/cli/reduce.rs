//! `spvasm-opt reduce`.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use super::failure::{Failure, conclude};
use super::input::{self, Target};
use super::jobs::Jobs;
use super::output::{self, Output};
use super::progress::ProgressLine;
use super::rule_flags::RuleFlags;
use super::status::Status;
use super::supervisor::{Outcome, Supervisor, substitute};
use super::usage::PROGRAM;
use crate::base::{Diagnostic, limits};
use crate::check::{self, CheckOptions};
use crate::listing::Listing;
use crate::pipeline::Options;
use crate::reduce::{self, Fence, Judge, Rules};
use crate::source::{Form, ReadOptions, Source};

/// Shrink a module while a command still holds on it
#[derive(clap::Args)]
#[command(mut_arg("path", |arg| arg.required(true).help("Keep the smallest module so far here, as .spv or .spvasm")))]
#[command(after_help = "Examples:
  spvasm-opt reduce big.spv -o small.spv -- ./still-crashes.sh {}
  spvasm-opt reduce big.spv -o small.spv --fails-with 'Assertion' -- mycompiler {}")]
pub struct Args {
    /// A module, or - for standard input
    pub input: PathBuf,

    #[command(flatten)]
    pub output: Output,

    /// Keep a candidate if the command fails and prints TEXT, rather than if it exits with 0
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub fails_with: Option<String>,

    /// Drop a candidate when the command takes longer
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    pub timeout: u32,

    /// Accept an invalid input; candidates may then break the rules that it breaks
    #[arg(long)]
    pub skip_validation: bool,

    /// Stop after N tries, with the smallest module so far
    #[arg(long, value_name = "N")]
    pub max_tries: Option<usize>,

    /// Change only this function, given by its id's name or number
    #[arg(long, value_name = "ID")]
    pub function: Option<String>,

    /// Keep each candidate, as PREFIX0001.spv and so on
    #[arg(long, value_name = "PREFIX")]
    pub keep_candidates: Option<OsString>,

    /// The test, with {} for the file of a candidate, which has the input's form
    #[arg(last = true, required = true)]
    pub command: Vec<String>,

    #[command(flatten)]
    pub jobs: Jobs,

    #[command(flatten)]
    pub target: Target,

    #[command(flatten)]
    pub rules: RuleFlags,
}

pub fn run(args: Args) -> Status {
    if !args.command.iter().any(|word| word.contains("{}")) {
        return Failure::new("the command lacks {}, which stands for the file of a candidate").report(Status::Trouble);
    }
    conclude(shrink(&args))
}

fn shrink(args: &Args) -> Result<(), Failure> {
    let original = input::read_bytes(&args.input)?;
    let source = Source::new(input::name_of(&args.input), original.clone());
    let input = source.read(args.target).map_err(|errors| Failure::in_source(&source, &errors))?;
    let rules = args.rules_for(&source, &input)?;
    let fence = args.function.as_deref().map(|name| {
        Fence::around(&input, name)
            .ok_or_else(|| Failure::new(format_args!("{} has no function {name}", source.name())))
    });
    let fence = fence.transpose()?;
    let test = Test { args, source: &source, supervisor: Supervisor::new(args.timeout)? };
    let outcome = test.run(&original, 1)?;
    if !test.holds(&outcome) {
        let wanted = args.fails_with.as_ref().map_or("exit with 0".into(), |text| format!("fail and print `{text}`"));
        let Failure(error) = Failure::new(format_args!("the command does not hold on the input: it must {wanted}"));
        return Err(Failure(error + &outcome.describe()));
    }
    test.save(&input)?;
    let mut judge = CommandJudge { test: &test, fence, progress: Progress::new(&input), best: input.clone() };
    let outcome = reduce::reduce(input, &rules, &mut judge);
    judge.progress.finish();
    match outcome {
        Err(Stop::Failed(failure)) => Err(failure),
        _ if args.writes_to_a_file() => Ok(()),
        _ => test.write(&judge.best),
    }
}

impl Args {
    fn rules_for(&self, source: &Source, input: &Listing) -> Result<Rules, Failure> {
        let options = self.rules.options(self.target.env);
        if self.skip_validation {
            return Rules::of_any(input, options).map_err(|errors| Failure::in_source(source, &errors));
        }
        Rules::of_valid(input, options).map_err(|errors| {
            let advice = "the input is not valid; give the options of `check` that it needs, or --skip-validation";
            Failure(Failure::in_source(source, &errors).0 + &Failure::new(advice).0)
        })
    }

    /// A stream cannot take back what it was given, so it gets only the last module.
    fn writes_to_a_file(&self) -> bool {
        let is_stream = |path: &Path| {
            input::is_standard_stream(path)
                || output::is_link_to_stream(path)
                || fs::metadata(path).is_ok_and(|old| !old.is_file())
        };
        !self.output.path.as_deref().is_none_or(is_stream)
    }
}

/// The user's command, and the files that it and the user get.
struct Test<'a> {
    args: &'a Args,
    source: &'a Source,
    supervisor: Supervisor,
}

impl Test<'_> {
    /// `number` counts the tries from 1.
    fn run(&self, module: &[u8], number: usize) -> Result<Outcome, Failure> {
        let folder = self.supervisor.folder()?;
        let suffix = if self.source.form() == Form::Text { "spvasm" } else { "spv" };
        let path = match self.args.keep_candidates.clone() {
            Some(mut prefix) => {
                prefix.push(format!("{number:04}.{suffix}"));
                prefix.into()
            }
            None => folder.path().join(format!("candidate.{suffix}")),
        };
        let written = self.supervisor.uninterrupted(|| fs::write(&path, module));
        written.map_err(|error| Failure::io("write", &path, error))?;
        let words: Vec<_> =
            self.args.command.iter().map(|word| substitute(word, &[("{}", path.as_os_str())])).collect();
        self.supervisor.run(&words)
    }

    fn holds(&self, outcome: &Outcome) -> bool {
        match &self.args.fails_with {
            None => outcome.is_success(),
            Some(text) => {
                outcome.status.is_some_and(|status| !status.success())
                    && String::from_utf8_lossy(&outcome.printed()).contains(text)
            }
        }
    }

    fn bytes(&self, listing: &Listing, form: Form) -> Result<Vec<u8>, Failure> {
        match form {
            Form::Text => Ok(self.source.reprint(listing)),
            Form::Binary => form
                .write(listing, self.args.target.max_id_bound)
                .map_err(|error| Failure::in_source(self.source, &[error])),
        }
    }

    fn save(&self, best: &Listing) -> Result<(), Failure> {
        if self.args.writes_to_a_file() { self.supervisor.uninterrupted(|| self.write(best)) } else { Ok(()) }
    }

    fn write(&self, listing: &Listing) -> Result<(), Failure> {
        output::write(
            self.args.output.path.as_deref(),
            &self.bytes(listing, self.args.output.form(self.source.form()))?,
        )
    }
}

struct CommandJudge<'a> {
    test: &'a Test<'a>,
    fence: Option<Fence>,
    progress: Progress,
    best: Listing,
}

/// Why a search ends before it is done.
enum Stop {
    OutOfTries,
    Failed(Failure),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl Judge for CommandJudge<'_> {
    type Error = Stop;

    fn width(&self) -> usize {
        self.test.args.jobs.count()
    }

    fn first_interesting(&mut self, activity: &str, candidates: &[Listing]) -> Result<Option<usize>, Stop> {
        let (test, done) = (self.test, self.progress.tries);
        let last = test.args.max_tries.unwrap_or(usize::MAX);
        if done >= last {
            return Err(Stop::OutOfTries);
        }
        let is_admitted = |&index: &usize| self.fence.as_ref().is_none_or(|fence| fence.admits(&candidates[index]));
        let tries: Vec<_> = (0..candidates.len()).filter(is_admitted).zip(done + 1..=last).collect();
        let mut outcomes = Vec::new();
        let try_one =
            |&(index, number): &(usize, usize)| test.run(&test.bytes(&candidates[index], test.source.form())?, number);
        test.args.jobs.run(&tries, try_one, |outcome| outcomes.push(outcome));
        let outcomes = outcomes.into_iter().collect::<Result<Vec<_>, _>>()?;
        let found = outcomes.iter().position(|outcome| test.holds(outcome)).map(|at| tries[at].0);
        let best = found.map(|index| &candidates[index]);
        if let Some(best) = best {
            test.save(best)?;
            self.best.clone_from(best);
        }
        self.progress.note(activity, &outcomes, best);
        Ok(found)
    }
}

/// A terminal gets one line that changes, and a log one line for each step forward.
struct Progress {
    line: Option<ProgressLine>,
    /// In instructions.
    input: usize,
    best: usize,
    tries: usize,
    timeouts: usize,
}

impl Progress {
    fn new(input: &Listing) -> Self {
        Self { line: ProgressLine::new(), input: input.insts.len(), best: input.insts.len(), tries: 1, timeouts: 0 }
    }

    fn note(&mut self, activity: &str, outcomes: &[Outcome], best: Option<&Listing>) {
        self.tries += outcomes.len();
        self.timeouts += outcomes.iter().filter(|outcome| outcome.status.is_none()).count();
        self.best = best.map_or(self.best, |best| best.insts.len());
        let state = format!("{} instructions after {} tries, {activity}", self.best, self.tries);
        match &mut self.line {
            Some(line) => line.show(state),
            None if best.is_some() => tell(&state),
            None => {}
        }
    }

    fn finish(self) {
        let Self { line, input, best, tries, timeouts } = self;
        drop(line);
        let late = if timeouts > 0 { format!(", of which {timeouts} timed out") } else { String::new() };
        tell(&format!("reduced {input} instructions to {best} in {tries} tries{late}"));
    }
}

fn tell(line: &str) {
    Failure(format!("{line}\n")).report(Status::Success);
}

/// The command that shrinks `source`, read from `path`, to what still shows the optimizer's fault among `diagnostics`.
pub fn advice(path: &Path, source: &Source, options: &Options, diagnostics: &[Diagnostic]) -> Option<String> {
    let symptom = diagnostics.iter().find_map(|diagnostic| diagnostic.fault.as_deref())?;
    let (path, output) = (path.to_string_lossy(), format!("reduced.{}", suffix(source.form())));
    let ReadOptions { env, id_bound } = options.target();
    let rules = CheckOptions { target_env: env, ..CheckOptions::default() };
    let is_valid = source.read(options.target()).and_then(|input| check::check(input, &rules)).is_ok();
    let settings = [
        env.map(|env| format!("--target-env={env}")),
        (id_bound != limits::ID_BOUND).then(|| format!("--max-id-bound={id_bound}")),
        (!is_valid).then(|| "--skip-validation".into()),
    ];
    let mut words = vec![PROGRAM, "reduce", &path, "-o", &output, "--fails-with", symptom];
    words.extend(settings.iter().flatten().map(String::as_str));
    words.extend(["--", PROGRAM]);
    words.extend(options.flags().filter(|&flag| flag != "--fallback"));
    Some(format!("to shrink the input to what shows this, run:\n  {} {{}}\n", shlex::try_join(words).ok()?))
}

fn suffix(form: Form) -> &'static str {
    match form {
        Form::Text => "spvasm",
        Form::Binary => "spv",
    }
}
