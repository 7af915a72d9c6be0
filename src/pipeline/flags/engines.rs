//! The flags that pick an optimizing engine and its settings.

use super::Flag;
use super::rows::{number, pass, pass_with, setting};
use crate::passes::{Dead, Inline, Localize, Pass, Phis, Prune, Reshape, Rewrites, Sccp, Simplify, Split, Unroll};

const WHOLE_VARIABLES: &str = "promotes each variable that needs no phi, and leaves the others as they are";

pub const ENGINES: &[Flag] = &[
    pass("--inline-entry-points-exhaustive", "Inline every call that an entry point or an export reaches", || {
        Pass::Inline(Inline::All)
    })
    .differs("inlines early returns too, and removes a function whose only call it inlines"),
    pass("--inline-entry-points-opaque", "Inline the calls that pass or return an opaque type", || {
        Pass::Inline(Inline::Opaque)
    }),
    pass("--merge-return", "Give each function one return", || Pass::MergeReturns),
    pass("--private-to-local", "Make local the private variables that only one entry point uses", || {
        Pass::Localize(Localize::Private)
    })
    .differs("leaves those of other functions, whose value outlives a call"),
    pass_with("--scalar-replacement", "N", "Split local structs and arrays of at most N parts (100; 0 for any)", split)
        .optionally(),
    pass("--ssa-rewrite", "Turn local variables into SSA values", || Pass::Promote(Phis::Allowed))
        .differs("also through access chains with constant indexes, and removes the variables"),
    pass("--eliminate-local-multi-store", "The same as --ssa-rewrite", || Pass::Promote(Phis::Allowed)),
    pass("--eliminate-local-single-block", "Forward local stores to the loads of their block", || {
        Pass::Promote(Phis::Forbidden)
    })
    .differs(WHOLE_VARIABLES),
    pass("--eliminate-local-single-store", "Forward a local variable's one store to its loads", || {
        Pass::Promote(Phis::Forbidden)
    })
    .differs(WHOLE_VARIABLES),
    pass("--ccp", "Propagate constants through branches and phis", || Pass::Sccp(Sccp::All)),
    pass("--simplify-instructions", "Fold constants and apply algebraic rules", || Pass::Simplify(Simplify::Rules))
        .differs("changes no floating-point value without --fast-math"),
    pass("--eliminate-insert-extract", "The same as --simplify-instructions", || Pass::Simplify(Simplify::Rules)),
    pass("--redundancy-elimination", "Reuse values that are already computed", || Pass::Simplify(Simplify::Numbering))
        .differs("also loads of memory that has not changed"),
    pass("--local-redundancy-elimination", "Reuse values within each block", || {
        Pass::Simplify(Simplify::LocalNumbering)
    })
    .differs("also loads of memory that has not changed"),
    pass("--cfg-cleanup", "Remove unreachable blocks", || Pass::Cfg(Rewrites::Unreachable)),
    pass("--eliminate-dead-branches", "Fold branches on constants", || Pass::Cfg(Rewrites::DeadBranches)),
    pass("--merge-blocks", "Join each block to its only successor", || Pass::Cfg(Rewrites::MergeBlocks)),
    pass("--if-conversion", "Turn small selections into OpSelect", || Pass::Cfg(Rewrites::IfConversion))
        .differs("also moves cheap arms out of the selection, and removes it"),
    pass("--loop-unroll", "Unroll the loops marked Unroll that have a known trip count", || {
        Pass::Unroll(Unroll::Marked)
    }),
    pass_with("--loop-unroll-partial", "N", "Unroll the loops marked Unroll by N trips at a time", |factor| {
        positive(factor).map(|factor| Pass::Unroll(Unroll::Partly(factor)))
    })
    .differs("needs no known trip count, and makes no second loop for the trips that are left over"),
    pass("--loop-invariant-code-motion", "Compute before a loop what all its trips compute alike", || {
        Pass::Loops(Reshape::HoistInvariants)
    })
    .differs("moves a division or a load from a buffer only if the first trip is sure to run it"),
    pass("--loop-unswitch", "Copy a loop for each way of a branch that is the same on all trips", || {
        Pass::Loops(Reshape::Unswitch)
    })
    .differs("adds at most 1,000 instructions for each loop"),
    pass("--loop-peeling", "Split a counted loop where a branch on its counter changes its way", || {
        Pass::Loops(Reshape::Peel)
    })
    .differs("also removes the branch from both loops"),
    setting(
        "--loop-peeling-threshold",
        "N",
        "Let peeling add at most N instructions for each loop (1000)",
        |options, limit| positive(limit).map(|limit| options.settings.peeling_threshold = limit),
    )
    .differs("counts one copy of the loop, however many trips it makes"),
    pass("--code-sink", "Move values into the one arm of a branch that uses them", || Pass::Sink)
        .differs("moves arithmetic too, and loads only of memory that cannot change"),
    pass("--eliminate-dead-code-aggressive", "Remove the code, functions and globals that no effect needs", || {
        Pass::Dce(Dead::Everything)
    }),
    pass("--vector-dce", "Remove what computes only unused components", || Pass::Dce(Dead::Components)),
    pass("--eliminate-dead-inserts", "The same as --vector-dce", || Pass::Dce(Dead::Components)),
    pass("--eliminate-dead-functions", "Remove the functions that nothing calls or exports", || {
        Pass::Prune(Prune::Functions)
    }),
    pass("--eliminate-dead-variables", "Remove the global variables that nothing mentions", || {
        Pass::Prune(Prune::Variables)
    }),
    pass("--eliminate-dead-const", "Remove unused constants", || Pass::Prune(Prune::Constants))
        .differs("keeps a WorkgroupSize that says anything but what LocalSize says"),
];

fn positive(text: &str) -> Result<u32, String> {
    number(text).ok().filter(|&value| value > 0).ok_or_else(|| "it takes a whole number from 1 up".into())
}

fn split(limit: &str) -> Result<Pass, String> {
    let limit = if limit.is_empty() { 100 } else { number(limit)? };
    Ok(Pass::Split(Split::UpTo(if limit == 0 { u32::MAX } else { limit })))
}
