//! Views of atomics and barriers.

use super::views;
use crate::base::Id;

views! {
    /// An atomic that stores `value`, or combines it with what is there.
    AtomicUpdate: AtomicStore | AtomicExchange | AtomicIAdd | AtomicISub | AtomicSMin | AtomicUMin | AtomicSMax
        | AtomicUMax | AtomicAnd | AtomicOr | AtomicXor | AtomicFMinEXT | AtomicFMaxEXT | AtomicFAddEXT {
        pointer: Id, scope: Id, semantics: Id, value: Id
    }
    /// `equal` and `unequal` are the semantics of the two outcomes.
    AtomicCompareExchange: AtomicCompareExchange | AtomicCompareExchangeWeak {
        pointer: Id, scope: Id, equal: Id, unequal: Id, value: Id, comparator: Id
    }
    /// `execution` and `memory` are scopes.
    ControlBarrier: ControlBarrier { execution: Id, memory: Id, semantics: Id }
}
