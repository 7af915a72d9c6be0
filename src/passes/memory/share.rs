//! Lets one local variable do the work of several that stay in memory.

use rustc_hash::FxHashMap;

use super::locals::Locals;
use crate::analysis::Cfg;
use crate::base::{Id, Table};
use crate::edit::{Bypassed, descriptions};
use crate::ir::views::{Load, Store, Variable};
use crate::ir::{BlockRef, Function, Module};
use crate::meaning::Meaning;
use crate::spec::{Decoration, Op, StorageClass};

pub fn share_variables(module: &mut Module, meaning: &Meaning) -> bool {
    module.edit_functions(|module, function| {
        let is_local = |id| module.view(id) == Some(Variable { class: StorageClass::Function });
        let is_copy = |Store { pointer, value }| {
            is_local(pointer)
                && (module.op(value).is_constant()
                    || module.view(value).is_some_and(|Load { pointer }| is_local(pointer)))
        };
        let has_initializers = function.variables(module).filter_map(|id| module.initializer(id)).nth(1).is_some();
        let has_variables = function.variables(module).next().is_some();
        if !(has_initializers || has_variables && function.body().filter_map(|id| module.view(id)).any(is_copy)) {
            return false;
        }
        let locals = Locals::of(module, meaning, function);
        share_tables(module, function, &locals) || coalesce_copies(module, function, &locals)
    })
}

/// A variable that only ever holds one constant gets that as its initializer, and stands for all that do.
fn share_tables(module: &mut Module, function: &mut Function, locals: &Locals) -> bool {
    let (mut holders, mut bypassed, mut changed) = (FxHashMap::default(), Bypassed::default(), false);
    for variable in function.variables(module).collect::<Vec<_>>() {
        let Some(accesses) = locals.accesses.get(&variable) else { continue };
        let stores: Vec<(Id, Store)> = accesses.iter().filter_map(|&(_, id)| Some((id, module.view(id)?))).collect();
        let Some(table) = module.initializer(variable).or(stores.first().map(|(_, store)| store.value)) else {
            continue;
        };
        let is_table = module.op(table).is_constant()
            && module.result_type(table) == module.pointee(variable)
            && stores.iter().all(|&(_, store)| store == Store { pointer: variable, value: table })
            && module
                .decorations(variable)
                .all(|found| matches!(found.kind, Decoration::NonWritable | Decoration::RelaxedPrecision));
        if !is_table {
            continue;
        }
        let is_relaxed = module.has_decoration(variable, Decoration::RelaxedPrecision);
        let holder = *holders.entry((table, module.type_of(variable), is_relaxed)).or_insert(variable);
        module.set_rest::<Variable>(variable, &[table.into()]);
        changed |= !stores.is_empty() | module.replace(variable, holder);
        stores.iter().for_each(|&(store, _)| bypassed.add(store));
    }
    if changed {
        bypassed.sweep(module, function);
        module.resolve_function(function);
    }
    changed
}

/// A set of the variables in question, which are at most as many as it has bits.
type Set = u64;

/// What an access does to one of them.
#[derive(Clone, Copy)]
enum Event {
    Read(usize),
    WritePart(usize),
    /// With the variable that holds the same value at that moment, if there is one.
    WriteWhole(usize, Option<usize>),
}

/// How often the blocks are swept for the live variables, at most: about as often as loops nest.
const SWEEPS: usize = 16;

/// Merges a variable with one that it is copied from, if neither is written while the other is still to be read. That is
/// how an array goes into an `inout` parameter and back.
fn coalesce_copies(module: &mut Module, function: &mut Function, locals: &Locals) -> bool {
    let is_plain = |variable| {
        locals.accesses.contains_key(&variable)
            && module.initializer(variable).is_none()
            && !module.is_decorated(variable)
    };
    let mut variables: Vec<Id> = Vec::new();
    for Store { pointer, value } in function.body().filter_map(|id| module.view(id)) {
        if let Some(Load { pointer: source }) = module.view(value)
            && is_plain(pointer)
            && is_plain(source)
            && module.type_of(pointer) == module.type_of(source)
        {
            for variable in [source, pointer] {
                if variables.len() < Set::BITS as usize && !variables.contains(&variable) {
                    variables.push(variable);
                }
            }
        }
    }
    if variables.len() < 2 {
        return false;
    }
    let events = find_events(module, function, locals, &variables);
    let Some(mut conflicts) = find_conflicts(&Cfg::new(module, function), &events) else { return false };
    let mut leaders: Vec<usize> = (0..variables.len()).collect();
    let members = |leaders: &[usize], leader| {
        (0..leaders.len()).filter(|&at| leaders[at] == leader).fold(0, |set: Set, at| set | 1 << at)
    };
    for &event in events.values().flatten() {
        let Event::WriteWhole(target, Some(source)) = event else { continue };
        let (kept, merged) = (leaders[source], leaders[target]);
        let are_apart =
            conflicts[kept] & members(&leaders, merged) == 0 && conflicts[merged] & members(&leaders, kept) == 0;
        if are_apart && module.type_of(variables[kept]) == module.type_of(variables[merged]) {
            conflicts[kept] |= conflicts[merged];
            leaders.iter_mut().filter(|leader| **leader == merged).for_each(|leader| *leader = kept);
        }
    }
    let mut changed = false;
    for (&variable, &leader) in variables.iter().zip(&leaders) {
        changed |= module.replace(variable, variables[leader]);
    }
    if changed {
        descriptions::forget_locals(module, function, |id| module.is_replaced(id));
        module.resolve_function(function);
    }
    changed
}

fn find_events(module: &Module, function: &Function, locals: &Locals, variables: &[Id]) -> Table<BlockRef, Vec<Event>> {
    let numbers: FxHashMap<Id, usize> = variables.iter().copied().zip(0..).collect();
    let events_of = |body: &[Id]| {
        // The values that are what a variable holds, each with how often that had been written.
        let (mut contents, mut writes) = (FxHashMap::default(), [0_u32; Set::BITS as usize]);
        let accesses = body.iter().filter(|&&id| matches!(module.op(id), Op::Load | Op::Store));
        let event = |&id: &Id| {
            let (path, _) = locals.path_of_first(module, id)?;
            let (number, is_whole) = (*numbers.get(&path.base)?, path.indexes.is_empty());
            let Some(Store { value, .. }) = module.view(id) else {
                contents.extend(is_whole.then_some((id, (number, writes[number]))));
                return Some(Event::Read(number));
            };
            let source =
                contents.get(&value).filter(|&&(source, then)| writes[source] == then).map(|&(source, _)| source);
            writes[number] += 1;
            Some(if is_whole { Event::WriteWhole(number, source) } else { Event::WritePart(number) })
        };
        accesses.filter_map(event).collect()
    };
    function.blocks.values().map(|block| events_of(&block.body)).collect()
}

/// For each variable, those that are still to be read where it gets another value than they have.
fn find_conflicts(cfg: &Cfg, events: &Table<BlockRef, Vec<Event>>) -> Option<[Set; Set::BITS as usize]> {
    let (mut live_in, mut conflicts) = (Table::filled(cfg.len(), 0 as Set), [0; Set::BITS as usize]);
    for _ in 0..SWEEPS {
        let mut changed = false;
        for at in events.keys().rev() {
            let mut live = cfg.successors[at].iter().fold(0, |live, &next| live | live_in[next]);
            for &event in events[at].iter().rev() {
                match event {
                    Event::Read(variable) => live |= 1 << variable,
                    Event::WritePart(variable) => conflicts[variable] |= live & !(1 << variable),
                    Event::WriteWhole(variable, source) => {
                        live &= !(1 << variable);
                        conflicts[variable] |= live & !source.map_or(0, |source| 1 << source);
                    }
                }
            }
            changed |= std::mem::replace(&mut live_in[at], live) != live;
        }
        if !changed {
            return Some(conflicts);
        }
    }
    None
}
