//! Constants and specialization constants.

use super::{arithmetic, composites, memory, signatures};
use crate::check::frame::want::{BOOL, INT, Lanes, UINT32, Want, any_width};
use crate::check::frame::*;
use crate::ir::views::FunctionHeader;

pub const RULES: &[Rule] = &[
    Rule::each("constant.types", Op::is_constant, check).safety(),
    Rule::each("constant.operation", ops!(SpecConstantOp), available_operation),
    Rule::each("constant.padding", ops!(Constant | SpecConstant), padding),
    Rule::each("constant.null", ops!(ConstantNull), null),
    Rule::each("constant.data", ops!(ConstantDataKHR | SpecConstantDataKHR), data),
    Rule::each("constant.size-of", ops!(ConstantSizeOfEXT), size_of),
    Rule::each("constant.function-pointer", ops!(ConstantFunctionPointerINTEL), function_pointer),
];

fn check(inst: &Subject) -> Verdict {
    match inst.op {
        Op::ConstantTrue | Op::ConstantFalse | Op::SpecConstantTrue | Op::SpecConstantFalse => inst.want_result(BOOL),
        Op::SpecConstantTargetINTEL | Op::SpecConstantArchitectureINTEL | Op::SpecConstantCapabilitiesINTEL => {
            inst.want_result(BOOL)
        }
        Op::Constant | Op::SpecConstant => {
            inst.want_result(any_width(Kinds::NUMERIC, Lanes::Scalar))?;
            let words = usize::from(inst.result_shape().width.div_ceil(32));
            require!(inst.operands.len() == words, "a value of its type takes {words} words");
            Ok(())
        }
        Op::ConstantComposite | Op::SpecConstantComposite => {
            are_constant(inst)?;
            composites::one_for_each_part(inst)
        }
        Op::ConstantCompositeReplicateEXT | Op::SpecConstantCompositeReplicateEXT => {
            are_constant(inst)?;
            composites::replicate(inst)
        }
        Op::ConstantSampler => inst.want_result(Want::Declared(Op::TypeSampler)),
        Op::SpecConstantOp => operation(inst),
        _ => Ok(()),
    }
}

fn are_constant(inst: &Subject) -> Verdict {
    for id in inst.operands.ids() {
        let op = inst.module.op(id);
        require!(op.is_constant() || matches!(op, Op::Undef | Op::PoisonKHR), "{} is not a constant", inst.name(id));
        require!(
            inst.op.is_spec_constant() || !op.is_spec_constant(),
            "{} is a specialization constant, so this must be one too",
            inst.name(id)
        );
    }
    Ok(())
}

/// Specializing turns the operation into an instruction of its own, so it has that instruction's rules.
fn operation(inst: &Subject) -> Verdict {
    let op = Op::from_word(inst.word_at(0)?).filter(|&op| can_specialize(op));
    let op = op.ok_or("the operation is not one that a constant can have")?;
    let inst = Subject { op, ..inst.skip(1) };
    [signatures::check, arithmetic::check, composites::check, memory::check].iter().try_for_each(|check| check(&inst))
}

fn can_specialize(op: Op) -> bool {
    use OpClass::*;
    matches!(op.class(), Arithmetic | Bit | Composite | Conversion | RelationalAndLogical)
        || matches!(op, Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV)
        || op.name().contains("AccessChain")
}

/// The specification lists the operations of a shader's constants, and those that a kernel has besides.
fn available_operation(inst: &Subject) -> Verdict {
    use Op::*;
    let Some(op) = Op::from_word(inst.word_at(0)?) else { return Ok(()) };
    let is_kernel = inst.has(crate::spec::Capability::Kernel);
    match op {
        SConvert | FConvert | SNegate | Not | IAdd | ISub | IMul | UDiv | SDiv | UMod | SRem | SMod
        | ShiftRightLogical | ShiftRightArithmetic | ShiftLeftLogical | BitwiseOr | BitwiseXor | BitwiseAnd
        | VectorShuffle | CompositeExtract | CompositeInsert | LogicalOr | LogicalAnd | LogicalNot | LogicalEqual
        | LogicalNotEqual | Select | IEqual | INotEqual | ULessThan | SLessThan | UGreaterThan | SGreaterThan
        | ULessThanEqual | SLessThanEqual | UGreaterThanEqual | SGreaterThanEqual => {}
        QuantizeToF16 => require!(inst.is_shader(), "OpQuantizeToF16 needs the capability Shader here"),
        UConvert => require!(
            inst.version >= Version::V1_4 || is_kernel || inst.has_extension("SPV_AMD_gpu_shader_int16"),
            "OpUConvert needs SPIR-V 1.4 here"
        ),
        CooperativeMatrixLengthKHR | CooperativeMatrixLengthNV => {
            let ty = if op == CooperativeMatrixLengthKHR { TypeCooperativeMatrixKHR } else { TypeCooperativeMatrixNV };
            inst.want_result(UINT32).and_then(|()| inst.want_at(1, Want::Defined(ty)))?;
        }
        ConvertFToS
        | ConvertSToF
        | ConvertFToU
        | ConvertUToF
        | Bitcast
        | FNegate
        | FAdd
        | FSub
        | FMul
        | FDiv
        | FRem
        | FMod
        | ConvertPtrToU
        | ConvertUToPtr
        | GenericCastToPtr
        | PtrCastToGeneric
        | AccessChain
        | InBoundsAccessChain
        | PtrAccessChain
        | InBoundsPtrAccessChain
        | UntypedAccessChainKHR
        | UntypedInBoundsAccessChainKHR
        | UntypedPtrAccessChainKHR
        | UntypedInBoundsPtrAccessChainKHR => {
            require!(is_kernel, "{} needs the capability Kernel here", op.name());
        }
        _ => fail!("{} is not an operation that a constant can have", op.name()),
    }
    Ok(())
}

/// The bits of a literal above its type's width repeat the sign of a signed integer, and are 0 otherwise.
fn padding(inst: &Subject) -> Verdict {
    let (Shape { kind, width, .. }, last) = (inst.result_shape(), inst.operands.words().next_back().unwrap_or(0));
    let unused = (32 - u32::from(width) % 32) % 32;
    let extended = if kind == Kinds::SINT {
        ((last << unused).cast_signed() >> unused).cast_unsigned()
    } else {
        last << unused >> unused
    };
    require!(last == extended, "the literal has bits beyond the width of its type");
    Ok(())
}

fn null(inst: &Subject) -> Verdict {
    let ty = inst.result()?;
    require!(!inst.contains(ty, Contents::NO_NULL), "{} has no null value", inst.name(ty));
    Ok(())
}

fn data(inst: &Subject) -> Verdict {
    let ty = inst.result()?;
    let element = match inst.module.decode_type(ty) {
        Type::Array { element, .. } if inst.satisfies(element, INT) => element,
        _ => fail!("the result must be an array of integers"),
    };
    require!(!inst.module.has_decoration(ty, Decoration::ArrayStride), "its type cannot have an ArrayStride");
    require!(!inst.operands.is_empty(), "it takes at least one word");
    if let Some(len) = inst.module.part_count(ty) {
        let words = (u64::from(len) * u64::from(inst.shape(element).width)).div_ceil(32);
        require!(inst.operands.len() as u64 == words, "a value of its type takes {words} words");
    }
    Ok(())
}

fn size_of(inst: &Subject) -> Verdict {
    let Shape { width, .. } = inst.result_shape();
    require!(
        inst.result_shape().is_scalar(Kinds::INT) && matches!(width, 32 | 64),
        "the result must be a 32- or 64-bit integer"
    );
    let is_descriptor: fn(Op) -> bool =
        ops!(TypeBufferEXT | TypeImage | TypeSampler | TypeAccelerationStructureKHR | TypeTensorARM);
    require!(is_descriptor(inst.op_of(inst.id_at(0)?)), "the operand must be the type of a descriptor");
    Ok(())
}

fn function_pointer(inst: &Subject) -> Verdict {
    let function = inst.id_at(0)?;
    inst.want(function, Want::Defined(Op::Function))?;
    let FunctionHeader { signature: ty, .. } = inst.subject(function).view()?;
    require!(
        inst.result_pointer()?.pointee.is_none_or(|pointee| pointee == ty),
        "the result must point to {}",
        inst.name(ty)
    );
    Ok(())
}
