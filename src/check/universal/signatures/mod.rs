//! The types of operands and results, as tables. The other topics say what a table cannot.

mod core;
mod kernels;
mod ray_tracing;
mod vendors;

use crate::check::frame::want::Signature;
use crate::check::frame::*;

pub const RULES: &[Rule] = &[
    Rule::each("operands.types", |op| core::of(op).is_some(), check).safety(),
    Rule::each("operands.ray-tracing", |op| ray_tracing::of(op).is_some(), |inst| fit(inst, ray_tracing::of)),
    Rule::each("operands.kernel", |op| kernels::of(op).is_some(), |inst| fit(inst, kernels::of)),
    Rule::each("operands.vendor", |op| vendors::of(op).is_some(), |inst| fit(inst, vendors::of)),
    Rule::each("operands.pedantic", |op| pedantic(op).is_some(), |inst| fit(inst, pedantic)).pedantic(),
];

/// Rows of `Opcode…: operand, … => result;`. Where there is no result, that is ignored.
macro_rules! table {
    ($op:expr; $($($name:ident)+: $($operand:expr),* => $result:expr;)+) => {
        match $op {
            $($(Op::$name)|+ => Some(signature!($($operand),* => $result)),)+
            _ => None,
        }
    };
}
use table;

fn pedantic(op: Op) -> Option<&'static Signature> {
    ray_tracing::pedantic(op).or_else(|| kernels::pedantic(op)).or_else(|| vendors::pedantic(op))
}

/// Whether passes may compute with `op`, and so rely on its types.
pub fn is_core(op: Op) -> bool {
    core::of(op).is_some()
}

pub fn is_described(op: Op) -> bool {
    [core::of, ray_tracing::of, kernels::of, vendors::of, pedantic].iter().any(|table| table(op).is_some())
}

#[inline]
pub fn check(inst: &Subject) -> Verdict {
    fit(inst, core::of)
}

#[inline]
fn fit(inst: &Subject, table: impl Fn(Op) -> Option<&'static Signature>) -> Verdict {
    table(inst.op).map_or(Ok(()), |signature| inst.fit(signature))
}
