//! Atomic instructions. Invocations take turns, so each is a plain read and write.

use super::cell::Cell;
use super::compute::combine;
use super::machine::{Machine, State};
use super::stop::{Flow, Stop};
use super::values::Inst;
use crate::eval::Operation;
use crate::spec::{Glsl, Op};

/// After so many atomics an invocation lets the others run, in case it is waiting for one. Optimization keeps every
/// atomic, so it cannot move these points as it would move those of a count of steps.
const ATOMICS_PER_TURN: u64 = 64;

impl<'m> Machine<'m> {
    pub fn atomic(&mut self, inst: Inst<'m>) -> Flow {
        if matches!(inst.op, Op::AtomicFlagTestAndSet | Op::AtomicFlagClear) {
            return self.unmodelled(inst);
        }
        self.record(Inst { operands: inst.operands.get(1..).unwrap_or_default(), ..inst })?;
        self.current.atomics += 1;
        if self.current.atomics.is_multiple_of(ATOMICS_PER_TURN) {
            self.current.state = State::Yielded;
        }
        let value = if inst.op == Op::AtomicStore { inst.arg(3)? } else { inst.id };
        let pointer = self.pointer_to(inst.arg(0)?, value)?;
        self.with_scratch(|machine, cells| {
            if inst.op == Op::AtomicStore {
                cells.extend_from_slice(machine.values().get(value)?);
                return machine.write(pointer, cells, inst.id);
            }
            machine.read(pointer, inst.id, cells)?;
            machine.set(inst.id, cells)?;
            if inst.op == Op::AtomicLoad {
                return Ok(());
            }
            for (lane, cell) in cells.iter_mut().enumerate() {
                *cell = machine.updated(inst, lane, *cell)?;
            }
            machine.write(pointer, cells, inst.id)
        })
    }

    fn updated(&self, inst: Inst, lane: usize, old: Cell) -> Flow<Cell> {
        use Operation::{Core, Glsl as Ext};
        let values = self.values();
        let operand = |index| values.get(inst.arg(index)?)?.get(lane).copied().ok_or_else(Stop::malformed);
        let scalar = values.scalar(inst.id)?;
        let operation = match inst.op {
            Op::AtomicExchange => return operand(3),
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
                let is_equal = combine(inst, Core(Op::IEqual), scalar, old, operand(5)?)?;
                return is_equal
                    .bits()
                    .map_or(Ok(is_equal), |is_equal| if is_equal != 0 { operand(4) } else { Ok(old) });
            }
            Op::AtomicIIncrement => return combine(inst, Core(Op::IAdd), scalar, old, Cell::of(1)),
            Op::AtomicIDecrement => return combine(inst, Core(Op::ISub), scalar, old, Cell::of(1)),
            Op::AtomicIAdd => Core(Op::IAdd),
            Op::AtomicISub => Core(Op::ISub),
            Op::AtomicAnd => Core(Op::BitwiseAnd),
            Op::AtomicOr => Core(Op::BitwiseOr),
            Op::AtomicXor => Core(Op::BitwiseXor),
            Op::AtomicFAddEXT => Core(Op::FAdd),
            Op::AtomicSMin => Ext(Glsl::SMin),
            Op::AtomicUMin => Ext(Glsl::UMin),
            Op::AtomicSMax => Ext(Glsl::SMax),
            Op::AtomicUMax => Ext(Glsl::UMax),
            Op::AtomicFMinEXT => Ext(Glsl::NMin),
            Op::AtomicFMaxEXT => Ext(Glsl::NMax),
            op => return Err(Stop::unable(format!("the interpreter has no model of {}", op.name()))),
        };
        combine(inst, operation, scalar, old, operand(3)?)
    }
}
