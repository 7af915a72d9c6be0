//! The operators and functions of GLSL that instructions stand for. Any other instruction is a call of its own name.

use super::arguments::lower_camel;
use super::expr::Operator;
use crate::spec::{ExtSet, Glsl, Op};

/// How an operation reads an integer, whatever its type says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Signed,
    Unsigned,
    /// It makes no difference, or the operand is no integer.
    Either,
}

impl Sign {
    pub fn or(self, other: Self) -> Self {
        if self == Self::Either { other } else { self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Infix(Operator, Sign),
    /// The sign is that of the left operand, which alone gives the result its type.
    Shift(Operator, Sign),
    /// A comparison of floats that treats a NaN otherwise than GLSL's does, with the word that says so.
    Comparison(Operator, &'static str),
    Prefix(&'static str),
    Conversion {
        from: Sign,
        to: Sign,
    },
    /// A function whose result has the sign of its first operand. The number says how many operands have that sign.
    Signed(&'static str, Sign, usize),
    Function(&'static str),
}

impl Spelling {
    pub fn of(op: Op) -> Option<Self> {
        use Sign::{Either, Signed, Unsigned};
        let infix = |symbol, sign| Self::Infix(Operator(symbol), sign);
        let unordered = |symbol| Self::Comparison(Operator(symbol), "unordered");
        Some(match op {
            Op::IAdd | Op::FAdd => infix("+", Either),
            Op::ISub | Op::FSub => infix("-", Either),
            Op::IMul | Op::FMul | Op::VectorTimesScalar | Op::MatrixTimesScalar => infix("*", Either),
            Op::VectorTimesMatrix | Op::MatrixTimesVector | Op::MatrixTimesMatrix => infix("*", Either),
            Op::FDiv => infix("/", Either),
            Op::SDiv => infix("/", Signed),
            Op::UDiv => infix("/", Unsigned),
            Op::SMod => infix("%", Signed),
            Op::UMod => infix("%", Unsigned),
            Op::BitwiseAnd => infix("&", Either),
            Op::BitwiseOr => infix("|", Either),
            Op::BitwiseXor => infix("^", Either),
            Op::LogicalAnd => infix("&&", Either),
            Op::LogicalOr => infix("||", Either),
            Op::ShiftLeftLogical => Self::Shift(Operator("<<"), Either),
            Op::ShiftRightLogical => Self::Shift(Operator(">>"), Unsigned),
            Op::ShiftRightArithmetic => Self::Shift(Operator(">>"), Signed),
            Op::SNegate | Op::FNegate => Self::Prefix("-"),
            Op::Not => Self::Prefix("~"),
            Op::LogicalNot => Self::Prefix("!"),

            Op::IEqual | Op::LogicalEqual | Op::FOrdEqual => infix("==", Either),
            Op::INotEqual | Op::LogicalNotEqual | Op::FUnordNotEqual => infix("!=", Either),
            Op::FOrdLessThan => infix("<", Either),
            Op::FOrdLessThanEqual => infix("<=", Either),
            Op::FOrdGreaterThan => infix(">", Either),
            Op::FOrdGreaterThanEqual => infix(">=", Either),
            Op::SLessThan => infix("<", Signed),
            Op::SLessThanEqual => infix("<=", Signed),
            Op::SGreaterThan => infix(">", Signed),
            Op::SGreaterThanEqual => infix(">=", Signed),
            Op::ULessThan => infix("<", Unsigned),
            Op::ULessThanEqual => infix("<=", Unsigned),
            Op::UGreaterThan => infix(">", Unsigned),
            Op::UGreaterThanEqual => infix(">=", Unsigned),
            Op::FOrdNotEqual => Self::Comparison(Operator("!="), "ordered"),
            Op::FUnordEqual => unordered("=="),
            Op::FUnordLessThan => unordered("<"),
            Op::FUnordLessThanEqual => unordered("<="),
            Op::FUnordGreaterThan => unordered(">"),
            Op::FUnordGreaterThanEqual => unordered(">="),

            Op::FConvert => Self::Conversion { from: Either, to: Either },
            Op::SConvert => Self::Conversion { from: Signed, to: Signed },
            Op::UConvert => Self::Conversion { from: Unsigned, to: Unsigned },
            Op::ConvertFToS => Self::Conversion { from: Either, to: Signed },
            Op::ConvertFToU => Self::Conversion { from: Either, to: Unsigned },
            Op::ConvertSToF => Self::Conversion { from: Signed, to: Either },
            Op::ConvertUToF => Self::Conversion { from: Unsigned, to: Either },

            Op::BitFieldSExtract => Self::Signed("bitfieldExtract", Signed, 1),
            Op::BitFieldUExtract => Self::Signed("bitfieldExtract", Unsigned, 1),
            _ => Self::Function(FUNCTIONS.iter().find(|row| row.0 == op)?.1),
        })
    }

    pub fn of_glsl(op: Glsl) -> Option<Self> {
        use Sign::{Signed, Unsigned};
        Some(match op {
            Glsl::SAbs => Self::Signed("abs", Signed, 1),
            Glsl::SSign => Self::Signed("sign", Signed, 1),
            Glsl::SMin => Self::Signed("min", Signed, 2),
            Glsl::UMin => Self::Signed("min", Unsigned, 2),
            Glsl::SMax => Self::Signed("max", Signed, 2),
            Glsl::UMax => Self::Signed("max", Unsigned, 2),
            Glsl::SClamp => Self::Signed("clamp", Signed, 3),
            Glsl::UClamp => Self::Signed("clamp", Unsigned, 3),
            Glsl::FindSMsb => Self::Signed("findMSB", Signed, 1),
            Glsl::FindUMsb => Self::Signed("findMSB", Unsigned, 1),
            _ => Self::Function(GLSL_FUNCTIONS.iter().find(|row| row.0 == op)?.1),
        })
    }
}

/// Those whose name in GLSL is not the opcode's.
const FUNCTIONS: &[(Op, &str)] = &[
    (Op::FMod, "mod"),
    (Op::IsNan, "isnan"),
    (Op::IsInf, "isinf"),
    (Op::BitFieldInsert, "bitfieldInsert"),
    (Op::BitReverse, "bitfieldReverse"),
    (Op::DPdx, "dFdx"),
    (Op::DPdy, "dFdy"),
    (Op::DPdxFine, "dFdxFine"),
    (Op::DPdyFine, "dFdyFine"),
    (Op::DPdxCoarse, "dFdxCoarse"),
    (Op::DPdyCoarse, "dFdyCoarse"),
    (Op::ImageSampleImplicitLod, "texture"),
    (Op::ImageSampleExplicitLod, "texture"),
    (Op::ImageSampleDrefImplicitLod, "textureShadow"),
    (Op::ImageSampleDrefExplicitLod, "textureShadow"),
    (Op::ImageSampleProjImplicitLod, "textureProj"),
    (Op::ImageSampleProjExplicitLod, "textureProj"),
    (Op::ImageSampleProjDrefImplicitLod, "textureProjShadow"),
    (Op::ImageSampleProjDrefExplicitLod, "textureProjShadow"),
    (Op::ImageSparseSampleImplicitLod, "sparseTexture"),
    (Op::ImageSparseSampleExplicitLod, "sparseTexture"),
    (Op::ImageFetch, "texelFetch"),
    (Op::ImageGather, "textureGather"),
    (Op::ImageDrefGather, "textureGatherShadow"),
    (Op::ImageRead, "imageLoad"),
    (Op::ImageWrite, "imageStore"),
    (Op::ImageQuerySize, "imageSize"),
    (Op::ImageQuerySizeLod, "textureSize"),
    (Op::ImageQueryLod, "textureQueryLod"),
    (Op::ImageQueryLevels, "textureQueryLevels"),
    (Op::ImageQuerySamples, "textureSamples"),
    (Op::AtomicIAdd, "atomicAdd"),
    (Op::AtomicISub, "atomicSub"),
    (Op::AtomicFAddEXT, "atomicAdd"),
    (Op::EmitVertex, "EmitVertex"),
    (Op::EndPrimitive, "EndPrimitive"),
    (Op::SetMeshOutputsEXT, "SetMeshOutputsEXT"),
    (Op::EmitMeshTasksEXT, "EmitMeshTasksEXT"),
    (Op::DemoteToHelperInvocation, "demote"),
    (Op::CooperativeMatrixLoadKHR, "coopMatLoad"),
    (Op::CooperativeMatrixStoreKHR, "coopMatStore"),
    (Op::CooperativeMatrixMulAddKHR, "coopMatMulAdd"),
];

const GLSL_FUNCTIONS: &[(Glsl, &str)] = &[
    (Glsl::FAbs, "abs"),
    (Glsl::FSign, "sign"),
    (Glsl::FMin, "min"),
    (Glsl::FMax, "max"),
    (Glsl::FClamp, "clamp"),
    (Glsl::FMix, "mix"),
    (Glsl::Atan2, "atan"),
    (Glsl::InverseSqrt, "inversesqrt"),
    (Glsl::MatrixInverse, "inverse"),
    (Glsl::SmoothStep, "smoothstep"),
    (Glsl::FaceForward, "faceforward"),
    (Glsl::FindILsb, "findLSB"),
];

/// The other names that are called in pseudo-code, and the starts of such names.
const OTHER_FUNCTIONS: &[&str] =
    &["barrier", "bitfieldExtract", "debugPrintfEXT", "findMSB", "highp", "mediump", "precise", "with"];
const FAMILIES: &[&str] = &["floatBitsTo", "intBitsTo", "uintBitsTo", "nonuniformEXT", "subgroup", "inBounds"];

/// Whether a call of `name` could be taken for an instruction.
pub fn is_built_in(name: &str) -> bool {
    let stem = name.strip_suffix("Lod").or_else(|| name.strip_suffix("Grad")).unwrap_or(name);
    let is_opcode = || {
        let (first, rest) = name.split_at_checked(1)?;
        let op = Op::from_name(format!("Op{}{rest}", first.to_ascii_uppercase()).as_bytes())?;
        Some(name.starts_with(char::is_lowercase) && Spelling::of(op).is_none())
    };
    FUNCTIONS.iter().any(|row| row.1 == name || row.1 == stem)
        || GLSL_FUNCTIONS.iter().any(|row| row.1 == name)
        || OTHER_FUNCTIONS.contains(&name)
        || !name.contains('_') && FAMILIES.iter().any(|family| name.starts_with(family))
        || ExtSet::GlslStd450.info().spellings().any(|glsl| glsl.len() == name.len() && lower_camel(glsl) == name)
        || is_opcode() == Some(true)
}
