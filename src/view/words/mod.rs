//! How the things outside functions are spelt: names, types, constants and decorations.
//!
//! A type or a constant is spelt out where it is used, unless it is *declared*: then it has a name and a line of its
//! own. Whatever is large is declared, so every spelling is short and every recursion shallow.

mod arguments;
mod constants;
mod decorations;
mod expr;
mod identifiers;
mod naming;
mod spellings;
mod types;

use rustc_hash::{FxHashMap, FxHashSet};

pub use arguments::lower_camel;
pub use expr::{Expr, Operator, comma_separated};
pub use identifiers::{Scope, one_line, quoted};
pub use naming::NameSource;
pub use spellings::{Sign, Spelling};

use crate::base::{Id, Table};
use crate::ir::views::ForwardPointer;
use crate::ir::{Module, Type};
use crate::listing::Operands;
use crate::spec::{BuiltIn, Decoration, Op, Section};

/// The most parts that a type or a constant is spelt out with.
const MOST_PARTS: usize = 24;

pub struct Vocabulary {
    pub module: Module,
    pub naming: NameSource,
    /// The names that a local may not take.
    pub scope: Scope,
    /// Of the functions, and of the globals that are declared.
    names: FxHashMap<Id, String>,
    members: FxHashMap<Id, Vec<String>>,
    /// The block types that one variable has to itself, each with that variable.
    blocks: FxHashMap<Id, Id>,
    /// The variables whose members are in the global scope, as those of a GLSL block without an instance name are.
    anonymous: FxHashSet<Id>,
    spelt_formulas: FxHashSet<Id>,
}

impl Vocabulary {
    pub fn new(module: Module, naming: NameSource) -> Self {
        let mut words = Self {
            blocks: blocks(&module),
            module,
            naming,
            scope: Scope::default(),
            names: FxHashMap::default(),
            members: FxHashMap::default(),
            anonymous: FxHashSet::default(),
            spelt_formulas: FxHashSet::default(),
        };
        words.name_globals();
        words
    }

    /// The name of a function, or of a global that is declared.
    pub fn name(&self, id: Id) -> Option<&str> {
        self.names.get(&id).map(String::as_str)
    }

    pub fn member_name(&self, ty: Id, member: u32) -> Option<&str> {
        Some(self.members.get(&ty)?.get(member as usize)?)
    }

    /// The variable in whose declaration the struct `ty` is shown.
    pub fn block_variable(&self, ty: Id) -> Option<Id> {
        self.blocks.get(&ty).copied()
    }

    pub fn is_anonymous(&self, variable: Id) -> bool {
        self.anonymous.contains(&variable)
    }

    /// How an operand mentions something outside the functions.
    pub fn global(&self, id: Id) -> Expr {
        match self.name(id) {
            _ if self.module.op(id).is_type() => Expr::atom(self.type_name(id)),
            Some(name) => Expr::atom(name),
            None => self.constant(id).unwrap_or_else(|| Expr::atom(self.naming.proposal(id))),
        }
    }

    fn name_globals(&mut self) {
        let mut scope = Scope::default();
        for &ty in self.module.globals().iter().filter(|&&ty| self.module.shape(ty).is_some()) {
            scope.reserve(self.spell_type(ty));
        }
        let mut formulas = self.formulas();
        let mut declared = self.declared(&formulas);
        declared.iter().for_each(|id| _ = formulas.remove(id));
        self.spelt_formulas = formulas;
        self.naming.sort_for_claims(&mut declared);
        let (nameless, named): (Vec<Id>, Vec<Id>) = declared.into_iter().partition(|&id| self.may_be_anonymous(id));
        for id in named {
            let is_called = matches!(self.module.op(id), Op::Function | Op::TypeStruct);
            let name = scope.claim(self.naming.proposal(id), |name| is_called && spellings::is_built_in(name));
            self.names.insert(id, name);
            if self.module.op(id) == Op::TypeStruct {
                self.members.insert(id, self.name_members(id));
            }
        }
        for variable in nameless {
            let Some(ty) = self.module.pointee(variable) else { continue };
            let name = if self.members[&ty].iter().any(|member| scope.has(member)) {
                scope.claim(self.naming.proposal(variable), |_| false)
            } else {
                self.members[&ty].iter().for_each(|member| scope.reserve(member.clone()));
                self.anonymous.insert(variable);
                self.names[&ty].clone()
            };
            self.names.insert(variable, name);
        }
        self.scope = scope;
    }

    fn may_be_anonymous(&self, id: Id) -> bool {
        self.naming.is_called_nothing(id) && self.module.pointee(id).and_then(|ty| self.block_variable(ty)) == Some(id)
    }

    fn name_members(&self, ty: Id) -> Vec<String> {
        let built_ins: FxHashMap<u32, BuiltIn> = (self.module.decorations(ty))
            .filter(|found| found.kind == Decoration::BuiltIn)
            .filter_map(|found| Some((found.member?, BuiltIn::from_word(found.operands.words().next()?)?)))
            .collect();
        let mut scope = Scope::default();
        let name = |member| {
            let built_in = || built_ins.get(&member).map(|built_in| format!("gl_{built_in:?}"));
            let wanted = self.naming.member(ty, member).and_then(identifiers::identifier).or_else(built_in);
            scope.claim(wanted.unwrap_or_else(|| format!("m{member}")), |_| false)
        };
        (0..self.module.operands(ty).len() as u32).map(name).collect()
    }

    /// All that gets a name in the global scope.
    fn declared(&self, formulas: &FxHashSet<Id>) -> Vec<Id> {
        let module = &self.module;
        let mut declared: Vec<Id> = module.functions.iter().map(|function| function.id).collect();
        let forward: FxHashSet<Id> =
            module.globals().iter().filter_map(|&id| Some(module.view::<ForwardPointer>(id)?.pointer)).collect();
        let mut parts = Table::filled(module.id_count(), 1);
        for &id in module.globals().iter().filter(|&&id| module.op(id).has_result()) {
            let count = 1 + module.operands(id).ids().map(|part| parts[part]).sum::<usize>();
            let is_spelt_out = match module.decode_type(id) {
                Type::Struct { .. } => false,
                Type::Function { .. } => !module.is_decorated(id),
                // Only a name can end a cycle of pointers.
                Type::Pointer { pointee: Some(pointee), .. } if forward.contains(&id) => {
                    module.op(pointee) == Op::TypeStruct && !self.has_unspelt_decoration(id)
                }
                _ if count > MOST_PARTS || self.has_unspelt_decoration(id) => false,
                _ if formulas.contains(&id) => count <= MOST_PARTS / 3,
                _ => module.op(id).is_type() || constants::is_literal(module.op(id)) && !self.naming.is_given(id),
            };
            if is_spelt_out {
                parts[id] = count;
            } else {
                declared.push(id);
            }
        }
        let trailing = module.functions.iter().flat_map(|function| &function.trailing);
        declared.extend(trailing.chain(&module.graphs).filter(|&&id| module.op(id).has_result()));
        declared.extend(self.long_strings());
        declared
    }

    /// Whether `id` is an operation on specialization constants that is spelt out in the code that uses it.
    pub fn is_formula(&self, id: Id) -> bool {
        self.spelt_formulas.contains(&id)
    }

    /// The nameless operations on specialization constants that are used, and only by other operations.
    fn formulas(&self) -> FxHashSet<Id> {
        let module = &self.module;
        let is_operation = |id: Id| {
            let op = module.op(id);
            module.value_lanes(id).is_some() && !op.is_constant() && !op.is_ext_inst() && op != Op::Undef
        };
        let operations: FxHashSet<Id> = module.globals().iter().copied().filter(|&id| is_operation(id)).collect();
        let code = module.functions.iter().flat_map(|function| function.insts()).chain(operations.iter().copied());
        let used = code.flat_map(|user| module.operands(user).ids()).filter(|id| operations.contains(id));
        let mut formulas: FxHashSet<Id> = used.filter(|&id| !self.naming.is_given(id)).collect();
        let others = Section::ALL.iter().flat_map(|&section| module.section(section));
        for &user in others.filter(|user| !operations.contains(user)) {
            module.operands(user).ids().for_each(|id| _ = formulas.remove(&id));
        }
        formulas
    }

    fn has_unspelt_decoration(&self, id: Id) -> bool {
        let has_stride = matches!(
            self.module.decode_type(id),
            Type::Array { .. } | Type::RuntimeArray { .. } | Type::Pointer { .. }
        );
        self.module.decorations(id).any(|found| !(has_stride && found.kind == Decoration::ArrayStride))
    }

    /// The strings that are too long to repeat at each of their uses.
    fn long_strings(&self) -> Vec<Id> {
        let module = &self.module;
        let is_long = |id: Id| module.op(id) == Op::String && module.operands(id).len() > MOST_PARTS;
        let mut uses = FxHashMap::<Id, usize>::default();
        module.for_each_inst(|user| {
            if module.op(user).is_ext_inst() {
                module.operands(user).ids().filter(|&id| is_long(id)).for_each(|id| *uses.entry(id).or_default() += 1);
            }
        });
        module.section(Section::Sources).iter().copied().filter(|id| uses.get(id) > Some(&1)).collect()
    }
}

fn blocks(module: &Module) -> FxHashMap<Id, Id> {
    let mut owners = FxHashMap::<Id, Option<Id>>::default();
    for &variable in module.globals().iter().filter(|&&id| module.op(id) == Op::Variable) {
        if let Some(ty) = module.pointee(variable).map(|ty| module.innermost_element(ty)) {
            owners.entry(ty).and_modify(|owner| *owner = None).or_insert(Some(variable));
        }
    }
    let is_block = |ty| {
        module.op(ty) == Op::TypeStruct
            && module.has_decoration(ty, Decoration::Block) != module.has_decoration(ty, Decoration::BufferBlock)
    };
    owners.into_iter().filter_map(|(ty, owner)| Some((ty, owner.filter(|_| is_block(ty))?))).collect()
}
