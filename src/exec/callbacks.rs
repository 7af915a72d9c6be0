//! The functions that an instruction calls for the elements of a cooperative matrix.
//!
//! The matrix itself has [no model](super::unmodelled), and its elements are drawn. Each invocation calls the function
//! for a few elements of its own, and what the instruction gives depends on what those calls return.

use super::cell::{Cell, Pointer, Space};
use super::inputs::Key;
use super::invocation::Callback;
use super::machine::Machine;
use super::stop::{Result, Stop};
use super::tensors;
use super::types::{Form, Leaf};
use super::values::Inst;
use crate::base::Id;
use crate::ir::Type;
use crate::listing::Operands;
use crate::spec::Op;

/// The type of a cooperative matrix.
#[derive(Clone, Copy)]
struct MatrixType {
    component: Leaf,
    rows: u64,
    columns: u64,
}

impl Machine<'_> {
    /// Executes a tensor load, a reduction or an operation on each element.
    pub fn call_for_elements(&mut self, inst: Inst) -> Result {
        self.unmodelled(inst)?;
        // No such function may have an instruction of this kind.
        let is_nested = self.current.calls().any(|call| self.module.op(call) != Op::FunctionCall);
        let Some(ty) = self.matrix_type(inst.id).filter(|_| !is_nested) else { return Ok(()) };
        for index in self.own_elements(ty) {
            let calls = match inst.op {
                Op::CooperativeMatrixLoadTensorNV => self.decodings(inst, index)?,
                Op::CooperativeMatrixReduceNV => {
                    let mut ids = inst.operands.ids();
                    let (matrix, function) = ids.next().zip(ids.next()).ok_or_else(Stop::malformed)?;
                    let arguments = [self.element(matrix, index)?, self.element(matrix, index + 1)?].concat();
                    vec![Callback { function, arguments }]
                }
                _ => {
                    let ([matrix, function], others) = inst.split()?;
                    let mut arguments = vec![Cell::of(index / ty.columns), Cell::of(index % ty.columns)];
                    for operand in std::iter::once(matrix).chain(others.ids()) {
                        arguments.extend(self.element(operand, index)?);
                    }
                    vec![Callback { function, arguments }]
                }
            };
            self.current.callbacks.extend(calls);
        }
        self.next_callback(inst.id)
    }

    /// The type of the value `id`, if it is a cooperative matrix without a model.
    fn matrix_type(&self, id: Id) -> Option<MatrixType> {
        let (ty, types) = (self.module.result_type(id)?, &self.program.types);
        let is_opaque = self.module.op(ty) == Op::TypeCooperativeMatrixKHR && types[types.of(ty)].tile.is_none();
        let [component, _, rows, columns] = self.module.args(ty).filter(|_| is_opaque)?;
        let Form::Leaf(component) = types[types.of(component)].form else { return None };
        let [rows, columns] = [rows, columns].map(|id| self.values().cell(id).ok()?.bits());
        Some(MatrixType { component, rows: rows?, columns: columns? })
    }

    /// Elements are dealt to the invocations in turn. These are a few of the current one's, from all over the matrix.
    fn own_elements(&self, ty: MatrixType) -> impl Iterator<Item = u64> + use<> {
        let (count, local) = (ty.rows.saturating_mul(ty.columns).min(u32::MAX.into()), u64::from(self.current.local));
        let invocations = u64::from(self.program.invocations());
        let last = count.saturating_sub(1) / invocations;
        let mut rounds = vec![0, last.min(1), last / 5, last - last / 3];
        rounds.sort_unstable();
        rounds.dedup();
        rounds.into_iter().map(move |round| round * invocations + local).filter(move |&index| index < count)
    }

    /// The element `index` of a matrix, or the whole of any other value.
    fn element(&self, id: Id, index: u64) -> Result<Vec<Cell>> {
        let cells = self.values().get(id)?;
        Ok(match (self.matrix_type(id), self.inputs, cells) {
            (Some(ty), Some(inputs), &[matrix]) => {
                vec![matrix.bits().map_or(matrix, |bits| inputs.cell(Key::of((bits, index)), ty.component))]
            }
            _ => cells.to_vec(),
        })
    }

    /// The calls of the functions that decode an element, and a vector of them. A device may choose either.
    fn decodings(&self, inst: Inst, index: u64) -> Result<Vec<Callback>> {
        let ([pointer, _, layout], rest) = inst.split()?;
        let (values, module, types) = (self.values(), self.module, &self.program.types);
        let Some(base) = self.physical_address(values.pointer(pointer)?) else { return Ok(Vec::new()) };
        let layout = values.get(layout)?;
        let decoding = |function: Id| {
            let block = *self.program.code.function(function).ok()?.0.params.first()?;
            let run = match module.decode_type(module.result_type(function)?) {
                Type::Vector { len, .. } => len,
                _ => 1,
            };
            let location = tensors::locate(layout, index, run)?;
            let offset = types[types.of(module.pointee(block)?)].bytes.wrapping_mul(location.block.into());
            let block = [Cell::of(base.wrapping_add(offset))];
            let arguments = [&block[..], &location.block_coordinates, &location.coordinates_in_block].concat();
            Some(Callback { function, arguments })
        };
        Ok(rest.ids().filter(|&id| module.op(id) == Op::Function).filter_map(decoding).collect())
    }

    /// A buffer is given an address of its own, where other words are drawn than in the buffer itself.
    fn physical_address(&self, pointer: Pointer) -> Option<u64> {
        match pointer.space {
            Space::PHYSICAL => Some(pointer.offset),
            space if space == Space::CELLS || space.is_lost() => None,
            _ => Some((Key::of(self.resource(pointer)).bits() << 44).wrapping_add(pointer.offset)),
        }
    }
}
