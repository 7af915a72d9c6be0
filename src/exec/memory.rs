//! Variables, loads and stores.

use std::ops::Range;

use super::arithmetic::{Arg, Arithmetic, NotModelled};
use super::cell::{Cell, Pointer, Space};
use super::inputs::Key;
use super::machine::{CELLS_PER_STEP, Machine};
use super::profile::Hazard;
use super::program::CELL_BUDGET;
use super::qualifiers::Qualifiers;
use super::record::canonical;
use super::stop::{Result, Stop};
use super::types::{Form, LayoutRef, Leaf};
use super::values::Inst;
use crate::base::Id;
use crate::eval::Operation;
use crate::ir::views::{CopyMemory, ExtInst, Load, Store};
use crate::spec::{Effects, Glsl, StorageClass};

impl Machine<'_> {
    pub fn start_local(&mut self, inst: Inst) -> Result {
        self.start_variable(inst.id, self.program.contents(inst.id), self.module.initializer(inst.id)).map(drop)
    }

    /// Points `variable` at its cells, gives those their first value, and says where they are.
    pub fn start_variable(&mut self, variable: Id, layout: LayoutRef, initializer: Option<Id>) -> Result<Range<usize>> {
        let offset = self.values().range(variable)?.end as u64;
        let pointer =
            Pointer { space: Space::CELLS, layout, qualifiers: self.program.code.modes[variable].qualifiers, offset };
        self.set(variable, &[pointer.into()])?;
        let range = self.cell_range(pointer)?;
        self.charge(range.len())?;
        match initializer {
            Some(value) => self.store_value(pointer, value, variable)?,
            None => self.cells[range.clone()].fill(Cell::undefined(variable)),
        }
        Ok(range)
    }

    /// The pointer `id`, for an access to a value like `value`. An untyped pointer takes that value's type.
    pub fn pointer_to(&self, id: Id, value: Id) -> Result<Pointer> {
        let (values, is_typed) = (self.values(), self.module.pointee(id).is_some());
        let (pointer, layout) = (values.pointer(id)?, values.slots[value].layout);
        let is_laid_out_matrix = || {
            values.shape(value).is_some_and(|shape| shape.columns > 1)
                && values.types[pointer.layout].cells == values.types[layout].cells
        };
        Ok(if is_typed || is_laid_out_matrix() { pointer } else { Pointer { layout, ..pointer } })
    }

    pub fn load(&mut self, inst: Inst) -> Result {
        let load: Load = self.view(inst)?;
        let pointer = self.pointer_to(load.pointer, inst.id)?;
        if self.program.types[pointer.layout].cells != self.values().range(inst.id)?.len() as u64 {
            return Err(Stop::malformed());
        }
        // Nothing sees an input being read. If it changes, the values tell whether it was read again.
        if self.module.storage_class(load.pointer) != Some(StorageClass::Input) {
            self.record_if_ordered(inst, &[pointer])?;
        }
        self.with_scratch(|machine, cells| {
            machine.read(pointer, inst.id, cells)?;
            machine.set(inst.id, cells)
        })
    }

    pub fn store(&mut self, inst: Inst) -> Result {
        let Store { pointer, value } = self.view(inst)?;
        let pointer = self.pointer_to(pointer, value)?;
        self.record_if_ordered(inst, &[pointer])?;
        self.store_value(pointer, value, inst.id)
    }

    pub fn store_value(&mut self, pointer: Pointer, value: Id, store: Id) -> Result {
        self.with_scratch(|machine, cells| {
            cells.extend_from_slice(machine.values().get(value)?);
            machine.write(pointer, cells, store)
        })
    }

    pub fn copy_memory(&mut self, inst: Inst) -> Result {
        let copy: CopyMemory = self.view(inst)?;
        let (mut target, mut source) = (self.values().pointer(copy.target)?, self.values().pointer(copy.source)?);
        match (self.module.pointee(copy.target), self.module.pointee(copy.source)) {
            (None, _) => target.layout = source.layout,
            (_, None) => source.layout = target.layout,
            _ => {}
        }
        self.record_if_ordered(inst, &[target, source])?;
        self.with_scratch(|machine, cells| {
            machine.read(source, inst.id, cells)?;
            machine.write(target, cells, inst.id)
        })
    }

    /// Those of the pointer and of all that lies behind it.
    fn qualifiers(&self, pointer: Pointer) -> Qualifiers {
        pointer.qualifiers | self.program.types[pointer.layout].qualifiers
    }

    /// An access that must happen as written counts by its place among the effects.
    fn record_if_ordered(&mut self, inst: Inst, pointers: &[Pointer]) -> Result {
        // What is said of an image is said of its texels, and not of its handle.
        let is_handle = |pointer: Pointer| matches!(self.program.types[pointer.layout].form, Form::Leaf(Leaf::Opaque));
        let is_marked = pointers.iter().any(|&it| self.qualifiers(it).contains(Qualifiers::ORDERED) && !is_handle(it));
        if is_marked || self.program.code.effects(inst.id).intersects(Effects::WORLD) {
            self.record(Inst { operands: &[], ..inst }, &[])?;
        }
        Ok(())
    }

    /// Appends what `pointer` points to.
    pub fn read(&mut self, pointer: Pointer, inst: Id, out: &mut Vec<Cell>) -> Result {
        let start = out.len();
        if pointer.space == Space::CELLS {
            out.extend_from_slice(&self.cells[self.cell_range(pointer)?]);
        } else {
            self.read_bytes(pointer, inst, out)?;
        }
        if self.dispatch.is_alone {
            self.receive(pointer, &mut out[start..])?;
        }
        if self.qualifiers(pointer).contains(Qualifiers::RELAXED) {
            self.program.relax(pointer.layout, pointer.qualifiers, &mut out[start..])?;
        }
        Ok(())
    }

    fn read_bytes(&mut self, pointer: Pointer, inst: Id, out: &mut Vec<Cell>) -> Result {
        let len = self.charge_bytes(pointer.layout)?;
        if pointer.space.is_lost() {
            // A simulation goes on, as a device with robust access would.
            let (hazard, cell) = match pointer.space {
                _ if self.inputs.is_none() => return Err(Stop::out_of_bounds()),
                Space::NOWHERE => (Hazard::Certain, Cell::poison(inst)),
                _ => (Hazard::Possible, Cell::undefined(inst)),
            };
            self.risk(inst, hazard)?;
            out.resize(out.len() + len, cell);
            return Ok(());
        }
        let resource = self.resource(pointer);
        self.program.types.for_each_leaf(pointer.layout, |at| {
            let offset = pointer.offset.wrapping_add(at.byte);
            out.push(match at.leaf {
                Leaf::Opaque => Cell::handle(Key::of((resource, offset)).bits(), pointer.qualifiers),
                leaf => self.buffers.read(resource, offset, leaf)?,
            });
            Ok(())
        })
    }

    pub fn write(&mut self, pointer: Pointer, cells: &mut [Cell], inst: Id) -> Result {
        if pointer.space.is_lost() {
            return Err(Stop::out_of_bounds());
        } else if self.program.types[pointer.layout].cells != cells.len() as u64 {
            return Err(Stop::malformed());
        }
        if self.qualifiers(pointer).contains(Qualifiers::RELAXED) {
            self.program.relax(pointer.layout, pointer.qualifiers, cells)?;
        }
        if self.dispatch.is_alone {
            self.send(pointer, cells)?;
        }
        self.profile.has_passed_unknown |= cells.iter().any(|cell| cell.is_unknown(self.module));
        if pointer.space != Space::CELLS {
            return self.write_bytes(pointer, cells, inst);
        }
        let range = self.cell_range(pointer)?;
        for (target, &cell) in self.cells[range].iter_mut().zip(&*cells) {
            *target = cell;
            if let Cell::Bits { store, .. } = target {
                *store = Some(inst);
            }
        }
        self.steps += cells.len() as u64 / CELLS_PER_STEP;
        Ok(())
    }

    fn write_bytes(&mut self, pointer: Pointer, cells: &[Cell], inst: Id) -> Result {
        self.charge_bytes(pointer.layout)?;
        let (resource, mut cells) = (self.resource(pointer), cells.iter());
        self.program.types.for_each_leaf(pointer.layout, |at| {
            let cell = *cells.next().ok_or_else(Stop::malformed)?;
            let cell = if self.inputs.is_some() { canonical(at.leaf, cell) } else { cell };
            self.buffers.write(resource, pointer.offset.wrapping_add(at.byte), at.leaf, cell, inst)
        })
    }

    /// Counts a step for each scalar in `layout`, and says how many there are.
    fn charge_bytes(&mut self, layout: LayoutRef) -> Result<usize> {
        let len = self.program.types[layout].cells;
        if len > CELL_BUDGET {
            return Err(Stop::out_of_memory());
        }
        self.steps += len;
        self.charge(0).map(|()| len as usize)
    }

    /// GLSL's `Modf` and `Frexp`, which store their second result.
    pub fn split_through_pointer(&mut self, inst: Inst, function: Glsl) -> Result {
        let [x, target] = Inst { operands: self.module.rest::<ExtInst>(inst.id), ..inst }.args()?;
        let values = self.values();
        let pointer = values.pointer(target)?;
        let stored = self.module.pointee(target).and_then(|ty| values.types[values.types.of(ty)].shape);
        let (Some(shape), Some(stored)) = (values.shape(x), stored) else { return Err(Stop::malformed()) };
        let mut cells = Vec::new();
        Arithmetic::new(&values, inst.id, Operation::Glsl(function), shape.scalar, shape.scalar)
            .apply_pair([shape, stored], &[Arg { shape, cells: values.get(x)? }], &mut cells)
            .map_err(|NotModelled| Stop::malformed())?;
        let mut second = cells.split_off(cells.len() / 2);
        self.set(inst.id, &cells)?;
        self.write(pointer, &mut second, inst.id)
    }
}
