//! What importing a set needs, and which versions of it there are.

use std::ops::RangeInclusive;

use super::Extended;
use crate::check::frame::*;
use crate::spec::ExtSet;

pub const RULES: &[Rule] = &[
    Rule::each("import.extension", ops!(ExtInstImport), extension),
    Rule::each("import.version", ops!(ExtInstImport), version),
    Rule::each("import.forward-reference", ops!(ExtInstWithForwardRefsKHR), |inst| {
        let is_non_semantic = inst.module.ext_inst(inst.id).is_none_or(|(import, _)| import.is_non_semantic);
        require!(is_non_semantic, "only a non-semantic instruction can refer forward");
        Ok(())
    }),
    Rule::each("printf.operands", Op::is_ext_inst, printf)
        .when(|cx| super::imports(cx, ExtSet::NonsemanticDebugprintf)),
];

/// The number after the last dot of the name that `import` imports.
pub fn version_of(cx: &Context, import: Id) -> Option<u32> {
    // Its last words suffice, and a name may be long.
    let operands = cx.module.operands(import);
    let name = operands[operands.len().saturating_sub(4)..].split_string().0;
    str::from_utf8(name.rsplit(|&byte| byte == b'.').next()?).ok()?.parse().ok()
}

fn known_versions(set: ExtSet) -> Option<RangeInclusive<u32>> {
    match set {
        // Later versions only add operands and instructions, which older readers skip.
        ExtSet::NonsemanticShaderDebuginfo => Some(100..=u32::MAX),
        ExtSet::NonsemanticClspvreflection => Some(1..=7),
        ExtSet::NonsemanticGraphDebuginfo | ExtSet::ArmExperimentalMlOperations => Some(1..=1),
        _ => None,
    }
}

fn extension(inst: &Subject) -> Verdict {
    let Some(import) = inst.module.import(inst.id) else { return Ok(()) };
    require!(
        !import.is_non_semantic || inst.version >= Version::V1_6 || inst.has_extension("SPV_KHR_non_semantic_info"),
        "a non-semantic set needs SPIR-V 1.6 or the extension SPV_KHR_non_semantic_info"
    );
    require!(
        import.set != Some(ExtSet::NonsemanticGraphDebuginfo) || inst.has_extension("SPV_ARM_graph"),
        "the set needs the extension SPV_ARM_graph"
    );
    Ok(())
}

fn version(inst: &Subject) -> Verdict {
    let Some(set) = inst.module.import(inst.id).and_then(|import| import.set) else { return Ok(()) };
    // The version of clspv's set is checked at its instructions, so that an unused import may be of any.
    if set == ExtSet::NonsemanticClspvreflection { Ok(()) } else { check_version(inst, inst.id, set).map(drop) }
}

/// The version of `import`, if `set` has versions.
pub fn check_version(cx: &Context, import: Id, set: ExtSet) -> Verdict<Option<u32>> {
    let Some(known) = known_versions(set) else { return Ok(None) };
    let Some(version) = version_of(cx, import) else { fail!("the name of the set must end in its version") };
    require!(known.contains(&version), "the set has no version {version}");
    Ok(Some(version))
}

fn printf(inst: &Subject) -> Verdict {
    let Some(found) = Extended::of_set(inst, ExtSet::NonsemanticDebugprintf) else { return Ok(()) };
    found.want_void()?;
    let format = found.inst.id_at(0)?;
    require!(inst.op_of(format) == Op::String, "the format {} must be an OpString", inst.name(format));
    Ok(())
}
