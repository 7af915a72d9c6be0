//! How many copies a loop gets, and whether it goes on repeating.

use super::policy::Policy;
use crate::analysis::Flow;
use crate::base::limits;
use crate::ir::{BlockRef, Function, Module};
use crate::passes::budget::Budget;
use crate::passes::cfg;
use crate::passes::loops::{Counter, Loop, Outcomes, Trace};

pub(super) struct Plan {
    pub found: Loop,
    pub copies: usize,
    /// Whether the last copy goes back to the first.
    pub repeats: bool,
    /// Whether a `continue` skips part of the body, so that each copy needs a wrapper to break out of.
    pub has_continues: bool,
    trace: Option<Trace>,
}

impl Plan {
    pub fn whole(
        module: &Module,
        function: &Function,
        header: BlockRef,
        policy: &Policy,
        counter: &mut Counter,
        budget: &mut Budget,
    ) -> Option<Self> {
        let plan = Self::one_copy(module, function, header, counter)?;
        let limit = policy.most_trips(module, &counter.facts.meaning, function, &plan.found);
        Some(Self { copies: counter.count(module, function, &plan.found, limit, budget)?, repeats: false, ..plan })
    }

    /// Each copy keeps the tests that may leave from it, so no trips are left over for a second loop.
    pub fn partial(
        module: &Module,
        function: &Function,
        header: BlockRef,
        factor: u32,
        counter: &mut Counter,
        search: &mut Budget,
    ) -> Option<Self> {
        let (plan, factor) = (Self::one_copy(module, function, header, counter)?, factor as usize);
        Some(match Trace::of(module, function, &plan.found, counter, search) {
            Some(trace) if trace.whole_trips <= factor => Self { copies: trace.trips, repeats: false, ..plan },
            trace => Self { copies: factor, trace, ..plan },
        })
    }

    fn one_copy(module: &Module, function: &Function, header: BlockRef, counter: &Counter) -> Option<Self> {
        let flow = counter.flow;
        let has_continues = cfg::has_continues(module, function, flow, header);
        // From inside a switch, a break would not reach the end of the copy.
        let target = function.blocks[header].merge_targets(module)?.continue_target?;
        let continues = &flow.cfg.predecessors[flow.cfg.block(target)];
        let can_break = |&from: &BlockRef| from == header || flow.constructs().around(from).breakable == Some(header);
        if function.blocks[header].forks_inside_loop(module) || has_continues && !continues.iter().all(can_break) {
            return None;
        }
        let found = Loop::at(module, &counter.facts.meaning, function, flow, header)?;
        Some(Self { found, copies: 1, repeats: true, has_continues, trace: None })
    }

    /// Takes the copies from the budget, if they fit it and the limits of SPIR-V.
    pub fn fits(&self, module: &Module, function: &Function, flow: &Flow, budget: &mut Budget) -> bool {
        let exits_fit = self.copies * flow.cfg.predecessors[self.found.merge].len() <= limits::PHI_ENTRIES;
        if self.repeats && !exits_fit {
            budget.refuse("unrolling");
        }
        exits_fit && budget.spend(self.found.size(module, function).times(self.copies), "unrolling")
    }

    /// Of the branches that go one way whenever that `copy` runs.
    pub fn outcomes(&self, function: &Function, copy: usize) -> Outcomes {
        let of_copy = |trace: &Trace| trace.outcomes(function, (copy..trace.trips).step_by(self.copies));
        self.trace.as_ref().map(of_copy).unwrap_or_default()
    }
}
