//! Changing the edges of a function, so that its phis stay right.
//!
//! A phi has one entry for each predecessor. An engine edits many edges, and then mends all phis in one sweep with
//! [`Function::rename_parents`] or [`Function::match_phis`]; mending them edge by edge would be quadratic.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::base::{Id, Table};
use crate::ir::views::{BranchConditional, LoopMerge, SelectionMerge, View};
use crate::ir::{Block, BlockRef, Function, Module, Origin};
use crate::listing::Operand::{self, Word};
use crate::spec::Op;

impl Module {
    pub fn new_label(&mut self) -> Id {
        self.add(Op::Label, None, &[], Origin::default())
    }

    /// An empty block that ends in the terminator `op`.
    pub fn new_block(&mut self, op: Op, operands: &[Operand]) -> Block {
        Block::new(self.new_label(), self.add(op, None, operands, Origin::default()))
    }

    pub fn new_phi(&mut self, ty: Id, incoming: impl IntoIterator<Item = (Id, Id)>) -> Id {
        self.add(Op::Phi, Some(ty), &phi_operands(incoming), Origin::default())
    }

    pub fn set_incoming(&mut self, phi: Id, incoming: &[(Id, Id)]) {
        self.set_operands(phi, &phi_operands(incoming.iter().copied()));
    }
}

fn phi_operands(incoming: impl IntoIterator<Item = (Id, Id)>) -> SmallVec<[Operand; 8]> {
    incoming.into_iter().flat_map(|(value, parent)| [value.into(), parent.into()]).collect()
}

impl Block {
    /// Ends the block in a plain branch. A loop header stays one; any other header does not.
    pub fn branch_to(&mut self, module: &mut Module, target: Id) {
        module.rewrite(self.terminator, Op::Branch, &[target.into()]);
        if !self.is_loop_header(module) {
            self.merge = None;
        }
    }

    /// Points every edge to `from` at `to`.
    pub fn redirect(&self, module: &mut Module, from: Id, to: Id) {
        module.map_args(self.terminator, |label| if label == from { to } else { label });
    }

    /// Makes the construct that the block heads end at `label`.
    pub fn set_merge_block(&self, module: &mut Module, label: Id) {
        if let Some(merge) = self.merge {
            module.update(merge, |selection: &mut SelectionMerge| selection.merge = label);
            module.update(merge, |repeat: &mut LoopMerge| repeat.merge = label);
        }
    }

    /// Makes the block's conditional branch go the other way on `negation`, the opposite of its condition.
    pub fn negate_branch(&self, module: &mut Module, negation: Id) {
        module.update(self.terminator, |branch: &mut BranchConditional| {
            *branch = BranchConditional { condition: negation, yes: branch.no, no: branch.yes };
        });
        module.operands_mut(self.terminator)[BranchConditional::LEN..].reverse();
    }

    /// Makes the block the header of a selection or a switch that ends at `merge`.
    pub fn open_selection(&mut self, module: &mut Module, merge: Id) {
        match self.merge.filter(|&old| module.op(old) == Op::SelectionMerge) {
            Some(old) => module.update(old, |selection: &mut SelectionMerge| selection.merge = merge),
            None => {
                let origin = module.origin(self.terminator).helper();
                self.merge = Some(module.add(Op::SelectionMerge, None, &[merge.into(), Word(0)], origin));
            }
        }
    }

    /// Ends the block in a switch that always goes to `body`, and that code inside can break out of to `merge`.
    pub fn open_wrapper(&mut self, module: &mut Module, body: Id, merge: Id) {
        let selector = module.uint_constant(0);
        module.rewrite(self.terminator, Op::Switch, &[selector.into(), body.into()]);
        self.open_selection(module, merge);
    }

    /// Moves the body and the terminator to a new block, which this one branches to. A loop header stays one. The
    /// caller renames the parent in the successors' phis.
    pub fn split_off_body(&mut self, module: &mut Module) -> Block {
        let label = module.new_label();
        let branch = module.add(Op::Branch, None, &[label.into()], Origin::default());
        let merge = if self.is_loop_header(module) { None } else { self.merge.take() };
        let (body, terminator) = (std::mem::take(&mut self.body), std::mem::replace(&mut self.terminator, branch));
        Block { label, phis: Vec::new(), body, merge, terminator }
    }
}

impl Function {
    /// Leads the edges from `sources` to `target` through a new last block, which joins what they give its phis.
    pub fn funnel(&mut self, module: &mut Module, sources: &[BlockRef], target: BlockRef) -> BlockRef {
        let target_label = self.blocks[target].label;
        let mut funnel = module.new_block(Op::Branch, &[target_label.into()]);
        let labels: FxHashSet<Id> = sources.iter().map(|&source| self.blocks[source].label).collect();
        for &source in sources {
            self.blocks[source].redirect(module, target_label, funnel.label);
        }
        for &phi in &self.blocks[target].phis {
            let (joined, mut kept): (Vec<_>, Vec<_>) =
                module.incoming(phi).partition(|entry| labels.contains(&entry.1));
            let value = match joined[..] {
                [] => module.undef(module.type_of(phi)),
                [(only, _)] => only,
                _ => {
                    let join = module.duplicate(phi);
                    module.set_incoming(join, &joined);
                    funnel.phis.push(join);
                    join
                }
            };
            kept.push((value, funnel.label));
            module.set_incoming(phi, &kept);
        }
        self.blocks.push(funnel)
    }

    /// Moves the code out of the loop headers that `is_picked`, so that its block can be split: a header must keep its
    /// phis and its merge together.
    pub fn free_loop_headers(&mut self, module: &mut Module, is_picked: impl Fn(&Module, &Block) -> bool) {
        let mut renamed = FxHashMap::default();
        let mut blocks = Table::with_capacity(self.blocks.len());
        for mut block in std::mem::take(&mut self.blocks).into_vec() {
            let is_freed = block.is_loop_header(module) && is_picked(module, &block);
            let body = is_freed.then(|| block.split_off_body(module));
            if let (Some(body), Some(merge)) = (&body, block.merge) {
                module.map_args(merge, |target| if target == block.label { body.label } else { target });
                renamed.insert(block.label, body.label);
            }
            blocks.push(block);
            if let Some(body) = body {
                blocks.push(body);
            }
        }
        self.blocks = blocks;
        self.rename_parents(module, &renamed);
    }

    /// Tells the phis that the edges from each key of `renamed` now leave from its value.
    pub fn rename_parents(&self, module: &mut Module, renamed: &FxHashMap<Id, Id>) {
        for &phi in self.blocks.values().flat_map(|block| &block.phis) {
            for parent in module.operands_mut(phi).iter_mut().skip(1).step_by(2) {
                if let Some(&new) = parent.id().and_then(|old| renamed.get(&old)) {
                    *parent = new.into();
                }
            }
        }
    }

    /// Gives each phi one entry for each predecessor: entries of lost edges go, and new edges bring `OpUndef`.
    pub fn match_phis(&self, module: &mut Module) {
        let with_phis = || self.blocks.values().filter(|block| !block.phis.is_empty());
        let mut parents: FxHashMap<Id, SmallVec<[Id; 2]>> =
            with_phis().map(|block| (block.label, SmallVec::new())).collect();
        if parents.is_empty() {
            return;
        }
        for block in self.blocks.values() {
            for target in block.targets(module) {
                if let Some(list) = parents.get_mut(&target).filter(|list| list.last() != Some(&block.label)) {
                    list.push(block.label);
                }
            }
        }
        for block in with_phis() {
            let parents = &parents[&block.label];
            for &phi in &block.phis {
                if !module.incoming(phi).map(|entry| entry.1).eq(parents.iter().copied()) {
                    match_phi(module, phi, parents);
                }
            }
        }
    }

    /// Replaces each phi that has one entry with its value.
    pub fn drop_phis_of_one_entry(&mut self, module: &mut Module) {
        for block in self.blocks.values_mut() {
            block.phis.retain(|&phi| {
                let only = module.incoming(phi).next().filter(|_| module.incoming(phi).nth(1).is_none());
                !only.is_some_and(|(value, _)| module.replace(phi, value))
            });
        }
        module.resolve_function(self);
    }

    /// Keeps the blocks that `keep` picks. The caller sees to the edges and phis.
    pub fn retain_blocks(&mut self, keep: impl FnMut(BlockRef) -> bool) {
        self.blocks.retain_keys(keep);
    }

    /// Puts the blocks of `order` first, in that order.
    pub fn reorder_blocks(&mut self, order: &[BlockRef]) {
        if order.is_sorted() && order.len() == self.blocks.len() {
            return;
        }
        let mut blocks: Table<BlockRef, _> =
            std::mem::take(&mut self.blocks).into_vec().into_iter().map(Some).collect();
        self.blocks = order.iter().copied().chain(blocks.keys()).filter_map(|at| blocks[at].take()).collect();
    }
}

fn match_phi(module: &mut Module, phi: Id, parents: &[Id]) {
    let mut missing: FxHashSet<Id> = parents.iter().copied().collect();
    let mut incoming: SmallVec<[_; 4]> = module.incoming(phi).filter(|entry| missing.remove(&entry.1)).collect();
    for &parent in parents.iter().filter(|parent| missing.contains(parent)) {
        incoming.push((module.undef(module.type_of(phi)), parent));
    }
    module.set_incoming(phi, &incoming);
}
