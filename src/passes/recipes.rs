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

/// Why a recipe stopped repeating its passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Settled,
    OutOfRounds,
}

impl Ending {
    pub fn warning(self) -> Option<Diagnostic> {
        (self == Self::OutOfRounds).then(|| {
            Diagnostic::warning("the passes were still finding work after their last round")
                .with_help("optimizing the result again makes it smaller")
        })
    }
}

impl Recipe {
    pub fn run<E: From<Diagnostic>>(self, module: &mut Module, step: Step<E>) -> Result<Ending, E> {
        let mut driver = Driver { recipe: self, module, step, ending: Ending::Settled };
        driver.run()?;
        Ok(driver.ending)
    }
}

struct Driver<'a, E> {
    recipe: Recipe,
    module: &'a mut Module,
    step: Step<'a, E>,
    ending: Ending,
}

impl<E: From<Diagnostic>> Driver<'_, E> {
    fn run(&mut self) -> Result<(), E> {
        self.transform(Transform::FoldSpecConstants)?;
        if self.recipe == Recipe::Size {
            self.transform(Transform::DropSpecIdentities)?;
            self.transform(Transform::UnifyDeclarations)?;
            // Moving a callee always pays. What copying one costs in bytes shows only once it is clean.
            self.pass(Pass::Inline(Inline::Movable))?;
            self.pass(Pass::ByValue)?;
        } else {
            self.transform(Transform::UnifyConstants)?;
            self.inline()?;
        }
        self.settle()?;
        // A call that could not be inlined may become free to, once the code around it has gone.
        self.settle_after_each(Self::inline)?;
        if self.transform(Transform::NarrowHugeLoads)? {
            self.settle()?;
        }
        if self.recipe == Recipe::Legalize {
            self.legalize()?;
        }
        self.pass(Pass::Prune(Prune::All))?;
        if self.recipe == Recipe::Size {
            self.shrink_declarations()?;
        }
        if self.recipe != Recipe::Legalize {
            self.pass(Pass::Cfg(Rewrites::Latches))?;
        }
        if self.module.has_debug_info() && self.pass(Pass::Describe)? {
            self.pass(Pass::Prune(Prune::All))?;
        }
        if self.recipe == Recipe::Legalize {
            legalize::check(self.module)?;
        }
        Ok(())
    }

    fn pass(&mut self, pass: Pass) -> Result<bool, E> {
        (self.step)(&pass, self.module)
    }

    fn transform(&mut self, transform: Transform) -> Result<bool, E> {
        self.pass(Pass::Transform(transform))
    }

    fn shrink_declarations(&mut self) -> Result<(), E> {
        self.transform(Transform::StripSourceExtensions)?;
        if self.transform(Transform::EliminateDeadMembers(NestedStructs::StayWhole))? {
            self.settle()?;
        }
        self.settle_after_each(|this| {
            // The first also removes a `WorkgroupSize` that repeats the mode.
            this.pass(Pass::Prune(Prune::Constants))?;
            this.pass(Pass::Prune(Prune::All))?;
            this.transform(Transform::UnifySigns)
        })
    }

    /// Deals with what the engines have left illegal.
    fn legalize(&mut self) -> Result<(), E> {
        if self.pass(Pass::Legalize(Legalize::Loops))? {
            self.settle()?;
        }
        // Each round frees the resources that came out of those of the round before.
        while self.pass(Pass::Legalize(Legalize::Resources))? {
            self.settle()?;
        }
        let mut changed = self.pass(Pass::Legalize(Legalize::Declarations))?;
        if legalize::has_interlocks(self.module) {
            changed |= self.pass(Pass::MergeReturns)? | self.pass(Pass::Legalize(Legalize::Interlocks))?;
        }
        if changed {
            self.settle()?;
        }
        Ok(())
    }

    fn inline(&mut self) -> Result<bool, E> {
        if self.module.functions.len() < 2 {
            return Ok(false);
        }
        // The callees must be clean before their size is judged.
        if self.recipe == Recipe::Size && (self.pass(Pass::ByValue)? || self.pass(Pass::RepeatedCalls)?) {
            return Ok(true);
        }
        let inline = match self.recipe {
            Recipe::Speed => Inline::All,
            Recipe::Size => Inline::Smaller,
            Recipe::Legalize => Inline::Legalizing,
        };
        let changed = self.pass(Pass::Prune(Prune::Functions))? | self.pass(Pass::Inline(inline))?;
        if changed && self.module.functions.len() > 1 {
            self.pass(Pass::Prune(Prune::Functions))?;
        }
        Ok(changed)
    }

    /// Alternates between `work` and the engines, until `work` changes nothing.
    fn settle_after_each(&mut self, work: impl Fn(&mut Self) -> Result<bool, E>) -> Result<(), E> {
        for _ in 0..ROUNDS {
            if !work(self)? {
                return Ok(());
            }
            self.settle()?;
        }
        self.ending = Ending::OutOfRounds;
        Ok(())
    }

    /// Repeats the engines that work on one function at a time, until each has run without changing anything.
    fn settle(&mut self) -> Result<(), E> {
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
            Pass::Unroll(match self.recipe {
                Recipe::Speed => Unroll::Profitable,
                Recipe::Size => Unroll::Smaller,
                Recipe::Legalize => Unroll::Marked,
            }),
            Pass::Transform(Transform::CopyPropagateArrays),
        ];
        let passes = &passes[usize::from(self.recipe != Recipe::Legalize)..];
        let mut idle = 0;
        for pass in passes.iter().cycle().take(ROUNDS * passes.len()) {
            idle = if (self.step)(pass, self.module)? { 0 } else { idle + 1 };
            if idle == passes.len() {
                return Ok(());
            }
        }
        self.ending = Ending::OutOfRounds;
        Ok(())
    }
}
