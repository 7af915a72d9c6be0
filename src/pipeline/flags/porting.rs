//! The flags that fit a module to what will consume it: another API, a translator, or a device without an extension.

use super::Flag;
use super::rows::{number, pass, pass_with};
use crate::passes::{Packing, Pass, Slot, Transform};

pub const PORTING: &[Flag] = &[
    pass("--graphics-robust-access", "Clamp every index to its array, matrix or vector", || {
        Pass::Transform(Transform::ClampIndexes)
    })
    .differs("also the index of a dynamic extract or insert; an empty runtime array lets only index 0 through")
    .changes_meaning(),
    pass("--split-combined-image-sampler", "Make an image and a sampler of each combined one, at its binding", || {
        Pass::Transform(Transform::SplitSamplers)
    })
    .changes_meaning(),
    pass("--resolve-binding-conflicts", "Move bindings up until no entry point uses one twice, samplers last", || {
        Pass::Transform(Transform::ResolveBindingConflicts)
    })
    .changes_meaning(),
    pass_with(
        "--convert-to-sampled-image",
        "\"SET:BINDING ...\"",
        "Combine the image and the sampler at each of these bindings",
        combine,
    )
    .differs("also arrays of images; removes the sampler once it is unused")
    .changes_meaning(),
    pass(
        "--replace-desc-array-access-using-var-index",
        "Turn a variable index into a fixed array of descriptors into a switch",
        || Pass::Transform(Transform::SwitchOnDescriptorIndexes),
    )
    .differs("an index past the end takes an element; under a NonUniform one, derivatives are taken before the switch")
    .changes_meaning(),
    pass("--legalize-multidim-array", "Turn an array of arrays of descriptors into one array", || {
        Pass::Transform(Transform::FlattenDescriptorArrays)
    })
    .differs("needs no --combine-access-chains before it")
    .changes_meaning(),
    pass_with("--struct-packing", "NAME:RULE", "Lay a struct out by std140, std430, scalar or hlslCbuffer", pack)
        .differs("also sets the strides, and the offsets in the structs that it holds")
        .changes_meaning(),
    pass("--upgrade-memory-model", "Change the memory model from GLSL450 to Vulkan", || {
        Pass::Transform(Transform::UpgradeMemoryModel)
    })
    .differs("raises the version to 1.3 if it is lower; also with physical storage buffers")
    .changes_meaning(),
    pass("--amd-ext-to-khr", "Replace AMD's ballot, GCN and trinary instructions by those of Khronos", || {
        Pass::Transform(Transform::ReplaceAmdExtensions)
    })
    .differs("adds no built-in input, and raises the version to 1.3 only for subgroup operations")
    .changes_meaning(),
    pass(
        "--replace-invalid-opcode",
        "Remove the instructions that the stage lacks, and use 0 for their results",
        || Pass::Transform(Transform::ReplaceInvalidOpcodes),
    )
    .differs("all such instructions, function by function, without a warning; 0 in place of 0xDEADBEEF")
    .changes_meaning(),
    pass("--fix-storage-class", "Give each pointer the storage class and type that its base leads to", || {
        Pass::Transform(Transform::FixStorageClasses)
    })
    .obligation(),
    pass("--interpolate-fixup", "Interpolate the input in place of a value that was loaded from it", || {
        Pass::Transform(Transform::FixInterpolants)
    })
    .differs("also through swizzles and composites; fails if an interpolant leads to no input")
    .obligation(),
    pass("--fix-opextinst-opcodes", "Use OpExtInstWithForwardRefsKHR exactly where a reference is forward", || {
        Pass::Transform(Transform::FixForwardReferences)
    })
    .obligation(),
];

fn combine(text: &str) -> Result<Pass, String> {
    let slot = |pair: &str| {
        let (set, binding) = pair.split_once(':').ok_or("it takes pairs of a set and a binding, as in \"0:1 0:2\"")?;
        Ok(Slot { set: number(set)?, binding: number(binding)? })
    };
    let slots = text.split_whitespace().map(slot).collect::<Result<_, String>>()?;
    Ok(Pass::Transform(Transform::CombineSamplers(slots)))
}

/// A rule that allows stated offsets packs as the one that does not, since all offsets are stated anew.
fn pack(text: &str) -> Result<Pass, String> {
    let (name, rule) = text.rsplit_once(':').ok_or("it takes a struct's name and a rule, as in Globals:std140")?;
    let packing = match rule {
        "std140" | "std140EnhancedLayout" => Packing::Std140,
        "std430" | "std430EnhancedLayout" => Packing::Std430,
        "scalar" | "scalarEnhancedLayout" => Packing::Scalar,
        "hlslCbuffer" | "hlslCbufferPackOffset" => Packing::HlslCbuffer,
        _ => return Err("the rules are std140, std430, scalar and hlslCbuffer".into()),
    };
    Ok(Pass::Transform(Transform::PackStruct { name: name.into(), packing }))
}
