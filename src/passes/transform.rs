//! Changes that are asked for by name and are no part of an optimizing engine. Each does one job, and leaves the code
//! that the job does not concern as it is.

use super::facts::Facts;
use super::interface::{self, Aggregates};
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
            Self::RelaxFloatOps => precision::relax_float_ops(module),
            Self::ConvertRelaxedToHalf => precision::convert_relaxed_to_half(module),
            Self::AddMaximalReconvergence => interface::add_maximal_reconvergence(module)?,
            Self::RemoveMaximalReconvergence => interface::remove_maximal_reconvergence(module),
            Self::SpreadVolatileSemantics => interface::spread_volatile_semantics(module),
        })
    }
}
