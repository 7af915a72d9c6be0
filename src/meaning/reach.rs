//! What each entry point statically uses.

use rustc_hash::FxHashMap;

use crate::base::{Id, Scratch};
use crate::ir::Module;
use crate::listing::Operands;

/// What each function and global mentions of the other functions and globals.
pub struct Reach {
    edges: FxHashMap<Id, Vec<Id>>,
    seen: Scratch<()>,
}

impl Reach {
    pub fn new(module: &Module) -> Self {
        let mut is_outer = Scratch::default();
        let values = || module.globals().iter().copied().filter(|&id| module.result_type(id).is_some());
        values().chain(module.functions.iter().map(|function| function.id)).for_each(|id| _ = is_outer.mark(id));
        let mut seen = Scratch::default();
        let mut mentioned = |insts: &mut dyn Iterator<Item = Id>| {
            seen.clear();
            let args = insts.flat_map(|id| module.operands(id).ids());
            args.filter(|&arg| is_outer.contains(arg) && seen.mark(arg)).collect()
        };
        let mut edges: FxHashMap<Id, Vec<Id>> = values().map(|id| (id, mentioned(&mut [id].into_iter()))).collect();
        edges.extend(module.functions.iter().map(|function| (function.id, mentioned(&mut function.insts()))));
        Self { edges, seen }
    }

    /// The functions and globals that the function `root` leads to, itself first.
    pub fn from(&mut self, root: Id) -> Vec<Id> {
        self.seen.clear();
        self.seen.mark(root);
        let (mut reached, mut next) = (vec![root], 0);
        while let Some(id) = reached.get(next) {
            reached.extend(self.edges.get(id).into_iter().flatten().filter(|&&id| self.seen.mark(id)));
            next += 1;
        }
        reached
    }
}
