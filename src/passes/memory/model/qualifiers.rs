//! Which pointers and images lead to coherent or volatile memory.
//!
//! Qualifiers flow from declarations to all that may be made from them. An access that gets one too many is only slower.

use rustc_hash::FxHashMap;

use crate::base::Id;
use crate::ir::views::{Call, Load, ReturnValue, Store};
use crate::ir::{Decorated, Function, Module, Type};
use crate::listing::Operands;
use crate::meaning::{Content, Legality};
use crate::passes::memory::members::selections;
use crate::spec::{Decoration, Op, StorageClass};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Qualifiers: u8 {
        const COHERENT = 1;
        const VOLATILE = 1 << 1;
    }
}

impl Qualifiers {
    fn of(found: Decorated) -> Self {
        match found.kind {
            Decoration::Coherent => Self::COHERENT,
            Decoration::Volatile => Self::VOLATILE,
            _ => Self::empty(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    /// A value, the result of a function, or a type with all its parts.
    Id(Id),
    Member(Id, u32),
    /// Every pointer and image that is stored somewhere.
    Stored,
}

#[derive(Default)]
pub struct Qualified {
    found: FxHashMap<Node, Qualifiers>,
    flows: FxHashMap<Node, Vec<Node>>,
}

impl Qualified {
    pub fn new(module: &Module, legality: &Legality) -> Self {
        let mut qualified = Self::default();
        module.for_each_inst(|id| {
            for found in module.decorations(id).filter(|&found| !Qualifiers::of(found).is_empty()) {
                for node in found.member.map(|member| Node::Member(id, member)).into_iter().chain([Node::Id(id)]) {
                    *qualified.found.entry(node).or_default() |= Qualifiers::of(found);
                }
            }
        });
        if !qualified.found.is_empty() {
            qualified.connect(module, legality);
            qualified.propagate();
        }
        qualified
    }

    /// Those of an image, or of any part of what a pointer points to.
    pub fn of(&self, module: &Module, value: Id) -> Qualifiers {
        module.pointee(value).into_iter().chain([value]).map(|id| self.at(Node::Id(id))).collect()
    }

    fn at(&self, node: Node) -> Qualifiers {
        self.found.get(&node).copied().unwrap_or_default()
    }

    fn flow(&mut self, from: Node, to: Node) {
        self.flows.entry(from).or_default().push(to);
    }

    fn connect(&mut self, module: &Module, legality: &Legality) {
        for &id in module.globals() {
            if matches!(module.op(id), Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray | Op::UntypedVariableKHR) {
                module.operands(id).ids().for_each(|part| self.flow(Node::Id(part), Node::Id(id)));
            }
        }
        let refers = |value: Id| {
            module.result_type(value).is_some_and(|ty| {
                matches!(module.decode_type(ty), Type::Pointer { .. } | Type::Other(Op::TypeTensorARM))
                    || legality.content(module, ty) == Content::Handle
            })
        };
        let functions: FxHashMap<Id, &Function> =
            module.functions.iter().map(|function| (function.id, function)).collect();
        for function in &module.functions {
            for id in function.code() {
                if refers(id) {
                    self.connect_operands(module, id);
                }
                if let Some(callee) = module.view(id).and_then(|Call { callee }| functions.get(&callee)) {
                    for (arg, &param) in module.rest::<Call>(id).ids().zip(&callee.params).filter(|pair| refers(pair.0))
                    {
                        self.flow(Node::Id(arg), Node::Id(param));
                    }
                } else if let Some(ReturnValue { value }) = module.view(id) {
                    self.flow(Node::Id(value), Node::Id(function.id));
                } else if let Some(value) = module.view(id).map(|Store { value, .. }| value).or(module.initializer(id))
                {
                    self.flow(Node::Id(value), Node::Stored);
                }
            }
        }
    }

    fn connect_operands(&mut self, module: &Module, id: Id) {
        module.operands(id).ids().for_each(|arg| self.flow(Node::Id(arg), Node::Id(id)));
        let is_in_variable = |Load { pointer }| module.storage_class(pointer) != Some(StorageClass::UniformConstant);
        if module.view(id).is_some_and(is_in_variable) {
            self.flow(Node::Stored, Node::Id(id));
        }
        for selected in selections(module, id) {
            self.flow(Node::Member(selected.ty, selected.member), Node::Id(id));
        }
    }

    /// A node grows at most once for each qualifier.
    fn propagate(&mut self) {
        let mut pending: Vec<Node> = self.found.keys().copied().collect();
        while let Some(from) = pending.pop() {
            let qualifiers = self.at(from);
            for &to in self.flows.get(&from).into_iter().flatten() {
                let known = self.found.entry(to).or_default();
                if !known.contains(qualifiers) {
                    *known |= qualifiers;
                    pending.push(to);
                }
            }
        }
    }
}
