//! The vocabulary in which signatures say what type an operand or a result must have.

use std::fmt;

use super::shape::Kinds;
use crate::spec::{Op, StorageClass};

/// A type that another one is compared with.
#[derive(Clone, Copy, Debug)]
pub enum Slot {
    Result,
    /// The type of the first operand that is an id.
    First,
}

#[derive(Clone, Copy, Debug)]
pub enum Lanes {
    Scalar,
    ScalarOrVector,
    /// Either of those, or a cooperative matrix, on whose elements the operation works.
    Elementwise,
    Vector,
    Exactly(u8),
    Of(Slot),
}

#[derive(Clone, Copy, Debug)]
pub enum Width {
    Any,
    Exactly(u8),
    AtMost(u8),
    Of(Slot),
    OtherThan(Slot),
}

/// A set of scalar and vector types.
#[derive(Clone, Copy, Debug)]
pub struct Numbers {
    pub kinds: Kinds,
    pub lanes: Lanes,
    pub width: Width,
}

#[derive(Clone, Copy, Debug)]
pub enum Want {
    Anything,
    Number(Numbers),
    Same(Slot),
    ComponentOf(Slot),
    /// A type that this opcode declares.
    Declared(Op),
    PointerTo(Op),
    /// Four columns of three 32-bit floats.
    Transform,
    /// An integer as wide as an address.
    Size,
    /// A pointer into one of these storage classes, or into any if there are none.
    Pointer(&'static [StorageClass]),
    ArrayOf(&'static Want, u8),
    Either(&'static Want, &'static Want),

    // These are about the operand itself, and not only its type.
    /// A constant or a specialization constant.
    Constant(&'static Want),
    Variable(&'static [StorageClass]),
    /// The result of this opcode, such as a function or a type.
    Defined(Op),
}

/// The types of an instruction's result and of its first id operands. Optional operands may be missing.
#[derive(Debug)]
pub struct Signature {
    pub result: Want,
    pub operands: &'static [Want],
    /// It is met if the result and all operands have one type, a scalar or a vector of these kinds. Most code is like
    /// that, and is spared the operand-by-operand comparison.
    pub uniform: Kinds,
}

impl Signature {
    pub const fn new(operands: &'static [Want], result: Want) -> Self {
        let (mut uniform, mut index) = (result.uniform(), 0);
        while index < operands.len() {
            uniform = uniform.and(operands[index].uniform());
            index += 1;
        }
        Self { result, operands, uniform }
    }
}

impl Want {
    /// The kinds of which every scalar and vector type meets it, when all slots have that type too.
    const fn uniform(self) -> Kinds {
        match self {
            Self::Anything | Self::Same(_) => Kinds::ALL,
            Self::Number(Numbers {
                kinds,
                lanes: Lanes::ScalarOrVector | Lanes::Elementwise | Lanes::Of(_),
                width: Width::Any | Width::Of(_),
            }) => kinds,
            _ => Kinds::NONE,
        }
    }
}

pub const fn number(kinds: Kinds, lanes: Lanes, width: Width) -> Want {
    Want::Number(Numbers { kinds, lanes, width })
}

pub const fn any_width(kinds: Kinds, lanes: Lanes) -> Want {
    number(kinds, lanes, Width::Any)
}

pub const fn vector32(kinds: Kinds, lanes: u8) -> Want {
    number(kinds, Lanes::Exactly(lanes), Width::Exactly(32))
}

/// As many components as the result has.
pub const fn per_lane(kinds: Kinds) -> Want {
    any_width(kinds, Lanes::Of(Slot::Result))
}

pub const ANYTHING: Want = Want::Anything;
pub const RESULT: Want = Want::Same(Slot::Result);
pub const FIRST: Want = Want::Same(Slot::First);
pub const COMPONENT: Want = Want::ComponentOf(Slot::Result);

pub const BOOL: Want = any_width(Kinds::BOOL, Lanes::Scalar);
pub const INT: Want = any_width(Kinds::INT, Lanes::Scalar);
pub const UINT: Want = any_width(Kinds::UINT, Lanes::Scalar);
pub const FLOAT: Want = any_width(Kinds::FLOAT, Lanes::Scalar);
pub const INT32: Want = number(Kinds::INT, Lanes::Scalar, Width::Exactly(32));
pub const UINT32: Want = number(Kinds::UINT, Lanes::Scalar, Width::Exactly(32));
pub const FLOAT32: Want = number(Kinds::FLOAT, Lanes::Scalar, Width::Exactly(32));

pub const CONSTANT32: Want = Want::Constant(&INT32);
pub const POINTER: Want = Want::Pointer(&[]);

pub const BOOLS: Want = any_width(Kinds::BOOL, Lanes::ScalarOrVector);
pub const INTS: Want = any_width(Kinds::INT, Lanes::ScalarOrVector);
pub const FLOATS: Want = any_width(Kinds::FLOAT, Lanes::ScalarOrVector);
/// The result's type but for its signedness.
pub const INTS_LIKE_RESULT: Want = number(Kinds::INT, Lanes::Of(Slot::Result), Width::Of(Slot::Result));

/// A [`Signature`] that lives for ever, written `operands => result`.
macro_rules! signature {
    ($($operand:expr),* => $result:expr) => {
        const { &Signature::new(&const { [$($operand),*] }, $result) }
    };
}
pub(in crate::check) use signature;

/// `A or B or C`.
pub fn one_of(choices: &[impl fmt::Debug]) -> String {
    choices.iter().map(|choice| format!("{choice:?}")).collect::<Vec<_>>().join(" or ")
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Result => "the result",
            Self::First => "the first operand",
        })
    }
}

impl fmt::Display for Numbers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lanes {
            Lanes::Scalar => f.write_str("a scalar of "),
            Lanes::Vector => f.write_str("a vector of "),
            Lanes::Exactly(lanes) => write!(f, "a {lanes}-component vector of "),
            Lanes::ScalarOrVector | Lanes::Elementwise | Lanes::Of(_) => f.write_str("a scalar or vector of "),
        }?;
        if let Width::Exactly(bits) = self.width {
            write!(f, "{bits}-bit ")?;
        }
        write!(f, "{} type", self.kinds)?;
        if let Lanes::Of(slot) = self.lanes {
            write!(f, ", with as many components as {slot}")?;
        }
        match self.width {
            Width::Any | Width::Exactly(_) => Ok(()),
            Width::AtMost(bits) => write!(f, ", at most {bits} bits wide"),
            Width::Of(slot) => write!(f, ", as wide as {slot}"),
            Width::OtherThan(slot) => write!(f, ", of another width than {slot}"),
        }
    }
}

impl fmt::Display for Want {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Anything => f.write_str("a value"),
            Self::Number(numbers) => numbers.fmt(f),
            Self::Same(slot) => write!(f, "of the same type as {slot}"),
            Self::ComponentOf(slot) => write!(f, "of the component type of {slot}"),
            Self::Declared(op) => write!(f, "of an {}", op.name()),
            Self::PointerTo(op) => write!(f, "a pointer to an {}", op.name()),
            Self::Transform => f.write_str("a matrix of four columns of three 32-bit floats"),
            Self::Size => f.write_str("an integer as wide as an address"),
            Self::Pointer([]) => f.write_str("a pointer"),
            Self::Pointer(classes) => write!(f, "a pointer into {} memory", one_of(classes)),
            Self::ArrayOf(element, len) => write!(f, "an array of {len} elements, each {element}"),
            Self::Either(one, other) => write!(f, "{one}, or {other}"),
            Self::Constant(want) => write!(f, "a constant that is {want}"),
            Self::Variable(classes) => write!(f, "a variable of the storage class {}", one_of(classes)),
            Self::Defined(op) => write!(f, "an {}", op.name()),
        }
    }
}
