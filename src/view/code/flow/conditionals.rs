//! Selections that only give a phi its value, as `a && b` and `c ? a : b`, and those inside the statement that follows.

use super::Writer;
use crate::base::Id;
use crate::ir::BlockRef;
use crate::ir::views::{BranchConditional, Select};
use crate::view::code::nesting::{looks_optional, mentioned};
use crate::view::code::statements::{Assignment, If, Kind, Statement};
use crate::view::words::{Expr, Operator};

/// How many bytes such an expression has before it gets a statement of its own.
const WIDEST: usize = 300;

impl Writer<'_> {
    /// `t = a; if (t) { t = b; }` is `t = a && b`. Says whether `test`, which branches on `result`, was of that form.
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
        if self.nest_in_user(result, 2, &first.value, merge) {
            out.pop();
        }
        true
    }

    /// `float t; if (c) { t = a; } else { t = b; }` is `float t = c ? a : b`. Says whether `test` was of that form.
    pub(super) fn fold_choice(
        &mut self,
        header: BlockRef,
        branch: BranchConditional,
        test: &If,
        merge: BlockRef,
        out: &mut Vec<Statement>,
    ) -> bool {
        let &[phi] = &self.function.blocks[merge].phis[..] else { return false };
        let only_assigns = |arm: &[Statement]| matches!(arm, [only] if only.variable() == Some(phi));
        let is_choice = only_assigns(&test.then) && only_assigns(&test.otherwise) && test.hints.is_empty();
        let Some(choice) = is_choice.then(|| self.choice(branch, phi)).flatten() else { return false };
        if out.pop_if(|last| last.origin == Some(phi) && matches!(last.kind, Kind::Simple(_))).is_none() {
            return false;
        }
        let value = self.speller().chosen(phi, choice);
        if !self.nest_in_user(phi, 1, &value, merge) {
            let (declaration, place) = (Some(self.speller().declaration(phi)), self.speller().name(phi));
            let kind = Kind::Assignment(Assignment { variable: Some(phi), declaration, place, value });
            out.push(Statement { origin: Some(self.function.blocks[header].terminator), kind });
        }
        true
    }

    /// What `phi` gets from each arm of `branch`.
    fn choice(&self, branch: BranchConditional, phi: Id) -> Option<Select> {
        let (cfg, dominators) = (&self.structure.cfg, &self.structure.dominators);
        let from = |arm: Id| {
            let is_inside = |&(_, parent): &(Id, Id)| dominators.dominates(cfg.block(arm), cfg.block(parent));
            self.module.incoming(phi).find(is_inside).map(|(value, _)| value)
        };
        let choice = Select { condition: branch.condition, yes: from(branch.yes)?, no: from(branch.no)? };
        (self.module.incoming(phi).count() == 2).then_some(choice)
    }

    /// Has `value` written in place of `phi`, if that has only `uses` uses and `merge` starts with the last of them.
    fn nest_in_user(&mut self, phi: Id, uses: u32, value: &Expr, merge: BlockRef) -> bool {
        let may_nest = self.locals.nesting.uses(phi) == uses
            && !self.module.is_decorated(phi)
            && !self.context.words.naming.is_given(phi)
            && !self.labels.contains_key(&self.function.blocks[merge].label)
            && value.width() <= WIDEST
            && self.starts_with(merge, phi);
        if may_nest {
            self.locals.folded.insert(phi, value.clone());
        }
        may_nest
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
