//! The opcodes and enumerants of SPIR-V, under the specification's names.

macro_rules! value_enum {
    ($kind:ident { $($name:ident = $value:literal,)* } aliases { $($alias:ident = $primary:ident,)* }) => {
        #[doc = concat!("The specification's `", stringify!($kind), "`.")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "spelt as in the specification")]
        pub enum $kind {
            $(#[doc = concat!("Encoded as ", $value, ".")] $name,)*
        }

        #[allow(non_upper_case_globals, reason = "an alias is spelt like a variant")]
        impl $kind {
            $(#[doc = concat!("Another name of [`Self::", stringify!($primary), "`].")]
            pub const $alias: Self = Self::$primary;)*

            /// The value that `word` encodes, if the grammar has it.
            #[inline]
            pub const fn from_word(word: u32) -> Option<Self> {
                match word {
                    $($value => Some(Self::$name),)*
                    _ => None,
                }
            }

            /// The value's encoding.
            pub const fn word(self) -> u32 {
                match self {
                    $(Self::$name => $value,)*
                }
            }
        }

        impl From<$kind> for u32 {
            fn from(value: $kind) -> u32 {
                value.word()
            }
        }
    };
}

macro_rules! mask {
    ($kind:ident { $($name:ident = $value:literal,)* }) => {
        #[doc = concat!("The specification's `", stringify!($kind), "`, a set of bits.")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $kind(pub u32);

        impl $kind {
            $(#[doc = concat!("Encoded as ", $value, ".")] pub const $name: Self = Self($value);)*

            /// Every bit that the grammar names.
            pub const ALL: Self = Self($($value)|*);

            /// Whether any bit of `other` is set.
            pub const fn intersects(self, other: Self) -> bool {
                self.0 & other.0 != 0
            }
        }

        impl std::ops::BitOr for $kind {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl From<$kind> for u32 {
            fn from(mask: $kind) -> u32 {
                mask.0
            }
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/enums.rs"));
