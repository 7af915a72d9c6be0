//! One dispatch of any stage on inputs that are drawn as they are needed.

use super::buffers::{Backing, Words};
use super::code::{Code, EntryPoint};
use super::inputs::Inputs;
use super::machine::{Dispatch, Machine};
use super::profile::Profile;
use super::program::{Program, Unknowns};
use super::run::Launch;
use super::stop::Result;
use super::trace::Trace;

/// All that a dispatch left behind.
pub struct Outcome {
    pub ending: Result,
    /// Its events are in the order of their invocations. Which of two went first shows, if it matters, in what they read.
    pub trace: Trace,
    /// The words that it read before anything wrote them, apart from those that were known.
    pub drawn: Words,
    pub written: Words,
    pub profile: Profile,
    pub steps: u64,
}

/// `known` is what another module drew, so that both see the same bytes even if they read them as different types.
pub fn simulate(program: &Program, dispatch: &Dispatch, inputs: &dyn Inputs, known: Option<&Words>) -> Result<Outcome> {
    let mut machine = Machine::new(program, dispatch, Backing::Drawn { inputs, known })?;
    let ending = machine.run_dispatch();
    let Machine { mut trace, buffers, profile, steps, .. } = machine;
    trace.events.sort_by_key(|event| event.invocation);
    Ok(Outcome { ending, trace, drawn: buffers.drawn, written: buffers.written, profile, steps })
}

/// The programs of one entry point. Trials that specialize it alike share one.
pub struct Programs<'m> {
    pub code: &'m Code<'m>,
    entry: &'m EntryPoint,
    last: Option<Program<'m>>,
}

impl<'m> Programs<'m> {
    pub fn new(code: &'m Code<'m>, entry: &'m EntryPoint) -> Self {
        Self { code, entry, last: None }
    }

    pub fn specialized(&mut self, inputs: &dyn Inputs) -> Result<&Program<'m>> {
        let fits = |program: &Program| {
            program.specialization.iter().all(|&(constant, bits)| inputs.specialization(constant) == bits)
        };
        let program = match self.last.take().filter(fits) {
            Some(program) => program,
            None => Program::new(self.code, self.entry, Launch::SUBGROUP_SIZE, Unknowns::Invent, &mut |it| {
                Ok(inputs.specialization(it))
            })?,
        };
        Ok(self.last.insert(program))
    }
}
