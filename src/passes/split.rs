//! Scalar replacement: a local struct or array becomes one variable for each part that is accessed.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Budget, Facts};
use crate::analysis::{Content, Region};
use crate::base::{Id, limits};
use crate::ir::{BlockRef, Function, Module};
use crate::listing::{Operand, Operands};
use crate::spec::{DebugOp, Decoration, Op, StorageClass};

/// Which variables to split.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    /// All with at most this many parts.
    UpTo(u32),
    /// Those of any size whose parts are accessed. One that is only copied whole is better promoted whole.
    Accessed,
}

#[derive(Default)]
struct Candidate {
    len: u32,
    is_refused: bool,
    whole_loads: usize,
    whole_stores: usize,
    /// The variable for each part; none until the candidate is accepted.
    parts: BTreeMap<u32, Option<Id>>,
}

type Candidates = FxHashMap<Id, Candidate>;

pub fn run(module: &mut Module, split: Split, facts: &mut Facts, budget: &mut Budget) -> bool {
    module.edit_functions(|module, function| {
        let mut changed = expand_copies(module, function);
        let mut variables: Vec<Id> = function.variables(module).collect();
        // One level of nesting a round.
        loop {
            let mut candidates = find_candidates(module, function, &variables, split, facts);
            variables.retain(|variable| candidates.get(variable).is_some_and(|found| accept(found, split, budget)));
            if variables.is_empty() {
                return changed;
            }
            let mut accepted: Candidates = variables.iter().filter_map(|id| candidates.remove_entry(id)).collect();
            for variable in &variables {
                accepted.entry(*variable).and_modify(|candidate| make_parts(module, *variable, candidate));
            }
            rewrite(module, function, &accepted);
            variables = variables.iter().flat_map(|id| accepted[id].parts.values().flatten().copied()).collect();
            changed = true;
        }
    })
}

/// An `OpCopyMemory` to or from a local or private variable becomes a load and a store, which the engines understand.
fn expand_copies(module: &mut Module, function: &mut Function) -> bool {
    let is_local_copy = |module: &Module, id| {
        let is_local =
            |pointer| matches!(module.storage_class(pointer), Some(StorageClass::Function | StorageClass::Private));
        let &[Operand::Id(target), Operand::Id(source)] = module.operands(id) else { return false };
        module.op(id) == Op::CopyMemory
            && (is_local(target) || is_local(source))
            && module.pointee(source).is_some_and(|ty| module.pointee(target) == Some(ty))
    };
    if !function.body().any(|id| module.op(id) == Op::CopyMemory && is_local_copy(module, id)) {
        return false;
    }
    for block in function.blocks.values_mut() {
        for id in std::mem::take(&mut block.body) {
            if let Some(ty) = is_local_copy(module, id).then(|| module.pointee(module.arg(id, 1))).flatten() {
                let load = module.new_load(ty, module.arg(id, 1), module.origin(id).helper());
                module.rewrite(id, Op::Store, &[module.arg(id, 0).into(), load.into()]);
                block.body.push(load);
            }
            block.body.push(id);
        }
    }
    true
}

fn find_candidates(
    module: &Module,
    function: &Function,
    variables: &[Id],
    split: Split,
    facts: &mut Facts,
) -> Candidates {
    let part_count = |&variable: &Id| {
        let ty = module.pointee(variable).filter(|&ty| matches!(module.op(ty), Op::TypeStruct | Op::TypeArray))?;
        let len =
            module.part_count(ty).filter(|&len| len > 0 && !matches!(split, Split::UpTo(limit) if len > limit))?;
        let is_known = |value| {
            matches!(module.op(value), Op::ConstantComposite | Op::SpecConstantComposite | Op::ConstantNull | Op::Undef)
        };
        let can_split = module.initializer(variable).is_none_or(is_known)
            && facts.legality.content(module, ty) != Content::Storage
            && !facts.memory.is_volatile_variable(module, variable);
        can_split.then(|| (variable, Candidate { len, ..Candidate::default() }))
    };
    let mut candidates: Candidates = variables.iter().filter_map(part_count).collect();
    if candidates.is_empty() {
        return candidates;
    }
    if !facts.legality.has_logical_pointers {
        // A physical pointer to one element can be moved on to the next.
        facts.memory.enter(module, function);
        candidates.retain(|&variable, _| facts.memory.region(module, variable) == Region::Local(variable));
    }
    for id in function.blocks.values().flat_map(|block| block.insts()) {
        for (position, arg) in module.operands(id).ids().enumerate().filter(|&(_, arg)| module.op(arg) == Op::Variable)
        {
            if let Some(candidate) = candidates.get_mut(&arg) {
                candidate.is_refused |= !note_use(module, id, position, candidate);
            }
        }
    }
    candidates
}

/// Says whether `user`, which has the variable as its operand `position`, can be split.
fn note_use(module: &Module, user: Id, position: usize, candidate: &mut Candidate) -> bool {
    match (module.op(user), position) {
        (Op::Load, 0) => candidate.whole_loads += 1,
        (Op::Store, 0) if module.result_type(module.arg(user, 1)) == module.pointee(module.arg(user, 0)) => {
            candidate.whole_stores += 1;
        }
        (op, 0) if op.is_access_chain() => {
            let index = module.operands(user).ids().nth(1).and_then(|index| module.index_value(index));
            return index
                .filter(|&index| index < candidate.len)
                .map(|index| candidate.parts.insert(index, None))
                .is_some();
        }
        _ => return module.is_debug(user),
    }
    !module.is_ordered_access(user)
}

fn accept(candidate: &Candidate, split: Split, budget: &mut Budget) -> bool {
    let parts = if candidate.whole_loads > 0 { candidate.len as usize } else { candidate.parts.len() };
    let growth = parts * (candidate.whole_loads + 2 * candidate.whole_stores + usize::from(candidate.whole_loads > 0));
    !candidate.is_refused
        && (split != Split::Accessed || !candidate.parts.is_empty())
        && (candidate.whole_loads == 0 || parts + 3 <= limits::INSTRUCTION_WORDS)
        && budget.spend(growth, "splitting a variable")
}

fn make_parts(module: &mut Module, variable: Id, candidate: &mut Candidate) {
    if candidate.whole_loads > 0 {
        candidate.parts.extend((0..candidate.len).map(|index| (index, None)));
    }
    let Some(whole) = module.pointee(variable) else { return };
    let members = module.decorations(whole).filter(|found| found.kind == Decoration::RelaxedPrecision);
    let relaxed_members: FxHashSet<u32> = members.filter_map(|found| found.member).collect();
    for (&index, part) in &mut candidate.parts {
        let Some(ty) = module.part_type(whole, index) else { continue };
        let initializer = module.initializer(variable).and_then(|value| match module.op(value) {
            Op::ConstantNull => Some(module.null(ty)),
            Op::Undef => None,
            _ => Some(module.arg(value, index as usize)).filter(|&part| module.op(part) != Op::Undef),
        });
        let new = module.new_local(ty, initializer);
        module.set_origin(new, module.origin(variable));
        module.copy_decorations(variable, new, |kind| {
            matches!(kind, Decoration::RelaxedPrecision | Decoration::NonUniform)
        });
        if relaxed_members.contains(&index) {
            module.decorate(new, Decoration::RelaxedPrecision, &[]);
        }
        *part = Some(new);
    }
}

fn rewrite(module: &mut Module, function: &mut Function, accepted: &Candidates) {
    for at in function.blocks.keys() {
        let mut body = Vec::with_capacity(function.blocks[at].body.len());
        for &id in &function.blocks[at].body {
            let variable =
                module.operands(id).ids().find(|arg| module.op(*arg) == Op::Variable && accepted.contains_key(arg));
            match variable {
                Some(variable) => rewrite_use(module, id, &accepted[&variable], &mut body),
                None if at == BlockRef::entry() && accepted.contains_key(&id) => {
                    body.extend(accepted[&id].parts.values().flatten())
                }
                None => body.push(id),
            }
        }
        function.blocks[at].body = body;
    }
    module.resolve_function(function);
}

fn rewrite_use(module: &mut Module, user: Id, candidate: &Candidate, body: &mut Vec<Id>) {
    let origin = module.origin(user);
    let parts = candidate.parts.iter().filter_map(|(&index, &part)| Some((index, part?)));
    match module.op(user) {
        Op::Load => {
            let start = body.len();
            for (_, part) in parts {
                body.extend(module.pointee(part).map(|ty| module.new_load(ty, part, origin.helper())));
            }
            let loads: Vec<Operand> = body[start..].iter().map(|&load| load.into()).collect();
            module.rewrite(user, Op::CompositeConstruct, &loads);
            body.push(user);
        }
        Op::Store => {
            for (index, part) in parts {
                let Some(ty) = module.pointee(part) else { continue };
                let value = module.new_part_access(ty, None, module.arg(user, 1), &[index], origin);
                body.extend([value, module.new_store(part, value, origin)]);
            }
        }
        op if op.is_access_chain() => {
            let Some(part) = module.index_value(module.arg(user, 1)).and_then(|index| candidate.parts[&index]) else {
                return;
            };
            let is_whole_part = module.operands(user).len() == 2 && module.type_of(user) == module.type_of(part);
            if !(is_whole_part && module.replace(user, part)) {
                let operands: SmallVec<[_; 6]> =
                    [part.into()].into_iter().chain(module.operands(user)[2..].iter().copied()).collect();
                module.set_operands(user, &operands);
                body.push(user);
            }
        }
        // Only the non-semantic set can declare a part of a source variable; other remarks on the whole go with it.
        _ if module.debug_op(user) == Some(DebugOp::DebugDeclare)
            && module.ext_inst(user).is_some_and(|(set, _)| set.is_non_semantic) =>
        {
            for (index, part) in parts {
                let mut operands = module.operands(user).to_vec();
                operands[3] = part.into();
                operands.push(module.uint_constant(index).into());
                body.push(module.add(Op::ExtInst, module.result_type(user), &operands, origin));
            }
        }
        _ => {}
    }
}
