//! What the interpreter knows of a module whatever its specialization.

use rustc_hash::FxHashMap;

use super::stop::{Flow, Stop};
use crate::analysis::{CallGraph, Cfg, Dominators};
use crate::base::{Id, Table};
use crate::ir::{Block, Function, Module};
use crate::listing::Operands;
use crate::meaning::Accesses;
use crate::spec::{ExecutionModel, Op, OpClass};

pub struct Code<'m> {
    pub module: &'m Module,
    pub accesses: Accesses,
    functions: FxHashMap<Id, &'m Function>,
    blocks: Table<Id, Option<&'m Block>>,
    /// Numbers the labels of each function so that only back edges lead downward. Only subgroups need it.
    pub ranks: FxHashMap<Id, u32>,
    pub has_barriers: bool,
    pub has_subgroups: bool,
}

#[derive(Clone, Debug)]
pub struct EntryPoint {
    /// The `OpEntryPoint`.
    pub inst: Id,
    pub model: ExecutionModel,
    pub function: Id,
    pub name: String,
}

impl EntryPoint {
    pub fn all(module: &Module) -> impl Iterator<Item = Self> {
        module.entry_points().filter_map(|inst| {
            let name = String::from_utf8_lossy(&module.operands(inst).get(2..)?.split_string().0).into_owned();
            Some(Self {
                inst,
                model: ExecutionModel::from_word(module.word(inst, 0))?,
                function: module.arg(inst, 1),
                name,
            })
        })
    }

    /// Whether it is dispatched in workgroups.
    pub fn has_workgroups(&self) -> bool {
        use ExecutionModel::*;
        matches!(self.model, GLCompute | Kernel | TaskNV | TaskEXT | MeshNV | MeshEXT)
    }

    /// Whether the invocations of a workgroup or a patch have their outputs in common.
    pub fn shares_outputs(&self) -> bool {
        self.has_workgroups() || self.model == ExecutionModel::TessellationControl
    }
}

impl<'m> Code<'m> {
    pub fn new(module: &'m Module) -> Flow<Self> {
        let functions = module.functions.iter().map(|function| (function.id, function)).collect();
        let blocks = Table::filled(module.id_count(), None);
        let mut code = Self {
            module,
            accesses: Accesses::new(module),
            functions,
            blocks,
            ranks: FxHashMap::default(),
            has_barriers: false,
            has_subgroups: false,
        };
        let mut has_calls = false;
        for block in module.functions.iter().flat_map(|function| function.blocks.values()) {
            code.blocks[block.label] = Some(block);
            for &inst in &block.body {
                let op = module.op(inst);
                has_calls |= op == Op::FunctionCall;
                code.has_barriers |= op == Op::ControlBarrier;
                code.has_subgroups |= is_subgroup_op(op);
            }
        }
        if has_calls {
            refuse_recursion(module)?;
        }
        if code.has_subgroups {
            module.functions.iter().filter(|function| function.has_body()).for_each(|function| code.rank(function));
        }
        Ok(code)
    }

    fn rank(&mut self, function: &Function) {
        let dominators = Dominators::new(&Cfg::structural(self.module, function));
        self.ranks.extend(dominators.preorder().iter().map(|&block| function.blocks[block].label).zip(0..));
    }

    #[inline]
    pub fn block(&self, label: Id) -> Flow<&'m Block> {
        self.blocks[label].ok_or_else(Stop::malformed)
    }

    /// A function and its first block.
    pub fn function(&self, id: Id) -> Flow<(&'m Function, &'m Block)> {
        let function = *self.functions.get(&id).ok_or_else(Stop::malformed)?;
        let missing = || Stop::unable(format!("function {} has no body", self.module.describe(id)));
        Ok((function, function.blocks.values().next().ok_or_else(missing)?))
    }
}

fn refuse_recursion(module: &Module) -> Flow {
    let calls = CallGraph::new(module);
    let cycle = calls.callees_first(module.entry_functions().filter_map(|id| calls.function(id))).1;
    cycle.map_or(Ok(()), |call| Err(Stop::unable("this call is recursive").at(call)))
}

/// Whether the result depends on the other invocations of a subgroup that execute it.
pub fn is_subgroup_op(op: Op) -> bool {
    use Op::*;
    op.class() == OpClass::NonUniform
        || matches!(op, SubgroupBallotKHR | SubgroupFirstInvocationKHR | SubgroupReadInvocationKHR)
        || matches!(op, SubgroupAllKHR | SubgroupAnyKHR | SubgroupAllEqualKHR | GroupNonUniformRotateKHR)
}
