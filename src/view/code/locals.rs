//! What is known of the values of one function: which have names, what those are, and where variables are declared.

use rustc_hash::{FxHashMap, FxHashSet};

use super::nesting::{Nesting, mentioned};
use super::structure::Structure;
use crate::base::Id;
use crate::ir::views::Store;
use crate::ir::{BlockRef, Function, Module, Type};
use crate::listing::Operands;
use crate::view::words::{Expr, Scope, Vocabulary};

/// The default is that of the global scope.
#[derive(Default)]
pub struct Locals {
    pub nesting: Nesting,
    names: FxHashMap<Id, String>,
    /// The stores that also declare their variable.
    declaring_stores: FxHashSet<Id>,
    /// The phis that are written as `a && b` or `c ? a : b` at their one use.
    pub folded: FxHashMap<Id, Expr>,
}

impl Locals {
    /// `is_call` tells the instructions that need no name unless they are used.
    pub fn new(
        words: &Vocabulary,
        function: &Function,
        structure: &Structure,
        nesting: Nesting,
        is_call: impl Fn(Id) -> bool,
    ) -> Self {
        let module = &words.module;
        let is_named = |&id: &Id| {
            let is_ignored = nesting.uses(id) == 0 && (module.value_type(id) == Type::Void || is_call(id));
            module.op(id).has_result() && !nesting.is_inline(id) && !is_ignored
        };
        let values = function.blocks.values().flat_map(|block| block.phis.iter().chain(&block.body)).copied();
        let named = function.params.iter().copied().chain(values.filter(is_named)).collect();
        let declaring_stores = declaring_stores(module, function, structure);
        Self { names: names(words, named), nesting, declaring_stores, folded: FxHashMap::default() }
    }

    /// Those of a function without a body.
    pub fn of_parameters(words: &Vocabulary, function: &Function) -> Self {
        Self { names: names(words, function.params.clone()), ..Self::default() }
    }

    pub fn name(&self, id: Id) -> Option<&str> {
        self.names.get(&id).map(String::as_str)
    }

    pub fn is_declaring(&self, store: Id) -> bool {
        self.declaring_stores.contains(&store)
    }

    /// The variables that no store declares.
    pub fn undeclared_variables(&self, module: &Module, function: &Function) -> Vec<Id> {
        let stores = self.declaring_stores.iter().filter_map(|&store| module.view::<Store>(store));
        let declared: FxHashSet<Id> = stores.map(|store| store.pointer).collect();
        function.body().filter(|&id| module.op(id).is_variable() && !declared.contains(&id)).collect()
    }
}

pub fn names(words: &Vocabulary, mut ids: Vec<Id>) -> FxHashMap<Id, String> {
    let mut scope = Scope::default();
    words.naming.sort_for_claims(&mut ids);
    ids.into_iter().map(|id| (id, scope.claim(words.naming.proposal(id), |name| words.scope.has(name)))).collect()
}

/// A variable is declared by a store of all of it that comes before its every other mention.
fn declaring_stores(module: &Module, function: &Function, structure: &Structure) -> FxHashSet<Id> {
    let is_plain = |&variable: &Id| module.pointee(variable).is_some() && module.initializer(variable).is_none();
    let mut unmentioned: FxHashSet<Id> = function.variables(module).filter(is_plain).collect();
    let mut stores: FxHashMap<Id, (Id, BlockRef)> = FxHashMap::default();
    for &at in &structure.order {
        for user in function.blocks[at].insts() {
            let stored =
                module.view::<Store>(user).filter(|_| module.rest::<Store>(user).words().all(|mask| mask == 0));
            for id in mentioned(module, user) {
                if unmentioned.remove(&id) && stored.is_some_and(|store| store.pointer == id && store.value != id) {
                    stores.insert(id, (user, at));
                } else if stores.get(&id).is_some_and(|store| !structure.dominators.dominates(store.1, at)) {
                    stores.remove(&id);
                }
            }
        }
    }
    stores.into_values().map(|(store, _)| store).collect()
}
