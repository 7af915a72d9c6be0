//! Says in debug information what value a promoted variable has, from its declaration on.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::values::Slot;
use crate::analysis::Dominators;
use crate::base::Id;
use crate::edit::descriptions::debug_value;
use crate::ir::views::DebugVariable;
use crate::ir::{BlockRef, Module, Origin};

#[derive(Default)]
pub(super) struct Remarks {
    /// The `DebugDeclare`s of each variable that the walk has passed, with their blocks.
    declarations: FxHashMap<Slot, SmallVec<[(Id, BlockRef); 1]>>,
    /// What has been said. Some of it is of phis that will not be made.
    pub made: Vec<Id>,
    /// Those of them that stand for a declaration. Where the value is not known they need not say so.
    pub first: FxHashSet<Id>,
}

impl Remarks {
    /// Returns what takes the place of `declaration`, if the variable has a `value` there.
    pub fn declare(
        &mut self,
        module: &mut Module,
        slot: Slot,
        declaration: Id,
        at: BlockRef,
        value: Option<Id>,
    ) -> Option<Id> {
        let subject =
            |id| module.view(id).map(|DebugVariable { variable, .. }| (variable, module.rest::<DebugVariable>(id)));
        let declarations = self.declarations.entry(slot).or_default();
        // The variable stands for a parameter only until the next call.
        declarations.retain(|&mut (earlier, _)| subject(earlier) != subject(declaration));
        declarations.push((declaration, at));
        let remark = self.say(module, declaration, &[], value?, None);
        self.first.insert(remark);
        Some(remark)
    }

    /// The declarations of `slot` that hold in the block `at`. Takes blocks in the order of the walk.
    pub fn in_force(&mut self, dominators: &Dominators, slot: Slot, at: BlockRef) -> SmallVec<[Id; 1]> {
        let Some(declarations) = self.declarations.get_mut(&slot) else { return SmallVec::new() };
        declarations.retain(|&mut (_, block)| dominators.dominates(block, at));
        declarations.iter().map(|entry| entry.0).collect()
    }

    /// Says that the part of the declared variable at `path` has `value`, by an assignment in the source at `store`.
    pub fn say(&mut self, module: &mut Module, declaration: Id, path: &[u32], value: Id, store: Option<Id>) -> Id {
        let remark = debug_value(module, declaration, path, value);
        if let Some((line, own)) =
            store.and_then(|store| module.origin(store).location).zip(module.origin(remark).location)
        {
            let location = Some(module.with_scope(line, module.scope_at(own)));
            module.set_origin(remark, Origin { location, place: None });
        }
        *self.made.push_mut(remark)
    }
}
