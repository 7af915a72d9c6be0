//! Finds the insert that set a part of a large composite, without going back through all the others.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::{Id, Scratch, Table, handle};
use crate::ir::Module;
use crate::ir::views::Insert;
use crate::listing::Operands;

handle! {
    /// Inserts of which each goes into the result of the one before.
    Run
}

/// The fewest parts for which going back step by step can take long.
const LARGE: u32 = 32;

struct Ends {
    /// What the first insert goes into.
    base: Id,
    last: Id,
}

/// Inserts, each after how many precede it in its run. Most parts are set once.
type Positions = SmallVec<[(u32, Id); 2]>;

#[derive(Default)]
pub(super) struct Inserts {
    /// The run of each insert, and how many precede it there.
    positions: Scratch<(Run, u32)>,
    runs: Table<Run, Ends>,
    /// The inserts of a run whose paths start with an index, in order.
    by_index: FxHashMap<(Run, u32), Positions>,
}

impl Inserts {
    pub fn reset(&mut self) {
        self.positions.clear();
        (self.runs, self.by_index) = Default::default();
    }

    #[inline]
    pub fn note(&mut self, module: &Module, id: Id) {
        let Some(Insert { composite, .. }) = module.view(id) else { return };
        let is_large = module.part_count(module.type_of(id)).is_some_and(|count| count >= LARGE);
        let Some(index) = module.rest::<Insert>(id).words().next().filter(|_| is_large && module.is_transparent(id))
        else {
            return;
        };
        let (run, position) = match self.positions.get(composite) {
            Some((run, position)) if self.runs[run].last == composite => (run, position + 1),
            _ => (self.runs.push(Ends { base: composite, last: id }), 0),
        };
        self.runs[run].last = id;
        self.positions.insert(id, (run, position));
        self.by_index.entry((run, index)).or_default().push((position, id));
    }

    /// A composite with the same part `index` as `value`, as far back in its run as there is one.
    #[inline]
    pub fn skip(&self, value: Id, index: u32) -> Id {
        let Some((run, position)) = self.positions.get(value) else { return value };
        let inserts = self.by_index.get(&(run, index)).map_or(&[][..], SmallVec::as_slice);
        let earlier = &inserts[..inserts.partition_point(|insert| insert.0 <= position)];
        earlier.last().map_or(self.runs[run].base, |insert| insert.1)
    }
}
