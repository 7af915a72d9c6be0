//! Turns local variables into SSA values.
//!
//! Phis go on the iterated dominance frontier of each variable's stores, and one walk of the dominator tree renames
//! all variables. A part that constant indexes reach is read with an extract and written with an insert, and
//! so is any lane of a vector.

mod crowds;
mod part;
mod remarks;
mod twins;
mod values;

use part::Part;
use remarks::Remarks;
use smallvec::SmallVec;
use values::{History, Slot, Values};

use super::facts::Facts;
use super::repair;
use crate::analysis::{Adjacency, Cfg, Dominators, Frontiers, Scoped};
use crate::base::{Id, Scratch, Table, limits};
use crate::ir::views::{DebugVariable, Load, Store};
use crate::ir::{BlockRef, Function, Module};
use crate::listing::Operands;
use crate::meaning::{Content, holds_of_contents};
use crate::spec::{DebugOp, Op};

/// Whether to promote the variables that need a phi.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phis {
    Allowed,
    Forbidden,
}

struct Variable {
    id: Id,
    ty: Id,
    is_promotable: bool,
    may_have_phis: bool,
    /// Whether some block may read what another one stored.
    crosses_blocks: bool,
    stored_in: SmallVec<[BlockRef; 2]>,
}

pub(super) struct Promoter<'a> {
    facts: &'a Facts,
    phis: Phis,
    variables: Table<Slot, Variable>,
    /// The variable that each pointer points into.
    slots: Scratch<Slot>,
    /// The phis made here that nothing reads so far, and those that something does and that still lack their entries.
    unread: Scratch<(BlockRef, Slot)>,
    needed: Vec<(Id, BlockRef, Slot)>,
    remarks: Remarks,
}

pub fn run(module: &mut Module, phis: Phis, facts: &Facts) -> bool {
    let mut promoter = Promoter::new(facts, phis);
    module.edit_functions(|module, function| promoter.promote(module, function, |_| true))
}

impl<'a> Promoter<'a> {
    pub fn new(facts: &'a Facts, phis: Phis) -> Self {
        let (variables, slots, unread, needed, remarks) = Default::default();
        Self { facts, phis, variables, slots, unread, needed, remarks }
    }

    /// Promotes the variables of `function` that `is_picked`.
    pub fn promote(&mut self, module: &mut Module, function: &mut Function, is_picked: impl Fn(Id) -> bool) -> bool {
        self.find_variables(module, function.variables(module).filter(|&id| is_picked(id)));
        if !self.has_work() {
            return false;
        }
        self.study_uses(module, function);
        if !self.has_work() {
            return false;
        }
        let flow = self.facts.flows.of(module, function);
        let (cfg, dominators) = (&flow.cfg, flow.dominators());
        let joins = self.find_joins(cfg, dominators);
        if self.variables.values().any(|variable| variable.is_promotable && !variable.may_have_phis) {
            self.refuse_needed_phis(module, function, dominators, &joins);
        }
        self.refuse_crowded_phis(module, function, cfg, dominators, &joins);
        if !self.has_work() {
            return false;
        }
        self.rename(module, function, cfg, dominators, &joins);
        module.resolve_function(function);
        let holds_handle =
            |variable: &Variable| self.facts.meaning.legality.content(module, variable.ty) == Content::Handle;
        if self.variables.values().any(|variable| variable.is_promotable && holds_handle(variable)) {
            repair::localize_handles(module, &self.facts.meaning, function);
        }
        true
    }

    fn has_work(&self) -> bool {
        self.variables.values().any(|variable| variable.is_promotable)
    }

    fn find_variables(&mut self, module: &Module, variables: impl Iterator<Item = Id>) {
        self.slots.clear();
        self.variables = Table::default();
        for id in variables.filter(|&id| module.op(id) == Op::Variable) {
            let Some(ty) = module.pointee(id) else { continue };
            let content = self.facts.meaning.legality.content(module, ty);
            if content == Content::Storage || self.facts.meaning.accesses.is_ordered_memory(module, id) {
                continue;
            }
            let slot = self.variables.push(Variable {
                id,
                ty,
                is_promotable: true,
                may_have_phis: self.phis == Phis::Allowed && content != Content::Handle,
                crosses_blocks: false,
                stored_in: SmallVec::new(),
            });
            self.slots.insert(id, slot);
        }
    }

    fn study_uses(&mut self, module: &Module, function: &Function) {
        for (at, block) in function.blocks.iter() {
            for &id in block.body.iter().chain([&block.terminator]) {
                for (position, operand) in module.operands(id).iter().enumerate() {
                    if let Some((pointer, slot)) = operand.id().and_then(|arg| Some((arg, self.slots.get(arg)?))) {
                        self.variables[slot].is_promotable &= self.study_use(module, at, id, position, pointer, slot);
                    }
                }
            }
        }
        let phis = function.blocks.values().flat_map(|block| &block.phis);
        for slot in phis.flat_map(|&phi| module.operands(phi).ids()).filter_map(|arg| self.slots.get(arg)) {
            self.variables[slot].is_promotable = false;
        }
    }

    /// Says whether `user`, with `pointer` as its operand `position`, lets the variable be promoted.
    fn study_use(&mut self, module: &Module, at: BlockRef, user: Id, position: usize, pointer: Id, slot: Slot) -> bool {
        let variable = &mut self.variables[slot];
        let is_plain = || self.facts.meaning.accesses.plain_pointer(module, user).is_some();
        let is_stored_here = variable.stored_in.last() == Some(&at);
        match (module.op(user), position) {
            (Op::Load, 0) => {
                variable.crosses_blocks |= !is_stored_here;
                is_plain()
            }
            (Op::Store, 0) => {
                if !is_stored_here {
                    variable.crosses_blocks |= pointer != variable.id;
                    variable.stored_in.push(at);
                }
                is_plain() && module.stores_exact_type(user)
            }
            (op, 0) if op.is_access_chain() => {
                self.slots.insert(user, slot);
                self.facts.meaning.legality.allows_computing(module, variable.ty)
                    && module.first_unknown_step(user).is_none_or(|step| is_vector(module, step.composite))
            }
            _ if module.debug_op(user) == Some(DebugOp::DebugDeclare) && pointer == variable.id => {
                variable.crosses_blocks = true;
                true
            }
            _ => module.is_debug(user),
        }
    }

    /// For each block, the variables that may reach it with several values.
    fn find_joins(&mut self, cfg: &Cfg, dominators: &Dominators) -> Adjacency<BlockRef, Slot> {
        let mut joins = Vec::new();
        let mut frontiers = None;
        for slot in self.variables.keys() {
            let variable = &mut self.variables[slot];
            if variable.is_promotable && variable.crosses_blocks && cfg.len() > 1 {
                let frontiers = frontiers.get_or_insert_with(|| Frontiers::new(cfg, dominators));
                frontiers.for_each_join(&variable.stored_in, |join| {
                    variable.may_have_phis &= cfg.predecessors[join].len() <= limits::PHI_ENTRIES;
                    joins.push((join, slot));
                });
            }
        }
        Adjacency::new(cfg.len(), joins.into_iter())
    }

    /// A variable that may have no phi stays in memory, unless each of its loads sees exactly one store.
    fn refuse_needed_phis(
        &mut self,
        module: &Module,
        function: &Function,
        dominators: &Dominators,
        joins: &Adjacency<BlockRef, Slot>,
    ) {
        let is_set = |variable: &Variable| {
            module.initializer(variable.id).is_some() || self.facts.meaning.legality.allows_phi(module, variable.ty)
        };
        let mut is_known = Scoped::new(self.variables.values().map(is_set).collect());
        for &at in dominators.preorder() {
            is_known.enter(dominators, at);
            joins[at].iter().for_each(|&slot| is_known.set(slot, false));
            for &id in &function.blocks[at].body {
                let Some(pointer) = accessed_pointer(module, id) else { continue };
                let Some(slot) = self.slots.get(pointer) else { continue };
                let variable = &mut self.variables[slot];
                if module.op(id) == Op::Store && pointer == variable.id {
                    is_known.set(slot, true);
                } else {
                    variable.is_promotable &= variable.may_have_phis || is_known.get(slot);
                }
            }
        }
    }

    fn rename(
        &mut self,
        module: &mut Module,
        function: &mut Function,
        cfg: &Cfg,
        dominators: &Dominators,
        joins: &Adjacency<BlockRef, Slot>,
    ) {
        let phis = self.make_phis(module, function, joins);
        let mut values =
            Values::new(self.variables.values().map(|variable| module.initializer(variable.id)).collect(), cfg.len());
        let unreachable = function.blocks.keys().filter(|&at| !dominators.is_reachable(at));
        let mut body = Vec::new();
        for at in dominators.preorder().iter().copied().chain(unreachable) {
            values.enter(dominators, at);
            for &(slot, phi) in &phis[at] {
                values.set(slot, phi);
                for declaration in self.remarks.in_force(dominators, slot, at) {
                    body.push(self.remarks.say(module, declaration, &[], phi, None));
                }
            }
            for &id in &function.blocks[at].body {
                self.rename_in(module, id, (dominators, at), &mut values, &mut body);
            }
            function.blocks[at].body.clear();
            function.blocks[at].body.append(&mut body);
        }
        let remarks = std::mem::take(&mut self.remarks);
        if !self.needed.is_empty() || !remarks.made.is_empty() {
            let history = values.into_history();
            self.fill_needed_phis(module, function, cfg, &history);
            self.place_phis(module, function, &phis);
            self.mend_remarks(module, function, cfg, &history, &remarks);
        }
    }

    fn make_phis(
        &mut self,
        module: &mut Module,
        function: &Function,
        joins: &Adjacency<BlockRef, Slot>,
    ) -> Adjacency<BlockRef, (Slot, Id)> {
        self.unread.clear();
        let mut phis = Vec::new();
        for (at, slot) in function.blocks.keys().flat_map(|at| joins[at].iter().map(move |&slot| (at, slot))) {
            let variable = &self.variables[slot];
            if variable.is_promotable && variable.may_have_phis {
                let phi = module.new_phi(variable.ty, []);
                self.unread.insert(phi, (at, slot));
                phis.push((at, (slot, phi)));
            }
        }
        Adjacency::new(function.blocks.len(), phis.into_iter())
    }

    /// Puts into `body` what is left of `id`.
    fn rename_in(
        &mut self,
        module: &mut Module,
        id: Id,
        (dominators, at): (&Dominators, BlockRef),
        values: &mut Values,
        body: &mut Vec<Id>,
    ) {
        let promoted = |pointer| self.slots.get(pointer).filter(|&slot| self.variables[slot].is_promotable);
        let op = module.op(id);
        let Some((pointer, slot)) =
            accessed_pointer(module, id).and_then(|pointer| Some((pointer, promoted(pointer)?)))
        else {
            if promoted(id).is_none()
                && !(op == Op::ExtInst && module.operands(id).ids().any(|arg| promoted(arg).is_some()))
            {
                body.push(id);
            } else if let Some(DebugVariable { op: DebugOp::DebugDeclare, value: pointer, .. }) = module.view(id)
                && let Some(slot) = promoted(pointer).filter(|&slot| self.variables[slot].id == pointer)
            {
                // Without phis, a store on some paths leaves no trace in `values`.
                let is_known = self.variables[slot].may_have_phis || self.variables[slot].stored_in.len() <= 1;
                body.extend(self.remarks.declare(module, slot, id, at, values.get(slot).filter(|_| is_known)));
            }
            return;
        };
        let part = Part::at(module, pointer);
        let Some(Store { value, .. }) = module.view(id) else {
            let whole = self.read(module, slot, values.get(slot));
            return part.load(module, id, whole, body);
        };
        let stored = module.resolve(value);
        let mut value = stored;
        if !part.is_whole() {
            let whole = self.read(module, slot, values.get(slot));
            value = part.store(module, id, value, whole, body);
            module.pass_decorations(self.variables[slot].id, value, holds_of_contents);
        }
        values.set(slot, value);
        for declaration in self.remarks.in_force(dominators, slot, at) {
            let (path, said) =
                part.described_path(module, self.variables[slot].ty).map_or((&[][..], value), |path| (path, stored));
            body.push(self.remarks.say(module, declaration, path, said, Some(id)));
        }
    }

    /// Notes that something reads `value`, which the variable `slot` has.
    fn read(&mut self, module: &mut Module, slot: Slot, value: Option<Id>) -> Id {
        let value = value.unwrap_or_else(|| module.undef(self.variables[slot].ty));
        self.needed.extend(self.unread.get(value).map(|(at, slot)| (value, at, slot)));
        self.unread.remove(value);
        value
    }

    fn fill_needed_phis(&mut self, module: &mut Module, function: &Function, cfg: &Cfg, history: &History) {
        while let Some((phi, at, slot)) = self.needed.pop() {
            let entry = |&from: &BlockRef| {
                (self.read(module, slot, history.at_end_of(from, slot)), function.blocks[from].label)
            };
            let incoming: SmallVec<[_; 4]> = cfg.predecessors[at].iter().map(entry).collect();
            module.set_incoming(phi, &incoming);
        }
    }

    fn place_phis(&self, module: &mut Module, function: &mut Function, phis: &Adjacency<BlockRef, (Slot, Id)>) {
        for at in function.blocks.keys() {
            for &(slot, phi) in phis[at].iter().filter(|&&(_, phi)| !self.unread.contains(phi)) {
                module.pass_decorations(self.variables[slot].id, phi, holds_of_contents);
                function.blocks[at].phis.push(phi);
            }
        }
    }

    /// A phi that no code reads is not made for debug information either, which gets its twin or `OpUndef`.
    fn mend_remarks(
        &self,
        module: &mut Module,
        function: &mut Function,
        cfg: &Cfg,
        history: &History,
        remarks: &Remarks,
    ) {
        let unread = |module: &Module, remark| {
            module.view(remark).and_then(|DebugVariable { value, .. }| Some((value, self.unread.get(value)?)))
        };
        let mut phis: Vec<_> = remarks.made.iter().filter_map(|&remark| unread(module, remark)).collect();
        phis.sort_unstable();
        phis.dedup();
        phis.retain(|&(_, (at, _))| {
            !function.blocks[at].phis.is_empty() && cfg.predecessors[at].len() <= twins::MOST_EDGES
        });
        let unmade = |&(phi, (block, slot)): &(Id, (BlockRef, Slot))| {
            let entry = |&from: &BlockRef| (history.at_end_of(from, slot), function.blocks[from].label);
            twins::Unmade { phi, block, incoming: cfg.predecessors[block].iter().map(entry).collect() }
        };
        let twins = twins::find(module, function, &phis.iter().map(unmade).collect::<Vec<_>>());
        let is_needless =
            |id| remarks.first.contains(&id) && unread(module, id).is_some_and(|(phi, _)| !twins.contains_key(&phi));
        function.blocks.values_mut().for_each(|block| block.body.retain(|&id| !is_needless(id)));
        for &remark in &remarks.made {
            if let Some((phi, _)) = unread(module, remark) {
                let value = twins.get(&phi).copied().unwrap_or_else(|| module.undef(module.type_of(phi)));
                module.update(remark, |said: &mut DebugVariable| said.value = value);
            }
        }
    }
}

/// The pointer that `id` loads from or stores to.
#[inline]
fn accessed_pointer(module: &Module, id: Id) -> Option<Id> {
    module.view(id).map(|Load { pointer }| pointer).or_else(|| module.view(id).map(|Store { pointer, .. }| pointer))
}

fn is_vector(module: &Module, ty: Option<Id>) -> bool {
    ty.is_some_and(|ty| module.op(ty) == Op::TypeVector)
}
