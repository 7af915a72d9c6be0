//! The universal limits, which options can move. Those on nesting are with the types and with structured control flow.

use rustc_hash::FxHashMap;

use crate::base::limits;
use crate::check::frame::*;

pub const RULES: &[Rule] = &[
    Rule::each("limit.operands", ops!(TypeStruct | TypeFunction | Switch), operands),
    Rule::module("limit.variables", variables),
    // Reading has held the module to the defaults of these two, or the declarations of its types have.
    Rule::module("limit.struct-depth", struct_depth).when(|cx| cx.options.limits.max_struct_depth < limits::TYPE_DEPTH),
    Rule::module("limit.id-bound", id_bound).when(|cx| cx.options.limits.max_id_bound < limits::ID_BOUND),
];

fn at_most(limit: u32, count: usize, things: &str) -> Verdict {
    require!(count <= limit as usize, "{count} {things} are more than the limit of {limit}");
    Ok(())
}

fn operands(inst: &Subject) -> Verdict {
    let (limits, ids) = (inst.options.limits, inst.operands.ids().count());
    match inst.op {
        Op::TypeStruct => at_most(limits.max_struct_members, ids, "members"),
        Op::TypeFunction => at_most(limits.max_function_args, ids - 1, "parameters"),
        _ => at_most(limits.max_switch_branches, ids - 2, "cases"),
    }
}

fn variables(cx: &Context, report: &mut Report) {
    let globals = cx.section(Section::Globals).filter(|&id| cx.op_of(id).is_variable());
    report.whole(at_most(cx.options.limits.max_global_variables, globals.count(), "global variables"));
    for function in &cx.module.functions {
        let count = function.variables(cx.module).count();
        report.at(function.id, at_most(cx.options.limits.max_local_variables, count, "local variables"));
    }
}

fn struct_depth(cx: &Context, report: &mut Report) {
    let mut depths = FxHashMap::<Id, usize>::default();
    report.each(cx.section(Section::Globals).filter(|&id| cx.op_of(id) == Op::TypeStruct), |inst| {
        let depth = 1 + inst.operands.ids().filter_map(|member| depths.get(&member)).max().unwrap_or(&0);
        depths.insert(inst.id, depth);
        at_most(cx.options.limits.max_struct_depth, depth, "levels of structs")
    });
}

/// Ids that have no number yet fill the gaps.
fn id_bound(cx: &Context, report: &mut Report) {
    let (mut count, mut highest) = (0, 0);
    cx.module.for_each_inst(|id| {
        count += usize::from(cx.op_of(id).has_result());
        highest = highest.max(cx.module.labels.number(id).unwrap_or(0) as usize);
    });
    report.whole(at_most(cx.options.limits.max_id_bound, count.max(highest) + 1, "ids, counting from 0,"));
}
