//! The types in sampling, reading, writing and querying images.

use crate::check::frame::want::{FLOAT, FLOAT32, INT, INT32, INTS, Lanes, Want, any_width};
use crate::check::frame::*;
use crate::spec::{Dim, ImageOperands};

pub const RULES: &[Rule] = &[
    Rule::each("image.types", |op| op.class() == OpClass::Image, check).safety(),
    Rule::each("image.texel-pointer", ops!(ImageTexelPointer | UntypedImageTexelPointerEXT), texel_pointer).safety(),
];

fn check(inst: &Subject) -> Verdict {
    if let Some(access) = TexelAccess::of(inst.op) {
        return texel_access(inst, access);
    }
    match inst.op {
        Op::SampledImage => {
            inst.want_result(Want::Declared(Op::TypeSampledImage))?;
            inst.want_at(1, Want::Declared(Op::TypeSampler))?;
            // The two may differ in whether they are depth images.
            let (found, wanted) = (image_at(inst, false)?.ty, Image::of(inst, inst.result()?)?.ty);
            let mut pairs = inst.module.operands(found).iter().zip(inst.module.operands(wanted)).enumerate();
            require!(
                pairs.all(|(index, (left, right))| index == 2 || left == right),
                "the image must have the type {}",
                inst.name(wanted)
            );
            Ok(())
        }
        Op::Image => inst.expect_result(image_at(inst, true)?.ty, "the image"),
        Op::ImageQuerySize | Op::ImageQuerySizeLod => {
            let image = image_at(inst, false)?;
            inst.want_result(INTS)?;
            let wanted = if image.dim == Dim::Cube { 2 } else { image.plane() } + u16::from(image.is_arrayed);
            require!(inst.result_shape().lanes == wanted, "the result must have {wanted} components");
            if inst.op == Op::ImageQuerySizeLod { inst.want_at(1, INT) } else { Ok(()) }
        }
        Op::ImageQueryLevels | Op::ImageQuerySamples | Op::ImageQueryFormat | Op::ImageQueryOrder => {
            image_at(inst, false).and(inst.want_result(INT))
        }
        Op::ImageQueryLod => {
            inst.want_result(any_width(Kinds::FLOAT, Lanes::Exactly(2)))?;
            coordinate(inst, Kinds::FLOAT, image_at(inst, true)?.plane())
        }
        _ => Ok(()),
    }
}

fn image_at(inst: &Subject, with_sampler: bool) -> Verdict<Image> {
    inst.want_at(0, Want::Declared(if with_sampler { Op::TypeSampledImage } else { Op::TypeImage }))?;
    Image::of(inst, inst.type_at(0)?)
}

fn coordinate(inst: &Subject, kinds: Kinds, least: u16) -> Verdict {
    inst.want_at(1, any_width(kinds, Lanes::ScalarOrVector))?;
    require!(inst.shape_at(1)?.lanes >= least, "the coordinate must have at least {least} components");
    Ok(())
}

fn texel_access(inst: &Subject, access: TexelAccess) -> Verdict {
    let image = image_at(inst, access.takes_sampler())?;
    let kinds = match inst.op {
        // A kernel may sample at integer coordinates.
        Op::ImageSampleExplicitLod | Op::ImageSparseSampleExplicitLod => Kinds::NUMERIC,
        _ if access.takes_sampler() => Kinds::FLOAT,
        Op::ImageFetch | Op::ImageSparseFetch => Kinds::INT,
        _ => Kinds::NUMERIC,
    };
    // A cube's face and layer are one coordinate where texels are addressed directly.
    let has_layer =
        image.is_arrayed && !(image.dim == Dim::Cube && matches!(access.action, Action::Read | Action::Write));
    coordinate(inst, kinds, image.plane() + u16::from(has_layer) + u16::from(access.is_projective))?;
    texel(inst, access, image)?;
    if access.compares_depth {
        inst.want_at(2, FLOAT32)?;
    } else if access.action == Action::Gather {
        inst.want_at(2, INT32)?;
    }
    let (mask, operands) = access.extras(inst);
    image_operand_ids(mask, operands).try_for_each(|(kind, id)| extra(inst, access, image, kind, id))
}

fn texel(inst: &Subject, access: TexelAccess, image: Image) -> Verdict {
    let ty = match (access.action, access.is_sparse) {
        (Action::Write, _) => inst.type_at(2)?,
        (_, false) => inst.result()?,
        (_, true) => match inst.module.decode_type(inst.result()?) {
            Type::Struct { members: &[Operand::Id(code), Operand::Id(texel)] } if inst.satisfies(code, INT) => texel,
            _ => fail!("the result must be a struct of an integer and a texel"),
        },
    };
    let lanes = match access.action {
        Action::Read | Action::Write => Lanes::ScalarOrVector,
        Action::Sample if access.compares_depth => Lanes::Scalar,
        _ => Lanes::Exactly(4),
    };
    let want = any_width(Kinds::NUMERIC, lanes);
    require!(inst.satisfies(ty, want), "the texel must be {want}, but has the type {}", inst.name(ty));
    let fits =
        inst.component(ty) == image.texel || inst.module.op(image.texel) == Op::TypeVoid && !access.compares_depth;
    require!(fits, "the texel must be made of the image's sampled type, {}", inst.name(image.texel));
    Ok(())
}

fn extra(inst: &Subject, access: TexelAccess, image: Image, kind: ImageOperands, id: Id) -> Verdict {
    let across_plane =
        |kinds| any_width(kinds, if image.plane() == 1 { Lanes::Scalar } else { Lanes::Exactly(image.plane() as u8) });
    let want = match kind {
        ImageOperands::LOD if !access.takes_sampler() => INT,
        ImageOperands::BIAS | ImageOperands::LOD | ImageOperands::MIN_LOD => FLOAT,
        ImageOperands::GRAD => across_plane(Kinds::FLOAT),
        ImageOperands::CONST_OFFSET | ImageOperands::OFFSET => across_plane(Kinds::INT),
        ImageOperands::CONST_OFFSETS => Want::Declared(Op::TypeArray),
        ImageOperands::OFFSETS => Want::Anything,
        _ => INT,
    };
    inst.want(id, want)
}

fn texel_pointer(inst: &Subject) -> Verdict {
    let (result, is_typed) = (inst.result_pointer()?, inst.op == Op::ImageTexelPointer);
    require!(result.class == StorageClass::Image, "the result must have the storage class Image");
    let (ty, inst) = if is_typed {
        (inst.pointer_at(0)?.pointee.ok_or("the pointer must have a type")?, *inst)
    } else {
        require!(inst.pointer_at(1)?.pointee.is_none(), "the image must be an untyped pointer");
        (inst.id_at(0)?, inst.skip(1))
    };
    require!(inst.op_of(ty) == Op::TypeImage, "{} is not an image type", inst.name(ty));
    let image = Image::of(&inst, ty)?;
    let is_texel = |ty| ty == image.texel || inst.shape(ty).form == Form::Vector && inst.shape(ty).width == 16;
    require!(
        result.pointee.is_none_or(is_texel),
        "the result must point to the image's sampled type, {}",
        inst.name(image.texel)
    );
    inst.want_at(1, INTS).and_then(|()| inst.want_at(2, INT))?;
    let wanted = image.plane() + u16::from(image.is_arrayed && image.dim != Dim::Cube);
    require!(inst.shape_at(1)?.lanes == wanted, "the coordinate must have {wanted} components");
    Ok(())
}
