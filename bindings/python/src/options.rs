//! Keyword arguments as the library's options.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use spvasm_opt::{CheckOptions, DescriptorLayout, ReadOptions};

pub fn reading(target_env: Option<&str>) -> PyResult<ReadOptions> {
    let mut options = ReadOptions::default();
    options.target_env = target_env.map(str::parse).transpose().map_err(PyValueError::new_err)?;
    Ok(options)
}

/// Reads a `spvasm.CheckOptions`.
pub fn check_options(keywords: &Bound<PyDict>) -> PyResult<CheckOptions> {
    let mut options = CheckOptions::default();
    for (name, value) in keywords {
        match name.extract()? {
            "pedantic" => options.pedantic = value.extract()?,
            "scalar_block_layout" => options.scalar_block_layout = value.extract()?,
            "relax_block_layout" => options.relax_block_layout = value.extract()?,
            "uniform_buffer_standard_layout" => options.uniform_buffer_standard_layout = value.extract()?,
            "workgroup_scalar_block_layout" => options.workgroup_scalar_block_layout = value.extract()?,
            "skip_block_layout" => options.skip_block_layout = value.extract()?,
            "relax_logical_pointer" => options.relax_logical_pointer = value.extract()?,
            "relax_struct_store" => options.relax_struct_store = value.extract()?,
            "before_hlsl_legalization" => options.before_hlsl_legalization = value.extract()?,
            "allow_localsizeid" => options.allow_localsizeid = value.extract()?,
            "allow_offset_texture_operand" => options.allow_offset_texture_operand = value.extract()?,
            "allow_vulkan_32_bit_bitwise" => options.allow_vulkan_32_bit_bitwise = value.extract()?,
            "buffer_descriptor_layout" => options.buffer_descriptor_layout = Some(layout(&value)?),
            "image_descriptor_layout" => options.image_descriptor_layout = Some(layout(&value)?),
            "sampler_descriptor_layout" => options.sampler_descriptor_layout = Some(layout(&value)?),
            "tensor_descriptor_layout" => options.tensor_descriptor_layout = Some(layout(&value)?),
            "max_struct_members" => options.limits.max_struct_members = value.extract()?,
            "max_struct_depth" => options.limits.max_struct_depth = value.extract()?,
            "max_local_variables" => options.limits.max_local_variables = value.extract()?,
            "max_global_variables" => options.limits.max_global_variables = value.extract()?,
            "max_switch_branches" => options.limits.max_switch_branches = value.extract()?,
            "max_function_args" => options.limits.max_function_args = value.extract()?,
            "max_control_flow_nesting_depth" => options.limits.max_control_flow_nesting_depth = value.extract()?,
            "max_access_chain_indexes" => options.limits.max_access_chain_indexes = value.extract()?,
            "max_id_bound" => options.limits.max_id_bound = value.extract()?,
            name => return Err(PyTypeError::new_err(format!("check() got an unexpected keyword argument '{name}'"))),
        }
    }
    Ok(options)
}

fn layout(value: &Bound<PyAny>) -> PyResult<DescriptorLayout> {
    let (size, alignment) = value.extract()?;
    DescriptorLayout::new(size, alignment)
        .ok_or_else(|| PyValueError::new_err("the size and the alignment of a descriptor must be positive"))
}
