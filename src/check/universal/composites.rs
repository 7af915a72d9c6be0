//! Building composites and taking them apart.

use crate::base::limits;
use crate::check::frame::want::{BOOL, COMPONENT, Lanes, RESULT, Want, any_width};
use crate::check::frame::*;

pub const RULES: &[Rule] = &[
    Rule::each("composite.types", |op| op.class() == OpClass::Composite, check).safety(),
    Rule::each("composite.vector-parts", ops!(CompositeConstruct), several_parts),
    Rule::each("composite.copy-logical", ops!(CopyLogical), distinct_types),
    Rule::each("composite.conditional", ops!(ConditionalCopyObjectINTEL), conditional),
];

pub fn check(inst: &Subject) -> Verdict {
    match inst.op {
        Op::CompositeConstruct if inst.result_shape().form == Form::Vector => construct_vector(inst),
        Op::CompositeConstruct => one_for_each_part(inst),
        Op::CompositeConstructReplicateEXT => replicate(inst),
        Op::CompositeInsert => {
            inst.expect_result(inst.type_at(1)?, "the composite")?;
            inst.expect_type(inst.id_at(0)?, indexed(&inst.skip(1))?, "the part that the indexes select")
        }
        Op::VectorShuffle => shuffle(inst),
        Op::CopyLogical => {
            let (from, to) = (inst.type_at(0)?, inst.result()?);
            require!(
                inst.match_logically(from, to),
                "{} and {} do not match logically",
                inst.name(from),
                inst.name(to)
            );
            Ok(())
        }
        Op::CompositeExtract => extract(inst),
        _ => Ok(()),
    }
}

fn several_parts(inst: &Subject) -> Verdict {
    let needs_several = inst.op_of(inst.result()?) == Op::TypeVector && !inst.has(Capability::LongVectorEXT);
    require!(inst.operands.len() > 1 || !needs_several, "a vector is built from at least two parts");
    Ok(())
}

fn distinct_types(inst: &Subject) -> Verdict {
    require!(inst.type_at(0)? != inst.result()?, "the two types must differ");
    Ok(())
}

fn conditional(inst: &Subject) -> Verdict {
    require!(inst.operands.len().is_multiple_of(2), "it takes pairs of a condition and a value");
    inst.operands
        .ids()
        .zip([Want::Constant(&BOOL), RESULT].into_iter().cycle())
        .try_for_each(|(id, want)| inst.want(id, want))
}

#[inline]
fn extract(inst: &Subject) -> Verdict {
    inst.expect_result(indexed(inst)?, "the part that the indexes select")
}

/// The type of the part of the first operand that the literals after it select.
#[inline]
fn indexed(inst: &Subject) -> Verdict<Id> {
    let mut ty = inst.type_at(0)?;
    let count = inst.operands.len() - 1;
    require!((1..=limits::INDEXES).contains(&count), "it takes from 1 to {} indexes", limits::INDEXES);
    for index in inst.operands.words() {
        require!(inst.module.part_count(ty).is_none_or(|len| index < len), "{} has no part {index}", inst.name(ty));
        ty = part(inst, ty, index)?;
    }
    Ok(ty)
}

/// The type of part `index` of `ty`, where an index is only checked against a struct.
#[inline]
pub fn part(inst: &Subject, ty: Id, index: u32) -> Verdict<Id> {
    let position = match inst.module.op(ty) {
        Op::TypeStruct => index as usize,
        Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray | Op::TypeVectorIdEXT => 0,
        Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV | Op::TypeNodePayloadArrayAMDX => 0,
        _ => return Err(Violation::new(|| format!("{} is not a composite type", inst.name(ty)))),
    };
    let part = inst.module.operands(ty).get(position).and_then(|part| part.id());
    part.ok_or_else(|| Violation::new(|| format!("{} has no member {index}", inst.name(ty))))
}

/// The operands are the members, elements or columns of the result.
pub fn one_for_each_part(inst: &Subject) -> Verdict {
    let (ty, found) = (inst.result()?, inst.operands.len());
    let wanted = match inst.module.decode_type(ty) {
        Type::Other(Op::TypeTensorARM) => return Ok(()),
        Type::RuntimeArray { .. } => fail!("a runtime array cannot be built"),
        Type::Struct { members } => Some(members.len()),
        _ if inst.result_shape().form == Form::Cooperative => Some(1),
        Type::Array { len, .. } => inst.module.scalar_bits(len).map(|len| usize::try_from(len).unwrap_or(usize::MAX)),
        Type::Other(Op::TypeVectorIdEXT) => Some(usize::from(inst.result_shape().lanes)).filter(|&lanes| lanes != 0),
        _ => part(inst, ty, 0).map(|_| inst.module.part_count(ty).map(|len| len as usize))?,
    };
    if let Some(wanted) = wanted.filter(|&wanted| wanted != found) {
        require!(inst.has(Capability::LongCompositesINTEL), "{} has {wanted} parts, not {found}", inst.name(ty));
        return Ok(());
    }
    (0..)
        .zip(inst.operands.ids())
        .try_for_each(|(index, id)| inst.expect_type(id, part(inst, ty, index)?, "its part of the result"))
}

/// The operand is every part of the result.
pub fn replicate(inst: &Subject) -> Verdict {
    let ty = inst.result()?;
    let distinct = match inst.module.decode_type(ty) {
        Type::Other(Op::TypeTensorARM) => 0,
        Type::Struct { members } => members.len() as u32,
        _ => 1,
    };
    (0..distinct).try_for_each(|index| inst.expect_type(inst.id_at(0)?, part(inst, ty, index)?, "a part of the result"))
}

fn construct_vector(inst: &Subject) -> Verdict {
    let (ty, wanted) = (inst.result()?, u32::from(inst.result_shape().lanes));
    let (mut found, mut is_known) = (0, wanted != 0);
    for id in inst.operands.ids() {
        match inst.shape(id) {
            shape if shape.form == Form::Vector => {
                same_component(inst, id)?;
                found += u32::from(shape.lanes);
                is_known &= shape.lanes != 0;
            }
            _ => {
                inst.want(id, COMPONENT)?;
                found += 1;
            }
        }
    }
    require!(found == wanted || !is_known, "{} has {wanted} components, but the operands have {found}", inst.name(ty));
    Ok(())
}

fn shuffle(inst: &Subject) -> Verdict {
    const VECTOR: Want = any_width(Kinds::ALL, Lanes::Vector);
    const UNDEFINED: u32 = u32::MAX;
    inst.want_result(VECTOR)?;
    for index in 0..2 {
        inst.want_at(index, VECTOR)?;
        same_component(inst, inst.id_at(index)?)?;
    }
    let (wanted, found) = (usize::from(inst.result_shape().lanes), inst.operands.len() - 2);
    require!(wanted == found || wanted == 0, "the result has {wanted} components, but {found} are selected");
    let lanes = [inst.shape_at(0)?.lanes, inst.shape_at(1)?.lanes].map(u32::from);
    for index in inst.operands.words().filter(|&index| index != UNDEFINED) {
        require!(index < lanes[0] + lanes[1] || lanes.contains(&0), "the two vectors have no component {index}");
    }
    Ok(())
}

/// The vector or matrix `id` must be made of the same scalars as the result.
pub fn same_component(inst: &Subject, id: Id) -> Verdict {
    let (found, wanted) = (inst.component(inst.type_of(id)?), inst.component(inst.result()?));
    require!(
        found == wanted,
        "{} is made of {}, but the result of {}",
        inst.name(id),
        inst.name(found),
        inst.name(wanted)
    );
    Ok(())
}
