//! Emitting a module instruction by instruction.

mod declare;
mod flow;
mod grammar;
mod interface;
mod operands;
#[cfg(test)]
mod tests;

use rustc_hash::FxHashMap;

pub use operands::IntoOperands;

use crate::base::{Diagnostic, Handle, Id, Table};
use crate::listing::{Header, Inst, Label, Listing, Operand, OperandRange, Shape};
use crate::spec::{AddressingModel, MemoryModel, Op, Section, StorageClass, Version};

/// Builds a module for a compiler.
///
/// Instructions may come in any order: each goes to the section that it belongs to, and local variables go to the top
/// of their function. Asking twice for a capability, extension, import, string, type or constant gives one.
///
/// [`emit`](Self::emit), [`value`](Self::value), [`declare`](Self::declare) and [`define`](Self::define) reach every
/// instruction of the grammar, and the other methods are shorthands. Operands are checked against the grammar. Nothing
/// panics: the first mistake is kept, and is the error of `finish`.
///
/// ```
/// use spvasm_opt::spirv::{Capability, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};
/// use spvasm_opt::{Builder, Version};
///
/// let mut b = Builder::new(Version::V1_3);
/// b.capability(Capability::Shader);
/// let (void, float) = (b.void_type(), b.float_type(32));
/// let color = b.variable(StorageClass::Output, float);
/// b.emit(Op::Decorate, (color, Decoration::Location, 0));
///
/// let main = b.reserve();
/// b.begin_function(main, void, &[]);
/// let half = b.float_constant(float, 0.5);
/// let one = b.value(Op::FAdd, float, [half, half]);
/// b.emit(Op::Store, [color, one]);
/// b.end();
///
/// b.entry_point(ExecutionModel::Fragment, main, "main");
/// b.emit(Op::ExecutionMode, (main, ExecutionMode::OriginUpperLeft));
/// assert!(b.finish().is_ok());
/// ```
#[derive(Debug)]
pub struct Builder {
    /// Has the header, the ids and the operands. Its instructions are put in at the end.
    listing: Listing,
    sections: [Vec<Inst>; Section::ALL.len()],
    /// Functions without a body, which must precede the others.
    imported: Vec<Inst>,
    functions: Vec<Inst>,
    /// Everything from the first instruction of a graph on.
    graphs: Vec<Inst>,
    open: Option<flow::OpenFunction>,
    is_defined: Table<Id, bool>,
    shared: FxHashMap<(Op, Option<Id>, Vec<Operand>), Id>,
    /// The positions, in their section, of the entry points whose interface is still to be listed.
    unlisted: Vec<usize>,
    shape: Shape,
    mistake: Option<String>,
}

impl Builder {
    /// An empty module. Its memory model is `Logical GLSL450`, unless an `OpMemoryModel` is emitted.
    pub fn new(version: Version) -> Self {
        Self {
            listing: Listing::new(Header { version, generator: 0 }),
            sections: Default::default(),
            imported: Vec::new(),
            functions: Vec::new(),
            graphs: Vec::new(),
            open: None,
            is_defined: Table::default(),
            shared: FxHashMap::default(),
            unlisted: Vec::new(),
            shape: Shape::default(),
            mistake: None,
        }
    }

    /// Emits an instruction without a result, such as `OpStore` or `OpDecorate`.
    pub fn emit(&mut self, op: Op, operands: impl IntoOperands) {
        let operands = operands::collect(operands);
        if is_shared(op) { _ = self.share(op, None, operands) } else { self.add(op, None, None, &operands) }
    }

    /// Emits an instruction with a type and a result, such as `OpIAdd` or `OpConstant`.
    pub fn value(&mut self, op: Op, ty: Id, operands: impl IntoOperands) -> Id {
        self.result(op, Some(ty), operands::collect(operands))
    }

    /// Emits an instruction with a result but no type, such as `OpTypeImage` or `OpString`.
    pub fn declare(&mut self, op: Op, operands: impl IntoOperands) -> Id {
        self.result(op, None, operands::collect(operands))
    }

    /// An id that may be used now, and is [defined](Self::define) later.
    pub fn reserve(&mut self) -> Id {
        self.is_defined.push(false);
        self.listing.labels.add(Label::Fresh)
    }

    /// Emits the instruction whose result is the [reserved](Self::reserve) `id`. A type or constant made so is never
    /// given to another who asks for the same, so it can have decorations of its own.
    ///
    /// ```
    /// # use spvasm_opt::{Builder, Version, spirv::Op};
    /// # let mut b = Builder::new(Version::V1_3);
    /// let (float, light) = (b.float_type(32), b.reserve());
    /// b.define(light, Op::TypeStruct, None, [float, float]);
    /// assert_ne!(b.struct_type(&[float, float]), light);
    /// ```
    pub fn define(&mut self, id: Id, op: Op, ty: Option<Id>, operands: impl IntoOperands) {
        self.add(op, ty, Some(id), &operands::collect(operands));
    }

    fn result(&mut self, op: Op, ty: Option<Id>, operands: Vec<Operand>) -> Id {
        if is_shared(op) && op.has_result() {
            return self.share(op, ty, operands);
        }
        let id = self.reserve();
        self.add(op, ty, Some(id), &operands);
        id
    }

    fn share(&mut self, op: Op, ty: Option<Id>, operands: Vec<Operand>) -> Id {
        self.once((op, ty, operands.clone()), |b, id| b.add(op, ty, op.has_result().then_some(id), &operands))
    }

    /// The id that `key` stands for. `make` defines it when it is first asked for.
    fn once(&mut self, key: (Op, Option<Id>, Vec<Operand>), make: impl FnOnce(&mut Self, Id)) -> Id {
        if let Some(&id) = self.shared.get(&key) {
            return id;
        }
        let id = self.reserve();
        self.shared.insert(key, id);
        make(self, id);
        id
    }

    fn add(&mut self, op: Op, ty: Option<Id>, result: Option<Id>, operands: &[Operand]) {
        if let Some(inst) = self.checked(op, ty, result, operands) {
            self.place(inst, operands);
        }
    }

    /// The instruction, if the grammar allows it.
    fn checked(&mut self, op: Op, ty: Option<Id>, result: Option<Id>, operands: &[Operand]) -> Option<Inst> {
        let mut ids = operands.iter().filter_map(|operand| operand.id()).chain(ty).chain(result);
        let verdict = if ids.any(|id| id.index() >= self.is_defined.len()) {
            Err("has an id from another builder".to_owned())
        } else if result.is_some_and(|id| std::mem::replace(&mut self.is_defined[id], true)) {
            Err("defines an id for the second time".to_owned())
        } else {
            grammar::check(&mut self.shape, op, ty, result, operands)
        };
        verdict.map_err(|mistake| self.fail(format!("{} {mistake}", op.name()))).ok()?;
        let inst = Inst {
            op,
            ty,
            result,
            operands: OperandRange::append(&mut self.listing.pool, operands.iter().copied()),
            place: None,
        };
        self.shape.learn(&inst, operands);
        Some(inst)
    }

    fn place(&mut self, inst: Inst, operands: &[Operand]) {
        let op = inst.op;
        let is_local = op.is_variable() && operands.first() == Some(&Operand::Word(StorageClass::Function.word()));
        let is_declaration =
            op.section() != Section::Globals || op.is_type() || op.is_constant() || op.is_variable() && !is_local;
        let is_in_graph =
            self.graphs.last().is_some_and(|last| !matches!(last.op, Op::GraphEndARM | Op::GraphEntryPointARM));
        if is_declaration || matches!(op, Op::TypeForwardPointer | Op::TypeStructContinuedINTEL) {
            self.sections[op.section() as usize].push(inst);
        } else if op == Op::Function || self.open.is_some() {
            self.place_in_function(inst);
        } else if is_in_graph || matches!(op, Op::GraphARM | Op::GraphEntryPointARM) {
            self.graphs.push(inst);
        } else if is_local
            || op.is_terminator()
            || op.is_merge()
            || matches!(op, Op::Label | Op::Store | Op::FunctionEnd)
        {
            self.fail(format!("{} is outside a function", op.name()));
        } else {
            self.sections[Section::Globals as usize].push(inst);
        }
    }

    fn fail(&mut self, mistake: impl Into<String>) {
        self.mistake.get_or_insert_with(|| mistake.into());
    }

    /// The module, or the first mistake. Whether it is valid is not asked.
    pub(crate) fn into_listing(mut self) -> Result<Listing, Diagnostic> {
        if self.open.is_some() {
            self.fail("a function is not ended");
        }
        if self.sections[Section::MemoryModel as usize].iter().all(|inst| inst.op != Op::MemoryModel) {
            self.emit(Op::MemoryModel, (AddressingModel::Logical, MemoryModel::GLSL450));
        }
        self.list_interfaces();
        let Self { mut listing, sections, imported, functions, graphs, is_defined, mistake, .. } = self;
        listing.insts = sections.into_iter().chain([imported, functions, graphs]).flatten().collect();
        let undefined = || listing.insts.iter().find(|inst| listing.mentions(inst).any(|id| !is_defined[id]));
        let mistake =
            mistake.or_else(|| Some(format!("{} uses a reserved id that is never defined", undefined()?.op.name())));
        mistake.map_or(Ok(listing), |mistake| Err(Diagnostic::error(mistake)))
    }
}

/// Whether a second instruction with the same operands would say nothing new.
fn is_shared(op: Op) -> bool {
    matches!(op, Op::Capability | Op::Extension | Op::ExtInstImport | Op::String)
        || op.is_type()
        || op.is_constant() && !op.is_spec_constant()
}
