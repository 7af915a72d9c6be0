//! One invocation without the rest of its workgroup, which is a cheap way to find out where inputs lead.
//!
//! What it would get from the others is drawn, and what it would give them is noted. No device runs a shader so, and
//! such a run shows nothing by itself.

use super::cell::{Cell, Pointer, Space};
use super::inputs::Key;
use super::machine::Machine;
use super::record::canonical;
use super::resource::Resource;
use super::stop::Result;
use super::types::Leaf;
use super::values::Inst;
use crate::eval::Indefinite;
use crate::spec::StorageClass;

impl Machine<'_> {
    /// Gives values to those `cells`, just read through `pointer`, that another invocation would have written.
    pub fn receive(&self, pointer: Pointer, cells: &mut [Cell]) -> Result {
        let Some(inputs) = self.inputs else { return Ok(()) };
        self.for_each_shared(pointer, cells, |place, leaf, cell| {
            if cell.number() == Err(Indefinite::Undefined) {
                *cell = Cell::of(inputs.value(None, place, leaf));
            }
        })
    }

    /// Notes `cells`, if others can read them once they are written through `pointer`.
    pub fn send(&mut self, pointer: Pointer, cells: &mut [Cell]) -> Result {
        let mut sent = std::mem::take(&mut self.trace.sent);
        self.for_each_shared(pointer, cells, |place, leaf, cell| sent.extend(message(place, leaf, *cell)))?;
        self.trace.sent = sent;
        Ok(())
    }

    /// Notes the operands of an instruction that a subgroup executes together.
    pub fn send_operands(&mut self, inst: Inst) -> Result {
        let (mut sent, place) = (std::mem::take(&mut self.trace.sent), Key::of(inst.op.word()));
        self.for_each_operand(inst, |leaf, cell| sent.extend(message(place, leaf, cell)))?;
        self.trace.sent = sent;
        Ok(())
    }

    /// Visits `cells` with a name for the place of each, if `pointer` points into workgroup memory.
    fn for_each_shared(
        &self,
        pointer: Pointer,
        cells: &mut [Cell],
        mut visit: impl FnMut(Key, Leaf, &mut Cell),
    ) -> Result {
        // The length of a variable names it well enough, and is the same in both modules.
        let (variable, start) = if pointer.space == Space::CELLS {
            match self.program.shared_variable_at(pointer.offset) {
                Some((StorageClass::Workgroup, range)) => (range.end - range.start, pointer.offset - range.start),
                _ => return Ok(()),
            }
        } else if !pointer.space.is_lost() && self.resource(pointer) == Resource::Workgroup {
            (0, pointer.offset)
        } else {
            return Ok(());
        };
        let mut cells = (0..).zip(cells);
        self.program.types.for_each_leaf(pointer.layout, |at| {
            if let Some((index, cell)) = cells.next() {
                let offset = if pointer.space == Space::CELLS { index } else { at.byte };
                visit(Key::of((variable, start.wrapping_add(offset))), at.leaf, cell);
            }
            Ok(())
        })
    }
}

fn message(place: Key, leaf: Leaf, cell: Cell) -> Option<u64> {
    canonical(leaf, cell).bits().map(|bits| place.and(bits).bits())
}
