//! Names that were promoted after the packaged grammar. Canonical text keeps the old ones, and `spirv-dis` has the new.

use std::ops::Range;

const PROMOTED: &[(&str, &str)] = &[
    ("CooperativeMatrixPerElementOperationsNV", "CooperativeMatrixPerElementOperationsEXT"),
    ("CooperativeMatrixReductionsNV", "CooperativeMatrixReductionsEXT"),
    ("OpControlBarrierArriveINTEL", "OpControlBarrierArriveEXT"),
    ("OpControlBarrierWaitINTEL", "OpControlBarrierWaitEXT"),
    ("OpCooperativeMatrixConvertNV", "OpCooperativeMatrixConvertUseEXT"),
    ("OpCooperativeMatrixPerElementOpNV", "OpCooperativeMatrixPerElementOpEXT"),
    ("OpCooperativeMatrixReduceNV", "OpCooperativeMatrixReduceEXT"),
    ("RayTracingOpacityMicromapEXT", "RayTracingOpacityMicromapKHR"),
    ("SplitBarrierINTEL", "SplitBarrierEXT"),
];

/// Respells the word at `range` of `out`, if it has been promoted.
pub fn respell(range: Range<usize>, out: &mut Vec<u8>) {
    if let Some((_, new)) = PROMOTED.iter().find(|(old, _)| old.as_bytes() == &out[range.clone()]) {
        out.splice(range, new.bytes());
    }
}
