//! Saying on each load and store, of memory or of texels, what its memory's decorations said.

use super::qualifiers::{Qualified, Qualifiers};
use crate::base::Id;
use crate::edit::Cursor;
use crate::ir::Module;
use crate::ir::views::{CopyMemory, ExtInst};
use crate::listing::Operand::{self, Word};
use crate::listing::Operands;
use crate::meaning::Meaning;
use crate::spec::{Effects, EnumKind, Glsl, ImageOperands, MemoryAccess, Op, OperandKind, Scope, StorageClass};

/// What an access must say.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Needs {
    /// Among which invocations it is coherent.
    scope: Option<Scope>,
    is_volatile: bool,
}

impl Needs {
    fn is_any(self) -> bool {
        self != Self::default()
    }
}

/// The bits of a memory or an image mask.
struct Bits {
    available: u32,
    visible: u32,
    non_private: u32,
    volatile: u32,
}

const POINTER_BITS: Bits = Bits {
    available: MemoryAccess::MAKE_POINTER_AVAILABLE.0,
    visible: MemoryAccess::MAKE_POINTER_VISIBLE.0,
    non_private: MemoryAccess::NON_PRIVATE_POINTER.0,
    volatile: MemoryAccess::VOLATILE.0,
};

const TEXEL_BITS: Bits = Bits {
    available: ImageOperands::MAKE_TEXEL_AVAILABLE.0,
    visible: ImageOperands::MAKE_TEXEL_VISIBLE.0,
    non_private: ImageOperands::NON_PRIVATE_TEXEL.0,
    volatile: ImageOperands::VOLATILE_TEXEL.0,
};

pub struct Upgrade<'a> {
    pub qualified: &'a Qualified,
    pub meaning: &'a Meaning,
    /// The variables that the function must declare.
    pub locals: Vec<Id>,
}

impl Upgrade<'_> {
    /// Writes `id`, or what replaces it.
    pub fn access(&mut self, at: &mut Cursor, id: Id) -> Result<(), &'static str> {
        let module = &*at.module;
        let needs = |arg| self.needs(module, arg);
        let Some(accessed) = module.operands(id).ids().find(|&arg| needs(arg).is_any()) else {
            at.code.push(id);
            return Ok(());
        };
        let (op, first) = (module.op(id), module.args(id).map_or_else(Needs::default, |[first]| needs(first)));
        let mask = |kind| op.operand_kinds().position(|found| found == OperandKind::Enum(kind));
        match (op, mask(EnumKind::MemoryAccess), mask(EnumKind::ImageOperands)) {
            (Op::CopyMemory, ..) => return self.copy(at, id),
            (Op::ExtInst, ..) if matches!(module.glsl_op(id), Some(Glsl::Modf | Glsl::Frexp)) => {
                return self.second_result(at, id, accessed);
            }
            (Op::CopyMemorySized | Op::TensorReadARM | Op::TensorWriteARM, ..) => return Err(UNQUALIFIABLE),
            (Op::ImageRead | Op::ImageSparseRead | Op::ImageWrite, _, Some(position)) => {
                // No operand of a later bit can be there.
                qualify(at.module, id, position, &TEXEL_BITS, first, |_, parameters| parameters.len())?;
            }
            (_, Some(position), _) => qualify_pointer(at.module, id, position, first)?,
            _ if self.shares_memory(module, id, accessed) => return Err(UNQUALIFIABLE),
            _ => {}
        }
        at.code.push(id);
        Ok(())
    }

    /// Whether `id` itself reads or writes what others may see through `pointer`.
    fn shares_memory(&self, module: &Module, id: Id, pointer: Id) -> bool {
        module.op(id) != Op::FunctionCall
            && module.storage_class(pointer).is_some()
            && self.needs(module, pointer).scope.is_some()
            && !module.is_non_semantic(id)
            && module.op(id).effects().intersects(Effects::MEMORY)
            && self.meaning.effects(module, id).intersects(Effects::MEMORY)
    }

    /// Of an access through a pointer, or to the texels of an image.
    fn needs(&self, module: &Module, value: Id) -> Needs {
        use StorageClass::*;
        let qualifiers = self.qualified.of(module, value);
        let scope = match module.storage_class(value) {
            // What is said of an image is said of its texels, and not of its handle.
            Some(UniformConstant) => return Needs::default(),
            Some(Workgroup) => Some(Scope::Workgroup),
            None | Some(Uniform | StorageBuffer | PhysicalStorageBuffer | Image) => {
                qualifiers.contains(Qualifiers::COHERENT).then_some(Scope::QueueFamily)
            }
            Some(_) => None,
        };
        Needs { scope, is_volatile: qualifiers.contains(Qualifiers::VOLATILE) }
    }

    /// Before version 1.4 a copy has one mask for both its pointers, so it becomes a load and a store.
    fn copy(&self, at: &mut Cursor, id: Id) -> Result<(), &'static str> {
        let CopyMemory { target, source } = at.module.view(id).ok_or(UNQUALIFIABLE)?;
        let ty = at.module.pointee(source).or(at.module.pointee(target)).ok_or(UNQUALIFIABLE)?;
        let masks = at.module.rest::<CopyMemory>(id).to_vec();
        let first_len = masks.words().next().map_or(0, |mask| 1 + alignment_len(mask));
        let (of_target, of_source) = match masks.split_at(first_len) {
            (both, []) => (both, both),
            apart => apart,
        };
        let load = at.add_operands(Op::Load, ty, &[&[source.into()], of_source].concat());
        at.module.rewrite(id, Op::Store, &[&[target.into(), load.into()], of_target].concat());
        at.code.push(id);
        let [from, to] = [source, target].map(|pointer| self.needs(at.module, pointer));
        qualify_pointer(at.module, load, 1, from).and_then(|()| qualify_pointer(at.module, id, 2, to))
    }

    /// `Modf` and `Frexp` have no mask, so they write to a local, which is copied to `pointer`.
    fn second_result(&mut self, at: &mut Cursor, id: Id, pointer: Id) -> Result<(), &'static str> {
        let ty = at.module.pointee(pointer).ok_or(UNQUALIFIABLE)?;
        let local = *self.locals.push_mut(at.module.new_local(ty, None));
        let number = at.module.rest::<ExtInst>(id)[0];
        at.module.set_rest::<ExtInst>(id, &[number, local.into()]);
        at.code.push(id);
        let value = at.add(Op::Load, ty, &[local]);
        let store = *at.code.push_mut(at.module.new_store(pointer, value, at.origin));
        if at.module.storage_class(pointer) == Some(StorageClass::PhysicalStorageBuffer) {
            let bytes = at.module.shape(ty).map_or(1, |shape| shape.scalar.width() / 8);
            at.module.set_operands(store, &[pointer.into(), value.into(), Word(MemoryAccess::ALIGNED.0), Word(bytes)]);
        }
        let needs = self.needs(at.module, pointer);
        qualify_pointer(at.module, store, 2, needs)
    }
}

const UNQUALIFIABLE: &str = "it cannot say that its access is coherent or volatile";

/// How many operands follow a memory mask to state an alignment.
fn alignment_len(mask: u32) -> usize {
    usize::from(MemoryAccess(mask).intersects(MemoryAccess::ALIGNED))
}

fn qualify_pointer(module: &mut Module, id: Id, position: usize, needs: Needs) -> Result<(), &'static str> {
    qualify(module, id, position, &POINTER_BITS, needs, |mask, _| alignment_len(mask))
}

/// Adds `needs` to the mask at `position`. Given the mask and what follows it, `place` says where a scope goes in that.
fn qualify(
    module: &mut Module,
    id: Id,
    position: usize,
    bits: &Bits,
    needs: Needs,
    place: impl Fn(u32, &[Operand]) -> usize,
) -> Result<(), &'static str> {
    if !needs.is_any() {
        return Ok(());
    }
    let (head, tail) = module.operands(id).split_at_checked(position).ok_or(UNQUALIFIABLE)?;
    let (head, mut mask) = (head.to_vec(), tail.words().next().unwrap_or_default());
    let mut parameters = tail.get(1..).unwrap_or_default().to_vec();
    if let Some(scope) = needs.scope {
        parameters.insert(place(mask, &parameters), module.uint_constant(scope.word()).into());
        mask |= bits.non_private | if module.result_type(id).is_some() { bits.visible } else { bits.available };
    }
    if needs.is_volatile {
        mask |= bits.volatile;
    }
    module.set_operands(id, &[head, vec![Word(mask)], parameters].concat());
    Ok(())
}
