//! Runs the rules about what each entry point reaches.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dispatch::Dispatch;
use crate::check::frame::*;

/// What in a function concerns the entry points that reach it.
#[derive(Default)]
pub struct Summary {
    /// The functions that it calls, enqueues or otherwise mentions.
    pub callees: Vec<Id>,
    pub uses: Vec<Use>,
    /// The instructions that some rule looks at together with the entry point.
    pub dependent: Vec<Id>,
}

/// There is one summary for each function of the module.
pub fn check(cx: &Context, dispatch: &Dispatch, summaries: &[Summary], findings: &mut Findings) {
    let functions = &cx.module.functions;
    let positions: FxHashMap<Id, usize> = functions.iter().enumerate().map(|(at, found)| (found.id, at)).collect();
    // For each function, the last entry point that reached it: a walk costs only what it reaches.
    let mut visitor = vec![None; functions.len()];
    for entry in &cx.entry_points {
        let mut reach = Reach { entry, functions: Vec::new(), uses: Vec::new() };
        let (mut pending, mut used) = (vec![entry.function], FxHashSet::default());
        while let Some(function) = pending.pop() {
            let at = positions[&function];
            if visitor[at].replace(entry.id) == Some(entry.id) {
                continue;
            }
            let summary = &summaries[at];
            pending.extend(&summary.callees);
            reach.functions.push(&functions[at]);
            reach.uses.extend(summary.uses.iter().filter(|found| used.insert(found.variable)));
            for inst in summary.dependent.iter().map(|&id| cx.subject(id)) {
                for (rule, check) in dispatch.for_reached(inst.op) {
                    rule.report(cx, findings).at(inst.id, check(&inst, entry));
                }
            }
        }
        for rule in &dispatch.rules {
            if let Check::EntryPoint(check) = rule.check {
                check(cx, &reach, &mut rule.report(cx, findings));
            }
        }
    }
}
