//! Functions and structured control flow. Each `begin_` opens something, and `end` closes the innermost.

use super::{Builder, operands};
use crate::base::Id;
use crate::listing::{Inst, Operand, Slot};
use crate::spec::{FunctionControl, LoopControl, Op, SelectionControl};

#[derive(Debug, Default)]
pub(super) struct OpenFunction {
    /// Up to the first label.
    head: Vec<Inst>,
    variables: Vec<Inst>,
    body: Vec<Inst>,
    /// The label of the block that has no terminator yet.
    block: Option<Id>,
    has_blocks: bool,
    returns_void: bool,
    constructs: Vec<Construct>,
    /// Set in code that follows a terminator: how many constructs were open when that code began.
    dead_at: Option<usize>,
}

#[derive(Debug)]
struct Construct {
    kind: Kind,
    merge: Id,
}

#[derive(Debug)]
enum Kind {
    /// Until there is an `else`, it has the position in the body of its `OpBranchConditional`.
    If {
        branch: Option<usize>,
    },
    Loop {
        header: Id,
        continuing: Id,
        is_continuing: bool,
    },
    /// The `OpSwitch` at `branch` gets its operands at the end. `next` is a case that is already branched to.
    Switch {
        branch: usize,
        operands: Vec<Operand>,
        next: Option<Id>,
    },
}

impl Builder {
    /// Opens the function whose id is the [reserved](Self::reserve) `id`, and gives the ids of its parameters. If it
    /// returns nothing, [`end`](Self::end) adds the `OpReturn`.
    pub fn begin_function(&mut self, id: Id, result: Id, parameters: &[Id]) -> Vec<Id> {
        let ty = self.declare(Op::TypeFunction, (result, parameters));
        self.define(id, Op::Function, Some(result), (FunctionControl::NONE, ty));
        let parameters = parameters.iter().map(|&ty| self.value(Op::FunctionParameter, ty, ())).collect();
        self.declare(Op::Label, ());
        parameters
    }

    /// The label of the block that instructions now go to, as an `OpPhi` needs it. There is none after a terminator.
    pub fn current_block(&self) -> Option<Id> {
        self.open.as_ref()?.block
    }

    /// Opens a selection, and in it the code that runs if `condition` holds.
    ///
    /// ```
    /// # use spvasm_opt::{Builder, Version, spirv::Op};
    /// # let mut b = Builder::new(Version::V1_3);
    /// let (bool, uint, larger) = (b.bool_type(), b.int_type(32, false), b.reserve());
    /// let args = b.begin_function(larger, uint, &[uint, uint]);
    /// let is_less = b.value(Op::ULessThan, bool, &args);
    /// b.begin_if(is_less);
    /// b.emit(Op::ReturnValue, args[1]);
    /// b.begin_else();
    /// b.emit(Op::ReturnValue, args[0]);
    /// b.end(); // of the selection
    /// b.end(); // of the function
    /// # assert!(b.finish().is_ok());
    /// ```
    pub fn begin_if(&mut self, condition: Id) {
        let (then, merge) = (self.reserve(), self.reserve());
        self.emit(Op::SelectionMerge, (merge, SelectionControl::NONE));
        let branch = Some(self.body_len());
        self.emit(Op::BranchConditional, [condition, then, merge]);
        self.push(Kind::If { branch }, merge);
        self.label(then);
    }

    /// Goes on with the code that runs if the condition of the innermost selection does not hold.
    pub fn begin_else(&mut self) {
        let otherwise = self.reserve();
        let Some(Construct { kind: Kind::If { branch }, merge }) = self.innermost() else {
            return self.misplaced("begin_else");
        };
        let (Some(branch), merge) = (branch.take(), *merge) else { return self.misplaced("begin_else") };
        if let Some(range) =
            self.open.as_ref().and_then(|open| open.body.get(branch)).map(|inst| inst.operands.indices())
            && let Some(target) = self.listing.pool[range].last_mut()
        {
            *target = otherwise.into();
        }
        self.finish_part(merge);
        self.label(otherwise);
    }

    /// Opens a loop, and in it the body. The loop runs until something breaks out of it or returns.
    ///
    /// ```
    /// # use spvasm_opt::{Builder, Version, spirv::{LoopControl, Op, StorageClass}};
    /// # let mut b = Builder::new(Version::V1_3);
    /// # let (void, bool, uint, main) = (b.void_type(), b.bool_type(), b.int_type(32, false), b.reserve());
    /// # b.begin_function(main, void, &[]);
    /// let [zero, one, four] = [0, 1, 4].map(|n| b.uint_constant(n));
    /// let counter = b.variable(StorageClass::Function, uint);
    /// b.emit(Op::Store, [counter, zero]);
    /// b.begin_loop(LoopControl::UNROLL);
    /// let i = b.value(Op::Load, uint, counter);
    /// let more = b.value(Op::ULessThan, bool, [i, four]);
    /// b.break_unless(more);
    /// b.begin_continuing();
    /// let next = b.value(Op::IAdd, uint, [i, one]);
    /// b.emit(Op::Store, [counter, next]);
    /// b.end();
    /// # b.end();
    /// # assert!(b.finish().is_ok());
    /// ```
    pub fn begin_loop(&mut self, control: LoopControl) {
        let [header, body, continuing, merge] = [(); 4].map(|()| self.reserve());
        self.emit(Op::Branch, header);
        self.label(header);
        self.emit(Op::LoopMerge, (merge, continuing, control));
        self.emit(Op::Branch, body);
        self.push(Kind::Loop { header, continuing, is_continuing: false }, merge);
        self.label(body);
    }

    /// Goes on with the code that runs between two trips of the innermost loop.
    pub fn begin_continuing(&mut self) {
        let Some(Construct { kind: Kind::Loop { continuing, is_continuing: started @ false, .. }, .. }) =
            self.innermost()
        else {
            return self.misplaced("begin_continuing");
        };
        *started = true;
        let continuing = *continuing;
        self.finish_part(continuing);
        self.label(continuing);
    }

    /// Opens a switch on an integer. A case must follow. Each case ends in a break, unless it falls through.
    pub fn begin_switch(&mut self, selector: Id) {
        let merge = self.reserve();
        self.emit(Op::SelectionMerge, (merge, SelectionControl::NONE));
        let branch = self.body_len();
        self.emit(Op::Switch, [selector, merge]);
        self.push(Kind::Switch { branch, operands: vec![selector.into(), merge.into()], next: None }, merge);
    }

    /// Goes on with the case of the innermost switch for these values, or with its default if there are none.
    ///
    /// ```
    /// # use spvasm_opt::{Builder, Version, spirv::Op};
    /// # let mut b = Builder::new(Version::V1_3);
    /// let (bool, uint, is_small_prime) = (b.bool_type(), b.int_type(32, false), b.reserve());
    /// let [no, yes] = [false, true].map(|value| b.bool_constant(value));
    /// let args = b.begin_function(is_small_prime, bool, &[uint]);
    /// b.begin_switch(args[0]);
    /// b.begin_case(&[2, 3, 5, 7]);
    /// b.emit(Op::ReturnValue, yes);
    /// b.begin_case(&[]);
    /// b.emit(Op::ReturnValue, no);
    /// b.end();
    /// # b.end();
    /// # assert!(b.finish().is_ok());
    /// ```
    pub fn begin_case(&mut self, values: &[i64]) {
        let fresh = self.reserve();
        let Some(Construct { kind: Kind::Switch { operands, next, .. }, merge }) = self.innermost() else {
            return self.misplaced("begin_case");
        };
        let (label, merge, mut all) = (next.take().unwrap_or(fresh), *merge, std::mem::take(operands));
        if values.is_empty() && std::mem::replace(&mut all[1], label.into()) != merge.into() {
            self.fail("a switch has two defaults");
        }
        self.shape.begin(Op::Switch, None);
        if let Some(Slot::Number(ty)) = (0..3).filter_map(|_| self.shape.next(&all)).last().map(|literal| literal.slot)
        {
            for &value in values {
                all.extend(operands::collect(super::declare::literal(ty, value)).into_iter().chain([label.into()]));
            }
        } else {
            self.fail("the selector of a switch must be an integer");
        }
        if let Some(Construct { kind: Kind::Switch { operands, .. }, .. }) = self.innermost() {
            *operands = all;
        }
        self.finish_part(merge);
        self.label(label);
    }

    /// Ends a case of the innermost switch by going on into the next.
    pub fn fall_through(&mut self) {
        let fresh = self.reserve();
        let Some(Construct { kind: Kind::Switch { next, .. }, .. }) = self.innermost() else {
            return self.misplaced("fall_through");
        };
        let next = *next.get_or_insert(fresh);
        self.finish_part(next);
    }

    /// Leaves the innermost loop or switch.
    pub fn break_out(&mut self) {
        let Some((depth, construct)) = self.enclosing(|kind| !matches!(kind, Kind::If { .. })) else {
            return self.misplaced("break_out");
        };
        self.jump(depth, construct.merge);
    }

    /// Leaves the innermost loop or switch if `condition` does not hold. In the continuing code of a loop, this must
    /// come last.
    pub fn break_unless(&mut self, condition: Id) {
        let Some((depth, construct)) = self.enclosing(|kind| !matches!(kind, Kind::If { .. })) else {
            return self.misplaced("break_unless");
        };
        let merge = construct.merge;
        match construct.kind {
            _ if self.is_cut_off(depth) => {}
            Kind::Loop { header, is_continuing: true, .. } => {
                self.emit(Op::BranchConditional, [condition, header, merge])
            }
            _ => {
                let next = self.reserve();
                self.emit(Op::BranchConditional, [condition, next, merge]);
                self.label(next);
            }
        }
    }

    /// Skips to the continuing code of the innermost loop.
    pub fn continue_loop(&mut self) {
        match self.enclosing(|kind| matches!(kind, Kind::Loop { .. })) {
            Some((depth, &Construct { kind: Kind::Loop { continuing, is_continuing: false, .. }, .. })) => {
                self.jump(depth, continuing)
            }
            _ => self.misplaced("continue_loop"),
        }
    }

    /// Closes the innermost selection, loop, switch or function.
    pub fn end(&mut self) {
        if let Some(Construct { kind: Kind::Loop { is_continuing: false, .. }, .. }) = self.innermost() {
            self.begin_continuing();
        }
        match self.innermost() {
            Some(&mut Construct { kind: Kind::Loop { header, .. }, .. }) => self.finish_part(header),
            Some(&mut Construct { merge, .. }) => self.finish_part(merge),
            None => return self.end_function(),
        }
        let Some(Construct { kind, merge }) = self.open.as_mut().and_then(|open| open.constructs.pop()) else { return };
        if let Kind::Switch { branch, operands, next } = kind {
            if next.is_some() {
                self.fail("the last case of a switch falls through");
            }
            let complete = self.checked(Op::Switch, None, None, &operands);
            if let (Some(complete), Some(inst)) =
                (complete, self.open.as_mut().and_then(|open| open.body.get_mut(branch)))
            {
                *inst = complete;
            }
        }
        self.label(merge);
    }

    fn end_function(&mut self) {
        let Some(open) = &self.open else { return self.misplaced("end") };
        if open.block.is_some() {
            self.emit(if open.returns_void { Op::Return } else { Op::Unreachable }, ());
        }
        self.emit(Op::FunctionEnd, ());
    }

    /// Ends the code since the last `begin_` of the innermost construct with a branch, unless it has ended.
    fn finish_part(&mut self, target: Id) {
        let depth = self.open.as_ref().map_or(0, |open| open.constructs.len().saturating_sub(1));
        self.jump(depth, target);
        if let Some(open) = &mut self.open {
            open.dead_at.take_if(|&mut dead_at| dead_at > depth);
        }
    }

    /// Branches to a block of the construct at `depth`.
    fn jump(&mut self, depth: usize, target: Id) {
        match self.current_block() {
            Some(_) if self.is_cut_off(depth) => self.emit(Op::Unreachable, ()),
            Some(_) => self.emit(Op::Branch, target),
            None => {}
        }
    }

    /// Whether no branch leads here from the construct at `depth`. Such code is no part of it, and may not branch to it.
    fn is_cut_off(&self, depth: usize) -> bool {
        self.open
            .as_ref()
            .is_some_and(|open| open.block.is_none() || open.dead_at.is_some_and(|dead_at| dead_at > depth))
    }

    fn innermost(&mut self) -> Option<&mut Construct> {
        self.open.as_mut()?.constructs.last_mut()
    }

    fn enclosing(&self, is_wanted: impl Fn(&Kind) -> bool) -> Option<(usize, &Construct)> {
        self.open.as_ref()?.constructs.iter().enumerate().rfind(|(_, construct)| is_wanted(&construct.kind))
    }

    fn push(&mut self, kind: Kind, merge: Id) {
        if let Some(open) = &mut self.open {
            open.constructs.push(Construct { kind, merge });
        }
    }

    fn body_len(&self) -> usize {
        self.open.as_ref().map_or(0, |open| open.body.len())
    }

    fn label(&mut self, label: Id) {
        self.define(label, Op::Label, None, ());
    }

    fn misplaced(&mut self, method: &str) {
        self.fail(format!("`{method}` is not inside what it belongs to"));
    }

    pub(super) fn place_in_function(&mut self, inst: Inst) {
        if inst.op == Op::Function {
            let returns_void = self.shared.get(&(Op::TypeVoid, None, Vec::new())) == inst.ty.as_ref();
            if self.open.replace(OpenFunction { head: vec![inst], returns_void, ..OpenFunction::default() }).is_some() {
                self.fail("a function begins before the last one is ended");
            }
            return;
        }
        let Some(open) = &mut self.open else { return };
        match inst.op {
            Op::Label | Op::FunctionEnd if open.block.is_some() => self.fail("a block has no terminator"),
            Op::FunctionEnd if !open.constructs.is_empty() => self.fail("a construct is not ended"),
            Op::FunctionEnd => {
                let list = if open.has_blocks { &mut self.functions } else { &mut self.imported };
                [&mut open.head, &mut open.variables, &mut open.body, &mut vec![inst]]
                    .into_iter()
                    .for_each(|part| list.append(part));
                self.open = None;
            }
            Op::Label => {
                if open.has_blocks {
                    open.body.push(inst)
                } else {
                    open.head.push(inst)
                }
                (open.block, open.has_blocks) = (inst.result, true);
            }
            op if op.is_variable() => open.variables.push(inst),
            _ if !open.has_blocks => open.head.push(inst),
            // Code after a return or a break gets a block that nothing reaches.
            _ if open.block.is_none() => {
                open.dead_at.get_or_insert(open.constructs.len());
                self.declare(Op::Label, ());
                self.place_in_function(inst);
            }
            op => {
                open.body.push(inst);
                open.block.take_if(|_| op.is_terminator());
            }
        }
    }
}
