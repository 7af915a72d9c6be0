//! Rebuilds a function with its callees spliced in, in one forward pass.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::plan::Plan;
use super::scopes::InlinedScopes;
use crate::analysis::{CallGraph, FunctionRef};
use crate::base::{Id, Scratch, Table};
use crate::edit::descriptions;
use crate::ir::views::{Call, ReturnValue};
use crate::ir::{Block, BlockRef, Function, Module};
use crate::listing::Operands;
use crate::meaning::Meaning;
use crate::passes::{legalize, repair};
use crate::spec::{DebugOp, Op};

/// A function whose code is being written out.
struct Frame {
    /// The call that it stands for.
    call: Option<Id>,
    /// The block being read, and how much of its body has been.
    block: Block,
    read: usize,
    /// The blocks after it, in reverse.
    rest: Vec<Block>,
}

pub(super) struct Expander<'a> {
    meaning: &'a Meaning,
    graph: &'a CallGraph,
    plan: &'a Plan,
    /// What each id of the callee is at this call.
    copies: Scratch<Id>,
    variables: Vec<Id>,
    /// Whether some argument had another type than its parameter, as HLSL compilers allow themselves.
    has_mismatch: bool,
}

impl<'a> Expander<'a> {
    pub fn new(meaning: &'a Meaning, graph: &'a CallGraph, plan: &'a Plan) -> Self {
        Self { meaning, graph, plan, copies: Scratch::default(), variables: Vec::new(), has_mismatch: false }
    }

    pub fn expand(&mut self, module: &mut Module, functions: &mut Table<FunctionRef, Function>, caller: FunctionRef) {
        if module.has_debug_info() {
            lead_with_definition(module, &mut functions[caller].blocks[BlockRef::entry()]);
        }
        let mut written = Table::<BlockRef, Block>::default();
        let mut renamed = FxHashMap::default();
        let mut frames = Vec::from_iter(Frame::new(None, std::mem::take(&mut functions[caller].blocks).into_vec()));
        let mut open = frames[0].block.open();
        while let Some(frame) = frames.last_mut() {
            if let Some(&id) = frame.block.body.get(frame.read) {
                frame.read += 1;
                let inlined = module.view::<Call>(id).filter(|_| self.plan.inlines(id));
                match inlined.and_then(|call| self.graph.function(call.callee)) {
                    Some(callee) => frames
                        .extend(Frame::new(Some(id), self.instantiate(module, id, &mut functions[callee], callee))),
                    None => open.body.push(id),
                }
            } else if let Some(call) = frame.call.filter(|_| frame.rest.is_empty()) {
                // The callee's return: the caller goes on in the block that is open.
                let result = module.view(frame.block.terminator).map(|ReturnValue { value }| value);
                open.body.extend(result.filter(|&result| !module.replace_or_copy(call, result)).map(|_| call));
                frames.pop();
            } else {
                (open.merge, open.terminator) = (frame.block.merge, frame.block.terminator);
                if open.label != frame.block.label {
                    renamed.insert(frame.block.label, open.label);
                }
                let Some(next) = frame.rest.pop() else { break };
                (frame.block, frame.read) = (next, 0);
                written.push(std::mem::replace(&mut open, frame.block.open()));
            }
        }
        written.push(open);
        let function = &mut functions[caller];
        function.blocks = written;
        function.declare_locals(module, self.variables.drain(..));
        function.rename_parents(module, &renamed);
        module.resolve_function(function);
        if std::mem::take(&mut self.has_mismatch) {
            legalize::follow_bases(module, function);
        }
        repair::localize_handles(module, self.meaning, function);
    }

    /// The blocks of `function` as they are at `call`, the one that returns last.
    fn instantiate(&mut self, module: &mut Module, call: Id, function: &mut Function, at: FunctionRef) -> Vec<Block> {
        self.copies.clear();
        let arguments: SmallVec<[Id; 8]> =
            module.rest::<Call>(call).ids().map(|argument| module.resolve(argument)).collect();
        for (&param, argument) in function.params.iter().zip(arguments) {
            module.pass_restrictions(param, argument);
            self.has_mismatch |= module.result_type(param) != module.result_type(argument);
            self.copies.insert(param, argument);
        }
        let mut blocks = if self.plan.callees[at].is_moved() {
            std::mem::take(&mut function.blocks).into_vec()
        } else {
            function.blocks.values().map(|block| block.duplicate(module, &mut self.copies)).collect()
        };
        let mut scopes = InlinedScopes::new(module, call);
        for id in blocks.iter().flat_map(Block::insts) {
            module.map_args(id, |arg| self.copies.get(arg).unwrap_or(arg));
            scopes.iter_mut().for_each(|scopes| scopes.adopt(module, id));
        }
        if module.has_debug_info() {
            blocks.iter_mut().for_each(|block| block.body.retain(|&id| descriptions::redeclare(module, id)));
        }
        if let Some(exit) = blocks.iter().position(|block| module.op(block.terminator).is_return()) {
            blocks[exit..].rotate_left(1);
        }
        self.hoist_variables(module, call, &mut blocks[0]);
        blocks
    }

    /// The call may run many times, so an initializer becomes a store.
    fn hoist_variables(&mut self, module: &mut Module, call: Id, entry: &mut Block) {
        entry.body.retain_mut(|id| {
            if !module.op(*id).is_variable() {
                return module.debug_op(*id) != Some(DebugOp::DebugFunctionDefinition);
            }
            self.variables.push(*id);
            let Some(store) = module.initializer_as_store(*id, module.origin(call).helper()) else { return false };
            *id = store;
            true
        });
    }
}

/// A `DebugFunctionDefinition` must stay in the first block, which a call before it would end.
fn lead_with_definition(module: &Module, entry: &mut Block) {
    let call = entry.body.iter().position(|&id| module.op(id) == Op::FunctionCall);
    let definition = entry.body.iter().position(|&id| module.debug_op(id) == Some(DebugOp::DebugFunctionDefinition));
    if let Some((call, definition)) = call.zip(definition).filter(|(call, definition)| call < definition) {
        entry.body[call..=definition].rotate_right(1);
    }
}

impl Frame {
    fn new(call: Option<Id>, mut rest: Vec<Block>) -> Option<Self> {
        rest.reverse();
        Some(Self { call, block: rest.pop()?, read: 0, rest })
    }
}

impl Block {
    /// A block with the label and the phis of this one, to be filled.
    fn open(&mut self) -> Block {
        Block { phis: std::mem::take(&mut self.phis), ..Block::new(self.label, self.terminator) }
    }

    /// A copy whose operands are still the original's. `copies` gets what each id became.
    fn duplicate(&self, module: &mut Module, copies: &mut Scratch<Id>) -> Block {
        let mut copy = |id| {
            let copy = module.duplicate(id);
            copies.insert(id, copy);
            copy
        };
        Block {
            label: copy(self.label),
            phis: self.phis.iter().map(|&id| copy(id)).collect(),
            body: self.body.iter().map(|&id| copy(id)).collect(),
            merge: self.merge.map(&mut copy),
            terminator: copy(self.terminator),
        }
    }
}
