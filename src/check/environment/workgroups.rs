//! The size of a workgroup, and the blocks in its memory.

use super::common::{Variable, built_in_of, listed, mode_operands, standalone};
use crate::check::frame::*;
use crate::spec::{BuiltIn, ExecutionMode};

pub const RULES: &[Rule] = &[
    Rule::module("workgroup.empty", |cx, report| each_size(cx, report, is_not_empty)),
    Rule::module("workgroup.quads", |cx, report| each_size(cx, report, makes_quads))
        .vuid(standalone!("DerivativeGroupQuadsKHR-10151"))
        .when(|cx| cx.has(Capability::ComputeDerivativeGroupQuadsKHR)),
    Rule::module("workgroup.fours", |cx, report| each_size(cx, report, makes_fours))
        .vuid(standalone!("DerivativeGroupLinearKHR-10152"))
        .when(|cx| cx.has(Capability::ComputeDerivativeGroupLinearKHR)),
    Rule::entry_point("workgroup.blocks", blocks),
    Rule::entry_point("workgroup.untyped", untyped).when(|cx| cx.is_shader() && cx.has(Capability::UntypedPointersKHR)),
];

/// A size that specialization cannot change.
type Size = [u32; 3];

/// The constants that are the built-in `WorkgroupSize`.
pub fn size_constants(cx: &Context) -> impl Iterator<Item = Id> {
    let decorated = cx.section(Section::Globals).filter(|&id| cx.module.is_decorated(id) && cx.is_constant(id));
    decorated.filter(|&id| built_in_of(cx, id) == Some(BuiltIn::WorkgroupSize))
}

fn fixed_size(cx: &Context, operands: &[Operand]) -> Option<Size> {
    let value = |operand| match operand {
        Operand::Word(word) => Some(word),
        Operand::Id(id) => cx.module.index_value(id),
    };
    let [x, y, z] = <[Operand; 3]>::try_from(operands).ok()?.map(value);
    Some([x?, y?, z?])
}

/// Holds the fixed size of each entry point to `check`, where it is stated. A constant overrides the modes.
fn each_size(cx: &Context, report: &mut Report, check: fn(&EntryPoint, Size) -> Verdict) {
    let constant = size_constants(cx).next();
    for entry in &cx.entry_points {
        let modes = [ExecutionMode::LocalSize, ExecutionMode::LocalSizeId].map(|mode| mode_operands(cx, entry, mode));
        let stated = match constant {
            Some(id) => [(cx.op_of(id) == Op::ConstantComposite).then(|| (id, cx.module.operands(id))), None],
            None => modes,
        };
        for (id, operands) in stated.into_iter().flatten() {
            report.at(id, fixed_size(cx, operands).map_or(Ok(()), |size| check(entry, size)));
        }
    }
}

fn is_not_empty(_: &EntryPoint, size: Size) -> Verdict {
    require!(!size.contains(&0), "a workgroup cannot be empty");
    Ok(())
}

fn makes_quads(entry: &EntryPoint, [x, y, _]: Size) -> Verdict {
    require!(
        !entry.has_mode(ExecutionMode::DerivativeGroupQuadsKHR) || x.is_multiple_of(2) && y.is_multiple_of(2),
        "DerivativeGroupQuadsKHR needs an even width and height, but the workgroup has {x} and {y}"
    );
    Ok(())
}

fn makes_fours(entry: &EntryPoint, size: Size) -> Verdict {
    let count: u128 = size.into_iter().map(u128::from).product();
    require!(
        !entry.has_mode(ExecutionMode::DerivativeGroupLinearKHR) || count.is_multiple_of(4),
        "DerivativeGroupLinearKHR needs a multiple of 4 invocations, but the workgroup has {count}"
    );
    Ok(())
}

/// The blocks of an entry point all start at the same address.
fn blocks(cx: &Context, reach: &Reach, report: &mut Report) {
    let shared = || listed(cx, reach.entry).filter(|variable| variable.class == StorageClass::Workgroup);
    let is_block = |variable: &Variable| variable.data.is_some_and(|ty| cx.is_block(ty));
    let count = shared().filter(is_block).count();
    if count == 0 {
        return;
    }
    let may_mix = cx.has(Capability::UntypedPointersKHR);
    for variable in shared() {
        report.each([variable.id], |_| {
            if !is_block(&variable) {
                require!(may_mix, "either all Workgroup variables of an entry point are blocks, or none");
                return Ok(());
            }
            require!(
                cx.has(Capability::WorkgroupMemoryExplicitLayoutKHR),
                "a Workgroup block needs the capability WorkgroupMemoryExplicitLayoutKHR"
            );
            require!(
                count == 1 || may_mix || cx.module.has_decoration(variable.id, Decoration::Aliased),
                "its entry point has several Workgroup blocks, so it must be Aliased"
            );
            Ok(())
        });
    }
}

fn untyped(cx: &Context, reach: &Reach, report: &mut Report) {
    let shared = listed(cx, reach.entry).filter(|variable| variable.class == StorageClass::Workgroup);
    let loose = shared.filter(|variable| variable.data.is_some_and(|ty| !cx.is_block(ty))).map(|variable| variable.id);
    report.each(loose.filter(|&id| cx.op_of(id) == Op::UntypedVariableKHR), |_| {
        fail!("in a shader an untyped Workgroup variable holds a Block")
    });
}
