//! Pointers that are declared as something else than they point to.
//!
//! A parameter is declared as a pointer to a local, whatever it is passed: shared memory, or a part of a buffer, whose
//! type has a layout that the local's lacks. Inlining brings the two together.

use rustc_hash::FxHashSet;

use crate::base::{Diagnostic, Id};
use crate::edit::rewrite_bodies;
use crate::ir::views::{AccessChain, CopyObject, Load, Store};
use crate::ir::{Function, Module, Origin};
use crate::listing::{Operand, Operands};
use crate::spec::Op;

/// The most parts of a value that are converted one by one.
const MOST_PARTS: usize = 1 << 14;

pub fn follow_bases(module: &mut Module, function: &mut Function) -> bool {
    let mut changed = false;
    rewrite_bodies(module, function, |module, id, before| {
        changed |= retype(module, id).or_else(|| convert_access(module, id, before)).is_some();
    });
    changed
}

/// Like [`follow_bases`], and a choice between pointers gets their type too.
pub fn fix_storage_classes(module: &mut Module) -> Result<bool, Diagnostic> {
    let changed = module.edit_functions(|module, function| {
        // A phi goes by a pointer from outside its loop, which has its final type already.
        let (mut pending, mut changed): (FxHashSet<Id>, _) = (function.code().collect(), false);
        for id in function.code() {
            let settled = alternatives(module, id).find(|pointer| !pending.contains(pointer));
            if let Some(ty) = settled.map(|pointer| module.type_of(pointer)).filter(|&ty| ty != module.type_of(id)) {
                module.set_type(id, ty);
                changed = true;
            }
            changed |= retype(module, id).is_some();
            pending.remove(&id);
        }
        changed | follow_bases(module, function)
    });
    let is_mixed =
        |&id: &Id| alternatives(module, id).any(|pointer| module.result_type(pointer) != module.result_type(id));
    match module.functions.iter().flat_map(Function::code).find(is_mixed) {
        Some(id) => {
            Err(Diagnostic::error(format!("{} chooses between pointers of different types", module.describe(id)))
                .at(module.place(id)))
        }
        None => Ok(changed),
    }
}

/// The pointers that a phi or a select chooses from.
fn alternatives(module: &Module, id: Id) -> impl Iterator<Item = Id> {
    let operands = if matches!(module.op(id), Op::Phi | Op::Select) { module.operands(id) } else { &[] };
    operands.ids().filter(|&arg| module.storage_class(arg).is_some())
}

/// A chain or a copy gets the storage class of its base, and the type that it leads to.
fn retype(module: &mut Module, id: Id) -> Option<()> {
    let (base, indexes) = match (module.view(id), module.view(id)) {
        (Some(AccessChain { base }), _) => (base, module.rest::<AccessChain>(id)),
        (_, Some(CopyObject { value })) => (value, &[][..]),
        _ => return None,
    };
    let step = |ty, index| module.part_type(ty, module.index_value(index).unwrap_or_default());
    let (class, pointee) = (module.storage_class(base)?, indexes.ids().try_fold(module.pointee(base)?, step)?);
    if module.storage_class(id) == Some(class) && module.pointee(id) == Some(pointee) {
        return None;
    }
    let ty = module.pointer_type(class, pointee);
    module.set_type(id, ty);
    Some(())
}

/// A load or a store moves the type that is in memory, and the value is converted beside it.
fn convert_access(module: &mut Module, id: Id, before: &mut Vec<Id>) -> Option<()> {
    let mut conversion = Conversion { code: Vec::new(), origin: module.origin(id).helper() };
    if let Some(Store { pointer, value }) = module.view(id) {
        let stored = module.pointee(pointer).filter(|&ty| ty != module.type_of(value))?;
        let value = conversion.convert(module, value, stored)?;
        module.update(id, |store: &mut Store| store.value = value);
    } else {
        let wanted = module.result_type(id)?;
        let stored = module.pointee(module.view::<Load>(id)?.pointer).filter(|&ty| ty != wanted)?;
        let load = module.duplicate(id);
        module.set_type(load, stored);
        conversion.code.push(load);
        let value = conversion.convert(module, load, wanted)?;
        module.rewrite(id, Op::CopyObject, &[value.into()]);
    }
    before.append(&mut conversion.code);
    Some(())
}

struct Conversion {
    code: Vec<Id>,
    origin: Origin,
}

impl Conversion {
    /// `value` as a `ty`, if the two types differ in their decorations alone.
    fn convert(&mut self, module: &mut Module, value: Id, ty: Id) -> Option<Id> {
        let given = module.type_of(value);
        if given == ty {
            return Some(value);
        }
        let is_alike = module.op(given) == module.op(ty) && matches!(module.op(ty), Op::TypeStruct | Op::TypeArray);
        let count = module.part_count(ty).filter(|&count| is_alike && module.part_count(given) == Some(count))?;
        if self.code.len() + count as usize > MOST_PARTS {
            return None;
        }
        let mut parts: Vec<Operand> = Vec::new();
        for index in 0..count {
            let part = module.new_part_access(module.part_type(given, index)?, None, value, &[index], self.origin);
            self.code.push(part);
            parts.push(self.convert(module, part, module.part_type(ty, index)?)?.into());
        }
        Some(*self.code.push_mut(module.add(Op::CompositeConstruct, Some(ty), &parts, self.origin)))
    }
}
