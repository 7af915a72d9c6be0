//! The ranges of bytes that variables stand for.

use std::fmt;

use crate::base::Id;
use crate::ir::Module;
use crate::ir::views::Variable;
use crate::spec::{Decoration, Op, StorageClass};

/// A range of bytes, named as the host names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Resource {
    Descriptor {
        set: u32,
        binding: u32,
    },
    PushConstants,
    ShaderRecord,
    /// One of OpenGL's plain uniforms.
    Location(u32),
    /// All those that no decoration identifies.
    Unbound,
    Physical,
    /// What atomics on images work on.
    Texels,
    /// The blocks in workgroup memory, which overlap.
    Workgroup,
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Descriptor { set, binding } => write!(f, "buffer {set}:{binding}"),
            Self::PushConstants => f.write_str("the push constant block"),
            Self::ShaderRecord => f.write_str("the shader record"),
            Self::Location(location) => write!(f, "the uniform at location {location}"),
            Self::Unbound => f.write_str("a buffer without a binding"),
            Self::Physical => f.write_str("physical memory"),
            Self::Texels => f.write_str("image memory"),
            Self::Workgroup => f.write_str("workgroup memory"),
        }
    }
}

/// The bytes that a variable names, unless it is held in cells.
pub fn resource_of(module: &Module, id: Id) -> Option<Resource> {
    let word = |kind| module.decoration_word(id, kind);
    let is_block = || {
        module.op(id) != Op::Variable
            || module.pointee(id).is_some_and(|ty| module.has_decoration(ty, Decoration::Block))
    };
    match module.view::<Variable>(id)?.class {
        StorageClass::PushConstant => Some(Resource::PushConstants),
        StorageClass::ShaderRecordBufferKHR => Some(Resource::ShaderRecord),
        StorageClass::Workgroup if is_block() => Some(Resource::Workgroup),
        StorageClass::UniformConstant if module.initializer(id).is_some() => None,
        StorageClass::Uniform
        | StorageClass::UniformConstant
        | StorageClass::StorageBuffer
        | StorageClass::AtomicCounter => {
            let set = word(Decoration::DescriptorSet).unwrap_or(0);
            let descriptor = word(Decoration::Binding).map(|binding| Resource::Descriptor { set, binding });
            descriptor.or(word(Decoration::Location).map(Resource::Location)).or(Some(Resource::Unbound))
        }
        _ => None,
    }
}
