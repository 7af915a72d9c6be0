//! Shorthands for common declarations.

use super::{Builder, IntoOperands, operands};
use crate::base::Id;
use crate::eval::FloatFormat;
use crate::spec::{Capability, Decoration, Glsl, Op, StorageClass};
use crate::syntax::{self, NumberType};

impl Builder {
    /// Declares a capability.
    ///
    /// ```
    /// # use spvasm_opt::{Builder, Version, spirv::Capability};
    /// let mut b = Builder::new(Version::V1_3);
    /// b.capability(Capability::Shader);
    /// b.capability(Capability::Shader); // changes nothing
    /// assert_eq!(b.import("GLSL.std.450"), b.import("GLSL.std.450"));
    /// assert_eq!(b.int_type(32, false), b.int_type(32, false));
    /// ```
    pub fn capability(&mut self, capability: Capability) {
        self.emit(Op::Capability, capability);
    }

    /// Declares an extension, such as `SPV_KHR_16bit_storage`.
    pub fn extension(&mut self, name: &str) {
        self.emit(Op::Extension, name);
    }

    /// The id of an extended instruction set.
    pub fn import(&mut self, name: &str) -> Id {
        self.declare(Op::ExtInstImport, name)
    }

    /// Gives `id` a debug name, which is also its name in text.
    pub fn name(&mut self, id: Id, name: &str) {
        self.emit(Op::Name, (id, name));
    }

    /// `OpTypeVoid`.
    pub fn void_type(&mut self) -> Id {
        self.declare(Op::TypeVoid, ())
    }

    /// `OpTypeBool`.
    pub fn bool_type(&mut self) -> Id {
        self.declare(Op::TypeBool, ())
    }

    /// An integer type of `width` bits.
    pub fn int_type(&mut self, width: u32, signed: bool) -> Id {
        self.declare(Op::TypeInt, [width, signed.into()])
    }

    /// An IEEE 754 type of `width` bits.
    pub fn float_type(&mut self, width: u32) -> Id {
        self.declare(Op::TypeFloat, width)
    }

    /// A vector of `len` scalars.
    pub fn vector_type(&mut self, scalar: Id, len: u32) -> Id {
        self.declare(Op::TypeVector, (scalar, len))
    }

    /// An array without an explicit layout.
    pub fn array_type(&mut self, element: Id, len: u32) -> Id {
        let len = self.uint_constant(len);
        self.declare(Op::TypeArray, [element, len])
    }

    /// A struct without an explicit layout.
    pub fn struct_type(&mut self, members: &[Id]) -> Id {
        self.declare(Op::TypeStruct, members)
    }

    /// The array at the end of a storage buffer, whose elements lie `stride` bytes apart.
    pub fn runtime_array_type(&mut self, element: Id, stride: u32) -> Id {
        self.once((Op::TypeRuntimeArray, None, operands::collect((element, stride))), |b, id| {
            b.define(id, Op::TypeRuntimeArray, None, element);
            b.emit(Op::Decorate, (id, Decoration::ArrayStride, stride));
        })
    }

    /// The struct of a buffer, decorated `Block`. Each member comes with its offset in bytes.
    pub fn block_type(&mut self, members: &[(Id, u32)]) -> Id {
        self.once((Op::TypeStruct, None, operands::collect((Decoration::Block, members))), |b, id| {
            b.define(id, Op::TypeStruct, None, members.iter().map(|&(ty, _)| ty).collect::<Vec<_>>());
            b.emit(Op::Decorate, (id, Decoration::Block));
            for (member, &(_, offset)) in (0u32..).zip(members) {
                b.emit(Op::MemberDecorate, (id, member, Decoration::Offset, offset));
            }
        })
    }

    /// A pointer to a `pointee` in `class`.
    pub fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.declare(Op::TypePointer, (class, pointee))
    }

    /// `OpConstantTrue` or `OpConstantFalse`.
    pub fn bool_constant(&mut self, value: bool) -> Id {
        let ty = self.bool_type();
        self.value(if value { Op::ConstantTrue } else { Op::ConstantFalse }, ty, ())
    }

    /// An unsigned 32-bit constant, such as an index.
    pub fn uint_constant(&mut self, value: u32) -> Id {
        let ty = self.int_type(32, false);
        self.value(Op::Constant, ty, value)
    }

    /// A constant of the integer type `ty`. The value wraps at the type's width.
    pub fn int_constant(&mut self, ty: Id, value: i64) -> Id {
        match self.shape.number_type(Some(ty)) {
            Some(int @ NumberType::Int { width: 1..=64, .. }) => self.value(Op::Constant, ty, literal(int, value)),
            _ => self.refuse("`int_constant` needs an integer type of at most 64 bits"),
        }
    }

    /// The constant of the float type `ty` that is nearest to `value`.
    pub fn float_constant(&mut self, ty: Id, value: f64) -> Id {
        let format = match self.shape.number_type(Some(ty)) {
            Some(NumberType::Float(syntax::FloatFormat::HALF)) => FloatFormat::Half,
            Some(NumberType::Float(syntax::FloatFormat::BFLOAT16)) => FloatFormat::BFloat,
            Some(NumberType::Float(syntax::FloatFormat::SINGLE)) => FloatFormat::Single,
            Some(NumberType::Float(syntax::FloatFormat::DOUBLE)) => FloatFormat::Double,
            _ => return self.refuse("`float_constant` needs a float type of 16, 32 or 64 bits"),
        };
        let bits = NumberType::Int { width: format.width(), is_signed: false };
        self.value(Op::Constant, ty, literal(bits, format.encode(value).cast_signed()))
    }

    /// Keeps a mistake, and gives an id that lets the caller go on.
    fn refuse(&mut self, mistake: &str) -> Id {
        self.fail(mistake);
        self.reserve()
    }

    /// A new variable that holds a `ty`. It is local to the open function if `class` is `Function`, and else global.
    pub fn variable(&mut self, class: StorageClass, ty: Id) -> Id {
        let pointer = self.pointer_type(class, ty);
        self.value(Op::Variable, pointer, class)
    }

    /// An instruction of GLSL.std.450, which is imported if it is not yet.
    pub fn glsl(&mut self, function: Glsl, ty: Id, args: impl IntoOperands) -> Id {
        let set = self.import("GLSL.std.450");
        self.value(Op::ExtInst, ty, (set, function, args))
    }
}

/// The words of `value`, wrapped at the width of the integer type `ty` and extended from there as its sign asks.
pub(super) fn literal(ty: NumberType, value: i64) -> (u32, Option<u32>) {
    let bits = match ty {
        NumberType::Int { width: width @ 1..=64, is_signed: true } => {
            (value << (64 - width) >> (64 - width)).cast_unsigned()
        }
        NumberType::Int { width: width @ 1..=64, .. } => value.cast_unsigned() << (64 - width) >> (64 - width),
        _ => value.cast_unsigned(),
    };
    (bits as u32, (ty.words() > 1).then_some((bits >> 32) as u32))
}
