//! Type declarations. A type mentions only earlier ones and promised pointers, so none contains itself.

use rustc_hash::FxHashMap;

use crate::base::limits;
use crate::check::frame::want::{INT, INT32, Want, one_of};
use crate::check::frame::*;
use crate::ir::views::ForwardPointer;
use crate::spec::FPEncoding;

/// No option lets types nest deeper, since some rules recurse over them.
const DEEPEST: u32 = 4 * limits::TYPE_DEPTH;

pub const DECLARATION: Rule = Rule::new("type.declaration", Check::Walk).safety();

pub const RULES: &[Rule] = &[
    DECLARATION,
    Rule::each("type.forward-pointer", ops!(TypeForwardPointer), forward_pointer).safety(),
    Rule::module("type.duplicate", distinct),
    Rule::each("type.integer", ops!(TypeInt), integer),
    Rule::each("type.signedness", ops!(TypeInt), signedness),
    Rule::each("type.float", ops!(TypeFloat), float),
    Rule::each("type.vector", ops!(TypeVector | TypeVectorIdEXT | TypeMatrix), lanes),
    Rule::each("type.array", ops!(TypeArray), default_length).pedantic(),
    Rule::each("type.struct", ops!(TypeStruct), members),
    Rule::each("type.pointer", ops!(TypePointer), pointee),
    Rule::each("type.buffer", ops!(TypeBufferEXT), buffer),
];

fn forward_pointer(inst: &Subject) -> Verdict {
    let ForwardPointer { pointer: id, class } = inst.view()?;
    let pointer = inst.as_pointer(id).ok_or_else(|| format!("{} is not a pointer type", inst.name(id)))?;
    require!(pointer.class == class, "{} has the storage class {:?}", inst.name(id), pointer.class);
    let points_to_struct = pointer.pointee.is_none_or(|ty| inst.module.op(ty) == Op::TypeStruct);
    require!(points_to_struct, "{} must point to a struct", inst.name(id));
    Ok(())
}

pub fn declaration(inst: &Subject) -> Verdict<Fact> {
    let mut deepest = 0;
    for id in inst.operands.ids() {
        require!(inst.facts[id].role != Role::Unseen, "{} is used before it is defined", inst.name(id));
        deepest = deepest.max(inst.facts[id].depth);
    }
    let depth = match inst.op {
        Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray => deepest + 1,
        // A variable of the deepest type still needs its pointer, so a pointer counts only towards a chain of them.
        Op::TypePointer | Op::TypeFunction => {
            let continues_chain = |id| matches!(inst.module.op(id), Op::TypePointer | Op::TypeFunction);
            deepest + u16::from(inst.op == Op::TypePointer && inst.operands.ids().any(continues_chain))
        }
        _ => deepest,
    };
    let limit = inst.options.limits.max_struct_depth.clamp(limits::TYPE_DEPTH, DEEPEST);
    require!(u32::from(depth) <= limit, "types are nested deeper than the limit of {limit}");
    Ok(Fact { role: Role::Type, depth, shape: shape(inst)?, ..Fact::default() })
}

fn shape(inst: &Subject) -> Verdict<Shape> {
    let scalar = |kind, width| Shape { form: Form::Scalar, kind, width, lanes: 1 };
    Ok(match inst.op {
        Op::TypeBool => scalar(Kinds::BOOL, 0),
        Op::TypeInt => scalar(if inst.word_at(1)? == 0 { Kinds::UINT } else { Kinds::SINT }, width(inst)?),
        Op::TypeFloat => scalar(if inst.operands.len() > 1 { Kinds::ENCODED } else { Kinds::IEEE }, width(inst)?),
        Op::TypeVector => vector(inst, Some(inst.word_at(1)?))?,
        Op::TypeVectorIdEXT => {
            constant(inst, 1, INT)?;
            vector(inst, inst.module.index_value(inst.id_at(1)?))?
        }
        Op::TypeMatrix => {
            let column = inst.shape(inst.type_operand(0)?);
            require!(
                column.form == Form::Vector && column.kind.any_of(Kinds::FLOAT),
                "a column must be a vector of floats"
            );
            require!((2..=4).contains(&inst.word_at(1)?), "a matrix has 2, 3 or 4 columns");
            Shape { form: Form::Matrix, ..column }
        }
        Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => {
            let component = inst.shape(inst.type_operand(0)?);
            require!(component.is_scalar(Kinds::NUMERIC), "the component type must be an integer or a float");
            (1..inst.operands.len()).try_for_each(|index| constant(inst, index, INT))?;
            Shape { form: Form::Cooperative, lanes: 0, ..component }
        }
        Op::TypePointer | Op::TypeUntypedPointerKHR => {
            (1..inst.operands.len()).try_for_each(|index| inst.type_operand(index).map(drop))?;
            Shape { form: Form::Pointer, ..Shape::default() }
        }
        _ => parts(inst).map(|()| Shape::default())?,
    })
}

fn width(inst: &Subject) -> Verdict<u16> {
    let width = inst.word_at(0)?;
    u16::try_from(width).ok().filter(|&width| width > 0).ok_or_else(|| format!("no type is {width} bits wide").into())
}

fn vector(inst: &Subject, len: Option<u32>) -> Verdict<Shape> {
    let component = inst.shape(inst.type_operand(0)?);
    let has = |capability| inst.has(capability);
    let holds_pointers = component.form == Form::Pointer && has(Capability::MaskedGatherScatterINTEL);
    require!(component.form == Form::Scalar || holds_pointers, "the component type must be a scalar");
    let is_any_length =
        || inst.op == Op::TypeVectorIdEXT || has(Capability::LongVectorEXT) || has(Capability::VectorAnyINTEL);
    let lanes = match len {
        None => 0,
        Some(len @ (2..=4 | 8 | 16)) => len as u16,
        Some(len @ 1..=0xffff) if is_any_length() => len as u16,
        Some(len) => fail!("a vector cannot have {len} components"),
    };
    Ok(Shape { form: Form::Vector, lanes, ..component })
}

/// Checks the operands of a type that has no numeric outline.
fn parts(inst: &Subject) -> Verdict {
    match inst.op {
        Op::TypeStruct | Op::TypeRuntimeArray => (0..inst.operands.len()).try_for_each(|index| data_type(inst, index)),
        Op::TypeArray => {
            data_type(inst, 0)?;
            constant(inst, 1, INT)?;
            let len = inst.id_at(1)?;
            require!(
                inst.module.scalar_bits(len) != Some(0) && !inst.is_negative(len),
                "the length must be at least 1"
            );
            Ok(())
        }
        Op::TypeFunction => {
            require!(inst.module.op(inst.type_operand(0)?) != Op::TypeFunction, "a function cannot return a function");
            (1..inst.operands.len()).try_for_each(|index| data_type(inst, index))
        }
        Op::TypeImage => {
            let texel = inst.type_operand(0)?;
            let is_texel = inst.module.op(texel) == Op::TypeVoid || inst.shape(texel).is_scalar(Kinds::NUMERIC);
            require!(is_texel, "the sampled type must be void, an integer or a float");
            for (index, name, most) in [(2, "Depth", 2), (3, "Arrayed", 1), (4, "MS", 1), (5, "Sampled", 2)] {
                require!(inst.word_at(index)? <= most, "{name} must be at most {most}");
            }
            Ok(())
        }
        Op::TypeSampledImage => {
            let image = inst.id_at(0)?;
            require!(inst.module.op(image) == Op::TypeImage, "{} is not an image type", inst.name(image));
            Ok(())
        }
        Op::TypeTensorARM | Op::TypeNodePayloadArrayAMDX => data_type(inst, 0),
        _ => Ok(()),
    }
}

/// The operand must be a type that values can have.
fn data_type(inst: &Subject, index: usize) -> Verdict {
    let ty = inst.type_operand(index)?;
    require!(!matches!(inst.module.op(ty), Op::TypeVoid | Op::TypeFunction), "no value has the type {}", inst.name(ty));
    Ok(())
}

fn constant(inst: &Subject, index: usize, want: Want) -> Verdict {
    let id = inst.id_at(index)?;
    require!(inst.is_constant(id), "{} is not a constant", inst.name(id));
    inst.want(id, want)
}

fn distinct(cx: &Context, report: &mut Report) {
    let may_repeat: fn(Op) -> bool = ops!(
        TypeArray | TypeRuntimeArray | TypeStruct | TypePointer | TypeUntypedPointerKHR | TypeNodePayloadArrayAMDX
    );
    let unique = cx
        .section(Section::Globals)
        .filter(|&id| cx.op_of(id) == Op::TypeForwardPointer || cx.op_of(id).is_type() && !may_repeat(cx.op_of(id)));
    let mut declared = FxHashMap::default();
    report.each(unique, |inst| match declared.insert((inst.op, cx.module.operands(inst.id)), inst.id) {
        Some(_) if inst.op == Op::TypeForwardPointer => fail!("the pointer is already declared ahead"),
        Some(first) => fail!("{} is the same type; only aggregates and pointers may be declared twice", cx.name(first)),
        None => Ok(()),
    });
}

const STORES_16_BITS: &[Capability] = &[
    Capability::StorageBuffer16BitAccess,
    Capability::StoragePushConstant16,
    Capability::StorageInputOutput16,
    Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR,
];

fn integer(inst: &Subject) -> Verdict {
    use Capability::*;
    let width = inst.shape(inst.id).width;
    let (capability, has_other_way) = match width {
        32 => return Ok(()),
        8 => (
            Int8,
            inst.has_any(&[StorageBuffer8BitAccess, StoragePushConstant8, WorkgroupMemoryExplicitLayout8BitAccessKHR]),
        ),
        16 => (Int16, inst.has_any(STORES_16_BITS) || inst.has_extension("SPV_AMD_gpu_shader_int16")),
        64 => (Int64, false),
        4 => (Int4TypeINTEL, inst.has(ArbitraryPrecisionIntegersALTERA)),
        _ => (ArbitraryPrecisionIntegersALTERA, false),
    };
    require!(inst.has(capability) || has_other_way, "a width of {width} needs the capability {capability:?}");
    Ok(())
}

/// `spirv-val` looks only at 32-bit integers, and kernels with signed ones of other widths are in use.
fn signedness(inst: &Subject) -> Verdict {
    if inst.word_at(0)? == 32 || inst.options.pedantic {
        require!(inst.word_at(1)? <= 1, "the signedness must be 0 or 1");
        require!(inst.word_at(1)? == 0 || !inst.has(Capability::Kernel), "a kernel's integers have no signedness");
    }
    Ok(())
}

fn float(inst: &Subject) -> Verdict {
    use FPEncoding::*;
    let Type::Float { width, encoding } = inst.module.decode_type(inst.id) else { return Ok(()) };
    let wanted = match encoding {
        Some(BFloat16KHR) => 16,
        Some(Float8E4M3EXT | Float8E5M2EXT | Float8UnsignedE8M0EXT | MXInt8EXT) => 8,
        Some(Float6E2M3EXT | Float6E3M2EXT) => 6,
        Some(Float4E2M1EXT) => 4,
        None => return ieee_width(inst, width),
    };
    require!(width == wanted, "a float of this encoding is {wanted} bits wide");
    Ok(())
}

fn ieee_width(cx: &Context, width: u32) -> Verdict {
    match width {
        16 => require!(
            cx.has_any(&[Capability::Float16, Capability::Float16Buffer])
                || cx.has_any(STORES_16_BITS)
                || cx.has_extension("SPV_AMD_gpu_shader_half_float")
                || cx.has_extension("SPV_AMD_gpu_shader_half_float_fetch"),
            "a width of 16 needs the capability Float16"
        ),
        32 => {}
        64 => require!(cx.has(Capability::Float64), "a width of 64 needs the capability Float64"),
        _ => fail!("no float without an encoding is {width} bits wide"),
    }
    Ok(())
}

fn lanes(inst: &Subject) -> Verdict {
    let lanes = inst.shape(inst.id).lanes;
    match inst.op {
        Op::TypeVector if lanes > 4 => {
            let enabling = [Capability::Vector16, Capability::LongVectorEXT, Capability::VectorAnyINTEL];
            require!(inst.has_any(&enabling), "a vector this long needs the capability {}", one_of(&enabling[..2]));
        }
        Op::TypeVectorIdEXT => {
            let is_any_scalar = inst.has(Capability::LongVectorEXT);
            require!(
                is_any_scalar || inst.shape(inst.id).kind != Kinds::BOOL,
                "a cooperative vector is made of numbers"
            );
            inst.want_at(1, INT32)?;
        }
        Op::TypeMatrix => {
            require!(inst.op_of(inst.id_at(0)?) == Op::TypeVector, "a column must be an OpTypeVector");
        }
        _ => {}
    }
    Ok(())
}

fn default_length(inst: &Subject) -> Verdict {
    let len = inst.id_at(1)?;
    require!(
        inst.op_of(len) != Op::SpecConstant || inst.module.operands(len).number() != 0,
        "the default length must be at least 1"
    );
    Ok(())
}

fn members(inst: &Subject) -> Verdict {
    if inst.has_built_in_member(inst.id) {
        let built_in = inst.module.decorations(inst.id).filter(|found| found.kind == Decoration::BuiltIn).count();
        require!(built_in >= inst.operands.len(), "either all members of a struct are built-ins, or none");
    }
    for member in inst.operands.ids() {
        require!(
            !inst.is_block(inst.id) || !inst.contains(member, Contents::BLOCK),
            "a block cannot contain another one"
        );
        require!(!inst.has_built_in_member(member), "{} has built-ins, so it cannot be a member", inst.name(member));
    }
    Ok(())
}

fn pointee(inst: &Subject) -> Verdict {
    let is_function = inst.op_of(inst.id_at(1)?) == Op::TypeFunction;
    require!(!is_function || inst.has(Capability::FunctionPointersINTEL), "a pointer cannot point to a function");
    Ok(())
}

fn buffer(inst: &Subject) -> Verdict {
    let class = StorageClass::from_word(inst.word_at(0)?);
    let is_buffer = matches!(class, Some(StorageClass::Uniform | StorageClass::StorageBuffer));
    require!(is_buffer, "the storage class must be Uniform or StorageBuffer");
    Ok(())
}
