//! Looking inside a module: its functions, blocks and instructions.
//!
//! The views borrow the module and are cheap to copy. They work on any module, valid or not. An [`Id`] means something
//! only in the module that it came from.
//!
//! ```
//! use spvasm_opt::Module;
//! use spvasm_opt::inspect::Operand;
//! use spvasm_opt::spirv::Op;
//!
//! let module = Module::from_text("%int = OpTypeInt 32 1  %least = OpConstant %int -8")?;
//! let constant = module.instructions().find(|inst| inst.op() == Op::Constant).unwrap();
//! assert_eq!(constant.operands(), [Operand::Int(-8)]);
//! assert_eq!(constant.result_type().unwrap().to_string(), "%int = OpTypeInt 32 1");
//! # Ok::<(), spvasm_opt::Error>(())
//! ```

use std::fmt;

use super::Module;
pub use super::index::Operand;
use crate::base::Id;
use crate::listing::{Inst, Operands};
use crate::spec::Op;

/// One instruction. It displays as its line in the module's [text](Module::to_text).
#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    module: &'a Module,
    position: usize,
}

/// A function, from its `OpFunction` to its `OpFunctionEnd`.
#[derive(Clone, Copy, Debug)]
pub struct Function<'a>(Instruction<'a>);

/// A basic block, from its `OpLabel` to its terminator.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a>(Instruction<'a>);

impl Module {
    /// All its instructions, in order.
    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = Instruction<'_>> + ExactSizeIterator + Clone {
        (0..self.listing.insts.len()).map(|position| Instruction { module: self, position })
    }

    /// The instructions before its first function.
    pub fn globals(&self) -> impl Iterator<Item = Instruction<'_>> + Clone {
        self.instructions().take_while(|inst| inst.op() != Op::Function)
    }

    /// Its functions, in order.
    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> + Clone {
        self.instructions().filter(|inst| inst.op() == Op::Function).map(Function)
    }

    /// The instruction whose result is `id`.
    pub fn definition(&self, id: Id) -> Option<Instruction<'_>> {
        Some(Instruction { module: self, position: self.index().definition(id)? })
    }

    /// The names and decorations of `id`, and the instructions that take it as a type or an operand.
    pub fn users(&self, id: Id) -> impl Iterator<Item = Instruction<'_>> + Clone {
        self.index().users(id).iter().map(|&position| Instruction { module: self, position })
    }
}

impl<'a> Instruction<'a> {
    /// Its opcode, which is [`Op::Unknown`] for what the grammar lacks.
    pub fn op(self) -> Op {
        self.raw().op
    }

    /// The id that it defines.
    pub fn result(self) -> Option<Id> {
        self.raw().result
    }

    /// What the module's text calls its result, without the `%`.
    pub fn name(self) -> Option<&'a str> {
        Some(self.module.index().name(self.result()?))
    }

    /// The declaration of its result's type.
    pub fn result_type(self) -> Option<Self> {
        self.module.definition(self.raw().ty?)
    }

    /// Its operands after the type and the result.
    pub fn operands(self) -> &'a [Operand] {
        self.module.index().operands(self.position)
    }

    /// The definitions of the ids among its operands.
    pub fn inputs(self) -> impl Iterator<Item = Self> + Clone {
        self.module.listing.operands(self.raw()).ids().filter_map(|id| self.module.definition(id))
    }

    fn raw(self) -> &'a Inst {
        &self.module.listing.insts[self.position]
    }

    /// This one and those after it, up to one that `is_last`. In a fragment, the next of its own kind ends them too.
    fn through(self, is_last: fn(Op) -> bool) -> impl Iterator<Item = Self> + Clone {
        std::iter::successors(Some(self), move |inst| {
            let next = Self { position: inst.position + 1, ..self };
            let op = self.module.listing.insts.get(next.position)?.op;
            (!is_last(inst.op()) && op != self.op()).then_some(next)
        })
    }
}

impl<'a> Function<'a> {
    /// Its `OpFunction`, whose result type is the type that it returns.
    pub fn definition(self) -> Instruction<'a> {
        self.0
    }

    /// What the module's text calls it, without the `%`.
    pub fn name(self) -> &'a str {
        self.0.name().unwrap_or_default()
    }

    /// Its `OpFunctionParameter`s.
    pub fn parameters(self) -> impl Iterator<Item = Instruction<'a>> + Clone {
        self.instructions().take_while(|inst| inst.op() != Op::Label).filter(|inst| inst.op() == Op::FunctionParameter)
    }

    /// Its blocks, the entry first. An imported function has none.
    pub fn blocks(self) -> impl Iterator<Item = Block<'a>> + Clone {
        self.instructions().filter(|inst| inst.op() == Op::Label).map(Block)
    }

    /// All its instructions, in order.
    pub fn instructions(self) -> impl Iterator<Item = Instruction<'a>> + Clone {
        self.0.through(|op| op == Op::FunctionEnd)
    }
}

impl<'a> Block<'a> {
    /// Its `OpLabel`.
    pub fn label(self) -> Instruction<'a> {
        self.0
    }

    /// Its instructions after the label, with the merge instruction and the terminator.
    pub fn instructions(self) -> impl Iterator<Item = Instruction<'a>> + Clone {
        self.0.through(Op::is_terminator).skip(1).take_while(|inst| inst.op() != Op::FunctionEnd)
    }

    /// Its last instruction, unless an invalid module lacks it.
    pub fn terminator(self) -> Option<Instruction<'a>> {
        self.instructions().find(|inst| inst.op().is_terminator())
    }

    /// The blocks that its terminator names, in that order.
    pub fn successors(self) -> impl Iterator<Item = Self> + Clone {
        self.terminator().into_iter().flat_map(Instruction::inputs).filter(|inst| inst.op() == Op::Label).map(Block)
    }
}

impl fmt::Display for Instruction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.module.index().line(self.position))
    }
}

impl fmt::Debug for Instruction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
