//! Reading and writing a part of a promoted variable's value.

use smallvec::SmallVec;

use crate::base::Id;
use crate::ir::views::AccessChain;
use crate::ir::{Module, UnknownStep};
use crate::listing::{Operand, Operands};
use crate::spec::Op;

/// What a pointer into a promoted variable points to.
pub(super) struct Part {
    path: SmallVec<[u32; 4]>,
    /// If the path leads to a vector and goes on by an index that is not known: that vector's type, and the index.
    lane: Option<(Id, Id)>,
}

impl Part {
    pub fn at(module: &Module, mut pointer: Id) -> Self {
        let mut part = Self { path: SmallVec::new(), lane: None };
        while let Some(AccessChain { base }) = module.view(pointer) {
            let mut indexes = module.rest::<AccessChain>(pointer);
            if let Some(UnknownStep { depth, index, composite: Some(vector) }) = module.first_unknown_step(pointer) {
                part.lane = Some((vector, module.resolve(index)));
                indexes = &indexes[..depth];
            }
            part.path.extend(indexes.ids().rev().filter_map(|index| module.index_value(index)));
            pointer = base;
        }
        part.path.reverse();
        part
    }

    pub fn is_whole(&self) -> bool {
        self.path.is_empty() && self.lane.is_none()
    }

    /// The path to the part, if it is known and in an aggregate. A vector is best described whole.
    pub fn described_path(&self, module: &Module, variable_type: Id) -> Option<&[u32]> {
        (self.lane.is_none() && module.lanes(variable_type).is_none()).then_some(&self.path)
    }

    /// Makes `load` the part of `whole`, and puts into `body` what computes it.
    pub fn load(&self, module: &mut Module, load: Id, whole: Id, body: &mut Vec<Id>) {
        if let Some((ty, index)) = self.lane {
            let vector = self.vector(module, load, ty, whole, body);
            module.rewrite(load, Op::VectorExtractDynamic, &[vector.into(), index.into()]);
        } else if !self.path.is_empty() {
            let path = self.path.iter().map(|&index| Operand::Word(index));
            let operands: SmallVec<[Operand; 6]> = [whole.into()].into_iter().chain(path).collect();
            module.rewrite(load, Op::CompositeExtract, &operands);
        } else if module.replace_or_copy(load, whole) {
            return;
        }
        body.push(load);
    }

    /// `whole` with `value` as this part, computed in `body` in place of `store`.
    pub fn store(&self, module: &mut Module, store: Id, mut value: Id, whole: Id, body: &mut Vec<Id>) -> Id {
        let origin = module.origin(store);
        if let Some((ty, index)) = self.lane {
            let operands = [self.vector(module, store, ty, whole, body), value, index].map(Operand::Id);
            value = module.add(Op::VectorInsertDynamic, Some(ty), &operands, origin);
            body.push(value);
        }
        if !self.path.is_empty() {
            value = module.new_part_access(module.type_of(whole), Some(value), whole, &self.path, origin);
            body.push(value);
        }
        value
    }

    fn vector(&self, module: &mut Module, user: Id, ty: Id, whole: Id, body: &mut Vec<Id>) -> Id {
        if self.path.is_empty() {
            return whole;
        }
        let vector = module.new_part_access(ty, None, whole, &self.path, module.origin(user).helper());
        body.push(vector);
        vector
    }
}
