//! The options of the validator.

use std::ffi::c_int;
use std::mem::MaybeUninit;

use spvasm_opt::{CheckOptions, DescriptorLayout, TargetEnv};

use crate::boundary::{change, number_of};
use crate::failure::Failure;
use crate::result::spv_result_t::SPV_ERROR_INVALID_VALUE;
use spv_validator_limit::*;

/// What the validator allows. A setter that is given a wrong value makes each later use of the options fail with
/// `SPV_ERROR_INVALID_VALUE`.
#[derive(Clone, Default)]
pub struct spv_validator_options_t {
    rules: CheckOptions,
    pub(crate) raw_ids: bool,
    mistake: Option<String>,
}

pub type spv_validator_options = *mut spv_validator_options_t;
pub type spv_const_validator_options = *const spv_validator_options_t;

/// A size that a module may not exceed.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum spv_validator_limit {
    spv_validator_limit_max_struct_members,
    spv_validator_limit_max_struct_depth,
    spv_validator_limit_max_local_variables,
    spv_validator_limit_max_global_variables,
    spv_validator_limit_max_switch_branches,
    spv_validator_limit_max_function_args,
    spv_validator_limit_max_control_flow_nesting_depth,
    spv_validator_limit_max_access_chain_indexes,
    spv_validator_limit_max_id_bound,
}

impl spv_validator_options_t {
    pub(crate) fn rules(&self, env: TargetEnv) -> Result<CheckOptions, Failure> {
        let mut rules = self.rules;
        rules.target_env = Some(env);
        self.mistake.as_ref().map_or(Ok(rules), |mistake| Err(Failure::new(SPV_ERROR_INVALID_VALUE, mistake)))
    }

    fn layout(&mut self, size: u32, alignment: u32) -> Option<DescriptorLayout> {
        if (size == 0) != (alignment == 0) {
            self.mistake = Some(format!("no descriptor has the size {size} and the alignment {alignment}"));
        }
        DescriptorLayout::new(size, alignment)
    }

    fn set_limit(&mut self, number: c_int, value: u32) {
        let limits = &mut self.rules.limits;
        let fields = [
            (spv_validator_limit_max_struct_members, &mut limits.max_struct_members),
            (spv_validator_limit_max_struct_depth, &mut limits.max_struct_depth),
            (spv_validator_limit_max_local_variables, &mut limits.max_local_variables),
            (spv_validator_limit_max_global_variables, &mut limits.max_global_variables),
            (spv_validator_limit_max_switch_branches, &mut limits.max_switch_branches),
            (spv_validator_limit_max_function_args, &mut limits.max_function_args),
            (spv_validator_limit_max_control_flow_nesting_depth, &mut limits.max_control_flow_nesting_depth),
            (spv_validator_limit_max_access_chain_indexes, &mut limits.max_access_chain_indexes),
            (spv_validator_limit_max_id_bound, &mut limits.max_id_bound),
        ];
        match fields.into_iter().find(|&(limit, _)| limit as c_int == number) {
            Some((_, field)) => *field = value,
            None => self.mistake = Some(format!("{number} is no spv_validator_limit")),
        }
    }
}

/// Makes options that relax nothing.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsCreate() -> Box<spv_validator_options_t> {
    Box::default()
}

/// Frees the options.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsDestroy(options: Option<Box<spv_validator_options_t>>) {
    drop(options);
}

/// Replaces one of the specification's universal limits.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetUniversalLimit(
    options: Option<&mut spv_validator_options_t>,
    limit: MaybeUninit<spv_validator_limit>,
    value: u32,
) {
    change(options, |options| options.set_limit(number_of(limit), value));
}

/// As `--before-hlsl-legalization` of `spvasm-opt check`. It sets the option for logical pointers too.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetBeforeHlslLegalization(
    options: Option<&mut spv_validator_options_t>,
    on: bool,
) {
    change(options, |options| (options.rules.before_hlsl_legalization, options.rules.relax_logical_pointer) = (on, on));
}

/// As `--relax-struct-store` of `spvasm-opt check`.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetRelaxStoreStruct(options: Option<&mut spv_validator_options_t>, on: bool) {
    change(options, |options| options.rules.relax_struct_store = on);
}

/// As `--relax-logical-pointer` of `spvasm-opt check`.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetRelaxLogicalPointer(options: Option<&mut spv_validator_options_t>, on: bool) {
    change(options, |options| options.rules.relax_logical_pointer = on);
}

/// As `--relax-block-layout` of `spvasm-opt check`.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetRelaxBlockLayout(options: Option<&mut spv_validator_options_t>, on: bool) {
    change(options, |options| options.rules.relax_block_layout = on);
}

/// As `--uniform-buffer-standard-layout` of `spvasm-opt check`.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetUniformBufferStandardLayout(
    options: Option<&mut spv_validator_options_t>,
    on: bool,
) {
    change(options, |options| options.rules.uniform_buffer_standard_layout = on);
}

/// As `--scalar-block-layout` of `spvasm-opt check`.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetScalarBlockLayout(options: Option<&mut spv_validator_options_t>, on: bool) {
    change(options, |options| options.rules.scalar_block_layout = on);
}

/// As `--workgroup-scalar-block-layout` of `spvasm-opt check`.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetWorkgroupScalarBlockLayout(
    options: Option<&mut spv_validator_options_t>,
    on: bool,
) {
    change(options, |options| options.rules.workgroup_scalar_block_layout = on);
}

/// As `--skip-block-layout` of `spvasm-opt check`.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetSkipBlockLayout(options: Option<&mut spv_validator_options_t>, on: bool) {
    change(options, |options| options.rules.skip_block_layout = on);
}

/// As `--allow-localsizeid` of `spvasm-opt check`.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetAllowLocalSizeId(options: Option<&mut spv_validator_options_t>, on: bool) {
    change(options, |options| options.rules.allow_localsizeid = on);
}

/// As `--allow-offset-texture-operand` of `spvasm-opt check`.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetAllowOffsetTextureOperand(
    options: Option<&mut spv_validator_options_t>,
    on: bool,
) {
    change(options, |options| options.rules.allow_offset_texture_operand = on);
}

/// As `--allow-vulkan-32-bit-bitwise` of `spvasm-opt check`.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetAllowVulkan32BitBitwise(
    options: Option<&mut spv_validator_options_t>,
    on: bool,
) {
    change(options, |options| options.rules.allow_vulkan_32_bit_bitwise = on);
}

/// Whether messages call ids by names, as they do by default, or by their numbers.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetFriendlyNames(options: Option<&mut spv_validator_options_t>, on: bool) {
    change(options, |options| options.raw_ids = !on);
}

/// The room that the descriptor of a buffer or an acceleration structure takes in a heap. Two zeros stand for none.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetBufferDescriptorLayout(
    options: Option<&mut spv_validator_options_t>,
    size: u32,
    alignment: u32,
) {
    change(options, |options| options.rules.buffer_descriptor_layout = options.layout(size, alignment));
}

/// The room that the descriptor of an image takes in a heap. Two zeros stand for none.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetImageDescriptorLayout(
    options: Option<&mut spv_validator_options_t>,
    size: u32,
    alignment: u32,
) {
    change(options, |options| options.rules.image_descriptor_layout = options.layout(size, alignment));
}

/// The room that the descriptor of a sampler takes in a heap. Two zeros stand for none.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetSamplerDescriptorLayout(
    options: Option<&mut spv_validator_options_t>,
    size: u32,
    alignment: u32,
) {
    change(options, |options| options.rules.sampler_descriptor_layout = options.layout(size, alignment));
}

/// The room that the descriptor of a tensor takes in a heap. Two zeros stand for none.
#[unsafe(no_mangle)]
pub extern "C" fn spvValidatorOptionsSetTensorDescriptorLayout(
    options: Option<&mut spv_validator_options_t>,
    size: u32,
    alignment: u32,
) {
    change(options, |options| options.rules.tensor_descriptor_layout = options.layout(size, alignment));
}
