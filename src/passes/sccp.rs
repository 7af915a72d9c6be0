//! Conditional constant propagation: every value is assumed constant, and every block dead, until shown otherwise.
//!
//! That finds the constants that go round a loop or hang on a branch, which folding one instruction at a time cannot.

use super::exits::Exit;
use super::facts::Facts;
use super::fold::Folder;
use crate::analysis::Cfg;
use crate::base::{Id, Scratch, Table};
use crate::ir::views::CopyObject;
use crate::ir::{Block, BlockRef, Function, Module};
use crate::spec::Op;

/// Which functions to look at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sccp {
    All,
    /// Those where a constant may go round a loop. In the others it finds little that folding does not.
    WherePhisAre,
}

/// Sweeps in dominator order need no use lists, and settle in about as many rounds as loops nest. A function that does
/// not settle is left alone.
const SWEEPS: usize = 16;

/// What is known of a scalar. A value that has no entry has not been reached.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Known {
    Bits(u64),
    Varies,
}

struct Solver<'a> {
    facts: &'a Facts,
    known: Scratch<Known>,
    exits: Table<BlockRef, Exit>,
}

pub fn run(module: &mut Module, sccp: Sccp, facts: &Facts) -> bool {
    let mut solver = Solver { facts, known: Scratch::with_capacity(module.id_count()), exits: Table::default() };
    module.edit_functions(|module, function| {
        let is_worthwhile =
            sccp == Sccp::All || function.blocks.values().any(|block| may_carry_constant(module, block));
        is_worthwhile && solver.solve(module, function) && solver.apply(module, function)
    })
}

/// Whether `block` heads a loop with a phi that starts as a constant and is no counter or running total.
fn may_carry_constant(module: &Module, block: &Block) -> bool {
    let is_candidate = |&phi: &Id| {
        let values = || module.incoming(phi).map(|(value, _)| value);
        let is_step = |value| {
            matches!(module.op(value), Op::IAdd | Op::ISub | Op::FAdd) && module.mentions(value).any(|arg| arg == phi)
        };
        values().any(|value| module.scalar_bits(value).is_some()) && !values().any(is_step)
    };
    block.is_loop_header(module) && block.phis.iter().any(is_candidate)
}

impl Solver<'_> {
    fn solve(&mut self, module: &Module, function: &Function) -> bool {
        let flow = self.facts.flows.of(module, function);
        let (cfg, dominators) = (&flow.cfg, flow.dominators());
        let folder = self.facts.folder(function);
        self.known.clear();
        self.exits = Table::filled(cfg.len(), Exit::NotReached);
        (0..SWEEPS).any(|_| {
            let mut changed = false;
            for &at in dominators.preorder() {
                let block = &function.blocks[at];
                if at == BlockRef::entry()
                    || cfg.predecessors[at].iter().any(|&from| self.exits[from].leads_to(block.label))
                {
                    changed |= self.visit(module, folder, cfg, at, block);
                }
            }
            !changed
        })
    }

    fn bits(&self, module: &Module, value: Id) -> Option<u64> {
        match self.known.get(value) {
            Some(Known::Bits(bits)) => Some(bits),
            Some(Known::Varies) => None,
            None => module.scalar_bits(value),
        }
    }

    fn visit(&mut self, module: &Module, folder: Folder, cfg: &Cfg, at: BlockRef, block: &Block) -> bool {
        let mut changed = false;
        for &id in block.phis.iter().chain(&block.body) {
            let old = self.known.get(id);
            if old == Some(Known::Varies) {
                continue;
            }
            let bits = match module.op(id) {
                _ if module.is_pinned(id) => None,
                Op::Phi => {
                    let taken =
                        module.incoming(id).filter(|&(_, parent)| self.exits[cfg.block(parent)].leads_to(block.label));
                    taken.map(|(value, _)| self.bits(module, value)).reduce(|a, b| a.filter(|_| a == b)).flatten()
                }
                _ if let Some(CopyObject { value }) = module.view(id) => self.bits(module, value),
                _ => folder.scalar(module, id, |arg| self.bits(module, arg)),
            };
            let new = bits.map(Known::Bits).filter(|&new| old.is_none_or(|old| old == new)).unwrap_or(Known::Varies);
            changed |= self.known.insert(id, new) != Some(new);
        }
        let exit = Exit::of(module, block, |selector| self.bits(module, selector));
        changed | (std::mem::replace(&mut self.exits[at], exit) != exit)
    }

    fn apply(&self, module: &mut Module, function: &mut Function) -> bool {
        let mut changed = false;
        for id in function.code() {
            if let Some(Known::Bits(bits)) = self.known.get(id) {
                let constant = module.scalar_constant(module.type_of(id), bits);
                changed |= module.replace(id, constant);
            }
        }
        if changed {
            module.resolve_function(function);
        }
        changed
    }
}
