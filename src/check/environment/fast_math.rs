//! The execution mode `FPFastMathDefault` and the decoration `FPFastMathMode`.

use rustc_hash::FxHashSet;

use super::decorations::{applies_decorations, each_applied};
use crate::check::frame::*;
use crate::ir::views::Mode;
use crate::spec::{ExecutionMode, FPFastMathMode};

pub const RULES: &[Rule] = &[
    Rule::each("fast-math.default", ops!(ExecutionModeId), default),
    Rule::each("fast-math.mode", applies_decorations, |inst| {
        each_applied(inst, |applied| match applied.kind {
            Decoration::FPFastMathMode => has_prerequisites(FPFastMathMode(applied.word())),
            _ => Ok(()),
        })
    }),
    Rule::entry_point("fast-math.older-controls", older_controls).when(|cx| cx.has(Capability::FloatControls2)),
];

fn has_prerequisites(mode: FPFastMathMode) -> Verdict {
    let has_both = mode.intersects(FPFastMathMode::ALLOW_REASSOC) && mode.intersects(FPFastMathMode::ALLOW_CONTRACT);
    require!(
        has_both || !mode.intersects(FPFastMathMode::ALLOW_TRANSFORM),
        "AllowTransform needs AllowReassoc and AllowContract"
    );
    Ok(())
}

fn default(inst: &Subject) -> Verdict {
    if !matches!(inst.module.view(inst.id), Some(Mode { mode: ExecutionMode::FPFastMathDefault, .. })) {
        return Ok(());
    }
    let (ty, mask) = (inst.id_at(2)?, inst.id_at(3)?);
    require!(inst.op_of(ty) == Op::TypeFloat, "{} is not a scalar float type", inst.name(ty));
    inst.want(mask, want::INT32)?;
    let Some(bits) = inst.module.scalar_bits(mask) else { fail!("{} must be an OpConstant", inst.name(mask)) };
    let mode = FPFastMathMode(bits as u32);
    require!(mode.0 <= LARGEST_MASK, "{bits:#x} is not a fast-math mode");
    require!(!mode.intersects(FPFastMathMode::FAST), "the default cannot have the bit Fast");
    has_prerequisites(mode)
}

/// All bits up to the last that has a meaning.
const LARGEST_MASK: u32 = 2 * FPFastMathMode::ALLOW_TRANSFORM.0 - 1;

/// `FPFastMathDefault` replaces the older ways to say the same.
fn older_controls(cx: &Context, reach: &Reach, report: &mut Report) {
    if !reach.entry.has_mode(ExecutionMode::FPFastMathDefault) {
        return;
    }
    for &(mode, id) in reach.entry.modes.iter() {
        if matches!(mode, ExecutionMode::ContractionOff | ExecutionMode::SignedZeroInfNanPreserve) {
            report.each([id], |_| fail!("an entry point with FPFastMathDefault cannot have the mode {mode:?}"));
        }
    }
    let is_older = |id| {
        let mode = FPFastMathMode(cx.module.decoration_word(id, Decoration::FPFastMathMode).unwrap_or_default());
        mode.intersects(FPFastMathMode::FAST) || cx.module.has_decoration(id, Decoration::NoContraction)
    };
    let mut pending: Vec<Id> = reach.functions.iter().flat_map(|function| function.insts()).collect();
    let mut constants = FxHashSet::default();
    while let Some(id) = pending.pop() {
        let is_computed = |&operand: &Id| cx.op_of(operand).is_spec_constant() && constants.insert(operand);
        pending.extend(cx.module.operands(id).ids().filter(is_computed));
        report.each(is_older(id).then_some(id), |_| {
            let function = cx.name(reach.entry.function);
            fail!("it cannot be NoContraction or Fast, since the entry point {function} has FPFastMathDefault")
        });
    }
}
