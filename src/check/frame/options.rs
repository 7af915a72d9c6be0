//! What a check is told about the place where the module will run.

use std::num::NonZeroU32;
use std::str::FromStr;

use crate::base::limits;
use crate::spec::{Api, TargetEnv};

/// The environment to check a module for, and the rules to relax. The names are those of `spirv-val`'s flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CheckOptions {
    /// A Vulkan environment adds Vulkan's rules to those of SPIR-V.
    pub target_env: Option<TargetEnv>,

    /// Also refuse what the specifications forbid and spirv-val accepts.
    pub pedantic: bool,

    /// Hold blocks to the scalar layout, which overrides the next two.
    pub scalar_block_layout: bool,

    /// Hold blocks to the standard layouts, with the relaxed alignment of vectors.
    pub relax_block_layout: bool,

    /// Hold blocks to the standard layouts, with that of storage buffers for uniform buffers too.
    pub uniform_buffer_standard_layout: bool,

    /// Hold Workgroup blocks to the scalar layout.
    pub workgroup_scalar_block_layout: bool,

    /// Do not check the alignment and overlap of the members of blocks.
    pub skip_block_layout: bool,

    /// Allow logical pointers in variables and as the results of functions.
    pub relax_logical_pointer: bool,

    /// Allow storing a struct through a pointer to another struct with the same members.
    pub relax_struct_store: bool,

    /// Allow what an HLSL compiler leaves for --legalize-hlsl to mend.
    pub before_hlsl_legalization: bool,

    /// Allow the execution mode LocalSizeId before Vulkan 1.3.
    pub allow_localsizeid: bool,

    /// Allow the image operand Offset outside gathers in Vulkan.
    pub allow_offset_texture_operand: bool,

    /// Allow bit operations on integers that are not 32 bits wide in Vulkan.
    pub allow_vulkan_32_bit_bitwise: bool,

    /// The room that the descriptor of a buffer or an acceleration structure takes in a heap.
    pub buffer_descriptor_layout: Option<DescriptorLayout>,

    /// The room that the descriptor of an image takes in a heap.
    pub image_descriptor_layout: Option<DescriptorLayout>,

    /// The room that the descriptor of a sampler takes in a heap.
    pub sampler_descriptor_layout: Option<DescriptorLayout>,

    /// The room that the descriptor of a tensor takes in a heap.
    pub tensor_descriptor_layout: Option<DescriptorLayout>,

    /// The sizes that a module may not exceed.
    pub limits: Limits,
}

impl CheckOptions {
    /// These options, and each other one that lets more modules pass and still leaves a rule to check.
    pub(in crate::check) fn relaxed(self) -> Self {
        Self {
            scalar_block_layout: true,
            workgroup_scalar_block_layout: true,
            before_hlsl_legalization: true,
            allow_localsizeid: true,
            allow_offset_texture_operand: true,
            allow_vulkan_32_bit_bitwise: true,
            ..self
        }
    }

    pub(in crate::check) fn api(&self) -> Api {
        self.target_env.map_or(Api::Universal, |env| env.api)
    }

    pub(in crate::check) fn relaxes_pointers(&self) -> bool {
        self.relax_logical_pointer || self.before_hlsl_legalization
    }
}

/// The size and the alignment of one kind of descriptor, in bytes. Parse it from text such as `32:8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DescriptorLayout {
    pub(in crate::check) size: NonZeroU32,
    pub(in crate::check) alignment: NonZeroU32,
}

impl DescriptorLayout {
    /// There is none if either number is 0.
    pub fn new(size: u32, alignment: u32) -> Option<Self> {
        Some(Self { size: NonZeroU32::new(size)?, alignment: NonZeroU32::new(alignment)? })
    }
}

impl FromStr for DescriptorLayout {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = |(size, alignment): (&str, &str)| Self::new(size.parse().ok()?, alignment.parse().ok()?);
        text.split_once(':').and_then(parse).ok_or_else(|| "expected two positive numbers, as in 32:8".into())
    }
}

/// The sizes that a module may not exceed. The defaults are the specification's universal limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The most members of a struct.
    pub max_struct_members: u32,

    /// How deep structs may nest.
    pub max_struct_depth: u32,

    /// The most variables of one function.
    pub max_local_variables: u32,

    /// The most global variables.
    pub max_global_variables: u32,

    /// The most cases of a switch.
    pub max_switch_branches: u32,

    /// The most parameters of a function.
    pub max_function_args: u32,

    /// How deep control flow may nest.
    pub max_control_flow_nesting_depth: u32,

    /// The most indexes of an access chain.
    pub max_access_chain_indexes: u32,

    /// The largest id bound.
    pub max_id_bound: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_struct_members: 16_383,
            max_struct_depth: limits::TYPE_DEPTH,
            max_local_variables: 524_287,
            max_global_variables: 65_535,
            max_switch_branches: 16_383,
            max_function_args: 255,
            max_control_flow_nesting_depth: limits::CONSTRUCT_DEPTH,
            max_access_chain_indexes: limits::INDEXES as u32,
            max_id_bound: limits::ID_BOUND,
        }
    }
}
