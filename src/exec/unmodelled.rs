//! Instructions that the interpreter has no model of: textures, derivatives, rays and the like.
//!
//! In a test, one without effects is a seeded function of its operands. One with effects goes into the trace, where its
//! operands are compared, and what it gives back depends only on how many such came before it.

use super::cell::{Cell, Pointer, Space};
use super::interface::Tag;
use super::machine::Machine;
use super::program::Variable;
use super::seed::Seed;
use super::stop::{Flow, Stop};
use super::types::View;
use super::values::Inst;
use crate::base::Id;
use crate::listing::Operands;
use crate::spec::{Effects, Op, StorageClass};

impl<'m> Machine<'m> {
    pub fn unmodelled(&mut self, inst: Inst) -> Flow {
        let (seed, effects) = (self.test_seed(inst)?, self.program.code.accesses.effects(self.module, inst.id));
        if effects.intersects(Effects::WRITES) {
            self.current.epoch += 1;
            return self.perform(inst, effects, seed.of((self.current.number, self.current.epoch)));
        }
        let moment = effects.intersects(Effects::READS_WORLD).then_some((self.current.number, self.current.epoch));
        let seed = self.operand_seed(inst)?.map(|seed| seed.of(moment));
        self.invent_result(inst.id, seed)
    }

    fn test_seed(&self, inst: Inst) -> Flow<Seed> {
        self.seed.ok_or_else(|| {
            let name = self.module.glsl_op(inst.id).map_or_else(|| inst.op.name().to_owned(), |op| format!("{op:?}"));
            Stop::unable(format!("the interpreter has no model of this {name}"))
        })
    }

    /// A seed that depends on the opcode and the values of the operands, unless one is undefined.
    pub fn operand_seed(&mut self, inst: Inst) -> Flow<Option<Seed>> {
        let (mut seed, mut count) = (Some(self.test_seed(inst)?.of(inst.op.word())), 0);
        self.for_each_operand(inst, |_, bits| {
            (seed, count) = (seed.zip(bits).map(|(seed, bits)| seed.of(bits)), count + 1)
        })?;
        self.charge(count)?;
        Ok(seed)
    }

    fn perform(&mut self, inst: Inst, effects: Effects, seed: Seed) -> Flow {
        let discards = matches!(inst.op, Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation);
        self.current.is_discarded |= discards;
        let handed_over = self.handed_over(inst)?;
        self.record_with(inst, &handed_over)?;
        for variable in handed_over {
            let pointer = self.values().pointer(variable.id)?;
            match variable.class {
                StorageClass::HitAttributeKHR => {}
                StorageClass::Output => self.overwrite(pointer, inst.id, None)?,
                _ => self.overwrite(pointer, inst.id, Some(seed))?,
            }
        }
        if effects.intersects(Effects::WRITES_OPERAND) {
            for (index, id) in
                inst.operands.ids().enumerate().filter(|&(_, id)| self.module.storage_class(id).is_some())
            {
                let pointer = self.values().pointer(id)?;
                if pointer.space == Space::CELLS {
                    self.overwrite(pointer, inst.id, Some(seed.of(index)))?;
                }
            }
        }
        self.invent_result(inst.id, Some(seed))
    }

    /// The variables that `inst` passes on without having a pointer to them.
    fn handed_over(&mut self, inst: Inst) -> Flow<Vec<&'m Variable>> {
        let last_operand = || self.values().cell(inst.arg(inst.operands.len().wrapping_sub(1))?).map(Cell::bits);
        let (class, location) = match inst.op {
            Op::EmitVertex | Op::EmitStreamVertex => (StorageClass::Output, None),
            Op::ReportIntersectionKHR => (StorageClass::HitAttributeKHR, None),
            Op::TraceNV | Op::TraceMotionNV => (StorageClass::RayPayloadKHR, last_operand()?),
            Op::ExecuteCallableNV => (StorageClass::CallableDataKHR, last_operand()?),
            _ => return Ok(Vec::new()),
        };
        let is_there = |variable: &Variable| match variable.interface.as_ref().and_then(|interface| interface.0.first())
        {
            Some((port, _)) => location.is_none_or(
                |wanted| matches!(port.tag, Tag::Location { location, .. } if wanted == u64::from(location)),
            ),
            None => false,
        };
        self.charge(self.program.variables.len())?;
        Ok(self.program.variables.iter().filter(|variable| variable.class == class && is_there(variable)).collect())
    }

    fn overwrite(&mut self, pointer: Pointer, inst: Id, seed: Option<Seed>) -> Flow {
        self.cell_range(pointer)?;
        self.with_scratch(|machine, cells| {
            machine.invent(pointer.view, inst, seed, cells)?;
            machine.write(pointer, cells, inst)
        })
    }

    /// Gives `id` the value that `seed` stands for. Without a seed it is undefined.
    pub fn invent_result(&mut self, id: Id, seed: Option<Seed>) -> Flow {
        if self.module.result_type(id).is_none() {
            return Ok(());
        }
        self.values().range(id)?;
        self.with_scratch(|machine, cells| {
            machine.invent(machine.values().view(id), id, seed, cells)?;
            machine.set(id, cells)
        })
    }

    fn invent(&self, view: View, inst: Id, seed: Option<Seed>, out: &mut Vec<Cell>) -> Flow {
        self.program.types.for_each_leaf(view, |leaf, _| {
            out.push(Cell::or_undefined(seed.map(|seed| seed.of(out.len()).draw(leaf)), inst));
            Ok(())
        })
    }
}
