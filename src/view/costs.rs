//! How many instructions of each kind a module has.

use std::collections::BTreeMap;
use std::fmt;

use crate::base::Id;
use crate::ir::Module;
use crate::spec::{Op, OpClass};

/// What an instruction is counted as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum InstructionKind {
    /// Arithmetic, derivatives and the functions of `GLSL.std.450` and the like.
    Arithmetic,
    /// Comparisons, selects, and operations on booleans and bits.
    Logic,
    /// Conversions and casts.
    Conversion,
    /// Building composites and taking them apart.
    Composite,
    /// Variables, addresses, loads and stores.
    Memory,
    /// Sampling, reading, writing and querying images.
    Image,
    /// Atomic operations.
    Atomic,
    /// Control and memory barriers.
    Barrier,
    /// Operations across a subgroup or a workgroup.
    Group,
    /// Branches, merges, phis and returns.
    Control,
    /// Calls of the module's own functions.
    Call,
    /// All else, such as tracing rays and emitting vertices.
    Other,
}

impl InstructionKind {
    fn of(module: &Module, id: Id) -> Self {
        match module.op(id).class() {
            _ if module.ext_inst(id).is_some_and(|(import, _)| !import.is_non_semantic) => Self::Arithmetic,
            _ if module.op(id) == Op::FunctionCall => Self::Call,
            OpClass::Arithmetic | OpClass::Derivative => Self::Arithmetic,
            OpClass::RelationalAndLogical | OpClass::Bit => Self::Logic,
            OpClass::Conversion => Self::Conversion,
            OpClass::Composite => Self::Composite,
            OpClass::Memory => Self::Memory,
            OpClass::Image => Self::Image,
            OpClass::Atomic => Self::Atomic,
            OpClass::Barrier => Self::Barrier,
            OpClass::Group | OpClass::NonUniform => Self::Group,
            OpClass::ControlFlow => Self::Control,
            _ => Self::Other,
        }
    }
}

/// Its name in lower case.
impl fmt::Display for InstructionKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// The instructions in a module's functions, without labels and debug information. Each counts once, however often it
/// runs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Costs {
    /// How many functions there are.
    pub functions: usize,
    /// How many loops there are.
    pub loops: usize,
    /// How many instructions there are of each kind that occurs.
    pub by_kind: BTreeMap<InstructionKind, usize>,
}

impl Costs {
    pub(crate) fn of(module: &Module) -> Self {
        let mut costs = Self { functions: module.functions.len(), ..Self::default() };
        for block in module.functions.iter().flat_map(|function| function.blocks.values()) {
            costs.loops += usize::from(block.is_loop_header(module));
            for id in block.insts().filter(|&id| !module.is_debug(id)) {
                *costs.by_kind.entry(InstructionKind::of(module, id)).or_default() += 1;
            }
        }
        costs
    }

    /// How many instructions there are of all kinds.
    pub fn instructions(&self) -> usize {
        self.by_kind.values().sum()
    }

    /// How many instructions there are of one kind.
    pub fn count(&self, kind: InstructionKind) -> usize {
        self.by_kind.get(&kind).copied().unwrap_or(0)
    }
}
