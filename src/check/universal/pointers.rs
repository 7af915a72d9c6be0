//! Where logical pointers may go. They have no bits, so code may choose between them only as variable pointers.

use super::ids::is_annotation;
use crate::check::frame::*;
use crate::ir::views::Store;
use crate::spec::{AddressingModel, Constraint};

pub const RULES: &[Rule] = &[
    Rule::each("pointer.result", |op| op.has_type() && gives(op) != Allowed::Always, result).when(is_enforced),
    Rule::each("pointer.operand", |op| op.section() == Section::Globals && takes(op) != Allowed::Always, operand)
        .when(is_enforced),
    Rule::each("pointer.stored", ops!(Store), stored).when(is_enforced).pedantic(),
    Rule::each("pointer.held", Op::is_variable, held).when(is_enforced),
    Rule::each("pointer.argument", ops!(FunctionCall), arguments).when(is_enforced),
    Rule::each("pointer.undefined", |op| op.constrained(Constraint::Pointer).is_some(), accessed)
        .when(|cx| cx.addressing == Some(AddressingModel::Logical)),
    Rule::each("pointer.comparison", ops!(PtrEqual | PtrNotEqual | PtrDiff), comparison),
];

pub fn is_enforced(cx: &Context) -> bool {
    cx.is_logical() && !cx.options.relaxes_pointers()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Allowed {
    Always,
    /// With variable pointers of its storage class.
    AsVariable,
    Never,
}

/// Whether `op` may have a logical pointer as its result.
fn gives(op: Op) -> Allowed {
    use Op::*;
    match op {
        Variable | UntypedVariableKHR | FunctionParameter | CopyObject | Undef => Allowed::Always,
        AccessChain | InBoundsAccessChain | UntypedAccessChainKHR | UntypedInBoundsAccessChainKHR => Allowed::Always,
        ImageTexelPointer | UntypedImageTexelPointerEXT | RawAccessChainNV | BufferPointerEXT => Allowed::Always,
        AllocateNodePayloadsAMDX => Allowed::Always,
        Select | Phi | Function | FunctionCall | Load | ConstantNull => Allowed::AsVariable,
        PtrAccessChain | UntypedPtrAccessChainKHR => Allowed::AsVariable,
        _ => Allowed::Never,
    }
}

/// Whether `op` may have a logical pointer as an operand. One that no table describes is taken to know what it takes.
fn takes(op: Op) -> Allowed {
    use Op::*;
    match op {
        // Where one of these chooses a pointer, it gives it too, and is refused for that.
        Select | Phi | CopyObject => Allowed::Always,
        ReturnValue | PtrEqual | PtrNotEqual | PtrDiff => Allowed::AsVariable,
        Bitcast => Allowed::Never,
        _ if op.class() == OpClass::Composite || op.is_constant() => Allowed::Never,
        _ => Allowed::Always,
    }
}

/// Checks a pointer, or a type that contains some, in a place where it is `allowed`.
fn place(cx: &Context, id: Id, allowed: Allowed) -> Verdict {
    match allowed {
        Allowed::Always => {}
        Allowed::Never => fail!("it cannot take or make a logical pointer"),
        Allowed::AsVariable => {
            require!(
                !cx.contains(id, Contents::OTHER_POINTER),
                "only pointers into StorageBuffer and Workgroup memory can be stored, returned, compared or chosen"
            );
            let needs = [
                (Contents::BUFFER_POINTER, Capability::VariablePointersStorageBuffer),
                (Contents::WORKGROUP_POINTER, Capability::VariablePointers),
            ];
            for (pointers, capability) in needs {
                require!(
                    !cx.contains(id, pointers) || cx.has(capability),
                    "such a pointer needs the capability {capability:?} here"
                );
            }
        }
    }
    Ok(())
}

#[inline]
pub fn is_logical_pointer(cx: &Context, id: Id) -> bool {
    cx.shape(id).form == Form::Pointer && cx.contains(id, Contents::LOGICAL_POINTER)
}

fn result(inst: &Subject) -> Verdict {
    match inst.ty.filter(|&ty| is_logical_pointer(inst, ty)) {
        Some(ty) if !is_annotation(inst, inst.id) => place(inst, ty, gives(inst.op)),
        _ => Ok(()),
    }
}

fn operand(inst: &Subject) -> Verdict {
    let is_pointer = |&id: &Id| is_logical_pointer(inst, id) && inst.facts[id].role == Role::Value;
    inst.operands.ids().filter(is_pointer).try_for_each(|id| place(inst, id, takes(inst.op)))
}

fn stored(inst: &Subject) -> Verdict {
    let Store { value, .. } = inst.view()?;
    if is_logical_pointer(inst, value) { place(inst, value, Allowed::AsVariable) } else { Ok(()) }
}

fn held(inst: &Subject) -> Verdict {
    let Some(held) = inst.held_by(inst.id).filter(|&ty| inst.contains(ty, Contents::LOGICAL_POINTER)) else {
        return Ok(());
    };
    place(inst, held, Allowed::AsVariable)?;
    let is_private = matches!(inst.result_pointer()?.class, StorageClass::Function | StorageClass::Private);
    require!(is_private, "only a private or local variable can hold a logical pointer");
    Ok(())
}

fn arguments(inst: &Subject) -> Verdict {
    use StorageClass::*;
    for id in inst.operands.ids().skip(1) {
        let Some(class) = inst.module.storage_class(id) else { continue };
        if matches!(class, UniformConstant | PhysicalStorageBuffer) || place(inst, id, Allowed::AsVariable).is_ok() {
            continue;
        }
        let can_be_passed =
            matches!(class, Function | Private | Workgroup | AtomicCounter | TileImageEXT | TileAttachmentQCOM);
        require!(can_be_passed, "{} points into {class:?} memory, and cannot be an argument", inst.name(id));
        let op = inst.op_of(id);
        require!(
            op.is_variable() || op == Op::FunctionParameter,
            "the argument {} must be a variable or a parameter",
            inst.name(id)
        );
    }
    Ok(())
}

fn accessed(inst: &Subject) -> Verdict {
    let pointer = inst.id_at(0)?;
    require!(inst.op_of(pointer) != Op::Undef, "{} is undefined, and so points to nothing", inst.name(pointer));
    Ok(())
}

fn comparison(inst: &Subject) -> Verdict {
    require!(
        !inst.contains(inst.id_at(0)?, Contents::PHYSICAL_POINTER),
        "pointers into PhysicalStorageBuffer memory cannot be compared"
    );
    let is_same_type = inst.type_at(0)? == inst.type_at(1)?;
    require!(inst.op != Op::PtrDiff || is_same_type, "both pointers must have the same type");
    Ok(())
}
