use super::NoValue::{Poison, UndefinedBehaviour};
use super::Operation::{Core, Glsl as Ext};
use super::*;
use crate::spec::Effects;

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
fn fails(operation: Operation, args: &[Value], why: NoValue) {
    assert_eq!(evaluate(operation, args[0].shape, args), Err(why));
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
        fails(Core(Op::SDiv), &[n(min), n(-1)], UndefinedBehaviour);
        fails(Core(Op::UMod), &[n(1), n(0)], UndefinedBehaviour);
        fails(Core(Op::ShiftLeftLogical), &[n(1), int(32, width.into())], Poison);
    }
}

#[test]
fn bit_fields_may_be_empty_or_whole() {
    let n = |value| int(64, value);
    gives(Core(Op::BitFieldInsert), &[n(5), n(-1), n(64), n(0)], n(5));
    gives(Core(Op::BitFieldInsert), &[n(5), n(-2), n(0), n(64)], n(-2));
    gives(Core(Op::BitFieldSExtract), &[n(0b1100), n(1), n(3)], n(-2));
    gives(Ext(Glsl::FindSMsb), &[int(32, -1)], int(32, -1));
    fails(Core(Op::BitFieldUExtract), &[n(1), n(60), n(5)], Poison);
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
        assert_eq!(evaluate(Core(Op::ConvertFToS), int(8, 0).shape, &[x(128.0)]), Err(UndefinedBehaviour));
        fails(Ext(Glsl::Pow), &[x(-1.0), x(2.0)], Poison);
        fails(Ext(Glsl::FClamp), &[x(0.0), x(2.0), x(1.0)], Poison);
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
                _ = EVERY_MODIFIER.evaluate(operation, result.shape, &args[..count]);
                if let Ok(value) = evaluate(operation, result.shape, &args[..count]) {
                    assert_eq!(value, Value::new(result.shape, value.lanes.clone()));
                    assert_eq!(value.lanes.len(), result.lanes.len());
                }
            }
        }
    }
}

const EVERY_MODIFIER: Modifiers =
    Modifiers { promises: Promises::all(), rounding: Rounding::Up, flushes_denormals: true };

fn promising(promises: Promises) -> Modifiers {
    Modifiers { promises, ..Modifiers::default() }
}

#[test]
fn a_promise_not_to_wrap_fails_exactly_where_a_byte_wraps() {
    type Checked<T> = fn(T, T) -> Option<T>;
    let operations: [(Op, Checked<i8>, Checked<u8>); 3] = [
        (Op::IAdd, i8::checked_add, u8::checked_add),
        (Op::ISub, i8::checked_sub, u8::checked_sub),
        (Op::IMul, i8::checked_mul, u8::checked_mul),
    ];
    let scalar = Scalar::Int { width: 8 };
    for (op, signed, unsigned) in operations {
        for [x, y] in (0..=u16::MAX).map(u16::to_le_bytes) {
            let args = [x, y].map(|byte| Lane { scalar, bits: byte.into() });
            let under = |promises| promising(promises).evaluate_lane(Core(op), scalar, &args).ok();
            let expected = signed(x.cast_signed(), y.cast_signed()).map(|sum| sum.cast_unsigned().into());
            assert_eq!(under(Promises::NO_SIGNED_WRAP), expected);
            assert_eq!(under(Promises::NO_UNSIGNED_WRAP), unsigned(x, y).map(u64::from));
        }
    }
}

#[test]
fn a_float_that_was_promised_away_is_poison() {
    let add = |promises, x: f32, y: f32| {
        promising(promises).evaluate(Core(Op::FAdd), floats(&[0.0]).shape, &[floats(&[x]), floats(&[y])])
    };
    assert_eq!(add(Promises::NOT_INFINITE, f32::MAX, f32::MAX), Err(Poison));
    assert_eq!(add(Promises::NOT_NAN, f32::MAX, f32::MAX), Ok(floats(&[f32::INFINITY])));
    assert_eq!(add(Promises::NOT_NAN, f32::INFINITY, f32::NEG_INFINITY), Err(Poison));
}

#[test]
fn each_direction_rounds_to_its_own_neighbour() {
    let tiny = 2f64.powi(-100);
    for format in [FloatFormat::Single, FloatFormat::Double] {
        let one = format.encode(1.0);
        let sum = |rounding, x, y| {
            let (modifiers, args) = (Modifiers { rounding, ..Modifiers::default() }, [x, y].map(|x| float(format, x)));
            modifiers.evaluate(Core(Op::FAdd), args[0].shape, &args).unwrap().lanes[0]
        };
        assert_eq!(sum(Rounding::NearestEven, 1.0, -tiny), one);
        assert_eq!(sum(Rounding::TowardZero, 1.0, -tiny), one - 1);
        assert_eq!(sum(Rounding::TowardZero, 1.0, tiny), one);
        assert_eq!(sum(Rounding::Up, 1.0, tiny), one + 1);
        assert_eq!(sum(Rounding::Down, -1.0, -tiny), format.sign_bit() | (one + 1));
        let largest = format.encode(f64::INFINITY) - 1;
        assert_eq!(sum(Rounding::TowardZero, format.decode(largest), format.decode(largest)), largest);
    }
}

#[test]
fn narrowing_up_and_down_encloses_the_number() {
    let half = Scalar::Float(FloatFormat::Half);
    for bits in (0..0x7f80_0000).step_by(65_521).flat_map(|bits| [bits, bits | 1 << 31]) {
        let x = Lane { scalar: Scalar::FLOAT, bits };
        let [down, up] = [Rounding::Down, Rounding::Up].map(|rounding| {
            Modifiers { rounding, ..Modifiers::default() }.evaluate_lane(Core(Op::FConvert), half, &[x]).unwrap()
        });
        let range = FloatFormat::Half.decode(down)..=FloatFormat::Half.decode(up);
        assert!(range.contains(&x.float().unwrap()) && down.abs_diff(up) <= 1, "{x}");
    }
}

#[test]
fn arithmetic_flushes_denormals_and_a_cast_does_not() {
    let flushing = |operation, arg: Value, result: Value| {
        let modifiers = Modifiers { flushes_denormals: true, ..Modifiers::default() };
        assert_eq!(modifiers.evaluate(operation, result.shape, &[arg]), Ok(result));
    };
    flushing(Core(Op::FNegate), floats(&[1e-40]), floats(&[-0.0]));
    flushing(Core(Op::Bitcast), int(32, 1), floats(&[f32::from_bits(1)]));
    flushing(Ext(Glsl::UnpackHalf2x16), int(32, 0x3c00_0001), floats(&[0.0, 1.0]));
}

#[test]
fn only_a_select_hides_poison() {
    let [no, yes] = [0, 1].map(|bits| Ok(Lane { scalar: Scalar::Bool, bits }));
    let (undefined, poison) = (Err(Indefinite::Undefined), Err(Indefinite::Poison));
    assert_eq!(propagate(Core(Op::Select), &[no, poison, no]), Ok(0));
    assert_eq!(propagate(Core(Op::Select), &[yes, poison, no]), Err(Indefinite::Poison));
    assert_eq!(propagate(Core(Op::Select), &[poison, no, no]), Err(Indefinite::Poison));
    assert_eq!(propagate(Core(Op::Select), &[undefined, no, no]), Ok(0));
    assert_eq!(propagate(Core(Op::LogicalAnd), &[no, poison]), Err(Indefinite::Poison));
    assert_eq!(propagate(Core(Op::LogicalAnd), &[no, undefined]), Ok(0));
    assert_eq!(propagate(Core(Op::LogicalOr), &[no, undefined]), Err(Indefinite::Undefined));
}

/// The passes go by the table, so it must know every way in which an operation can fail.
#[test]
fn the_table_of_effects_has_each_precondition() {
    let core = (0..7000).filter_map(Op::from_word).map(|op| (Core(op), op.effects()));
    let extended = (0..90).filter_map(Glsl::from_word).map(|function| (Ext(function), function.effects()));
    let mut count = 0;
    for (operation, effects) in core.chain(extended) {
        let Some((_, otherwise)) = operation.precondition() else { continue };
        let needed = if otherwise == Poison { Effects::POISONS | Effects::PARTIAL } else { Effects::PARTIAL };
        assert!(effects.intersects(needed), "{operation:?}");
        count += 1;
    }
    assert!(count > 0);
}
