//! Type declarations. A type mentions only earlier ones and promised pointers, so none contains itself.

use crate::base::limits;
use crate::check::frame::want::{INT, Want};
use crate::check::frame::*;

pub const DECLARATION: Rule = Rule::new("type.declaration", Check::Walk).safety();

pub const RULES: &[Rule] =
    &[DECLARATION, Rule::each("type.forward-pointer", ops!(TypeForwardPointer), forward_pointer).safety()];

fn forward_pointer(inst: &Subject) -> Verdict {
    let id = inst.id_at(0)?;
    let pointer = inst.as_pointer(id).ok_or_else(|| format!("{} is not a pointer type", inst.name(id)))?;
    require!(pointer.class.word() == inst.word_at(1)?, "{} has the storage class {:?}", inst.name(id), pointer.class);
    let points_to_struct = pointer.pointee.is_none_or(|ty| inst.module.op(ty) == Op::TypeStruct);
    require!(points_to_struct, "{} must point to a struct", inst.name(id));
    Ok(())
}

pub fn declaration(inst: &Subject) -> Verdict<Fact> {
    let mut deepest = 0;
    for id in inst.operands.ids() {
        require!(inst.facts[id].role != Role::Unseen, "{} is used before it is defined", inst.name(id));
        deepest = deepest.max(u32::from(inst.facts[id].depth));
    }
    let depth = match inst.op {
        Op::TypeStruct | Op::TypeArray | Op::TypeRuntimeArray => deepest + 1,
        // A variable of the deepest type still needs its pointer, so a pointer counts only towards a chain of them.
        Op::TypePointer | Op::TypeFunction => {
            let continues_chain = |id| matches!(inst.module.op(id), Op::TypePointer | Op::TypeFunction);
            deepest + u32::from(inst.op == Op::TypePointer && inst.operands.ids().any(continues_chain))
        }
        _ => deepest,
    };
    require!(depth <= limits::TYPE_DEPTH, "types are nested deeper than the limit of {}", limits::TYPE_DEPTH);
    Ok(Fact { role: Role::Type, depth: depth as u8, shape: shape(inst)?, ..Fact::default() })
}

fn shape(inst: &Subject) -> Verdict<Shape> {
    let scalar = |kind, width| Shape { form: Form::Scalar, kind, width, lanes: 1 };
    Ok(match inst.op {
        Op::TypeBool => scalar(Kinds::BOOL, 0),
        Op::TypeInt => {
            require!(inst.word_at(1)? <= 1, "the signedness must be 0 or 1");
            scalar(if inst.word_at(1)? == 0 { Kinds::UINT } else { Kinds::SINT }, width(inst)?)
        }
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
