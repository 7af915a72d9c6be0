//! The types of Vulkan's built-in variables, and the stages that read and write them.

use rustc_hash::FxHashSet;

use crate::check::environment::stages::Stages;
use crate::check::frame::want::{BOOL, FLOAT32, INT32, Want, vector32};
use crate::check::frame::*;
use crate::spec::{BuiltIn, ExecutionMode};

struct Rule {
    ty: Want,
    /// It is an array of `ty`.
    is_array: bool,
    readers: Stages,
    writers: Stages,
}

fn rule(built_in: BuiltIn) -> Option<Rule> {
    use BuiltIn::*;
    const LATER: Stages = Stages::TESSELLATION.or(Stages::GEOMETRY);
    const BEFORE_RASTER: Stages = LATER.or(Stages::VERTEX).or(Stages::MESH);
    const LAST_BEFORE_RASTER: Stages = Stages::VERTEX.or(Stages::EVALUATION).or(Stages::GEOMETRY).or(Stages::MESH);
    let both = |ty, readers, writers| Rule { ty, is_array: false, readers, writers };
    let input = |ty, readers| both(ty, readers, Stages::NONE);
    let array = |rule| Rule { is_array: true, ..rule };
    let (floats, ints) = (|lanes| vector32(Kinds::FLOAT, lanes), |lanes| vector32(Kinds::INT, lanes));
    Some(match built_in {
        Position => both(floats(4), LATER, BEFORE_RASTER),
        PointSize => both(FLOAT32, LATER, BEFORE_RASTER),
        ClipDistance | CullDistance => array(both(FLOAT32, LATER.or(Stages::FRAGMENT), BEFORE_RASTER)),
        VertexIndex | InstanceIndex | BaseVertex | BaseInstance => input(INT32, Stages::VERTEX),
        DrawIndex => input(INT32, Stages::VERTEX.or(Stages::TASK).or(Stages::MESH)),
        InvocationId => input(INT32, Stages::CONTROL.or(Stages::GEOMETRY)),
        PrimitiveId => both(INT32, LATER.or(Stages::FRAGMENT).or(Stages::HITS), Stages::GEOMETRY.or(Stages::MESH)),
        Layer | ViewportIndex => both(INT32, Stages::FRAGMENT, LAST_BEFORE_RASTER),
        PatchVertices => input(INT32, Stages::TESSELLATION),
        TessCoord => input(floats(3), Stages::EVALUATION),
        TessLevelOuter | TessLevelInner => array(both(FLOAT32, Stages::EVALUATION, Stages::CONTROL)),
        FragCoord => input(floats(4), Stages::FRAGMENT),
        PointCoord | SamplePosition => input(floats(2), Stages::FRAGMENT),
        BaryCoordKHR | BaryCoordNoPerspKHR => input(floats(3), Stages::FRAGMENT),
        FrontFacing | HelperInvocation | FullyCoveredEXT => input(BOOL, Stages::FRAGMENT),
        SampleId | ShadingRateKHR => input(INT32, Stages::FRAGMENT),
        SampleMask => array(both(INT32, Stages::FRAGMENT, Stages::FRAGMENT)),
        FragDepth => both(FLOAT32, Stages::NONE, Stages::FRAGMENT),
        NumWorkgroups | WorkgroupId | LocalInvocationId | GlobalInvocationId => input(ints(3), Stages::WORKGROUPS),
        LocalInvocationIndex | NumSubgroups | SubgroupId => input(INT32, Stages::WORKGROUPS),
        SubgroupSize | SubgroupLocalInvocationId | DeviceIndex | ViewIndex => input(INT32, Stages::ALL),
        SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask => {
            input(ints(4), Stages::ALL)
        }
        LaunchIdKHR | LaunchSizeKHR => input(ints(3), Stages::RAYS),
        WorldRayOriginKHR | WorldRayDirectionKHR => input(floats(3), Stages::HITS.or(Stages::MISS)),
        RayTminKHR | RayTmaxKHR => input(FLOAT32, Stages::HITS.or(Stages::MISS)),
        IncomingRayFlagsKHR | CullMaskKHR => input(INT32, Stages::HITS.or(Stages::MISS)),
        ObjectRayOriginKHR | ObjectRayDirectionKHR => input(floats(3), Stages::HITS),
        InstanceId | InstanceCustomIndexKHR | RayGeometryIndexKHR => input(INT32, Stages::HITS),
        ObjectToWorldKHR | WorldToObjectKHR => input(Want::Transform, Stages::HITS),
        HitKindKHR => input(INT32, Stages::ANY_HIT.or(Stages::CLOSEST_HIT)),
        _ => return None,
    })
}

pub fn check(cx: &Context, reach: &Reach, report: &mut Report) {
    let entry = reach.entry;
    let (module, mut seen) = (cx.module, FxHashSet::default());
    report.each(reach.uses.iter().map(|found| found.variable), |inst| {
        let variable = inst.id;
        let pointer = inst.result_pointer()?;
        let Some(held) = pointer.pointee else { return Ok(()) };
        let block = cx.without_arrays(held);
        for found in module
            .decorations(variable)
            .chain(module.decorations(block))
            .filter(|found| found.kind == Decoration::BuiltIn)
        {
            let Some(built_in) = BuiltIn::from_word(found.operands.number() as u32) else { continue };
            let Some(rule) = rule(built_in) else { continue };
            require!(seen.insert((pointer.class, built_in)), "its entry point has the built-in {built_in:?} twice");
            let ty = found.member.and_then(|member| module.part_type(block, member)).unwrap_or(held);
            fits(cx, entry, inst, ty, &rule).map_err(|wanted| format!("in Vulkan {built_in:?} must be {wanted}"))?;
            direction(entry, built_in, pointer.class, &rule)?;
        }
        Ok(())
    })
}

fn fits(cx: &Context, entry: &EntryPoint, inst: &Subject, ty: Id, rule: &Rule) -> Verdict {
    // A stage that sees several vertices or primitives has one more level of array.
    let is_array = matches!(cx.module.decode_type(ty), Type::Array { .. });
    let is_per_vertex = Stages::TESSELLATION.or(Stages::GEOMETRY).or(Stages::MESH).has(entry.model);
    let fits = inst.satisfies(cx.without_arrays(ty), rule.ty) && cx.module.op(ty) != Op::TypeRuntimeArray;
    require!(
        fits && (is_array == rule.is_array || is_array && is_per_vertex),
        "{}{}",
        if rule.is_array { "an array, each element " } else { "" },
        rule.ty
    );
    Ok(())
}

fn direction(entry: &EntryPoint, built_in: BuiltIn, class: StorageClass, rule: &Rule) -> Verdict {
    let stages = match class {
        StorageClass::Input => rule.readers,
        StorageClass::Output => rule.writers,
        _ => Stages::NONE,
    };
    require!(
        stages.has(entry.model),
        "in Vulkan a {:?} entry point has no {class:?} variable {built_in:?}",
        entry.model
    );
    require!(
        built_in != BuiltIn::FragDepth || entry.has_mode(ExecutionMode::DepthReplacing),
        "FragDepth needs the execution mode DepthReplacing"
    );
    Ok(())
}
