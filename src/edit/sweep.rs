//! Rebuilding the bodies of blocks, and removing what that has left unused.

use crate::base::{Id, Scratch};
use crate::ir::{Function, Module};
use crate::spec::Section;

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

/// Replaces each instruction of the blocks' bodies by what `rewrite` adds to the list, until that fails.
pub fn try_replace_bodies<E>(
    module: &mut Module,
    function: &mut Function,
    mut rewrite: impl FnMut(&mut Module, Id, &mut Vec<Id>) -> Result<(), E>,
) -> Result<(), E> {
    function.blocks.values_mut().try_for_each(|block| {
        std::mem::take(&mut block.body).into_iter().try_for_each(|id| rewrite(module, id, &mut block.body))
    })
}

/// Like [`Module::edit_functions`], until `pass` fails.
pub fn try_edit_functions<E>(
    module: &mut Module,
    mut pass: impl FnMut(&mut Module, &mut Function) -> Result<bool, E>,
) -> Result<bool, E> {
    let mut functions = std::mem::take(&mut module.functions);
    let mut bodies = functions.iter_mut().filter(|function| function.has_body());
    let outcome = bodies.try_fold(false, |changed, function| Ok(changed | pass(module, function)?));
    module.functions = functions;
    outcome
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

/// Removes those of the globals that `is_picked` which only names, decorations, interfaces and each other mention.
pub fn remove_unused_globals(module: &mut Module, is_picked: impl Fn(Id) -> bool) {
    let mut used = Scratch::default();
    module.for_each_inst(|id| {
        let skipped = match module.op(id).section() {
            Section::Names | Section::EntryPoints => return,
            Section::Globals if is_picked(id) => return,
            Section::Annotations => 1,
            _ => 0,
        };
        module.mentions(id).skip(skipped).for_each(|arg| _ = used.mark(arg));
    });
    for &id in module.globals().iter().rev() {
        if used.contains(id) {
            module.mentions(id).for_each(|arg| _ = used.mark(arg));
        }
    }
    module.retain(Section::Globals, |_, id| !is_picked(id) || used.contains(id));
}

/// Removes the globals that others have replaced, and has the entry points list those in their place.
pub fn remove_replaced_globals(module: &mut Module) {
    // Tidying alone would only strike them from the interfaces.
    module.section(Section::EntryPoints).to_vec().into_iter().for_each(|entry| module.resolve_args(entry));
    module.retain(Section::Globals, |module, id| !module.is_replaced(id));
    module.tidy();
}
