//! What several edits ask about pointers, and the access chains that they make.

use rustc_hash::FxHashSet;

use crate::base::{Id, Scratch, limits};
use crate::ir::{Function, Module, Type};
use crate::listing::Operand;
use crate::spec::{BuiltIn, Decoration, Op, StorageClass};

/// The variable that `pointer` is derived from by access chains alone.
pub fn variable_of(module: &Module, pointer: Id) -> Option<Id> {
    let bases = std::iter::successors(Some(pointer), |&id| module.op(id).is_access_chain().then(|| module.arg(id, 0)));
    bases.take(limits::INDEXES).find(|&id| module.op(id) == Op::Variable)
}

/// The variables that nothing changes while the shader runs.
pub struct ReadOnly(FxHashSet<Id>);

impl ReadOnly {
    pub fn of(module: &Module) -> Self {
        let variables = module.globals().iter().copied().filter(|&id| module.op(id) == Op::Variable);
        Self(variables.filter(|&variable| is_read_only(module, variable)).collect())
    }

    /// Whether `id` is a load without memory operands, which gives the same value wherever it stands.
    pub fn is_loaded_by(&self, module: &Module, id: Id) -> bool {
        module.op(id) == Op::Load
            && module.operands(id).len() == 1
            && variable_of(module, module.arg(id, 0)).is_some_and(|variable| self.0.contains(&variable))
    }
}

fn is_read_only(module: &Module, variable: Id) -> bool {
    let Some(block) = module.pointee(variable).map(|ty| without_arrays(module, ty)) else { return false };
    let may_change =
        |id| module.decorations(id).any(|found| matches!(found.kind, Decoration::Volatile | Decoration::Aliased));
    let is_constant = match module.storage_class(variable) {
        Some(StorageClass::UniformConstant | StorageClass::PushConstant | StorageClass::Input) => true,
        Some(StorageClass::Uniform) => !module.has_decoration(block, Decoration::BufferBlock),
        _ => false,
    };
    is_constant && !may_change(variable) && !may_change(block) && changing_built_in(module, variable).is_none()
}

/// The built-in that `variable` is, if in some stage it can change while the shader runs.
pub fn changing_built_in(module: &Module, variable: Id) -> Option<BuiltIn> {
    use BuiltIn::*;
    BuiltIn::from_word(module.decoration_word(variable, Decoration::BuiltIn)?).filter(|built_in| {
        matches!(built_in, HelperInvocation | RayTmaxKHR | SMIDNV | WarpIDNV | SubgroupSize | SubgroupLocalInvocationId)
            || matches!(built_in, SubgroupEqMask | SubgroupGeMask | SubgroupGtMask | SubgroupLeMask | SubgroupLtMask)
    })
}

/// The innermost element type of an array of arrays; any other type itself.
fn without_arrays(module: &Module, ty: Id) -> Id {
    let element = |&ty: &Id| match module.decode_type(ty) {
        Type::Array { element, .. } | Type::RuntimeArray { element } => Some(element),
        _ => None,
    };
    std::iter::successors(Some(ty), element).take(limits::TYPE_DEPTH as usize).last().unwrap_or(ty)
}

/// The constants that select in an access chain what `literals` select in an extract.
pub fn index_constants(module: &mut Module, literals: &[Operand]) -> Vec<Operand> {
    literals.iter().map(|&index| index.word().map_or(index, |word| module.uint_constant(word).into())).collect()
}

/// Turns `id` into a load from `indexes` below `base`. Returns the access chain, if that takes one, which must
/// be put before it.
pub fn load_through_chain(module: &mut Module, id: Id, base: Id, indexes: &[Operand]) -> Option<Id> {
    if indexes.is_empty() {
        module.rewrite(id, Op::Load, &[base.into()]);
        return None;
    }
    let class = module.storage_class(base).unwrap_or(StorageClass::Function);
    let ty = module.pointer_type(class, module.type_of(id));
    let chain = module.add(Op::AccessChain, Some(ty), &[&[base.into()], indexes].concat(), module.origin(id));
    module.rewrite(id, Op::Load, &[chain.into()]);
    module.pass_restrictions(base, chain);
    module.pass_restrictions(id, chain);
    Some(chain)
}

/// Lets `rewrite` change each instruction of the blocks' bodies, and add to the list that will precede it.
pub fn rewrite_bodies(
    module: &mut Module,
    function: &mut Function,
    mut rewrite: impl FnMut(&mut Module, Id, &mut Vec<Id>),
) {
    for block in function.blocks.values_mut() {
        for id in std::mem::take(&mut block.body) {
            rewrite(module, id, &mut block.body);
            block.body.push(id);
        }
    }
}

/// The instructions that an edit has taken uses from. They have no effects, and go if nothing uses them any more.
#[derive(Default)]
pub struct Bypassed {
    ids: Scratch<()>,
    used: Scratch<()>,
    is_any: bool,
}

impl Bypassed {
    pub fn add(&mut self, id: Id) {
        self.ids.mark(id);
        self.is_any = true;
    }

    /// Removes the unused ones from `function` and forgets them all. Says whether any had been added.
    pub fn sweep(&mut self, module: &Module, function: &mut Function) -> bool {
        if !std::mem::take(&mut self.is_any) {
            return false;
        }
        let note_uses = |used: &mut Scratch<()>, id| module.mentions(id).for_each(|arg| _ = used.mark(arg));
        function.insts().filter(|&id| !self.ids.contains(id)).for_each(|id| note_uses(&mut self.used, id));
        // Only a phi can precede what it uses.
        for block in function.blocks.values_mut().rev() {
            for &id in block.body.iter().rev() {
                if self.ids.contains(id) && self.used.contains(id) {
                    note_uses(&mut self.used, id);
                }
            }
            block.body.retain(|&id| !self.ids.contains(id) || self.used.contains(id));
        }
        self.ids.clear();
        self.used.clear();
        true
    }
}
