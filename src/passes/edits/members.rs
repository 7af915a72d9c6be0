//! Removing the struct members that nothing uses.
//!
//! The analysis is by type: a member stays if any value or pointer of its struct type has it selected. Explicit offsets
//! and strides are untouched, so memory that the host shares keeps its layout.

use rustc_hash::FxHashMap;

use super::duplicates::is_continuation;
use super::{decorations, descriptions};
use crate::base::{Id, Scratch};
use crate::ir::{Module, Type};
use crate::listing::{Operand, Operands};
use crate::passes::Settings;
use crate::spec::{Capability, Decoration, Op, Section, StorageClass};

pub fn eliminate_dead_members(module: &mut Module, settings: Settings) -> bool {
    // Without `Shader`, a member's offset follows from the members before it.
    if !module.has_capability(Capability::Shader) {
        return false;
    }
    let Some(mut usage) = Usage::new(module, settings) else { return false };
    module.for_each_inst(|id| usage.note(id));
    let renumbering = usage.into_renumbering();
    if renumbering.0.is_empty() {
        return false;
    }
    renumbering.apply(module);
    true
}

/// Where an instruction's indexes start, and the type that the first of them selects from.
fn path_start(module: &Module, id: Id) -> Option<(usize, Id)> {
    match module.op(id) {
        Op::AccessChain | Op::InBoundsAccessChain | Op::ArrayLength => Some((1, module.pointee(module.arg(id, 0))?)),
        Op::PtrAccessChain | Op::InBoundsPtrAccessChain => Some((2, module.pointee(module.arg(id, 0))?)),
        Op::CompositeExtract => Some((1, module.result_type(module.arg(id, 0))?)),
        Op::CompositeInsert => Some((2, module.result_type(id)?)),
        _ => None,
    }
}

/// One index of an instruction that selects a member.
struct Selection {
    operand: usize,
    ty: Id,
    member: u32,
}

fn selections(module: &Module, id: Id) -> impl Iterator<Item = Selection> {
    let (start, mut next) = path_start(module, id).map_or((0, None), |(start, ty)| (start, Some(ty)));
    let steps = module.operands(id).iter().enumerate().skip(start).map_while(move |(operand, index)| {
        let ty = next?;
        let is_struct = module.op(ty) == Op::TypeStruct;
        let member = if is_struct { index.word().or_else(|| module.index_value(index.id()?))? } else { 0 };
        next = Some(module.part_type(ty, member)?);
        Some(is_struct.then_some(Selection { operand, ty, member }))
    });
    steps.flatten()
}

struct Usage<'m> {
    module: &'m Module,
    settings: Settings,
    /// For each struct, which members are selected.
    selected: FxHashMap<Id, Vec<bool>>,
    /// The types that stay as they are, with all that they contain or point to.
    whole: Scratch<()>,
}

impl<'m> Usage<'m> {
    fn new(module: &'m Module, settings: Settings) -> Option<Self> {
        let structs = module.globals().iter().filter(|&&id| module.op(id) == Op::TypeStruct);
        let selected: FxHashMap<_, _> = structs.map(|&id| (id, vec![false; module.operands(id).len()])).collect();
        let is_continued = module.globals().iter().any(|&id| is_continuation(module.op(id)));
        (!selected.is_empty() && !is_continued).then(|| Self { module, settings, selected, whole: Scratch::default() })
    }

    fn note(&mut self, id: Id) {
        let module = self.module;
        match module.op(id) {
            Op::AccessChain
            | Op::InBoundsAccessChain
            | Op::PtrAccessChain
            | Op::InBoundsPtrAccessChain
            | Op::ArrayLength
            | Op::CompositeExtract => selections(module, id).for_each(|Selection { ty, member, .. }| {
                self.selected.entry(ty).and_modify(|members| members[member as usize] = true);
            }),
            Op::TypePointer if !self.may_shrink_behind(id) => self.keep_whole(id),
            Op::TypeStruct if module.decorations(id).any(|found| fixes_members(found.kind)) => self.keep_whole(id),
            Op::Function | Op::Variable if is_shared(module, id) => self.keep_mentioned(id),
            Op::Load if module.is_ordered_access(id) => self.keep_mentioned(id),
            Op::Store if !is_unobserved_store(module, id) => self.keep_mentioned(id),
            Op::FunctionCall if !has_exact_arguments(module, id) => self.keep_call(id),
            // These pass a value on as it is, or are rewritten.
            Op::Function | Op::FunctionParameter | Op::FunctionCall | Op::ReturnValue | Op::Variable => {}
            Op::Load | Op::Store | Op::Phi | Op::Select | Op::CopyObject | Op::Undef | Op::ConstantNull => {}
            Op::CompositeInsert | Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite => {}
            Op::ConvertUToPtr | Op::ConvertPtrToU | Op::TypeForwardPointer => {}
            op if op.is_type() || op.section() != Section::Globals || module.is_debug(id) => {}
            _ => self.keep_mentioned(id),
        }
    }

    /// Other storage classes are matched with another stage, or bound, by the position of each member.
    fn may_shrink_behind(&self, pointer: Id) -> bool {
        use StorageClass::*;
        match self.module.decode_type(pointer) {
            Type::Pointer { class: Function | Private | Workgroup, .. } => true,
            Type::Pointer {
                class: Uniform | StorageBuffer | PushConstant | PhysicalStorageBuffer | ShaderRecordBufferKHR,
                ..
            } => !self.settings.preserve_bindings && !self.settings.preserve_interface,
            _ => false,
        }
    }

    fn keep_call(&mut self, call: Id) {
        self.keep_mentioned(call);
        self.keep_mentioned(self.module.arg(call, 0));
    }

    fn keep_mentioned(&mut self, id: Id) {
        let module = self.module;
        module.mentions(id).for_each(|id| self.keep_whole(module.result_type(id).unwrap_or(id)));
    }

    fn keep_whole(&mut self, ty: Id) {
        if self.whole.contains(ty) {
            return;
        }
        let mut pending = vec![ty];
        while let Some(ty) = pending.pop() {
            if self.whole.mark(ty) && self.module.op(ty).is_type() {
                pending.extend(self.module.operands(ty).ids());
            }
        }
    }

    fn into_renumbering(mut self) -> Renumbering {
        // Not every driver takes an empty struct.
        for members in self.selected.values_mut().filter(|members| !members.contains(&true)) {
            members.iter_mut().take(1).for_each(|first| *first = true);
        }
        let shrunk = self.selected.iter().filter(|&(&ty, used)| !self.whole.contains(ty) && used.contains(&false));
        let number = |used: &[bool]| {
            let mut numbers = 0..;
            used.iter().map(|&is_used| if is_used { numbers.next() } else { None }).collect()
        };
        Renumbering(shrunk.map(|(&ty, used)| (ty, number(used))).collect())
    }
}

/// Whether the decoration gives a struct a layout that no `Offset` states, or a member a meaning even when unused.
fn fixes_members(kind: Decoration) -> bool {
    use Decoration::{BuiltIn, CPacked, GLSLPacked, GLSLShared, Volatile};
    matches!(kind, GLSLShared | GLSLPacked | CPacked | BuiltIn | Volatile)
}

/// Whether another module declares `id` too, or every access of it counts.
fn is_shared(module: &Module, id: Id) -> bool {
    module.has_decoration(id, Decoration::LinkageAttributes) || module.has_decoration(id, Decoration::Volatile)
}

/// Whether only this invocation's loads, of the very same type, can see what `store` writes.
fn is_unobserved_store(module: &Module, store: Id) -> bool {
    let (pointer, value) = (module.arg(store, 0), module.arg(store, 1));
    matches!(module.storage_class(pointer), Some(StorageClass::Function | StorageClass::Private))
        && module.pointee(pointer) == module.result_type(value)
        && !module.is_ordered_access(store)
}

/// Before legalization, an argument may only resemble its parameter.
fn has_exact_arguments(module: &Module, call: Id) -> bool {
    let signature = module.operands(module.arg(call, 0)).ids().next().map(|ty| module.decode_type(ty));
    let Some(Type::Function { params, .. }) = signature else { return false };
    module.operands(call)[1..].ids().map(|arg| module.result_type(arg)).eq(params.ids().map(Some))
}

/// For each struct that shrinks, the new number of each member that stays.
struct Renumbering(FxHashMap<Id, Vec<Option<u32>>>);

impl Renumbering {
    fn number(&self, ty: Id, member: u32) -> Option<u32> {
        self.0.get(&ty).map_or(Some(member), |numbers| *numbers.get(member as usize)?)
    }

    fn apply(&self, module: &mut Module) {
        self.forget_descriptions(module);
        // Paths are followed through the old types, so these change last.
        module.edit_functions(|module, function| {
            function.body().for_each(|id| self.rewrite(module, id));
            module.resolve_function(function);
            true
        });
        module.edit_section(Section::Globals, |module, ids| ids.iter().for_each(|&id| self.drop_parts(module, id)));
        decorations::flatten_decorations(module);
        for section in [Section::Names, Section::Annotations] {
            module.edit_section(section, |module, ids| ids.retain(|&id| self.renumber_annotation(module, id)));
        }
    }

    /// Debug types list the members of the source, which no longer line up with those of these types.
    fn forget_descriptions(&self, module: &mut Module) {
        if !module.has_debug_info() {
            return;
        }
        let mut changed = Scratch::default();
        for &ty in module.globals().iter().filter(|&&id| module.op(id).is_type()) {
            if self.0.contains_key(&ty) || module.operands(ty).ids().any(|part| changed.contains(part)) {
                changed.mark(ty);
            }
        }
        let mut lost = Scratch::default();
        module.for_each_inst(|id| {
            if module.op(id) != Op::Function && module.result_type(id).is_some_and(|ty| changed.contains(ty)) {
                lost.mark(id);
            }
        });
        descriptions::forget(module, |id| lost.contains(id));
    }

    fn rewrite(&self, module: &mut Module, id: Id) {
        self.drop_parts(module, id);
        let moved = selections(module, id).map(|at| (at.operand, at.member, self.number(at.ty, at.member)));
        for (operand, _, number) in moved.filter(|&(_, old, new)| new != Some(old)).collect::<Vec<_>>() {
            // Only an insert can select a member that goes.
            let Some(number) = number else { return skip_insert(module, id) };
            module.operands_mut(id)[operand] = match module.operands(id)[operand] {
                Operand::Word(_) => Operand::Word(number),
                Operand::Id(old) => module.scalar_constant(module.type_of(old), number.into()).into(),
            };
        }
    }

    fn drop_parts(&self, module: &mut Module, id: Id) {
        let ty = match module.op(id) {
            Op::TypeStruct => id,
            Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite => module.type_of(id),
            _ => return,
        };
        if let Some(numbers) = self.0.get(&ty) {
            let parts = module.operands(id).iter().zip(numbers);
            let kept: Vec<_> = parts.filter_map(|(&part, number)| number.map(|_| part)).collect();
            module.set_operands(id, &kept);
        }
    }

    /// Says whether the name or decoration stays.
    fn renumber_annotation(&self, module: &mut Module, id: Id) -> bool {
        let op = module.op(id);
        if !matches!(op, Op::MemberName | Op::MemberDecorate | Op::MemberDecorateString | Op::MemberDecorateIdEXT) {
            return true;
        }
        let number = self.number(module.arg(id, 0), module.word(id, 1));
        number.inspect(|&number| module.operands_mut(id)[1] = Operand::Word(number)).is_some()
    }
}

fn skip_insert(module: &mut Module, insert: Id) {
    let composite = module.arg(insert, 1);
    if !module.replace(insert, composite) {
        module.rewrite(insert, Op::CopyObject, &[composite.into()]);
    }
}
