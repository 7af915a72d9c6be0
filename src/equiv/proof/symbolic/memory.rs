//! Access chains, and the loads and stores that need not happen as written.

use std::rc::Rc;

use super::composites::Keyed;
use super::evaluator::{Cell, Evaluator, Form, GivenPart, ILL_TYPED, Inst, Result, single};
use super::places::{AliasClass, Place};
use crate::base::Id;
use crate::equiv::proof::gap::Cause;
use crate::equiv::proof::terms::{Leaf, Link, Operator, Sort, Term, Value};
use crate::ir::Type;
use crate::listing::{Operand, Operands};
use crate::meaning::layout::{self, Member};
use crate::spec::{Decoration, MemoryAccess, Op, StorageClass};

/// A pointer, with what its instruction says of it.
#[derive(Clone, Copy)]
struct Pointer {
    address: Term,
    class: StorageClass,
    pointee: Id,
}

impl<'a> Evaluator<'a> {
    fn pointer(&mut self, id: Id) -> Result<Pointer> {
        let (class, pointee) = self.module.storage_class(id).zip(self.module.pointee(id)).ok_or(ILL_TYPED)?;
        Ok(Pointer { address: self.leaf(id)?.term, class, pointee })
    }

    pub(super) fn place(&self, address: Term, class: StorageClass) -> Result<Place> {
        let root = self.graph.root(address);
        match (self.graph.operator(root), self.places.roots.get(&root)) {
            (Operator::Local(variable), _) => Ok(Place::Local(variable)),
            (_, Some(root)) => Ok(root.place),
            _ if matches!(class, StorageClass::PhysicalStorageBuffer | StorageClass::Image) => {
                Ok(Place::Shared(AliasClass::BUFFERS))
            }
            _ => {
                // A descriptor heap gives pointers that start from no variable.
                let of_heap = match class {
                    StorageClass::StorageBuffer => Some(Place::Shared(AliasClass::BUFFERS)),
                    StorageClass::Uniform => Some(Place::ReadOnly),
                    _ => None,
                };
                let place = self.places.by_class.get(&class).map_or(of_heap, |&place| place);
                place.ok_or(Cause::Unsupported("a pointer that may lead to several variables"))
            }
        }
    }

    pub(super) fn access_chain(&mut self, inst: Inst) -> Result<Value> {
        let (mut pointer, mut taint) = (self.pointer(inst.arg(0)?)?, self.leaf(inst.arg(0)?)?.taint);
        for id in inst.operands.ids().skip(1) {
            let index = self.index(id)?;
            pointer = self.descend(pointer, index.term)?;
            taint = self.graph.union(taint, index.taint);
        }
        Ok(single(Leaf { term: pointer.address, taint }))
    }

    /// Names the array by its offset and its stride, and not by its position.
    pub(super) fn array_length(&mut self, inst: Inst) -> Result<Value> {
        let mut pointer = self.pointer(inst.arg(0)?)?;
        self.note_access(inst.arg(0)?, &[])?;
        for index in inst.operands.words().chain([0]) {
            let index = self.graph.constant(Sort::Bits(32), index.into());
            pointer = self.descend(pointer, index)?;
        }
        let &[sort] = &self.layout(self.type_of(inst.id)?)?.sorts[..] else { return Err(ILL_TYPED) };
        Ok(single(Leaf::clean(self.graph.apply("length", &[], sort, &[pointer.address]))))
    }

    fn descend(&mut self, Pointer { address, class, pointee: ty }: Pointer, index: Term) -> Result<Pointer> {
        let (root, known) = (self.graph.root(address), self.graph.bits(index).and_then(|at| u32::try_from(at).ok()));
        let is_local = matches!(self.graph.operator(root), Operator::Local(_));
        let traced = self.places.roots.get(&root);
        let owner = if is_local || traced.is_some() { None } else { Some(self.signature(ty)?) };
        let is_struct = self.module.op(ty) == Op::TypeStruct;
        let member = if is_struct { known.ok_or(ILL_TYPED)? } else { 0 };
        let pointee = self.module.part_type(ty, member).ok_or(ILL_TYPED)?;
        let link = match (is_struct, is_local) {
            (true, true) => Link::Field(member),
            (true, false) => Link::Member { layout: self.member_layout(ty, member, class)?, owner },
            (false, true) => Link::Index { layout: Term::never(), len: self.length(ty)? },
            (false, false) => {
                let is_outermost = self.graph.hops(address).iter().all(|hop| matches!(hop.0, Link::Descriptor { .. }));
                let len = self.length(ty)?;
                let may_be_resource = traced.map_or(class != StorageClass::PhysicalStorageBuffer, |it| it.is_resource);
                if is_outermost && may_be_resource && owner.is_none_or(|_| self.holds_blocks(ty)) {
                    Link::Descriptor { len }
                } else {
                    Link::Index { layout: owner.map_or_else(|| self.member_layout(ty, 0, class), Ok)?, len }
                }
            }
        };
        let part = self.graph.follow(address, link, (!is_struct).then_some(index));
        if let Some(given) = known.and_then(|at| self.given_part(*self.given_parts.get(&address)?, at)) {
            self.given_parts.insert(part, given);
        }
        Ok(Pointer { address: part, class, pointee })
    }

    fn holds_blocks(&self, ty: Id) -> bool {
        let element = self.module.innermost_element(ty);
        [Decoration::Block, Decoration::BufferBlock].iter().any(|&kind| self.module.has_decoration(element, kind))
    }

    /// What sets a member of a struct, or the elements of an array, apart in memory.
    fn member_layout(&mut self, ty: Id, member: u32, class: StorageClass) -> Result<Term> {
        let is_by_offset = class.row().is_matched_by_offset;
        if let Some(&known) = self.member_layouts.get(&(ty, member, is_by_offset)) {
            return Ok(known);
        }
        let module = self.module;
        self.spend(module.decorations(ty).count() / 4)?;
        let own = module.decorations(ty).filter(|found| found.member.is_none_or(|its| its == member));
        let decorations = self.describe_decorations(own, false)?;
        let has_offset = is_by_offset && module.member_decoration(ty, member, Decoration::Offset).is_some();
        let position = if has_offset { &[][..] } else { &[member] };
        let layout = self.graph.apply("layout", position, Sort::Opaque, &[decorations]);
        let offset = module.member_decoration(ty, member, Decoration::Offset).map(Operands::number);
        self.graph.distances.extend(offset.or_else(|| layout::array_stride(module, ty)).map(|bytes| (layout, bytes)));
        self.member_layouts.insert((ty, member, is_by_offset), layout);
        Ok(layout)
    }

    fn given_part(&self, whole: GivenPart<'a>, index: u32) -> Option<GivenPart<'a>> {
        let (module, ty) = (self.module, whole.member.ty);
        let element = module.part_type(ty, index)?;
        let bytes = || Some(u64::from(module.shape(element)?.scalar.width() / 8));
        let (stride, step) = match module.decode_type(ty) {
            Type::Struct { .. } => {
                let member = *layout::members(module, ty).get(index as usize)?;
                return Some(GivenPart { offset: whole.offset + member.offset?, member, step: None, ..whole });
            }
            Type::Matrix { .. } => {
                let steps = whole.member.matrix_steps(bytes()?)?;
                (steps.to_next_column, Some(steps.to_next_row))
            }
            Type::Vector { .. } => (whole.step.or_else(bytes)?, None),
            _ => (layout::array_stride(module, ty)?, None),
        };
        let offset = whole.offset.checked_add(stride.checked_mul(index.into())?)?;
        Some(GivenPart { offset, member: whole.member.element(element), step, ..whole })
    }

    /// Lets loads from `variable` see the words that are given for it.
    pub(super) fn give(&mut self, variable: Id, address: Term) {
        if let Some((words, ty)) = self.given.words_of(self.module, variable).zip(self.module.pointee(variable)) {
            self.given_parts.insert(address, GivenPart { words, offset: 0, member: Member::of_type(ty), step: None });
        }
    }

    /// The hazards of accessing memory through the pointer `id`.
    pub(super) fn note_access(&mut self, id: Id, memory_operands: &[Operand]) -> Result<()> {
        let (Leaf { term: address, taint }, class) = (self.leaf(id)?, self.module.storage_class(id).ok_or(ILL_TYPED)?);
        self.decide_by(taint);
        let mut prefix = self.graph.root(address);
        match self.places.roots.get(&prefix) {
            Some(root) if root.may_be_absent => self.require_named("present", &[], &[prefix]),
            Some(_) => {}
            None if matches!(self.graph.operator(prefix), Operator::Local(_)) => {}
            None => self.require_named("valid", &[], &[address]),
        }
        let is_local = matches!(self.graph.operator(prefix), Operator::Local(_));
        for (link, index) in self.graph.hops(address) {
            if let (Link::Index { len, .. } | Link::Descriptor { len }, Some(index)) = (link, index) {
                self.require_in_bounds(index, len, if is_local { &[] } else { std::slice::from_ref(&prefix) });
                if class.row().needs_uniform_indexes {
                    self.require_uniform(index);
                }
            }
            prefix = self.graph.follow(prefix, link, index);
        }
        if let [mask, alignment, ..] = memory_operands.words().collect::<Vec<_>>()[..]
            && MemoryAccess(mask).intersects(MemoryAccess::ALIGNED)
            && class == StorageClass::PhysicalStorageBuffer
        {
            self.require_named("aligned", &[alignment], &[address]);
        }
        if matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer) {
            self.require_uniform_resource(id, address);
        }
        Ok(())
    }

    /// Unless the operand `id` is `NonUniform`, all invocations must choose the same descriptors for it.
    pub(super) fn require_uniform_resource(&mut self, id: Id, resource: Term) {
        if self.module.has_decoration(id, Decoration::NonUniform) {
            return;
        }
        let mut pending = vec![resource];
        while let Some(next) = pending.pop() {
            match (self.graph.operator(next), self.graph.args(next)) {
                _ if self.places.roots.contains_key(&next) => {}
                (Operator::Load, &[_, address]) => pending.push(address),
                (Operator::Address(_), &[root, ..]) => {
                    pending.push(root);
                    let hops = self.graph.hops(next).into_iter();
                    let chosen = hops.filter(|hop| matches!(hop.0, Link::Descriptor { .. })).filter_map(|hop| hop.1);
                    chosen.for_each(|index| self.require_uniform(index));
                }
                _ if let Some(parts) = self.image_and_sampler(next) => pending.extend(parts),
                _ => self.require_uniform(next),
            }
        }
    }

    pub(super) fn image_and_sampler(&self, handle: Term) -> Option<[Term; 2]> {
        let parts: [Term; 2] = self.graph.args(handle).try_into().ok()?;
        self.graph.is_application(handle, "sampled image").then_some(parts)
    }

    pub(super) fn contents(&mut self, variable: Id) -> Result<Value> {
        match self.cells.get(&Cell::Variable(variable)) {
            Some(value) => Ok(Rc::clone(value)),
            None => self.undefined(self.module.pointee(variable).ok_or(Cause::Unsupported("untyped locals"))?),
        }
    }

    pub(super) fn local_path(&mut self, address: Term) -> Vec<Term> {
        let hops = self.graph.hops(address);
        let index = |(link, index)| match link {
            Link::Field(member) => Some(self.graph.constant(Sort::Bits(32), member.into())),
            _ => index,
        };
        hops.into_iter().filter_map(index).collect()
    }

    pub(super) fn load(&mut self, id: Id, memory_operands: &[Operand]) -> Result<Value> {
        let pointer = self.pointer(id)?;
        self.note_access(id, memory_operands)?;
        let state = match self.place(pointer.address, pointer.class)? {
            Place::Local(variable) => {
                let (whole, path) = (self.contents(variable)?, self.local_path(pointer.address));
                return self.extract(&whole, self.module.pointee(variable).ok_or(ILL_TYPED)?, &path);
            }
            Place::ReadOnly => self.first_state(None),
            Place::Shared(class) => self.state(class),
            Place::Unread => self.graph.variable(Sort::Opaque),
        };
        let (mut addresses, layout) = (Vec::new(), self.layout(pointer.pointee)?);
        self.leaf_addresses(pointer, &mut addresses)?;
        let read = |(&address, &sort): (&Term, &Sort)| {
            let leaf = self.read(state, address, sort, Keyed::ByAddress);
            Leaf { term: self.with_what_is_known(leaf.term), ..leaf }
        };
        Ok(addresses.iter().zip(&layout.sorts).map(read).collect())
    }

    /// The state that a class of memory starts in, or that of all memory that never changes.
    pub(super) fn first_state(&mut self, class: Option<AliasClass>) -> Term {
        self.graph.apply("first state", class.map(|class| class.0).as_slice(), Sort::Opaque, &[])
    }

    fn with_what_is_known(&mut self, loaded: Term) -> Term {
        let (Some([state, address]), sort @ Sort::Bits(width)) =
            (self.graph.matches(loaded, Operator::Load), self.graph.sort(loaded))
        else {
            return loaded;
        };
        if self.graph.is_application(state, "first state")
            && let Some(bits) = self.given_parts.get(&address).and_then(|part| part.bits(width))
        {
            return self.graph.constant(sort, bits);
        }
        let limits = self.places.roots.get(&self.graph.root(address)).map_or(&[][..], |root| &root.limits);
        let lane = self.graph.args(address).get(1).filter(|_| limits.len() > 1);
        match lane.map_or(Some(0), |&lane| self.graph.bits(lane)).and_then(|lane| limits.get(lane as usize)) {
            Some(&max) => self.graph.bounded(loaded, max),
            None => loaded,
        }
    }

    fn leaf_addresses(&mut self, pointer: Pointer, addresses: &mut Vec<Term>) -> Result<()> {
        let count = match self.layout(pointer.pointee)?.form {
            Form::Leaf => {
                addresses.push(pointer.address);
                return Ok(());
            }
            Form::Packed { .. } => {
                let every = self.graph.every();
                let elements = self.descend(pointer, every)?;
                return self.leaf_addresses(elements, addresses);
            }
            Form::Elements { count, .. } => count,
            Form::Members(ref members) => members.len(),
        };
        for at in 0..count as u64 {
            self.spend(1)?;
            let index = self.graph.constant(Sort::Bits(32), at);
            let part = self.descend(pointer, index)?;
            self.leaf_addresses(part, addresses)?;
        }
        Ok(())
    }

    pub(super) fn store(&mut self, id: Id, value: Value, memory_operands: &[Operand]) -> Result<()> {
        let pointer = self.pointer(id)?;
        self.note_access(id, memory_operands)?;
        let class = match self.place(pointer.address, pointer.class)? {
            Place::Local(variable) => return self.store_local(variable, pointer.address, value),
            Place::Unread => return Ok(()),
            Place::ReadOnly => return Err(Cause::Unsupported("a store to memory that is read-only")),
            Place::Shared(class) => class,
        };
        let (mut addresses, mut state) = (Vec::new(), self.state(class));
        self.leaf_addresses(pointer, &mut addresses)?;
        if addresses.len() != value.len() {
            return Err(ILL_TYPED);
        }
        for (&address, &leaf) in addresses.iter().zip(value.iter()) {
            state = self.write(state, address, leaf, Keyed::ByAddress);
        }
        self.set_state(class, state);
        Ok(())
    }

    pub(super) fn store_local(&mut self, variable: Id, address: Term, mut value: Value) -> Result<()> {
        let (whole, path) = (self.contents(variable)?, self.local_path(address));
        let ty = self.module.pointee(variable).ok_or(ILL_TYPED)?;
        if self.subject.has_relaxed_precision && (self.is_relaxed(variable) || self.passes_relaxed_member(ty, &path)) {
            value = self.cut(&value);
        }
        let whole = self.insert(&whole, ty, &path, value)?;
        self.set_cell(Cell::Variable(variable), whole);
        Ok(())
    }

    fn passes_relaxed_member(&self, mut ty: Id, path: &[Term]) -> bool {
        for &index in path {
            let index = self.graph.bits(index).unwrap_or(0) as u32;
            if self.module.member_decoration(ty, index, Decoration::RelaxedPrecision).is_some() {
                return true;
            }
            ty = self.module.part_type(ty, index).unwrap_or(ty);
        }
        false
    }
}
