//! Atomic instructions. Invocations take turns, so each is a plain read and write.

use super::cell::Cell;
use super::invocation::State;
use super::machine::Machine;
use super::stop::{Result, Stop};
use super::values::Inst;
use crate::base::Id;
use crate::eval::Operation;
use crate::ir::views::{AtomicCompareExchange, AtomicUpdate};
use crate::spec::{Glsl, Op};

/// After so many atomics an invocation lets the others run, in case it is waiting for one. Optimization keeps every
/// atomic, so it cannot move these points as it would move those of a count of steps.
const ATOMICS_PER_TURN: u64 = 64;

impl<'m> Machine<'m> {
    pub fn atomic(&mut self, inst: Inst<'m>) -> Result {
        if matches!(inst.op, Op::AtomicFlagTestAndSet | Op::AtomicFlagClear) {
            return self.unmodelled(inst);
        }
        // Where it acts shows in the memory.
        let ([pointer], others) = inst.split()?;
        self.record(Inst { operands: others, ..inst }, &[])?;
        self.current.atomics += 1;
        if self.current.atomics.is_multiple_of(ATOMICS_PER_TURN) {
            self.current.state = State::Yielded;
        }
        if inst.op == Op::AtomicStore {
            let AtomicUpdate { value, .. } = self.view(inst)?;
            return self.store_value(self.pointer_to(pointer, value)?, value, inst.id);
        }
        let pointer = self.pointer_to(pointer, inst.id)?;
        self.with_scratch(|machine, cells| {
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

    fn updated(&self, inst: Inst, lane: usize, old: Cell) -> Result<Cell> {
        use Operation::{Core, Glsl as Ext};
        let values = self.values();
        let lane_of = |id: Id| values.get(id)?.get(lane).copied().ok_or_else(Stop::malformed);
        let scalar = values.scalar(inst.id)?;
        let with = |operation, operand| values.combine(inst, operation, scalar, old, operand);
        let operation = match inst.op {
            Op::AtomicExchange => return lane_of(self.view::<AtomicUpdate>(inst)?.value),
            Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => {
                let AtomicCompareExchange { value, comparator, .. } = self.view(inst)?;
                let is_equal = with(Core(Op::IEqual), lane_of(comparator)?)?;
                return match is_equal.bits() {
                    None => Ok(is_equal),
                    Some(0) => Ok(old),
                    Some(_) => lane_of(value),
                };
            }
            Op::AtomicIIncrement => return with(Core(Op::IAdd), Cell::of(1)),
            Op::AtomicIDecrement => return with(Core(Op::ISub), Cell::of(1)),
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
        with(operation, lane_of(self.view::<AtomicUpdate>(inst)?.value)?)
    }
}
