//! The rules of "The OpenCL SPIR-V Environment Specification".

use super::common::{no_recursion, scope_of};
use crate::check::frame::*;
use crate::spec::{
    AddressingModel, Api, Dim, ExecutionModel, ImageFormat, ImageOperands, MemoryModel, OperandKind, Scope,
};

const OPENCL: Environments = Environments::OPENCL;

pub const RULES: &[Rule] = &[
    Rule::each("opencl.models", ops!(MemoryModel), models).only(OPENCL),
    Rule::each("opencl.image-type", ops!(TypeImage), image_type).only(OPENCL),
    Rule::each("opencl.image-operands", ops!(ImageRead | ImageWrite | ImageSampleExplicitLod), image_operands)
        .only(OPENCL),
    Rule::each("opencl.image-read", ops!(ImageRead), image_read).only(OPENCL),
    Rule::each("opencl.atomic", |op| op.class() == OpClass::Atomic, atomic).only(OPENCL),
    Rule::each("opencl.clock", ops!(ReadClockKHR), clock).only(OPENCL),
    Rule::each("opencl.scope", |op| op.takes(OperandKind::IdScope), scopes).only(OPENCL).pedantic(),
    Rule::entry_point("opencl.execution-model", |_, reach, report| {
        report.each([reach.entry.id], |_| {
            require!(reach.entry.model == ExecutionModel::Kernel, "OpenCL runs only Kernel entry points");
            Ok(())
        });
    })
    .only(OPENCL)
    .pedantic(),
    Rule::module("opencl.recursion", no_recursion).only(OPENCL).pedantic(),
];

fn models(inst: &Subject) -> Verdict {
    let is_physical = matches!(inst.addressing, Some(AddressingModel::Physical32 | AddressingModel::Physical64));
    require!(is_physical, "OpenCL's addressing is Physical32 or Physical64");
    require!(inst.memory_model == Some(MemoryModel::OpenCL), "OpenCL's memory model is OpenCL");
    Ok(())
}

fn image_type(inst: &Subject) -> Verdict {
    const WITH_ACCESS_QUALIFIER: usize = 8;
    let image = Image::of(inst, inst.id)?;
    require!(inst.op_of(image.texel) == Op::TypeVoid, "in OpenCL the sampled type must be void");
    require!(image.sampled == 0, "in OpenCL Sampled must be 0");
    require!(!image.is_multisampled, "OpenCL has no multisampled images");
    require!(
        !image.is_arrayed || matches!(image.dim, Dim::Dim1D | Dim::Dim2D),
        "in OpenCL only 1D and 2D images are arrayed"
    );
    require!(inst.operands.len() == WITH_ACCESS_QUALIFIER, "in OpenCL an image needs an access qualifier");
    require!(
        image.format == ImageFormat::Unknown.word() || !inst.options.pedantic,
        "in OpenCL the format must be Unknown"
    );
    Ok(())
}

fn image_operands(inst: &Subject) -> Verdict {
    let Some(access) = TexelAccess::of(inst.op) else { return Ok(()) };
    require!(access.action != Action::Write || inst.operands.len() == 3, "in OpenCL a write has no image operands");
    require!(!access.extras(inst).0.intersects(ImageOperands::CONST_OFFSET), "OpenCL has no operand ConstOffset");
    Ok(())
}

fn image_read(inst: &Subject) -> Verdict {
    const DEPTH: usize = 2;
    let image = Image::of(inst, inst.type_at(0)?)?;
    if inst.subject(image.ty).word_at(DEPTH)? == 0 {
        require!(inst.result_shape().lanes == 4, "in OpenCL the result has four components");
    } else {
        require!(inst.result_shape().is_scalar(Kinds::FLOAT), "in OpenCL a depth image gives one float");
    }
    Ok(())
}

fn atomic(inst: &Subject) -> Verdict {
    use StorageClass::*;
    let class = inst.pointer_at(0)?.class;
    let is_generic = class == Generic && inst.api != Api::OpenCl(1, 2);
    require!(
        matches!(class, Function | Workgroup | CrossWorkgroup) || is_generic,
        "in OpenCL {class:?} memory has no atomic operations"
    );
    Ok(())
}

fn clock(inst: &Subject) -> Verdict {
    let is_known = |scope| matches!(scope, Scope::Subgroup | Scope::Workgroup | Scope::Device);
    require!(
        scope_of(inst, inst.id_at(0)?).is_none_or(is_known),
        "OpenCL has clocks for Subgroup, Workgroup and Device"
    );
    Ok(())
}

fn scopes(inst: &Subject) -> Verdict {
    let is_first_version = inst.api == Api::OpenCl(1, 2);
    for (id, kind) in inst.scopes() {
        let wanted: &[Scope] = match (kind, inst.op.class()) {
            (ScopeKind::Execution, _) if matches!(inst.op, Op::GroupAsyncCopy | Op::GroupWaitEvents) => {
                &[Scope::Workgroup]
            }
            (ScopeKind::Execution, _) => &[Scope::Workgroup, Scope::Subgroup],
            (ScopeKind::Memory, OpClass::Atomic) if is_first_version => &[Scope::Device],
            (ScopeKind::Memory, _) if is_first_version => &[Scope::Workgroup],
            (ScopeKind::Memory, OpClass::Atomic) => {
                &[Scope::CrossDevice, Scope::Device, Scope::Workgroup, Scope::Subgroup]
            }
            _ => continue,
        };
        require!(
            scope_of(inst, id).is_none_or(|scope| wanted.contains(&scope)),
            "in OpenCL the scope {} must be one of {wanted:?}",
            inst.name(id)
        );
    }
    Ok(())
}
