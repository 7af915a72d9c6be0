//! Instructions whose result is a function of their operands.

use std::ops::Range;

use smallvec::SmallVec;

use super::arithmetic::{Arg, Arithmetic, NotModelled};
use super::cell::{Cell, HANDLE_BITS};
use super::profile::Hazard;
use super::stop::{Result, Stop};
use super::tensors::{make_layout, makes_layout};
use super::values::{Inst, Values};
use crate::base::Id;
use crate::eval::{self, Indefinite, Operation, Scalar};
use crate::ir::views::ExtInst;
use crate::listing::{Operand, Operands};
use crate::spec::{Op, OpClass};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Computed {
    Value(Hazard),
    NotModelled,
}

impl Values<'_> {
    /// Appends the result of `inst` to `out`.
    pub fn compute(&self, inst: Inst, out: &mut Vec<Cell>) -> Result<Computed> {
        let len = self.slots[inst.id].len as usize;
        match inst.op {
            Op::Undef => out.resize(len, Cell::undefined(inst.id)),
            Op::PoisonKHR => out.resize(len, Cell::poison(inst.id)),
            Op::CopyObject | Op::CopyLogical | Op::ExpectKHR | Op::PtrCastToGeneric | Op::GenericCastToPtr => {
                out.extend_from_slice(self.only_operand(inst)?);
            }
            Op::FreezeKHR => out.extend(self.only_operand(inst)?.iter().map(|&cell| match cell {
                Cell::Indefinite { .. } => Cell::undefined(inst.id),
                _ => cell,
            })),
            Op::CompositeConstruct if self.is_matrix(inst.id) => {
                out.extend(self.only_operand(inst)?.iter().cycle().take(len))
            }
            Op::CooperativeMatrixLengthKHR => {
                let [ty] = inst.args()?;
                let Some(tile) = self.types[self.types.of(ty)].tile else { return Ok(Computed::NotModelled) };
                out.push(Cell::of(tile.share()));
            }
            Op::CompositeConstruct => {
                for part in inst.operands.ids() {
                    out.extend_from_slice(self.get(part)?);
                    if out.len() > len {
                        return Ok(Computed::NotModelled);
                    }
                }
            }
            Op::CompositeConstructReplicateEXT => out.extend(self.only_operand(inst)?.iter().cycle().take(len)),
            Op::CompositeExtract => {
                let ([composite], path) = inst.split()?;
                let Some(part) = self.part(composite, path) else { return Ok(Computed::NotModelled) };
                out.extend_from_slice(self.get(composite)?.get(part).ok_or_else(Stop::malformed)?);
            }
            Op::CompositeInsert => {
                let ([object, composite], path) = inst.split()?;
                let Some(part) = self.part(composite, path) else { return Ok(Computed::NotModelled) };
                out.extend_from_slice(self.get(composite)?);
                let object = self.get(object)?;
                let target = out.get_mut(part).filter(|part| part.len() == object.len());
                target.ok_or_else(Stop::malformed)?.copy_from_slice(object);
            }
            Op::VectorShuffle => {
                let ([first, second], components) = inst.split()?;
                let (first, second) = (self.get(first)?, self.get(second)?);
                let pick = |index: usize| first.get(index).or_else(|| second.get(index - first.len())).copied();
                out.extend(components.words().map(|index| pick(index as usize).unwrap_or(Cell::undefined(inst.id))));
            }
            Op::VectorExtractDynamic | Op::VectorInsertDynamic => self.dynamic_lane(inst, out)?,
            Op::Select => self.select(inst, out)?,
            Op::Transpose => {
                let (matrix, shape) = (self.only_operand(inst)?, self.shape(inst.id).ok_or_else(Stop::malformed)?);
                let rows = 0..shape.columns as usize;
                out.extend(rows.flat_map(|row| matrix.iter().skip(row).step_by(shape.columns as usize)));
            }
            Op::SampledImage => {
                let [image, sampler] = inst.args()?;
                let parts = self.cell(image)?.bits().zip(self.cell(sampler)?.bits());
                out.push(Cell::or_undefined(parts.map(|(image, sampler)| image | sampler << HANDLE_BITS), inst.id));
            }
            Op::Image => {
                let [sampled] = inst.args()?;
                out.push(Cell::or_undefined(self.cell(sampled)?.bits().map(|both| both % (1 << HANDLE_BITS)), inst.id));
            }
            op if makes_layout(op) => make_layout(self, inst, out)?,
            _ => return self.arithmetic(inst, out),
        }
        Ok(Computed::Value(Hazard::None))
    }

    /// Whether `id` is a lane's share of a [cooperative matrix](super::cooperative).
    fn is_matrix(&self, id: Id) -> bool {
        self.types[self.slots[id].layout].tile.is_some()
    }

    fn only_operand(&self, inst: Inst) -> Result<&[Cell]> {
        let [operand] = inst.args()?;
        self.get(operand)
    }

    /// The cells of `composite` that literal indexes select.
    fn part(&self, composite: Id, path: &[Operand]) -> Option<Range<usize>> {
        let (mut layout, mut start) = (self.slots[composite].layout, 0u64);
        for index in path.words() {
            let part = self.types.part(layout, index.into())?;
            (layout, start) = (part.layout, start.checked_add(part.cell)?);
        }
        Some(start.try_into().ok()?..start.checked_add(self.types[layout].cells)?.try_into().ok()?)
    }

    fn dynamic_lane(&self, inst: Inst, out: &mut Vec<Cell>) -> Result {
        let (vector, inserted, index) = if inst.op == Op::VectorInsertDynamic {
            let [vector, inserted, index] = inst.args()?;
            (vector, Some(inserted), index)
        } else {
            let [vector, index] = inst.args()?;
            (vector, None, index)
        };
        let (vector, len) = (self.get(vector)?, self.slots[inst.id].len as usize);
        let in_range = |index: i64| usize::try_from(index).ok().filter(|&index| index < vector.len());
        match (self.index(index)?.and_then(|index| in_range(index).ok_or(Indefinite::Poison)), inserted) {
            (Err(kind), _) => out.resize(len, Cell::Indefinite { kind, source: Some(inst.id) }),
            (Ok(at), Some(inserted)) => {
                out.extend_from_slice(vector);
                out[at] = self.cell(inserted)?;
            }
            (Ok(at), None) => out.push(vector[at]),
        }
        let provenance = self.cell(index)?.provenance();
        out.iter_mut().for_each(|cell| *cell = cell.depending_on(provenance));
        Ok(())
    }

    /// It chooses whole cells, which may be pointers.
    fn select(&self, inst: Inst, out: &mut Vec<Cell>) -> Result {
        let [condition, yes, no] = inst.args()?;
        let sides = self.get(yes)?.iter().zip(self.get(no)?);
        for (&condition, (&yes, &no)) in self.get(condition)?.iter().cycle().zip(sides) {
            out.push(match condition.bits() {
                Some(bits) => if bits != 0 { yes } else { no }.depending_on(condition.provenance()),
                None => {
                    let cells = [condition, yes, no];
                    match eval::propagate(Operation::Core(Op::Select), &cells.map(|cell| cell.lane(Scalar::INT))) {
                        Ok(_) => yes.depending_on(no.provenance()),
                        Err(_) => Cell::least_defined(cells).unwrap_or(condition),
                    }
                }
            });
        }
        Ok(())
    }

    fn arithmetic(&self, inst: Inst, out: &mut Vec<Cell>) -> Result<Computed> {
        let Some((operation, operands)) = self.operation(inst) else { return Ok(Computed::NotModelled) };
        let mut args = SmallVec::<[Arg; 4]>::new();
        for id in operands.ids() {
            let Some(shape) = self.shape(id) else { return Ok(Computed::NotModelled) };
            args.push(Arg { shape, cells: self.get(id)? });
        }
        let Some(operand) = args.first().map(|arg| arg.shape.scalar) else { return Ok(Computed::NotModelled) };
        let result = self.shape(inst.id);
        let mut arithmetic = Arithmetic::new(self, inst.id, operation, operand, result.map_or(operand, |it| it.scalar));
        let outcome = match result {
            Some(result) => arithmetic.apply(result, &args, out),
            None if operation.gives_pair() => {
                let shape = |member| self.types[self.types.part(self.slots[inst.id].layout, member)?.layout].shape;
                let (Some(first), Some(second)) = (shape(0), shape(1)) else { return Err(Stop::malformed()) };
                arithmetic.apply_pair([first, second], &args, out)
            }
            None => Err(NotModelled),
        };
        Ok(outcome.map_or(Computed::NotModelled, |()| Computed::Value(arithmetic.hazard)))
    }

    /// What `inst` applies, and to which operands.
    fn operation<'a>(&'a self, inst: Inst<'a>) -> Option<(Operation, &'a [Operand])> {
        use OpClass::{Arithmetic, Bit, Conversion, RelationalAndLogical};
        let module = self.code.module;
        match inst.op {
            Op::ConvertPtrToU | Op::ConvertUToPtr => Some((Operation::Core(Op::UConvert), inst.operands)),
            Op::MatrixTimesScalar if self.is_matrix(inst.id) => {
                let is_float = matches!(self.scalar(inst.id), Ok(Scalar::Float(_)));
                Some((Operation::Core(if is_float { Op::FMul } else { Op::IMul }), inst.operands))
            }
            Op::ExtInst => {
                let function = module.glsl_op(inst.id).filter(|function| function.effects().is_harmless())?;
                Some((Operation::Glsl(function), module.rest::<ExtInst>(inst.id)))
            }
            op => matches!(op.class(), Arithmetic | Bit | Conversion | RelationalAndLogical)
                .then_some((Operation::Core(op), inst.operands)),
        }
    }

    /// A lanewise `operation` of `inst` on two cells of the type `scalar`.
    pub fn combine(&self, inst: Inst, operation: Operation, scalar: Scalar, a: Cell, b: Cell) -> Result<Cell> {
        let mut arithmetic = Arithmetic::new(self, inst.id, operation, scalar, scalar);
        arithmetic.lane(scalar, &[(scalar, a), (scalar, b)]).map_err(|NotModelled| Stop::malformed())
    }
}
