//! Going through the instructions of blocks. Every engine does so several times, and a chain of the standard adapters
//! would cost more than the work on most instructions.

use std::slice::Iter;

use super::{Block, Function};
use crate::base::Id;

/// What is left of a block or of a function, in the order of the fields.
#[derive(Clone, Default)]
struct Insts<'f> {
    /// The phis, and then the body.
    run: Iter<'f, Id>,
    body: &'f [Id],
    merge: Option<Id>,
    terminator: Option<Id>,
    blocks: Iter<'f, Block>,
    has_labels: bool,
    end: Option<Id>,
}

impl<'f> Insts<'f> {
    #[inline]
    fn enter(&mut self, block: &'f Block) {
        (self.run, self.body) =
            if block.phis.is_empty() { (block.body.iter(), &[][..]) } else { (block.phis.iter(), &block.body[..]) };
        (self.merge, self.terminator) = (block.merge, Some(block.terminator));
    }
}

impl Iterator for Insts<'_> {
    type Item = Id;

    #[inline(always)]
    fn next(&mut self) -> Option<Id> {
        loop {
            if let Some(&id) = self.run.next() {
                return Some(id);
            }
            if !self.body.is_empty() {
                self.run = std::mem::take(&mut self.body).iter();
            } else if self.terminator.is_some() {
                return self.merge.take().or_else(|| self.terminator.take());
            } else if let Some(block) = self.blocks.next() {
                self.enter(block);
                if self.has_labels {
                    return Some(block.label);
                }
            } else {
                return self.end.take();
            }
        }
    }
}

impl Function {
    /// Every instruction from `OpFunction` to `OpFunctionEnd`.
    #[inline]
    pub fn insts(&self) -> impl Iterator<Item = Id> + Clone {
        Insts {
            run: std::slice::from_ref(&self.id).iter(),
            body: &self.params,
            blocks: self.blocks.values(),
            has_labels: true,
            end: Some(self.end),
            ..Insts::default()
        }
    }

    /// The instructions of all blocks, without their labels.
    #[inline]
    pub fn code(&self) -> impl Iterator<Item = Id> + Clone {
        Insts { blocks: self.blocks.values(), ..Insts::default() }
    }
}

impl Block {
    /// Every instruction after the label.
    #[inline]
    pub fn insts(&self) -> impl Iterator<Item = Id> + Clone {
        let mut insts = Insts::default();
        insts.enter(self);
        insts
    }
}
