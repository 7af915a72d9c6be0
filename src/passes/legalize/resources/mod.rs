//! Resources that are chosen at run time: by a branch, by a select, or by an index into a local array.
//!
//! No variable, phi or select may carry an image or a pointer, but any may carry a number. So each web of them carries a
//! code in place of the resource: which of the web's resources it is, and the indexes that lead to it. A use makes the
//! resource again from its code, and where that may name several, a switch has a copy of the use for each.

mod codes;
mod rewrite;
mod sources;
mod uses;
mod variance;
mod webs;

use std::fmt;

use webs::Webs;

use crate::base::Id;
use crate::ir::{Function, Module};
use crate::meaning::Meaning;
use crate::passes::budget::{Budget, Growth};

/// Why a web stays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Obstacle {
    Escapes,
    NeverSet,
    UnknownSource,
    NeedsWholeQuad,
    UseCannotBeCopied,
    TooLarge,
    SharedBetweenFunctions,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Escapes => "it is passed to or from a function that cannot be inlined",
            Self::NeverSet => "it is read but never set",
            Self::UnknownSource => "what it holds does not lead back to a global",
            Self::NeedsWholeQuad => {
                "what it holds depends on a branch or an index that may differ between invocations, \
                 and is used by an operation that they must run together"
            }
            Self::UseCannotBeCopied => "it may hold several resources, and a use of it cannot be repeated for each",
            Self::TooLarge => "it may hold too many resources",
            Self::SharedBetweenFunctions => "a function that cannot be inlined uses it",
        })
    }
}

impl Obstacle {
    pub fn help(self) -> &'static str {
        match self {
            Self::NeedsWholeQuad => {
                "sample with an explicit level or gradients, or index one array with NonUniformResourceIndex"
            }
            _ => "each use of a texture, a sampler or a buffer must lead back to globals",
        }
    }
}

/// Replaces the webs that nothing stands in the way of. That may free others, whose resources came out of them.
pub(super) fn replace_choices(
    module: &mut Module,
    meaning: &Meaning,
    function: &mut Function,
    budget: &mut Budget,
) -> bool {
    let mut webs = Webs::of(module, meaning, function);
    webs.retain(|web| web.obstacle.is_none() && budget.spend(Growth::usual(web.growth), "choosing between resources"));
    if webs.is_empty() {
        return false;
    }
    rewrite::run(module, meaning, function, webs);
    true
}

/// A variable or a value that still holds a resource, and why.
pub(super) fn find_obstacle(module: &Module, meaning: &Meaning, function: &Function) -> Option<(Id, Obstacle)> {
    let webs = Webs::of(module, meaning, function);
    let found = webs.all.values().map(|web| (web.holder, web.obstacle.unwrap_or(Obstacle::TooLarge)));
    // A web whose source is unknown may only be waiting for another.
    found.min_by_key(|&(_, obstacle)| obstacle == Obstacle::UnknownSource)
}
