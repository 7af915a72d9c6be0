//! Why execution ended early.

use crate::base::{Diagnostic, Id};
use crate::ir::Module;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The shader did what the specification leaves undefined, or is not valid.
    Fault,
    /// An invocation is shown never to end.
    Endless,
    /// The budget of steps is spent.
    Steps,
    /// The interpreter lacks the memory or the model to go on.
    Unable,
}

#[derive(Clone, Debug)]
pub struct Stop {
    pub cause: Cause,
    message: String,
    /// The instruction that was executing.
    pub at: Option<Id>,
}

/// The error is boxed to keep the common case in registers.
pub type Result<T = (), E = Box<Stop>> = std::result::Result<T, E>;

impl Stop {
    #[cold]
    pub fn new(cause: Cause, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { cause, message: message.into(), at: None })
    }

    pub fn fault(message: impl Into<String>) -> Box<Self> {
        Self::new(Cause::Fault, message)
    }

    pub fn unable(message: impl Into<String>) -> Box<Self> {
        Self::new(Cause::Unable, message)
    }

    #[cold]
    pub fn malformed() -> Box<Self> {
        Self::fault("the operands do not fit this instruction")
    }

    #[cold]
    pub fn out_of_bounds() -> Box<Self> {
        Self::fault("out of bounds: an index of this pointer is too large, negative or undefined")
    }

    #[cold]
    pub fn out_of_memory() -> Box<Self> {
        Self::unable("this needs more than the interpreter's budget of memory")
    }

    /// Blames `inst`, unless another instruction already is.
    pub fn at(mut self: Box<Self>, inst: Id) -> Box<Self> {
        self.at.get_or_insert(inst);
        self
    }

    pub fn diagnostic(&self, module: &Module) -> Diagnostic {
        Diagnostic::error(&self.message).at(self.at.and_then(|inst| module.place(inst)))
    }
}
