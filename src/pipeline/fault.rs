//! Why a run ends early, and what the user is told of a fault of ours.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::options::Options;
use crate::base::{Diagnostic, Severity};

#[derive(Debug)]
pub(super) enum Stop {
    /// The input is bad, or an obligation cannot be met.
    Refused(Vec<Diagnostic>),
    Fault(Fault),
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        Self::Refused(vec![error])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Symptom {
    Panicked,
    Invalid,
    Differs,
    /// No fault is known, but a proof was asked for.
    Unproved,
}

#[derive(Debug)]
pub(super) struct Fault {
    pub pass: Option<&'static str>,
    pub symptom: Symptom,
    pub evidence: Diagnostic,
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl Fault {
    pub fn new(symptom: Symptom, evidence: Diagnostic) -> Self {
        Self { pass: None, symptom, evidence }
    }

    /// The first error says enough about a fault of ours.
    pub fn invalid(mut errors: Vec<Diagnostic>) -> Self {
        Self::new(Symptom::Invalid, errors.swap_remove(0))
    }

    pub fn error(&self, options: &Options) -> Diagnostic {
        let culprit = self.pass.map_or_else(|| "the optimizer".into(), |pass| format!("the pass `{pass}`"));
        let deed = match self.symptom {
            Symptom::Panicked => "stopped",
            Symptom::Invalid => "made the module invalid",
            Symptom::Differs => "changed what the module computes",
            Symptom::Unproved => "is not proved to keep what the module computes",
        };
        let cause = if self.symptom == Symptom::Unproved {
            "no difference was found either; --verify accepts a test where there is no proof"
        } else if options.skip_validation {
            "the input was not checked and may be invalid; else this is a fault in spvasm-opt"
        } else {
            "this is a fault in spvasm-opt, not in the input"
        };
        let skip = self.pass.map(|pass| format!("--skip-pass {pass}"));
        let ways: Vec<_> = skip.into_iter().chain((!options.fallback).then(|| "--fallback".into())).collect();
        let advice = (!ways.is_empty()).then(|| format!("to get around it, use {}", ways.join(" or ")));
        let help: Vec<_> = self.evidence.help.iter().cloned().chain([cause.into()]).chain(advice).collect();
        let message = format!("{culprit} {deed}: {}", self.evidence.message);
        let fault = Some(format!("{culprit} {deed}").into());
        Diagnostic { severity: Severity::Error, message, fault, ..self.evidence.clone() }.with_help(help.join("\n"))
    }

    /// For a run that went on without its optimizations.
    pub fn warning(&self, options: &Options) -> Diagnostic {
        let error = self.error(options);
        Diagnostic { severity: Severity::Warning, message: format!("not optimized: {}", error.message), ..error }
    }
}

/// Turns a panic of `work` into its message. The caller must drop whatever `work` was changing.
pub fn contain_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or_else(|| payload.downcast_ref().copied());
        format!("internal error: {}", message.unwrap_or("no message"))
    })
}
