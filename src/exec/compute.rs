//! Instructions whose result is a function of their operands: composites here, and arithmetic by way of `eval`.

use std::iter::repeat_n;
use std::ops::Range;

use smallvec::SmallVec;

use super::cell::Cell;
use super::stop::{Flow, Stop};
use super::values::{Inst, Values};
use crate::base::Id;
use crate::eval::{self, Lane, NoValue, Operation, Scalar, Shape, Value};
use crate::listing::{Operand, Operands};
use crate::spec::{Op, OpClass};

/// Whether the interpreter has a model of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    Known,
    Missing,
}

/// The width of a handle to an image or a sampler. A sampled image is one of each.
const HANDLE_BITS: u32 = 32;

impl Values<'_> {
    /// Appends the result of `inst` to `out`.
    pub fn compute(&self, inst: Inst, out: &mut Vec<Cell>) -> Flow<Model> {
        let len = self.slots[inst.id].len as usize;
        match inst.op {
            Op::Undef => out.resize(len, inst.undefined()),
            Op::CopyObject | Op::CopyLogical | Op::ExpectKHR => out.extend_from_slice(self.get(inst.arg(0)?)?),
            Op::PtrCastToGeneric | Op::GenericCastToPtr => out.push(self.cell(inst.arg(0)?)?),
            Op::CompositeConstruct => {
                for part in inst.operands.ids() {
                    out.extend_from_slice(self.get(part)?);
                    if out.len() > len {
                        return Ok(Model::Missing);
                    }
                }
            }
            Op::CompositeConstructReplicateEXT => out.extend(self.get(inst.arg(0)?)?.iter().cycle().take(len)),
            Op::CompositeExtract => {
                let Some(part) = self.part(inst.arg(0)?, &inst.operands[1..]) else { return Ok(Model::Missing) };
                out.extend_from_slice(self.get(inst.arg(0)?)?.get(part).ok_or_else(Stop::malformed)?);
            }
            Op::CompositeInsert => {
                let Some(part) = self.part(inst.arg(1)?, &inst.operands[2..]) else { return Ok(Model::Missing) };
                out.extend_from_slice(self.get(inst.arg(1)?)?);
                let object = self.get(inst.arg(0)?)?;
                out.get_mut(part)
                    .filter(|part| part.len() == object.len())
                    .ok_or_else(Stop::malformed)?
                    .copy_from_slice(object);
            }
            Op::VectorShuffle => {
                let (a, b) = (self.get(inst.arg(0)?)?, self.get(inst.arg(1)?)?);
                let pick = |index: usize| a.get(index).or_else(|| b.get(index - a.len())).copied();
                out.extend(inst.operands.words().map(|index| pick(index as usize).unwrap_or(inst.undefined())));
            }
            Op::VectorExtractDynamic | Op::VectorInsertDynamic => self.dynamic_lane(inst, out)?,
            Op::Select => self.select(inst, out)?,
            Op::Transpose => {
                let (matrix, shape) = (self.get(inst.arg(0)?)?, self.shape(inst.id).ok_or_else(Stop::malformed)?);
                let rows = 0..shape.columns as usize;
                out.extend(rows.flat_map(|row| matrix.iter().skip(row).step_by(shape.columns as usize)));
            }
            Op::SampledImage => {
                let parts = self.cell(inst.arg(0)?)?.bits().zip(self.cell(inst.arg(1)?)?.bits());
                out.push(Cell::or_undefined(parts.map(|(image, sampler)| image | sampler << HANDLE_BITS), inst.id));
            }
            Op::Image => {
                let image = self.cell(inst.arg(0)?)?.bits().map(|both| both % (1 << HANDLE_BITS));
                out.push(Cell::or_undefined(image, inst.id));
            }
            _ => return self.arithmetic(inst, out),
        }
        Ok(Model::Known)
    }

    /// The cells of `composite` that literal indexes select.
    fn part(&self, composite: Id, indexes: &[Operand]) -> Option<Range<usize>> {
        let (mut view, mut start) = (self.view(composite), 0u64);
        for index in indexes.words() {
            let part = self.types.part(view, index.into())?;
            (view, start) = (part.view, start.checked_add(part.cell)?);
        }
        Some(start.try_into().ok()?..start.checked_add(self.types[view].cells)?.try_into().ok()?)
    }

    fn dynamic_lane(&self, inst: Inst, out: &mut Vec<Cell>) -> Flow {
        let inserts = inst.op == Op::VectorInsertDynamic;
        let (vector, index) = (self.get(inst.arg(0)?)?, self.index(inst.arg(1 + usize::from(inserts))?)?);
        match index.and_then(|index| usize::try_from(index).ok()).filter(|&index| index < vector.len()) {
            None => out.resize(self.slots[inst.id].len as usize, inst.undefined()),
            Some(index) if inserts => {
                out.extend_from_slice(vector);
                out[index] = self.cell(inst.arg(1)?)?;
            }
            Some(index) => out.push(vector[index]),
        }
        Ok(())
    }

    fn select(&self, inst: Inst, out: &mut Vec<Cell>) -> Flow {
        let (conditions, a, b) = (self.get(inst.arg(0)?)?, self.get(inst.arg(1)?)?, self.get(inst.arg(2)?)?);
        out.extend(conditions.iter().cycle().zip(a.iter().zip(b)).map(
            |(&condition, (&a, &b))| match condition.bits() {
                Some(0) => b,
                Some(_) => a,
                None if a.bits().is_some() && a.bits() == b.bits() => a,
                None => condition,
            },
        ));
        Ok(())
    }

    fn arithmetic(&self, inst: Inst, out: &mut Vec<Cell>) -> Flow<Model> {
        use OpClass::{Arithmetic, Bit, Conversion, RelationalAndLogical};
        let (operation, operands) = match inst.op {
            Op::ConvertPtrToU | Op::ConvertUToPtr => (Operation::Core(Op::UConvert), inst.operands),
            Op::ExtInst => match self.module.glsl_op(inst.id).filter(|&op| op.effects().is_harmless()) {
                Some(function) => (Operation::Glsl(function), &inst.operands[2..]),
                None => return Ok(Model::Missing),
            },
            op if matches!(op.class(), Arithmetic | Bit | Conversion | RelationalAndLogical) => {
                (Operation::Core(op), inst.operands)
            }
            _ => return Ok(Model::Missing),
        };
        let mut args = SmallVec::<[Arg; 4]>::new();
        for id in operands.ids() {
            let Some(shape) = self.shape(id) else { return Ok(Model::Missing) };
            args.push(Arg { shape, cells: self.get(id)? });
        }
        let outcome = match self.shape(inst.id) {
            Some(result) if is_lanewise(operation, result, &args) => lanewise(inst, operation, result, &args, out),
            Some(result) => {
                whole(inst, &args, result.lane_count(), out, |args| Ok([eval::evaluate(operation, result, args)?]))
            }
            None if operation.gives_pair() => {
                let shapes = [0, 1].map(|member| self.types[self.types.part(self.view(inst.id), member)?.view].shape);
                let [Some(first), Some(second)] = shapes else { return Err(Stop::malformed()) };
                pair(inst, operation, [first, second], &args, out)
            }
            None => Err(NoValue::NotModelled),
        };
        Ok(if outcome.is_ok() { Model::Known } else { Model::Missing })
    }
}

/// An operand that `eval` has a shape for.
#[derive(Clone, Copy)]
pub struct Arg<'a> {
    pub shape: Shape,
    pub cells: &'a [Cell],
}

fn is_lanewise(operation: Operation, result: Shape, args: &[Arg]) -> bool {
    let keeps_lanes = || args.iter().all(|arg| arg.cells.len() == result.lane_count());
    operation.is_lanewise() || operation == Operation::Core(Op::Bitcast) && keeps_lanes()
}

fn lanewise(inst: Inst, operation: Operation, result: Shape, args: &[Arg], out: &mut Vec<Cell>) -> Result<(), NoValue> {
    let mut lanes = SmallVec::<[Lane; 4]>::new();
    for index in 0..result.lane_count() {
        lanes.clear();
        let mut undefined = None;
        for arg in args {
            let cell = *arg.cells.get(if arg.cells.len() == 1 { 0 } else { index }).ok_or(NoValue::NotModelled)?;
            match cell.bits() {
                Some(bits) => lanes.push(Lane { scalar: arg.shape.scalar, bits }),
                None => undefined = Some(cell),
            }
        }
        out.push(match (undefined, &lanes[..]) {
            (Some(_), &[other]) if absorbs(inst.op, other) => Cell::of(other.bits),
            (Some(cell), _) => cell,
            (None, &[lane]) if inst.op == Op::Bitcast => Cell::of(lane.bits & result.scalar.mask()),
            (None, lanes) => apply(inst, operation, result.scalar, lanes)?,
        });
    }
    Ok(())
}

/// Whether `operand` is the result of `op` whatever the other operand is.
fn absorbs(op: Op, operand: Lane) -> bool {
    match op {
        Op::LogicalAnd | Op::BitwiseAnd | Op::IMul => operand.bits == 0,
        Op::LogicalOr | Op::BitwiseOr => operand.bits == operand.scalar.mask(),
        _ => false,
    }
}

#[inline]
fn apply(inst: Inst, operation: Operation, result: Scalar, lanes: &[Lane]) -> Result<Cell, NoValue> {
    match eval::evaluate_lane(operation, result, lanes) {
        Ok(bits) => Ok(Cell::of(bits)),
        Err(NoValue::Undefined) => Ok(inst.undefined()),
        Err(NoValue::NotModelled) => Err(NoValue::NotModelled),
    }
}

/// A lanewise `operation` on two cells of the type `scalar`.
pub fn combine(inst: Inst, operation: Operation, scalar: Scalar, a: Cell, b: Cell) -> Flow<Cell> {
    match (a.bits(), b.bits()) {
        (None, _) => Ok(a),
        (_, None) => Ok(b),
        (Some(a), Some(b)) => {
            apply(inst, operation, scalar, &[a, b].map(|bits| Lane { scalar, bits })).map_err(|_| Stop::malformed())
        }
    }
}

/// Appends both results of an operation that has two.
pub fn pair(
    inst: Inst,
    operation: Operation,
    shapes: [Shape; 2],
    args: &[Arg],
    out: &mut Vec<Cell>,
) -> Result<(), NoValue> {
    let len = args.first().map_or(0, |arg| 2 * arg.cells.len());
    whole(inst, args, len, out, |args| eval::evaluate_pair(operation, shapes, args))
}

/// Appends the `len` lanes that `evaluate` gives. One undefined lane among the operands makes them all undefined.
fn whole<const N: usize>(
    inst: Inst,
    args: &[Arg],
    len: usize,
    out: &mut Vec<Cell>,
    evaluate: impl FnOnce(&[Value]) -> Result<[Value; N], NoValue>,
) -> Result<(), NoValue> {
    if let Some(&undefined) = args.iter().flat_map(|arg| arg.cells).find(|cell| cell.bits().is_none()) {
        out.extend(repeat_n(undefined, len));
        return Ok(());
    }
    let value = |arg: &Arg| Value::new(arg.shape, arg.cells.iter().filter_map(|cell| cell.bits()));
    match evaluate(&args.iter().map(value).collect::<SmallVec<[Value; 3]>>()) {
        Ok(results) => out.extend(results.iter().flat_map(|result| &result.lanes).map(|&bits| Cell::of(bits))),
        Err(NoValue::Undefined) => out.extend(repeat_n(inst.undefined(), len)),
        Err(NoValue::NotModelled) => return Err(NoValue::NotModelled),
    }
    Ok(())
}
