//! The capabilities, extensions and versions that the grammar asks for each opcode and enumerant.

use crate::check::frame::*;
use crate::listing::{Choice, Slot, bits_of};
use crate::spec::{Entry, EnumInfo, OperandKind};

pub const RULES: &[Rule] = &[
    Rule::each("availability.opcode", |op| !is_everywhere(op.info()), opcode),
    Rule::each("availability.operand", takes_enumerants, enumerants),
    Rule::each("availability.extension", ops!(Extension), extension),
];

fn is_everywhere(entry: &Entry) -> bool {
    entry.since == Some(Version::V1_0) && entry.until.is_none() && entry.capabilities().is_empty()
}

fn takes_enumerants(op: Op) -> bool {
    op.info().operands().iter().any(|operand| matches!(operand.kind, OperandKind::Enum(_)))
}

fn opcode(inst: &Subject) -> Verdict {
    let (entry, name) = (inst.op.info(), || "it".to_owned());
    match inst.op {
        Op::ImageSparseSampleProjImplicitLod
        | Op::ImageSparseSampleProjExplicitLod
        | Op::ImageSparseSampleProjDrefImplicitLod
        | Op::ImageSparseSampleProjDrefExplicitLod => fail!("it is reserved"),
        Op::TerminateInvocation => capability(inst, entry, name).and_then(|()| version(inst, entry, name)),
        _ if inst.op.class() == OpClass::Group && is_from_amd_ballot(inst) => Ok(()),
        // The capability brings the instruction, and is itself tied to a version or an extension.
        _ if !entry.capabilities().is_empty() && entry.until.is_none() => capability(inst, entry, name),
        _ => capability(inst, entry, name).and_then(|()| version(inst, entry, name)),
    }
}

/// This extension brings its instructions without the capability `Groups`.
fn is_from_amd_ballot(inst: &Subject) -> bool {
    const BALLOT: &str = "SPV_AMD_shader_ballot";
    inst.op.info().extensions().any(|name| name == BALLOT) && inst.has_extension(BALLOT)
}

fn enumerants(inst: &Subject) -> Verdict {
    // Most loads and stores have no literal at all.
    if inst.operands.words().next().is_none() {
        return Ok(());
    }
    let mut grammar = crate::listing::Shape::default();
    grammar.begin(inst.op, inst.ty);
    let mut rest = inst.operands;
    while let (Some(expected), Some(&operand)) = (grammar.next(inst.operands), rest.first()) {
        rest = match (expected.slot, operand) {
            (Slot::String, _) => rest.split_string().1,
            (Slot::Choice(choice @ Choice::Enumerant(kind)), Operand::Word(word)) => {
                let values = bits_of(if kind.is_mask { word } else { 0 }).chain((!kind.is_mask).then_some(word));
                for entry in values.filter_map(|value| kind.enumerants.by_number(value)) {
                    enumerant(inst, kind, entry)?;
                }
                grammar.choose(choice, word);
                &rest[1..]
            }
            _ => &rest[1..],
        };
    }
    Ok(())
}

fn enumerant(cx: &Context, kind: &EnumInfo, entry: &Entry) -> Verdict {
    if is_everywhere(entry) {
        return Ok(());
    }
    let name = || format!("{} {}", kind.name, entry.name());
    match (kind.name, entry.name()) {
        // Compilers declare these with every `gl_PerVertex`; only their use needs the capability.
        ("BuiltIn", "PointSize" | "ClipDistance" | "CullDistance") => Ok(()),
        ("GroupOperation", _) if cx.has_extension("SPV_AMD_shader_ballot") => Ok(()),
        ("Capability", _) => version(cx, entry, name),
        _ => capability(cx, entry, name).and_then(|()| version(cx, entry, name)),
    }
}

fn extension(inst: &Subject) -> Verdict {
    let since = match &inst.operands.split_string().0[..] {
        b"SPV_KHR_vulkan_memory_model" => Version::V1_3,
        b"SPV_KHR_workgroup_memory_explicit_layout" | b"SPV_EXT_mesh_shader" => Version::V1_4,
        b"SPV_NV_shader_invocation_reorder" | b"SPV_EXT_shader_invocation_reorder" => Version::V1_4,
        b"SPV_KHR_opacity_micromap" | b"SPV_QCOM_image_processing" | b"SPV_QCOM_image_processing2" => Version::V1_4,
        b"SPV_NV_cluster_acceleration_structure" | b"SPV_NV_linear_swept_spheres" => Version::V1_4,
        b"SPV_QCOM_cooperative_matrix_conversion" => Version::V1_3,
        _ => Version::V1_0,
    };
    require!(since <= inst.version, "the extension needs SPIR-V {since}");
    Ok(())
}

fn capability(cx: &Context, entry: &Entry, name: impl Fn() -> String) -> Verdict {
    if entry.capabilities().is_empty() || cx.has_any(entry.capabilities()) {
        return Ok(());
    }
    let names: Vec<_> = entry.capabilities().iter().map(|capability| format!("{capability:?}")).collect();
    fail!("{} needs the capability {}", name(), names.join(" or "))
}

fn version(cx: &Context, entry: &Entry, name: impl Fn() -> String) -> Verdict {
    if let Some(last) = entry.until.filter(|&last| last < cx.version) {
        fail!("{} does not exist after SPIR-V {last}", name());
    }
    let is_core = entry.since.map_or(entry.extensions().len() == 0, |since| since <= cx.version);
    if is_core || entry.extensions().any(|name| cx.has_extension(name)) {
        return Ok(());
    }
    let version = entry.since.map(|since| format!("SPIR-V {since}"));
    let ways: Vec<_> =
        version.into_iter().chain(entry.extensions().map(|name| format!("the extension {name}"))).collect();
    fail!("{} needs {}", name(), ways.join(" or "))
}
