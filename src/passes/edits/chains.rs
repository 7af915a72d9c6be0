//! Joining an access chain with the one that it starts from.

use super::pointers::Bypassed;
use crate::base::{Id, limits};
use crate::ir::Module;
use crate::listing::Operand;
use crate::spec::Op;

pub fn combine_access_chains(module: &mut Module) -> bool {
    let mut bypassed = Bypassed::default();
    module.edit_functions(|module, function| {
        // A base precedes its uses, so it has been joined with its own base already.
        for id in function.body() {
            if let Some((op, operands)) = joined(module, id) {
                let base = module.arg(id, 0);
                module.rewrite(id, op, &operands);
                module.pass_restrictions(base, id);
                bypassed.add(base);
            }
        }
        bypassed.sweep(module, function)
    })
}

#[derive(Clone, Copy)]
struct Chain {
    is_in_bounds: bool,
    /// Whether the first index steps over whole pointees.
    has_element: bool,
}

impl Chain {
    const OPS: [[Op; 2]; 2] =
        [[Op::AccessChain, Op::InBoundsAccessChain], [Op::PtrAccessChain, Op::InBoundsPtrAccessChain]];

    fn of(op: Op) -> Option<Self> {
        let [plain, stepping] = Self::OPS;
        let (has_element, is_in_bounds) = (stepping.contains(&op), op == plain[1] || op == stepping[1]);
        (has_element || plain.contains(&op)).then_some(Self { is_in_bounds, has_element })
    }

    fn op(self) -> Op {
        Self::OPS[usize::from(self.has_element)][usize::from(self.is_in_bounds)]
    }
}

fn joined(module: &Module, id: Id) -> Option<(Op, Vec<Operand>)> {
    let outer = Chain::of(module.op(id))?;
    let base = module.arg(id, 0);
    let inner = Chain::of(module.op(base))?;
    // A step over pointees has its own stride, which need not be that of the array that the base points into.
    if outer.has_element && module.scalar_bits(module.arg(id, 1)) != Some(0) {
        return None;
    }
    let indexes = &module.operands(id)[1 + usize::from(outer.has_element)..];
    let fits = module.operands(base).len() - 1 + indexes.len() <= limits::INDEXES;
    let op = Chain { is_in_bounds: inner.is_in_bounds && outer.is_in_bounds, ..inner }.op();
    (fits && !module.has_meaningful_decoration(base)).then(|| (op, [module.operands(base), indexes].concat()))
}
