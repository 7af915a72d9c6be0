//! One attempt at the steps.

use std::cell::Cell;
use std::hash::{Hash, Hasher};
use std::time::Instant;

use rustc_hash::FxHasher;

use super::fault::{Fault, Stop, Symptom, contain_panic};
use super::monitor::{AfterEachPass, Assurance, Monitor};
use super::options::{Options, Step, Work};
use super::renumber::Numbering;
use super::specialization::{OpenLengths, misfit};
use super::stats::words_without_debug_info;
use super::trace::Trace;
use crate::base::Diagnostic;
use crate::check::{self, KeptRules};
use crate::equiv::{self, Request, Verdict};
use crate::ir::Module;
use crate::listing::Listing;
use crate::passes::{Context, Pass, Recipe, Transform};

#[derive(Debug)]
pub struct Optimized {
    pub listing: Listing,
    pub warnings: Vec<Diagnostic>,
    /// With `--prove` or `--verify`, unless the optimizations were left out.
    pub assurance: Option<Assurance>,
}

impl Optimized {
    pub(super) fn new(listing: Listing, warnings: Vec<Diagnostic>) -> Self {
        Self { listing, warnings, assurance: None }
    }
}

/// How a pass is run: [`Pass::run`], unless a test plants a fault.
pub(super) type Apply = dyn Fn(&Pass, &mut Module, &mut Context) -> Result<bool, Diagnostic>;

/// What all attempts at one input share.
pub(super) struct Runner<'a> {
    pub options: &'a Options,
    pub apply: &'a Apply,
    pub kept: KeptRules<'a>,
    pub reread: &'a dyn Fn() -> Listing,
}

impl Runner<'_> {
    pub(super) fn attempt(
        &self,
        input: Listing,
        steps: &[Step],
        each_pass: AfterEachPass,
        trace: Option<&mut Trace>,
    ) -> Result<Optimized, Stop> {
        if steps.is_empty() {
            // The IR has one place for a debug instruction among parameters or phis, and a file has several.
            let checked = self.attempt_with(self.options, input.clone(), steps, each_pass, trace)?;
            return Ok(Optimized { listing: input, ..checked });
        }
        if !(self.options.verify && self.options.settings.fast_math) || self.options.prove {
            return self.attempt_with(self.options, input, steps, each_pass, trace);
        }
        // No comparison can judge a rewrite that changes a value, so the passes are judged in a run without those.
        let (mut exact, mut unverified) = (self.options.clone(), self.options.clone());
        (exact.settings.fast_math, unverified.verify) = (false, false);
        let judged = self.attempt_with(&exact, input.clone(), steps, each_pass, None)?;
        let mut optimized = self.attempt_with(&unverified, input, steps, each_pass, trace)?;
        let lower = |listing| Module::lower(listing).map_err(Fault::invalid);
        let own = match equiv::compare(&lower(judged.listing)?, &lower(optimized.listing.clone())?, &Request::default())
        {
            Verdict::Proved => Assurance::Proved,
            Verdict::Tested { .. } => Assurance::Tested,
            Verdict::Different(_) | Verdict::Undecided(_) => {
                let warning =
                    Diagnostic::warning("not verified: --fast-math may have changed what the module computes");
                optimized.warnings.push(warning.with_help("a run without that flag showed no difference"));
                Assurance::Undecided
            }
        };
        let others: Vec<_> = judged.warnings.into_iter().filter(|it| !optimized.warnings.contains(it)).collect();
        optimized.warnings.extend(others);
        Ok(Optimized { assurance: judged.assurance.min(Some(own)), ..optimized })
    }

    fn attempt_with(
        &self,
        options: &Options,
        input: Listing,
        steps: &[Step],
        each_pass: AfterEachPass,
        trace: Option<&mut Trace>,
    ) -> Result<Optimized, Stop> {
        let running = &Cell::new(None);
        let outcome = contain_panic(|| {
            let module = Module::lower(input).map_err(Stop::Refused)?;
            let monitor = Monitor::new(&module, options, &self.kept).map_err(Stop::Refused)?;
            let context = Context::new(&module, options.settings);
            Run { runner: self, options, each_pass, trace, running, monitor, context, is_first_step: true }
                .all(steps, module)
        });
        outcome.unwrap_or_else(|message| {
            Err(Fault { pass: running.get(), ..Fault::new(Symptom::Panicked, Diagnostic::error(message)) }.into())
        })
    }
}

struct Run<'a> {
    runner: &'a Runner<'a>,
    options: &'a Options,
    each_pass: AfterEachPass,
    trace: Option<&'a mut Trace>,
    /// The pass that is under way. It outlives a panic.
    running: &'a Cell<Option<&'static str>>,
    monitor: Monitor<'a>,
    context: Context,
    is_first_step: bool,
}

impl Run<'_> {
    fn all(mut self, steps: &[Step], mut module: Module) -> Result<Optimized, Stop> {
        for step in steps {
            if step.keeps_meaning {
                self.monitor.learn_meaning(&module);
            } else {
                self.monitor.settle_meaning(&module)?;
            }
            let version = module.version();
            self.step(step, &mut module)?;
            self.is_first_step = false;
            if let Some(env) = self.options.target_env.filter(|env| module.version() > version.max(env.version)) {
                let message =
                    format!("{} needs SPIR-V {}, and {env} runs at most {}", step.flag, module.version(), env.version);
                return Err(Diagnostic::error(message).into());
            }
        }
        if steps.iter().any(|step| matches!(step.work, Work::Recipe(Recipe::Legalize))) {
            self.require_legal(&module)?;
        }
        let listing = self.monitor.finish(module)?;
        self.context.warnings.extend(self.monitor.doubt);
        let assurance = (self.options.verify || self.options.prove).then_some(self.monitor.assurance);
        Ok(Optimized { listing, warnings: self.context.warnings, assurance })
    }

    fn require_legal(&mut self, module: &Module) -> Result<(), Stop> {
        let Err(errors) = check::legal(module, &self.options.check_options()) else { return Ok(()) };
        // What a pass of ours has broken is not blamed on the input.
        self.monitor.validate(module)?;
        let unmet = |error: Diagnostic| Diagnostic { message: format!("cannot legalize: {}", error.message), ..error };
        Err(Stop::Refused(errors.into_iter().map(unmet).collect()))
    }

    fn step(&mut self, step: &Step, module: &mut Module) -> Result<(), Stop> {
        match &step.work {
            Work::Pass(pass) => self.pass(pass, module).map(drop),
            Work::Recipe(Recipe::Size) => self.shrink(module),
            Work::Recipe(recipe) => self.recipe(*recipe, module),
            Work::Renumber(numbering) => self.renumber(*numbering, step.flag.trim_start_matches('-'), module),
        }
    }

    fn recipe(&mut self, recipe: Recipe, module: &mut Module) -> Result<(), Stop> {
        let ending = recipe.run(module, &mut |pass, module| self.pass(pass, module))?;
        let warning = ending.warning().filter(|warning| !self.context.warnings.contains(warning));
        self.context.warnings.extend(warning);
        Ok(())
    }

    /// The recipe for size goes by estimates, so its result is measured, and dropped if it is larger.
    fn shrink(&mut self, module: &mut Module) -> Result<(), Stop> {
        let words = words_without_debug_info(module);
        // The input can be read again, which spares most runs a copy.
        let copy = (!self.is_first_step).then(|| module.clone());
        self.recipe(Recipe::Size, module)?;
        if words_without_debug_info(module) > words {
            let given = copy.map_or_else(|| Module::lower((self.runner.reread)()), Ok).map_err(Stop::Refused)?;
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
        match pass {
            Pass::Transform(transform) if transform.makes_constants_plain() => {
                self.specialize(pass, !matches!(transform, Transform::FoldSpecConstants), module)
            }
            Pass::Transform(Transform::PackStruct { .. }) => self.pack(pass, module),
            _ => self.plain_pass(pass, module),
        }
    }

    /// Validates on both sides of packing, so that a layout which the environment lacks is told from a fault of ours.
    fn pack(&mut self, pass: &Pass, module: &mut Module) -> Result<bool, Stop> {
        self.monitor.validate(module)?;
        match self.plain_pass(pass, module).and_then(|changed| Ok(self.monitor.validate(module).map(|()| changed)?)) {
            Err(Stop::Fault(Fault { evidence, .. })) if evidence.rule() == Some("block.placement") => {
                let message = format!("the packed struct does not suit the environment: {}", evidence.message);
                let help = "allow its layout with --scalar-block-layout or the like, or choose another rule";
                Err(Diagnostic { message, ..evidence }.with_help(help).into())
            }
            outcome => outcome,
        }
    }

    /// Validates on both sides of a pass that `sets_values` or fixes the length of an array, so that what the values
    /// break is told from a fault of ours.
    fn specialize(&mut self, pass: &Pass, sets_values: bool, module: &mut Module) -> Result<bool, Stop> {
        let open = OpenLengths::of(module);
        if sets_values || open.is_some() {
            self.monitor.validate(module)?;
        }
        let outcome = self.plain_pass(pass, module);
        let fixed = open.filter(|open| open.any_is_fixed(module));
        if !sets_values && fixed.is_none() {
            return outcome;
        }
        if let Some(overlap) = fixed.and_then(|open| open.new_overlap(module)) {
            return Err(overlap.into());
        }
        match outcome.and_then(|changed| Ok(self.monitor.validate(module).map(|()| changed)?)) {
            Err(Stop::Fault(Fault { symptom: Symptom::Invalid, evidence, .. })) => Err(misfit(evidence).into()),
            outcome => outcome,
        }
    }

    fn plain_pass(&mut self, pass: &Pass, module: &mut Module) -> Result<bool, Stop> {
        let apply = self.runner.apply;
        self.observe(pass.name(), module, |module, context| Ok(apply(pass, module, context)?))
    }

    /// Has `change` work on the module unless it is skipped, and reports and inspects what it did.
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
        let before = cfg!(debug_assertions).then(|| fingerprint_of_code(module));
        let changed = change(module, &mut self.context)?;
        // Nothing tidies or validates a module that is said to be as it was.
        debug_assert!(changed || before == Some(fingerprint_of_code(module)), "a change went unreported");
        if let Some((trace, start)) = self.trace.as_mut().zip(start) {
            trace.record(name, start.elapsed(), changed.then(|| module.clone().raise()));
        }
        if changed {
            self.monitor.note_change(name, module, self.each_pass)?;
        }
        self.running.set(None);
        Ok(changed)
    }
}

fn fingerprint_of_code(module: &Module) -> u64 {
    let mut hasher = FxHasher::default();
    for function in &module.functions {
        function.insts().for_each(|id| (id, module.op(id), module.operands(id)).hash(&mut hasher));
    }
    hasher.finish()
}
