//! Which function calls which.

use rustc_hash::FxHashMap;

use super::Adjacency;
use crate::base::{Handle, Id, Table, handle};
use crate::ir::Module;
use crate::ir::views::Call;

handle! {
    /// A function's position in its module.
    pub FunctionRef
}

#[derive(Clone, Debug)]
pub struct CallGraph {
    by_id: FxHashMap<Id, FunctionRef>,
    /// For each function its `OpFunctionCall`s, each with its callee.
    pub calls: Adjacency<FunctionRef, (Id, FunctionRef)>,
}

impl CallGraph {
    pub fn new(module: &Module) -> Self {
        let functions = || module.functions.iter().enumerate().map(|(at, function)| (FunctionRef::new(at), function));
        let by_id: FxHashMap<_, _> = functions().map(|(at, function)| (function.id, at)).collect();
        let mut calls = Vec::new();
        for (caller, function) in functions() {
            let callee = |call| by_id.get(&module.view::<Call>(call)?.callee);
            calls.extend(function.body().filter_map(|call| Some((caller, (call, *callee(call)?)))));
        }
        Self { calls: Adjacency::new(module.functions.len(), calls.into_iter()), by_id }
    }

    pub fn function(&self, id: Id) -> Option<FunctionRef> {
        self.by_id.get(&id).copied()
    }

    /// The functions that `roots` reach, each after those that it calls, and a call that closes a cycle if one does.
    pub fn callees_first(&self, roots: impl IntoIterator<Item = FunctionRef>) -> (Vec<FunctionRef>, Option<Id>) {
        #[derive(Clone, Copy, PartialEq, Eq)]
        enum Visit {
            New,
            Open,
            Done,
        }
        let mut visits = Table::filled(self.calls.len(), Visit::New);
        let (mut order, mut recursion, mut stack) = (Vec::new(), None, Vec::new());
        for root in roots {
            if visits[root] == Visit::New {
                visits[root] = Visit::Open;
                stack.push((root, self.calls[root].iter()));
            }
            while let Some((function, calls)) = stack.last_mut() {
                match calls.next() {
                    Some(&(_, callee)) if visits[callee] == Visit::New => {
                        visits[callee] = Visit::Open;
                        stack.push((callee, self.calls[callee].iter()));
                    }
                    Some(&(call, callee)) if visits[callee] == Visit::Open => recursion = recursion.or(Some(call)),
                    Some(_) => {}
                    None => {
                        visits[*function] = Visit::Done;
                        order.push(*function);
                        stack.pop();
                    }
                }
            }
        }
        (order, recursion)
    }
}
