//! Switching maximal reconvergence on and off, and marking the built-ins that change while a shader runs.

use rustc_hash::FxHashSet;

use super::capabilities::{add_extension, remove_extension};
use super::interface::{Reach, entry_points, execution_model};
use crate::analysis::CallGraph;
use crate::base::{Diagnostic, Handle, Id};
use crate::ir::Module;
use crate::listing::Operand::Word;
use crate::spec::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, MemoryAccess, Op, Section, Version};

const RECONVERGENCE_EXTENSION: &str = "SPV_KHR_maximal_reconvergence";

fn is_reconvergence(module: &Module, mode: Id) -> bool {
    module.word(mode, 1) == ExecutionMode::MaximallyReconvergesKHR.word()
}

pub fn add_maximal_reconvergence(module: &mut Module) -> Result<bool, Diagnostic> {
    if !module.has_capability(Capability::Shader) {
        return Err(Diagnostic::error("maximal reconvergence needs the capability Shader"));
    }
    let modes = module.section(Section::ExecutionModes).iter().filter(|&&mode| is_reconvergence(module, mode));
    let mut done: FxHashSet<Id> = modes.map(|&mode| module.arg(mode, 0)).collect();
    let lacking: Vec<Id> = module.entry_functions().filter(|&function| done.insert(function)).collect();
    refuse_obstacles(module, &lacking)?;
    for &function in &lacking {
        module.declare(
            Op::ExecutionMode,
            None,
            &[function.into(), Word(ExecutionMode::MaximallyReconvergesKHR.word())],
        );
        add_extension(module, RECONVERGENCE_EXTENSION);
    }
    Ok(!lacking.is_empty())
}

/// A ray-tracing call may go on with other neighbours than it had, so nothing can reconverge around it. The mode
/// also forbids a conditional branch with one target.
fn refuse_obstacles(module: &Module, roots: &[Id]) -> Result<(), Diagnostic> {
    const REPACKING: [&str; 7] = [
        "OpTrace",
        "OpExecuteCallable",
        "OpReportIntersection",
        "OpReorderThread",
        "OpHitObjectTrace",
        "OpHitObjectExecute",
        "OpHitObjectReorder",
    ];
    let graph = CallGraph::new(module);
    let (reached, _) = graph.callees_first(roots.iter().filter_map(|&root| graph.function(root)));
    for id in reached.iter().flat_map(|at| module.functions[at.index()].insts()) {
        let obstacle = match module.op(id) {
            Op::BranchConditional if module.arg(id, 1) == module.arg(id, 2) => "a branch with the same target twice",
            op if REPACKING.iter().any(|stem| op.name().starts_with(stem)) => op.name(),
            _ => continue,
        };
        let message = format!("an entry point that uses {obstacle} cannot reconverge maximally");
        return Err(Diagnostic::error(message).at(module.place(id)));
    }
    Ok(())
}

pub fn remove_maximal_reconvergence(module: &mut Module) -> bool {
    module.retain(Section::ExecutionModes, |module, mode| !is_reconvergence(module, mode))
        | remove_extension(module, RECONVERGENCE_EXTENSION)
}

/// Makes the built-ins volatile that an entry point may see change: by a decoration, or under the Vulkan memory model,
/// which forbids that, on each load. Being volatile is never wrong for another entry point that shares them.
pub fn spread_volatile_semantics(module: &mut Module) -> bool {
    let (mut reach, mut changing) = (Reach::new(module), Vec::new());
    for entry in entry_points(module) {
        let reached = reach.from(module.arg(entry, 1)).into_iter();
        changing.extend(reached.filter(|&id| may_change(module, entry, id)));
    }
    if !module.has_capability(Capability::VulkanMemoryModel) {
        changing.retain(|&id| !module.has_decoration(id, Decoration::Volatile));
        changing.iter().for_each(|&id| module.decorate(id, Decoration::Volatile, &[]));
        return !changing.is_empty();
    }
    let changing: FxHashSet<Id> = changing.into_iter().collect();
    module.edit_functions(|module, function| {
        function.body().fold(false, |changed, id| {
            let is_affected = module.op(id) == Op::Load && changing.contains(&module.base_of(module.arg(id, 0)));
            changed | (is_affected && make_volatile(module, id))
        })
    })
}

fn may_change(module: &Module, entry: Id, variable: Id) -> bool {
    use {BuiltIn::*, ExecutionModel::*};
    let model = execution_model(module, entry);
    match module.decoration_word(variable, Decoration::BuiltIn).and_then(BuiltIn::from_word) {
        Some(HelperInvocation) => model == Some(Fragment) && module.version() >= Version::V1_6,
        Some(RayTmaxKHR) => model == Some(IntersectionKHR),
        Some(SMIDNV | WarpIDNV | SubgroupSize | SubgroupLocalInvocationId)
        | Some(SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask) => {
            matches!(model, Some(RayGenerationKHR | ClosestHitKHR | MissKHR | IntersectionKHR | CallableKHR))
        }
        _ => false,
    }
}

fn make_volatile(module: &mut Module, load: Id) -> bool {
    let mut operands = module.operands(load).to_vec();
    let mask = MemoryAccess(operands.get(1).and_then(|mask| mask.word()).unwrap_or_default());
    operands.splice(1..operands.len().min(2), [Word((mask | MemoryAccess::VOLATILE).0)]);
    module.set_operands(load, &operands);
    !mask.intersects(MemoryAccess::VOLATILE)
}
