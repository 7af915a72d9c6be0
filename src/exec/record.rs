//! Adding effects and outputs to the trace of a simulation.

use super::cell::{Cell, Space};
use super::inputs::Key;
use super::machine::Machine;
use super::program::Variable;
use super::stop::{Result, Stop};
use super::trace::{Event, Observed, Subject};
use super::types::{LayoutRef, Leaf};
use super::values::{Inst, Storage};
use crate::base::Id;
use crate::eval::{Indefinite, Scalar};
use crate::listing::{Operand, Operands};
use crate::spec::{ExecutionModel, ImageOperands, Op, OpClass, StorageClass};

/// The most values in a trace.
const VALUE_BUDGET: usize = 1 << 22;

/// `cell`, with all NaNs made one: nothing promises which NaN an operation gives.
#[inline]
pub fn canonical(leaf: Leaf, mut cell: Cell) -> Cell {
    if let (Leaf::Number(Scalar::Float(format)), Cell::Bits { bits, .. }) = (leaf, &mut cell)
        && format.decode(*bits).is_nan()
    {
        *bits = format.nan();
    }
    cell
}

fn observed(subject: Subject, leaf: Leaf, cell: Cell, source: Option<Id>) -> Observed {
    Observed { subject, value: cell.lane(leaf.scalar()), accuracy: cell.provenance().accuracy, source }
}

impl Machine<'_> {
    /// Adds `inst` with its operands, and the contents of the variables that it hands over.
    pub fn record(&mut self, inst: Inst, variables: &[&Variable]) -> Result {
        if self.inputs.is_none() {
            return Ok(());
        }
        let mut values = std::mem::take(&mut self.trace.values);
        let (start, mut has_unknown) = (values.len(), false);
        self.for_each_operand(inst, |leaf, cell| {
            has_unknown |= cell.is_unknown(self.module);
            values.push(observed(Subject::Operand((values.len() - start) as u32), leaf, cell, Some(inst.id)));
        })?;
        self.profile.has_passed_unknown |= has_unknown;
        for variable in variables {
            self.observe(variable, &mut values)?;
        }
        values[start..].sort_by_key(|value| value.subject);
        let event = Event { invocation: self.current.number, op: inst.op, inst: inst.id, values: start..values.len() };
        self.steps += event.values.len() as u64;
        self.trace.events.push(event);
        self.trace.values = values;
        if self.trace.values.len() + self.trace.events.len() > VALUE_BUDGET {
            return Err(Stop::out_of_memory());
        }
        Ok(())
    }

    /// Records what an invocation, or a workgroup, leaves for the next stage.
    pub fn record_outputs(&mut self, storage: Storage) -> Result {
        use StorageClass::*;
        if self.inputs.is_none() || self.current.is_discarded {
            return Ok(());
        }
        let is_result = |variable: &&Variable| match variable.class {
            // A geometry shader hands its outputs over when it emits a vertex, and only then.
            Output => self.program.entry.model != ExecutionModel::Geometry,
            class => matches!(class, IncomingRayPayloadKHR | IncomingCallableDataKHR),
        };
        let results: Vec<_> = self.variables_in(storage).filter(is_result).collect();
        let before = self.trace.values.len();
        self.record(Inst { id: self.program.entry.inst, op: Op::Return, operands: &[] }, &results)?;
        if self.trace.values.len() == before {
            self.trace.events.pop();
        }
        Ok(())
    }

    fn observe(&self, variable: &Variable, out: &mut Vec<Observed>) -> Result {
        // An initializer gives a value to the outputs of other entry points too.
        if variable.initializer.is_some() && !self.program.lists(variable.id) {
            return Ok(());
        }
        let cells = &self.cells[self.cell_range(self.values().pointer(variable.id)?)?];
        for (&cell, &(port, leaf)) in cells.iter().zip(&variable.ports) {
            let cell = canonical(leaf, cell);
            let (Cell::Bits { store: source, .. } | Cell::Indefinite { source, .. }) = cell else { continue };
            if cell.bits() != self.incoming(port, leaf).and_then(Cell::bits) || cell.number() == Err(Indefinite::Poison)
            {
                out.push(observed(Subject::Port(port), leaf, cell, source));
            }
        }
        Ok(())
    }

    /// Visits the scalars that make up the operands of `inst`, in a form that depends on no id and no slot.
    pub fn for_each_operand(&self, inst: Inst, mut visit: impl FnMut(Leaf, Cell)) -> Result {
        let (word, values) = (Leaf::Number(Scalar::INT), self.values());
        for &operand in inst.operands {
            match operand {
                Operand::Word(mask) if inst.op.class() == OpClass::Image => {
                    visit(word, Cell::of(plain_offset(mask).into()));
                }
                Operand::Word(literal) => visit(word, Cell::of(literal.into())),
                Operand::Id(id) if values.slots[id].storage == Storage::Absent => {
                    visit(Leaf::Opaque, Cell::of(self.fingerprint(id)));
                }
                Operand::Id(id) if self.module.storage_class(id).is_some() => {
                    let pointer = values.pointer(id)?;
                    if pointer.space == Space::CELLS {
                        self.for_each_cell(pointer.layout, &self.cells[self.cell_range(pointer)?], &mut visit)?;
                    } else if pointer.space.is_lost() {
                        visit(Leaf::Pointer, Cell::undefined(id));
                    } else {
                        visit(Leaf::Pointer, Cell::of(Key::of((self.resource(pointer), pointer.offset)).bits()));
                    }
                }
                Operand::Id(id) => self.for_each_cell(values.slots[id].layout, values.get(id)?, &mut visit)?,
            }
        }
        Ok(())
    }

    fn for_each_cell(&self, layout: LayoutRef, cells: &[Cell], visit: &mut impl FnMut(Leaf, Cell)) -> Result {
        let mut cells = cells.iter();
        self.program.types.for_each_leaf(layout, |at| {
            let cell = *cells.next().ok_or_else(Stop::malformed)?;
            // An object such as a ray query is made by being passed to an instruction.
            let is_new_object = at.leaf == Leaf::Opaque && cell.number() == Err(Indefinite::Undefined);
            visit(at.leaf, if is_new_object { Cell::ZERO } else { canonical(at.leaf, cell) });
            Ok(())
        })
    }

    /// Stands for an operand without a value, such as a string or an imported set.
    fn fingerprint(&self, id: Id) -> u64 {
        self.module.operands(id).words().take(64).fold(Key::of(self.module.op(id).word()), Key::and).bits()
    }
}

/// `ConstOffset` means what `Offset` does.
fn plain_offset(mask: u32) -> u32 {
    let constant = ImageOperands::CONST_OFFSET.0;
    if mask & constant == 0 { mask } else { mask & !constant | ImageOperands::OFFSET.0 }
}
