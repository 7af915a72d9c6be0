//! Moving `OpKill` into a function of its own, so that its function can be inlined into a continue construct.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{CallGraph, Constructs, FunctionRef};
use crate::base::{Handle, Id};
use crate::ir::views::Call;
use crate::ir::{Block, Function, Module, Origin, Type};
use crate::listing::Operand::Word;
use crate::spec::Op;

pub fn wrap_kills(module: &mut Module) -> bool {
    let kills = |function: &Function| function.blocks.values().any(|block| is_kill(module.op(block.terminator)));
    if !module.functions.iter().any(kills) {
        return false;
    }
    let called = called_from_continue_constructs(module);
    let continued = callees_with_code_after(module);
    let (mut wrappers, mut added) = (FxHashMap::default(), Vec::new());
    module.edit_functions(|module, function| {
        if !called.contains(&function.id) || only_kills(module, function) && !continued.contains(&function.id) {
            return false;
        }
        let result = module.type_of(function.id);
        for block in function.blocks.values_mut() {
            let op = module.op(block.terminator);
            if is_kill(op) {
                let wrapper = *wrappers.entry(op).or_insert_with(|| added.push_mut(wrapper(module, op)).id);
                call_and_return(module, block, wrapper, result);
            }
        }
        true
    });
    module.functions.append(&mut added);
    !wrappers.is_empty()
}

fn is_kill(op: Op) -> bool {
    matches!(op, Op::Kill | Op::TerminateInvocation)
}

/// The functions of which some call is not the last thing before a return, as each call of a wrapper is.
fn callees_with_code_after(module: &Module) -> FxHashSet<Id> {
    let blocks = module.functions.iter().flat_map(|function| function.blocks.values());
    let early = blocks.flat_map(|block| block.body.iter().rev().skip(module.op(block.terminator).is_return().into()));
    early.filter_map(|&id| module.view(id)).map(|Call { callee }| callee).collect()
}

fn only_kills(module: &Module, function: &Function) -> bool {
    function.blocks.len() == 1 && function.body().all(|id| module.is_debug(id))
}

fn called_from_continue_constructs(module: &Module) -> FxHashSet<Id> {
    let graph = CallGraph::new(module);
    let mut roots: Vec<FunctionRef> = Vec::new();
    for function in module.functions.iter().filter(|function| function.has_body()) {
        let constructs = Constructs::new(module, function);
        for (at, block) in function.blocks.iter() {
            let continues_itself =
                block.merge_targets(module).is_some_and(|to| to.continue_target == Some(block.label));
            if continues_itself || constructs.around(at).in_continue {
                let calls = block.body.iter().filter_map(|&id| module.view(id));
                roots.extend(calls.filter_map(|Call { callee }| graph.function(callee)));
            }
        }
    }
    graph.callees_first(roots).0.into_iter().map(|at| module.functions[at.index()].id).collect()
}

/// A function that does nothing but `kill`.
fn wrapper(module: &mut Module, kill: Op) -> Function {
    let void = module.intern(Op::TypeVoid, None, &[]);
    let signature = module.intern(Op::TypeFunction, None, &[void.into()]);
    let id = module.add(Op::Function, Some(void), &[Word(0), signature.into()], Origin::default());
    let [label, terminator, end] =
        [Op::Label, kill, Op::FunctionEnd].map(|op| module.add(op, None, &[], Origin::default()));
    Function { id, params: Vec::new(), blocks: vec![Block::new(label, terminator)].into(), end, trailing: Vec::new() }
}

/// The return is never reached, but unlike `OpUnreachable` it lets an inlined copy flow on to the back edge.
fn call_and_return(module: &mut Module, block: &mut Block, wrapper: Id, result: Id) {
    let origin = module.origin(block.terminator);
    block.body.push(module.add(Op::FunctionCall, module.result_type(wrapper), &[wrapper.into()], origin));
    if module.decode_type(result) == Type::Void {
        module.rewrite(block.terminator, Op::Return, &[]);
    } else {
        let value = module.undef(result);
        module.rewrite(block.terminator, Op::ReturnValue, &[value.into()]);
    }
}
