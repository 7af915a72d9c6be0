//! The stores and effects that trials must reach before they vouch for a module.
//!
//! That is all of them but those shown to be dead, and only one thing shows it: no path leads there from an entry point
//! or an export, once each branch on constants has been taken the way that it goes.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{Diagnostic, Id};
use crate::eval::{self, Operation, Value};
use crate::exec::{Code, Profile};
use crate::ir::{Block, Module};
use crate::listing::Operands;
use crate::spec::{Decoration, Effects, Op};

/// The sites of one module that no trial has reached yet.
pub struct Unreached(Vec<Id>);

impl Unreached {
    pub fn all(code: &Code) -> Self {
        let module = code.module;
        let blocks = LiveBlocks::find(code).into_iter();
        let mut sites: Vec<Id> = blocks.flat_map(|block| block.insts()).filter(|&id| is_site(code, id)).collect();
        sites.sort_by_key(|&id| (module.place(id), id));
        Self(sites)
    }

    pub fn sites(&self) -> &[Id] {
        &self.0
    }

    pub fn strike_off(&mut self, profile: &Profile) {
        self.0.retain(|&site| !profile.has_reached(site));
    }

    pub fn remarks(&self, module: &Module) -> Vec<Diagnostic> {
        let remark = |&id: &Id| Diagnostic::error(format!("this {} is not reached", module.op(id).name()));
        self.0.iter().map(|id| remark(id).at(module.place(*id))).collect()
    }
}

/// A call is as good as what its callee does, and a non-semantic instruction is not compared.
fn is_site(code: &Code, id: Id) -> bool {
    let op = code.module.op(id);
    let is_flow = op.is_merge() || op.is_branch() || op.is_return() || matches!(op, Op::FunctionCall | Op::Unreachable);
    !is_flow && !op.is_variable() && !code.is_inert(id) && code.effects(id).intersects(Effects::WRITES)
}

struct LiveBlocks<'m> {
    code: &'m Code<'m>,
    /// The results that constants alone determine.
    known: FxHashMap<Id, Value>,
    /// Labels and functions.
    seen: FxHashSet<Id>,
    pending: Vec<&'m Block>,
}

impl<'m> LiveBlocks<'m> {
    fn find(code: &'m Code<'m>) -> Vec<&'m Block> {
        let module = code.module;
        let mut walk = Self { code, known: FxHashMap::default(), seen: FxHashSet::default(), pending: Vec::new() };
        let functions = module.functions.iter().map(|function| function.id);
        let exports = functions.filter(|&id| module.has_decoration(id, Decoration::LinkageAttributes));
        let constants = module.globals().iter().filter(|&&id| module.op(id).is_constant());
        let pointed_to = constants.flat_map(|&id| module.operands(id).ids());
        module.entry_functions().chain(exports).chain(pointed_to).for_each(|id| walk.reach_function(id));

        // A block is found after those that dominate it, so each operand has been looked at before its use.
        let mut live = Vec::new();
        while let Some(block) = walk.pending.pop() {
            walk.visit(block);
            live.push(block);
        }
        live
    }

    fn reach_function(&mut self, id: Id) {
        if self.code.module.op(id) == Op::Function
            && self.seen.insert(id)
            && let Ok((_, entry)) = self.code.function(id)
        {
            self.pending.push(entry);
        }
    }

    fn visit(&mut self, block: &Block) {
        let module = self.code.module;
        for &id in block.body.iter().filter(|&&id| !self.code.is_inert(id)) {
            module.operands(id).ids().for_each(|operand| self.reach_function(operand));
            if let Some(value) = self.evaluate(id) {
                self.known.insert(id, value);
            }
        }
        let selector = module.args(block.terminator).and_then(|[selector]| self.value_of(selector));
        let is_choice = matches!(module.op(block.terminator), Op::BranchConditional | Op::Switch);
        let taken = selector.filter(|_| is_choice).map(|value| module.target_for(block.terminator, value.lane(0).bits));
        for label in block.targets(module).filter(|&label| taken.is_none_or(|taken| taken == label)) {
            if self.seen.insert(label) {
                self.pending.extend(self.code.block(label));
            }
        }
    }

    /// Floats are left out: their results depend on the device and on the entry point's modes.
    fn evaluate(&self, id: Id) -> Option<Value> {
        let module = self.code.module;
        let args: Vec<Value> = module.operands(id).ids().map(|arg| self.value_of(arg)).collect::<Option<_>>()?;
        let is_exact = !module.is_decorated(id) && args.iter().all(|arg| arg.lane(0).float().is_none());
        let shape = module.shape(module.result_type(id)?).filter(|_| is_exact)?;
        eval::evaluate(Operation::Core(module.op(id)), shape, &args).ok()
    }

    fn value_of(&self, id: Id) -> Option<Value> {
        let value = self.known.get(&id).cloned().or_else(|| self.code.module.constant_value(id));
        value.filter(|value| !value.lanes.is_empty())
    }
}
