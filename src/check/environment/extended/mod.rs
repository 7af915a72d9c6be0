//! The extended instruction sets.

pub mod amd;
pub mod debug;
pub mod glsl;
pub mod imports;
pub mod opencl;
pub mod reflection;
pub mod source_lines;

use crate::check::frame::*;
use crate::ir::views::ExtInst;
use crate::spec::{ExtSet, Quantity};

/// Whether the module imports `set`.
fn imports(cx: &Context, set: ExtSet) -> bool {
    cx.module
        .section(Section::Imports)
        .iter()
        .any(|&id| cx.module.import(id).is_some_and(|import| import.set == Some(set)))
}

/// An extended instruction.
struct Extended<'a> {
    set: ExtSet,
    /// The `OpExtInstImport`.
    import: Id,
    number: u32,
    /// The instruction with its own operands, those after the number.
    inst: Subject<'a>,
}

impl<'a> Extended<'a> {
    /// `inst`, if we have the grammar of its set.
    #[inline]
    fn of(inst: &Subject<'a>) -> Option<Self> {
        let ExtInst { set: import, number } = inst.module.view(inst.id)?;
        Some(Self { set: inst.module.import(import)?.set?, import, number, inst: inst.skip(2) })
    }

    #[inline]
    fn of_set(inst: &Subject<'a>, set: ExtSet) -> Option<Self> {
        Self::of(inst).filter(|found| found.set == set)
    }

    /// The set must have the instruction, and the instruction the operands that it cannot do without.
    fn check_count(&self) -> Verdict {
        let Some(entry) = self.set.info().by_number(self.number) else {
            fail!("its set has no instruction {}", self.number);
        };
        let (count, wanted) = (self.inst.operands.len(), entry.operands());
        let least = wanted.iter().filter(|operand| operand.quantity == Quantity::One).count();
        require!(count == least || count > least && least < wanted.len(), "it takes {least} operands");
        Ok(())
    }

    fn want_void(&self) -> Verdict {
        require!(self.inst.op_of(self.inst.result()?) == Op::TypeVoid, "the result type must be void");
        Ok(())
    }

    /// The number that ends the name of its set.
    fn version(&self) -> Option<u32> {
        imports::version_of(&self.inst, self.import)
    }
}

/// Whether `id` is an `OpConstant` of a 32-bit unsigned type. It may be one that the walk has not met.
fn is_uint32_constant(cx: &Context, id: Id) -> bool {
    cx.op_of(id) == Op::Constant && cx.module.value_type(id) == Type::Int { width: 32, signed: false }
}
