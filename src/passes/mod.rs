//! The engines that change a module, and the recipes that combine them.

// What the engines share.
mod budget;
mod exits;
mod fold;
mod locals;
mod repair;

// The engines.
mod cfg;
mod dce;
mod inline;
mod legalize;
mod localize;
mod promote;
mod prune;
mod sccp;
mod simplify;
mod split;
mod unroll;

pub mod edits;
mod recipes;

pub use cfg::Rewrites;
pub use dce::Dead;
pub use inline::Inline;
pub use localize::Localize;
pub use promote::Phis;
pub use prune::Prune;
pub use recipes::Recipe;
pub use sccp::Sccp;
pub use simplify::Simplify;
pub use split::Split;
pub use unroll::Unroll;

use budget::Budget;

use crate::analysis::{Legality, Memory};
use crate::base::{Diagnostic, limits};
use crate::ir::Module;

/// What the user allows the passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub fast_math: bool,
    pub preserve_bindings: bool,
    pub preserve_interface: bool,
    pub preserve_spec_constants: bool,
    pub max_id_bound: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            fast_math: false,
            preserve_bindings: false,
            preserve_interface: false,
            preserve_spec_constants: false,
            max_id_bound: limits::ID_BOUND,
        }
    }
}

/// What is known of a module as a whole. No engine makes it untrue; an edit may.
#[derive(Debug)]
struct Facts {
    settings: Settings,
    legality: Legality,
    memory: Memory,
    floats: fold::FloatModes,
}

impl Facts {
    fn new(module: &Module, settings: Settings) -> Self {
        Self {
            settings,
            legality: Legality::new(module),
            memory: Memory::new(module),
            floats: fold::FloatModes::new(module),
        }
    }
}

/// What the passes on one module share.
#[derive(Debug)]
pub struct Context {
    pub settings: Settings,
    pub warnings: Vec<Diagnostic>,
    budget: Budget,
    facts: Option<Facts>,
}

impl Context {
    pub fn new(module: &Module, settings: Settings) -> Self {
        Self {
            settings,
            warnings: Vec::new(),
            budget: Budget::new(module.id_count(), settings.max_id_bound),
            facts: None,
        }
    }
}

/// An engine and its settings.
#[derive(Clone, Debug, PartialEq)]
pub enum Pass {
    Inline(Inline),
    MergeReturns,
    Localize(Localize),
    Split(Split),
    Promote(Phis),
    Sccp(Sccp),
    Simplify(Simplify),
    Cfg(Rewrites),
    Unroll(Unroll),
    Dce(Dead),
    Prune(Prune),
    /// Mends what an HLSL compiler leaves for the optimizer to mend.
    Legalize,
    Edit(edits::Edit),
}

impl Pass {
    /// The name under which the pass is reported and skipped.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Inline(_) => "inline",
            Self::MergeReturns => "merge-return",
            Self::Localize(_) => "localize",
            Self::Split(_) => "split",
            Self::Promote(_) => "promote",
            Self::Sccp(_) => "sccp",
            Self::Simplify(_) => "simplify",
            Self::Cfg(_) => "cfg",
            Self::Unroll(_) => "unroll",
            Self::Dce(_) => "dce",
            Self::Prune(_) => "prune",
            Self::Legalize => "legalize",
            Self::Edit(edit) => edit.name(),
        }
    }

    /// Says whether the module changed. An error is an obligation that cannot be met.
    pub fn run(&self, module: &mut Module, context: &mut Context) -> Result<bool, Diagnostic> {
        let (settings, budget) = (context.settings, &mut context.budget);
        let facts = context.facts.get_or_insert_with(|| Facts::new(module, settings));
        let changed = match *self {
            Self::Inline(inline) => inline::run(module, inline, facts, budget),
            Self::MergeReturns => inline::merge_returns(module, facts),
            Self::Localize(localize) => localize::run(module, localize, facts),
            Self::Split(split) => split::run(module, split, facts, budget),
            Self::Promote(phis) => promote::run(module, phis, facts),
            // The solver knows scalars only, and a recipe's simplifier folds the rest.
            Self::Sccp(Sccp::All) => {
                simplify::run(module, Simplify::Folding, facts) | sccp::run(module, Sccp::All, facts)
            }
            Self::Sccp(sccp) => sccp::run(module, sccp, facts),
            Self::Simplify(mode) => simplify::run(module, mode, facts),
            Self::Cfg(rewrites) => cfg::run(module, rewrites, facts),
            Self::Unroll(unroll) => unroll::run(module, unroll, facts, budget),
            Self::Dce(dead) => dce::run(module, dead, facts),
            Self::Prune(prune) => prune::run(module, prune, settings),
            Self::Legalize => legalize::run(module),
            Self::Edit(ref edit) => {
                let changed = edit.run(module, context)?;
                context.facts.take_if(|_| changed);
                changed
            }
        };
        context.warnings.extend(context.budget.take_warning());
        if changed {
            module.tidy();
            let facts = context.facts.get_or_insert_with(|| Facts::new(module, settings));
            repair::clamp_negative_indexes(module, &facts.legality);
        }
        Ok(changed)
    }
}
