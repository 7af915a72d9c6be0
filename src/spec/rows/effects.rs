//! What an instruction can do besides computing its result from its operands.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Effects: u16 {
        /// Some operands make its result poison. That alone is harmless, until the result decides something.
        const POISONS = 1;
        /// Some operands make its behaviour undefined, so it may not run where it did not before.
        const PARTIAL = 1 << 1;
        /// Reads what its pointer operands point to.
        const READS_OPERAND = 1 << 2;
        /// Writes what its pointer operands point to.
        const WRITES_OPERAND = 1 << 3;
        /// Reads memory or state that no operand points to.
        const READS_WORLD = 1 << 4;
        /// Writes such memory, makes the writes of others visible, or may end the invocation.
        const WRITES_WORLD = 1 << 5;
        /// Depends on which other invocations execute it.
        const CONVERGENT = 1 << 6;
        /// Must not be duplicated.
        const UNIQUE = 1 << 7;
        /// The invocation may go on in another subgroup after it.
        const REPACKS = 1 << 8;
    }
}

impl Effects {
    /// A function of its operands, which may run anywhere.
    pub const PURE: Self = Self::empty();
    pub const READS: Self = Self::READS_OPERAND.union(Self::READS_WORLD);
    pub const WRITES: Self = Self::WRITES_OPERAND.union(Self::WRITES_WORLD);
    pub const WORLD: Self = Self::READS_WORLD.union(Self::WRITES_WORLD);
    pub const MEMORY: Self = Self::READS.union(Self::WRITES);
    /// May do anything where it stands, but a copy of it does the same.
    pub const OPAQUE: Self = Self::MEMORY.union(Self::CONVERGENT).union(Self::PARTIAL).union(Self::POISONS);
    pub const UNKNOWN: Self = Self::OPAQUE.union(Self::UNIQUE);

    /// Whether running the instruction does nothing but give a result, which may be poison.
    pub const fn is_harmless(self) -> bool {
        self.difference(Self::POISONS).is_empty()
    }
}
