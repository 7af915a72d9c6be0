//! What a simulation does with a computed result, besides keeping it.

use super::cell::Cell;
use super::machine::Machine;
use super::provenance::Provenance;
use super::stop::Result;
use super::values::Inst;
use crate::base::Id;
use crate::eval::{Lane, Scalar};
use crate::ir::views::ExtInst;
use crate::listing::Operands;
use crate::spec::{Glsl, Op, OpClass};

impl Machine<'_> {
    #[inline]
    pub fn study(&mut self, inst: Inst, result: &mut [Cell]) -> Result {
        if matches!(inst.op, Op::Bitcast | Op::SignBitSet) && self.reads_nan(inst)? {
            // Nothing promises which NaN it is, so its bits must not be compared.
            result.iter_mut().filter(|cell| cell.bits().is_some()).for_each(|cell| *cell = Cell::undefined(inst.id));
            return Ok(());
        }
        let first = result.first().and_then(|cell| cell.bits());
        match (inst.op.class(), first) {
            (OpClass::RelationalAndLogical, _) if inst.op != Op::Select => {
                self.profile.comparison_accuracy.extend(result.iter().map(|cell| cell.provenance().accuracy));
                first.map_or(Ok(()), |outcome| self.note_comparison(inst, outcome != 0))
            }
            _ if !self.dispatch.is_alone => Ok(()),
            (OpClass::Arithmetic, Some(bits)) if !self.profile.was_general(inst.id) => self.note_generality(inst, bits),
            (_, Some(bits)) if inst.op == Op::ExtInst => self.note_saturation(inst, bits),
            _ => Ok(()),
        }
    }

    fn reads_nan(&self, inst: Inst) -> Result<bool> {
        let (values, [operand]) = (self.values(), inst.args()?);
        let Ok(scalar @ Scalar::Float(_)) = values.scalar(operand) else { return Ok(false) };
        let mut numbers = values.get(operand)?.iter().filter_map(|cell| Lane { scalar, bits: cell.bits()? }.float());
        Ok(numbers.any(f64::is_nan))
    }

    #[inline]
    fn note_comparison(&mut self, inst: Inst, outcome: bool) -> Result {
        let (values, Ok([a, b])) = (self.values(), inst.args()) else { return Ok(()) };
        let (scalar, operands) = (values.scalar(a)?, [values.cell(a)?, values.cell(b)?]);
        if scalar != Scalar::Bool {
            self.profile.decide(inst.id, outcome, scalar, operands);
        }
        if self.dispatch.is_alone && matches!(scalar, Scalar::Int { .. }) {
            self.tie_to_bound(a, operands[1])?;
        }
        Ok(())
    }

    /// Which values a loop's counter takes depends on its bound, so that is the input to move for one more trip.
    fn tie_to_bound(&mut self, counter: Id, bound: Cell) -> Result {
        if self.module.op(counter) == Op::Phi {
            let (range, provenance) =
                (self.values().range(counter)?, Provenance { input: bound.provenance().input, ..Provenance::NONE });
            self.cells[range].iter_mut().for_each(|cell| *cell = cell.depending_on(provenance));
        }
        Ok(())
    }

    /// A wrong operand or operation does not show where another operand is zero or neutral, or the result overflows.
    fn note_generality(&mut self, inst: Inst, bits: u64) -> Result {
        let values = self.values();
        let Ok(scalar) = values.scalar(inst.id) else { return Ok(()) };
        let mut operands = inst.operands.ids().filter_map(|id| values.cell(id).ok());
        let is_zero = |cell: &Cell| cell.bits().is_none_or(|its| its == 0);
        let neutral = operands.clone().any(|cell| cell.bits() == Some(bits));
        let is_integer = matches!(scalar, Scalar::Int { .. });
        match operands.clone().find(is_zero).or_else(|| operands.find(|cell| neutral && cell.bits() != Some(bits))) {
            Some(cell)
                if let (Ok(lane), Some(input), true) = (cell.lane(scalar), cell.provenance().input, is_integer) =>
            {
                self.profile.note_degenerate(inst.id, lane, input);
            }
            None if (Lane { scalar, bits }).float().is_none_or(f64::is_normal) => self.profile.note_general(inst.id),
            _ => {}
        }
        Ok(())
    }

    /// A minimum, a maximum or a clamp decides whether its first operand gets through.
    fn note_saturation(&mut self, inst: Inst, bits: u64) -> Result {
        use Glsl::*;
        if !matches!(
            self.module.glsl_op(inst.id),
            Some(FMin | FMax | FClamp | NMin | NMax | NClamp | UMin | UMax | UClamp | SMin | SMax | SClamp)
        ) {
            return Ok(());
        }
        let (values, [x, bound]) =
            (self.values(), Inst { operands: self.module.rest::<ExtInst>(inst.id), ..inst }.args()?);
        let (scalar, x, bound) = (values.scalar(x)?, values.cell(x)?, values.cell(bound)?);
        let gets_through = x.bits() == Some(bits);
        let bound = if gets_through || bound.bits() == Some(bits) { bound } else { Cell::of(bits) };
        self.profile.decide(inst.id, gets_through, scalar, [x, bound]);
        Ok(())
    }
}
