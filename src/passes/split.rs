//! Scalar replacement: a local struct or array becomes one variable for each part that is accessed.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::budget::{Budget, Growth};
use super::facts::Facts;
use crate::analysis::Region;
use crate::base::{Id, limits};
use crate::edit::descriptions::debug_value;
use crate::edit::rewrite_bodies;
use crate::ir::views::{AccessChain, CopyMemory, DebugVariable, Store, View};
use crate::ir::{BlockRef, Function, Module};
use crate::listing::{Operand, Operands};
use crate::meaning::{Content, Meaning, Ordering};
use crate::spec::{DebugOp, Decoration, OnSplit, Op, StorageClass};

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
    /// Whether it is a struct with resources, which are easier to trace one by one.
    holds_resources: bool,
    whole_loads: usize,
    whole_stores: usize,
    /// The variable for each part; none until the candidate is accepted.
    parts: BTreeMap<u32, Option<Id>>,
    /// The `DebugDeclare`s that say which source variable it is.
    declarations: Vec<Id>,
    /// Of a large variable, the parts that are accessed. The others are only copied along, and are described as a whole.
    described: Option<FxHashSet<u32>>,
}

/// The most parts that debug information follows one by one, accessed or not.
const MOST_DESCRIBED: u32 = 16;

type Candidates = FxHashMap<Id, Candidate>;

pub fn run(module: &mut Module, split: Split, facts: &mut Facts, budget: &mut Budget) -> bool {
    module.edit_functions(|module, function| {
        let mut changed = expand_copies(module, &facts.meaning, function);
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
fn expand_copies(module: &mut Module, meaning: &Meaning, function: &mut Function) -> bool {
    let is_local = |module: &Module, pointer| {
        matches!(module.storage_class(pointer), Some(StorageClass::Function | StorageClass::Private))
    };
    let as_local_copy = |module: &Module, id| {
        let copy @ CopyMemory { target, source } = module.view(id)?;
        let ty = module.pointee(source).filter(|&ty| module.pointee(target) == Some(ty))?;
        let is_plain = module.rest::<CopyMemory>(id).is_empty()
            && meaning.accesses.of(module, id).is_some_and(|access| access.ordering == Ordering::Plain);
        (is_plain && (is_local(module, target) || is_local(module, source))).then_some((copy, ty))
    };
    if !module.may_have(Op::CopyMemory) || function.body().all(|id| as_local_copy(module, id).is_none()) {
        return false;
    }
    rewrite_bodies(module, function, |module, id, before| {
        if let Some((CopyMemory { target, source }, ty)) = as_local_copy(module, id) {
            let value = module.new_load(ty, source, module.origin(id).helper());
            module.rewrite(id, Op::Store, &Store { pointer: target, value }.operands());
            before.push(value);
        }
    });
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
            && facts.meaning.legality.content(module, ty) != Content::Storage
            && !facts.meaning.accesses.is_ordered_memory(module, variable)
            && module
                .decorations(variable)
                .all(|found| matches!(found.kind.row().on_split, OnSplit::Copied | OnSplit::Dropped));
        let holds_resources = module.op(ty) == Op::TypeStruct && facts.meaning.legality.is_opaque(module, ty);
        can_split.then(|| (variable, Candidate { len, holds_resources, ..Candidate::default() }))
    };
    let mut candidates: Candidates = variables.iter().filter_map(part_count).collect();
    if candidates.is_empty() {
        return candidates;
    }
    if !facts.meaning.legality.has_logical_pointers {
        // A physical pointer to one element can be moved on to the next.
        facts.memory.enter(module, &facts.meaning, function);
        candidates.retain(|&variable, _| facts.memory.region(module, variable) == Region::Local(variable));
    }
    for id in function.code() {
        for (position, arg) in module.operands(id).ids().enumerate().filter(|&(_, arg)| module.op(arg) == Op::Variable)
        {
            if let Some(candidate) = candidates.get_mut(&arg) {
                candidate.is_refused |= !note_use(module, &facts.meaning, id, position, candidate);
            }
        }
    }
    candidates
}

/// Says whether `user`, which has the variable as its operand `position`, can be split.
fn note_use(module: &Module, meaning: &Meaning, user: Id, position: usize, candidate: &mut Candidate) -> bool {
    match (module.op(user), position) {
        (Op::Load, 0) => candidate.whole_loads += 1,
        (Op::Store, 0) if module.stores_exact_type(user) => {
            candidate.whole_stores += 1;
        }
        (op, 0) if op.is_access_chain() => {
            let Some(index) = module.first_index(user).filter(|&index| index < candidate.len) else { return false };
            candidate.parts.insert(index, None);
            return true;
        }
        _ => {
            candidate.declarations.extend((module.debug_op(user) == Some(DebugOp::DebugDeclare)).then_some(user));
            return module.is_debug(user);
        }
    }
    meaning.accesses.plain_pointer(module, user).is_some()
}

fn accept(candidate: &Candidate, split: Split, budget: &mut Budget) -> bool {
    let parts = if candidate.whole_loads > 0 { candidate.len as usize } else { candidate.parts.len() };
    let growth = parts * (candidate.whole_loads + 2 * candidate.whole_stores + usize::from(candidate.whole_loads > 0));
    !candidate.is_refused
        && (split != Split::Accessed || !candidate.parts.is_empty() || candidate.holds_resources && parts > 0)
        && (candidate.whole_loads == 0 || parts + 3 <= limits::INSTRUCTION_WORDS)
        && budget.spend(Growth::usual(growth), "splitting a variable")
}

fn make_parts(module: &mut Module, variable: Id, candidate: &mut Candidate) {
    if candidate.len > MOST_DESCRIBED && !candidate.declarations.is_empty() {
        candidate.described = Some(candidate.parts.keys().copied().collect());
    }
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
        module.pass_decorations(variable, new, |kind| kind.row().on_split == OnSplit::Copied);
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
        _ if let Some(Store { value: whole, .. }) = module.view(user) => {
            if let (Some(_), &[declaration]) = (&candidate.described, &candidate.declarations[..]) {
                body.push(debug_value(module, declaration, &[], whole));
            }
            for (index, part) in parts {
                let Some(ty) = module.pointee(part) else { continue };
                let value = module.new_part_access(ty, None, whole, &[index], origin);
                body.extend([value, module.new_store(part, value, origin)]);
            }
        }
        op if op.is_access_chain() => {
            let Some(part) = module.first_index(user).and_then(|index| candidate.parts[&index]) else {
                return;
            };
            let further = SmallVec::<[Operand; 6]>::from_slice(&module.rest::<AccessChain>(user)[1..]);
            let is_whole_part = further.is_empty() && module.type_of(user) == module.type_of(part);
            if !(is_whole_part && module.replace(user, part)) {
                module.update(user, |chain: &mut AccessChain| chain.base = part);
                module.set_rest::<AccessChain>(user, &further);
                body.push(user);
            }
        }
        // Only the non-semantic set can declare a part of a source variable; other remarks on the whole go with it.
        _ if let Some(declaration @ DebugVariable { op: DebugOp::DebugDeclare, .. }) = module.view(user)
            && module.is_non_semantic(user) =>
        {
            for (index, part) in
                parts.filter(|(index, _)| candidate.described.as_ref().is_none_or(|only| only.contains(index)))
            {
                let mut operands = DebugVariable { value: part, ..declaration }.operands();
                operands.extend_from_slice(module.rest::<DebugVariable>(user));
                operands.push(module.uint_constant(index).into());
                body.push(module.add(Op::ExtInst, module.result_type(user), &operands, origin));
            }
        }
        _ => {}
    }
}
