//! Target environments, contexts, and the library's version.

use std::ffi::{CStr, c_char, c_int};
use std::mem::MaybeUninit;

use spvasm_opt::TargetEnv;

use crate::boundary::{number_of, string};
use spv_target_env::*;

/// Where a module is meant to run. `SPV_ENV_WEBGPU_0` and `SPV_ENV_MAX` stand for no environment.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum spv_target_env {
    SPV_ENV_UNIVERSAL_1_0,
    SPV_ENV_VULKAN_1_0,
    SPV_ENV_UNIVERSAL_1_1,
    SPV_ENV_OPENCL_2_1,
    SPV_ENV_OPENCL_2_2,
    SPV_ENV_OPENGL_4_0,
    SPV_ENV_OPENGL_4_1,
    SPV_ENV_OPENGL_4_2,
    SPV_ENV_OPENGL_4_3,
    SPV_ENV_OPENGL_4_5,
    SPV_ENV_UNIVERSAL_1_2,
    SPV_ENV_OPENCL_1_2,
    SPV_ENV_OPENCL_EMBEDDED_1_2,
    SPV_ENV_OPENCL_2_0,
    SPV_ENV_OPENCL_EMBEDDED_2_0,
    SPV_ENV_OPENCL_EMBEDDED_2_1,
    SPV_ENV_OPENCL_EMBEDDED_2_2,
    SPV_ENV_UNIVERSAL_1_3,
    SPV_ENV_VULKAN_1_1,
    SPV_ENV_WEBGPU_0,
    SPV_ENV_UNIVERSAL_1_4,
    SPV_ENV_VULKAN_1_1_SPIRV_1_4,
    SPV_ENV_UNIVERSAL_1_5,
    SPV_ENV_VULKAN_1_2,
    SPV_ENV_UNIVERSAL_1_6,
    SPV_ENV_VULKAN_1_3,
    SPV_ENV_VULKAN_1_4,
    SPV_ENV_MAX,
}

struct Row {
    env: spv_target_env,
    name: &'static str,
    description: &'static CStr,
}

const fn row(env: spv_target_env, name: &'static str, description: &'static CStr) -> Row {
    Row { env, name, description }
}

static ROWS: [Row; 26] = [
    row(SPV_ENV_UNIVERSAL_1_0, "spv1.0", c"SPIR-V 1.0"),
    row(SPV_ENV_UNIVERSAL_1_1, "spv1.1", c"SPIR-V 1.1"),
    row(SPV_ENV_UNIVERSAL_1_2, "spv1.2", c"SPIR-V 1.2"),
    row(SPV_ENV_UNIVERSAL_1_3, "spv1.3", c"SPIR-V 1.3"),
    row(SPV_ENV_UNIVERSAL_1_4, "spv1.4", c"SPIR-V 1.4"),
    row(SPV_ENV_UNIVERSAL_1_5, "spv1.5", c"SPIR-V 1.5"),
    row(SPV_ENV_UNIVERSAL_1_6, "spv1.6", c"SPIR-V 1.6"),
    row(SPV_ENV_VULKAN_1_0, "vulkan1.0", c"SPIR-V 1.0 (under Vulkan 1.0 semantics)"),
    row(SPV_ENV_VULKAN_1_1, "vulkan1.1", c"SPIR-V 1.3 (under Vulkan 1.1 semantics)"),
    row(SPV_ENV_VULKAN_1_1_SPIRV_1_4, "vulkan1.1spv1.4", c"SPIR-V 1.4 (under Vulkan 1.1 semantics)"),
    row(SPV_ENV_VULKAN_1_2, "vulkan1.2", c"SPIR-V 1.5 (under Vulkan 1.2 semantics)"),
    row(SPV_ENV_VULKAN_1_3, "vulkan1.3", c"SPIR-V 1.6 (under Vulkan 1.3 semantics)"),
    row(SPV_ENV_VULKAN_1_4, "vulkan1.4", c"SPIR-V 1.6 (under Vulkan 1.4 semantics)"),
    row(SPV_ENV_OPENCL_1_2, "opencl1.2", c"SPIR-V 1.0 (under OpenCL 1.2 Full Profile semantics)"),
    row(SPV_ENV_OPENCL_EMBEDDED_1_2, "opencl1.2embedded", c"SPIR-V 1.0 (under OpenCL 1.2 Embedded Profile semantics)"),
    row(SPV_ENV_OPENCL_2_0, "opencl2.0", c"SPIR-V 1.0 (under OpenCL 2.0 Full Profile semantics)"),
    row(SPV_ENV_OPENCL_EMBEDDED_2_0, "opencl2.0embedded", c"SPIR-V 1.0 (under OpenCL 2.0 Embedded Profile semantics)"),
    row(SPV_ENV_OPENCL_2_1, "opencl2.1", c"SPIR-V 1.0 (under OpenCL 2.1 Full Profile semantics)"),
    row(SPV_ENV_OPENCL_EMBEDDED_2_1, "opencl2.1embedded", c"SPIR-V 1.0 (under OpenCL 2.1 Embedded Profile semantics)"),
    row(SPV_ENV_OPENCL_2_2, "opencl2.2", c"SPIR-V 1.2 (under OpenCL 2.2 Full Profile semantics)"),
    row(SPV_ENV_OPENCL_EMBEDDED_2_2, "opencl2.2embedded", c"SPIR-V 1.2 (under OpenCL 2.2 Embedded Profile semantics)"),
    row(SPV_ENV_OPENGL_4_0, "opengl4.0", c"SPIR-V 1.0 (under OpenGL 4.0 semantics)"),
    row(SPV_ENV_OPENGL_4_1, "opengl4.1", c"SPIR-V 1.0 (under OpenGL 4.1 semantics)"),
    row(SPV_ENV_OPENGL_4_2, "opengl4.2", c"SPIR-V 1.0 (under OpenGL 4.2 semantics)"),
    row(SPV_ENV_OPENGL_4_3, "opengl4.3", c"SPIR-V 1.0 (under OpenGL 4.3 semantics)"),
    row(SPV_ENV_OPENGL_4_5, "opengl4.5", c"SPIR-V 1.0 (under OpenGL 4.5 semantics)"),
];

/// The environments of Vulkan by ascending features, each with the minor number of its version.
const VULKAN: [(spv_target_env, u32); 6] = [
    (SPV_ENV_VULKAN_1_0, 0),
    (SPV_ENV_VULKAN_1_1, 1),
    (SPV_ENV_VULKAN_1_1_SPIRV_1_4, 1),
    (SPV_ENV_VULKAN_1_2, 2),
    (SPV_ENV_VULKAN_1_3, 3),
    (SPV_ENV_VULKAN_1_4, 4),
];

fn row_of(number: c_int) -> Option<&'static Row> {
    ROWS.iter().find(|row| row.env as c_int == number)
}

pub(crate) fn target_env(number: c_int) -> Option<TargetEnv> {
    row_of(number)?.name.parse().ok()
}

/// The environment of the calls that take it. It never changes, so threads may share it.
pub struct spv_context_t {
    pub(crate) env: TargetEnv,
}

pub type spv_context = *mut spv_context_t;
pub type spv_const_context = *const spv_context_t;

/// The version of spvasm-opt, as a string that is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn spvSoftwareVersionString() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The name and the version of spvasm-opt, as a string that is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn spvSoftwareVersionDetailsString() -> *const c_char {
    concat!("spvasm-opt ", env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// An environment in words, as a string that is never freed. It is empty for what is no environment.
#[unsafe(no_mangle)]
pub extern "C" fn spvTargetEnvDescription(env: MaybeUninit<spv_target_env>) -> *const c_char {
    row_of(number_of(env)).map_or(c"", |row| row.description).as_ptr()
}

/// Whether `name` is that of an environment, such as `vulkan1.3`. Stores it, or else `SPV_ENV_UNIVERSAL_1_0`.
///
/// # Safety
///
/// `name` must end in a NUL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvParseTargetEnv(name: *const c_char, env: Option<&mut MaybeUninit<spv_target_env>>) -> bool {
    // SAFETY: the caller vouches for the NUL.
    let name = unsafe { string(name) }.unwrap_or_default();
    let found = ROWS.iter().find(|row| row.name.as_bytes() == name.as_bytes());
    if let Some(env) = env {
        env.write(found.map_or(SPV_ENV_UNIVERSAL_1_0, |row| row.env));
    }
    found.is_some()
}

/// Whether some environment has both versions. Stores the least that does. `vulkan_version` is packed as by
/// `VK_MAKE_API_VERSION`, and its patch number does not count; `spirv_version` is the second word of a binary.
#[unsafe(no_mangle)]
pub extern "C" fn spvParseVulkanEnv(
    vulkan_version: u32,
    spirv_version: u32,
    env: Option<&mut MaybeUninit<spv_target_env>>,
) -> bool {
    let wanted = (vulkan_version >> 22, vulkan_version >> 12 & 0x3ff);
    let found = VULKAN.into_iter().find(|&(env, minor)| {
        wanted <= (1, minor) && target_env(env as c_int).is_some_and(|env| spirv_version <= env.version().word())
    });
    if let Some((env, (least, _))) = env.zip(found) {
        env.write(least);
    }
    found.is_some()
}

/// Makes a context, or returns null if `env` is no environment.
#[unsafe(no_mangle)]
pub extern "C" fn spvContextCreate(env: MaybeUninit<spv_target_env>) -> Option<Box<spv_context_t>> {
    target_env(number_of(env)).map(|env| Box::new(spv_context_t { env }))
}

/// Frees a context. What was made with it lives on.
#[unsafe(no_mangle)]
pub extern "C" fn spvContextDestroy(context: Option<Box<spv_context_t>>) {
    drop(context);
}
