//! What is known about the inputs before any trial.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::given::Given;
use super::proof::Witness;
use super::style::Dictionary;
use crate::base::Id;
use crate::exec::{Resource, resource_of};
use crate::ir::Module;
use crate::ir::views::Mode;
use crate::listing::Operands;
use crate::spec::{Decoration, ExecutionMode, Op, Section, StorageClass};

/// What the two modules suggest as inputs.
pub struct Hints {
    pub dictionary: Dictionary,
    /// The `SpecId`s that the length of an array or the size of a workgroup depends on.
    pub sizes: FxHashSet<u32>,
    /// Those that give the first dimension of a workgroup.
    pub workgroup_widths: FxHashSet<u32>,
    /// For a `SpecId` that a module gives several defaults, as to a workgroup's size and a constant for it: the largest.
    pub largest_defaults: BTreeMap<u32, u64>,
    pub given: Given,
    /// What the solver suggests.
    pub witnesses: Vec<Witness>,
    /// The storage buffers that an application may bind to the same memory.
    pub overlapping: Vec<Resource>,
}

impl Hints {
    pub fn new(modules: [&Module; 2], given: &Given, witnesses: Vec<Witness>) -> Self {
        let sizes = modules.into_iter().flat_map(|module| {
            sizing_constants(module).into_iter().filter_map(|id| module.decoration_word(id, Decoration::SpecId))
        });
        Self {
            dictionary: Dictionary::of(modules),
            sizes: sizes.collect(),
            workgroup_widths: modules.into_iter().flat_map(workgroup_widths).collect(),
            largest_defaults: largest_defaults(modules),
            given: given.clone(),
            witnesses,
            overlapping: overlapping_buffers(modules, given),
        }
    }
}

fn largest_defaults(modules: [&Module; 2]) -> BTreeMap<u32, u64> {
    let mut largest = BTreeMap::new();
    for module in modules {
        let mut defaults = BTreeMap::new();
        for &id in module.globals().iter().filter(|&&id| module.op(id) == Op::SpecConstant) {
            let Some(spec_id) = module.decoration_word(id, Decoration::SpecId) else { continue };
            let default = module.operands(id).number();
            let most = defaults.entry(spec_id).or_insert(default);
            if *most != default {
                *most = default.max(*most);
                largest.insert(spec_id, *most);
            }
        }
    }
    largest
}

fn overlapping_buffers(modules: [&Module; 2], given: &Given) -> Vec<Resource> {
    let mut may_overlap = BTreeMap::from_iter(given.buffers.iter().map(|buffer| (buffer.resource, false)));
    for (module, &id) in modules.into_iter().flat_map(|module| module.globals().iter().map(move |id| (module, id))) {
        let Some((resource, block)) = resource_of(module, id).zip(module.pointee(id)) else { continue };
        let is_storage = module.storage_class(id) == Some(StorageClass::StorageBuffer)
            || module.has_decoration(block, Decoration::BufferBlock);
        let mut decorations = module.decorations(id).chain(module.decorations(block));
        let is_apart = decorations.any(|found| matches!(found.kind, Decoration::Restrict | Decoration::NonWritable));
        *may_overlap.entry(resource).or_insert(true) &= is_storage && !is_apart;
    }
    may_overlap.into_iter().filter_map(|(resource, may)| may.then_some(resource)).collect()
}

fn workgroup_widths(module: &Module) -> impl Iterator<Item = u32> {
    let is_size = |&&id: &&Id| module.view(id).is_some_and(|Mode { mode, .. }| mode == ExecutionMode::LocalSizeId);
    let modes = module.section(Section::ExecutionModes).iter().filter(is_size).map(|&id| module.rest::<Mode>(id));
    let built_ins = module.globals().iter().filter(|&&id| is_workgroup_size(module, id)).map(|&id| module.operands(id));
    modes.chain(built_ins).filter_map(|sizes| module.decoration_word(sizes.ids().next()?, Decoration::SpecId))
}

fn is_workgroup_size(module: &Module, id: Id) -> bool {
    module.op(id) == Op::SpecConstantComposite && module.has_decoration(id, Decoration::BuiltIn)
}

fn sizing_constants(module: &Module) -> FxHashSet<Id> {
    let modes = module.section(Section::ExecutionModes).iter().filter(|&&id| module.view::<Mode>(id).is_some());
    let mut sizing: FxHashSet<Id> = modes.flat_map(|&mode| module.rest::<Mode>(mode).ids()).collect();
    for &id in module.globals().iter().rev() {
        if matches!(module.op(id), Op::TypeArray | Op::TypeVectorIdEXT | Op::TypeCooperativeMatrixKHR)
            || is_workgroup_size(module, id)
            || module.op(id).is_constant() && sizing.contains(&id)
        {
            sizing.extend(module.operands(id).ids());
        }
    }
    sizing
}
