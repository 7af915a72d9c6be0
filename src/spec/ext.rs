//! Which extended instruction set an `OpExtInstImport` names.

use super::ExtSet;

/// What is known of an imported set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Import {
    /// The set's grammar, if we have it.
    pub set: Option<ExtSet>,
    /// Its instructions take only ids, and can be removed without changing what the module computes.
    pub is_non_semantic: bool,
}

impl Import {
    pub fn named(name: &[u8]) -> Self {
        let set = match name {
            b"GLSL.std.450" => Some(ExtSet::GlslStd450),
            b"OpenCL.std" => Some(ExtSet::OpenclStd100),
            b"DebugInfo" => Some(ExtSet::Debuginfo),
            b"OpenCL.DebugInfo.100" => Some(ExtSet::OpenclDebuginfo100),
            b"TOSA.001000.1" => Some(ExtSet::Tosa0010001),
            b"Arm.MotionEngine.100" => Some(ExtSet::ArmMotionEngine100),
            b"SPV_AMD_gcn_shader" => Some(ExtSet::SpvAmdGcnShader),
            b"SPV_AMD_shader_ballot" => Some(ExtSet::SpvAmdShaderBallot),
            b"SPV_AMD_shader_explicit_vertex_parameter" => Some(ExtSet::SpvAmdShaderExplicitVertexParameter),
            b"SPV_AMD_shader_trinary_minmax" => Some(ExtSet::SpvAmdShaderTrinaryMinmax),
            b"NonSemantic.DebugPrintf" => Some(ExtSet::NonsemanticDebugprintf),
            _ if name.starts_with(b"NonSemantic.Shader.DebugInfo.") => Some(ExtSet::NonsemanticShaderDebuginfo),
            _ if name.starts_with(b"NonSemantic.ClspvReflection.") => Some(ExtSet::NonsemanticClspvreflection),
            _ if name.starts_with(b"NonSemantic.VkspReflection.") => Some(ExtSet::NonsemanticVkspreflection),
            _ if name.starts_with(b"NonSemantic.Graph.DebugInfo.") => Some(ExtSet::NonsemanticGraphDebuginfo),
            _ if name.starts_with(b"Arm.ExperimentalMLOperations.") => Some(ExtSet::ArmExperimentalMlOperations),
            // `NonSemantic.DebugBreak` has a grammar, but other assemblers read its one instruction only by number.
            _ => None,
        };
        Self { set, is_non_semantic: name.starts_with(b"NonSemantic.") }
    }

    /// Whether the set describes the source program. The three such sets number their common instructions alike.
    pub fn is_debug_info(self) -> bool {
        matches!(self.set, Some(ExtSet::NonsemanticShaderDebuginfo | ExtSet::OpenclDebuginfo100 | ExtSet::Debuginfo))
    }
}
