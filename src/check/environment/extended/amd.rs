//! The extended instructions of AMD's sets.

use super::Extended;
use crate::check::frame::want::*;
use crate::check::frame::*;
use crate::spec::ExtSet;

pub const RULES: &[Rule] = &[Rule::each("amd.types", Op::is_ext_inst, check).pedantic()];

fn check(inst: &Subject) -> Verdict {
    const PLAIN: Want = any_width(Kinds::ALL, Lanes::ScalarOrVector);
    const VEC3: Want = vector32(Kinds::FLOAT, 3);
    let Some(found) = Extended::of(inst) else { return Ok(()) };
    let signature = match (found.set, inst.opcode_name(inst.id)) {
        (ExtSet::SpvAmdShaderTrinaryMinmax, name) if name.starts_with('F') => {
            signature!(RESULT, RESULT, RESULT => FLOATS)
        }
        (ExtSet::SpvAmdShaderTrinaryMinmax, _) => signature!(RESULT, RESULT, RESULT => INTS),
        (ExtSet::SpvAmdGcnShader, "CubeFaceIndexAMD") => signature!(VEC3 => FLOAT32),
        (ExtSet::SpvAmdGcnShader, "CubeFaceCoordAMD") => signature!(VEC3 => vector32(Kinds::FLOAT, 2)),
        (ExtSet::SpvAmdGcnShader, _) => signature!(=> number(Kinds::UINT, Lanes::Scalar, Width::Exactly(64))),
        (ExtSet::SpvAmdShaderBallot, "SwizzleInvocationsAMD") => signature!(RESULT, vector32(Kinds::UINT, 4) => PLAIN),
        (ExtSet::SpvAmdShaderBallot, "SwizzleInvocationsMaskedAMD") => {
            signature!(RESULT, vector32(Kinds::UINT, 3) => PLAIN)
        }
        (ExtSet::SpvAmdShaderBallot, "WriteInvocationAMD") => signature!(RESULT, RESULT, UINT32 => PLAIN),
        (ExtSet::SpvAmdShaderBallot, _) => signature!(UINT => UINT32),
        (ExtSet::SpvAmdShaderExplicitVertexParameter, _) => signature!(ANYTHING, INT32 => PLAIN),
        _ => return Ok(()),
    };
    found.check_count()?;
    found.inst.fit(signature)
}
