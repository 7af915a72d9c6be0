//! Proposes a stable name for every id, in one pass over the globals and one over each function.

use rustc_hash::FxHashMap;

use super::hash::Hash;
use super::namer::{Key, Namer};
use crate::base::{Id, Table};
use crate::listing::{Inst, Listing};
use crate::spec::Op;

pub fn all(listing: &Listing) -> Namer<'_> {
    let mut namer = Namer::new(listing);
    let (globals, functions) = split(&listing.insts);
    globals.into_iter().flatten().for_each(|inst| namer.name_global(inst));
    namer.name_functions(&functions);
    for function in &functions {
        let key = function[0].result.filter(|_| function[0].op == Op::Function);
        let key = Hash::START.with(key.map_or(Key::None, |id| namer.keys[id]));
        namer.name_values(function, key);
        namer.name_blocks(function, key);
    }
    namer.qualify_clashes(&functions);
    namer
}

impl Namer<'_> {
    /// A function without a given name is known by its signature and the order of its first call.
    fn name_functions(&mut self, functions: &[&[Inst]]) {
        let heads = || functions.iter().map(|function| &function[0]).filter(|head| head.op == Op::Function);
        let mut unnamed: FxHashMap<Id, &Inst> = heads().filter_map(|head| Some((head.result?, head))).collect();
        let calls = functions.iter().copied().flatten().filter(|inst| inst.op == Op::FunctionCall);
        let callees = calls.filter_map(|call| self.listing.operands(call).first()?.id());
        for id in callees.chain(heads().filter_map(|head| head.result)).collect::<Vec<_>>() {
            let Some(head) = unnamed.remove(&id) else { continue };
            if !self.is_given(id) {
                let signature = self.listing.operands(head).last().and_then(|operand| operand.id());
                self.push("fn");
                Hash::START.with(signature.map_or(Key::None, |id| self.keys[id])).push_tag(&mut self.name);
                self.number_name();
            }
            self.keys[id] = Key::Global(self.propose(id));
        }
    }

    /// A name that is given in several functions, or to a global too, takes its function's name in each.
    fn qualify_clashes(&mut self, functions: &[&[Inst]]) {
        let mut owners: Table<Id, Option<Id>> = Table::filled(self.keys.len(), None);
        for (head, body) in functions.iter().filter_map(|function| function.split_first()) {
            body.iter().filter_map(|inst| inst.result).for_each(|id| owners[id] = head.result);
        }
        let named: Vec<Id> =
            self.listing.insts.iter().filter_map(|inst| inst.result).filter(|&id| self.is_given(id)).collect();
        let mut users: FxHashMap<&[u8], (Option<Id>, bool)> = FxHashMap::default();
        for &id in &named {
            let (first, is_shared) = users.entry(self.given.bytes(id)).or_insert((owners[id], false));
            *is_shared |= *first != owners[id];
        }
        for id in named {
            if let Some(function) = owners[id].filter(|_| users[self.given.bytes(id)].1) {
                let name = [self.given.bytes(id), b"_", self.function_stem(function)].concat();
                self.proposals.set(id, &name);
            }
        }
    }
}

/// The runs of instructions outside and inside functions. In a fragment, a function may lack its start or its end.
fn split(insts: &[Inst]) -> (Vec<&[Inst]>, Vec<&[Inst]>) {
    let (mut globals, mut functions) = (Vec::new(), Vec::new());
    for run in insts.chunk_by(|before, inst| before.op != Op::FunctionEnd && inst.op != Op::Function) {
        let code = run.iter().position(|inst| matches!(inst.op, Op::Function | Op::Label)).unwrap_or(run.len());
        globals.push(&run[..code]);
        functions.extend(run.get(code..).filter(|code| !code.is_empty()));
    }
    (globals, functions)
}
