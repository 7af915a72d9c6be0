//! Functions and their blocks.

use rustc_hash::FxHashMap;

use super::views::{BranchConditional, Switch};
use super::{Module, Type};
use crate::base::{Handle, Id, Table, handle};
use crate::listing::Operands;
use crate::spec::Op;

handle! {
    /// A block's position in its function. It holds until blocks are added, removed or moved.
    pub BlockRef
}

impl BlockRef {
    pub fn entry() -> Self {
        Self::new(0)
    }
}

#[derive(Clone, Debug)]
pub struct Function {
    /// The `OpFunction`.
    pub id: Id,
    pub params: Vec<Id>,
    /// In the order of the file, in which a block follows its dominators. An imported function has none.
    pub blocks: Table<BlockRef, Block>,
    /// The `OpFunctionEnd`.
    pub end: Id,
    /// The non-semantic instructions between this function and what follows it.
    pub trailing: Vec<Id>,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub label: Id,
    pub phis: Vec<Id>,
    /// What stands between the phis and the merge. The entry block's starts with the variables.
    pub body: Vec<Id>,
    /// The `OpSelectionMerge` or `OpLoopMerge`.
    pub merge: Option<Id>,
    pub terminator: Id,
}

/// The labels that a construct's header names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Merge {
    pub block: Id,
    /// Only a loop has one.
    pub continue_target: Option<Id>,
}

impl Function {
    pub fn has_body(&self) -> bool {
        self.blocks.len() > 0
    }

    /// The instructions of all blocks, without labels, phis, merges and terminators.
    pub fn body(&self) -> impl Iterator<Item = Id> {
        self.blocks.values().flat_map(|block| block.body.iter().copied())
    }

    /// The block of each phi and instruction that `is_wanted`.
    pub fn defining_blocks(&self, is_wanted: impl Fn(BlockRef, Id) -> bool) -> FxHashMap<Id, BlockRef> {
        let insts = self.blocks.iter().flat_map(|(at, block)| block.insts().map(move |id| (id, at)));
        insts.filter(|&(id, at)| is_wanted(at, id)).collect()
    }

    pub fn variables(&self, module: &Module) -> impl Iterator<Item = Id> {
        let body = self.blocks.get(BlockRef::entry()).into_iter().flat_map(|entry| entry.body.iter().copied());
        body.take_while(|&id| module.op(id).is_variable() || module.is_debug(id))
            .filter(|&id| module.op(id).is_variable())
    }
}

impl Block {
    pub fn new(label: Id, terminator: Id) -> Self {
        Self { label, phis: Vec::new(), body: Vec::new(), merge: None, terminator }
    }

    #[inline]
    pub fn merge_targets(&self, module: &Module) -> Option<Merge> {
        let merge = self.merge?;
        let continue_target = (module.op(merge) == Op::LoopMerge).then(|| module.arg(merge, 1));
        Some(Merge { block: module.arg(merge, 0), continue_target })
    }

    #[inline]
    pub fn is_loop_header(&self, module: &Module) -> bool {
        self.merge.is_some_and(|merge| module.op(merge) == Op::LoopMerge)
    }

    /// Whether this loop header chooses between two blocks of its body, as no other block may without a merge.
    pub fn forks_inside_loop(&self, module: &Module) -> bool {
        let exits = self.merge.map_or(&[][..], |merge| &module.operands(merge)[..2]);
        self.targets(module).filter(|&target| !exits.contains(&target.into())).count() > 1
    }

    /// The labels that the terminator branches to, once for each mention.
    #[inline]
    pub fn targets<'m>(&self, module: &'m Module) -> impl DoubleEndedIterator<Item = Id> + use<'m> {
        let operands = module.operands(self.terminator);
        match module.op(self.terminator) {
            Op::Branch => operands,
            Op::BranchConditional | Op::Switch => &operands[1..],
            _ => &[],
        }
        .ids()
    }
}

impl Module {
    /// The (value, parent label) pairs of a phi.
    pub fn incoming(&self, phi: Id) -> impl Iterator<Item = (Id, Id)> + Clone {
        self.operands(phi).as_chunks().0.iter().filter_map(|[value, parent]| Some((value.id()?, parent.id()?)))
    }

    /// The value that `phi` takes from the block `parent`.
    pub fn incoming_from(&self, phi: Id, parent: Id) -> Option<Id> {
        self.incoming(phi).find(|entry| entry.1 == parent).map(|entry| entry.0)
    }

    /// The (literal, label) pairs of an `OpSwitch`, without its default.
    pub fn cases(&self, switch: Id) -> impl Iterator<Item = (u64, Id)> {
        let cases = self.operands(switch)[2..].split_inclusive(|operand| operand.id().is_some());
        cases.filter_map(|case| Some((case.number(), case.last()?.id()?)))
    }

    /// What a conditional branch or a switch decides by.
    #[inline]
    pub fn selector(&self, branch: Id) -> Option<Id> {
        let condition = self.view(branch).map(|BranchConditional { condition, .. }| condition);
        condition.or_else(|| self.view(branch).map(|Switch { selector, .. }| selector))
    }

    /// Where a conditional branch or a switch goes when its first operand has these bits.
    pub fn target_for(&self, branch: Id, bits: u64) -> Id {
        let Type::Int { width, .. } = self.value_type(self.arg(branch, 0)) else {
            return self.arg(branch, if bits != 0 { 1 } else { 2 });
        };
        // A narrow literal may be sign-extended.
        let mut cases = self.cases(branch).filter(|(literal, _)| (literal ^ bits) << 64_u32.saturating_sub(width) == 0);
        cases.next().map_or(self.arg(branch, 1), |case| case.1)
    }
}
