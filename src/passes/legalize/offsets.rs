//! Texel offsets that have turned out to be constant.

use rustc_hash::FxHashSet;

use crate::base::Id;
use crate::ir::views::LoopMerge;
use crate::ir::{Function, Module};
use crate::listing::Operand::Word;
use crate::listing::Operands;
use crate::spec::{ImageOperands, LoopControl, Op, OpClass};

/// Vulkan allows `Offset` on gathers only, and `ConstOffset` on all that takes an offset.
pub(super) fn mark_constant_offsets(module: &mut Module, function: &Function) -> bool {
    let mut changed = false;
    for id in function.body() {
        if let Some(offset) = VariableOffset::of(module, id).filter(|offset| module.op(offset.value).is_constant()) {
            // The two bits are neighbours, so the operands keep their order.
            let mask = offset.mask.0 & !ImageOperands::OFFSET.0 | ImageOperands::CONST_OFFSET.0;
            module.operands_mut(id)[offset.mask_at] = Word(mask);
            changed = true;
        }
    }
    changed
}

/// Marks `Unroll` the loops whose counters an offset is computed from, unless they say otherwise.
pub(super) fn unroll_for_offsets(module: &mut Module, function: &Function) -> bool {
    let needs_constant = |&id: &Id| {
        !matches!(
            module.op(id),
            Op::ImageGather | Op::ImageDrefGather | Op::ImageSparseGather | Op::ImageSparseDrefGather
        )
    };
    let offsets = function.body().filter(needs_constant).filter_map(|id| VariableOffset::of(module, id));
    let (mut pending, mut sources): (Vec<Id>, _) = (offsets.map(|offset| offset.value).collect(), FxHashSet::default());
    while let Some(id) = pending.pop() {
        if sources.insert(id) {
            pending.extend(module.operands(id).ids());
        }
    }
    let mut changed = false;
    for block in function.blocks.values().filter(|block| block.phis.iter().any(|phi| sources.contains(phi))) {
        let Some(merge) = block.merge else { continue };
        module.update(merge, |LoopMerge { control, .. }| {
            if !control.intersects(LoopControl::UNROLL) && !control.intersects(LoopControl::DONT_UNROLL) {
                control.0 |= LoopControl::UNROLL.0;
                changed = true;
            }
        });
    }
    changed
}

/// The image operand `Offset`.
pub(super) struct VariableOffset {
    mask_at: usize,
    mask: ImageOperands,
    value: Id,
}

impl VariableOffset {
    pub fn of(module: &Module, id: Id) -> Option<Self> {
        if module.op(id).class() != OpClass::Image {
            return None;
        }
        let operands = module.operands(id);
        let mask_at = operands.iter().position(|operand| operand.word().is_some())?;
        let mask = ImageOperands(operands[mask_at].word()?);
        if !mask.intersects(ImageOperands::OFFSET) || mask.intersects(ImageOperands::CONST_OFFSET) {
            return None;
        }
        let earlier = [(ImageOperands::BIAS, 1), (ImageOperands::LOD, 1), (ImageOperands::GRAD, 2)];
        let skipped: usize = earlier.iter().filter(|(bit, _)| mask.intersects(*bit)).map(|(_, ids)| ids).sum();
        Some(Self { mask_at, mask, value: operands.get(mask_at + 1 + skipped)?.id()? })
    }
}
