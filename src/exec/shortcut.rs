//! The commonest instructions, decoded once. A shortcut leaves out only the questions that it has answered in advance.

use crate::base::Id;
use crate::eval::{Operation, Scalar};
use crate::ir::Module;
use crate::ir::views::{Load, Store};
use crate::spec::{Op, OpClass, StorageClass};

#[derive(Clone, Copy)]
pub enum Shortcut {
    /// Of a scalar that only its invocation sees, with no memory operands.
    Load { pointer: Id },
    /// Likewise.
    Store { pointer: Id, value: Id },
    /// A lanewise operation on two scalars.
    Binary { operands: [(Scalar, Id); 2], result: Scalar },
}

impl Shortcut {
    pub fn of(module: &Module, id: Id) -> Option<Self> {
        let scalar = |id| module.shape(module.result_type(id)?).filter(|it| it.lane_count() == 1).map(|it| it.scalar);
        let is_own = |pointer, value| {
            matches!(module.storage_class(pointer), Some(StorageClass::Function | StorageClass::Private))
                && scalar(value).is_some()
                && module.pointee(pointer) == module.result_type(value)
        };
        match (module.op(id), module.operands(id).len()) {
            (Op::Load, 1) => {
                let Load { pointer } = module.view(id)?;
                is_own(pointer, id).then_some(Self::Load { pointer })
            }
            (Op::Store, 2) => {
                let Store { pointer, value } = module.view(id)?;
                is_own(pointer, value).then_some(Self::Store { pointer, value })
            }
            (op, 2) if matches!(op.class(), OpClass::Arithmetic | OpClass::Bit | OpClass::RelationalAndLogical) => {
                let [a, b] = module.args(id).filter(|_| Operation::Core(op).is_lanewise())?;
                Some(Self::Binary { operands: [(scalar(a)?, a), (scalar(b)?, b)], result: scalar(id)? })
            }
            _ => None,
        }
    }
}
