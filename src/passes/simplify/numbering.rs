//! Value numbering: an instruction that a dominating one has already computed is replaced by it.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::memory::Version;
use super::{Simplifier, Simplify};
use crate::base::{Id, Scratch};
use crate::ir::views::Store;
use crate::ir::{BlockRef, Module};
use crate::listing::{Operand, Operands};
use crate::meaning::is_handle;
use crate::spec::{Effects, Op, OpClass};

/// The instructions seen so far, by [`Key`]. An entry that does not dominate the block in hand never will again, and
/// is hoisted or overwritten.
///
/// Most values have one user. So the first instruction on each key's newest operand is kept beside that operand, which
/// was just made and is in the cache, and only the others pay for hashing.
#[derive(Default)]
pub(super) struct Numbers {
    first_users: Scratch<Entry>,
    others: FxHashMap<u64, Entry>,
    /// A handle is made again in each block that uses it. In a key, the first of its equals stands for it.
    leaders: FxHashMap<Id, Id>,
}

#[derive(Clone, Copy)]
struct Entry {
    /// The instruction, or for a load perhaps the store that it would read.
    inst: Id,
    block: BlockRef,
    version: Version,
}

/// Where the entry for a key is, or would go.
#[derive(Clone, Copy)]
enum Bucket {
    FirstUser(Id),
    Other(u64),
}

impl Numbers {
    pub fn reset(&mut self) {
        self.first_users.clear();
        self.leaders = FxHashMap::default();
        self.others = FxHashMap::default();
    }

    /// A store has the key of a load from its pointer.
    #[inline]
    fn key(&self, module: &Module, id: Id) -> Key {
        let (op, operands) = (module.op(id), module.operands(id));
        if matches!(op, Op::Load | Op::Store) {
            return Key::load(operands[0]);
        }
        if let [a, b] = *operands
            && is_commutative(op)
        {
            let ordered = if a > b { [b, a] } else { [a, b] };
            return Key { op, ty: module.result_type(id), operands: SmallVec::from_slice(&ordered) };
        }
        let mut operands = SmallVec::<[Operand; 6]>::from_slice(operands);
        if op.is_access_chain() {
            // An index means the same whatever its type.
            for index in &mut operands[1..] {
                *index = index.id().and_then(|id| module.index_value(id)).map_or(*index, Operand::Word);
            }
        } else if op.class() == OpClass::Image {
            for operand in &mut operands {
                *operand = operand.id().and_then(|id| self.leaders.get(&id).copied()).map_or(*operand, Operand::Id);
            }
        }
        Key { op, ty: module.result_type(id), operands }
    }

    #[inline]
    fn find(&self, module: &Module, key: &Key, version: Version) -> (Bucket, Option<Entry>) {
        let is_match = |entry: &Entry| {
            let op = module.op(entry.inst);
            entry.version == version && (op == key.op || op == Op::Store) && self.key(module, entry.inst) == *key
        };
        if let Some(newest) = key.operands.ids().max() {
            let first = self.first_users.get(newest);
            if first.as_ref().is_none_or(is_match) {
                return (Bucket::FirstUser(newest), first);
            }
        }
        let hash = FxBuildHasher.hash_one((key, version));
        (Bucket::Other(hash), self.others.get(&hash).copied().filter(is_match))
    }

    #[inline]
    fn put(&mut self, bucket: Bucket, entry: Entry) {
        match bucket {
            Bucket::FirstUser(operand) => self.first_users.insert(operand, entry),
            Bucket::Other(hash) => self.others.insert(hash, entry),
        };
    }
}

impl Entry {
    fn value(self, module: &Module) -> Id {
        module.view(self.inst).map_or(self.inst, |Store { value, .. }| value)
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
        let (op, effects) = (self.module.op(id), self.facts.meaning.effects(self.module, id));
        if effects.intersects(Effects::MEMORY) {
            return self.access_memory(id, effects);
        }
        if matches!(op, Op::Variable | Op::Undef | Op::Nop) || self.module.is_debug(id) {
            return false;
        }
        let is_local = effects.intersects(Effects::CONVERGENT) || op == Op::Phi;
        self.number(id, if is_local { self.tables.versions.convergence() } else { Version::ALWAYS })
    }

    /// Replaces `id` with an equal value of the same `version`, or remembers it.
    pub(super) fn number(&mut self, id: Id, version: Version) -> bool {
        let numbers = &self.tables.numbers;
        let (bucket, known) = numbers.find(self.module, &numbers.key(self.module, id), version);
        let is_replaced = known.is_some_and(|known| self.reuse_known(id, known, bucket));
        if !is_replaced {
            let may_leave_loop = self.mode == Simplify::All && version == Version::ALWAYS;
            let hoisted_to = may_leave_loop.then(|| self.block_before_loops(id)).flatten();
            hoisted_to.into_iter().for_each(|block| self.hoist(id, block));
            self.tables.numbers.put(bucket, Entry { inst: id, block: hoisted_to.unwrap_or(self.block), version });
        }
        is_replaced
    }

    fn reuse_known(&mut self, id: Id, known: Entry, bucket: Bucket) -> bool {
        let value = known.value(self.module);
        if self.module.type_of(value) != self.module.type_of(id) {
            return false;
        }
        if known.block != self.block && is_handle(self.module, id) {
            if known.version == Version::ALWAYS && self.module.is_transparent(id) && self.module.is_transparent(value) {
                let leaders = &mut self.tables.numbers.leaders;
                leaders.insert(id, leaders.get(&value).copied().unwrap_or(value));
            }
            return false;
        }
        let mut hoisted_to = None;
        if !self.is_in_scope(&known) {
            let may_hoist = self.mode == Simplify::All && value == known.inst;
            hoisted_to = may_hoist.then(|| self.block_above_both(value, known.block, id)).flatten();
            if hoisted_to.is_none() {
                return false;
            }
        }
        let is_replaced =
            if value == known.inst { self.module.unify(id, value) } else { self.module.replace(id, value) };
        if let Some(block) = hoisted_to.filter(|_| is_replaced) {
            self.hoist(value, block);
            self.tables.numbers.put(bucket, Entry { block, ..known });
        }
        self.note_replacement(id, value, is_replaced)
    }

    /// Lets later loads at `version` read what `store` wrote.
    pub(super) fn remember_store(&mut self, store: Id, version: Version) {
        let numbers = &mut self.tables.numbers;
        let (bucket, _) = numbers.find(self.module, &numbers.key(self.module, store), version);
        numbers.put(bucket, Entry { inst: store, block: self.block, version });
    }

    /// The value that `pointer` is known to point to at `version`.
    pub(super) fn known_contents(&self, pointer: Id, version: Version) -> Option<Id> {
        let (_, known) = self.tables.numbers.find(self.module, &Key::load(pointer.into()), version);
        Some(known.filter(|known| self.is_in_scope(known))?.value(self.module))
    }

    #[inline]
    fn is_in_scope(&self, known: &Entry) -> bool {
        match self.mode {
            Simplify::LocalNumbering => known.block == self.block,
            _ => self.dominators.dominates(known.block, self.block),
        }
    }
}
