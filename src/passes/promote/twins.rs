//! Finds what stands for a phi that only debug information would read.
//!
//! A compiler may keep a twin of a variable for the debugger, which is written and never read. Its phis would be dead
//! code, but they are the same as those of the variable itself.

use rustc_hash::FxHashMap;

use crate::base::Id;
use crate::ir::{BlockRef, Function, Module};

/// Where more edges meet, looking would cost variables times edges.
pub(super) const MOST_EDGES: usize = 16;

/// A phi that is not made, and the value that it would take from each parent.
pub(super) struct Unmade {
    pub phi: Id,
    pub block: BlockRef,
    pub incoming: Vec<(Option<Id>, Id)>,
}

/// For each of `unmade` that has one, a phi of its block that always has the same value.
pub(super) fn find(module: &Module, function: &Function, unmade: &[Unmade]) -> FxHashMap<Id, Id> {
    let entries = |phi| module.incoming(phi).map(move |(value, parent)| ((module.resolve(value), parent), phi));
    let mut by_entry: FxHashMap<BlockRef, FxHashMap<(Id, Id), Vec<Id>>> = FxHashMap::default();
    let is_unmade: FxHashMap<Id, &Unmade> = unmade.iter().map(|entry| (entry.phi, entry)).collect();
    let agrees = |entry: &Unmade, phi, twins: Option<&FxHashMap<Id, Id>>| {
        entry.incoming.iter().all(|&(value, parent)| {
            let other = module.incoming_from(phi, parent).map(|other| module.resolve(other));
            match value {
                Some(value) if is_unmade.contains_key(&value) => {
                    twins.is_none_or(|twins| twins.get(&value) == other.as_ref())
                }
                _ => value.is_some() && value == other,
            }
        })
    };
    // In a loop the phis depend on each other, so each is first matched by its other entries alone.
    let mut twins = FxHashMap::default();
    for entry in unmade {
        let phis = by_entry.entry(entry.block).or_insert_with(|| {
            let mut phis: FxHashMap<_, Vec<Id>> = FxHashMap::default();
            let all = function.blocks[entry.block].phis.iter().flat_map(|&phi| entries(phi));
            all.for_each(|(key, phi)| phis.entry(key).or_default().push(phi));
            phis
        });
        let candidates = entry.incoming.iter().filter_map(|&(value, parent)| phis.get(&(value?, parent)));
        let fewest = candidates.min_by_key(|candidates| candidates.len()).into_iter().flatten();
        twins.extend(fewest.copied().find(|&phi| agrees(entry, phi, None)).map(|phi| (entry.phi, phi)));
    }
    let mut users: FxHashMap<Id, Vec<&Unmade>> = FxHashMap::default();
    for entry in unmade {
        entry.incoming.iter().filter_map(|from| from.0).for_each(|value| users.entry(value).or_default().push(entry));
    }
    let mut pending: Vec<&Unmade> = unmade.iter().collect();
    while let Some(entry) = pending.pop() {
        if twins.get(&entry.phi).is_some_and(|&phi| !agrees(entry, phi, Some(&twins))) {
            twins.remove(&entry.phi);
            pending.extend(users.get(&entry.phi).into_iter().flatten());
        }
    }
    twins
}
