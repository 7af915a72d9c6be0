//! Shrinking a module.

use std::convert::Infallible;

use super::{CheckOptions, Error, ErrorKind, Module};
use crate::base::Diagnostic;
use crate::listing::Listing;
use crate::reduce::{self, Judge, Rules};

impl Module {
    /// The smallest module found on which `is_interesting` still holds, as the `reduce` command finds it.
    ///
    /// The closure sees only modules that are valid under `options`. It is an error if this one is not valid, or not
    /// interesting.
    ///
    /// ```
    /// use spvasm_opt::spirv::Op;
    /// use spvasm_opt::{CheckOptions, Module};
    ///
    /// let module = Module::read("collatz.spvasm", std::fs::read("spvasm-examples/collatz.spvasm")?)?;
    /// let multiplies = |module: &Module| module.instructions().any(|inst| inst.op() == Op::IMul);
    /// let reduced = module.reduce(&CheckOptions::default(), multiplies)?;
    /// assert!(multiplies(&reduced) && reduced.instructions().count() < 20);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn reduce(&self, options: &CheckOptions, mut is_interesting: impl FnMut(&Self) -> bool) -> Result<Self, Error> {
        self.check(options)?;
        let rules =
            Rules::of_valid(&self.listing, *options).map_err(|errors| self.origin.error(ErrorKind::Check, errors))?;
        if !is_interesting(self) {
            return Err(self
                .origin
                .error(ErrorKind::Reduce, [Diagnostic::error("the test does not hold on the input")]));
        }
        let mut judge = Closure(|candidate: &Listing| is_interesting(&self.derived(candidate.clone())));
        let Ok(smallest) = reduce::reduce(self.listing.clone(), &rules, &mut judge);
        Ok(self.derived(smallest))
    }
}

struct Closure<F>(F);

impl<F: FnMut(&Listing) -> bool> Judge for Closure<F> {
    type Error = Infallible;

    fn width(&self) -> usize {
        1
    }

    fn first_interesting(&mut self, _: &str, candidates: &[Listing]) -> Result<Option<usize>, Infallible> {
        Ok(candidates.iter().position(&mut self.0))
    }
}
