//! Whether a module is valid.
//!
//! A rule is a function with an id, a [`Level`] and the environments in which it holds. `frame` has what rules are
//! written with, `universal` the rules of SPIR-V's instructions, and `environment` those of a module's contract with
//! its client API. `walk` runs them all in one pass over the module.

mod environment;
mod frame;
mod kept;
mod universal;
mod walk;

pub use environment::{stages_of, takes_derivatives};
pub use frame::{CheckOptions, DescriptorLayout, Level, Limits, Rule};
pub use kept::{KeptRules, legal};

use crate::base::Diagnostic;
use crate::ir::Module;
use crate::listing::Listing;
use frame::Findings;

/// Every rule, by topic.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    universal::TOPICS.iter().chain(environment::TOPICS).copied().flatten()
}

/// Checks what optimization relies on. Code that has passed may be taken for well typed and well structured.
pub fn safety_net(module: &Module, options: &CheckOptions) -> Result<(), Vec<Diagnostic>> {
    let mut findings = Findings::default();
    walk::module(module, options, Level::Safety, &mut findings);
    findings.into_result()
}

/// Checks every rule.
pub fn check(listing: Listing, options: &CheckOptions) -> Result<(), Vec<Diagnostic>> {
    findings(listing, options).into_result()
}

fn findings(listing: Listing, options: &CheckOptions) -> Findings {
    let mut findings = Findings::default();
    walk::listing(&listing, options, &mut findings);
    match Module::lower(listing) {
        Ok(module) => walk::module(&module, options, Level::Full, &mut findings),
        Err(errors) => {
            // What the order of such a file seems to break is an echo.
            findings = Findings::default();
            errors.into_iter().for_each(|error| findings.add(universal::ids::WELL_FORMED.id, error));
        }
    }
    findings
}
