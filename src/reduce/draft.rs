//! A candidate in the making. Instructions keep their positions until it is finished.
//!
//! What is removed takes its names and decorations with it. A null constant stands in for a removed value; where its
//! type has none, as for pointers and images, its users are removed too.

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::{Outline, Position, has_list, is_skeleton, subject};
use crate::base::{Id, Table};
use crate::listing::{Inst, Label, Listing, Operand, OperandRange, Operands};
use crate::spec::{Op, Section};

pub struct Draft<'a> {
    pub outline: &'a Outline<'a>,
    pub listing: Listing,
    is_removed: Vec<bool>,
    /// Each is defined before the id that it replaces.
    replacements: FxHashMap<Id, Id>,
    /// The types that have a null constant, and that constant if it is declared.
    nulls: FxHashMap<Id, Option<Id>>,
    /// New declarations, by the position that they follow.
    added: FxHashMap<Position, Vec<Inst>>,
}

impl<'a> Draft<'a> {
    pub fn new(outline: &'a Outline) -> Self {
        let listing = outline.listing.clone();
        Self {
            outline,
            is_removed: vec![false; listing.insts.len()],
            replacements: FxHashMap::default(),
            nulls: nulls(&listing),
            added: FxHashMap::default(),
            listing,
        }
    }

    pub fn operands(&self, at: Position) -> &[Operand] {
        self.listing.operands(&self.listing.insts[at])
    }

    pub fn is_removed(&self, at: Position) -> bool {
        self.is_removed[at]
    }

    pub fn remove(&mut self, positions: impl IntoIterator<Item = Position>) {
        positions.into_iter().for_each(|at| self.is_removed[at] = true);
    }

    /// Removes the definition of `id`, and gives its users the `earlier` one.
    pub fn replace(&mut self, id: Id, earlier: Id) {
        self.remove(self.outline.position(id));
        self.replacements.insert(id, earlier);
    }

    pub fn set_operands(&mut self, at: Position, operands: Vec<Operand>) {
        self.listing.insts[at].operands = OperandRange::append(&mut self.listing.pool, operands);
    }

    /// Adds a declaration behind the instruction at `after`.
    pub fn declare(&mut self, after: Position, op: Op, ty: Option<Id>, operands: Vec<Operand>) -> Id {
        let id = self.listing.labels.add(Label::Fresh);
        let operands = OperandRange::append(&mut self.listing.pool, operands);
        self.added.entry(after).or_default().push(Inst { op, ty, result: Some(id), operands, place: None });
        id
    }

    pub fn null(&mut self, ty: Id) -> Option<Id> {
        if let Some(declared) = *self.nulls.get(&ty)? {
            return Some(declared);
        }
        let null = self.declare(self.outline.position(ty)?, Op::ConstantNull, Some(ty), Vec::new());
        self.nulls.insert(ty, Some(null));
        Some(null)
    }

    /// The candidate, unless something is gone that a function cannot do without.
    pub fn finish(mut self) -> Option<Listing> {
        self.remove_idle_modes();
        self.forward_replacements();
        self.remove_dependents()?;
        let (mut insts, mut pool) = (Vec::new(), Vec::new());
        for at in 0..self.listing.insts.len() {
            if !self.is_removed[at] {
                let operands = OperandRange::append(&mut pool, self.surviving_operands(at)?);
                insts.push((at, Inst { operands, ..self.listing.insts[at] }));
            }
        }
        for (&after, added) in &self.added {
            for inst in added {
                let operands = OperandRange::append(&mut pool, self.listing.operands(inst).iter().copied());
                insts.push((after, Inst { operands, ..*inst }));
            }
        }
        insts.sort_by_key(|&(at, _)| at);
        Some(Listing { insts: insts.into_iter().map(|(_, inst)| inst).collect(), pool, ..self.listing })
    }

    fn kept(&self) -> impl Iterator<Item = (Position, &Inst)> {
        self.listing.insts.iter().enumerate().filter(|&(at, _)| !self.is_removed[at])
    }

    /// The execution modes of what is no longer an entry point.
    fn remove_idle_modes(&mut self) {
        let in_section = |section| self.kept().filter(move |(_, inst)| inst.op.section() == section).map(|(at, _)| at);
        let function = |at| self.operands(at).ids().next();
        let entries: FxHashSet<_> = in_section(Section::EntryPoints).map(function).collect();
        let idle: Vec<_> = in_section(Section::ExecutionModes).filter(|&at| !entries.contains(&function(at))).collect();
        self.remove(idle);
    }

    fn forward_replacements(&mut self) {
        for id in self.listing.insts.iter().filter_map(|inst| inst.result) {
            if let Some(&last) = self.replacements.get(&id).and_then(|next| self.replacements.get(next)) {
                self.replacements.insert(id, last);
            }
        }
        let forward = |id| self.replacements.get(&id).copied().unwrap_or(id);
        for at in 0..self.listing.insts.len() {
            let inst = self.listing.insts[at];
            if subject(&self.listing, &inst).is_none() {
                self.listing.insts[at].ty = inst.ty.map(forward);
                for operand in &mut self.listing.pool[inst.operands.indices()] {
                    *operand = operand.id().map_or(*operand, |id| forward(id).into());
                }
            }
        }
    }

    fn remove_dependents(&mut self) -> Option<()> {
        let mut users = Table::filled(self.listing.labels.len(), Vec::new());
        for (at, inst) in self.kept() {
            let needed = self.operands(at).ids().take(if has_list(inst.op) { 1 } else { usize::MAX });
            inst.ty.into_iter().chain(needed).for_each(|id| users[id].push(at));
        }
        let mut pending: Vec<_> = (0..self.is_removed.len()).filter(|&at| self.is_removed[at]).collect();
        while let Some(at) = pending.pop() {
            let Inst { op, ty, result: Some(id), .. } = self.listing.insts[at] else { continue };
            let has_stand_in =
                !matches!(op, Op::Function | Op::ConstantNull) && ty.is_some_and(|ty| self.nulls.contains_key(&ty));
            for &user in &users[id] {
                let inst = &self.listing.insts[user];
                if self.is_removed[user] || has_stand_in && subject(&self.listing, inst) != Some(id) {
                    continue;
                }
                if is_skeleton(inst.op) {
                    return None;
                }
                self.is_removed[user] = true;
                pending.push(user);
            }
        }
        Some(())
    }

    fn surviving_operands(&mut self, at: Position) -> Option<Vec<Operand>> {
        let mut surviving = Vec::new();
        for operand in self.operands(at).to_vec() {
            match operand.id().and_then(|id| self.outline.position(id)).filter(|&position| self.is_removed[position]) {
                None => surviving.push(operand),
                Some(_) if has_list(self.listing.insts[at].op) => {}
                Some(removed) => surviving.push(self.null(self.listing.insts[removed].ty?)?.into()),
            }
        }
        Some(surviving)
    }
}

fn nulls(listing: &Listing) -> FxHashMap<Id, Option<Id>> {
    let mut nulls = FxHashMap::default();
    for inst in listing.insts.iter().take_while(|inst| inst.op != Op::Function) {
        let mut parts = listing.operands(inst).ids();
        let has_null = match inst.op {
            Op::TypeBool | Op::TypeInt | Op::TypeFloat | Op::TypeVector | Op::TypeMatrix => true,
            Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV | Op::TypeVectorIdEXT => true,
            Op::TypeArray => parts.next().is_some_and(|element| nulls.contains_key(&element)),
            Op::TypeStruct => parts.all(|member| nulls.contains_key(&member)),
            _ => false,
        };
        match (inst.op, inst.ty, inst.result) {
            (_, _, Some(ty)) if has_null => _ = nulls.insert(ty, None),
            (Op::ConstantNull, Some(ty), null) => _ = nulls.entry(ty).and_modify(|first| *first = first.or(null)),
            _ => {}
        }
    }
    nulls
}
