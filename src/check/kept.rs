//! A result breaks no rule that its input kept.
//!
//! The result is validated first, and the input only if that fails, so a valid module pays for one validation.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::frame::{CheckOptions, Findings, Level};
use super::walk;
use crate::base::Diagnostic;
use crate::ir::Module;
use crate::listing::Listing;

type RuleIds = FxHashSet<&'static str>;

/// One set of options, and the rules that the inputs break under it.
struct Standard {
    options: CheckOptions,
    broken: OnceCell<RuleIds>,
}

/// The rules that all of some inputs keep.
pub struct KeptRules<'a> {
    inputs: Box<dyn Fn() -> Vec<Listing> + 'a>,
    given: Standard,
    /// With every relaxation. An input that has the scalar layout without saying so still owes that layout.
    relaxed: Standard,
    needs_legalizing: OnceCell<bool>,
}

impl<'a> KeptRules<'a> {
    /// `inputs` is called only if a result breaks a rule.
    pub fn new(options: CheckOptions, inputs: impl Fn() -> Vec<Listing> + 'a) -> Self {
        let [given, relaxed] =
            [options, options.relaxed()].map(|options| Standard { options, broken: OnceCell::new() });
        Self { inputs: Box::new(inputs), given, relaxed, needs_legalizing: OnceCell::new() }
    }

    /// Gives the listing of `result`, or its violations of the rules that the inputs keep.
    pub fn enforce(&self, result: Module) -> Result<Listing, Vec<Diagnostic>> {
        let mut errors = violations(&result, &self.given.options);
        if !errors.is_empty() {
            errors = self.only_new(errors, &self.given);
            // HLSL that is not legal yet moves between the rules for pointers and opaque types as it is optimized.
            if errors.is_empty() || self.needs_legalizing() {
                errors = self.only_new(violations(&result, &self.relaxed.options), &self.relaxed);
            }
        }
        let (listing, mut findings) = (result.raise(), Findings::default());
        walk::listing(&listing, &self.given.options, &mut findings);
        errors.extend(self.only_new(findings.into_errors(), &self.given));
        if errors.is_empty() { Ok(listing) } else { Err(errors) }
    }

    fn only_new(&self, mut errors: Vec<Diagnostic>, standard: &Standard) -> Vec<Diagnostic> {
        errors.retain(|error| error.rule().is_none_or(|rule| !self.broken(standard).contains(rule)));
        errors
    }

    fn broken<'s>(&self, standard: &'s Standard) -> &'s RuleIds {
        standard.broken.get_or_init(|| {
            let errors =
                (self.inputs)().into_iter().flat_map(|input| super::findings(input, &standard.options).into_all());
            errors.filter_map(|error| error.rule()).collect()
        })
    }

    fn needs_legalizing(&self) -> bool {
        *self.needs_legalizing.get_or_init(|| {
            let mut inputs = (self.inputs)().into_iter().flat_map(Module::lower);
            inputs.any(|input| legal(&input, &self.given.options).is_err())
        })
    }
}

/// Refuses what only `--before-hlsl-legalization` allows: the violations about pointers and opaque types.
pub fn legal(module: &Module, options: &CheckOptions) -> Result<(), Vec<Diagnostic>> {
    let strict = CheckOptions { before_hlsl_legalization: false, ..*options };
    let mut errors = violations(module, &strict);
    if !errors.is_empty() {
        let others = violations(module, &CheckOptions { before_hlsl_legalization: true, ..strict });
        errors.retain(|error| !others.contains(error));
    }
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

fn violations(module: &Module, options: &CheckOptions) -> Vec<Diagnostic> {
    let mut findings = Findings::default();
    walk::module(module, options, Level::Full, &mut findings);
    findings.into_errors()
}
