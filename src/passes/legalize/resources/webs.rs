//! Finds the webs: the variables and values that pass resources to each other.

use rustc_hash::{FxHashMap, FxHashSet};

use super::sources::{Resource, Source, Tracer};
use super::{Obstacle, uses, variance};
use crate::base::{Id, Table, handle};
use crate::ir::views::{AccessChain, CopyObject, Load, Store};
use crate::ir::{Function, Module};
use crate::listing::Operands;
use crate::meaning::Meaning;
use crate::spec::{Decoration, Op};

handle! {
    pub WebRef
}

/// What an instruction is in its web.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Member {
    /// A local variable that holds resources, or a pointer to a part of one that does.
    Cell,
    /// A resource, or a composite with some, that was loaded from a cell, chosen or put together.
    Value,
    /// A store to a cell.
    Store,
}

pub(super) struct Web {
    /// Its first variable, or else its first phi or select.
    pub holder: Id,
    pub members: Vec<Id>,
    /// The values that enter it.
    pub sources: FxHashMap<Id, Source>,
    /// What it may hold. A code names one by its position.
    pub resources: Vec<Resource>,
    /// Whether invocations may disagree on what it holds.
    pub varies: bool,
    /// Whether the resources that come out of it are decorated `NonUniform`.
    pub is_non_uniform: bool,
    /// How many words replacing it adds, roughly.
    pub growth: usize,
    pub obstacle: Option<Obstacle>,
}

#[derive(Default)]
pub(super) struct Webs {
    pub all: Table<WebRef, Web>,
    members: FxHashMap<Id, (WebRef, Member)>,
}

impl Webs {
    pub fn of(module: &Module, meaning: &Meaning, function: &Function) -> Self {
        let mut webs = Self::default();
        let kinds = classify(module, meaning, function);
        let mut neighbours: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
        for id in function.insts().filter(|id| kinds.contains_key(id)) {
            for (position, arg) in module.operands(id).ids().enumerate() {
                if kinds.get(&arg).is_some_and(|&kind| stays_inside(module, kinds[&id], id, position, kind)) {
                    neighbours.entry(id).or_default().push(arg);
                    neighbours.entry(arg).or_default().push(id);
                }
            }
        }
        let chooses =
            |&id: &Id| matches!(module.op(id), Op::Variable | Op::Phi | Op::Select) && kinds.contains_key(&id);
        for holder in function.insts().filter(chooses) {
            if !webs.members.contains_key(&holder) {
                webs.add(holder, &kinds, &neighbours);
            }
        }
        if !webs.is_empty() {
            variance::mark_varying(module, meaning, function, &mut webs);
            webs.all.keys().for_each(|at| webs.trace_sources(module, meaning, at));
            uses::study(module, meaning, function, &mut webs);
        }
        webs
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn find(&self, id: Id) -> Option<(WebRef, Member)> {
        self.members.get(&id).copied()
    }

    /// Whether `user` keeps its operand `position`, the member `arg`, in the web.
    pub fn passes_on(&self, module: &Module, user: Id, position: usize, arg: Id) -> bool {
        let kinds = self.find(user).zip(self.find(arg));
        kinds.is_some_and(|((_, role), (_, kind))| stays_inside(module, role, user, position, kind))
    }

    /// Makes `value`, which is new, a member of the web `at`.
    pub fn adopt(&mut self, at: WebRef, value: Id, kind: Member) {
        self.members.insert(value, (at, kind));
    }

    /// Makes plain instructions of the members of the webs that `keep` refuses.
    pub fn retain(&mut self, keep: impl FnMut(&Web) -> bool) {
        let is_kept: Table<WebRef, bool> = self.all.values().map(keep).collect();
        self.members.retain(|_, (at, _)| is_kept[*at]);
    }

    fn add(&mut self, holder: Id, kinds: &FxHashMap<Id, Member>, neighbours: &FxHashMap<Id, Vec<Id>>) {
        let (mut members, mut seen, mut next) = (vec![holder], FxHashSet::from_iter([holder]), 0);
        while let Some(member) = members.get(next) {
            members.extend(neighbours.get(member).into_iter().flatten().filter(|&&id| seen.insert(id)));
            next += 1;
        }
        let at = self.all.push(Web {
            holder,
            members,
            sources: FxHashMap::default(),
            resources: Vec::new(),
            varies: false,
            is_non_uniform: false,
            growth: 0,
            obstacle: None,
        });
        self.members.extend(self.all[at].members.iter().map(|&id| (id, (at, kinds[&id]))));
    }

    fn trace_sources(&mut self, module: &Module, meaning: &Meaning, at: WebRef) {
        let web = &self.all[at];
        let is_marked = |&member: &Id| {
            module.operands(member).ids().chain([member]).any(|id| module.has_decoration(id, Decoration::NonUniform))
        };
        let is_marked = web.members.iter().any(is_marked);
        let mut tracer = Tracer::new(module, meaning, web.varies || is_marked);
        let (mut sources, mut obstacle) = (FxHashMap::default(), None);
        for &member in &web.members {
            for (position, arg) in module.operands(member).ids().enumerate() {
                let is_opaque = module.result_type(arg).is_some_and(|ty| meaning.legality.is_opaque(module, ty));
                if is_opaque && !self.passes_on(module, member, position, arg) && !sources.contains_key(&arg) {
                    match tracer.trace(arg) {
                        Ok(source) => _ = sources.insert(arg, source),
                        Err(found) => obstacle = Some(found),
                    }
                }
            }
        }
        let web = &mut self.all[at];
        web.varies |= is_marked;
        web.is_non_uniform = is_marked || tracer.is_non_uniform;
        (web.sources, web.obstacle, web.growth, web.resources) = (sources, obstacle, tracer.growth, tracer.resources);
    }
}

/// The instructions that hold or move resources. Only those that are linked to a variable or a choice form a web.
fn classify(module: &Module, meaning: &Meaning, function: &Function) -> FxHashMap<Id, Member> {
    let is_opaque = |ty: Option<Id>| ty.is_some_and(|ty| meaning.legality.is_opaque(module, ty));
    let mut kinds = FxHashMap::default();
    for id in function.insts() {
        let is_cell = |pointer| kinds.get(&pointer) == Some(&Member::Cell);
        let base =
            module.view(id).map(|AccessChain { base }| base).or(module.view(id).map(|CopyObject { value }| value));
        let kind = match module.op(id) {
            op if op == Op::Variable || base.is_some_and(is_cell) => {
                is_opaque(module.pointee(id)).then_some(Member::Cell)
            }
            Op::Load => module.view(id).is_some_and(|Load { pointer }| is_cell(pointer)).then_some(Member::Value),
            Op::Store => module.view(id).is_some_and(|Store { pointer, .. }| is_cell(pointer)).then_some(Member::Store),
            Op::Phi
            | Op::Select
            | Op::CopyObject
            | Op::CopyLogical
            | Op::CompositeConstruct
            | Op::CompositeInsert
            | Op::CompositeExtract => is_opaque(module.result_type(id)).then_some(Member::Value),
            _ => None,
        };
        kinds.extend(kind.map(|kind| (id, kind)));
    }
    kinds
}

/// Whether an operand of the kind `arg` is part of what `user` moves. A pointer to a cell may be a resource too.
fn stays_inside(module: &Module, role: Member, user: Id, position: usize, arg: Member) -> bool {
    arg == Member::Value
        || position == 0 && (role != Member::Value || module.op(user) == Op::Load) && module.op(user) != Op::Variable
}
