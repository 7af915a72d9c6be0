//! A type's numeric outline, small enough to keep beside every id.

use std::fmt;

/// A set of kinds of scalar.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Kinds(u8);

impl Kinds {
    pub const NONE: Self = Self(0);
    pub const BOOL: Self = Self(1);
    pub const SINT: Self = Self(2);
    pub const UINT: Self = Self(4);
    pub const IEEE: Self = Self(8);
    /// A float with another encoding, such as bfloat16.
    pub const ENCODED: Self = Self(16);

    pub const INT: Self = Self::SINT.or(Self::UINT);
    pub const FLOAT: Self = Self::IEEE.or(Self::ENCODED);
    pub const NUMERIC: Self = Self::INT.or(Self::FLOAT);
    pub const ALL: Self = Self::NUMERIC.or(Self::BOOL);

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[inline]
    pub const fn any_of(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl fmt::Display for Kinds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let integer = if self.any_of(Self::SINT) { "integer" } else { "unsigned integer" };
        let names = [(Self::INT, integer), (Self::FLOAT, "float"), (Self::BOOL, "Boolean")];
        let present: Vec<_> = names.iter().filter(|(kinds, _)| self.any_of(*kinds)).map(|(_, name)| *name).collect();
        f.write_str(&present.join(" or "))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    Scalar,
    Vector,
    Matrix,
    /// A cooperative matrix.
    Cooperative,
    Pointer,
    #[default]
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    pub form: Form,
    /// The kind of its scalars, if it is made of one kind.
    pub kind: Kinds,
    /// The bits of each scalar; 0 for a Boolean.
    pub width: u16,
    /// A vector's components, or a matrix's rows; 0 if specialization decides.
    pub lanes: u16,
}

impl Shape {
    #[inline]
    pub fn is_scalar(self, kinds: Kinds) -> bool {
        self.form == Form::Scalar && self.kind.any_of(kinds)
    }

    #[inline]
    pub fn is_scalar_or_vector(self, kinds: Kinds) -> bool {
        matches!(self.form, Form::Scalar | Form::Vector) && self.kind.any_of(kinds)
    }

    /// Whether the two can be paired component by component.
    #[inline]
    pub fn has_lanes_of(self, other: Self) -> bool {
        self.form == other.form && (self.lanes == other.lanes || self.lanes == 0 || other.lanes == 0)
    }

    pub fn bits(self) -> u32 {
        u32::from(self.width) * u32::from(self.lanes)
    }
}
