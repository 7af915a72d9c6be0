//! Removes the functions and globals that nothing live mentions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{Facts, Settings};
use crate::analysis::CallGraph;
use crate::base::{Id, Table};
use crate::edit::descriptions::blank_debug_references;
use crate::ir::Module;
use crate::ir::views::{ForwardPointer, Mode};
use crate::listing::Operands;
use crate::spec::{BuiltIn, Capability, Decoration, ExecutionMode, Op, Presence, Section};

/// What may go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prune {
    Functions,
    Variables,
    Constants,
    All,
}

impl Prune {
    fn covers(self, op: Op) -> bool {
        match op {
            Op::Function => matches!(self, Self::Functions | Self::All),
            Op::Variable | Op::UntypedVariableKHR => matches!(self, Self::Variables | Self::All),
            _ if op == Op::Undef || op.is_constant() => matches!(self, Self::Constants | Self::All),
            _ => self == Self::All && (op.is_type() || matches!(op, Op::TypeForwardPointer | Op::ExtInstImport)),
        }
    }
}

struct Liveness {
    is_live: Table<Id, bool>,
    pending: Vec<Id>,
}

pub fn run(module: &mut Module, prune: Prune, facts: &Facts) -> bool {
    if prune == Prune::Functions && is_every_function_called(module) {
        return false;
    }
    let is_live = find_live(module, prune, facts);
    let count = module.functions.len();
    let mut orphans = Vec::new();
    module.functions.retain_mut(|function| {
        if !is_live[function.id] {
            orphans.append(&mut function.trailing);
        }
        is_live[function.id]
    });
    match module.functions.last_mut() {
        Some(last) => last.trailing.append(&mut orphans),
        None => orphans.into_iter().for_each(|id| module.append(id)),
    }
    let stays = |module: &Module, id| is_live[module.view(id).map_or(id, |ForwardPointer { pointer, .. }| pointer)];
    let changed = (module.functions.len() < count)
        | module.retain(Section::Imports, stays)
        | module.retain(Section::Globals, stays);
    if changed {
        blank_debug_references(module, |id| is_live.get(id) == Some(&false));
    }
    changed
}

fn is_every_function_called(module: &Module) -> bool {
    let graph = CallGraph::new(module);
    let (reached, _) = graph.callees_first(module.entry_functions().filter_map(|id| graph.function(id)));
    reached.len() == module.functions.len()
}

fn find_live(module: &Module, prune: Prune, facts: &Facts) -> Table<Id, bool> {
    let settings = facts.settings;
    let mut live = Liveness { is_live: Table::filled(module.id_count(), false), pending: Vec::new() };
    let functions: FxHashMap<_, _> = module.functions.iter().map(|function| (function.id, function)).collect();
    for &entry in module.section(Section::EntryPoints) {
        let keeps_all = settings.preserve_interface || prune != Prune::All || module.op(entry) != Op::EntryPoint;
        module
            .operands(entry)
            .ids()
            .filter(|&id| keeps_all || !module.op(id).is_variable())
            .for_each(|id| live.mark(id));
    }
    let settled = [Section::Capabilities, Section::Extensions, Section::ExecutionModes, Section::Sources];
    settled.into_iter().flat_map(|section| module.section(section)).for_each(|&id| live.mark(id));
    let declarations = module.section(Section::Imports).iter().chain(module.globals()).copied();
    let mut previous = None;
    for id in declarations.chain(module.functions.iter().map(|function| function.id)) {
        let is_observable = || {
            facts.meaning.observables.presence(module, id) != Presence::Inert
                && !(prune == Prune::Constants && repeats_local_size(module, id))
        };
        if !prune.covers(module.op(id)) || is_observable() || is_preserved(module, id, settings) {
            live.mark(id);
        }
        // An instruction without a result may continue the one before it.
        if let Some(continued) =
            previous.replace(id).filter(|_| !module.op(id).has_result() && module.op(id) != Op::TypeForwardPointer)
        {
            live.mark(continued);
        }
    }
    module.functions.iter().flat_map(|function| &function.trailing).for_each(|&id| live.mark(id));
    module.graphs.iter().for_each(|&id| live.mark(id));
    while let Some(id) = live.pending.pop() {
        match (module.op(id) == Op::Function).then(|| functions.get(&id)).flatten() {
            Some(function) => {
                // What is defined inside is visited here, and needs no turn of its own.
                function.insts().for_each(|inst| live.is_live[inst] = true);
                function.insts().for_each(|inst| live.mark_mentions(module, inst, false));
            }
            None => live.mark_mentions(module, id, module.is_debug(id)),
        }
    }
    live.is_live
}

/// Whether the user has asked for `id` to stay.
fn is_preserved(module: &Module, id: Id, settings: Settings) -> bool {
    let has = |kind| module.has_decoration(id, kind);
    settings.preserve_bindings && (has(Decoration::Binding) || has(Decoration::DescriptorSet))
        || settings.preserve_spec_constants && has(Decoration::SpecId)
}

/// Whether `id` is a `WorkgroupSize` that overrides nothing: a constant that each entry point's `LocalSize` equals.
fn repeats_local_size(module: &Module, id: Id) -> bool {
    let Some(size) = module.constant_value(id) else { return false };
    let says_size = |&id: &Id| {
        let Mode { function, mode } = module.view(id)?;
        let is_equal = module.rest::<Mode>(id).words().map(u64::from).eq(size.lanes.iter().copied());
        (mode == ExecutionMode::LocalSize && is_equal).then_some(function)
    };
    let sized: FxHashSet<Id> = module.section(Section::ExecutionModes).iter().filter_map(says_size).collect();
    module.decoration_word(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize.word())
        && !module.has_capability(Capability::Linkage)
        && module.entry_functions().all(|function| sized.contains(&function))
}

impl Liveness {
    #[inline]
    fn mark(&mut self, id: Id) {
        if !std::mem::replace(&mut self.is_live[id], true) {
            self.pending.push(id);
        }
    }

    /// A description of a variable or a function does not keep it.
    #[inline(always)]
    fn mark_mentions(&mut self, module: &Module, id: Id, is_description: bool) {
        let is_described = |arg| module.op(arg).is_variable() || module.op(arg) == Op::Function;
        module.result_type(id).into_iter().for_each(|ty| self.mark(ty));
        for arg in module.operands(id).ids() {
            if !(self.is_live[arg] || is_description && is_described(arg)) {
                self.mark(arg);
            }
        }
        if module.is_decorated(id) || module.has_locations() {
            self.mark_attachments(module, id);
        }
    }

    fn mark_attachments(&mut self, module: &Module, id: Id) {
        module.decorations(id).flat_map(|found| found.operands.ids()).for_each(|arg| self.mark(arg));
        module.for_each_marker_of(id, |marker| self.mark(marker));
    }
}
