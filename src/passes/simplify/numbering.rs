//! Value numbering: an instruction that a dominating one has already computed is replaced by it.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::memory::Version;
use super::{Simplifier, Simplify};
use crate::base::Id;
use crate::ir::{BlockRef, Module};
use crate::listing::Operand;
use crate::passes::repair;
use crate::spec::{Effects, Op};

/// By the hash of a [`Key`]. An entry that does not dominate the block in hand never will again, and is overwritten.
#[derive(Default)]
pub(super) struct Numbers(FxHashMap<u64, Entry>);

#[derive(Clone, Copy)]
struct Entry {
    /// The instruction, or for a load perhaps the store that it would read.
    inst: Id,
    block: BlockRef,
    version: Version,
}

impl Numbers {
    pub fn reset(&mut self, instructions: usize) {
        self.0 = FxHashMap::with_capacity_and_hasher(instructions, FxBuildHasher);
    }
}

/// What an instruction computes, in a form that equal computations share.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    op: Op,
    ty: Option<Id>,
    operands: SmallVec<[Operand; 6]>,
}

impl Key {
    /// A store has the key of a load from its pointer.
    #[inline]
    fn of(module: &Module, id: Id) -> Self {
        let (op, operands) = (module.op(id), module.operands(id));
        if matches!(op, Op::Load | Op::Store) {
            return Self::load(operands[0]);
        }
        let mut operands = SmallVec::<[Operand; 6]>::from_slice(operands);
        if op.is_access_chain() {
            // An index means the same whatever its type.
            for index in &mut operands[1..] {
                *index = index.id().and_then(|id| module.index_value(id)).map_or(*index, Operand::Word);
            }
        } else if is_commutative(op) && operands[0] > operands[1] {
            operands.swap(0, 1);
        }
        Self { op, ty: module.result_type(id), operands }
    }

    fn load(pointer: Operand) -> Self {
        Self { op: Op::Load, ty: None, operands: SmallVec::from_slice(&[pointer]) }
    }
}

fn is_commutative(op: Op) -> bool {
    use Op::*;
    matches!(op, IAdd | IMul | FAdd | FMul | Dot | BitwiseAnd | BitwiseOr | BitwiseXor | LogicalAnd | LogicalOr)
        || matches!(op, IEqual | INotEqual | LogicalEqual | LogicalNotEqual)
        || matches!(op, FOrdEqual | FOrdNotEqual | FUnordEqual | FUnordNotEqual)
}

impl Simplifier<'_> {
    /// Says whether `id` is not needed: its value is known already, or it stores what is there.
    pub(super) fn reuse(&mut self, id: Id) -> bool {
        let (op, effects) = (self.module.op(id), self.module.effects(id));
        if effects.any_of(Effects::READS.and(Effects::WRITES)) {
            return self.access_memory(id, effects);
        }
        if matches!(op, Op::Variable | Op::Undef | Op::Nop) || self.module.is_debug(id) {
            return false;
        }
        let is_local = effects.any_of(Effects::CONVERGENT) || op == Op::Phi;
        self.number(id, if is_local { self.tables.versions.convergence() } else { Version::ALWAYS })
    }

    /// Replaces `id` with an equal value of the same `version`, or remembers it.
    pub(super) fn number(&mut self, id: Id, version: Version) -> bool {
        let key = Key::of(self.module, id);
        let hash = FxBuildHasher.hash_one((&key, version));
        if let Some(known) = self.find(hash, &key, version) {
            let is_stored = self.module.op(known.inst) == Op::Store;
            let value = if is_stored { self.module.arg(known.inst, 1) } else { known.inst };
            // A handle is made again in each block that uses it.
            let is_in_reach = known.block == self.block || !repair::is_handle(self.module, id);
            let is_replaced = is_in_reach
                && self.module.type_of(value) == self.module.type_of(id)
                && if is_stored { self.module.replace(id, value) } else { self.module.unify(id, value) };
            if self.note_replacement(id, value, is_replaced) {
                return true;
            }
        }
        self.tables.numbers.0.insert(hash, Entry { inst: id, block: self.block, version });
        false
    }

    /// Lets later loads at `version` read what `store` wrote.
    pub(super) fn remember_store(&mut self, store: Id, version: Version) {
        let hash = FxBuildHasher.hash_one((&Key::of(self.module, store), version));
        self.tables.numbers.0.insert(hash, Entry { inst: store, block: self.block, version });
    }

    /// The value that `pointer` is known to point to at `version`.
    pub(super) fn known_contents(&self, pointer: Id, version: Version) -> Option<Id> {
        let key = Key::load(pointer.into());
        let known = self.find(FxBuildHasher.hash_one((&key, version)), &key, version)?.inst;
        Some(if self.module.op(known) == Op::Store { self.module.arg(known, 1) } else { known })
    }

    #[inline]
    fn find(&self, hash: u64, key: &Key, version: Version) -> Option<Entry> {
        let known = *self.tables.numbers.0.get(&hash)?;
        let is_in_scope = match self.mode {
            Simplify::LocalNumbering => known.block == self.block,
            _ => self.dominators.dominates(known.block, self.block),
        };
        (is_in_scope && known.version == version && Key::of(self.module, known.inst) == *key).then_some(known)
    }
}
