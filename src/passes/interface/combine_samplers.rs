//! Making combined image samplers of the images and samplers that share a binding.
//!
//! Each image variable becomes a combined one, and `OpImage` gives its users the image that they had. Where an image met
//! the sampler of its own descriptor, the combined one takes their place. Vulkan lets any sampler that is left read the
//! sampler of a combined descriptor.

use rustc_hash::{FxHashMap, FxHashSet};

use super::bindings::{Slot, descriptor_type, is_sampler};
use crate::base::{Diagnostic, Id};
use crate::edit::{
    Bypassed, Cursor, descriptions, order_globals, remove_unused_globals, try_edit_functions, try_replace_bodies,
};
use crate::ir::views::{AccessChain, CopyObject, ImageType, Load};
use crate::ir::{Function, Module};
use crate::listing::Operands;
use crate::meaning::{Meaning, holds_of_contents};
use crate::passes::repair::localize_handles;
use crate::spec::{Dim, Op, StorageClass};

/// The `Sampled` operand of an image that is used without a sampler.
const STORAGE_IMAGE: u32 = 2;

pub fn combine_samplers(
    module: &mut Module,
    meaning: &Meaning,
    slots: &[Slot],
    warnings: &mut Vec<Diagnostic>,
) -> Result<bool, Diagnostic> {
    let bound = module.globals().iter().filter_map(|&id| Some((id, Slot::of(module, id)?)));
    let (samplers, others): (Vec<_>, Vec<_>) =
        bound.filter(|(_, slot)| slots.contains(slot)).partition(|&(id, _)| is_sampler(module, id));
    let (paired, lone): (Vec<_>, Vec<_>) =
        samplers.into_iter().partition(|(_, slot)| others.iter().any(|other| other.1 == *slot));
    for (sampler, _) in lone {
        let message = format!("the sampler {} stays one, since no image has its binding", module.describe(sampler));
        warnings.push(Diagnostic::warning(message).at(module.place(sampler)));
    }
    let mut combination = Combination::default();
    for &(variable, _) in &others {
        if is_separate_image(module, variable)? {
            combination.retype(module, variable);
            combination.images.insert(variable);
        }
    }
    if combination.images.is_empty() {
        return Ok(false);
    }
    combination.samplers = paired.into_iter().map(|(sampler, _)| sampler).collect();
    descriptions::forget(module, |id| combination.samplers.contains(&id));
    try_edit_functions(module, |module, function| combination.rewrite_function(module, meaning, function))?;
    remove_unused_globals(module, |id| combination.samplers.contains(&id));
    order_globals(module);
    Ok(true)
}

/// What is combined already is not; what cannot be is an error.
fn is_separate_image(module: &Module, variable: Id) -> Result<bool, Diagnostic> {
    let ty = descriptor_type(module, variable);
    match ty.and_then(|ty| module.view::<ImageType>(ty)) {
        Some(image) if image.sampled != STORAGE_IMAGE && !matches!(image.dim, Dim::Buffer | Dim::SubpassData) => {
            Ok(true)
        }
        None if ty.is_some_and(|ty| module.op(ty) == Op::TypeSampledImage) => Ok(false),
        _ => {
            let message =
                format!("{} cannot be combined with a sampler: it is no image to sample", module.describe(variable));
            Err(Diagnostic::error(message).at(module.place(variable)))
        }
    }
}

#[derive(Default)]
struct Combination {
    /// The variables of the images, and the pointers into them.
    images: FxHashSet<Id>,
    samplers: FxHashSet<Id>,
    /// For each image that was loaded, the load of the combined one.
    loads: FxHashMap<Id, Id>,
    bypassed: Bypassed,
}

impl Combination {
    /// Has `pointer` lead to combined image samplers.
    fn retype(&self, module: &mut Module, pointer: Id) {
        let layers: Vec<Id> = std::iter::successors(module.pointee(pointer), |&ty| module.part_type(ty, 0)).collect();
        let Some((&image, arrays)) = layers.split_last() else { return };
        let mut ty = module.intern(Op::TypeSampledImage, None, &[image.into()]);
        for &array in arrays.iter().rev() {
            let operands = [&[ty.into()], &module.operands(array)[1..]].concat();
            ty = module.intern(module.op(array), None, &operands);
        }
        let ty = module.pointer_type(StorageClass::UniformConstant, ty);
        module.set_type(pointer, ty);
    }

    fn rewrite_function(
        &mut self,
        module: &mut Module,
        meaning: &Meaning,
        function: &mut Function,
    ) -> Result<bool, Diagnostic> {
        try_replace_bodies(module, function, |module, id, code| {
            self.rewrite(&mut Cursor::before(module, id, code), id);
            code.push(id);
            Ok::<_, Diagnostic>(())
        })?;
        let is_rewritten = |id| self.images.contains(&id) || module.op(id) == Op::Load && is_combined(module, id);
        for id in function.code().filter(|&id| !is_rewritten(id) && !module.is_debug(id)) {
            if let Some(pointer) = module.operands(id).ids().find(|arg| self.images.contains(arg)) {
                let (variable, op) = (module.describe(module.base_of(pointer)), module.op(id).name());
                return Err(Diagnostic::error(format!("{variable} cannot be combined with a sampler for this {op}"))
                    .at(module.place(id))
                    .with_help("each use must load one image; inline the functions that it is passed to"));
            }
        }
        module.resolve_function(function);
        self.bypassed.sweep(module, function);
        localize_handles(module, meaning, function);
        Ok(true)
    }

    fn rewrite(&mut self, at: &mut Cursor, id: Id) {
        let Some([first]) = at.module.args(id) else { return };
        match at.module.op(id) {
            Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject if self.images.contains(&first) => {
                self.retype(at.module, id);
                self.images.insert(id);
            }
            Op::Load if self.images.contains(&first) && at.module.op(at.module.type_of(id)) == Op::TypeImage => {
                let load = *at.code.push_mut(at.module.duplicate(id));
                at.module.pointee(first).into_iter().for_each(|ty| at.module.set_type(load, ty));
                at.module.rewrite(id, Op::Image, &[load.into()]);
                at.module.retain_decorations(id, holds_of_contents);
                self.loads.insert(id, load);
                self.bypassed.add(id);
            }
            Op::SampledImage => {
                let sampler = at.module.arg(id, 1);
                if let Some(&load) = self.loads.get(&first)
                    && at.module.type_of(load) == at.module.type_of(id)
                    && let Some((own, met)) = Descriptor::of(at.module, load).zip(Descriptor::of(at.module, sampler))
                    && own.is_same_as(at.module, &met)
                    && at.module.replace(id, load)
                {
                    met.steps.into_iter().for_each(|step| self.bypassed.add(step));
                }
            }
            _ => {}
        }
    }
}

fn is_combined(module: &Module, value: Id) -> bool {
    module.op(module.type_of(value)) == Op::TypeSampledImage
}

/// The descriptor that a handle was loaded from.
struct Descriptor {
    slot: Slot,
    /// From the last to the first.
    indexes: Vec<Id>,
    /// The instructions that lead from the variable to the handle.
    steps: Vec<Id>,
}

impl Descriptor {
    fn of(module: &Module, mut value: Id) -> Option<Self> {
        let (mut indexes, mut steps) = (Vec::new(), Vec::new());
        while !module.op(value).is_variable() {
            steps.push(value);
            value = match (module.view(value), module.view(value), module.view(value)) {
                (Some(AccessChain { base }), ..) => {
                    indexes.extend(module.rest::<AccessChain>(value).ids().rev());
                    base
                }
                (_, Some(Load { pointer: from }), _) | (.., Some(CopyObject { value: from })) => from,
                _ => return None,
            };
        }
        Some(Self { slot: Slot::of(module, value)?, indexes, steps })
    }

    fn is_same_as(&self, module: &Module, other: &Self) -> bool {
        let key = |&index: &Id| module.index_value(index).ok_or(index);
        self.slot == other.slot && self.indexes.iter().map(key).eq(other.indexes.iter().map(key))
    }
}
