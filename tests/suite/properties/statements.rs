//! Random statements.

use spvasm_opt::Id;
use spvasm_opt::spirv::{LoopControl, MemorySemantics, Op, Scope, StorageClass};

use super::generator::{Generator, Ty, Variable};

/// What stands around a statement.
#[derive(Clone, Copy, Default)]
struct Nest {
    depth: u32,
    may_break: bool,
    may_continue: bool,
}

const MAX_DEPTH: u32 = 3;
/// The values of each case of a switch. The default has none.
const SWITCHES: &[&[&[i64]]] = &[&[&[]], &[&[0], &[1], &[]], &[&[1, 3], &[2]], &[&[2], &[], &[0]]];

impl Generator<'_> {
    pub fn body(&mut self, length: usize) {
        let (first_local, count) = (self.variables.len(), length / 2 + self.below(length));
        self.output(Ty::Uint);
        for _ in 0..count {
            self.statement(Nest::default());
        }
        for local in first_local..self.variables.len() {
            let Variable { id, ty, .. } = self.variables[local];
            let value = self.op(Op::Load, ty, id);
            self.write_out(value, ty);
        }
        self.leave_function();
    }

    /// Some statements, and perhaps a jump.
    fn block(&mut self, nest: Nest) {
        let nest = Nest { depth: nest.depth + 1, ..nest };
        self.scope(|this| {
            for _ in 0..this.below(4) {
                this.statement(nest);
            }
            match this.below(12) {
                7 | 8 if nest.may_break => this.b.break_out(),
                9 | 10 if nest.may_continue => this.b.continue_loop(),
                11 => this.leave_function(),
                _ => {}
            }
        });
    }

    fn leave_function(&mut self) {
        match self.result.map(|ty| self.expression(ty, 1)) {
            Some(value) => self.b.emit(Op::ReturnValue, value),
            None => self.b.emit(Op::Return, ()),
        }
    }

    fn statement(&mut self, nest: Nest) {
        let (ty, may_nest) = (self.any_type(), nest.depth < MAX_DEPTH);
        match self.below(18) {
            0 => {}
            1 | 2 => _ = self.local(ty),
            3 => self.output(ty),
            4 => self.touch_buffer(),
            5 | 6 if !self.functions.is_empty() => self.call(),
            7..=9 if may_nest => self.selection(nest),
            10 | 11 if may_nest => self.counted_loop(nest),
            12 if may_nest => self.switch(nest),
            13 => self.write_resource(),
            14 if may_nest && self.one_in(2) => self.wait(),
            _ => self.assign(ty),
        }
    }

    fn local(&mut self, ty: Ty) -> Id {
        let class = StorageClass::Function;
        let variable = if self.one_in(4) {
            self.initialized_variable(class, ty)
        } else {
            let (type_id, value) = (self.type_id(ty), self.expression(ty, 2));
            let id = self.b.variable(class, type_id);
            self.b.emit(Op::Store, [id, value]);
            Variable { id, ty, class }
        };
        self.perhaps_relax(variable.id, ty);
        self.variables.push(variable);
        variable.id
    }

    fn assign(&mut self, ty: Ty) {
        let Some(target) = self.place(ty) else {
            self.local(ty);
            return;
        };
        match self.one_in(8).then(|| self.place(ty)).flatten() {
            Some(source) => self.b.emit(Op::CopyMemory, [target, source]),
            None => {
                let value = self.expression(ty, 2);
                self.b.emit(Op::Store, [target, value]);
            }
        }
    }

    fn output(&mut self, ty: Ty) {
        let value = self.expression(ty, 3);
        self.write_out(value, ty);
    }

    /// Mixes `value`, or a part of it, into a word of its own, so that every trip of a loop shows.
    fn write_out(&mut self, value: Id, ty: Ty) {
        let bits = match ty {
            Ty::Uint => value,
            Ty::Float => {
                // A NaN's bits are undefined, so they are not offered to code that may branch on them.
                let uint = self.type_id(Ty::Uint);
                self.b.value(Op::Bitcast, uint, value)
            }
            Ty::Short | Ty::Long => self.op(Op::SConvert, Ty::Uint, value),
            Ty::Bool => {
                let numbers = [5, 9].map(|n| self.b.uint_constant(n));
                self.op(Op::Select, Ty::Uint, (value, numbers))
            }
            _ => {
                let at = self.below(ty.parts().len());
                let part = self.op(Op::CompositeExtract, ty.parts()[at], (value, at as u32));
                return self.write_out(part, ty.parts()[at]);
            }
        };
        self.scope(|this| {
            let index = this.b.uint_constant(this.next_output);
            let word = this.word(index);
            // These are not decorated, so that they add nothing to what is compared.
            let (uint, factor) = (this.type_id(Ty::Uint), this.b.uint_constant(31));
            let old = this.b.value(Op::Load, uint, word);
            let spread = this.b.value(Op::IMul, uint, [old, factor]);
            let new = this.b.value(Op::IAdd, uint, [spread, bits]);
            this.b.emit(Op::Store, [word, new]);
        });
        self.next_output += 1;
    }

    fn touch_buffer(&mut self) {
        let (word, value) = (self.any_word(), self.expression(Ty::Uint, 1));
        if self.one_in(4) {
            let ordering = [Scope::Device.word(), MemorySemantics::RELAXED.0].map(|word| self.b.uint_constant(word));
            self.op(Op::AtomicIAdd, Ty::Uint, (word, ordering, value));
        } else {
            self.b.emit(Op::Store, [word, value]);
        }
    }

    fn call(&mut self) {
        let callee = self.pick(&self.functions.clone());
        // Each pointer gets a variable of its own, since parameters must not alias.
        let argument = |&(ty, is_pointer)| if is_pointer { self.local(ty) } else { self.expression(ty, 1) };
        let args: Vec<Id> = callee.params.iter().map(argument).collect();
        let result_type = self.result_type(callee.result);
        let result = self.b.value(Op::FunctionCall, result_type, (callee.id, args));
        if let Some(ty) = callee.result {
            self.values.push((result, ty));
            self.write_out(result, ty);
        }
    }

    fn selection(&mut self, nest: Nest) {
        let condition = self.expression(Ty::Bool, 2);
        self.b.begin_if(condition);
        self.block(nest);
        if self.one_in(2) {
            self.b.begin_else();
            self.block(nest);
        }
        self.b.end();
    }

    /// Up to four trips. The test comes before the body or after it.
    fn counted_loop(&mut self, nest: Nest) {
        let (uint, start, limit) = (self.type_id(Ty::Uint), self.index(2), self.index(5));
        let (counter, tests_last) = (self.b.variable(StorageClass::Function, uint), self.one_in(4));
        let (control, comparison) =
            (self.pick(&[LoopControl::UNROLL, LoopControl::NONE]), self.pick(&[Op::ULessThan, Op::SLessThan]));
        let test = |this: &mut Self, count| {
            let more = this.op(comparison, Ty::Bool, [count, limit]);
            this.b.break_unless(more);
        };
        self.b.emit(Op::Store, [counter, start]);
        self.b.begin_loop(control);
        // The count dominates the merge block, so what follows the loop may use it too.
        let count = self.op(Op::Load, Ty::Uint, counter);
        self.scope(|this| {
            if !tests_last {
                test(this, count);
            }
            this.block(Nest { may_break: true, may_continue: true, ..nest });
            this.b.begin_continuing();
            let next = this.with_constant(Op::IAdd, Ty::Uint, count, 1);
            this.b.emit(Op::Store, [counter, next]);
            if tests_last {
                test(this, next);
            }
        });
        self.b.end();
    }

    /// A loop without effects that ends only for some inputs: it steps round a few numbers until it meets a word.
    fn wait(&mut self) {
        let (uint, word) = (self.type_id(Ty::Uint), self.any_word());
        let (counter, start) = (self.b.variable(StorageClass::Function, uint), self.index(2));
        let (bound, step) = (self.op(Op::Load, Ty::Uint, word), self.pick(&[1, 0, 3, 2]));
        let test = self.pick(&[Op::INotEqual, Op::ULessThan, Op::ULessThanEqual]);
        self.b.emit(Op::Store, [counter, start]);
        self.b.begin_loop(LoopControl::NONE);
        self.scope(|this| {
            let count = this.op(Op::Load, Ty::Uint, counter);
            let goes_on = this.op(test, Ty::Bool, [count, bound]);
            this.b.break_unless(goes_on);
            this.b.begin_continuing();
            let next = this.with_constant(Op::IAdd, Ty::Uint, count, step);
            let wrapped = this.with_constant(Op::BitwiseAnd, Ty::Uint, next, 7);
            this.b.emit(Op::Store, [counter, wrapped]);
        });
        self.b.end();
    }

    fn switch(&mut self, nest: Nest) {
        let value = self.expression(Ty::Uint, 1);
        let selector = self.with_constant(Op::BitwiseAnd, Ty::Uint, value, 3);
        let cases = self.pick(SWITCHES);
        self.b.begin_switch(selector);
        for (at, values) in cases.iter().enumerate() {
            self.b.begin_case(values);
            self.block(Nest { may_break: true, ..nest });
            if at + 1 < cases.len() && self.one_in(3) {
                self.b.fall_through();
            }
        }
        self.b.end();
    }
}
