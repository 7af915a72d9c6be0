//! How deep `spirv-dis` indents each block, and in which order it prints them.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::base::Id;
use crate::listing::{Inst, Listing, Operands};
use crate::spec::Op;

/// A run of a listing's instructions.
pub struct Run {
    pub insts: Range<usize>,
    /// If the run is a block, how many steps its label is indented.
    pub level: Option<usize>,
}

/// The whole listing, as blocks and what stands between them.
pub fn runs(listing: &Listing, reorder_blocks: bool) -> Vec<Run> {
    let (mut runs, mut labels, mut start) = (Vec::new(), Vec::new(), 0);
    let mut is_in_function = false;
    for (at, inst) in listing.insts.iter().enumerate() {
        match inst.op {
            Op::Function => is_in_function = true,
            Op::Label if is_in_function => labels.push(at),
            Op::FunctionEnd if !labels.is_empty() => {
                runs.push(Run { insts: start..labels[0], level: None });
                labels.push(at);
                let blocks: Vec<_> = labels.windows(2).map(|pair| pair[0]..pair[1]).collect();
                runs.extend(arrange(listing, &blocks, reorder_blocks));
                labels.clear();
                (start, is_in_function) = (at, false);
            }
            _ => {}
        }
    }
    runs.push(Run { insts: start..listing.insts.len(), level: None });
    runs
}

enum Step {
    Enter(usize),
    Leave(usize),
}

/// A block's level is set by the first edge that a depth-first walk sees to it. The structured order is that walk's
/// reverse postorder, and then the blocks that it does not reach.
fn arrange(listing: &Listing, blocks: &[Range<usize>], reorder_blocks: bool) -> Vec<Run> {
    let by_label: FxHashMap<_, _> = blocks.iter().map(|block| listing.insts[block.start].result).zip(0..).collect();
    let (mut levels, mut is_entered) = (vec![None; blocks.len()], vec![false; blocks.len()]);
    let (mut order, mut pending) = (Vec::with_capacity(blocks.len()), vec![Step::Enter(0)]);
    while let Some(step) = pending.pop() {
        match step {
            Step::Leave(block) => order.push(block),
            Step::Enter(block) if std::mem::replace(&mut is_entered[block], true) => {}
            Step::Enter(block) => {
                pending.push(Step::Leave(block));
                let level = *levels[block].get_or_insert(0);
                let edges = edges(listing, &listing.insts[blocks[block].clone()]);
                let known = edges.iter().filter_map(|edge| Some((*by_label.get(&Some(edge.target))?, edge.deeper)));
                for (target, deeper) in known.clone().rev() {
                    levels[target].get_or_insert(level + deeper);
                }
                pending.extend(known.map(|(target, _)| Step::Enter(target)));
            }
        }
    }
    order.reverse();
    order.extend((0..blocks.len()).filter(|&block| !is_entered[block]));
    if !reorder_blocks {
        order.sort_unstable();
    }
    order.into_iter().map(|block| Run { insts: blocks[block].clone(), level: levels[block].or(Some(0)) }).collect()
}

struct Edge {
    target: Id,
    /// By how many levels.
    deeper: usize,
}

/// To the branch's targets, then the continue target, then the merge block. To `spirv-dis`, a block has none if an
/// `OpLine` follows its branch.
fn edges(listing: &Listing, block: &[Inst]) -> Vec<Edge> {
    let [.., before, last] = block else { return Vec::new() };
    if !last.op.is_branch() {
        return Vec::new();
    }
    let deeper = if last.op == Op::Branch && before.op != Op::LoopMerge { 0 } else { 2 };
    let mut edges: Vec<_> = listing.targets(last).map(|target| Edge { target, deeper }).collect();
    if before.op.is_merge() {
        let mut declared = listing.operands(before).ids();
        let merge = declared.next().map(|target| Edge { target, deeper: 0 });
        edges.extend(declared.next().map(|target| Edge { target, deeper: 1 }).into_iter().chain(merge));
    }
    edges
}
