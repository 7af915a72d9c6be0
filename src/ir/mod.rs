//! A module as a flat SSA graph of blocks. The IR is SPIR-V: nothing is translated, merged or reordered.
//!
//! Every instruction is an [`Id`], whether or not it has a result, and lives in one arena. Sections and blocks are
//! ordered lists of ids; an instruction is removed by leaving it out of its list. There are no use lists.
//!
//! Between passes:
//! - every id that an instruction mentions is in some list, and none is forwarded (see [`Module::forward`]);
//! - branches, merges and phis mention only labels of their own function;
//! - `OpLine`, `DebugLine`, `DebugScope` and their opposites are in no list, but part of each [`Origin`].

pub mod builder;
mod compact;
mod constants;
mod decorations;
mod forwarding;
mod function;
mod insts;
mod intern;
mod location;
mod lower;
mod pointers;
mod raise;
mod scopes;
mod types;
pub mod views;

pub use decorations::Decorated;
pub use function::{Block, BlockRef, Function, Merge};
pub use location::{Location, Origin};
pub use pointers::UnknownStep;
pub use scopes::SourceScope;
pub use types::{Lanes, Type};

use crate::base::{Handle, Id, Place, Table};
use crate::listing::{Comments, Header, Label, Labels, Operand, OperandRange, Operands};
use crate::spec::{Capability, DebugOp, ExtSet, Glsl, Import, Op, Section, Version};

#[derive(Clone, Copy, Debug)]
struct Node {
    op: Op,
    /// Spares most instructions a look into the index of decorations.
    is_decorated: bool,
    ty: Option<Id>,
    operands: OperandRange,
}

#[derive(Clone, Debug)]
pub struct Module {
    pub header: Header,
    pub functions: Vec<Function>,
    /// The data graphs of `SPV_ARM_graph` and their entry points, which follow the functions. No pass looks into
    /// them, and whatever they mention is live.
    pub graphs: Vec<Id>,
    pub labels: Labels,
    pub comments: Comments,
    sections: [Vec<Id>; Section::ALL.len()],
    nodes: Table<Id, Node>,
    pool: Vec<Operand>,
    origins: Table<Id, Origin>,
    locations: location::Locations,
    forwarding: forwarding::Forwarding,
    decorations: decorations::Index,
    /// Built when it is first needed.
    interned: Option<intern::Index>,
    /// It reaches as far as the last import, which is among the first ids.
    imports: Table<Id, Option<Import>>,
    /// By opcode, whether an instruction has ever had it.
    has_had: Box<[bool; Op::COUNT]>,
}

impl Module {
    pub fn new(header: Header) -> Self {
        Self {
            header,
            functions: Vec::new(),
            graphs: Vec::new(),
            labels: Labels::default(),
            comments: Comments::default(),
            sections: Default::default(),
            nodes: Table::default(),
            pool: Vec::new(),
            origins: Table::default(),
            locations: location::Locations::default(),
            forwarding: forwarding::Forwarding::default(),
            decorations: decorations::Index::default(),
            interned: None,
            imports: Table::default(),
            has_had: Box::new([false; Op::COUNT]),
        }
    }

    pub fn version(&self) -> Version {
        self.header.version
    }

    /// How many ids there are, removed ones included: the size of a table that they index.
    pub fn id_count(&self) -> usize {
        self.nodes.len()
    }

    /// If not, no instruction has the opcode, and a search for one can be spared.
    #[inline]
    pub fn may_have(&self, op: Op) -> bool {
        self.has_had[op as usize]
    }

    #[inline]
    pub fn op(&self, id: Id) -> Op {
        self.nodes[id].op
    }

    #[inline]
    pub fn result_type(&self, id: Id) -> Option<Id> {
        self.nodes[id].ty
    }

    /// The type of `value`, which must have one.
    #[inline]
    #[track_caller]
    pub fn type_of(&self, value: Id) -> Id {
        self.nodes[value].ty.expect("a value has a type")
    }

    /// The operands after the type and the result.
    #[inline]
    pub fn operands(&self, id: Id) -> &[Operand] {
        &self.pool[self.nodes[id].operands.indices()]
    }

    #[inline]
    pub fn operands_mut(&mut self, id: Id) -> &mut [Operand] {
        &mut self.pool[self.nodes[id].operands.indices()]
    }

    /// Operand `index` of `id`, which the grammar must make an id.
    #[inline]
    #[track_caller]
    pub fn arg(&self, id: Id, index: usize) -> Id {
        self.operands(id)[index].id().expect("the operand is an id")
    }

    /// Operand `index` of `id`, which the grammar must make a literal.
    #[inline]
    #[track_caller]
    pub fn word(&self, id: Id, index: usize) -> u32 {
        self.operands(id)[index].word().expect("the operand is a literal")
    }

    /// The type of `id` and the ids among its operands.
    pub fn mentions(&self, id: Id) -> impl Iterator<Item = Id> {
        self.result_type(id).into_iter().chain(self.operands(id).ids())
    }

    pub fn origin(&self, id: Id) -> Origin {
        self.origins[id]
    }

    pub fn set_origin(&mut self, id: Id, origin: Origin) {
        self.origins[id] = origin;
    }

    pub fn place(&self, id: Id) -> Option<Place> {
        self.origins[id].place
    }

    /// How a message refers to `id`.
    pub fn describe(&self, id: Id) -> String {
        self.labels.describe(id)
    }

    /// Makes an instruction, which the caller puts in a list.
    pub fn add(&mut self, op: Op, ty: Option<Id>, operands: &[Operand], origin: Origin) -> Id {
        let operands = OperandRange::append(&mut self.pool, operands.iter().copied());
        self.add_node(Node { op, is_decorated: false, ty, operands }, origin)
    }

    /// Makes a copy of an instruction, with its decorations and its origin but without its name.
    pub fn duplicate(&mut self, id: Id) -> Id {
        let copy = self.copy_node(id, self.origins[id]);
        self.copy_decorations(id, copy, |_| true);
        copy
    }

    #[inline]
    fn copy_node(&mut self, id: Id, origin: Origin) -> Id {
        let (node, start) = (self.nodes[id], self.pool.len());
        self.pool.extend_from_within(node.operands.indices());
        let operands = (start..self.pool.len()).into();
        self.add_node(Node { is_decorated: false, operands, ..node }, origin)
    }

    /// Makes room for so many more instructions.
    pub fn reserve(&mut self, instructions: usize) {
        self.labels.reserve(instructions);
        self.origins.reserve(instructions);
        self.nodes.reserve(instructions);
        self.pool.reserve(2 * instructions);
    }

    #[inline]
    fn add_node(&mut self, node: Node, origin: Origin) -> Id {
        self.has_had[node.op as usize] = true;
        self.labels.add(Label::Fresh);
        self.origins.push(origin);
        self.nodes.push(node)
    }

    /// Makes `id` another instruction of the same type. It keeps its name, decorations and comments.
    pub fn rewrite(&mut self, id: Id, op: Op, operands: &[Operand]) {
        self.set_op(id, op);
        self.set_operands(id, operands);
        if op == Op::Phi {
            // Nothing may stand between a label and its phis.
            self.origins[id].location = None;
        }
    }

    fn set_op(&mut self, id: Id, op: Op) {
        self.nodes[id].op = op;
        self.has_had[op as usize] = true;
    }

    pub fn set_operands(&mut self, id: Id, operands: &[Operand]) {
        let old = self.nodes[id].operands.indices();
        self.nodes[id].operands = if operands.len() <= old.len() {
            let kept = old.start..old.start + operands.len();
            self.pool[kept.clone()].copy_from_slice(operands);
            kept.into()
        } else {
            OperandRange::append(&mut self.pool, operands.iter().copied())
        };
    }

    /// Makes `value` operand `index` of `id`, where the index was found by a search.
    pub fn set_arg(&mut self, id: Id, index: usize, value: Id) {
        self.operands_mut(id)[index] = value.into();
    }

    pub fn set_type(&mut self, id: Id, ty: Id) {
        self.nodes[id].ty = Some(ty);
    }

    /// Passes each id among the operands of `id` through `map`.
    #[inline]
    pub fn map_args(&mut self, id: Id, mut map: impl FnMut(Id) -> Id) {
        for operand in self.operands_mut(id) {
            if let Operand::Id(arg) = operand {
                *arg = map(*arg);
            }
        }
    }

    pub fn section(&self, section: Section) -> &[Id] {
        &self.sections[section as usize]
    }

    pub fn globals(&self) -> &[Id] {
        self.section(Section::Globals)
    }

    /// Makes an instruction at the end of the section that its opcode belongs to.
    pub fn declare(&mut self, op: Op, ty: Option<Id>, operands: &[Operand]) -> Id {
        let id = self.add(op, ty, operands, Origin::default());
        self.append(id);
        id
    }

    /// Puts `id` at the end of the section that its opcode belongs to.
    pub fn append(&mut self, id: Id) {
        let op = self.op(id);
        self.sections[op.section() as usize].push(id);
        match op.section() {
            Section::Annotations => self.index_annotation(id),
            Section::Imports => self.index_import(id),
            _ => {}
        }
    }

    fn index_import(&mut self, id: Id) {
        self.imports.resize(self.imports.len().max(id.index() + 1), None);
        self.imports[id] = Some(Import::named(&self.operands(id).split_string().0));
    }

    /// Lets `edit` change a section and its instructions at will. While it runs, the module has that section empty,
    /// and what is declared there follows `edit`'s result.
    pub fn edit_section<R>(&mut self, section: Section, edit: impl FnOnce(&mut Self, &mut Vec<Id>) -> R) -> R {
        let mut ids = std::mem::take(&mut self.sections[section as usize]);
        let result = edit(self, &mut ids);
        ids.append(&mut self.sections[section as usize]);
        self.sections[section as usize] = ids;
        self.reindex(section);
        result
    }

    fn reindex(&mut self, section: Section) {
        match section {
            Section::Annotations => self.reindex_annotations(),
            Section::Globals => self.interned = None,
            Section::Imports => {
                self.imports = Table::default();
                self.section(section).to_vec().into_iter().for_each(|id| self.index_import(id));
            }
            _ => {}
        }
    }

    /// Removes from a section what `keep` refuses, and says whether there was any.
    pub fn retain(&mut self, section: Section, mut keep: impl FnMut(&Self, Id) -> bool) -> bool {
        let Some(first) = self.section(section).iter().position(|&id| !keep(self, id)) else { return false };
        let kept: Vec<Id> = self.section(section)[first + 1..].iter().copied().filter(|&id| keep(self, id)).collect();
        self.edit_section(section, |_, ids| drop(ids.splice(first.., kept)));
        true
    }

    /// Runs `pass` on each function that has a body, and says whether it changed any. While it runs, the module has
    /// no functions.
    pub fn edit_functions(&mut self, mut pass: impl FnMut(&mut Self, &mut Function) -> bool) -> bool {
        let mut functions = std::mem::take(&mut self.functions);
        let mut changed = false;
        for function in functions.iter_mut().filter(|function| function.has_body()) {
            changed |= pass(self, function);
        }
        self.functions = functions;
        changed
    }

    /// Calls `visit` on every instruction, in the order of the file.
    #[inline]
    pub fn for_each_inst(&self, mut visit: impl FnMut(Id)) {
        for &id in self.sections.iter().flatten() {
            visit(id);
        }
        for function in &self.functions {
            for id in function.insts() {
                visit(id);
            }
            function.trailing.iter().copied().for_each(&mut visit);
        }
        self.graphs.iter().copied().for_each(visit);
    }

    /// Whether the module declares `wanted`, or a capability that implies it.
    pub fn has_capability(&self, wanted: Capability) -> bool {
        let declared = self.section(Section::Capabilities).iter().filter_map(|&id| self.operands(id).last()?.word());
        declared.filter_map(Capability::from_word).any(|capability| capability.implies(wanted))
    }

    /// The `OpEntryPoint`s.
    pub fn entry_points(&self) -> impl Iterator<Item = Id> {
        self.section(Section::EntryPoints).iter().copied().filter(|&id| self.op(id) == Op::EntryPoint)
    }

    /// The functions that are entry points, once for each `OpEntryPoint`.
    pub fn entry_functions(&self) -> impl Iterator<Item = Id> {
        self.entry_points().map(|id| self.arg(id, 1))
    }

    /// The variables that an `OpEntryPoint` lists.
    pub fn interface(&self, entry_point: Id) -> impl Iterator<Item = Id> {
        self.operands(entry_point).ids().skip(1)
    }

    /// What is known of the set that `id` imports.
    #[inline]
    pub fn import(&self, id: Id) -> Option<Import> {
        *self.imports.get(id)?
    }

    /// The set and the number of an extended instruction. Its own operands start at index 2.
    #[inline(always)]
    pub fn ext_inst(&self, id: Id) -> Option<(Import, u32)> {
        if !self.op(id).is_ext_inst() {
            return None;
        }
        let &[Operand::Id(set), Operand::Word(number), ..] = self.operands(id) else { return None };
        Some((self.import(set)?, number))
    }

    #[inline]
    pub fn glsl_op(&self, id: Id) -> Option<Glsl> {
        Glsl::from_word(self.ext_inst(id).filter(|(import, _)| import.set == Some(ExtSet::GlslStd450))?.1)
    }

    /// Whether `id` is of a set that describes the source program. It never counts as a use or as a cost.
    #[inline]
    pub fn is_debug(&self, id: Id) -> bool {
        self.ext_inst(id).is_some_and(|(import, _)| import.is_debug_info())
    }

    /// Whether `id` is of a set whose name starts with `NonSemantic.`.
    #[inline]
    pub fn is_non_semantic(&self, id: Id) -> bool {
        self.ext_inst(id).is_some_and(|(import, _)| import.is_non_semantic)
    }

    #[inline]
    pub fn debug_op(&self, id: Id) -> Option<DebugOp> {
        DebugOp::from_word(self.ext_inst(id).filter(|(import, _)| import.is_debug_info())?.1)
    }

    pub fn has_debug_info(&self) -> bool {
        self.section(Section::Imports).iter().any(|&id| self.import(id).is_some_and(Import::is_debug_info))
    }
}
