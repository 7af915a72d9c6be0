//! Applying an operation of `eval` to cells.

use std::iter::repeat_n;

use smallvec::SmallVec;

use super::cell::Cell;
use super::profile::Hazard;
use super::provenance::{Accuracy, Provenance};
use super::values::Values;
use crate::base::Id;
use crate::eval::{
    self, Indefinite, Lane, MaybeLane, Modifiers, NoValue, Operation, Precision, Promises, Scalar, Shape, Value,
};
use crate::spec::{Glsl, Op, OpClass};

/// An operand that `eval` has a shape for.
#[derive(Clone, Copy)]
pub struct Arg<'a> {
    pub shape: Shape,
    pub cells: &'a [Cell],
}

/// `eval` has no such operation, or none for these shapes.
pub struct NotModelled;

/// One execution of one instruction.
pub struct Arithmetic {
    inst: Id,
    operation: Operation,
    modifiers: Modifiers,
    is_relaxed: bool,
    /// What the operation adds to its operands' accuracy, relaxed precision aside.
    accuracy: Accuracy,
    /// Whether what is otherwise undefined behaviour is mere poison here.
    is_total: bool,
    pub hazard: Hazard,
}

impl Arithmetic {
    /// `inst` applies `operation` to a first operand of the type `operand`, for a result of the type `result`.
    #[inline]
    pub fn new(values: &Values, inst: Id, operation: Operation, operand: Scalar, result: Scalar) -> Self {
        let own = values.code.modes[inst];
        let mut modifiers = Modifiers { promises: own.promises, ..Modifiers::default() };
        let mut accuracy = Accuracy::empty();
        let format = match (operation, result, operand) {
            (Operation::Core(Op::Bitcast), ..) => None,
            (Operation::Glsl(Glsl::UnpackHalf2x16), ..) => Some(eval::FloatFormat::Half),
            (_, Scalar::Float(format), _) | (_, _, Scalar::Float(format)) => Some(format),
            _ => None,
        };
        if let Some(format) = format {
            let floats = values.entry.modes.floats(format);
            let fast_math = own.fast_math.unwrap_or(floats.fast_math);
            modifiers.rounding = own.rounding.unwrap_or(floats.rounding);
            modifiers.flushes_denormals = floats.flushes_denormals;
            modifiers.promises |= fast_math.promises;
            if can_contract(operation) {
                let may_contract = fast_math.may_contract && !own.forbids_contraction;
                accuracy = if may_contract { Accuracy::CONTRACTIBLE } else { Accuracy::PRECISE };
            }
        }
        let is_total = values.entry.modes.has_arithmetic_poison;
        Self { inst, operation, modifiers, is_relaxed: own.is_relaxed(), accuracy, is_total, hazard: Hazard::None }
    }

    /// Appends a result of the shape `result`.
    pub fn apply(&mut self, result: Shape, args: &[Arg], out: &mut Vec<Cell>) -> Result<(), NotModelled> {
        let (operation, modifiers, len) = (self.operation, self.modifiers, result.lane_count());
        let keeps_lanes = || args.iter().all(|arg| arg.cells.len() == len);
        if !(operation.is_lanewise() || operation == Operation::Core(Op::Bitcast) && keeps_lanes()) {
            return self.whole(args, len, out, |args| Ok([modifiers.evaluate(operation, result, args)?]));
        }
        let mut operands = SmallVec::<[(Scalar, Cell); 4]>::new();
        for index in 0..len {
            operands.clear();
            for arg in args {
                let cell = arg.cells.get(if arg.cells.len() == 1 { 0 } else { index }).ok_or(NotModelled)?;
                operands.push((arg.shape.scalar, *cell));
            }
            out.push(self.lane(result.scalar, &operands)?);
        }
        Ok(())
    }

    /// Appends both results of an operation that has two.
    pub fn apply_pair(&mut self, shapes: [Shape; 2], args: &[Arg], out: &mut Vec<Cell>) -> Result<(), NotModelled> {
        let operation = self.operation;
        let mut seconds = SmallVec::<[Cell; 4]>::new();
        for index in 0..args.first().map_or(0, |arg| arg.cells.len()) {
            let lane = |arg: &Arg<'_>| arg.cells.get(index).map(|&cell| (Shape::scalar(arg.shape.scalar), [cell]));
            let lanes: SmallVec<[_; 2]> = args.iter().map(lane).collect::<Option<_>>().ok_or(NotModelled)?;
            let lanes: SmallVec<[Arg; 2]> = lanes.iter().map(|(shape, cells)| Arg { shape: *shape, cells }).collect();
            let shapes = shapes.map(|shape| Shape::scalar(shape.scalar));
            self.whole(&lanes, 2, out, |args| eval::evaluate_pair(operation, shapes, args))?;
            seconds.extend(out.pop());
        }
        out.extend(seconds);
        Ok(())
    }

    /// One lane of a lanewise operation.
    #[inline]
    pub fn lane(&mut self, result: Scalar, operands: &[(Scalar, Cell)]) -> Result<Cell, NotModelled> {
        let mut lanes = SmallVec::<[Lane; 4]>::new();
        for &(scalar, cell) in operands {
            let Ok(lane) = cell.lane(scalar) else { return Ok(self.indefinite_lane(operands)) };
            lanes.push(lane);
        }
        let outcome = match (self.operation, &lanes[..]) {
            (Operation::Core(Op::Bitcast), [lane]) => Ok(lane.bits & result.mask()),
            (operation, lanes) => self.modifiers.evaluate_lane(operation, result, lanes),
        };
        match outcome {
            Ok(bits) => Ok(Cell::derived(bits, self.provenance(operands.iter().copied(), bits))),
            Err(why) => self.fail(why),
        }
    }

    #[cold]
    fn indefinite_lane(&mut self, operands: &[(Scalar, Cell)]) -> Cell {
        self.note_unknown_operand();
        let lanes: SmallVec<[MaybeLane; 4]> = operands.iter().map(|&(scalar, cell)| cell.lane(scalar)).collect();
        match eval::propagate(self.operation, &lanes) {
            Ok(bits) => Cell::derived(bits, self.provenance(operands.iter().copied(), bits)),
            Err(kind) => match Cell::least_defined(operands.iter().map(|operand| operand.1)) {
                Some(Cell::Indefinite { source, .. }) => Cell::Indefinite { kind, source },
                _ => Cell::Indefinite { kind, source: Some(self.inst) },
            },
        }
    }

    /// Whatever value stands in for an indefinite operand may be one that breaks a precondition or a promise.
    fn note_unknown_operand(&mut self) {
        let is_partial = matches!(self.operation.precondition(), Some((_, NoValue::UndefinedBehaviour)));
        let wraps = Promises::NO_SIGNED_WRAP | Promises::NO_UNSIGNED_WRAP;
        if !self.is_total && (is_partial || self.modifiers.promises.intersects(wraps)) {
            self.hazard = self.hazard.max(Hazard::Possible);
        }
    }

    /// Appends the `len` lanes that `evaluate` gives. One indefinite lane among the operands makes them all so.
    fn whole<const N: usize>(
        &mut self,
        args: &[Arg],
        len: usize,
        out: &mut Vec<Cell>,
        evaluate: impl FnOnce(&[Value]) -> Result<[Value; N], NoValue>,
    ) -> Result<(), NotModelled> {
        let operands = args.iter().flat_map(|arg| arg.cells.iter().map(|&cell| (arg.shape.scalar, cell)));
        if let Some(indefinite) = Cell::least_defined(operands.clone().map(|(_, cell)| cell)) {
            out.extend(repeat_n(indefinite, len));
            return Ok(());
        }
        let value = |arg: &Arg| Value::new(arg.shape, arg.cells.iter().filter_map(|cell| cell.bits()));
        match evaluate(&args.iter().map(value).collect::<SmallVec<[Value; 3]>>()) {
            Ok(results) => {
                let lanes = results.iter().flat_map(|result| &result.lanes);
                let provenance = self.provenance(operands, lanes.clone().next().copied().unwrap_or(0));
                out.extend(lanes.map(|&bits| Cell::derived(bits, provenance)));
            }
            Err(why) => out.extend(repeat_n(self.fail(why)?, len)),
        }
        Ok(())
    }

    #[cold]
    fn fail(&mut self, why: NoValue) -> Result<Cell, NotModelled> {
        let kind = match why {
            NoValue::Undefined => Indefinite::Undefined,
            NoValue::Poison => Indefinite::Poison,
            NoValue::UndefinedBehaviour => {
                if !self.is_total {
                    self.hazard = Hazard::Certain;
                }
                Indefinite::Poison
            }
            NoValue::NotModelled => return Err(NotModelled),
        };
        Ok(Cell::Indefinite { kind, source: Some(self.inst) })
    }

    /// That of the result `bits`. Its input is that of an operand which equals it, as the one that decides an `&&` or a
    /// minimum does. Failing that the bits choose, so that each operand has its turn in some trial.
    #[inline]
    fn provenance(&self, operands: impl Iterator<Item = (Scalar, Cell)>, bits: u64) -> Provenance {
        let (mut provenance, mut is_settled) = (Provenance::NONE.with(self.accuracy), false);
        for (index, (scalar, cell)) in (1..).zip(operands) {
            let own = if self.is_relaxed { cell.relaxed(scalar) } else { cell }.provenance();
            let is_equal = cell.bits() == Some(bits);
            let takes_over = !is_settled && (is_equal || (bits.wrapping_mul(0x9e37_79b9) >> (8 + index % 32)) & 1 == 0);
            provenance = if takes_over { own.or(provenance) } else { provenance.or(own) };
            is_settled |= is_equal && { own.input }.is_some();
        }
        provenance
    }
}

/// Whether it is float arithmetic, which a device may fuse with its neighbours unless it is told not to.
fn can_contract(operation: Operation) -> bool {
    let is_arithmetic = match operation {
        Operation::Core(op) => op.class() == OpClass::Arithmetic,
        Operation::Glsl(_) => true,
    };
    is_arithmetic && operation.precision() != Precision::Exact
}
