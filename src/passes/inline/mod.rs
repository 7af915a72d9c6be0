//! Replaces calls with the code of their callees.
//!
//! A callee with one call site is moved, top-down, straight into its final caller. One with several has its own calls
//! expanded once and is then copied. Either way each instruction of the result is written once.

mod expand;
mod plan;
mod repeats;
mod returns;
mod scopes;
mod values;

pub use plan::Inline;
pub use repeats::drop_repeated_calls;
pub use returns::merge_returns;
pub use values::pass_by_value;

use super::budget::Budget;
use super::facts::Facts;
use super::promote::{Phis, Promoter};
use crate::analysis::CallGraph;
use crate::base::Table;
use crate::edit::descriptions::blank_debug_references;
use crate::ir::Module;

pub fn run(module: &mut Module, inline: Inline, facts: &Facts, budget: &mut Budget) -> bool {
    if module.functions.len() < 2 {
        return false;
    }
    let graph = CallGraph::new(module);
    let Some(plan) = plan::Plan::new(module, &graph, inline, facts, budget) else { return false };
    module.reserve(plan.growth + plan.growth / 4);
    let mut functions: Table<_, _> = std::mem::take(&mut module.functions).into();
    let mut expander = expand::Expander::new(&facts.meaning, &graph, &plan);
    let mut promoter = Promoter::new(facts, Phis::Allowed);
    for &at in &plan.order {
        let callee = plan.callees[at];
        if callee.is_inlined {
            returns::make_single_exit(module, &mut functions[at], callee.is_in_continue, facts, &mut promoter);
        }
        if graph.calls[at].iter().any(|&(call, _)| plan.inlines(call)) {
            functions[at].free_loop_headers(module, |_, header| header.body.iter().any(|&id| plan.inlines(id)));
            if !callee.is_moved() {
                expander.expand(module, &mut functions, at);
            }
        }
        if callee.is_spent() {
            facts.flows.forget(&functions[at]);
        }
    }
    functions.retain_keys(|at| !plan.callees[at].is_spent());
    module.functions = functions.into_vec();
    blank_debug_references(module, |id| graph.function(id).is_some_and(|at| plan.callees[at].is_spent()));
    true
}
