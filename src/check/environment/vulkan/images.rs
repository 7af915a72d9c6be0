//! The images that Vulkan has, and what may be done with them.

use crate::check::environment::common::{root_of, standalone};
use crate::check::frame::*;
use crate::ir::views::Load;
use crate::spec::{Dim, ImageFormat, ImageOperands, rows};

const VULKAN: Environments = Environments::VULKAN;

pub const RULES: &[Rule] = &[
    Rule::each("vulkan.image-type", ops!(TypeImage), declaration).only(VULKAN),
    Rule::each("vulkan.image-format", ops!(TypeImage), format).vulkan(standalone!("Image-04965")),
    Rule::each("vulkan.image-sign", accesses_texels, signedness).vulkan(standalone!("Image-04965")),
    Rule::each("vulkan.image-access", accesses_texels, access).only(VULKAN),
    Rule::each("vulkan.image-offset", accesses_texels, offset).vulkan("VUID-RuntimeSpirv-Offset-10213"),
    Rule::each("vulkan.unknown-format", ops!(ImageRead | ImageSparseRead | ImageWrite), unknown_format).only(VULKAN),
    Rule::each("vulkan.image-query", |op| op.name().starts_with("OpImageQuery"), query).only(VULKAN),
    Rule::each("vulkan.texel-pointer", ops!(ImageTexelPointer | UntypedImageTexelPointerEXT), texel_pointer)
        .only(VULKAN),
];

fn accesses_texels(op: Op) -> bool {
    TexelAccess::of(op).is_some()
}

/// The kind and the width of the numbers that a shader sees the texels of a format as.
fn converted(format: u32) -> Option<(Kinds, u16)> {
    Some(rows! { ImageFormat::from_word(format)?, ImageFormat;
        return None => { Unknown }
        (Kinds::IEEE, 32) => {
            Rgba32f Rgba16f R32f Rgba8 Rgba8Snorm Rg32f Rg16f R11fG11fB10f R16f Rgba16 Rgb10A2 Rg16 Rg8 R16 R8
            Rgba16Snorm Rg16Snorm Rg8Snorm R16Snorm R8Snorm
        }
        (Kinds::SINT, 32) => { Rgba32i Rgba16i Rgba8i R32i Rg32i Rg16i Rg8i R16i R8i }
        (Kinds::UINT, 32) => { Rgba32ui Rgba16ui Rgba8ui R32ui Rgb10a2ui Rg32ui Rg16ui Rg8ui R16ui R8ui }
        (Kinds::SINT, 64) => { R64i }
        (Kinds::UINT, 64) => { R64ui }
    })
}

fn declaration(inst: &Subject) -> Verdict {
    let image = Image::of(inst, inst.id)?;
    let texel = inst.shape(image.texel);
    require!(
        texel.width == 32 || texel.width == 64 && texel.kind.any_of(Kinds::INT),
        vuid = standalone!("OpTypeImage-04656"),
        "in Vulkan a texel is made of 32-bit numbers or 64-bit integers"
    );
    require!(image.sampled != 0, vuid = standalone!("OpTypeImage-04657"), "in Vulkan Sampled must be 1 or 2");
    require!(image.dim != Dim::Rect, vuid = standalone!("OpTypeImage-09638"), "Vulkan has no Rect images");
    require!(
        image.dim != Dim::SubpassData || !image.is_arrayed,
        vuid = standalone!("OpTypeImage-06214"),
        "in Vulkan subpass data cannot be arrayed"
    );
    Ok(())
}

fn format(inst: &Subject) -> Verdict {
    let image = Image::of(inst, inst.id)?;
    let Some((kind, width)) = converted(image.format) else { return Ok(()) };
    let (texel, kinds) = (inst.shape(image.texel), if kind == Kinds::IEEE { Kinds::FLOAT } else { Kinds::INT });
    require!(
        texel.kind.any_of(kinds) && texel.width == width,
        "this format needs a {width}-bit {kinds} as the sampled type"
    );
    Ok(())
}

fn signedness(inst: &Subject) -> Verdict {
    let (Some(access), image) = (TexelAccess::of(inst.op), Image::of(inst, inst.type_at(0)?)?) else { return Ok(()) };
    let (declared, mask) = (inst.shape(image.texel).kind, access.extras(inst).0);
    if !declared.any_of(Kinds::INT) {
        return Ok(());
    }
    let extends_zeros = mask.intersects(ImageOperands::ZERO_EXTEND);
    let is_signed = mask.intersects(ImageOperands::SIGN_EXTEND) || declared == Kinds::SINT && !extends_zeros;
    let (sign, other) = if is_signed { ("signed", Kinds::UINT) } else { ("unsigned", Kinds::SINT) };
    require!(
        converted(image.format).is_none_or(|(kind, _)| kind != other),
        "the access is {sign}, but the format of the image is not"
    );

    Ok(())
}

fn access(inst: &Subject) -> Verdict {
    let (Some(access), image) = (TexelAccess::of(inst.op), Image::of(inst, inst.type_at(0)?)?) else { return Ok(()) };
    require!(
        !access.compares_depth || image.dim != Dim::Dim3D,
        vuid = standalone!("OpImage-04777"),
        "in Vulkan a 3D image has no comparison of depth"
    );
    match access.action {
        Action::Gather if !access.compares_depth => require!(
            inst.is_constant(inst.id_at(2)?),
            vuid = standalone!("OpImageGather-04664"),
            "in Vulkan the component must be a constant"
        ),
        Action::Read => {
            let texel = if access.is_sparse { inst.result_pair()?[1] } else { inst.result()? };
            require!(
                inst.shape(texel).lanes == 4,
                vuid = standalone!("Result-04780"),
                "in Vulkan the texel that is read has four components"
            );
        }
        _ => {}
    }
    Ok(())
}

fn offset(inst: &Subject) -> Verdict {
    let Some(access) = TexelAccess::of(inst.op) else { return Ok(()) };
    let (mask, options) = (access.extras(inst).0, inst.options);
    let is_allowed =
        access.action == Action::Gather || options.before_hlsl_legalization || options.allow_offset_texture_operand;
    require!(is_allowed || !mask.intersects(ImageOperands::OFFSET), "in Vulkan only a gather takes the operand Offset");
    if options.pedantic
        && mask.intersects(ImageOperands::OFFSET | ImageOperands::CONST_OFFSET | ImageOperands::CONST_OFFSETS)
    {
        require!(
            Image::of(inst, inst.type_at(0)?)?.sampled == 1,
            vuid = standalone!("Offset-04865"),
            "in Vulkan a storage image takes no offset"
        );
    }
    Ok(())
}

fn unknown_format(inst: &Subject) -> Verdict {
    let image = Image::of(inst, inst.type_at(0)?)?;
    let needed = match inst.op {
        Op::ImageWrite => Capability::StorageImageWriteWithoutFormat,
        _ => Capability::StorageImageReadWithoutFormat,
    };
    require!(
        image.format != ImageFormat::Unknown.word() || image.dim == Dim::SubpassData || inst.has(needed),
        "the image has no format, so it needs the capability {needed:?}"
    );
    Ok(())
}

fn query(inst: &Subject) -> Verdict {
    let image = inst.id_at(0)?;
    if matches!(inst.op, Op::ImageQuerySizeLod | Op::ImageQueryLod | Op::ImageQueryLevels) {
        require!(
            Image::of(inst, inst.type_of(image)?)?.sampled == 1,
            vuid = standalone!("OpImageQuerySizeLod-04659"),
            "in Vulkan the image must have Sampled 1"
        );
    }
    let pointer = inst.module.view::<Load>(image).map(|load| load.pointer);
    require!(
        pointer
            .and_then(|pointer| root_of(inst, pointer))
            .is_none_or(|root| root.class != StorageClass::TileAttachmentQCOM),
        vuid = standalone!("TileAttachmentQCOM-10697"),
        "a tile attachment cannot be queried"
    );
    Ok(())
}

fn texel_pointer(inst: &Subject) -> Verdict {
    use ImageFormat::*;
    let (ty, vuid) = match inst.op {
        Op::ImageTexelPointer => (inst.pointer_at(0)?.pointee, standalone!("OpImageTexelPointer-04658")),
        _ => (Some(inst.id_at(0)?), standalone!("OpUntypedImageTexelPointerEXT-11416")),
    };
    let Some(image) = ty.and_then(|ty| Image::of(inst, ty).ok()) else { return Ok(()) };
    let has_atomics = match ImageFormat::from_word(image.format) {
        Some(R64i | R64ui | R32f | R32i | R32ui) => true,
        Some(Rg16f | Rgba16f) => inst.has(Capability::AtomicFloat16VectorNV),
        _ => false,
    };
    require!(has_atomics, vuid = vuid, "in Vulkan the format must be R32f, R32i, R32ui, R64i or R64ui");
    Ok(())
}
