//! One attempt at the steps.

use std::cell::Cell;
use std::time::Instant;

use super::fault::{Fault, Stop, Symptom, contain_panic};
use super::options::{Step, Work};
use super::renumber::Numbering;
use super::stats::Size;
use super::{Optimized, Options, Pipeline, Trace};
use crate::base::Diagnostic;
use crate::ir::Module;
use crate::listing::Listing;
use crate::passes::{Context, Pass, Recipe};
use crate::verify::{CheckOptions, safety_net};

/// How a pass is run: [`Pass::run`], unless a test plants a fault.
pub(super) type Apply = dyn Fn(&Pass, &mut Module, &mut Context) -> Result<bool, Diagnostic>;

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

impl Pipeline<'_> {
    pub(super) fn attempt(
        &self,
        input: Listing,
        steps: &[Step],
        scrutiny: Scrutiny,
        trace: Option<&mut Trace>,
    ) -> Result<Optimized, Stop> {
        let (options, apply, running) = (self.options, self.apply, &Cell::new(None));
        let outcome = contain_panic(|| {
            let module = Module::lower(input).map_err(Stop::Refused)?;
            let rules = rules_for(&module, options).map_err(Stop::Refused)?;
            let context = Context::new(&module, options.settings);
            Run { options, apply, scrutiny, trace, running, rules, context, is_unchecked: false }.all(steps, module)
        });
        outcome.unwrap_or_else(|message| Err(fault(running.get(), Symptom::Panicked, Diagnostic::error(message))))
    }
}

struct Run<'a> {
    options: &'a Options,
    apply: &'a Apply,
    scrutiny: Scrutiny,
    trace: Option<&'a mut Trace>,
    /// The pass that is under way. It outlives a panic.
    running: &'a Cell<Option<&'static str>>,
    rules: CheckOptions,
    context: Context,
    /// Whether the module has changed since it was last checked.
    is_unchecked: bool,
}

impl Run<'_> {
    fn all(mut self, steps: &[Step], mut module: Module) -> Result<Optimized, Stop> {
        for step in steps {
            self.step(step, &mut module)?;
        }
        self.settle(&module)?;
        Ok(Optimized { listing: module.raise(), warnings: self.context.warnings })
    }

    fn step(&mut self, step: &Step, module: &mut Module) -> Result<(), Stop> {
        match &step.work {
            Work::Pass(pass) => self.pass(pass, module).map(drop),
            Work::Recipe(Recipe::Size) => self.shrink(module),
            Work::Recipe(recipe) => recipe.run(module, &mut |pass, module| self.pass(pass, module)),
            Work::Renumber(numbering) => self.renumber(*numbering, step.flag.name.trim_start_matches('-'), module),
        }
    }

    /// The recipe for size goes by estimates, so its result is measured, and dropped if it is larger.
    fn shrink(&mut self, module: &mut Module) -> Result<(), Stop> {
        let bytes = |module: &Module| Size::of(&module.clone().raise()).bytes;
        let given = module.clone();
        Recipe::Size.run(module, &mut |pass, module| self.pass(pass, module))?;
        if bytes(module) > bytes(&given) {
            self.observe("keep-smaller", module, |module, _| {
                *module = given;
                Ok(true)
            })?;
            // What the context has learned of ids and budgets is void.
            let warnings = std::mem::take(&mut self.context.warnings);
            self.context = Context::new(module, self.options.settings);
            self.context.warnings = warnings;
        }
        Ok(())
    }

    fn renumber(&mut self, numbering: Numbering, name: &'static str, module: &mut Module) -> Result<(), Stop> {
        let renumber = |module: &mut Module, context: &mut Context| {
            let mut listing = std::mem::replace(module, Module::new(module.header)).raise();
            numbering.apply(&mut listing, context.settings.max_id_bound)?;
            *module = Module::lower(listing).map_err(|errors| invalid(None, errors))?;
            Ok(true)
        };
        self.observe(name, module, renumber).map(drop)
    }

    fn pass(&mut self, pass: &Pass, module: &mut Module) -> Result<bool, Stop> {
        if self.options.skipped.contains(&pass.name()) {
            return Ok(false);
        }
        let apply = self.apply;
        self.observe(pass.name(), module, |module, context| Ok(apply(pass, module, context)?))
    }

    /// Has `change` work on the module, and reports and scrutinizes what it did.
    fn observe(
        &mut self,
        name: &'static str,
        module: &mut Module,
        change: impl FnOnce(&mut Module, &mut Context) -> Result<bool, Stop>,
    ) -> Result<bool, Stop> {
        self.running.set(Some(name));
        let start = self.trace.is_some().then(Instant::now);
        let changed = change(module, &mut self.context)?;
        if let Some((trace, start)) = self.trace.as_mut().zip(start) {
            trace.record(name, start.elapsed(), changed.then(|| module.clone().raise()));
        }
        self.is_unchecked |= changed;
        if changed && self.scrutiny.checks {
            self.check(module)?;
        }
        self.running.set(None);
        Ok(changed)
    }

    /// Makes sure of all that has happened so far.
    fn settle(&mut self, module: &Module) -> Result<(), Stop> {
        if self.is_unchecked && !self.options.skip_validation {
            self.check(module)?;
        }
        Ok(())
    }

    fn check(&mut self, module: &Module) -> Result<(), Stop> {
        self.is_unchecked = false;
        safety_net(module, &self.rules).map_err(|errors| invalid(self.running.get(), errors))
    }
}

/// Checks the input, and gives the rules for the result: those for unlegalized HLSL only if the input needs them.
fn rules_for(input: &Module, options: &Options) -> Result<CheckOptions, Vec<Diagnostic>> {
    let Options { target_env, relax_struct_store, .. } = *options;
    let usual = CheckOptions { target_env, relax_struct_store, ..CheckOptions::default() };
    let lenient = CheckOptions { before_hlsl_legalization: true, ..usual };
    if options.skip_validation {
        return Ok(lenient);
    }
    safety_net(input, &usual).map(|()| usual).or_else(|_| safety_net(input, &lenient).map(|()| lenient))
}

fn fault(pass: Option<&'static str>, symptom: Symptom, evidence: Diagnostic) -> Stop {
    Stop::Fault(Fault { pass, symptom, evidence })
}

/// The first error says enough about a fault of ours.
fn invalid(pass: Option<&'static str>, mut errors: Vec<Diagnostic>) -> Stop {
    fault(pass, Symptom::Invalid, errors.swap_remove(0))
}
