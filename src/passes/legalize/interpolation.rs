//! HLSL interpolates a value or a local copy, and SPIR-V the input that it came from.

use crate::base::Id;
use crate::edit::{index_constants, rewrite_bodies};
use crate::ir::views::{CopyObject, Extract, Interpolate, Load, Select, Store};
use crate::ir::{Function, Module};
use crate::listing::Operand;
use crate::spec::{Op, StorageClass};

/// How many instructions one interpolant is followed through.
const MOST_STEPS: u32 = 256;

pub(super) fn trace_interpolants(module: &mut Module, function: &mut Function) -> bool {
    let (mut changed, mut holders) = (false, Vec::new());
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
        let mut tracer = Tracer { model: id, code: Vec::new(), steps: 0 };
        if let Some(result) = tracer.interpolated(module, value) {
            module.rewrite(id, Op::CopyObject, &[result.into()]);
            before.append(&mut tracer.code);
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

struct Tracer {
    /// The interpolation, which says how and where.
    model: Id,
    code: Vec<Id>,
    steps: u32,
}

impl Tracer {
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
