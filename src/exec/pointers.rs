//! Access chains, and what else takes a pointer without following it.

use super::buffers::{Address, DESCRIPTOR_STRIDE};
use super::cell::{Cell, Pointer, Space};
use super::machine::Machine;
use super::stop::{Result, Stop};
use super::types::{Form, Leaf};
use super::values::Inst;
use crate::base::Id;
use crate::eval::Indefinite;
use crate::listing::{Operand, Operands};
use crate::meaning::layout::array_stride;
use crate::spec::Op;

/// Where a chain starts.
struct Base<'a> {
    id: Id,
    pointer: Pointer,
    /// The operands after it.
    path: &'a [Operand],
}

impl Machine<'_> {
    fn base<'a>(&self, inst: Inst<'a>) -> Result<Base<'a>> {
        let ([first], path) = inst.split()?;
        if !self.module.op(first).is_type() {
            return Ok(Base { id: first, pointer: self.values().pointer(first)?, path });
        }
        // An untyped chain names the base's type first. A variable of that type knows best how it is laid out.
        let ([ty, id], path) = inst.split()?;
        let mut pointer = self.values().pointer(id)?;
        if self.module.op(id) != Op::UntypedVariableKHR || self.module.data_type(id) != Some(ty) {
            pointer.layout = self.program.types.of(ty);
        }
        Ok(Base { id, pointer, path })
    }

    pub fn access_chain(&mut self, inst: Inst) -> Result {
        use Op::*;
        let Base { id, mut pointer, path } = self.base(inst)?;
        let mut indexes = path.ids();
        if matches!(
            inst.op,
            PtrAccessChain | InBoundsPtrAccessChain | UntypedPtrAccessChainKHR | UntypedInBoundsPtrAccessChainKHR
        ) {
            match self.chain_index(inst, indexes.next().ok_or_else(Stop::malformed)?)? {
                Ok(element) => {
                    let distance = self.stride(id, pointer).wrapping_mul(element.cast_unsigned());
                    pointer.offset = pointer.offset.wrapping_add(distance);
                }
                Err(kind) => pointer.space = Space::of_indefinite(kind),
            }
        }
        for id in indexes {
            let (index, was_lost) = (self.chain_index(inst, id)?, pointer.space.is_lost());
            pointer = self.step_into(pointer, index.and_then(|index| index.try_into().or(Err(Indefinite::Poison))))?;
            if pointer.space.is_lost() && !was_lost {
                self.profile.culprit = self.values().cell(id)?.provenance().input;
            }
        }
        self.set(inst.id, &[pointer.into()])
    }

    #[inline]
    fn chain_index(&mut self, chain: Inst, index: Id) -> Result<Result<i64, Indefinite>> {
        let cell = self.values().cell(index)?;
        self.profile.choose_by(chain.id, cell);
        self.values().index(index)
    }

    fn step_into(&self, pointer: Pointer, index: Result<u64, Indefinite>) -> Result<Pointer> {
        let types = &self.program.types;
        let lost = |layout| {
            let space = Space::of_indefinite(index.err().unwrap_or(Indefinite::Poison));
            Ok(Pointer { space, layout, offset: 0, ..pointer })
        };
        match (index.ok().and_then(|index| types.part(pointer.layout, index)), &types[pointer.layout].form) {
            // An index that is far too large must not land in the next buffer of an array.
            (Some(part), &Form::Sequence { element, stride, .. })
                if stride < DESCRIPTOR_STRIDE && part.byte >= DESCRIPTOR_STRIDE =>
            {
                lost(element)
            }
            (Some(part), _) => Ok(Pointer {
                space: pointer.space,
                layout: part.layout,
                qualifiers: pointer.qualifiers | part.qualifiers,
                offset: pointer.offset.wrapping_add(if pointer.space == Space::CELLS { part.cell } else { part.byte }),
            }),
            (None, &Form::Sequence { element, .. }) => lost(element),
            (None, Form::Leaf(Leaf::Opaque)) => Err(Stop::unable("the interpreter has no model of this type's parts")),
            (None, _) => Err(Stop::malformed()),
        }
    }

    /// The distance between the elements of the array that the pointer `id` points into.
    fn stride(&self, id: Id, pointer: Pointer) -> u64 {
        let layout = &self.program.types[pointer.layout];
        let declared = || array_stride(self.module, self.module.result_type(id)?);
        if pointer.space == Space::CELLS { layout.cells } else { declared().unwrap_or(layout.bytes) }
    }

    pub fn array_length(&mut self, inst: Inst) -> Result {
        let Base { pointer: block, path: member, .. } = self.base(inst)?;
        let array = self.step_into(block, Ok(member.number()))?;
        let Form::Sequence { stride, .. } = self.program.types[array.layout].form else {
            return Err(Stop::malformed());
        };
        if array.space == Space::CELLS || array.space.is_lost() {
            return self.set(inst.id, &[Cell::undefined(inst.id)]);
        }
        let size = self.buffers.size(Address { resource: self.resource(array), byte: array.offset })?;
        let length = size.saturating_sub(array.offset % DESCRIPTOR_STRIDE).checked_div(stride);
        self.set(inst.id, &[Cell::or_undefined(length, inst.id)])
    }

    pub fn compare_pointers(&mut self, inst: Inst) -> Result {
        let [first, second] = inst.args()?;
        let (a, b) = (self.values().pointer(first)?, self.values().pointer(second)?);
        let distance = (a.space == b.space).then(|| a.offset.wrapping_sub(b.offset).cast_signed());
        let result = match inst.op {
            _ if a.space.is_lost() || b.space.is_lost() => None,
            Op::PtrDiff => {
                let (stride, mask) = (self.stride(first, a).cast_signed(), self.values().scalar(inst.id)?.mask());
                distance.and_then(|distance| distance.checked_div(stride)).map(|count| count.cast_unsigned() & mask)
            }
            op => Some(((distance == Some(0)) == (op == Op::PtrEqual)).into()),
        };
        self.set(inst.id, &[Cell::or_undefined(result, inst.id)])
    }
}
