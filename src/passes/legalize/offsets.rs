//! Texel offsets that have turned out to be constant.

use crate::base::Id;
use crate::ir::{Function, Module};
use crate::listing::Operand::Word;
use crate::spec::{ImageOperands, OpClass};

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
