//! Tests whether a module behaves like another, by running both on the same seeded inputs.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::code::{Code, EntryPoint};
use super::compare::Mismatch;
use super::machine::{CELLS_PER_STEP, Dispatch};
use super::program::{Program, SpecConstant};
use super::run::Launch;
use super::seed::{Seed, Style};
use super::stop::{Cause, Flow, Stop};
use super::trial::{Difference, Programs, SLACK, Trial, execute};
use super::types::Leaf;
use crate::base::{Diagnostic, Id};
use crate::eval::Lane;
use crate::ir::Module;
use crate::listing::Operands;
use crate::meaning::graphs::Graphs;
use crate::spec::{Decoration, Op, Section};

/// The styles of successive trials.
const STYLES: [Style; 8] =
    [Style::Tame, Style::Mixed, Style::Small, Style::Binary, Style::Random, Style::Tame, Style::Small, Style::Mixed];

/// How hard to test.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub seed: u64,
    /// Workgroups in a dispatch.
    pub groups: u32,
    /// For each entry point.
    trials: u32,
    /// How many invocations of a workgroup run, if none waits for another.
    sample: u32,
    /// No trial starts once an entry point has had this many steps and some trial has finished.
    enough_steps: u64,
    /// For one trial.
    trial_steps: u64,
    /// For the whole baseline.
    total_steps: u64,
}

impl Effort {
    /// For one comparison.
    pub const THOROUGH: Self = Self {
        seed: 0,
        groups: 2,
        trials: 64,
        sample: 64,
        enough_steps: 6_000_000,
        trial_steps: 4_000_000,
        total_steps: 16_000_000,
    };
    /// For a comparison after every pass.
    pub const QUICK: Self = Self {
        seed: 0,
        groups: 1,
        trials: 8,
        sample: 4,
        enough_steps: 10_000,
        trial_steps: 500_000,
        total_steps: 2_000_000,
    };
}

#[derive(Debug)]
pub enum Verdict {
    /// No trial showed a difference. `values` counts the defined results that were compared.
    Same {
        trials: usize,
        values: usize,
    },
    Different(Box<Difference>),
    /// The second module was still running here, long after the first had finished.
    Unfinished(Diagnostic),
    /// Some entry point of the first module has no trial that ran to a defined end.
    NoBaseline(Diagnostic),
    /// The interpreter could not run the second module.
    Unable(Diagnostic),
}

impl Verdict {
    /// What is wrong, if the second module came from optimizing the first. No pass makes a shader much slower, so one
    /// that does not finish counts.
    pub fn fault(self) -> Option<Diagnostic> {
        match self {
            Self::Different(difference) => {
                let Difference { summary, sides: [before, after], inputs } = *difference;
                let error =
                    Diagnostic::error(format!("{summary}: before, {}; after, {}", before.message, after.message));
                let help = (!inputs.is_empty()).then(|| format!("the inputs:\n{}", inputs.join("\n")));
                Some(Diagnostic { help, ..error.at(after.place.or(before.place)) })
            }
            Self::Unfinished(stop) => Some(Diagnostic::error("the shader no longer comes to its end").at(stop.place)),
            Self::Same { .. } | Self::NoBaseline(_) | Self::Unable(_) => None,
        }
    }
}

/// What a module does on some inputs. It borrows nothing, so any number of later modules can be held to it.
pub struct Baseline {
    entries: Vec<(EntryPoint, Vec<Trial>)>,
    graphs: Graphs,
    /// Why an entry point has no trials.
    gap: Option<Diagnostic>,
}

impl Baseline {
    pub fn new(module: &Module, effort: Effort) -> Self {
        let mut baseline = Self { entries: Vec::new(), graphs: Graphs::of(module), gap: None };
        let code = Code::new(module);
        let mut recorder =
            code.as_ref().map(|code| Recorder { sizing: sizing_constants(module), code, effort, steps: 0 });
        for entry in EntryPoint::all(module) {
            let trials =
                recorder.as_mut().map_err(|stop| Box::clone(stop)).and_then(|recorder| recorder.trials(&entry));
            if let Err(stop) = &trials {
                baseline.gap.get_or_insert_with(|| stop.diagnostic(module));
            }
            baseline.entries.push((entry, trials.unwrap_or_default()));
        }
        if baseline.entries.is_empty() && baseline.graphs.is_empty() {
            baseline.gap = Some(Diagnostic::error("the module has no entry point"));
        }
        baseline
    }

    /// Whether `module` does what the baseline's module did, wherever that was defined.
    pub fn compare(&self, module: &Module) -> Verdict {
        let code = match Code::new(module) {
            Ok(code) => code,
            Err(stop) => return self.gap.clone().map_or(Verdict::Unable(stop.diagnostic(module)), Verdict::NoBaseline),
        };
        let mut others: BTreeMap<_, _> =
            EntryPoint::all(module).map(|entry| ((entry.model, entry.name.clone()), entry)).collect();
        let mut doubt = None;
        for (entry, trials) in &self.entries {
            let Some(other) = others.get(&(entry.model, entry.name.clone())) else {
                return missing_entry(entry, [true, false]);
            };
            match replay(&code, other, trials) {
                Some(different @ Verdict::Different(_)) => return different,
                other => doubt = doubt.or(other),
            }
        }
        self.entries.iter().for_each(|(entry, _)| drop(others.remove(&(entry.model, entry.name.clone()))));
        if let Some(extra) = others.values().next() {
            return missing_entry(extra, [false, true]);
        }
        if !self.graphs.are_those_of(module) {
            let error = Diagnostic::error("the data graphs are not the same, and the interpreter cannot run them");
            doubt.get_or_insert(Verdict::Unable(error.at(module.graphs.first().and_then(|&id| module.place(id)))));
        }
        let trials = self.entries.iter().flat_map(|(_, trials)| trials);
        let same = Verdict::Same {
            trials: trials.clone().count(),
            values: trials.map(|trial| trial.outcome.defined_values()).sum(),
        };
        doubt.or(self.gap.clone().map(Verdict::NoBaseline)).unwrap_or(same)
    }
}

/// Runs the first module's trials.
struct Recorder<'m> {
    code: &'m Code<'m>,
    effort: Effort,
    sizing: FxHashSet<Id>,
    steps: u64,
}

impl Recorder<'_> {
    /// The trials that ran to their end, or why the first did not.
    fn trials(&mut self, entry: &EntryPoint) -> Flow<Vec<Trial>> {
        let (mut trials, mut first_stop) = (Vec::<Trial>::new(), None);
        let (start, mut effort, mut programs) = (self.steps, self.effort, Programs::new(self.code, entry));
        for number in 0..effort.trials {
            if self.steps >= effort.total_steps || !trials.is_empty() && self.steps - start >= effort.enough_steps {
                break;
            }
            // Inputs that make a loop run for ever must not use up what the other trials need.
            if let Some(longest) = trials.iter().map(|trial| trial.outcome.steps).max() {
                effort.trial_steps = self.effort.trial_steps.min(SLACK * longest + effort.enough_steps / 64);
            }
            match self.trial(&mut programs, &effort, number) {
                Ok(trial) => trials.push(trial),
                Err(stop) => {
                    match stop.cause {
                        Cause::Steps if trials.is_empty() => effort.sample = 1,
                        // It may have filled all its memory before it took a step.
                        Cause::Unable => self.steps += self.effort.trial_steps / 4,
                        _ => {}
                    }
                    first_stop.get_or_insert(stop);
                }
            }
        }
        let spent = || Stop::new(Cause::Steps, "the other entry points have spent the budget of steps").at(entry.inst);
        if trials.is_empty() { Err(first_stop.unwrap_or_else(spent)) } else { Ok(trials) }
    }

    fn trial(&mut self, programs: &mut Programs, effort: &Effort, number: u32) -> Flow<Trial> {
        let seed = Seed::new(effort.seed, STYLES[number as usize % STYLES.len()]).of(number);
        let mut specialization = BTreeMap::new();
        let mut specialize = |constant: SpecConstant| match number {
            0 => constant.default,
            _ => specialization.entry(constant.spec_id).or_insert_with(|| choose(constant, seed, &self.sizing)).bits,
        };
        self.steps += self.code.module.id_count() as u64 / CELLS_PER_STEP;
        let (workgroup_size, dispatch, outcome) = programs.with(&mut specialize, |program| {
            let dispatch = effort.dispatch(program, seed, number);
            let (outcome, ending) = execute(program, &dispatch, seed, None)?;
            self.steps += outcome.steps;
            ending.map(|()| (program.workgroup_size, dispatch, outcome))
        })?;
        Ok(Trial { number, seed, specialization, workgroup_size, dispatch, outcome })
    }
}

impl Effort {
    fn dispatch(&self, program: &Program, seed: Seed, trial: u32) -> Dispatch {
        let (code, entry, all) = (program.code, program.entry, program.invocations());
        let count = match entry.shares_outputs() {
            _ if code.has_subgroups || code.has_barriers => all,
            true => self.sample.min(all),
            false => 1,
        };
        // Many shaders give work to their first invocations alone.
        let first = if trial % 4 == 2 { seed.below(u64::from(all - count) + 1) as u32 } else { 0 };
        let groups = [if entry.has_workgroups() { self.groups } else { 1 }, 1, 1];
        Dispatch {
            groups,
            subgroup_size: Launch::SUBGROUP_SIZE,
            invocations: first..first + count,
            steps: self.trial_steps,
        }
    }
}

/// Runs the second module's side of `trials`. `None` if all agree.
fn replay(code: &Code, entry: &EntryPoint, trials: &[Trial]) -> Option<Verdict> {
    let (mut programs, mut doubt, mut unfinished) = (Programs::new(code, entry), None, 0);
    for trial in trials {
        let mut specialize = |constant: SpecConstant| {
            trial.specialization.get(&constant.spec_id).map_or(constant.default, |lane| lane.bits)
        };
        let mismatch = match programs.with(&mut specialize, |program| trial.replay(program)) {
            Ok(mismatch) => mismatch,
            Err(stop) if stop.cause == Cause::Fault => {
                let sides = [Diagnostic::error("it runs to its end"), stop.diagnostic(code.module)];
                Some(Mismatch { what: "whether the behaviour is defined".to_owned(), sides, invocation: None })
            }
            Err(stop) => {
                let verdict = if stop.cause == Cause::Steps { Verdict::Unfinished } else { Verdict::Unable };
                doubt.get_or_insert_with(|| verdict(stop.diagnostic(code.module)));
                unfinished += SLACK * trial.outcome.steps;
                if unfinished > Effort::THOROUGH.total_steps {
                    break;
                }
                None
            }
        };
        if let Some(mismatch) = mismatch {
            return Some(Verdict::Different(trial.difference(entry, mismatch).into()));
        }
    }
    doubt
}

fn missing_entry(entry: &EntryPoint, is_present: [bool; 2]) -> Verdict {
    let sides =
        is_present.map(|is_present| Diagnostic::error(if is_present { "it is there" } else { "it is missing" }));
    let summary = format!("only one module has the entry point {:?} {:?}", entry.model, entry.name);
    Verdict::Different(Box::new(Difference { summary, sides, inputs: Vec::new() }))
}

/// A specialization constant's value in a trial. One that sizes something stays close to its default.
fn choose(constant: SpecConstant, seed: Seed, sizing: &FxHashSet<Id>) -> Lane {
    let (seed, scalar) = (seed.of(constant.spec_id), constant.scalar);
    let near_default = || constant.default.saturating_add(seed.below(2)).min(scalar.mask());
    Lane {
        scalar,
        bits: if sizing.contains(&constant.inst) { near_default() } else { seed.draw(Leaf::Number(scalar)) },
    }
}

/// The constants that the length of an array or the size of a workgroup depends on.
fn sizing_constants(module: &Module) -> FxHashSet<Id> {
    let modes = module.section(Section::ExecutionModes).iter();
    let mut sizing: FxHashSet<Id> = modes.flat_map(|&mode| module.operands(mode).ids().skip(1)).collect();
    for &id in module.globals().iter().rev() {
        let is_size = || module.op(id) == Op::SpecConstantComposite && module.has_decoration(id, Decoration::BuiltIn);
        if matches!(module.op(id), Op::TypeArray | Op::TypeVectorIdEXT)
            || is_size()
            || module.op(id).is_constant() && sizing.contains(&id)
        {
            sizing.extend(module.operands(id).ids());
        }
    }
    sizing
}
