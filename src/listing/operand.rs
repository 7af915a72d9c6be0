//! Operands: the words of an instruction, each tagged as an id or a literal.

use std::ops::Range;

use crate::base::Id;

/// One word of an instruction. A string or a wide number takes several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operand {
    /// A reference to another instruction's result.
    Id(Id),
    /// A number, an enumerant, or four bytes of a string.
    Word(u32),
}

impl Operand {
    pub(crate) fn id(self) -> Option<Id> {
        match self {
            Self::Id(id) => Some(id),
            Self::Word(_) => None,
        }
    }

    pub(crate) fn word(self) -> Option<u32> {
        match self {
            Self::Id(_) => None,
            Self::Word(word) => Some(word),
        }
    }
}

impl From<Id> for Operand {
    fn from(id: Id) -> Self {
        Self::Id(id)
    }
}

/// Where an instruction's operands lie in a pool.
#[derive(Clone, Copy, Debug, Default)]
pub struct OperandRange {
    start: u32,
    len: u32,
}

impl OperandRange {
    /// Appends `operands` to `pool`.
    pub fn append(pool: &mut Vec<Operand>, operands: impl IntoIterator<Item = Operand>) -> Self {
        let start = pool.len();
        pool.extend(operands);
        (start..pool.len()).into()
    }

    #[inline]
    pub fn indices(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

impl From<Range<usize>> for OperandRange {
    fn from(indices: Range<usize>) -> Self {
        Self { start: indices.start as u32, len: indices.len() as u32 }
    }
}

/// Ways to read a run of operands.
pub trait Operands {
    /// The ids, without the literals between them.
    fn ids(&self) -> impl DoubleEndedIterator<Item = Id> + Clone;
    /// The literals, without the ids between them.
    fn words(&self) -> impl DoubleEndedIterator<Item = u32> + Clone;
    /// The string at the start, and the operands after it.
    fn split_string(&self) -> (Vec<u8>, &[Operand]);
    /// The number of one or two words, the low one first, that these operands make up.
    fn number(&self) -> u64;
}

impl Operands for [Operand] {
    #[inline]
    fn ids(&self) -> impl DoubleEndedIterator<Item = Id> + Clone {
        self.iter().filter_map(|operand| operand.id())
    }

    #[inline]
    fn words(&self) -> impl DoubleEndedIterator<Item = u32> + Clone {
        self.iter().filter_map(|operand| operand.word())
    }

    fn split_string(&self) -> (Vec<u8>, &[Operand]) {
        let words = self.iter().map_while(|operand| operand.word());
        let bytes: Vec<u8> = words.flat_map(u32::to_le_bytes).take_while(|&byte| byte != 0).collect();
        let rest = self.get(bytes.len() / 4 + 1..).unwrap_or_default();
        (bytes, rest)
    }

    #[inline]
    fn number(&self) -> u64 {
        match *self {
            [Operand::Word(word)] => word.into(),
            _ => self.words().rev().fold(0, |high, word| high << 32 | u64::from(word)),
        }
    }
}

/// The words of a string, with its NUL and padding.
pub fn string_operands(bytes: &[u8]) -> impl Iterator<Item = Operand> {
    let (whole, rest) = bytes.as_chunks::<4>();
    let mut last = [0; 4];
    last[..rest.len()].copy_from_slice(rest);
    whole.iter().copied().chain([last]).map(|word| Operand::Word(u32::from_le_bytes(word)))
}
