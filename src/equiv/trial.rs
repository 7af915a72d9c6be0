//! Running both modules on one draw of inputs.

use std::fmt::Write;

use super::draw::Draw;
use super::refinement::{Mismatch, Refinement, show_word};
use super::verdict::{Difference, Doubt, Side};
use crate::base::Diagnostic;
use crate::eval::Lane;
use crate::exec::{Cause, Dispatch, Hazard, Offence, Outcome, Profile, Program, Result, Stop, Words, simulate};

/// How many times the steps of a finished dispatch another may take, on other inputs or in the other module.
pub const SLACK: u64 = 8;
/// The steps that any dispatch is given, however short the other was.
pub const LEAST_STEPS: u64 = 100_000;
/// The most that B is given, however long A was.
const MOST_STEPS: u64 = 32_000_000;
/// The most lines of input that are shown with a difference.
const INPUTS_SHOWN: usize = 24;

pub enum Finding {
    /// Both ran to their ends, and B refines A.
    Agreed {
        profiles: Box<[Profile; 2]>,
        values: usize,
        /// Those of A.
        steps: u64,
    },
    /// Both are shown never to end. The stop is A's.
    BothEndless(Box<[Profile; 2]>, Box<Stop>),
    Different(Box<Difference>),
    /// A came to no defined end, so B is held to nothing.
    Dropped(Box<Stop>),
    Doubt(Doubt),
}

pub struct Trial<'a> {
    pub number: u32,
    pub programs: [&'a Program<'a>; 2],
    pub draw: &'a Draw<'a>,
    /// With the steps that A is given at first.
    pub dispatch: Dispatch,
    /// Those that it is given if B turns out to end far sooner.
    pub most_steps: u64,
    /// By both modules.
    pub spent: u64,
    /// That of A.
    pub offence: Option<Offence>,
}

impl Trial<'_> {
    pub fn run(&mut self) -> Finding {
        let sizes = self.programs.map(|program| program.workgroup_size);
        if sizes[Side::A] != sizes[Side::B] {
            let sides = sizes.map(|size| Diagnostic::error(format!("it is {size:?}")));
            return self.difference(Mismatch::new("the size of a workgroup", sides), None);
        }
        let a = match self.simulate(Side::A, self.dispatch.steps, None) {
            Ok(a) => a,
            Err(stop) => return Finding::Dropped(stop),
        };
        self.offence = a.profile.offence;
        match a.ending.clone() {
            Ok(()) => self.hold_to(a),
            Err(stop) if a.profile.hazard != Hazard::None => Finding::Dropped(stop),
            Err(stop) => match stop.cause {
                Cause::Endless | Cause::Steps => self.hold_to_unfinished(a, stop),
                Cause::Fault | Cause::Unable => Finding::Dropped(stop),
            },
        }
    }

    fn simulate(&mut self, side: Side, steps: u64, known: Option<&Words>) -> Result<Outcome> {
        let outcome = simulate(self.programs[side], &Dispatch { steps, ..self.dispatch.clone() }, self.draw, known)?;
        self.spent += outcome.steps;
        Ok(outcome)
    }

    /// Runs B for `steps`, and for what it takes to set it up: inlining and unrolling make frames larger.
    fn simulate_b(&mut self, a: &Outcome, steps: u64) -> Result<Outcome> {
        let setup = self.programs[Side::B].setup_cells(self.dispatch.invocations.len());
        self.simulate(Side::B, steps + setup, Some(&a.drawn))
    }

    fn remark(&self, side: Side, stop: &Stop) -> Diagnostic {
        stop.diagnostic(self.programs[side].code.module)
    }

    /// A ran to its end.
    fn hold_to(&mut self, a: Outcome) -> Finding {
        let b = match self.simulate_b(&a, MOST_STEPS.min(SLACK * a.steps + LEAST_STEPS)) {
            Ok(b) => b,
            Err(stop) => return self.explain_stop(&a, stop),
        };
        let modules = self.programs.map(|program| program.code.module);
        let refinement = Refinement { modules, outcomes: [&a, &b], inputs: self.draw };
        if let Err(stop) = &b.ending {
            return match refinement.mismatch_so_far().filter(|_| stop.cause == Cause::Steps) {
                Some(mismatch) => self.difference(mismatch, Some(&a)),
                None => self.explain_stop(&a, stop.clone()),
            };
        }
        match (refinement.mismatch(), refinement.defined_values()) {
            (Some(mismatch), _) => self.difference(mismatch, Some(&a)),
            (None, values) => Finding::Agreed { profiles: Box::new([a.profile, b.profile]), values, steps: a.steps },
        }
    }

    /// A ran to its end, and B did not.
    fn explain_stop(&self, a: &Outcome, stop: Box<Stop>) -> Finding {
        let remark = self.remark(Side::B, &stop);
        let what = match stop.cause {
            Cause::Unable => return Finding::Doubt(Doubt::Unable(remark)),
            // A may have done anything as well.
            _ if a.profile.hazard == Hazard::Certain => {
                return Finding::Dropped(Stop::fault("its behaviour is undefined"));
            }
            Cause::Steps => return Finding::Doubt(Doubt::Unfinished(Side::B, remark)),
            Cause::Fault => "whether the behaviour is defined",
            Cause::Endless => "whether the shader ends",
        };
        self.difference(Mismatch::new(what, [Diagnostic::error("it runs to its end"), remark]), Some(a))
    }

    /// A did not end, so B must not either. No specification lets a tool assume that a loop ends.
    fn hold_to_unfinished(&mut self, a: Outcome, stop: Box<Stop>) -> Finding {
        let is_endless = stop.cause == Cause::Endless;
        let steps = if is_endless { SLACK * a.steps + LEAST_STEPS } else { LEAST_STEPS };
        let Ok(b) = self.simulate_b(&a, steps) else { return Finding::Dropped(stop) };
        let instead = match b.ending.map_err(|its| (its.cause, its)) {
            Ok(()) => Diagnostic::error("it runs to its end"),
            Err((Cause::Fault, fault)) => self.remark(Side::B, &fault),
            Err((Cause::Endless, _)) if is_endless => {
                return Finding::BothEndless(Box::new([a.profile, b.profile]), stop);
            }
            Err(_) => return Finding::Dropped(stop),
        };
        if is_endless {
            let sides = [self.remark(Side::A, &stop), instead];
            self.difference(Mismatch::new("whether the shader ends", sides), Some(&a))
        } else if self.dispatch.steps < self.most_steps {
            self.dispatch.steps = self.most_steps;
            self.run()
        } else {
            Finding::Doubt(Doubt::Unfinished(Side::A, self.remark(Side::A, &stop)))
        }
    }

    fn difference(&self, Mismatch { what, sides, invocation }: Mismatch, a: Option<&Outcome>) -> Finding {
        let entry = self.programs[Side::A].entry;
        let mut summary = format!("{what} differs, in trial {} of {:?} {:?}", self.number, entry.model, entry.name);
        if let Some(invocation) = invocation.filter(|_| self.dispatch.invocations.len() > 1) {
            _ = write!(summary, ", invocation {invocation}");
        }
        let mut inputs = self.settings();
        inputs.extend(a.map(|a| drawn_inputs(a, invocation)).unwrap_or_default());
        if inputs.len() > INPUTS_SHOWN {
            let hidden = inputs.drain(INPUTS_SHOWN..).count();
            inputs.push(format!("and {hidden} more"));
        }
        Finding::Different(Box::new(Difference { summary, sides, inputs }))
    }

    /// What the trial has that a plain dispatch has not, a line each.
    fn settings(&self) -> Vec<String> {
        let specialized = self.programs[Side::A].specialization.iter().filter(|(it, bits)| *bits != it.default);
        let mut lines: Vec<_> = specialized
            .map(|&(it, bits)| format!("SpecId {} = {}", it.spec_id, Lane { scalar: it.scalar, bits }))
            .collect();
        if let [first, others @ ..] = &self.dispatch.overlapping[..] {
            lines.extend(others.iter().map(|other| format!("{other} is the same memory as {first}")));
        }
        let first = self.dispatch.groups.clone().map(|groups| groups.start);
        if first != [0; 3] {
            lines.push(format!("the first workgroup: {first:?}"));
        }
        lines
    }
}

/// The stage inputs of one invocation and the words that were read, a line for each run of neighbours.
fn drawn_inputs(outcome: &Outcome, invocation: Option<u64>) -> Vec<String> {
    let ports = &outcome.trace.inputs;
    let shown = invocation.or(ports.first().map(|input| input.invocation));
    let runs = ports.chunk_by(|a, b| a.invocation == b.invocation && a.port.scalar + 1 == b.port.scalar);
    let mut lines: Vec<_> = runs
        .filter(|run| Some(run[0].invocation) == shown)
        .map(|run| format!("{}: {}", run[0].port, list(run.iter().map(|input| input.value.to_string()))))
        .collect();
    let mut words: Vec<_> = outcome.drawn.iter().collect();
    words.sort_by_key(|&(address, _)| address);
    for run in words.chunk_by(|a, b| a.0.resource == b.0.resource && a.0.byte.wrapping_add(4) == b.0.byte) {
        lines.push(format!("{}: {}", run[0].0, list(run.iter().map(|&(_, &word)| show_word(word)))));
    }
    lines
}

fn list(mut values: impl Iterator<Item = String>) -> String {
    let shown: Vec<_> = values.by_ref().take(16).collect();
    shown.join(" ") + if values.next().is_some() { " ..." } else { "" }
}
