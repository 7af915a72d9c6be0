//! How large a workgroup can be.

use rustc_hash::FxHashMap;

use crate::base::Id;
use crate::ir::Module;
use crate::ir::views::Mode;
use crate::listing::{Operand, Operands};
use crate::spec::{BuiltIn, Capability, Decoration, ExecutionMode, Op, Section};

/// In each dimension, the most invocations that a workgroup of any entry point has, where specialization cannot
/// change that.
pub fn largest_workgroup(module: &Module) -> [Option<u32>; 3] {
    const UNKNOWN: [Option<u32>; 3] = [None; 3];
    let sizes = |operands: &[Operand]| {
        let size = |operand: &Operand| operand.word().or_else(|| module.index_value(operand.id()?));
        std::array::from_fn(|axis| operands.get(axis).and_then(size).filter(|&size| size > 0))
    };
    let larger = |a: [Option<u32>; 3], b: [Option<u32>; 3]| std::array::from_fn(|axis| Some(a[axis]?.max(b[axis]?)));
    if module.has_capability(Capability::Linkage) {
        return UNKNOWN;
    }
    let is_override = |&id: &Id| {
        module.op(id).is_constant()
            && module.decoration_word(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize.word())
    };
    let overrides = module.globals().iter().copied().filter(is_override).map(|id| match module.op(id) {
        Op::ConstantComposite | Op::SpecConstantComposite if module.operands(id).ids().count() == 3 => {
            sizes(module.operands(id))
        }
        _ => UNKNOWN,
    });
    overrides.reduce(larger).unwrap_or_else(|| {
        let mut stated: FxHashMap<Id, _> = FxHashMap::default();
        for &id in module.section(Section::ExecutionModes) {
            if let Some(Mode { function, mode: ExecutionMode::LocalSize | ExecutionMode::LocalSizeId }) =
                module.view(id)
            {
                let size = sizes(module.rest::<Mode>(id));
                stated.entry(function).and_modify(|other| *other = larger(*other, size)).or_insert(size);
            }
        }
        let of_entries = module.entry_functions().map(|function| stated.get(&function).copied().unwrap_or(UNKNOWN));
        of_entries.reduce(larger).unwrap_or(UNKNOWN)
    })
}
