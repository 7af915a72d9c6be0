//! The operations to compare, each with the operands on which Vulkan defines it and how precise it must be.

use std::f64::consts::PI;

use super::operations::{Bound, Operands, Row};

const EXACT: Bound = Bound { single: (0.0, 0.0), half: (0.0, 0.0) };
const DIVISION: Bound = Bound { single: (2.5, 0.0), half: (2.5, 0.0) };
/// `3 + 2|x|` and, for halves, `1 + 2|x|` ULP at the largest operand.
const EXPONENTIAL: Bound = Bound { single: (19.0, 0.0), half: (17.0, 0.0) };
const LOGARITHM: Bound = Bound { single: (3.0, 1.0 / (1 << 21) as f64), half: (3.0, 1.0 / 128.0) };
const SINE: Bound = Bound { single: (0.0, 1.0 / 2048.0), half: (0.0, 1.0 / 128.0) };
const ARC: Bound = Bound { single: (4096.0, 1e-6), half: (8.0, 1.0 / 512.0) };
/// The table says only "inherited from" a formula. This is a few roundings of terms no larger than the operands give.
const INHERITED: Bound = Bound { single: (48.0, 2e-5), half: (16.0, 0.07) };
const QUOTIENT_OF_SINES: Bound = Bound { single: (16384.0, 1e-3), half: (32.0, 0.02) };

fn any(_: &Operands) -> bool {
    true
}

fn divisible(x: &Operands) -> bool {
    x.signed(1) != 0 && (x.signed(1) != -1 || x.signed(0) != -1 << (x.width - 1))
}

fn field_fits(x: &Operands) -> bool {
    x.bits.iter().rev().take(2).sum::<u64>() <= x.width.into()
}

fn no_nan(x: &Operands) -> bool {
    x.floats().all(|x| !x.is_nan())
}

fn moderate(x: &Operands) -> bool {
    x.floats().all(|x| x == 0.0 || (0.05..=8.0).contains(&x.abs()))
}

fn nonzero(x: &Operands) -> bool {
    moderate(x) && x.floats().all(|x| x != 0.0)
}

fn rows(names: &str, signature: &'static str, bound: Bound, domain: fn(&Operands) -> bool) -> Vec<Row> {
    names.split_whitespace().map(|name| Row { name: name.to_owned(), signature, bound, domain }).collect()
}

pub fn integer_rows(width: u32) -> Vec<Row> {
    let others =
        [(8, "i8 T"), (16, "i16 T"), (32, "i32 T"), (64, "i64 T")].into_iter().filter(|other| other.0 != width);
    let mut groups = vec![
        rows("OpSNegate OpNot SAbs SSign", "T T", EXACT, any),
        rows("OpIAdd OpISub OpIMul OpBitwiseAnd OpBitwiseOr OpBitwiseXor UMin UMax SMin SMax", "T T T", EXACT, any),
        rows("OpUDiv OpUMod", "T T T", EXACT, |x| x.bits[1] != 0),
        rows("OpSDiv OpSRem OpSMod", "T T T", EXACT, divisible),
        rows("OpShiftLeftLogical OpShiftRightLogical OpShiftRightArithmetic", "T T n32", EXACT, |x| {
            x.bits[1] < x.width.into()
        }),
        rows(
            "OpIEqual OpINotEqual OpULessThan OpULessThanEqual OpUGreaterThan OpUGreaterThanEqual",
            "b T T",
            EXACT,
            any,
        ),
        rows("OpSLessThan OpSLessThanEqual OpSGreaterThan OpSGreaterThanEqual", "b T T", EXACT, any),
        rows("OpSelect", "T b T T", EXACT, any),
        rows("UClamp", "T T T T", EXACT, |x| x.bits[1] <= x.bits[2]),
        rows("SClamp", "T T T T", EXACT, |x| x.signed(1) <= x.signed(2)),
        rows("OpIAddCarry OpISubBorrow OpUMulExtended OpSMulExtended", "T+T T T", EXACT, any),
        rows("OpConvertSToF OpConvertUToF", "f32 T", EXACT, any),
        rows("OpConvertSToF OpConvertUToF", "f64 T", EXACT, any),
        rows("OpConvertSToF OpConvertUToF", "f16 T", EXACT, |x| x.bits[0] < 60000),
        rows("OpSDot OpUDot OpSUDot", "T Tx4 Tx4", EXACT, any),
    ];
    groups.extend(others.map(|(_, signature)| rows("OpUConvert OpSConvert", signature, EXACT, any)));
    if width == 32 {
        groups.extend([
            rows("OpBitReverse OpBitCount FindILsb FindSMsb FindUMsb", "T T", EXACT, any),
            rows("OpBitFieldSExtract OpBitFieldUExtract", "T T n32 n32", EXACT, field_fits),
            rows("OpBitFieldInsert", "T T T n32 n32", EXACT, field_fits),
            rows("OpLogicalAnd OpLogicalOr OpLogicalEqual OpLogicalNotEqual", "b b b", EXACT, any),
            rows("OpLogicalNot", "b b", EXACT, any),
            rows("OpAny OpAll", "b bx3", EXACT, any),
            rows("OpSDotAccSat OpUDotAccSat OpSUDotAccSat", "T i8x4 i8x4 T", EXACT, any),
            rows("OpBitcast", "i8x4 T", EXACT, any),
            rows("OpBitcast", "i64 Tx2", EXACT, any),
            rows("UnpackSnorm4x8 UnpackUnorm4x8", "f32x4 T", DIVISION, any),
            rows("UnpackSnorm2x16 UnpackUnorm2x16", "f32x2 T", DIVISION, any),
            rows("UnpackHalf2x16", "f32x2 T", EXACT, |x| x.bits[0] & 0x7c00 != 0 && x.bits[0] & 0x7c00_0000 != 0),
        ]);
    }
    groups.concat()
}

pub fn float_rows(width: u32) -> Vec<Row> {
    let others = [(16, "f16 T"), (32, "f32 T"), (64, "f64 T")].into_iter().filter(|other| other.0 != width);
    let mut groups = vec![
        rows("OpFNegate FAbs Trunc Floor Ceil", "T T", EXACT, any),
        // Lavapipe 26.2 takes the double 1.5 to 1, so it is no judge of such ties.
        rows("RoundEven", "T T", EXACT, |x| x.width < 64 || x.float(0).fract().abs() != 0.5),
        rows("FSign", "T T", EXACT, |x| no_nan(x) && x.bits[0] != 1 << (x.width - 1)),
        rows("Round", "T T", EXACT, |x| x.float(0).fract().abs() != 0.5),
        rows("Fract", "T T", EXACT, nonzero),
        rows("OpFAdd OpFSub OpFMul", "T T T", EXACT, any),
        rows("FMin FMax Step", "T T T", EXACT, |x| no_nan(x) && x.floats().any(|x| x != 0.0)),
        rows("NMin NMax", "T T T", EXACT, |x| x.floats().any(|x| x != 0.0)),
        rows("FClamp NClamp", "T T T T", EXACT, |x| nonzero(x) && x.float(1) <= x.float(2)),
        rows("OpIsNan OpIsInf", "b T", EXACT, any),
        rows("OpFOrdEqual OpFOrdNotEqual OpFOrdLessThan OpFOrdLessThanEqual OpFOrdGreaterThan", "b T T", EXACT, any),
        rows("OpFOrdGreaterThanEqual OpFUnordEqual OpFUnordNotEqual OpFUnordLessThan", "b T T", EXACT, any),
        rows("OpFUnordLessThanEqual OpFUnordGreaterThan OpFUnordGreaterThanEqual", "b T T", EXACT, any),
        rows("OpConvertFToS", "i8 T", EXACT, |x| x.float(0).abs() < 128.0),
        rows("OpConvertFToS", "i32 T", EXACT, |x| x.float(0).abs() < 2e9),
        rows("OpConvertFToU", "i64 T", EXACT, |x| (0.0..1e19).contains(&x.float(0))),
        rows("ModfStruct", "T+T T", EXACT, |x| nonzero(x) && x.float(0).fract() != 0.0),
        rows("FrexpStruct", "T+i32 T", EXACT, |x| x.float(0).is_finite()),
        rows("Ldexp", "T T n32", EXACT, |x| x.float(0).abs() < 9.0 && x.bits[1] < 12),
        rows("OpVectorTimesScalar", "Tx3 Tx3 T", EXACT, any),
        rows("OpMatrixTimesScalar", "Tx2x3 Tx2x3 T", EXACT, any),
        rows("OpOuterProduct", "Tx3x2 Tx3 Tx2", EXACT, any),
        rows("OpTranspose", "Tx3x2 Tx2x3", EXACT, any),
        rows("OpFDiv", "T T T", DIVISION, |x| moderate(x) && x.float(1) != 0.0),
        // Where the quotient is close to a whole number, the formula that these inherit from may give nearly the divisor.
        rows("OpFRem OpFMod", "T T T", INHERITED, |x| {
            nonzero(x) && (0.1..0.9).contains(&(x.float(0) / x.float(1)).fract().abs())
        }),
        rows("Sqrt InverseSqrt", "T T", Bound { single: (5.0, 0.0), half: (5.0, 0.0) }, |x| {
            moderate(x) && x.float(0) > 0.0
        }),
        rows("Fma FMix", "T T T T", INHERITED, moderate),
        rows("SmoothStep", "T T T T", INHERITED, |x| moderate(x) && x.float(0) < x.float(1)),
        rows("OpDot Distance", "T Tx3 Tx3", INHERITED, moderate),
        rows("Length", "T Tx4", INHERITED, moderate),
        rows("Normalize", "Tx3 Tx3", INHERITED, nonzero),
        rows("Cross Reflect", "Tx3 Tx3 Tx3", INHERITED, |x| moderate(x) && x.floats().all(|x| x.abs() <= 3.0)),
        rows("FaceForward", "Tx2 Tx2 Tx2 Tx2", EXACT, |x| {
            nonzero(x) && (x.float(2) * x.float(4) + x.float(3) * x.float(5)).abs() > 0.1
        }),
        rows("Refract", "Tx2 Tx2 Tx2 T", INHERITED, |x| {
            moderate(x) && x.floats().all(|x| x.abs() <= 1.5) && x.float(4).abs() < 0.9
        }),
        rows("OpMatrixTimesVector", "Tx2 Tx2x3 Tx3", INHERITED, moderate),
        rows("OpVectorTimesMatrix", "Tx3 Tx2 Tx2x3", INHERITED, moderate),
        rows("OpMatrixTimesMatrix", "Tx3x2 Tx3x2 Tx2x2", INHERITED, moderate),
        rows("Determinant", "T Tx3x3", INHERITED, |x| moderate(x) && x.floats().all(|x| x.abs() <= 3.0)),
        rows("MatrixInverse", "Tx2x2 Tx2x2", INHERITED, |x| {
            moderate(x) && (x.float(0) * x.float(3) - x.float(1) * x.float(2)).abs() > 2.0
        }),
    ];
    groups.extend(others.map(|(_, signature)| rows("OpFConvert", signature, EXACT, any)));
    if width < 64 {
        groups.extend([
            rows("Radians Degrees", "T T", INHERITED, moderate),
            rows("Asin Acos", "T T", ARC, |x| x.float(0).abs() <= 1.0),
            rows("Atan", "T T", ARC, moderate),
            rows("Atan2", "T T T", ARC, nonzero),
        ]);
    }
    if width == 32 {
        groups.extend([
            // Lavapipe crashes on sines, exponentials and logarithms of halves, so only singles judge those.
            rows("Sin Cos", "T T", SINE, |x| x.float(0).abs() <= PI),
            rows("Tan", "T T", QUOTIENT_OF_SINES, |x| x.float(0).abs() <= 1.0),
            rows("Sinh Cosh Tanh Asinh", "T T", INHERITED, |x| moderate(x) && x.float(0).abs() <= 3.0),
            rows("Acosh", "T T", INHERITED, |x| moderate(x) && x.float(0) > 1.0),
            rows("Atanh", "T T", INHERITED, |x| moderate(x) && x.float(0).abs() < 1.0),
            rows("Exp Exp2", "T T", EXPONENTIAL, moderate),
            rows("Log Log2", "T T", LOGARITHM, |x| moderate(x) && x.float(0) > 0.0),
            rows("Pow", "T T T", INHERITED, |x| moderate(x) && x.float(0) > 0.0 && x.float(1).abs() <= 3.0),
            rows("OpQuantizeToF16", "T T", Bound { single: (8192.0, 0.0), half: (0.0, 0.0) }, any),
            rows("PackSnorm4x8 PackUnorm4x8", "i32 Tx4", EXACT, |x| {
                moderate(x) && x.floats().all(|x| x.abs() != 0.5 && x != f64::from(0.1f32))
            }),
            rows("PackSnorm2x16 PackUnorm2x16", "i32 Tx2", EXACT, |x| {
                moderate(x) && x.floats().all(|x| x.abs() != 0.5 && x != f64::from(0.1f32))
            }),
            rows("PackHalf2x16", "i32 Tx2", EXACT, moderate),
        ]);
    }
    groups.concat()
}
