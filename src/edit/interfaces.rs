//! Changing the variables that entry points list.

use rustc_hash::FxHashSet;

use crate::base::Id;
use crate::ir::Module;
use crate::ir::views::{EntryPoint, Variable};
use crate::meaning::{Reach, is_input_or_output};
use crate::spec::Version;

/// Makes `variables`, each once, the interface of `entry`, and says whether that is a change.
pub fn set_interface(module: &mut Module, entry: Id, mut variables: Vec<Id>) -> bool {
    let mut listed = FxHashSet::default();
    variables.retain(|&id| listed.insert(id));
    let head = &module.operands(entry)[..module.operands(entry).len() - module.interface(entry).count()];
    let operands: Vec<_> = head.iter().copied().chain(variables.into_iter().map(Into::into)).collect();
    let changed = operands != module.operands(entry);
    module.set_operands(entry, &operands);
    changed
}

/// Adds to each entry point's list the variables that it uses and must list.
pub fn complete_interfaces(module: &mut Module) {
    let mut reach = Reach::new(module);
    for entry in module.entry_points().collect::<Vec<_>>() {
        let Some(EntryPoint { function, .. }) = module.view(entry) else { continue };
        let must_list = |&id: &Id| {
            module
                .view(id)
                .is_some_and(|Variable { class }| module.version() >= Version::V1_4 || is_input_or_output(class))
        };
        let used = reach.from(function).into_iter().filter(must_list);
        set_interface(module, entry, module.interface(entry).chain(used).collect());
    }
}
