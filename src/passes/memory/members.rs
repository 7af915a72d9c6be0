//! Removing the struct members that nothing uses.
//!
//! The analysis is by type: a member stays if any value or pointer of its struct type has it selected. Explicit offsets
//! and strides are untouched, so memory that the host shares keeps its layout.

use rustc_hash::FxHashMap;

use crate::base::{Id, Scratch};
use crate::edit::{descriptions, flatten_decorations};
use crate::ir::views::{
    AccessChain, Call, Extract, FunctionHeader, Insert, MemberDecorate, MemberName, PtrAccessChain, View,
};
use crate::ir::{Function, Module, Type};
use crate::listing::{Operand, Operands};
use crate::passes::facts::Facts;
use crate::spec::{Capability, Decoration, Op, Section, Sharing};

/// What becomes of the structs inside a block, whose members have explicit offsets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NestedStructs {
    Shrink,
    /// GLSL and its like state offsets only for a block's own members, so they could not express a hole or a stride.
    StayWhole,
}

pub fn eliminate_dead_members(module: &mut Module, nested: NestedStructs, facts: &Facts) -> bool {
    // Without `Shader`, a member's offset follows from the members before it.
    if !module.has_capability(Capability::Shader) {
        return false;
    }
    let Some(mut usage) = Usage::new(module, nested, facts) else { return false };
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
    let [first] = module.args(id)?;
    match module.op(id) {
        Op::AccessChain | Op::InBoundsAccessChain | Op::ArrayLength => Some((AccessChain::LEN, module.pointee(first)?)),
        Op::PtrAccessChain | Op::InBoundsPtrAccessChain => Some((PtrAccessChain::LEN, module.pointee(first)?)),
        Op::CompositeExtract => Some((Extract::LEN, module.result_type(first)?)),
        Op::CompositeInsert => Some((Insert::LEN, module.result_type(id)?)),
        _ => None,
    }
}

/// One index of an instruction that selects a member.
pub(super) struct Selection {
    operand: usize,
    pub ty: Id,
    pub member: u32,
}

pub(super) fn selections(module: &Module, id: Id) -> impl Iterator<Item = Selection> {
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
    nested: NestedStructs,
    facts: &'m Facts,
    /// For each struct, which members are selected.
    selected: FxHashMap<Id, Vec<bool>>,
    /// The types that stay as they are, with all that they contain or point to.
    whole: Scratch<()>,
}

impl<'m> Usage<'m> {
    fn new(module: &'m Module, nested: NestedStructs, facts: &'m Facts) -> Option<Self> {
        let structs = module.globals().iter().filter(|&&id| module.op(id) == Op::TypeStruct);
        let selected: FxHashMap<_, _> = structs.map(|&id| (id, vec![false; module.operands(id).len()])).collect();
        let is_continued = module.globals().iter().any(|&id| module.op(id).is_continuation());
        (!selected.is_empty() && !is_continued).then(|| Self {
            module,
            nested,
            facts,
            selected,
            whole: Scratch::default(),
        })
    }

    fn note(&mut self, id: Id) {
        let module = self.module;
        let fixes_members = || module.decorations(id).any(|found| found.kind.row().fixes_members);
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
            Op::TypeStruct if fixes_members() => self.keep_whole(id),
            Op::TypeStruct if self.nested == NestedStructs::StayWhole && is_nested_in_block(module, id) => {
                self.keep_whole(id)
            }
            Op::Function | Op::Variable if fixes_members() => self.keep_mentioned(id),
            Op::Load if self.facts.meaning.accesses.plain_pointer(module, id).is_none() => self.keep_mentioned(id),
            Op::Store if !self.is_unobserved_store(id) => self.keep_mentioned(id),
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
        let (settings, Type::Pointer { class, .. }) = (self.facts.settings, self.module.decode_type(pointer)) else {
            return false;
        };
        class.row().is_internal
            || class.row().is_matched_by_offset && !settings.preserve_bindings && !settings.preserve_interface
    }

    /// Whether only this invocation's loads, of the very same type, can see what `store` writes.
    fn is_unobserved_store(&self, store: Id) -> bool {
        let pointer = self.facts.meaning.accesses.plain_pointer(self.module, store);
        let row = pointer.and_then(|pointer| self.module.storage_class(pointer)).map(|class| class.row());
        row.is_some_and(|row| row.is_internal && row.sharing == Sharing::Invocation)
            && self.module.stores_exact_type(store)
    }

    fn keep_call(&mut self, call: Id) {
        self.keep_mentioned(call);
        if let Some(Call { callee }) = self.module.view(call) {
            self.keep_mentioned(callee);
        }
    }

    fn keep_mentioned(&mut self, id: Id) {
        let module = self.module;
        module.mentions(id).for_each(|id| self.keep_whole(module.result_type(id).unwrap_or(id)));
    }

    fn keep_whole(&mut self, ty: Id) {
        mark_with_parts(self.module, ty, &mut self.whole);
    }

    fn into_renumbering(mut self) -> Renumbering {
        // Not every driver takes a value of an empty struct, and GLSL cannot even declare one.
        let in_code = (self.nested == NestedStructs::Shrink).then(|| types_in_code(self.module));
        let needs_member = |ty| in_code.as_ref().is_none_or(|in_code| in_code.contains(ty));
        for (_, members) in
            self.selected.iter_mut().filter(|(ty, members)| needs_member(**ty) && !members.contains(&true))
        {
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

/// Marks `ty`, and all that it contains or points to.
fn mark_with_parts(module: &Module, ty: Id, marked: &mut Scratch<()>) {
    if marked.contains(ty) {
        return;
    }
    let mut pending = vec![ty];
    while let Some(ty) = pending.pop() {
        if marked.mark(ty) && module.op(ty).is_type() {
            pending.extend(module.operands(ty).ids());
        }
    }
}

fn types_in_code(module: &Module) -> Scratch<()> {
    let mut types = Scratch::default();
    for id in module.functions.iter().flat_map(Function::insts).flat_map(|id| module.mentions(id)) {
        mark_with_parts(module, module.result_type(id).unwrap_or(id), &mut types);
    }
    types
}

fn is_nested_in_block(module: &Module, ty: Id) -> bool {
    module.decorations(ty).any(|found| found.kind == Decoration::Offset)
        && !(module.has_decoration(ty, Decoration::Block) || module.has_decoration(ty, Decoration::BufferBlock))
}

/// Before legalization, an argument may only resemble its parameter.
fn has_exact_arguments(module: &Module, call: Id) -> bool {
    let header = module.view(call).and_then(|Call { callee }| module.view(callee));
    let signature = header.map(|FunctionHeader { signature, .. }| module.decode_type(signature));
    let Some(Type::Function { params, .. }) = signature else { return false };
    module.rest::<Call>(call).ids().map(|arg| module.result_type(arg)).eq(params.ids().map(Some))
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
        flatten_decorations(module);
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
            let mut operands = module.operands(id).to_vec();
            operands[operand] = match operands[operand] {
                Operand::Word(_) => Operand::Word(number),
                Operand::Id(old) => module.scalar_constant(module.type_of(old), number.into()).into(),
            };
            module.set_operands(id, &operands);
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
        let (ty, member) = match (module.view(id), module.view(id)) {
            (Some(MemberName { target, member }), _) | (_, Some(MemberDecorate { target, member, .. })) => {
                (target, member)
            }
            _ => return true,
        };
        let Some(number) = self.number(ty, member) else { return false };
        module.update(id, |name: &mut MemberName| name.member = number);
        module.update(id, |decoration: &mut MemberDecorate| decoration.member = number);
        true
    }
}

fn skip_insert(module: &mut Module, insert: Id) {
    if let Some(Insert { composite, .. }) = module.view(insert) {
        // A copy that is left stays in its block.
        let _ = module.replace_or_copy(insert, composite);
    }
}
