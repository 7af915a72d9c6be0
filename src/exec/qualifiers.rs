//! The decorations of a variable or a member that apply to every access to it.

use crate::spec::{Decoration, OnValue};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Qualifiers: u8 {
        /// What is loaded or stored may be cut to a lower precision.
        const RELAXED = 1;
        /// Each access must happen as written.
        const ORDERED = 1 << 1;
    }
}

impl Qualifiers {
    pub fn of(kind: Decoration) -> Self {
        let mut qualifiers = Self::empty();
        qualifiers.set(Self::RELAXED, kind.row().on_value == OnValue::LowPrecision);
        qualifiers.set(Self::ORDERED, kind.row().orders_accesses);
        qualifiers
    }
}
