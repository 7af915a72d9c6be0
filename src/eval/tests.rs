use super::Operation::{Core, Glsl as Ext};
use super::*;

fn int(width: u32, value: i64) -> Value {
    Value::new(Shape::scalar(Scalar::Int { width }), [value.cast_unsigned()])
}

fn float(format: FloatFormat, x: f64) -> Value {
    Value::new(Shape::scalar(Scalar::Float(format)), [format.encode(x)])
}

fn matrix(rows: u32, lanes: &[f32]) -> Value {
    let shape = Shape { scalar: Scalar::FLOAT, rows, columns: lanes.len() as u32 / rows };
    Value::new(shape, lanes.iter().map(|x| x.to_bits().into()))
}

fn floats(lanes: &[f32]) -> Value {
    matrix(lanes.len() as u32, lanes)
}

#[track_caller]
fn gives(operation: Operation, args: &[Value], expected: Value) {
    assert_eq!(evaluate(operation, expected.shape, args), Ok(expected));
}

#[track_caller]
fn is_undefined(operation: Operation, args: &[Value]) {
    assert_eq!(evaluate(operation, args[0].shape, args), Err(NoValue::Undefined));
}

#[test]
fn integers_wrap_and_divide_at_their_own_width() {
    for width in [8, 16, 32, 64] {
        let (n, min) = (|value| int(width, value), -1 << (width - 1));
        gives(Core(Op::IAdd), &[n(-1), n(2)], n(1));
        gives(Core(Op::SDiv), &[n(-7), n(2)], n(-3));
        gives(Core(Op::SRem), &[n(-7), n(3)], n(-1));
        gives(Core(Op::SMod), &[n(-7), n(3)], n(2));
        gives(Core(Op::SMod), &[n(7), n(-3)], n(-2));
        gives(Core(Op::ShiftRightArithmetic), &[n(min), int(8, i64::from(width) - 1)], n(-1));
        gives(Core(Op::BitReverse), &[n(1)], n(min));
        gives(Ext(Glsl::SAbs), &[n(min)], n(min));
        is_undefined(Core(Op::SDiv), &[n(min), n(-1)]);
        is_undefined(Core(Op::UMod), &[n(1), n(0)]);
        is_undefined(Core(Op::ShiftLeftLogical), &[n(1), int(32, width.into())]);
    }
}

#[test]
fn bit_fields_may_be_empty_or_whole() {
    let n = |value| int(64, value);
    gives(Core(Op::BitFieldInsert), &[n(5), n(-1), n(64), n(0)], n(5));
    gives(Core(Op::BitFieldInsert), &[n(5), n(-2), n(0), n(64)], n(-2));
    gives(Core(Op::BitFieldSExtract), &[n(0b1100), n(1), n(3)], n(-2));
    gives(Ext(Glsl::FindSMsb), &[int(32, -1)], int(32, -1));
    is_undefined(Core(Op::BitFieldUExtract), &[n(1), n(60), n(5)]);
}

#[test]
fn narrow_floats_are_rounded_once() {
    let just_past_a_tie = 1.0 + 2f64.powi(-11) + 2f64.powi(-40);
    assert_eq!(FloatFormat::Half.encode(just_past_a_tie), 0x3c01);
    assert_eq!(FloatFormat::Half.encode(-1e-300), 0x8000);
    gives(Core(Op::ConvertUToF), &[int(64, (1 << 60) + (1 << 36) + 1)], floats(&[2f32.powi(60).next_up()]));
    let (x, y, z) = (1.0 + 2f32.powi(-12), 1.0 + 2f32.powi(-12), 2f32.powi(-80));
    gives(Ext(Glsl::Fma), &[x, y, z].map(|x| floats(&[x])), floats(&[x.mul_add(y, z)]));
}

#[test]
fn floats_keep_signs_and_give_one_nan() {
    for format in [FloatFormat::Half, FloatFormat::BFloat, FloatFormat::Single, FloatFormat::Double] {
        let x = |x| float(format, x);
        gives(Core(Op::FSub), &[x(f64::INFINITY), x(f64::INFINITY)], x(f64::NAN));
        gives(Core(Op::FAdd), &[x(-0.0), x(0.0)], x(0.0));
        gives(Core(Op::FMod), &[x(-7.0), x(3.0)], x(2.0));
        gives(Ext(Glsl::NMin), &[x(0.0), x(-0.0)], x(-0.0));
        gives(Ext(Glsl::NMax), &[x(f64::NAN), x(1.0)], x(1.0));
        gives(Core(Op::ConvertFToS), &[x(-128.0)], int(8, -128));
        assert_eq!(evaluate(Core(Op::ConvertFToS), int(8, 0).shape, &[x(128.0)]), Err(NoValue::Undefined));
        is_undefined(Ext(Glsl::Pow), &[x(-1.0), x(2.0)]);
        is_undefined(Ext(Glsl::FClamp), &[x(0.0), x(2.0), x(1.0)]);
        assert!(x(f64::NAN).has_nan() && x(f64::INFINITY).has_infinity() && !x(0.0).has_denormal());
        assert!(Value::new(x(0.0).shape, [1]).has_denormal());
    }
}

#[test]
fn matrices_are_column_major() {
    let wide = matrix(2, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    gives(Core(Op::MatrixTimesVector), &[wide.clone(), floats(&[1.0, 10.0, 100.0])], floats(&[531.0, 642.0]));
    gives(Core(Op::VectorTimesMatrix), &[floats(&[1.0, 10.0]), wide.clone()], floats(&[21.0, 43.0, 65.0]));
    gives(Core(Op::Transpose), &[wide], matrix(3, &[1.0, 3.0, 5.0, 2.0, 4.0, 6.0]));
    gives(Core(Op::OuterProduct), &[floats(&[1.0, 2.0]), floats(&[3.0, 5.0])], matrix(2, &[3.0, 6.0, 5.0, 10.0]));
    gives(Ext(Glsl::MatrixInverse), &[matrix(2, &[1.0, 2.0, 3.0, 4.0])], matrix(2, &[-2.0, 1.0, 1.5, -0.5]));
}

#[test]
fn packing_puts_the_first_lane_lowest() {
    gives(Ext(Glsl::PackSnorm4x8), &[floats(&[1.0, -1.0, 0.0, 9.0])], int(32, 0x7f00_817f));
    gives(Ext(Glsl::UnpackHalf2x16), &[int(32, 0xc000_3c00)], floats(&[1.0, -2.0]));
    gives(Core(Op::Bitcast), &[floats(&[0.0, 1.0])], int(64, 0x3f80_0000 << 32));
    gives(Core(Op::SUDot), &[int(32, 0x02ff), int(32, 0x03ff)], int(32, -249));
    gives(Core(Op::UDotAccSat), &[int(32, 2), int(32, 3), int(32, -2)], int(32, -1));
}

#[test]
fn pairs() {
    let pair = |operation, args: &[Value]| evaluate_pair(operation, [args[0].shape; 2], args);
    assert_eq!(pair(Core(Op::SMulExtended), &[int(64, -2), int(64, 3)]), Ok([int(64, -6), int(64, -1)]));
    assert_eq!(pair(Core(Op::IAddCarry), &[int(8, 200), int(8, 100)]), Ok([int(8, 44), int(8, 1)]));
    assert_eq!(pair(Ext(Glsl::ModfStruct), &[floats(&[-2.5])]), Ok([floats(&[-0.5]), floats(&[-2.0])]));
}

#[test]
fn any_operands_give_the_shape_asked_for_or_no_value() {
    let values = [int(1, 1), int(64, i64::MIN), int(8, -1), floats(&[1.0; 3]), matrix(2, &[0.0; 4])];
    let core = (0..450).filter_map(Op::from_word).map(Core);
    for operation in core.chain((0..90).filter_map(Glsl::from_word).map(Ext)) {
        for choice in 0..values.len().pow(3) {
            let [a, b, result] = [1, 5, 25].map(|digit| values[choice / digit % 5].clone());
            let args = [a, b.clone(), b.clone(), b];
            for count in 0..=4 {
                if let Ok(value) = evaluate(operation, result.shape, &args[..count]) {
                    assert_eq!(value, Value::new(result.shape, value.lanes.clone()));
                    assert_eq!(value.lanes.len(), result.lanes.len());
                }
            }
        }
    }
}
