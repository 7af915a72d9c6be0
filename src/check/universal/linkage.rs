//! What a module imports, and what makes it a whole.

use crate::check::frame::*;
use crate::spec::{LinkageType, MemoryModel};

pub const RULES: &[Rule] = &[
    Rule::module("module.entry-point", |cx, report| report.whole(has_entry_point(cx))),
    Rule::each("module.memory-model", ops!(MemoryModel), memory_model),
    Rule::module("module.handle-width", handle_width).when(|cx| cx.has(Capability::BindlessTextureNV)),
    Rule::each("linkage.function", ops!(Function), function),
    Rule::each("linkage.variable", Op::is_variable, variable),
];

fn has_entry_point(cx: &Context) -> Verdict {
    require!(
        !cx.module.section(Section::EntryPoints).is_empty() || cx.has_any(&[Capability::Linkage, Capability::GraphARM]),
        "a module without an OpEntryPoint needs the capability Linkage"
    );
    Ok(())
}

fn memory_model(inst: &Subject) -> Verdict {
    if inst.memory_model == Some(MemoryModel::Vulkan) {
        return Ok(());
    }
    require!(!inst.has(Capability::VulkanMemoryModel), "the capability VulkanMemoryModel needs the model Vulkan");
    let is_for_matrices = |id| inst.module.operands(id).number() == u64::from(Capability::CooperativeMatrixKHR.word());
    require!(
        !inst.is_shader() || !inst.section(Section::Capabilities).any(is_for_matrices),
        "cooperative matrices need the model Vulkan"
    );
    Ok(())
}

fn handle_width(cx: &Context, report: &mut Report) {
    let mut count = 0;
    report.each(
        cx.section(Section::MemoryModel).filter(|&id| cx.op_of(id) == Op::SamplerImageAddressingModeNV),
        |inst| {
            count += 1;
            require!(count == 1, "it may appear only once");
            require!(matches!(inst.word_at(0)?, 32 | 64), "a handle is 32 or 64 bits wide");
            Ok(())
        },
    );
    if count == 0 {
        report.whole(Err("the capability BindlessTextureNV needs an OpSamplerImageAddressingModeNV".into()));
    }
}

fn function(inst: &Subject) -> Verdict {
    if inst.function_of(inst.id).is_some_and(|function| function.has_body()) {
        require!(!is_imported(inst), "an imported function cannot have a body");
    } else {
        require!(is_imported(inst), "a function without a body must have the linkage Import");
    }
    Ok(())
}

fn variable(inst: &Subject) -> Verdict {
    require!(
        inst.module.initializer(inst.id).is_none() || !is_imported(inst),
        "an imported variable cannot have an initializer"
    );
    Ok(())
}

fn is_imported(inst: &Subject) -> bool {
    let linkage = inst.module.decoration(inst.id, Decoration::LinkageAttributes);
    linkage.and_then(|operands| operands.words().next_back()) == Some(LinkageType::Import.word())
}
