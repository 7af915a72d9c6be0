//! Forwarding one id to another, and sweeping up after ids that are gone.

use super::{Function, Module};
use crate::base::{Id, Scratch, Table};
use crate::listing::Operand;
use crate::spec::{Op, Section};

#[derive(Clone, Debug, Default)]
pub(super) struct Forwarding {
    targets: Scratch<Id>,
    pinned: Scratch<()>,
    /// Whether [`Module::tidy`] must resolve the whole module.
    has_globals: bool,
}

impl Forwarding {
    /// Between passes nothing is forwarded, so only the pins carry over.
    pub(super) fn renamed(&self, new_ids: &Table<Id, Option<Id>>) -> Self {
        let mut renamed = Self::default();
        self.pinned.ids().filter_map(|id| new_ids[id]).for_each(|id| _ = renamed.pinned.mark(id));
        renamed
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

    /// Makes every use of `old` one of `new`, whatever either says. Passes use [`Module::replace`], which asks first.
    #[inline]
    pub fn forward(&mut self, old: Id, new: Id) {
        self.forwarding.targets.insert(old, new);
    }

    /// Marks `id` as an instruction that must stay although its value is known.
    pub fn pin(&mut self, id: Id) {
        self.forwarding.pinned.mark(id);
    }

    #[inline]
    pub fn is_pinned(&self, id: Id) -> bool {
        self.forwarding.pinned.contains(id)
    }

    /// Makes every use of the global `old` one of `new`, which must stand before them all. The caller drops `old` from
    /// its section; its names and decorations go with it. Takes effect in [`Module::tidy`].
    pub fn replace_global(&mut self, old: Id, new: Id) {
        self.forwarding.targets.insert(old, new);
        self.forwarding.has_globals = true;
    }

    #[inline]
    pub fn resolve_args(&mut self, id: Id) {
        for operand in &mut self.pool[self.nodes[id].operands.indices()] {
            if let Operand::Id(arg) = operand {
                while let Some(next) = self.forwarding.targets.get(*arg) {
                    *arg = next;
                }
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
        // Markers count as absent: only raising decides which are written, so nothing that speaks of one may stay.
        let mut present = Table::filled(self.id_count(), false);
        self.for_each_inst(|id| present[id] = true);
        self.drop_stale_remarks(&mut present);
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
            self.locations.all_markers().for_each(|id| present[id] = true);
            for id in self.nodes.keys().filter(|&id| present[id]) {
                self.resolve_args(id);
                self.nodes[id].ty = self.nodes[id].ty.map(|ty| self.resolve(ty));
            }
            self.interned = None;
        }
        self.forwarding.targets.clear();
    }

    /// A non-semantic instruction may mention what is no value, such as a label, and after a function that function's
    /// values. Those are no uses, so it goes when one of them has gone or has come to stand after it.
    fn drop_stale_remarks(&mut self, present: &mut Table<Id, bool>) {
        let mut imports = self.section(Section::Imports).iter().filter_map(|&id| self.import(id));
        if !imports.any(|import| import.is_non_semantic && !import.is_debug_info())
            && self.functions.iter().all(|function| function.trailing.is_empty())
            && self.graphs.is_empty()
        {
            return;
        }
        let mut earlier = Table::filled(self.id_count(), false);
        let (mut kept, mut is_past_globals) = (Vec::new(), false);
        self.for_each_inst(|id| {
            is_past_globals |= self.op(id) == Op::Function;
            if self.is_non_semantic(id) {
                let defined = if is_past_globals && self.op(id) == Op::ExtInst { &earlier } else { &*present };
                present[id] = self.mentions(id).all(|arg| defined[self.resolve(arg)]);
                kept.extend(present[id].then_some(id));
            }
            earlier[id] = present[id];
        });
        kept.into_iter().for_each(|id| self.resolve_args(id));
        self.retain(Section::Globals, |_, id| present[id]);
        for function in &mut self.functions {
            let bodies = function.blocks.values_mut().map(|block| &mut block.body);
            bodies.chain([&mut function.trailing]).for_each(|list| list.retain(|&id| present[id]));
        }
        self.graphs.retain(|&id| present[id]);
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
