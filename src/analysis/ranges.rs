//! Finds the bounds of a scalar by looking a few steps back through what computes it.

use super::bounds::Bounds;
use crate::base::Id;
use crate::ir::Module;
use crate::ir::views::{AccessChain, ExtInst, Extract, Load, Select};
use crate::listing::Operands;
use crate::meaning::{Flags, Meaning};
use crate::spec::{BuiltIn, Decoration, Glsl, Op, StorageClass};

/// How many instructions one question looks at.
const STEPS: u32 = 16;

pub struct Ranges<'a, F> {
    module: &'a Module,
    meaning: &'a Meaning,
    /// What the place of the question says of a value.
    assumed: F,
    steps_left: u32,
    /// Behind a phi, a value may be that of an earlier trip than the one that is assumed of.
    is_behind_phi: bool,
}

impl<'a, F: Fn(Id) -> Option<Bounds>> Ranges<'a, F> {
    pub fn new(module: &'a Module, meaning: &'a Meaning, assumed: F) -> Self {
        Self { module, meaning, assumed, steps_left: STEPS, is_behind_phi: false }
    }

    /// `None` unless `value` is a scalar integer or boolean.
    pub fn of(&mut self, value: Id) -> Option<Bounds> {
        let value = self.module.resolve(value);
        let mask = self.mask(value)?;
        if let Some(bits) = self.module.scalar_bits(value) {
            return Some(Bounds::exactly(bits));
        }
        let assumed = if self.is_behind_phi { None } else { (self.assumed)(value) };
        if assumed.is_some_and(|bounds| bounds.single().is_some()) {
            return assumed;
        }
        let derived = self.derive(value, mask).unwrap_or(Bounds::between(0, mask));
        Some(assumed.map_or(derived, |assumed| assumed.both(derived)))
    }

    #[inline]
    fn mask(&self, value: Id) -> Option<u64> {
        let is_bool = || self.module.result_type(value).is_some_and(|ty| self.module.op(ty) == Op::TypeBool);
        self.module.int_width(value).map(|width| u64::MAX >> (64 - width)).or_else(|| is_bool().then_some(1))
    }

    fn derive(&mut self, id: Id, mask: u64) -> Option<Bounds> {
        let module = self.module;
        self.steps_left = self.steps_left.checked_sub(1)?;
        if module.flags(id).intersects(Flags::LOW_PRECISION | Flags::SEMANTIC) {
            return None;
        }
        let op = module.op(id);
        match op {
            Op::Phi => self.of_phi(id, mask),
            Op::Load | Op::CompositeExtract => self.of_invocation_id(id),
            Op::CopyObject | Op::Bitcast | Op::UConvert => {
                let operand = module.args(id).and_then(|[operand]| self.of(operand))?;
                Some(if operand.max <= mask { operand } else { operand.and(Bounds::exactly(mask)) })
            }
            Op::LogicalNot => {
                module.args(id).and_then(|[operand]| self.of(operand)?.single()).map(|bit| Bounds::exactly(1 - bit))
            }
            Op::Select => {
                let Select { condition, yes, no } = module.view(id)?;
                match self.of(condition)?.single() {
                    Some(outcome) => self.of(if outcome == 1 { yes } else { no }),
                    None => Some(self.of(yes)?.either(self.of(no)?)),
                }
            }
            Op::BitFieldUExtract => {
                let [base, offset, count] = module.args(id)?;
                let [offset, count] =
                    [offset, count].map(|operand| module.index_value(operand).filter(|&bits| bits < 32));
                Some(self.of(base)?.shift_right(offset?).and(Bounds::exactly((1 << count?) - 1)))
            }
            Op::ExtInst => {
                let pick = match module.glsl_op(id)? {
                    Glsl::UMin => Bounds::least,
                    Glsl::UMax => Bounds::greatest,
                    _ => return None,
                };
                let mut operands = module.rest::<ExtInst>(id).ids();
                Some(pick(self.of(operands.next()?)?, self.of(operands.next()?)?))
            }
            _ => self.of_binary(id, op, mask),
        }
    }

    fn of_binary(&mut self, id: Id, op: Op, mask: u64) -> Option<Bounds> {
        use Op::*;
        let [left, right] = self.module.args(id)?;
        let (module, width) = (self.module, mask.count_ones());
        let mut operands = || Some((self.of(left)?, self.of(right)?));
        let amount = |bounds: Bounds| bounds.single().filter(|&amount| amount < width.into());
        let can_divide = |(_, divisor): &(Bounds, Bounds)| divisor.max > 0;
        // Signed numbers compare as unsigned ones where neither is negative.
        let non_negative = |&(a, b): &(Bounds, Bounds)| {
            module.int_width(left).is_some_and(|width| a.max.max(b.max) >> (width - 1) == 0)
        };
        let (outcome, is_negated) = match op {
            IAdd => return operands().map(|(a, b)| a.add(b, mask)),
            ISub => return operands().map(|(a, b)| a.subtract(b, mask)),
            IMul => return operands().map(|(a, b)| a.multiply(b, mask)),
            UDiv => return operands().filter(can_divide).map(|(a, b)| a.divide(b)),
            UMod => return operands().filter(can_divide).map(|(a, b)| a.remainder(b)),
            BitwiseAnd | LogicalAnd => return operands().map(|(a, b)| a.and(b)),
            BitwiseOr | LogicalOr => return operands().map(|(a, b)| a.or(b)),
            BitwiseXor => return operands().map(|(a, b)| a.xor(b)),
            ShiftLeftLogical => {
                return operands().and_then(|(a, b)| Some(a.multiply(Bounds::exactly(1 << amount(b)?), mask)));
            }
            ShiftRightLogical => return operands().and_then(|(a, b)| Some(a.shift_right(amount(b)? as u32))),
            IEqual | INotEqual => (operands().and_then(|(a, b)| a.is_equal(b)), op == INotEqual),
            ULessThan | UGreaterThanEqual => (operands().and_then(|(a, b)| a.is_less(b)), op == UGreaterThanEqual),
            UGreaterThan | ULessThanEqual => (operands().and_then(|(a, b)| b.is_less(a)), op == ULessThanEqual),
            SLessThan | SGreaterThanEqual => {
                (operands().filter(non_negative).and_then(|(a, b)| a.is_less(b)), op == SGreaterThanEqual)
            }
            SGreaterThan | SLessThanEqual => {
                (operands().filter(non_negative).and_then(|(a, b)| b.is_less(a)), op == SLessThanEqual)
            }
            _ => return None,
        };
        Some(Bounds::exactly((outcome? != is_negated).into()))
    }

    fn of_phi(&mut self, phi: Id, mask: u64) -> Option<Bounds> {
        if self.module.operands(phi).len() > STEPS as usize {
            return None;
        }
        let was_behind_phi = std::mem::replace(&mut self.is_behind_phi, true);
        let bounds = self.of_entries(phi, mask);
        self.is_behind_phi = was_behind_phi;
        bounds
    }

    /// Each entry gives the phi a start, or adds a step to it.
    fn of_entries(&mut self, phi: Id, mask: u64) -> Option<Bounds> {
        let module = self.module;
        let (mut starts, mut steps) = (None, None);
        for value in module.incoming(phi).map(|(value, _)| module.resolve(value)) {
            let is_sum = module.op(value) == Op::IAdd && !module.is_decorated(value);
            let (all, bounds) = match module.args(value) {
                Some([counter, step]) if is_sum && counter == phi => (&mut steps, self.of(step)?),
                _ => (&mut starts, self.of(value)?),
            };
            *all = Some(all.map_or(bounds, |others| bounds.either(others)));
        }
        starts.map(|start| steps.map_or(start, |step| start.stepped(step, mask)))
    }

    /// The position of an invocation in its workgroup.
    fn of_invocation_id(&self, id: Id) -> Option<Bounds> {
        let module = self.module;
        let (load, lane) = match module.view(id) {
            Some(Extract { composite }) => (composite, module.rest::<Extract>(id).words().next()),
            None => (id, None),
        };
        let Load { pointer } = module.view(load)?;
        let (variable, lane) = match module.view(pointer) {
            Some(AccessChain { base }) => (base, module.first_index(pointer)),
            None => (pointer, lane),
        };
        if module.storage_class(variable) != Some(StorageClass::Input) {
            return None;
        }
        let sizes = self.meaning.largest_workgroup;
        let count = match BuiltIn::from_word(module.decoration_word(variable, Decoration::BuiltIn)?)? {
            BuiltIn::LocalInvocationId => u64::from((*sizes.get(lane? as usize)?)?),
            BuiltIn::LocalInvocationIndex => {
                sizes.into_iter().try_fold(1_u64, |count, size| count.checked_mul(size?.into()))?
            }
            _ => return None,
        };
        Some(Bounds::between(0, (count - 1).min(self.mask(id)?)))
    }
}
