//! Restores the rules of SPIR-V that moving code or substituting values can break.

use rustc_hash::FxHashMap;

use crate::analysis::{Cfg, Dominators};
use crate::base::Id;
use crate::ir::{BlockRef, Function, Module, Origin, Type};
use crate::listing::Operands;
use crate::meaning::{Meaning, Motion, is_handle, may_have_handles};
use crate::spec::Op;

/// An image, a sampler or their combination is made in the block that uses it.
pub fn localize_handles(module: &mut Module, meaning: &Meaning, function: &mut Function) {
    if function.blocks.len() > 1 && may_have_handles(module) {
        let blocks = function.defining_blocks(|_, id| is_handle(module, id) && is_recomputed(module, meaning, id));
        Repair::new(meaning, blocks, None).run(module, function);
    }
}

/// Makes what [is recomputed](is_recomputed) of the blocks that `is_picked` again in each other block that uses it.
pub fn localize(module: &mut Module, meaning: &Meaning, function: &mut Function, is_picked: impl Fn(BlockRef) -> bool) {
    let blocks = function.defining_blocks(|at, id| is_picked(at) && is_recomputed(module, meaning, id));
    Repair::new(meaning, blocks, None).run(module, function);
}

/// After new edges: a value that no longer dominates its uses reaches them through a variable, or is computed again.
pub fn restore_dominance(module: &mut Module, meaning: &Meaning, function: &mut Function) {
    let cfg = Cfg::new(module, function);
    let blocks = function.defining_blocks(|_, id| module.result_type(id).is_some());
    Repair::new(meaning, blocks, Some((Dominators::new(&cfg), cfg))).run(module, function);
}

/// Whether `id` is made again where it is out of reach. Only what no variable may carry is: pointers, handles,
/// and results whose decorations limit who may use them.
pub fn is_recomputed(module: &Module, meaning: &Meaning, id: Id) -> bool {
    let is_opaque = is_handle(module, id) || module.value_type(id) == Type::Other(Op::TypeAccelerationStructureKHR);
    (is_opaque || module.storage_class(id).is_some() || !module.is_transparent(id))
        && meaning.may_move(module, id, Motion::Recompute)
}

struct Repair<'a> {
    meaning: &'a Meaning,
    /// The block of each value that may be out of a use's reach.
    defined_in: FxHashMap<Id, BlockRef>,
    /// Without it, a value reaches its own block only.
    flow: Option<(Dominators, Cfg)>,
    /// What stands for a value in a block.
    copies: FxHashMap<(Id, BlockRef), Id>,
    /// The variable that carries a value.
    carriers: FxHashMap<Id, Id>,
    variables: Vec<Id>,
}

impl<'a> Repair<'a> {
    fn new(meaning: &'a Meaning, defined_in: FxHashMap<Id, BlockRef>, flow: Option<(Dominators, Cfg)>) -> Self {
        Self {
            meaning,
            defined_in,
            flow,
            copies: FxHashMap::default(),
            carriers: FxHashMap::default(),
            variables: Vec::new(),
        }
    }

    fn run(mut self, module: &mut Module, function: &mut Function) {
        if self.defined_in.is_empty() {
            return;
        }
        for at in function.blocks.keys() {
            let block = &mut function.blocks[at];
            let mut body = Vec::with_capacity(block.body.len());
            for id in block.body.iter().copied().chain([block.terminator]) {
                let is_out_of_reach = module.operands(id).ids().any(|arg| self.is_missing(arg, at));
                if is_out_of_reach && module.is_debug(id) {
                    continue;
                }
                if is_out_of_reach {
                    for position in 0..module.operands(id).len() {
                        self.mend(module, id, position, at, &mut body);
                    }
                }
                body.push(id);
            }
            body.pop();
            block.body = body;
        }
        self.mend_phis(module, function);
        self.store_carried_values(module, function);
    }

    /// A phi uses its value at the end of the parent block.
    fn mend_phis(&mut self, module: &mut Module, function: &mut Function) {
        for phi in function.blocks.values().flat_map(|block| block.phis.iter().copied()).collect::<Vec<_>>() {
            for position in (0..module.operands(phi).len()).step_by(2) {
                let Some((_, cfg)) = &self.flow else { return };
                let parent = cfg.block(module.arg(phi, position + 1));
                self.mend(module, phi, position, parent, &mut function.blocks[parent].body);
            }
        }
    }

    fn is_missing(&self, value: Id, at: BlockRef) -> bool {
        self.defined_in.get(&value).is_some_and(|&block| match &self.flow {
            Some((dominators, _)) => dominators.is_reachable(at) && !dominators.dominates(block, at),
            None => block != at,
        })
    }

    /// Makes operand `position` of `user` available at the end of `body`, the block `at` so far.
    fn mend(&mut self, module: &mut Module, user: Id, position: usize, at: BlockRef, body: &mut Vec<Id>) {
        let Some(value) = module.operands(user)[position].id().filter(|&value| self.is_missing(value, at)) else {
            return;
        };
        let mut pending = vec![value];
        while let Some(&next) = pending.last() {
            let lacks_copy = |id: Id| self.is_missing(id, at) && !self.copies.contains_key(&(id, at));
            if !lacks_copy(next) {
                pending.pop();
                continue;
            }
            let copy = if is_recomputed(module, self.meaning, next) {
                if let Some(operand) = module.operands(next).ids().find(|&arg| lacks_copy(arg) && arg != next) {
                    pending.push(operand);
                    continue;
                }
                let copy = module.recompute(next);
                module.map_args(copy, |arg| self.copies.get(&(arg, at)).copied().unwrap_or(arg));
                copy
            } else {
                let carrier = self.carrier(module, next);
                let load = module.new_load(module.type_of(next), carrier, Origin::default());
                module.pass_restrictions(next, load);
                load
            };
            module.set_origin(copy, module.origin(user).helper());
            body.push(copy);
            self.defined_in.insert(copy, at);
            self.copies.insert((next, at), copy);
        }
        module.set_arg(user, position, self.copies[&(value, at)]);
    }

    fn carrier(&mut self, module: &mut Module, value: Id) -> Id {
        *self.carriers.entry(value).or_insert_with(|| {
            let variable = module.new_local(module.type_of(value), None);
            self.variables.push(variable);
            variable
        })
    }

    fn store_carried_values(self, module: &mut Module, function: &mut Function) {
        if self.carriers.is_empty() {
            return;
        }
        for block in function.blocks.values_mut() {
            let mut store = |value| Some(module.new_store(*self.carriers.get(&value)?, value, Origin::default()));
            let mut body: Vec<Id> = block.phis.iter().filter_map(|&phi| store(phi)).collect();
            body.extend(block.body.iter().flat_map(|&id| [Some(id), store(id)]).flatten());
            block.body = body;
        }
        function.declare_locals(module, self.variables);
    }
}
