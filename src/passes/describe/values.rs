//! Drops each `DebugValue` that says nothing new, or that no code sees before it is out of date.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::is_debug_value;
use super::scopes::{Instance, ScopeRef, Scopes};
use crate::analysis::Cfg;
use crate::base::{Id, Table};
use crate::ir::views::{Branch, DebugVariable};
use crate::ir::{Function, Module};
use crate::listing::Operands;
use crate::spec::Op;

type Path = SmallVec<[u32; 4]>;

/// What a `DebugValue` says.
struct Remark {
    instance: Instance,
    /// The part that it is about, if the indexes are constant.
    path: Option<Path>,
    value: Id,
    expression: Id,
}

impl Remark {
    fn of(module: &Module, scopes: &Scopes, id: Id) -> Option<Self> {
        let DebugVariable { value, .. } = module.view(id).filter(|_| is_debug_value(module, id))?;
        let mut rest = module.rest::<DebugVariable>(id).ids();
        let expression = rest.next()?;
        Some(Self {
            instance: scopes.instance(id)?,
            path: rest.map(|index| module.index_value(index)).collect(),
            value,
            expression,
        })
    }
}

pub(super) fn drop_needless(module: &Module, function: &mut Function, scopes: &Scopes) -> bool {
    let (cfg, count) = (Cfg::new(module, function), function.body().count());
    drop_out_of_scope(module, function, scopes);
    drop_overwritten(module, function, scopes, &cfg);
    drop_repeated(module, function, scopes, &cfg);
    drop_never_known(module, function, scopes);
    function.body().count() < count
}

/// When code of each scope was last passed, in a walk against the order of the code.
struct Sightings<'a> {
    scopes: &'a Scopes,
    times: Table<ScopeRef, u32>,
    /// Of any code. Each instruction is a moment of its own.
    now: u32,
}

impl<'a> Sightings<'a> {
    fn new(scopes: &'a Scopes) -> Self {
        Self { scopes, times: Table::filled(scopes.len(), 0), now: 0 }
    }

    fn pass(&mut self, module: &Module, id: Id) {
        if !module.is_debug(id) && !module.op(id).is_variable() {
            self.now += 1;
            self.scopes.around(self.scopes.of_code(id)).for_each(|scope| self.times[scope] = self.now);
        }
    }

    fn last(&self, instance: Instance) -> u32 {
        instance.home.map_or(self.now, |home| self.times[home])
    }
}

/// Those that no code of their scope follows. A loop in the scope has its back edge there.
fn drop_out_of_scope(module: &Module, function: &mut Function, scopes: &Scopes) {
    let mut sightings = Sightings::new(scopes);
    for block in function.blocks.values_mut().rev() {
        block.merge.into_iter().chain([block.terminator]).for_each(|id| sightings.pass(module, id));
        retain_backwards(&mut block.body, |id| {
            sightings.pass(module, id);
            scopes.instance(id).is_none_or(|instance| !is_debug_value(module, id) || sightings.last(instance) > 0)
        });
    }
}

/// Those that another one replaces before any code of their scope has run.
fn drop_overwritten(module: &Module, function: &mut Function, scopes: &Scopes, cfg: &Cfg) {
    let mut sightings = Sightings::new(scopes);
    // For each block, the parts that it describes before its first instruction.
    let mut described_first = Table::filled(function.blocks.len(), FxHashSet::default());
    for at in function.blocks.keys().rev() {
        let block = &mut function.blocks[at];
        let next = module.view(block.terminator).map(|Branch { target }| cfg.block(target)).filter(|&next| next > at);
        if next.is_none() {
            sightings.pass(module, block.terminator);
        }
        let (end, mut described) = (sightings.now, FxHashMap::default());
        retain_backwards(&mut block.body, |id| {
            sightings.pass(module, id);
            let Some(Remark { instance, path: Some(path), .. }) = Remark::of(module, scopes, id) else { return true };
            let is_overwritten = (0..=path.len()).any(|len| {
                let part = (instance, Path::from_slice(&path[..len]));
                let by_next = || next.is_some_and(|next| described_first[next].contains(&part)).then_some(end);
                described.get(&part).copied().or_else(by_next).is_some_and(|time| time >= sightings.last(instance))
            });
            if !is_overwritten {
                described.insert((instance, path), sightings.now);
            }
            !is_overwritten
        });
        described_first[at] =
            described.into_iter().filter(|&(_, time)| time == sightings.now).map(|entry| entry.0).collect();
    }
}

/// Those that say what is in force already, as far as the straight code before them shows.
fn drop_repeated(module: &Module, function: &mut Function, scopes: &Scopes, cfg: &Cfg) {
    let mut in_force: FxHashMap<Instance, BTreeMap<Path, (Id, Id)>> = FxHashMap::default();
    let mut previous = None;
    for at in function.blocks.keys() {
        if previous.replace(at).is_none_or(|previous| cfg.predecessors[at] != [previous]) {
            in_force = FxHashMap::default();
        }
        function.blocks[at].body.retain(|&id| {
            let Some(Remark { instance, path: Some(path), value, expression }) = Remark::of(module, scopes, id) else {
                scopes.instance(id).into_iter().for_each(|instance| _ = in_force.remove(&instance));
                return true;
            };
            let parts = in_force.entry(instance).or_default();
            if parts.get(&path) == Some(&(value, expression)) {
                return false;
            }
            let inside = parts.range(path.clone()..).map(|entry| entry.0).take_while(|part| part.starts_with(&path));
            let stale: Vec<Path> =
                inside.cloned().chain((0..path.len()).map(|len| Path::from_slice(&path[..len]))).collect();
            stale.iter().for_each(|part| _ = parts.remove(part));
            parts.insert(path, (value, expression));
            true
        });
    }
}

/// Those that call a variable undefined of which nothing else is ever said.
fn drop_never_known(module: &Module, function: &mut Function, scopes: &Scopes) {
    let is_unknown = |id| module.view(id).is_some_and(|DebugVariable { value, .. }| module.op(value) == Op::Undef);
    let known: FxHashSet<Instance> =
        function.body().filter(|&id| !is_unknown(id)).filter_map(|id| scopes.instance(id)).collect();
    for block in function.blocks.values_mut() {
        block.body.retain(|&id| scopes.instance(id).is_none_or(|instance| known.contains(&instance)));
    }
}

fn retain_backwards(body: &mut Vec<Id>, mut keep: impl FnMut(Id) -> bool) {
    body.reverse();
    body.retain(|&id| keep(id));
    body.reverse();
}
