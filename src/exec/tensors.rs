//! Tensor layouts, which say where the elements of a cooperative matrix lie.
//!
//! A layout is a run of cells: each [`Field`] for all dimensions, and then the value that stands in for what is clamped.

use super::cell::Cell;
use super::stop::{Result, Stop};
use super::values::{Inst, Values};
use crate::listing::Operands;
use crate::spec::Op;

pub const MOST_DIMENSIONS: u64 = 5;

#[derive(Clone, Copy)]
enum Field {
    BlockSize,
    Dimension,
    Stride,
    Offset,
    Span,
}

const FIELDS: usize = 5;

pub fn layout_cells(dimensions: u64) -> u64 {
    FIELDS as u64 * dimensions + 1
}

fn index_of(layout: &[Cell], field: Field, dimension: usize) -> usize {
    field as usize * (layout.len() / FIELDS) + dimension
}

/// `operation` on two words, or else the operand that is none.
fn of_words(a: Cell, b: Cell, operation: impl Fn(u32, u32) -> u32) -> Cell {
    match a.bits().zip(b.bits()) {
        Some((x, y)) => Cell::derived(operation(x as u32, y as u32).into(), a.provenance().or(b.provenance())),
        None => Cell::least_defined([a, b]).unwrap_or(a),
    }
}

/// Whether `op` gives a tensor layout.
pub fn makes_layout(op: Op) -> bool {
    use Op::*;
    matches!(op, CreateTensorLayoutNV | TensorLayoutSetBlockSizeNV | TensorLayoutSetDimensionNV)
        || matches!(op, TensorLayoutSetStrideNV | TensorLayoutSliceNV | TensorLayoutSetClampValueNV)
}

/// Puts the layout that `inst` gives in `layout`, which is empty.
pub fn make_layout(values: &Values, inst: Inst, layout: &mut Vec<Cell>) -> Result {
    let len = values.range(inst.id)?.len();
    let dimensions = len / FIELDS;
    if inst.op == Op::CreateTensorLayoutNV {
        layout.resize(dimensions, Cell::of(1));
        layout.resize(len, Cell::ZERO);
        return Ok(());
    }
    let ([old], rest) = inst.split()?;
    layout.extend_from_slice(values.get(old)?);
    let operands: Vec<Cell> = rest.ids().map(|id| values.cell(id)).collect::<Result<_>>()?;
    let expected = match inst.op {
        Op::TensorLayoutSliceNV => 2 * dimensions,
        Op::TensorLayoutSetClampValueNV => 1,
        _ => dimensions,
    };
    if layout.len() != len || dimensions == 0 || operands.len() != expected {
        return Err(Stop::malformed());
    }
    let mut stride = Cell::of(1);
    for dimension in (0..dimensions).rev() {
        let [block_size, size, step, offset, span] =
            [Field::BlockSize, Field::Dimension, Field::Stride, Field::Offset, Field::Span]
                .map(|field| index_of(layout, field, dimension));
        match inst.op {
            Op::TensorLayoutSetBlockSizeNV => layout[block_size] = operands[dimension],
            Op::TensorLayoutSetStrideNV => layout[step] = operands[dimension],
            Op::TensorLayoutSetDimensionNV => {
                (layout[size], layout[span]) = (operands[dimension], operands[dimension]);
                (layout[offset], layout[step]) = (Cell::ZERO, stride);
                let blocks = of_words(layout[size], layout[block_size], |size, block| size.div_ceil(block.max(1)));
                stride = of_words(stride, blocks, u32::wrapping_mul);
            }
            Op::TensorLayoutSliceNV => {
                layout[offset] = of_words(layout[offset], operands[2 * dimension], u32::wrapping_add);
                layout[span] = operands[2 * dimension + 1];
            }
            _ => layout[len - 1] = operands[0],
        }
    }
    Ok(())
}

/// Where an element of a slice lies in its tensor.
pub struct Location {
    /// Counts the blocks in memory.
    pub block: u32,
    pub block_coordinates: Vec<Cell>,
    pub coordinates_in_block: Vec<Cell>,
}

/// Where the element `index` of the slice lies, or the first of its `run` of neighbours. There is no answer if that is
/// outside the tensor, or if a block does not hold whole runs.
pub fn locate(layout: &[Cell], mut index: u64, run: u32) -> Option<Location> {
    let dimensions = layout.len() / FIELDS;
    let zeros = vec![Cell::ZERO; dimensions];
    let mut location = Location { block: 0, block_coordinates: zeros.clone(), coordinates_in_block: zeros };
    for dimension in (0..dimensions).rev() {
        let word = |field| layout[index_of(layout, field, dimension)].bits().map(|bits| bits as u32);
        let (span, block_size) = (u64::from(word(Field::Span)?), word(Field::BlockSize)?);
        let at = word(Field::Offset)?.wrapping_add(index.checked_rem(span)? as u32);
        let run = if dimension + 1 == dimensions { run } else { 1 };
        if at >= word(Field::Dimension)? || at.cast_signed() < 0 || !block_size.is_multiple_of(run) {
            return None;
        }
        let (block, within) = (at.checked_div(block_size)?, at % block_size);
        location.block = location.block.wrapping_add(block.wrapping_mul(word(Field::Stride)?));
        location.block_coordinates[dimension] = Cell::of(block.into());
        location.coordinates_in_block[dimension] = Cell::of((within - within.checked_rem(run)?).into());
        index /= span;
    }
    Some(location)
}
