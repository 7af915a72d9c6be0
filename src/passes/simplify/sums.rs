//! Finds the integer sums and products that are equal in whatever order they were written, so that equal indexes meet.
//!
//! Each is evaluated for two arbitrary choices of what it is made from. The difference of the two results is the same
//! for expressions that differ by a constant, and is their key. A match is a guess until [`polynomial`] confirms it.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::polynomial::{self, Definition, MINUS_ONE, Term, is_polynomial, mask_of};
use super::{Rewrite, Simplifier};
use crate::base::{Handle, Id, Scratch, Table, handle};
use crate::ir::Module;
use crate::listing::Operands;
use crate::spec::Op;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Samples([u64; 2]);

impl Samples {
    fn key(self, mask: u64) -> u64 {
        self.0[0].wrapping_sub(self.0[1]) & mask
    }

    fn equals(self, other: Self, mask: u64) -> bool {
        self.with(other, u64::wrapping_sub).0.map(|bits| bits & mask) == [0; 2]
    }

    #[inline]
    fn with(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        Self([operation(self.0[0], other.0[0]), operation(self.0[1], other.0[1])])
    }
}

#[derive(Default)]
pub(super) struct Sums {
    seen: Scratch<Seen>,
    /// Of the sums and products so far, in the order of the walk.
    samples: Table<Rank, Samples>,
    by_key: FxHashMap<u64, Id>,
}

handle! {
    /// Which sum or product of the walk.
    Rank
}

#[derive(Clone, Copy)]
struct Seen {
    /// How many sums and products lie on the longest way to it, up to [`MAX_DEPTH`].
    depth: u8,
    /// Unless it is not followed.
    rank: Option<Rank>,
}

/// A longer chain is a hash or an accumulation and no index. Following it would double the cost of the walk.
const MAX_DEPTH: u8 = 64;

impl Sums {
    pub fn new(ids: usize) -> Self {
        Self { seen: Scratch::with_capacity(ids), ..Self::default() }
    }

    pub fn reset(&mut self) {
        self.seen.clear();
        (self.samples, self.by_key) = Default::default();
    }

    #[inline]
    fn rank(&self, value: Id) -> Option<Rank> {
        self.seen.get(value)?.rank
    }

    #[inline]
    fn has(&self, value: Id) -> bool {
        self.rank(value).is_some()
    }

    #[inline]
    fn depth_of(&self, module: &Module, id: Id) -> u8 {
        let depth = |operand| self.seen.get(operand).map_or(0, |seen| seen.depth);
        MAX_DEPTH.min(module.operands(id).ids().map(depth).fold(0, u8::max) + 1)
    }

    #[inline]
    fn of_value(&self, module: &Module, value: Id) -> Samples {
        if let Some(rank) = self.rank(value) {
            return self.samples[rank];
        }
        let arbitrary = |choice: u64| {
            let hash = FxBuildHasher.hash_one((value, choice));
            FxBuildHasher.hash_one(hash ^ hash >> 29)
        };
        module.scalar_bits(value).map_or_else(|| Samples([arbitrary(0), arbitrary(1)]), |bits| Samples([bits; 2]))
    }

    fn of_definition(&self, module: &Module, definition: Definition) -> Samples {
        let of = |value| self.of_value(module, value);
        match definition {
            Definition::Sum(a, b) => of(a).with(of(b), u64::wrapping_add),
            Definition::Difference(a, b) => of(a).with(of(b), u64::wrapping_sub),
            Definition::Product(a, b) => of(a).with(of(b), u64::wrapping_mul),
            Definition::Multiple(x, factor) => of(x).with(Samples([factor; 2]), u64::wrapping_mul),
        }
    }
}

/// The most operands that a tree of sums is taken apart into.
const LEAVES: usize = 6;

/// The instructions below a sum or a product that only it needs, and what they combine.
#[derive(Default)]
struct Tree {
    inner: SmallVec<[Id; LEAVES]>,
    /// Each with whether it is subtracted.
    leaves: SmallVec<[(Id, bool); LEAVES]>,
}

impl Simplifier<'_> {
    /// Notes `id`, which stays.
    #[inline]
    pub(super) fn note_sum(&mut self, id: Id) {
        if !is_polynomial(self.module.op(id)) {
            return;
        }
        let depth = self.tables.sums.depth_of(self.module, id);
        let definition = Definition::of(self.module, id).filter(|_| depth < MAX_DEPTH);
        let rank = definition.map(|(definition, mask)| {
            let samples = self.tables.sums.of_definition(self.module, definition);
            if self.sum_like(samples, mask).is_none() {
                self.tables.sums.by_key.insert(samples.key(mask), id);
            }
            self.tables.sums.samples.push(samples)
        });
        self.tables.sums.seen.insert(id, Seen { depth, rank });
    }

    /// A value at hand that may differ from `samples` by a constant.
    fn sum_like(&self, samples: Samples, mask: u64) -> Option<Id> {
        let &value = self.tables.sums.by_key.get(&samples.key(mask))?;
        let is_at_hand = self.tables.defined_in.get(value).is_some_and(|at| self.dominators.dominates(at, self.block));
        (is_at_hand && mask_of(self.module, value) == Some(mask)).then_some(value)
    }

    fn is_sum_of(&self, id: Id, terms: &[Term]) -> bool {
        polynomial::is_equal(self.module, id, terms, |value| self.tables.sums.rank(value).map(Rank::index))
    }

    /// A value at hand that `addend` makes up to `id`, which has these `samples`.
    fn rest_of(&self, id: Id, samples: Samples, mask: u64, addend: Id) -> Option<Id> {
        let of = |value| self.tables.sums.of_value(self.module, value);
        let rest = samples.with(of(addend), u64::wrapping_sub);
        let partial = self.sum_like(rest, mask).filter(|&partial| of(partial).equals(rest, mask))?;
        let is_sum = self.is_sum_of(id, &[Term::new(1, &[partial]), Term::new(1, &[addend])]);
        (is_sum && mask_of(self.module, addend) == Some(mask)).then_some(partial)
    }

    /// Whether building on `value` keeps `part` alive. Its count of uses does not tell if a rule has just looked through
    /// `value`: the one use that was counted is then that of `value`.
    fn needs(&self, value: Id, part: Id) -> bool {
        value == part || self.module.operands(value).contains(&part.into())
    }

    fn tree_of(&self, id: Id) -> Tree {
        let is_product = self.module.op(id) == Op::IMul;
        let is_alike = |op| if is_product { op == Op::IMul } else { matches!(op, Op::IAdd | Op::ISub) };
        let mut tree = Tree::default();
        let mut pending = SmallVec::<[_; LEAVES]>::from_elem((id, false), 1);
        while let Some((value, is_subtracted)) = pending.pop() {
            let is_own = value == id || self.has_one_use(value) && self.tables.sums.has(value);
            if is_own && is_alike(self.module.op(value)) && tree.inner.len() + 1 < LEAVES {
                let [a, b] = self.args(value);
                pending.push((a, is_subtracted));
                pending.push((b, is_subtracted != (self.module.op(value) == Op::ISub)));
                tree.inner.push(value);
            } else {
                tree.leaves.push((value, is_subtracted));
            }
        }
        tree
    }
}

pub(super) fn simplify(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let op = cx.module.op(id);
    if !is_polynomial(op) || op == Op::Bitcast || cx.tables.sums.depth_of(cx.module, id) == MAX_DEPTH {
        return None;
    }
    let (definition, mask) = Definition::of(cx.module, id)?;
    let samples = cx.tables.sums.of_definition(cx.module, definition);
    if samples.key(mask) == 0 && cx.is_sum_of(id, &[Term::new(samples.0[0], &[])]) {
        return Some(Rewrite::Splat(samples.0[0] & mask));
    }
    let tree = cx.tree_of(id);
    let rewrite = from_like_value(cx, id, samples, mask, &tree)
        .or_else(|| from_partial_result(cx, id, samples, mask, &tree))
        .or_else(|| regroup(cx, id, samples, mask))
        .or_else(|| step_beside_counter(cx, id, samples, mask))?;
    if let Rewrite::Inst(_, operands) = &rewrite {
        for freed in cx.module.operands(id).ids() {
            if cx.use_count(freed) == 1 {
                cx.tables.uses.insert(freed, 0);
            }
        }
        operands.iter().filter_map(|operand| operand.id()).for_each(|operand| cx.tables.add_uses(operand, 1));
    }
    Some(rewrite)
}

/// `id` as an earlier value, plus a constant if that frees an instruction.
fn from_like_value(cx: &mut Simplifier, id: Id, samples: Samples, mask: u64, tree: &Tree) -> Option<Rewrite> {
    let of = |value| cx.tables.sums.of_value(cx.module, value);
    let is_sum = |value| cx.tables.sums.has(value);
    // What is no sum itself is not in the table, and can be left only by terms that cancel nearby.
    let is_like = |&value: &Id| {
        !is_sum(value) && of(value).key(mask) == samples.key(mask) && mask_of(cx.module, value) == Some(mask)
    };
    let like_below = |&(leaf, _): &(Id, bool)| match is_sum(leaf) {
        true => cx.module.args::<2>(leaf)?.into_iter().find(is_like),
        false => Some(leaf).filter(is_like),
    };
    let like = tree.leaves.iter().find_map(like_below).or_else(|| cx.sum_like(samples, mask))?;
    let offset = samples.0[0].wrapping_sub(of(like).0[0]) & mask;
    let is_freed = |operand| !cx.needs(like, operand) && is_sum(operand) && cx.has_one_use(operand);
    // In another type it takes a cast, and a cast of a value that has no other use would become this sum again.
    let is_cast_in_vain = is_sum(like) && cx.module.type_of(like) != cx.module.type_of(id) && cx.use_count(like) == 0;
    let pays = match offset {
        0 => !is_cast_in_vain,
        _ => cx.args::<2>(id).into_iter().any(is_freed) && !tree.inner.contains(&like),
    };
    let is_repeated =
        is_sum(like) && (cx.module.op(like), cx.module.operands(like)) == (cx.module.op(id), cx.module.operands(id));
    if !pays || !(is_repeated || cx.is_sum_of(id, &[Term::new(1, &[like]), Term::new(offset, &[])])) {
        return None;
    }
    let ty = cx.module.type_of(id);
    Some(match offset {
        0 => Rewrite::Value(like),
        _ if offset > mask >> 1 => Rewrite::of(Op::ISub, [like, cx.splat_constant(ty, offset.wrapping_neg() & mask)?]),
        _ => Rewrite::of(Op::IAdd, [like, cx.splat_constant(ty, offset)?]),
    })
}

/// `(x + a) + b` is `x + (a + b)`, and `(x + 1) * b` is `x * b + b`, where that is at hand and the inner sum is freed.
fn regroup(cx: &Simplifier, id: Id, samples: Samples, mask: u64) -> Option<Rewrite> {
    let [left, right] = cx.args(id);
    let is_freed = |inner| cx.module.op(inner) == Op::IAdd && cx.has_one_use(inner);
    let [inner, b] = [[left, right], [right, left]].into_iter().find(|&[inner, _]| is_freed(inner))?;
    let addends = if cx.module.op(id) == Op::IMul { [b; 2] } else { cx.args(inner) };
    addends.into_iter().find_map(|addend| {
        let partial = cx.rest_of(id, samples, mask, addend).filter(|&partial| !cx.needs(partial, inner))?;
        Some(Rewrite::of(Op::IAdd, [partial, addend]))
    })
}

/// The same for `i + b`, where `i` is the counter of an unrolled loop and so has a second use in the next trip. That
/// frees nothing until the last trip, and then all of them; [`regroup`] alone would free one in each round.
fn step_beside_counter(cx: &Simplifier, id: Id, samples: Samples, mask: u64) -> Option<Rewrite> {
    let [left, right] = cx.made_by(id, Op::IAdd)?;
    [[left, right], [right, left]].into_iter().find_map(|[counter, b]| {
        let [previous, step] = cx.made_by(counter, Op::IAdd).filter(|_| cx.use_count(counter) == 2)?;
        let earlier: [Id; 2] = cx.made_by(previous, Op::IAdd)?;
        if earlier[1] != step || earlier.contains(&b) {
            return None;
        }
        let partial = cx.rest_of(id, samples, mask, step).filter(|&partial| cx.use_count(partial) > 0)?;
        Some(Rewrite::of(Op::IAdd, [partial, step]))
    })
}

/// `id` as one of its operands combined with a value that has all the others already, which frees the tree.
fn from_partial_result(cx: &Simplifier, id: Id, samples: Samples, mask: u64, tree: &Tree) -> Option<Rewrite> {
    if tree.inner.len() < 2 {
        return None;
    }
    let is_product = cx.module.op(id) == Op::IMul;
    let of = |value| cx.tables.sums.of_value(cx.module, value);
    tree.leaves.iter().enumerate().find_map(|(at, &(leaf, is_subtracted))| {
        let others = tree.leaves.iter().enumerate().filter(|&(other, _)| other != at).map(|(_, &(other, _))| other);
        let rest = if is_product {
            others.clone().fold(Samples([1; 2]), |product, other| product.with(of(other), u64::wrapping_mul))
        } else {
            samples
                .with(of(leaf), |sum, part| if is_subtracted { sum.wrapping_add(part) } else { sum.wrapping_sub(part) })
        };
        let is_rest = |&value: &Id| of(value).equals(rest, mask);
        let keeps = |value, operand| value == operand || tree.inner.contains(&operand) && cx.needs(value, operand);
        let is_gain = |&value: &Id| !cx.args::<2>(id).into_iter().any(|operand| keeps(value, operand));
        let partial = others.chain(cx.sum_like(rest, mask)).find(|value| is_rest(value) && is_gain(value))?;
        let (op, terms) = match (is_product, is_subtracted) {
            (true, _) => (Op::IMul, vec![Term::new(1, &[partial, leaf])]),
            (_, true) => (Op::ISub, vec![Term::new(1, &[partial]), Term::new(MINUS_ONE, &[leaf])]),
            (_, false) => (Op::IAdd, vec![Term::new(1, &[partial]), Term::new(1, &[leaf])]),
        };
        cx.is_sum_of(id, &terms).then(|| Rewrite::of(op, [partial, leaf]))
    })
}
