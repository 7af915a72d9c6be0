//! Changes that are asked for by name and are no part of an optimizing engine. Each does one job, and leaves the code
//! that the job does not concern as it is.

// What the edits share.
mod accesses;
mod descriptions;
mod order;
mod pointers;

mod arguments;
mod array_copies;
mod capabilities;
mod chains;
mod decorations;
mod descriptors;
mod duplicates;
mod fold_spec;
mod half;
mod interface;
mod kills;
mod local_chains;
mod members;
mod modes;
mod narrow_loads;
mod precision;
mod specialize;
mod strength;
mod strip;

pub use capabilities::remove_extension;
pub use decorations::remove_decorations;
pub use descriptors::Aggregates;
pub use duplicates::{Merged, drop_repeats, remove_duplicates};
pub use interface::{complete_interfaces, entry_points, execution_model};
pub use narrow_loads::DEFAULT_THRESHOLD;
pub use order::order_globals;
pub use specialize::SpecValues;

use super::Context;
use crate::base::Diagnostic;
use crate::ir::Module;

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    RemoveDuplicates,
    UnifyConstants,
    FlattenDecorations,
    EliminateDeadMembers,
    TrimCapabilities,
    StripDebug,
    StripNonSemantic,

    FoldSpecConstants,
    FreezeSpecConstants,
    SetSpecDefaults(SpecValues),
    Specialize(SpecValues),

    SwitchDescriptorSet { from: u32, to: u32 },
    SplitDescriptors(Aggregates),
    EliminateDeadInputComponents,
    RemoveUnusedInterfaceVariables,

    CombineAccessChains,
    ConvertLocalAccessChains,
    CopyPropagateArrays,
    ReduceLoadSize { threshold: f64 },
    ReduceStrength,
    WrapKills,
    CopyChainArguments,

    RelaxFloatOps,
    ConvertRelaxedToHalf,
    AddMaximalReconvergence,
    RemoveMaximalReconvergence,
    SpreadVolatileSemantics,
}

impl Edit {
    /// The edit's flag, without its dashes.
    pub fn name(&self) -> &'static str {
        match self {
            Self::RemoveDuplicates => "remove-duplicates",
            Self::UnifyConstants => "unify-const",
            Self::FlattenDecorations => "flatten-decorations",
            Self::EliminateDeadMembers => "eliminate-dead-members",
            Self::TrimCapabilities => "trim-capabilities",
            Self::StripDebug => "strip-debug",
            Self::StripNonSemantic => "strip-nonsemantic",
            Self::FoldSpecConstants => "fold-spec-const-op-composite",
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
            Self::ReduceLoadSize { .. } => "reduce-load-size",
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

    pub fn run(&self, module: &mut Module, context: &mut Context) -> Result<bool, Diagnostic> {
        let settings = context.settings;
        Ok(match *self {
            Self::RemoveDuplicates => duplicates::remove_duplicates(module, Merged::Types),
            Self::UnifyConstants => duplicates::merge_globals(module, Merged::Constants),
            Self::FlattenDecorations => decorations::flatten_decorations(module),
            Self::EliminateDeadMembers => members::eliminate_dead_members(module, settings),
            Self::TrimCapabilities => capabilities::trim_capabilities(module),
            Self::StripDebug => strip::strip_debug(module),
            Self::StripNonSemantic => strip::strip_nonsemantic(module),
            Self::FoldSpecConstants => fold_spec::fold_spec_constants(module),
            Self::FreezeSpecConstants => specialize::freeze_all(module),
            Self::SetSpecDefaults(ref values) => specialize::set_defaults(module, values)?,
            Self::Specialize(ref values) => specialize::specialize(module, values, &mut context.warnings)?,
            Self::SwitchDescriptorSet { from, to } => decorations::switch_descriptor_set(module, from, to),
            Self::SplitDescriptors(aggregates) => descriptors::split_descriptors(module, aggregates)?,
            Self::EliminateDeadInputComponents => interface::eliminate_dead_input_components(module, settings),
            Self::RemoveUnusedInterfaceVariables => interface::remove_unused_interface_variables(module, settings),
            Self::CombineAccessChains => chains::combine_access_chains(module),
            Self::ConvertLocalAccessChains => local_chains::convert_local_access_chains(module),
            Self::CopyPropagateArrays => array_copies::copy_propagate_arrays(module),
            Self::ReduceLoadSize { threshold } => narrow_loads::reduce_load_size(module, threshold),
            Self::ReduceStrength => strength::reduce_strength(module),
            Self::WrapKills => kills::wrap_kills(module),
            Self::CopyChainArguments => arguments::copy_chain_arguments(module),
            Self::RelaxFloatOps => precision::relax_float_ops(module),
            Self::ConvertRelaxedToHalf => half::convert_relaxed_to_half(module),
            Self::AddMaximalReconvergence => modes::add_maximal_reconvergence(module)?,
            Self::RemoveMaximalReconvergence => modes::remove_maximal_reconvergence(module),
            Self::SpreadVolatileSemantics => modes::spread_volatile_semantics(module),
        })
    }
}
