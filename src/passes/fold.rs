//! Computing an instruction at compile time, where every implementation may give that result.

use smallvec::SmallVec;

use crate::base::Id;
use crate::eval::{self, Operation, Value};
use crate::ir::Module;
use crate::ir::views::ExtInst;
use crate::listing::Operands;
use crate::meaning::{FloatEnv, Legality};
use crate::spec::{Op, OpClass};

/// The operation that `id` applies and its operands, if it is one that can be computed.
#[inline]
pub fn operation(module: &Module, id: Id) -> Option<(Operation, impl Iterator<Item = Id> + Clone)> {
    let op = module.op(id);
    let (operation, args) = match op.class() {
        OpClass::Arithmetic | OpClass::Bit | OpClass::RelationalAndLogical | OpClass::Conversion => {
            (Operation::Core(op), module.operands(id))
        }
        _ if op == Op::Transpose => (Operation::Core(op), module.operands(id)),
        _ => (Operation::Glsl(module.glsl_op(id)?), module.rest::<ExtInst>(id)),
    };
    Some((operation, args.ids()))
}

/// Folds in one floating-point environment.
#[derive(Clone, Copy)]
pub struct Folder<'a> {
    pub legality: &'a Legality,
    pub floats: FloatEnv,
}

impl Folder<'_> {
    /// The constant that `id` computes from constant operands.
    #[inline]
    pub fn constant(self, module: &mut Module, id: Id) -> Option<Id> {
        let set = usize::from(module.op(id).is_ext_inst());
        if !(module.operands(id)[set..].ids().all(|arg| module.is_plain_constant(arg))
            && operation(module, id).is_some())
        {
            return None;
        }
        let value = self.evaluate(module, id, |arg| module.constant_value(arg))?;
        Some(module.constant(module.type_of(id), &value))
    }

    /// The bits of the scalar `id`, given those of the scalars that `bits_of` knows.
    pub fn scalar(self, module: &Module, id: Id, bits_of: impl Fn(Id) -> Option<u64>) -> Option<u64> {
        if !operation(module, id)?.1.all(|arg| bits_of(arg).is_some() || module.is_plain_constant(arg)) {
            return None;
        }
        let value_of = |arg| match bits_of(arg) {
            Some(bits) => Some(Value::new(module.shape(module.result_type(arg)?)?, [bits])),
            None => module.constant_value(arg),
        };
        self.evaluate(module, id, value_of).filter(|value| value.lanes.len() == 1).map(|value| value.lanes[0])
    }

    /// The result of `id`, given the operands that `value_of` knows.
    fn evaluate(self, module: &Module, id: Id, value_of: impl Fn(Id) -> Option<Value>) -> Option<Value> {
        let (operation, args) = operation(module, id)?;
        let mut values = SmallVec::<[Value; 3]>::new();
        for arg in args {
            values.push(value_of(arg)?);
        }
        if !module.is_transparent(id) {
            return None;
        }
        self.compute(module, operation, module.result_type(id)?, &values)
    }

    pub fn compute(self, module: &Module, operation: Operation, ty: Id, args: &[Value]) -> Option<Value> {
        let shape = module.shape(ty).filter(|_| self.legality.allows_computing(module, ty))?;
        let result = eval::evaluate(operation, shape, args).ok()?;
        self.floats.gives(operation, args, &result).then_some(result)
    }
}
