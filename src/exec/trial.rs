//! One set of inputs, what the first module does on it, and how to tell where the second does otherwise.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::buffers::{Backing, Words};
use super::code::{Code, EntryPoint};
use super::compare::{Mismatch, Outcome, show_word};
use super::machine::{Dispatch, Machine};
use super::program::{Program, SpecConstant, Unknowns};
use super::seed::Seed;
use super::stop::Flow;
use crate::base::Diagnostic;
use crate::eval::Lane;

/// How many times the steps of a finished trial another may take, on other inputs or in the other module.
pub const SLACK: u64 = 8;
/// The most lines of input that are shown with a difference.
const INPUTS_SHOWN: usize = 24;

#[derive(Debug)]
pub struct Difference {
    /// What differs, and in which entry point and trial.
    pub summary: String,
    /// What the first module and the second do, each with a place in its own module.
    pub sides: [Diagnostic; 2],
    /// The inputs, a line each.
    pub inputs: Vec<String>,
}

/// One dispatch of the first module that ran to its end.
pub struct Trial {
    pub number: u32,
    pub seed: Seed,
    /// By `SpecId`. The first trial has none, so that each module uses its own defaults.
    pub specialization: BTreeMap<u32, Lane>,
    pub workgroup_size: [u32; 3],
    pub dispatch: Dispatch,
    pub outcome: Outcome,
}

impl Trial {
    /// Runs the second module on this trial's inputs.
    pub fn replay(&self, program: &Program) -> Flow<Option<Mismatch>> {
        if program.workgroup_size != self.workgroup_size {
            let sides = [self.workgroup_size, program.workgroup_size].map(|size| (format!("it is {size:?}"), None));
            return Ok(Some(Mismatch::new("the size of a workgroup", sides)));
        }
        // Inlining and unrolling make frames larger, and setting them up is counted.
        let setup = (program.shared.len() + program.frame_len * self.dispatch.invocations.len()) as u64;
        let dispatch = Dispatch { steps: SLACK * self.outcome.steps + setup + 100_000, ..self.dispatch.clone() };
        let (outcome, ending) = execute(program, &dispatch, self.seed, Some(&self.outcome.drawn))?;
        ending.map(|()| self.outcome.mismatch(&outcome, self.seed))
    }

    pub fn difference(&self, entry: &EntryPoint, Mismatch { what, sides, invocation }: Mismatch) -> Difference {
        let mut summary = format!("{what} differs, in trial {} of {:?} {:?}", self.number, entry.model, entry.name);
        if let Some(invocation) = invocation.filter(|_| self.dispatch.invocations.len() > 1) {
            _ = write!(summary, ", invocation {invocation}");
        }
        Difference { summary, sides, inputs: self.inputs(invocation) }
    }

    fn inputs(&self, invocation: Option<u64>) -> Vec<String> {
        let mut lines: Vec<_> =
            self.specialization.iter().map(|(id, value)| format!("SpecId {id} = {value}")).collect();
        let ports = &self.outcome.trace.inputs;
        let shown = invocation.or(ports.first().map(|input| input.0));
        for run in
            ports.chunk_by(|a, b| a.0 == b.0 && a.1.scalar + 1 == b.1.scalar).filter(|run| Some(run[0].0) == shown)
        {
            lines.push(format!("{}: {}", run[0].1, list(run.iter().map(|input| input.2.to_string()))));
        }
        let mut words: Vec<_> = self.outcome.drawn.iter().collect();
        words.sort_by_key(|&(address, _)| address);
        for run in words.chunk_by(|a, b| a.0.resource == b.0.resource && a.0.byte.wrapping_add(4) == b.0.byte) {
            lines.push(format!("{}: {}", run[0].0, list(run.iter().map(|&(_, &word)| show_word(word)))));
        }
        if lines.len() > INPUTS_SHOWN {
            let hidden = lines.drain(INPUTS_SHOWN..).count();
            lines.push(format!("and {hidden} more"));
        }
        lines
    }
}

fn list(mut values: impl Iterator<Item = String>) -> String {
    let shown: Vec<_> = values.by_ref().take(16).collect();
    shown.join(" ") + if values.next().is_some() { " ..." } else { "" }
}

/// The programs of one entry point. Without specialization constants, all trials share one.
pub struct Programs<'m> {
    code: &'m Code<'m>,
    entry: &'m EntryPoint,
    reusable: Option<Program<'m>>,
}

impl<'m> Programs<'m> {
    pub fn new(code: &'m Code<'m>, entry: &'m EntryPoint) -> Self {
        Self { code, entry, reusable: None }
    }

    pub fn with<T>(
        &mut self,
        specialize: &mut dyn FnMut(SpecConstant) -> u64,
        work: impl FnOnce(&Program) -> Flow<T>,
    ) -> Flow<T> {
        let mut is_specialized = false;
        let program = match self.reusable.take() {
            Some(program) => program,
            None => Program::new(self.code, self.entry, Unknowns::Invent, &mut |constant| {
                is_specialized = true;
                Ok(specialize(constant))
            })?,
        };
        let result = work(&program);
        self.reusable = Some(program).filter(|_| !is_specialized);
        result
    }
}

/// What a dispatch left behind, and how it ended.
pub fn execute(program: &Program, dispatch: &Dispatch, seed: Seed, known: Option<&Words>) -> Flow<(Outcome, Flow)> {
    let mut machine = Machine::new(program, dispatch, Backing::Seeded { seed, known })?;
    let ending = machine.run_dispatch();
    Ok((Outcome::of(machine), ending))
}
