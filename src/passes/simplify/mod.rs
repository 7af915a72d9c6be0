//! Folding, algebraic rules and value numbering, in one walk in dominator order.
//!
//! When an instruction is visited its operands are already as simple as they get. A rule looks at their definitions
//! and answers with a [`Rewrite`]; what that leaves unused is for [`super::dce`].

mod aggregate;
mod boolean;
mod conditions;
mod convert;
mod float;
mod hoist;
mod inserts;
mod integer;
mod lanewise;
mod matrix;
mod memory;
mod numbering;
mod phi;
mod pointer;
mod polynomial;
mod ranges;
mod sums;
mod trace;
mod vector;

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::exits::Exit;
use super::facts::Facts;
use super::fold::Folder;
use super::repair;
use crate::analysis::{Cfg, Dominators};
use crate::base::{Id, Scratch, Table};
use crate::eval::{Operation, Value};
use crate::ir::views::View;
use crate::ir::{BlockRef, Function, Module};
use crate::listing::{Operand, Operands};
use crate::meaning::is_handle;
use crate::spec::{Op, OpClass};

/// What the walk does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Simplify {
    /// Only the rules for instructions whose operands are all constants.
    Folding,
    Rules,
    /// Reuse values and loads within each block.
    LocalNumbering,
    Numbering,
    All,
}

/// What an instruction is equal to.
enum Rewrite {
    /// An existing value. If its type differs in signedness alone, it is cast.
    Value(Id),
    /// The constant of the instruction's type that has these bits in each lane.
    Splat(u64),
    /// Another instruction of the same type.
    Inst(Op, SmallVec<[Operand; 6]>),
}

impl Rewrite {
    const ZERO: Self = Self::Splat(0);

    fn of<const N: usize>(op: Op, args: [Id; N]) -> Self {
        Self::Inst(op, args.into_iter().map(Operand::Id).collect())
    }
}

/// How often one instruction is rewritten in a row. A later run takes up what is left.
const REWRITES: usize = 8;

/// What is kept from one function to the next, to be allocated once.
#[derive(Default)]
struct Tables {
    /// The block of each label, and of each value seen so far.
    defined_in: Scratch<BlockRef>,
    /// How often each value is used, roughly: it only tells whether a rewrite pays.
    uses: Scratch<u32>,
    conditions: conditions::Conditions,
    sums: sums::Sums,
    inserts: inserts::Inserts,
    hoisted: Vec<hoist::Hoisted>,
    /// For each block, the header of the loop that runs it on every trip.
    repeated_in: Table<BlockRef, Option<BlockRef>>,
    /// Whether a block has been entered and does nothing, so far, that could end the invocation or that others could see at once.
    is_quiet: Table<BlockRef, bool>,
    /// A block that is still to be visited may go anywhere.
    exits: Table<BlockRef, Exit>,
    numbers: numbering::Numbers,
    versions: memory::Versions,
}

struct Simplifier<'a> {
    module: &'a mut Module,
    facts: &'a Facts,
    folder: Folder<'a>,
    mode: Simplify,
    tables: &'a mut Tables,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    block: BlockRef,
    /// The block so far, and what is left of it after the instruction in hand.
    body: Vec<Id>,
    ahead: VecDeque<Id>,
    changed: bool,
    has_moved_handles: bool,
}

pub fn run(module: &mut Module, mode: Simplify, facts: &mut Facts) -> bool {
    let mut tables = Tables::new(module.id_count());
    module.edit_functions(|module, function| {
        let flow = facts.flows.of(module, function);
        let (cfg, dominators) = (&flow.cfg, flow.dominators());
        facts.memory.enter(module, &facts.meaning, function);
        tables.reset(module, function, facts, cfg, dominators);
        let simplifier = Simplifier {
            module,
            facts,
            folder: facts.folder(function),
            mode,
            tables: &mut tables,
            cfg,
            dominators,
            block: BlockRef::entry(),
            body: Vec::new(),
            ahead: VecDeque::new(),
            changed: false,
            has_moved_handles: false,
        };
        simplifier.walk(function)
    })
}

impl Tables {
    fn new(ids: usize) -> Self {
        Self {
            defined_in: Scratch::with_capacity(ids),
            uses: Scratch::with_capacity(ids),
            sums: sums::Sums::new(ids),
            numbers: numbering::Numbers::new(ids),
            ..Self::default()
        }
    }

    fn reset(&mut self, module: &Module, function: &Function, facts: &Facts, cfg: &Cfg, dominators: &Dominators) {
        self.defined_in.clear();
        function.blocks.iter().for_each(|(at, block)| _ = self.defined_in.insert(block.label, at));
        self.conditions.leave(|_| true);
        self.sums.reset();
        self.inserts.reset();
        self.repeated_in = Table::filled(cfg.len(), None);
        self.is_quiet = Table::filled(cfg.len(), false);
        self.uses.clear();
        for id in function.code().filter(|&id| !module.is_debug(id)) {
            for arg in module.operands(id).ids() {
                self.add_uses(arg, 1);
            }
        }
        let at_most = |at| if dominators.is_reachable(at) { Exit::Any } else { Exit::NotReached };
        self.exits = function.blocks.keys().map(at_most).collect();
        self.numbers.reset(function.blocks.values().map(|block| block.body.len()).sum());
        self.versions.reset(module, function, facts, cfg, dominators);
    }

    #[inline]
    fn add_uses(&mut self, id: Id, count: u32) {
        match self.uses.get_mut(id) {
            Some(uses) => *uses = uses.saturating_add(count),
            None => _ = self.uses.insert(id, count),
        }
    }
}

impl Simplifier<'_> {
    fn walk(mut self, function: &mut Function) -> bool {
        for &at in self.dominators.preorder() {
            self.block = at;
            self.tables.is_quiet[at] = true;
            self.tables.versions.enter(self.dominators, at);
            self.learn_condition(function);
            self.enter_loops(function);
            let block = &mut function.blocks[at];
            let is_reached = self.is_reached(block.label);
            block.phis.iter().for_each(|&phi| self.visit_phi(phi, is_reached.then_some(block.label)));
            // The block keeps its vector: new ones would end up scattered over the heap.
            self.ahead.extend(block.body.drain(..));
            self.body = std::mem::take(&mut block.body);
            while let Some(id) = self.ahead.pop_front() {
                self.visit(id);
            }
            self.module.resolve_args(block.terminator);
            if self.applies_rules() && self.mode != Simplify::Folding {
                self.changed |= self.simplify_branch(block);
            }
            self.tables.exits[at] = if is_reached {
                Exit::of(self.module, block, |selector| self.module.scalar_bits(selector))
            } else {
                Exit::NotReached
            };
            self.drop_overwritten_stores();
            block.body = std::mem::take(&mut self.body);
        }
        self.finish_hoisting(function);
        if self.changed {
            self.module.resolve_function(function);
        }
        if self.has_moved_handles {
            repair::localize_handles(self.module, &self.facts.meaning, function);
        }
        self.changed
    }

    fn applies_rules(&self) -> bool {
        matches!(self.mode, Simplify::Folding | Simplify::Rules | Simplify::All)
    }

    fn reuses_values(&self) -> bool {
        !matches!(self.mode, Simplify::Folding | Simplify::Rules)
    }

    /// Replaces `id`, or puts what it has become at the end of the block.
    fn visit(&mut self, id: Id) {
        self.module.resolve_args(id);
        for _ in 0..if self.applies_rules() { REWRITES } else { 0 } {
            let Some(rewrite) = self.find_rewrite(id) else { break };
            if !self.apply(id, rewrite) {
                break;
            }
            if self.module.is_replaced(id) {
                return;
            }
        }
        self.tables.defined_in.insert(id, self.block);
        if !(self.reuses_values() && self.reuse(id)) {
            self.body.push(id);
            if self.applies_rules() {
                self.note_sum(id);
                self.tables.inserts.note(self.module, id);
            }
        }
    }

    fn find_rewrite(&mut self, id: Id) -> Option<Rewrite> {
        let op = self.module.op(id);
        if !self.module.is_transparent(id) || self.module.is_debug(id) {
            return None;
        }
        if let Some(constant) = self.folder.constant(self.module, id) {
            return Some(Rewrite::Value(constant));
        }
        if self.mode == Simplify::Folding
            && !self.module.operands(id).ids().all(|arg| self.module.is_plain_constant(arg))
        {
            return None;
        }
        match op.class() {
            OpClass::Arithmetic | OpClass::Bit if self.is_integer(id) => integer::simplify(self, id),
            _ if matches!(op, Op::MatrixTimesVector | Op::VectorTimesMatrix | Op::MatrixTimesMatrix) => {
                matrix::product(self, id)
            }
            OpClass::Arithmetic => float::simplify(self, id),
            OpClass::RelationalAndLogical => boolean::simplify(self, id),
            OpClass::Conversion => convert::simplify(self, id),
            OpClass::Composite => aggregate::simplify(self, id),
            OpClass::Memory | OpClass::Image => pointer::simplify(self, id),
            OpClass::Extension => float::simplify_glsl(self, id),
            _ => None,
        }
        .or_else(|| convert::skip_sign_casts(self, id))
        .or_else(|| sums::simplify(self, id))
        .or_else(|| ranges::simplify(self, id))
    }

    fn apply(&mut self, id: Id, rewrite: Rewrite) -> bool {
        let ty = self.module.type_of(id);
        match rewrite {
            Rewrite::Value(value) if self.module.type_of(value) == ty => self.replace(id, value),
            Rewrite::Value(value) => {
                let is_cast =
                    self.is_integer(id) && self.module.shape(ty) == self.module.shape(self.module.type_of(value));
                self.tables.add_uses(value, is_cast.into());
                is_cast && self.apply(id, Rewrite::of(Op::Bitcast, [value]))
            }
            Rewrite::Splat(bits) => self.splat_constant(ty, bits).is_some_and(|constant| self.replace(id, constant)),
            Rewrite::Inst(op, operands) => {
                let is_new = (op, &operands[..]) != (self.module.op(id), self.module.operands(id));
                if !is_new || !self.module.reformulate(id, op, &operands) {
                    return false;
                }
                self.has_moved_handles |= operands.ids().any(|arg| is_handle(self.module, arg));
                self.changed = true;
                true
            }
        }
    }

    fn replace(&mut self, old: Id, new: Id) -> bool {
        let is_replaced = self.module.replace(old, new);
        self.note_replacement(old, new, is_replaced)
    }

    fn note_replacement(&mut self, old: Id, new: Id, is_replaced: bool) -> bool {
        if is_replaced {
            self.tables.add_uses(new, self.use_count(old));
            self.has_moved_handles |=
                is_handle(self.module, new) && self.tables.defined_in.get(new) != Some(self.block);
            self.changed = true;
        }
        is_replaced
    }

    /// A value for a rule to build on, computed just before `user` unless it exists. The rule must then fire.
    fn emit(&mut self, user: Id, op: Op, ty: Id, operands: &[Operand]) -> Id {
        let id = self.module.add(op, Some(ty), operands, self.module.origin(user).helper());
        self.module.pass_restrictions(user, id);
        self.tables.add_uses(id, 1);
        self.changed = true;
        self.visit(id);
        self.module.resolve(id)
    }

    /// The first `N` operands of `id`, which are ids.
    #[inline]
    fn args<const N: usize>(&self, id: Id) -> [Id; N] {
        self.module.args(id).expect("the operands are ids")
    }

    /// The one operand of `id`.
    fn operand(&self, id: Id) -> Id {
        let [operand] = self.args(id);
        operand
    }

    /// The operands of `value`, if a plain `op` computes it.
    #[inline(always)]
    fn made_by<const N: usize>(&self, value: Id, op: Op) -> Option<[Id; N]> {
        (self.module.op(value) == op && self.module.is_transparent(value)).then(|| self.args(value))
    }

    /// Like [`Self::made_by`], with names for the operands.
    #[inline]
    fn made_as<V: View>(&self, value: Id) -> Option<V> {
        self.module.view(value).filter(|_| self.module.is_transparent(value))
    }

    #[inline]
    fn use_count(&self, value: Id) -> u32 {
        self.tables.uses.get(value).unwrap_or(0)
    }

    #[inline]
    fn has_one_use(&self, value: Id) -> bool {
        self.use_count(value) <= 1
    }

    #[inline]
    fn is_integer(&self, value: Id) -> bool {
        self.module.value_lanes(value).is_some_and(|lanes| self.module.op(lanes.component) == Op::TypeInt)
    }

    /// The bits that a constant has in every lane.
    #[inline]
    fn splat(&self, value: Id) -> Option<u64> {
        match self.module.op(value) {
            Op::ConstantComposite | Op::ConstantNull => {
                let lanes = self.module.constant_value(value)?.lanes;
                lanes.iter().all(|&lane| lane == lanes[0]).then_some(lanes[0])
            }
            _ => self.module.scalar_bits(value),
        }
    }

    fn splat_constant(&mut self, ty: Id, bits: u64) -> Option<Id> {
        let shape = self.module.shape(ty).filter(|_| self.facts.meaning.legality.allows_computing(self.module, ty))?;
        Some(self.module.constant(ty, &Value::new(shape, std::iter::repeat_n(bits, shape.lane_count()))))
    }

    /// The constant of type `ty` that `op` makes of constants.
    fn fold<const N: usize>(&mut self, op: Op, ty: Id, args: [Id; N]) -> Option<Id> {
        let args: SmallVec<[Value; 2]> =
            args.iter().map(|&arg| self.module.constant_value(arg)).collect::<Option<_>>()?;
        let value = self.folder.compute(self.module, Operation::Core(op), ty, &args)?;
        Some(self.module.constant(ty, &value))
    }

    /// The operands of a commutative operation, with a constant second.
    #[inline]
    fn constant_last(&self, [a, b]: [Id; 2]) -> [Id; 2] {
        if self.module.is_plain_constant(a) { [b, a] } else { [a, b] }
    }

    /// `(x op a) op b` as `x op (a op b)`, for constants and an operation that is associative and commutative.
    fn gather_constants(&mut self, id: Id) -> Option<Rewrite> {
        let op = self.module.op(id);
        let [inner, b] = self.constant_last(self.args(id));
        let [x, a] = self.constant_last(self.made_by(inner, op)?);
        Some(Rewrite::of(op, [x, self.fold(op, self.module.type_of(id), [a, b])?]))
    }
}
