//! Joining an access chain with the one that it starts from.

use crate::base::{Id, limits};
use crate::edit::Bypassed;
use crate::ir::Module;
use crate::ir::views::{AccessChain, PtrAccessChain};
use crate::listing::Operand;
use crate::spec::Op;

pub fn combine_access_chains(module: &mut Module) -> bool {
    let mut bypassed = Bypassed::default();
    module.edit_functions(|module, function| {
        // A base precedes its uses, so it has been joined with its own base already.
        for id in function.body() {
            if let Some([base]) = module.args(id)
                && let Some((op, operands)) = joined(module, id, base)
                && module.reformulate(id, op, &operands)
            {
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

fn joined(module: &Module, id: Id, base: Id) -> Option<(Op, Vec<Operand>)> {
    let outer = Chain::of(module.op(id))?;
    let inner = Chain::of(module.op(base))?;
    // A step over pointees has its own stride, which need not be that of the array that the base points into.
    let indexes = match module.view(id) {
        Some(PtrAccessChain { element, .. }) if module.scalar_bits(element) != Some(0) => return None,
        Some(_) => module.rest::<PtrAccessChain>(id),
        None => module.rest::<AccessChain>(id),
    };
    let fits = module.operands(base).len() - 1 + indexes.len() <= limits::INDEXES;
    let op = Chain { is_in_bounds: inner.is_in_bounds && outer.is_in_bounds, ..inner }.op();
    (fits && module.is_transparent(base)).then(|| (op, [module.operands(base), indexes].concat()))
}
