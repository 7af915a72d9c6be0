//! What a pointer points into, and who else can read or write that.

use crate::base::{Id, Scratch, limits};
use crate::ir::{Function, Module, Type};
use crate::listing::Operands;
use crate::spec::{BuiltIn, Decoration, Effects, Op, StorageClass};

/// How the memory behind a pointer can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// It does not change while the shader runs.
    ReadOnly,
    /// A local variable that only this function's own loads and stores reach.
    Local(Id),
    /// A variable that overlaps no other, but that calls, barriers and unknown pointers may reach.
    Exposed(Id),
    /// It may overlap anything but a [`Region::Local`].
    Unknown,
    /// Every access must happen as written. It may overlap like [`Region::Unknown`].
    Volatile,
}

#[derive(Debug)]
pub struct Memory {
    variables: Scratch<Region>,
    /// The types that have a `Volatile` or `Coherent` member at some depth.
    volatile_types: Scratch<()>,
    /// Whether a pointer of unknown origin may point to volatile memory.
    has_volatile: bool,
    /// Stands for all storage buffers that are not `Restrict`: applications do bind one buffer twice.
    any_buffer: Option<Id>,
}

impl Memory {
    pub fn new(module: &Module) -> Self {
        let mut memory = Self {
            variables: Scratch::default(),
            volatile_types: Scratch::default(),
            has_volatile: false,
            any_buffer: None,
        };
        for &id in module.globals() {
            match module.op(id) {
                Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray => {
                    let mut parts = module.operands(id).ids();
                    if is_marked_volatile(module, id) || parts.any(|part| memory.volatile_types.contains(part)) {
                        memory.volatile_types.mark(id);
                        memory.has_volatile = true;
                    }
                }
                op if op.is_variable() => {
                    let region = memory.classify_global(module, id);
                    memory.has_volatile |= region == Region::Volatile;
                    memory.variables.insert(id, region);
                }
                _ => {}
            }
        }
        memory
    }

    fn classify_global(&mut self, module: &Module, variable: Id) -> Region {
        use StorageClass::{Input, PushConstant, StorageBuffer, Uniform, UniformConstant, Workgroup};
        let Type::Pointer { class, pointee } = module.value_type(variable) else { return Region::Unknown };
        // On an image, `Coherent` and `Volatile` speak of the texels and not of the handle.
        if class == UniformConstant {
            self.has_volatile |= module.has_decoration(variable, Decoration::Volatile);
            return Region::ReadOnly;
        }
        if self.is_volatile_variable(module, variable) || changes_by_itself(module, variable) {
            return Region::Volatile;
        }
        let Some(block) = pointee.map(|ty| module.innermost_element(ty)) else { return Region::Unknown };
        match class {
            Input | PushConstant => Region::ReadOnly,
            Uniform if !module.has_decoration(block, Decoration::BufferBlock) => Region::ReadOnly,
            Workgroup if module.has_decoration(block, Decoration::Block) => Region::Unknown,
            _ if module.has_decoration(variable, Decoration::Aliased) => Region::Unknown,
            Uniform | StorageBuffer if !module.has_decoration(variable, Decoration::Restrict) => {
                Region::Exposed(*self.any_buffer.get_or_insert(variable))
            }
            _ => Region::Exposed(variable),
        }
    }

    pub fn is_volatile_variable(&self, module: &Module, variable: Id) -> bool {
        is_marked_volatile(module, variable)
            || module.pointee(variable).is_some_and(|ty| self.volatile_types.contains(ty))
    }

    /// Finds out which variables of `function` escape. Until then they count as [`Region::Unknown`].
    pub fn enter(&mut self, module: &Module, function: &Function) {
        let mut has_locals = false;
        // Accesses to an untyped variable may differ in size, so it stays unknown.
        for variable in function.variables(module).filter(|&id| module.pointee(id).is_some()) {
            let is_volatile = self.is_volatile_variable(module, variable);
            self.variables.insert(variable, if is_volatile { Region::Volatile } else { Region::Local(variable) });
            self.has_volatile |= is_volatile;
            has_locals = true;
        }
        if !has_locals {
            return;
        }
        for id in function.blocks.values().flat_map(|block| block.insts()).filter(|&id| !module.is_debug(id)) {
            let is_plain = matches!(module.op(id), Op::Load | Op::Store) && !module.is_ordered_access(id);
            let is_access = is_plain || module.op(id).is_access_chain();
            for arg in module.operands(id).ids().skip(is_access.into()) {
                if module.storage_class(arg) == Some(StorageClass::Function)
                    && let Region::Local(variable) = self.region(module, arg)
                {
                    self.variables.insert(variable, Region::Exposed(variable));
                }
            }
        }
    }

    /// Whether `id` must run even if nothing uses its result.
    #[inline]
    pub fn has_side_effect(&self, module: &Module, id: Id) -> bool {
        module.effects(id).intersects(Effects::WRITES)
            || match module.op(id) {
                Op::Load => self.region(module, module.arg(id, 0)) == Region::Volatile,
                Op::ImageRead | Op::ImageSparseRead => self.has_volatile,
                _ => false,
            }
    }

    #[inline]
    pub fn region(&self, module: &Module, pointer: Id) -> Region {
        let base = module.base_of(pointer);
        self.variables.get(base).unwrap_or_else(|| {
            let may_be_volatile = self.has_volatile && module.storage_class(base) != Some(StorageClass::Function);
            if may_be_volatile || self.is_volatile_variable(module, base) { Region::Volatile } else { Region::Unknown }
        })
    }
}

fn is_marked_volatile(module: &Module, id: Id) -> bool {
    module.decorations(id).any(|found| matches!(found.kind, Decoration::Volatile | Decoration::Coherent))
}

/// Demoting the invocation or reporting an intersection changes these inputs.
fn changes_by_itself(module: &Module, variable: Id) -> bool {
    let built_in = module.decoration_word(variable, Decoration::BuiltIn).and_then(BuiltIn::from_word);
    matches!(built_in, Some(BuiltIn::HelperInvocation | BuiltIn::RayTmaxKHR))
}

impl Module {
    /// The pointer that the access chains leading to `pointer` start from.
    #[inline]
    pub fn base_of(&self, mut pointer: Id) -> Id {
        while self.op(pointer).is_access_chain() {
            pointer = self.resolve(self.arg(pointer, 0));
        }
        pointer
    }

    /// Whether mentioning `variable` makes a fragment shader run for each sample.
    pub fn enables_sample_shading(&self, variable: Id) -> bool {
        let block = self.pointee(variable).into_iter().flat_map(|ty| self.decorations(ty));
        self.storage_class(variable) == Some(StorageClass::Input)
            && self.decorations(variable).chain(block).any(|found| {
                let built_in = found.operands.words().next().and_then(BuiltIn::from_word);
                found.kind == Decoration::Sample
                    || found.kind == Decoration::BuiltIn
                        && matches!(built_in, Some(BuiltIn::SampleId | BuiltIn::SamplePosition))
            })
    }

    /// The variable that `id` loads from, if it is one that enables sample shading.
    #[inline]
    pub fn sample_input_read_by(&self, id: Id) -> Option<Id> {
        let variable = (self.op(id) == Op::Load).then(|| self.base_of(self.arg(id, 0)))?;
        (self.op(variable) == Op::Variable && self.enables_sample_shading(variable)).then_some(variable)
    }

    /// The element type of an array of arrays; any other type is its own.
    pub fn innermost_element(&self, mut ty: Id) -> Id {
        for _ in 0..limits::TYPE_DEPTH {
            let (Type::Array { element, .. } | Type::RuntimeArray { element }) = self.decode_type(ty) else { break };
            ty = element;
        }
        ty
    }

    /// Whether the indexes of an access chain are all constants within the bounds of their types.
    pub fn has_constant_path(&self, chain: Id) -> bool {
        self.first_unknown_step(chain).is_none()
    }

    /// The position among the operands of the first index that is no such constant, and the type that it indexes.
    pub fn first_unknown_step(&self, chain: Id) -> Option<(usize, Option<Id>)> {
        let mut ty = self.pointee(self.arg(chain, 0));
        for (position, index) in self.operands(chain).ids().enumerate().skip(1) {
            let step = ty
                .zip(self.index_value(index))
                .filter(|&(ty, index)| self.part_count(ty).is_some_and(|count| index < count));
            let Some((composite, index)) = step else { return Some((position, ty)) };
            ty = self.part_type(composite, index);
        }
        None
    }
}
