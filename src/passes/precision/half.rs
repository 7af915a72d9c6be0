//! Computing with 16-bit floats what `RelaxedPrecision` permits to be imprecise.
//!
//! Each such instruction gets a 16-bit twin and becomes the widening of that twin, so its users stay well typed. Users
//! that are narrowed too take the twin, and a widening that nothing is left to use goes.

use super::relax::{is_single, scalar_type};
use crate::analysis::Cfg;
use crate::base::{Id, Scratch};
use crate::edit::{Bypassed, add_capability, remove_decorations, rewrite_bodies};
use crate::ir::{Function, Module, Origin, Type};
use crate::listing::Operand::{self, Word};
use crate::listing::Operands;
use crate::spec::{Capability, Decoration, Glsl, Op, OpClass};

/// Memory, calls and images keep their types. Every `RelaxedPrecision` is removed.
pub fn convert_relaxed_to_half(module: &mut Module) -> bool {
    let mut narrowing = Narrowing::default();
    let converted = module.edit_functions(|module, function| {
        let changed = narrowing.pick(module, function);
        narrowing.rewrite(module, function);
        changed
    });
    if converted {
        add_capability(module, Capability::Float16);
    }
    converted | remove_decorations(module, |_, _, kind| kind == Decoration::RelaxedPrecision)
}

#[derive(Default)]
struct Narrowing {
    picked: Scratch<()>,
    /// The values that an instruction uses which stays at 32 bits.
    used_in_full: Scratch<()>,
    twins: Scratch<Id>,
    widenings: Bypassed,
}

impl Narrowing {
    /// Picks what is relaxed, and what only moves values that are relaxed or that nothing needs in full.
    fn pick(&mut self, module: &Module, function: &Function) -> bool {
        let is_relaxed = |id| module.has_decoration(id, Decoration::RelaxedPrecision);
        let insts: Vec<Id> = function.insts().filter(|&id| !module.is_debug(id)).collect();
        for &id in insts.iter().filter(|&&id| has_half_form(module, id)) {
            let mut floats = module.operands(id).ids().filter(|&arg| is_single(module, arg));
            if is_relaxed(id) || is_move(module, id) && floats.all(|arg| is_relaxed(arg) || self.picked.contains(arg)) {
                self.picked.mark(id);
            }
        }
        // A phi may use what follows it, so those that stay have their say first.
        let phis = function.blocks.values().flat_map(|block| &block.phis);
        for &id in phis.chain(insts.iter().rev().filter(|&&id| module.op(id) != Op::Phi)) {
            if !self.used_in_full.contains(id)
                && module.op(id).class() == OpClass::Composite
                && has_half_form(module, id)
            {
                self.picked.mark(id);
            }
            if !self.picked.contains(id) {
                module.operands(id).ids().for_each(|arg| _ = self.used_in_full.mark(arg));
            }
        }
        insts.iter().any(|&id| self.picked.contains(id))
    }

    fn rewrite(&mut self, module: &mut Module, function: &mut Function) {
        let mut phis = Vec::new();
        for block in function.blocks.values_mut() {
            let mut widenings = Vec::new();
            for phi in block.phis.iter_mut().filter(|phi| self.picked.contains(**phi)).collect::<Vec<_>>() {
                let (wide, incoming) = (*phi, module.operands(*phi).to_vec());
                *phi = self.split_off_twin(module, wide, &incoming, &mut widenings);
                widenings.push(wide);
                self.picked.remove(wide);
                phis.push(*phi);
            }
            block.body.splice(..0, widenings);
        }
        rewrite_bodies(module, function, |module, id, before| {
            if self.picked.contains(id) {
                self.narrow(module, id, before);
            }
        });
        let cfg = Cfg::new(module, function);
        for phi in phis {
            for (at, (value, parent)) in module.incoming(phi).enumerate().collect::<Vec<_>>() {
                let parent = &mut function.blocks[cfg.block(parent)];
                let half = self.half_of(module, value, module.origin(parent.terminator).helper(), &mut parent.body);
                module.set_arg(phi, 2 * at, half);
            }
        }
        self.widenings.sweep(module, function);
    }

    fn narrow(&mut self, module: &mut Module, id: Id, before: &mut Vec<Id>) {
        let mut operands = module.operands(id).to_vec();
        for operand in &mut operands {
            if let Some(arg) = operand.id().filter(|&arg| is_single(module, arg)) {
                *operand = self.half_of(module, arg, module.origin(id).helper(), before).into();
            }
        }
        if is_single(module, id) {
            let start = before.len();
            let twin = self.split_off_twin(module, id, &operands, before);
            before.insert(start, twin);
        } else {
            module.set_operands(id, &operands);
        }
    }

    /// Returns the twin of `id`, and makes `id` its widening, whose steps are added to `before`.
    fn split_off_twin(&mut self, module: &mut Module, id: Id, operands: &[Operand], before: &mut Vec<Id>) -> Id {
        let (wide, origin) = (module.type_of(id), module.origin(id));
        let ty = half_type(module, wide);
        let twin = module.add(module.op(id), Some(ty), operands, origin);
        module.pass_restrictions(id, twin);
        let start = before.len();
        let (op, parts) = conversion(module, twin, wide, origin, before);
        module.rewrite(id, op, &parts);
        before[start..].iter().chain([&id]).for_each(|&step| self.widenings.add(step));
        self.twins.insert(id, twin);
        twin
    }

    fn half_of(&self, module: &mut Module, value: Id, origin: Origin, before: &mut Vec<Id>) -> Id {
        self.twins.get(value).unwrap_or_else(|| {
            let ty = half_type(module, module.type_of(value));
            let (op, parts) = conversion(module, value, ty, origin, before);
            *before.push_mut(module.add(op, Some(ty), &parts, origin))
        })
    }
}

/// The last instruction of converting `value` to `ty`. A matrix goes column by column, in steps added to `before`.
fn conversion(module: &mut Module, value: Id, ty: Id, origin: Origin, before: &mut Vec<Id>) -> (Op, Vec<Operand>) {
    let (Type::Matrix { column: from, len }, Some(to)) = (module.value_type(value), module.part_type(ty, 0)) else {
        return (Op::FConvert, vec![value.into()]);
    };
    let columns = (0..len).map(|index| {
        let column =
            *before.push_mut(module.add(Op::CompositeExtract, Some(from), &[value.into(), Word(index)], origin));
        Operand::Id(*before.push_mut(module.add(Op::FConvert, Some(to), &[column.into()], origin)))
    });
    (Op::CompositeConstruct, columns.collect())
}

fn half_type(module: &mut Module, ty: Id) -> Id {
    let (column, columns) = match module.decode_type(ty) {
        Type::Matrix { column, len } => (column, Some(len)),
        _ => (ty, None),
    };
    let half = module.intern(Op::TypeFloat, None, &[Word(16)]);
    let vector = module.vector_type(half, module.lanes(column).map_or(1, |lanes| lanes.count));
    columns.map_or(vector, |len| module.intern(Op::TypeMatrix, None, &[vector.into(), Word(len)]))
}

fn is_move(module: &Module, id: Id) -> bool {
    module.op(id) == Op::Phi || module.op(id).class() == OpClass::Composite
}

fn has_half_form(module: &Module, id: Id) -> bool {
    let op = module.op(id);
    let takes_any_width = match module.glsl_op(id) {
        Some(glsl) => glsl.effects().is_harmless() && !is_packing(glsl),
        None if is_move(module, id) || matches!(op, Op::ConvertSToF | Op::ConvertUToF) => true,
        None => matches!(op.class(), OpClass::Arithmetic | OpClass::RelationalAndLogical),
    };
    let values = || module.operands(id).ids().chain([id]).filter(|&value| module.result_type(value).is_some());
    let is_simple =
        |value| is_single(module, value) || matches!(scalar_type(module, value), Type::Bool | Type::Int { .. });
    takes_any_width
        && module.is_transparent(id)
        && values().all(is_simple)
        && values().any(|value| is_single(module, value))
}

/// These are defined on 32-bit floats alone.
fn is_packing(glsl: Glsl) -> bool {
    (Glsl::PackSnorm4x8.word()..=Glsl::UnpackDouble2x32.word()).contains(&glsl.word())
}
