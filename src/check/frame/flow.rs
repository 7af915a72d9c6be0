//! The control flow of one function, analysed once for all rules.

use std::cell::OnceCell;

use super::context::{Context, Home};
use crate::analysis::{Cfg, Constructs, Dominators};
use crate::base::{Handle, Id};
use crate::ir::{BlockRef, Function, Module};

/// Structural dominance implies the plain kind, and suffices for nearly all code, so the plain kind is computed only
/// when a question needs it.
pub struct Flow<'m> {
    module: &'m Module,
    pub function: &'m Function,
    /// The home of the entry block.
    pub first: Home,
    /// A function of one block that branches nowhere has none.
    pub constructs: Option<Constructs>,
    plain: OnceCell<Dominators>,
}

impl<'m> Flow<'m> {
    pub fn new(module: &'m Module, function: &'m Function, first: Home) -> Self {
        let entry = &function.blocks[BlockRef::entry()];
        let is_trivial = function.blocks.len() == 1 && !module.op(entry.terminator).is_branch();
        let constructs = (!is_trivial).then(|| Constructs::new(module, function));
        Self { module, function, first, constructs, plain: OnceCell::new() }
    }

    /// Dominance by branches alone.
    pub fn plain(&self) -> &Dominators {
        self.plain.get_or_init(|| Dominators::new(&Cfg::new(self.module, self.function)))
    }

    /// The block that holds `id`, which must be of this function.
    #[inline]
    pub fn block_of(&self, cx: &Context, id: Id) -> BlockRef {
        self.block_at(cx.facts[id].home)
    }

    #[inline]
    pub fn block_at(&self, home: Home) -> BlockRef {
        BlockRef::new((home - self.first) as usize)
    }

    /// Whether what `above` defines is there when `below` runs, if that can run at all.
    #[inline]
    pub fn is_available(&self, above: BlockRef, below: BlockRef) -> bool {
        above == BlockRef::entry()
            || self.constructs.as_ref().is_some_and(|all| all.dominators.dominates(above, below))
            || self.plain().dominates(above, below)
            || !self.plain().is_reachable(below)
    }

    /// How a message refers to a block.
    pub fn name(&self, cx: &Context, at: BlockRef) -> String {
        cx.name(self.function.blocks[at].label)
    }
}
