//! How much inlining, splitting and the copying of loops together may add to a module.

use crate::base::{Diagnostic, Id};
use crate::ir::Module;

/// An amount of code. The words count too, since one phi or switch can have thousands.
#[derive(Clone, Copy, Debug, Default)]
pub struct Growth {
    pub instructions: usize,
    pub words: usize,
}

impl Growth {
    /// Of `insts`, without those that only describe the source.
    pub fn of(module: &Module, insts: impl Iterator<Item = Id>) -> Self {
        let of_one = |id| Self { instructions: 1, words: 3 + module.operands(id).len() };
        insts.filter(|&id| !module.is_debug(id)).map(of_one).fold(Self::default(), Self::plus)
    }

    /// Of that many instructions of the usual length.
    pub const fn usual(instructions: usize) -> Self {
        Self { instructions, words: instructions.saturating_mul(5) }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            instructions: self.instructions.saturating_add(other.instructions),
            words: self.words.saturating_add(other.words),
        }
    }

    pub fn times(self, count: usize) -> Self {
        Self { instructions: self.instructions.saturating_mul(count), words: self.words.saturating_mul(count) }
    }
}

#[derive(Clone, Debug)]
pub struct Budget {
    words_left: usize,
    ids_left: usize,
    /// The first thing that did not fit, until it is reported.
    refused: Option<&'static str>,
    has_warned: bool,
}

impl Budget {
    /// In words.
    const BASE: usize = 1_250_000;
    const PER_INSTRUCTION: usize = 40;

    pub fn new(instructions: usize, max_id_bound: u32) -> Self {
        Self {
            words_left: Self::BASE + Self::PER_INSTRUCTION * instructions,
            ids_left: (max_id_bound as usize).saturating_sub(instructions),
            refused: None,
            has_warned: false,
        }
    }

    /// Takes `growth` for `purpose`, if that much is left.
    pub fn spend(&mut self, growth: Growth, purpose: &'static str) -> bool {
        let fits = growth.words <= self.words_left && growth.instructions <= self.ids_left;
        if fits {
            self.words_left -= growth.words;
            self.ids_left -= growth.instructions;
        } else {
            self.refuse(purpose);
        }
        fits
    }

    pub fn refuse(&mut self, purpose: &'static str) {
        self.refused = self.refused.or(Some(purpose));
    }

    /// The one warning that something did not fit.
    pub fn take_warning(&mut self) -> Option<Diagnostic> {
        let purpose = self.refused.take().filter(|_| !self.has_warned)?;
        self.has_warned = true;
        Some(Diagnostic::warning(format!("{purpose} would grow the module past its budget, and was left undone")))
    }
}
