//! The effects of an instruction, which may depend on its operands.

use super::Module;
use crate::base::Id;
use crate::listing::Operands;
use crate::spec::{Effects, ExtSet, Glsl, ImageOperands, MemoryAccess, Op};

impl Module {
    /// The effects of `id`. Memory that is itself volatile is a matter for the analysis of memory.
    #[inline]
    pub fn effects(&self, id: Id) -> Effects {
        match self.op(id) {
            op @ (Op::Load | Op::Store | Op::CopyMemory) if self.is_ordered_access(id) => {
                op.effects().union(Effects::READS_WORLD).union(Effects::WRITES_WORLD)
            }
            Op::ImageRead | Op::ImageSparseRead if self.has_volatile_texel(id) => {
                Effects::READS_WORLD.union(Effects::WRITES_WORLD)
            }
            Op::ExtInst => self.ext_inst_effects(id),
            op => op.effects(),
        }
    }

    /// Whether a load, store or copy is volatile or takes part in the memory model's ordering.
    #[inline]
    pub fn is_ordered_access(&self, id: Id) -> bool {
        let plain = MemoryAccess::ALIGNED | MemoryAccess::NONTEMPORAL;
        let mut words = self.operands(id).words();
        // A copy may have a mask for each of its pointers.
        while let Some(mask) = words.next() {
            if mask & !plain.0 != 0 {
                return true;
            }
            if MemoryAccess(mask).intersects(MemoryAccess::ALIGNED) {
                words.next();
            }
        }
        false
    }

    fn has_volatile_texel(&self, id: Id) -> bool {
        let mask = self.operands(id).words().next().map(ImageOperands).unwrap_or_default();
        mask.intersects(ImageOperands::VOLATILE_TEXEL)
    }

    fn ext_inst_effects(&self, id: Id) -> Effects {
        let Some((import, number)) = self.ext_inst(id) else { return Effects::UNKNOWN };
        match import.set {
            Some(ExtSet::GlslStd450) => Glsl::from_word(number).map_or(Effects::UNKNOWN, Glsl::effects),
            Some(ExtSet::SpvAmdShaderTrinaryMinmax) => Effects::PURE,
            _ if import.is_debug_info() => Effects::PURE,
            Some(_) => Effects::OPAQUE,
            None if import.is_non_semantic => Effects::OPAQUE,
            None => Effects::UNKNOWN,
        }
    }

    /// Whether all of `insts` may be copied.
    pub fn can_duplicate(&self, mut insts: impl Iterator<Item = Id>) -> bool {
        insts.all(|id| !self.effects(id).intersects(Effects::UNIQUE))
    }
}
