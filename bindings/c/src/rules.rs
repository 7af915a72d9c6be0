//! The error code for each rule of the validator.
//!
//! SPIRV-Tools picks its codes check by check, and its checks are cut otherwise than our rules. So a rule has the code
//! that SPIRV-Tools most often returns for modules that break it.

use crate::result::spv_result_t::{self, *};

pub fn code(rule: &str) -> spv_result_t {
    match rule.split_once('.').unwrap_or((rule, "")) {
        ("availability", "extension") => SPV_ERROR_WRONG_VERSION,
        ("availability", _) | (_, "capability") | ("ray", "flags") => SPV_ERROR_INVALID_CAPABILITY,

        ("flow", "phi" | "branch" | "same-targets") => SPV_ERROR_INVALID_ID,
        ("flow", "loop-control" | "merge" | "variables-first") => SPV_ERROR_INVALID_DATA,
        ("flow", _) | ("function", "return") => SPV_ERROR_INVALID_CFG,

        ("layout", "forward-reference") => SPV_ERROR_INVALID_ID,
        ("layout", _) | ("ids", "well-formed") | ("entry-point", "mesh-kinds") => SPV_ERROR_INVALID_LAYOUT,

        ("limit", _)
        | ("entry-point", "called" | "linkage")
        | ("interface", "built-in-block")
        | ("linkage", "function")
        | ("vulkan", "recursion" | "storage-class")
        | ("workgroup", "blocks") => SPV_ERROR_INVALID_BINARY,

        ("chain", "block-element" | "raw" | "stride")
        | ("interface", "mesh-output" | "per-primitive")
        | ("memory", "async-copy" | "lifetime" | "pipe")
        | ("pointer", "operand" | "variable")
        | ("small", "encoded-float")
        | ("tensor", "access" | "size")
        | ("type", "duplicate" | "float" | "integer" | "vector")
        | (
            "vulkan",
            "address-width" | "atomic" | "bit-count" | "bit-width" | "mode" | "per-vertex" | "ray-interface",
        )
        | ("vulkan", "texel-pointer" | "unknown-format" | "workgroup-size") => SPV_ERROR_INVALID_DATA,
        ("vulkan", name) if name.starts_with("image-") || name.ends_with("scope") || name.ends_with("semantics") => {
            SPV_ERROR_INVALID_DATA
        }

        ("abort" | "block" | "chain" | "clspv" | "constant" | "decoration" | "descriptor" | "function", _)
        | ("ids" | "interface" | "linkage" | "memory" | "physical" | "pointer" | "small" | "stage" | "tensor", _)
        | ("type" | "variable" | "vector" | "vulkan", _)
        | ("built-in" | "mode", "repeated")
        | ("composite", "copy-logical")
        | ("entry-point", "signature")
        | ("fast-math", "default")
        | ("image", "sampled-use") => SPV_ERROR_INVALID_ID,

        _ => SPV_ERROR_INVALID_DATA,
    }
}
