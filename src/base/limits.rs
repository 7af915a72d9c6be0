//! The sizes past which input is refused. No pass exceeds them either.

/// The largest file, in bytes.
pub const FILE_BYTES: usize = 512 << 20;
/// The default for the largest id bound.
pub const ID_BOUND: u32 = 0x3f_ffff;
/// The most words in one instruction, its first word included.
pub const INSTRUCTION_WORDS: usize = 0xffff;
/// The most predecessors that one phi can name.
pub const PHI_ENTRIES: usize = (INSTRUCTION_WORDS - 3) / 2;
/// The most indexes of one access chain, extract or insert.
pub const INDEXES: usize = 255;
/// How deep constructs may nest.
pub const CONSTRUCT_DEPTH: u32 = 1023;
/// How deep types may nest.
pub const TYPE_DEPTH: u32 = 255;
/// The most errors reported for one file.
pub const ERRORS: usize = 20;
