//! Which trials are run, and when they stop. All budgets count steps, so a verdict is the same on every machine.
//!
//! Each entry point first gets drawn inputs, and every other trial is one that the solver suggests while there are such.
//! Then inputs are steered at the comparisons that have gone only one way:
//! briefly if every store and effect has been reached, and otherwise for longer. The rest of the budget goes to a
//! [search](super::fuzzer) with cheaper runs than trials, and to trials of what that finds.

use super::coverage::Unreached;
use super::draw::{Draw, Origin, WITNESS_DRAWS};
use super::features::Complexity;
use super::fuzzer::Fuzzer;
use super::hints::Hints;
use super::probe;
use super::steering::Steering;
use super::trial::{Finding, LEAST_STEPS, SLACK, Trial};
use super::verdict::{Difference, Doubt, Side, Verdict};
use crate::exec::{CELLS_PER_STEP, Cause, Code, Dispatch, EntryPoint, Offence, Program, Programs, Stop};

/// The trials of each entry point before any is steered.
const DRAWN_TRIALS: u32 = 66;
/// How many more it may have when all is reached, and how many attempts each comparison gets then.
const BRIEF: Search = Search { trials: 32, patience: 2 };
const LONG: Search = Search { trials: 1024, patience: 16 };
/// In a long search, one trial in so many has fresh inputs.
const FRESH_EVERY: u32 = 8;
/// How many invocations of a workgroup run, if none waits for another.
const SAMPLE: u32 = 64;
/// For A in one trial.
const TRIAL_STEPS: u64 = 4_000_000;
/// For the trials of an entry point before its search, which leave that at least half of the share.
const OPENING_STEPS: u64 = 8_000_000;
/// After how many fruitless probes for each feature the search ends, if all is reached and if not.
const BRIEF_PLATEAU: usize = 8;
const LONG_PLATEAU: usize = 24;
/// It also ends when such probes have taken one part in so many of the budget.
const PLATEAU_SHARE: u64 = 6;

struct Search {
    trials: u32,
    patience: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub seed: u64,
    /// Workgroups in a dispatch.
    pub groups: u32,
    /// For both modules in all trials and probes. The last trial may overdraw them.
    pub steps: u64,
}

impl Effort {
    pub const DEFAULT: Self = Self { seed: 0, groups: 2, steps: 192_000_000 };
    /// For where a difference would only add to a message.
    pub const SLIGHT: Self = Self { steps: 4_000_000, ..Self::DEFAULT };
}

impl Default for Effort {
    fn default() -> Self {
        Self::DEFAULT
    }
}

pub struct Campaign<'m> {
    codes: [&'m Code<'m>; 2],
    hints: &'m Hints,
    effort: Effort,
    unreached: [Unreached; 2],
    steps: u64,
    /// The trials that agreed, and the values that they compared.
    trials: usize,
    values: usize,
    doubt: Option<Doubt>,
}

/// The trials of one entry point so far.
struct Progress<'m> {
    programs: [Programs<'m>; 2],
    steering: Steering<'m>,
    trials: u32,
    fresh_draws: u32,
    witness_draws: usize,
    sample: u32,
    /// The most steps that A took in a trial that agreed.
    longest: Option<u64>,
    first_stop: Option<Box<Stop>>,
    /// That of A in the latest trial.
    offence: Option<Offence>,
}

impl<'m> Campaign<'m> {
    pub fn new(codes: [&'m Code<'m>; 2], hints: &'m Hints, effort: Effort) -> Self {
        let unreached = Side::BOTH.map(|side| Unreached::all(codes[side], side));
        Self { codes, hints, effort, unreached, steps: 0, trials: 0, values: 0, doubt: None }
    }

    pub fn run(mut self, pairs: &[[&'m EntryPoint; 2]]) -> Verdict {
        for (done, &pair) in pairs.iter().enumerate() {
            let share = self.effort.steps.saturating_sub(self.steps) / (pairs.len() - done) as u64;
            if let Err(difference) = self.test_entry(pair, share) {
                return Verdict::Different(difference);
            }
        }
        match self.doubt {
            Some(doubt) => Verdict::Undecided(doubt),
            None if self.has_reached_all() => Verdict::Tested { trials: self.trials, values: self.values },
            None => {
                let remarks = Side::BOTH.map(|side| self.unreached[side].remarks(self.codes[side].module));
                Verdict::Undecided(Doubt::Unreached(remarks))
            }
        }
    }

    fn has_reached_all(&self) -> bool {
        self.unreached.iter().all(Unreached::is_empty)
    }

    fn test_entry(&mut self, entries: [&'m EntryPoint; 2], share: u64) -> Result<(), Box<Difference>> {
        let mut progress = Progress {
            programs: Side::BOTH.map(|side| Programs::new(self.codes[side], entries[side])),
            steering: Steering::default(),
            trials: 0,
            fresh_draws: 0,
            witness_draws: 0,
            sample: SAMPLE,
            longest: None,
            first_stop: None,
            offence: None,
        };
        let start = self.steps;
        let opening = OPENING_STEPS.min(share / 2);
        while self.steps < self.effort.steps && self.steps - start <= opening {
            let Some(draw) = self.next_draw(&mut progress, self.steps - start >= opening / 2) else { break };
            // Inputs that make a loop run for ever must not use up what the other trials need.
            let steps = progress.longest.map_or(TRIAL_STEPS, |longest| TRIAL_STEPS.min(SLACK * longest + LEAST_STEPS));
            self.try_inputs(&mut progress, draw, steps)?;
        }
        self.search(&mut progress, start + share)?;
        if progress.longest.is_none() {
            let spent = || Stop::unable("the other entry points have spent the budget of steps").at(entries[0].inst);
            let remark = progress.first_stop.unwrap_or_else(spent).diagnostic(self.codes[Side::A].module);
            self.doubt.get_or_insert(Doubt::NoBaseline(remark));
        }
        Ok(())
    }

    /// Fuzzes until `end` steps are spent, or nothing new turns up.
    fn search(&mut self, progress: &mut Progress<'m>, end: u64) -> Result<(), Box<Difference>> {
        let mut fuzzer = Fuzzer::new(self.codes, self.hints, self.effort.seed);
        loop {
            // An entry point that has no trial yet may take from the others' shares.
            let end = if progress.longest.is_some() { end } else { self.effort.steps };
            let patience = if self.has_reached_all() { BRIEF_PLATEAU } else { LONG_PLATEAU };
            if self.steps + fuzzer.steps >= end || fuzzer.is_exhausted(patience, self.effort.steps / PLATEAU_SHARE) {
                break;
            }
            if let Some(lead) = fuzzer.advance(&mut progress.programs, &self.unreached) {
                self.try_inputs(progress, lead.draw.clone(), lead.allowance())?;
                if let Some(offence) = progress.offence.take() {
                    fuzzer.learn_from_offence(lead, offence);
                }
            }
        }
        self.steps += fuzzer.steps;
        Ok(())
    }

    fn next_draw(&self, progress: &mut Progress<'m>, is_late: bool) -> Option<Draw<'m>> {
        let (witnesses, taken) = (&self.hints.witnesses, progress.witness_draws);
        if progress.trials % 2 == 1 && taken < witnesses.len() * WITNESS_DRAWS.len() {
            progress.witness_draws += 1;
            let mut draw = Draw::numbered(self.hints, self.effort.seed, WITNESS_DRAWS[taken / witnesses.len()]);
            draw.witness = Some(&witnesses[taken % witnesses.len()]);
            return Some(draw);
        }
        let is_searching = !self.has_reached_all();
        let search = if is_searching && self.doubt.is_none() { LONG } else { BRIEF };
        let is_steered = progress.longest.is_some() && is_late || progress.trials >= DRAWN_TRIALS + taken as u32;
        if is_steered {
            if progress.trials >= DRAWN_TRIALS + taken as u32 + search.trials || is_late && !is_searching {
                return None;
            }
            if !(is_searching && progress.trials.is_multiple_of(FRESH_EVERY)) {
                return progress.steering.next(search.patience);
            }
        }
        progress.fresh_draws += 1;
        Some(Draw::numbered(self.hints, self.effort.seed, progress.fresh_draws - 1))
    }

    /// `steps` are for A.
    fn try_inputs(&mut self, progress: &mut Progress<'m>, draw: Draw<'m>, steps: u64) -> Result<(), Box<Difference>> {
        let finding = self.run_trial(progress, &draw, steps);
        progress.trials += 1;
        match finding {
            Finding::Agreed { profiles, values, steps } => {
                Side::BOTH.into_iter().for_each(|side| self.unreached[side].strike_off(&profiles[side]));
                progress.steering.learn(
                    draw,
                    profiles.each_ref().map(|profile| &profile.decisions[..]),
                    Complexity::default(),
                );
                progress.longest = progress.longest.max(Some(steps));
                self.trials += 1;
                self.values += values;
            }
            Finding::BothEndless(profiles, stop) => {
                Side::BOTH.into_iter().for_each(|side| self.unreached[side].strike_off_loops(&profiles[side]));
                progress.first_stop.get_or_insert(stop);
            }
            Finding::Different(difference) => return Err(difference),
            Finding::Doubt(doubt) => _ = self.doubt.get_or_insert(doubt),
            Finding::Dropped(stop) => {
                match stop.cause {
                    Cause::Steps if progress.longest.is_none() => progress.sample = 1,
                    // It may have filled all its memory before it took a step.
                    Cause::Unable => self.steps += TRIAL_STEPS / 2,
                    _ => {}
                }
                progress.first_stop.get_or_insert(stop);
            }
        }
        Ok(())
    }

    fn run_trial(&mut self, progress: &mut Progress<'m>, draw: &Draw, steps: u64) -> Finding {
        self.steps += self.codes.iter().map(|code| code.module.id_count() as u64 / CELLS_PER_STEP).sum::<u64>();
        let programs = match progress.programs.each_mut().map(|programs| programs.specialized(draw)) {
            [Ok(a), Ok(b)] => [a, b],
            [Err(stop), _] => return Finding::Dropped(stop),
            [_, Err(stop)] => return Finding::Doubt(Doubt::Unable(stop.diagnostic(self.codes[Side::B].module))),
        };
        let most_steps = if self.doubt.is_some() { steps } else { TRIAL_STEPS.max(steps) };
        let dispatch = self.dispatch(programs[Side::A], draw, progress.sample, steps);
        let mut trial =
            Trial { number: progress.trials, programs, draw, dispatch, most_steps, spent: 0, offence: None };
        let finding = trial.run();
        self.steps += trial.spent;
        progress.offence = trial.offence;
        finding
    }

    fn dispatch(&self, program: &Program, draw: &Draw, sample: u32, steps: u64) -> Dispatch {
        let Origin::Numbered(number) = draw.origin else { return probe::dispatch(program, draw, steps) };
        let (entry, all) = (program.entry, program.invocations());
        let count = match entry.shares_outputs() {
            _ if program.code.cooperates() => all,
            true => sample.min(all),
            false => 1,
        };
        // Many shaders give work to their first invocations and workgroups alone, and some to their last invocation.
        let first = match number % 8 {
            2 => draw.seed.below(u64::from(all - count) + 1) as u32,
            6 => all - count,
            _ => 0,
        };
        let along = |axis: u32, count: u32| {
            let start = if number % 4 == 3 { draw.seed.and(axis).below(4) as u32 } else { 0 };
            start..start.saturating_add(count)
        };
        let groups = match entry.has_workgroups() {
            true => [along(0, self.effort.groups), along(1, 1), along(2, 1)],
            false => [0..1, 0..1, 0..1],
        };
        // Overlap makes races, whose outcome changes if one module has a subgroup operation less to wait at.
        let overlapping =
            if self.codes.iter().any(|code| code.has_subgroups) { &[] } else { draw.overlapping() }.to_vec();
        Dispatch { groups, invocations: first..first + count, steps, overlapping, is_alone: false }
    }
}
