//! Turning the access chains into local variables into extracts and inserts.

use super::locals::Locals;
use crate::base::Id;
use crate::edit::{Bypassed, rewrite_bodies};
use crate::ir::Module;
use crate::ir::views::Store;
use crate::listing::Operand;
use crate::meaning::{Content, Meaning, holds_of_contents};
use crate::spec::Op;

/// Accesses each variable as a whole, if all its indexes are constant and it holds what a value may.
pub fn convert_local_access_chains(module: &mut Module, meaning: &Meaning) -> bool {
    let mut bypassed = Bypassed::default();
    module.edit_functions(|module, function| {
        let mut locals = Locals::of(module, meaning, function);
        let mut accesses = std::mem::take(&mut locals.accesses);
        accesses.retain(|&variable, accesses| {
            let mut paths = accesses.iter().map(|&(_, id)| locals.path(module, id));
            module.pointee(variable).is_some_and(|ty| meaning.legality.content(module, ty) <= Content::Sealed)
                && paths.clone().any(|path| !path.indexes.is_empty())
                && paths.all(|path| path.literals(module).is_some())
        });
        rewrite_bodies(module, function, |module, id, before| {
            if matches!(module.op(id), Op::Load | Op::Store)
                && let Some((path, _)) = locals.path_of_first(module, id)
                && accesses.contains_key(&path.base)
                && let Some(literals) = path.literals(module).filter(|literals| !literals.is_empty())
            {
                access_whole(module, id, path.base, &literals, before);
            }
        });
        locals.bypass(&mut bypassed, |variable| accesses.contains_key(&variable));
        bypassed.sweep(module, function)
    })
}

fn access_whole(module: &mut Module, access: Id, variable: Id, literals: &[Operand], before: &mut Vec<Id>) {
    let mut add = |module: &mut Module, op, operands: &[Operand]| {
        let id = module.add(op, module.pointee(variable), operands, module.origin(access).helper());
        module.pass_decorations(variable, id, holds_of_contents);
        Operand::Id(*before.push_mut(id))
    };
    let whole = add(module, Op::Load, &[variable.into()]);
    if let Some(Store { value, .. }) = module.view(access) {
        let changed = add(module, Op::CompositeInsert, &[&[value.into(), whole], literals].concat());
        module.set_operands(access, &[variable.into(), changed]);
    } else {
        module.rewrite(access, Op::CompositeExtract, &[&[whole], literals].concat());
    }
}
