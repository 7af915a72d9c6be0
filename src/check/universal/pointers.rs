//! Where logical pointers may go. They have no bits, so code may choose between them only as variable pointers.

use crate::check::frame::*;

use crate::spec::AddressingModel;

pub const RULES: &[Rule] =
    &[Rule::each("pointer.logical", |op| op.section() == Section::Globals && !op.is_type(), check)];

pub fn check(inst: &Subject) -> Verdict {
    let cx = inst.cx;
    if !matches!(cx.addressing, Some(AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64)) {
        return Ok(());
    }
    match inst.op {
        Op::ConvertPtrToU | Op::ConvertUToPtr => {
            let ty = if inst.op == Op::ConvertPtrToU { inst.type_at(0)? } else { inst.result()? };
            require!(logical_class(inst, ty).is_none(), "a logical pointer has no address");
        }
        Op::AccessChain | Op::InBoundsAccessChain if logical_class(inst, inst.result()?).is_some() => {
            for index in inst.operands.ids().skip(1) {
                require!(!inst.is_negative(index), "the index {} is negative", cx.name(index));
            }
        }
        Op::PtrAccessChain if cx.is_shader() => stride(inst)?,
        _ => {}
    }
    if cx.options.relaxes_pointers() { Ok(()) } else { flow(inst) }
}

/// The storage class of `ty`, if it is a logical pointer.
fn logical_class(inst: &Subject, ty: Id) -> Option<StorageClass> {
    inst.as_pointer(ty).map(|pointer| pointer.class).filter(|&class| class != StorageClass::PhysicalStorageBuffer)
}

fn may_vary(cx: &Context, class: StorageClass) -> bool {
    match class {
        StorageClass::StorageBuffer => cx.has(Capability::VariablePointersStorageBuffer),
        StorageClass::Workgroup => cx.has(Capability::VariablePointers),
        _ => false,
    }
}

fn variable_pointer(cx: &Context, inst: &Subject, ty: Id) -> Verdict {
    match logical_class(inst, ty).filter(|&class| !may_vary(cx, class)) {
        None => Ok(()),
        Some(StorageClass::StorageBuffer) => {
            Err("such a pointer needs the capability VariablePointersStorageBuffer here".into())
        }
        Some(StorageClass::Workgroup) => Err("such a pointer needs the capability VariablePointers here".into()),
        Some(class) => fail!("a pointer into {class:?} memory cannot be stored, returned, compared or chosen"),
    }
}

fn flow(inst: &Subject) -> Verdict {
    let cx = inst.cx;
    match inst.op {
        Op::Select
        | Op::Phi
        | Op::Load
        | Op::Function
        | Op::PtrAccessChain
        | Op::UntypedPtrAccessChainKHR
        | Op::ConstantNull => variable_pointer(cx, inst, inst.result()?),
        Op::Store | Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => variable_pointer(cx, inst, inst.type_at(1)?),
        Op::Variable => {
            let variable = inst.result_pointer()?;
            let Some(held) = variable.pointee.filter(|&ty| cx.contains(ty, Contents::LOGICAL_POINTER)) else {
                return Ok(());
            };
            variable_pointer(cx, inst, cx.without_arrays(held))?;
            require!(
                cx.has(Capability::VariablePointersStorageBuffer),
                "a variable that holds a pointer needs variable pointers"
            );
            require!(
                matches!(variable.class, StorageClass::Function | StorageClass::Private),
                "only a private or local variable can hold a logical pointer"
            );
            Ok(())
        }
        Op::FunctionCall if cx.addressing == Some(AddressingModel::Logical) => {
            inst.operands.ids().skip(1).try_for_each(|id| argument(cx, id))
        }
        Op::CopyObject => Ok(()),
        Op::Bitcast if cx.has(Capability::UntypedPointersKHR) => Ok(()),
        op if op == Op::Bitcast || op.class() == OpClass::Composite && !op.name().ends_with("QCOM") => {
            let operands =
                inst.operands.ids().filter(|&id| cx.facts[id].role == Role::Value).map(|id| cx.module.type_of(id));
            require!(
                operands.chain(inst.ty).all(|ty| logical_class(inst, ty).is_none()),
                "it cannot take or make a logical pointer"
            );
            Ok(())
        }
        _ => Ok(()),
    }
}

fn argument(cx: &Context, id: Id) -> Verdict {
    use StorageClass::*;
    let Some(class) = cx.module.storage_class(id).filter(|&class| class != UniformConstant && !may_vary(cx, class))
    else {
        return Ok(());
    };
    let can_be_passed = matches!(class, Function | Private | Workgroup | AtomicCounter | TileAttachmentQCOM);
    require!(can_be_passed, "{} points into {class:?} memory, and cannot be an argument", cx.name(id));
    let op = cx.module.op(id);
    require!(
        op.is_variable() || op == Op::FunctionParameter,
        "the argument {} must be a variable or a parameter",
        cx.name(id)
    );
    Ok(())
}

fn stride(inst: &Subject) -> Verdict {
    let cx = inst.cx;
    use StorageClass::*;
    let is_laid_out =
        matches!(inst.pointer_at(0)?.class, Uniform | StorageBuffer | PhysicalStorageBuffer | PushConstant);
    let has = |kind| inst.type_at(0).is_ok_and(|ty| cx.module.has_decoration(ty, kind));
    require!(
        !is_laid_out || has(Decoration::ArrayStride) || has(Decoration::ArrayStrideIdEXT),
        "the type of the base needs an ArrayStride"
    );
    Ok(())
}
