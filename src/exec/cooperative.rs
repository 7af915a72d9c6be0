//! Cooperative matrices of subgroup scope.
//!
//! Which invocation holds which element is up to the device. Here they are dealt out row by row, one to each lane in
//! turn, and again from the start until all lanes hold as many. To all other instructions, a lane's share is a vector.

use super::arithmetic::{Arithmetic, NotModelled};
use super::cell::{Cell, Pointer, Space};
use super::machine::{CELLS_PER_STEP, Machine};
use super::record::canonical;
use super::stop::{Result, Stop};
use super::types::{Form, LayoutRef, Leaf, Tile};
use super::values::{Inst, Values};
use crate::base::Id;
use crate::eval::{Operation, Scalar};
use crate::listing::Operands;
use crate::spec::{CooperativeMatrixLayout, CooperativeMatrixOperands, Op};

/// A value that is a cooperative matrix.
#[derive(Clone, Copy)]
struct Matrix {
    id: Id,
    tile: Tile,
    component: LayoutRef,
    scalar: Scalar,
}

impl Matrix {
    fn of(values: &Values, id: Id) -> Option<Self> {
        let layout = &values.types[values.slots[id].layout];
        let Form::Sequence { element, .. } = layout.form else { return None };
        Some(Self { id, tile: layout.tile?, component: element, scalar: layout.shape?.scalar })
    }

    /// The row and the column of each element that `lane` holds, and whether no other lane stands for that element.
    fn share(self, lane: u32) -> impl Iterator<Item = (u64, u64, bool)> {
        let Tile { rows, columns, lanes } = self.tile;
        (0..self.tile.share()).map(move |index| {
            let (at, count) = (index * lanes + u64::from(lane), rows * columns);
            (at % count / columns, at % columns, at < count)
        })
    }
}

/// Where the elements of a matrix lie.
struct Placement {
    first: Pointer,
    is_row_major: bool,
    /// From one row or column to the next, in the unit of the pointer's offset.
    stride: u64,
    /// The type of the cells or bytes that are read and written, which in cells may not be that of the elements.
    unit: LayoutRef,
    unit_scalar: Scalar,
    /// The offset at which the memory ends.
    end: u64,
}

impl Placement {
    /// The unit that holds the bit `bit` of an element of `width` bits, and where in it that is.
    fn locate(&self, (row, column): (u64, u64), width: u32, bit: u32) -> (Pointer, u32) {
        let (major, minor) = if self.is_row_major { (row, column) } else { (column, row) };
        let bits = minor * u64::from(width) + u64::from(bit);
        let step = if self.first.space == Space::CELLS { self.unit_scalar.width() } else { 8 };
        let offset =
            self.first.offset.saturating_add(major.saturating_mul(self.stride)).saturating_add(bits / u64::from(step));
        let space = if offset < self.end { self.first.space } else { Space::NOWHERE };
        (Pointer { space, layout: self.unit, offset, ..self.first }, (bits % u64::from(step)) as u32)
    }
}

impl Machine<'_> {
    /// `operands` are the memory layout and the stride. There is no model of a vendor's own layout.
    fn placement(&self, matrix: Matrix, pointer: Id, operands: [Id; 2]) -> Result<Option<Placement>> {
        let (values, types) = (self.values(), &self.program.types);
        let (first, [order, stride]) = (values.pointer(pointer)?, operands.map(|id| values.cell(id).map(Cell::bits)));
        let is_row_major = match order?.and_then(|word| CooperativeMatrixLayout::from_word(word.try_into().ok()?)) {
            Some(CooperativeMatrixLayout::RowMajorKHR) => true,
            Some(CooperativeMatrixLayout::ColumnMajorKHR) => false,
            _ => return Ok(None),
        };
        let pointee = &types[first.layout];
        let Some((stride, shape)) = stride?.zip(pointee.shape) else { return Ok(None) };
        if first.space != Space::CELLS {
            let (stride, unit, unit_scalar) = (stride.saturating_mul(pointee.bytes), matrix.component, matrix.scalar);
            return Ok(Some(Placement { first, is_row_major, stride, unit, unit_scalar, end: u64::MAX }));
        }
        Ok(self.program.shared_variable_at(first.offset).map(|(_, range)| Placement {
            first,
            is_row_major,
            stride: stride.saturating_mul(pointee.cells),
            unit: types.part(first.layout, 0).map_or(first.layout, |part| part.layout),
            unit_scalar: shape.scalar,
            end: range.end,
        }))
    }

    fn lane(&self) -> u32 {
        self.current.local % self.program.subgroup_size
    }

    pub fn load_matrix(&mut self, inst: Inst) -> Result {
        let (Some(matrix), Ok([pointer, order, stride])) = (Matrix::of(&self.values(), inst.id), inst.args()) else {
            return self.unmodelled(inst);
        };
        let Some(placement) = self.placement(matrix, pointer, [order, stride])? else { return self.unmodelled(inst) };
        self.values().range(inst.id)?;
        let (width, mut units, mut share) = (matrix.scalar.width(), Vec::new(), Vec::new());
        for (row, column, _) in matrix.share(self.lane()) {
            let mut element = Cell::ZERO;
            for bit in (0..width).step_by(placement.unit_scalar.width() as usize) {
                let (pointer, shift) = placement.locate((row, column), width, bit);
                self.charge(0)?;
                self.read(pointer, inst.id, &mut units)?;
                let unit = canonical(Leaf::Number(placement.unit_scalar), units.pop().ok_or_else(Stop::malformed)?);
                element = match element.bits().zip(unit.bits()) {
                    Some((low, high)) => {
                        let bits = (low | high >> shift << bit) & matrix.scalar.mask();
                        Cell::derived(bits, element.provenance().or(unit.provenance()))
                    }
                    None => Cell::least_defined([element, unit]).unwrap_or(unit),
                };
            }
            share.push(element);
        }
        self.set(inst.id, &share)
    }

    pub fn store_matrix(&mut self, inst: Inst) -> Result {
        let Ok([pointer, object, order, stride]) = inst.args() else { return self.unmodelled(inst) };
        let Some(matrix) = Matrix::of(&self.values(), object) else { return self.unmodelled(inst) };
        let width = matrix.scalar.width();
        // A cell is defined or not as a whole, so two lanes cannot each write a part of it.
        let placement = self.placement(matrix, pointer, [order, stride])?.filter(|it| it.unit_scalar.width() <= width);
        let Some(placement) = placement else { return self.unmodelled(inst) };
        let share = self.values().get(object)?.to_vec();
        for ((row, column, _), element) in matrix.share(self.lane()).zip(share).filter(|&((.., is_own), _)| is_own) {
            let element = canonical(Leaf::Number(matrix.scalar), element);
            for bit in (0..width).step_by(placement.unit_scalar.width() as usize) {
                let part = |bits: u64| Cell::derived(bits >> bit & placement.unit_scalar.mask(), element.provenance());
                self.charge(0)?;
                self.write(
                    placement.locate((row, column), width, bit).0,
                    &mut [element.bits().map_or(element, part)],
                    inst.id,
                )?;
            }
        }
        Ok(())
    }
}

/// How many cells' worth of work it is for one lane to execute `inst`, if that multiplies cooperative matrices.
pub fn product_work(values: &Values, inst: Inst) -> Option<usize> {
    let [a] = inst.args().ok().filter(|_| inst.op == Op::CooperativeMatrixMulAddKHR)?;
    let (a, result) = (Matrix::of(values, a)?, Matrix::of(values, inst.id)?);
    result.tile.share().saturating_mul(a.tile.columns).saturating_mul(2 * CELLS_PER_STEP).try_into().ok()
}

/// Appends `lane`'s share of `A * B + C`, and says whether there is a model of it. Each product is made and added at
/// the precision of the result, in the order of the columns of `A`.
pub fn multiply_add(
    values: &Values,
    inst: Inst,
    lane: u32,
    frame_of: impl Fn(u64) -> Option<usize>,
    out: &mut Vec<Cell>,
) -> Result<bool> {
    let ([a, b, c], rest) = inst.split()?;
    let mask = CooperativeMatrixOperands(rest.words().next().unwrap_or(0));
    let [Some(a), Some(b), Some(c), Some(result)] = [a, b, c, inst.id].map(|id| Matrix::of(values, id)) else {
        return Ok(false);
    };
    if mask.intersects(CooperativeMatrixOperands::SATURATING_ACCUMULATION_KHR) {
        return Ok(false);
    }
    let is_float = matches!(result.scalar, Scalar::Float(_));
    let element = |matrix: Matrix, row: u64, column: u64, signedness| -> Result<Result<Cell, NotModelled>> {
        let (at, lanes) = (row * matrix.tile.columns + column, matrix.tile.lanes);
        let Some(frame) = frame_of(at % lanes) else { return Ok(Ok(Cell::undefined(inst.id))) };
        let cell =
            *Values { frame, ..*values }.get(matrix.id)?.get((at / lanes) as usize).ok_or_else(Stop::malformed)?;
        let conversion = match (is_float, mask.intersects(signedness)) {
            _ if matrix.scalar == result.scalar => return Ok(Ok(cell)),
            (true, _) => Op::FConvert,
            (false, true) => Op::SConvert,
            (false, false) => Op::UConvert,
        };
        let mut arithmetic =
            Arithmetic::new(values, inst.id, Operation::Core(conversion), matrix.scalar, result.scalar);
        Ok(arithmetic.lane(result.scalar, &[(matrix.scalar, cell)]))
    };
    let [multiply, add] = if is_float { [Op::FMul, Op::FAdd] } else { [Op::IMul, Op::IAdd] }.map(Operation::Core);
    for (row, column, _) in result.share(lane) {
        let Ok(mut sum) = element(c, row, column, CooperativeMatrixOperands::MATRIX_C_SIGNED_COMPONENTS_KHR)? else {
            return Ok(false);
        };
        for at in 0..a.tile.columns {
            let left = element(a, row, at, CooperativeMatrixOperands::MATRIX_A_SIGNED_COMPONENTS_KHR)?;
            let right = element(b, at, column, CooperativeMatrixOperands::MATRIX_B_SIGNED_COMPONENTS_KHR)?;
            let (Ok(left), Ok(right)) = (left, right) else { return Ok(false) };
            let product = values.combine(inst, multiply, result.scalar, left, right)?;
            sum = values.combine(inst, add, result.scalar, sum, product)?;
        }
        out.push(sum);
    }
    Ok(true)
}
