//! Takes back what compilers spell out and source code leaves unsaid.
//!
//! The result is for reading only. It need not be valid, but each change has one reading, which is what the module did.

mod vectors;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Cfg;
use crate::base::{Id, Table};
use crate::ir::views::{BranchConditional, Call, Load, SpecConstantOp, Store};
use crate::ir::{Block, Function, Module};
use crate::listing::{Operand, Operands};
use crate::spec::{Decoration, Op, OpClass, Section};
use crate::view::words::NameSource;

pub fn undo_idioms(module: &mut Module, naming: &mut NameSource) {
    module.retain(Section::Globals, |module, id| !is_silent(module, id));
    for id in module.globals().to_vec() {
        if let Some(SpecConstantOp { op }) = module.view(id) {
            let operands = module.rest::<SpecConstantOp>(id).to_vec();
            module.rewrite(id, op, &operands);
        }
    }
    let mut functions = std::mem::take(&mut module.functions);
    let mut uses = Table::filled(module.id_count(), 0);
    for function in &mut functions {
        function.trailing.retain(|&id| !is_silent(module, id));
        function.blocks.values_mut().for_each(|block| block.body.retain(|&id| !is_silent(module, id)));
        function.insts().flat_map(|id| module.operands(id).ids()).for_each(|id| uses[id] += 1);
        let mut idioms = Idioms { module, naming, uses: &uses, gone: FxHashSet::default() };
        let variables: FxHashSet<Id> = function.variables(idioms.module).collect();
        idioms.join_arms(function, &variables);
        idioms.undo(function, &variables);
        function.blocks.values_mut().for_each(|block| block.body.retain(|id| !idioms.gone.contains(id)));
        idioms.sink_steps(function);
    }
    module.functions = functions;
}

fn is_silent(module: &Module, id: Id) -> bool {
    module.is_debug(id) || matches!(module.op(id), Op::Nop | Op::Line | Op::NoLine)
}

struct Idioms<'a> {
    module: &'a mut Module,
    naming: &'a mut NameSource,
    uses: &'a Table<Id, u32>,
    gone: FxHashSet<Id>,
}

impl Idioms<'_> {
    fn undo(&mut self, function: &Function, variables: &FxHashSet<Id>) {
        let blocks: FxHashMap<Id, &Block> = function.blocks.values().map(|block| (block.label, block)).collect();
        for block in function.blocks.values() {
            for &phi in &block.phis {
                self.module.operands(phi).to_vec().ids().for_each(|value| self.drop_echoed_name(value, phi));
            }
            let mut stores = FxHashMap::default();
            for &id in &block.body {
                match self.module.op(id) {
                    Op::CompositeConstruct => self.gather_components(id),
                    Op::Store => {
                        if let Some(Store { pointer, value }) = self.module.view(id) {
                            self.drop_echoed_name(value, pointer);
                            self.share_address(id, pointer, value);
                        }
                        stores.extend(
                            self.temporary(id, variables, 2).filter(|&it| !self.module.is_decorated(it)).zip(Some(id)),
                        );
                    }
                    Op::FunctionCall => self.pass_by_value(id, &stores),
                    _ => {}
                }
            }
            self.gather_stores(block);
            if let Some(merge) = block.merge_targets(self.module).filter(|merge| merge.continue_target.is_none()) {
                self.test_the_result(block, blocks[&merge.block]);
            }
        }
    }

    /// Whether nothing is said of `id` but that one instruction uses it.
    fn is_mere_step(&self, id: Id) -> bool {
        self.uses[id] == 1 && !self.module.is_decorated(id) && !self.naming.is_given(id)
    }

    /// Slang calls a value after the variable that it is assigned to, which then need not be said twice.
    fn drop_echoed_name(&mut self, value: Id, variable: Id) {
        let is_computed = !matches!(self.module.op(value), Op::Phi | Op::FunctionParameter | Op::Variable);
        if self.uses[value] == 1 && is_computed && self.naming.given(value) == self.naming.given(variable) {
            self.naming.forget(value);
        }
    }

    /// For `a[i] += x`, glslang computes `i` once and the address twice.
    fn share_address(&mut self, store: Id, target: Id, value: Id) {
        let module = &*self.module;
        let Some(Load { pointer }) = module.args(value).and_then(|[first]| module.view(first)) else { return };
        let form = |id| (module.op(id), module.result_type(id), module.operands(id));
        let is_twin = module.op(target).is_access_chain() && pointer != target && form(pointer) == form(target);
        if is_twin && module.op(value) != Op::Phi && self.is_mere_step(pointer) && self.is_mere_step(target) {
            self.module.update(store, |store: &mut Store| store.pointer = pointer);
            self.gone.insert(target);
        }
    }

    /// What the end of a loop's body computes for the next trip goes to the continue target that alone follows it, so
    /// that it can be written inside the assignments there.
    fn sink_steps(&self, function: &mut Function) {
        let (module, cfg) = (&*self.module, Cfg::new(self.module, function));
        let targets = function.blocks.values().filter_map(|block| block.merge_targets(module)?.continue_target);
        for target in targets.map(|label| cfg.block(label)).collect::<Vec<_>>() {
            let &[last] = &cfg.predecessors[target] else { continue };
            let (before, after) = (&function.blocks[last], &function.blocks[target]);
            if before.merge.is_some() || module.op(before.terminator) != Op::Branch || !after.phis.is_empty() {
                continue;
            }
            let is_step = |&&id: &&Id| {
                self.is_mere_step(id)
                    && matches!(module.op(id).class(), OpClass::Arithmetic | OpClass::Bit | OpClass::Composite)
            };
            let kept = before.body.len() - before.body.iter().rev().take_while(is_step).count();
            let steps = function.blocks[last].body.split_off(kept);
            function.blocks[target].body.splice(..0, steps);
        }
    }

    fn is_plain_store(&self, store: Id) -> bool {
        self.module.rest::<Store>(store).is_empty() && self.module.stores_exact_type(store)
    }

    /// The variable that `store` gives a value to, if that is one of its `uses` uses and it has none before.
    fn temporary(&self, store: Id, variables: &FxHashSet<Id>, uses: u32) -> Option<Id> {
        let (module, Store { pointer, value }) = (&*self.module, self.module.view(store)?);
        let is_plain = variables.contains(&pointer)
            && self.uses[pointer] == uses
            && module.initializer(pointer).is_none()
            && self.is_plain_store(store)
            && module.storage_class(value).is_none();
        is_plain.then_some(pointer)
    }

    /// For `c ? a : b`, glslang stores to a nameless variable in both arms and loads it where they meet. That is a phi.
    fn join_arms(&mut self, function: &mut Function, variables: &FxHashSet<Id>) {
        let cfg = Cfg::new(self.module, function);
        let mut stores = FxHashMap::default();
        for (at, block) in function.blocks.iter() {
            stores.extend(block.body.iter().filter_map(|&id| Some(((self.temporary(id, variables, 3)?, at), id))));
        }
        for at in function.blocks.keys() {
            let &[left, right] = &cfg.predecessors[at] else { continue };
            let joined = |&load: &Id| {
                let (module, Load { pointer }) = (&*self.module, self.module.view(load)?);
                let arms = [(left, *stores.get(&(pointer, left))?), (right, *stores.get(&(pointer, right))?)];
                let kinds = |id| module.decorations(id).map(|found| found.kind);
                let is_plain = module.rest::<Load>(load).is_empty()
                    && module.pointee(pointer) == module.result_type(load)
                    && !self.naming.is_given(pointer)
                    && kinds(pointer).eq(kinds(load))
                    && kinds(load).all(|kind| kind == Decoration::RelaxedPrecision);
                (is_plain && left != right && ![left, right].contains(&at)).then_some((load, pointer, arms))
            };
            let Some((load, variable, arms)) = function.blocks[at].body.iter().find_map(joined) else { continue };
            let incoming = arms.map(|(arm, store)| [self.module.arg(store, 1), function.blocks[arm].label]);
            let operands: Vec<Operand> = incoming.into_iter().flatten().map(Operand::from).collect();
            self.module.rewrite(load, Op::Phi, &operands);
            self.gone.extend(arms.map(|(_, store)| store).into_iter().chain([variable]));
            function.blocks[at].body.retain(|&id| id != load);
            function.blocks[at].phis.push(load);
        }
    }

    /// `param = x; f(&param)` is `f(x)`.
    fn pass_by_value(&mut self, call: Id, stores: &FxHashMap<Id, Id>) {
        let mut arguments = self.module.rest::<Call>(call).to_vec();
        for argument in &mut arguments {
            if let Some(&store) = argument.id().and_then(|variable| stores.get(&variable))
                && let Some(Store { pointer, value }) = self.module.view(store)
            {
                self.gone.extend([pointer, store]);
                *argument = value.into();
            }
        }
        self.module.set_rest::<Call>(call, &arguments);
    }

    /// `a && b` compiles to a branch on `a`, which is also the result if `b` is skipped. That result is assigned before
    /// the branch, so the branch may as well test it. Then `a` is mentioned once.
    fn test_the_result(&mut self, header: &Block, merge: &Block) {
        let (Some(branch @ BranchConditional { condition, yes, no }), &[result]) =
            (self.module.view(header.terminator), &merge.phis[..])
        else {
            return;
        };
        if yes == no || !self.module.rest::<BranchConditional>(header.terminator).is_empty() {
            return;
        }
        let skipped = self.module.incoming_from(result, header.label);
        let is_negation = self.module.op(condition) == Op::LogicalNot
            && self.is_mere_step(condition)
            && self.module.args(condition).map(|[negated]| negated) == skipped;
        let branch = if skipped == Some(condition) {
            BranchConditional { condition: result, ..branch }
        } else if is_negation {
            self.gone.insert(condition);
            BranchConditional { condition: result, yes: no, no: yes }
        } else {
            return;
        };
        self.module.update(header.terminator, |old| *old = branch);
    }
}
