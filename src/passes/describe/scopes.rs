//! Which code sees which source variable.

use rustc_hash::FxHashMap;

use crate::base::{Id, Table, handle};
use crate::ir::views::DebugVariable;
use crate::ir::{Function, Module, SourceScope};

handle! {
    pub ScopeRef
}

/// A source variable in one call of its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Instance {
    variable: Id,
    inlined_at: Option<Id>,
    /// The scope that sees it. Where that is not known, all do.
    pub home: Option<ScopeRef>,
}

struct Node {
    scope: SourceScope,
    outer: Option<ScopeRef>,
}

/// The scopes of a function as a tree, each after the one around it.
#[derive(Default)]
pub(super) struct Scopes {
    nodes: Table<ScopeRef, Node>,
    by_scope: FxHashMap<SourceScope, ScopeRef>,
    of_code: FxHashMap<Id, ScopeRef>,
    instances: FxHashMap<Id, Instance>,
}

impl Scopes {
    pub fn of(module: &Module, function: &Function) -> Self {
        let mut scopes = Self::default();
        for block in function.blocks.values() {
            let mut current = None;
            for id in block.insts() {
                if module.origin(id).location.is_some() {
                    current = module.source_scope(id).and_then(|scope| scopes.add(module, scope));
                }
                scopes.of_code.extend(current.map(|scope| (id, scope)));
                if let Some(DebugVariable { variable, .. }) = module.view(id) {
                    let inlined_at = current.and_then(|scope| scopes.nodes[scope].scope.inlined_at);
                    let home = module.declaring_scope(variable).map(|scope| SourceScope { scope, inlined_at });
                    let home = scopes.around(current).find(|&outer| Some(scopes.nodes[outer].scope) == home);
                    scopes.instances.insert(id, Instance { variable, inlined_at, home });
                }
            }
        }
        scopes
    }

    fn add(&mut self, module: &Module, scope: SourceScope) -> Option<ScopeRef> {
        let (mut new, mut next) = (Vec::new(), Some(scope));
        // Scopes that are nested in themselves end the walk too.
        while let Some(scope) = next.filter(|scope| !self.by_scope.contains_key(scope) && new.len() < module.id_count())
        {
            new.push(scope);
            next = module.outer_scope(scope);
        }
        let mut outer = next.and_then(|known| self.by_scope.get(&known).copied());
        for scope in new.into_iter().rev() {
            outer = Some(self.nodes.push(Node { scope, outer }));
            self.by_scope.extend(outer.map(|at| (scope, at)));
        }
        outer
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn of_code(&self, id: Id) -> Option<ScopeRef> {
        self.of_code.get(&id).copied()
    }

    /// What a `DebugValue` or a `DebugDeclare` is about.
    pub fn instance(&self, remark: Id) -> Option<Instance> {
        self.instances.get(&remark).copied()
    }

    /// `inner` and the scopes around it.
    pub fn around(&self, inner: Option<ScopeRef>) -> impl Iterator<Item = ScopeRef> {
        std::iter::successors(inner, |&scope| self.nodes[scope].outer)
    }

    /// Whether `remark` would be about the same variable in the scope of `code`.
    pub fn suits(&self, code: Id, remark: Id) -> bool {
        let (Some(scope), Some(instance)) = (self.of_code(code), self.instance(remark)) else { return false };
        Some(scope) == self.of_code(remark)
            || self.nodes[scope].scope.inlined_at == instance.inlined_at
                && self.around(Some(scope)).any(|outer| Some(outer) == instance.home)
    }
}
