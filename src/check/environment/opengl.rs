//! The rules of the appendix on SPIR-V in `GL_ARB_gl_spirv`. `spirv-val` has none of them.

use super::common::{listed, no_recursion, scope_of, variable};
use super::vulkan::entry_points::have_workgroup_sizes;
use crate::check::frame::*;
use crate::spec::{AddressingModel, OperandKind, Scope, Stages};

const fn opengl(rule: Rule) -> Rule {
    rule.only(Environments::OPENGL).pedantic()
}

pub const RULES: &[Rule] = &[
    opengl(Rule::each("opengl.addressing", ops!(MemoryModel), addressing)),
    opengl(Rule::each("opengl.scope", |op| op.takes(OperandKind::IdScope), scopes)),
    opengl(Rule::each("opengl.image", ops!(TypeImage | SampledImage), images)),
    opengl(Rule::each("opengl.variable", Op::is_variable, variables)),
    opengl(Rule::entry_point("opengl.patch", patches)),
    opengl(Rule::module("opengl.workgroup-size", have_workgroup_sizes)),
    opengl(Rule::module("opengl.recursion", no_recursion)),
];

fn addressing(inst: &Subject) -> Verdict {
    require!(inst.addressing == Some(AddressingModel::Logical), "OpenGL's addressing is Logical");
    Ok(())
}

fn scopes(inst: &Subject) -> Verdict {
    for (id, kind) in inst.scopes() {
        let wanted: &[Scope] = match kind {
            ScopeKind::Execution => &[Scope::Workgroup, Scope::Subgroup],
            ScopeKind::Memory => &[Scope::Device, Scope::Workgroup, Scope::Invocation],
            ScopeKind::Other => continue,
        };
        require!(
            scope_of(inst, id).is_none_or(|scope| wanted.contains(&scope)),
            "in OpenGL the scope {} must be one of {wanted:?}",
            inst.name(id)
        );
    }
    Ok(())
}

fn images(inst: &Subject) -> Verdict {
    if inst.op == Op::TypeImage {
        require!(
            inst.shape(Image::of(inst, inst.id)?.texel).width == 32,
            "in OpenGL a texel is made of 32-bit numbers"
        );
    } else {
        require!(Image::of(inst, inst.type_at(0)?)?.sampled == 1, "in OpenGL the image must have Sampled 1");
    }
    Ok(())
}

fn variables(inst: &Subject) -> Verdict {
    let Some((class, Some(data))) = variable(inst, inst.id).map(|found| (found.class, found.data)) else {
        return Ok(());
    };
    let one = inst.without_arrays(data);
    require!(
        class != StorageClass::AtomicCounter || inst.satisfies(one, want::UINT32),
        "in OpenGL an atomic counter is a 32-bit unsigned integer"
    );
    let is_storage_buffer = class == StorageClass::StorageBuffer || inst.contains(one, Contents::IS_BUFFER_BLOCK);
    require!(
        !inst.contains(data, Contents::RUNTIME_ARRAY) || is_storage_buffer && inst.op_of(data) != Op::TypeRuntimeArray,
        "in OpenGL only a storage buffer can hold a runtime array"
    );
    Ok(())
}

fn patches(cx: &Context, reach: &Reach, report: &mut Report) {
    let model = reach.entry.model;
    if (Stages::VERTEX | Stages::GEOMETRY | Stages::FRAGMENT).has(model) {
        let variables = listed(cx, reach.entry).map(|variable| variable.id);
        let patches = variables.filter(|&id| cx.module.has_decoration(id, Decoration::Patch));
        report.each(patches, |_| fail!("in OpenGL a {model:?} entry point has no Patch variables"));
    }
}
