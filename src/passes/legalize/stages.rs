//! Removing the instructions that a stage does not have, as a derivative in code that a vertex shader shares.

use rustc_hash::FxHashMap;

use crate::base::{Diagnostic, Id};
use crate::check::{stages_of, takes_derivatives};
use crate::edit::try_edit_functions;
use crate::ir::Module;
use crate::ir::views::{EntryPoint, Mode};
use crate::meaning::Reach;
use crate::spec::{ExecutionMode, ExecutionModel, Op, Section, Stages, Version};

/// What an entry point may run.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Stage {
    model: ExecutionModel,
    has_derivatives: bool,
}

impl Stage {
    fn allows(self, module: &Module, op: Op) -> bool {
        let stages = match op {
            Op::ControlBarrier if module.version() < Version::V1_3 => {
                Stages::WORKGROUPS | Stages::CONTROL | Stages::KERNEL
            }
            _ => stages_of(op),
        };
        stages.has(self.model) && (self.has_derivatives || !takes_derivatives(op))
    }
}

pub fn replace_invalid_opcodes(module: &mut Module) -> Result<bool, Diagnostic> {
    let stages = stages_by_function(module);
    try_edit_functions(module, |module, function| {
        let Some(stages) = stages.get(&function.id) else { return Ok(false) };
        let mut changed = false;
        for block in function.blocks.values_mut() {
            if let Some(stage) = stages.iter().find(|stage| !stage.allows(module, module.op(block.terminator))) {
                return Err(refusal(module, block.terminator, stage, "it ends its block"));
            }
            for id in std::mem::take(&mut block.body) {
                let allows = |stage: &Stage| stage.allows(module, module.op(id));
                let Some(stage) = stages.iter().find(|stage| !allows(stage)) else {
                    block.body.push(id);
                    continue;
                };
                if stages.iter().any(allows) {
                    return Err(refusal(module, id, stage, "another entry point needs it")
                        .with_help("give each entry point a copy, with --inline-entry-points-exhaustive"));
                }
                if let Some(ty) = module.result_type(id) {
                    let zero = module.null(ty);
                    module.forward(id, zero);
                }
                changed = true;
            }
        }
        module.resolve_function(function);
        Ok(changed)
    })
}

fn refusal(module: &Module, id: Id, stage: &Stage, reason: &str) -> Diagnostic {
    let message = format!("a {:?} entry point cannot run this {}, but {reason}", stage.model, module.op(id).name());
    Diagnostic::error(message).at(module.place(id))
}

fn stages_by_function(module: &Module) -> FxHashMap<Id, Vec<Stage>> {
    let modes = module.section(Section::ExecutionModes).iter().filter_map(|&id| module.view::<Mode>(id));
    let groups = [ExecutionMode::DerivativeGroupQuadsKHR, ExecutionMode::DerivativeGroupLinearKHR];
    let grouped: Vec<Id> = modes.filter(|found| groups.contains(&found.mode)).map(|found| found.function).collect();
    let (mut reach, mut stages) = (Reach::new(module), FxHashMap::<Id, Vec<Stage>>::default());
    for EntryPoint { model, function } in module.entry_points().filter_map(|id| module.view(id)) {
        let stage = Stage { model, has_derivatives: model == ExecutionModel::Fragment || grouped.contains(&function) };
        for reached in reach.from(function).into_iter().filter(|&id| module.op(id) == Op::Function) {
            let known = stages.entry(reached).or_default();
            if !known.contains(&stage) {
                known.push(stage);
            }
        }
    }
    stages
}
