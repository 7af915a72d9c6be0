//! What the interpreter knows of a module whatever its specialization.

use rustc_hash::FxHashMap;

use super::modes::{EntryModes, InstructionModes};
use super::shortcut::Shortcut;
use super::stop::{Result, Stop};
use crate::analysis::{CallGraph, Cfg, Dominators};
use crate::base::{Id, Table};
use crate::ir::views::{self, Mode};
use crate::ir::{Block, Function, Module};
use crate::listing::Operands;
use crate::meaning::Accesses;
use crate::spec::{Effects, ExecutionModel, Op, OpClass, Scope, Section};

pub struct Code<'m> {
    pub module: &'m Module,
    /// Those of a module without decorations.
    accesses: Accesses,
    functions: FxHashMap<Id, &'m Function>,
    blocks: Table<Id, Option<&'m Block>>,
    pub(super) modes: Table<Id, InstructionModes>,
    pub(super) shortcuts: Table<Id, Option<Shortcut>>,
    /// Numbers the labels of each function so that only back edges lead downward. Only subgroups need it.
    pub(super) ranks: FxHashMap<Id, u32>,
    has_barriers: bool,
    pub has_subgroups: bool,
}

#[derive(Clone, Debug)]
pub struct EntryPoint {
    /// The `OpEntryPoint`.
    pub inst: Id,
    pub model: ExecutionModel,
    pub function: Id,
    pub name: String,
    pub(super) modes: EntryModes,
}

impl EntryPoint {
    pub fn all(module: &Module) -> Vec<Self> {
        let mut modes = FxHashMap::<Id, EntryModes>::default();
        for &id in module.section(Section::ExecutionModes) {
            if let Some(Mode { function, mode }) = module.view(id) {
                modes.entry(function).or_default().add(module, mode, module.rest::<Mode>(id));
            }
        }
        let read = |inst| {
            let views::EntryPoint { model, function } = module.view(inst)?;
            let (name, _) = module.rest::<views::EntryPoint>(inst).split_string();
            let modes = modes.get(&function).cloned().unwrap_or_default();
            Some(Self { inst, model, function, name: String::from_utf8_lossy(&name).into_owned(), modes })
        };
        module.entry_points().filter_map(read).collect()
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
    pub fn new(module: &'m Module) -> Result<Self> {
        let mut code = Self {
            module,
            accesses: Accesses::default(),
            functions: module.functions.iter().map(|function| (function.id, function)).collect(),
            blocks: Table::filled(module.id_count(), None),
            modes: Table::filled(module.id_count(), InstructionModes::default()),
            shortcuts: Table::filled(module.id_count(), None),
            ranks: FxHashMap::default(),
            has_barriers: false,
            has_subgroups: false,
        };
        module.for_each_inst(|id| code.modes[id] = InstructionModes::of(module, id));
        let mut has_calls = false;
        for block in module.functions.iter().flat_map(|function| function.blocks.values()) {
            code.blocks[block.label] = Some(block);
            for &inst in &block.body {
                let op = module.op(inst);
                has_calls |= op == Op::FunctionCall;
                code.has_barriers |= op == Op::ControlBarrier;
                code.has_subgroups |= is_subgroup_op(op);
                code.shortcuts[inst] = Shortcut::of(module, inst);
            }
        }
        code.has_subgroups |= module.globals().iter().any(|&ty| is_subgroup_matrix(module, ty));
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

    /// Whether an invocation may wait for others.
    pub fn cooperates(&self) -> bool {
        self.has_barriers || self.has_subgroups
    }

    /// What `id` does by its opcode and its masks. What the decorations of memory add travels with each pointer: a
    /// static answer errs towards order, and by more before inlining than after.
    #[inline]
    pub fn effects(&self, id: Id) -> Effects {
        self.accesses.effects(self.module, id)
    }

    /// Whether `id` only describes or advises, so that running it does nothing.
    #[inline]
    pub fn is_inert(&self, id: Id) -> bool {
        matches!(self.module.op(id), Op::Nop | Op::LifetimeStart | Op::LifetimeStop | Op::AssumeTrueKHR)
            || self.module.ext_inst(id).is_some_and(|(import, _)| import.is_non_semantic || import.is_debug_info())
    }

    #[inline]
    pub fn block(&self, label: Id) -> Result<&'m Block> {
        self.blocks[label].ok_or_else(Stop::malformed)
    }

    /// A function and its first block.
    pub fn function(&self, id: Id) -> Result<(&'m Function, &'m Block)> {
        let function = *self.functions.get(&id).ok_or_else(Stop::malformed)?;
        let missing = || Stop::unable(format!("function {} has no body", self.module.describe(id)));
        Ok((function, function.blocks.values().next().ok_or_else(missing)?))
    }
}

fn refuse_recursion(module: &Module) -> Result {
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

/// Whether `ty` is a cooperative matrix that a subgroup holds.
pub fn is_subgroup_matrix(module: &Module, ty: Id) -> bool {
    module.op(ty) == Op::TypeCooperativeMatrixKHR
        && module.args(ty).is_some_and(|[_, scope]| module.index_value(scope) == Some(Scope::Subgroup.word()))
}
