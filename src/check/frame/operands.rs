//! Operands that many opcodes have, found by their kind in the grammar.

use super::subject::Subject;
use crate::base::Id;
use crate::spec::{EnumKind, MemoryAccess, Op, OpClass, OperandKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    /// Which invocations take part.
    Execution,
    /// Among which invocations memory is ordered.
    Memory,
    /// Which invocations share something else, such as a clock or a matrix.
    Other,
}

/// One set of memory operands.
#[derive(Clone, Copy, Default)]
pub struct MemoryOperands {
    pub mask: MemoryAccess,
    pub alignment: Option<u32>,
    /// The scopes of `MakePointerAvailable` and of `MakePointerVisible`.
    pub scopes: [Option<Id>; 2],
}

impl Op {
    pub(in crate::check) fn takes(self, kind: OperandKind) -> bool {
        self.operand_kinds().any(|found| found == kind)
    }
}

impl Subject<'_> {
    fn ids_of_kind(&self, wanted: OperandKind) -> impl Iterator<Item = Id> {
        let operands = self.op.operand_kinds().zip(self.operands);
        operands.filter(move |&(kind, _)| kind == wanted).filter_map(|(_, operand)| operand.id())
    }

    /// Its scopes, without those among its memory and image operands.
    pub fn scopes(&self) -> impl Iterator<Item = (Id, ScopeKind)> {
        let count = self.ids_of_kind(OperandKind::IdScope).count();
        let orders_memory = self.op.takes(OperandKind::IdMemorySemantics);
        let is_other = self.op == Op::ReadClockKHR || self.op.class() == OpClass::TypeDeclaration;
        self.ids_of_kind(OperandKind::IdScope).enumerate().map(move |(index, id)| match index + 1 == count {
            true if orders_memory => (id, ScopeKind::Memory),
            _ if is_other => (id, ScopeKind::Other),
            _ => (id, ScopeKind::Execution),
        })
    }

    pub fn semantics(&self) -> impl Iterator<Item = Id> {
        self.ids_of_kind(OperandKind::IdMemorySemantics)
    }

    /// Its sets of memory operands. Only a copy can have two.
    pub fn memory_operands(&self) -> [Option<MemoryOperands>; 2] {
        let start = self.op.operand_kinds().position(|kind| kind == OperandKind::Enum(EnumKind::MemoryAccess));
        let mut rest = start.and_then(|start| self.operands.get(start..)).unwrap_or_default().iter().copied();
        let mut next = || {
            let mask = MemoryAccess(rest.next()?.word()?);
            let mut parameter = |bit| mask.intersects(bit).then(|| rest.next()).flatten();
            let alignment = parameter(MemoryAccess::ALIGNED).and_then(|operand| operand.word());
            let scopes = [MemoryAccess::MAKE_POINTER_AVAILABLE, MemoryAccess::MAKE_POINTER_VISIBLE]
                .map(|bit| parameter(bit).and_then(|operand| operand.id()));
            parameter(MemoryAccess::ALIAS_SCOPE_INTEL_MASK);
            parameter(MemoryAccess::NO_ALIAS_INTEL_MASK);
            Some(MemoryOperands { mask, alignment, scopes })
        };
        let first = next();
        [first, matches!(self.op, Op::CopyMemory | Op::CopyMemorySized).then(next).flatten()]
    }
}
