//! A module cut into the pieces whose order is no difference.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::debug;
use crate::base::{Id, Table};
use crate::listing::{Inst, Listing, Operand, Operands, Shape};
use crate::spec::{Op, Section};

/// A declaration or a function.
pub struct Item {
    pub insts: Range<usize>,
    /// The instruction that it is about: the first that is no line information.
    pub subject: usize,
    /// A function's blocks, the entry first. They lie side by side within `insts`.
    pub blocks: Vec<Range<usize>>,
}

/// Where an id is first defined.
#[derive(Clone, Copy)]
pub struct Definition {
    pub inst: u32,
    pub item: u32,
}

pub struct Outline<'a> {
    pub listing: &'a Listing,
    /// The instructions that are compared.
    pub insts: Cow<'a, [Inst]>,
    pub items: Vec<Item>,
    pub definitions: Table<Id, Option<Definition>>,
    /// The types and constants that only the ignored debug information used.
    pub is_leftover: Table<Id, bool>,
}

impl<'a> Outline<'a> {
    pub fn of(listing: &'a Listing, ignore_debug: bool) -> Self {
        let shape = Shape::of(listing);
        let mut is_leftover = Table::filled(listing.labels.len(), false);
        let insts = if ignore_debug {
            debug::strip(listing, &shape, &mut is_leftover).into()
        } else {
            Cow::from(&listing.insts)
        };
        let items = items(&insts, |inst| is_declaration(listing, &shape, inst));
        let mut definitions = Table::filled(listing.labels.len(), None);
        for (item, Item { insts: range, .. }) in (0..).zip(&items) {
            for (at, id) in range.clone().filter_map(|at| Some((at, insts[at].result?))) {
                definitions[id].get_or_insert(Definition { inst: at as u32, item });
            }
        }
        Self { listing, insts, items, definitions, is_leftover }
    }

    pub fn operands(&self, inst: &Inst) -> &'a [Operand] {
        self.listing.operands(inst)
    }

    /// The ids that `inst` uses: its type, then its operands.
    pub fn uses(&self, inst: &Inst) -> impl Iterator<Item = Id> + use<'a> {
        inst.ty.into_iter().chain(self.operands(inst).ids())
    }

    pub fn definition(&self, id: Id) -> Option<&Inst> {
        Some(&self.insts[self.definitions[id]?.inst as usize])
    }

    /// The item that is about `id`.
    pub fn item_of(&self, id: Id) -> Option<&Item> {
        let definition = self.definitions[id]?;
        Some(&self.items[definition.item as usize]).filter(|item| item.subject == definition.inst as usize)
    }

    /// Whether `id` is defined inside an item that is about something else.
    pub fn is_local(&self, id: Id) -> bool {
        self.definitions[id].is_some() && self.item_of(id).is_none()
    }

    pub fn subject(&self, item: &Item) -> &Inst {
        &self.insts[item.subject]
    }

    pub fn label(&self, block: &Range<usize>) -> Option<Id> {
        self.insts[block.start].result
    }

    /// The blocks in an order that their layout does not affect: depth first, with each merge block after its
    /// construct. Those that nothing leads to come last.
    pub fn walk(&self, item: &Item) -> Vec<Range<usize>> {
        let index: FxHashMap<Id, usize> =
            item.blocks.iter().zip(0..).filter_map(|(block, at)| Some((self.label(block)?, at))).collect();
        let mut is_seen = vec![false; item.blocks.len()];
        let (mut order, mut stack) = (Vec::with_capacity(item.blocks.len()), Vec::new());
        for root in 0..item.blocks.len() {
            if !std::mem::replace(&mut is_seen[root], true) {
                stack.push(root);
            }
            while let Some(at) = stack.pop() {
                let insts = &self.insts[item.blocks[at].clone()];
                let merges = insts.iter().filter(|inst| inst.op.is_merge()).flat_map(|inst| self.operands(inst).ids());
                let targets =
                    insts.iter().filter(|inst| inst.op.is_branch()).flat_map(|inst| self.operands(inst).ids().rev());
                let next = merges.chain(targets).filter_map(|label| index.get(&label).copied());
                stack.extend(next.filter(|&next| !std::mem::replace(&mut is_seen[next], true)));
                order.push(item.blocks[at].clone());
            }
        }
        order
    }
}

impl Item {
    /// The indices of the item's instructions, with `blocks` in place of its own.
    pub fn with_blocks<'b>(&self, blocks: &'b [Range<usize>]) -> impl Iterator<Item = usize> + use<'b> {
        let start = self.blocks.first().map_or(self.insts.end, |block| block.start);
        let end = self.blocks.last().map_or(self.insts.end, |block| block.end);
        (self.insts.start..start).chain(blocks.iter().cloned().flatten()).chain(end..self.insts.end)
    }
}

/// Line information belongs to the item after it. Whatever else is no declaration stays with the item before it,
/// since its order may matter.
fn items(insts: &[Inst], is_declaration: impl Fn(&Inst) -> bool) -> Vec<Item> {
    let mut items: Vec<Item> = Vec::new();
    let (mut start, mut in_function) = (0, false);
    for (at, inst) in insts.iter().enumerate() {
        if !in_function && matches!(inst.op, Op::Line | Op::NoLine) && at + 1 < insts.len() {
            continue;
        }
        if items.is_empty() || inst.op == Op::Function || !in_function && is_declaration(inst) {
            items.push(Item { insts: start..at, subject: at, blocks: Vec::new() });
        }
        let Some(item) = items.last_mut() else { continue };
        start = at + 1;
        item.insts.end = start;
        match (inst.op, item.blocks.last_mut()) {
            (Op::Function, _) => in_function = true,
            (Op::FunctionEnd, _) => in_function = false,
            (Op::Label, last) if last.as_ref().is_none_or(|last| last.end == at) => {
                in_function = true;
                item.blocks.push(at..at + 1);
            }
            (_, Some(block)) if block.end == at => block.end += 1,
            _ => {}
        }
    }
    items
}

fn is_declaration(listing: &Listing, shape: &Shape, inst: &Inst) -> bool {
    match (inst.op, listing.operands(inst)) {
        (op, &[set, Operand::Word(number), ..]) if op.is_ext_inst() => shape.import(set.id()).is_some_and(|import| {
            let entry = import.set.and_then(|set| set.info().by_number(number));
            (import.is_non_semantic || import.is_debug_info())
                && entry.is_none_or(|entry| !entry.name().ends_with("Continued"))
        }),
        (Op::SourceContinued | Op::Unknown, _) => false,
        (Op::Undef | Op::TypeForwardPointer, _) => true,
        (op, _) => op.section() != Section::Globals || op.is_type() || op.is_constant() || op.is_variable(),
    }
}
