//! Turning specialization constants that depend on nothing specializable into plain constants.

use rustc_hash::FxHashSet;

use crate::base::Id;
use crate::edit::order_globals;
use crate::eval::{self, Operation, Value};
use crate::ir::views::SpecConstantOp;
use crate::ir::{Module, Type};
use crate::listing::{Operand, Operands};
use crate::meaning::{Fate, FloatEnv, FloatEnvs, Role, fate};
use crate::spec::{Decoration, Op, Section};

/// The most parts of a null constant that an insert spells out.
const MOST_PARTS: u32 = 1024;

/// Folds in place, so each constant keeps its name and decorations.
pub fn fold_spec_constants(module: &mut Module) -> bool {
    let is_derived = |op| matches!(op, Op::SpecConstantOp | Op::SpecConstantComposite);
    let derived: Vec<Id> = module.globals().iter().copied().filter(|&id| is_derived(module.op(id))).collect();
    if derived.is_empty() || module.globals().iter().any(|&id| module.op(id).is_continuation()) {
        return false;
    }
    let (lengths, floats, known) = (array_lengths(module), FloatEnvs::new(module).of_module(), module.globals().len());
    let mut changed = false;
    for id in derived {
        if !module.operands(id).ids().all(|arg| module.is_plain_constant(arg) || module.op(arg) == Op::Undef) {
            continue;
        }
        let plain = match module.op(id) {
            Op::SpecConstantComposite => Some((Op::ConstantComposite, id)),
            _ => fold(module, floats, id)
                .filter(|&result| can_stand_for(module, result, id, &lengths))
                .map(|result| (module.op(result), result)),
        };
        if let Some((op, model)) = plain {
            let operands = module.operands(model).to_vec();
            module.rewrite(id, op, &operands);
            changed = true;
        }
    }
    if changed || module.globals().len() > known {
        drop_unused_from(module, known);
        order_globals(module);
    }
    changed
}

/// The constants that give an array its length.
pub(super) fn array_lengths(module: &Module) -> FxHashSet<Id> {
    let length = |&ty: &Id| if let Type::Array { len, .. } = module.decode_type(ty) { Some(len) } else { None };
    module.globals().iter().filter_map(length).collect()
}

fn can_stand_for(module: &Module, result: Id, id: Id, lengths: &FxHashSet<Id>) -> bool {
    module.op(result).is_constant()
        && module.result_type(result) == module.result_type(id)
        && (!lengths.contains(&id) || module.index_value(result).is_some_and(|len| len > 0))
}

/// Drops the steps of the computation, which were declared after the first `known` globals.
fn drop_unused_from(module: &mut Module, known: usize) {
    let (old, new) = module.globals().split_at(known);
    let mut used: FxHashSet<Id> = old.iter().flat_map(|&id| module.mentions(id)).chain(old.iter().copied()).collect();
    for &id in new.iter().rev() {
        if used.contains(&id) {
            used.extend(module.mentions(id));
        }
    }
    module.retain(Section::Globals, |_, id| used.contains(&id));
}

/// The constant that an `OpSpecConstantOp` computes.
fn fold(module: &mut Module, floats: FloatEnv, id: Id) -> Option<Id> {
    let (SpecConstantOp { op }, ty) = (module.view(id)?, module.type_of(id));
    let args: Vec<Id> = module.operands(id).ids().collect();
    let path: Vec<u32> = module.rest::<SpecConstantOp>(id).words().collect();
    match (op, &args[..]) {
        (Op::CompositeExtract, &[whole]) => path.iter().try_fold(whole, |whole, &index| part(module, whole, index)),
        (Op::CompositeInsert, &[object, whole]) => insert(module, object, whole, &path),
        (Op::VectorShuffle, &[a, b]) => {
            let lanes = [parts(module, a)?, parts(module, b)?].concat();
            let picked: Option<Vec<_>> = path.iter().map(|&lane| lanes.get(lane as usize).copied()).collect();
            Some(module.intern(Op::ConstantComposite, Some(ty), &picked?))
        }
        (Op::Select, &[condition, a, b]) if let Some(holds) = module.bool_value(condition) => {
            Some(if holds { a } else { b })
        }
        _ => {
            let values: Vec<Value> = args.iter().map(|&arg| module.constant_value(arg)).collect::<Option<_>>()?;
            let result = eval::evaluate(Operation::Core(op), module.shape(ty)?, &values).ok()?;
            let is_exact = floats.gives(Operation::Core(op), &values, &result)
                && module.decorations(id).all(|found| {
                    found.kind == Decoration::BuiltIn || fate(found.kind, Role::Replaced) != Fate::ForbidsRewrite
                });
            is_exact.then(|| module.constant(ty, &result))
        }
    }
}

fn part(module: &mut Module, whole: Id, index: u32) -> Option<Id> {
    match module.op(whole) {
        Op::ConstantComposite => module.operands(whole).get(index as usize)?.id(),
        Op::ConstantNull => Some(module.null(module.part_type(module.type_of(whole), index)?)),
        _ => None,
    }
}

fn parts(module: &mut Module, whole: Id) -> Option<Vec<Operand>> {
    let count = module.part_count(module.type_of(whole))?;
    if module.op(whole) == Op::ConstantNull && count > MOST_PARTS {
        return None;
    }
    (0..count).map(|index| part(module, whole, index).map(Operand::Id)).collect()
}

fn insert(module: &mut Module, object: Id, mut whole: Id, path: &[u32]) -> Option<Id> {
    let mut levels = Vec::new();
    for &index in path {
        let (ty, parts) = (module.type_of(whole), parts(module, whole)?);
        whole = parts.get(index as usize)?.id()?;
        levels.push((ty, parts, index as usize));
    }
    Some(levels.into_iter().rev().fold(object, |inner, (ty, mut parts, index)| {
        parts[index] = inner.into();
        module.intern(Op::ConstantComposite, Some(ty), &parts)
    }))
}
