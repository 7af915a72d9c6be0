//! The order in which `-O`, `-Os` and `--legalize-hlsl` run the engines.

use super::cfg::Rewrites;
use super::dce::Dead;
use super::inline::Inline;
use super::legalize::{self, Legalize};
use super::localize::Localize;
use super::memory::NestedStructs;
use super::pass::Pass;
use super::promote::Phis;
use super::prune::Prune;
use super::sccp::Sccp;
use super::simplify::Simplify;
use super::split::Split;
use super::transform::Transform;
use super::unroll::Unroll;
use crate::base::Diagnostic;
use crate::ir::Module;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipe {
    Speed,
    Size,
    Legalize,
}

/// Real shaders settle in two to four rounds. A chain of which each round frees one link would take quadratic time.
const ROUNDS: usize = 24;

/// Runs a pass, and answers whether the module changed.
type Step<'a, E> = &'a mut dyn FnMut(&Pass, &mut Module) -> Result<bool, E>;

impl Recipe {
    pub fn run<E: From<Diagnostic>>(self, module: &mut Module, step: Step<E>) -> Result<(), E> {
        step(&Pass::Transform(Transform::FoldSpecConstants), module)?;
        if self == Self::Size {
            step(&Pass::Transform(Transform::DropSpecIdentities), module)?;
        }
        let unify = if self == Self::Size { Transform::UnifyDeclarations } else { Transform::UnifyConstants };
        step(&Pass::Transform(unify), module)?;
        // What inlining costs in bytes shows only once the callees are clean.
        if self == Self::Size {
            step(&Pass::ByValue, module)?;
            self.settle(module, step)?;
        }
        // A call that could not be inlined may become free to, once the code around it has gone.
        for round in 0..ROUNDS {
            if !self.inline(module, step)? && (round > 0 || self == Self::Size) {
                break;
            }
            self.settle(module, step)?;
        }
        if step(&Pass::Transform(Transform::NarrowHugeLoads), module)? {
            self.settle(module, step)?;
        }
        if self == Self::Legalize {
            self.legalize(module, step)?;
        }
        step(&Pass::Prune(Prune::All), module)?;
        if self == Self::Size {
            self.shrink_declarations(module, step)?;
        }
        if self != Self::Legalize {
            step(&Pass::Cfg(Rewrites::Latches), module)?;
        }
        if module.has_debug_info() && step(&Pass::Describe, module)? {
            step(&Pass::Prune(Prune::All), module)?;
        }
        if self == Self::Legalize {
            legalize::check(module)?;
        }
        Ok(())
    }

    fn shrink_declarations<E>(self, module: &mut Module, step: Step<E>) -> Result<(), E> {
        step(&Pass::Transform(Transform::StripSourceExtensions), module)?;
        let mut changed = step(&Pass::Transform(Transform::EliminateDeadMembers(NestedStructs::StayWhole)), module)?;
        for _ in 0..ROUNDS {
            if std::mem::take(&mut changed) {
                self.settle(module, step)?;
            }
            // The first also removes a `WorkgroupSize` that repeats the mode.
            step(&Pass::Prune(Prune::Constants), module)?;
            step(&Pass::Prune(Prune::All), module)?;
            changed = step(&Pass::Transform(Transform::UnifySigns), module)?;
            if !changed {
                break;
            }
        }
        Ok(())
    }

    /// Deals with what the engines have left illegal.
    fn legalize<E>(self, module: &mut Module, step: Step<E>) -> Result<(), E> {
        if step(&Pass::Legalize(Legalize::Loops), module)? {
            self.settle(module, step)?;
        }
        // Each round frees the resources that came out of those of the round before.
        while step(&Pass::Legalize(Legalize::Resources), module)? {
            self.settle(module, step)?;
        }
        let mut changed = step(&Pass::Legalize(Legalize::Declarations), module)?;
        if legalize::has_interlocks(module) {
            changed |= step(&Pass::MergeReturns, module)? | step(&Pass::Legalize(Legalize::Interlocks), module)?;
        }
        if changed {
            self.settle(module, step)?;
        }
        Ok(())
    }

    fn inline<E>(self, module: &mut Module, step: Step<E>) -> Result<bool, E> {
        if module.functions.len() < 2 {
            return Ok(false);
        }
        // The callees must be clean before their size is judged.
        if self == Self::Size && (step(&Pass::ByValue, module)? || step(&Pass::RepeatedCalls, module)?) {
            return Ok(true);
        }
        let inline = match self {
            Self::Speed => Inline::All,
            Self::Size => Inline::Smaller,
            Self::Legalize => Inline::Legalizing,
        };
        let changed = step(&Pass::Prune(Prune::Functions), module)? | step(&Pass::Inline(inline), module)?;
        if changed && module.functions.len() > 1 {
            step(&Pass::Prune(Prune::Functions), module)?;
        }
        Ok(changed)
    }

    /// Repeats the engines that work on one function at a time, until each has run without changing anything.
    fn settle<E>(self, module: &mut Module, step: Step<E>) -> Result<(), E> {
        let passes = [
            Pass::Legalize(Legalize::Operands),
            Pass::Localize(Localize::PrivateAndOutputs),
            Pass::Split(Split::Accessed),
            Pass::Promote(Phis::Allowed),
            Pass::Simplify(Simplify::All),
            Pass::Dce(Dead::Code),
            Pass::ShareVariables,
            Pass::Cfg(Rewrites::All),
            // These seldom find anything. After the last that usually does, they have to run only once.
            Pass::Sccp(Sccp::WherePhisAre),
            Pass::Unroll(match self {
                Self::Speed => Unroll::Profitable,
                Self::Size => Unroll::Smaller,
                Self::Legalize => Unroll::Marked,
            }),
            Pass::Transform(Transform::CopyPropagateArrays),
        ];
        let passes = &passes[usize::from(self != Self::Legalize)..];
        let mut idle = 0;
        for pass in passes.iter().cycle().take(ROUNDS * passes.len()) {
            idle = if step(pass, module)? { 0 } else { idle + 1 };
            if idle == passes.len() {
                return Ok(());
            }
        }
        step(&Pass::Unsettled, module).map(drop)
    }
}
