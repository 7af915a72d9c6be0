//! `t = a; if (t) { t = b; }` as `t = a && b`, and that inside the statement that follows.

use super::Writer;
use crate::base::Id;
use crate::ir::BlockRef;
use crate::view::code::nesting::{looks_optional, mentioned};
use crate::view::code::statements::{Assignment, If, Kind, Statement};
use crate::view::words::Operator;

/// How many bytes a condition has before it gets a statement of its own.
const WIDEST: usize = 300;

impl Writer<'_> {
    /// Makes `test`, which branches on `result`, a part of the last statement if it can, and says whether it did.
    pub(super) fn fold_short_circuit(
        &mut self,
        result: Id,
        test: &If,
        merge: BlockRef,
        out: &mut Vec<Statement>,
    ) -> bool {
        let (Some(Statement { kind: Kind::Assignment(first), .. }), [Statement { kind: Kind::Assignment(second), .. }]) =
            (out.last_mut(), &test.then[..])
        else {
            return false;
        };
        let assigns = |assignment: &Assignment| assignment.variable == Some(result);
        let is_result = self.function.blocks[merge].phis == [result] && assigns(first) && assigns(second);
        if !is_result || !test.otherwise.is_empty() || !test.hints.is_empty() {
            return false;
        }
        first.value =
            first.value.clone().infix(Operator(if test.is_negated { "||" } else { "&&" }), second.value.clone());

        // The branch itself is one use.
        let is_mere_step = self.locals.nesting.uses(result) == 2
            && !self.module.is_decorated(result)
            && !self.context.words.naming.is_given(result)
            && !self.labels.contains_key(&self.function.blocks[merge].label);
        if is_mere_step && first.value.width() <= WIDEST && self.starts_with(merge, result) {
            self.locals.folded.insert(result, first.value.clone());
            out.pop();
        }
        true
    }

    /// Whether `value` is the first thing that the text of the block `at` computes.
    fn starts_with(&self, at: BlockRef, value: Id) -> bool {
        let (block, nesting) = (&self.function.blocks[at], &self.locals.nesting);
        let copies: Vec<Id> = self.structure.early_copies(at).map(|copy| copy.value).collect();
        let mut user = match (block.body.iter().find(|&&id| !nesting.is_inline(id)), &copies[..]) {
            _ if block.is_loop_header(self.module) => return false,
            (Some(&statement), _) => statement,
            (None, []) => block.terminator,
            (None, &[only]) if nesting.is_inline(only) => only,
            (None, copies) => return copies == [value],
        };
        loop {
            let mut operands = mentioned(self.module, user).into_iter().enumerate();
            match operands.find(|&(_, operand)| operand == value || nesting.is_nested(operand)) {
                Some((index, _)) if looks_optional(self.module.op(user), index) => return false,
                Some((_, operand)) if operand == value => return true,
                Some((_, operand)) => user = operand,
                None => return false,
            }
        }
    }
}
