//! The scopes of the source program, as debug information describes them.

use super::Module;
use super::views::ExtInst;
use crate::base::Id;
use crate::spec::DebugOp;

/// A function or a lexical block, as it runs on behalf of one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceScope {
    pub scope: Id,
    /// The `DebugInlinedAt` of that call, if it has been inlined.
    pub inlined_at: Option<Id>,
}

impl Module {
    /// The scope that the instruction `id` is in.
    pub fn source_scope(&self, id: Id) -> Option<SourceScope> {
        self.scope_operands(self.scope_at(self.origin(id).location?)?, 0)
    }

    /// The block around `inner`, or for an inlined function the scope of its call.
    pub fn outer_scope(&self, inner: SourceScope) -> Option<SourceScope> {
        let parent = match self.debug_op(inner.scope) {
            Some(DebugOp::DebugLexicalBlock) => self.debug_operand(inner.scope, 3),
            Some(DebugOp::DebugLexicalBlockDiscriminator) => self.debug_operand(inner.scope, 2),
            _ => return self.scope_operands(inner.inlined_at?, 1),
        };
        Some(SourceScope { scope: parent?, ..inner })
    }

    /// The function or the block that declares a `DebugLocalVariable`.
    pub fn declaring_scope(&self, variable: Id) -> Option<Id> {
        self.debug_operand(variable, 5).filter(|_| self.debug_op(variable) == Some(DebugOp::DebugLocalVariable))
    }

    fn scope_operands(&self, id: Id, first: usize) -> Option<SourceScope> {
        Some(SourceScope { scope: self.debug_operand(id, first)?, inlined_at: self.debug_operand(id, first + 1) })
    }

    fn debug_operand(&self, id: Id, position: usize) -> Option<Id> {
        self.view::<ExtInst>(id)?;
        self.rest::<ExtInst>(id).get(position)?.id()
    }
}
