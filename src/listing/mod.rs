//! A module as a flat run of instructions, with its author's names and comments.
//!
//! Text and binary are both read into a [`Listing`] and written from one. A listing promises only that each
//! instruction has the operands that the grammar asks for: ids may be undefined or defined twice and functions left
//! open, so that it can hold a fragment or a broken module.

mod names;
mod numbers;
mod operand;
mod shape;

use rustc_hash::FxHashMap;

pub use names::{IdsByName, Label, Labels};
pub use numbers::IdsByNumber;
pub use operand::{Operand, OperandRange, Operands, string_operands};
pub use shape::{Choice, Expected, Shape, Slot, bits_of};

use crate::base::{Diagnostic, Id, Place, limits};
use crate::spec::{Op, Version};

/// One instruction.
///
/// An [`Op::Unknown`] has neither type nor result. Its operands are all its words, the first included.
#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    pub ty: Option<Id>,
    pub result: Option<Id>,
    /// The operands after the type and the result.
    pub operands: OperandRange,
    /// Where it was read. What a pass derives from an instruction has that instruction's place.
    pub place: Option<Place>,
}

impl Inst {
    /// How many words it takes in a binary.
    pub fn word_count(&self) -> usize {
        let leading = [self.op != Op::Unknown, self.ty.is_some(), self.result.is_some()];
        leading.into_iter().map(usize::from).sum::<usize>() + self.operands.indices().len()
    }

    /// The error for an instruction whose word count cannot be encoded.
    pub fn too_long(&self) -> Diagnostic {
        let (name, count, limit) = (self.op.name(), self.word_count(), limits::INSTRUCTION_WORDS);
        Diagnostic::error(format!("this {name} has {count} words, and the limit is {limit}")).at(self.place)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub version: Version,
    pub generator: u32,
}

impl Header {
    /// The generator word of a module that did not come from a binary: the registered id of an assembler.
    pub const ASSEMBLED: u32 = 0x0007_0000;
}

/// A line's text from its `;` on, in whatever encoding its author used.
pub type Comment = Vec<u8>;

/// The comments and the blank line around one instruction.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Remarks {
    /// The lines above it; an empty one is a blank line.
    pub above: Vec<Comment>,
    pub beside: Option<Comment>,
}

#[derive(Clone, Debug, Default)]
pub struct Comments {
    /// The lines that open the file, which stay whatever happens to the first instruction.
    pub opening: Vec<Comment>,
    /// By the instruction's place. Of several instructions with one place, the first gets them.
    pub by_place: FxHashMap<Place, Remarks>,
    /// The lines after the last instruction.
    pub closing: Vec<Comment>,
}

#[derive(Clone, Debug)]
pub struct Listing {
    pub header: Header,
    pub insts: Vec<Inst>,
    /// Holds the operands of `insts`, and may hold others that nothing refers to. They are edited in place, so no two
    /// instructions share one.
    pub pool: Vec<Operand>,
    /// Has every id that an instruction mentions, and may have others.
    pub labels: Labels,
    pub comments: Comments,
}

impl Listing {
    pub fn new(header: Header) -> Self {
        Self { header, insts: Vec::new(), pool: Vec::new(), labels: Labels::default(), comments: Comments::default() }
    }

    pub fn operands(&self, inst: &Inst) -> &[Operand] {
        &self.pool[inst.operands.indices()]
    }

    /// The labels that a branch or a switch goes to, once for each mention.
    pub fn targets(&self, branch: &Inst) -> impl Iterator<Item = Id> {
        self.operands(branch).ids().skip(usize::from(branch.op != Op::Branch))
    }

    /// Every id that `inst` mentions, in the order of its words.
    pub fn mentions(&self, inst: &Inst) -> impl Iterator<Item = Id> {
        inst.ty.into_iter().chain(inst.result).chain(self.operands(inst).ids())
    }

    /// Drops what only text holds of the author's words: the comments and the names of ids. The binary is the same.
    pub fn anonymize(&mut self) {
        self.comments = Comments::default();
        for id in self.labels.ids() {
            if let Label::Named(_) = self.labels.get(id) {
                self.labels.set(id, Label::Fresh);
            }
        }
    }

    /// The first instruction that the grammar does not describe.
    pub fn first_unknown(&self) -> Option<&Inst> {
        self.insts.iter().find(|inst| inst.op == Op::Unknown)
    }
}
