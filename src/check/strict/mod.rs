//! The rules that `check` adds to the safety net. Those on the IR may take the net's for granted.

mod debug;
mod decorations;
mod entry_points;
mod features;
mod images;
mod instructions;
mod layout;
mod linkage;
mod memory;
mod pointers;
mod stages;
mod synchronization;
mod types;
mod vulkan;

pub use features::Features;

use super::facts::Facts;
use super::subject::Subject;
use super::{Verdict, broken};
use crate::base::{Diagnostic, Id, Table};
use crate::ir::Module;
use crate::listing::Listing;
use crate::spec::{AddressingModel, Capability, MemoryModel, Op, Section};

/// The first error of a family of rules.
type Outcome = Result<(), Diagnostic>;

/// What the families of rules share.
struct Strict<'a> {
    facts: &'a Facts<'a>,
    module: &'a Module,
    features: &'a Features,
    contents: Table<Id, types::Contents>,
    entry_points: Vec<entry_points::EntryPoint>,
    addressing: Option<AddressingModel>,
    memory_model: Option<MemoryModel>,
    is_shader: bool,
    is_vulkan: bool,
}

/// The first error of each family of rules that need the instructions in the order of the file.
pub fn check_listing(listing: &Listing, features: &Features) -> Vec<Diagnostic> {
    [layout::check(listing), layout::check_forward_references(listing), features.check(listing)]
        .into_iter()
        .filter_map(Result::err)
        .collect()
}

/// The first error of each of the other families.
pub fn check_module(facts: &Facts, features: &Features) -> Vec<Diagnostic> {
    let module = facts.module;
    let models = module.section(Section::MemoryModel).iter().find(|&&id| module.op(id) == Op::MemoryModel);
    let cx = Strict {
        facts,
        module,
        features,
        contents: types::contents(module, features),
        entry_points: entry_points::all(module),
        addressing: models.and_then(|&id| AddressingModel::from_word(module.word(id, 0))),
        memory_model: models.and_then(|&id| MemoryModel::from_word(module.word(id, 1))),
        is_shader: features.has(Capability::Shader),
        is_vulkan: facts.options.vulkan().is_some(),
    };
    let families: [fn(&Strict) -> Outcome; _] = [
        types::check,
        decorations::check,
        linkage::check,
        entry_points::check,
        stages::check,
        instructions::check,
        debug::check,
        vulkan::check,
    ];
    families.iter().filter_map(|family| family(&cx).err()).collect()
}

impl Strict<'_> {
    fn at(&self, id: Id, verdict: Verdict) -> Outcome {
        verdict.map_err(|rule| broken(self.module, id, rule))
    }

    /// Holds each of `ids` to `rule`.
    fn each(&self, ids: impl IntoIterator<Item = Id>, mut rule: impl FnMut(Id, &Subject) -> Verdict) -> Outcome {
        ids.into_iter().try_for_each(|id| self.at(id, rule(id, &Subject::new(self.facts, id))))
    }

    fn section(&self, section: Section) -> impl Iterator<Item = Id> {
        self.module.section(section).iter().copied()
    }

    /// The globals and the instructions of all functions.
    fn globals_and_code(&self) -> impl Iterator<Item = Id> {
        let code =
            self.module.functions.iter().flat_map(|function| function.insts().chain(function.trailing.iter().copied()));
        self.section(Section::Globals).chain(code).chain(self.module.graphs.iter().copied())
    }

    fn has(&self, capability: Capability) -> bool {
        self.features.has(capability)
    }

    fn name(&self, id: Id) -> String {
        self.facts.name(id)
    }

    /// The element type of `ty` if that is an array, however many dimensions it has; otherwise `ty`.
    fn without_arrays(&self, mut ty: Id) -> Id {
        while matches!(self.module.op(ty), Op::TypeArray | Op::TypeRuntimeArray) {
            ty = self.module.arg(ty, 0);
        }
        ty
    }
}
