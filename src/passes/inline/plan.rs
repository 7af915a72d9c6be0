//! Decides which calls to inline.

use rustc_hash::{FxHashMap, FxHashSet};

use super::returns::{can_wrap, needs_wrapper};
use crate::analysis::{CallGraph, FunctionRef};
use crate::base::{Handle, Id, Scratch, Table, limits};
use crate::ir::views::{Call, FunctionHeader, Load};
use crate::ir::{BlockRef, Function, Module};
use crate::listing::{Operand, Operands};
use crate::meaning::{Content, Meaning, Motion, is_handle};
use crate::passes::budget::{Budget, Growth};
use crate::passes::facts::Facts;
use crate::passes::legalize::needs_caller;
use crate::spec::{Decoration, FunctionControl, LinkageType, Op, Presence, Section, StorageClass};

/// Which callees to inline. All but `Legalizing` respect `DontInline`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inline {
    All,
    /// Those that take or return an image, a sampler or a struct of them.
    Opaque,
    /// Those that one call mentions and nothing else, so that no code is copied.
    Movable,
    /// Those whose inlining saves bytes.
    Smaller,
    /// All, and whatever it takes to make the module legal.
    Legalizing,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Callee {
    /// Whether some call to it is inlined.
    pub is_inlined: bool,
    /// Whether its code may end up in a continue construct.
    pub is_in_continue: bool,
    is_wanted: bool,
    is_pinned: bool,
    sites: usize,
    inlined_sites: usize,
    /// How many functions have those, and how many blocks.
    callers: usize,
    calling_blocks: usize,
    last_site: Option<(FunctionRef, Option<BlockRef>)>,
    /// These count the calls that are inlined into it.
    size: Growth,
    depth: u32,
    aborts: bool,
    is_unique: bool,
    /// Whether it has code, or is passed something, that is legal only once it is inlined.
    is_illegal: bool,
}

impl Callee {
    fn is_movable(&self) -> bool {
        self.sites == 1 && !self.is_pinned
    }

    /// Whether its only call is inlined, and nothing else mentions it.
    pub fn is_moved(&self) -> bool {
        self.is_inlined && self.is_movable()
    }

    /// Whether nothing mentions it once the plan is carried out.
    pub fn is_spent(&self) -> bool {
        self.is_inlined && self.inlined_sites == self.sites && !self.is_pinned
    }
}

/// Where a call stands.
#[derive(Clone, Copy, Default)]
struct Site {
    /// Unless its function has only one.
    block: Option<BlockRef>,
    depth: u32,
    is_in_continue: bool,
    /// Whether its block cannot be split.
    is_stuck: bool,
}

pub(super) struct Plan {
    /// The functions that can run, each after its callees.
    pub order: Vec<FunctionRef>,
    pub callees: Table<FunctionRef, Callee>,
    /// How many instructions the copies have.
    pub growth: usize,
    calls: Scratch<()>,
}

impl Plan {
    pub fn new(module: &Module, graph: &CallGraph, inline: Inline, facts: &Facts, budget: &mut Budget) -> Option<Self> {
        let mut callees = find_uses(module, graph);
        let (order, _) = graph.callees_first(callees.keys().filter(|&at| callees[at].is_pinned));
        let mut sites = FxHashMap::default();
        for &at in order.iter().rev() {
            callees[at].depth = survey(module, &module.functions[at.index()], facts, &mut sites);
            for &(call, callee) in &graph.calls[at] {
                let site = (at, sites.get(&call).and_then(|site| site.block));
                let last = callees[callee].last_site.replace(site);
                callees[callee].callers += usize::from(last.is_none_or(|(caller, _)| caller != at));
                callees[callee].calling_blocks += usize::from(last != Some(site));
                callees[callee].is_illegal |=
                    inline == Inline::Legalizing && passes_other_types(module, call, &module.functions[callee.index()]);
                callees[callee].is_in_continue |=
                    callees[at].is_in_continue || sites.get(&call).is_some_and(|site| site.is_in_continue);
            }
        }
        let mut plan = Self { order, callees, growth: 0, calls: Scratch::default() };
        let mut is_decided = Table::filled(plan.callees.len(), false);
        for &at in &plan.order {
            let function = &module.functions[at.index()];
            let mut this = plan.callees[at];
            this.size = Growth::of(module, function.insts());
            this.aborts = function.blocks.values().any(|block| module.op(block.terminator).is_abort());
            this.is_unique = !facts.meaning.can_duplicate(module, function.body());
            this.is_illegal |= inline == Inline::Legalizing && needs_caller(module, &facts.meaning, function);
            for &(call, callee) in &graph.calls[at] {
                let (site, callee) = (sites.get(&call).copied().unwrap_or_default(), &mut plan.callees[callee]);
                // A continue construct must reach its back edge, and both functions may get a wrapper.
                let depth = site.depth + callee.depth + 1;
                if callee.is_wanted
                    && !site.is_stuck
                    && !(site.is_in_continue && callee.aborts)
                    && depth < limits::CONSTRUCT_DEPTH
                {
                    plan.calls.mark(call);
                    callee.inlined_sites += 1;
                    callee.is_inlined = true;
                    this.size = this.size.plus(callee.size);
                    this.depth = this.depth.max(if callee.depth == 0 { site.depth } else { depth });
                    this.aborts |= callee.aborts;
                    this.is_unique |= callee.is_unique;
                }
            }
            let closes_cycle = graph.calls[at].iter().any(|&(_, callee)| !is_decided[callee]);
            let copies = this.sites.saturating_sub(usize::from(!this.is_pinned));
            this.is_wanted = this.sites > 0
                && !closes_cycle
                && !(this.is_unique && copies > 0)
                && is_wanted(module, function, &this, inline, facts)
                && budget.spend(this.size.times(copies), "inlining");
            plan.growth += if this.is_wanted { this.size.times(copies).instructions } else { 0 };
            (plan.callees[at], is_decided[at]) = (this, true);
        }
        plan.callees.values().any(|callee| callee.is_inlined).then_some(plan)
    }

    pub fn inlines(&self, call: Id) -> bool {
        self.calls.contains(call)
    }
}

/// Which functions something else than a call refers to.
pub(super) fn find_pinned(module: &Module, graph: &CallGraph) -> Table<FunctionRef, bool> {
    find_uses(module, graph).values().map(|callee| callee.is_pinned).collect()
}

/// Counts the calls, and pins the functions that must stay whatever becomes of those.
fn find_uses(module: &Module, graph: &CallGraph) -> Table<FunctionRef, Callee> {
    let is_pinned = |function: &Function| {
        module.has_decoration(function.id, Decoration::LinkageAttributes) || !function.trailing.is_empty()
    };
    let mut callees: Table<FunctionRef, _> = module
        .functions
        .iter()
        .map(|function| Callee { is_pinned: is_pinned(function), ..Callee::default() })
        .collect();
    module.for_each_inst(|id| {
        for (position, arg) in module.operands(id).ids().enumerate().filter(|&(_, arg)| module.op(arg) == Op::Function)
        {
            let Some(at) = graph.function(arg) else { continue };
            match position {
                0 if module.op(id) == Op::FunctionCall => callees[at].sites += 1,
                0 if matches!(module.op(id).section(), Section::Names | Section::Annotations) => {}
                _ => callees[at].is_pinned |= !module.is_debug(id),
            }
        }
    });
    callees
}

fn passes_other_types(module: &Module, call: Id, callee: &Function) -> bool {
    let arguments = module.rest::<Call>(call).ids();
    arguments.zip(&callee.params).any(|(argument, &param)| {
        module.result_type(argument) != module.result_type(param) || module.op(argument).is_access_chain()
    })
}

/// Notes where the calls of `function` stand, and returns how deep it nests.
fn survey(module: &Module, function: &Function, facts: &Facts, sites: &mut FxHashMap<Id, Site>) -> u32 {
    if function.blocks.len() < 2 {
        return 0;
    }
    let flow = facts.flows.of(module, function);
    let constructs = flow.constructs();
    for (at, block) in function.blocks.iter() {
        let nest = constructs.around(at);
        let mut site = Site { block: Some(at), depth: nest.depth, is_in_continue: nest.in_continue, is_stuck: false };
        if let Some(target) = block.merge_targets(module).and_then(|merge| merge.continue_target) {
            site.depth += 1;
            site.is_in_continue |= target == block.label;
            site.is_stuck = block.forks_inside_loop(module);
        }
        site.is_stuck |= !constructs.dominators.is_reachable(at);
        sites.extend(block.body.iter().filter(|&&id| module.op(id) == Op::FunctionCall).map(|&call| (call, site)));
    }
    constructs.depth().max(1)
}

fn is_wanted(module: &Module, function: &Function, callee: &Callee, inline: Inline, facts: &Facts) -> bool {
    let holds_handle = |value| {
        let ty = module.pointee(value).unwrap_or(module.type_of(value));
        facts.meaning.legality.content(module, ty) == Content::Handle
    };
    let is_opaque = || holds_handle(function.id) || function.params.iter().any(|&param| holds_handle(param));
    // A parameter may be more than a name for its argument, and a function more than its code.
    let is_transparent = function.params.iter().all(|&param| module.is_transparent(param))
        && module.decorations(function.id).all(|found| found.kind.row().presence == Presence::Inert);
    let content = if inline == Inline::Legalizing { Content::Handle } else { Content::Sealed };
    let can_return =
        || !needs_wrapper(module, function, facts, callee.is_in_continue) || can_wrap(module, function, facts, content);
    let may_inline = module
        .view(function.id)
        .is_some_and(|FunctionHeader { control, .. }| !control.intersects(FunctionControl::DONT_INLINE));
    // Linking may replace a weak definition.
    let linkage = module.decoration(function.id, Decoration::LinkageAttributes).and_then(<[_]>::last);
    function.has_body()
        && linkage != Some(&Operand::Word(LinkageType::WeakAMD.word()))
        && is_transparent
        && match inline {
            Inline::All => may_inline,
            Inline::Opaque => may_inline && is_opaque(),
            Inline::Movable => may_inline && callee.is_movable(),
            Inline::Smaller => may_inline && saves_words(module, &facts.meaning, function, callee),
            Inline::Legalizing => may_inline || callee.is_illegal || is_opaque(),
        }
        && can_return()
}

fn saves_words(module: &Module, meaning: &Meaning, function: &Function, callee: &Callee) -> bool {
    /// A variable and a store, with which a caller passes a value by pointer.
    const TEMPORARY: usize = 7;
    /// The average instruction, for those that come from the function's own callees.
    const INSTRUCTION: usize = 5;
    let words =
        |id| 1 + usize::from(module.op(id).has_result()) + module.mentions(id).count().max(module.operands(id).len());
    let is_local_pointer = |value| {
        module.op(value) == Op::FunctionParameter && module.storage_class(value) == Some(StorageClass::Function)
    };
    let own = || function.insts().filter(|&id| !module.is_debug(id));
    let nested = (callee.size.instructions - own().count()).saturating_mul(INSTRUCTION);
    let is_frame = |id| {
        matches!(module.op(id), Op::Function | Op::FunctionParameter | Op::FunctionEnd)
            || module.view(id).is_some_and(|Load { pointer }| is_local_pointer(pointer))
            || function.blocks.len() == 1 && (module.op(id) == Op::Label || module.op(id).is_return())
    };
    let invariant = find_invariant(module, meaning, function);
    // A handle is made again in each block.
    let survivors = |id| if is_handle(module, id) { callee.calling_blocks } else { callee.callers };
    let shared: usize = invariant.iter().map(|&id| words(id) * survivors(id)).sum();
    let copy =
        own().filter(|&id| !is_frame(id) && !invariant.contains(&id)).map(words).sum::<usize>().saturating_add(nested);
    let call =
        4 + function.params.iter().map(|&param| 1 + if is_local_pointer(param) { TEMPORARY } else { 0 }).sum::<usize>();
    let freed = if callee.is_pinned { 0 } else { own().map(words).sum::<usize>().saturating_add(nested) };
    let copies = copy.saturating_mul(callee.sites).saturating_add(shared);
    copies <= (call * callee.sites).saturating_add(freed)
}

/// What the first block computes alike at every call. The copies in one caller will mostly be merged.
fn find_invariant(module: &Module, meaning: &Meaning, function: &Function) -> FxHashSet<Id> {
    let entry = &function.blocks[BlockRef::entry()].body;
    let mut varying: FxHashSet<Id> = function.params.iter().copied().collect();
    let mut invariant = FxHashSet::default();
    for &id in entry.iter().filter(|&&id| !module.is_debug(id)) {
        let is_same = meaning.may_move(module, id, Motion::Recompute)
            && !module.operands(id).ids().any(|arg| varying.contains(&arg));
        if is_same { &mut invariant } else { &mut varying }.insert(id);
    }
    invariant
}
