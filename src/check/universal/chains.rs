//! Pointer arithmetic, beyond its types: indexes, strides, arrays of blocks, raw chains and descriptor heaps.

use StorageClass::*;

use crate::base::limits;
use crate::check::frame::*;
use crate::ir::views::CopyObject;
use crate::spec::{BuiltIn, Constraint, RawAccessChainOperands};

pub const RULES: &[Rule] = &[
    Rule::each("chain.negative-index", has_indexes, negative_index).when(|cx| cx.is_logical()),
    Rule::each("chain.stride", steps_over_elements, stride).when(|cx| cx.is_shader()),
    Rule::each("chain.block-element", steps_over_elements, block_element),
    Rule::each("chain.block-array", is_untyped_chain, block_array),
    Rule::each("chain.raw", ops!(RawAccessChainNV), raw),
    Rule::each("chain.heap", ops!(BufferPointerEXT), heap),
];

fn has_indexes(op: Op) -> bool {
    op.constrained(Constraint::Index).is_some()
}

pub fn steps_over_elements(op: Op) -> bool {
    use Op::*;
    matches!(op, PtrAccessChain | InBoundsPtrAccessChain | UntypedPtrAccessChainKHR | UntypedInBoundsPtrAccessChainKHR)
}

pub fn is_untyped_chain(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        UntypedAccessChainKHR
            | UntypedInBoundsAccessChainKHR
            | UntypedPtrAccessChainKHR
            | UntypedInBoundsPtrAccessChainKHR
    )
}

/// An access chain of any kind, decoded.
pub struct Chain<'a> {
    pub base: Id,
    /// What the base is taken to point to.
    pub ty: Id,
    /// How many whole values of `ty` it steps over.
    pub element: Option<Id>,
    pub indexes: &'a [Operand],
}

impl<'a> Chain<'a> {
    pub fn of(inst: &Subject<'a>) -> Option<Self> {
        let is_untyped = is_untyped_chain(inst.op);
        if !(is_untyped || steps_over_elements(inst.op) || inst.op.is_access_chain()) {
            return None;
        }
        let rest = inst.skip(usize::from(is_untyped));
        let base = rest.id_at(0).ok()?;
        let ty = if is_untyped { inst.id_at(0).ok()? } else { inst.module.pointee(base)? };
        let element = steps_over_elements(inst.op).then(|| rest.id_at(1).ok()).flatten();
        Some(Self { base, ty, element, indexes: rest.skip(1 + usize::from(element.is_some())).operands })
    }
}

#[inline]
fn negative_index(inst: &Subject) -> Verdict {
    let is_signed = |id| inst.shape(id).kind == Kinds::SINT;
    if inst.contains(inst.id, Contents::PHYSICAL_POINTER) || !inst.operands.ids().any(is_signed) {
        return Ok(());
    }
    for (positions, _) in inst.op.constraints() {
        if let Some(index) = inst.skip(positions.start).operands.ids().find(|&index| inst.is_negative(index)) {
            fail!("the index {} is negative", inst.name(index));
        }
    }
    Ok(())
}

fn stride(inst: &Subject) -> Verdict {
    let Some(Chain { base, .. }) = Chain::of(inst) else { return Ok(()) };
    let is_laid_out = match inst.result_pointer()?.class {
        Uniform | StorageBuffer | PhysicalStorageBuffer | PushConstant => true,
        Workgroup => inst.has(Capability::WorkgroupMemoryExplicitLayoutKHR),
        _ => false,
    };
    let ty = inst.type_of(base)?;
    let has_stride = [Decoration::ArrayStride, Decoration::ArrayStrideIdEXT]
        .iter()
        .any(|&kind| inst.module.has_decoration(ty, kind));
    require!(!is_laid_out || has_stride, "the type of the base needs an ArrayStride");
    Ok(())
}

/// Blocks are separate descriptors, so no pointer steps from one to the next.
fn block_element(inst: &Subject) -> Verdict {
    let Some(Chain { ty, element: Some(element), .. }) = Chain::of(inst) else { return Ok(()) };
    let is_descriptor = inst.is_block(ty) && !inst.contains(inst.id, Contents::PHYSICAL_POINTER);
    require!(
        !is_descriptor || inst.module.scalar_bits(element).is_none_or(|steps| steps == 0),
        "{} is a block, so the element must be 0",
        inst.name(ty)
    );
    Ok(())
}

/// The pointers that `pointer` is derived from by `step`, itself first.
fn origins(pointer: Id, step: impl Fn(Id) -> Option<Id>) -> impl Iterator<Item = Id> {
    // A bound keeps a long run of copies from making the walk quadratic.
    std::iter::successors(Some(pointer), move |&id| step(id)).take(limits::TYPE_DEPTH as usize)
}

fn copied_from(cx: &Context, id: Id) -> Option<Id> {
    cx.module.view(id).map(|CopyObject { value }| value)
}

fn block_array(inst: &Subject) -> Verdict {
    let Some(Chain { base, ty, .. }) = Chain::of(inst) else { return Ok(()) };
    let held = origins(base, |id| copied_from(inst, id)).last().and_then(|variable| inst.held_by(variable));
    if [Some(ty), held].into_iter().flatten().any(|ty| inst.contains(ty, Contents::BLOCK_ARRAY)) {
        require!(held == Some(ty), "an array of blocks can be indexed only in a variable, and by that variable's type");
    }
    Ok(())
}

fn raw(inst: &Subject) -> Verdict {
    let Some(pointee) = inst.result_pointer()?.pointee else { fail!("the result must be a typed pointer") };
    let is_aggregate = matches!(inst.op_of(pointee), Op::TypeArray | Op::TypeMatrix | Op::TypeStruct);
    require!(!is_aggregate, "the result cannot point to an array, a matrix or a struct");
    let stride = inst.id_at(1)?;
    require!(inst.op_of(stride) == Op::Constant, "the stride must be an OpConstant");
    let robustness = RawAccessChainOperands(inst.word_at(4).unwrap_or(0));
    let per_element = robustness.intersects(RawAccessChainOperands::ROBUSTNESS_PER_ELEMENT_NV);
    let per_component = robustness.intersects(RawAccessChainOperands::ROBUSTNESS_PER_COMPONENT_NV);
    require!(!(per_element && per_component), "it is robust per component or per element, but not both");
    require!(!per_element || inst.module.scalar_bits(stride) != Some(0), "robustness per element needs a stride");
    let is_physical = inst.contains(inst.id, Contents::PHYSICAL_POINTER);
    require!(!(is_physical && (per_element || per_component)), "PhysicalStorageBuffer memory has no robustness");
    Ok(())
}

fn heap(inst: &Subject) -> Verdict {
    let step = |id| copied_from(inst, id).or_else(|| Some(Chain::of(&inst.subject(id))?.base));
    let is_heap = |id| inst.module.decoration_word(id, Decoration::BuiltIn) == Some(BuiltIn::ResourceHeapEXT.word());
    let is_open = |id| inst.op_of(id) == Op::FunctionParameter;
    require!(
        origins(inst.id_at(0)?, step).any(|id| is_heap(id) || is_open(id)),
        "the buffer must lie in the built-in ResourceHeapEXT"
    );
    Ok(())
}
