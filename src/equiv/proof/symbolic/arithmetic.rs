//! The operations on numbers and booleans, with their hazards and taints.

use smallvec::SmallVec;

use super::evaluator::{Evaluator, Inst, Result};
use crate::base::Id;
use crate::equiv::proof::terms::{Computation, Flaw, Leaf, Sort, Term, Terms, Value, Whole};
use crate::eval::{Operation, Precision, Scalar, Shape};
use crate::listing::Operands;
use crate::meaning::Flags;
use crate::spec::{Decoration, Effects, Glsl, OnValue, Op, OpClass};

/// An instruction that [`crate::eval`] has a meaning for, or at least the types of.
struct Arithmetic {
    id: Id,
    operation: Operation,
    effects: Effects,
    result: Shape,
    shapes: SmallVec<[Shape; 3]>,
    args: SmallVec<[Value; 3]>,
    is_precise: bool,
}

impl Evaluator<'_> {
    /// The result of `inst`, if it is arithmetic on scalars, vectors and matrices.
    pub(super) fn arithmetic(&mut self, inst: Inst) -> Result<Option<Value>> {
        let Some(mut it) = self.decode(inst)? else { return Ok(None) };
        let (lanes, operand) = (it.result.lane_count(), it.shapes[0]);
        if self.is_relaxed(it.id) {
            for (id, arg) in inst.operands.ids().rev().zip(it.args.iter().rev()) {
                let narrowed = arg.iter().filter(|_| !self.module.has_decoration(id, Decoration::RelaxedPrecision));
                self.precisions.narrowed.extend(narrowed.map(|leaf| (leaf.term, it.id)));
            }
            it.args.iter_mut().for_each(|arg| *arg = self.cut(arg));
        }
        let value: Value = match it.operation {
            Operation::Core(Op::Bitcast) if lanes == operand.lane_count() => return Ok(it.args.pop()),
            Operation::Core(Op::Transpose) => {
                let (rows, columns) = (it.result.rows as usize, it.result.columns as usize);
                return Ok(Some((0..lanes).map(|at| it.args[0][at % rows * columns + at / rows]).collect()));
            }
            operation if operation.is_lanewise() => (0..lanes).map(|at| self.lanewise(&it, at)).collect(),
            _ => self.mix_lanes(&it),
        };
        Ok(Some(value))
    }

    fn decode(&mut self, inst: Inst) -> Result<Option<Arithmetic>> {
        use OpClass::{Arithmetic, Bit, Conversion, RelationalAndLogical};
        let module = self.module;
        let (operation, effects, operands) = match module.glsl_op(inst.id) {
            Some(function) => (Operation::Glsl(function), function.effects(), &inst.operands[2..]),
            None if matches!(inst.op.class(), Arithmetic | Bit | Conversion | RelationalAndLogical)
                || inst.op == Op::Transpose =>
            {
                (Operation::Core(inst.op), inst.op.effects(), inst.operands)
            }
            None => return Ok(None),
        };
        let shape = |value| module.shape(module.result_type(value)?);
        let shapes: Option<SmallVec<[Shape; 3]>> = operands.iter().map(|operand| shape(operand.id()?)).collect();
        let Some((result, shapes)) = shape(inst.id).zip(shapes) else { return Ok(None) };
        if !(effects - Effects::PARTIAL).is_harmless() || !fits(operation, result, &shapes) {
            return Ok(None);
        }
        let args = operands.ids().map(|arg| self.value(arg)).collect::<Result<_>>()?;
        let is_precise =
            operation.precision() != Precision::Exact && module.has_decoration(inst.id, Decoration::NoContraction);
        let operation = match operation {
            Operation::Core(Op::VectorTimesScalar | Op::MatrixTimesScalar) => Operation::Core(Op::FMul),
            operation => operation,
        };
        Ok(Some(self::Arithmetic { id: inst.id, operation, effects, result, shapes, args, is_precise }))
    }

    fn lanewise(&mut self, it: &Arithmetic, at: usize) -> Leaf {
        let operands: SmallVec<[Leaf; 4]> = it.args.iter().map(|arg| arg[at % arg.len()]).collect();
        let args: Terms = operands.iter().map(|leaf| leaf.term).collect();
        let (result, operand) = (it.result.scalar, it.shapes[0].scalar);
        let how = Computation { operation: it.operation, result, operand, is_precise: it.is_precise };
        let leaf = Leaf { term: self.graph.compute(how, &args), taint: self.graph.taint_of(&operands) };
        if self.module.flags(it.id).contains(Flags::NO_OVERFLOW) {
            for found in self.module.decorations(it.id).filter(|it| it.kind.row().on_value == OnValue::NoOverflow) {
                self.require_named("no overflow", &[found.kind.word(), word_of(it.operation)], &args);
            }
        }
        if it.effects.intersects(Effects::PARTIAL | Effects::POISONS) {
            let has_value = self.precondition(how, &args);
            if it.effects.contains(Effects::PARTIAL) {
                self.require(has_value);
                self.decide_by(operands[operands.len() - 1].taint);
            } else {
                let poison = self.graph.poison_unless(has_value);
                let leaf = self.graph.tainted(leaf, poison);
                return self.rounded(it, leaf);
            }
        }
        self.rounded(it, leaf)
    }

    /// The condition on which an operation that can fail has a value.
    fn precondition(&mut self, how: Computation, args: &[Term]) -> Term {
        let graph = &mut *self.graph;
        let sort = Sort::of(how.operand);
        match (how.operation, args) {
            (
                Operation::Core(Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic),
                &[_, amount],
            ) => {
                let amount = graph.resize(Op::UConvert, amount, Sort::Bits(graph.sort(amount).width().max(32)));
                let width = graph.constant(graph.sort(amount), sort.width().into());
                graph.less(false, amount, width)
            }
            (Operation::Core(op @ (Op::UDiv | Op::UMod | Op::SDiv | Op::SRem | Op::SMod)), &[dividend, divisor]) => {
                let [zero, least, minus_one] = [0, sort.sign_bit(), u64::MAX].map(|bits| graph.constant(sort, bits));
                let mut fails = graph.equal(divisor, zero);
                if !matches!(op, Op::UDiv | Op::UMod) {
                    let (is_least, is_minus_one) = (graph.equal(dividend, least), graph.equal(divisor, minus_one));
                    let overflows = graph.and(is_least, is_minus_one);
                    fails = graph.or(fails, overflows);
                }
                graph.not(fails)
            }
            _ if how.operation.precondition().is_none() || graph.has_value(how, args) => Term::always(),
            _ => graph.apply("has a value", &[word_of(how.operation), how.result.width()], Sort::Bool, args),
        }
    }

    fn mix_lanes(&mut self, it: &Arithmetic) -> Value {
        let operands: Vec<Leaf> = it.args.iter().flat_map(|arg| arg.iter().copied()).collect();
        let args: Vec<Term> = operands.iter().map(|leaf| leaf.term).collect();
        let whole = Whole {
            operation: it.operation,
            result: it.result,
            operands: it.shapes.clone(),
            is_precise: it.is_precise,
        };
        let terms = self.graph.compute_whole(whole, &args);
        let mut taint = self.graph.taint_of(&operands);
        if it.effects.contains(Effects::POISONS) && self.graph.bits(terms[0]).is_none() {
            let poison = self.graph.poison_of(terms[0]);
            taint = self.graph.union(taint, poison);
        }
        terms.into_iter().map(|term| self.rounded(it, Leaf { term, taint })).collect()
    }

    /// Adds the precision that an operation may lose.
    fn rounded(&mut self, it: &Arithmetic, mut leaf: Leaf) -> Leaf {
        let (is_constant, origin) = (self.graph.bits(leaf.term).is_some(), self.graph.unsigned(leaf.term));
        if is_constant && it.operation.precision() == Precision::Approximate {
            let source = self.graph.source(Flaw::Approximate, &[origin]);
            leaf = self.graph.tainted(leaf, source);
        }
        if self.is_relaxed(it.id) && self.graph.sort(leaf.term) != Sort::Bool {
            let source = self.graph.source(Flaw::Relaxed, &[origin]);
            leaf = self.graph.tainted(leaf, source);
            self.precisions.relaxed.extend((!is_constant).then_some((leaf.term, it.id)));
        } else if self.subject.has_relaxed_precision
            && it.args.iter().all(|arg| arg.iter().all(|of| of.term != leaf.term))
        {
            self.precisions.exact.push(leaf.term);
        }
        leaf
    }

    pub(super) fn is_relaxed(&self, id: Id) -> bool {
        self.module.has_decoration(id, Decoration::RelaxedPrecision)
    }

    /// The value, which may now be cut to a lower precision.
    pub(super) fn cut(&mut self, value: &[Leaf]) -> Value {
        let cut = |&leaf: &Leaf| {
            let source = self.graph.cut(leaf.term);
            self.graph.tainted(leaf, source)
        };
        value.iter().map(cut).collect()
    }
}

fn word_of(operation: Operation) -> u32 {
    match operation {
        Operation::Core(op) => op.word(),
        Operation::Glsl(function) => 1 << 16 | function.word(),
    }
}

/// Whether the rules of the terms apply to these shapes. If not, the instruction is uninterpreted.
fn fits(operation: Operation, result: Shape, shapes: &[Shape]) -> bool {
    use Op::*;
    let Some(&first) = shapes.first() else { return false };
    let bits = |shape: Shape| shape.lane_count() as u32 * shape.scalar.width();
    let is_alike = shapes.iter().all(|shape| shape.scalar == first.scalar);
    match (operation, shapes) {
        (Operation::Core(Bitcast), _) => {
            bits(first) == bits(result)
                && first.rows.max(result.rows).is_multiple_of(first.rows.min(result.rows).max(1))
        }
        (Operation::Core(Transpose), _) => (first.rows, first.columns) == (result.columns, result.rows),
        (Operation::Core(Any | All), _) => first.scalar == Scalar::Bool,
        (Operation::Core(op @ (Dot | VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix)), &[left, right]) => {
            let (rows, inner) =
                if matches!(op, Dot | VectorTimesMatrix) { (1, left.rows) } else { (left.rows, left.columns) };
            is_alike && inner == right.rows && result.lane_count() == (rows * right.columns) as usize
        }
        (Operation::Core(OuterProduct), &[left, right]) => (left.rows, right.rows) == (result.rows, result.columns),
        (Operation::Core(Dot | VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix | OuterProduct), _) => false,
        _ if !operation.is_lanewise() => true,
        _ => {
            let may_differ = matches!(
                operation,
                Operation::Core(ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic)
                    | Operation::Core(BitFieldInsert | BitFieldSExtract | BitFieldUExtract)
                    | Operation::Glsl(Glsl::Ldexp)
            );
            // What `eval` does not know counts as lanewise there, and has operands of other lengths.
            (is_alike || may_differ)
                && first.lane_count() == result.lane_count()
                && shapes.iter().all(|shape| [1, result.lane_count()].contains(&shape.lane_count()))
        }
    }
}
