//! Where paths join although no construct says so, which maximal reconvergence forbids.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::Id;
use crate::ir::{Function, Module};
use crate::listing::Operands;
use crate::spec::Op;

/// The labels that several blocks branch to, other than loop headers, merge blocks, continue targets and cases.
pub fn undeclared_joins(module: &Module, function: &Function) -> Vec<Id> {
    let mut declared = FxHashSet::default();
    for block in function.blocks.values() {
        declared.extend(block.merge.into_iter().flat_map(|merge| module.operands(merge).ids()));
        declared.extend(block.is_loop_header(module).then_some(block.label));
        if module.op(block.terminator) == Op::Switch {
            declared.extend(block.targets(module));
        }
    }
    let (mut sources, mut joins) = (FxHashMap::default(), Vec::new());
    for block in function.blocks.values() {
        let targets = block.targets(module).filter(|target| !declared.contains(target));
        joins.extend(targets.filter(|&target| *sources.entry(target).or_insert(block.label) != block.label));
    }
    joins
}
