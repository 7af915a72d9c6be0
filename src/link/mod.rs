//! Joining modules into one: each import is replaced by the export of its name, and what the modules repeat is merged.
//!
//! The modules are laid end to end first, and all else works on that one module, so the time is linear in their total
//! size. Their places are laid end to end too, and [`Files`] leads from each back to its file.

mod casts;
mod entry_points;
mod files;
mod join;
mod resources;
mod symbols;

pub use files::Files;

use crate::base::{Diagnostic, Id};
use crate::check::{CheckOptions, KeptRules};
use crate::edit::{complete_interfaces, order_globals};
use crate::ir::Module;
use crate::listing::Listing;
use crate::passes::{Merged, drop_repeats, remove_duplicates};
use crate::spec::{Op, Section, Version};

/// What linking allows, and what it keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkOptions {
    /// Keep the exports, so that the result can be linked again.
    pub create_library: bool,

    /// Keep the imports that no module exports, instead of refusing them.
    pub allow_partial_linkage: bool,

    /// Let an imported function's parameters point to other types than its definition's, and cast at each call.
    pub allow_pointer_mismatch: bool,

    /// Give the result the newest of the modules' versions, instead of demanding that all have the same.
    pub use_highest_version: bool,
}

/// Links `modules`, of which `files` was made. The result breaks no rule that they all keep under `rules`.
///
/// The places in the result and in the errors are for [`Files::localize`].
pub fn link(
    modules: &[Listing],
    files: &Files,
    options: LinkOptions,
    rules: CheckOptions,
) -> Result<Listing, Vec<Diagnostic>> {
    let version = common_version(modules, files, options).map_err(|error| vec![error])?;
    let mut module = Module::lower(join::join(modules.to_vec(), files, version))?;
    merge_memory_models(&mut module, files).map_err(|error| vec![error])?;
    entry_points::confine_workgroup_sizes(&mut module, files).map_err(|error| vec![error])?;
    remove_duplicates(&mut module, Merged::All);
    module.tidy();
    resources::merge(&mut module, files);
    symbols::resolve(&mut module, files, options)?;
    entry_points::check(&module, files, options).map_err(|error| vec![error])?;
    merge_sources(&mut module);
    order_globals(&mut module);
    complete_interfaces(&mut module);
    let misfit =
        |error: Diagnostic| Diagnostic { message: format!("the linked module is invalid: {}", error.message), ..error };
    let checked = KeptRules::new(rules, || modules.to_vec()).enforce(module);
    checked.map_err(|errors| errors.into_iter().map(misfit).collect())
}

fn common_version(modules: &[Listing], files: &Files, options: LinkOptions) -> Result<Version, Diagnostic> {
    let versions = || modules.iter().map(|module| module.header.version);
    let first = versions().next().ok_or_else(|| Diagnostic::error("there is no module to link"))?;
    match versions().enumerate().find(|&(_, version)| version != first) {
        Some((file, other)) if !options.use_highest_version => {
            let message = format!("{} is SPIR-V {first}, but {} is SPIR-V {other}", files.name(0), files.name(file));
            Err(Diagnostic::error(message).with_help("--use-highest-version links them as the newer"))
        }
        _ => Ok(versions().fold(first, Version::max)),
    }
}

fn merge_memory_models(module: &mut Module, files: &Files) -> Result<(), Diagnostic> {
    drop_repeats(module, Section::MemoryModel, |_| true);
    let mut models = module.section(Section::MemoryModel).iter().filter(|&&id| module.op(id) == Op::MemoryModel);
    let (Some(&first), Some(&other)) = (models.next(), models.next()) else { return Ok(()) };
    let [one, another] = [first, other].map(|id| files.name_of(module, id));
    let message = format!("{one} and {another} have different addressing or memory models");
    Err(Diagnostic::error(message).at(module.place(other)))
}

fn merge_sources(module: &mut Module) {
    drop_repeats(module, Section::Sources, |op| op == Op::String);
    // Sources are the same only once their strings are.
    module.tidy();
    let is_continued = module.section(Section::Sources).iter().any(|&id: &Id| module.op(id) == Op::SourceContinued);
    drop_repeats(module, Section::Sources, |op| op == Op::SourceExtension || op == Op::Source && !is_continued);
    drop_repeats(module, Section::Processes, |_| true);
    module.tidy();
}
