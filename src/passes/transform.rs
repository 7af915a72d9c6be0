//! Changes that are asked for by name and are no part of an optimizing engine. Each does one job, and leaves the code
//! that the job does not concern as it is.

use super::facts::Facts;
use super::interface::{self, Aggregates, Packing, Slot};
use super::memory::{self, NestedStructs};
use super::specialize::{self, SpecValues};
use super::strip::{self, Merged};
use super::{legalize, precision, strength};
use crate::base::Diagnostic;
use crate::edit;
use crate::ir::Module;
use crate::spec::Decoration;

#[derive(Clone, Debug, PartialEq)]
pub enum Transform {
    RemoveDuplicates,
    UnifyConstants,
    /// Also merges array and pointer types.
    UnifyDeclarations,
    UnifySigns,
    FlattenDecorations,
    EliminateDeadMembers(NestedStructs),
    TrimCapabilities,
    StripDebug,
    StripNonSemantic,
    StripSourceExtensions,
    RemoveDontInline,

    FoldSpecConstants,
    DropSpecIdentities,
    FreezeSpecConstants,
    SetSpecDefaults(SpecValues),
    Specialize(SpecValues),

    SwitchDescriptorSet {
        from: u32,
        to: u32,
    },
    SplitDescriptors(Aggregates),
    SwitchOnDescriptorIndexes,
    FlattenDescriptorArrays,
    SplitSamplers,
    CombineSamplers(Vec<Slot>),
    ResolveBindingConflicts,
    PackStruct {
        name: String,
        packing: Packing,
    },
    EliminateDeadInputComponents,
    RemoveUnusedInterfaceVariables,

    CombineAccessChains,
    ConvertLocalAccessChains,
    CopyPropagateArrays,
    ReduceLoadSize {
        threshold: f64,
    },
    NarrowHugeLoads,
    ReduceStrength,
    WrapKills,
    CopyChainArguments,

    ClampIndexes,
    UpgradeMemoryModel,
    ReplaceAmdExtensions,
    ReplaceInvalidOpcodes,
    FixStorageClasses,
    FixInterpolants,
    FixForwardReferences,

    RelaxFloatOps,
    ConvertRelaxedToHalf,
    AddMaximalReconvergence,
    RemoveMaximalReconvergence,
    SpreadVolatileSemantics,
}

impl Transform {
    /// The transform's flag, without its dashes.
    pub fn name(&self) -> &'static str {
        match self {
            Self::RemoveDuplicates => "remove-duplicates",
            Self::UnifyConstants | Self::UnifyDeclarations | Self::UnifySigns => "unify-const",
            Self::FlattenDecorations => "flatten-decorations",
            Self::EliminateDeadMembers(_) => "eliminate-dead-members",
            Self::TrimCapabilities => "trim-capabilities",
            Self::StripDebug | Self::StripSourceExtensions => "strip-debug",
            Self::StripNonSemantic => "strip-nonsemantic",
            Self::FoldSpecConstants | Self::DropSpecIdentities => "fold-spec-const-op-composite",
            Self::FreezeSpecConstants => "freeze-spec-const",
            Self::SetSpecDefaults(_) => "set-spec-const-default-value",
            Self::Specialize(_) => "specialize",
            Self::SwitchDescriptorSet { .. } => "switch-descriptorset",
            Self::SplitDescriptors(Aggregates::Both) => "descriptor-scalar-replacement",
            Self::SplitDescriptors(Aggregates::Arrays) => "descriptor-array-scalar-replacement",
            Self::SplitDescriptors(Aggregates::Structs) => "descriptor-composite-scalar-replacement",
            Self::EliminateDeadInputComponents => "eliminate-dead-input-components",
            Self::RemoveUnusedInterfaceVariables => "remove-unused-interface-variables",
            Self::CombineAccessChains => "combine-access-chains",
            Self::ConvertLocalAccessChains => "convert-local-access-chains",
            Self::CopyPropagateArrays => "copy-propagate-arrays",
            Self::ReduceLoadSize { .. } | Self::NarrowHugeLoads => "reduce-load-size",
            Self::ReduceStrength => "strength-reduction",
            Self::WrapKills => "wrap-opkill",
            Self::CopyChainArguments => "fix-func-call-param",
            Self::RemoveDontInline => "remove-dont-inline",
            Self::SwitchOnDescriptorIndexes => "replace-desc-array-access-using-var-index",
            Self::FlattenDescriptorArrays => "legalize-multidim-array",
            Self::SplitSamplers => "split-combined-image-sampler",
            Self::CombineSamplers(_) => "convert-to-sampled-image",
            Self::ResolveBindingConflicts => "resolve-binding-conflicts",
            Self::PackStruct { .. } => "struct-packing",
            Self::ClampIndexes => "graphics-robust-access",
            Self::UpgradeMemoryModel => "upgrade-memory-model",
            Self::ReplaceAmdExtensions => "amd-ext-to-khr",
            Self::ReplaceInvalidOpcodes => "replace-invalid-opcode",
            Self::FixStorageClasses => "fix-storage-class",
            Self::FixInterpolants => "interpolate-fixup",
            Self::FixForwardReferences => "fix-opextinst-opcodes",
            Self::RelaxFloatOps => "relax-float-ops",
            Self::ConvertRelaxedToHalf => "convert-relaxed-to-half",
            Self::AddMaximalReconvergence | Self::RemoveMaximalReconvergence => "modify-maximal-reconvergence",
            Self::SpreadVolatileSemantics => "spread-volatile-semantics",
        }
    }

    /// Whether it turns specialization constants into plain ones, which may fix the length of an array.
    pub fn makes_constants_plain(&self) -> bool {
        matches!(self, Self::FoldSpecConstants | Self::FreezeSpecConstants | Self::Specialize(_))
    }

    pub fn run(&self, module: &mut Module, facts: &Facts, warnings: &mut Vec<Diagnostic>) -> Result<bool, Diagnostic> {
        let Facts { settings, ref meaning, .. } = *facts;
        Ok(match *self {
            Self::RemoveDuplicates => strip::remove_duplicates(module, Merged::Types),
            Self::UnifyConstants => strip::merge_globals(module, Merged::Constants),
            Self::UnifyDeclarations => strip::merge_globals(module, Merged::AllButStructs),
            Self::UnifySigns => strip::merge_signs(module),
            Self::FlattenDecorations => edit::flatten_decorations(module),
            Self::EliminateDeadMembers(nested) => memory::eliminate_dead_members(module, nested, facts),
            Self::TrimCapabilities => strip::trim_capabilities(module),
            Self::StripDebug => strip::strip_debug(module),
            Self::StripNonSemantic => strip::strip_nonsemantic(module),
            Self::StripSourceExtensions => strip::strip_source_extensions(module),
            Self::FoldSpecConstants => specialize::fold_spec_constants(module),
            Self::DropSpecIdentities => specialize::drop_spec_identities(module),
            Self::FreezeSpecConstants => specialize::freeze_all(module),
            Self::SetSpecDefaults(ref values) => specialize::set_defaults(module, values)?,
            Self::Specialize(ref values) => specialize::specialize(module, values, warnings)?,
            Self::SwitchDescriptorSet { from, to } => edit::change_literal(module, Decoration::DescriptorSet, from, to),
            Self::SplitDescriptors(aggregates) => interface::split_descriptors(module, aggregates, meaning)?,
            Self::EliminateDeadInputComponents => interface::eliminate_dead_input_components(module, settings),
            Self::RemoveUnusedInterfaceVariables => interface::remove_unused_interface_variables(module, facts),
            Self::CombineAccessChains => memory::combine_access_chains(module),
            Self::ConvertLocalAccessChains => memory::convert_local_access_chains(module, meaning),
            Self::CopyPropagateArrays => memory::copy_propagate_arrays(module, meaning),
            Self::ReduceLoadSize { threshold } => memory::reduce_load_size(module, meaning, threshold),
            Self::NarrowHugeLoads => memory::narrow_huge_loads(module, meaning),
            Self::ReduceStrength => strength::reduce_strength(module),
            Self::WrapKills => legalize::wrap_kills(module),
            Self::CopyChainArguments => legalize::copy_chain_arguments(module),
            Self::RemoveDontInline => strip::remove_dont_inline(module),
            Self::SwitchOnDescriptorIndexes => interface::switch_on_descriptor_indexes(module, facts)?,
            Self::FlattenDescriptorArrays => legalize::flatten_descriptor_arrays(module, meaning)?,
            Self::SplitSamplers => interface::split_samplers(module)?,
            Self::CombineSamplers(ref slots) => interface::combine_samplers(module, meaning, slots, warnings)?,
            Self::ResolveBindingConflicts => interface::resolve_binding_conflicts(module)?,
            Self::PackStruct { ref name, packing } => interface::pack_struct(module, name, packing)?,
            Self::ClampIndexes => memory::clamp_indexes(module)?,
            Self::UpgradeMemoryModel => memory::upgrade_memory_model(module, meaning)?,
            Self::ReplaceAmdExtensions => legalize::replace_amd_extensions(module)?,
            Self::ReplaceInvalidOpcodes => legalize::replace_invalid_opcodes(module)?,
            Self::FixStorageClasses => legalize::fix_storage_classes(module)?,
            Self::FixInterpolants => legalize::fix_interpolants(module)?,
            Self::FixForwardReferences => legalize::fix_forward_references(module),
            Self::RelaxFloatOps => precision::relax_float_ops(module)?,
            Self::ConvertRelaxedToHalf => precision::convert_relaxed_to_half(module),
            Self::AddMaximalReconvergence => interface::add_maximal_reconvergence(module)?,
            Self::RemoveMaximalReconvergence => interface::remove_maximal_reconvergence(module),
            Self::SpreadVolatileSemantics => interface::spread_volatile_semantics(module),
        })
    }
}
