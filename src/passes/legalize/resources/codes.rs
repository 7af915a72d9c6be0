//! Makes the code of a resource, and the resource of a code.

use rustc_hash::FxHashMap;

use super::sources::{Index, Place, Recipe, Resource, Source, Step};
use super::webs::Web;
use crate::base::Id;
use crate::edit::Cursor;
use crate::ir::{Module, Type};
use crate::listing::{Operand, Operands};
use crate::meaning::Legality;
use crate::spec::{Decoration, Op};

/// The codes of one web: a number or a vector with the number of the resource, if there are several, and its indexes.
pub(super) struct Codes {
    first_index: u32,
    len: u32,
    /// For each opaque type, the same with codes for its resources.
    types: FxHashMap<Id, Id>,
}

impl Codes {
    pub fn new(web: &Web) -> Self {
        let first_index = u32::from(web.resources.len() > 1);
        let indexes = web.resources.iter().map(Resource::index_count).max().unwrap_or_default();
        Self { first_index, len: (first_index + indexes as u32).max(1), types: FxHashMap::default() }
    }

    pub fn encoded_type(&mut self, module: &mut Module, legality: &Legality, ty: Id) -> Id {
        if !legality.is_opaque(module, ty) {
            return ty;
        }
        if let Some(&known) = self.types.get(&ty) {
            return known;
        }
        let encoded = match module.decode_type(ty) {
            Type::Array { element, len } => {
                let element = self.encoded_type(module, legality, element);
                module.intern(Op::TypeArray, None, &[element.into(), len.into()])
            }
            Type::Struct { members } => {
                let members: Vec<Id> = members.ids().collect();
                let encoded = members.into_iter().map(|member| self.encoded_type(module, legality, member).into());
                let encoded: Vec<Operand> = encoded.collect();
                module.intern(Op::TypeStruct, None, &encoded)
            }
            _ => {
                let uint = module.uint_type();
                module.vector_type(uint, self.len)
            }
        };
        self.types.insert(ty, encoded);
        encoded
    }

    /// The code of `value`, as the type `encoded`.
    pub fn encode(&self, at: &mut Cursor, source: &Source, encoded: Id, value: Id) -> Id {
        match source {
            Source::Undefined => at.module.undef(encoded),
            Source::Data => value,
            Source::Resource { number, indexes } => {
                let number = (self.first_index > 0).then_some(Index::Literal(*number));
                let lanes =
                    number.into_iter().chain(indexes.iter().copied()).chain(std::iter::repeat(Index::Literal(0)));
                let lanes = lanes.take(self.len as usize).map(|lane| match lane {
                    Index::Literal(literal) => at.module.uint_constant(literal),
                    Index::Value(index) => at.module.as_uint(index, at.origin, at.code),
                });
                match lanes.collect::<Vec<Id>>()[..] {
                    [only] => only,
                    ref lanes => at.add(Op::CompositeConstruct, encoded, lanes),
                }
            }
            Source::Parts(parts) => {
                let mut codes = Vec::new();
                for (part, index) in parts.iter().zip(0..) {
                    let types = [at.module.type_of(value), encoded].map(|whole| at.module.part_type(whole, index));
                    let [Some(ty), Some(encoded)] = types else { continue };
                    let value =
                        if matches!(part, Source::Resource { .. }) { value } else { at.extract(ty, value, index) };
                    codes.push(self.encode(at, part, encoded, value));
                }
                at.add(Op::CompositeConstruct, encoded, &codes)
            }
        }
    }

    /// The number of the resource that `code` stands for, in a web that has several.
    pub fn number(&self, at: &mut Cursor, code: Id) -> Id {
        self.lane(at, code, 0)
    }

    fn lane(&self, at: &mut Cursor, code: Id, lane: u32) -> Id {
        let uint = at.module.uint_type();
        if self.len == 1 { code } else { at.extract(uint, code, lane) }
    }

    /// `resource` with the indexes of `code`, or `by_pointer` the pointer that it is loaded from.
    pub fn decode(&self, at: &mut Cursor, web: &Web, resource: &Resource, code: Id, by_pointer: bool) -> Id {
        let start = at.code.len();
        let indexes = self.first_index..self.first_index + resource.index_count() as u32;
        let mut indexes = indexes.map(|lane| self.lane(at, code, lane)).collect::<Vec<_>>().into_iter();
        let made = match &resource.recipe {
            Recipe::Loaded(place) if by_pointer => point(at, place, resource.ty, &mut indexes),
            _ => make(at, resource, &mut indexes),
        };
        if web.is_non_uniform {
            at.code[start..].iter().for_each(|&id| at.module.decorate(id, Decoration::NonUniform, &[]));
        }
        made
    }
}

fn make(at: &mut Cursor, resource: &Resource, indexes: &mut impl Iterator<Item = Id>) -> Id {
    match &resource.recipe {
        Recipe::Pointer(place) => {
            let Type::Pointer { pointee: Some(pointee), .. } = at.module.decode_type(resource.ty) else {
                return place.variable;
            };
            point(at, place, pointee, indexes)
        }
        Recipe::Loaded(place) => {
            let pointer = point(at, place, resource.ty, indexes);
            at.add(Op::Load, resource.ty, &[pointer])
        }
        Recipe::Made(op, parts) => {
            let parts: Vec<Id> = parts.iter().map(|part| make(at, part, indexes)).collect();
            at.add(*op, resource.ty, &parts)
        }
    }
}

fn point(at: &mut Cursor, place: &Place, pointee: Id, indexes: &mut impl Iterator<Item = Id>) -> Id {
    if place.path.is_empty() {
        return place.variable;
    }
    let path = place.path.iter().filter_map(|step| match *step {
        Step::Fixed(literal) => Some(at.module.uint_constant(literal)),
        Step::Carried | Step::CarriedApart(_) => indexes.next(),
    });
    let path: Vec<Operand> = path.map(Operand::Id).collect();
    *at.code.push_mut(at.module.new_chain(pointee, place.variable, &path, at.origin))
}
