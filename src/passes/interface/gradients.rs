//! Stating the derivatives that a sample takes implicitly, so that it can move to where its quad is not whole.

use crate::base::Id;
use crate::edit::Cursor;
use crate::ir::Module;
use crate::ir::views::ImageType;
use crate::listing::Operand::{self, Word};
use crate::listing::Operands;
use crate::spec::{Dim, Glsl, ImageOperands, Op};

/// A sample with an implicit level of detail.
pub(super) struct ImplicitSample {
    explicit: Op,
    is_projective: bool,
    coordinate: Id,
    float: Id,
    /// How many components of the coordinate are a place in the image.
    dimensions: u32,
}

impl ImplicitSample {
    pub fn of(module: &Module, id: Id) -> Option<Self> {
        let (explicit, is_projective) = match module.op(id) {
            Op::ImageSampleImplicitLod => (Op::ImageSampleExplicitLod, false),
            Op::ImageSampleDrefImplicitLod => (Op::ImageSampleDrefExplicitLod, false),
            Op::ImageSampleProjImplicitLod => (Op::ImageSampleProjExplicitLod, true),
            Op::ImageSampleProjDrefImplicitLod => (Op::ImageSampleProjDrefExplicitLod, true),
            Op::ImageSparseSampleImplicitLod => (Op::ImageSparseSampleExplicitLod, false),
            Op::ImageSparseSampleDrefImplicitLod => (Op::ImageSparseSampleDrefExplicitLod, false),
            _ => return None,
        };
        let [sampled, coordinate] = module.args(id)?;
        let [image] = module.args(module.result_type(sampled)?)?;
        let dimensions = match module.view::<ImageType>(image)?.dim {
            Dim::Dim1D => 1,
            Dim::Dim2D => 2,
            Dim::Dim3D | Dim::Cube => 3,
            _ => return None,
        };
        // Derivatives are of 32 bits.
        let float = module.value_lanes(coordinate)?.component;
        (module.shape(float)?.scalar.width() == 32).then_some(Self {
            explicit,
            is_projective,
            coordinate,
            float,
            dimensions,
        })
    }

    /// Has the sample `id` take gradients, which are computed here. A bias of 1 doubles them.
    pub fn make_explicit(&self, at: &mut Cursor, id: Id) {
        let operands = at.module.operands(id).to_vec();
        let (head, tail) = operands.split_at(operands.iter().take_while(|operand| operand.id().is_some()).count());
        let mask = ImageOperands(tail.words().next().unwrap_or_default());
        let mut parameters = tail.ids();
        let bias = if mask.intersects(ImageOperands::BIAS) { parameters.next() } else { None };
        let (place, ty) = (self.place(at), at.module.vector_type(self.float, self.dimensions));
        let factor = bias.map(|bias| at.glsl(Glsl::Exp2, self.float, &[bias]));
        let gradients = [Op::DPdx, Op::DPdy].map(|op| {
            let gradient = at.add(op, ty, &[place]);
            factor.map_or(gradient, |factor| self.scale(at, gradient, factor))
        });
        let mask = Word(mask.0 & !ImageOperands::BIAS.0 | ImageOperands::GRAD.0);
        let parameters = gradients.into_iter().chain(parameters).map(Operand::Id);
        let operands: Vec<Operand> = head.iter().copied().chain([mask]).chain(parameters).collect();
        at.module.rewrite(id, self.explicit, &operands);
    }

    /// The coordinate after projection, and without its layer.
    fn place(&self, at: &mut Cursor) -> Id {
        let Self { coordinate, float, dimensions, .. } = *self;
        let ty = at.module.vector_type(float, dimensions);
        let place = match dimensions {
            _ if at.module.type_of(coordinate) == ty => coordinate,
            1 => at.extract(float, coordinate, 0),
            _ => {
                let operands: Vec<Operand> =
                    [coordinate.into(); 2].into_iter().chain((0..dimensions).map(Word)).collect();
                at.add_operands(Op::VectorShuffle, ty, &operands)
            }
        };
        if !self.is_projective {
            return place;
        }
        let (one, divisor) =
            (at.module.scalar_constant(float, 1_f32.to_bits().into()), at.extract(float, coordinate, dimensions));
        let reciprocal = at.add(Op::FDiv, float, &[one, divisor]);
        self.scale(at, place, reciprocal)
    }

    fn scale(&self, at: &mut Cursor, value: Id, factor: Id) -> Id {
        let op = if self.dimensions == 1 { Op::FMul } else { Op::VectorTimesScalar };
        at.add(op, at.module.type_of(value), &[value, factor])
    }
}
