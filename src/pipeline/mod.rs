//! From flags to an optimized module: runs the passes, checks their result, and names the one that is at fault.
//!
//! The plain path pays for none of that but the safety net on the input and the whole validator on the result. When
//! the result is wrong, the run is repeated from the input with the validator after every pass.

mod fault;
mod flags;
mod monitor;
mod options;
mod parse;
mod renumber;
mod run;
mod specialization;
mod stats;
#[cfg(test)]
mod tests;
mod trace;

pub use fault::contain_panic;
pub use flags::{CONFIG_FLAG, FLAGS, Flag, Syntax};
pub use monitor::Assurance;
pub use options::Options;
pub use run::Optimized;
pub use trace::Trace;

use crate::base::{Diagnostic, Place, Severity};
use crate::check::KeptRules;
use crate::listing::Listing;
use crate::passes::Pass;
use fault::{Fault, Stop, Symptom};
use monitor::AfterEachPass;
use options::{Reports, Step};
use run::{Apply, Runner};

/// `reread` gives the input again. It is called only if a result is invalid or has grown, which spares other runs a copy.
pub fn optimize(input: Listing, reread: &dyn Fn() -> Listing, options: &Options) -> Result<Optimized, Vec<Diagnostic>> {
    optimize_traced(input, reread, options, None)
}

/// Like [`optimize`], and tells `trace` what each pass does.
pub fn optimize_traced(
    input: Listing,
    reread: &dyn Fn() -> Listing,
    options: &Options,
    trace: Option<&mut Trace>,
) -> Result<Optimized, Vec<Diagnostic>> {
    Pipeline::new(options, reread, &Pass::run).optimize(input, trace)
}

struct Pipeline<'a> {
    options: &'a Options,
    runner: Runner<'a>,
}

impl<'a> Pipeline<'a> {
    fn new(options: &'a Options, reread: &'a dyn Fn() -> Listing, apply: &'a Apply) -> Self {
        let kept = KeptRules::new(options.check_options(), || vec![reread()]);
        Self { options, runner: Runner { options, apply, kept, reread } }
    }

    fn optimize(&self, input: Listing, mut trace: Option<&mut Trace>) -> Result<Optimized, Vec<Diagnostic>> {
        let steps = self.options.plan();
        if let Some(trace) = &mut trace {
            trace.begin(&input);
        }
        let is_report_lost = trace.is_none() && self.options.reports != Reports::default();
        let mut optimized = match input.first_unknown().map(|inst| inst.place) {
            Some(place) => pass_through(input, place, &steps)?,
            None => match self.runner.attempt(input, &steps, AfterEachPass::of(self.options), trace.as_deref_mut()) {
                Ok(optimized) => optimized,
                Err(Stop::Refused(errors)) => return Err(errors),
                Err(Stop::Fault(fault)) => match self.pass_by_pass(fault, &steps) {
                    Ok(proved) => proved,
                    Err(fault) => self.recover(fault, steps, trace)?,
                },
            },
        };
        if self.options.anonymizes() {
            optimized.listing.anonymize();
        }
        if is_report_lost {
            let message = "--explain, --print-all and --stats report only when the command line optimizes or links";
            optimized.warnings.push(Diagnostic::warning(message));
        }
        if self.options.deny_warnings && !optimized.warnings.is_empty() {
            return Err(optimized.warnings.into_iter().map(deny).collect());
        }
        Ok(optimized)
    }

    /// Finds the pass that is at fault, unless that is known. If all that is missing is a proof, each pass may have one.
    fn pass_by_pass(&self, fault: Fault, steps: &[Step]) -> Result<Optimized, Fault> {
        let each_pass = AfterEachPass::to_find(&fault, self.options);
        match (each_pass != AfterEachPass::of(self.options))
            .then(|| self.runner.attempt((self.runner.reread)(), steps, each_pass, None))
        {
            Some(Err(Stop::Fault(earliest))) => Err(earliest),
            Some(Ok(proved)) if fault.symptom == Symptom::Unproved => Ok(proved),
            _ => Err(fault),
        }
    }

    /// With `--fallback`, starts again without the optimizations.
    fn recover(
        &self,
        fault: Fault,
        mut steps: Vec<Step>,
        trace: Option<&mut Trace>,
    ) -> Result<Optimized, Vec<Diagnostic>> {
        if !self.options.fallback {
            return Err(vec![fault.error(self.options)]);
        }
        steps.retain(|step| step.is_obligation);
        let mut optimized = Optimized::new((self.runner.reread)(), Vec::new());
        if !steps.is_empty() {
            optimized = match self.runner.attempt(optimized.listing, &steps, AfterEachPass::of(self.options), None) {
                Ok(optimized) => optimized,
                Err(Stop::Refused(errors)) => return Err([vec![fault.error(self.options)], errors].concat()),
                Err(Stop::Fault(again)) => {
                    self.pass_by_pass(again, &steps).map_err(|again| vec![again.error(self.options)])?
                }
            };
        }
        if let Some(trace) = trace {
            trace.record("fallback", std::time::Duration::ZERO, Some(optimized.listing.clone()));
        }
        optimized.warnings.insert(0, fault.warning(self.options));
        Ok(optimized)
    }
}

/// Any word of an unknown instruction may be an id, so nothing around it can be changed safely.
fn pass_through(listing: Listing, place: Option<Place>, steps: &[Step]) -> Result<Optimized, Vec<Diagnostic>> {
    const CAUSE: &str = "this instruction has an opcode or an enumerant that the grammar lacks";
    if let Some(owed) = steps.iter().find(|step| step.is_obligation) {
        return Err(vec![Diagnostic::error(format!("cannot carry out {}: {CAUSE}", owed.flag)).at(place)]);
    }
    Ok(Optimized::new(listing, vec![Diagnostic::warning(format!("not optimized: {CAUSE}")).at(place)]))
}

fn deny(warning: Diagnostic) -> Diagnostic {
    Diagnostic { severity: Severity::Error, message: format!("{} (--deny-warnings)", warning.message), ..warning }
}
