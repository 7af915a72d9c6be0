//! What a module imports, and what makes it a whole.

use super::{Outcome, Strict};
use crate::base::{Diagnostic, Id};
use crate::check::require;
use crate::listing::Operands;
use crate::spec::{Capability, Decoration, LinkageType, MemoryModel, Op, Section};

pub fn check(cx: &Strict) -> Outcome {
    let has_entry_point = cx.section(Section::EntryPoints).next().is_some();
    if !has_entry_point && !cx.features.has_any(&[Capability::Linkage, Capability::GraphARM]) {
        return Err(Diagnostic::error("a module without an OpEntryPoint needs the capability Linkage"));
    }
    cx.each(cx.section(Section::MemoryModel).filter(|&id| cx.module.op(id) == Op::MemoryModel), |_, _| {
        let is_vulkan = cx.memory_model == Some(MemoryModel::Vulkan);
        require!(
            is_vulkan || !cx.has(Capability::VulkanMemoryModel),
            "the capability VulkanMemoryModel needs the model Vulkan"
        );
        let declares = |capability: Capability| {
            cx.section(Section::Capabilities).any(|id| cx.module.operands(id).number() == u64::from(capability.word()))
        };
        require!(
            is_vulkan || !(cx.is_shader && declares(Capability::CooperativeMatrixKHR)),
            "cooperative matrices need the model Vulkan"
        );
        Ok(())
    })?;
    for function in &cx.module.functions {
        cx.each([function.id], |id, _| {
            require!(
                function.has_body() || is_imported(cx, id),
                "a function without a body must have the linkage Import"
            );
            require!(!function.has_body() || !is_imported(cx, id), "an imported function cannot have a body");
            Ok(())
        })?;
    }
    cx.each(cx.section(Section::Globals).filter(|&id| cx.module.op(id) == Op::Variable), |id, inst| {
        require!(inst.operands.len() == 1 || !is_imported(cx, id), "an imported variable cannot have an initializer");
        Ok(())
    })
}

fn is_imported(cx: &Strict, id: Id) -> bool {
    let linkage =
        cx.module.decoration(id, Decoration::LinkageAttributes).and_then(|operands| operands.words().next_back());
    linkage == Some(LinkageType::Import.word())
}
