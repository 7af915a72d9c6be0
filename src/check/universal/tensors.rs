//! Tensors, and the layouts and views that address a tensor in a buffer.

use crate::check::frame::want::{BOOL, INT, INT32, Want};
use crate::check::frame::*;
use crate::spec::{TensorClampMode, TensorOperands};

pub const RULES: &[Rule] = &[
    Rule::each("tensor.type", ops!(TypeTensorARM), declaration),
    Rule::each("tensor.constant", ops!(ConstantComposite | SpecConstantComposite), constant)
        .when(|cx| cx.has(Capability::TensorsARM)),
    Rule::each("tensor.access", ops!(TensorReadARM | TensorWriteARM), access),
    Rule::each("tensor.size", ops!(TensorQuerySizeARM), size),
    Rule::each("tensor.layout-type", ops!(TypeTensorLayoutNV | TypeTensorViewNV), layout_type),
    Rule::each(
        "tensor.layout",
        |op| op.name().starts_with("OpTensorLayout") || op.name().starts_with("OpTensorView"),
        layout,
    ),
];

/// An `OpTypeTensorARM`, decoded.
struct Tensor {
    element: Id,
    rank: Option<Id>,
    shape: Option<Id>,
}

impl Tensor {
    fn of(cx: &Context, ty: Id) -> Verdict<Self> {
        require!(cx.op_of(ty) == Op::TypeTensorARM, "{} is not a tensor type", cx.name(ty));
        let declaration = cx.subject(ty);
        Ok(Self { element: declaration.id_at(0)?, rank: declaration.id_at(1).ok(), shape: declaration.id_at(2).ok() })
    }

    /// Its rank, which it must have, if that is known.
    fn rank(&self, cx: &Context) -> Verdict<Option<u32>> {
        Ok(cx.known(self.rank.ok_or("the tensor must have a rank")?))
    }

    /// Its size in each dimension, as far as that is known.
    fn sizes(&self, cx: &Context) -> impl Iterator<Item = Option<u64>> {
        let shape = self.shape.filter(|&shape| cx.op_of(shape) == Op::ConstantComposite);
        shape.into_iter().flat_map(|shape| cx.module.operands(shape).ids()).map(|size| cx.module.scalar_bits(size))
    }
}

/// `id` must be an array with an integer for each dimension.
fn per_dimension(inst: &Subject, id: Id, rank: Option<u32>) -> Verdict {
    let ty = inst.type_of(id)?;
    let holds_integers =
        matches!(inst.module.decode_type(ty), Type::Array { element, .. } if inst.satisfies(element, INT));
    let has_length = inst.module.part_count(ty).zip(rank).is_none_or(|(len, rank)| len == rank);
    require!(holds_integers && has_length, "{} must be an array of one integer for each dimension", inst.name(id));
    Ok(())
}

fn declaration(inst: &Subject) -> Verdict {
    let tensor = Tensor::of(inst, inst.id)?;
    require!(inst.shape(tensor.element).form == Form::Scalar, "the element type must be a scalar");
    let Some(rank) = tensor.rank else { return Ok(()) };
    inst.want(rank, Want::Constant(&INT))?;
    require!(inst.known(rank) != Some(0), "the rank must be at least 1");
    let Some(shape) = tensor.shape else { return Ok(()) };
    require!(inst.is_constant(shape), "{} is not a constant", inst.name(shape));
    per_dimension(inst, shape, inst.known(rank))?;
    require!(tensor.sizes(inst).all(|size| size != Some(0)), "each dimension must be at least 1");
    Ok(())
}

/// The parts of a tensor are its elements, or tensors of its inner dimensions.
fn constant(inst: &Subject) -> Verdict {
    let Ok(whole) = Tensor::of(inst, inst.result()?) else { return Ok(()) };
    require!(whole.shape.is_some(), "only a tensor with a shape has constants");
    let (rank, outermost) = (whole.rank(inst)?, whole.sizes(inst).next().flatten());
    let count = inst.operands.len() as u64;
    require!(
        outermost.is_none_or(|size| size == count),
        "the tensor has {} parts, not {count}",
        outermost.unwrap_or(0)
    );
    for id in inst.operands.ids() {
        match rank {
            None => {}
            Some(1) => inst.expect_type(id, whole.element, "an element of the tensor")?,
            Some(rank) => {
                let part = Tensor::of(inst, inst.type_of(id)?)?;
                let sizes = part.sizes(inst).zip(whole.sizes(inst).skip(1));
                let is_inner = part.element == whole.element
                    && part.shape.is_some()
                    && part.rank(inst)?.is_none_or(|inner| inner == rank.wrapping_sub(1))
                    && sizes.filter_map(|(one, other)| one.zip(other)).all(|(one, other)| one == other);
                require!(is_inner, "{} must be a tensor of the same elements and the inner dimensions", inst.name(id));
            }
        }
    }
    Ok(())
}

fn access(inst: &Subject) -> Verdict {
    use TensorOperands as O;
    let (tensor, is_read) = (Tensor::of(inst, inst.type_at(0)?)?, inst.op == Op::TensorReadARM);
    per_dimension(inst, inst.id_at(1)?, tensor.rank(inst)?)?;
    let (data, rest) = if is_read { (inst.result()?, inst.skip(2)) } else { (inst.type_at(2)?, inst.skip(3)) };
    let element = if inst.op_of(data) == Op::TypeArray { inst.module.arg(data, 0) } else { data };
    require!(element == tensor.element, "it moves one element of the tensor, or an array of them");
    let mask = O(rest.word_at(0).unwrap_or(0));
    let foreign =
        if is_read { O::MAKE_ELEMENT_AVAILABLE_ARM } else { O::MAKE_ELEMENT_VISIBLE_ARM | O::OUT_OF_BOUNDS_VALUE_ARM };
    require!(!mask.intersects(foreign), "a tensor operand is for an access in the other direction");
    let has_scope = mask.intersects(O::MAKE_ELEMENT_AVAILABLE_ARM | O::MAKE_ELEMENT_VISIBLE_ARM);
    require!(
        !has_scope || mask.intersects(O::NON_PRIVATE_ELEMENT_ARM),
        "making an element available or visible needs NonPrivateElementARM"
    );
    if mask.intersects(O::OUT_OF_BOUNDS_VALUE_ARM) {
        let value = rest.id_at(1)?;
        require!(
            inst.component(inst.type_of(value)?) == tensor.element,
            "{} must have the element type of the tensor",
            inst.name(value)
        );
    }
    Ok(())
}

fn size(inst: &Subject) -> Verdict {
    let rank = Tensor::of(inst, inst.type_at(0)?)?.rank(inst)?;
    let dimension = inst.known(inst.id_at(1)?);
    require!(
        dimension.zip(rank).is_none_or(|(dimension, rank)| dimension < rank),
        "the dimension must be less than the rank"
    );
    Ok(())
}

fn layout_type(inst: &Subject) -> Verdict {
    inst.want_at(0, INT32)?;
    let dimensions = inst.known(inst.id_at(0)?);
    require!(dimensions.is_none_or(|count| (1..=5).contains(&count)), "a tensor has from 1 to 5 dimensions");
    if inst.op == Op::TypeTensorLayoutNV {
        inst.want_at(1, INT32)?;
        require!(
            inst.known(inst.id_at(1)?).is_none_or(|mode| TensorClampMode::from_word(mode).is_some()),
            "the last operand is not a clamp mode"
        );
        return Ok(());
    }
    inst.want_at(1, BOOL)?;
    inst.want_from(2, INT32)?;
    let order = inst.skip(2).operands;
    let mut known: Vec<u32> = order.ids().filter_map(|id| inst.known(id)).collect();
    known.sort_unstable();
    let is_permutation = dimensions.is_none_or(|count| count as usize == order.len())
        && known.array_windows().all(|[one, next]| one != next)
        && known.last().is_none_or(|&last| (last as usize) < order.len());
    require!(is_permutation, "the last operands must be a permutation of the dimensions");
    Ok(())
}

fn layout(inst: &Subject) -> Verdict {
    inst.want_from(1, INT32)?;
    let each = match inst.op {
        Op::TensorLayoutSetClampValueNV | Op::TensorViewSetClipNV => return Ok(()),
        Op::TensorLayoutSliceNV => 2,
        _ => 1,
    };
    let dimensions = inst.subject(inst.result()?).id_at(0).ok().and_then(|id| inst.known(id));
    let count = inst.operands.len() - 1;
    require!(
        dimensions.is_none_or(|dimensions| count == each * dimensions as usize),
        "it takes {each} operands for each dimension"
    );
    Ok(())
}
