//! Finds what the effects of a function need.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::parts::{self, Parts};
use crate::analysis::{Adjacency, Constructs, Termination};
use crate::base::{Id, Scratch, Table};
use crate::ir::{BlockRef, Function, Module};
use crate::meaning::{Meaning, sample_input_read_by};
use crate::passes::facts::Facts;
use crate::passes::fold;
use crate::spec::{Effects, Op};

/// What may go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dead {
    /// Instructions, stores to variables that nothing reads, and constructs.
    Code,
    /// Those, and then the functions and globals that are left unused.
    Everything,
    /// Only what makes the components of a composite that nothing reads.
    Components,
}

#[derive(Clone, Copy)]
struct State {
    block: BlockRef,
    needed: Parts,
    /// Whether only the needed parts of it have their operands.
    is_partial: bool,
}

/// A header's terminator is live if its construct is.
#[derive(Default)]
pub(super) struct Liveness {
    /// Of each instruction in a block.
    states: Scratch<State>,
    pending: Vec<Id>,
    is_block_live: Table<BlockRef, bool>,
    /// The stores to each local variable, which are live once it is.
    stores: FxHashMap<Id, SmallVec<[Id; 2]>>,
    /// The global variables that nothing reads, in order.
    unread: Vec<Id>,
}

/// The constructs, each with the blocks directly inside it.
struct Structure<'a> {
    constructs: &'a Constructs,
    members: Adjacency<BlockRef>,
}

impl Liveness {
    pub fn new(module: &Module, unread: Vec<Id>) -> Self {
        Self { unread, states: Scratch::with_capacity(module.id_count()), ..Self::default() }
    }

    pub fn is_live(&self, id: Id) -> bool {
        !self.needed(id).is_empty()
    }

    /// Globals, parameters and labels are neither live nor dead.
    pub fn is_dead(&self, id: Id) -> bool {
        self.states.get(id).is_some_and(|state| state.needed.is_empty())
    }

    pub fn is_partly_live(&self, id: Id) -> bool {
        self.states.get(id).is_some_and(|state| state.is_partial)
    }

    pub fn needed(&self, id: Id) -> Parts {
        self.states.get(id).map_or(Parts::NONE, |state| state.needed)
    }

    pub fn compute(&mut self, module: &Module, function: &Function, dead: Dead, facts: &Facts) {
        let meaning = &facts.meaning;
        self.states.clear();
        self.stores.clear();
        self.is_block_live = Table::filled(function.blocks.len(), false);
        let has_constructs = dead != Dead::Components
            && meaning.legality.is_structured
            && function.blocks.values().any(|block| block.merge.is_some());
        let flow = has_constructs.then(|| facts.flows.of(module, function));
        let structure = flow.as_ref().map(|flow| Structure::new(function, flow.constructs()));
        for (at, block) in function.blocks.iter() {
            for id in block.insts() {
                self.states.insert(id, State { block: at, needed: Parts::NONE, is_partial: false });
            }
            block.body.iter().for_each(|&id| self.seed(module, id, dead, meaning));
            if structure.as_ref().is_none_or(|structure| structure.must_run(module, function, at)) {
                self.mark(block.terminator, Parts::ALL);
            }
        }
        self.propagate(module, function, structure.as_ref(), meaning);
        if structure.is_some() {
            self.keep_endless_loops(module, function, meaning);
            self.propagate(module, function, structure.as_ref(), meaning);
        }
    }

    /// The code after a loop may rest on its exit test, so one that nothing needs goes only if it is shown to end.
    fn keep_endless_loops(&mut self, module: &Module, function: &Function, meaning: &Meaning) {
        let is_dead_loop = |&at: &BlockRef| {
            function.blocks[at].is_loop_header(module) && !self.is_live(function.blocks[at].terminator)
        };
        let mut loops: Vec<BlockRef> = function.blocks.keys().filter(is_dead_loop).collect();
        if loops.is_empty() {
            return;
        }
        let termination = Termination::new(module, meaning, function, |id| Some(self.states.get(id)?.block));
        loops.retain(|&header| !termination.ends(header));
        loops.into_iter().for_each(|header| self.mark(function.blocks[header].terminator, Parts::ALL));
    }

    fn propagate(&mut self, module: &Module, function: &Function, structure: Option<&Structure>, meaning: &Meaning) {
        while let Some(id) = self.pending.pop() {
            let Some(state) = self.states.get(id) else { continue };
            let is_partial =
                parts::for_each_needed_operand(module, meaning, id, state.needed, |arg, parts| self.mark(arg, parts));
            if let Some(state) = self.states.get_mut(id) {
                state.is_partial = is_partial;
            }
            if module.op(id) == Op::Variable {
                self.stores.remove(&id).into_iter().flatten().for_each(|store| self.mark(store, Parts::ALL));
            }
            if let Some(structure) = structure {
                self.mark_control(module, function, structure, id, state.block);
            }
        }
    }

    fn seed(&mut self, module: &Module, id: Id, dead: Dead, meaning: &Meaning) {
        if module.op(id) == Op::Store
            && dead != Dead::Components
            && let Some(pointer) = meaning.accesses.plain_pointer(module, id)
        {
            let base = module.base_of(pointer);
            if self.unread.binary_search(&base).is_ok() {
                return;
            }
            if module.op(base) == Op::Variable && self.states.contains(base) {
                return self.stores.entry(base).or_default().push(id);
            }
        }
        let is_root =
            meaning.effects(module, id).intersects(Effects::WRITES) || sample_input_read_by(module, id).is_some();
        let makes_components = || parts::is_traced(module, meaning, id) || fold::operation(module, id).is_some();
        if is_root || dead == Dead::Components && !makes_components() && !module.is_debug(id) {
            self.mark(id, Parts::ALL);
        }
    }

    #[inline]
    fn mark(&mut self, id: Id, parts: Parts) {
        if let Some(state) = self.states.get_mut(id).filter(|state| !state.needed.covers(parts)) {
            state.needed = state.needed | parts;
            self.pending.push(id);
        }
    }

    /// Marks the branches that decide whether `id`, in the block `at`, runs.
    fn mark_control(&mut self, module: &Module, function: &Function, structure: &Structure, id: Id, at: BlockRef) {
        let (block, cfg) = (&function.blocks[at], &structure.constructs.cfg);
        let is_first_of_block = !std::mem::replace(&mut self.is_block_live[at], true);
        let mut mark_branch = |at: BlockRef| self.mark(function.blocks[at].terminator, Parts::ALL);
        if is_first_of_block {
            structure.constructs.around(at).header.into_iter().for_each(&mut mark_branch);
            if block.is_loop_header(module) {
                mark_branch(at);
            }
        }
        if module.op(id) == Op::Phi {
            module.incoming(id).for_each(|(_, parent)| mark_branch(cfg.block(parent)));
        } else if id == block.terminator
            && let Some(merge) = block.merge_targets(module)
        {
            // A nested construct that breaks out of this one or continues it decides something too.
            let exits = [merge.block].into_iter().chain(merge.continue_target).map(|label| cfg.block(label));
            exits.flat_map(|exit| &cfg.predecessors[exit]).copied().for_each(&mut mark_branch);
            structure.members[at]
                .iter()
                .copied()
                .filter(|&member| function.blocks[member].merge.is_none())
                .for_each(mark_branch);
        }
    }
}

impl<'a> Structure<'a> {
    fn new(function: &Function, constructs: &'a Constructs) -> Self {
        let members = function.blocks.keys().filter_map(|at| Some((constructs.around(at).header?, at)));
        Self { members: Adjacency::new(function.blocks.len(), members), constructs }
    }

    /// Whether the terminator of `at` is live whatever the rest of the function needs.
    fn must_run(&self, module: &Module, function: &Function, at: BlockRef) -> bool {
        let block = &function.blocks[at];
        let op = module.op(block.terminator);
        match block.merge_targets(module) {
            _ if !self.constructs.dominators.is_reachable(at) => true,
            // Taking out a construct that never comes to its merge block would let execution run on.
            Some(merge) => {
                self.constructs.cfg.predecessors[self.constructs.cfg.block(merge.block)] == [at]
                    && !block.targets(module).any(|target| target == merge.block)
            }
            None => op.is_return() || op.is_abort() || self.constructs.around(at).header.is_none(),
        }
    }
}
