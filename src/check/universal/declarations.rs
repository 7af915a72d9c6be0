//! Which types a module may declare.

use rustc_hash::FxHashMap;

use crate::check::frame::*;
use crate::spec::{Dim, ImageFormat};

pub const RULES: &[Rule] =
    &[Rule::module("type.duplicate", distinct), Rule::each("type.allowed", Op::is_type, declaration)];

const MOST_MEMBERS: usize = 16_383;
const MOST_PARAMETERS: usize = 255;

fn distinct(cx: &Context, report: &mut Report) {
    let mut declared = FxHashMap::default();
    report.each(cx.section(Section::Globals).filter(|&id| cx.module.op(id).is_type()), |inst| {
        let id = inst.id;
        let may_repeat = matches!(
            inst.op,
            Op::TypeArray
                | Op::TypeRuntimeArray
                | Op::TypeStruct
                | Op::TypePointer
                | Op::TypeUntypedPointerKHR
                | Op::TypeNodePayloadArrayAMDX
        );
        if !may_repeat && let Some(first) = declared.insert((inst.op, cx.module.operands(id)), id) {
            fail!("{} is the same type; only aggregates and pointers may be declared twice", cx.name(first));
        }
        Ok(())
    });
}

fn declaration(inst: &Subject) -> Verdict {
    let (cx, id) = (inst.cx, inst.id);
    match cx.module.decode_type(id) {
        Type::Int { width, signed } => {
            require!(!signed || !cx.has(Capability::Kernel), "a kernel's integers have no signedness");
            number(cx, width, false)?;
        }
        Type::Float { width, encoding: None } => number(cx, width, true)?,
        Type::Vector { len: 8 | 16, .. } => {
            let enabling = [Capability::Vector16, Capability::LongVectorEXT, Capability::VectorAnyINTEL];
            require!(cx.has_any(&enabling), "a vector this long needs the capability Vector16");
        }
        Type::Array { len, .. } if cx.module.op(len) == Op::SpecConstant => {
            require!(cx.module.operands(len).number() != 0, "the default length must be at least 1");
        }
        Type::Struct { members } => {
            require!(members.len() <= MOST_MEMBERS, "a struct has at most {MOST_MEMBERS} members");
            let built_in = cx.module.decorations(id).filter(|found| found.kind == Decoration::BuiltIn).count();
            require!(
                built_in == 0 || built_in >= members.len(),
                "either all members of a struct are built-ins, or none"
            );
            let is_block = cx.is_block(id);
            for member in members.ids() {
                require!(!is_block || !cx.contains(member, Contents::BLOCK), "a block cannot contain another one");
                require!(
                    !cx.has_built_in_member(member),
                    "{} has built-ins, so it cannot be a member",
                    cx.name(member)
                );
            }
        }
        Type::Function { params, .. } => {
            require!(params.len() <= MOST_PARAMETERS, "a function has at most {MOST_PARAMETERS} parameters");
        }
        Type::Pointer { pointee: Some(pointee), .. } if cx.module.op(pointee) == Op::TypeFunction => {
            require!(cx.has(Capability::FunctionPointersINTEL), "a pointer cannot point to a function");
        }
        Type::Other(Op::TypeImage) => {
            let image = Image::of(inst, id)?;
            let is_attachment = image.sampled == 2 && image.format == ImageFormat::Unknown.word();
            require!(
                image.dim != Dim::SubpassData || is_attachment,
                "subpass data has Sampled 2 and the format Unknown"
            );
        }
        Type::Other(Op::TypeSampledImage) => {
            let image = Image::of(inst, id)?;
            require!(image.sampled != 2, "the image is declared for use without a sampler");
            require!(
                image.dim != Dim::Buffer || cx.version < Version::V1_6,
                "from SPIR-V 1.6 on, a buffer has no sampler"
            );
        }
        _ => {}
    }
    Ok(())
}

fn number(cx: &Context, width: u32, is_float: bool) -> Verdict {
    use Capability::*;
    let stores_8 = [StorageBuffer8BitAccess, StoragePushConstant8, WorkgroupMemoryExplicitLayout8BitAccessKHR];
    let stores_16 = [
        StorageBuffer16BitAccess,
        StoragePushConstant16,
        StorageInputOutput16,
        WorkgroupMemoryExplicitLayout16BitAccessKHR,
    ];
    let has_extension = |name| cx.has_extension(name);
    let (capability, has_other_way) = match (width, is_float) {
        (32, _) => return Ok(()),
        (8, false) => (Int8, cx.has_any(&stores_8)),
        (16, false) => (Int16, cx.has_any(&stores_16) || has_extension("SPV_AMD_gpu_shader_int16")),
        (64, false) => (Int64, false),
        (16, true) => {
            let by_extension =
                has_extension("SPV_AMD_gpu_shader_half_float") || has_extension("SPV_AMD_gpu_shader_half_float_fetch");
            (Float16, cx.has_any(&stores_16) || cx.has(Float16Buffer) || by_extension)
        }
        (64, true) => (Float64, false),
        (_, false) if cx.has(ArbitraryPrecisionIntegersALTERA) || width == 4 && cx.has(Int4TypeINTEL) => return Ok(()),
        _ => fail!("no such type is {width} bits wide"),
    };
    require!(cx.has(capability) || has_other_way, "a width of {width} needs the capability {capability:?}");
    Ok(())
}
