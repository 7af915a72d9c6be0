//! The passes by name, and running one.

use super::budget::Budget;
use super::cfg::{self, Rewrites};
use super::dce::{self, Dead};
use super::describe;
use super::facts::{Facts, Settings};
use super::inline::{self, Inline};
use super::legalize::{self, Legalize};
use super::localize::{self, Localize};
use super::loops::{self, Reshape};
use super::memory::share_variables;
use super::promote::{self, Phis};
use super::prune::{self, Prune};
use super::sccp::{self, Sccp};
use super::simplify::{self, Simplify};
use super::sink;
use super::split::{self, Split};
use super::transform::Transform;
use super::unroll::{self, Unroll};
use crate::base::Diagnostic;
use crate::edit::shield_constants;
use crate::ir::Module;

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
    ByValue,
    RepeatedCalls,
    Localize(Localize),
    Split(Split),
    Promote(Phis),
    ShareVariables,
    Sccp(Sccp),
    Simplify(Simplify),
    Cfg(Rewrites),
    Unroll(Unroll),
    Loops(Reshape),
    Sink,
    Dce(Dead),
    Prune(Prune),
    Describe,
    /// Mends what an HLSL compiler leaves for the optimizer to mend.
    Legalize(Legalize),
    Transform(Transform),
}

impl Pass {
    /// The name under which the pass is reported and skipped.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Inline(_) => "inline",
            Self::MergeReturns => "merge-return",
            Self::ByValue => "by-value",
            Self::RepeatedCalls => "calls",
            Self::Describe => "describe",
            Self::Localize(_) => "localize",
            Self::Split(_) => "split",
            Self::Promote(_) => "promote",
            Self::ShareVariables => "share",
            Self::Sccp(_) => "sccp",
            Self::Simplify(_) => "simplify",
            Self::Cfg(_) => "cfg",
            Self::Unroll(_) => "unroll",
            Self::Loops(reshape) => reshape.name(),
            Self::Sink => "code-sink",
            Self::Dce(_) => "dce",
            Self::Prune(_) => "prune",
            Self::Legalize(_) => "legalize",
            Self::Transform(transform) => transform.name(),
        }
    }

    /// Says whether the module changed. An error is an obligation that cannot be met.
    pub fn run(&self, module: &mut Module, context: &mut Context) -> Result<bool, Diagnostic> {
        let (settings, budget) = (context.settings, &mut context.budget);
        let facts = context.facts.get_or_insert_with(|| Facts::new(module, settings));
        let changed = match *self {
            Self::Inline(inline) => inline::run(module, inline, facts, budget),
            Self::MergeReturns => inline::merge_returns(module, facts),
            Self::ByValue => inline::pass_by_value(module, &facts.meaning),
            Self::RepeatedCalls => inline::drop_repeated_calls(module, facts),
            Self::Describe => describe::run(module),
            Self::Localize(localize) => localize::run(module, localize, facts),
            Self::Split(split) => split::run(module, split, facts, budget),
            Self::Promote(phis) => promote::run(module, phis, facts),
            Self::ShareVariables => share_variables(module, &facts.meaning),
            // The solver knows scalars only, and a recipe's simplifier folds the rest.
            Self::Sccp(Sccp::All) => {
                simplify::run(module, Simplify::Folding, facts) | sccp::run(module, Sccp::All, facts)
            }
            Self::Sccp(sccp) => sccp::run(module, sccp, facts),
            Self::Simplify(mode) => simplify::run(module, mode, facts),
            Self::Cfg(rewrites) => cfg::run(module, rewrites, facts),
            Self::Unroll(unroll) => unroll::run(module, unroll, facts, budget),
            Self::Loops(reshape) => loops::run(module, reshape, facts, budget),
            Self::Sink => sink::run(module, facts),
            Self::Dce(dead) => dce::run(module, dead, facts),
            Self::Prune(prune) => prune::run(module, prune, facts),
            Self::Legalize(step) => {
                let changed = legalize::run(module, step, facts, budget)?;
                context.facts.take_if(|_| changed);
                changed
            }
            Self::Transform(ref transform) => {
                let changed = transform.run(module, facts, &mut context.warnings)?;
                context.facts.take_if(|_| changed);
                changed
            }
        };
        context.warnings.extend(context.budget.take_warning());
        if changed {
            module.tidy();
            // What an instruction referred forward to may have gone.
            legalize::unmark_backward_references(module);
            if matches!(self, Self::Promote(_)) && module.compact() {
                context.facts = None;
            }
        }
        // What only removes instructions puts no constant anywhere.
        if changed && !matches!(self, Self::Prune(_) | Self::Describe) {
            let facts = context.facts.get_or_insert_with(|| Facts::new(module, settings));
            shield_constants(module, &facts.limits);
        }
        Ok(changed)
    }
}
