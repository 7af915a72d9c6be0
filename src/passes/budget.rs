//! How much inlining, unrolling and splitting together may add to a module.

use crate::base::Diagnostic;

#[derive(Clone, Debug)]
pub struct Budget {
    /// In instructions.
    left: usize,
    /// The first thing that did not fit, until it is reported.
    refused: Option<&'static str>,
    has_warned: bool,
}

impl Budget {
    const BASE: usize = 250_000;
    const PER_INSTRUCTION: usize = 8;

    pub fn new(instructions: usize, max_id_bound: u32) -> Self {
        let free_ids = (max_id_bound as usize).saturating_sub(instructions);
        let left = (Self::BASE + Self::PER_INSTRUCTION * instructions).min(free_ids);
        Self { left, refused: None, has_warned: false }
    }

    /// Takes `instructions` for `purpose`, if that many are left.
    pub fn spend(&mut self, instructions: usize, purpose: &'static str) -> bool {
        let fits = instructions <= self.left;
        if fits {
            self.left -= instructions;
        } else {
            self.refused = self.refused.or(Some(purpose));
        }
        fits
    }

    /// The one warning that something did not fit.
    pub fn take_warning(&mut self) -> Option<Diagnostic> {
        let purpose = self.refused.take().filter(|_| !self.has_warned)?;
        self.has_warned = true;
        Some(Diagnostic::warning(format!("{purpose} would grow the module past its budget, and was left undone")))
    }
}
