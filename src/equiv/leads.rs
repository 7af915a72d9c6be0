//! The draws that wait for a trial, and which is next.

use rustc_hash::FxHashMap;

use super::coverage::Unreached;
use super::draw::Draw;
use super::mutation::Influences;
use super::probe::Suspicion;
use super::trial::LEAST_STEPS;
use super::verdict::Side;
use crate::exec::{Key, Profile};

/// The most for A in the trial of a lead.
pub const LEAD_STEPS: u64 = 16_000_000;
/// How many leads of each kind wait at most.
const KEPT: usize = 8;
/// More results than so many make a lead no better.
const PLENTY_OF_RESULTS: usize = 32;
/// The steps that trials of suspects may take for every step of a probe, and those that they may take at once.
const SUSPECT_STEPS_PER_STEP: u64 = 3;
const ADVANCE_STEPS: u64 = 200_000;
/// The steps of probes for every step in trials of pioneers.
const STEPS_PER_PIONEER_STEP: u64 = 4;

/// A draw on which A's probe came to a defined end.
pub struct Lead<'m> {
    pub draw: Draw<'m>,
    pub influences: Influences,
    pub suspicion: Option<Suspicion>,
    pub profiles: [Profile; 2],
    /// Those of each module's probe.
    pub steps: [u64; 2],
    /// How many of them run in a trial.
    pub invocations: u64,
    /// How many words and effects the probe left for a trial to compare.
    pub results: usize,
    /// The specialization constants that have not their default. Each makes it less likely that all suit each other.
    pub respecialized: Vec<Key>,
}

impl Lead<'_> {
    /// The steps that A is given in its trial. Other invocations may have more to do than the one that was probed.
    pub fn allowance(&self) -> u64 {
        LEAD_STEPS.min(4 * self.steps[Side::A] * self.invocations + 4 * LEAST_STEPS)
    }

    /// The steps that a trial is expected to take.
    fn cost(&self) -> u64 {
        self.steps.iter().sum::<u64>() * self.invocations
    }

    /// What it may have in common with a lead that came to nothing.
    fn traits(&self) -> impl Iterator<Item = u64> {
        let own = [Key::of(self.steps), Key::of(("results", self.results)), Key::of(self.invocations), self.draw.seed];
        own.into_iter().chain(self.respecialized.iter().copied()).map(Key::bits)
    }
}

#[derive(Default)]
pub struct Leads<'m> {
    /// Those on which the probes differed, the best first.
    suspects: Vec<Lead<'m>>,
    /// Those that got where no trial has, the best first.
    pioneers: Vec<Lead<'m>>,
    /// The steps of the probes since there have been suspects, or since the last had its trial.
    suspect_credit: u64,
    /// The steps of the probes, less what the trials of pioneers have used up.
    pioneer_credit: u64,
    /// How many of the leads that have had their trial had each trait.
    tried: FxHashMap<u64, u64>,
}

impl<'m> Leads<'m> {
    pub fn suspects(&self) -> &[Lead<'m>] {
        &self.suspects
    }

    /// Takes in what a probe of so many `steps` gave, and says which lead is due for a trial.
    pub fn exchange(&mut self, lead: Option<Lead<'m>>, steps: u64, unreached: &[Unreached; 2]) -> Option<Lead<'m>> {
        let gain = |lead: &Lead| -> usize {
            Side::BOTH.into_iter().map(|side| unreached[side].count_in(&lead.profiles[side])).sum()
        };
        self.suspect_credit += if self.suspects.is_empty() { 0 } else { steps };
        self.pioneer_credit += steps;
        let lead = lead?;
        if lead.suspicion.is_some() {
            self.suspects.push(lead)
        } else {
            self.pioneers.push(lead)
        }
        self.pioneers.retain(|lead| gain(lead) > 0);
        rank(&mut self.pioneers, &self.tried, |lead| 2 * magnitude(gain(lead) as u64));
        rank(&mut self.suspects, &self.tried, |lead| {
            2 * magnitude(lead.results.min(PLENTY_OF_RESULTS) as u64)
                + if lead.suspicion == Some(Suspicion::Visible) { 8 } else { 0 }
        });

        let affords = |leads: &[Lead], steps| leads.first().is_some_and(|best| best.cost() <= steps);
        let due = if affords(
            &self.suspects,
            ADVANCE_STEPS / (1 + self.tried.len() as u64) + SUSPECT_STEPS_PER_STEP * self.suspect_credit,
        ) {
            self.suspect_credit = 0;
            self.suspects.remove(0)
        } else if affords(&self.pioneers, self.pioneer_credit / STEPS_PER_PIONEER_STEP) {
            self.pioneer_credit -= STEPS_PER_PIONEER_STEP * self.pioneers[0].cost();
            self.pioneers.remove(0)
        } else {
            return None;
        };
        due.traits().for_each(|it| *self.tried.entry(it).or_default() += 1);
        Some(due)
    }
}

/// Sorts by `merit`, less the cost and the likeness to what has been `tried`, and keeps the best.
fn rank(leads: &mut Vec<Lead>, tried: &FxHashMap<u64, u64>, merit: impl Fn(&Lead) -> i64) {
    leads.sort_by_cached_key(|lead| {
        let likeness: i64 = lead.traits().map(|it| magnitude(tried.get(&it).copied().unwrap_or(0))).sum();
        magnitude(lead.cost()) + 2 * (lead.respecialized.len() as i64 + likeness) - merit(lead)
    });
    leads.truncate(KEPT);
}

fn magnitude(n: u64) -> i64 {
    (n + 1).ilog2().into()
}
