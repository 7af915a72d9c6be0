//! Which image operands suit which instructions and images.

use super::synchronization;
use crate::check::frame::want::{Lanes, Want, any_width};
use crate::check::frame::*;
use crate::spec::{Dim, ImageOperands as O};

pub const RULES: &[Rule] = &[
    Rule::each("image.operands", accesses_texels, operands),
    Rule::each("image.offset", accesses_texels, offsets),
    Rule::each("image.extension", accesses_texels, extension),
    Rule::each(
        "image.width",
        |op| op.class() == OpClass::Image || matches!(op, Op::ImageTexelPointer | Op::UntypedImageTexelPointerEXT),
        widths,
    ),
];

pub fn accesses_texels(op: Op) -> bool {
    TexelAccess::of(op).is_some()
}

pub fn decode(inst: &Subject) -> Verdict<(TexelAccess, Image)> {
    Ok((TexelAccess::of(inst.op).ok_or("it accesses no texels")?, Image::of(inst, inst.type_at(0)?)?))
}

fn operands(inst: &Subject) -> Verdict {
    let (access, image) = decode(inst)?;
    let (mask, operands) = access.extras(inst);
    let (has_levels, is_single) = (image.has_levels(), !image.is_multisampled);
    let is_explicit = access.action == Action::Sample && !access.has_implicit_lod;
    let gathers_levels =
        access.action == Action::Gather && !access.compares_depth && inst.has(Capability::ImageGatherBiasLodAMD);
    let stores_levels =
        matches!(access.action, Action::Read | Action::Write) && inst.has(Capability::ImageReadWriteLodAMD);
    let takes_level = is_explicit || access.action == Action::Fetch || gathers_levels || stores_levels;
    let is_shared = mask.intersects(O::NON_PRIVATE_TEXEL);
    let fitting = [
        (O::BIAS, "Bias", (access.has_implicit_lod || gathers_levels) && has_levels),
        (O::LOD, "Lod", takes_level && has_levels && is_single),
        (O::GRAD, "Grad", is_explicit && !mask.intersects(O::LOD)),
        (O::CONST_OFFSET | O::OFFSET, "an offset", image.dim != Dim::Cube),
        (O::CONST_OFFSETS, "ConstOffsets", access.action == Action::Gather && image.dim != Dim::Cube),
        (O::SAMPLE, "Sample", image.is_multisampled),
        (O::MIN_LOD, "MinLod", (access.has_implicit_lod || mask.intersects(O::GRAD)) && has_levels),
        (O::MAKE_TEXEL_AVAILABLE, "MakeTexelAvailable", access.action == Action::Write && is_shared),
        (O::MAKE_TEXEL_VISIBLE, "MakeTexelVisible", access.action == Action::Read && is_shared),
    ];
    for (operand, name, fits) in fitting {
        require!(
            fits || !mask.intersects(operand),
            "{name} does not suit this instruction, its image or its other operands"
        );
    }
    require!(
        is_single || mask.intersects(O::SAMPLE) || access.takes_sampler(),
        "a multisampled image needs the operand Sample"
    );
    let scopes = image_operand_ids(mask, operands)
        .filter(|(kind, _)| kind.intersects(O::MAKE_TEXEL_AVAILABLE | O::MAKE_TEXEL_VISIBLE));
    scopes.into_iter().try_for_each(|(_, id)| synchronization::scope(inst, id, ScopeKind::Memory))
}

fn offsets(inst: &Subject) -> Verdict {
    const FOUR_OFFSETS: Want = Want::Constant(&Want::ArrayOf(&any_width(Kinds::INT, Lanes::Exactly(2)), 4));
    let (mask, operands) = decode(inst)?.0.extras(inst);
    let kinds = mask.0 & (O::CONST_OFFSET | O::OFFSET | O::CONST_OFFSETS | O::OFFSETS).0;
    require!(kinds.count_ones() <= 1, "it may have only one kind of offset");
    for (kind, id) in image_operand_ids(mask, operands) {
        match kind {
            O::CONST_OFFSET => require!(inst.is_constant(id), "the offset {} must be a constant", inst.name(id)),
            O::CONST_OFFSETS => inst.want(id, FOUR_OFFSETS)?,
            _ => {}
        }
    }
    Ok(())
}

fn extension(inst: &Subject) -> Verdict {
    let (access, _) = decode(inst)?;
    let mask = access.extras(inst).0;
    if access.action == Action::Write {
        // A write converts its texel to the format of the image, whatever its type.
        return Ok(());
    }
    let texel = if access.is_sparse { inst.result_pair()?[1] } else { inst.result()? };
    let kind = inst.shape(texel).kind;
    require!(!mask.intersects(O::SIGN_EXTEND) || kind.any_of(Kinds::INT), "SignExtend needs a texel of integers");
    require!(!mask.intersects(O::ZERO_EXTEND) || kind == Kinds::UINT, "ZeroExtend needs a texel of unsigned integers");
    Ok(())
}

/// Coordinates, levels, offsets and the like are 32 bits wide.
fn widths(inst: &Subject) -> Verdict {
    let has_halves =
        || inst.has(Capability::Float16ImageAMD) || inst.has_extension("SPV_AMD_gpu_shader_half_float_fetch");
    let check = |id: Id| {
        let Shape { kind, width, .. } = inst.shape(id);
        require!(
            matches!(width, 0 | 32) || kind == Kinds::IEEE && width == 16 && has_halves(),
            "{} must be 32 bits wide",
            inst.name(id)
        );
        Ok(())
    };
    match TexelAccess::of(inst.op) {
        Some(access) => access.extras(inst).1.ids().chain([inst.id_at(1)?]).try_for_each(check),
        None if inst.op == Op::UntypedImageTexelPointerEXT => check(inst.id_at(2)?),
        None if matches!(inst.op, Op::ImageQuerySizeLod | Op::ImageQueryLod | Op::ImageTexelPointer) => {
            check(inst.id_at(1)?)
        }
        None => Ok(()),
    }
}
