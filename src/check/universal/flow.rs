//! The order of a function's blocks, what ends them, and phis.

use rustc_hash::FxHashSet;

use super::ids;
use crate::analysis::{CallGraph, undeclared_joins};
use crate::base::{Handle, Table};
use crate::check::frame::want::INT;
use crate::check::frame::*;
use crate::ir::views::{BranchConditional, LoopMerge};
use crate::ir::{Block, BlockRef, Function};
use crate::spec::{ExecutionMode, LoopControl};

pub const RULES: &[Rule] = &[
    Rule::function("flow.merge", merges).safety(),
    Rule::function("flow.block-order", order).safety(),
    Rule::function("flow.phi", phis).safety(),
    Rule::function("flow.variables-first", variables_first).safety(),
    Rule::each("flow.branch", ops!(BranchConditional | Switch), branch).safety(),
    Rule::each("flow.same-targets", ops!(BranchConditional), distinct_targets).when(|cx| cx.version >= Version::V1_6),
    Rule::each("flow.repeated-case", ops!(Switch), distinct_cases).pedantic(),
    Rule::module("flow.reconvergence", reconvergence).when(|cx| cx.has_extension("SPV_KHR_maximal_reconvergence")),
    Rule::each("flow.loop-control", ops!(LoopMerge), loop_control),
];

fn merges(cx: &Context, flow: &Flow, report: &mut Report) {
    for block in flow.function.blocks.values().filter(|block| block.merge.is_some()) {
        report.at(block.terminator, merge(cx, block));
    }
}

fn merge(cx: &Context, block: &Block) -> Verdict {
    let Some(merge) = block.merge_targets(cx.module) else { return Ok(()) };
    let op = cx.op_of(block.terminator);
    require!(merge.block != block.label, "a header cannot be its own merge block");
    if merge.continue_target.is_some() {
        require!(matches!(op, Op::Branch | Op::BranchConditional), "it cannot follow an OpLoopMerge");
        require!(merge.continue_target != Some(merge.block), "a loop's merge block cannot be its continue target");
    } else {
        require!(matches!(op, Op::BranchConditional | Op::Switch), "it cannot follow an OpSelectionMerge");
    }
    Ok(())
}

/// Each block must follow its dominators, and none may branch to the first.
fn order(cx: &Context, flow: &Flow, report: &mut Report) {
    let blocks = &flow.function.blocks;
    if flow.constructs.is_none() {
        return;
    }
    // A block at the end of a path that only leads down the file has all its dominators above it.
    let mut is_downhill = Table::filled(blocks.len(), false);
    is_downhill[BlockRef::entry()] = true;
    let mut are_all_downhill = true;
    for (from, block) in blocks.iter() {
        for to in block.targets(cx.module).map(|label| flow.block_of(cx, label)) {
            if to == BlockRef::entry() {
                report.at(block.terminator, Err("nothing may branch to a function's first block".into()));
            }
            are_all_downhill &= !is_downhill[from] || to > from || is_downhill[to];
            is_downhill[to] |= is_downhill[from] && to > from;
        }
    }
    if are_all_downhill {
        return;
    }
    for at in blocks.keys() {
        if let Some(above) = flow.plain().parent(at).filter(|&above| above > at) {
            let message = format!("the block must come after {}, which dominates it", flow.name(cx, above));
            report.at(blocks[at].label, Err(message.into()));
        }
    }
}

fn variables_first(cx: &Context, flow: &Flow, report: &mut Report) {
    for (at, block) in flow.function.blocks.iter() {
        let may_lead = |&&id: &&Id| at == BlockRef::entry() && (cx.op_of(id).is_variable() || cx.module.is_debug(id));
        for &id in block.body.iter().skip_while(may_lead).filter(|&&id| cx.op_of(id).is_variable()) {
            report.at(id, Err("it must stand at the start of its function's first block".into()));
        }
    }
}

/// What the check of phis notes of each block.
#[derive(Clone, Copy, Default)]
struct Source {
    /// The last block with phis that it branches to.
    target: Option<BlockRef>,
    /// The last phi that named it.
    phi: Option<Id>,
}

fn phis(cx: &Context, flow: &Flow, report: &mut Report) {
    let (module, blocks) = (cx.module, &flow.function.blocks);
    let mut sources: Table<BlockRef, Source> = Table::default();
    for (at, block) in blocks.iter().filter(|(_, block)| !block.phis.is_empty()) {
        sources.resize(blocks.len(), Source::default());
        let edges = flow.constructs.as_ref().map_or(&[][..], |constructs| &constructs.cfg.predecessors[at]);
        let is_branch = |&&from: &&BlockRef| match blocks[from].merge_targets(module) {
            Some(merge) if merge.block == block.label || merge.continue_target == Some(block.label) => {
                blocks[from].targets(module).any(|label| label == block.label)
            }
            _ => true,
        };
        let mut count = 0;
        for &from in edges.iter().filter(is_branch) {
            sources[from].target = Some(at);
            count += 1;
        }
        report.each(block.phis.iter().copied(), |inst| phi(inst, flow, count, &mut sources));
    }
}

fn phi(inst: &Subject, flow: &Flow, count: usize, sources: &mut Table<BlockRef, Source>) -> Verdict {
    let at = flow.block_of(inst, inst.id);
    require!(at != BlockRef::entry(), "it cannot stand in a function's first block");
    let named = inst.operands.len() / 2;
    require!(named == count, "it names {named} blocks, but {count} branch to its block");
    for (value, label) in inst.module.incoming(inst.id) {
        let from = flow.block_of(inst, label);
        require!(sources[from].target == Some(at), "{} does not branch to its block", flow.name(inst, from));
        require!(sources[from].phi.replace(inst.id) != Some(inst.id), "it names {} twice", flow.name(inst, from));
        if inst.is_sound(value) {
            inst.expect_type(value, inst.result()?, "the result")?;
            ids::dominance(inst, flow, value, inst.facts[label].home)?;
        }
    }
    Ok(())
}

fn branch(inst: &Subject) -> Verdict {
    if inst.op == Op::BranchConditional {
        require!(matches!(inst.operands.len(), 3 | 5), "it takes two weights, or none");
        return Ok(());
    }
    inst.want_at(0, INT)?;
    let words = usize::from(inst.shape_at(0)?.width.div_ceil(32));
    let mut cases = inst.skip(2).operands.split_inclusive(|operand| operand.id().is_some());
    require!(
        cases.all(|case| case.words().count() == words && case.len() == words + 1),
        "each case is a literal of {words} words and a label"
    );
    Ok(())
}

fn distinct_targets(inst: &Subject) -> Verdict {
    let BranchConditional { yes, no, .. } = inst.view()?;
    require!(yes != no, "from SPIR-V 1.6 on, the two targets must differ");
    Ok(())
}

fn distinct_cases(inst: &Subject) -> Verdict {
    let mut literals = FxHashSet::default();
    for (literal, _) in inst.module.cases(inst.id) {
        require!(literals.insert(literal), "it has the case {literal} twice");
    }
    Ok(())
}

fn loop_control(inst: &Subject) -> Verdict {
    let LoopMerge { control, .. } = inst.view()?;
    let unrolls = control.intersects(LoopControl::UNROLL | LoopControl::PEEL_COUNT | LoopControl::PARTIAL_COUNT);
    require!(!unrolls || !control.intersects(LoopControl::DONT_UNROLL), "DontUnroll excludes the controls that unroll");
    if control.intersects(LoopControl::ITERATION_MULTIPLE) {
        let earlier = LoopControl::DEPENDENCY_LENGTH | LoopControl::MIN_ITERATIONS | LoopControl::MAX_ITERATIONS;
        let position = 3 + (control.0 & earlier.0).count_ones() as usize;
        require!(inst.word_at(position)? > 0, "IterationMultiple must be at least 1");
    }
    Ok(())
}

fn reconvergence(cx: &Context, report: &mut Report) {
    let graph = CallGraph::new(cx.module);
    let entries = cx.entry_points.iter().filter(|entry| entry.has_mode(ExecutionMode::MaximallyReconvergesKHR));
    for function in graph.callees_first(entries.filter_map(|entry| graph.function(entry.function))).0 {
        joins(cx, &cx.module.functions[function.index()], report);
    }
}

fn joins(cx: &Context, function: &Function, report: &mut Report) {
    let terminators = function.blocks.values().map(|block| block.terminator);
    report.each(
        terminators.filter(|&id| cx.op_of(id) == Op::BranchConditional && cx.version < Version::V1_6),
        |inst| {
            require!(inst.id_at(1)? != inst.id_at(2)?, "under MaximallyReconvergesKHR, the two targets must differ");
            Ok(())
        },
    );
    for label in undeclared_joins(cx.module, function) {
        report.at(label, Err("under MaximallyReconvergesKHR, paths may join only where a construct says so".into()));
    }
}
