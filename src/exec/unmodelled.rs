//! Instructions that the interpreter has no model of: textures, derivatives, rays and the like.
//!
//! In a simulation, one without effects is an input that its operands name. One with effects goes into the trace, where
//! its operands are compared, and what it gives back depends only on how many such came before it.

use super::cell::{Cell, Pointer, Space};
use super::inputs::{Inputs, Key};
use super::machine::Machine;
use super::ports::Tag;
use super::program::Variable;
use super::provenance::{Accuracy, Provenance};
use super::stop::{Result, Stop};
use super::types::LayoutRef;
use super::values::Inst;
use crate::base::Id;
use crate::listing::Operands;
use crate::spec::{Changes, Effects, Op, OpClass, StorageClass};

/// What fills the cells of a result.
#[derive(Clone, Copy)]
pub enum Invention {
    /// The inputs under this key, from operands of this accuracy.
    Drawn(Key, Accuracy),
    /// This indefinite cell.
    Filled(Cell),
}

impl Invention {
    pub fn exact(key: Key) -> Self {
        Self::Drawn(key, Accuracy::empty())
    }
}

impl<'m> Machine<'m> {
    pub fn unmodelled(&mut self, inst: Inst) -> Result {
        self.inputs_for(inst.id)?;
        let effects = self.program.code.effects(inst.id);
        if effects.intersects(Effects::WRITES) || self.reads_ordered_texels(inst, effects)? {
            self.current.epoch += 1;
            return self.perform(inst, effects);
        }
        let key = if effects.contains(Effects::READS_WORLD) { self.moment() } else { Key::default() };
        let invention = self.function_of_operands(inst, key)?;
        self.invent_result(inst.id, invention)
    }

    fn reads_ordered_texels(&self, inst: Inst, effects: Effects) -> Result<bool> {
        if inst.op.class() != OpClass::Image || !effects.contains(Effects::READS_WORLD) {
            return Ok(false);
        }
        let [image] = inst.args()?;
        Ok(self.values().cell(image)?.has_ordered_texels())
    }

    fn inputs_for(&self, inst: Id) -> Result<&'m dyn Inputs> {
        self.inputs.ok_or_else(|| {
            let name = self.module.glsl_op(inst).map_or(self.module.op(inst).name().to_owned(), |op| format!("{op:?}"));
            Stop::unable(format!("the interpreter has no model of this {name}"))
        })
    }

    /// Names the state of the outside world, as this invocation sees it now.
    fn moment(&self) -> Key {
        Key::of((self.current.number, self.current.epoch))
    }

    /// What depends only on `key`, the opcode and the values of the operands.
    fn function_of_operands(&mut self, inst: Inst, key: Key) -> Result<Invention> {
        let (mut key, mut accuracy) = (key.and(inst.op.word()), Accuracy::empty());
        let (mut indefinite, mut count) = (None, 0);
        self.for_each_operand(inst, |_, cell| {
            match cell.bits() {
                Some(bits) => key = key.and(bits),
                None => indefinite = Cell::least_defined(indefinite.into_iter().chain([cell])),
            }
            accuracy |= cell.provenance().accuracy;
            count += 1;
        })?;
        self.charge(count)?;
        Ok(indefinite.map_or(Invention::Drawn(key, accuracy), Invention::Filled))
    }

    /// A pointer to a texel or into a heap of descriptors: an address that depends only on the operands.
    pub fn invent_pointer(&mut self, inst: Inst) -> Result {
        self.inputs_for(inst.id)?;
        let layout = self.module.pointee(inst.id).map_or(self.program.types.empty, |ty| self.program.types.of(ty));
        let cell = match self.function_of_operands(inst, Key::default())? {
            Invention::Drawn(key, _) => Pointer::new(Space::TEXELS, layout, key.bits() << 24).into(),
            Invention::Filled(indefinite) => indefinite,
        };
        self.set(inst.id, &[cell])
    }

    fn perform(&mut self, inst: Inst, effects: Effects) -> Result {
        let key = self.moment();
        let discards = matches!(inst.op, Op::Kill | Op::TerminateInvocation | Op::DemoteToHelperInvocation);
        self.current.is_discarded |= discards;
        let handed_over = self.handed_over(inst)?;
        self.record(inst, &handed_over)?;
        for variable in handed_over {
            let pointer = self.values().pointer(variable.id)?;
            match variable.class {
                StorageClass::HitAttributeKHR => {}
                StorageClass::Output => {
                    self.overwrite(pointer, inst.id, Invention::Filled(Cell::undefined(inst.id)))?
                }
                _ => self.overwrite(pointer, inst.id, Invention::exact(key))?,
            }
        }
        if effects.contains(Effects::WRITES_OPERAND) {
            for (index, id) in inst.operands.ids().enumerate() {
                if self.module.storage_class(id).is_some()
                    && let pointer @ Pointer { space: Space::CELLS, .. } = self.values().pointer(id)?
                {
                    self.overwrite(pointer, inst.id, Invention::exact(key.and(index)))?;
                }
            }
        }
        self.renew_built_ins(inst, effects)?;
        self.invent_result(inst.id, Invention::exact(key))
    }

    /// Gives new values to the built-ins that `inst` changes.
    fn renew_built_ins(&mut self, inst: Inst, effects: Effects) -> Result {
        let is_cause = |changes| match changes {
            Changes::Never => false,
            Changes::OnRepack => effects.contains(Effects::REPACKS),
            Changes::OnReport => inst.op == Op::ReportIntersectionKHR,
            Changes::OnDemote => inst.op == Op::DemoteToHelperInvocation,
        };
        if ![Changes::OnRepack, Changes::OnReport, Changes::OnDemote].into_iter().any(is_cause) {
            return Ok(());
        }
        let (inputs, key) = (self.inputs_for(inst.id)?, self.moment());
        for variable in self.program.variables.iter().filter(|variable| variable.class == StorageClass::Input) {
            self.charge(variable.ports.len())?;
            for (at, &(port, leaf)) in self.cell_range(self.values().pointer(variable.id)?)?.zip(&variable.ports) {
                match port.built_in().map(|built_in| built_in.row().changes).filter(|&changes| is_cause(changes)) {
                    Some(Changes::OnDemote) => self.cells[at] = Cell::of(1),
                    Some(_) => self.cells[at] = inputs.cell(key.and(port), leaf),
                    None => {}
                }
            }
        }
        Ok(())
    }

    /// The variables that `inst` passes on without having a pointer to them.
    fn handed_over(&mut self, inst: Inst) -> Result<Vec<&'m Variable>> {
        let class = match (inst.op, inst.op.names_by_location()) {
            (_, Some(class)) => class,
            (Op::EmitVertex | Op::EmitStreamVertex, _) => StorageClass::Output,
            (Op::ReportIntersectionKHR, _) => StorageClass::HitAttributeKHR,
            _ => return Ok(Vec::new()),
        };
        self.charge(self.program.variables.len())?;
        let of_class = self.program.variables.iter().filter(|it| it.class == class && !it.ports.is_empty());
        if inst.op.names_by_location().is_none() {
            return Ok(of_class.collect());
        }
        let wanted = self.values().cell(inst.operands.ids().next_back().ok_or_else(Stop::malformed)?)?.bits();
        let is_there = |variable: &&Variable| match variable.ports[0].0.tag {
            Tag::Location { location, .. } => wanted == Some(location.into()),
            Tag::BuiltIn(_) | Tag::None => false,
        };
        let named: Vec<_> = of_class.filter(is_there).collect();
        if named.is_empty() { Err(Stop::fault("no variable has the location that this names")) } else { Ok(named) }
    }

    fn overwrite(&mut self, pointer: Pointer, inst: Id, invention: Invention) -> Result {
        self.cell_range(pointer)?;
        self.with_scratch(|machine, cells| {
            machine.invent(pointer.layout, inst, invention, cells)?;
            machine.write(pointer, cells, inst)
        })
    }

    pub fn invent_result(&mut self, id: Id, invention: Invention) -> Result {
        if self.module.result_type(id).is_none() {
            return Ok(());
        }
        self.values().range(id)?;
        self.with_scratch(|machine, cells| {
            machine.invent(machine.program.slots[id].layout, id, invention, cells)?;
            machine.set(id, cells)
        })
    }

    fn invent(&self, layout: LayoutRef, inst: Id, invention: Invention, out: &mut Vec<Cell>) -> Result {
        let inputs = self.inputs_for(inst)?;
        self.program.types.for_each_leaf(layout, |at| {
            out.push(match invention {
                Invention::Drawn(key, accuracy) => {
                    inputs.cell(key.and(out.len()), at.leaf).depending_on(Provenance::NONE.with(accuracy))
                }
                Invention::Filled(cell) => cell,
            });
            Ok(())
        })
    }
}
