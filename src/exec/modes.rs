//! What decorations and execution modes say of arithmetic, in the terms of `eval`.

use super::qualifiers::Qualifiers;
use crate::base::Id;
use crate::eval::{FloatFormat, Promises, Rounding, Scalar};
use crate::ir::Module;
use crate::listing::{Operand, Operands};
use crate::spec::{Decoration, ExecutionMode, FPFastMathMode, FPRoundingMode, FloatControl};

/// The liberties that may be taken with floats, as far as a simulation can see them.
#[derive(Clone, Copy, Debug)]
pub struct FastMath {
    pub promises: Promises,
    pub may_contract: bool,
}

impl FastMath {
    /// Vulkan also lets a device assume that there is no NaN or infinity. No module promised that, so it is no poison.
    const DEFAULT: Self = Self { promises: Promises::empty(), may_contract: true };

    fn of_mask(mask: FPFastMathMode) -> Self {
        let has = |bits| mask.intersects(bits | FPFastMathMode::FAST);
        let mut promises = Promises::empty();
        promises.set(Promises::NOT_NAN, has(FPFastMathMode::NOT_NA_N));
        promises.set(Promises::NOT_INFINITE, has(FPFastMathMode::NOT_INF));
        Self { promises, may_contract: has(FPFastMathMode::ALLOW_CONTRACT | FPFastMathMode::ALLOW_REASSOC) }
    }
}

/// What the decorations of one instruction say.
#[derive(Clone, Copy, Debug, Default)]
pub struct InstructionModes {
    pub qualifiers: Qualifiers,
    pub forbids_contraction: bool,
    /// Those about integers.
    pub promises: Promises,
    /// This and `rounding` overrule the entry point's.
    pub fast_math: Option<FastMath>,
    pub rounding: Option<Rounding>,
}

impl InstructionModes {
    pub fn of(module: &Module, id: Id) -> Self {
        let mut modes = Self::default();
        for found in module.decorations(id) {
            let word = found.operands.words().next();
            modes.qualifiers |= Qualifiers::of(found.kind);
            match found.kind {
                Decoration::NoContraction => modes.forbids_contraction = true,
                Decoration::NoSignedWrap => modes.promises |= Promises::NO_SIGNED_WRAP,
                Decoration::NoUnsignedWrap => modes.promises |= Promises::NO_UNSIGNED_WRAP,
                Decoration::FPFastMathMode => modes.fast_math = word.map(FPFastMathMode).map(FastMath::of_mask),
                Decoration::FPRoundingMode => modes.rounding = word.and_then(FPRoundingMode::from_word).map(rounding),
                _ => {}
            }
        }
        modes
    }

    #[inline]
    pub fn is_relaxed(self) -> bool {
        self.qualifiers.contains(Qualifiers::RELAXED)
    }
}

fn rounding(mode: FPRoundingMode) -> Rounding {
    match mode {
        FPRoundingMode::RTE => Rounding::NearestEven,
        FPRoundingMode::RTZ => Rounding::TowardZero,
        FPRoundingMode::RTP => Rounding::Up,
        FPRoundingMode::RTN => Rounding::Down,
    }
}

/// What an entry point asks of the floats of one format.
#[derive(Clone, Copy, Debug)]
pub struct FloatModes {
    pub rounding: Rounding,
    pub flushes_denormals: bool,
    pub fast_math: FastMath,
}

/// What the execution modes of one entry point say.
#[derive(Clone, Debug)]
pub struct EntryModes {
    floats: [FloatModes; FloatFormat::ALL.len()],
    /// Whether a division by zero, or the like, gives poison and no undefined behaviour.
    pub has_arithmetic_poison: bool,
}

impl Default for EntryModes {
    fn default() -> Self {
        let plain =
            FloatModes { rounding: Rounding::NearestEven, flushes_denormals: false, fast_math: FastMath::DEFAULT };
        Self { floats: [plain; _], has_arithmetic_poison: false }
    }
}

impl EntryModes {
    pub fn add(&mut self, module: &Module, mode: ExecutionMode, operands: &[Operand]) {
        self.has_arithmetic_poison |= mode == ExecutionMode::ArithmeticPoisonKHR;
        for format in FloatFormat::ALL {
            self.floats[format as usize].add(module, mode, operands, format);
        }
    }

    #[inline]
    pub fn floats(&self, format: FloatFormat) -> FloatModes {
        self.floats[format as usize]
    }
}

impl FloatModes {
    fn add(&mut self, module: &Module, mode: ExecutionMode, operands: &[Operand], format: FloatFormat) {
        // A width names only the IEEE 754 format.
        let has_width = format != FloatFormat::BFloat && operands.words().next() == Some(format.width());
        match mode.float_control() {
            Some(FloatControl::FlushesDenormals) if has_width => self.flushes_denormals = true,
            Some(FloatControl::RoundsToZero) if has_width => self.rounding = Rounding::TowardZero,
            Some(FloatControl::RoundsOneWay) if has_width => {
                self.rounding = if mode == ExecutionMode::RoundingModeRTPINTEL { Rounding::Up } else { Rounding::Down };
            }
            Some(FloatControl::ListsLiberties) => {
                let mut ids = operands.ids();
                let Some((ty, mask)) = ids.next().zip(ids.next()) else {
                    self.fast_math.may_contract = false;
                    return;
                };
                if module.shape(ty).is_some_and(|shape| shape.scalar == Scalar::Float(format)) {
                    self.fast_math = FastMath::of_mask(FPFastMathMode(module.index_value(mask).unwrap_or(0)));
                }
            }
            _ => {}
        }
    }
}
