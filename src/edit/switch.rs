//! Turning one instruction into a switch with a copy of it in each case.

use super::cursor::Cursor;
use crate::base::{Id, limits};
use crate::ir::{Block, Module};
use crate::listing::Operand::{self, Word};
use crate::meaning::holds_of_contents;
use crate::spec::Op;

/// The usual words of one case: its literal, its block, the operands that are made there, and the copy.
pub const WORDS_PER_CASE: usize = 32;
/// What one switch and one phi can hold.
pub const MOST_CASES: usize = limits::INSTRUCTION_WORDS / 4;

/// Ends `open`, which is no loop header, in a switch on the 32-bit `selector`, and makes it the block after the switch,
/// where `user` is the phi of its copies. `fill` writes a case, given its position and its copy. The first case is the
/// default. Returns the finished blocks; the caller renames the parent in the successors' phis.
pub fn switch_over(
    module: &mut Module,
    open: &mut Block,
    user: Id,
    selector: Id,
    literals: &[u32],
    mut fill: impl FnMut(&mut Cursor, usize, Id),
) -> Vec<Block> {
    let after = Block { merge: open.merge.take(), ..Block::new(module.new_label(), open.terminator) };
    let mut header = std::mem::replace(open, after);
    let (mut cases, mut results, mut operands) = (Vec::new(), Vec::new(), vec![selector.into()]);
    for (position, &literal) in literals.iter().enumerate() {
        let (mut case, copy) = (module.new_block(Op::Branch, &[open.label.into()]), module.duplicate(user));
        fill(&mut Cursor::before(module, user, &mut case.body), position, copy);
        operands.extend((position > 0).then_some(Word(literal)).into_iter().chain([Operand::Id(case.label)]));
        results.push((copy, case.label));
        cases.push(case);
    }
    header.terminator = module.add(Op::Switch, None, &operands, module.origin(user).helper());
    header.open_selection(module, open.label);
    if module.result_type(user).is_some_and(|ty| module.op(ty) != Op::TypeVoid) {
        module.rewrite(user, Op::Phi, &[]);
        module.set_incoming(user, &results);
        module.retain_decorations(user, holds_of_contents);
        open.phis.push(user);
    }
    [header].into_iter().chain(cases).collect()
}
