//! An invocation must begin and end the interlock exactly once. HLSL compilers do so around each access to a
//! rasterizer-ordered view, so the critical sections are joined into one that every path goes through.

use rustc_hash::FxHashSet;

use crate::analysis::Constructs;
use crate::base::Id;
use crate::ir::{BlockRef, Function, Module};
use crate::spec::Op;

pub(super) fn is_interlock(op: Op) -> bool {
    matches!(op, Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT)
}

pub fn has_interlocks(module: &Module) -> bool {
    module.functions.iter().flat_map(Function::body).any(|id| is_interlock(module.op(id)))
}

pub(super) fn join_critical_sections(module: &mut Module) -> bool {
    let entries: FxHashSet<Id> = module.entry_functions().collect();
    module.edit_functions(|module, function| entries.contains(&function.id) && join(module, function).is_some())
}

/// An interlock instruction, in the order of execution.
#[derive(Clone, Copy)]
struct Mark {
    id: Id,
    block: BlockRef,
    /// How many of the blocks that run exactly once have begun by then.
    passed: usize,
}

fn join(module: &mut Module, function: &mut Function) -> Option<()> {
    let constructs = Constructs::new(module, function);
    let (mut spine, mut marks) = (Vec::new(), Vec::new());
    for &at in constructs.dominators.preorder() {
        let block = &function.blocks[at];
        if constructs.around(at).depth == 0 && !block.is_loop_header(module) {
            spine.push(at);
        }
        let found = block.body.iter().filter(|&&id| is_interlock(module.op(id)));
        marks.extend(found.map(|&id| Mark { id, block: at, passed: spine.len() }));
    }
    let runs_once = |mark: Mark| spine[mark.passed - 1] == mark.block;
    let (first, last) = (*marks.first()?, *marks.last()?);
    let is_paired =
        module.op(first.id) == Op::BeginInvocationInterlockEXT && module.op(last.id) == Op::EndInvocationInterlockEXT;
    if !is_paired || marks.len() == 2 && runs_once(first) && runs_once(last) {
        return None;
    }
    let end_block = if runs_once(last) { last.block } else { *spine.get(last.passed)? };
    let stays = |id| [first, last].iter().any(|&mark| mark.id == id && runs_once(mark));
    for block in function.blocks.values_mut() {
        block.body.retain(|&id| !is_interlock(module.op(id)) || stays(id));
    }
    if !runs_once(first) {
        function.blocks[spine[first.passed - 1]].body.push(first.id);
    }
    if !runs_once(last) {
        function.blocks[end_block].body.insert(0, last.id);
    }
    Some(())
}
