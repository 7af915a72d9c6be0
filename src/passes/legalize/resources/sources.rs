//! Traces what enters a web back to the variables that it came from.

use rustc_hash::FxHashMap;

use super::Obstacle;
use crate::base::Id;
use crate::ir::views::{AccessChain, Load};
use crate::ir::{Module, Type};
use crate::listing::Operands;
use crate::meaning::{Indexing, Meaning, Motion, indexing};
use crate::spec::{Decoration, Op, StorageClass};

/// A code is a vector, and one of its components says which resource it is.
const MOST_INDEXES: usize = 3;
/// The most resources that are copied into a web one by one, as parts of an array.
const MOST_PARTS: usize = 1 << 12;
/// The words that make and store one code.
const CODE_WORDS: usize = 8;

/// How a resource is made, given the indexes that its code carries.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Resource {
    pub ty: Id,
    pub recipe: Recipe,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Recipe {
    Pointer(Place),
    Loaded(Place),
    /// The result of `OpSampledImage` or `OpImage`.
    Made(Op, Vec<Resource>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub variable: Id,
    pub path: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Fixed(u32),
    Carried,
    /// Carried, and always this value. An index that is uniform stays so only as long as no other is mixed with it.
    CarriedApart(Id),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Index {
    Literal(u32),
    Value(Id),
}

/// What the code of a value is made of.
#[derive(Clone, Debug)]
pub(super) enum Source {
    Undefined,
    Resource {
        number: u32,
        indexes: Vec<Index>,
    },
    Parts(Vec<Source>),
    /// A part of a composite that is no resource.
    Data,
}

impl Resource {
    pub fn index_count(&self) -> usize {
        match &self.recipe {
            Recipe::Pointer(place) | Recipe::Loaded(place) => {
                place.path.iter().filter(|step| !matches!(step, Step::Fixed(_))).count()
            }
            Recipe::Made(_, parts) => parts.iter().map(Self::index_count).sum(),
        }
    }
}

/// Numbers the resources of one web.
pub(super) struct Tracer<'a> {
    module: &'a Module,
    meaning: &'a Meaning,
    varies: bool,
    numbers: FxHashMap<Resource, u32>,
    pub resources: Vec<Resource>,
    pub is_non_uniform: bool,
    pub growth: usize,
}

/// A pointer as a variable and all the indexes below it.
type Address = (Id, Vec<Index>);

impl<'a> Tracer<'a> {
    pub fn new(module: &'a Module, meaning: &'a Meaning, varies: bool) -> Self {
        let (numbers, resources) = Default::default();
        Self { module, meaning, varies, numbers, resources, is_non_uniform: false, growth: 0 }
    }

    pub fn trace(&mut self, value: Id) -> Result<Source, Obstacle> {
        let ty = self.module.type_of(value);
        if matches!(self.module.op(value), Op::Undef | Op::ConstantNull) && self.module.part_count(ty).is_none()
            || self.module.op(value) == Op::Undef
        {
            return Ok(Source::Undefined);
        }
        if self.module.part_count(ty).is_some() {
            let mut address = self.loaded_from(value).ok_or(Obstacle::UnknownSource)?;
            return self.part(ty, &mut address);
        }
        let mut indexes = Vec::new();
        let resource = self.resource(value, &mut indexes).ok_or(Obstacle::UnknownSource)?;
        self.number(resource, indexes)
    }

    /// The `ty` that is loaded from `address`, as a part of a whole.
    fn part(&mut self, ty: Id, address: &mut Address) -> Result<Source, Obstacle> {
        if !self.meaning.legality.is_opaque(self.module, ty) {
            return Ok(Source::Data);
        }
        let Some(count) = self.module.part_count(ty) else {
            let mut indexes = Vec::new();
            let place = self.place(address, &mut indexes).ok_or(Obstacle::UnknownSource)?;
            return self.number(Resource { ty, recipe: Recipe::Loaded(place) }, indexes);
        };
        let parts = (0..count).map(|index| {
            address.1.push(Index::Literal(index));
            let part = self.part(self.module.part_type(ty, index).ok_or(Obstacle::UnknownSource)?, address);
            address.1.pop();
            part
        });
        parts.collect::<Result<_, _>>().map(Source::Parts)
    }

    fn number(&mut self, resource: Resource, indexes: Vec<Index>) -> Result<Source, Obstacle> {
        self.growth += CODE_WORDS;
        if indexes.len() > MOST_INDEXES || self.growth > MOST_PARTS * CODE_WORDS {
            return Err(Obstacle::TooLarge);
        }
        let number = *self.numbers.entry(resource).or_insert_with_key(|resource| {
            self.resources.push(resource.clone());
            self.resources.len() as u32 - 1
        });
        Ok(Source::Resource { number, indexes })
    }

    /// Adds to `carried` the indexes that its code must carry.
    fn resource(&mut self, value: Id, carried: &mut Vec<Index>) -> Option<Resource> {
        let module = self.module;
        let recipe = match module.op(value) {
            op @ (Op::SampledImage | Op::Image) => {
                self.note_decorations(value);
                let parts = module.operands(value).ids().map(|part| self.resource(part, carried));
                Recipe::Made(op, parts.collect::<Option<_>>()?)
            }
            Op::Load => {
                let address = self.loaded_from(value)?;
                Recipe::Loaded(self.place(&address, carried)?)
            }
            _ => {
                let address = self.address(value)?;
                Recipe::Pointer(self.place(&address, carried)?)
            }
        };
        Some(Resource { ty: module.type_of(value), recipe })
    }

    fn loaded_from(&mut self, value: Id) -> Option<Address> {
        let Load { pointer } = self.module.view(value)?;
        self.note_decorations(value);
        self.meaning.may_move(self.module, value, Motion::Recompute).then(|| self.address(pointer))?
    }

    fn address(&mut self, pointer: Id) -> Option<Address> {
        let module = self.module;
        let mut links: Vec<Id> = module.chain_of(pointer).collect();
        let variable = links.pop().filter(|&base| matches!(module.op(base), Op::Variable | Op::FunctionParameter))?;
        let mut indexes = Vec::new();
        for &link in links.iter().rev() {
            self.note_decorations(link);
            for index in module.rest::<AccessChain>(link).ids() {
                self.note_decorations(index);
                indexes.push(module.index_value(index).map_or(Index::Value(index), Index::Literal));
            }
        }
        Some((variable, indexes))
    }

    fn note_decorations(&mut self, id: Id) {
        self.is_non_uniform |= self.module.has_decoration(id, Decoration::NonUniform);
    }

    /// The elements of one array of descriptors are one resource, where the module may index it with their choice.
    fn place(&mut self, &(variable, ref indexes): &Address, carried: &mut Vec<Index>) -> Option<Place> {
        let module = self.module;
        let class = module.storage_class(variable)?;
        let needed = if self.varies { Indexing::NonUniform } else { Indexing::Uniform };
        let may_mix = indexing(module, variable) >= needed;
        let (mut ty, mut path) = (module.pointee(variable)?, Vec::new());
        let mut is_among_descriptors = module.has_decoration(variable, Decoration::Binding);
        for &index in indexes {
            let is_struct = matches!(module.decode_type(ty), Type::Struct { .. });
            is_among_descriptors &= !is_struct || class == StorageClass::UniformConstant;
            let picks_descriptor = is_among_descriptors && !is_struct;
            let must_be_uniform = picks_descriptor && !may_mix || class.row().needs_uniform_indexes;
            let step = match index {
                Index::Literal(literal) if !(picks_descriptor && may_mix) => Step::Fixed(literal),
                Index::Value(value) if self.varies && must_be_uniform => Step::CarriedApart(value),
                _ => Step::Carried,
            };
            self.is_non_uniform |= self.varies && picks_descriptor && may_mix;
            ty = module.part_type(ty, if let Step::Fixed(literal) = step { literal } else { 0 })?;
            if !matches!(step, Step::Fixed(_)) {
                carried.push(index);
            }
            path.push(step);
        }
        Some(Place { variable, path })
    }
}
