//! Operations that have a value only for some operands, behind a test for those. Without its test, each gives poison or
//! is undefined behaviour.

use spvasm_opt::Id;
use spvasm_opt::spirv::Op;

use super::generator::{Generator, Ty};

#[derive(Clone, Copy)]
enum Partial {
    Shift,
    Division,
    Lane,
}

impl Generator<'_> {
    /// A `Uint`, or a `Bool` such as `n < 32 && (x >> n) != 0`.
    pub fn guarded(&mut self, ty: Ty, depth: u32) -> Id {
        let partial = self.pick(&[Partial::Shift, Partial::Division, Partial::Lane]);
        let source = self.expression(if matches!(partial, Partial::Lane) { Ty::Quad } else { Ty::Uint }, depth);
        let word = self.any_word();
        let n = self.op(Op::Load, Ty::Uint, word);
        let (op, test, limit) = match partial {
            Partial::Shift => (self.pick(&[Op::ShiftLeftLogical, Op::ShiftRightLogical]), Op::ULessThan, 32),
            Partial::Division => (self.pick(&[Op::UDiv, Op::UMod]), Op::INotEqual, 0),
            Partial::Lane => (Op::VectorExtractDynamic, Op::ULessThan, 4),
        };
        let limit = self.b.uint_constant(limit);
        let is_safe = self.op(test, Ty::Bool, [n, limit]);
        let fallback = if ty == Ty::Bool && self.one_in(2) { is_safe } else { self.constant(ty) };
        let compute = |this: &mut Self| {
            let (value, zero) = (this.op(op, Ty::Uint, [source, n]), this.b.uint_constant(0));
            if ty == Ty::Bool { this.op(Op::INotEqual, ty, [value, zero]) } else { value }
        };

        // Mere poison may be computed in any case, as long as nothing else uses it.
        if matches!(partial, Partial::Shift) && self.one_in(3) {
            let value = self.scope(compute);
            return self.op(Op::Select, ty, [is_safe, value, fallback]);
        }
        let skipped = (fallback, self.b.current_block());
        self.b.begin_if(is_safe);
        let computed = (self.scope(compute), self.b.current_block());
        self.b.end();
        self.op(Op::Phi, ty, vec![skipped, computed])
    }
}
