//! Joining an access chain with the one that it starts from.

use crate::base::{Id, limits};
use crate::edit::{Bypassed, Cursor, rewrite_bodies};
use crate::ir::Module;
use crate::ir::views::{AccessChain, PtrAccessChain, View};
use crate::listing::{Operand, Operands};
use crate::meaning::layout::array_stride;
use crate::spec::Op;

pub fn combine_access_chains(module: &mut Module) -> bool {
    let mut bypassed = Bypassed::default();
    module.edit_functions(|module, function| {
        // A base precedes its uses, so it has been joined with its own base already.
        rewrite_bodies(module, function, |module, id, before| {
            let mut sum = Vec::new();
            if let Some([base]) = module.args(id)
                && let Some((op, operands)) = joined(&mut Cursor::before(module, id, &mut sum), id, base)
                && module.reformulate(id, op, &operands)
            {
                module.pass_restrictions(base, id);
                bypassed.add(base);
                before.append(&mut sum);
            }
        });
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

fn joined(at: &mut Cursor, id: Id, base: Id) -> Option<(Op, Vec<Operand>)> {
    let (outer, inner) = (Chain::of(at.module.op(id))?, Chain::of(at.module.op(base))?);
    let indexes = at.module.operands(id)[AccessChain::LEN + usize::from(outer.has_element)..].to_vec();
    let mut operands = at.module.operands(base).to_vec();
    if operands.len() - 1 + indexes.len() > limits::INDEXES || !at.module.is_transparent(base) {
        return None;
    }
    if let Some(PtrAccessChain { element, .. }) = at.module.view(id)
        && at.module.scalar_bits(element) != Some(0)
    {
        let step = Step::last_of(at.module, base, inner)?;
        *operands.last_mut()? = step.extended(at, element)?.into();
    }
    let op = Chain { is_in_bounds: inner.is_in_bounds && outer.is_in_bounds, ..inner }.op();
    Some((op, [operands, indexes].concat()))
}

/// The last index of a chain, where that has the stride by which the chain's result steps.
struct Step {
    index: Id,
    /// The array that it indexes, unless it is a step over pointees itself.
    array: Option<Id>,
}

impl Step {
    fn last_of(module: &Module, chain: Id, kind: Chain) -> Option<Self> {
        let ids: Vec<Id> = module.operands(chain).ids().collect();
        let &[base, ref before @ .., index] = &ids[..] else { return None };
        let array = match before.get(usize::from(kind.has_element)..) {
            None => None,
            Some(path) => {
                let step = |ty, &index| module.part_type(ty, module.index_value(index).unwrap_or_default());
                let ty = path.iter().try_fold(module.pointee(base)?, step)?;
                Some(matches!(module.op(ty), Op::TypeArray | Op::TypeRuntimeArray).then_some(ty)?)
            }
        };
        let stride = array_stride(module, array.unwrap_or(module.type_of(base)));
        (stride == array_stride(module, module.type_of(chain))).then_some(Self { index, array })
    }

    /// The index that goes `element` further. A pointer may step out of its array, and an index may not. Each is extended
    /// to the width of an address, so their sum may not wrap before that.
    fn extended(&self, at: &mut Cursor, element: Id) -> Option<Id> {
        let (ty, width) = (at.module.type_of(self.index), at.module.int_width(self.index)?);
        let signed = |id| at.module.constant_value(id).map(|value| i128::from(value.lane(0).signed()));
        let half = 1_i128 << (width - 1);
        match (signed(self.index), signed(element), self.array) {
            (Some(index), Some(element), array) => {
                let range = match array {
                    None => -half..half,
                    Some(array) if at.module.op(array) == Op::TypeRuntimeArray => 0..half,
                    Some(array) => 0..half.min(at.module.part_count(array)?.into()),
                };
                let sum = Some(index + element).filter(|sum| range.contains(sum))?;
                Some(at.module.scalar_constant(ty, sum.rem_euclid(2 * half) as u64))
            }
            (Some(0), _, None) => Some(element),
            (.., None) if width == 64 && at.module.int_width(element) == Some(width) => {
                let sum = at.add(Op::IAdd, ty, &[self.index, element]);
                [self.index, element].into_iter().for_each(|from| at.module.pass_restrictions(from, sum));
                Some(sum)
            }
            _ => None,
        }
    }
}
