//! Finds a loop's trip count by running the part of it that decides when it ends.

use rustc_hash::FxHashSet;

use super::shape::Loop;
use crate::analysis::{Bounds, Cfg, Dominators, Flow, Ranges};
use crate::base::{Id, Scratch};
use crate::ir::views::BranchConditional;
use crate::ir::{BlockRef, Function, Module};
use crate::passes::budget::{Budget, Growth};
use crate::passes::facts::Facts;
use crate::passes::fold;
use crate::spec::Op;

pub const MAX_TRIPS: usize = 1 << 14;
/// For how many trips the tests may stay open.
const OPEN_TRIPS: usize = 16;

/// A branch that runs on every trip, and the label on which it leaves the loop.
struct ExitTest {
    block: BlockRef,
    branch: Id,
    condition: Id,
    exit: Id,
}

/// Where a loop is sure to be left, if it was not before.
pub(super) struct End {
    /// How often the header runs.
    pub trips: usize,
    /// The block whose branch leaves, and the label that it takes.
    pub test: BlockRef,
    pub exit: Id,
}

pub struct Counter<'a> {
    pub facts: &'a Facts,
    pub flow: &'a Flow,
    /// The scalars that are known on the trip in hand.
    pub bits: &'a mut Scratch<u64>,
}

impl Counter<'_> {
    /// How often the header runs before some exit is sure to be taken, if that is at most `limit` times.
    pub fn count(
        &mut self,
        module: &Module,
        function: &Function,
        found: &Loop,
        limit: usize,
        budget: &mut Budget,
    ) -> Option<usize> {
        if limit == 0 {
            return None;
        }
        self.simulate(module, function, found, (limit, budget), &[], |_| {}).map(|end| end.trips)
    }

    /// Shows `observe` the scalars that are known on each trip, the `watched` ones among them.
    pub(super) fn simulate(
        &mut self,
        module: &Module,
        function: &Function,
        found: &Loop,
        (limit, budget): (usize, &mut Budget),
        watched: &[Id],
        mut observe: impl FnMut(&Scratch<u64>),
    ) -> Option<End> {
        let (header, latch) = (&function.blocks[found.header], function.blocks[found.latch].label);
        let tests = exit_tests(module, function, &self.flow.cfg, self.flow.dominators(), found);
        let needed =
            needed_by(module, function, found, tests.iter().map(|test| test.condition).chain(watched.iter().copied()));
        let body = found.blocks.iter().flat_map(|&at| &function.blocks[at].body);
        let code: Vec<Id> = body.copied().filter(|id| needed.contains(id)).collect();
        let phis = || header.phis.iter().copied().filter(|phi| needed.contains(phi));
        let initial = |phi| module.scalar_bits(module.incoming(phi).find(|entry| entry.1 != latch)?.0);
        let mut counters: Vec<Option<u64>> = phis().map(initial).collect();
        let folder = self.facts.folder(function);
        for trip in 1..=limit {
            self.bits.clear();
            for (phi, value) in phis().zip(&counters).filter_map(|(phi, &value)| Some((phi, value?))) {
                self.bits.insert(phi, value);
            }
            for &id in &code {
                if let Some(value) = folder.scalar(module, id, |arg| self.bits.get(arg)) {
                    self.bits.insert(id, value);
                }
            }
            observe(self.bits);
            let value_of = |id| self.bits.get(id).or_else(|| module.scalar_bits(id));
            // A test such as `i < min(2, n)` is open on the first trips, and then decided.
            let outcome = |condition| {
                let mut ranges = Ranges::new(module, &self.facts.meaning, |id| self.bits.get(id).map(Bounds::exactly));
                value_of(condition).or_else(|| ranges.of(condition)?.single())
            };
            let leaves = |test: &ExitTest| Some(module.target_for(test.branch, outcome(test.condition)?) == test.exit);
            let next: Vec<_> = phis().map(|phi| value_of(module.incoming_from(phi, latch)?)).collect();
            // The earliest test comes last.
            match tests.iter().filter_map(|test| Some((leaves(test)?, test))).max_by_key(|&(leaves, _)| leaves) {
                Some((true, test)) => return Some(End { trips: trip, test: test.block, exit: test.exit }),
                None if trip > OPEN_TRIPS => return None,
                // The search is charged too, or a module of many endless loops would take long to refuse.
                _ if next == counters || !budget.spend(Growth::usual(1 + watched.len()), "unrolling") => return None,
                _ => counters = next,
            }
        }
        if limit == MAX_TRIPS {
            budget.refuse("unrolling");
        }
        None
    }
}

fn exit_tests(module: &Module, function: &Function, cfg: &Cfg, dominators: &Dominators, found: &Loop) -> Vec<ExitTest> {
    let mut goes_on = FxHashSet::from_iter([found.header]);
    let mut pending = vec![found.latch];
    while let Some(at) = pending.pop() {
        if goes_on.insert(at) {
            pending.extend(&cfg.predecessors[at]);
        }
    }
    let up = |&at: &BlockRef| dominators.parent(at).filter(|_| at != found.header);
    let test_of = |at: BlockRef| {
        let block = &function.blocks[at];
        let exit = block.targets(module).find(|&target| !goes_on.contains(&cfg.block(target)))?;
        let BranchConditional { condition, .. } = module.view(block.terminator)?;
        Some(ExitTest { block: at, branch: block.terminator, condition, exit })
    };
    std::iter::successors(Some(found.latch), up).filter_map(test_of).collect()
}

/// The values that `roots` depend on, through computations and the header's phis.
fn needed_by(module: &Module, function: &Function, found: &Loop, roots: impl Iterator<Item = Id>) -> FxHashSet<Id> {
    let header = &function.blocks[found.header];
    let mut unvisited: FxHashSet<Id> =
        found.blocks.iter().flat_map(|&at| &function.blocks[at].body).chain(&header.phis).copied().collect();
    let mut needed = FxHashSet::default();
    let mut pending: Vec<Id> = roots.collect();
    while let Some(id) = pending.pop() {
        if unvisited.remove(&id) && (module.op(id) == Op::Phi || fold::operation(module, id).is_some()) {
            needed.insert(id);
            pending.extend(module.mentions(id));
        }
    }
    needed
}
