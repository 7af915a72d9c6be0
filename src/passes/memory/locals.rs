//! The loads and stores of a function's variables, and the parts that they access.

use rustc_hash::FxHashMap;

use crate::base::{Id, limits};
use crate::edit::Bypassed;
use crate::ir::views::AccessChain;
use crate::ir::{BlockRef, Function, Module};
use crate::listing::{Operand, Operands};
use crate::meaning::Meaning;
use crate::spec::Op;

/// A part of what `base` points to. An index is an id, or the literal of an extract.
#[derive(Clone, PartialEq, Eq)]
pub struct Path {
    pub base: Id,
    pub indexes: Vec<Operand>,
}

impl Path {
    pub fn to(base: Id) -> Self {
        Self { base, indexes: Vec::new() }
    }

    pub fn join(&self, indexes: &[Operand]) -> Option<Self> {
        let fits = self.indexes.len() + indexes.len() <= limits::INDEXES;
        fits.then(|| Self { base: self.base, indexes: [&self.indexes, indexes].concat() })
    }

    /// The same part from where its access chains start, with each constant index as a literal. Not if that would lose
    /// a decoration.
    pub fn expanded(&self, module: &Module) -> Option<Self> {
        let mut path = self.clone();
        while let Some(AccessChain { base }) = module.view(path.base) {
            if module.is_decorated(path.base) {
                return None;
            }
            path = Self::to(base).join(module.rest::<AccessChain>(path.base))?.join(&path.indexes)?;
        }
        path.indexes.iter_mut().for_each(|index| *index = literal(module, *index).map_or(*index, Operand::Word));
        Some(path)
    }

    /// The type of the part.
    pub fn pointee(&self, module: &Module) -> Option<Id> {
        self.indexes.iter().try_fold(module.pointee(self.base)?, |ty, &index| {
            module.part_type(ty, literal(module, index).unwrap_or_default())
        })
    }

    /// The indexes as literals, if each is constant and in bounds.
    pub fn literals(&self, module: &Module) -> Option<Vec<Operand>> {
        let mut ty = module.pointee(self.base)?;
        let literals = self.indexes.iter().map(|&index| {
            let index = literal(module, index).filter(|&index| Some(index) < module.part_count(ty))?;
            ty = module.part_type(ty, index)?;
            Some(Operand::Word(index))
        });
        literals.collect()
    }
}

fn literal(module: &Module, index: Operand) -> Option<u32> {
    index.word().or_else(|| module.index_value(index.id()?))
}

/// The pointers into a function's variables.
pub struct Locals {
    pub paths: FxHashMap<Id, Path>,
    /// The loads and stores, in order, of each variable that has no other use.
    pub accesses: FxHashMap<Id, Vec<(BlockRef, Id)>>,
}

impl Locals {
    pub fn of(module: &Module, meaning: &Meaning, function: &Function) -> Self {
        let is_plain = |&id: &Id| module.op(id) == Op::Variable && !meaning.accesses.is_ordered_memory(module, id);
        let variables = || function.variables(module).filter(is_plain);
        let mut locals = Self {
            paths: variables().map(|id| (id, Path::to(id))).collect(),
            accesses: variables().map(|id| (id, Vec::new())).collect(),
        };
        let mut others = Vec::new();
        for (at, block) in function.blocks.iter() {
            for id in block.insts().filter(|&id| !module.is_debug(id)) {
                others.extend(module.operands(id).ids().skip(usize::from(locals.follow(module, at, id))));
            }
        }
        for path in others.iter().filter_map(|pointer| locals.paths.get(pointer)) {
            locals.accesses.remove(&path.base);
        }
        locals
    }

    /// Records `id` if its first operand is a local pointer that it loads, stores or extends, and says whether so.
    fn follow(&mut self, module: &Module, block: BlockRef, id: Id) -> bool {
        let Some((path, rest)) = self.path_of_first(module, id) else { return false };
        match (module.op(id), rest) {
            (Op::Load, []) | (Op::Store, [_]) => {
                self.accesses.entry(path.base).and_modify(|accesses| accesses.push((block, id)));
                true
            }
            (op, _) if op.is_access_chain() => path.join(rest).map(|longer| self.paths.insert(id, longer)).is_some(),
            _ => false,
        }
    }

    pub fn path_of_first<'m>(&self, module: &'m Module, id: Id) -> Option<(&Path, &'m [Operand])> {
        let (first, rest) = module.operands(id).split_first()?;
        Some((self.paths.get(&first.id()?)?, rest))
    }

    pub fn path(&self, module: &Module, access: Id) -> &Path {
        self.path_of_first(module, access).expect("an access goes through a known pointer").0
    }

    /// Has `bypassed` look at every pointer into the variables that `is_picked`.
    pub fn bypass(&self, bypassed: &mut Bypassed, is_picked: impl Fn(Id) -> bool) {
        self.paths.iter().filter(|(_, path)| is_picked(path.base)).for_each(|(&pointer, _)| bypassed.add(pointer));
    }
}
