//! What is known of one module before any of it is evaluated.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Constructs;
use crate::base::{Id, Table};
use crate::equiv::verdict::Side;
use crate::ir::views::{AccessChain, Store};
use crate::ir::{BlockRef, Function, Module};
use crate::listing::Operands;
use crate::meaning::Meaning;
use crate::spec::{Decoration, Op, Section};

pub struct Subject<'m> {
    pub side: Side,
    pub module: &'m Module,
    pub meaning: Meaning,
    /// Of each function that has a body.
    pub outlines: FxHashMap<Id, Outline<'m>>,
    /// The values that are used after the loop that defines them.
    pub escaping: FxHashSet<Id>,
    pub has_relaxed_precision: bool,
}

/// The control flow of a function. Evaluation checks each edge against it, so a wrong merge instruction proves nothing.
pub struct Outline<'m> {
    pub function: &'m Function,
    pub constructs: Constructs,
    /// An order in which only back edges lead back. It is that of the file, where that will do.
    pub ranks: Table<BlockRef, u32>,
    /// The values that escape its loops.
    pub escaping: Vec<Id>,
}

impl<'m> Subject<'m> {
    pub fn new(side: Side, module: &'m Module) -> Self {
        let defined = module.functions.iter().filter(|function| function.has_body());
        let outlines: FxHashMap<_, _> = defined.map(|function| (function.id, Outline::new(module, function))).collect();
        let relaxes = |&id: &Id| module.operands(id).words().any(|word| word == Decoration::RelaxedPrecision.word());
        let is_relaxed = |id| module.decorations(id).any(|found| found.kind == Decoration::RelaxedPrecision);
        let annotations = module.section(Section::Annotations).iter().filter(|id| relaxes(id));
        Self {
            side,
            module,
            meaning: Meaning::new(module),
            escaping: outlines.values().flat_map(|outline| outline.escaping.iter().copied()).collect(),
            outlines,
            has_relaxed_precision: annotations.filter_map(|&id| module.target_of(id)).any(is_relaxed),
        }
    }

    /// The variables that these functions do more with than store to them.
    pub fn variables_read(&self, functions: &[Id]) -> FxHashSet<Id> {
        let (module, mut read) = (self.module, FxHashSet::default());
        let outlines = functions.iter().filter_map(|id| self.outlines.get(id));
        for id in outlines.flat_map(|outline| outline.function.insts()).filter(|&id| !module.is_debug(id)) {
            let only_leads_on = module.view::<AccessChain>(id).is_some() || module.view::<Store>(id).is_some();
            let operands = module.operands(id).ids().skip(only_leads_on.into());
            read.extend(operands.map(|arg| module.base_of(arg)).filter(|&base| module.op(base).is_variable()));
        }
        read
    }
}

impl<'m> Outline<'m> {
    fn new(module: &Module, function: &'m Function) -> Self {
        let constructs = Constructs::new(module, function);
        let mut outline = Self { function, ranks: ranks(&constructs), constructs, escaping: Vec::new() };
        if function.blocks.keys().any(|at| outline.constructs.is_loop(at)) {
            outline.escaping = outline.find_escaping(module);
        }
        outline
    }

    /// The header of the innermost loop that repeats `block`.
    fn loop_of(&self, block: BlockRef) -> Option<BlockRef> {
        if self.constructs.is_loop(block) { Some(block) } else { self.constructs.around(block).in_loop }
    }

    fn find_escaping(&self, module: &Module) -> Vec<Id> {
        let defined = self.function.defining_blocks(|at, _| self.loop_of(at).is_some());
        let mut escaping = Vec::new();
        let mut note_use = |value, at| {
            let mut around = std::iter::successors(self.loop_of(at), |&inner| self.constructs.around(inner).in_loop);
            if defined.get(&value).is_some_and(|&home| !around.any(|header| Some(header) == self.loop_of(home))) {
                escaping.push(value);
            }
        };
        for (at, block) in self.function.blocks.iter() {
            for id in block.insts().filter(|&id| !module.is_debug(id)) {
                if module.op(id) == Op::Phi {
                    module.incoming(id).for_each(|(value, from)| note_use(value, self.constructs.cfg.block(from)));
                } else {
                    module.operands(id).ids().for_each(|value| note_use(value, at));
                }
            }
        }
        escaping.sort_unstable();
        escaping.dedup();
        escaping
    }

    /// The switches that `block` is in a case of.
    pub fn switches_around(&self, module: &Module, block: BlockRef) -> impl Iterator<Item = Id> {
        let outer = |&inner: &BlockRef| self.constructs.around(inner).header;
        let branches = std::iter::successors(outer(&block), outer).map(|at| self.function.blocks[at].terminator);
        branches.filter(|&id| module.op(id) == Op::Switch && module.cases(id).next().is_some())
    }
}

fn ranks(Constructs { cfg, dominators, .. }: &Constructs) -> Table<BlockRef, u32> {
    let forward = |from| cfg.successors[from].iter().copied().filter(move |&to| !dominators.dominates(to, from));
    let mut waiting = Table::filled(cfg.len(), 0_u32);
    dominators.preorder().iter().flat_map(|&from| forward(from)).for_each(|to| waiting[to] += 1);
    let (mut ranks, mut ready) = (Table::filled(cfg.len(), u32::MAX), BinaryHeap::from([Reverse(BlockRef::entry())]));
    for rank in 0.. {
        let Some(Reverse(at)) = ready.pop() else { break };
        ranks[at] = rank;
        for to in forward(at) {
            waiting[to] -= 1;
            if waiting[to] == 0 {
                ready.push(Reverse(to));
            }
        }
    }
    ranks
}
