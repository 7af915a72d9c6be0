//! What the walk over a module has learnt of each id so far.

use rustc_hash::FxHashSet;

use super::CheckOptions;
use super::shape::{Form, Shape};
use crate::base::{Id, Table};
use crate::ir::{Module, Type};
use crate::listing::Operands;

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
    /// A string, an import, a void result or the like.
    Other,
}

/// The number of the block that defines an id. Blocks are numbered through the whole module.
pub type Home = u32;
pub const GLOBAL: Home = 0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Fact {
    pub home: Home,
    pub role: Role,
    /// Only a value has one.
    pub ty: Option<Id>,
    /// How deep a type nests.
    pub depth: u8,
    /// That of a type, or of a value's type.
    pub shape: Shape,
}

pub struct Facts<'m> {
    pub module: &'m Module,
    pub options: &'m CheckOptions,
    pub of: Table<Id, Fact>,
}

impl<'m> Facts<'m> {
    pub fn new(module: &'m Module, options: &'m CheckOptions) -> Self {
        Self { module, options, of: Table::filled(module.id_count(), Fact::default()) }
    }

    #[inline]
    pub fn shape(&self, id: Id) -> Shape {
        self.of[id].shape
    }

    /// How a message refers to `id`. A binary's ids have no telling names, so it says what defines them.
    #[cold]
    pub fn name(&self, id: Id) -> String {
        let name = self.module.describe(id);
        if name[1..].bytes().all(|byte| byte.is_ascii_digit()) {
            format!("{name} ({})", self.module.op(id).name())
        } else {
            name
        }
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
