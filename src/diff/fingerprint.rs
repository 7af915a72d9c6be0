//! Hashes by which an id can be recognized in another module.

use super::outline::{Item, Outline};
use crate::base::{Id, Table};
use crate::listing::{Inst, Operand, Operands};
use crate::spec::Op;
use crate::text::Hash;

/// Each sum is of hashes, and so does not depend on their order; it is 0 if there are none.
#[derive(Clone, Copy, Default)]
pub struct Fingerprint {
    /// The definition, through all that it refers to.
    pub structure: u64,
    /// The same with the names and decorations at every level.
    pub exact: u64,
    /// A sum over its `OpName`s.
    pub name: u64,
    /// A sum over its decorations and entry points.
    pub decorations: u64,
    /// A sum over the instructions that use it.
    pub users: u64,
    /// A type or a constant that is nothing but its structure, so that a changed one is a different one.
    pub is_value: bool,
}

pub type Fingerprints = Table<Id, Fingerprint>;

/// What tells ids apart besides the instructions that are compared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guide {
    Names,
    None,
}

/// Hashes an instruction but for its result, with `class` standing for each id.
#[inline]
pub fn signature(outline: &Outline, inst: &Inst, mut class: impl FnMut(Id) -> u64) -> Hash {
    let head = Hash::START.with(inst.op.word()).with(inst.ty.map_or(0, &mut class));
    outline.operands(inst).iter().fold(head, |hash, &operand| match operand {
        Operand::Id(id) => hash.with(class(id)),
        Operand::Word(word) => hash.with(word),
    })
}

/// The same for a whole item, whatever the order of its blocks.
pub fn item_signature(outline: &Outline, item: &Item, mut class: impl FnMut(Id) -> u64) -> Hash {
    let mut add = |hash: Hash, at: usize| hash.with(signature(outline, &outline.insts[at], &mut class));
    let head = item.with_blocks(&[]).fold(Hash::START, &mut add);
    head.with(item.blocks.iter().map(|block| block.clone().fold(Hash::START, &mut add).0).fold(0, u64::wrapping_add))
}

pub fn fingerprints(outline: &Outline, guide: Guide) -> Fingerprints {
    let mut prints = Table::filled(outline.definitions.len(), Fingerprint::default());
    // Whether these come before or after a use depends on the order, so a use takes nothing from them.
    let mut is_cut = Table::filled(prints.len(), false);
    for inst in outline.listing.insts.iter().filter(|inst| inst.op != Op::Name || guide == Guide::Names) {
        annotate(outline, inst, &mut prints);
    }
    for inst in outline.insts.iter() {
        match (inst.op, inst.result, outline.operands(inst).first()) {
            (Op::TypeForwardPointer, _, Some(&Operand::Id(id))) | (Op::Function, Some(id), _) => is_cut[id] = true,
            (_, Some(id), _) if outline.is_local(id) => is_cut[id] = true,
            _ => {}
        }
    }
    let (functions, declarations): (Vec<_>, Vec<_>) =
        outline.items.iter().partition(|item| outline.subject(item).op == Op::Function);
    for item in declarations.into_iter().chain(functions) {
        let inst = outline.subject(item);
        let Some(id) = inst.result else { continue };
        let own = prints[id];
        let structure = item_signature(outline, item, |part| if is_cut[part] { 0 } else { prints[part].structure }).0;
        let exact =
            item_signature(outline, item, |part| if is_cut[part] { prints[part].name } else { prints[part].exact });
        let is_value = is_value(inst.op) && outline.uses(inst).all(|part| prints[part].is_value);
        prints[id] = Fingerprint { structure, exact: exact.with(own.name).with(own.decorations).0, is_value, ..own };
    }
    for item in &outline.items {
        let owner = outline.subject(item).result.map_or(0, |id| prints[id].exact);
        for inst in &outline.insts[item.insts.clone()] {
            let user = signature(outline, inst, |id| prints[id].exact).with(owner);
            for (position, id) in (0u32..).zip(outline.uses(inst)) {
                prints[id].users = prints[id].users.wrapping_add(user.with(position).0);
            }
        }
    }
    prints
}

fn annotate(outline: &Outline, inst: &Inst, prints: &mut Fingerprints) {
    let operands = outline.operands(inst);
    let Some(target) = operands.ids().next() else { return };
    let sum = match inst.op {
        Op::Name if operands.words().next() != Some(0) => &mut prints[target].name,
        Op::Decorate
        | Op::DecorateId
        | Op::DecorateString
        | Op::MemberDecorate
        | Op::MemberDecorateString
        | Op::EntryPoint => &mut prints[target].decorations,
        _ => return,
    };
    *sum = sum.wrapping_add(operands.words().fold(Hash::START.with(inst.op.word()), Hash::with).0);
}

fn is_value(op: Op) -> bool {
    let is_simple_type =
        matches!(op, Op::TypeVoid | Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeMatrix);
    is_simple_type
        || matches!(op, Op::TypePointer | Op::TypeFunction | Op::ExtInstImport)
        || op.is_constant() && !op.is_spec_constant()
}
