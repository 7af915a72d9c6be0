//! HLSL interpolates a value or a local copy, and SPIR-V the input that it came from.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{Diagnostic, Id};
use crate::edit::{index_constants, rewrite_bodies};
use crate::ir::views::{AccessChain, CopyObject, Extract, Interpolate, Load, Select, Store};
use crate::ir::{BlockRef, Function, Module};
use crate::listing::{Operand, Operands};
use crate::spec::{Op, StorageClass};

/// How many instructions one interpolant is followed through.
const MOST_STEPS: u32 = 256;

/// Traces each interpolant without the help of the engines, so through values but not through variables.
pub fn fix_interpolants(module: &mut Module) -> Result<bool, Diagnostic> {
    let changed = module.edit_functions(trace_interpolants);
    match module.functions.iter().flat_map(Function::body).find(|&id| has_untraced_interpolant(module, id)) {
        Some(id) => Err(Diagnostic::error("what is interpolated here cannot be traced to an input")
            .at(module.place(id))
            .with_help("--legalize-hlsl also follows it through variables and calls")),
        None => Ok(changed),
    }
}

pub(super) fn has_untraced_interpolant(module: &Module, id: Id) -> bool {
    module
        .view(id)
        .is_some_and(|Interpolate { interpolant, .. }| module.storage_class(interpolant) != Some(StorageClass::Input))
}

pub(super) fn trace_interpolants(module: &mut Module, function: &mut Function) -> bool {
    if function.body().all(|id| module.view::<Interpolate>(id).is_none()) {
        return false;
    }
    let (tables, mut changed, mut holders) = (find_tables(module, function), false, Vec::new());
    rewrite_bodies(module, function, |module, id, before| {
        let Some(Interpolate { interpolant, .. }) = module.view(id) else { return };
        let (ty, origin) = (module.type_of(id), module.origin(id).helper());
        let last = before.iter().rfind(|&&id| !module.is_debug(id)).and_then(|&last| module.view::<Store>(last));
        let held = last.filter(|store| store.pointer == interpolant).map(|store| store.value);
        let value = match module.storage_class(interpolant) {
            None => interpolant,
            Some(StorageClass::Function | StorageClass::Private) => {
                held.unwrap_or_else(|| *before.push_mut(module.new_load(ty, interpolant, origin)))
            }
            Some(_) => return,
        };
        let mut tracer = Tracer { model: id, tables: &tables, code: Vec::new(), variables: Vec::new(), steps: 0 };
        if let Some(result) = tracer.interpolated(module, value) {
            module.rewrite(id, Op::CopyObject, &[result.into()]);
            before.append(&mut tracer.code);
            holders.append(&mut tracer.variables);
            changed = true;
        } else if held.is_none() || !module.is_pinned(interpolant) {
            // It waits in a variable of its own, which stays while the engines dissolve those that it came through.
            let holder = *holders.push_mut(module.new_local(ty, None));
            module.pin(holder);
            before.push(module.new_store(holder, value, origin));
            module.update(id, |interpolate: &mut Interpolate| interpolate.interpolant = holder);
            changed = true;
        }
    });
    function.declare_locals(module, holders);
    changed
}

/// The local variables that the entry block fills before anything reads them, each with its stores.
fn find_tables(module: &Module, function: &Function) -> FxHashMap<Id, Vec<Store>> {
    let mut tables: FxHashMap<_, _> = function.variables(module).map(|variable| (variable, Vec::new())).collect();
    tables.retain(|&variable, _| module.initializer(variable).is_none());
    let mut read = FxHashSet::default();
    for (at, block) in function.blocks.iter() {
        for id in block.insts().filter(|&id| !module.is_debug(id) && !module.op(id).is_access_chain()) {
            for base in module.operands(id).ids().map(|arg| module.base_of(arg)) {
                match module.view::<Store>(id) {
                    Some(store)
                        if at == BlockRef::entry()
                            && !read.contains(&base)
                            && module.base_of(store.pointer) == base =>
                    {
                        tables.entry(base).and_modify(|stores| stores.push(store));
                    }
                    _ if module.op(id) == Op::Load => _ = read.insert(base),
                    _ => _ = tables.remove(&base),
                }
            }
        }
    }
    tables
}

struct Tracer<'a> {
    /// The interpolation, which says how and where.
    model: Id,
    tables: &'a FxHashMap<Id, Vec<Store>>,
    code: Vec<Id>,
    variables: Vec<Id>,
    steps: u32,
}

impl Tracer<'_> {
    /// What `value` would be if the inputs that it is made of were interpolated. Moving components about commutes
    /// with interpolating them.
    fn interpolated(&mut self, module: &mut Module, value: Id) -> Option<Id> {
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return None;
        }
        if module.op(value).is_constant() || module.op(value) == Op::Undef {
            return Some(value);
        }
        if let Some((base, path)) = input_of(module, value) {
            return Some(self.interpolate(module, module.type_of(value), base, &path));
        }
        if let Some(Load { pointer }) = module.view(value).filter(|load: &Load| !module.has_constant_path(load.pointer))
        {
            let pointer = self.interpolated_table(module, pointer)?;
            return Some(*self.code.push_mut(module.new_load(
                module.type_of(value),
                pointer,
                module.origin(self.model).helper(),
            )));
        }
        let is_rearranged = matches!(
            module.op(value),
            Op::CompositeInsert
                | Op::CompositeExtract
                | Op::CompositeConstruct
                | Op::VectorShuffle
                | Op::CopyObject
                | Op::Select
        );
        if !is_rearranged {
            return None;
        }
        let condition = module.view(value).map(|Select { condition, .. }| condition);
        let mut operands = module.operands(value).to_vec();
        for operand in &mut operands {
            if let Some(part) = operand.id().filter(|&part| Some(part) != condition) {
                *operand = self.interpolated(module, part)?.into();
            }
        }
        let origin = module.origin(self.model).helper();
        Some(*self.code.push_mut(module.add(module.op(value), module.result_type(value), &operands, origin)))
    }

    /// The like of `pointer`, which leads into a table of inputs, in a new table of their interpolations.
    fn interpolated_table(&mut self, module: &mut Module, pointer: Id) -> Option<Id> {
        let table = module.base_of(pointer);
        let stores = self.tables.get(&table)?;
        let copy = *self.variables.push_mut(module.new_local(module.pointee(table)?, None));
        for store in stores {
            let (value, pointer) = (self.interpolated(module, store.value)?, self.rebase(module, store.pointer, copy));
            self.code.push(module.new_store(pointer, value, module.origin(self.model).helper()));
        }
        Some(self.rebase(module, pointer, copy))
    }

    fn rebase(&mut self, module: &mut Module, pointer: Id, variable: Id) -> Id {
        let links: Vec<Id> = module.chain_of(pointer).collect();
        links.into_iter().rev().skip(1).fold(variable, |base, link| {
            let copy = module.recompute(link);
            module.update(copy, |chain: &mut AccessChain| chain.base = base);
            *self.code.push_mut(copy)
        })
    }

    fn interpolate(&mut self, module: &mut Module, ty: Id, mut pointer: Id, path: &[Operand]) -> Id {
        if !path.is_empty() {
            let indexes = index_constants(module, path);
            pointer = *self.code.push_mut(module.new_chain(ty, pointer, &indexes, module.origin(self.model).helper()));
        }
        let result = module.duplicate(self.model);
        module.set_type(result, ty);
        module.update(result, |interpolate: &mut Interpolate| interpolate.interpolant = pointer);
        *self.code.push_mut(result)
    }
}

/// The pointer to an input and the path below it that `value`, a number or a vector, was read from. A component of a loaded
/// vector has none: not every translator can interpolate one alone.
fn input_of(module: &Module, mut value: Id) -> Option<(Id, Vec<Operand>)> {
    module.value_lanes(value)?;
    let mut path = Vec::new();
    loop {
        value = match (module.view(value), module.view(value)) {
            (Some(CopyObject { value }), _) => value,
            (_, Some(Extract { composite })) if module.value_lanes(composite).is_none() => {
                path.splice(..0, module.rest::<Extract>(value).iter().copied());
                composite
            }
            _ => break,
        };
    }
    let Load { pointer } = module.view(value)?;
    (module.storage_class(pointer) == Some(StorageClass::Input)).then_some((pointer, path))
}
