//! Cooperative vectors in memory, and their products with matrices.

use crate::check::frame::*;
use crate::spec::{ComponentType, CooperativeVectorMatrixLayout};

pub const RULES: &[Rule] = &[
    Rule::each("vector.memory", reaches_memory, memory),
    Rule::each("vector.product", ops!(CooperativeVectorMatrixMulNV | CooperativeVectorMatrixMulAddNV), product),
    Rule::each("vector.outer-product", ops!(CooperativeVectorOuterProductAccumulateNV), outer_product),
];

fn reaches_memory(op: Op) -> bool {
    op.name().starts_with("OpCooperativeVector")
}

fn memory(inst: &Subject) -> Verdict {
    for pointer in inst.operands.ids().filter(|&id| inst.shape(id).form == Form::Pointer) {
        let pointee = inst.module.pointee(pointer).ok_or("the pointer must have a type")?;
        let is_array = matches!(inst.op_of(pointee), Op::TypeArray | Op::TypeRuntimeArray);
        let holds_numbers = is_array && inst.shape(inst.module.arg(pointee, 0)).is_scalar_or_vector(Kinds::NUMERIC);
        require!(holds_numbers, "a pointer must point to an array of scalars or vectors of numbers");
    }
    Ok(())
}

/// The enumerant that the constant at `index` is, if that is known.
fn enumerant<T>(inst: &Subject, index: usize, kind: &str, decode: fn(u32) -> Option<T>) -> Verdict<Option<T>> {
    let Some(value) = inst.known(inst.id_at(index)?) else { return Ok(None) };
    decode(value).map(Some).ok_or_else(|| format!("{value} is not a {kind}").into())
}

fn product(inst: &Subject) -> Verdict {
    let has_bias = inst.op == Op::CooperativeVectorMatrixMulAddNV;
    let sizes = inst.skip(if has_bias { 8 } else { 5 });
    let interpretation = |index| enumerant(inst, index, "component type", ComponentType::from_word);
    let is_packed = matches!(
        interpretation(1)?,
        None | Some(ComponentType::SignedInt8PackedNV | ComponentType::UnsignedInt8PackedNV)
    );
    interpretation(4)?;
    if has_bias {
        interpretation(7)?;
    }
    enumerant(&sizes, 2, "matrix layout", CooperativeVectorMatrixLayout::from_word)?;
    let Shape { kind, width, lanes, .. } = inst.result_shape();
    require!(
        width == 32 || width == 16 && kind == Kinds::IEEE,
        "the result must hold 32-bit integers, or 16- or 32-bit floats"
    );
    let fits = |lanes: u16, size| lanes == 0 || inst.known(size).is_none_or(|size| size == u32::from(lanes));
    require!(fits(lanes, sizes.id_at(0)?), "the result must have M components");
    require!(is_packed || fits(inst.shape_at(0)?.lanes, sizes.id_at(1)?), "the input must have K components");
    Ok(())
}

fn outer_product(inst: &Subject) -> Verdict {
    let [a, b] = [inst.type_at(2)?, inst.type_at(3)?].map(|ty| inst.component(ty));
    require!(a == b, "the vectors must have the same component type");
    Ok(())
}
