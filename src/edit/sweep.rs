//! Rebuilding the bodies of blocks, and removing what that has left unused.

use crate::base::{Id, Scratch};
use crate::ir::{Function, Module};

/// Lets `rewrite` change each instruction of the blocks' bodies, and add to the list that will precede it.
pub fn rewrite_bodies(
    module: &mut Module,
    function: &mut Function,
    mut rewrite: impl FnMut(&mut Module, Id, &mut Vec<Id>),
) {
    for block in function.blocks.values_mut() {
        for id in std::mem::take(&mut block.body) {
            rewrite(module, id, &mut block.body);
            block.body.push(id);
        }
    }
}

/// The instructions that a pass has taken uses from. They have no effects, and go if nothing uses them any more.
#[derive(Default)]
pub struct Bypassed {
    ids: Scratch<()>,
    used: Scratch<()>,
    is_any: bool,
}

impl Bypassed {
    pub fn add(&mut self, id: Id) {
        self.ids.mark(id);
        self.is_any = true;
    }

    /// Removes the unused ones from `function` and forgets them all. Says whether any had been added.
    pub fn sweep(&mut self, module: &Module, function: &mut Function) -> bool {
        if !std::mem::take(&mut self.is_any) {
            return false;
        }
        let note_uses = |used: &mut Scratch<()>, id| module.mentions(id).for_each(|arg| _ = used.mark(arg));
        function.insts().filter(|&id| !self.ids.contains(id)).for_each(|id| note_uses(&mut self.used, id));
        // Only a phi can precede what it uses.
        for block in function.blocks.values_mut().rev() {
            for &id in block.body.iter().rev() {
                if self.ids.contains(id) && self.used.contains(id) {
                    note_uses(&mut self.used, id);
                }
            }
            block.body.retain(|&id| !self.ids.contains(id) || self.used.contains(id));
        }
        self.ids.clear();
        self.used.clear();
        true
    }
}
