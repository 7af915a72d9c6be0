//! Running one case.

use std::ffi::OsString;
use std::path::Path;
use std::time::Instant;

use super::discovery::Task;
use crate::cli::failure::Failure;
use crate::cli::input::{read_bytes, read_source};
use crate::cli::output;
use crate::cli::supervisor::{Supervisor, substitute};
use crate::golden::{Actual, Case, CaseReport, CaseStatus, Compiler, Refusal, Settings, Variant};
use crate::pipeline::contain_panic;
use crate::source::Source;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Bless {
    /// Whatever the result computes
    All,
    /// Only if the result is proved to compute what the expected file does
    Proved,
}

pub struct Judge<'a> {
    pub compiler: Option<(&'a Compiler, Supervisor)>,
    pub is_raw: bool,
    pub bless: Option<Bless>,
    pub settings: Settings,
}

/// What a case gives.
enum Product {
    Module(Box<Actual>),
    /// The output of a compiler that writes no module.
    Raw(Vec<u8>),
    Refusal(Refusal),
}

impl From<Failure> for CaseStatus {
    fn from(Failure(text): Failure) -> Self {
        Self::Trouble(text.into())
    }
}

impl Judge<'_> {
    pub fn report(&self, task: &Task) -> CaseReport {
        let start = Instant::now();
        let judged = contain_panic(|| self.judge(task)).unwrap_or_else(|fault| Err(Failure::new(fault).into()));
        let (Ok(mut status) | Err(mut status)) = judged;
        if let CaseStatus::Failed(complaint) | CaseStatus::Trouble(complaint) = &mut status {
            for path in [&task.case.expected_path(), &task.case.path] {
                complaint.gist = complaint.gist.replace(&*path.to_string_lossy(), "");
            }
        }
        CaseReport { name: task.case.name(), status, time: start.elapsed() }
    }

    fn judge(&self, task: &Task) -> Result<CaseStatus, CaseStatus> {
        let (script, index) = task.work.clone()?;
        let variant = script.variant(index)?;
        if let Some((compiler, _)) = self.compiler {
            // A mistake in the case is not the failure that it expects.
            variant.flags_for(compiler)?;
        }
        match (self.verdict(&task.case, &variant), variant.expected_failure()) {
            (Err(CaseStatus::Failed(_)), Some(reason)) => Ok(CaseStatus::FailedAsExpected(reason.into())),
            (Ok(_), Some(_)) => Err("the case does not fail; delete its `XFAIL` line".to_owned().into()),
            (verdict, _) => verdict,
        }
    }

    fn verdict(&self, case: &Case, variant: &Variant) -> Result<CaseStatus, CaseStatus> {
        let product = match &self.compiler {
            Some((compiler, supervisor)) => self.compile(compiler, supervisor, &case.path, variant)?,
            None => {
                variant.optimize(self.settings).map_or_else(Product::Refusal, |actual| Product::Module(actual.into()))
            }
        };
        match product {
            Product::Refusal(refusal) => variant.check_refusal(refusal)?,
            _ if variant.expects_refusal() => {
                return Err("there is no error, and an `ERROR` line expects one".to_owned().into());
            }
            Product::Raw(_) if !variant.has_checks() && variant.expected_failure().is_none() => {
                return Err("with --raw-output, a case needs check lines".to_owned().into());
            }
            Product::Raw(printed) => variant.check(&printed)?,
            Product::Module(actual) => return self.match_module(*actual, variant, &case.expected_path()),
        }
        Ok(CaseStatus::Passed)
    }

    fn match_module(&self, actual: Actual, variant: &Variant, expected: &Path) -> Result<CaseStatus, CaseStatus> {
        if variant.has_checks() {
            variant.check(&actual.text())?;
        }
        // A case that is known to fail is never blessed, and so the want of an expected file cannot be its failure.
        let is_known_to_fail = variant.expected_failure().is_some();
        let compared = if expected.exists() || expected.is_symlink() {
            actual.compare(&read_source(expected)?)
        } else if variant.has_checks() || is_known_to_fail {
            Ok(())
        } else {
            Err(format!("there is no {}; run with --bless to write it", expected.display()).into())
        };
        let Err(complaint) = compared else { return Ok(CaseStatus::Passed) };
        match self.bless.filter(|_| !is_known_to_fail) {
            Some(Bless::All) => {}
            Some(Bless::Proved) if expected.exists() => {
                actual.prove(&read_source(expected)?).map_err(|reason| reason + &complaint.text)?;
            }
            Some(Bless::Proved) | None => return Err(CaseStatus::Failed(complaint)),
        }
        let bytes = actual.bless()?;
        let write = || output::write(Some(expected), &bytes);
        self.compiler.as_ref().map_or_else(write, |(_, supervisor)| supervisor.uninterrupted(write))?;
        Ok(CaseStatus::Blessed)
    }

    fn compile(
        &self,
        compiler: &Compiler,
        supervisor: &Supervisor,
        shader: &Path,
        variant: &Variant,
    ) -> Result<Product, CaseStatus> {
        let folder = supervisor.folder()?;
        let file = folder.path().join("out.spv");
        let outcome = supervisor.run(&command(compiler, shader, &file, variant.flags_for(compiler)?))?;
        if !outcome.is_success() {
            let messages = outcome.status.and_then(|status| status.code()).map(|_| outcome.printed());
            return Ok(Product::Refusal(Refusal { messages, description: outcome.describe() }));
        }
        let module = match compiler.writes_a_file() {
            _ if self.is_raw || variant.expects_refusal() => return Ok(Product::Raw(outcome.printed())),
            true if file.exists() => read_bytes(&file)?,
            true => return Err(outcome.describe_as("wrote nothing to {out}").into()),
            false if outcome.stdout.is_empty() => {
                return Err(outcome
                    .describe_as("wrote nothing to standard output, and its command has no {out}")
                    .into());
            }
            false => outcome.stdout,
        };
        Ok(Product::Module(
            Actual::compiled(Source::new("the compiler's output", module), shader, &file, self.settings)?.into(),
        ))
    }
}

/// A `{flags}` that stands alone gives a word for each flag.
fn command(compiler: &Compiler, shader: &Path, output: &Path, flags: &[String]) -> Vec<OsString> {
    // The compiler must not take the path for an option.
    let shader = Path::new(if shader.to_string_lossy().starts_with('-') { "." } else { "" }).join(shader);
    let joined = flags.join(" ");
    let markers = [("{in}", shader.as_os_str()), ("{out}", output.as_os_str()), ("{flags}", joined.as_ref())];
    let expand = |word: &String| match word.as_str() {
        "{flags}" => flags.iter().map(OsString::from).collect(),
        _ => vec![substitute(word, &markers)],
    };
    compiler.words().iter().flat_map(expand).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_never_searched_for_markers() {
        let compiler: Compiler = "cc {flags} {x}{in},-Fo{out}!".parse().unwrap();
        let words = command(&compiler, "a {out}".as_ref(), "b".as_ref(), &["-D{in}".into(), "c d".into()]);
        assert_eq!(words, ["cc", "-D{in}", "c d", "{x}a {out},-Fob!"]);
    }
}
