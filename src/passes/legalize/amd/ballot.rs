//! `SPV_AMD_shader_ballot` as subgroup operations.
//!
//! An invocation learns its number by counting the bits below its own. A built-in would have to be `Flat` in a fragment
//! shader and may not be in a vertex shader, and one function can serve both.

use crate::base::Id;
use crate::edit::{Cursor, add_capability, require_version};
use crate::ir::Module;
use crate::listing::Operand::Word;
use crate::spec::{AmdBallotOp, Capability, GroupOperation, Op, Scope, Version};

/// Makes a reduction or a scan that of a subgroup, and says whether `id` is one.
pub fn replace_arithmetic(module: &mut Module, id: Id) -> Result<bool, &'static str> {
    let Some(op) = subgroup_form(module.op(id)) else { return Ok(false) };
    if module.args(id).and_then(|[scope]| module.index_value(scope)) != Some(Scope::Subgroup.word()) {
        return Err("only a subgroup has such an operation without the extension");
    }
    require(module, Capability::GroupNonUniformArithmetic);
    let operands = module.operands(id).to_vec();
    module.rewrite(id, op, &operands);
    Ok(true)
}

fn subgroup_form(op: Op) -> Option<Op> {
    use Op::*;
    Some(match op {
        GroupIAddNonUniformAMD | GroupIAdd => GroupNonUniformIAdd,
        GroupFAddNonUniformAMD | GroupFAdd => GroupNonUniformFAdd,
        GroupFMinNonUniformAMD | GroupFMin => GroupNonUniformFMin,
        GroupUMinNonUniformAMD | GroupUMin => GroupNonUniformUMin,
        GroupSMinNonUniformAMD | GroupSMin => GroupNonUniformSMin,
        GroupFMaxNonUniformAMD | GroupFMax => GroupNonUniformFMax,
        GroupUMaxNonUniformAMD | GroupUMax => GroupNonUniformUMax,
        GroupSMaxNonUniformAMD | GroupSMax => GroupNonUniformSMax,
        _ => return None,
    })
}

pub fn expand(at: &mut Cursor, op: AmdBallotOp, ty: Id, args: &[Id]) -> Option<Id> {
    require(at.module, Capability::GroupNonUniformBallot);
    let (uint, boolean) = (at.module.uint_type(), at.module.bool_type());
    Some(match (op, args) {
        (AmdBallotOp::SwizzleInvocationsAMD, &[data, offsets]) => {
            let (own, three) = (own_number(at), at.module.uint_constant(3));
            let in_quad = at.add(Op::BitwiseAnd, uint, &[own, three]);
            let quad = at.add(Op::BitwiseXor, uint, &[own, in_quad]);
            let offset =
                at.add(Op::VectorExtractDynamic, at.module.value_lanes(offsets)?.component, &[offsets, in_quad]);
            let source = at.add(Op::IAdd, uint, &[quad, offset]);
            read_if_active(at, ty, data, source)
        }
        (AmdBallotOp::SwizzleInvocationsMaskedAMD, &[data, masks]) => {
            let component = at.module.value_lanes(masks)?.component;
            let [and, or, xor] = [0, 1, 2].map(|lane| at.extract(component, masks, lane));
            // The masks apply within a group of 32.
            let group = at.module.uint_constant(!31);
            let and = at.add(Op::BitwiseOr, uint, &[and, group]);
            let steps = [(Op::BitwiseAnd, and), (Op::BitwiseOr, or), (Op::BitwiseXor, xor)];
            let source = steps.into_iter().fold(own_number(at), |number, (op, mask)| at.add(op, uint, &[number, mask]));
            read_if_active(at, ty, data, source)
        }
        (AmdBallotOp::WriteInvocationAMD, &[input, written, chosen]) => {
            let own = own_number(at);
            let is_chosen = at.add(Op::IEqual, boolean, &[own, chosen]);
            at.select(is_chosen, written, input)
        }
        (AmdBallotOp::MbcntAMD, &[mask]) => {
            // The extension's text has a mask of 32 bits, and GLSL one of 64.
            let words = Some(at.module.int_width(mask)? / 32).filter(|&words| words > 0)?;
            let [low_type, ballot_type] = [words, 4].map(|len| at.module.vector_type(uint, len));
            let mut parts = vec![at.module.uint_constant(0); 5 - words as usize];
            parts[0] = if at.module.type_of(mask) == low_type { mask } else { at.add(Op::Bitcast, low_type, &[mask]) };
            let ballot = at.add(Op::CompositeConstruct, ballot_type, &parts);
            count_below(at, ty, ballot)
        }
        _ => return None,
    })
}

fn require(module: &mut Module, capability: Capability) {
    require_version(module, Version::V1_3);
    add_capability(module, capability);
}

/// How many bits `ballot` has for the invocations with lower numbers, active or not.
fn count_below(at: &mut Cursor, ty: Id, ballot: Id) -> Id {
    let scope = at.module.uint_constant(Scope::Subgroup.word());
    let operands = [scope.into(), Word(GroupOperation::ExclusiveScan.word()), ballot.into()];
    at.add_operands(Op::GroupNonUniformBallotBitCount, ty, &operands)
}

fn own_number(at: &mut Cursor) -> Id {
    let (uint, ones) = (at.module.uint_type(), at.module.uint_constant(u32::MAX));
    let ballot_type = at.module.vector_type(uint, 4);
    let everyone = at.module.intern(Op::ConstantComposite, Some(ballot_type), &[ones.into(); 4]);
    count_below(at, uint, everyone)
}

/// The `data` of the invocation `source`, or 0 if that is not active.
fn read_if_active(at: &mut Cursor, ty: Id, data: Id, source: Id) -> Id {
    require(at.module, Capability::GroupNonUniformShuffle);
    let (uint, boolean, yes) = (at.module.uint_type(), at.module.bool_type(), at.module.bool_constant(true));
    let (scope, ballot_type) = (at.module.uint_constant(Scope::Subgroup.word()), at.module.vector_type(uint, 4));
    let active = at.add(Op::GroupNonUniformBallot, ballot_type, &[scope, yes]);
    let is_active = at.add(Op::GroupNonUniformBallotBitExtract, boolean, &[scope, active, source]);
    let (read, zero) = (at.add(Op::GroupNonUniformShuffle, ty, &[scope, data, source]), at.module.null(ty));
    at.select(is_active, read, zero)
}
