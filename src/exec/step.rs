//! Running one invocation, an instruction at a time.

use super::arithmetic::Arithmetic;
use super::cell::{Cell, Space};
use super::code::is_subgroup_op;
use super::compute::Computed;
use super::cooperative::product_work;
use super::cycles::CycleFinder;
use super::invocation::State;
use super::machine::Machine;
use super::profile::Hazard;
use super::shortcut::Shortcut;
use super::stop::Result;
use super::values::Inst;
use crate::eval::Operation;
use crate::ir::views::ControlBarrier;
use crate::listing::Operands;
use crate::spec::{Glsl, Op, OpClass, Scope};

impl<'m> Machine<'m> {
    /// Runs the current invocation until it ends or has to wait.
    pub fn resume(&mut self) -> Result {
        let mut cycles = CycleFinder::default();
        while self.current.state == State::Running {
            let position = self.current.position;
            self.current.position.next += 1;
            let next = position.block.body.get(position.next).copied();
            let inst = Inst::new(self.module, next.unwrap_or(position.block.terminator));
            self.profile.has_passed_unknown = false;
            let outcome = match next {
                Some(_) => self.execute(inst),
                None => cycles.visit(self).and_then(|()| self.terminate(inst)),
            };
            outcome.map_err(|stop| stop.at(inst.id))?;
            self.profile.reach(inst.id);
        }
        Ok(())
    }

    fn terminate(&mut self, inst: Inst<'m>) -> Result {
        self.charge(inst.operands.len())?;
        if inst.op.is_branch() || inst.op.is_return() || inst.op == Op::Unreachable {
            return self.leave_block(inst);
        }
        self.current.state = State::Done;
        self.unmodelled(inst)
    }

    fn execute(&mut self, inst: Inst<'m>) -> Result {
        self.charge(self.program.slots[inst.id].len as usize + inst.operands.len())?;
        if let Some(shortcut) = self.program.code.shortcuts[inst.id]
            && self.take_shortcut(inst, shortcut)?
        {
            return Ok(());
        }
        match inst.op {
            Op::Load => self.load(inst),
            Op::Store => self.store(inst),
            Op::CopyMemory => self.copy_memory(inst),
            Op::Variable | Op::UntypedVariableKHR => self.start_local(inst),
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                self.access_chain(inst)
            }
            Op::UntypedAccessChainKHR | Op::UntypedInBoundsAccessChainKHR => self.access_chain(inst),
            Op::UntypedPtrAccessChainKHR | Op::UntypedInBoundsPtrAccessChainKHR => self.access_chain(inst),
            Op::ArrayLength | Op::UntypedArrayLengthKHR => self.array_length(inst),
            Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => self.compare_pointers(inst),
            Op::ImageTexelPointer | Op::UntypedImageTexelPointerEXT | Op::BufferPointerEXT => self.invent_pointer(inst),
            Op::CooperativeMatrixLoadKHR => self.load_matrix(inst),
            Op::CooperativeMatrixStoreKHR => self.store_matrix(inst),
            Op::CooperativeMatrixLoadTensorNV | Op::CooperativeMatrixReduceNV | Op::CooperativeMatrixPerElementOpNV => {
                self.call_for_elements(inst)
            }
            Op::FunctionCall => self.call(inst),
            Op::ControlBarrier => self.barrier(inst),
            Op::MemoryBarrier => self.record(inst, &[]),
            _ if self.program.code.is_inert(inst.id) => Ok(()),
            Op::ExtInst => match self.module.glsl_op(inst.id) {
                Some(function @ (Glsl::Modf | Glsl::Frexp)) => self.split_through_pointer(inst, function),
                _ => self.compute(inst),
            },
            op if op.class() == OpClass::Atomic => self.atomic(inst),
            op if self.program.code.has_subgroups
                && (is_subgroup_op(op) || product_work(&self.values(), inst).is_some()) =>
            {
                self.current.state = State::Meeting(inst.id);
                if self.dispatch.is_alone { self.send_operands(inst) } else { Ok(()) }
            }
            _ => self.compute(inst),
        }
    }

    /// Says whether that was all there is to do.
    #[inline]
    fn take_shortcut(&mut self, inst: Inst, shortcut: Shortcut) -> Result<bool> {
        let values = self.values();
        let plain_cell = |pointer| match values.cell(pointer) {
            Ok(Cell::Pointer { space: Space::CELLS, qualifiers, offset, .. }) if qualifiers.is_empty() => {
                usize::try_from(offset).ok().filter(|&at| at < values.cells.len())
            }
            _ => None,
        };
        match shortcut {
            Shortcut::Load { pointer } => {
                let Some(at) = plain_cell(pointer) else { return Ok(false) };
                self.set(inst.id, &[self.cells[at]])?;
            }
            Shortcut::Store { pointer, value } => {
                let (Some(at), Cell::Bits { bits, provenance, .. }) = (plain_cell(pointer), values.cell(value)?) else {
                    return Ok(false);
                };
                self.cells[at] = Cell::Bits { bits, store: Some(inst.id), provenance };
            }
            Shortcut::Binary { operands: [(first, a), (second, b)], result } => {
                let mut arithmetic = Arithmetic::new(&values, inst.id, Operation::Core(inst.op), first, result);
                let operands = [(first, values.cell(a)?), (second, values.cell(b)?)];
                let Ok(cell) = arithmetic.lane(result, &operands) else { return Ok(false) };
                self.give_result(inst, &mut [cell], arithmetic.hazard)?;
            }
        }
        Ok(true)
    }

    #[inline]
    fn compute(&mut self, inst: Inst<'m>) -> Result {
        if self.module.result_type(inst.id).is_none() {
            return self.unmodelled(inst);
        }
        self.values().range(inst.id)?;
        let computed = self.with_scratch(|machine, out| {
            let computed = machine.values().compute(inst, out)?;
            if let Computed::Value(hazard) = computed {
                machine.give_result(inst, out, hazard)?;
            }
            Ok(computed)
        })?;
        if computed == Computed::NotModelled { self.unmodelled(inst) } else { Ok(()) }
    }

    #[inline]
    fn give_result(&mut self, inst: Inst, result: &mut [Cell], hazard: Hazard) -> Result {
        if hazard != Hazard::None {
            // The last operand is the divisor, or the only one.
            let last = inst.operands.ids().next_back().and_then(|id| self.values().cell(id).ok());
            self.profile.culprit = last.and_then(|cell| cell.provenance().input);
            self.risk(inst.id, hazard)?;
        }
        if self.inputs.is_some() {
            self.study(inst, result)?;
        }
        self.set(inst.id, result)
    }

    fn barrier(&mut self, inst: Inst) -> Result {
        let ControlBarrier { execution, .. } = self.view(inst)?;
        self.record(inst, &[])?;
        let is_subgroup = self.values().cell(execution)?.bits() == Some(Scope::Subgroup.word().into());
        self.current.state = if is_subgroup { State::Meeting(inst.id) } else { State::AtBarrier };
        Ok(())
    }
}
