//! Judges what the passes have done: whether the module is still valid, and with `--verify` still computes the same.

use super::Options;
use super::fault::{Fault, Symptom};
use crate::base::Diagnostic;
use crate::check::{CheckOptions, safety_net};
use crate::exec::{Baseline, Effort, Verdict};
use crate::ir::Module;

/// What is done after every pass that changes something, rather than once at the end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Scrutiny {
    checks: bool,
    compares: bool,
}

impl Scrutiny {
    pub fn of(options: &Options) -> Self {
        // Unit tests take the path of a release build.
        let is_debugging = cfg!(all(debug_assertions, not(test))) && !options.skip_validation;
        Self { checks: options.validate_after_all || is_debugging, compares: false }
    }

    /// Even a panic calls for checks: its cause may be an invalid module from an earlier pass.
    pub fn for_finding(fault: &Fault, options: &Options) -> Self {
        let checks = options.validate_after_all || !options.skip_validation;
        Self { checks, compares: fault.symptom == Symptom::Differs }
    }
}

pub(super) struct Referee {
    rules: CheckOptions,
    validates: bool,
    verifies: bool,
    /// What the module computed at the start, or after the last step that may change that.
    baseline: Option<Baseline>,
    is_unchecked: bool,
    is_uncompared: bool,
    /// The warning that a comparison could not be made.
    pub doubt: Option<Diagnostic>,
}

impl Referee {
    /// Checks the input. The result is held to the rules for unlegalized HLSL only if the input needs those.
    pub fn for_input(input: &Module, options: &Options) -> Result<Self, Vec<Diagnostic>> {
        let Options { target_env, relax_struct_store, skip_validation, verify: verifies, .. } = *options;
        let mut rules = CheckOptions { target_env, relax_struct_store, ..CheckOptions::default() };
        rules.before_hlsl_legalization = skip_validation || safety_net(input, &rules).is_err();
        let validates = !skip_validation;
        if validates && rules.before_hlsl_legalization {
            safety_net(input, &rules)?;
        }
        Ok(Self { rules, validates, verifies, baseline: None, is_unchecked: false, is_uncompared: false, doubt: None })
    }

    /// Before a step that must keep the meaning.
    pub fn learn_meaning(&mut self, module: &Module) {
        if self.verifies && self.baseline.is_none() {
            (self.baseline, self.is_uncompared) = (Some(Baseline::new(module, Effort::QUICK)), false);
        }
    }

    /// Before a step that may change the meaning.
    pub fn settle_meaning(&mut self, module: &Module) -> Result<(), Fault> {
        if self.baseline.is_some() {
            self.settle(module)?;
            self.baseline = None;
        }
        Ok(())
    }

    pub fn note_change(&mut self, module: &Module, scrutiny: Scrutiny) -> Result<(), Fault> {
        (self.is_unchecked, self.is_uncompared) = (true, true);
        self.judge(module, scrutiny)
    }

    /// Checks the changes that are still unchecked.
    pub fn check(&mut self, module: &Module) -> Result<(), Fault> {
        self.judge(module, Scrutiny { checks: self.validates, compares: false })
    }

    /// Judges every change that is still open.
    pub fn settle(&mut self, module: &Module) -> Result<(), Fault> {
        self.judge(module, Scrutiny { checks: self.validates, compares: true })
    }

    fn judge(&mut self, module: &Module, Scrutiny { checks, compares }: Scrutiny) -> Result<(), Fault> {
        if checks && std::mem::take(&mut self.is_unchecked) {
            safety_net(module, &self.rules).map_err(Fault::invalid)?;
        }
        if compares && std::mem::take(&mut self.is_uncompared) {
            self.compare(module)?;
        }
        Ok(())
    }

    fn compare(&mut self, module: &Module) -> Result<(), Fault> {
        let Some(baseline) = &self.baseline else { return Ok(()) };
        match baseline.compare(module) {
            Verdict::NoBaseline(why) | Verdict::Unable(why) => {
                let message = format!("--verify could not test this module: {}", why.message);
                self.doubt = Some(Diagnostic::warning(message).at(why.place));
                Ok(())
            }
            verdict => verdict.fault().map_or(Ok(()), |evidence| Err(Fault::new(Symptom::Differs, evidence))),
        }
    }
}
