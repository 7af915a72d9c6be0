//! The grammar as static tables: nothing here is built at run time.

use std::ops::Range;

use super::{Capability, Op, Version};

/// The start and the end of a stretch of a pool. With pointers in their place, the loader would have to patch every
/// page of the tables, which takes longer than optimizing a shader.
#[derive(Clone, Copy, Debug)]
struct Span(u32, u32);

impl Span {
    const EMPTY: Self = Self(0, 0);

    fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }
}

/// An instruction or an enumerant.
#[derive(Debug)]
pub struct Entry {
    name: Span,
    pub number: u32,
    operands: Span,
    /// The first version that has it; `None` if only an extension or a capability brings it.
    pub since: Option<Version>,
    /// The last version that has it.
    pub until: Option<Version>,
    capabilities: Span,
    extensions: Span,
}

impl Entry {
    /// The primary spelling; a core opcode's starts with `Op`.
    pub fn name(&self) -> &'static str {
        if self.name.range().is_empty() { "OpUnknown" } else { &NAMES[self.name.range()] }
    }

    /// An instruction's operands, its result type and result first, or the parameters that follow an enumerant.
    #[inline]
    pub fn operands(&self) -> &'static [OperandSpec] {
        &OPERANDS[self.operands.range()]
    }

    /// It needs any one of these; a capability implies them all.
    pub fn capabilities(&self) -> &'static [Capability] {
        &CAPABILITIES[self.capabilities.range()]
    }

    /// The extensions that bring it.
    pub fn extensions(&self) -> impl ExactSizeIterator<Item = &'static str> + Clone + use<> {
        EXTENSIONS[self.extensions.range()].iter().map(|name| &NAMES[name.range()])
    }
}

/// The instructions of a set, or the enumerants of an operand kind.
#[derive(Debug)]
pub struct Entries {
    /// By ascending number.
    pub rows: &'static [Entry],
    /// Each name and alias with its row, by length and then by bytes.
    spellings: &'static [(Span, u16)],
}

type InstructionSet = Entries;

impl Entries {
    pub fn by_number(&self, number: u32) -> Option<&'static Entry> {
        let rows = self.rows;
        rows.binary_search_by_key(&number, |entry| entry.number).ok().map(|row| &rows[row])
    }

    pub fn by_name(&self, name: &[u8]) -> Option<&'static Entry> {
        let found = self.spellings.binary_search_by_key(&(name.len(), name), |(text, _)| {
            (text.range().len(), &NAMES.as_bytes()[text.range()])
        });
        found.ok().map(|at| &self.rows[usize::from(self.spellings[at].1)])
    }

    /// Every name and alias.
    pub fn spellings(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.spellings.iter().map(|(text, _)| &NAMES[text.range()])
    }
}

#[derive(Debug)]
pub struct EnumInfo {
    pub name: &'static str,
    /// Whether an operand is a set of enumerants, one bit each.
    pub is_mask: bool,
    pub enumerants: Entries,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperandSpec {
    pub kind: OperandKind,
    pub quantity: Quantity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    One,
    Optional,
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    IdResultType,
    IdResult,
    IdMemorySemantics,
    IdScope,
    IdRef,
    LiteralInteger,
    LiteralString,
    LiteralFloat,
    LiteralContextDependentNumber,
    LiteralExtInstInteger,
    LiteralSpecConstantOpInteger,
    PairLiteralIntegerIdRef,
    PairIdRefLiteralInteger,
    PairIdRefIdRef,
    Enum(EnumKind),
}

/// `OpUnknown` stands for words that the grammar does not describe.
static UNKNOWN: Entry = Entry {
    name: Span::EMPTY,
    number: Op::Unknown.word(),
    operands: Span::EMPTY,
    since: None,
    until: None,
    capabilities: Span::EMPTY,
    extensions: Span::EMPTY,
};

/// What is asked of nearly every instruction's opcode, worked out from its entry.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    pub class: OpClass,
    pub has_type: bool,
    pub has_result: bool,
    pub is_type: bool,
    pub is_constant: bool,
    pub is_spec_constant: bool,
    pub takes_image_operands: bool,
    /// The least and the most operands, after the type and the result, with which all are ids and none is missing.
    pub only_ids: [u8; 2],
}

impl Traits {
    const UNKNOWN: Self = Self {
        class: OpClass::Reserved,
        has_type: false,
        has_result: false,
        is_type: false,
        is_constant: false,
        is_spec_constant: false,
        takes_image_operands: false,
        only_ids: [1, 0],
    };
}

impl Op {
    #[inline]
    pub(crate) fn info(self) -> &'static Entry {
        CORE.rows.get(self as usize).unwrap_or(&UNKNOWN)
    }

    #[inline]
    pub(super) fn traits(self) -> &'static Traits {
        &OP_TRAITS[self as usize]
    }
}

impl Capability {
    /// Whether declaring this capability declares `other`.
    pub(crate) fn implies(self, other: Self) -> bool {
        let implied = || EnumKind::Capability.info().enumerants.by_number(self.word()).map(Entry::capabilities);
        self == other || implied().unwrap_or_default().iter().any(|next| next.implies(other))
    }
}

include!(concat!(env!("OUT_DIR"), "/tables.rs"));
