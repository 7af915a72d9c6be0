//! What a module shows to the pipeline around it, as data.

mod read;
mod text;

pub(super) use read::read;
pub(crate) use text::Item;

use crate::spec::{BuiltIn, Capability, ExecutionModel, StorageClass, Version};

/// All that an application must know to use a module. It displays as `spvasm-opt info` shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Interface {
    /// The version of SPIR-V.
    pub version: Version,
    /// The capabilities that are declared, by number.
    pub capabilities: Vec<Capability>,
    /// The extensions, by name.
    pub extensions: Vec<String>,
    /// The entry points, by name and stage.
    pub entry_points: Vec<EntryPoint>,
    /// The resources, by set and binding. Several may share a binding.
    pub bindings: Vec<Binding>,
    /// The blocks of push constants.
    pub push_constants: Vec<Declaration>,
    /// The specialization constants, by id.
    pub spec_constants: Vec<SpecConstant>,
    /// The other variables that the outside sees, such as ray payloads, and the functions and variables that are linked.
    pub others: Vec<Declaration>,
    /// The structs that all of those have in them or point to, each once.
    pub structs: Vec<Struct>,
}

/// An entry point.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntryPoint {
    /// The name that a pipeline asks for.
    pub name: String,
    /// Its stage.
    pub stage: ExecutionModel,
    /// The size of a workgroup, if the module states one.
    pub workgroup_size: Option<[Dimension; 3]>,
    /// The other execution modes, such as `OutputVertices(3)`.
    pub modes: Vec<String>,
    /// The inputs that it lists, by location; built-ins come last.
    pub inputs: Vec<StageVariable>,
    /// The outputs, likewise.
    pub outputs: Vec<StageVariable>,
    /// The parameters of a kernel.
    pub parameters: Vec<Declaration>,
}

/// One dimension of a workgroup.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dimension {
    /// Its size, or the default of that. There is none if it is computed from specialization constants.
    pub size: Option<u32>,
    /// The specialization constant that sets it.
    pub spec_id: Option<u32>,
}

/// A variable, a parameter or a member.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    /// Its `OpName`, or else what `show` calls it.
    pub name: String,
    /// Its type as `show` spells it, such as `vec4[4 stride 16]`.
    pub type_name: String,
    /// The storage class of a variable.
    pub storage: Option<StorageClass>,
    /// Its decorations as `show` spells them, but for those that have a field of their own.
    pub qualifiers: Vec<String>,
    /// The struct that it is, is an array of or points to, as an index into [`Interface::structs`].
    pub structure: Option<usize>,
}

/// An input or an output.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StageVariable {
    /// Its first location. A block may leave that to its members.
    pub location: Option<u32>,
    /// Its first component.
    pub component: Option<u32>,
    /// The built-in that it is.
    pub built_in: Option<BuiltIn>,
    /// Its name and type.
    pub declaration: Declaration,
}

/// A resource.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// Its descriptor set; 0 if it names none.
    pub set: u32,
    /// Its binding in that set.
    pub binding: u32,
    /// What is bound there.
    pub kind: DescriptorKind,
    /// How many descriptors it takes. There is no count if that is left to run time or to specialization.
    pub count: Option<u32>,
    /// Its name and type.
    pub declaration: Declaration,
}

/// A type of descriptor, as in Vulkan's `VkDescriptorType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each has Vulkan's name")]
pub enum DescriptorKind {
    Sampler,
    CombinedImageSampler,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer,
    UniformBuffer,
    StorageBuffer,
    InputAttachment,
    AccelerationStructure,
    Other,
}

/// A specialization constant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SpecConstant {
    /// Its `SpecId`.
    pub id: u32,
    /// Its default as a literal, such as `64u`.
    pub default: String,
    /// The bits of that.
    pub default_bits: u64,
    /// Its name and type.
    pub declaration: Declaration,
}

/// A struct, with its layout if it has one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Struct {
    /// What the types of declarations call it.
    pub name: String,
    /// The bytes up to the end of its last member, or up to the start of an array without a fixed length.
    pub size: Option<u64>,
    /// Its members, in the order of their declaration.
    pub members: Vec<Member>,
}

/// A member of a struct. Offsets, sizes and strides are in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// Where it starts, in a struct that is laid out.
    pub offset: Option<u64>,
    /// From its start to the end of its last part, if that is fixed.
    pub size: Option<u64>,
    /// From one element to the next, if it is an array.
    pub array_stride: Option<u64>,
    /// From one column or row to the next, if it is a matrix or an array of them.
    pub matrix_stride: Option<u64>,
    /// Whether those are rows.
    pub is_row_major: bool,
    /// Its name and type.
    pub declaration: Declaration,
}
