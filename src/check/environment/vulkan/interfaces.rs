//! The types and the interpolation of the inputs and outputs that an entry point lists.

use crate::check::environment::common::{Variable, element_of, listed, standalone};
use crate::check::frame::*;
use crate::spec::{ExecutionModel, Stages};

/// A rule that holds each listed input and output to a function of the context, the model, the variable and its type.
macro_rules! for_interface {
    ($id:literal, $check:expr) => {
        Rule::entry_point($id, |cx, reach, report| {
            for variable in listed(cx, reach.entry).filter(|variable| variable.is_input_or_output()) {
                if let Some(data) = variable.data {
                    report.at(variable.id, $check(cx, reach.entry.model, variable, data));
                }
            }
        })
    };
}

pub const RULES: &[Rule] = &[
    for_interface!("vulkan.interface-type", numbers).only(Environments::VULKAN),
    for_interface!("vulkan.flat", flat).vulkan(standalone!("Flat-04744")),
    for_interface!("vulkan.interpolation", interpolation).only(Environments::VULKAN),
    for_interface!("vulkan.per-vertex", per_vertex).vulkan(standalone!("PerVertexKHR-06777")),
    for_interface!("vulkan.built-in-location", built_in_location).vulkan(standalone!("Location-04915")),
    for_interface!("vulkan.component-arrays", component_arrays).only(Environments::VULKAN).pedantic(),
];

pub const INTERPOLATIONS: [Decoration; 4] =
    [Decoration::Flat, Decoration::NoPerspective, Decoration::Sample, Decoration::Centroid];

/// The stages whose inputs and outputs have locations, mesh shaders aside.
pub const GRAPHICS: Stages = Stages::VERTEX.union(Stages::TESSELLATION).union(Stages::GEOMETRY).union(Stages::FRAGMENT);

pub fn is_built_in(cx: &Context, variable: Id, data: Id) -> bool {
    cx.module.has_decoration(variable, Decoration::BuiltIn) || cx.has_built_in_member(cx.without_arrays(data))
}

fn numbers(cx: &Context, _: ExecutionModel, _: Variable, data: Id) -> Verdict {
    require!(
        !cx.contains(data, Contents::BFLOAT16),
        vuid = standalone!("OpTypeFloat-10370"),
        "in Vulkan an input or an output cannot hold a bfloat16"
    );
    require!(
        !cx.contains(data, Contents::FLOAT8),
        vuid = standalone!("OpTypeFloat-10823"),
        "in Vulkan an input or an output cannot hold floats of 8 bits or fewer"
    );
    Ok(())
}

fn flat(cx: &Context, model: ExecutionModel, variable: Variable, data: Id) -> Verdict {
    if model != ExecutionModel::Fragment || variable.class != StorageClass::Input {
        return Ok(());
    }
    let has = |kind| cx.module.has_decoration(variable.id, kind);
    let is_discrete = if cx.options.pedantic && !is_built_in(cx, variable.id, data) {
        let is_number = cx.shape(cx.without_arrays(data)).lanes > 0;
        is_number && cx.contains(data, Contents::DISCRETE) && !has(Decoration::PerVertexKHR)
    } else {
        let shape = cx.shape(data);
        shape.is_scalar_or_vector(Kinds::INT) || shape.is_scalar(Kinds::FLOAT) && shape.width == 64
    };
    require!(
        !is_discrete || has(Decoration::Flat),
        "integers and doubles are not interpolated, so the input must be Flat"
    );
    Ok(())
}

fn interpolation(cx: &Context, model: ExecutionModel, variable: Variable, _: Id) -> Verdict {
    let vuid = match (model, variable.class) {
        (ExecutionModel::Vertex, StorageClass::Input) => standalone!("Flat-06202"),
        (ExecutionModel::Fragment, StorageClass::Output) => standalone!("Flat-06201"),
        _ => return Ok(()),
    };
    match INTERPOLATIONS.into_iter().find(|&kind| cx.module.has_decoration(variable.id, kind)) {
        Some(kind) => fail!(vuid = vuid, "an {:?} of a {model:?} entry point cannot be {kind:?}", variable.class),
        None => Ok(()),
    }
}

fn per_vertex(cx: &Context, model: ExecutionModel, variable: Variable, data: Id) -> Verdict {
    if !GRAPHICS.has(model) || !cx.module.has_decoration(variable.id, Decoration::PerVertexKHR) {
        return Ok(());
    }
    require!(model == ExecutionModel::Fragment, "only a fragment shader has PerVertexKHR inputs");
    require!(
        element_of(cx, data).is_some(),
        vuid = standalone!("Input-06778"),
        "a PerVertexKHR input must be an array"
    );
    Ok(())
}

fn built_in_location(cx: &Context, _: ExecutionModel, variable: Variable, data: Id) -> Verdict {
    let has = |kind| cx.module.has_decoration(variable.id, kind);
    // `spirv-val` does not look into an array of blocks.
    let is_built_in = is_built_in(cx, variable.id, data)
        && (cx.options.pedantic || has(Decoration::BuiltIn) || cx.has_built_in_member(data));
    require!(
        !(is_built_in && (has(Decoration::Location) || has(Decoration::Component))),
        "a built-in has no Location or Component"
    );
    Ok(())
}

fn component_arrays(cx: &Context, model: ExecutionModel, variable: Variable, data: Id) -> Verdict {
    let (arrayed, vuid) = match variable.class {
        StorageClass::Input => (Stages::CONTROL | Stages::GEOMETRY, standalone!("Execution-10584")),
        _ => (Stages::MESH_NV, standalone!("Execution-10585")),
    };
    let has_two_levels = element_of(cx, data).and_then(|ty| element_of(cx, ty)).is_some();
    require!(
        arrayed.has(model) || !has_two_levels || !cx.module.has_decoration(variable.id, Decoration::Component),
        vuid = vuid,
        "in a {model:?} entry point an {:?} array of arrays has no Component",
        variable.class
    );
    Ok(())
}
