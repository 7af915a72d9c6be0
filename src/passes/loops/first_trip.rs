//! What is sure to run once a loop is entered.

use rustc_hash::FxHashMap;

use crate::analysis::Flow;
use crate::base::Id;
use crate::ir::views::Branch;
use crate::ir::{BlockRef, Function, Module};
use crate::passes::facts::Facts;
use crate::spec::Effects;

/// The instructions that the first trip comes to before any effect but a plain store, any open choice and any other
/// loop. The label of that loop is one of them.
pub(super) fn certain_code(
    module: &Module,
    function: &Function,
    flow: &Flow,
    facts: &Facts,
    header: BlockRef,
) -> Vec<Id> {
    let entry = flow.dominators().only_way_into(&flow.cfg, header).map(|at| function.blocks[at].label);
    let initial = |&phi: &Id| Some((phi, module.scalar_bits(module.incoming_from(phi, entry?)?)?));
    let mut bits: FxHashMap<Id, u64> = function.blocks[header].phis.iter().filter_map(initial).collect();
    let merge = function.blocks[header].merge_targets(module).map(|merge| merge.block);
    let (folder, mut code, mut block) = (facts.folder(function), Vec::new(), &function.blocks[header]);
    loop {
        for &id in block.body.iter().filter(|&&id| !module.is_debug(id)) {
            let writes = facts.meaning.effects(module, id).intersects(Effects::WRITES);
            if writes && facts.meaning.accesses.plain_pointer(module, id).is_none() {
                return code;
            }
            code.push(id);
            if let Some(value) = folder.scalar(module, id, |arg| bits.get(&arg).copied()) {
                bits.insert(id, value);
            }
        }
        code.push(block.terminator);
        let known = module.selector(block.terminator).and_then(|by| bits.get(&by).copied().or(module.scalar_bits(by)));
        let taken = known.map(|bits| module.target_for(block.terminator, bits));
        let next = taken.or(module.view(block.terminator).map(|Branch { target }| target));
        let Some(next) = next.filter(|&next| Some(next) != merge && next != function.blocks[header].label) else {
            return code;
        };
        block = &function.blocks[flow.cfg.block(next)];
        if block.is_loop_header(module) {
            code.push(next);
            return code;
        }
    }
}
