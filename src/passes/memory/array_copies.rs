//! Reading the original in place of a local copy.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::locals::{Locals, Path};
use super::originals::Originals;
use crate::analysis::{Bounds, Cfg, Dominators, Ranges};
use crate::base::Id;
use crate::edit::{Bypassed, descriptions, index_constants, load_through_chain, rewrite_bodies};
use crate::ir::views::{Load, Store};
use crate::ir::{BlockRef, Function, Module};
use crate::listing::Operands;
use crate::meaning::Meaning;
use crate::spec::{Effects, Op, OpClass, StorageClass};

/// Removes each local variable that only ever holds a copy of memory that does not change meanwhile, which is read
/// instead.
pub fn copy_propagate_arrays(module: &mut Module, meaning: &Meaning) -> bool {
    let mut bypassed = Bypassed::default();
    module.edit_functions(|module, function| {
        if !may_copy(module, function) {
            return false;
        }
        let locals = Locals::of(module, meaning, function);
        let last_store = |accesses: &Vec<(BlockRef, Id)>| {
            accesses.iter().map(|access| access.1).rfind(|&id| module.op(id) == Op::Store)
        };
        let last_stores: FxHashMap<Id, Id> = locals
            .accesses
            .iter()
            .filter_map(|(&variable, accesses)| Some((last_store(accesses)?, variable)))
            .collect();
        let (mut originals, mut sources, flow) = (Originals::default(), FxHashMap::default(), OnceCell::new());
        let (mut copies, mut chains) = (FxHashSet::default(), FxHashMap::default());
        // In the order of the code, so that the copy of a copy is found too.
        for id in function.body() {
            let search = Search { module, meaning, function, locals: &locals, originals: &originals, flow: &flow };
            if let Some(&variable) = last_stores.get(&id)
                && let Some(loads) = search.redirected_loads(variable)
            {
                sources.extend(loads);
                copies.insert(variable);
                let stores = locals.accesses[&variable].iter().filter(|access| module.op(access.1) == Op::Store);
                stores.for_each(|&(_, store)| bypassed.add(store));
            } else if let Some(path) = sources.remove(&id) {
                let indexes = index_constants(module, &path.indexes);
                chains.extend(load_through_chain(module, id, path.base, &indexes).map(|chain| (id, chain)));
            }
            originals.note(module, meaning, id);
        }
        if copies.is_empty() {
            return false;
        }
        rewrite_bodies(module, function, |_, id, before| before.extend(chains.get(&id)));
        let is_gone = |id| locals.paths.get(&id).is_some_and(|path| copies.contains(&path.base));
        descriptions::forget_locals(module, function, is_gone);
        locals.bypass(&mut bypassed, |variable| copies.contains(&variable));
        bypassed.sweep(module, function)
    })
}

/// A quick test, as the recipes run this on every shader: whether a local gets what was loaded from elsewhere.
fn may_copy(module: &Module, function: &Function) -> bool {
    let is_local = |pointer| module.storage_class(pointer) == Some(StorageClass::Function);
    let is_moved = |value| match module.view(value) {
        Some(Load { pointer }) => !is_local(pointer) || module.op(pointer) == Op::Variable,
        None => module.op(value).class() == OpClass::Composite,
    };
    function.variables(module).next().is_some()
        && function
            .body()
            .filter_map(|id| module.view(id))
            .any(|Store { pointer, value }| is_local(pointer) && is_moved(value))
}

/// What is asked only of a function that has a copy.
struct Flow {
    cfg: Cfg,
    dominators: Dominators,
    /// For each load, its block and how many instructions before it may write to a buffer.
    moments: FxHashMap<Id, (BlockRef, usize)>,
    writes_buffers: bool,
}

impl Flow {
    fn new(module: &Module, meaning: &Meaning, function: &Function) -> Self {
        let (mut moments, mut writes) = (FxHashMap::default(), 0);
        let is_no_buffer = |pointer| {
            module.storage_class(pointer).is_some_and(|class| class.row().is_internal || class == StorageClass::Output)
        };
        for (at, block) in function.blocks.iter() {
            for &id in &block.body {
                if meaning.effects(module, id).intersects(Effects::WRITES) {
                    writes += usize::from(!meaning.accesses.plain_pointer(module, id).is_some_and(is_no_buffer));
                } else if module.op(id) == Op::Load {
                    moments.insert(id, (at, writes));
                }
            }
        }
        let cfg = Cfg::new(module, function);
        Self { dominators: Dominators::new(&cfg), cfg, moments, writes_buffers: writes > 0 }
    }
}

struct Search<'a> {
    module: &'a Module,
    meaning: &'a Meaning,
    function: &'a Function,
    locals: &'a Locals,
    originals: &'a Originals,
    flow: &'a OnceCell<Flow>,
}

impl Search<'_> {
    fn flow(&self) -> &Flow {
        self.flow.get_or_init(|| Flow::new(self.module, self.meaning, self.function))
    }

    /// If the stores to `variable` all come first, and copy parts of one original to the same places: where each load
    /// can load from instead. A part that no store copied was undefined.
    fn redirected_loads(&self, variable: Id) -> Option<Vec<(Id, Path)>> {
        let (module, accesses) = (self.module, &self.locals.accesses[&variable]);
        let (stores, loads) =
            accesses.split_at(accesses.iter().take_while(|access| module.op(access.1) == Op::Store).count());
        let original_of = |&(_, store): &(BlockRef, Id)| self.originals.of(module.view::<Store>(store)?.value);
        let &(store_block, first) = stores.first()?;
        let original = match stores {
            [only] if self.locals.path(module, first).indexes.is_empty() => original_of(only)?.path.clone(),
            _ => self.copied_by_parts(variable, stores)?,
        };
        let since: Vec<Id> = stores.iter().filter_map(|store| original_of(store)?.unstable_since).collect();
        let flow = self.flow();
        let moment = since.first().map(|load| flow.moments.get(load));
        let is_unchanged = |load: &Id| {
            !flow.writes_buffers || moment.is_none_or(|moment| moment.is_some() && flow.moments.get(load) == moment)
        };
        let after = self.sure_to_reach(store_block);
        let redirect = |&(block, load): &(BlockRef, Id)| {
            let path = original.join(&self.locals.path(module, load).indexes)?;
            // The original may have a layout that makes its aggregates other types.
            let fits = module.op(load) == Op::Load && path.pointee(module) == module.result_type(load);
            let is_constant = |index| module.op(index).is_constant();
            let can_index =
                !module.storage_class(path.base)?.row().needs_uniform_indexes || path.indexes.ids().all(is_constant);
            // Only then is its descriptor known to be bound.
            let was_read = flow.dominators.dominates(store_block, block)
                || original.indexes.ids().all(is_constant)
                    && module.op(original.base) == Op::Variable
                    && after.is_some_and(|header| header != block && flow.dominators.dominates(header, block));
            (fits && can_index && was_read && is_unchanged(&load)).then_some((load, path))
        };
        since.iter().all(is_unchanged).then(|| loads.iter().map(redirect).collect())?
    }

    /// The whole that `stores` each copy a part of to the same part of `variable`.
    fn copied_by_parts(&self, variable: Id, stores: &[(BlockRef, Id)]) -> Option<Path> {
        let module = self.module;
        let whole_of = |&(_, store): &(BlockRef, Id)| {
            let mut source = self.originals.of(module.view::<Store>(store)?.value)?.path.expanded(module)?;
            let target = self.locals.path(module, store).expanded(module)?.indexes;
            let part = source.indexes.split_off(source.indexes.len().checked_sub(target.len())?);
            (part == target).then_some(source)
        };
        let whole = whole_of(stores.first()?)?;
        // An index that is computed is the same for stores that run together.
        let is_one_whole = module.op(whole.base) == Op::Variable
            && stores.iter().all(|store| whole_of(store).as_ref() == Some(&whole))
            && (whole.indexes.ids().next().is_none()
                || stores.iter().all(|store| {
                    store.0 == stores[0].0 && self.locals.path(module, store.1).literals(module).is_some()
                }));
        (is_one_whole
            && module.initializer(variable).is_none()
            && has_same_parts(module, module.pointee(variable)?, whole.pointee(module)?))
        .then_some(whole)
    }

    /// The loop header whose first trip goes straight to the block `at`.
    fn sure_to_reach(&self, at: BlockRef) -> Option<BlockRef> {
        let (module, Flow { cfg, dominators, .. }) = (self.module, self.flow());
        let &[header] = &cfg.predecessors[at] else { return None };
        let block = &self.function.blocks[header];
        let entering = |value| {
            let mut entries = module
                .incoming(*block.phis.iter().find(|&&phi| phi == value)?)
                .filter(|&(_, parent)| !dominators.dominates(header, cfg.block(parent)));
            let (first, None) = (entries.next()?.0, entries.next()) else { return None };
            module.scalar_bits(first).map(Bounds::exactly)
        };
        let outcome = Ranges::new(module, self.meaning, entering).of(module.selector(block.terminator)?)?.single()?;
        (module.target_for(block.terminator, outcome) == self.function.blocks[at].label).then_some(header)
    }
}

/// Whether every path into the type `a` is one into `b` too.
fn has_same_parts(module: &Module, a: Id, b: Id) -> bool {
    let (mut pending, mut seen) = (vec![(a, b)], FxHashSet::default());
    while let Some((a, b)) = pending.pop() {
        if a != b && seen.insert((a, b)) {
            let is_alike = module.op(a) == module.op(b) && module.part_count(a) == module.part_count(b);
            let Some(count) = module.part_count(a).filter(|_| is_alike) else { return false };
            let distinct = if module.op(a) == Op::TypeStruct { count } else { 1 };
            pending
                .extend((0..distinct).filter_map(|index| module.part_type(a, index).zip(module.part_type(b, index))));
        }
    }
    true
}
