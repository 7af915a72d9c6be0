//! The models and modes that Vulkan has, and what its entry points may list and reach.

use crate::check::environment::common::{mode_operands, no_recursion, standalone};
use crate::check::environment::entry_points::at_most_one;
use crate::check::environment::workgroups::size_constants;
use crate::check::frame::*;
use crate::ir::views::Mode;
use crate::spec::{AddressingModel, Api, ExecutionMode, Stages};

pub const RULES: &[Rule] = &[
    Rule::module("vulkan.recursion", no_recursion).vulkan(standalone!("None-04634")),
    Rule::each("vulkan.mode", ops!(MemoryModel | ExecutionMode | ExecutionModeId), mode).only(Environments::VULKAN),
    Rule::module("vulkan.workgroup-size", have_workgroup_sizes).vulkan(standalone!("None-10685")),
    Rule::entry_point("vulkan.tile-shading", |cx, reach, report| {
        report.at(reach.entry.id, tile_shading(cx, reach.entry))
    })
    .only(Environments::VULKAN)
    .when(|cx| cx.has(Capability::TileShadingQCOM)),
    Rule::entry_point("vulkan.ray-interface", ray_interface).only(Environments::VULKAN),
    Rule::entry_point("vulkan.push-constants", push_constants)
        .vulkan(standalone!("OpEntryPoint-06674"))
        .when(|cx| !cx.has(Capability::PushConstantBanksNV)),
    Rule::reached("vulkan.repack", repacks_invocations, |inst, entry| {
        let reconverges = entry.has_mode(ExecutionMode::MaximallyReconvergesKHR);
        require!(
            !reconverges,
            "it may repack invocations, but {} is MaximallyReconvergesKHR",
            inst.name(entry.function)
        );
        Ok(())
    })
    .vulkan(standalone!("MaximallyReconvergesKHR-09565")),
    Rule::entry_point("vulkan.split-barrier", |_, reach, report| {
        let other = (!Stages::COMPUTE.has(reach.entry.model)).then_some(reach.entry.id);
        report.each(other, |_| fail!("in Vulkan only a compute shader can have the capability SplitBarrierEXT"));
    })
    .vulkan(standalone!("SplitBarrierEXT-13552"))
    .when(|cx| cx.has(Capability::SplitBarrierINTEL))
    .pedantic(),
];

fn addressing(inst: &Subject) -> Verdict {
    require!(
        matches!(inst.addressing, Some(AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64)),
        vuid = standalone!("None-04635"),
        "Vulkan's addressing is Logical or PhysicalStorageBuffer64"
    );
    Ok(())
}

fn mode(inst: &Subject) -> Verdict {
    let Some(Mode { mode, .. }) = inst.module.view(inst.id) else { return addressing(inst) };
    match mode {
        ExecutionMode::OriginLowerLeft => {
            fail!(vuid = standalone!("OriginLowerLeft-04653"), "Vulkan has no execution mode {mode:?}")
        }
        ExecutionMode::PixelCenterInteger => {
            fail!(vuid = standalone!("PixelCenterInteger-04654"), "Vulkan has no execution mode {mode:?}")
        }
        ExecutionMode::LocalSizeId => require!(
            inst.options.allow_localsizeid || matches!(inst.api, Api::Vulkan(major, minor) if (major, minor) >= (1, 3)),
            vuid = "VUID-RuntimeSpirv-LocalSizeId-06434",
            "LocalSizeId needs Vulkan 1.3, or --allow-localsizeid"
        ),
        _ => {}
    }
    Ok(())
}

pub fn have_workgroup_sizes(cx: &Context, report: &mut Report) {
    let modes = [ExecutionMode::LocalSize, ExecutionMode::LocalSizeId, ExecutionMode::TileShadingRateQCOM];
    let lacks_size = |entry: &&EntryPoint| {
        Stages::WORKGROUPS.has(entry.model) && !modes.into_iter().any(|mode| entry.has_mode(mode))
    };
    let is_unconditional = |&id: &Id| cx.op_of(id) == Op::EntryPoint;
    let mut lacking =
        cx.entry_points.iter().filter(lacks_size).map(|entry| entry.id).filter(is_unconditional).peekable();
    if lacking.peek().is_some() && size_constants(cx).next().is_none() {
        report.each(lacking, |_| fail!("it needs LocalSize, LocalSizeId or a WorkgroupSize"));
    }
}

fn tile_shading(cx: &Context, entry: &EntryPoint) -> Verdict {
    require!(
        (Stages::COMPUTE | Stages::FRAGMENT).has(entry.model),
        vuid = standalone!("TileShadingQCOM-10686"),
        "only compute and fragment shaders can have the capability TileShadingQCOM"
    );
    require!(
        Stages::FRAGMENT.has(entry.model) || !entry.has_mode(ExecutionMode::NonCoherentTileAttachmentReadQCOM),
        vuid = standalone!("Execution-10687"),
        "NonCoherentTileAttachmentReadQCOM is only for fragment shaders"
    );
    let Some((_, rate)) = mode_operands(cx, entry, ExecutionMode::TileShadingRateQCOM) else { return Ok(()) };
    require!(
        Stages::COMPUTE.has(entry.model),
        vuid = standalone!("Execution-10688"),
        "TileShadingRateQCOM is only for compute shaders"
    );
    require!(
        !entry.has_mode(ExecutionMode::LocalSize) && !entry.has_mode(ExecutionMode::LocalSizeId),
        vuid = standalone!("TileShadingRateQCOM-10692"),
        "TileShadingRateQCOM excludes LocalSize and LocalSizeId"
    );
    require!(
        rate.words().take(2).all(u32::is_power_of_two),
        "the x and y of TileShadingRateQCOM must be powers of two"
    );
    Ok(())
}

fn ray_interface(cx: &Context, reach: &Reach, report: &mut Report) {
    for (class, vuid) in [
        (StorageClass::IncomingRayPayloadKHR, standalone!("IncomingRayPayloadKHR-04700")),
        (StorageClass::HitAttributeKHR, standalone!("HitAttributeKHR-04702")),
        (StorageClass::IncomingCallableDataKHR, standalone!("IncomingCallableDataKHR-04706")),
    ] {
        report.at(reach.entry.id, at_most_one(cx, reach.entry, class).map_err(|violation| violation.citing(vuid)));
    }
}

fn push_constants(cx: &Context, reach: &Reach, report: &mut Report) {
    if let Err(violation) = at_most_one(cx, reach.entry, StorageClass::PushConstant) {
        return report.at(reach.entry.id, Err(violation.citing(standalone!("OpVariable-06673"))));
    }
    let is_pushed = |found: &&Use| cx.module.storage_class(found.variable) == Some(StorageClass::PushConstant);
    let further = reach.uses.iter().filter(is_pushed).skip(1).map(|found| found.variable);
    report.each(further, |_| fail!("in Vulkan an entry point may use only one block of push constants"));
}

/// Whether the invocations of a subgroup may be others after `op` than before it.
fn repacks_invocations(op: Op) -> bool {
    matches!(op, Op::TraceRayKHR | Op::TraceRayMotionNV | Op::ReportIntersectionKHR | Op::ExecuteCallableKHR)
        || op.name().contains("Reorder")
}
