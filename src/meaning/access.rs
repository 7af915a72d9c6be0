//! What an instruction reads and writes, and whether it must do so exactly as written.

use crate::base::{Id, Scratch};
use crate::ir::Module;
use crate::ir::views::{CopyMemory, Decorate, MemberDecorate};
use crate::listing::{Operand, Operands};
use crate::spec::{Effects, ImageOperands, MemoryAccess, Op, OpClass, Section, StorageClass};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub place: MemoryPlace,
    pub ordering: Ordering,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryPlace {
    Pointee(Id),
    Copy {
        target: Id,
        source: Id,
    },
    /// Of an image, or of a sampled image.
    Texels(Id),
    Anywhere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ordering {
    /// It may be removed, merged with another or moved, as far as the memory that it touches allows.
    Plain,
    /// It happens as written: it is volatile, coherent or atomic, or something is said of it that is not listed as plain.
    Ordered,
}

/// The memory whose decorations order every access to it.
#[derive(Debug, Default)]
pub struct Accesses {
    /// Whether the module has any such decoration, so that most modules look for none.
    is_any_ordered: bool,
    is_any_local_ordered: bool,
    /// The types with such a member at some depth.
    ordered_types: Scratch<()>,
}

impl Accesses {
    pub fn new(module: &Module) -> Self {
        let mut accesses = Self::default();
        for &id in module.section(Section::Annotations) {
            let (target, kind) = match (module.view(id), module.view(id)) {
                (Some(Decorate { target, kind }), _) | (_, Some(MemberDecorate { target, kind, .. })) => (target, kind),
                _ => continue,
            };
            if kind.row().orders_accesses {
                accesses.is_any_ordered = true;
                accesses.is_any_local_ordered |= module.op(target) == Op::DecorationGroup
                    || module.storage_class(target) == Some(StorageClass::Function);
            }
        }
        if accesses.is_any_ordered {
            let is_aggregate =
                |&&id: &&Id| matches!(module.op(id), Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray);
            for &ty in module.globals().iter().filter(is_aggregate) {
                if is_marked(module, ty) || module.operands(ty).ids().any(|part| accesses.ordered_types.contains(part))
                {
                    accesses.ordered_types.mark(ty);
                }
            }
        }
        accesses
    }

    /// The access that `id` makes, if it touches memory or texels.
    #[inline]
    pub fn of(&self, module: &Module, id: Id) -> Option<Access> {
        let (op, first) = (module.op(id), module.args(id).map(|[first]| first));
        let (place, is_plain) = match (op, first) {
            (Op::Load | Op::Store, Some(pointer)) => {
                (MemoryPlace::Pointee(pointer), self.is_plain(module, id, pointer))
            }
            (Op::CopyMemory, _) if let Some(CopyMemory { target, source }) = module.view(id) => {
                let is_ordered = self.is_ordered_memory(module, target) || self.is_ordered_memory(module, source);
                (MemoryPlace::Copy { target, source }, has_plain_masks(module, id) && !is_ordered)
            }
            (_, Some(image)) if op.class() == OpClass::Image && op.takes_image_operands() => {
                let mask = module.operands(id).words().next().map(ImageOperands).unwrap_or_default();
                (MemoryPlace::Texels(image), mask.is_plain() && !self.has_ordered_texels(module, image))
            }
            (_, Some(pointer)) if op.class() == OpClass::Atomic => (MemoryPlace::Pointee(pointer), false),
            _ if stated_effects(module, id).intersects(Effects::MEMORY) => (MemoryPlace::Anywhere, false),
            _ => return None,
        };
        Some(Access { place, ordering: if is_plain { Ordering::Plain } else { Ordering::Ordered } })
    }

    /// The pointer of `id`, if that is a plain load or store.
    #[inline]
    pub fn plain_pointer(&self, module: &Module, id: Id) -> Option<Id> {
        match (module.op(id), module.operands(id)) {
            (Op::Load | Op::Store, &[Operand::Id(pointer), ..]) => {
                self.is_plain(module, id, pointer).then_some(pointer)
            }
            _ => None,
        }
    }

    #[inline]
    fn is_plain(&self, module: &Module, load_or_store: Id, pointer: Id) -> bool {
        has_plain_masks(module, load_or_store) && !self.is_ordered_memory(module, pointer)
    }

    /// All that `id` does. An ordered access counts as reading and writing whatever others can see.
    #[inline]
    pub fn effects(&self, module: &Module, id: Id) -> Effects {
        let op = module.op(id);
        let is_by_opcode = !(op.is_ext_inst() || may_be_plain(op) || self.is_any_ordered && module.is_decorated(id));
        if is_by_opcode { op.effects() } else { self.effects_by_operands(module, id) }
    }

    fn effects_by_operands(&self, module: &Module, id: Id) -> Effects {
        let (op, stated) = (module.op(id), stated_effects(module, id));
        if self.is_any_ordered && is_marked(module, id) {
            return stated | Effects::OPAQUE;
        }
        let is_ordered = match op {
            Op::Load | Op::Store => self.plain_pointer(module, id).is_none(),
            _ => may_be_plain(op) && self.of(module, id).is_some_and(|access| access.ordering == Ordering::Ordered),
        };
        if is_ordered { stated | Effects::WORLD } else { stated }
    }

    /// Whether every access through `pointer` is ordered, or may have to be for all that is known of its origin.
    #[inline]
    pub fn is_ordered_memory(&self, module: &Module, pointer: Id) -> bool {
        // What is said of an image is said of its texels, and not of its handle.
        self.is_any_ordered
            && module.storage_class(pointer) != Some(StorageClass::UniformConstant)
            && self.may_be_marked(module, pointer)
    }

    fn may_be_marked(&self, module: &Module, pointer: Id) -> bool {
        let base = module.base_of(pointer);
        let is_traced = module.op(base).is_variable()
            || module.storage_class(base) == Some(StorageClass::Function) && !self.is_any_local_ordered;
        !is_traced
            || module.chain_of(pointer).any(|link| is_marked(module, link))
            || module.data_type(base).is_some_and(|ty| self.ordered_types.contains(ty))
    }

    fn has_ordered_texels(&self, module: &Module, mut image: Id) -> bool {
        if !self.is_any_ordered {
            return false;
        }
        loop {
            match (module.op(image), module.args(image)) {
                (Op::SampledImage | Op::Image | Op::CopyObject, Some([from])) => image = module.resolve(from),
                (Op::Load, Some([pointer])) if module.storage_class(pointer) == Some(StorageClass::UniformConstant) => {
                    return self.may_be_marked(module, pointer);
                }
                _ => return true,
            }
        }
    }
}

#[inline]
fn may_be_plain(op: Op) -> bool {
    matches!(op, Op::Load | Op::Store | Op::CopyMemory) || op.class() == OpClass::Image
}

/// What the opcode or the extended instruction does, whatever memory it is given.
#[inline]
fn stated_effects(module: &Module, id: Id) -> Effects {
    match module.ext_inst(id) {
        None => module.op(id).effects(),
        Some((import, number)) => match import.set {
            Some(set) => set.effects(number),
            None if import.is_non_semantic => Effects::OPAQUE,
            None => Effects::UNKNOWN,
        },
    }
}

#[inline]
fn is_marked(module: &Module, id: Id) -> bool {
    module.decorations(id).any(|found| found.kind.row().orders_accesses)
}

/// A copy may have a mask for each of its pointers.
#[inline]
fn has_plain_masks(module: &Module, id: Id) -> bool {
    let mut words = module.operands(id).words();
    while let Some(mask) = words.next().map(MemoryAccess) {
        if !mask.is_plain() {
            return false;
        }
        if mask.intersects(MemoryAccess::ALIGNED) {
            words.next();
        }
    }
    true
}
