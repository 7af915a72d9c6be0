//! Random decorations of values, and random float modes.

use spvasm_opt::spirv::{Capability, Decoration, ExecutionMode, FPFastMathMode, Op};
use spvasm_opt::{Id, Version};

use super::generator::{Generator, Ty};

/// Which decorations a program may have. One with all of them at once would leave little to compare.
#[derive(Clone, Copy, Default)]
pub struct Palette {
    relaxes: bool,
    promises_no_wrap: bool,
    limits_floats: bool,
}

impl Generator<'_> {
    pub fn choose_palette(&mut self) {
        self.palette = Palette {
            relaxes: self.one_in(2),
            promises_no_wrap: self.one_in(3) && self.version >= Version::V1_4,
            limits_floats: self.one_in(2),
        };
    }

    pub fn decorate_value(&mut self, id: Id, op: Op, ty: Ty) {
        self.perhaps_relax(id, ty);
        match op {
            Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical
                if self.palette.promises_no_wrap && self.one_in(4) =>
            {
                let promise = self.pick(&[Decoration::NoSignedWrap, Decoration::NoUnsignedWrap]);
                self.b.emit(Op::Decorate, (id, promise));
            }
            Op::FAdd | Op::FSub | Op::FMul if self.palette.limits_floats => match self.below(3) {
                1 => self.b.emit(Op::Decorate, (id, Decoration::NoContraction)),
                2 if self.version >= Version::V1_4 => {
                    self.b.capability(Capability::FloatControls2);
                    self.b.extension("SPV_KHR_float_controls2");
                    let mask = self.pick(&[FPFastMathMode::NONE, FPFastMathMode::NOT_INF, FPFastMathMode::NOT_NA_N]);
                    self.b.emit(Op::Decorate, (id, Decoration::FPFastMathMode, mask));
                }
                _ => {}
            },
            _ => {}
        }
    }

    /// `id` is a value, or a variable that holds one, of the type `ty`.
    pub fn perhaps_relax(&mut self, id: Id, ty: Ty) {
        let is_32_bits = matches!(ty, Ty::Uint | Ty::Float | Ty::Pair | Ty::Quad | Ty::Array);
        if self.palette.relaxes && is_32_bits && self.one_in(5) {
            self.b.emit(Op::Decorate, (id, Decoration::RelaxedPrecision));
        }
    }

    pub fn choose_float_modes(&mut self, entry: Id) {
        let modes = [
            (Capability::DenormFlushToZero, ExecutionMode::DenormFlushToZero),
            (Capability::RoundingModeRTZ, ExecutionMode::RoundingModeRTZ),
        ];
        for (capability, mode) in modes {
            if self.version >= Version::V1_4 && self.one_in(3) {
                self.b.capability(capability);
                self.b.emit(Op::ExecutionMode, (entry, mode, 32));
            }
        }
    }
}
