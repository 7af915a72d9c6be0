//! Which operations and image operands suit which images.

use crate::check::frame::*;
use crate::spec::{Dim, ImageOperands};

pub const RULES: &[Rule] =
    &[Rule::each("image.operands", |op| op.section() == Section::Globals && !op.is_ext_inst(), check)];

pub fn check(inst: &Subject) -> Verdict {
    let (cx, id) = (inst.cx, inst.id);
    for used in inst.operands.ids().filter(|&used| cx.module.op(used) == Op::SampledImage) {
        let takes_one = inst.op != Op::Phi
            && inst.op != Op::Select
            && inst.op != Op::ReturnValue
            && inst.op != Op::CompositeConstruct;
        let is_beside = cx.facts[used].home == cx.facts[id].home;
        require!(
            takes_one && is_beside || cx.options.before_hlsl_legalization,
            "{} is an OpSampledImage, so only image instructions of its own block may use it",
            cx.name(used)
        );
    }
    if inst.op.class() != OpClass::Image {
        return Ok(());
    }
    let Ok(image) = inst.type_at(0).and_then(|ty| Image::of(inst, ty)) else { return Ok(()) };
    let has_levels = matches!(image.dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Cube);
    match inst.op {
        Op::ImageQuerySizeLod => {
            require!(has_levels && !image.is_multisampled, "the image has no levels of detail");
        }
        Op::ImageQueryLevels | Op::ImageQueryLod => {
            require!(has_levels, "the image has no levels of detail");
        }
        Op::ImageQuerySize => {
            require!(
                !has_levels || image.is_multisampled || image.sampled != 1,
                "the image has levels of detail, so it needs OpImageQuerySizeLod"
            );
        }
        Op::ImageQuerySamples => {
            require!(image.dim == Dim::Dim2D && image.is_multisampled, "the image must be 2D and multisampled");
        }
        _ => {}
    }
    TexelAccess::of(inst.op).map_or(Ok(()), |access| {
        suits(cx, inst, access, image)?;
        operands(cx, inst, access, image, has_levels)
    })
}

fn suits(cx: &Context, inst: &Subject, access: TexelAccess, image: Image) -> Verdict {
    let dim = image.dim;
    require!(!access.takes_sampler() || !image.is_multisampled, "a multisampled image cannot be sampled");
    if access.is_projective {
        require!(
            !image.is_arrayed && matches!(dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Rect),
            "the image has no projective sampling"
        );
    }
    match access.action {
        Action::Sample => {}
        Action::Gather => {
            require!(matches!(dim, Dim::Dim2D | Dim::Cube | Dim::Rect), "the image must be 2D, Cube or Rect");
        }
        Action::Fetch => {
            require!(dim != Dim::Cube && image.sampled == 1, "the image must have Sampled 1, and be no cube");
        }
        Action::Read | Action::Write => {
            require!(image.sampled != 1, "the image is declared for use with a sampler");
            require!(dim != Dim::SubpassData || inst.op == Op::ImageRead, "subpass data can only be read");
            let needed = match dim {
                Dim::Dim1D => Capability::Image1D,
                Dim::Rect => Capability::ImageRect,
                Dim::Buffer => Capability::ImageBuffer,
                Dim::Cube if image.is_arrayed => Capability::ImageCubeArray,
                _ if image.is_multisampled && image.is_arrayed => Capability::ImageMSArray,
                _ => return Ok(()),
            };
            require!(image.sampled == 0 || cx.has(needed), "such a storage image needs the capability {needed:?}");
        }
    }
    Ok(())
}

fn operands(cx: &Context, inst: &Subject, access: TexelAccess, image: Image, has_levels: bool) -> Verdict {
    use ImageOperands as O;
    let (mask, operands) = access.extras(inst);
    let is_explicit = access.action == Action::Sample && !access.has_implicit_lod;
    let gathers_levels = access.action == Action::Gather && cx.has(Capability::ImageGatherBiasLodAMD);
    let stores_levels =
        matches!(access.action, Action::Read | Action::Write) && cx.has(Capability::ImageReadWriteLodAMD);
    let fitting = [
        (O::BIAS, "Bias", (access.has_implicit_lod || gathers_levels) && has_levels),
        (
            O::LOD,
            "Lod",
            (is_explicit || access.action == Action::Fetch || gathers_levels || stores_levels)
                && has_levels
                && !image.is_multisampled,
        ),
        (O::GRAD, "Grad", is_explicit && !mask.intersects(O::LOD)),
        (O::CONST_OFFSET | O::OFFSET, "an offset", image.dim != Dim::Cube),
        (O::CONST_OFFSETS, "ConstOffsets", access.action == Action::Gather && image.dim != Dim::Cube),
        (O::SAMPLE, "Sample", image.is_multisampled),
        (O::MIN_LOD, "MinLod", (access.has_implicit_lod || mask.intersects(O::GRAD)) && has_levels),
        (
            O::MAKE_TEXEL_AVAILABLE,
            "MakeTexelAvailable",
            access.action == Action::Write && mask.intersects(O::NON_PRIVATE_TEXEL),
        ),
        (
            O::MAKE_TEXEL_VISIBLE,
            "MakeTexelVisible",
            access.action == Action::Read && mask.intersects(O::NON_PRIVATE_TEXEL),
        ),
    ];
    for (operand, name, fits) in fitting {
        require!(
            fits || !mask.intersects(operand),
            "{name} does not suit this instruction, its image or its other operands"
        );
    }
    require!(!is_explicit || mask.intersects(O::LOD | O::GRAD), "it needs the operand Lod or Grad");
    require!(!image.is_multisampled || mask.intersects(O::SAMPLE), "a multisampled image needs the operand Sample");
    let offsets = mask.0 & (O::CONST_OFFSET | O::OFFSET | O::CONST_OFFSETS | O::OFFSETS).0;
    require!(offsets.count_ones() <= 1, "it may have only one kind of offset");
    for (kind, id) in image_operand_ids(mask, operands) {
        require!(
            !kind.intersects(O::CONST_OFFSET | O::CONST_OFFSETS) || inst.is_constant(id),
            "the offset {} must be a constant",
            cx.name(id)
        );
    }
    Ok(())
}
