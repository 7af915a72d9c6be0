//! Lets one constant do the work of two that differ only in signedness.
//!
//! A compiler writes `%int_1` to select a member or to count, and `%uint_1` to compute with.

use rustc_hash::FxHashMap;

use crate::base::{Id, Scratch};
use crate::ir::{Module, Type};
use crate::meaning::ignores_signedness_at;
use crate::spec::{Op, Section};

/// What a constant's uses ask of its type. Debug information asks nothing, and keeps the constants that it has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    AnySignedness,
    OwnSignedness,
}

pub fn merge_signs(module: &mut Module) -> bool {
    let needs = find_needs(module);
    let (mut firsts, mut twins) = (FxHashMap::default(), Scratch::default());
    let mut changed = false;
    for &id in module.globals().iter().filter(|&&id| needs.contains(id) && !module.is_decorated(id)) {
        let (Type::Int { width, signed }, Some(bits)) = (module.value_type(id), module.scalar_bits(id)) else {
            continue;
        };
        let first = *firsts.entry((width, bits)).or_insert(id);
        if module.type_of(first) == module.type_of(id) {
            continue;
        }
        let [signed, unsigned] = if signed { [id, first] } else { [first, id] };
        let can_go = |[spare, _]: &[Id; 2]| needs.get(*spare) == Some(Need::AnySignedness);
        if let Some([spare, twin]) = [[signed, unsigned], [unsigned, signed]].into_iter().find(can_go) {
            twins.insert(spare, twin);
            changed = true;
        }
    }
    changed
        && module.edit_functions(|module, function| {
            for id in function.body() {
                if !module.is_debug(id) {
                    module.map_args(id, |arg| twins.get(arg).unwrap_or(arg));
                }
            }
            true
        })
}

/// Of each scalar constant that is used.
fn find_needs(module: &Module) -> Scratch<Need> {
    let mut needs = Scratch::default();
    module.for_each_inst(|id| {
        let op = module.op(id);
        if module.is_debug(id) || op.section() == Section::Names {
            return;
        }
        for (position, operand) in module.operands(id).iter().enumerate() {
            if let Some(constant) = operand.id().filter(|&arg| module.op(arg) == Op::Constant) {
                let need = if ignores_signedness_at(op, position) { Need::AnySignedness } else { Need::OwnSignedness };
                needs.insert(constant, needs.get(constant).map_or(need, |known: Need| known.max(need)));
            }
        }
    });
    needs
}
