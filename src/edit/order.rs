//! Putting the globals back in an order in which each follows what it mentions.

use crate::base::{Id, Scratch};
use crate::ir::Module;
use crate::ir::views::ForwardPointer;
use crate::spec::{Op, Section};

/// Moves each type, constant and variable that is mentioned too early to just before its first mention. Nothing else
/// moves, so a pass can declare at the end what an earlier global needs.
pub fn order_globals(module: &mut Module) {
    module.edit_section(Section::Globals, |module, ids| {
        let (mut waiting, mut announced) = (Scratch::default(), Scratch::default());
        ids.iter().for_each(|&id| _ = waiting.mark(id));
        let mut stack = Vec::new();
        for id in std::mem::take(ids) {
            if let Some(ForwardPointer { pointer, .. }) = module.view(id) {
                announced.mark(pointer);
            }
            if waiting.contains(id) {
                waiting.remove(id);
                stack.push((id, module.mentions(id)));
            }
            while let Some((user, mentions)) = stack.last_mut() {
                let is_needed = |&id: &Id| waiting.contains(id) && !announced.contains(id) && can_move(module.op(id));
                if let Some(needed) = mentions.find(is_needed) {
                    waiting.remove(needed);
                    stack.push((needed, module.mentions(needed)));
                } else {
                    ids.push(*user);
                    stack.pop();
                }
            }
        }
    });
}

/// Debug instructions may refer to each other in cycles, and stay where they are.
fn can_move(op: Op) -> bool {
    op.is_type() || op.is_constant() || op.is_variable() || op == Op::Undef
}
