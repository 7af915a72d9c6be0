//! All that the analyses of control flow read of a function.

use crate::base::{Handle, Id, Table};
use crate::ir::{Block, BlockRef, Function, Merge, Module};
use crate::spec::Op;

/// From the header of a selection with two plain arms to its merge block.
const NEAR: usize = 3;

/// Each block's label, merge instruction and targets. Functions with equal outlines have equal analyses.
#[derive(Debug)]
pub(super) struct Outline {
    pub blocks: Table<BlockRef, Exits>,
    /// The labels that each terminator mentions, block after block.
    targets: Vec<Id>,
    /// An open-addressed table of the blocks, by label. The general one would cost more than the graph itself.
    by_label: Vec<Option<(Id, BlockRef)>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Exits {
    pub label: Id,
    pub merge: Option<Merge>,
    pub is_switch: bool,
    target_count: u32,
}

impl Exits {
    #[inline]
    fn of(module: &Module, block: &Block, target_count: usize) -> Self {
        Self {
            label: block.label,
            merge: block.merge_targets(module),
            is_switch: module.op(block.terminator) == Op::Switch,
            target_count: target_count as u32,
        }
    }
}

impl Outline {
    pub fn new(module: &Module, function: &Function) -> Self {
        let len = function.blocks.len();
        let mut outline = Self {
            blocks: Table::with_capacity(len),
            targets: Vec::with_capacity(2 * len),
            by_label: vec![None; (2 * len + 2).next_power_of_two()],
        };
        for block in function.blocks.values() {
            let start = outline.targets.len();
            block.targets(module).for_each(|target| outline.targets.push(target));
            let at = outline.blocks.push(Exits::of(module, block, outline.targets.len() - start));
            let slot = outline.slot(block.label);
            outline.by_label[slot] = Some((block.label, at));
        }
        outline
    }

    pub fn describes(&self, module: &Module, function: &Function) -> bool {
        let is_same = |((exits, targets), block): ((&Exits, &[Id]), &Block)| {
            *exits == Exits::of(module, block, targets.len()) && block.targets(module).eq(targets.iter().copied())
        };
        self.blocks.len() == function.blocks.len() && self.iter().zip(function.blocks.values()).all(is_same)
    }

    /// Each block with its targets.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (&Exits, &[Id])> {
        let mut rest = &self.targets[..];
        self.blocks.values().map(move |exits| {
            let own;
            (own, rest) = rest.split_at(exits.target_count as usize);
            (exits, own)
        })
    }

    #[inline]
    pub fn block(&self, label: Id) -> BlockRef {
        self.by_label[self.slot(label)].expect("the label is of this function").1
    }

    /// Like [`Self::block`], for a label that `source` mentions. Most follow it closely, and the table of a large function
    /// is not in the cache.
    #[inline]
    pub fn block_after(&self, source: BlockRef, label: Id) -> BlockRef {
        let mut near = (1..=NEAR).map(|distance| BlockRef::new(source.index() + distance));
        near.find(|&at| self.blocks.get(at).is_some_and(|block| block.label == label))
            .unwrap_or_else(|| self.block(label))
    }

    /// Where `label` is, or would go.
    #[inline]
    fn slot(&self, label: Id) -> usize {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let mask = self.by_label.len() - 1;
        let mut slot = ((label.index() as u64).wrapping_mul(GOLDEN_RATIO) >> (mask as u64).leading_zeros()) as usize;
        while self.by_label[slot].is_some_and(|(other, _)| other != label) {
            slot = (slot + 1) & mask;
        }
        slot
    }
}
