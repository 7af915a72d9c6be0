//! Replacing a value, or how it is computed. [`fate`] decides what becomes of each decoration on the way.

use smallvec::SmallVec;

use crate::base::Id;
use crate::ir::{Decorated, Module};
use crate::listing::{Operand, Operands};
use crate::meaning::{Fate, Flags, Role, fate};
use crate::spec::{Decoration, Op, OpClass};

/// The decorating instructions that an instruction loses in a rewrite.
type Withdrawn = SmallVec<[Id; 2]>;

impl Module {
    /// Makes every use of the value `old` one of `new`, the value that it is known to have, unless their decorations
    /// forbid it. The caller drops `old` from its block and resolves the function when it is done with it.
    #[must_use]
    #[inline]
    pub fn replace(&mut self, old: Id, new: Id) -> bool {
        self.give_way(old, self.resolve(new), Role::Replaced)
    }

    /// Like [`Module::replace`], but where that is forbidden `old` becomes a copy of `new`, which the caller keeps.
    #[must_use]
    pub fn replace_or_copy(&mut self, old: Id, new: Id) -> bool {
        let is_replaced = self.replace(old, new);
        if !is_replaced {
            self.rewrite(old, Op::CopyObject, &[new.into()]);
        }
        is_replaced
    }

    /// Like [`Module::replace`], where `old` and `new` have the same opcode and operands.
    #[must_use]
    pub fn unify(&mut self, old: Id, new: Id) -> bool {
        let Some(withdrawn) = self.withdrawn(new, Role::Survivor, Some(old)) else { return false };
        let is_replaced = self.give_way(old, new, Role::Duplicate);
        if is_replaced {
            withdrawn.into_iter().for_each(|inst| self.undecorate(new, inst));
        }
        is_replaced
    }

    /// Replaces `value`, on which nothing that runs depends, with `OpUndef`.
    pub fn discard(&mut self, value: Id) {
        let undef = self.undef(self.type_of(value));
        self.forward(value, undef);
    }

    /// Has `id` compute the same value as `op` of `operands`, unless its decorations forbid it.
    #[must_use]
    pub fn reformulate(&mut self, id: Id, op: Op, operands: &[Operand]) -> bool {
        if self.is_decorated(id) {
            let passes_on = op.class() == OpClass::Composite || op == Op::Select || op.is_access_chain();
            // A value of low precision may have been cut already.
            let is_cut =
                |arg| self.flags(arg).contains(Flags::LOW_PRECISION) && !self.flags(id).contains(Flags::FAST_MATH);
            let is_known = |arg: Id| self.operands(id).contains(&arg.into()) || is_cut(arg);
            let role = if passes_on || operands.ids().all(is_known) { Role::Rearranged } else { Role::Reformulated };
            let Some(withdrawn) = self.withdrawn(id, role, None) else { return false };
            withdrawn.into_iter().for_each(|inst| self.undecorate(id, inst));
        }
        self.rewrite(id, op, operands);
        true
    }

    /// A copy of `id` to run somewhere else, which the caller puts in a block.
    pub fn recompute(&mut self, id: Id) -> Id {
        let copy = self.duplicate(id);
        for inst in self.withdrawn(copy, Role::Recomputed, None).unwrap_or_default() {
            self.undecorate(copy, inst);
        }
        copy
    }

    /// Gives `to` the restrictions of `from` that can apply to it.
    #[inline]
    pub fn pass_restrictions(&mut self, from: Id, to: Id) {
        if self.is_decorated(from) && self.can_be_restricted(to) {
            self.pass_decorations(from, to, |kind| fate(kind, Role::Replaced) == Fate::Passes);
        }
    }

    /// Gives `to` the decorations of `from` that are `wanted`, unless it has one that excludes them.
    pub fn pass_decorations(&mut self, from: Id, to: Id, wanted: impl Fn(Decoration) -> bool) {
        let kinds = self.decorations(from).map(|found| found.kind);
        let passed: SmallVec<[_; 4]> = kinds.filter(|&kind| wanted(kind) && !self.excludes(to, kind)).collect();
        self.copy_decorations(from, to, |kind| passed.contains(&kind));
    }

    /// Takes from `id` those of its own decorations that are not `wanted`. A group's are not ours to take.
    pub fn retain_decorations(&mut self, id: Id, wanted: impl Fn(Decoration) -> bool) {
        let own = self.decorations(id).filter(|found| self.target_of(found.inst) == Some(id));
        let withdrawn: Withdrawn = own.filter(|found| !wanted(found.kind)).map(|found| found.inst).collect();
        withdrawn.into_iter().for_each(|inst| self.undecorate(id, inst));
    }

    #[inline]
    fn give_way(&mut self, old: Id, new: Id, role: Role) -> bool {
        let is_allowed = |found: Decorated| match fate(found.kind, role) {
            Fate::ForbidsRewrite => self.also_has(new, found),
            Fate::Passes => !self.excludes(new, found.kind),
            Fate::Stays | Fate::Goes => true,
        };
        if old == new || self.is_pinned(old) || !self.decorations(old).all(is_allowed) {
            return false;
        }
        self.pass_restrictions(old, new);
        self.forward(old, new);
        true
    }

    /// What `id` loses in that `role`, if it may have the role. It keeps what `other` has too.
    fn withdrawn(&self, id: Id, role: Role, other: Option<Id>) -> Option<Withdrawn> {
        let mut withdrawn = Withdrawn::new();
        for found in self.decorations(id).filter(|&found| !other.is_some_and(|other| self.also_has(other, found))) {
            match fate(found.kind, role) {
                Fate::Stays | Fate::Passes => {}
                // A group's decoration is not ours to take.
                Fate::Goes if self.target_of(found.inst) == Some(id) => withdrawn.push(found.inst),
                Fate::Goes | Fate::ForbidsRewrite => return None,
            }
        }
        Some(withdrawn)
    }

    fn also_has(&self, id: Id, decoration: Decorated) -> bool {
        self.decorations(id).any(|found| found.content() == decoration.content())
    }

    fn excludes(&self, id: Id, kind: Decoration) -> bool {
        kind.row().excludes.is_some_and(|other| self.has_decoration(id, other))
    }

    /// A constant or a variable is uniform and exact.
    fn can_be_restricted(&self, id: Id) -> bool {
        let op = self.op(id);
        !(op.is_constant() || op.is_variable() || op == Op::Undef)
    }
}
