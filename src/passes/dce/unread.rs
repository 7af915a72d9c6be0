//! Finds the global variables that are written in vain.

use std::collections::BTreeSet;

use crate::analysis::Region;
use crate::base::Id;
use crate::ir::Module;
use crate::listing::Operands;
use crate::passes::facts::Facts;
use crate::spec::Op;

/// The private and workgroup variables that the module only stores to, in order. Nothing outside it can read those.
pub(super) fn find(module: &Module, facts: &Facts) -> Vec<Id> {
    let is_internal = |id| module.storage_class(id).is_some_and(|class| class.row().is_internal);
    let is_candidate = |&id: &Id| {
        module.op(id) == Op::Variable
            && facts.memory.region(module, id) == Region::Exposed(id)
            && facts.meaning.observables.is_internal(module, id)
    };
    let mut unread: BTreeSet<Id> = module.globals().iter().copied().filter(is_candidate).collect();
    if unread.is_empty() {
        return Vec::new();
    }
    let mut note_reads = |id| {
        let only_addresses = module.op(id) == Op::Store || module.op(id).is_access_chain();
        if !module.is_debug(id) {
            for pointer in module.operands(id).ids().skip(only_addresses.into()).filter(|&arg| is_internal(arg)) {
                unread.remove(&module.base_of(pointer));
            }
        }
        unread.is_empty()
    };
    if !module.functions.iter().any(|function| function.code().any(&mut note_reads)) {
        module.globals().iter().copied().any(note_reads);
    }
    unread.into_iter().collect()
}
