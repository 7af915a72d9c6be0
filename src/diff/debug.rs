//! What `--ignore-debug` leaves out.

use crate::base::{Id, Table};
use crate::listing::{Inst, Listing, Operands, Shape};
use crate::spec::{Import, Op};

/// The extensions that only debug information can need in this module.
pub fn debug_extensions(listing: &Listing, shape: &Shape) -> &'static [&'static [u8]] {
    let mut sets = listing.insts.iter().filter_map(|inst| shape.import(inst.result));
    let has_other_set = sets.any(|set| set.is_non_semantic && !set.is_debug_info());
    if has_other_set { &[] } else { &[b"SPV_KHR_non_semantic_info", b"SPV_KHR_relaxed_extended_instruction"] }
}

/// The instructions that are no debug information. Marks the types and constants that only the others used: they stay
/// for now, as the other module may have them for no reason.
pub fn strip(listing: &Listing, shape: &Shape, is_leftover: &mut Table<Id, bool>) -> Vec<Inst> {
    let is_debug_set = |id: Option<Id>| shape.import(id).is_some_and(Import::is_debug_info);
    let extensions = debug_extensions(listing, shape);
    let is_debug = |inst: &Inst| match inst.op {
        Op::Name | Op::MemberName | Op::Line | Op::NoLine | Op::ModuleProcessed => true,
        Op::Source | Op::SourceContinued | Op::SourceExtension => true,
        Op::ExtInstImport => is_debug_set(inst.result),
        Op::Extension => extensions.contains(&&listing.operands(inst).split_string().0[..]),
        op => op.is_ext_inst() && is_debug_set(listing.operands(inst).ids().next()),
    };
    let (debug, mut kept): (Vec<Inst>, Vec<Inst>) = listing.insts.iter().partition(|inst| is_debug(inst));
    let uses = |inst: &Inst| inst.ty.into_iter().chain(listing.operands(inst).ids());

    let mut use_counts = Table::filled(listing.labels.len(), 0u32);
    kept.iter().flat_map(uses).for_each(|id| use_counts[id] += 1);
    kept.retain(|inst| inst.op != Op::String || inst.result.is_some_and(|id| use_counts[id] > 0));

    let mut lost_a_use = Table::filled(listing.labels.len(), false);
    debug.iter().filter(|inst| inst.op.is_ext_inst()).flat_map(uses).for_each(|id| lost_a_use[id] = true);
    for inst in kept.iter().rev().filter(|inst| inst.op.is_type() || inst.op.is_constant()) {
        if let Some(id) = inst.result.filter(|&id| lost_a_use[id] && use_counts[id] == 0) {
            is_leftover[id] = true;
            for part in uses(inst) {
                lost_a_use[part] = true;
                use_counts[part] -= 1;
            }
        }
    }
    kept
}
