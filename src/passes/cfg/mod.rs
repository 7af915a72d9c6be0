//! Simplifies control flow. Each step plans on one [`Flow`] and then rewrites the whole function.

mod branches;
mod breaks;
mod chains;
mod flatten;
mod latches;
mod nested;
mod shortcuts;
mod structure;
mod unreachable;
mod unwrap;

pub use breaks::split_double_breaks;
pub use structure::{arrange, can_carry, fits_variable, give_own_merge, has_continues};
pub use unreachable::remove_unreachable;

use super::facts::Facts;
use crate::analysis::Flow;
use crate::ir::{BlockRef, Function, Module};

/// Which rewrites to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rewrites {
    /// Remove the blocks that nothing reaches.
    Unreachable,
    /// Fold branches on constants too, and dissolve the constructs that are left with one way in.
    DeadBranches,
    /// Join a block and its only successor.
    MergeBlocks,
    /// Turn small selections into `OpSelect`.
    IfConversion,
    /// All of the above.
    All,
    /// Join the last merge block of a loop's body and its continue target. Other engines do best before that.
    Latches,
}

type Step = fn(&mut Module, &mut Function, &Flow, &Facts) -> bool;

/// Enough for the selections that are worth flattening, which go one level a round.
const ROUNDS: usize = 8;

pub fn run(module: &mut Module, rewrites: Rewrites, facts: &Facts) -> bool {
    module.edit_functions(|module, function| simplify(module, function, rewrites, facts))
}

pub fn simplify(module: &mut Module, function: &mut Function, rewrites: Rewrites, facts: &Facts) -> bool {
    if function.blocks.len() == 1 {
        return false;
    }
    let steps: &[Step] = match rewrites {
        Rewrites::Latches => return latches::join(module, function, facts),
        Rewrites::Unreachable => &[],
        // A kernel's merge instructions are unchecked, so nothing may be concluded from them.
        _ if !facts.meaning.legality.is_structured && function.blocks.values().any(|block| block.merge.is_some()) => {
            &[]
        }
        Rewrites::DeadBranches => &[branches::fold, unwrap::run],
        Rewrites::MergeBlocks => &[chains::merge],
        Rewrites::IfConversion => &[flatten::run, flatten::select_early_values],
        Rewrites::All => &[
            branches::fold,
            unwrap::run,
            chains::merge,
            flatten::run,
            nested::join,
            shortcuts::skip_empty_blocks,
            shortcuts::drop_merges,
        ],
    };
    let mut changed = remove_if_unreachable(module, function, facts);
    let (mut flow, mut idle) = (None, 0);
    for step in steps.iter().cycle().take(ROUNDS * steps.len()) {
        if idle == steps.len() || function.blocks.len() == 1 {
            break;
        }
        let current = flow.take().unwrap_or_else(|| facts.flows.of(module, function));
        if step(module, function, &current, facts) {
            (changed, idle) = (true, 0);
        } else {
            (flow, idle) = (Some(current), idle + 1);
        }
    }
    changed
}

/// [`remove_unreachable`], behind a test that most functions pass on analyses that are at hand.
pub fn remove_if_unreachable(module: &mut Module, function: &mut Function, facts: &Facts) -> bool {
    let flow = facts.flows.of(module, function);
    let dominators = &flow.constructs().dominators;
    let is_entered = |at| flow.cfg.predecessors[at].iter().any(|&from| !dominators.dominates(at, from));
    let is_reached = |at| at == BlockRef::entry() || dominators.is_reachable(at) && is_entered(at);
    !function.blocks.keys().all(is_reached) && remove_unreachable(module, function)
}
