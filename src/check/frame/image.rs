//! Image types, and the opcodes that access texels, decoded.

use super::context::Context;
use super::subject::Subject;
use super::verdict::{Verdict, require};
use crate::base::Id;
use crate::listing::{Operand, Operands};
use crate::spec::{Dim, ImageOperands, Op};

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
    pub fn of(cx: &Context, ty: Id) -> Verdict<Self> {
        let module = cx.module;
        let ty = if module.op(ty) == Op::TypeSampledImage { module.arg(ty, 0) } else { ty };
        require!(module.op(ty) == Op::TypeImage, "{} is not an image type", cx.name(ty));
        let word = |index| module.word(ty, index);
        let dim = Dim::from_word(word(1)).ok_or("the image has an unknown dimensionality")?;
        let (is_arrayed, is_multisampled) = (word(3) != 0, word(4) != 0);
        Ok(Self { ty, texel: module.arg(ty, 0), dim, is_arrayed, is_multisampled, sampled: word(5), format: word(6) })
    }

    pub fn has_levels(self) -> bool {
        matches!(self.dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Cube)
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
pub struct TexelAccess {
    pub action: Action,
    pub is_sparse: bool,
    pub is_projective: bool,
    pub compares_depth: bool,
    pub has_implicit_lod: bool,
}

impl TexelAccess {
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
            ImageGather | ImageGatherQCOM => Some(plain(Action::Gather)),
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
        match inst.skip(2 + usize::from(has_third) + usize::from(inst.op == Op::ImageGatherQCOM)).operands {
            [Operand::Word(mask), rest @ ..] => (ImageOperands(*mask), rest),
            _ => (ImageOperands::NONE, &[]),
        }
    }
}

/// Each image operand that takes ids, in order, with each of its ids.
pub fn image_operand_ids(mask: ImageOperands, operands: &[Operand]) -> impl Iterator<Item = (ImageOperands, Id)> {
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
