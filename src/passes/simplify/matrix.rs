//! Rules for transposes. The products that they give have the same terms, summed in the same order.

use smallvec::SmallVec;

use super::trace::{Path, trace};
use super::{Rewrite, Simplifier, vector};
use crate::base::Id;
use crate::ir::{Lanes, Type};
use crate::listing::Operand::{self, Word};
use crate::listing::Operands;
use crate::spec::Op;

pub(super) fn product(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let [x, y] = cx.args(id);
    let transposed = |value| cx.made_by(value, Op::Transpose).map(|[inner]| inner);
    match (cx.module.op(id), transposed(x), transposed(y)) {
        (Op::MatrixTimesVector, Some(matrix), _) => Some(Rewrite::of(Op::VectorTimesMatrix, [y, matrix])),
        (Op::VectorTimesMatrix, _, Some(matrix)) => Some(Rewrite::of(Op::MatrixTimesVector, [matrix, x])),
        // The one transpose that is left may go in the next product.
        (Op::MatrixTimesMatrix, Some(a), Some(b)) if !cx.module.is_decorated(id) => {
            let ty = transposed_type(cx, cx.module.type_of(id))?;
            Some(Rewrite::of(Op::Transpose, [cx.emit(id, Op::MatrixTimesMatrix, ty, &[b.into(), a.into()])]))
        }
        _ => None,
    }
}

fn transposed_type(cx: &mut Simplifier, matrix: Id) -> Option<Id> {
    let Type::Matrix { column, len } = cx.module.decode_type(matrix) else { return None };
    let Lanes { component: element, count: rows } = cx.module.lanes(column)?;
    let row = (rows <= 4).then(|| cx.module.vector_type(element, len))?;
    Some(cx.module.intern(Op::TypeMatrix, None, &[row.into(), Word(rows)]))
}

/// A matrix whose every row is gathered from one vector, lane by lane, is the transpose of those vectors. That is how
/// compilers read a matrix that is stored the other way round.
pub(super) fn find_transpose(cx: &mut Simplifier, id: Id) -> Option<Rewrite> {
    let Type::Matrix { column, .. } = cx.module.decode_type(cx.module.type_of(id)) else { return None };
    let columns: SmallVec<[Id; 4]> = cx.module.operands(id).ids().collect();
    let row = |index| {
        let lane = |&column: &Id| match trace(cx, column, Path::from_slice(&[index])) {
            (scalar, path) if path.is_empty() => vector::lane_of(cx, scalar),
            _ => None,
        };
        let lanes: SmallVec<[(Id, u32); 4]> = columns.iter().map(lane).collect::<Option<_>>()?;
        let source = lanes[0].0;
        let operands = [source.into(), source.into()].into_iter().chain(lanes.iter().map(|lane| Word(lane.1)));
        lanes.iter().all(|lane| lane.0 == source).then(|| operands.collect::<SmallVec<[Operand; 6]>>())
    };
    let shuffles: SmallVec<[_; 4]> = (0..cx.module.lanes(column)?.count).map(row).collect::<Option<_>>()?;
    let ty = transposed_type(cx, cx.module.type_of(id))?;
    let row_type = cx.module.part_type(ty, 0)?;
    let rows: SmallVec<[Operand; 4]> =
        shuffles.iter().map(|shuffle| cx.emit(id, Op::VectorShuffle, row_type, shuffle).into()).collect();
    Some(Rewrite::of(Op::Transpose, [cx.emit(id, Op::CompositeConstruct, ty, &rows)]))
}
