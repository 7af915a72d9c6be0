//! Accesses through pointers to physical storage.

use rustc_hash::FxHashMap;

use crate::base::Table;
use crate::check::environment::common::standalone;
use crate::check::frame::*;
use crate::ir::views::AccessChain;
use crate::meaning::layout::{self, Major, POINTER_BYTES};

pub const RULES: &[Rule] = &[
    Rule::module("physical.alignment", alignment)
        .vuid(standalone!("PhysicalStorageBuffer64-06314"))
        .when(has_addresses),
    Rule::module("physical.row-major", row_major_pointers)
        .vulkan(standalone!("PhysicalStorageBuffer64-04709"))
        .when(has_addresses)
        .pedantic(),
];

fn has_addresses(cx: &Context) -> bool {
    cx.has(Capability::PhysicalStorageBufferAddresses)
}

/// The bytes of the widest scalar in each type.
fn widest_scalars(cx: &Context) -> Table<Id, u8> {
    let mut widest = Table::filled(cx.module.id_count(), 0);
    let of_part = |widest: &Table<Id, u8>, part| match cx.shape(part) {
        Shape { form: Form::Pointer, .. } => POINTER_BYTES as u8,
        _ => widest[part],
    };
    for ty in cx.section(Section::Globals).filter(|&id| cx.facts[id].role == Role::Type) {
        widest[ty] = match cx.module.decode_type(ty) {
            Type::Pointer { .. } => POINTER_BYTES as u8,
            Type::Array { element, .. } | Type::RuntimeArray { element } => of_part(&widest, element),
            Type::Struct { members } => members.ids().map(|member| of_part(&widest, member)).max().unwrap_or(0),
            _ => u8::try_from(cx.shape(ty).width / 8).unwrap_or(u8::MAX),
        };
    }
    widest
}

fn alignment(cx: &Context, report: &mut Report) {
    let widest = widest_scalars(cx);
    let code = cx.module.functions.iter().flat_map(|function| function.body());
    report.each(
        code.filter(|&id| matches!(cx.op_of(id), Op::Load | Op::Store | Op::CopyMemory | Op::CopyMemorySized)),
        |inst| {
            let [first, second] = inst.memory_operands();
            let pointers = if matches!(inst.op, Op::Load | Op::Store) { 1 } else { 2 };
            for (index, set) in [first, second.or(first)].into_iter().enumerate().take(pointers) {
                let (Some(alignment), Ok(pointer)) = (set.and_then(|set| set.alignment), inst.pointer_at(index)) else {
                    continue;
                };
                let moved = if inst.op == Op::Store { inst.type_at(1).ok() } else { inst.ty };
                let least = pointer.pointee.or(moved).map_or(0, |ty| widest[ty]);
                require!(
                    pointer.class != StorageClass::PhysicalStorageBuffer || alignment >= least.into(),
                    "it is aligned to {alignment} bytes, but has a scalar of {least}"
                );
            }
            Ok(())
        },
    );
}

/// A physical pointer does not say that it points into a row-major matrix, so it may only be used at once.
fn row_major_pointers(cx: &Context, report: &mut Report) {
    let mut members = FxHashMap::default();
    let mut enters_rows = |chain: Id| -> Option<bool> {
        let AccessChain { base } = cx.module.view(chain)?;
        let mut ty = cx
            .module
            .pointee(base)
            .filter(|_| cx.module.storage_class(base) == Some(StorageClass::PhysicalStorageBuffer))?;
        let mut major = None;
        for index in cx.module.rest::<AccessChain>(chain).ids() {
            let index = cx.module.index_value(index).unwrap_or(0);
            match cx.op_of(ty) {
                Op::TypeMatrix => return Some(major == Some(Major::Row)),
                Op::TypeStruct => {
                    major =
                        members.entry(ty).or_insert_with(|| layout::members(cx.module, ty)).get(index as usize)?.major
                }
                _ => {}
            }
            ty = cx.module.part_type(ty, index)?;
        }
        None
    };
    let code = cx.module.functions.iter().flat_map(|function| function.insts());
    report.each(code.filter(|&id| !cx.module.is_debug(id)), |inst| {
        let accessed = usize::from(matches!(inst.op, Op::Load | Op::Store));
        match inst.operands.ids().skip(accessed).find(|&id| enters_rows(id) == Some(true)) {
            Some(chain) => {
                fail!("{} points into a RowMajor matrix, so it can only be loaded from and stored to", cx.name(chain))
            }
            None => Ok(()),
        }
    });
}
