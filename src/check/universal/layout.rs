//! The order of a module's instructions, which only the listing shows.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::{Diagnostic, Table};
use crate::check::frame::*;
use crate::listing::{Inst, Listing};
use crate::spec::{DebugOp, Import};

use super::ids::{is_annotation, is_core_code};
use super::signatures;

pub const RULES: &[Rule] = &[
    Rule::listing("layout.order", |listing| Vec::from_iter(order(listing).err())),
    Rule::module("layout.between-functions", between_functions).safety(),
    Rule::listing("layout.forward-reference", |listing| Vec::from_iter(forward_references(listing).err())),
    Rule::each("layout.outside-function", is_code, outside_function).safety(),
];

/// How far a function has come. Each stage has instructions that a later one may not have.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Parameters,
    Variables,
    Phis,
    Body,
    BetweenBlocks,
}

/// What an `OpExtInst` is, as far as its place goes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Extended {
    Semantic,
    NonSemantic,
    /// Debug information that describes a declaration, and stands among the globals.
    GlobalDebug,
    /// Debug information about code.
    LocalDebug,
}

struct Layout<'a> {
    listing: &'a Listing,
    imports: FxHashMap<Id, Import>,

    /// `None` from the first function on.
    section: Option<Section>,
    /// `None` outside a function.
    stage: Option<Stage>,
    has_memory_model: bool,
    has_definition: bool,
    /// Graphs follow the functions, and have a layout of their own.
    has_graphs: bool,
    previous: Op,
}

fn order(listing: &Listing) -> Result<(), Diagnostic> {
    let mut layout = Layout {
        listing,
        imports: FxHashMap::default(),

        section: Some(Section::Capabilities),
        stage: None,
        has_memory_model: false,
        has_definition: false,
        has_graphs: listing.insts.iter().any(|inst| inst.op.class() == OpClass::Graph),
        previous: Op::Nop,
    };
    for (index, inst) in listing.insts.iter().enumerate() {
        let verdict = match layout.stage {
            None => layout.outside_function(inst),
            Some(stage) => layout.in_function(inst, stage, listing.insts.get(index + 1)),
        };
        verdict.map_err(|rule| Diagnostic::error(format!("{} {rule}", inst.op.name())).at(inst.place))?;
        layout.previous = inst.op;
    }
    if layout.has_memory_model { Ok(()) } else { Err(Diagnostic::error("the module has no OpMemoryModel")) }
}

/// Checks that ids are defined in time where the safety net, which walks the IR, does not know their order.
fn forward_references(listing: &Listing) -> Result<(), Diagnostic> {
    let mut positions = Table::filled(listing.labels.len(), None);
    let mut non_semantic = FxHashSet::default();
    for (position, inst) in (0_u32..).zip(&listing.insts) {
        if let Some(id) = inst.result {
            positions[id] = Some(position);
            if inst.op == Op::ExtInstImport && Import::named(&listing.operands(inst).split_string().0).is_non_semantic {
                non_semantic.insert(id);
            }
        }
    }
    let definition = |id: Id| positions[id].map(|position| &listing.insts[position as usize]);
    let is_non_semantic = |set| non_semantic.contains(&set);
    for (position, inst) in (0..).zip(&listing.insts) {
        let mut ids = listing.operands(inst).ids();
        let (limit, what) = match inst.op {
            Op::ExtInstWithForwardRefsKHR if ids.next().is_some_and(is_non_semantic) => {
                if ids.all(|id| positions[id].is_some_and(|defined| defined < position)) {
                    let message = format!("{}: nothing that it mentions is defined later", inst.op.name());
                    return Err(Diagnostic::error(message).at(inst.place));
                }
                continue;
            }
            Op::Source | Op::Line => (Some(position), "it"),
            Op::ExtInst if ids.next().is_some_and(is_non_semantic) => (Some(position), "it"),
            Op::DecorateId | Op::MemberDecorateIdEXT => (ids.next().and_then(|target| positions[target]), "the target"),
            _ => continue,
        };
        // A decoration may mention any function, and an alias scope stands among the decorations.
        let is_exempt = |id| match definition(id).map(|found| found.op) {
            Some(Op::Function) => inst.op != Op::ExtInst,
            op => matches!(op, None | Some(Op::AliasScopeListDeclINTEL)),
        };
        if let Some(late) = ids.find(|&id| positions[id] >= limit && limit.is_some() && !is_exempt(id)) {
            let message =
                format!("{}: {} must be defined before {what}", inst.op.name(), listing.labels.describe(late));
            return Err(Diagnostic::error(message).at(inst.place));
        }
    }
    Ok(())
}

impl Layout<'_> {
    fn outside_function(&mut self, inst: &Inst) -> Verdict {
        match (inst.op, inst.result) {
            (Op::ExtInstImport, Some(id)) => {
                self.imports.insert(id, Import::named(&self.listing.operands(inst).split_string().0));
            }
            (Op::MemoryModel, _) if std::mem::replace(&mut self.has_memory_model, true) => {
                fail!("may appear only once");
            }
            (Op::Function | Op::GraphARM, _) => {
                (self.section, self.stage) = (None, (inst.op == Op::Function).then_some(Stage::Parameters));
                return Ok(());
            }
            (Op::SamplerImageAddressingModeNV, _) => require!(self.has_memory_model, "must follow the OpMemoryModel"),
            (Op::SourceContinued, _) => {
                require!(matches!(self.previous, Op::Source | Op::SourceContinued), "must follow an OpSource");
            }
            (op, _) if op.declares_aliasing() => return Ok(()),
            _ => {}
        }
        let extended = self.extended(inst);
        if matches!(extended, Some(Extended::Semantic | Extended::LocalDebug)) && !self.has_graphs {
            fail!("of this kind must stand in a block of a function");
        }
        let section = inst.op.section();
        match self.section {
            Some(current) if current <= section => self.section = Some(section),
            Some(current) => fail!("must come before the {}", describe(current)),
            None if section == Section::Globals && extended != Some(Extended::GlobalDebug) => {}
            None => fail!("must come before the functions"),
        }
        Ok(())
    }

    fn in_function(&mut self, inst: &Inst, stage: Stage, next: Option<&Inst>) -> Verdict {
        let extended = self.extended(inst);
        self.stage = match inst.op {
            Op::Line | Op::NoLine => Some(stage),
            _ if extended == Some(Extended::LocalDebug) => Some(stage),
            _ if extended == Some(Extended::GlobalDebug) => {
                fail!("of this kind must come before the functions");
            }
            Op::FunctionParameter => Some(stage),
            Op::FunctionEnd if stage == Stage::Parameters && self.has_definition => {
                fail!("ends a declaration, which must come before all definitions of functions");
            }
            Op::FunctionEnd => None,
            Op::Label => {
                self.has_definition = true;
                Some(if stage == Stage::Parameters { Stage::Variables } else { Stage::Phis })
            }
            Op::Phi if stage != Stage::Phis => {
                fail!("must stand at the start of a block that is not its function's first");
            }
            Op::Variable | Op::UntypedVariableKHR | Op::Phi => Some(stage),
            op if op.is_merge() && !next.is_some_and(|next| next.op.is_branch()) => {
                fail!("must stand right before its block's branch");
            }
            op if op.is_terminator() => Some(Stage::BetweenBlocks),
            _ if matches!(stage, Stage::Parameters | Stage::BetweenBlocks) => {
                fail!("must stand in a block");
            }
            _ => Some(Stage::Body),
        };
        Ok(())
    }

    fn extended(&self, inst: &Inst) -> Option<Extended> {
        let operands = Some(self.listing.operands(inst)).filter(|_| inst.op.is_ext_inst())?;
        let import = self.imports.get(&operands.first()?.id()?)?;
        Some(match DebugOp::from_word(operands.get(1)?.word()?) {
            _ if !import.is_debug_info() && import.is_non_semantic => Extended::NonSemantic,
            _ if !import.is_debug_info() => Extended::Semantic,
            Some(DebugOp::DebugScope | DebugOp::DebugNoScope | DebugOp::DebugDeclare | DebugOp::DebugValue)
            | Some(DebugOp::DebugLine | DebugOp::DebugNoLine | DebugOp::DebugFunctionDefinition) => {
                Extended::LocalDebug
            }
            Some(_) => Extended::GlobalDebug,
            None => Extended::NonSemantic,
        })
    }
}

fn describe(section: Section) -> &'static str {
    match section {
        Section::Capabilities => "capabilities",
        Section::Extensions => "extensions",
        Section::Imports => "imports of extended instruction sets",
        Section::MemoryModel => "memory model",
        Section::EntryPoints => "entry points",
        Section::ExecutionModes => "execution modes",
        Section::Sources => "strings and source text",
        Section::Names => "names",
        Section::Processes => "OpModuleProcessed instructions",
        Section::Annotations => "decorations",
        Section::Globals => "types, constants and global variables",
    }
}

fn is_code(op: Op) -> bool {
    let declares = op.is_type()
        || op.is_constant()
        || op.is_variable()
        || op.is_graph_part()
        || matches!(op, Op::ConstantPipeStorage | Op::GraphConstantARM | Op::Undef | Op::PoisonKHR);
    op.section() == Section::Globals && !declares && (is_core_code(op) || signatures::is_described(op))
}

#[inline]
fn outside_function(inst: &Subject) -> Verdict {
    let may_be_global = || is_annotation(inst, inst.id) || inst.has(Capability::GraphARM);
    require!(inst.facts[inst.id].home != GLOBAL || may_be_global(), "it must stand in a block of a function");
    Ok(())
}

fn between_functions(cx: &Context, report: &mut Report) {
    let is_remark = |inst: &Subject| is_annotation(cx, inst.id) || matches!(inst.op, Op::Line | Op::NoLine);
    report.each(cx.module.functions.iter().flat_map(|function| function.trailing.iter().copied()), |inst| {
        require!(is_remark(inst), "it cannot follow a function");
        Ok(())
    });
    report.each(cx.module.graphs.iter().copied(), |inst| {
        let computes = inst.op.is_graph_part() || inst.op.is_ext_inst() || inst.op == Op::CompositeExtract;
        require!(computes || is_remark(inst), "it cannot stand among the graphs");
        let is_outside_functions = inst.operands.ids().all(|id| cx.facts[id].home == GLOBAL);
        require!(is_outside_functions || is_remark(inst), "a graph cannot use what a function defines");
        Ok(())
    });
}
