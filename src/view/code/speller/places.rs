//! What pointers point to: `lights[i].color`.
//!
//! A variable, an access chain and a logical pointer parameter are written as the place that they stand for, and as a
//! pointer with `&`. Any other pointer is a value, and its place is `*p`.

use super::{Precision, Speller};
use crate::base::Id;
use crate::ir::Type;
use crate::ir::views::{AccessChain, Load, PtrAccessChain, Store};
use crate::listing::{Operand, Operands};
use crate::meaning::layout::array_stride;
use crate::spec::{Decoration, Op, StorageClass};
use crate::view::code::nesting::is_chain;
use crate::view::code::swizzles::swizzle;
use crate::view::words::Expr;

pub struct Place {
    pub expr: Expr,
    pub precision: Precision,
}

impl Speller<'_> {
    pub(super) fn is_place(self, id: Id) -> bool {
        let module = self.module;
        match module.op(id) {
            Op::FunctionParameter => {
                module.pointee(id).is_some()
                    && module.storage_class(id) != Some(StorageClass::PhysicalStorageBuffer)
                    && module.has_logical_pointers()
            }
            op => op.is_variable() || self.is_spelt_chain(id),
        }
    }

    pub(super) fn is_spelt_chain(self, id: Id) -> bool {
        is_chain(self.module.op(id)) && self.module.args(id).is_some_and(|[base]| self.module.pointee(base).is_some())
    }

    /// Whether the load or store `id` says nothing but its pointer and its value.
    pub(super) fn is_plain_access(self, id: Id, pointer: Id, memory_operands: &[Operand]) -> bool {
        let is_typed =
            self.module.view::<Store>(id).is_some() || self.module.pointee(pointer) == self.module.result_type(id);
        is_typed && matches!(memory_operands, [] | [Operand::Word(0)])
    }

    pub(super) fn place(self, pointer: Id) -> Place {
        if !self.is_place(pointer) || self.locals.nesting.is_inline(pointer) && self.module.is_decorated(pointer) {
            return Place { expr: self.value(pointer).prefixed("*"), precision: Precision::High };
        }
        if !self.locals.nesting.is_inline(pointer) {
            return Place { expr: self.name(pointer), precision: self.precision_of(pointer) };
        }
        self.chain(pointer)
    }

    /// `&place`, with the decorations of the access chain that it is.
    pub(super) fn address(self, pointer: Id) -> Expr {
        if !self.locals.nesting.is_inline(pointer) {
            return self.name(pointer).prefixed("&");
        }
        self.words.decorated(self.chain(pointer).expr.prefixed("&"), &self.words.own_decorations(pointer))
    }

    /// What `id` reads, if it is a load that can be written as its place.
    pub(super) fn load(self, id: Id) -> Option<Place> {
        let Load { pointer } = self.module.view(id)?;
        if !self.is_plain_access(id, pointer, self.module.rest::<Load>(id)) {
            return None;
        }
        let is_chain = self.is_place(pointer) && self.locals.nesting.is_inline(pointer);
        if !is_chain || !self.module.has_decoration(id, Decoration::NonUniform) {
            return Some(self.place(pointer));
        }
        // Compilers say it of both the load and its address, and once is enough to read.
        let kinds: Vec<_> = self.module.decorations(pointer).map(|found| found.kind).collect();
        (kinds == [Decoration::NonUniform]).then(|| self.chain(pointer))
    }

    pub(super) fn chain(self, id: Id) -> Place {
        let (module, indexes) = (self.module, Self { precision: Precision::High, ..self });
        let is_promised = matches!(module.op(id), Op::InBoundsAccessChain | Op::InBoundsPtrAccessChain);
        let base = module.arg(id, 0);
        let mut ty = module.pointee(base);
        let (mut place, mut path) = match module.view::<PtrAccessChain>(id) {
            Some(PtrAccessChain { element, .. }) => {
                let step = format!("[{}{}]", indexes.subscript(element, is_promised), self.stride(base));
                let place = Place { expr: self.value(base).followed_by(&step), precision: Precision::High };
                (Some(place), module.rest::<PtrAccessChain>(id))
            }
            None => (None, module.rest::<AccessChain>(id)),
        };
        while let [Operand::Id(index), rest @ ..] = path {
            let known = module.index_value(*index).or_else(|| u32::try_from(module.scalar_bits(*index)?).ok());
            let member = ty.zip(known).filter(|&(ty, _)| module.op(ty) == Op::TypeStruct);
            let component = ty.zip(self.words.count(*index));
            let is_within = component.is_some_and(|(ty, at)| module.part_count(ty).is_some_and(|count| at < count));
            let step = match member.or(component).and_then(|(ty, at)| self.named_step(ty, at)) {
                Some(step) => step,
                None => format!("[{}]", indexes.subscript(*index, is_promised && !is_within)),
            };
            let mut next = match place {
                Some(Place { expr, precision }) => Place { expr: expr.followed_by(&step), precision },
                None => self.first_step(base, &step, member.is_some()),
            };
            if member.is_some_and(|member| self.context.relaxed_members.contains(&member)) {
                next.precision = Precision::Medium;
            }
            (place, path, ty) = (Some(next), rest, ty.and_then(|ty| module.part_type(ty, known.unwrap_or(0))));
        }
        let Place { expr, precision } = place.unwrap_or_else(|| self.place(base));
        // Only a store to several components leaves a rest.
        match swizzle(4, path.words()).filter(|_| !path.is_empty()) {
            Some(lanes) => Place { expr: expr.followed_by(&lanes), precision },
            None => Place { expr, precision },
        }
    }

    /// ` stride 4`, if the type of `pointer` has one.
    pub(super) fn stride(self, pointer: Id) -> String {
        let stride = self.module.result_type(pointer).and_then(|ty| array_stride(self.module, ty));
        stride.map(|stride| format!(" stride {stride}")).unwrap_or_default()
    }

    /// `block.items.length()`.
    pub(super) fn array_length(self, id: Id) -> Option<Expr> {
        let &[Operand::Id(base), Operand::Word(member)] = self.module.operands(id) else { return None };
        let step =
            self.named_step(self.module.pointee(base)?, member).filter(|_| self.module.int_width(id) == Some(32))?;
        Some(self.first_step(base, &step, true).expr.followed_by(".length()"))
    }

    /// `[i]`.
    pub(super) fn index(self, index: Id) -> String {
        format!("[{}]", self.subscript(index, false))
    }

    /// `.lights[2].x`, for the literal indexes into a value of type `ty`.
    pub(super) fn literal_path(self, mut ty: Id, indexes: &[Operand]) -> Option<String> {
        let mut path = String::new();
        for index in indexes.words() {
            path += &self.named_step(ty, index).unwrap_or_else(|| format!("[{index}]"));
            ty = self.module.part_type(ty, index).unwrap_or(ty);
        }
        (!path.is_empty()).then_some(path)
    }

    fn first_step(self, base: Id, step: &str, is_member: bool) -> Place {
        let member = step.strip_prefix('.').filter(|_| is_member);
        match member {
            Some(member) if self.words.is_anonymous(base) => {
                Place { expr: Expr::atom(member), precision: self.precision_of(base) }
            }
            Some(member) if !self.is_place(base) => {
                Place { expr: self.value(base).followed_by(&format!("->{member}")), precision: Precision::High }
            }
            _ => {
                let Place { expr, precision } = self.place(base);
                Place { expr: expr.followed_by(step), precision }
            }
        }
    }

    /// `.member` or `.x`.
    fn named_step(self, ty: Id, index: u32) -> Option<String> {
        match self.module.decode_type(ty) {
            Type::Vector { len, .. } => swizzle(len, [index]),
            _ => Some(format!(".{}", self.words.member_name(ty, index)?)),
        }
    }

    fn subscript(self, index: Id, is_promised: bool) -> Expr {
        let index = self.words.count(index).map_or_else(|| self.value(index), |count| Expr::atom(count.to_string()));
        if is_promised { index.inside("inBounds") } else { index }
    }
}
