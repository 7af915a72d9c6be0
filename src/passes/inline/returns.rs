//! Gives a function one return, outside all constructs.
//!
//! The body goes into a wrapper, and each return becomes a break out of that. A break leaves the innermost loop or
//! switch, so a return inside those sets a flag, which is tested after each of them. SPIR-V would allow a branch from a
//! switch straight out of a loop around it, but no source language has one, and translators take it for a `break`.

use rustc_hash::FxHashMap;

use crate::analysis::Constructs;
use crate::base::{Handle, Id, limits};
use crate::ir::views::{Branch, BranchConditional, ReturnValue, Store, View};
use crate::ir::{Block, BlockRef, Function, Module, Origin};
use crate::meaning::{Content, Meaning, holds_of_contents};
use crate::passes::facts::Facts;
use crate::passes::promote::{Phis, Promoter};
use crate::passes::{cfg, repair};
use crate::spec::{DebugOp, Op};

/// `--merge-return`.
pub fn merge_returns(module: &mut Module, facts: &Facts) -> bool {
    let mut promoter = Promoter::new(facts, Phis::Allowed);
    module.edit_functions(|module, function| {
        function.blocks.values().any(|block| module.op(block.terminator).is_return())
            && needs_wrapper(module, function, facts, false)
            && can_wrap(module, function, facts, Content::Sealed)
            && make_single_exit(module, function, false, facts, &mut promoter)
    })
}

/// Whether all that must cross the new edges can: the result, and what a loop or a switch with a return in it computes
/// for later. They go through variables, which may hold `content` at most.
pub(super) fn can_wrap(module: &Module, function: &Function, facts: &Facts, content: Content) -> bool {
    let (flow, meaning) = (facts.flows.of(module, function), &facts.meaning);
    let constructs = flow.constructs();
    let is_in_breakable = |at| constructs.around(at).breakable.is_some() || function.blocks[at].is_loop_header(module);
    let leaves_breakable = |at| is_in_breakable(at) && !module.op(function.blocks[at].terminator).is_branch();
    cfg::fits_variable(module, meaning, content, module.type_of(function.id))
        && constructs.depth() < limits::CONSTRUCT_DEPTH
        && (!function.blocks.keys().any(leaves_breakable)
            || cfg::can_carry(module, function, meaning, content, is_in_breakable))
}

/// The blocks that leave the function. In a continue construct every path must reach the back edge, so for code that
/// goes there, `OpUnreachable` counts too.
fn exits(module: &Module, function: &Function, constructs: &Constructs, is_for_continue: bool) -> Vec<BlockRef> {
    let is_exit = |&at: &BlockRef| match module.op(function.blocks[at].terminator) {
        Op::Unreachable => is_for_continue && !constructs.around(at).in_continue,
        op => op.is_return(),
    };
    function.blocks.keys().filter(is_exit).collect()
}

pub(super) fn needs_wrapper(module: &Module, function: &Function, facts: &Facts, is_for_continue: bool) -> bool {
    let returns = |at: BlockRef| module.op(function.blocks[at].terminator).is_return();
    if function.blocks.len() == 1 {
        return !returns(BlockRef::entry());
    }
    let flow = facts.flows.of(module, function);
    let constructs = flow.constructs();
    let is_plain = |at| returns(at) && constructs.around(at).depth == 0 && constructs.dominators.is_reachable(at);
    !matches!(exits(module, function, constructs, is_for_continue)[..], [only] if is_plain(only))
}

pub(super) fn make_single_exit(
    module: &mut Module,
    function: &mut Function,
    is_for_continue: bool,
    facts: &Facts,
    promoter: &mut Promoter,
) -> bool {
    let (old_ids, meaning) = (module.id_count(), &facts.meaning);
    let changed = function.blocks.len() > 1 && cfg::remove_if_unreachable(module, function, facts);
    if !needs_wrapper(module, function, facts, is_for_continue) {
        return changed;
    }
    let flow = facts.flows.of(module, function);
    let constructs = flow.constructs();
    let exits = exits(module, function, constructs, is_for_continue);
    let breakable_around = |at| constructs.around(at).breakable.filter(|_| meaning.legality.is_structured);
    if exits.iter().all(|&at| breakable_around(at).is_none())
        && let Some(exit) = join_exits(module, meaning, function, &exits)
    {
        wrap(module, meaning, function, exit);
        return true;
    }
    let mut leaving = Leaving::new(module, function);

    // Each loop and switch that holds a return gets a merge block of its own, to test the flag in.
    let (mut left, mut tests) = (Vec::new(), FxHashMap::default());
    for &exit in &exits {
        for header in std::iter::successors(breakable_around(exit), |&header| breakable_around(header)) {
            if tests.contains_key(&header) {
                break;
            }
            tests.insert(header, cfg::give_own_merge(module, function, constructs, header));
            left.push(header);
        }
    }
    let way_out = |function: &Function, at| breakable_around(at).map(|header| function.blocks[tests[&header]].label);
    for &exit in &exits {
        let test = way_out(function, exit);
        leaving.break_from(module, &mut function.blocks[exit], test);
    }
    for &header in &left {
        let test = way_out(function, header);
        leaving.test_flag(module, &mut function.blocks[tests[&header]], test);
        leaving.reset_at(module, &mut function.blocks[header], meaning);
    }
    function.declare_locals(module, leaving.result.into_iter().chain(leaving.flag));
    wrap(module, meaning, function, leaving.exit);
    cfg::arrange(module, function);
    if !left.is_empty() {
        function.match_phis(module);
        let first_carrier = module.id_count();
        repair::restore_dominance(module, meaning, function);
        reset_carriers(module, meaning, function, first_carrier);
    }
    // In the caller they would seem to keep their values from one call to the next, all the way round its loops.
    promoter.promote(module, function, |variable| variable.index() >= old_ids);
    true
}

/// A value that leaves a loop through a variable was computed on the last trip. Saying so spares the phis that would
/// keep the one of the trip before, for the return that does not need it.
fn reset_carriers(module: &mut Module, meaning: &Meaning, function: &mut Function, first_carrier: usize) {
    if module.id_count() == first_carrier {
        return;
    }
    let constructs = Constructs::new(module, function);
    let mut resets = Vec::new();
    for (at, block) in function.blocks.iter() {
        let stores = block.body.iter().filter_map(|&id| module.view::<Store>(id));
        for Store { pointer, value } in stores.filter(|store| store.pointer.index() >= first_carrier) {
            let ty = module.type_of(value);
            if module.op(pointer) == Op::Variable && meaning.legality.allows_phi(module, ty) {
                let loops = std::iter::successors(constructs.around(at).in_loop, |&at| constructs.around(at).in_loop);
                resets.extend(loops.map(|header| (header, pointer, ty)));
            }
        }
    }
    for (header, carrier, ty) in resets {
        let undef = module.undef(ty);
        function.blocks[header].body.push(module.new_store(carrier, undef, Origin::default()));
    }
}

/// Has the `exits` branch to a new block that returns for them all, unless no phi can carry the result there.
fn join_exits(module: &mut Module, meaning: &Meaning, function: &mut Function, exits: &[BlockRef]) -> Option<Block> {
    let ty = module.type_of(function.id);
    let has_result = module.op(ty) != Op::TypeVoid;
    if has_result && !(meaning.legality.allows_phi(module, ty) && (2..=limits::PHI_ENTRIES).contains(&exits.len())) {
        return None;
    }
    let mut joined = module.new_block(Op::Return, &[]);
    if has_result {
        let entry = |&at: &BlockRef| {
            let Block { label, terminator, .. } = function.blocks[at];
            (module.view(terminator).map_or_else(|| module.undef(ty), |ReturnValue { value }| value), label)
        };
        let incoming: Vec<_> = exits.iter().map(entry).collect();
        let result = module.new_phi(ty, incoming);
        module.pass_decorations(function.id, result, holds_of_contents);
        module.rewrite(joined.terminator, Op::ReturnValue, &[result.into()]);
        joined.phis.push(result);
    }
    exits.iter().for_each(|&at| function.blocks[at].branch_to(module, joined.label));
    Some(joined)
}

/// Puts all but the declarations of the entry block into a wrapper that ends at `exit`.
fn wrap(module: &mut Module, meaning: &Meaning, function: &mut Function, exit: Block) {
    let mut blocks = std::mem::take(&mut function.blocks).into_vec();
    let entry = &mut blocks[0];
    let mut rest = entry.split_off_body(module);
    let stays = |id| module.op(id).is_variable() || module.debug_op(id) == Some(DebugOp::DebugFunctionDefinition);
    entry.body = rest.body.extract_if(.., |id| stays(*id)).collect();
    if meaning.legality.is_structured {
        entry.open_wrapper(module, rest.label, exit.label);
    }
    let renamed = FxHashMap::from_iter([(entry.label, rest.label)]);
    blocks.insert(1, rest);
    blocks.push(exit);
    function.blocks = blocks.into();
    function.rename_parents(module, &renamed);
}

/// The one exit, and the variables that carry a return to it.
struct Leaving {
    exit: Block,
    result: Option<Id>,
    flag: Option<Id>,
}

impl Leaving {
    fn new(module: &mut Module, function: &Function) -> Self {
        let (mut exit, ty) = (module.new_block(Op::Return, &[]), module.type_of(function.id));
        let result = (module.op(ty) != Op::TypeVoid).then(|| module.new_local(ty, None));
        if let Some(result) = result {
            module.pass_decorations(function.id, result, holds_of_contents);
            let value = module.new_load(ty, result, Origin::default());
            module.rewrite(exit.terminator, Op::ReturnValue, &[value.into()]);
            exit.body.push(value);
        }
        Self { exit, result, flag: None }
    }

    fn flag(&mut self, module: &mut Module) -> Id {
        *self.flag.get_or_insert_with(|| {
            let no = module.bool_constant(false);
            module.new_local(module.type_of(no), Some(no))
        })
    }

    /// Turns the return of `block` into a branch to `test`, or to the exit.
    fn break_from(&mut self, module: &mut Module, block: &mut Block, test: Option<Id>) {
        let origin = module.origin(block.terminator).helper();
        if let Some((result, ReturnValue { value })) = self.result.zip(module.view(block.terminator)) {
            block.body.push(module.new_store(result, value, origin));
        }
        if test.is_some() {
            let (flag, yes) = (self.flag(module), module.bool_constant(true));
            block.body.push(module.new_store(flag, yes, origin));
        }
        block.branch_to(module, test.unwrap_or(self.exit.label));
    }

    /// Where a loop's or a switch's `header` runs, the function has not returned. Saying so spares phis in the header.
    fn reset_at(&mut self, module: &mut Module, header: &mut Block, meaning: &Meaning) {
        let (flag, no) = (self.flag(module), module.bool_constant(false));
        header.body.push(module.new_store(flag, no, Origin::default()));
        if let Some(result) = self.result
            && let Some(ty) = module.pointee(result).filter(|&ty| meaning.legality.allows_phi(module, ty))
        {
            let undef = module.undef(ty);
            header.body.push(module.new_store(result, undef, Origin::default()));
        }
    }

    /// Makes `block`, which follows a loop or a switch, go on to `test` or to the exit if the function has returned.
    fn test_flag(&mut self, module: &mut Module, block: &mut Block, test: Option<Id>) {
        let Some(Branch { target: onward }) = module.view(block.terminator) else { return };
        let (flag, ty) = (self.flag(module), module.bool_type());
        let has_returned = module.new_load(ty, flag, Origin::default());
        block.body.push(has_returned);
        let branch = BranchConditional { condition: has_returned, yes: test.unwrap_or(self.exit.label), no: onward };
        module.rewrite(block.terminator, Op::BranchConditional, &branch.operands());
    }
}
