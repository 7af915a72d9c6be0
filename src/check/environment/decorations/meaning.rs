//! What single decorations ask of their targets and their operands, in every environment.

use rustc_hash::FxHashSet;

use super::{Applied, applies_decorations, each_applied};
use crate::check::environment::common::{element_of, one_of, scope_of};
use crate::check::frame::*;
use crate::spec::MemoryModel;

/// A rule that holds each decoration of these kinds to a function of the context and the [`Applied`].
macro_rules! for_kinds {
    ($id:literal, $($kind:ident)|+, $check:expr) => {
        Rule::each($id, applies_decorations, |inst| {
            let check: fn(&Context, Applied) -> Verdict = $check;
            each_applied(inst, |applied| match applied.kind {
                $(Decoration::$kind)|+ => check(inst, applied),
                _ => Ok(()),
            })
        })
    };
}
pub(in crate::check::environment) use for_kinds;

pub const RULES: &[Rule] = &[
    for_kinds!("decoration.memory-model", Coherent | Volatile, |_, applied| {
        fail!("the Vulkan memory model has no decoration {:?}", applied.kind)
    })
    .when(|cx| cx.memory_model == Some(MemoryModel::Vulkan)),
    for_kinds!("decoration.component", Component, component),
    for_kinds!("decoration.access", NonWritable | NonReadable, access),
    for_kinds!("decoration.uniform-scope", UniformId, uniform_scope),
    for_kinds!("decoration.block-stride", ArrayStride | ArrayStrideIdEXT, block_stride),
    for_kinds!("decoration.descriptor-layout", OffsetIdEXT | ArrayStrideIdEXT, descriptor_layout)
        .when(|cx| cx.has(Capability::DescriptorHeapEXT)),
    Rule::module("decoration.rounding", rounded_values_are_stored).when(|cx| cx.is_shader()),
];

fn component(cx: &Context, applied: Applied) -> Verdict {
    let class = cx.module.storage_class(applied.target).filter(|_| cx.op_of(applied.target).is_variable());
    require!(
        class.is_none_or(|class| matches!(class, StorageClass::Input | StorageClass::Output)),
        "only an input or an output has a Component"
    );
    Ok(())
}

fn access(cx: &Context, applied: Applied) -> Verdict {
    use StorageClass::{Function, Private, StorageBuffer, Uniform, UniformConstant};
    let (kind, op) = (applied.kind, cx.op_of(applied.target));
    let Some(class) = cx.module.storage_class(applied.target) else { return Ok(()) };
    let forbids_writes = kind == Decoration::NonWritable;
    if forbids_writes && op.is_variable() && matches!(class, Function | Private) {
        let is_allowed = cx.version >= Version::V1_4 || cx.options.before_hlsl_legalization;
        require!(is_allowed, "NonWritable on a private or local variable needs SPIR-V 1.4");
        return Ok(());
    }
    if op == Op::BufferPointerEXT {
        require!(!(forbids_writes && class == Uniform), "a pointer to a uniform buffer cannot be NonWritable");
        return Ok(());
    }
    let held = cx.module.pointee(applied.target).map(|held| one_of(cx, held));
    let is_resource = match (class, held) {
        _ if op == Op::RawAccessChainNV => true,
        (_, None) => matches!(class, Uniform | StorageBuffer | UniformConstant),
        (Uniform | StorageBuffer, Some(one)) => cx.is_block(one),
        (_, Some(one)) => {
            cx.op_of(one) == Op::TypeTensorARM || cx.op_of(one) == Op::TypeImage && Image::of(cx, one)?.sampled == 2
        }
    };
    require!(is_resource, "{kind:?} is only for storage images, tensors and buffers");
    Ok(())
}

fn uniform_scope(cx: &Context, applied: Applied) -> Verdict {
    let Some(scope) = applied.operands.ids().next() else { return Ok(()) };
    cx.subject(applied.target).want(scope, want::INT32)?;
    if cx.module.is_plain_constant(scope) {
        require!(scope_of(cx, scope).is_some(), "{} is not a scope", cx.name(scope));
    } else {
        require!(!cx.is_shader(), "the scope {} must be an OpConstant", cx.name(scope));
    }
    Ok(())
}

fn block_stride(cx: &Context, applied: Applied) -> Verdict {
    let holds_blocks = element_of(cx, applied.target).is_some_and(|element| cx.is_block(element));
    require!(!(holds_blocks && cx.is_shader()), "an array of blocks has no {:?}", applied.kind);
    Ok(())
}

fn descriptor_layout(cx: &Context, applied: Applied) -> Verdict {
    let (kind, target) = (applied.kind, applied.target);
    if !matches!(cx.op_of(target), Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray) {
        return Ok(());
    }
    require!(cx.contains(target, Contents::DESCRIPTOR), "{kind:?} is only for a type that holds a descriptor");
    let Some(bytes) = applied.operands.ids().next() else { return Ok(()) };
    cx.subject(target).want(bytes, want::INT32)?;
    require!(cx.is_constant(bytes), "{} is not a constant", cx.name(bytes));
    require!(kind == Decoration::OffsetIdEXT || cx.module.index_value(bytes) != Some(0), "a stride cannot be 0");
    Ok(())
}

/// A shader chooses how to round only what it stores as 16-bit floats.
fn rounded_values_are_stored(cx: &Context, report: &mut Report) {
    let rounds = |&id: &Id| cx.module.operands(id).get(1) == Some(&Operand::Word(Decoration::FPRoundingMode.word()));
    if !cx.section(Section::Annotations).filter(|&id| cx.op_of(id) == Op::Decorate).any(|id| rounds(&id)) {
        return;
    }
    let code = || cx.module.functions.iter().flat_map(|function| function.insts());
    let is_rounded =
        |&id: &Id| cx.op_of(id) == Op::FConvert && cx.module.has_decoration(id, Decoration::FPRoundingMode);
    let rounded: FxHashSet<Id> = code().filter(is_rounded).collect();
    let may_use = |id| cx.op_of(id) == Op::FConvert || cx.module.is_debug(id) || cx.module.is_non_semantic(id);
    report.each(code().filter(|&id| !may_use(id)), |inst| {
        use StorageClass::*;
        let Some(value) = inst.operands.ids().find(|id| rounded.contains(id)) else { return Ok(()) };
        let is_shared =
            |class| matches!(class, StorageBuffer | PhysicalStorageBuffer | Uniform | PushConstant | Input | Output);
        require!(
            inst.op == Op::Store && cx.shape(value).width == 16 && is_shared(inst.pointer_at(0)?.class),
            "{} has an FPRoundingMode, so it can only be stored, as 16-bit floats in a buffer or an output",
            cx.name(value)
        );
        Ok(())
    });
}
