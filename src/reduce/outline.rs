//! Where the functions, blocks and definitions of a well-formed listing stand.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::base::{Id, Table};
use crate::listing::{Inst, Listing, Operands};
use crate::spec::{Op, Section};

/// The index of an instruction in its listing.
pub type Position = usize;

pub struct Outline<'a> {
    pub listing: &'a Listing,
    pub functions: Vec<Function>,
    pub blocks: FxHashMap<Id, Block>,
    definitions: Table<Id, Option<Position>>,
}

pub struct Function {
    pub id: Id,
    /// From its `OpFunction` to its `OpFunctionEnd`.
    pub insts: Range<Position>,
    pub labels: Vec<Id>,
}

#[derive(Default)]
pub struct Block {
    /// From its label to its terminator.
    pub insts: Range<Position>,
    pub merge: Option<Position>,
    pub predecessors: Vec<Id>,
}

impl Block {
    pub fn terminator(&self) -> Position {
        self.insts.end - 1
    }
}

impl<'a> Outline<'a> {
    pub fn of(listing: &'a Listing) -> Self {
        let mut definitions = Table::filled(listing.labels.len(), None);
        let (mut functions, mut blocks) = (Vec::<Function>::new(), FxHashMap::<Id, Block>::default());
        for (at, inst) in listing.insts.iter().enumerate() {
            if let Some(id) = inst.result {
                definitions[id] = Some(at);
            }
            let label = functions.last().and_then(|function| function.labels.last().copied());
            match (inst.op, inst.result, functions.last_mut(), label) {
                (Op::Function, Some(id), ..) => functions.push(Function { id, insts: at..at, labels: Vec::new() }),
                (Op::FunctionEnd, _, Some(function), _) => function.insts.end = at + 1,
                (Op::Label, Some(label), Some(function), _) => {
                    function.labels.push(label);
                    blocks.entry(label).or_default().insts.start = at;
                }
                (op, .., Some(label)) if op.is_merge() => blocks.entry(label).or_default().merge = Some(at),
                (op, .., Some(label)) if op.is_terminator() => {
                    blocks.entry(label).or_default().insts.end = at + 1;
                    for target in targets(listing, inst) {
                        blocks.entry(target).or_default().predecessors.push(label);
                    }
                }
                _ => {}
            }
        }
        Self { listing, functions, blocks, definitions }
    }

    pub fn position(&self, id: Id) -> Option<Position> {
        *self.definitions.get(id)?
    }

    pub fn definition(&self, id: Id) -> Option<&'a Inst> {
        Some(&self.listing.insts[self.position(id)?])
    }

    /// The instructions before the first function.
    pub fn globals(&self) -> Range<Position> {
        0..self.functions.first().map_or(self.listing.insts.len(), |function| function.insts.start)
    }

    /// The labels of all blocks, in order.
    pub fn labels(&self) -> impl Iterator<Item = Id> {
        self.functions.iter().flat_map(|function| function.labels.iter().copied())
    }
}

/// The blocks that a terminator or a merge instruction names.
pub fn targets(listing: &Listing, inst: &Inst) -> Vec<Id> {
    let ids = listing.operands(inst).ids();
    match inst.op {
        Op::BranchConditional | Op::Switch => ids.skip(1).collect(),
        Op::Branch | Op::SelectionMerge | Op::LoopMerge => ids.collect(),
        _ => Vec::new(),
    }
}

/// The id that `inst` only says something about, as a name or a decoration does.
pub fn subject(listing: &Listing, inst: &Inst) -> Option<Id> {
    let describes = matches!(inst.op.section(), Section::Names | Section::Annotations | Section::ExecutionModes);
    listing.operands(inst).ids().next().filter(|_| describes || inst.op == Op::TypeForwardPointer)
}

/// Whether the ids after the first are a list, from which any can be left out.
pub fn has_list(op: Op) -> bool {
    matches!(op, Op::EntryPoint | Op::GroupDecorate)
}

/// Whether a function falls apart without it.
pub fn is_skeleton(op: Op) -> bool {
    matches!(op, Op::Function | Op::FunctionEnd | Op::Label) || op.is_merge() || op.is_terminator()
}
