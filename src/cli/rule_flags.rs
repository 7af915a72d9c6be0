//! The flags that choose the validator's rules.

use crate::check::{CheckOptions, DescriptorLayout, Limits};
use crate::spec::TargetEnv;

/// What `check` and `test` are told about the rules.
#[derive(clap::Args)]
#[command(about = None, long_about = None, next_help_heading = "Validation")]
pub struct RuleFlags {
    /// Also refuse what the specifications forbid and spirv-val accepts
    #[arg(long)]
    pedantic: bool,

    /// Hold blocks to the scalar layout, which overrides the next two
    #[arg(long)]
    scalar_block_layout: bool,

    /// Hold blocks to the standard layouts, with the relaxed alignment of vectors
    #[arg(long)]
    relax_block_layout: bool,

    /// Hold blocks to the standard layouts, with that of storage buffers for uniform buffers too
    #[arg(long)]
    uniform_buffer_standard_layout: bool,

    /// Hold Workgroup blocks to the scalar layout
    #[arg(long)]
    workgroup_scalar_block_layout: bool,

    /// Do not check the alignment and overlap of the members of blocks
    #[arg(long)]
    skip_block_layout: bool,

    /// Allow logical pointers in variables and as the results of functions
    #[arg(long)]
    relax_logical_pointer: bool,

    /// Allow storing a struct through a pointer to another struct with the same members
    #[arg(long)]
    relax_struct_store: bool,

    /// Allow what an HLSL compiler leaves for --legalize-hlsl to mend
    #[arg(long)]
    before_hlsl_legalization: bool,

    /// Allow the execution mode LocalSizeId before Vulkan 1.3
    #[arg(long)]
    allow_localsizeid: bool,

    /// Allow the image operand Offset outside gathers in Vulkan
    #[arg(long)]
    allow_offset_texture_operand: bool,

    /// Allow bit operations on integers that are not 32 bits wide in Vulkan
    #[arg(long)]
    allow_vulkan_32_bit_bitwise: bool,

    /// The room that the descriptor of a buffer or an acceleration structure takes in a heap
    #[arg(long, value_name = "SIZE:ALIGN")]
    buffer_descriptor_layout: Option<DescriptorLayout>,

    /// The room that the descriptor of an image takes in a heap
    #[arg(long, value_name = "SIZE:ALIGN")]
    image_descriptor_layout: Option<DescriptorLayout>,

    /// The room that the descriptor of a sampler takes in a heap
    #[arg(long, value_name = "SIZE:ALIGN")]
    sampler_descriptor_layout: Option<DescriptorLayout>,

    /// The room that the descriptor of a tensor takes in a heap
    #[arg(long, value_name = "SIZE:ALIGN")]
    tensor_descriptor_layout: Option<DescriptorLayout>,

    /// The most members of a struct
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_struct_members, hide_short_help = true)]
    max_struct_members: u32,

    /// How deep structs may nest
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_struct_depth, hide_short_help = true)]
    max_struct_depth: u32,

    /// The most variables of one function
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_local_variables, hide_short_help = true)]
    max_local_variables: u32,

    /// The most global variables
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_global_variables, hide_short_help = true)]
    max_global_variables: u32,

    /// The most cases of a switch
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_switch_branches, hide_short_help = true)]
    max_switch_branches: u32,

    /// The most parameters of a function
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_function_args, hide_short_help = true)]
    max_function_args: u32,

    /// How deep control flow may nest
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_control_flow_nesting_depth, hide_short_help = true)]
    max_control_flow_nesting_depth: u32,

    /// The most indexes of an access chain
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_access_chain_indexes, hide_short_help = true)]
    max_access_chain_indexes: u32,
}

impl RuleFlags {
    /// The options that the flags stand for, in `target_env`.
    pub fn options(&self, target_env: Option<TargetEnv>) -> CheckOptions {
        CheckOptions {
            target_env,
            pedantic: self.pedantic,
            scalar_block_layout: self.scalar_block_layout,
            relax_block_layout: self.relax_block_layout,
            uniform_buffer_standard_layout: self.uniform_buffer_standard_layout,
            workgroup_scalar_block_layout: self.workgroup_scalar_block_layout,
            skip_block_layout: self.skip_block_layout,
            relax_logical_pointer: self.relax_logical_pointer,
            relax_struct_store: self.relax_struct_store,
            before_hlsl_legalization: self.before_hlsl_legalization,
            allow_localsizeid: self.allow_localsizeid,
            allow_offset_texture_operand: self.allow_offset_texture_operand,
            allow_vulkan_32_bit_bitwise: self.allow_vulkan_32_bit_bitwise,
            buffer_descriptor_layout: self.buffer_descriptor_layout,
            image_descriptor_layout: self.image_descriptor_layout,
            sampler_descriptor_layout: self.sampler_descriptor_layout,
            tensor_descriptor_layout: self.tensor_descriptor_layout,
            // Reading has `--max-id-bound`.
            limits: Limits {
                max_struct_members: self.max_struct_members,
                max_struct_depth: self.max_struct_depth,
                max_local_variables: self.max_local_variables,
                max_global_variables: self.max_global_variables,
                max_switch_branches: self.max_switch_branches,
                max_function_args: self.max_function_args,
                max_control_flow_nesting_depth: self.max_control_flow_nesting_depth,
                max_access_chain_indexes: self.max_access_chain_indexes,
                ..Limits::default()
            },
        }
    }
}
