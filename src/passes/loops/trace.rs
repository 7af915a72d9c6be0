//! Which way the branches of a counted loop go on each trip.

use rustc_hash::FxHashMap;

use super::shape::Loop;
use super::trips::{Counter, MAX_TRIPS};
use crate::base::Id;
use crate::edit::Bypassed;
use crate::ir::views::BranchConditional;
use crate::ir::{BlockRef, Function, Module};
use crate::passes::budget::Budget;

/// By the branch instruction.
pub type Outcomes = FxHashMap<Id, bool>;

/// Trips are numbered from 0. The loop may be left earlier by a branch that is not known.
pub struct Trace {
    /// How often the header runs.
    pub trips: usize,
    /// How many of the trips get to the latch.
    pub whole_trips: usize,
    /// The block whose branch ends the last trip.
    pub(super) last_test: BlockRef,
    /// The blocks whose condition is always known, and what it is on each trip that may get there.
    pub(super) branches: Vec<(BlockRef, Vec<bool>)>,
    /// The phis of the header that are known, on each trip.
    pub(super) counters: Vec<Vec<(Id, u64)>>,
}

impl Trace {
    pub fn of(
        module: &Module,
        function: &Function,
        found: &Loop,
        counter: &mut Counter,
        search: &mut Budget,
    ) -> Option<Self> {
        let condition_of =
            |at: BlockRef| module.view(function.blocks[at].terminator).map(|it: BranchConditional| it.condition);
        let watched: Vec<Id> = found.blocks.iter().filter_map(|&at| condition_of(at)).collect();
        let mut branches: Vec<_> = found.blocks.iter().map(|&at| (at, Vec::new())).collect();
        let mut counters = Vec::new();
        let end = counter.simulate(module, function, found, (MAX_TRIPS, search), &watched, |bits| {
            branches.retain_mut(|(at, outcomes)| {
                let bit = condition_of(*at).and_then(|condition| bits.get(condition));
                outcomes.extend(bit.map(|bit| bit != 0));
                bit.is_some()
            });
            let phis = function.blocks[found.header].phis.iter();
            counters.push(phis.filter_map(|&phi| Some((phi, bits.get(phi)?))).collect());
        })?;
        let (cfg, dominators) = (&counter.flow.cfg, counter.flow.dominators());
        let stays = function.blocks[end.test].targets(module).find(|&target| target != end.exit);
        let rest = stays.map(|label| cfg.block(label)).filter(|&at| dominators.parent(at) == Some(end.test));
        for (at, outcomes) in &mut branches {
            if rest.is_some_and(|rest| dominators.dominates(rest, *at)) {
                outcomes.pop();
            }
        }
        let whole_trips = end.trips - usize::from(end.test != found.latch);
        Some(Self { trips: end.trips, whole_trips, last_test: end.test, branches, counters })
    }

    /// Of the branches that go one way on all of `trips`.
    pub fn outcomes(&self, function: &Function, trips: impl Iterator<Item = usize> + Clone) -> Outcomes {
        let constant = |(at, outcomes): &(BlockRef, Vec<bool>)| {
            let mut taken = trips.clone().filter_map(|trip| outcomes.get(trip).copied());
            let first = taken.next()?;
            taken.all(|outcome| outcome == first).then_some((function.blocks[*at].terminator, first))
        };
        self.branches.iter().filter_map(constant).collect()
    }
}

/// Makes the condition of `branch`, which a [`Trace`] knows, a constant.
pub fn decide(module: &mut Module, branch: Id, outcome: bool, bypassed: &mut Bypassed) {
    let constant = module.bool_constant(outcome);
    module.update(branch, |it: &mut BranchConditional| bypassed.add(std::mem::replace(&mut it.condition, constant)));
}
