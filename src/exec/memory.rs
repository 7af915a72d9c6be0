//! Variables and pointers.

use std::hash::Hasher;
use std::ops::Range;

use super::buffers::{Address, DESCRIPTOR_STRIDE, Resource};
use super::cell::{Cell, Pointer, Space};
use super::compute::{Arg, pair};
use super::machine::{CELLS_PER_STEP, Machine};
use super::program::CELL_BUDGET;
use super::seed::{Seed, Style};
use super::stop::{Flow, Stop};
use super::trace::canonical;
use super::types::{Form, Leaf, View};
use super::values::Inst;
use crate::base::Id;
use crate::eval::Operation;
use crate::listing::Operands;
use crate::meaning::layout::array_stride;
use crate::spec::{Glsl, MemoryAccess, Op};

impl Machine<'_> {
    pub fn start_local(&mut self, inst: Inst) -> Flow {
        let (contents, initializer) = self.program.contents(inst);
        self.start_variable(inst.id, contents, initializer).map(drop)
    }

    /// Points `variable` at its cells, gives those their first value, and says where they are.
    pub fn start_variable(&mut self, variable: Id, contents: View, initializer: Option<Id>) -> Flow<Range<usize>> {
        let start = self.values().range(variable)?.end;
        let pointer = Pointer { space: Space::CELLS, view: contents, offset: start as u64 };
        self.set(variable, &[pointer.into()])?;
        let range = self.cell_range(pointer)?;
        self.charge(range.len())?;
        match initializer {
            Some(value) => self.store_value(pointer, value, variable)?,
            None => self.cells[range.clone()].fill(Cell::Undefined(Some(variable))),
        }
        Ok(range)
    }

    pub fn cell_range(&self, pointer: Pointer) -> Flow<Range<usize>> {
        let end = pointer.offset.saturating_add(self.program.types[pointer.view].cells);
        if end <= self.cells.len() as u64 { Ok(pointer.offset as usize..end as usize) } else { Err(out_of_bounds()) }
    }

    /// The pointer `id`, for an access to a value like `value`. An untyped pointer takes that value's type.
    pub fn pointer_to(&self, id: Id, value: Id) -> Flow<Pointer> {
        let (values, is_typed) = (self.values(), self.module.pointee(id).is_some());
        let pointer = values.pointer(id)?;
        let is_laid_out_matrix = || {
            values.shape(value).is_some_and(|shape| shape.columns > 1)
                && values.types[pointer.view].cells == values.layout(value).cells
        };
        Ok(if is_typed || is_laid_out_matrix() { pointer } else { Pointer { view: values.view(value), ..pointer } })
    }

    pub fn load(&mut self, inst: Inst) -> Flow {
        self.record_if_volatile(inst)?;
        let pointer = self.pointer_to(inst.arg(0)?, inst.id)?;
        if self.program.types[pointer.view].cells != self.values().range(inst.id)?.len() as u64 {
            return Err(Stop::malformed());
        }
        self.with_scratch(|machine, cells| {
            machine.read(pointer, inst.id, cells)?;
            machine.set(inst.id, cells)
        })
    }

    pub fn store(&mut self, inst: Inst) -> Flow {
        self.record_if_volatile(inst)?;
        let value = inst.arg(1)?;
        self.store_value(self.pointer_to(inst.arg(0)?, value)?, value, inst.id)
    }

    fn store_value(&mut self, pointer: Pointer, value: Id, store: Id) -> Flow {
        self.with_scratch(|machine, cells| {
            cells.extend_from_slice(machine.values().get(value)?);
            machine.write(pointer, cells, store)
        })
    }

    pub fn copy_memory(&mut self, inst: Inst) -> Flow {
        self.record_if_volatile(inst)?;
        let (mut target, mut source) = (self.values().pointer(inst.arg(0)?)?, self.values().pointer(inst.arg(1)?)?);
        match (self.module.pointee(inst.arg(0)?), self.module.pointee(inst.arg(1)?)) {
            (None, _) => target.view = source.view,
            (_, None) => source.view = target.view,
            _ => {}
        }
        self.with_scratch(|machine, cells| {
            machine.read(source, inst.id, cells)?;
            machine.write(target, cells, inst.id)
        })
    }

    fn record_if_volatile(&mut self, inst: Inst) -> Flow {
        if inst.operands.words().next().is_some_and(|mask| MemoryAccess(mask).intersects(MemoryAccess::VOLATILE)) {
            self.record(Inst { operands: &[], ..inst })?;
        }
        Ok(())
    }

    /// Appends what `pointer` points to.
    pub fn read(&mut self, pointer: Pointer, inst: Id, out: &mut Vec<Cell>) -> Flow {
        if pointer.space == Space::CELLS {
            out.extend_from_slice(&self.cells[self.cell_range(pointer)?]);
            return Ok(());
        }
        let len = self.charge_bytes(pointer.view)?;
        if pointer.space == Space::NOWHERE {
            // A test goes on, as a device with robust access would. What depends on the value is not compared.
            out.resize(out.len() + len, Cell::Undefined(Some(inst)));
            return self.seed.map(drop).ok_or_else(out_of_bounds);
        }
        let resource = self.resource(pointer);
        self.program.types.for_each_leaf(pointer.view, |leaf, byte| {
            let offset = pointer.offset.wrapping_add(byte);
            out.push(match leaf {
                Leaf::Opaque => Cell::of(Seed::new(offset, Style::Tame).of(resource).draw(leaf)),
                _ => self.buffers.read(resource, offset, leaf)?,
            });
            Ok(())
        })
    }

    pub fn write(&mut self, pointer: Pointer, cells: &[Cell], store: Id) -> Flow {
        if pointer.space == Space::NOWHERE {
            return Err(out_of_bounds());
        } else if self.program.types[pointer.view].cells != cells.len() as u64 {
            return Err(Stop::malformed());
        } else if pointer.space == Space::CELLS {
            let range = self.cell_range(pointer)?;
            for (target, &cell) in self.cells[range].iter_mut().zip(cells) {
                *target =
                    if let Cell::Bits { bits, .. } = cell { Cell::Bits { bits, store: Some(store) } } else { cell };
            }
            self.steps += cells.len() as u64 / CELLS_PER_STEP;
            return Ok(());
        }
        self.charge_bytes(pointer.view)?;
        let (resource, mut cells) = (self.resource(pointer), cells.iter());
        self.program.types.for_each_leaf(pointer.view, |leaf, byte| {
            let bits = cells.next().and_then(|cell| cell.bits());
            let bits = if self.seed.is_some() { bits.map(|bits| canonical(leaf, bits)) } else { bits };
            self.buffers.write(resource, pointer.offset.wrapping_add(byte), leaf, bits, store)
        })
    }

    /// Counts a step for each scalar in `view`, and says how many there are.
    fn charge_bytes(&mut self, view: View) -> Flow<usize> {
        let len = self.program.types[view].cells;
        if len > CELL_BUDGET {
            return Err(Stop::out_of_memory());
        }
        self.steps += len;
        self.charge(0).map(|()| len as usize)
    }

    /// The resource of a pointer to bytes.
    pub fn resource(&self, pointer: Pointer) -> Resource {
        self.program.resources[pointer.space.resource()]
    }

    /// The base of a chain, and the operands after it. An untyped chain names the base's type first.
    fn base<'a>(&self, inst: Inst<'a>) -> Flow<(Id, Pointer, Inst<'a>)> {
        let is_untyped = self.module.op(inst.arg(0)?).is_type();
        let id = inst.arg(is_untyped.into())?;
        let mut pointer = self.values().pointer(id)?;
        if is_untyped {
            pointer.view = self.program.types.of(inst.arg(0)?);
            if self.module.op(id) == Op::UntypedVariableKHR
                && self.module.operands(id).ids().next() == Some(inst.arg(0)?)
            {
                pointer.view = self.values().pointer(id)?.view;
            }
        }
        Ok((id, pointer, Inst { operands: &inst.operands[1 + usize::from(is_untyped)..], ..inst }))
    }

    pub fn access_chain(&mut self, inst: Inst) -> Flow {
        use Op::*;
        let (base, mut pointer, rest) = self.base(inst)?;
        let (values, mut indexes) = (self.values(), rest.operands.ids());
        if matches!(
            inst.op,
            PtrAccessChain | InBoundsPtrAccessChain | UntypedPtrAccessChainKHR | UntypedInBoundsPtrAccessChainKHR
        ) {
            match values.index(indexes.next().ok_or_else(Stop::malformed)?)? {
                Some(element) => {
                    pointer.offset =
                        pointer.offset.wrapping_add(self.stride(base, pointer).wrapping_mul(element.cast_unsigned()));
                }
                None => pointer.space = Space::NOWHERE,
            }
        }
        for index in indexes {
            let index = values.index(index)?.and_then(|index| u64::try_from(index).ok());
            pointer = self.step_into(pointer, index)?;
        }
        self.set(inst.id, &[pointer.into()])
    }

    fn step_into(&self, pointer: Pointer, index: Option<u64>) -> Flow<Pointer> {
        let types = &self.program.types;
        match (index.and_then(|index| types.part(pointer.view, index)), &types[pointer.view].form) {
            // An index that is far too large must not land in the next buffer of an array.
            (Some(part), &Form::Sequence { element, stride, .. })
                if stride < DESCRIPTOR_STRIDE && part.byte >= DESCRIPTOR_STRIDE =>
            {
                Ok(Pointer { space: Space::NOWHERE, view: element, offset: 0 })
            }
            (Some(part), _) => {
                let distance = if pointer.space == Space::CELLS { part.cell } else { part.byte };
                Ok(Pointer { view: part.view, offset: pointer.offset.wrapping_add(distance), ..pointer })
            }
            (None, &Form::Sequence { element, .. }) => Ok(Pointer { space: Space::NOWHERE, view: element, offset: 0 }),
            (None, Form::Leaf(Leaf::Opaque)) => Err(Stop::unable("the interpreter has no model of this type's parts")),
            (None, _) => Err(Stop::malformed()),
        }
    }

    /// The distance between the elements of the array that the pointer `id` points into.
    fn stride(&self, id: Id, pointer: Pointer) -> u64 {
        let layout = &self.program.types[pointer.view];
        let declared = || array_stride(self.module, self.module.result_type(id)?);
        if pointer.space == Space::CELLS { layout.cells } else { declared().unwrap_or(layout.bytes) }
    }

    pub fn array_length(&mut self, inst: Inst) -> Flow {
        let (_, block, member) = self.base(inst)?;
        let array = self.step_into(block, Some(member.operands.number()))?;
        let Form::Sequence { stride, .. } = self.program.types[array.view].form else { return Err(Stop::malformed()) };
        if array.space == Space::CELLS || array.space == Space::NOWHERE {
            return self.set(inst.id, &[inst.undefined()]);
        }
        let size = self.buffers.size(Address { resource: self.resource(array), byte: array.offset })?;
        let length = size.saturating_sub(array.offset % DESCRIPTOR_STRIDE).checked_div(stride);
        self.set(inst.id, &[Cell::or_undefined(length, inst.id)])
    }

    pub fn compare_pointers(&mut self, inst: Inst) -> Flow {
        let (a, b) = (self.values().pointer(inst.arg(0)?)?, self.values().pointer(inst.arg(1)?)?);
        let distance = (a.space == b.space).then(|| a.offset.wrapping_sub(b.offset).cast_signed());
        let result = match inst.op {
            _ if a.space == Space::NOWHERE || b.space == Space::NOWHERE => None,
            Op::PtrDiff => {
                let (stride, mask) =
                    (self.stride(inst.arg(0)?, a).cast_signed(), self.values().scalar(inst.id)?.mask());
                distance.and_then(|distance| distance.checked_div(stride)).map(|count| count.cast_unsigned() & mask)
            }
            op => Some(((distance == Some(0)) == (op == Op::PtrEqual)).into()),
        };
        self.set(inst.id, &[Cell::or_undefined(result, inst.id)])
    }

    /// A pointer to a texel or into a heap of descriptors: an address that depends only on the operands.
    pub fn invent_pointer(&mut self, inst: Inst) -> Flow {
        let seed = self.operand_seed(inst)?;
        let view = self.module.pointee(inst.id).map_or(self.program.types.empty, |ty| self.program.types.of(ty));
        let pointer = seed.map(|seed| Pointer { space: Space::TEXELS, view, offset: seed.finish() << 24 });
        self.set(inst.id, &[pointer.map_or(inst.undefined(), Cell::from)])
    }

    /// GLSL's `Modf` and `Frexp`, which store their second result.
    pub fn split_through_pointer(&mut self, inst: Inst, function: Glsl) -> Flow {
        let (values, x, target) = (self.values(), inst.arg(2)?, inst.arg(3)?);
        let pointer = values.pointer(target)?;
        let stored = self.module.pointee(target).and_then(|ty| values.types[values.types.of(ty)].shape);
        let (Some(shape), Some(stored)) = (values.shape(x), stored) else { return Err(Stop::malformed()) };
        let mut cells = Vec::new();
        let args = [Arg { shape, cells: values.get(x)? }];
        pair(inst, Operation::Glsl(function), [shape, stored], &args, &mut cells).map_err(|_| Stop::malformed())?;
        let (first, second) = cells.split_at(cells.len() / 2);
        self.set(inst.id, first)?;
        self.write(pointer, second, inst.id)
    }
}

fn out_of_bounds() -> Box<Stop> {
    Stop::fault("out of bounds: an index of this pointer is too large, negative or undefined")
}
