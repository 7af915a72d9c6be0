//! Which images a module may declare, and which instructions suit them.

use rustc_hash::FxHashSet;

use super::image_operands::{accesses_texels, decode};
use crate::check::frame::*;
use crate::ir::views::Load;
use crate::spec::{Dim, GatherModes, ImageFormat, ImageOperands};

pub const RULES: &[Rule] = &[
    Rule::each("image.declaration", ops!(TypeImage), declaration),
    Rule::each("image.wide-texels", ops!(TypeImage), wide_texels).pedantic(),
    Rule::each("image.gather-mode", ops!(ImageGatherQCOM), gather_mode),
    Rule::each("image.with-sampler", ops!(TypeSampledImage), with_sampler),
    Rule::each("image.access", accesses_texels, access),
    Rule::each("image.subpass", ops!(ImageRead), subpass).vuid("VUID-StandaloneSpirv-SubpassData-04660"),
    Rule::each("image.level", accesses_texels, level).pedantic(),
    Rule::each(
        "image.query",
        ops!(ImageQuerySize | ImageQuerySizeLod | ImageQueryLevels | ImageQueryLod | ImageQuerySamples),
        query,
    ),
    Rule::each("image.atomic", ops!(ImageTexelPointer | UntypedImageTexelPointerEXT), atomic),
    Rule::each("image.attachment", ops!(ColorAttachmentReadEXT), attachment),
    Rule::function("image.sampled-use", sampled_uses)
        .when(|cx| !cx.options.before_hlsl_legalization && has_sampled_images(cx)),
    Rule::module("image.processing", processing).when(|cx| {
        use Capability::*;
        cx.has_any(&[TextureSampleWeightedQCOM, TextureBlockMatchQCOM, TextureBlockMatch2QCOM])
    }),
];

fn declaration(inst: &Subject) -> Verdict {
    let image = Image::of(inst, inst.id)?;
    let is_attachment = image.sampled == 2 && image.format == ImageFormat::Unknown.word();
    match image.dim {
        Dim::SubpassData => require!(is_attachment, "subpass data has Sampled 2 and the format Unknown"),
        Dim::TileImageDataEXT => require!(
            is_attachment && !image.is_arrayed && inst.word_at(2)? == 0 && inst.op_of(image.texel) != Op::TypeVoid,
            "tile data has a sampled type, Depth 0, Arrayed 0, Sampled 2 and the format Unknown"
        ),
        _ if image.is_multisampled && image.sampled == 2 => require!(
            inst.has(Capability::StorageImageMultisample),
            "a multisampled storage image needs the capability StorageImageMultisample"
        ),
        _ => {}
    }
    Ok(())
}

fn wide_texels(inst: &Subject) -> Verdict {
    let image = Image::of(inst, inst.id)?;
    let is_wide = inst.shape(image.texel).is_scalar(Kinds::INT) && inst.shape(image.texel).width == 64;
    require!(!is_wide || inst.has(Capability::Int64ImageEXT), "64-bit texels need the capability Int64ImageEXT");
    Ok(())
}

fn with_sampler(inst: &Subject) -> Verdict {
    let image = Image::of(inst, inst.id)?;
    require!(
        image.sampled != 2,
        vuid = "VUID-StandaloneSpirv-OpTypeSampledImage-06671",
        "the image is declared for use without a sampler"
    );
    require!(image.dim != Dim::Buffer || inst.version < Version::V1_6, "from SPIR-V 1.6 on, a buffer has no sampler");
    Ok(())
}

fn access(inst: &Subject) -> Verdict {
    let (access, image) = decode(inst)?;
    let dim = image.dim;
    require!(!access.takes_sampler() || !image.is_multisampled, "a multisampled image cannot be sampled");
    let can_project = !image.is_arrayed && matches!(dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Rect);
    require!(!access.is_projective || can_project, "the image has no projective sampling");
    match access.action {
        Action::Sample => {}
        Action::Gather => {
            require!(matches!(dim, Dim::Dim2D | Dim::Cube | Dim::Rect), "the image must be 2D, Cube or Rect")
        }
        Action::Fetch => {
            require!(dim != Dim::Cube && image.sampled == 1, "the image must have Sampled 1, and be no cube")
        }
        Action::Read | Action::Write => {
            require!(image.sampled != 1, "the image is declared for use with a sampler");
            require!(dim != Dim::SubpassData || inst.op == Op::ImageRead, "subpass data can only be read");
            require!(dim != Dim::TileImageDataEXT, "tile data is read by OpColorAttachmentReadEXT");
            let needed = match dim {
                Dim::Dim1D => Capability::Image1D,
                Dim::Rect => Capability::ImageRect,
                Dim::Buffer => Capability::ImageBuffer,
                Dim::Cube if image.is_arrayed => Capability::ImageCubeArray,
                _ if image.is_multisampled && image.is_arrayed => Capability::ImageMSArray,
                _ => return Ok(()),
            };
            require!(image.sampled == 0 || inst.has(needed), "such a storage image needs the capability {needed:?}");
        }
    }
    Ok(())
}

fn subpass(inst: &Subject) -> Verdict {
    let is_subpass = decode(inst)?.1.dim == Dim::SubpassData;
    require!(!is_subpass || is_origin(inst, inst.id_at(1)?), "subpass data is read at the constant (0, 0)");
    Ok(())
}

fn is_origin(cx: &Context, coordinate: Id) -> bool {
    match cx.op_of(coordinate) {
        Op::ConstantNull => true,
        Op::ConstantComposite => {
            cx.module.operands(coordinate).ids().all(|part| cx.module.scalar_bits(part) == Some(0))
        }
        _ => false,
    }
}

fn level(inst: &Subject) -> Verdict {
    let (access, _) = decode(inst)?;
    let is_explicit = access.action == Action::Sample && !access.has_implicit_lod;
    require!(
        !is_explicit || access.extras(inst).0.intersects(ImageOperands::LOD | ImageOperands::GRAD),
        "it needs the operand Lod or Grad"
    );
    Ok(())
}

fn query(inst: &Subject) -> Verdict {
    let image = Image::of(inst, inst.type_at(0)?)?;
    match inst.op {
        Op::ImageQuerySizeLod => {
            require!(image.has_levels() && !image.is_multisampled, "the image has no levels of detail")
        }
        Op::ImageQuerySize => {
            require!(!matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT), "an attachment has no size");
            require!(
                !image.has_levels() || image.is_multisampled || image.sampled != 1,
                "the image has levels of detail, so it needs OpImageQuerySizeLod"
            );
        }
        Op::ImageQuerySamples => {
            require!(image.dim == Dim::Dim2D && image.is_multisampled, "the image must be 2D and multisampled")
        }
        _ => require!(image.has_levels(), "the image has no levels of detail"),
    }
    Ok(())
}

fn atomic(inst: &Subject) -> Verdict {
    let ty = if inst.op == Op::ImageTexelPointer { inst.pointer_at(0)?.pointee } else { inst.id_at(0).ok() };
    let image = Image::of(inst, ty.ok_or("the pointer must have a type")?)?;
    require!(
        !matches!(image.dim, Dim::SubpassData | Dim::TileImageDataEXT),
        "an attachment has no pointers to its texels"
    );
    let has_layers = matches!(image.dim, Dim::Dim1D | Dim::Dim2D | Dim::Cube);
    require!(!image.is_arrayed || has_layers, "an arrayed image must be 1D, 2D or Cube");
    let sample = inst.id_at(inst.operands.len() - 1)?;
    require!(
        image.is_multisampled || inst.known(sample) == Some(0),
        "the image has one sample, so the sample must be the constant 0"
    );
    if let Some(vector) = inst.result_pointer()?.pointee.filter(|&ty| inst.shape(ty).form == Form::Vector) {
        let format = if inst.shape(vector).lanes == 2 { ImageFormat::Rg16f } else { ImageFormat::Rgba16f };
        let is_allowed = inst.has(Capability::AtomicFloat16VectorNV) && matches!(inst.shape(vector).lanes, 2 | 4);
        require!(
            is_allowed && image.format == format.word(),
            "a pointer to a vector needs the capability AtomicFloat16VectorNV and the format {format:?}"
        );
    }
    Ok(())
}

fn gather_mode(inst: &Subject) -> Verdict {
    inst.want_at(3, want::CONSTANT32)?;
    let Some(value) = inst.known(inst.id_at(3)?) else { return Ok(()) };
    let needed = match GatherModes::from_word(value) {
        Some(GatherModes::Gather4x1QCOM) => Capability::ImageGatherLinearQCOM,
        Some(_) => Capability::ImageGatherExtendedModesQCOM,
        None => fail!("{value} is not a gather mode"),
    };
    require!(inst.has(needed), "this mode needs the capability {needed:?}");
    Ok(())
}

fn attachment(inst: &Subject) -> Verdict {
    let image = Image::of(inst, inst.type_at(0)?)?;
    require!(image.dim == Dim::TileImageDataEXT, "the image must be TileImageDataEXT");
    require!(
        inst.component(inst.result()?) == image.texel,
        "the texel must be made of the image's sampled type, {}",
        inst.name(image.texel)
    );
    Ok(())
}

fn has_sampled_images(cx: &Context) -> bool {
    cx.module.globals().iter().any(|&id| cx.op_of(id) == Op::TypeSampledImage)
}

fn sampled_uses(cx: &Context, flow: &Flow, report: &mut Report) {
    if !flow.function.body().any(|id| cx.op_of(id) == Op::SampledImage) {
        return;
    }
    report.each(flow.function.code(), |inst| {
        for used in inst.operands.ids().filter(|&used| cx.op_of(used) == Op::SampledImage) {
            let takes_one = match inst.op {
                Op::Phi | Op::Select | Op::Store | Op::ConvertSampledImageToUNV => {
                    cx.has(Capability::BindlessTextureNV)
                }
                op => op.class() == OpClass::Image || op == Op::CopyObject,
            };
            require!(
                takes_one && cx.facts[used].home == cx.facts[inst.id].home,
                "{} is an OpSampledImage, so only image instructions of its own block may use it",
                cx.name(used)
            );
        }
        Ok(())
    });
}

/// The operands of an instruction of image processing that need decorations, with those of their textures and samplers.
fn processed(op: Op) -> Option<(&'static [usize], Decoration, Option<Decoration>)> {
    use Op::*;
    match op {
        ImageSampleWeightedQCOM => Some((&[2], Decoration::WeightTextureQCOM, None)),
        ImageBlockMatchSSDQCOM
        | ImageBlockMatchSADQCOM
        | ImageBlockMatchGatherSSDQCOM
        | ImageBlockMatchGatherSADQCOM => Some((&[0, 2], Decoration::BlockMatchTextureQCOM, None)),
        ImageBlockMatchWindowSSDQCOM | ImageBlockMatchWindowSADQCOM => {
            Some((&[0, 2], Decoration::BlockMatchTextureQCOM, Some(Decoration::BlockMatchSamplerQCOM)))
        }
        _ => None,
    }
}

/// The pointers that the texture and the sampler of `id` are loaded from. They are one for a combined image sampler.
fn sources(cx: &Context, id: Id) -> [Option<Id>; 2] {
    let parts = if cx.op_of(id) == Op::SampledImage { [0, 1].map(|index| cx.module.arg(id, index)) } else { [id; 2] };
    parts.map(|part| cx.module.view(part).map(|Load { pointer }| pointer))
}

/// Image processing takes only what is decorated for it, and nothing else takes that.
fn processing(cx: &Context, report: &mut Report) {
    const KINDS: [Decoration; 3] =
        [Decoration::WeightTextureQCOM, Decoration::BlockMatchTextureQCOM, Decoration::BlockMatchSamplerQCOM];
    let is_decorated = |id| KINDS.iter().any(|&kind| cx.module.has_decoration(id, kind));
    let reserved: FxHashSet<Id> = cx.section(Section::Globals).filter(|&id| is_decorated(id)).collect();
    let code = cx.module.functions.iter().flat_map(|function| function.body());
    report.each(
        code.filter(|&id| cx.op_of(id).class() == OpClass::Image && cx.op_of(id) != Op::SampledImage),
        |inst| {
            let Some((positions, of_texture, of_sampler)) = processed(inst.op) else {
                let is_reserved = |id| sources(cx, id).into_iter().flatten().any(|source| reserved.contains(&source));
                require!(
                    inst.op == Op::ImageBoxFilterQCOM || !inst.operands.ids().any(is_reserved),
                    "it cannot take what is decorated for image processing"
                );
                return Ok(());
            };
            for &position in positions {
                let id = inst.id_at(position)?;
                for (source, kind) in sources(cx, id).into_iter().zip([Some(of_texture), of_sampler]) {
                    let Some(kind) = kind else { continue };
                    require!(
                        source.is_some_and(|source| cx.module.has_decoration(source, kind)),
                        "{} must be loaded from a variable with the decoration {kind:?}",
                        cx.name(id)
                    );
                }
            }
            Ok(())
        },
    );
}
