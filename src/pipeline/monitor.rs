//! Watches the passes: whether the module is still valid, and with `--prove` or `--verify` still computes the same.

use super::fault::{Fault, Symptom};
use super::options::Options;
use crate::base::Diagnostic;
use crate::check::{CheckOptions, KeptRules, Level, safety_net};
use crate::equiv::{self, Difference, Doubt, Effort, Evidence, Request, Side, Verdict};
use crate::ir::Module;
use crate::listing::Listing;

/// What is known of a result beside its input, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Assurance {
    /// There is no proof, and the trials, which found no difference, did not reach every store and effect.
    Undecided,
    /// There is no proof, but the trials reached every store and effect, and found no difference.
    Tested,
    /// For every input, the result does nothing that the input may not do.
    Proved,
}

/// After how many passes in a row without a proof there is no hope that a later one brings it within reach again.
const UNPROVED_PASSES: usize = 3;

/// What is done after every pass that changes something, rather than once at the end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct AfterEachPass {
    validate: Option<Level>,
    compare: bool,
}

impl AfterEachPass {
    pub fn of(options: &Options) -> Self {
        // Unit tests take the path of a release build.
        let is_debugging = cfg!(all(debug_assertions, not(test))) && !options.skip_validation;
        let validate = options.validate_after_all.then_some(Level::Full).or(is_debugging.then_some(Level::Safety));
        Self { validate, compare: false }
    }

    /// Even a panic calls for validation: its cause may be an invalid module from an earlier pass.
    pub fn to_find(fault: &Fault, options: &Options) -> Self {
        let validates = options.validate_after_all || !options.skip_validation;
        match fault.symptom {
            Symptom::Unproved => Self { compare: true, ..Self::of(options) },
            symptom => Self { validate: validates.then_some(Level::Full), compare: symptom == Symptom::Differs },
        }
    }
}

pub(super) struct Monitor<'a> {
    kept: &'a KeptRules<'a>,
    /// Those under which the input passed the safety net.
    safety: CheckOptions,
    validates: bool,
    verifies: bool,
    proves: bool,
    /// The module at the start, after the last step that may change its meaning, or after the last proof.
    baseline: Option<Module>,
    /// How far the module has been validated since it last changed.
    validated: Option<Level>,
    is_uncompared: bool,
    /// For each pass since the baseline that was compared with it in vain.
    unproved: Vec<Fault>,
    /// The least that any comparison has shown.
    pub assurance: Assurance,
    /// The warning that a comparison could not be made.
    pub doubt: Option<Diagnostic>,
}

impl<'a> Monitor<'a> {
    /// Checks that the input is safe to optimize. The rules for unlegalized HLSL stay only if it needs them.
    pub fn new(input: &Module, options: &Options, kept: &'a KeptRules<'a>) -> Result<Self, Vec<Diagnostic>> {
        let (validates, mut safety) = (!options.skip_validation, options.check_options());
        safety.before_hlsl_legalization |= !validates || safety_net(input, &safety).is_err();
        if validates && safety.before_hlsl_legalization {
            safety_net(input, &safety)?;
        }
        Ok(Self {
            kept,
            safety,
            validates,
            verifies: options.verify,
            proves: options.prove,
            unproved: Vec::new(),
            assurance: Assurance::Proved,
            baseline: None,
            validated: Some(Level::Full),
            is_uncompared: false,
            doubt: None,
        })
    }

    /// Before a step that must keep the meaning.
    pub fn learn_meaning(&mut self, module: &Module) {
        if (self.verifies || self.proves) && self.baseline.is_none() {
            (self.baseline, self.is_uncompared) = (Some(module.clone()), false);
        }
    }

    /// Before a step that may change the meaning.
    pub fn settle_meaning(&mut self, module: &Module) -> Result<(), Fault> {
        if self.baseline.is_some() {
            self.inspect(module, self.validates.then_some(Level::Safety))?;
            self.compare(module, false)?;
            self.baseline = None;
        }
        self.unproved.drain(..).next().map_or(Ok(()), Err)
    }

    pub fn note_change(&mut self, pass: &'static str, module: &Module, work: AfterEachPass) -> Result<(), Fault> {
        (self.validated, self.is_uncompared) = (None, true);
        let judged = self
            .inspect(module, work.validate)
            .and_then(|()| if work.compare { self.compare(module, true) } else { Ok(()) });
        match judged.map_err(|fault| Fault { pass: Some(pass), ..fault }) {
            Err(fault) if fault.symptom == Symptom::Unproved => {
                self.unproved.push(fault);
                if self.unproved.len() < UNPROVED_PASSES { Ok(()) } else { Err(self.unproved.swap_remove(0)) }
            }
            outcome => outcome,
        }
    }

    /// Validates the changes that are still open.
    pub fn validate(&mut self, module: &Module) -> Result<(), Fault> {
        self.inspect(module, self.validates.then_some(Level::Full))
    }

    /// Gives the result, once every change has been judged.
    pub fn finish(&mut self, module: Module) -> Result<Listing, Fault> {
        self.settle_meaning(&module)?;
        if self.validates && self.validated < Some(Level::Full) {
            self.kept.enforce(module).map_err(Fault::invalid)
        } else {
            Ok(module.raise())
        }
    }

    fn inspect(&mut self, module: &Module, level: Option<Level>) -> Result<(), Fault> {
        if self.validated < level {
            safety_net(module, &self.safety).map_err(Fault::invalid)?;
            if level == Some(Level::Full) {
                self.kept.enforce(module.clone()).map_err(Fault::invalid)?;
            }
            self.validated = level;
        }
        Ok(())
    }

    fn compare(&mut self, module: &Module, is_after_pass: bool) -> Result<(), Fault> {
        let is_uncompared = std::mem::take(&mut self.is_uncompared);
        let Some(baseline) = self.baseline.as_ref().filter(|_| is_uncompared) else { return Ok(()) };
        let request = match self.proves {
            true => Request { evidence: Evidence::Proof, effort: Effort::SLIGHT, ..Request::default() },
            false => Request::default(),
        };
        let verdict = match self.proves.then(|| equiv::prove(baseline, module)) {
            Some(Ok(())) => Verdict::Proved,
            // Trials can only add to the message, so they wait until the pass is known.
            Some(Err(doubt)) if !is_after_pass || !self.unproved.is_empty() => Verdict::Undecided(doubt),
            _ => equiv::compare(baseline, module, &request),
        };
        let evidence = match verdict {
            Verdict::Proved => {
                if is_after_pass {
                    self.baseline = Some(module.clone());
                }
                self.unproved.clear();
                return Ok(());
            }
            Verdict::Tested { .. } => {
                self.assurance = self.assurance.min(Assurance::Tested);
                return Ok(());
            }
            Verdict::Undecided(Doubt::Unproved(_, remark)) => return Err(Fault::new(Symptom::Unproved, remark)),
            Verdict::Different(difference) => evidence_of(*difference),
            // No pass makes a shader much slower.
            Verdict::Undecided(Doubt::Unfinished(Side::B, stop)) => {
                Diagnostic::error("the shader no longer comes to its end").at(stop.place)
            }
            Verdict::Undecided(doubt) => {
                self.assurance = Assurance::Undecided;
                self.doubt.get_or_insert_with(|| warning_of(&doubt));
                return Ok(());
            }
        };
        Err(Fault::new(Symptom::Differs, evidence))
    }
}

fn evidence_of(Difference { summary, sides: [before, after], inputs }: Difference) -> Diagnostic {
    let error = Diagnostic::error(format!("{summary}: before, {}; after, {}", before.message, after.message));
    let help = (!inputs.is_empty()).then(|| format!("the inputs:\n{}", inputs.join("\n")));
    Diagnostic { help, ..error.at(after.place.or(before.place)) }
}

fn warning_of(doubt: &Doubt) -> Diagnostic {
    let warning = Diagnostic::warning(format!("not verified: {}", doubt.summary(["the input", "the result"])));
    match Side::BOTH.into_iter().find_map(|side| doubt.remarks(side).first()) {
        Some(remark) => warning.at(remark.place).with_help(&remark.message),
        None => warning,
    }
}
