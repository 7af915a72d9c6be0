//! Replacing the instructions of three AMD extensions by those of the core and of Khronos's extensions.

mod ballot;
mod cube;

use crate::base::{Diagnostic, Id};
use crate::edit::{
    Cursor, add_capability, add_extension, has_extension, remove_extension, try_edit_functions, try_replace_bodies,
};
use crate::ir::views::ExtInst;
use crate::ir::{Function, Module};
use crate::listing::Operands;
use crate::spec::{AmdBallotOp, AmdGcnOp, AmdMinMaxOp, Capability, ExtSet, Glsl, Op, Scope, Section};

const BALLOT: &str = "SPV_AMD_shader_ballot";
const EXTENSIONS: [&str; 3] = [BALLOT, "SPV_AMD_gcn_shader", "SPV_AMD_shader_trinary_minmax"];
const SETS: [ExtSet; 3] = [ExtSet::SpvAmdShaderBallot, ExtSet::SpvAmdGcnShader, ExtSet::SpvAmdShaderTrinaryMinmax];

pub fn replace_amd_extensions(module: &mut Module) -> Result<bool, Diagnostic> {
    let has_ballot = has_extension(module, BALLOT);
    let mut changed = try_edit_functions(module, |module, function| {
        let mut changed = false;
        try_replace_bodies(module, function, |module, id, code| {
            if module.view(id).is_some_and(|ExtInst { set, .. }| is_amd_set(module, set)) {
                let mut at = Cursor::before(module, id, code);
                if expand(&mut at, id).is_none() {
                    return Err(refusal(module, id, "its operands are not those that its extension states"));
                }
                at.finish_as(id);
                changed = true;
            } else if has_ballot {
                changed |= ballot::replace_arithmetic(module, id).map_err(|reason| refusal(module, id, reason))?;
            }
            code.push(id);
            Ok(())
        })?;
        Ok::<_, Diagnostic>(changed)
    })?;
    changed |= module.retain(Section::Imports, |module, id| !is_amd_set(module, id));
    for name in EXTENSIONS {
        changed |= remove_extension(module, name);
    }
    // In Vulkan, the capability comes only with the extension.
    let needs_groups = |id| module.op(id).info().capabilities().contains(&Capability::Groups);
    if has_ballot && !module.functions.iter().flat_map(Function::body).any(needs_groups) {
        module.retain(Section::Capabilities, |module, id| {
            module.operands(id).words().last() != Some(Capability::Groups.word())
        });
    }
    Ok(changed)
}

fn is_amd_set(module: &Module, import: Id) -> bool {
    module.import(import).and_then(|import| import.set).is_some_and(|set| SETS.contains(&set))
}

fn refusal(module: &Module, id: Id, reason: &str) -> Diagnostic {
    Diagnostic::error(format!("this {} cannot be replaced: {reason}", module.op(id).name())).at(module.place(id))
}

/// Writes the code that computes the extended instruction `id`, with the result last.
fn expand(at: &mut Cursor, id: Id) -> Option<Id> {
    let ((import, number), ty) = (at.module.ext_inst(id)?, at.module.result_type(id)?);
    let args: Vec<Id> = at.module.rest::<ExtInst>(id).ids().collect();
    args.iter().try_for_each(|&arg| at.module.result_type(arg).map(drop))?;
    match import.set? {
        ExtSet::SpvAmdShaderBallot => ballot::expand(at, AmdBallotOp::from_word(number)?, ty, &args),
        ExtSet::SpvAmdGcnShader => match AmdGcnOp::from_word(number)? {
            AmdGcnOp::CubeFaceIndexAMD => cube::face_index(at, *args.first()?),
            AmdGcnOp::CubeFaceCoordAMD => cube::face_coordinates(at, ty, *args.first()?),
            AmdGcnOp::TimeAMD => {
                add_capability(at.module, Capability::ShaderClockKHR);
                add_extension(at.module, "SPV_KHR_shader_clock");
                let scope = at.module.uint_constant(Scope::Subgroup.word());
                Some(at.add(Op::ReadClockKHR, ty, &[scope]))
            }
        },
        _ => Some(of_three(at, AmdMinMaxOp::from_word(number)?, ty, args.try_into().ok()?)),
    }
}

fn of_three(at: &mut Cursor, op: AmdMinMaxOp, ty: Id, [x, y, z]: [Id; 3]) -> Id {
    use AmdMinMaxOp::*;
    let [min, max, clamp] = match op {
        FMin3AMD | FMax3AMD | FMid3AMD => [Glsl::FMin, Glsl::FMax, Glsl::FClamp],
        UMin3AMD | UMax3AMD | UMid3AMD => [Glsl::UMin, Glsl::UMax, Glsl::UClamp],
        SMin3AMD | SMax3AMD | SMid3AMD => [Glsl::SMin, Glsl::SMax, Glsl::SClamp],
    };
    let extreme = match op {
        FMin3AMD | UMin3AMD | SMin3AMD => min,
        FMax3AMD | UMax3AMD | SMax3AMD => max,
        FMid3AMD | UMid3AMD | SMid3AMD => {
            let [low, high] = [min, max].map(|bound| at.glsl(bound, ty, &[y, z]));
            return at.glsl(clamp, ty, &[x, low, high]);
        }
    };
    let of_two = at.glsl(extreme, ty, &[x, y]);
    at.glsl(extreme, ty, &[of_two, z])
}
