//! Types, constants and decorations, as terms that do not depend on a module's ids.

use std::rc::Rc;

use super::evaluator::{Cell, Evaluator, Form, ILL_TYPED, Inst, Layout, Result, single};
use crate::base::Id;
use crate::equiv::proof::gap::Cause;
use crate::equiv::proof::terms::{Leaf, Operator, Sort, Term, Value};
use crate::ir::views::SpecConstantOp;
use crate::ir::{Decorated, Type};
use crate::listing::{Operand, Operands};
use crate::spec::{Decoration, Op, StorageClass};

/// A larger array is not taken apart.
const MAX_ARRAY_LEAVES: usize = 512;
const MAX_LEAVES: usize = 8192;

/// Whether a decoration is for tools alone.
fn is_reflection(kind: Decoration) -> bool {
    matches!(kind, Decoration::UserSemantic | Decoration::UserTypeGOOGLE | Decoration::CounterBuffer)
}

impl Evaluator<'_> {
    /// The value of `id`. For what has none, such as a type or a string, its signature.
    pub(super) fn value(&mut self, id: Id) -> Result<Value> {
        if let Some(value) = self.values.get(&id).or_else(|| self.cells.get(&Cell::Escaping(id))) {
            return Ok(Rc::clone(value));
        }
        // A constant is computed before the shader runs, so it has no hazards.
        let steps = self.steps.len();
        let value = self.nested(|this| this.global(id))?;
        if self.steps.drain(steps..).any(|step| step.is_event()) {
            return Err(Cause::Unsupported("this kind of constant"));
        }
        let value = self.qualify(id, value)?;
        self.values.insert(id, Rc::clone(&value));
        Ok(value)
    }

    pub(super) fn leaf(&mut self, id: Id) -> Result<Leaf> {
        if let [leaf] = *self.value(id)? { Ok(leaf) } else { Err(ILL_TYPED) }
    }

    fn global(&mut self, id: Id) -> Result<Value> {
        use Op::*;
        let (module, op) = (self.module, self.module.op(id));
        let Some(ty) = module.result_type(id) else { return Ok(single(Leaf::clean(self.signature(id)?))) };
        let (layout, operands) = (self.layout(ty)?, module.operands(id));
        let term = match (op, &layout.sorts[..]) {
            (Undef, _) => return self.undefined(ty),
            (ConstantNull, sorts) => {
                return Ok(sorts.iter().map(|&sort| Leaf::clean(self.graph.constant(sort, 0))).collect());
            }
            (ConstantComposite | SpecConstantComposite, _) => return self.construct(ty, operands),
            (ConstantCompositeReplicateEXT | SpecConstantCompositeReplicateEXT, _) => {
                return self.replicate(ty, operands);
            }
            (SpecConstantOp, _) if let Some(self::SpecConstantOp { op }) = module.view(id) => {
                return self.operation(Inst { id, op, operands: module.rest::<self::SpecConstantOp>(id) });
            }
            (Constant | SpecConstant, &[sort @ Sort::Bits(_)]) => self.specializable(id, sort, operands.number()),
            (ConstantTrue | SpecConstantTrue, [Sort::Bool]) => self.specializable(id, Sort::Bool, 1),
            (ConstantFalse | SpecConstantFalse, [Sort::Bool]) => self.specializable(id, Sort::Bool, 0),
            (Variable | UntypedVariableKHR, _) => match self.places.addresses[self.subject.side].get(&id) {
                Some(&address) => address,
                None if module.storage_class(id).is_some_and(is_held_as_value) => {
                    self.graph.make(Operator::Local(id), Sort::Opaque, &[])
                }
                None => return Err(Cause::Unsupported("a declaration that mentions a variable")),
            },
            (_, &[sort]) if op.is_constant() => {
                let signature = self.signature(id)?;
                self.graph.apply("constant", &[], sort, &[signature])
            }
            _ => return Err(Cause::Unsupported("this operand")),
        };
        Ok(single(Leaf::clean(term)))
    }

    /// The default is part of the term, since an application may leave it.
    fn specializable(&mut self, id: Id, sort: Sort, default: u64) -> Term {
        let default = self.graph.constant(sort, default);
        let Some(spec_id) = self.module.decoration_word(id, Decoration::SpecId) else { return default };
        let scalar = self.module.result_type(id).and_then(|ty| self.module.shape(ty)).map(|shape| shape.scalar);
        match scalar.and_then(|scalar| self.given.specialization(spec_id, scalar)) {
            Some(bits) => self.graph.constant(sort, bits),
            None => self.graph.apply("specialization", &[spec_id], sort, &[default]),
        }
    }

    pub(super) fn undefined(&mut self, ty: Id) -> Result<Value> {
        Ok(self.layout(ty)?.sorts.iter().map(|&sort| self.graph.undefined_leaf(sort)).collect())
    }

    /// All that a declaration says.
    pub(super) fn signature(&mut self, id: Id) -> Result<Term> {
        if let Some(&known) = self.signatures.get(&id) {
            return Ok(known);
        }
        let module = self.module;
        let operands = match module.decode_type(id) {
            // These may form cycles. An access chain states the layout that it relies on.
            Type::Pointer { class: StorageClass::PhysicalStorageBuffer, .. } => &module.operands(id)[..1],
            _ if module.op(id) == Op::Label => return Err(Cause::Unsupported("a label as an operand")),
            _ => module.operands(id),
        };
        let signature = self.nested(|this| {
            let mut parts = vec![this.describe("declaration", module.op(id).word(), operands)?];
            parts.push(this.describe_decorations(module.decorations(id), true)?);
            parts.extend(module.result_type(id).map(|ty| this.signature(ty)).transpose()?);
            Ok(this.graph.apply("signature", &[], Sort::Opaque, &parts))
        })?;
        self.signatures.insert(id, signature);
        Ok(signature)
    }

    /// An instruction or a decoration of this `kind`, whose ids are global.
    pub(super) fn describe(&mut self, label: &'static str, kind: u32, operands: &[Operand]) -> Result<Term> {
        let mut args = Vec::new();
        for id in operands.ids() {
            args.extend(self.value(id)?.iter().map(|leaf| leaf.term));
        }
        Ok(self.graph.apply(label, &literals(kind, operands), Sort::Opaque, &args))
    }

    pub(super) fn describe_decorations<'d>(
        &mut self,
        decorations: impl Iterator<Item = Decorated<'d>>,
        tells_members: bool,
    ) -> Result<Term> {
        let mut terms = Vec::new();
        for found in decorations.filter(|found| !is_reflection(found.kind)) {
            let term = self.describe("decoration", found.kind.word(), found.operands)?;
            terms.push(match found.member.filter(|_| tells_members) {
                Some(member) => self.graph.apply("of member", &[member], Sort::Opaque, &[term]),
                None => term,
            });
        }
        terms.sort_unstable();
        terms.dedup();
        Ok(self.graph.apply("decorations", &[], Sort::Opaque, &terms))
    }

    pub(super) fn layout(&mut self, ty: Id) -> Result<Rc<Layout>> {
        if let Some(known) = self.layouts.get(&ty) {
            return Ok(Rc::clone(known));
        }
        let layout = Rc::new(self.nested(|this| this.lay_out(ty))?);
        self.spend(layout.sorts.len() / 8)?;
        self.layouts.insert(ty, Rc::clone(&layout));
        Ok(layout)
    }

    fn lay_out(&mut self, ty: Id) -> Result<Layout> {
        let leaf = |sort| Layout { sorts: vec![sort], form: Form::Leaf };
        Ok(match self.module.decode_type(ty) {
            Type::Void => Layout { sorts: Vec::new(), form: Form::Leaf },
            Type::Bool => leaf(Sort::Bool),
            Type::Int { width: width @ 1..=64, .. } | Type::Float { width: width @ 1..=64, .. } => {
                leaf(Sort::Bits(width))
            }
            Type::Struct { members } => {
                let (mut sorts, mut starts) = (Vec::new(), Vec::new());
                for member in members.ids() {
                    starts.push((member, sorts.len()));
                    sorts.extend(&self.layout(member)?.sorts);
                    if sorts.len() > MAX_LEAVES {
                        return Err(Cause::Unsupported("a struct this large"));
                    }
                }
                Layout { sorts, form: Form::Members(starts) }
            }
            _ if let Some(element) = self.module.part_type(ty, 0) => {
                let inner = self.layout(element)?;
                let count = self.length(ty)?.and_then(|len| self.graph.bits(len)).map(|count| count as usize);
                match count.filter(|count| (1..=MAX_ARRAY_LEAVES / inner.sorts.len().max(1)).contains(count)) {
                    Some(count) => Layout { sorts: inner.sorts.repeat(count), form: Form::Elements { element, count } },
                    None => Layout { sorts: vec![Sort::Opaque; inner.sorts.len()], form: Form::Packed { element } },
                }
            }
            _ => leaf(Sort::Opaque),
        })
    }

    /// How many elements a type has, if it says so.
    pub(super) fn length(&mut self, ty: Id) -> Result<Option<Term>> {
        Ok(match self.module.decode_type(ty) {
            Type::Vector { len, .. } | Type::Matrix { len, .. } => {
                Some(self.graph.constant(Sort::Bits(32), len.into()))
            }
            Type::Array { len, .. } => Some(self.index(len)?.term),
            _ => None,
        })
    }

    /// An integer as an index. A constant has 32 bits if it fits them, whatever its type.
    pub(super) fn index(&mut self, id: Id) -> Result<Leaf> {
        let leaf = self.leaf(id)?;
        let sort @ Sort::Bits(width) = self.graph.sort(leaf.term) else { return Err(ILL_TYPED) };
        let is_small = self.graph.bits(leaf.term).is_some_and(|bits| bits < sort.sign_bit().min(1 << 31));
        if width < 32 || is_small {
            return Ok(Leaf { term: self.graph.resize(Op::SConvert, leaf.term, Sort::Bits(32)), ..leaf });
        }
        Ok(leaf)
    }
}

pub fn is_held_as_value(class: StorageClass) -> bool {
    matches!(class, StorageClass::Function | StorageClass::Private | StorageClass::Output)
}

/// `kind`, and each literal with its position.
pub fn literals(kind: u32, operands: &[Operand]) -> Vec<u32> {
    let words = (0..).zip(operands).filter_map(|(at, operand)| Some([at, operand.word()?]));
    [kind].into_iter().chain(words.flatten()).collect()
}
