//! Running one invocation of each module [alone](crate::exec::Dispatch::is_alone).
//!
//! A probe costs a small part of a trial, and says where inputs lead and whether a trial on them looks worth its cost.
//! It never decides anything: only a trial does.

use super::draw::{Draw, Origin};
use super::refinement::Refinement;
use super::verdict::Side;
use crate::exec::{Cause, Dispatch, Outcome, Program, Result, Stop, Words, simulate};

/// The most invocations in a workgroup, as on common devices.
const LARGEST_WORKGROUP: u32 = 1024;
pub const LAST_INVOCATION: u32 = LARGEST_WORKGROUP;

/// How two modules behaved in a probe that A finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suspicion {
    /// They gave the rest of the workgroup different values, or B ran far longer.
    Inner,
    /// They differ in what a trial compares.
    Visible,
}

/// The dispatch of a trial on a realistic draw: its workgroup, or only its invocation if that waits for no other.
pub fn dispatch(program: &Program, draw: &Draw, steps: u64) -> Dispatch {
    let mut dispatch = dispatch_alone(program, draw, steps);
    dispatch.is_alone = false;
    if program.code.cooperates() {
        dispatch.invocations = 0..program.invocations();
    }
    dispatch
}

fn dispatch_alone(program: &Program, draw: &Draw, steps: u64) -> Dispatch {
    let position = if let Origin::Realistic { position, .. } = draw.origin { position } else { Default::default() };
    let group = if program.entry.has_workgroups() { position.group } else { [0; 3] };
    let local = position.local % program.invocations();
    Dispatch {
        groups: group.map(|at| at..at + 1),
        invocations: local..local + 1,
        steps,
        overlapping: Vec::new(),
        is_alone: true,
    }
}

pub struct Probe<'a> {
    program: &'a Program<'a>,
    draw: &'a Draw<'a>,
    dispatch: Dispatch,
}

impl<'a> Probe<'a> {
    pub fn new(program: &'a Program<'a>, draw: &'a Draw<'a>, steps: u64) -> Self {
        Self { program, draw, dispatch: dispatch_alone(program, draw, steps + program.setup_cells(1)) }
    }

    /// In place of the draw's own. An index past the end names the last.
    #[must_use]
    pub fn of_invocation(mut self, local: u32) -> Self {
        let local = local.min(self.program.invocations() - 1);
        self.dispatch.invocations = local..local + 1;
        self
    }

    /// `known` is what the other module drew.
    pub fn run(self, known: Option<&Words>) -> Result<Outcome> {
        if self.program.invocations() > LARGEST_WORKGROUP {
            return Err(Stop::unable("the workgroup is too large"));
        }
        simulate(self.program, &self.dispatch, self.draw, known)
    }
}

pub fn suspicion(programs: [&Program; 2], outcomes @ [a, b]: [&Outcome; 2], draw: &Draw) -> Option<Suspicion> {
    a.ending.as_ref().ok()?;
    let refinement = Refinement { modules: programs.map(|program| program.code.module), outcomes, inputs: draw };
    match b.ending.as_ref().map_err(|stop| stop.cause) {
        Ok(()) if refinement.mismatch().is_some() => Some(Suspicion::Visible),
        Ok(()) => (programs[Side::A].invocations() > 1 && a.trace.sent != b.trace.sent).then_some(Suspicion::Inner),
        Err(Cause::Fault | Cause::Endless) => Some(Suspicion::Visible),
        Err(Cause::Steps) if refinement.mismatch_so_far().is_some() => Some(Suspicion::Visible),
        Err(Cause::Steps) => (2 * a.steps < b.steps).then_some(Suspicion::Inner),
        Err(Cause::Unable) => None,
    }
}
