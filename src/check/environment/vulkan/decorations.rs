//! The decorations that Vulkan has, and the storage classes that each is for.

use StorageClass::*;

use crate::check::environment::common::standalone;
use crate::check::environment::decorations::meaning::for_kinds;
use crate::check::environment::decorations::{Applied, applies_decorations, each_applied};
use crate::check::frame::*;
use crate::spec::FPRoundingMode;

pub const RULES: &[Rule] = &[
    for_kinds!("vulkan.layout-qualifier", GLSLShared | GLSLPacked, |_, _| fail!("Vulkan has only explicit layouts"))
        .vulkan(standalone!("GLSLShared-04669")),
    for_kinds!("vulkan.rounding", FPRoundingMode, |_, applied| {
        let mode = FPRoundingMode::from_word(applied.word());
        require!(matches!(mode, Some(FPRoundingMode::RTE | FPRoundingMode::RTZ)), "Vulkan rounds only by RTE or RTZ");
        Ok(())
    })
    .vulkan(standalone!("FPRoundingMode-04675")),
    for_kinds!("vulkan.rounding-capability", FPRoundingMode, |cx, _| {
        use Capability::{StorageBuffer16BitAccess, StorageInputOutput16, StoragePushConstant16};
        require!(
            cx.has_any(&[StorageBuffer16BitAccess, StoragePushConstant16, StorageInputOutput16]),
            "in Vulkan FPRoundingMode needs a capability for 16-bit storage"
        );
        Ok(())
    })
    .only(Environments::VULKAN),
    Rule::each("vulkan.decorated-class", applies_decorations, |inst| {
        each_applied(inst, |applied| class(inst, applied))
    })
    .only(Environments::VULKAN),
    for_kinds!("vulkan.component", Component, component).vulkan(standalone!("Component-04920")),
];

/// The storage classes that a decoration is for, and the VUID that says so.
fn classes_of(kind: Decoration) -> Option<(&'static [StorageClass], Option<&'static str>)> {
    use Decoration as D;
    const LOCATED: &[StorageClass] = &[
        Input,
        Output,
        RayPayloadKHR,
        IncomingRayPayloadKHR,
        HitAttributeKHR,
        HitObjectAttributeNV,
        HitObjectAttributeEXT,
        CallableDataKHR,
        IncomingCallableDataKHR,
        ShaderRecordBufferKHR,
        TileImageEXT,
    ];
    const BOUND: &[StorageClass] = &[Uniform, UniformConstant, StorageBuffer, TileAttachmentQCOM];
    Some(match kind {
        D::Location | D::Component => (LOCATED, Some(standalone!("Location-06672"))),
        D::Binding | D::DescriptorSet => (BOUND, Some(standalone!("DescriptorSet-06491"))),
        D::InputAttachmentIndex => (&[UniformConstant], Some(standalone!("InputAttachmentIndex-06678"))),
        D::Flat | D::NoPerspective | D::Sample | D::Centroid => (&[Input, Output], Some(standalone!("Flat-04670"))),
        D::Invariant => (&[Input, Output], Some(standalone!("Invariant-04677"))),
        D::PerVertexKHR => (&[Input], Some(standalone!("PerVertexKHR-06777"))),
        D::Index => (&[Output], None),
        _ => return None,
    })
}

fn class(cx: &Context, applied: Applied) -> Verdict {
    let Some((classes, vuid)) = classes_of(applied.kind).filter(|_| applied.member.is_none()) else { return Ok(()) };
    // `spirv-val` lets an untyped variable of any class have a binding.
    let binds = matches!(applied.kind, Decoration::Binding | Decoration::DescriptorSet);
    if binds && cx.op_of(applied.target) == Op::UntypedVariableKHR && !cx.options.pedantic {
        return Ok(());
    }
    let fits = match cx.module.storage_class(applied.target) {
        Some(class) => classes.contains(&class),
        // The universal rules refuse the other decorations on what is no pointer.
        None => applied.kind != Decoration::PerVertexKHR,
    };
    if fits {
        return Ok(());
    }
    let violation = Violation::from(format!("in Vulkan {:?} is only for variables of {classes:?}", applied.kind));
    Err(match vuid {
        Some(vuid) => violation.citing(vuid),
        None => violation,
    })
}

fn component(cx: &Context, applied: Applied) -> Verdict {
    let Some(ty) = applied.data_type(cx) else { return Ok(()) };
    let (shape, first) = (cx.shape(cx.without_arrays(ty)), applied.word());
    require!(
        shape.is_scalar_or_vector(Kinds::NUMERIC),
        vuid = standalone!("Component-10583"),
        "only scalars and vectors of numbers, and arrays of them, have a Component"
    );
    require!(first <= 3, "a location has no component {first}");
    let lanes = u32::from(shape.lanes);
    if shape.width < 64 {
        require!(
            first + lanes <= 4,
            vuid = standalone!("Component-04921"),
            "{lanes} components do not fit from Component {first} on"
        );
        return Ok(());
    }
    require!(
        lanes <= 2,
        vuid = standalone!("Component-07703"),
        "a vector of more than two 64-bit numbers has no Component"
    );
    require!(
        first.is_multiple_of(2),
        vuid = standalone!("Component-04923"),
        "a 64-bit number starts at Component 0 or 2"
    );
    require!(
        first + 2 * lanes <= 4,
        vuid = standalone!("Component-04922"),
        "{lanes} 64-bit components do not fit from Component {first} on"
    );
    Ok(())
}
