//! Which globals matter although no instruction mentions them.

use smallvec::SmallVec;

use crate::base::{Id, Scratch};
use crate::ir::views::{CopyMemory, Interpolate, Load, Variable};
use crate::ir::{Decorated, Module};
use crate::listing::{Operand, Operands};
use crate::spec::{BuiltIn, Capability, Decoration, LinkageType, Op, Presence, Section, StorageClass};

#[derive(Debug, Default)]
pub struct Observables {
    /// The variables that some entry point lists.
    listed: Scratch<()>,
    /// The types with an active member at some depth.
    active_types: Scratch<()>,
    /// The storage classes of which some instruction names a variable by its `Location`.
    named_by_location: SmallVec<[StorageClass; 2]>,
    has_aliased_workgroup_blocks: bool,
}

impl Observables {
    pub fn new(module: &Module) -> Self {
        let mut observables = Self {
            has_aliased_workgroup_blocks: module.has_capability(Capability::WorkgroupMemoryExplicitLayoutKHR),
            ..Self::default()
        };
        for id in module.section(Section::EntryPoints).iter().flat_map(|&entry| module.operands(entry).ids()) {
            observables.listed.mark(id);
        }
        let mut has_locations = false;
        for &id in module.globals() {
            if matches!(module.op(id), Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray) {
                let mut parts = module.operands(id).ids();
                if of_decorations(module, id) == Presence::Active
                    || parts.any(|part| observables.active_types.contains(part))
                {
                    observables.active_types.mark(id);
                }
            } else if let Some(Variable { class }) = module.view(id) {
                has_locations |= !is_input_or_output(class) && module.has_decoration(id, Decoration::Location);
            }
        }
        if has_locations {
            let code = module.functions.iter().flat_map(|function| function.body());
            observables.named_by_location.extend(code.filter_map(|id| module.op(id).names_by_location()));
            observables.named_by_location.sort_unstable();
            observables.named_by_location.dedup();
        }
        observables
    }

    /// What `global`, a declaration or a function, does by being there. It is inert only if its storage class and all
    /// its decorations, its members' too, are listed as inert.
    pub fn presence(&self, module: &Module, global: Id) -> Presence {
        let Some(Variable { class }) = module.view(global) else { return of_decorations(module, global) };
        if is_input_or_output(class) && !self.listed.contains(global) && !is_exported(module, global) {
            return Presence::Inert;
        }
        // An initializer is a store, which others may see.
        let shares_initializer = !class.row().is_internal && class.row().presence != Presence::Inert
            || class == StorageClass::Workgroup && self.has_aliased_workgroup_blocks;
        let is_active = shares_initializer && module.initializer(global).is_some()
            || self.named_by_location.contains(&class)
            || module.data_type(global).is_some_and(|ty| self.active_types.contains(ty));
        if is_active { Presence::Active } else { class.row().presence.max(of_decorations(module, global)) }
    }

    /// Whether only the instructions of this module can tell what `variable` holds.
    pub fn is_internal(&self, module: &Module, variable: Id) -> bool {
        module.storage_class(variable).is_some_and(|class| class.row().is_internal)
            && !module.has_decoration(variable, Decoration::LinkageAttributes)
            && self.presence(module, variable) == Presence::Inert
    }
}

pub fn is_input_or_output(class: StorageClass) -> bool {
    matches!(class, StorageClass::Input | StorageClass::Output)
}

fn of_decorations(module: &Module, id: Id) -> Presence {
    let presence = |found: Decorated| match (found.kind, built_in(found)) {
        // `WorkgroupSize` overrides the execution mode.
        (Decoration::BuiltIn, _) if module.op(id).is_constant() => Presence::Active,
        (Decoration::BuiltIn, built_in) => built_in.map_or(Presence::Active, |built_in| built_in.row().presence),
        (Decoration::LinkageAttributes, _) if is_exported(module, id) => Presence::Active,
        (kind, _) => kind.row().presence,
    };
    module.decorations(id).map(presence).max().unwrap_or(Presence::Inert)
}

fn is_exported(module: &Module, id: Id) -> bool {
    let linkage = module.decoration(id, Decoration::LinkageAttributes);
    linkage.is_some_and(|operands| operands.last() != Some(&Operand::Word(LinkageType::Import.word())))
}

fn built_in(found: Decorated) -> Option<BuiltIn> {
    found.operands.words().next().filter(|_| found.kind == Decoration::BuiltIn).and_then(BuiltIn::from_word)
}

/// The decorations of an interface variable, and of the members of its block.
fn interface_decorations(module: &Module, variable: Id) -> impl Iterator<Item = Decorated<'_>> {
    let block = module.pointee(variable).map(|ty| module.innermost_element(ty));
    module.decorations(variable).chain(block.into_iter().flat_map(|ty| module.decorations(ty)))
}

/// The built-in that `variable` is, or those that its members are.
pub fn built_ins(module: &Module, variable: Id) -> impl Iterator<Item = BuiltIn> {
    interface_decorations(module, variable).filter_map(built_in)
}

/// The variable that `id` reads, if mentioning that makes a fragment shader run for each sample.
#[inline]
pub fn sample_input_read_by(module: &Module, id: Id) -> Option<Id> {
    let pointer = match module.op(id) {
        Op::Load => module.view::<Load>(id)?.pointer,
        Op::CopyMemory => module.view::<CopyMemory>(id)?.source,
        _ => module.view::<Interpolate>(id)?.interpolant,
    };
    let variable = (module.storage_class(pointer) == Some(StorageClass::Input)).then(|| module.root_of(pointer))?;
    let enables = |found: Decorated| {
        found.kind == Decoration::Sample
            || built_in(found).is_some_and(|built_in| built_in.row().enables_sample_shading)
    };
    (module.op(variable) == Op::Variable && interface_decorations(module, variable).any(enables)).then_some(variable)
}
