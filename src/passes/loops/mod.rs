//! Reshapes loops where a flag asks for it, and has what unrolling shares with that.
//!
//! No recipe reshapes a loop: a driver does so itself, and knows its registers.

mod close;
mod first_trip;
mod invariants;
mod peel;
mod shape;
mod trace;
mod trips;
mod unswitch;
mod versions;

pub use close::{close, take_unclosable};
pub use shape::Loop;
pub use trace::{Outcomes, Trace, decide};
pub use trips::{Counter, MAX_TRIPS};

use super::budget::Budget;
use super::facts::Facts;
use crate::base::Scratch;
use crate::ir::Module;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reshape {
    HoistInvariants,
    Unswitch,
    Peel,
}

impl Reshape {
    /// The flag, without its dashes.
    pub fn name(self) -> &'static str {
        match self {
            Self::HoistInvariants => "loop-invariant-code-motion",
            Self::Unswitch => "loop-unswitch",
            Self::Peel => "loop-peeling",
        }
    }
}

pub fn run(module: &mut Module, reshape: Reshape, facts: &Facts, budget: &mut Budget) -> bool {
    let mut peeler = peel::Peeler { bits: Scratch::default(), search: budget.clone() };
    facts.meaning.legality.is_structured
        && module.edit_functions(|module, function| match reshape {
            _ if !function.blocks.values().any(|block| block.is_loop_header(module)) => false,
            Reshape::HoistInvariants => invariants::hoist(module, function, facts),
            Reshape::Unswitch => versions::run(module, function, facts, budget, &mut unswitch::Unswitcher),
            Reshape::Peel => versions::run(module, function, facts, budget, &mut peeler),
        })
}
