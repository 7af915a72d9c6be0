//! Removes the functions and globals that nothing live mentions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Settings;
use crate::base::{Id, Table};
use crate::ir::{Module, Origin};
use crate::listing::{Operand, Operands};
use crate::spec::{BuiltIn, Capability, DebugOp, Decoration, ExecutionMode, LinkageType, Op, Section, StorageClass};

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

pub fn run(module: &mut Module, prune: Prune, settings: Settings) -> bool {
    let is_live = find_live(module, prune, settings);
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
    let stays =
        |module: &Module, id| is_live[if module.op(id) == Op::TypeForwardPointer { module.arg(id, 0) } else { id }];
    let changed = (module.functions.len() < count)
        | module.retain(Section::Imports, stays)
        | module.retain(Section::Globals, stays);
    if changed {
        blank_debug_references(module, |id| is_live.get(id) == Some(&false));
    }
    changed
}

fn find_live(module: &Module, prune: Prune, settings: Settings) -> Table<Id, bool> {
    let mut live = Liveness { is_live: Table::filled(module.id_count(), false), pending: Vec::new() };
    let functions: FxHashMap<_, _> = module.functions.iter().map(|function| (function.id, function)).collect();
    for &entry in module.section(Section::EntryPoints) {
        // The next stage may declare an output, so that stays whether or not it is written.
        let is_droppable = |id| {
            module.storage_class(id).is_some_and(|class| class != StorageClass::Output)
                && !module.enables_sample_shading(id)
        };
        let keeps_all = settings.preserve_interface || prune != Prune::All || module.op(entry) != Op::EntryPoint;
        module.operands(entry).ids().filter(|&id| keeps_all || !is_droppable(id)).for_each(|id| live.mark(id));
    }
    let settled = [Section::Capabilities, Section::Extensions, Section::ExecutionModes, Section::Sources];
    settled.into_iter().flat_map(|section| module.section(section)).for_each(|&id| live.mark(id));
    let declarations = module.section(Section::Imports).iter().chain(module.globals()).copied();
    let mut previous = None;
    for id in declarations.chain(module.functions.iter().map(|function| function.id)) {
        if !prune.covers(module.op(id))
            || is_root(module, id, settings) && !(prune == Prune::Constants && repeats_local_size(module, id))
        {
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
        match functions.get(&id).filter(|_| module.op(id) == Op::Function) {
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

fn is_root(module: &Module, id: Id, settings: Settings) -> bool {
    module.decorations(id).filter(|found| found.member.is_none()).any(|found| match found.kind {
        Decoration::LinkageAttributes => found.operands.last() != Some(&Operand::Word(LinkageType::Import.word())),
        // `WorkgroupSize` overrides the execution mode, used or not.
        Decoration::BuiltIn => module.op(id).is_constant(),
        Decoration::Binding | Decoration::DescriptorSet => settings.preserve_bindings,
        Decoration::SpecId => settings.preserve_spec_constants,
        _ => false,
    })
}

/// Whether `id` is a `WorkgroupSize` that overrides nothing: a constant that each entry point's `LocalSize` equals.
fn repeats_local_size(module: &Module, id: Id) -> bool {
    let Some(size) = module.constant_value(id) else { return false };
    let says_size = |&&mode: &&Id| {
        module.word(mode, 1) == ExecutionMode::LocalSize.word()
            && module.operands(mode)[2..].words().map(u64::from).eq(size.lanes.iter().copied())
    };
    let sized: FxHashSet<Id> =
        module.section(Section::ExecutionModes).iter().filter(says_size).map(|&mode| module.arg(mode, 0)).collect();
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
    #[inline]
    fn mark_mentions(&mut self, module: &Module, id: Id, is_description: bool) {
        let is_described = |arg| module.op(arg).is_variable() || module.op(arg) == Op::Function;
        module.mentions(id).filter(|&arg| !(is_description && is_described(arg))).for_each(|arg| self.mark(arg));
        module.decorations(id).flat_map(|found| found.operands.ids()).for_each(|arg| self.mark(arg));
        module.markers(id).for_each(|marker| self.mark(marker));
    }
}

/// Puts `DebugInfoNone`, which says "optimized away", where the description of the source mentions what `is_gone`.
pub fn blank_debug_references(module: &mut Module, is_gone: impl Fn(Id) -> bool) {
    if !module.has_debug_info() {
        return;
    }
    module.edit_section(Section::Globals, |module, globals| {
        let mut blanks: Vec<Id> = Vec::new();
        for id in std::mem::take(globals) {
            if module.debug_op(id) == Some(DebugOp::DebugInfoNone) {
                blanks.push(id);
            } else if module.is_debug(id) && module.operands(id).ids().any(&is_gone) {
                let set = module.arg(id, 0);
                let blank = blanks.iter().copied().find(|&blank| module.arg(blank, 0) == set).unwrap_or_else(|| {
                    let operands = [set.into(), Operand::Word(DebugOp::DebugInfoNone.word())];
                    let blank = module.add(Op::ExtInst, module.result_type(id), &operands, Origin::default());
                    globals.push(blank);
                    blanks.push(blank);
                    blank
                });
                module.map_args(id, |arg| if is_gone(arg) { blank } else { arg });
            }
            globals.push(id);
        }
    });
}
