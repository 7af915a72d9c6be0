//! Making the types of functions, and the calls of them, follow the parameters that are left.

use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::Draft;
use crate::base::Id;
use crate::listing::{Operand, Operands};
use crate::spec::Op;

impl Draft<'_> {
    pub fn repair_signatures(&mut self) -> Option<()> {
        let (outline, original) = (self.outline, self.outline.listing);
        let declared = original.insts.iter().filter(|inst| inst.op == Op::TypeFunction);
        let mut types: FxHashMap<Vec<Operand>, Id> =
            declared.filter_map(|inst| Some((original.operands(inst).to_vec(), inst.result?))).collect();
        let mut kept_parameters = FxHashMap::default();
        let (mut abandoned, mut in_use) = (Vec::new(), FxHashSet::default());
        for function in &outline.functions {
            let parameters = function.insts.clone().filter(|&at| original.insts[at].op == Op::FunctionParameter);
            let is_kept: Vec<bool> = parameters.map(|at| !self.is_removed(at)).collect();
            let &[control, Operand::Id(old)] = self.operands(function.insts.start) else { return None };
            let signature = shortened(original.operands(outline.definition(old)?), &is_kept);
            let after = outline.position(old)?;
            let new = *types
                .entry(signature.clone())
                .or_insert_with(|| self.declare(after, Op::TypeFunction, None, signature));
            self.set_operands(function.insts.start, vec![control, new.into()]);
            kept_parameters.insert(function.id, is_kept);
            abandoned.extend((new != old).then_some(old));
            in_use.insert(new);
        }
        // A new type beside the old one would outweigh the parameter.
        self.remove(abandoned.into_iter().filter(|ty| !in_use.contains(ty)).filter_map(|ty| outline.position(ty)));
        for (at, call) in original.insts.iter().enumerate().filter(|(_, inst)| inst.op == Op::FunctionCall) {
            let operands = original.operands(call);
            self.set_operands(at, shortened(operands, kept_parameters.get(&operands.ids().next()?)?));
        }
        Some(())
    }
}

/// The first operand, which is a result type or a callee, and those after it whose parameters are kept.
fn shortened(operands: &[Operand], is_kept: &[bool]) -> Vec<Operand> {
    let is_kept = std::iter::once(&true).chain(is_kept);
    operands.iter().zip(is_kept).filter(|(_, is_kept)| **is_kept).map(|(&operand, _)| operand).collect()
}
