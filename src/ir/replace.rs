//! Replacing one id by another, and sweeping up after ids that are gone.

use smallvec::SmallVec;

use super::{Decorated, Function, Module};
use crate::base::{Id, Scratch, Table};
use crate::listing::Operand;
use crate::spec::{Decoration, Op, Section};

#[derive(Clone, Debug, Default)]
pub(super) struct Forwarding {
    targets: Scratch<Id>,
    /// Whether [`Module::tidy`] must resolve the whole module.
    has_globals: bool,
}

/// How a decoration of a value bears on replacing it.
#[derive(PartialEq, Eq)]
enum Bearing {
    /// Takes freedom from the implementation, so the survivor gets it.
    Restriction,
    /// Gives freedom to the implementation, so the survivor keeps it only if both had it.
    Permission,
    /// Must be equal on both.
    Meaning,
}

fn bearing(kind: Decoration) -> Bearing {
    match kind {
        Decoration::NonUniform | Decoration::NoContraction => Bearing::Restriction,
        Decoration::RelaxedPrecision | Decoration::FPFastMathMode => Bearing::Permission,
        Decoration::NoSignedWrap | Decoration::NoUnsignedWrap => Bearing::Permission,
        _ => Bearing::Meaning,
    }
}

impl Module {
    /// What stands for `id` now.
    #[inline]
    pub fn resolve(&self, mut id: Id) -> Id {
        while let Some(next) = self.forwarding.targets.get(id) {
            id = next;
        }
        id
    }

    #[inline]
    pub fn is_replaced(&self, id: Id) -> bool {
        self.forwarding.targets.contains(id)
    }

    /// Makes every use of the value `old` one of `new`, the value that it is known to have, unless their decorations
    /// forbid it. The caller drops `old` from its block and resolves the function when it is done with it.
    ///
    /// `new` is computed as before: what `old` permitted concerned only a computation that is gone.
    #[must_use]
    #[inline]
    pub fn replace(&mut self, old: Id, new: Id) -> bool {
        let new = self.resolve(new);
        if old == new {
            return false;
        }
        if self.is_decorated(old) {
            if !self.has_meaning_of(new, old) {
                return false;
            }
            self.pass_restrictions(old, new);
        }
        self.forwarding.targets.insert(old, new);
        true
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

    /// Replaces `value`, on which nothing that runs depends, with `OpUndef`.
    pub fn discard(&mut self, value: Id) {
        let undef = self.undef(self.type_of(value));
        self.forwarding.targets.insert(value, undef);
    }

    /// Like [`Module::replace`], where `old` and `new` are two computations of one value.
    #[must_use]
    pub fn unify(&mut self, old: Id, new: Id) -> bool {
        let mut withdrawn = SmallVec::<[Id; 2]>::new();
        for found in self.decorations(new).filter(|&found| !self.also_has(old, found)) {
            // A group's decoration is not ours to take.
            let can_go = self.arg(found.inst, 0) == new;
            match bearing(found.kind) {
                Bearing::Restriction => {}
                Bearing::Permission if can_go => withdrawn.push(found.inst),
                _ => return false,
            }
        }
        // This one cannot simply go: the default that would apply may permit more.
        let mode = |id| self.decoration(id, Decoration::FPFastMathMode);
        if mode(old) != mode(new) || !self.replace(old, new) {
            return false;
        }
        withdrawn.into_iter().for_each(|inst| self.undecorate(new, inst));
        true
    }

    /// Whether `id` has a decoration that a rewrite of it could falsify or lose.
    #[inline]
    pub fn has_meaningful_decoration(&self, id: Id) -> bool {
        self.decorations(id).any(|found| bearing(found.kind) == Bearing::Meaning)
    }

    /// Whether overflow in `id` is undefined behaviour.
    pub fn has_wrap_promise(&self, id: Id) -> bool {
        self.has_decoration(id, Decoration::NoSignedWrap) || self.has_decoration(id, Decoration::NoUnsignedWrap)
    }

    /// Takes from `id` the promises about overflow, which hold only for the operands that it had.
    pub fn forget_wrap_promises(&mut self, id: Id) -> bool {
        let is_promise =
            |found: &Decorated| matches!(found.kind, Decoration::NoSignedWrap | Decoration::NoUnsignedWrap);
        let promises: SmallVec<[Id; 2]> = self.decorations(id).filter(is_promise).map(|found| found.inst).collect();
        let are_own = promises.iter().all(|&inst| self.arg(inst, 0) == id);
        if are_own {
            promises.into_iter().for_each(|inst| self.undecorate(id, inst));
        }
        are_own
    }

    fn also_has(&self, id: Id, decoration: Decorated) -> bool {
        self.decorations(id).any(|found| found.content() == decoration.content())
    }

    fn has_meaning_of(&self, new: Id, old: Id) -> bool {
        self.decorations(old).all(|found| bearing(found.kind) != Bearing::Meaning || self.also_has(new, found))
    }

    /// Gives `to` the restrictions of `from`, where they can apply: a constant or a variable is uniform and exact.
    #[inline]
    pub fn pass_restrictions(&mut self, from: Id, to: Id) {
        let op = self.op(to);
        if self.is_decorated(from) && !(op.is_constant() || op.is_variable() || op == Op::Undef) {
            self.copy_decorations(from, to, |kind| bearing(kind) == Bearing::Restriction);
        }
    }

    /// Makes every use of the global `old` one of `new`, which must stand before them all. The caller drops `old` from
    /// its section; its names and decorations go with it. Takes effect in [`Module::tidy`].
    pub fn replace_global(&mut self, old: Id, new: Id) {
        self.forwarding.targets.insert(old, new);
        self.forwarding.has_globals = true;
    }

    #[inline]
    pub fn resolve_args(&mut self, id: Id) {
        for at in self.nodes[id].operands.indices() {
            if let Operand::Id(arg) = self.pool[at] {
                self.pool[at] = self.resolve(arg).into();
            }
        }
    }

    /// Drops the replaced instructions of `function`, and resolves the operands of the others.
    pub fn resolve_function(&mut self, function: &mut Function) {
        for block in function.blocks.values_mut() {
            block.phis.retain(|&id| !self.is_replaced(id));
            block.body.retain(|&id| !self.is_replaced(id));
            block.insts().for_each(|id| self.resolve_args(id));
        }
    }

    /// Restores the invariants after a pass: what only spoke of a removed id goes, and replaced globals are resolved.
    pub fn tidy(&mut self) {
        let mut present = Table::filled(self.id_count(), false);
        self.for_each_inst(|id| present[id] = true);
        self.for_each_marker(|id| present[id] = true);
        self.drop_stale_trailers(&mut present);
        for section in [Section::EntryPoints, Section::Annotations] {
            for at in 0..self.section(section).len() {
                self.drop_absent_targets(self.section(section)[at], &present);
            }
        }
        self.retain(Section::Names, |module, id| present[module.arg(id, 0)]);
        self.retain(Section::Annotations, |module, id| match module.op(id) {
            Op::Nop => false,
            Op::DecorationGroup => true,
            _ => present[module.arg(id, 0)],
        });
        if std::mem::take(&mut self.forwarding.has_globals) {
            for id in self.nodes.keys().filter(|&id| present[id]) {
                self.resolve_args(id);
                self.nodes[id].ty = self.nodes[id].ty.map(|ty| self.resolve(ty));
            }
            self.interned = None;
        }
        self.forwarding.targets.clear();
    }

    /// A non-semantic instruction after a function may mention that function's values, and goes with them.
    fn drop_stale_trailers(&mut self, present: &mut Table<Id, bool>) {
        let mut functions = std::mem::take(&mut self.functions);
        let mut graphs = std::mem::take(&mut self.graphs);
        for list in functions.iter_mut().map(|function| &mut function.trailing).chain([&mut graphs]) {
            list.retain(|&id| {
                let is_non_semantic = self.ext_inst(id).is_some_and(|(set, _)| set.is_non_semantic);
                present[id] = !is_non_semantic || self.mentions(id).all(|arg| present[arg] || self.op(arg).is_type());
                present[id]
            });
        }
        (self.functions, self.graphs) = (functions, graphs);
    }

    /// Shortens the list of ids at the end of an entry point or of a group's application.
    fn drop_absent_targets(&mut self, inst: Id, present: &Table<Id, bool>) {
        let (start, width) = match self.op(inst) {
            Op::EntryPoint => (2, 1),
            Op::GroupDecorate => (1, 1),
            Op::GroupMemberDecorate => (1, 2),
            _ => return,
        };
        let (head, list) = self.operands(inst).split_at(start);
        let is_present = |entry: &&[Operand]| entry[0].id().is_none_or(|id| present[id]);
        if !list.chunks(width).all(|entry| is_present(&entry)) {
            let kept: Vec<_> = head.iter().chain(list.chunks(width).filter(is_present).flatten()).copied().collect();
            self.set_operands(inst, &kept);
        }
    }
}
