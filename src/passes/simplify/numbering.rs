//! Value numbering: an instruction that a dominating one has already computed is replaced by it.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

use super::memory::Version;
use super::{Simplifier, Simplify};
use crate::base::{Id, Scratch};
use crate::ir::views::Store;
use crate::ir::{BlockRef, Module};
use crate::listing::Operand;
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
    pub fn new(ids: usize) -> Self {
        Self { first_users: Scratch::with_capacity(ids), ..Self::default() }
    }

    pub fn reset(&mut self, instructions: usize) {
        self.first_users.clear();
        self.leaders = FxHashMap::default();
        self.others = FxHashMap::with_capacity_and_hasher(instructions / 4, FxBuildHasher);
    }

    /// Operand `at` of `id` in the form that equal computations share, but for the order of commutative operands.
    #[inline]
    fn canonical(&self, module: &Module, op: Op, at: usize, operand: Operand) -> Operand {
        let Operand::Id(id) = operand else { return operand };
        if op.is_access_chain() && at > 0 {
            // An index means the same whatever its type.
            module.index_value(id).map_or(operand, Operand::Word)
        } else if op.class() == OpClass::Image {
            self.leaders.get(&id).map_or(operand, |&leader| leader.into())
        } else {
            operand
        }
    }

    #[inline]
    fn are_equal(&self, module: &Module, a: Key, b: Key) -> bool {
        let canonical = |at, operand| self.canonical(module, a.op, at, operand);
        let is_same = |(at, (&x, &y))| x == y || canonical(at, x) == canonical(at, y);
        (a.op, a.ty, a.operands.len()) == (b.op, b.ty, b.operands.len())
            && (a.operands.iter().zip(b.operands).enumerate().all(is_same)
                || is_commutative(a.op) && a.operands.iter().eq(b.operands.iter().rev()))
    }

    fn hash(&self, module: &Module, key: Key, version: Version) -> u64 {
        let mut hasher = FxHasher::default();
        (key.op, key.ty, version).hash(&mut hasher);
        match *key.operands {
            [a, b] if is_commutative(key.op) => (a.min(b), a.max(b)).hash(&mut hasher),
            _ => {
                for (at, &operand) in key.operands.iter().enumerate() {
                    self.canonical(module, key.op, at, operand).hash(&mut hasher);
                }
            }
        }
        hasher.finish()
    }

    #[inline]
    fn find(&self, module: &Module, key: Key, version: Version) -> (Bucket, Option<Entry>) {
        let is_match =
            |entry: &Entry| entry.version == version && self.are_equal(module, key, Key::of(module, entry.inst));
        let operands = key.operands.iter().enumerate();
        if let Some(newest) =
            operands.filter_map(|(at, &operand)| self.canonical(module, key.op, at, operand).id()).max()
        {
            let first = self.first_users.get(newest);
            if first.as_ref().is_none_or(is_match) {
                return (Bucket::FirstUser(newest), first);
            }
        }
        let hash = self.hash(module, key, version);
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

/// What an instruction computes.
#[derive(Clone, Copy)]
struct Key<'m> {
    op: Op,
    ty: Option<Id>,
    operands: &'m [Operand],
}

impl<'m> Key<'m> {
    /// A store has the key of a load from its pointer.
    #[inline]
    fn of(module: &'m Module, id: Id) -> Self {
        match (module.op(id), module.operands(id)) {
            (Op::Load | Op::Store, [pointer, ..]) => Self::load(pointer),
            (op, operands) => Self { op, ty: module.result_type(id), operands },
        }
    }

    fn load(pointer: &'m Operand) -> Self {
        Self { op: Op::Load, ty: None, operands: std::slice::from_ref(pointer) }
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
        let (bucket, known) = numbers.find(self.module, Key::of(self.module, id), version);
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
        let (bucket, _) = numbers.find(self.module, Key::of(self.module, store), version);
        numbers.put(bucket, Entry { inst: store, block: self.block, version });
    }

    /// The value that `pointer` is known to point to at `version`.
    pub(super) fn known_contents(&self, pointer: Id, version: Version) -> Option<Id> {
        let (_, known) = self.tables.numbers.find(self.module, Key::load(&pointer.into()), version);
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
