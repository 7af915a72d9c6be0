//! What a module's version and capabilities allow a pass to create. No pass adds a capability.

use crate::base::{Id, Scratch};
use crate::ir::{Module, Type};
use crate::listing::Operands;
use crate::spec::{Capability, FPEncoding, Op, StorageClass, Version};

/// The most restricted thing that a type holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    /// Numbers, booleans and physical pointers: any instruction may make them.
    Data,
    /// Cooperative matrices and the like, which can be chosen by a phi but not taken apart.
    Sealed,
    /// Images, samplers and logical pointers: they can be copied, but no phi or select may choose one.
    Handle,
    /// Storage-only numbers, ray queries and whatever else may at most be loaded and stored.
    Storage,
}

#[derive(Debug)]
pub struct Legality {
    /// Of the types that there were at first, so that no query walks a type.
    types: Scratch<Content>,
    has_int8: bool,
    has_int16: bool,
    has_float16: bool,
    has_variable_pointers: bool,
    has_bindless_handles: bool,
    /// Whether a pointer to a variable cannot be computed with.
    pub has_logical_pointers: bool,
    /// Whether merge instructions can be trusted. They are optional and unchecked in a kernel.
    pub is_structured: bool,
}

impl Legality {
    pub fn new(module: &Module) -> Self {
        let mut legality = Self {
            types: Scratch::default(),
            has_int8: module.has_capability(Capability::Int8),
            has_int16: module.has_capability(Capability::Int16),
            has_float16: module.has_capability(Capability::Float16),
            has_variable_pointers: module.has_capability(Capability::VariablePointersStorageBuffer),
            has_bindless_handles: module.has_capability(Capability::BindlessTextureNV),
            has_logical_pointers: module.has_logical_pointers(),
            is_structured: module.has_capability(Capability::Shader),
        };
        for &id in module.globals().iter().filter(|&&id| module.op(id).is_type()) {
            let content = legality.content(module, id);
            legality.types.insert(id, content);
        }
        legality
    }

    #[inline]
    pub fn content(&self, module: &Module, ty: Id) -> Content {
        self.types.get(ty).unwrap_or_else(|| self.work_out(module, ty))
    }

    fn work_out(&self, module: &Module, ty: Id) -> Content {
        match module.decode_type(ty) {
            Type::Struct { members } => members.ids().map(|ty| self.part(module, ty)).max().unwrap_or(Content::Data),
            Type::Array { element, .. } => self.part(module, element),
            _ => self.part(module, ty),
        }
    }

    fn part(&self, module: &Module, ty: Id) -> Content {
        let data_if = |allowed| if allowed { Content::Data } else { Content::Storage };
        let column = if let Type::Matrix { column, .. } = module.decode_type(ty) { column } else { ty };
        match module.decode_type(module.lanes(column).map_or(column, |lanes| lanes.component)) {
            Type::Int { width: 8, .. } => data_if(self.has_int8),
            Type::Int { width: 16, .. } => data_if(self.has_int16),
            Type::Float { width: 16, encoding: None } => data_if(self.has_float16),
            Type::Float { encoding: Some(encoding), .. } if encoding != FPEncoding::BFloat16KHR => Content::Storage,
            Type::Int { width, .. } => data_if(width <= 64),
            Type::Bool | Type::Float { .. } => Content::Data,
            Type::Pointer { class, .. }
                if self.has_logical_pointers && class != StorageClass::PhysicalStorageBuffer =>
            {
                Content::Handle
            }
            Type::Pointer { .. } => Content::Data,
            Type::Struct { .. } | Type::Array { .. } => self.types.get(ty).unwrap_or(Content::Storage),
            Type::Other(Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV | Op::TypeVectorIdEXT) => {
                Content::Sealed
            }
            Type::Other(Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage | Op::TypeAccelerationStructureKHR) => {
                Content::Handle
            }
            _ => Content::Storage,
        }
    }

    /// Whether constants and arithmetic of `ty` may be made.
    pub fn allows_computing(&self, module: &Module, ty: Id) -> bool {
        self.content(module, ty) == Content::Data
    }

    pub fn allows_phi(&self, module: &Module, ty: Id) -> bool {
        self.content(module, ty) <= Content::Sealed
    }

    /// Whether `ty` is or holds a handle or a pointer that no local variable may hold.
    pub fn is_opaque(&self, module: &Module, ty: Id) -> bool {
        self.content(module, ty) == Content::Handle
            && match module.decode_type(module.innermost_element(ty)) {
                Type::Pointer { class: StorageClass::StorageBuffer | StorageClass::Workgroup, .. } => {
                    !self.has_variable_pointers
                }
                Type::Other(Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage) => !self.has_bindless_handles,
                _ => true,
            }
    }

    /// Whether the module may choose between pointers of type `ty`. No recipe starts to.
    pub fn allows_choosing_pointers(&self, module: &Module, ty: Id) -> bool {
        match module.decode_type(ty) {
            Type::Pointer { class: StorageClass::StorageBuffer, .. } if self.has_variable_pointers => true,
            Type::Pointer { class: StorageClass::Workgroup, .. }
                if module.has_capability(Capability::VariablePointers) =>
            {
                true
            }
            Type::Pointer { .. } => self.allows_computing(module, ty),
            _ => false,
        }
    }

    /// Before version 1.4, selecting a vector takes a vector of conditions.
    pub fn allows_select(&self, module: &Module, ty: Id) -> bool {
        self.allows_computing(module, ty)
            && match module.decode_type(ty) {
                Type::Bool | Type::Int { .. } | Type::Float { .. } | Type::Vector { .. } => true,
                Type::Matrix { .. } => module.version() >= Version::V1_4,
                // Drivers copy both aggregates to choose between them.
                _ => false,
            }
    }
}

/// Whether `value` is an image, a sampler or their combination, which is made in each block that uses it.
#[inline]
pub fn is_handle(module: &Module, value: Id) -> bool {
    module.result_type(value).is_some_and(|ty| HANDLE_TYPES.contains(&module.op(ty)))
}

pub fn may_have_handles(module: &Module) -> bool {
    HANDLE_TYPES.into_iter().any(|op| module.may_have(op))
}

const HANDLE_TYPES: [Op; 3] = [Op::TypeImage, Op::TypeSampler, Op::TypeSampledImage];
