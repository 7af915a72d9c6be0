//! The flags that ask for one particular change.

use super::Flag;
use super::rows::{number, pass, pass_with};
use crate::passes::{Aggregates, DEFAULT_THRESHOLD, NestedStructs, Pass, SpecValues, Transform};

pub const TRANSFORMS: &[Flag] = &[
    pass("--strip-debug", "Remove names, source text, lines and debug instructions", || {
        Pass::Transform(Transform::StripDebug)
    })
    .differs("text also loses its comments and the names of its ids")
    .obligation(),
    pass("--strip-nonsemantic", "Remove non-semantic instructions and reflection decorations", || {
        Pass::Transform(Transform::StripNonSemantic)
    })
    .changes_meaning(),
    pass("--strip-reflect", "The same as --strip-nonsemantic", || Pass::Transform(Transform::StripNonSemantic))
        .changes_meaning(),
    pass("--remove-dont-inline", "Take DontInline off every function", || Pass::Transform(Transform::RemoveDontInline))
        .obligation(),
    pass("--remove-duplicates", "Merge equal types, and drop repeated capabilities, imports and decorations", || {
        Pass::Transform(Transform::RemoveDuplicates)
    })
    .differs("also keeps only the first name of each id"),
    pass("--unify-const", "Merge equal constants", || Pass::Transform(Transform::UnifyConstants))
        .differs("also merges undefined values, and constants with equal decorations"),
    pass("--flatten-decorations", "Replace decoration groups by plain decorations", || {
        Pass::Transform(Transform::FlattenDecorations)
    })
    .obligation(),
    pass("--trim-capabilities", "Remove the capabilities and extensions that nothing needs", || {
        Pass::Transform(Transform::TrimCapabilities)
    }),
    pass("--eliminate-dead-members", "Remove the struct members that nothing uses", || {
        Pass::Transform(Transform::EliminateDeadMembers(NestedStructs::Shrink))
    })
    .differs("also shrinks storage buffers, keeping their offsets; never shrinks a ray payload, or empties a struct that code uses"),
    pass("--fold-spec-const-op-composite", "Fold the specialization constants that depend on plain ones alone", || {
        Pass::Transform(Transform::FoldSpecConstants)
    }),
    pass("--freeze-spec-const", "Turn specialization constants into constants with their default values", || {
        Pass::Transform(Transform::FreezeSpecConstants)
    })
    .changes_meaning(),
    pass_with(
        "--set-spec-const-default-value",
        "\"ID:VALUE ...\"",
        "Set defaults of specialization constants",
        |text| SpecValues::parse(text, ':').map(|values| Pass::Transform(Transform::SetSpecDefaults(values))),
    )
    .changes_meaning(),
    pass_with(
        "--specialize",
        "ID=VALUE,...",
        "Freeze these specialization constants, by id or by name, and keep the others",
        |text| SpecValues::parse(text, '=').map(|values| Pass::Transform(Transform::Specialize(values))),
    )
    .ours()
    .changes_meaning(),
    pass_with("--switch-descriptorset", "FROM:TO", "Move the resources of one descriptor set to another", switch_set)
        .changes_meaning(),
    pass("--descriptor-scalar-replacement", "Give each part of an array or struct of descriptors a binding", || {
        Pass::Transform(Transform::SplitDescriptors(Aggregates::Both))
    })
    .changes_meaning(),
    pass("--descriptor-array-scalar-replacement", "Give each element of an array of descriptors a binding", || {
        Pass::Transform(Transform::SplitDescriptors(Aggregates::Arrays))
    })
    .changes_meaning(),
    pass("--descriptor-composite-scalar-replacement", "Give each member of a struct of descriptors a binding", || {
        Pass::Transform(Transform::SplitDescriptors(Aggregates::Structs))
    })
    .changes_meaning(),
    pass("--eliminate-dead-input-components", "Shorten a vertex shader's input arrays to what it reads", || {
        Pass::Transform(Transform::EliminateDeadInputComponents)
    }),
    pass("--remove-unused-interface-variables", "Take the variables that it does not use off each entry point", || {
        Pass::Transform(Transform::RemoveUnusedInterfaceVariables)
    })
    .changes_meaning(),
    pass("--combine-access-chains", "Join each access chain with the one that it starts from", || {
        Pass::Transform(Transform::CombineAccessChains)
    })
    .differs("adds an OpPtrAccessChain's element only to an index of the same stride, where the sum cannot wrap or leave the array"),
    pass("--convert-local-access-chains", "Turn constant access chains into locals into extracts and inserts", || {
        Pass::Transform(Transform::ConvertLocalAccessChains)
    }),
    pass("--copy-propagate-arrays", "Read the original in place of a local copy of read-only memory", || {
        Pass::Transform(Transform::CopyPropagateArrays)
    })
    .differs("also removes the copy, and finds one made by elements or by a loop"),
    pass_with(
        "--reduce-load-size",
        "THRESHOLD",
        "Load only the used parts of a composite, if their share is less",
        reduce,
    )
    .optionally(),
    pass("--strength-reduction", "Replace integer arithmetic with powers of two by shifts and masks", || {
        Pass::Transform(Transform::ReduceStrength)
    })
    .differs("also unsigned division and remainder, vectors and every width"),
    pass("--wrap-opkill", "Move an OpKill that a continue construct reaches into a function of its own", || {
        Pass::Transform(Transform::WrapKills)
    }),
    pass("--fix-func-call-param", "Pass a copy in a variable in place of an access chain into a local", || {
        Pass::Transform(Transform::CopyChainArguments)
    })
    .changes_meaning(),
    pass("--relax-float-ops", "Decorate every float operation with RelaxedPrecision", || {
        Pass::Transform(Transform::RelaxFloatOps)
    })
    .changes_meaning(),
    pass("--convert-relaxed-to-half", "Compute RelaxedPrecision arithmetic with 16-bit floats", || {
        Pass::Transform(Transform::ConvertRelaxedToHalf)
    })
    .changes_meaning(),
    pass_with("--modify-maximal-reconvergence", "add|remove", "Switch MaximallyReconvergesKHR on or off", reconverge)
        .differs("`add` is an error where it would make the module invalid, as in an entry point that traces rays")
        .changes_meaning(),
    pass("--spread-volatile-semantics", "Make the built-ins volatile that may change while a shader runs", || {
        Pass::Transform(Transform::SpreadVolatileSemantics)
    })
    .differs("a variable that entry points share becomes volatile for all of them")
    .obligation(),
];

fn switch_set(text: &str) -> Result<Pass, String> {
    let (from, to) = text.split_once(':').ok_or("it takes two sets, as in 0:1")?;
    Ok(Pass::Transform(Transform::SwitchDescriptorSet { from: number(from)?, to: number(to)? }))
}

fn reduce(text: &str) -> Result<Pass, String> {
    let given = if text.is_empty() { Some(DEFAULT_THRESHOLD) } else { text.parse().ok() };
    let threshold = given.filter(|&share| share >= 0.0).ok_or("it takes a share such as 0.9")?;
    Ok(Pass::Transform(Transform::ReduceLoadSize { threshold }))
}

fn reconverge(text: &str) -> Result<Pass, String> {
    match text {
        "add" => Ok(Pass::Transform(Transform::AddMaximalReconvergence)),
        "remove" => Ok(Pass::Transform(Transform::RemoveMaximalReconvergence)),
        _ => Err("it takes `add` or `remove`".into()),
    }
}
