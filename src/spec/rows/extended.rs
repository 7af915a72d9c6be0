//! What the instructions of the extended sets do.

use super::effects::Effects;
use super::table::rows;
use crate::spec::{ExtSet, Glsl};

impl ExtSet {
    /// The effects of the set's instruction `number`.
    pub fn effects(self, number: u32) -> Effects {
        rows! { self, ExtSet;
            Glsl::from_word(number).map_or(Effects::UNKNOWN, Glsl::effects) => { GlslStd450 }
            Effects::POISONS => { SpvAmdShaderTrinaryMinmax }
            // A description of the source is no part of what the module does.
            Effects::PURE => { Debuginfo OpenclDebuginfo100 NonsemanticShaderDebuginfo }
            Effects::OPAQUE => {
                OpenclStd100 SpvAmdGcnShader SpvAmdShaderBallot SpvAmdShaderExplicitVertexParameter Tosa0010001
                ArmMotionEngine100 NonsemanticDebugprintf NonsemanticDebugbreak NonsemanticClspvreflection
                NonsemanticVkspreflection ArmExperimentalMlOperations NonsemanticGraphDebuginfo
            }
        }
    }
}

impl Glsl {
    pub(crate) fn effects(self) -> Effects {
        rows! { self, Glsl;
            Effects::PURE => {
                Round RoundEven Trunc FAbs SAbs FSign SSign Floor Ceil Fract Radians Degrees Sin Cos Tan Atan Sinh Cosh
                Tanh Asinh Exp Exp2 Determinant ModfStruct UMin SMin UMax SMax NMin NMax FMix Step Fma PackSnorm4x8
                PackUnorm4x8 PackSnorm2x16 PackUnorm2x16 PackHalf2x16 UnpackSnorm2x16 UnpackUnorm2x16 UnpackHalf2x16
                UnpackSnorm4x8 UnpackUnorm4x8 UnpackDouble2x32 Length Distance Cross FaceForward Reflect Refract
                FindILsb FindSMsb FindUMsb
            }
            // These have a domain.
            Effects::POISONS => {
                Asin Acos Acosh Atanh Atan2 Pow Log Log2 Sqrt InverseSqrt MatrixInverse FMin FMax FClamp UClamp SClamp
                NClamp SmoothStep FrexpStruct Ldexp PackDouble2x32 Normalize
            }
            Effects::WRITES_OPERAND | Effects::POISONS => { Modf Frexp }
            Effects::READS_OPERAND | Effects::CONVERGENT => {
                InterpolateAtCentroid InterpolateAtSample InterpolateAtOffset
            }
            // Reserved.
            Effects::UNKNOWN => { IMix }
        }
    }
}
