//! Sampling, reading, writing and querying images.

use super::want::{FLOAT, FLOAT32, INT, INT32, INTS, Lanes, Want, any_width};
use crate::base::Id;
use crate::check::shape::{Form, Kinds};
use crate::check::subject::Subject;
use crate::check::{Verdict, require};
use crate::ir::Type;
use crate::listing::{Operand, Operands};
use crate::spec::{Dim, ImageOperands, Op, StorageClass};

/// An `OpTypeImage`, decoded.
#[derive(Clone, Copy)]
pub struct Image {
    pub ty: Id,
    pub texel: Id,
    pub dim: Dim,
    pub is_arrayed: bool,
    pub is_multisampled: bool,
    /// 1 for use with a sampler, 2 for storage, 0 if that is not known.
    pub sampled: u32,
    pub format: u32,
}

impl Image {
    /// Decodes an image type, or the image type of a sampled image type.
    pub fn of(inst: &Subject, ty: Id) -> Verdict<Self> {
        let module = inst.module;
        let ty = if module.op(ty) == Op::TypeSampledImage { module.arg(ty, 0) } else { ty };
        require!(module.op(ty) == Op::TypeImage, "{} is not an image type", inst.name(ty));
        let word = |index| module.word(ty, index);
        let dim = Dim::from_word(word(1)).ok_or("the image has an unknown dimensionality")?;
        let (is_arrayed, is_multisampled) = (word(3) != 0, word(4) != 0);
        Ok(Self { ty, texel: module.arg(ty, 0), dim, is_arrayed, is_multisampled, sampled: word(5), format: word(6) })
    }

    /// How many coordinates pick a place in one layer.
    pub fn plane(self) -> u16 {
        match self.dim {
            Dim::Dim1D | Dim::Buffer => 1,
            Dim::Dim3D | Dim::Cube => 3,
            _ => 2,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Sample,
    Gather,
    Fetch,
    Read,
    Write,
}

/// What an opcode that accesses texels does.
#[derive(Clone, Copy)]
pub struct Access {
    pub action: Action,
    pub is_sparse: bool,
    pub is_projective: bool,
    pub compares_depth: bool,
    pub has_implicit_lod: bool,
}

impl Access {
    pub fn of(op: Op) -> Option<Self> {
        use Op::*;
        let plain = |action| Self {
            action,
            is_sparse: false,
            is_projective: false,
            compares_depth: false,
            has_implicit_lod: false,
        };
        let sparse = |op| Some(Self { is_sparse: true, ..Self::of(op)? });
        let implicit = |op| Some(Self { has_implicit_lod: true, ..Self::of(op)? });
        match op {
            ImageSampleExplicitLod => Some(plain(Action::Sample)),
            ImageSampleDrefExplicitLod => Some(Self { compares_depth: true, ..plain(Action::Sample) }),
            ImageSampleProjExplicitLod => Some(Self { is_projective: true, ..plain(Action::Sample) }),
            ImageSampleProjDrefExplicitLod => {
                Some(Self { is_projective: true, compares_depth: true, ..plain(Action::Sample) })
            }
            ImageSampleImplicitLod => implicit(ImageSampleExplicitLod),
            ImageSampleDrefImplicitLod => implicit(ImageSampleDrefExplicitLod),
            ImageSampleProjImplicitLod => implicit(ImageSampleProjExplicitLod),
            ImageSampleProjDrefImplicitLod => implicit(ImageSampleProjDrefExplicitLod),
            ImageGather => Some(plain(Action::Gather)),
            ImageDrefGather => Some(Self { compares_depth: true, ..plain(Action::Gather) }),
            ImageFetch => Some(plain(Action::Fetch)),
            ImageRead => Some(plain(Action::Read)),
            ImageWrite => Some(plain(Action::Write)),
            ImageSparseSampleImplicitLod => sparse(ImageSampleImplicitLod),
            ImageSparseSampleExplicitLod => sparse(ImageSampleExplicitLod),
            ImageSparseSampleDrefImplicitLod => sparse(ImageSampleDrefImplicitLod),
            ImageSparseSampleDrefExplicitLod => sparse(ImageSampleDrefExplicitLod),
            ImageSparseGather => sparse(ImageGather),
            ImageSparseDrefGather => sparse(ImageDrefGather),
            ImageSparseFetch => sparse(ImageFetch),
            ImageSparseRead => sparse(ImageRead),
            _ => None,
        }
    }

    pub fn takes_sampler(self) -> bool {
        matches!(self.action, Action::Sample | Action::Gather)
    }

    /// The image operands' mask, and the operands that follow it.
    pub fn extras<'a>(self, inst: &Subject<'a>) -> (ImageOperands, &'a [Operand]) {
        let has_third = self.compares_depth || matches!(self.action, Action::Gather | Action::Write);
        match inst.skip(2 + usize::from(has_third)).operands {
            [Operand::Word(mask), rest @ ..] => (ImageOperands(*mask), rest),
            _ => (ImageOperands::NONE, &[]),
        }
    }
}

/// Each image operand that takes ids, in order, with each of its ids.
pub fn extra_ids(mask: ImageOperands, operands: &[Operand]) -> impl Iterator<Item = (ImageOperands, Id)> {
    use ImageOperands as O;
    const TAKERS: [O; 12] = [
        O::BIAS,
        O::LOD,
        O::GRAD,
        O::GRAD,
        O::CONST_OFFSET,
        O::OFFSET,
        O::CONST_OFFSETS,
        O::SAMPLE,
        O::MIN_LOD,
        O::MAKE_TEXEL_AVAILABLE,
        O::MAKE_TEXEL_VISIBLE,
        O::OFFSETS,
    ];
    TAKERS.into_iter().filter(move |&taker| mask.intersects(taker)).zip(operands.ids())
}

pub fn check(inst: &Subject) -> Verdict {
    if let Some(access) = Access::of(inst.op) {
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
            coordinate(inst, Kinds::NUMERIC, image_at(inst, true)?.plane())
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

fn texel_access(inst: &Subject, access: Access) -> Verdict {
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
    extra_ids(mask, operands).try_for_each(|(kind, id)| extra(inst, access, image, kind, id))
}

fn texel(inst: &Subject, access: Access, image: Image) -> Verdict {
    let ty = match (access.action, access.is_sparse) {
        (Action::Write, _) => inst.type_at(2)?,
        (_, false) => inst.result()?,
        (_, true) => match inst.module.decode_type(inst.result()?) {
            Type::Struct { members: &[Operand::Id(code), Operand::Id(texel)] } if inst.satisfies(code, INT) => texel,
            _ => return Err("the result must be a struct of an integer and a texel".into()),
        },
    };
    let lanes = match access.action {
        Action::Read | Action::Write => Lanes::ScalarOrVector,
        Action::Sample if access.compares_depth => Lanes::Scalar,
        _ => Lanes::Exactly(4),
    };
    let want = any_width(Kinds::NUMERIC, lanes);
    require!(inst.satisfies(ty, want), "the texel must be {want}, but has the type {}", inst.name(ty));
    let fits = inst.facts.component(ty) == image.texel
        || inst.module.op(image.texel) == Op::TypeVoid && !access.compares_depth;
    require!(fits, "the texel must be made of the image's sampled type, {}", inst.name(image.texel));
    Ok(())
}

fn extra(inst: &Subject, access: Access, image: Image, kind: ImageOperands, id: Id) -> Verdict {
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

pub fn texel_pointer(inst: &Subject) -> Verdict {
    let result = inst.result_pointer()?;
    require!(result.class == StorageClass::Image, "the result must have the storage class Image");
    inst.want_at(0, Want::PointerTo(Op::TypeImage))?;
    let image = Image::of(inst, inst.pointer_at(0)?.pointee.ok_or("the pointer must have a type")?)?;
    let is_texel =
        |ty| ty == image.texel || inst.facts.shape(ty).form == Form::Vector && inst.facts.shape(ty).width == 16;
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
