//! One attempt at the steps.

use std::cell::Cell;
use std::time::Instant;

use super::fault::{Fault, Stop, Symptom, contain_panic};
use super::lengths::{OpenLengths, misfit};
use super::options::{Step, Work};
use super::referee::{Referee, Scrutiny};
use super::renumber::Numbering;
use super::stats::Size;
use super::{Optimized, Options, Pipeline, Trace};
use crate::base::{Diagnostic, Severity};
use crate::ir::Module;
use crate::listing::Listing;
use crate::passes::{Context, Pass, Recipe};
use crate::spec::Api;

/// How a pass is run: [`Pass::run`], unless a test plants a fault.
pub(super) type Apply = dyn Fn(&Pass, &mut Module, &mut Context) -> Result<bool, Diagnostic>;

impl Pipeline<'_> {
    pub(super) fn attempt(
        &self,
        input: Listing,
        steps: &[Step],
        scrutiny: Scrutiny,
        trace: Option<&mut Trace>,
    ) -> Result<Optimized, Stop> {
        if steps.is_empty() {
            // The IR has one place for a debug instruction among parameters or phis, and a file has several.
            let checked = self.attempt_with(self.options, input.clone(), steps, scrutiny, trace)?;
            return Ok(Optimized { listing: input, ..checked });
        }
        if !(self.options.verify && self.options.settings.fast_math) {
            return self.attempt_with(self.options, input, steps, scrutiny, trace);
        }
        // No comparison can judge a rewrite that may change a value, so a run without those is judged instead.
        let (mut exact, mut unverified) = (self.options.clone(), self.options.clone());
        (exact.settings.fast_math, unverified.verify) = (false, false);
        let Optimized { mut warnings, .. } = self.attempt_with(&exact, input.clone(), steps, scrutiny, None)?;
        let optimized = self.attempt_with(&unverified, input, steps, scrutiny, trace)?;
        warnings.retain(|warning| !optimized.warnings.contains(warning));
        Ok(Optimized { warnings: [optimized.warnings, warnings].concat(), ..optimized })
    }

    fn attempt_with(
        &self,
        options: &Options,
        input: Listing,
        steps: &[Step],
        scrutiny: Scrutiny,
        trace: Option<&mut Trace>,
    ) -> Result<Optimized, Stop> {
        let (apply, running) = (self.apply, &Cell::new(None));
        let outcome = contain_panic(|| {
            let module = Module::lower(input).map_err(Stop::Refused)?;
            let referee = Referee::for_input(&module, options).map_err(Stop::Refused)?;
            let context = Context::new(&module, options.settings);
            Run { options, apply, scrutiny, trace, running, referee, context }.all(steps, module)
        });
        outcome.unwrap_or_else(|message| {
            Err(Fault { pass: running.get(), ..Fault::new(Symptom::Panicked, Diagnostic::error(message)) }.into())
        })
    }
}

struct Run<'a> {
    options: &'a Options,
    apply: &'a Apply,
    scrutiny: Scrutiny,
    trace: Option<&'a mut Trace>,
    /// The pass that is under way. It outlives a panic.
    running: &'a Cell<Option<&'static str>>,
    referee: Referee,
    context: Context,
}

impl Run<'_> {
    fn all(mut self, steps: &[Step], mut module: Module) -> Result<Optimized, Stop> {
        for step in steps {
            if step.flag.keeps_meaning {
                self.referee.learn_meaning(&module);
            } else {
                self.referee.settle_meaning(&module)?;
            }
            self.step(step, &mut module)?;
        }
        self.referee.settle(&module)?;
        self.context.warnings.extend(self.referee.doubt);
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
            *module = Module::lower(listing).map_err(Fault::invalid)?;
            Ok(true)
        };
        self.observe(name, module, renumber).map(drop)
    }

    fn pass(&mut self, pass: &Pass, module: &mut Module) -> Result<bool, Stop> {
        let may_fix_lengths = matches!(pass, Pass::Edit(edit) if edit.makes_constants_plain());
        match may_fix_lengths.then(|| OpenLengths::of(module)).flatten() {
            Some(open) => self.fix_lengths(pass, &open, module),
            None => self.plain_pass(pass, module),
        }
    }

    /// Checks on both sides of the pass, so that what the lengths break is told from a fault of ours.
    fn fix_lengths(&mut self, pass: &Pass, open: &OpenLengths, module: &mut Module) -> Result<bool, Stop> {
        self.referee.check(module)?;
        let outcome = self.plain_pass(pass, module);
        if self.options.skip_validation || !open.any_is_fixed(module) {
            return outcome;
        }
        let changed = match outcome.and_then(|changed| Ok(self.referee.check(module).map(|()| changed)?)) {
            Err(Stop::Fault(Fault { symptom: Symptom::Invalid, evidence, .. })) => return Err(misfit(evidence).into()),
            outcome => outcome?,
        };
        if let Some(overlap) = open.new_overlap(module) {
            // Only Vulkan has a rule against it.
            if self.options.target_env.is_some_and(|env| matches!(env.api, Api::Vulkan(..))) {
                return Err(overlap.into());
            }
            self.context.warnings.push(Diagnostic { severity: Severity::Warning, ..overlap });
        }
        Ok(changed)
    }

    fn plain_pass(&mut self, pass: &Pass, module: &mut Module) -> Result<bool, Stop> {
        let apply = self.apply;
        self.observe(pass.name(), module, |module, context| Ok(apply(pass, module, context)?))
    }

    /// Has `change` work on the module unless it is skipped, and reports and scrutinizes what it did.
    fn observe(
        &mut self,
        name: &'static str,
        module: &mut Module,
        change: impl FnOnce(&mut Module, &mut Context) -> Result<bool, Stop>,
    ) -> Result<bool, Stop> {
        if self.options.skipped.contains(&name) {
            return Ok(false);
        }
        self.running.set(Some(name));
        let start = self.trace.is_some().then(Instant::now);
        let changed = change(module, &mut self.context)?;
        if let Some((trace, start)) = self.trace.as_mut().zip(start) {
            trace.record(name, start.elapsed(), changed.then(|| module.clone().raise()));
        }
        if changed {
            self.referee.note_change(module, self.scrutiny).map_err(|fault| Fault { pass: Some(name), ..fault })?;
        }
        self.running.set(None);
        Ok(changed)
    }
}
