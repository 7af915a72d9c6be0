//! An entry point with its specialization: the sizes of types, the values of constants, and a slot for every value.

use super::buffers::{DESCRIPTOR_STRIDE, Resource};
use super::cell::{Cell, Pointer, Space};
use super::code::{Code, EntryPoint};
use super::compute::Model;
use super::interface::Interface;
use super::seed::{Seed, Style};
use super::stop::{Flow, Stop};
use super::types::{Types, View};
use super::values::{Home, Inst, Slot, Values};
use crate::base::{Id, Table};
use crate::eval::Scalar;
use crate::ir::Module;
use crate::listing::{Operand, Operands};
use crate::spec::{BuiltIn, Decoration, ExecutionMode, Op, Section, StorageClass};

/// The most cells in a machine, which is 256 MiB.
pub const CELL_BUDGET: u64 = 1 << 24;
/// The most invocations in a workgroup.
const WORKGROUP_BUDGET: u64 = 1 << 16;
/// The invocations that run side by side in a stage without workgroups.
const QUAD: [u32; 3] = [4, 1, 1];

/// A scalar specialization constant that has a `SpecId`.
#[derive(Clone, Copy, Debug)]
pub struct SpecConstant {
    pub inst: Id,
    pub spec_id: u32,
    pub scalar: Scalar,
    pub default: u64,
}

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
    pub contents: View,
    pub initializer: Option<Id>,
    pub interface: Option<Interface>,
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
    pub workgroup_size: [u32; 3],
}

impl<'m> Program<'m> {
    pub fn new(
        code: &'m Code<'m>,
        entry: &'m EntryPoint,
        unknowns: Unknowns,
        specialize: &mut dyn FnMut(SpecConstant) -> Flow<u64>,
    ) -> Flow<Self> {
        let module = code.module;
        let types = Types::new(module);
        let slots = Table::filled(module.id_count(), Slot { home: Home::Absent, start: 0, len: 0, view: types.empty });
        let (shared, variables, resources) = (Vec::new(), Vec::new(), vec![Resource::Physical, Resource::Texels]);
        let mut program =
            Self { code, entry, types, slots, shared, frame_len: 0, variables, resources, workgroup_size: QUAD };
        for &id in module.globals() {
            program.declare(Inst::new(module, id), unknowns, specialize).map_err(|stop| stop.at(id))?;
        }
        for function in &module.functions {
            function.params.iter().for_each(|&id| program.allocate(id, Home::Frame, 0));
            for &id in function.blocks.values().flat_map(|block| block.phis.iter().chain(&block.body)) {
                let contents = module.op(id).is_variable().then(|| program.contents(Inst::new(module, id)).0);
                program.allocate(id, Home::Frame, contents.map_or(0, |view| program.types[view].cells));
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
        Values { module: self.code.module, types: &self.types, slots: &self.slots, cells, frame }
    }

    pub fn invocations(&self) -> u32 {
        self.workgroup_size.iter().product()
    }

    /// Gives `id` a slot if it has a type, with `extra` cells after it.
    fn allocate(&mut self, id: Id, home: Home, extra: u64) {
        let Some(view) = self.code.module.result_type(id).map(|ty| self.types.of(ty)) else { return };
        let (start, len) =
            (if home == Home::Shared { self.shared.len() } else { self.frame_len }, self.types[view].cells);
        if len.saturating_add(extra) > CELL_BUDGET - (self.shared.len() + self.frame_len) as u64 {
            self.slots[id] = Slot { home: Home::TooLarge, start: 0, len: 0, view };
            return;
        }
        self.slots[id] = Slot { home, start: start as u32, len: len as u32, view };
        let end = start + (len + extra) as usize;
        if home == Home::Shared { self.shared.resize(end, Cell::Undefined(Some(id))) } else { self.frame_len = end }
    }

    fn declare(
        &mut self,
        inst: Inst,
        unknowns: Unknowns,
        specialize: &mut dyn FnMut(SpecConstant) -> Flow<u64>,
    ) -> Flow {
        if inst.op.is_type() {
            let length = inst.arg(1).ok().filter(|_| matches!(inst.op, Op::TypeArray | Op::TypeVectorIdEXT));
            let length = length.and_then(|length| self.constants().cell(length).ok()?.bits());
            self.types.declare(self.code.module, inst.id, length);
        } else if inst.op.is_variable() {
            self.declare_variable(inst)?;
        } else if inst.op.is_constant() || inst.op == Op::Undef {
            self.allocate(inst.id, Home::Shared, 0);
            let Ok(range) = self.constants().range(inst.id) else { return Ok(()) };
            let mut cells = Vec::new();
            if self.evaluate_constant(inst, specialize, &mut cells)? == Model::Known && cells.len() == range.len() {
                self.shared[range].copy_from_slice(&cells);
            } else if unknowns == Unknowns::Invent {
                let seed = inst.operands.words().fold(Seed::new(inst.op.word().into(), Style::Tame), Seed::of);
                self.shared[range].fill(Cell::of(seed.below(2)));
            } else {
                self.slots[inst.id].home = Home::Absent;
            }
        }
        Ok(())
    }

    fn evaluate_constant(
        &self,
        inst: Inst,
        specialize: &mut dyn FnMut(SpecConstant) -> Flow<u64>,
        out: &mut Vec<Cell>,
    ) -> Flow<Model> {
        let constants = self.constants();
        let default = match inst.op {
            Op::Constant | Op::SpecConstant => inst.operands.number(),
            Op::ConstantTrue | Op::SpecConstantTrue => 1,
            Op::ConstantFalse | Op::SpecConstantFalse => 0,
            Op::ConstantNull => {
                out.resize(self.slots[inst.id].len as usize, Cell::ZERO);
                return Ok(Model::Known);
            }
            _ => {
                let computed =
                    computed_as(inst).map(|(op, operands)| constants.compute(Inst { op, operands, ..inst }, out));
                return Ok(computed.and_then(Result::ok).unwrap_or(Model::Missing));
            }
        };
        let Some(scalar) = constants.shape(inst.id).map(|shape| shape.scalar) else {
            out.push(Cell::of(default));
            return Ok(Model::Known);
        };
        let default = default & scalar.mask();
        let spec_id =
            self.code.module.decoration_word(inst.id, Decoration::SpecId).filter(|_| inst.op.is_spec_constant());
        let bits = spec_id
            .map_or(Ok(default), |spec_id| specialize(SpecConstant { inst: inst.id, spec_id, scalar, default }))?;
        out.push(Cell::of(bits & scalar.mask()));
        Ok(Model::Known)
    }

    /// What a variable holds, and its initializer.
    pub fn contents(&self, variable: Inst) -> (View, Option<Id>) {
        let mut ids = variable.operands.ids();
        let ty = if variable.op == Op::Variable { self.code.module.pointee(variable.id) } else { ids.next() };
        (ty.map_or(self.types.empty, |ty| self.types.of(ty)), ids.next())
    }

    fn declare_variable(&mut self, inst: Inst) -> Flow {
        let (module, id) = (self.code.module, inst.id);
        let class = module.storage_class(id).ok_or_else(Stop::malformed)?;
        let (contents, initializer) = self.contents(inst);
        if let Some(resource) = resource_of(module, id, class, initializer) {
            let space = Space::of_resource(self.resources.len()).ok_or_else(Stop::out_of_memory)?;
            self.resources.push(resource);
            let is_descriptor = matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer);
            let view = if is_descriptor { self.types.descriptors(contents, DESCRIPTOR_STRIDE) } else { contents };
            let offset = module.decoration_word(id, Decoration::Offset).unwrap_or(0).into();
            self.allocate(id, Home::Shared, 0);
            let start = self.constants().range(id)?.start;
            self.shared[start] = Pointer { space, view, offset }.into();
            return Ok(());
        }
        let is_shared = match class {
            StorageClass::Output => self.entry.shares_outputs(),
            StorageClass::Workgroup | StorageClass::TaskPayloadWorkgroupEXT => true,
            StorageClass::UniformConstant | StorageClass::CrossWorkgroup => true,
            _ => false,
        };
        self.allocate(id, if is_shared { Home::Shared } else { Home::Frame }, self.types[contents].cells);
        if self.slots[id].home != Home::TooLarge {
            let interface = Interface::new(module, &self.types, id, class, contents)?;
            self.variables.push(Variable { id, class, contents, initializer, interface });
        }
        Ok(())
    }

    fn find_workgroup_size(&self) -> Flow<[u32; 3]> {
        let (module, constants) = (self.code.module, self.constants());
        let mut size = if self.entry.shares_outputs() { [1; 3] } else { QUAD.map(u64::from) };
        let number = |operand: Operand| match operand {
            Operand::Word(word) => Some(word.into()),
            Operand::Id(id) => constants.cell(id).ok()?.bits(),
        };
        for &mode in module.section(Section::ExecutionModes) {
            let &[function, Operand::Word(kind), ref operands @ ..] = module.operands(mode) else { continue };
            let sets_size = match ExecutionMode::from_word(kind) {
                Some(ExecutionMode::LocalSize | ExecutionMode::LocalSizeId) => true,
                Some(ExecutionMode::OutputVertices) => self.entry.shares_outputs() && !self.entry.has_workgroups(),
                _ => false,
            };
            if sets_size && function == self.entry.function.into() {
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
        Op::Undef => (Op::Undef, inst.operands),
        Op::ConstantComposite | Op::SpecConstantComposite => (Op::CompositeConstruct, inst.operands),
        Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => {
            (Op::CompositeConstructReplicateEXT, inst.operands)
        }
        Op::SpecConstantOp => (Op::from_word(inst.operands.first()?.word()?)?, &inst.operands[1..]),
        _ => return None,
    })
}

/// The bytes that a variable names, unless it is held in cells.
fn resource_of(module: &Module, id: Id, class: StorageClass, initializer: Option<Id>) -> Option<Resource> {
    let word = |kind| module.decoration_word(id, kind);
    let is_block = || {
        module.op(id) != Op::Variable
            || module.pointee(id).is_some_and(|ty| module.has_decoration(ty, Decoration::Block))
    };
    match class {
        StorageClass::PushConstant => Some(Resource::PushConstants),
        StorageClass::ShaderRecordBufferKHR => Some(Resource::ShaderRecord),
        StorageClass::Workgroup if is_block() => Some(Resource::Workgroup),
        StorageClass::UniformConstant if initializer.is_some() => None,
        StorageClass::Uniform
        | StorageClass::UniformConstant
        | StorageClass::StorageBuffer
        | StorageClass::AtomicCounter => {
            let set = word(Decoration::DescriptorSet).unwrap_or(0);
            let descriptor = word(Decoration::Binding).map(|binding| Resource::Descriptor { set, binding });
            descriptor.or(word(Decoration::Location).map(Resource::Location)).or(Some(Resource::Unbound))
        }
        _ => None,
    }
}
