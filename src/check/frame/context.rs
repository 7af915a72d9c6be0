//! What all rules share: the module, what it declares, and what the walk has learnt of each id so far.

use rustc_hash::FxHashSet;

use super::contents::Contents;
use super::entry_point::EntryPoint;
use super::features::Features;
use super::level::Level;
use super::options::CheckOptions;
use super::shape::{Form, Shape};
use crate::base::{Id, Table};
use crate::ir::{Function, Module, Type};
use crate::listing::{Label, Operands};
use crate::spec::{AddressingModel, Api, Capability, MemoryModel, Op, Section, Version};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// Its definition has not been met.
    #[default]
    Unseen,
    /// A pointer type that is only promised so far.
    Forward,
    Type,
    Value,
    Function,
    Label,
    /// A string, an import, an instruction without a value, or the like.
    Other,
    /// An error has been reported that leaves its meaning open. What mentions it is broken too, in silence.
    Broken,
}

/// The number of the block that holds an instruction. Blocks are numbered through the whole module.
pub type Home = u32;
pub const GLOBAL: Home = 0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Fact {
    pub home: Home,
    pub role: Role,
    /// Only a value has one.
    pub ty: Option<Id>,
    /// How deep a type nests.
    pub depth: u16,
    /// That of a type, or of a value's type.
    pub shape: Shape,
    /// Those of a type, or of a value's type.
    pub contents: Contents,
}

pub struct Context<'m> {
    pub module: &'m Module,
    pub options: &'m CheckOptions,
    pub level: Level,
    pub api: Api,
    pub version: Version,
    pub features: Features,
    pub addressing: Option<AddressingModel>,
    pub memory_model: Option<MemoryModel>,
    pub facts: Table<Id, Fact>,
    /// Those that are sound. They are known once the functions have been walked.
    pub entry_points: Vec<EntryPoint>,
    /// The function of each [`Home`].
    pub(in crate::check) owners: Vec<Option<&'m Function>>,
}

impl<'m> Context<'m> {
    pub fn new(module: &'m Module, options: &'m CheckOptions, level: Level) -> Self {
        let models = module.section(Section::MemoryModel).iter().find(|&&id| module.op(id) == Op::MemoryModel);
        Self {
            module,
            options,
            level,
            api: options.api(),
            version: module.version(),
            features: Features::of(module),
            addressing: module.addressing_model(),
            memory_model: models.and_then(|&id| MemoryModel::from_word(module.word(id, 1))),
            facts: Table::filled(module.id_count(), Fact::default()),
            entry_points: Vec::new(),
            owners: vec![None],
        }
    }

    #[inline]
    pub fn has(&self, capability: Capability) -> bool {
        self.features.has(capability)
    }

    pub fn has_any(&self, capabilities: &[Capability]) -> bool {
        capabilities.iter().any(|&capability| self.has(capability))
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.features.has_extension(name)
    }

    pub fn is_shader(&self) -> bool {
        self.has(Capability::Shader)
    }

    pub fn is_vulkan(&self) -> bool {
        matches!(self.api, Api::Vulkan(..))
    }

    /// Whether all that `id` mentions is defined in time and sound, and a declaration also keeps the rules of
    /// [`Level::Safety`]. So a sound type has the parts that its opcode promises, and does not contain itself.
    #[inline]
    pub fn is_sound(&self, id: Id) -> bool {
        self.facts[id].role != Role::Broken
    }

    /// The sound instructions of a section.
    pub fn section(&self, section: Section) -> impl Iterator<Item = Id> {
        self.module.section(section).iter().copied().filter(|&id| self.is_sound(id))
    }

    /// The function that `id` is a part of.
    pub fn function_of(&self, id: Id) -> Option<&'m Function> {
        self.owners[self.facts[id].home as usize]
    }

    #[inline]
    pub fn op_of(&self, id: Id) -> Op {
        self.module.op(id)
    }

    pub fn is_constant(&self, id: Id) -> bool {
        self.module.op(id).is_constant()
    }

    pub fn is_global_variable(&self, id: Id) -> bool {
        let Fact { home, role, .. } = self.facts[id];
        home == GLOBAL && role == Role::Value && self.module.op(id).is_variable()
    }

    /// The value of a 32-bit constant that specialization cannot change.
    pub fn known(&self, id: Id) -> Option<u32> {
        self.module.scalar_bits(id).and_then(|bits| bits.try_into().ok())
    }

    /// Whether pointers have no bits, but for those into `PhysicalStorageBuffer` memory.
    pub fn is_logical(&self) -> bool {
        matches!(self.addressing, Some(AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64))
    }

    /// The type of what a variable holds, unless it is untyped and does not say.
    pub fn held_by(&self, variable: Id) -> Option<Id> {
        match self.op_of(variable) {
            Op::Variable => self.module.pointee(variable),
            Op::UntypedVariableKHR => self.module.operands(variable).ids().next(),
            _ => None,
        }
    }

    /// The shape of a type, or of a value's type.
    #[inline]
    pub fn shape(&self, id: Id) -> Shape {
        self.facts[id].shape
    }

    /// Whether a type, or a value's type, is or has any of `parts`.
    #[inline]
    pub fn contains(&self, id: Id, parts: Contents) -> bool {
        self.facts[id].contents.intersects(parts)
    }

    /// Whether `ty` is a struct with the decoration `Block` or `BufferBlock`.
    pub fn is_block(&self, ty: Id) -> bool {
        self.contains(ty, Contents::IS_BLOCK)
    }

    pub fn has_built_in_member(&self, ty: Id) -> bool {
        self.contains(ty, Contents::HAS_BUILT_INS)
    }

    /// How a message refers to `id`. A binary's number becomes a stable name when the message is shown.
    #[cold]
    pub fn name(&self, id: Id) -> String {
        match self.module.labels.get(id) {
            Label::Fresh => format!("a new {}", self.opcode_name(id)),
            _ => self.module.describe(id),
        }
    }

    /// The name of the opcode of `id`, or of the extended instruction that it is.
    pub fn opcode_name(&self, id: Id) -> &'static str {
        let extended = self.module.ext_inst(id).and_then(|(import, number)| import.set?.info().by_number(number));
        extended.map_or(self.module.op(id).name(), |entry| entry.name())
    }

    /// The scalar type of a vector or a matrix; any other type is its own.
    #[inline]
    pub fn component(&self, ty: Id) -> Id {
        match self.shape(ty).form {
            Form::Vector | Form::Cooperative => self.module.arg(ty, 0),
            Form::Matrix => self.module.arg(self.module.arg(ty, 0), 0),
            _ => ty,
        }
    }

    /// The element type of `ty` if that is an array, however many dimensions it has; otherwise `ty`.
    pub fn without_arrays(&self, mut ty: Id) -> Id {
        while self.facts[ty].role == Role::Type && matches!(self.op_of(ty), Op::TypeArray | Op::TypeRuntimeArray) {
            ty = self.module.arg(ty, 0);
        }
        ty
    }

    /// Whether two types are the same, or aggregates whose parts match in this way.
    pub fn match_logically(&self, left: Id, right: Id) -> bool {
        let (mut pending, mut seen) = (vec![(left, right)], FxHashSet::default());
        while let Some((left, right)) = pending.pop() {
            if left == right || !seen.insert((left, right)) {
                continue;
            }
            match (self.module.decode_type(left), self.module.decode_type(right)) {
                (Type::Array { element, len }, Type::Array { element: other, len: other_len })
                    if self.are_equal_lengths(len, other_len) =>
                {
                    pending.push((element, other));
                }
                (Type::Struct { members }, Type::Struct { members: others }) if members.len() == others.len() => {
                    pending.extend(members.ids().zip(others.ids()));
                }
                _ => return false,
            }
        }
        true
    }

    fn are_equal_lengths(&self, left: Id, right: Id) -> bool {
        left == right || self.module.index_value(left).is_some_and(|len| self.module.index_value(right) == Some(len))
    }
}
