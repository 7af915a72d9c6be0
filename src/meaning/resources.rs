//! How a resource may be chosen.

use super::facts::Meaning;
use super::observable::built_ins;
use crate::base::Id;
use crate::ir::views::{ImageType, Load};
use crate::ir::{Module, Type};
use crate::spec::{BuiltIn, Capability, Decoration, Dim, Effects, Op, Sharing, StorageClass};

/// What an index into an array of descriptors may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Indexing {
    Constant,
    /// Any value that the invocations agree on.
    Uniform,
    /// Any value, if the resource is decorated `NonUniform`.
    NonUniform,
}

/// What the module's capabilities allow for the array of descriptors `variable`.
pub fn indexing(module: &Module, variable: Id) -> Indexing {
    match indexing_capabilities(module, variable) {
        Some([_, non_uniform]) if module.has_capability(non_uniform) => Indexing::NonUniform,
        Some([uniform, _]) if module.has_capability(uniform) => Indexing::Uniform,
        _ => Indexing::Constant,
    }
}

fn indexing_capabilities(module: &Module, variable: Id) -> Option<[Capability; 2]> {
    use Capability::*;
    const STORAGE: u32 = 2;
    let element = module.innermost_element(module.pointee(variable)?);
    let image =
        if module.op(element) == Op::TypeSampledImage { module.args(element).map(|[image]| image)? } else { element };
    let image = module.view(image).map(|ImageType { dim, sampled, .. }| (dim, sampled));
    Some(match (module.storage_class(variable)?, image) {
        (StorageClass::Uniform, _) if !module.has_decoration(element, Decoration::BufferBlock) => {
            [UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing]
        }
        (StorageClass::Uniform | StorageClass::StorageBuffer, _) => {
            [StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing]
        }
        (_, Some((Dim::SubpassData, _))) => {
            [InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing]
        }
        (_, Some((Dim::Buffer, STORAGE))) => {
            [StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing]
        }
        (_, Some((Dim::Buffer, _))) => {
            [UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing]
        }
        (_, Some((_, STORAGE))) => [StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing],
        _ if image.is_some() || module.decode_type(element) == Type::Other(Op::TypeSampler) => {
            [SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing]
        }
        _ => return None,
    })
}

impl Meaning {
    /// Whether the invocations of a draw or a workgroup may get different results from `id` for the same operands.
    pub fn may_differ(&self, module: &Module, id: Id) -> bool {
        use BuiltIn::{BaseInstance, BaseVertex, DrawIndex, NumWorkgroups, WorkgroupId};
        let Some(Load { pointer }) = module.view(id) else {
            let is_declaration = module.op(id).is_variable() || module.op(id).is_constant();
            return module.op(id) == Op::FunctionParameter
                || !is_declaration && !(self.effects(module, id) - Effects::PARTIAL).is_harmless();
        };
        if module.storage_class(pointer) == Some(StorageClass::Input) {
            let is_shared =
                |input| matches!(input, WorkgroupId | NumWorkgroups | DrawIndex | BaseVertex | BaseInstance);
            return !built_ins(module, module.base_of(pointer)).any(is_shared);
        }
        let is_never_written = module.has_decoration(module.base_of(pointer), Decoration::NonWritable);
        self.sharing(module, pointer) != Sharing::ReadOnly && !is_never_written
    }
}
