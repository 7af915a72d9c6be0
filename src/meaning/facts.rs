//! What holds of a whole module, gathered once.

use super::access::Accesses;
use super::floats::FloatEnvs;
use super::legality::Legality;
use super::observable::{Observables, built_ins};
use super::workgroup::largest_workgroup;
use crate::base::Id;
use crate::ir::Module;
use crate::ir::views::{EntryPoint, Variable};
use crate::spec::{Capability, Changes, Decoration, Effects, ExecutionModel, Sharing, StorageClass};

/// It stays true while code is rewritten, until a declaration or a decoration of one changes.
#[derive(Debug)]
pub struct Meaning {
    pub legality: Legality,
    pub accesses: Accesses,
    pub floats: FloatEnvs,
    pub observables: Observables,
    pub largest_workgroup: [Option<u32>; 3],
    /// Whether some function may run in a stage that makes ray-tracing calls.
    may_repack: bool,
}

impl Meaning {
    pub fn new(module: &Module) -> Self {
        let mut entries = module.entry_points().filter_map(|id| module.view::<EntryPoint>(id));
        Self {
            legality: Legality::new(module),
            accesses: Accesses::new(module),
            floats: FloatEnvs::new(module),
            observables: Observables::new(module),
            largest_workgroup: largest_workgroup(module),
            may_repack: module.has_capability(Capability::Linkage) || entries.any(|entry| may_repack(entry.model)),
        }
    }

    #[inline]
    pub fn effects(&self, module: &Module, id: Id) -> Effects {
        self.accesses.effects(module, id)
    }

    /// Whether all of `insts` may be copied.
    pub fn can_duplicate(&self, module: &Module, mut insts: impl Iterator<Item = Id>) -> bool {
        insts.all(|id| !self.effects(module, id).contains(Effects::UNIQUE))
    }

    /// Who can write what `pointer` points to.
    pub fn sharing(&self, module: &Module, pointer: Id) -> Sharing {
        let variable = module.base_of(pointer);
        let Some(Variable { class }) = module.view(variable) else { return Sharing::Opaque };
        if class == StorageClass::UniformConstant {
            return Sharing::ReadOnly;
        }
        // Accesses to an untyped variable may overlap in any way.
        let Some(block) = module.pointee(variable).map(|ty| module.innermost_element(ty)) else {
            return Sharing::Opaque;
        };
        let changes = |changes| changes != Changes::Never && (self.may_repack || changes != Changes::OnRepack);
        let sharing = match class {
            StorageClass::Input if built_ins(module, variable).any(|built_in| changes(built_in.row().changes)) => {
                Sharing::Invocation
            }
            StorageClass::Uniform if module.has_decoration(block, Decoration::BufferBlock) => Sharing::Buffer,
            StorageClass::Workgroup if module.has_decoration(block, Decoration::Block) => Sharing::Opaque,
            _ => class.row().sharing,
        };
        match sharing {
            Sharing::ReadOnly => sharing,
            _ if module.has_decoration(variable, Decoration::Aliased) => Sharing::Opaque,
            Sharing::Buffer if module.has_decoration(variable, Decoration::Restrict) => Sharing::Group,
            _ => sharing,
        }
    }
}

/// Whether an invocation of the stage may go on in another subgroup than it started in.
pub fn may_repack(model: ExecutionModel) -> bool {
    use ExecutionModel::*;
    matches!(model, RayGenerationKHR | ClosestHitKHR | MissKHR | IntersectionKHR | CallableKHR)
}
