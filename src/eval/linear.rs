//! Geometry and matrices.

use smallvec::{SmallVec, smallvec};

use super::operation::{NoValue, Operation, require};
use super::value::{Scalar, Shape, Value};
use crate::spec::{Glsl, Op};

/// The lanes of a vector, or of a matrix column by column.
type Numbers = SmallVec<[f64; 16]>;

const MAX_MATRIX_ROWS: usize = 4;

pub(super) fn evaluate(operation: Operation, result: Shape, args: &[Value]) -> Result<Value, NoValue> {
    let Scalar::Float(format) = result.scalar else { return Err(NoValue::NotModelled) };
    require(args.iter().all(|arg| !arg.lanes.is_empty() && arg.lanes.len() == arg.shape.lane_count()))?;
    let decode = |arg: &Value| (0..arg.lanes.len()).map(|i| arg.lane(i).float()).collect::<Option<Numbers>>();
    let numbers: SmallVec<[Numbers; 3]> = args.iter().map(decode).collect::<Option<_>>().ok_or(NoValue::NotModelled)?;
    let rows = args.first().map_or(0, |arg| arg.shape.rows as usize);
    let lanes = match (operation, &numbers[..]) {
        (Operation::Core(Op::Dot | Op::VectorTimesMatrix), [a, b]) => multiply(a, 1, b)?,
        (Operation::Core(Op::MatrixTimesVector | Op::MatrixTimesMatrix | Op::OuterProduct), [a, b]) => {
            require(rows <= MAX_MATRIX_ROWS)?;
            multiply(a, rows, b)?
        }
        (Operation::Glsl(function @ (Glsl::Determinant | Glsl::MatrixInverse)), [matrix]) => {
            require(rows <= MAX_MATRIX_ROWS && matrix.len() == rows * rows)?;
            if function == Glsl::Determinant { smallvec![determinant(matrix, rows)] } else { inverse(matrix, rows)? }
        }
        (Operation::Glsl(function), vectors) => geometry(function, vectors)?,
        _ => return Err(NoValue::NotModelled),
    };
    Ok(Value::new(result, lanes.into_iter().map(|x| format.encode(x))))
}

pub(super) fn transpose(_: Operation, result: Shape, args: &[Value]) -> Result<Value, NoValue> {
    let [matrix] = args else { return Err(NoValue::NotModelled) };
    require(matrix.lanes.len() == result.lane_count())?;
    let (rows, columns) = (result.rows as usize, result.columns as usize);
    Ok(Value::new(result, (0..matrix.lanes.len()).map(|i| matrix.lanes[i % rows * columns + i / rows])))
}

fn geometry(function: Glsl, vectors: &[Numbers]) -> Result<Numbers, NoValue> {
    Ok(match (function, vectors) {
        (Glsl::Length, [x]) => smallvec![length(x)],
        (Glsl::Distance, [x, y]) => smallvec![length(&combine(1.0, x, -1.0, y))],
        (Glsl::Normalize, [x]) => {
            let length = length(x);
            x.iter().map(|x| x / length).collect()
        }
        (Glsl::Cross, [x, y]) => {
            require(x.len() == 3 && y.len() == 3)?;
            [(1, 2), (2, 0), (0, 1)].into_iter().map(|(i, j)| x[i] * y[j] - y[i] * x[j]).collect()
        }
        (Glsl::FaceForward, [normal, incident, reference]) if dot(reference, incident) < 0.0 => normal.clone(),
        (Glsl::FaceForward, [normal, _, _]) => normal.iter().map(|x| -x).collect(),
        (Glsl::Reflect, [incident, normal]) => combine(1.0, incident, -2.0 * dot(normal, incident), normal),
        (Glsl::Refract, [incident, normal, eta]) => {
            let (cosine, eta) = (dot(normal, incident), eta[0]);
            match 1.0 - eta * eta * (1.0 - cosine * cosine) {
                k if k < 0.0 => smallvec![0.0; incident.len()],
                k => combine(eta, incident, -(eta * cosine + libm::sqrt(k)), normal),
            }
        }
        _ => return Err(NoValue::NotModelled),
    })
}

/// Adds from the left. The start is -0, which changes no first term.
fn sum(terms: impl Iterator<Item = f64>) -> f64 {
    terms.fold(-0.0, |sum, term| sum + term)
}

fn dot(x: &[f64], y: &[f64]) -> f64 {
    sum(x.iter().zip(y).map(|(x, y)| x * y))
}

fn length(x: &[f64]) -> f64 {
    libm::sqrt(dot(x, x))
}

/// `a * x + b * y`.
fn combine(a: f64, x: &[f64], b: f64, y: &[f64]) -> Numbers {
    x.iter().zip(y).map(|(x, y)| a * x + b * y).collect()
}

/// The product of `left`, which has `rows` rows, and `right`, which has a row for each column of `left`.
fn multiply(left: &[f64], rows: usize, right: &[f64]) -> Result<Numbers, NoValue> {
    let inner = left.len() / rows;
    require(right.len().is_multiple_of(inner))?;
    let entry = |row: usize, column: &[f64]| sum(column.iter().enumerate().map(|(k, y)| left[k * rows + row] * y));
    Ok(right.chunks(inner).flat_map(|column| (0..rows).map(move |row| entry(row, column))).collect())
}

fn determinant(matrix: &[f64], size: usize) -> f64 {
    if size == 0 { 1.0 } else { sum((0..size).map(|row| matrix[row] * cofactor(matrix, size, row, 0))) }
}

fn cofactor(matrix: &[f64], size: usize, row: usize, column: usize) -> f64 {
    let minor: Numbers =
        (0..matrix.len()).filter(|i| i % size != row && i / size != column).map(|i| matrix[i]).collect();
    determinant(&minor, size - 1) * if (row + column).is_multiple_of(2) { 1.0 } else { -1.0 }
}

fn inverse(matrix: &[f64], size: usize) -> Result<Numbers, NoValue> {
    let determinant = determinant(matrix, size);
    NoValue::Poison.when(determinant == 0.0)?;
    Ok((0..matrix.len()).map(|i| cofactor(matrix, size, i / size, i % size) / determinant).collect())
}
