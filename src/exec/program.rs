//! An entry point with its specialization: the sizes of types, the values of constants, and a slot for every value.

use std::ops::Range;

use super::buffers::DESCRIPTOR_STRIDE;
use super::cell::{Cell, Pointer, Space};
use super::code::{Code, EntryPoint, is_subgroup_matrix};
use super::compute::Computed;
use super::inputs::{Key, SpecConstant};
use super::ports::{Port, ports_of};
use super::qualifiers::Qualifiers;
use super::resource::{Resource, resource_of};
use super::stop::{Result, Stop};
use super::tensors;
use super::types::{LayoutRef, Leaf, Tile, Types};
use super::values::{Inst, Slot, Storage, Values};
use crate::base::{Id, Table};
use crate::ir::views::Mode;
use crate::listing::{Operand, Operands};
use crate::spec::{BuiltIn, Decoration, ExecutionMode, Op, Section, StorageClass};

/// The most cells in a machine, which is 256 MiB.
pub const CELL_BUDGET: u64 = 1 << 24;
/// The most invocations in a workgroup.
const WORKGROUP_BUDGET: u64 = 1 << 16;
/// The invocations that run side by side in a stage without workgroups.
const QUAD: [u32; 3] = [4, 1, 1];

/// Gives a specialization constant its bits.
type Specialize<'a> = dyn FnMut(SpecConstant) -> Result<u64> + 'a;

/// What becomes of a constant that the interpreter has no model of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unknowns {
    /// Using it is an error.
    Refuse,
    /// It has a value that depends only on its opcode and literals.
    Invent,
}

/// A global variable that is held in cells.
pub struct Variable {
    pub id: Id,
    pub class: StorageClass,
    pub contents: LayoutRef,
    pub initializer: Option<Id>,
    pub ports: Vec<(Port, Leaf)>,
}

pub struct Program<'m> {
    pub code: &'m Code<'m>,
    pub entry: &'m EntryPoint,
    pub types: Types,
    pub slots: Table<Id, Slot>,
    /// The cells before the first frame, with the constants filled in.
    pub shared: Vec<Cell>,
    pub frame_len: usize,
    pub variables: Vec<Variable>,
    /// What each [`Space`] of bytes stands for.
    pub resources: Vec<Resource>,
    /// The blocks in workgroup memory that have an initializer, with that.
    pub initialized_blocks: Vec<(Id, Id)>,
    pub specialization: Vec<(SpecConstant, u64)>,
    pub workgroup_size: [u32; 3],
    pub subgroup_size: u32,
}

impl<'m> Program<'m> {
    pub fn new(
        code: &'m Code<'m>,
        entry: &'m EntryPoint,
        subgroup_size: u32,
        unknowns: Unknowns,
        specialize: &mut Specialize,
    ) -> Result<Self> {
        let module = code.module;
        let types = Types::new(module);
        let absent = Slot { storage: Storage::Absent, start: 0, len: 0, layout: types.empty };
        let mut program = Self {
            code,
            entry,
            types,
            slots: Table::filled(module.id_count(), absent),
            shared: Vec::new(),
            frame_len: 0,
            variables: Vec::new(),
            resources: vec![Resource::Physical, Resource::Texels],
            initialized_blocks: Vec::new(),
            specialization: Vec::new(),
            workgroup_size: QUAD,
            subgroup_size,
        };
        for &id in module.globals() {
            program.declare(Inst::new(module, id), unknowns, specialize).map_err(|stop| stop.at(id))?;
        }
        for function in &module.functions {
            function.params.iter().for_each(|&id| program.allocate(id, Storage::Frame, 0));
            for &id in function.blocks.values().flat_map(|block| block.phis.iter().chain(&block.body)) {
                let contents = module.op(id).is_variable().then(|| program.contents(id));
                program.allocate(id, Storage::Frame, contents.map_or(0, |layout| program.types[layout].cells));
            }
        }
        program.workgroup_size = program.find_workgroup_size().map_err(|stop| stop.at(entry.inst))?;
        Ok(program)
    }

    fn constants(&self) -> Values<'_> {
        self.values(&self.shared, self.shared.len())
    }

    #[inline]
    pub fn values<'a>(&'a self, cells: &'a [Cell], frame: usize) -> Values<'a> {
        Values { code: self.code, entry: self.entry, types: &self.types, slots: &self.slots, cells, frame }
    }

    pub fn invocations(&self) -> u32 {
        self.workgroup_size.iter().product()
    }

    /// How many cells a dispatch sets up, if so many invocations of a workgroup run.
    pub fn setup_cells(&self, invocations: usize) -> u64 {
        (self.shared.len() + self.frame_len * invocations) as u64
    }

    /// The storage class and the cells of the variable that all invocations share, and that holds the cell `offset`.
    #[inline]
    pub fn shared_variable_at(&self, offset: u64) -> Option<(StorageClass, Range<u64>)> {
        if offset >= self.shared.len() as u64 {
            return None;
        }
        self.variables.iter().find_map(|variable| {
            let slot = self.slots[variable.id];
            let start = u64::from(slot.start) + u64::from(slot.len);
            let range = start..start + self.types[variable.contents].cells;
            (slot.storage == Storage::Shared && range.contains(&offset)).then_some((variable.class, range))
        })
    }

    /// Whether `variable` is in the entry point's interface.
    pub fn lists(&self, variable: Id) -> bool {
        self.code.module.interface(self.entry.inst).any(|id| id == variable)
    }

    /// Applies relaxed precision to those of the `cells` of a type that `qualifiers`, or those of a member, ask it for.
    pub fn relax(&self, layout: LayoutRef, qualifiers: Qualifiers, cells: &mut [Cell]) -> Result {
        let mut cells = cells.iter_mut();
        self.types.for_each_leaf(layout, |at| {
            let cell = cells.next().ok_or_else(Stop::malformed)?;
            if (qualifiers | at.qualifiers).contains(Qualifiers::RELAXED) {
                *cell = cell.relaxed(at.leaf.scalar());
            }
            Ok(())
        })
    }

    /// Gives `id` a slot if it has a type, with `extra` cells after it.
    fn allocate(&mut self, id: Id, storage: Storage, extra: u64) {
        let Some(layout) = self.code.module.result_type(id).map(|ty| self.types.of(ty)) else { return };
        let (start, len) =
            (if storage == Storage::Shared { self.shared.len() } else { self.frame_len }, self.types[layout].cells);
        if len.saturating_add(extra) > CELL_BUDGET - (self.shared.len() + self.frame_len) as u64 {
            self.slots[id] = Slot { storage: Storage::TooLarge, start: 0, len: 0, layout };
            return;
        }
        self.slots[id] = Slot { storage, start: start as u32, len: len as u32, layout };
        let end = start + (len + extra) as usize;
        if storage == Storage::Shared { self.shared.resize(end, Cell::undefined(id)) } else { self.frame_len = end }
    }

    fn declare(&mut self, inst: Inst, unknowns: Unknowns, specialize: &mut Specialize) -> Result {
        if let Some((component, tile)) = self.tile(inst) {
            self.types.declare_matrix(inst.id, component, tile);
        } else if inst.op.is_type() {
            let length = match (inst.op, inst.args()) {
                (Op::TypeArray | Op::TypeVectorIdEXT, Ok([_, length])) => {
                    self.constants().cell(length).ok().and_then(Cell::bits)
                }
                (Op::TypeTensorLayoutNV, Ok([dimensions, _])) => {
                    let dimensions = self.constants().cell(dimensions).ok().and_then(Cell::bits);
                    dimensions.filter(|&count| count <= tensors::MOST_DIMENSIONS).map(tensors::layout_cells)
                }
                _ => None,
            };
            self.types.declare(self.code.module, inst.id, length);
        } else if inst.op.is_variable() {
            self.declare_variable(inst.id)?;
        } else if inst.op.is_constant() || matches!(inst.op, Op::Undef | Op::PoisonKHR) {
            self.allocate(inst.id, Storage::Shared, 0);
            let Ok(range) = self.constants().range(inst.id) else { return Ok(()) };
            let mut cells = Vec::new();
            if self.evaluate_constant(inst, specialize, &mut cells)? && cells.len() == range.len() {
                self.shared[range].copy_from_slice(&cells);
            } else if unknowns == Unknowns::Invent {
                let key = inst.operands.words().fold(Key::of(inst.op.word()), Key::and);
                self.shared[range].fill(Cell::of(key.below(2)));
            } else {
                self.slots[inst.id].storage = Storage::Absent;
            }
        }
        Ok(())
    }

    /// The component type and the size of the type `inst`, if it is a cooperative matrix that has a model.
    fn tile(&self, inst: Inst) -> Option<(Id, Tile)> {
        let [component, _, rows, columns] =
            inst.args().ok().filter(|_| is_subgroup_matrix(self.code.module, inst.id))?;
        let [rows, columns] =
            [rows, columns].map(|id| self.constants().cell(id).ok()?.bits().filter(|&count| count > 0));
        self.types[self.types.of(component)].shape?;
        Some((component, Tile { rows: rows?, columns: columns?, lanes: self.subgroup_size.into() }))
    }

    /// Appends the value of a constant, and says whether there is a model of it.
    fn evaluate_constant(&mut self, inst: Inst, specialize: &mut Specialize, out: &mut Vec<Cell>) -> Result<bool> {
        let constants = self.constants();
        let default = match inst.op {
            Op::Constant | Op::SpecConstant => inst.operands.number(),
            Op::ConstantTrue | Op::SpecConstantTrue => 1,
            Op::ConstantFalse | Op::SpecConstantFalse => 0,
            Op::ConstantNull => {
                out.resize(self.slots[inst.id].len as usize, Cell::ZERO);
                return Ok(true);
            }
            _ => {
                let computed =
                    computed_as(inst).map(|(op, operands)| constants.compute(Inst { op, operands, ..inst }, out));
                return Ok(matches!(computed, Some(Ok(Computed::Value(_)))));
            }
        };
        let Some(scalar) = constants.shape(inst.id).map(|shape| shape.scalar) else {
            out.push(Cell::of(default));
            return Ok(true);
        };
        let default = default & scalar.mask();
        match self.code.module.decoration_word(inst.id, Decoration::SpecId) {
            Some(spec_id) if inst.op.is_spec_constant() => {
                let constant = SpecConstant { spec_id, scalar, default };
                let bits = specialize(constant)?;
                self.specialization.push((constant, bits));
                out.push(Cell::derived(bits & scalar.mask(), constant.key().provenance()));
            }
            _ => out.push(Cell::of(default)),
        }
        Ok(true)
    }

    /// What a variable holds.
    pub fn contents(&self, variable: Id) -> LayoutRef {
        self.code.module.data_type(variable).map_or(self.types.empty, |ty| self.types.of(ty))
    }

    fn declare_variable(&mut self, id: Id) -> Result {
        let module = self.code.module;
        let class = module.storage_class(id).ok_or_else(Stop::malformed)?;
        let (contents, initializer) = (self.contents(id), module.initializer(id));
        if let Some(resource) = resource_of(module, id) {
            let space = Space::of_resource(self.resources.len()).ok_or_else(Stop::out_of_memory)?;
            self.resources.push(resource);
            let is_descriptor = matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer);
            let layout = if is_descriptor { self.types.descriptors(contents, DESCRIPTOR_STRIDE) } else { contents };
            let offset = module.decoration_word(id, Decoration::Offset).unwrap_or(0).into();
            self.allocate(id, Storage::Shared, 0);
            let start = self.constants().range(id)?.start;
            let qualifiers = self.code.modes[id].qualifiers;
            self.shared[start] = Pointer { space, layout, qualifiers, offset }.into();
            if let (Resource::Workgroup, Some(value)) = (resource, initializer)
                && self.lists(id)
            {
                self.initialized_blocks.push((id, value));
            }
            return Ok(());
        }
        let is_shared = match class {
            StorageClass::Output => self.entry.shares_outputs(),
            StorageClass::Workgroup | StorageClass::TaskPayloadWorkgroupEXT => true,
            StorageClass::UniformConstant | StorageClass::CrossWorkgroup => true,
            _ => false,
        };
        self.allocate(id, if is_shared { Storage::Shared } else { Storage::Frame }, self.types[contents].cells);
        if self.slots[id].storage != Storage::TooLarge {
            let ports = ports_of(module, &self.types, id, class, contents)?;
            self.variables.push(Variable { id, class, contents, initializer, ports });
        }
        Ok(())
    }

    fn find_workgroup_size(&self) -> Result<[u32; 3]> {
        let (module, constants) = (self.code.module, self.constants());
        let mut size = if self.entry.shares_outputs() { [1; 3] } else { QUAD.map(u64::from) };
        let number = |operand: Operand| match operand {
            Operand::Word(word) => Some(word.into()),
            Operand::Id(id) => constants.cell(id).ok()?.bits(),
        };
        for &id in module.section(Section::ExecutionModes) {
            let Some(Mode { function, mode }) = module.view(id) else { continue };
            let sets_size = match mode {
                ExecutionMode::LocalSize | ExecutionMode::LocalSizeId => true,
                ExecutionMode::OutputVertices => self.entry.shares_outputs() && !self.entry.has_workgroups(),
                _ => false,
            };
            if sets_size && function == self.entry.function {
                let operands = module.rest::<Mode>(id);
                size.iter_mut().zip(operands).for_each(|(size, &operand)| *size = number(operand).unwrap_or(0));
            }
        }
        let is_size = |&&id: &&Id| {
            module.decoration_word(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize.word())
                && module.op(id).is_constant()
        };
        if let Some(&constant) = module.globals().iter().find(is_size).filter(|_| self.entry.has_workgroups()) {
            size.iter_mut().zip(constants.get(constant)?).for_each(|(size, cell)| *size = cell.bits().unwrap_or(0));
        }
        match size.into_iter().fold(1, u64::saturating_mul) {
            1..=WORKGROUP_BUDGET => Ok(size.map(|size| size as u32)),
            count => Err(Stop::unable(format!("a workgroup has {count} invocations, not 1 to {WORKGROUP_BUDGET}"))),
        }
    }
}

/// The instruction that computes the same as a composite or derived constant.
fn computed_as(inst: Inst<'_>) -> Option<(Op, &[Operand])> {
    Some(match inst.op {
        Op::Undef | Op::PoisonKHR => (inst.op, inst.operands),
        Op::ConstantComposite | Op::SpecConstantComposite => (Op::CompositeConstruct, inst.operands),
        Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => {
            (Op::CompositeConstructReplicateEXT, inst.operands)
        }
        Op::SpecConstantOp => {
            let (op, operands) = inst.operands.split_first()?;
            (Op::from_word(op.word()?)?, operands)
        }
        _ => return None,
    })
}
