//! Blocks, branches, joins and calls.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::evaluator::{Cell, Edge, Evaluator, ILL_TYPED, Inst, Result};
use crate::base::Id;
use crate::equiv::proof::gap::Cause;
use crate::equiv::proof::subject::Outline;
use crate::equiv::proof::terms::{Sort, Term, Value};
use crate::ir::BlockRef;
use crate::ir::views::{Branch, BranchConditional, ReturnValue, Switch};
use crate::meaning::Flags;
use crate::spec::{Effects, Op};

const UNSTRUCTURED: Cause = Cause::Unsupported("control flow that is not structured");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Block(BlockRef),
    Return,
    /// Of the invocation.
    End,
}

pub type Exits = Vec<(Target, Edge)>;

impl<'a> Evaluator<'a> {
    pub(super) fn is_reached(&self) -> bool {
        self.guard != Term::never()
    }

    pub(super) fn enter(&mut self, edge: Edge) {
        Edge { guard: self.guard, cells: self.cells } = edge;
    }

    pub(super) fn leave(&mut self) -> Edge {
        Edge { guard: std::mem::replace(&mut self.guard, Term::never()), cells: std::mem::take(&mut self.cells) }
    }

    /// Goes on where the callee returns, which may be nowhere.
    pub(super) fn call(&mut self, callee: Id, args: Vec<Value>) -> Result<Value> {
        let module = self.module;
        let outline = self.subject.outlines.get(&callee).ok_or(Cause::Unsupported("a call of an imported function"))?;
        let (params, is_relaxed) = (&outline.function.params, self.is_relaxed(callee));
        if params.iter().chain([&callee]).any(|&id| !self.is_plain(id)) || params.len() != args.len() {
            return Err(Cause::Unsupported("the decorations of this function"));
        }
        params.iter().zip(args).try_for_each(|(&param, arg)| self.define(param, arg))?;
        let (entry, ended) = (self.leave(), std::mem::take(&mut self.ended));
        self.frames.push((outline, BlockRef::entry()));
        let exits = self.nested(|this| this.region(outline, None, entry))?;
        self.frames.pop();
        self.ended = ended;

        let mut returns = Vec::new();
        for (target, mut edge) in exits {
            let variables = outline.function.variables(module).map(Cell::Variable);
            for cell in variables.chain(outline.escaping.iter().copied().map(Cell::Escaping)) {
                self.graph.spend(1);
                edge.cells.remove(&cell);
            }
            match target {
                Target::Return => returns.push(edge),
                Target::End => self.ended.push(edge),
                Target::Block(_) => return Err(UNSTRUCTURED),
            }
        }
        match self.join(returns)? {
            Some(edge) => self.enter(edge),
            None => drop(self.leave()),
        }
        let result = self.cells.remove(&Cell::Returned).unwrap_or_default();
        Ok(if is_relaxed { self.cut(&result) } else { result })
    }

    /// One trip of the loop `within`, or a whole function. A back edge is among the exits.
    pub(super) fn region(&mut self, outline: &'a Outline, within: Option<BlockRef>, entry: Edge) -> Result<Exits> {
        let start = within.unwrap_or(BlockRef::entry());
        let (mut pending, mut leaving) = (BTreeMap::from([((outline.ranks[start], start), vec![entry])]), Vec::new());
        while let Some(((rank, at), edges)) = pending.pop_first() {
            let Some(edge) = self.join(edges)? else { continue };
            let exits = if outline.constructs.is_loop(at) && Some(at) != within {
                self.nested(|this| this.repeat(outline, at, edge))?
            } else {
                self.block(outline, at, edge)?
            };
            for (target, edge) in exits {
                match target {
                    Target::Block(to) if outline.constructs.around(to).in_loop == within && Some(to) != within => {
                        if outline.ranks[to] <= rank {
                            return Err(UNSTRUCTURED);
                        }
                        pending.entry((outline.ranks[to], to)).or_default().push(edge);
                    }
                    _ => leaving.push((target, edge)),
                }
            }
        }
        Ok(leaving)
    }

    /// One edge for `edges`, of which an invocation takes at most one.
    pub(super) fn join(&mut self, mut edges: Vec<Edge>) -> Result<Option<Edge>> {
        let Some(mut joined) = edges.pop() else { return Ok(None) };
        for Edge { guard, mut cells } in edges.into_iter().rev() {
            self.spend((cells.len() + joined.cells.len()) / 8)?;
            joined.guard = self.graph.or(joined.guard, guard);
            let condition = self.graph.simplify(guard, joined.guard);
            for (&cell, value) in &cells {
                if matches!(cell, Cell::Variable(_)) && !joined.cells.contains_key(&cell) {
                    joined.cells.insert(cell, self.undefined_like(value));
                }
            }
            joined.cells.retain(|cell, no| {
                let yes = match cells.remove(cell) {
                    Some(yes) if Rc::ptr_eq(&yes, no) => return true,
                    Some(yes) => yes,
                    None if matches!(cell, Cell::Variable(_)) => self.undefined_like(no),
                    // Only a value that every path defines can be used.
                    None => return false,
                };
                self.graph.spend(no.len() / 4);
                *no = yes.iter().zip(no.iter()).map(|(&yes, &no)| self.graph.choose(condition, yes, no)).collect();
                true
            });
        }
        Ok(Some(joined))
    }

    fn block(&mut self, outline: &'a Outline, at: BlockRef, edge: Edge) -> Result<Exits> {
        let block = &outline.function.blocks[at];
        self.enter(edge);
        if let Some(frame) = self.frames.last_mut() {
            frame.1 = at;
        }
        for &phi in &block.phis {
            self.inst = phi;
            if self.module.flags(phi).intersects(Flags::SEMANTIC | Flags::FAST_MATH) {
                return Err(Cause::Unsupported("the decorations of this phi"));
            }
            let value = self.cells.remove(&Cell::Phi(phi)).ok_or(ILL_TYPED)?;
            self.define(phi, value)?;
        }
        let mut exits = Exits::new();
        for &id in &block.body {
            self.execute(id)?;
            exits.extend(self.ended.drain(..).map(|edge| (Target::End, edge)));
            if !self.is_reached() {
                return Ok(exits);
            }
        }
        self.inst = block.terminator;
        self.spend(2)?;
        let targets = self.targets(block.terminator)?;
        let last = targets.len().saturating_sub(1);
        let mut taken = Vec::new();
        for (label, guard) in targets {
            let (to, mut phis) = (outline.constructs.cfg.block(label), Vec::new());
            for &phi in &outline.function.blocks[to].phis {
                self.graph.spend(self.module.operands(phi).len() / 16);
                let value = self.module.incoming_from(phi, block.label).ok_or(ILL_TYPED)?;
                phis.push((Cell::Phi(phi), self.value(value)?));
            }
            taken.push((to, guard, phis));
        }
        for (count, (to, guard, phis)) in taken.into_iter().enumerate() {
            self.spend(if count == last { 0 } else { self.cells.len() / 4 })?;
            let mut cells = if count == last { std::mem::take(&mut self.cells) } else { self.cells.clone() };
            cells.extend(phis);
            exits.push((Target::Block(to), Edge { guard, cells }));
        }
        exits.extend(self.finish(block.terminator)?);
        Ok(exits)
    }

    /// The labels that a terminator can lead to, each with its guard.
    fn targets(&mut self, branch: Id) -> Result<Vec<(Id, Term)>> {
        let module = self.module;
        if let Some(Branch { target }) = module.view(branch) {
            return Ok(vec![(target, self.guard)]);
        }
        let Some(selector) = module.selector(branch) else { return Ok(Vec::new()) };
        let leaf = self.leaf(selector)?;
        self.decide_by(leaf.taint);
        let (selector, sort) = (self.graph.settle(leaf.term, self.guard), self.graph.sort(leaf.term));
        let mut conditions = BTreeMap::<Id, Term>::new();
        let mut add = |this: &mut Self, label, condition| {
            let earlier = conditions.entry(label).or_insert(Term::never());
            *earlier = this.graph.or(*earlier, condition);
        };
        match (module.view(branch), module.view(branch), sort) {
            (Some(BranchConditional { yes, no, .. }), _, Sort::Bool) => {
                let opposite = self.graph.not(selector);
                add(self, yes, selector);
                add(self, no, opposite);
            }
            (_, Some(Switch { default, .. }), Sort::Bits(_)) => {
                let mut is_default = Term::always();
                for (literal, label) in module.cases(branch) {
                    let literal = self.graph.constant(sort, literal);
                    let is_equal = self.graph.equal(selector, literal);
                    let is_case = self.graph.and(is_default, is_equal);
                    is_default = self.graph.and_not(is_default, is_equal);
                    add(self, label, is_case);
                }
                add(self, default, is_default);
            }
            _ => return Err(ILL_TYPED),
        }
        let guarded = conditions.into_iter().map(|(label, condition)| (label, self.graph.and(self.guard, condition)));
        Ok(guarded.filter(|&(_, guard)| guard != Term::never()).collect())
    }

    /// The exit of a terminator that is no branch.
    fn finish(&mut self, id: Id) -> Result<Option<(Target, Edge)>> {
        let (op, operands) = (self.module.op(id), self.module.operands(id));
        if let Some(ReturnValue { value }) = self.module.view(id) {
            let value = self.value(value)?;
            self.cells.insert(Cell::Returned, value);
        }
        Ok(match op {
            _ if op.is_branch() => None,
            _ if op.is_return() => Some((Target::Return, self.leave())),
            Op::Unreachable => {
                self.require(Term::never());
                None
            }
            _ => {
                self.uninterpreted(Inst { id, op, operands }, Effects::OPAQUE)?;
                // No output of an invocation that ends so is used.
                self.cells.retain(|cell, _| matches!(cell, Cell::Memory(_)));
                Some((Target::End, self.leave()))
            }
        })
    }
}
