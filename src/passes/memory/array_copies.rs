//! Reading the original in place of a local copy.

use rustc_hash::{FxHashMap, FxHashSet};

use super::locals::{Locals, Path};
use crate::analysis::{Cfg, Dominators};
use crate::base::Id;
use crate::edit::{Bypassed, descriptions, index_constants, load_through_chain, rewrite_bodies};
use crate::ir::views::{Extract, Load, Store};
use crate::ir::{BlockRef, Function, Module};
use crate::listing::{Operand, Operands};
use crate::meaning::{Meaning, Motion};
use crate::spec::{Op, StorageClass};

/// Removes each local variable that only ever holds a copy of read-only memory, which is read instead.
pub fn copy_propagate_arrays(module: &mut Module, meaning: &Meaning) -> bool {
    if !module.functions.iter().any(|function| may_copy(module, function)) {
        return false;
    }
    let mut bypassed = Bypassed::default();
    module.edit_functions(|module, function| {
        if !may_copy(module, function) {
            return false;
        }
        let (locals, dominators) =
            (Locals::of(module, meaning, function), Dominators::new(&Cfg::new(module, function)));
        let (mut originals, mut sources) = (Originals::default(), FxHashMap::default());
        let (mut copies, mut chains) = (FxHashSet::default(), FxHashMap::default());
        // In the order of the code, so that the copy of a copy is found too.
        for id in function.body() {
            if let Some(Store { pointer, value }) = module.view(id)
                && let Some(original) = originals.of(value)
                && let Some(loads) = redirected_loads(module, &locals, &dominators, id, original)
            {
                sources.extend(loads);
                copies.insert(pointer);
                bypassed.add(id);
            } else if let Some(path) = sources.remove(&id) {
                let indexes = index_constants(module, &path.indexes);
                chains.extend(load_through_chain(module, id, path.base, &indexes).map(|chain| (id, chain)));
            }
            originals.note(module, meaning, id);
        }
        rewrite_bodies(module, function, |_, id, before| before.extend(chains.get(&id)));
        let is_gone = |id| locals.paths.get(&id).is_some_and(|path| copies.contains(&path.base));
        descriptions::forget_locals(module, function, is_gone);
        locals.bypass(&mut bypassed, |variable| copies.contains(&variable));
        bypassed.sweep(module, function)
    })
}

/// A quick test, as the recipes run this on every shader: whether a computed value is stored to a whole local.
fn may_copy(module: &Module, function: &Function) -> bool {
    let is_local = |id| module.op(id) == Op::Variable && module.storage_class(id) == Some(StorageClass::Function);
    let copies = |Store { pointer, value }| is_local(pointer) && !module.op(value).is_constant();
    function.variables(module).next().is_some() && function.body().filter_map(|id| module.view(id)).any(copies)
}

/// If `store` is the only write of a variable and precedes all its loads: where each can load from instead.
fn redirected_loads(
    module: &Module,
    locals: &Locals,
    dominators: &Dominators,
    store: Id,
    original: &Path,
) -> Option<Vec<(Id, Path)>> {
    let (&(store_block, first), loads) = locals.accesses.get(&module.view::<Store>(store)?.pointer)?.split_first()?;
    if first != store {
        return None;
    }
    let redirect = |&(block, load): &(BlockRef, Id)| {
        let path = original.join(&locals.path(module, load).indexes)?;
        // The original may have a layout that makes its aggregates other types.
        let fits = module.op(load) == Op::Load && path.pointee(module) == module.result_type(load);
        let is_constant = |index| module.op(index).is_constant();
        let can_index =
            !module.storage_class(path.base)?.row().needs_uniform_indexes || path.indexes.ids().all(is_constant);
        (fits && can_index && dominators.dominates(store_block, block)).then_some((load, path))
    };
    loads.iter().map(redirect).collect()
}

/// For each value that is a copy of read-only memory, where that is. The types may differ in layout.
#[derive(Default)]
struct Originals(FxHashMap<Id, Path>);

impl Originals {
    fn of(&self, value: Id) -> Option<&Path> {
        self.0.get(&value)
    }

    fn note(&mut self, module: &Module, meaning: &Meaning, id: Id) {
        let first = || self.of(module.operands(id).ids().next()?);
        let original = match module.op(id) {
            _ if !module.is_transparent(id) => None,
            Op::Load if meaning.may_move(module, id, Motion::Reindex) => {
                module.view(id).map(|Load { pointer }| Path::to(pointer))
            }
            Op::CopyObject | Op::CopyLogical => first().cloned(),
            Op::CompositeExtract => first().and_then(|whole| whole.join(module.rest::<Extract>(id))),
            Op::CompositeConstruct => first().and_then(|part| self.reassembled(module, id, part)),
            _ => None,
        };
        self.0.extend(original.map(|path| (id, path)));
    }

    /// The whole that `construct` puts together again, part for part.
    fn reassembled(&self, module: &Module, construct: Id, first: &Path) -> Option<Path> {
        let whole = Path { base: first.base, indexes: first.indexes.split_last()?.1.to_vec() };
        let (ty, original_type) = (module.type_of(construct), whole.pointee(module)?);
        let is_alike = module.op(ty) == module.op(original_type)
            && module.part_count(original_type) == Some(module.operands(construct).len() as u32);
        let is_in_place = |(part, index)| self.of(part) == whole.join(&[Operand::Word(index)]).as_ref();
        (is_alike && module.operands(construct).ids().zip(0..).all(is_in_place)).then_some(whole)
    }
}
