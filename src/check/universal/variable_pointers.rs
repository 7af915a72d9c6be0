//! What a variable pointer may point to. That follows from where it came from, so one analysis traces all pointers.

use rustc_hash::FxHashMap;

use super::chains::{Chain, is_untyped_chain, steps_over_elements};
use super::pointers::{is_enforced, is_logical_pointer};
use crate::check::frame::*;

pub const RULES: &[Rule] = &[Rule::module("pointer.variable", check)
    .when(|cx| is_enforced(cx) && cx.has(Capability::VariablePointersStorageBuffer))];

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Root {
    /// It is null or undefined, or nothing in the module gives it a value.
    #[default]
    None,
    Variable(Id),
    Several,
}

/// What is known of a pointer. It only ever grows, so each changes a few times at most.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Provenance {
    root: Root,
    is_variable: bool,
    /// It points to a column or a component of a matrix.
    is_in_matrix: bool,
}

impl Provenance {
    fn join(self, other: Self) -> Self {
        let root = match (self.root, other.root) {
            (root, Root::None) | (Root::None, root) => root,
            (one, other) if one == other => one,
            _ => Root::Several,
        };
        Self {
            root,
            is_variable: self.is_variable | other.is_variable,
            is_in_matrix: self.is_in_matrix | other.is_in_matrix,
        }
    }
}

/// Something that has a pointer as its value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    /// An instruction; or a function, for what it returns.
    Value(Id),
    /// What a variable or a parameter points to.
    Cell(Id),
}

#[derive(Default)]
struct Graph {
    provenance: FxHashMap<Node, Provenance>,
    flows_to: FxHashMap<Node, Vec<Node>>,
    /// The variable or parameter that each pointer is derived from by chains and copies alone.
    bases: FxHashMap<Id, Id>,
}

impl Graph {
    fn of(cx: &Context, code: impl Iterator<Item = Id>) -> Self {
        let mut graph = Self::default();
        code.for_each(|id| graph.add(&cx.subject(id)));
        let mut pending: Vec<Node> = graph.provenance.keys().copied().collect();
        while let Some(from) = pending.pop() {
            let given = graph.provenance[&from];
            for &to in graph.flows_to.get(&from).into_iter().flatten() {
                let known = graph.provenance.entry(to).or_default();
                if *known != known.join(given) {
                    *known = known.join(given);
                    pending.push(to);
                }
            }
        }
        graph
    }

    fn flow(&mut self, from: Node, to: Node) {
        self.flows_to.entry(from).or_default().push(to);
    }

    fn cell(&self, pointer: Id) -> Node {
        Node::Cell(self.bases.get(&pointer).copied().unwrap_or(pointer))
    }

    fn add(&mut self, inst: &Subject) {
        let is_pointer = |&id: &Id| is_logical_pointer(inst, id) && inst.facts[id].role == Role::Value;
        let (this, mut pointers) = (Node::Value(inst.id), inst.operands.ids().filter(is_pointer));
        match (inst.op, inst.operands) {
            (Op::Store, &[Operand::Id(target), Operand::Id(value), ..]) if is_pointer(&value) => {
                self.flow(Node::Value(value), self.cell(target));
            }
            (Op::ReturnValue, _) => {
                if let Some((value, function)) = pointers.next().zip(inst.function_of(inst.id)) {
                    self.flow(Node::Value(value), Node::Value(function.id));
                }
            }
            (Op::FunctionCall, [Operand::Id(callee), arguments @ ..]) if inst.op_of(*callee) == Op::Function => {
                let params = inst.function_of(*callee).into_iter().flat_map(|function| &function.params);
                for (argument, &param) in arguments.ids().zip(params).filter(|(argument, _)| is_pointer(argument)) {
                    self.flow(Node::Value(argument), Node::Value(param));
                    self.flow(self.cell(argument), Node::Cell(param));
                    self.flow(Node::Cell(param), self.cell(argument));
                }
                self.flow(Node::Value(*callee), this);
            }
            _ => {}
        }
        if !is_pointer(&inst.id) {
            return;
        }
        let chain = Chain::of(inst);
        match inst.op {
            Op::Load => pointers.for_each(|pointer| self.flow(self.cell(pointer), this)),
            Op::Variable | Op::UntypedVariableKHR => {
                pointers.for_each(|first| self.flow(Node::Value(first), Node::Cell(inst.id)))
            }
            Op::FunctionCall => {}
            _ => {
                for pointer in pointers {
                    self.flow(Node::Value(pointer), this);
                    if let (Node::Cell(base), true) = (self.cell(pointer), chain.is_some() || inst.op == Op::CopyObject)
                    {
                        self.bases.insert(inst.id, base);
                    }
                }
            }
        }
        let chooses = matches!(inst.op, Op::Select | Op::Phi | Op::FunctionCall | Op::Load | Op::ConstantNull);
        let own = Provenance {
            root: if inst.op.is_variable() { Root::Variable(inst.id) } else { Root::None },
            is_variable: chooses || steps_over_elements(inst.op),
            is_in_matrix: chain.is_some_and(|chain| enters_matrix(inst, &chain)),
        };
        self.provenance.insert(this, own);
    }

    fn of_value(&self, id: Id) -> Provenance {
        self.provenance.get(&Node::Value(id)).copied().unwrap_or_default()
    }
}

fn enters_matrix(cx: &Context, chain: &Chain) -> bool {
    let mut ty = Some(chain.ty);
    chain.indexes.ids().any(|index| {
        let outer = ty;
        ty = ty.and_then(|ty| cx.module.part_type(ty, cx.module.index_value(index).unwrap_or(0)));
        outer.is_some_and(|ty| cx.op_of(ty) == Op::TypeMatrix)
    })
}

fn check(cx: &Context, report: &mut Report) {
    let code = || cx.module.functions.iter().flat_map(|function| function.insts()).filter(|&id| cx.is_sound(id));
    let graph = Graph::of(cx, cx.section(Section::Globals).chain(code()));
    report.each(cx.section(Section::Globals).chain(code()), |inst| {
        if is_logical_pointer(cx, inst.id) && cx.facts[inst.id].role == Role::Value {
            result(inst, graph.of_value(inst.id))?;
        }
        access(inst, &graph)
    });
}

fn result(inst: &Subject, provenance: Provenance) -> Verdict {
    if !provenance.is_variable {
        return Ok(());
    }
    inst.result_pointer()?.pointee.map_or(Ok(()), |ty| pointee(inst, ty))?;
    require!(!provenance.is_in_matrix, "a variable pointer cannot point into a matrix");
    let is_confined = matches!(inst.op, Op::Select | Op::Phi) && !inst.has(Capability::VariablePointers);
    require!(
        !is_confined || provenance.root != Root::Several,
        "without the capability VariablePointers, it can choose only between pointers into one variable"
    );
    Ok(())
}

/// An untyped pointer shows what it points to only where it is used.
fn access(inst: &Subject, graph: &Graph) -> Verdict {
    let (pointer, ty) = match inst.op {
        Op::Load => (inst.id_at(0)?, inst.result()?),
        Op::Store => (inst.id_at(0)?, inst.type_at(1)?),
        Op::ArrayLength | Op::UntypedArrayLengthKHR => {
            let pointer = inst.id_at(usize::from(inst.op != Op::ArrayLength))?;
            require!(!graph.of_value(pointer).is_variable, "it cannot take a variable pointer");
            return Ok(());
        }
        // Its indexes may lead past a matrix, but not its element.
        op if is_untyped_chain(op)
            && (steps_over_elements(op) && inst.operands.len() == 3
                || inst.contains(inst.id_at(0)?, Contents::BLOCK_ARRAY)) =>
        {
            (inst.id, inst.id_at(0)?)
        }
        _ => return Ok(()),
    };
    if graph.of_value(pointer).is_variable && inst.module.pointee(pointer).is_none() {
        pointee(inst, ty)
    } else {
        Ok(())
    }
}

fn pointee(cx: &Context, ty: Id) -> Verdict {
    require!(!cx.contains(ty, Contents::BLOCK_ARRAY), "a variable pointer cannot point to an array of blocks");
    require!(!cx.contains(ty, Contents::MATRIX), "a variable pointer cannot point to what is or contains a matrix");
    Ok(())
}
