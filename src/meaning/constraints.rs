//! Which constants the operands of an instruction refuse, in a given module.

use crate::base::Id;
use crate::ir::views::Mode;
use crate::ir::{Module, Type};
use crate::listing::Operands;
use crate::spec::{
    AddressingModel, Capability, Constraint, ExecutionMode, MemorySemantics, Op, RayFlags, Scope, Section, StorageClass,
};

/// What the constraints on operands depend on.
#[derive(Debug)]
pub struct OperandLimits {
    /// The least that any entry point allows.
    mesh_vertices: Option<u32>,
    mesh_primitives: Option<u32>,
    has_logical_pointers: bool,
    is_purely_logical: bool,
    is_shader: bool,
    has_opacity_micromaps: bool,
}

impl OperandLimits {
    pub fn new(module: &Module) -> Self {
        let least = |wanted| {
            let modes = module.section(Section::ExecutionModes).iter().copied();
            let found = modes.filter(|&id| module.view(id).is_some_and(|Mode { mode, .. }| mode == wanted));
            found.filter_map(|id| module.rest::<Mode>(id).words().next()).min()
        };
        Self {
            mesh_vertices: least(ExecutionMode::OutputVertices),
            mesh_primitives: least(ExecutionMode::OutputPrimitivesEXT),
            has_logical_pointers: module.has_logical_pointers(),
            is_purely_logical: module.addressing_model() == Some(AddressingModel::Logical),
            is_shader: module.has_capability(Capability::Shader),
            has_opacity_micromaps: module.has_capability(Capability::RayTracingOpacityMicromapEXT),
        }
    }

    /// The positions of the operands of `id` that are constants which it refuses.
    pub fn violations(&self, module: &Module, id: Id) -> Vec<usize> {
        let mut violations = Vec::new();
        self.for_each_violation(module, id, |position| violations.push(position));
        violations
    }

    #[inline]
    pub fn is_violated_by(&self, module: &Module, id: Id) -> bool {
        let mut is_violated = false;
        self.for_each_violation(module, id, |_| is_violated = true);
        is_violated
    }

    #[inline]
    fn for_each_violation(&self, module: &Module, id: Id, mut visit: impl FnMut(usize)) {
        for (positions, constraint) in module.op(id).constraints() {
            for (position, operand) in module.operands(id).iter().enumerate().take(positions.end).skip(positions.start)
            {
                if operand.id().is_some_and(|operand| self.refuses(module, id, *constraint, operand)) {
                    visit(position);
                }
            }
        }
    }

    #[inline]
    fn refuses(&self, module: &Module, user: Id, constraint: Constraint, operand: Id) -> bool {
        if constraint == Constraint::Pointer {
            return module.op(operand) == Op::Undef && self.is_purely_logical;
        }
        module.scalar_bits(operand).is_some_and(|bits| self.refuses_integer(module, user, constraint, operand, bits))
    }

    #[inline]
    fn refuses_integer(&self, module: &Module, user: Id, constraint: Constraint, operand: Id, bits: u64) -> bool {
        let Some(width) = module.int_width(operand) else { return false };
        let is_signed = || matches!(module.value_type(operand), Type::Int { signed: true, .. });
        let (has_sign_bit, word) = (bits >> (width - 1) != 0, bits as u32);
        let exceeds = |limit: Option<u32>| limit.is_some_and(|limit| bits > limit.into());
        let (scope, semantics) = (Scope::from_word(word), MemorySemantics(word));
        match constraint {
            Constraint::Pointer => false,
            // Through a physical pointer a negative index is allowed, and means what it says.
            Constraint::Index => {
                has_sign_bit
                    && (is_signed() || width >= 32)
                    && self.has_logical_pointers
                    && module.storage_class(user) != Some(StorageClass::PhysicalStorageBuffer)
            }
            Constraint::CopySize => {
                let classes = module.storage_class(module.arg(user, 0)).zip(module.storage_class(module.arg(user, 1)));
                let unit = classes.filter(|_| self.is_shader).map_or(1, |(target, source)| {
                    target.copy_unit(source, |capability| module.has_capability(capability))
                });
                bits == 0 || has_sign_bit && is_signed() || !bits.is_multiple_of(unit)
            }
            Constraint::MeshVertexCount => exceeds(self.mesh_vertices),
            Constraint::MeshPrimitiveCount => exceeds(self.mesh_primitives),
            Constraint::RayFlags => {
                let forces_micromaps = RayFlags(word).intersects(RayFlags::FORCE_OPACITY_MICROMAP2_STATE_EXT);
                !RayFlags(word).is_consistent() || forces_micromaps && !self.has_opacity_micromaps
            }
            // In a shader, scopes and semantics are constants to begin with.
            _ if self.is_shader => false,
            Constraint::Scope => scope.is_none_or(|scope| scope > Scope::Invocation),
            Constraint::SubgroupScope => scope != Some(Scope::Subgroup),
            Constraint::GroupScope => !matches!(scope, Some(Scope::Subgroup | Scope::Workgroup)),
            Constraint::Semantics => !semantics.suits_kernels(),
            Constraint::LoadSemantics => !semantics.suits_kernels() || semantics.releases(),
            Constraint::StoreSemantics => !semantics.suits_kernels() || semantics.acquires(),
            Constraint::UnequalSemantics => {
                // Semantics that are computed, or are about to be, may be relaxed.
                let equal = module.index_value(module.arg(user, 2)).map(MemorySemantics);
                let equal = equal.filter(|equal| equal.suits_kernels()).unwrap_or_default();
                !semantics.suits_kernels() || semantics.releases() || semantics.is_stronger_than(equal)
            }
        }
    }
}
