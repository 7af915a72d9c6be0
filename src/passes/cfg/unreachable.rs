//! Removes the blocks that no path reaches.

use crate::analysis::{Cfg, Constructs};
use crate::base::{Id, Table};
use crate::edit::load_through_chain;
use crate::ir::{Block, BlockRef, Function, Module, Origin};
use crate::listing::Operand;
use crate::meaning::sample_input_read_by;
use crate::spec::Op;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Removed,
    Kept,
    /// A header names it as its merge block, so an empty one stays.
    MergeStub,
    /// This header names it as its continue target, so an empty back edge stays.
    ContinueStub(Id),
}

/// Also mends the phis, so a caller may cut edges and leave the rest to this.
pub fn remove_unreachable(module: &mut Module, function: &mut Function) -> bool {
    let cfg = Cfg::new(module, function);
    let mut outcomes = Table::filled(cfg.len(), Outcome::Removed);
    keep_from(&cfg, &mut outcomes, BlockRef::entry());
    if outcomes.values().all(|&outcome| outcome == Outcome::Kept) {
        return false;
    }
    let keeps_dead_code = keep_continue_constructs_whole(module, function, &cfg, &mut outcomes);
    for (at, block) in function.blocks.iter() {
        let Some(merge) = block.merge_targets(module).filter(|_| outcomes[at] == Outcome::Kept) else { continue };
        let continue_stub = merge.continue_target.map(|target| (target, Outcome::ContinueStub(block.label)));
        for (label, stub) in [(merge.block, Outcome::MergeStub)].into_iter().chain(continue_stub) {
            if outcomes[cfg.block(label)] == Outcome::Removed {
                outcomes[cfg.block(label)] = stub;
            }
        }
    }
    let mut changed = false;
    for at in outcomes.keys().filter(|&at| outcomes[at] != Outcome::Kept) {
        keep_sample_shading(module, function, at);
        if keeps_dead_code {
            replace_with_undef(module, &function.blocks[at]);
        }
        changed |= match outcomes[at] {
            Outcome::MergeStub => make_stub(module, &mut function.blocks[at], Op::Unreachable, &[]),
            Outcome::ContinueStub(header) => make_stub(module, &mut function.blocks[at], Op::Branch, &[header.into()]),
            _ => true,
        };
    }
    if changed {
        for (at, &outcome) in outcomes.iter() {
            if let Outcome::ContinueStub(header) = outcome {
                forget_back_edge(module, &function.blocks[cfg.block(header)], function.blocks[at].label);
            }
        }
        function.retain_blocks(|at| outcomes[at] != Outcome::Removed);
        function.match_phis(module);
        // Only a block that stays without a predecessor can have a phi without an entry.
        for &phi in function.blocks.values().flat_map(|block| &block.phis) {
            if module.operands(phi).is_empty() {
                module.discard(phi);
            }
        }
        module.resolve_function(function);
    }
    changed
}

fn keep_from(cfg: &Cfg, outcomes: &mut Table<BlockRef, Outcome>, start: BlockRef) {
    let mut pending = vec![start];
    while let Some(block) = pending.pop() {
        if std::mem::replace(&mut outcomes[block], Outcome::Kept) != Outcome::Kept {
            pending.extend(&cfg.successors[block]);
        }
    }
}

/// A continue construct must lead to its back edge, even past a loop that never ends. Says whether one needed that.
fn keep_continue_constructs_whole(
    module: &Module,
    function: &Function,
    cfg: &Cfg,
    outcomes: &mut Table<BlockRef, Outcome>,
) -> bool {
    let merge_of = |at: BlockRef| Some(cfg.block(function.blocks[at].merge_targets(module)?.block));
    let is_cut_short = |outcomes: &Table<_, _>, at| {
        outcomes[at] == Outcome::Kept && merge_of(at).is_some_and(|m| outcomes[m] != Outcome::Kept)
    };
    let has_loop = function.blocks.values().any(|block| block.is_loop_header(module));
    if !has_loop || !outcomes.keys().any(|at| is_cut_short(outcomes, at)) {
        return false;
    }
    let constructs = Constructs::beside(cfg);
    let mut kept_any = false;
    for &at in constructs.dominators.preorder() {
        let Some(merge) = merge_of(at).filter(|_| constructs.around(at).in_continue && is_cut_short(outcomes, at))
        else {
            continue;
        };
        keep_from(cfg, outcomes, merge);
        kept_any = true;
    }
    kept_any
}

/// An input switches sample shading on by being mentioned, even in the block `at`, which never runs.
fn keep_sample_shading(module: &mut Module, function: &mut Function, at: BlockRef) {
    let inputs: Vec<Id> = function.blocks[at].body.iter().filter_map(|&id| sample_input_read_by(module, id)).collect();
    for input in inputs {
        let Some(mut ty) = module.pointee(input) else { continue };
        // A whole array or block of 16-bit numbers may not be loaded, and its first number always may.
        let mut path = Vec::new();
        while let Some(part) = module.part_type(ty, 0).filter(|_| module.shape(ty).is_none()) {
            path.push(module.uint_constant(0).into());
            ty = part;
        }
        let load = module.new_load(ty, input, Origin::default());
        let chain = load_through_chain(module, load, input, &path);
        function.blocks[BlockRef::entry()].body.extend(chain.into_iter().chain([load]));
    }
}

fn replace_with_undef(module: &mut Module, block: &Block) {
    for id in block.insts() {
        if module.result_type(id).is_some_and(|ty| module.op(ty) != Op::TypeVoid) {
            module.discard(id);
        }
    }
}

/// What the header's phis took from the continue construct has gone with it.
fn forget_back_edge(module: &mut Module, header: &Block, stub: Id) {
    for &phi in &header.phis {
        let others: Vec<_> = module.incoming(phi).filter(|entry| entry.1 != stub).collect();
        module.set_incoming(phi, &others);
    }
}

fn make_stub(module: &mut Module, block: &mut Block, op: Op, operands: &[Operand]) -> bool {
    let is_stub = block.insts().count() == 1
        && (module.op(block.terminator), module.operands(block.terminator)) == (op, operands);
    module.rewrite(block.terminator, op, operands);
    *block = Block::new(block.label, block.terminator);
    !is_stub
}
