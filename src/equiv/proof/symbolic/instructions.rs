//! The instructions of a block's body.

use super::evaluator::{Cell, Evaluator, Form, ILL_TYPED, Inst, Result, single};
use crate::base::Id;
use crate::equiv::proof::gap::Cause;
use crate::equiv::proof::terms::{Leaf, Operator, Sort, Value};
use crate::listing::Operands;
use crate::meaning::Flags;
use crate::spec::{Decoration, Effects, Op};

impl Evaluator<'_> {
    pub(super) fn execute(&mut self, id: Id) -> Result<()> {
        let module = self.module;
        if module.is_debug(id) || module.op(id) == Op::Nop {
            return Ok(());
        }
        self.inst = id;
        self.spend(2)?;
        let value = self.operation(Inst { id, op: module.op(id), operands: module.operands(id) })?;
        self.inst = id;
        if module.result_type(id).is_some() && self.is_reached() { self.define(id, value) } else { Ok(()) }
    }

    /// Whether no decoration changes what `id` computes.
    pub(super) fn is_plain(&self, id: Id) -> bool {
        !self.module.flags(id).intersects(Flags::SEMANTIC | Flags::FAST_MATH)
    }

    pub(super) fn operation(&mut self, inst: Inst) -> Result<Value> {
        let effects = match self.module.op(inst.id) {
            Op::SpecConstantOp => inst.op.effects(),
            Op::Load | Op::Store if self.is_plain_through_parameter(inst) => inst.op.effects(),
            _ => self.subject.meaning.effects(self.module, inst.id),
        };
        match inst.op {
            Op::Variable => self.declare(inst.id),
            Op::FunctionCall if self.is_plain(inst.id) => self.function_call(inst),
            Op::FunctionCall | Op::UntypedVariableKHR => Err(Cause::Unsupported("this instruction")),
            _ if effects.contains(Effects::WRITES_WORLD) || !self.is_plain(inst.id) => {
                self.uninterpreted(inst, effects)
            }
            _ => match self.interpreted(inst)? {
                Some(value) => Ok(value),
                None => self.uninterpreted(inst, effects),
            },
        }
    }

    fn function_call(&mut self, inst: Inst) -> Result<Value> {
        let (callee, args) = (inst.arg(0)?, inst.operands.ids().skip(1));
        let params = self.subject.outlines.get(&callee).map_or(&[][..], |outline| &outline.function.params);
        for (&param, arg) in params.iter().zip(args.clone()) {
            if self.module.storage_class(arg).is_some() && self.is_plain_memory(arg) {
                self.plain_parameters.insert(param);
            }
        }
        let values = args.map(|arg| self.value(arg)).collect::<Result<_>>()?;
        let result = self.call(callee, values);
        params.iter().for_each(|param| _ = self.plain_parameters.remove(param));
        result
    }

    fn is_plain_memory(&self, pointer: Id) -> bool {
        !self.subject.meaning.accesses.is_ordered_memory(self.module, pointer) || self.is_from_plain_parameter(pointer)
    }

    fn is_from_plain_parameter(&self, pointer: Id) -> bool {
        self.plain_parameters.contains(&self.module.base_of(pointer))
            && self.module.chain_of(pointer).all(|link| !self.module.is_decorated(link))
    }

    /// A function by itself does not know whether a parameter points to coherent memory, but each call of it does.
    fn is_plain_through_parameter(&self, inst: Inst) -> bool {
        !self.plain_parameters.is_empty()
            && inst.operands.words().next().is_none()
            && !self.module.is_decorated(inst.id)
            && inst.arg(0).is_ok_and(|pointer| self.is_from_plain_parameter(pointer))
    }

    fn interpreted(&mut self, inst: Inst) -> Result<Option<Value>> {
        let ty = self.type_of(inst.id);
        let is_typed = |at| inst.arg(at).is_ok_and(|pointer| self.module.pointee(pointer).is_some());
        Ok(Some(match inst.op {
            Op::Undef => self.undefined(ty?)?,
            Op::CopyObject | Op::CopyLogical => self.value(inst.arg(0)?)?,
            Op::Select if self.has_plain_lanes(inst.arg(0)?)? => self.select(inst)?,
            Op::Select => return Ok(None),
            Op::CompositeConstruct => self.construct(ty?, inst.operands)?,
            Op::CompositeConstructReplicateEXT => self.replicate(ty?, inst.operands)?,
            Op::CompositeExtract => {
                let (whole, path) = (self.value(inst.arg(0)?)?, self.literal_path(inst.operands));
                self.extract(&whole, self.type_of(inst.arg(0)?)?, &path)?
            }
            Op::CompositeInsert => {
                let (object, whole) = (self.value(inst.arg(0)?)?, self.value(inst.arg(1)?)?);
                let path = self.literal_path(inst.operands);
                self.insert(&whole, ty?, &path, object)?
            }
            Op::VectorShuffle
                if [inst.id, inst.arg(0)?, inst.arg(1)?].iter().all(|&id| self.has_plain_lanes(id) == Ok(true)) =>
            {
                self.shuffle(inst)?
            }
            Op::VectorExtractDynamic | Op::VectorInsertDynamic => self.access_lane(inst)?,

            Op::AccessChain | Op::InBoundsAccessChain => self.access_chain(inst)?,
            Op::ArrayLength => self.array_length(inst)?,
            Op::Load if is_typed(0) => self.load(inst.arg(0)?, inst.operands)?,
            Op::Store if is_typed(0) => {
                let value = self.value(inst.arg(1)?)?;
                self.store(inst.arg(0)?, value, inst.operands).map(|()| Value::default())?
            }
            Op::CopyMemory if is_typed(0) && is_typed(1) && inst.operands.len() == 2 => {
                let value = self.load(inst.arg(1)?, &[])?;
                self.store(inst.arg(0)?, value, &[]).map(|()| Value::default())?
            }

            Op::SampledImage => {
                let parts = [self.leaf(inst.arg(0)?)?, self.leaf(inst.arg(1)?)?];
                let term = self.graph.apply("sampled image", &[], Sort::Opaque, &parts.map(|leaf| leaf.term));
                single(Leaf { term, taint: self.graph.taint_of(&parts) })
            }
            Op::Image => {
                let sampled = self.leaf(inst.arg(0)?)?;
                // The type of its user says that it is an image.
                single(Leaf { term: self.image_and_sampler(sampled.term).map_or(sampled.term, |it| it[0]), ..sampled })
            }
            _ => return self.arithmetic(inst),
        }))
    }

    /// Whether each lane of `value` is a leaf.
    fn has_plain_lanes(&mut self, value: Id) -> Result<bool> {
        Ok(!matches!(self.layout(self.type_of(value)?)?.form, Form::Packed { .. }))
    }

    /// Gives a local variable its first value, and answers with its address.
    pub(super) fn declare(&mut self, variable: Id) -> Result<Value> {
        let address = self.graph.make(Operator::Local(variable), Sort::Opaque, &[]);
        self.cells.remove(&Cell::Variable(variable));
        if let Some(initializer) = self.module.initializer(variable) {
            let value = self.value(initializer)?;
            self.store_local(variable, address, value)?;
        }
        Ok(single(Leaf::clean(address)))
    }

    pub(super) fn define(&mut self, id: Id, value: Value) -> Result<()> {
        let layout = self.layout(self.type_of(id)?)?;
        if !value.iter().map(|leaf| self.graph.sort(leaf.term)).eq(layout.sorts.iter().copied()) {
            return Err(ILL_TYPED);
        }
        self.graph.spend(value.len() / 8);
        let value = self.qualify(id, value)?;
        if self.subject.escaping.contains(&id) {
            self.cells.insert(Cell::Escaping(id), value);
        } else {
            self.values.insert(id, value);
        }
        Ok(())
    }

    /// Applies the decorations that mean the same on any value.
    pub(super) fn qualify(&mut self, id: Id, value: Value) -> Result<Value> {
        let flags = self.module.flags(id);
        if flags.contains(Flags::UNIFORM) {
            let promises = self.module.decorations(id).filter(|found| found.kind == Decoration::UniformId);
            let mut promised = vec![self.describe_decorations(promises, false)?];
            promised.extend(value.iter().map(|leaf| leaf.term));
            let promise = self.graph.apply("uniform", &[], Sort::Opaque, &promised);
            self.require_uniform(promise);
        }
        Ok(if flags.contains(Flags::LOW_PRECISION) { self.cut(&value) } else { value })
    }
}
