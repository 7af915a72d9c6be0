//! Vulkan allows an array of descriptors one dimension. HLSL allows more, and numbers the elements row by row.

use rustc_hash::FxHashMap;

use super::obligation::describe;
use crate::base::{Diagnostic, Id};
use crate::edit::{descriptions, order_globals};
use crate::ir::views::{AccessChain, Load};
use crate::ir::{Function, Module, Origin, Type};
use crate::listing::{Operand, Operands};
use crate::meaning::Meaning;
use crate::passes::memory::narrow_loads;
use crate::spec::{Decoration, Op};

/// A pointer to an array of arrays of descriptors, or to a row of one.
#[derive(Clone, Copy)]
struct Row {
    variable: Id,
    ty: Id,
    /// Which it is among the rows of its size; the whole has none.
    number: Option<Id>,
}

pub fn flatten_descriptor_arrays(module: &mut Module, meaning: &Meaning) -> Result<bool, Diagnostic> {
    let as_nested = |&variable: &Id| {
        let ty = module.pointee(variable).filter(|_| module.has_decoration(variable, Decoration::Binding))?;
        element_of(module, element_of(module, ty)?)?;
        Some(Row { variable, ty, number: None })
    };
    let wholes: Vec<Row> = module.globals().iter().filter_map(as_nested).collect();
    if wholes.is_empty() {
        return Ok(false);
    }
    let mut rows: FxHashMap<Id, Row> = wholes.iter().map(|&whole| (whole.variable, whole)).collect();
    narrow_loads(module, meaning, |module, load, _| {
        element_of(module, module.type_of(load)).is_some()
            && module.view(load).is_some_and(|Load { pointer }| rows.contains_key(&module.base_of(pointer)))
    });
    for &Row { variable, ty, .. } in &wholes {
        let flat =
            flat_type(module, ty).ok_or_else(|| refusal(module, variable, "its length is not known or too large"))?;
        if let Some(class) = module.storage_class(variable) {
            let pointer = module.pointer_type(class, flat);
            module.set_type(variable, pointer);
        }
    }
    let mut outcome = Ok(true);
    module.edit_functions(|module, function| {
        if let Err(variable) = reindex(module, function, &mut rows) {
            outcome = Err(refusal(module, variable, "a whole row of it is used"));
        }
        true
    });
    order_globals(module);
    outcome
}

fn refusal(module: &Module, variable: Id, reason: &str) -> Diagnostic {
    let message = format!("the array of arrays {} cannot be flattened: {reason}", describe(module, variable));
    Diagnostic::error(message)
        .at(module.place(variable))
        .with_help("Vulkan allows an array of descriptors one dimension")
}

fn element_of(module: &Module, ty: Id) -> Option<Id> {
    match module.decode_type(ty) {
        Type::Array { element, .. } | Type::RuntimeArray { element } => Some(element),
        _ => None,
    }
}

fn flat_type(module: &mut Module, ty: Id) -> Option<Id> {
    let (mut element, mut row_len) = (element_of(module, ty)?, 1_u32);
    while let Some(inner) = element_of(module, element) {
        row_len = row_len.checked_mul(module.part_count(element)?)?;
        element = inner;
    }
    if module.op(ty) == Op::TypeRuntimeArray {
        return Some(module.intern(Op::TypeRuntimeArray, None, &[element.into()]));
    }
    let len = module.uint_constant(row_len.checked_mul(module.part_count(ty)?)?);
    Some(module.intern(Op::TypeArray, None, &[element.into(), len.into()]))
}

/// Fails with the variable of a row that is used otherwise than to select from it.
fn reindex(module: &mut Module, function: &mut Function, rows: &mut FxHashMap<Id, Row>) -> Result<(), Id> {
    for block in function.blocks.values_mut() {
        for id in std::mem::take(&mut block.body) {
            let Some(mut row) = module.view(id).and_then(|AccessChain { base }| rows.get(&base).copied()) else {
                block.body.push(id);
                continue;
            };
            let mut numbering = Numbering { code: &mut block.body, chain: id, origin: module.origin(id).helper() };
            let mut indexes = module.rest::<AccessChain>(id).ids().collect::<Vec<_>>().into_iter();
            while let Some(element) = element_of(module, row.ty)
                && let Some(index) = indexes.next()
            {
                row = Row { ty: element, number: Some(numbering.step(module, row, index)), ..row };
            }
            if let Some(AccessChain { base }) = module.view(id) {
                module.pass_restrictions(base, id);
            }
            if element_of(module, row.ty).is_some() {
                rows.insert(id, row);
            } else {
                let operands = [row.variable].into_iter().chain(row.number).chain(indexes).map(Operand::Id);
                module.set_operands(id, &operands.collect::<Vec<_>>());
                block.body.push(id);
            }
        }
    }
    descriptions::forget_locals(module, function, |id| rows.contains_key(&id));
    let users = function.insts().filter(|&id| module.view::<AccessChain>(id).is_none());
    let mut used = users.flat_map(|id| module.operands(id).ids()).filter_map(|arg| rows.get(&arg));
    used.next().map_or(Ok(()), |row| Err(row.variable))
}

/// Computes the index of one access chain.
struct Numbering<'a> {
    code: &'a mut Vec<Id>,
    chain: Id,
    origin: Origin,
}

impl Numbering<'_> {
    /// The number of part `index` of `row`.
    fn step(&mut self, module: &mut Module, row: Row, index: Id) -> Id {
        let index = module.as_uint(index, self.origin, self.code);
        let Some((number, len)) = row.number.zip(module.part_count(row.ty)) else { return index };
        let len = module.uint_constant(len);
        let start = self.compute(module, Op::IMul, [number, len]);
        self.compute(module, Op::IAdd, [start, index])
    }

    fn compute(&mut self, module: &mut Module, op: Op, args: [Id; 2]) -> Id {
        let ty = module.uint_type();
        let result = module.add(op, Some(ty), &args.map(Operand::Id), self.origin);
        args.into_iter().chain([self.chain]).for_each(|from| module.pass_restrictions(from, result));
        *self.code.push_mut(result)
    }
}
