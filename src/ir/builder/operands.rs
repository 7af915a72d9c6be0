//! Rust values as operands.

use crate::base::Id;
use crate::listing::{Operand, string_operands};
use crate::spec::enums;

/// What can be given as the operands of an instruction, after its type and result.
///
/// That is an [`Id`], a string, a number, one of the common enumerants in [`spirv`](crate::spirv), or an array, slice,
/// `Option` or tuple of any of them; `()` is none. A 64-bit number takes two words. Any other enumerant is given as its
/// word.
///
/// ```
/// # use spvasm_opt::{Builder, Version, spirv::{Decoration, Op}};
/// # let mut b = Builder::new(Version::V1_3);
/// # let float = b.float_type(32);
/// let light = b.struct_type(&[float]);
/// b.emit(Op::MemberName, (light, 0, "radius"));
/// b.emit(Op::MemberDecorate, (light, 0, Decoration::Offset, 16));
/// ```
pub trait IntoOperands {
    /// Appends the words and ids that `self` stands for.
    fn append_to(&self, out: &mut Vec<Operand>);
}

pub(super) fn collect(operands: impl IntoOperands) -> Vec<Operand> {
    let mut out = Vec::new();
    operands.append_to(&mut out);
    out
}

macro_rules! operands {
    ($($({$($generics:tt)*})? $ty:ty => |$value:pat_param, $out:pat_param| $body:expr;)*) => {
        $(impl$(<$($generics)*>)? IntoOperands for $ty {
            fn append_to(&self, $out: &mut Vec<Operand>) {
                let $value = self;
                $body
            }
        })*
    };
}

operands! {
    Operand => |&operand, out| out.push(operand);
    Id => |&id, out| out.push(Operand::Id(id));
    u32 => |&word, out| out.push(Operand::Word(word));
    i32 => |number, out| number.cast_unsigned().append_to(out);
    u64 => |&number, out| [number as u32, (number >> 32) as u32].append_to(out);
    str => |text, out| out.extend(string_operands(text.as_bytes()));
    String => |text, out| text.as_str().append_to(out);
    () => |(), _| ();
    {T: IntoOperands + ?Sized} &T => |&value, out| value.append_to(out);
    {T: IntoOperands} Option<T> => |value, out| value.as_slice().append_to(out);
    {T: IntoOperands} [T] => |values, out| values.iter().for_each(|value| value.append_to(out));
    {T: IntoOperands} Vec<T> => |values, out| values.as_slice().append_to(out);
    {T: IntoOperands, const N: usize} [T; N] => |values, out| values.as_slice().append_to(out);
}

macro_rules! tuples {
    ($(($($value:ident: $ty:ident),*))*) => {
        operands! { $({$($ty: IntoOperands),*} ($($ty,)*) => |($($value,)*), out| { $($value.append_to(out);)* };)* }
    };
}

tuples! {
    (a: A, b: B)
    (a: A, b: B, c: C)
    (a: A, b: B, c: C, d: D)
    (a: A, b: B, c: C, d: D, e: E)
    (a: A, b: B, c: C, d: D, e: E, f: F)
    (a: A, b: B, c: C, d: D, e: E, f: F, g: G)
    (a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H)
}

macro_rules! enumerants {
    ($($kind:ident)*) => {
        operands! { $(enums::$kind => |&value, out| u32::from(value).append_to(out);)* }
    };
}

enumerants! {
    AccessQualifier AddressingModel BuiltIn Capability DebugOp Decoration Dim ExecutionMode ExecutionModel FPEncoding
    FPFastMathMode FPRoundingMode FunctionControl Glsl GroupOperation ImageFormat ImageOperands LinkageType LoopControl
    MemoryAccess MemoryModel Op SelectionControl SourceLanguage StorageClass
}
