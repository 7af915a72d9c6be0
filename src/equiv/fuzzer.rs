//! A coverage-guided search for the inputs that are worth a trial.
//!
//! A kernel does its work only if dozens of sizes, strides and constants suit each other, and a trial of its workgroup
//! takes millions of steps, so drawing inputs for trials seldom gets there. The search runs [probes](super::probe)
//! instead. It keeps each draw that covers something new, and derives further draws from those: by [steering] at a
//! comparison, or by [mutation]. B runs first, since it is usually the shorter, and A where B did something rare.
//!
//! [steering]: super::steering

use rustc_hash::FxHashMap;

use super::corpus::{Corpus, Seed, SeedRef};
use super::coverage::Unreached;
use super::draw::Draw;
use super::features::Complexity;
use super::hints::Hints;
use super::leads::{LEAD_STEPS, Lead, Leads};
use super::mutation::{self, Influences};
use super::probe::{self, Probe, Suspicion};
use super::spoiled::Spoiled;
use super::steering::Steering;
use super::verdict::Side;
use crate::base::Id;
use crate::exec::{CELLS_PER_STEP, Cause, Code, Key, Offence, Outcome, Program, Programs};

/// A probe of B may take so many times the steps of the one that it derives from, and some more.
const GROWTH: u64 = 4;
const LEAST_STEPS: u64 = 10_000;
const MOST_STEPS: u64 = 400_000;
/// How many times the steps of B's probe A's may take.
const SLACK: u64 = 16;
/// What it costs to choose a draw and to learn from it.
const BOOKKEEPING_STEPS: u64 = 500;
/// How many probes have fresh draws before any derives from another.
const FIRST_DRAWS: u32 = 16;
/// A small module is searched as long as one with so many features.
const LEAST_EXTENT: usize = 128;
/// How many attempts each comparison gets.
const PATIENCE: u32 = 24;
/// In so many of them A is always probed: that B cannot be steered may be the very difference.
const COMPARED_ATTEMPTS: u32 = 6;
/// How many other invocations are probed before a draw is taken to suit its whole workgroup.
const SENTINELS: usize = 3;

/// The next draw to probe.
struct Proposal<'m> {
    draw: Draw<'m>,
    parent: Option<SeedRef>,
    /// Those of B on the draw that it derives from.
    steps: u64,
    /// Whether A is probed too, even if B does nothing rare.
    is_compared: bool,
}

pub struct Fuzzer<'m> {
    hints: &'m Hints,
    seed: Key,
    corpus: Corpus<'m>,
    leads: Leads<'m>,
    spoiled: Spoiled<'m>,
    steering: Steering<'m>,
    /// How often B has ended early, by the instruction that it stopped at.
    stops: FxHashMap<Option<Id>, u32>,
    /// The invocations that have spoiled trials, the latest first.
    sentinels: Vec<u32>,
    probes: u32,
    /// The counts of probes and of steps when something new was last covered, or the modules last differed.
    latest_news: (u32, u64),
    /// How many features of B are covered.
    extent: usize,
    pub steps: u64,
}

impl<'m> Fuzzer<'m> {
    pub fn new(codes: [&Code; 2], hints: &'m Hints, seed: u64) -> Self {
        Self {
            hints,
            seed: Key::of(("search", seed)),
            corpus: Corpus::new(codes),
            leads: Leads::default(),
            spoiled: Spoiled::default(),
            steering: Steering::default(),
            stops: FxHashMap::default(),
            sentinels: vec![probe::LAST_INVOCATION],
            probes: 0,
            latest_news: (0, 0),
            extent: 0,
            steps: codes.iter().map(|code| code.module.id_count() as u64).sum(),
        }
    }

    /// Whether nothing new has turned up in `patience` probes for each feature that is covered, or in so many `steps`.
    pub fn is_exhausted(&self, patience: usize, steps: u64) -> bool {
        let (probes, spent) = self.latest_news;
        (self.probes - probes) as usize > patience * self.extent.max(LEAST_EXTENT) || self.steps - spent > steps
    }

    /// Takes in what went wrong for A on the draw of `lead`. Further draws are held to that invocation too.
    pub fn learn_from_offence(&mut self, lead: Lead<'m>, offence: Offence) {
        self.sentinels.retain(|&other| other != offence.local);
        self.sentinels.insert(0, offence.local);
        self.sentinels.truncate(SENTINELS);
        if lead.suspicion.is_some() {
            let mut seed = Seed { draw: lead.draw, influences: lead.influences, steps: lead.steps[Side::B] };
            offence.culprit.into_iter().for_each(|culprit| seed.influences.blame_input(culprit));
            self.spoiled.offer(offence.inst, lead.respecialized.len(), seed);
        }
    }

    /// Probes one draw, and gives a lead if one is due for a trial.
    pub fn advance(&mut self, programs: &mut [Programs<'m>; 2], unreached: &[Unreached; 2]) -> Option<Lead<'m>> {
        self.probes += 1;
        let (proposal, start) = (self.propose(), self.steps);
        let parent = proposal.parent;
        self.steps += BOOKKEEPING_STEPS + 2 * self.corpus.len() as u64;
        let lead = self.explore(programs, proposal);
        if let Some(parent) = parent {
            self.corpus.charge(parent, self.steps - start);
        }
        let lead = self.leads.exchange(lead, self.steps - start, unreached)?;
        if lead.invocations == 1 {
            return Some(lead);
        }
        // There may be other sentinels than when it was found.
        let program = self.specialized(&mut programs[Side::A], &lead.draw)?;
        let Some(spoiler) = self.find_spoiler(program, &lead.draw) else { return Some(lead) };
        self.learn_from_offence(lead, spoiler.profile.offence?);
        None
    }

    fn propose(&mut self) -> Proposal<'m> {
        let seed = self.seed.and(self.probes);
        let (source, suspects) = (seed.and("source"), self.leads.suspects());
        let of_suspect = |draw, influences, steps| Proposal {
            draw: mutation::mutant(draw, influences, seed),
            parent: None,
            steps,
            is_compared: true,
        };
        match source.and(0).below(8) {
            0..=2 if !suspects.is_empty() => {
                let Lead { draw, influences, steps, .. } = &suspects[source.below(suspects.len() as u64) as usize / 2];
                return of_suspect(draw, influences, steps[Side::B]);
            }
            3 | 4 if let Some(Seed { draw, influences, steps }) = self.spoiled.pick(source) => {
                return of_suspect(draw, influences, *steps);
            }
            _ => {}
        }
        let choice = if self.probes <= FIRST_DRAWS { 0 } else { source.below(16) };
        let draw = match choice {
            1..=7 if let Some(draw) = self.steering.next(PATIENCE) => {
                let (steps, is_compared) = (self.corpus.typical_steps(), self.steering.attempts() <= COMPARED_ATTEMPTS);
                return Proposal { draw, parent: None, steps, is_compared };
            }
            1.. if let Some((parent, Seed { draw, influences, steps })) = self.corpus.most_promising() => {
                let draw = mutation::mutant(draw, influences, seed);
                return Proposal { draw, parent: Some(parent), steps: *steps, is_compared: false };
            }
            _ => mutation::fresh(self.hints, seed),
        };
        Proposal { draw, parent: None, steps: self.corpus.typical_steps(), is_compared: false }
    }

    fn explore(&mut self, [in_a, in_b]: &mut [Programs<'m>; 2], proposal: Proposal<'m>) -> Option<Lead<'m>> {
        let (draw, steps) = (proposal.draw, MOST_STEPS.min(GROWTH * proposal.steps + LEAST_STEPS));
        let second = self.specialized(in_b, &draw)?;
        let b = self.run(Probe::new(second, &draw, steps), None)?;
        let respecialized = draw.departures(&second.specialization);
        let invocations = probe::dispatch(second, &draw, 0).invocations.len() as u64;
        let complexity = Complexity::new(respecialized.len(), b.steps * invocations);
        let familiarity = self.familiarity(&b, complexity);
        // The more often B has been compared in all that it did, the less likely it is to be again.
        let is_due = self.seed.and((self.probes, "compare")).below(u64::from(familiarity / 2).isqrt() + 1) == 0;
        if !is_due && !proposal.is_compared {
            if b.ending.is_ok() {
                self.steer(&draw, [None, Some(&b)], complexity);
            } else {
                self.keep(&draw, second, [None, Some(&b)], Err(&b));
            }
            return None;
        }

        let first = self.specialized(in_a, &draw)?;
        let is_cut_short = b.ending.as_ref().is_err_and(|stop| stop.cause == Cause::Steps);
        let a = self.run(
            Probe::new(first, &draw, if is_cut_short { b.steps / 2 } else { SLACK * b.steps + steps }),
            Some(&b),
        )?;
        let suspicion = probe::suspicion([first, second], [&a, &b], &draw);
        let is_rare = familiarity == 0 || suspicion.is_some();
        let spoiler =
            if a.ending.is_ok() && is_rare && invocations > 1 { self.find_spoiler(first, &draw) } else { None };
        let unfinished = [Some(&a), spoiler.as_ref()].into_iter().flatten().find(|outcome| outcome.ending.is_err());
        let ending = unfinished.or(b.ending.is_err().then_some(&b)).map_or(Ok(complexity), Err);
        if ending.is_ok() {
            self.steer(&draw, [Some(&a), Some(&b)], complexity);
        }
        self.keep(&draw, second, [Some(&a), Some(&b)], ending);
        if suspicion == Some(Suspicion::Visible) {
            self.latest_news = (self.probes, self.steps);
        }
        if let Some(spoiler) = spoiler.as_ref().filter(|_| suspicion.is_some()) {
            let inst = spoiler.profile.offence.and_then(|offence| offence.inst);
            self.spoiled.offer(inst, respecialized.len(), seed_of(&draw, second, &b, Some(spoiler)));
        }
        (unfinished.is_none() && a.steps * invocations <= LEAD_STEPS).then(|| Lead {
            influences: if suspicion.is_some() { Influences::of(second, &b) } else { Influences::default() },
            suspicion,
            steps: [a.steps, b.steps],
            invocations,
            results: a.written.len() + a.trace.events.iter().filter(|event| !event.is_barrier()).count(),
            respecialized,
            profiles: [a.profile, b.profile],
            draw,
        })
    }

    fn specialized<'p>(&mut self, programs: &'p mut Programs<'m>, draw: &Draw) -> Option<&'p Program<'m>> {
        self.steps += programs.code.module.id_count() as u64 / 4;
        let program = programs.specialized(draw).ok()?;
        self.steps += program.setup_cells(1) / CELLS_PER_STEP;
        Some(program)
    }

    fn run(&mut self, probe: Probe, other: Option<&Outcome>) -> Option<Outcome> {
        probe.run(other.map(|it| &it.drawn)).ok().inspect(|outcome| self.steps += outcome.steps)
    }

    /// The probe of a sentinel that comes to no defined end.
    fn find_spoiler(&mut self, program: &Program, draw: &Draw) -> Option<Outcome> {
        let steps = MOST_STEPS.min(LEAD_STEPS / u64::from(program.invocations()));
        self.sentinels.clone().into_iter().find_map(|local| {
            self.run(Probe::new(program, draw, steps).of_invocation(local), None).filter(|it| it.ending.is_err())
        })
    }

    /// How often B has been seen to do the rarest thing that it did.
    fn familiarity(&mut self, b: &Outcome, complexity: Complexity) -> u32 {
        let Err(stop) = &b.ending else { return self.corpus.features[Side::B].familiarity(&b.profile, complexity) };
        let times = self.stops.entry(stop.at.filter(|_| stop.cause != Cause::Steps)).or_default();
        std::mem::replace(times, *times + 1)
    }

    fn steer(&mut self, draw: &Draw<'m>, outcomes: [Option<&Outcome>; 2], complexity: Complexity) {
        let decisions = outcomes.map(|outcome| outcome.map_or(&[][..], |it| &it.profile.decisions));
        self.steps += decisions.iter().map(|decisions| 4 * decisions.len() as u64).sum::<u64>();
        self.steering.learn(draw.clone(), decisions, complexity);
    }

    /// Offers `draw` to the corpus. `program` is B's, and an error in `ending` is the probe that did not finish.
    fn keep(
        &mut self,
        draw: &Draw<'m>,
        program: &Program,
        outcomes: [Option<&Outcome>; 2],
        ending: Result<Complexity, &Outcome>,
    ) {
        let Some(b) = outcomes[Side::B] else { return };
        let seed = || seed_of(draw, program, b, ending.err());
        let profiles = outcomes.map(|outcome| Some(&outcome?.profile));
        if self.corpus.offer(profiles, ending.unwrap_or(Complexity::UNFINISHED), seed) {
            (self.latest_news, self.extent) = ((self.probes, self.steps), self.corpus.features[Side::B].len());
        }
    }
}

/// `program` and `b` are B's, and `unfinished` is a probe on `draw` that came to no defined end.
fn seed_of<'m>(draw: &Draw<'m>, program: &Program, b: &Outcome, unfinished: Option<&Outcome>) -> Seed<'m> {
    let mut influences = Influences::of(program, b);
    unfinished.into_iter().for_each(|outcome| influences.blame(outcome));
    Seed { draw: draw.clone(), influences, steps: b.steps + BOOKKEEPING_STEPS }
}
