//! What several edits ask about pointers, and the access chains that they make.

use crate::analysis::{Memory, Region};
use crate::base::{Id, Scratch};
use crate::ir::{Function, Module};
use crate::listing::Operand;
use crate::spec::{Op, StorageClass};

/// Whether `id` is a load without memory operands, which gives the same value wherever it stands.
pub fn is_constant_load(module: &Module, memory: &Memory, id: Id) -> bool {
    module.op(id) == Op::Load
        && module.operands(id).len() == 1
        && memory.region(module, module.arg(id, 0)) == Region::ReadOnly
}

/// The constants that select in an access chain what `literals` select in an extract.
pub fn index_constants(module: &mut Module, literals: &[Operand]) -> Vec<Operand> {
    literals.iter().map(|&index| index.word().map_or(index, |word| module.uint_constant(word).into())).collect()
}

/// Turns `id` into a load from `indexes` below `base`. Returns the access chain, if that takes one, which must
/// be put before it.
pub fn load_through_chain(module: &mut Module, id: Id, base: Id, indexes: &[Operand]) -> Option<Id> {
    if indexes.is_empty() {
        module.rewrite(id, Op::Load, &[base.into()]);
        return None;
    }
    let class = module.storage_class(base).unwrap_or(StorageClass::Function);
    let ty = module.pointer_type(class, module.type_of(id));
    let chain = module.add(Op::AccessChain, Some(ty), &[&[base.into()], indexes].concat(), module.origin(id).helper());
    module.rewrite(id, Op::Load, &[chain.into()]);
    module.pass_restrictions(base, chain);
    module.pass_restrictions(id, chain);
    Some(chain)
}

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

/// The instructions that an edit has taken uses from. They have no effects, and go if nothing uses them any more.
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
