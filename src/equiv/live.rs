//! The blocks that are not shown to be dead.
//!
//! One thing shows it: no path leads there from an entry point or an export, once each branch on constants has been taken
//! the way that it goes. It asks nothing of the passes, whose work it is to judge.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::Id;
use crate::eval::{self, Operation, Value};
use crate::exec::Code;
use crate::ir::views::{Load, Store, Variable};
use crate::ir::{Block, Module};
use crate::listing::Operands;
use crate::spec::{Decoration, Op, Section, StorageClass};

pub fn live_blocks<'m>(code: &'m Code<'m>) -> Vec<&'m Block> {
    let module = code.module;
    let mut walk = Walk {
        code,
        known: FxHashMap::default(),
        constant_variables: constant_variables(code),
        seen: FxHashSet::default(),
        pending: Vec::new(),
    };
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

/// The private and local variables that are only loaded and stored whole, and only ever given one constant, with that.
/// A load gives the constant, or else an undefined value on which no branch is defined.
fn constant_variables(code: &Code) -> FxHashMap<Id, Id> {
    let module = code.module;
    let (mut contents, mut spoiled) = (FxHashMap::default(), FxHashSet::default());
    module.for_each_inst(|id| {
        let (variable, value) = match (module.view(id), module.view(id)) {
            (Some(Store { pointer, value }), _) => (pointer, Some(value)),
            (_, Some(Variable { .. })) => (id, module.initializer(id)),
            _ if module.op(id) == Op::Load || module.op(id).section() != Section::Globals || code.is_inert(id) => {
                return;
            }
            _ => return spoiled.extend(module.operands(id).ids().filter(|&id| module.op(id).is_variable())),
        };
        let Some(value) = value else { return };
        if !module.is_plain_constant(value) || *contents.entry(variable).or_insert(value) != value {
            // The value may be a pointer, which has now escaped.
            spoiled.extend([variable, value]);
        }
    });
    contents.retain(|&id, _| is_plain_variable(module, id) && !spoiled.contains(&id));
    contents
}

fn is_plain_variable(module: &Module, id: Id) -> bool {
    matches!(module.view(id), Some(Variable { class: StorageClass::Function | StorageClass::Private }))
        && module.op(id) == Op::Variable
        && !module.is_decorated(id)
}

struct Walk<'m> {
    code: &'m Code<'m>,
    /// The results that constants alone determine.
    known: FxHashMap<Id, Value>,
    constant_variables: FxHashMap<Id, Id>,
    /// Labels and functions.
    seen: FxHashSet<Id>,
    pending: Vec<&'m Block>,
}

impl Walk<'_> {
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
        if let Some(Load { pointer }) = module.view(id) {
            let is_plain = !module.is_decorated(id) && module.rest::<Load>(id).is_empty();
            return self.value_of(*self.constant_variables.get(&pointer).filter(|_| is_plain)?);
        }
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
