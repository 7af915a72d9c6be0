//! Which types a module may declare, and what each contains.

use rustc_hash::FxHashMap;

use super::{Features, Outcome, Strict};
use crate::base::{Id, Table};
use crate::ir::{Module, Type};
use crate::listing::Operands;
use crate::spec::{Capability, Decoration, Dim, ImageFormat, Op, Section, StorageClass, Version};

use crate::check::rules::images::Image;
use crate::check::subject::Subject;
use crate::check::{Verdict, require};

const MOST_MEMBERS: usize = 16_383;
const MOST_PARAMETERS: usize = 255;

/// What a type is or has among its parts, without following pointers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Contents(u16);

impl Contents {
    pub const BOOL: Self = Self(1);
    /// An 8- or 16-bit number that the module may store but not compute with.
    pub const STORAGE_ONLY: Self = Self(1 << 1);
    pub const RUNTIME_ARRAY: Self = Self(1 << 2);
    /// An image, a sampler or an acceleration structure.
    pub const OPAQUE: Self = Self(1 << 3);
    pub const LOGICAL_POINTER: Self = Self(1 << 4);
    /// A struct with the decoration `Block` or `BufferBlock`.
    pub const BLOCK: Self = Self(1 << 5);
    /// An integer or a 64-bit float, which cannot be interpolated.
    pub const DISCRETE: Self = Self(1 << 6);
    pub const COOPERATIVE: Self = Self(1 << 7);
    /// An offset or a stride.
    pub const LAYOUT: Self = Self(1 << 8);

    // These two are said of a struct itself, and do not pass to what contains it.
    const IS_BLOCK: Self = Self(1 << 9);
    const HAS_BUILT_INS: Self = Self(1 << 10);

    fn inherited(self) -> Self {
        Self(self.0 & (Self::IS_BLOCK.0 - 1))
    }

    fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Strict<'_> {
    pub fn contains(&self, ty: Id, part: Contents) -> bool {
        self.contents[ty].0 & part.0 != 0
    }

    pub fn is_block(&self, ty: Id) -> bool {
        self.contains(ty, Contents::IS_BLOCK)
    }

    pub fn has_built_in_member(&self, ty: Id) -> bool {
        self.contains(ty, Contents::HAS_BUILT_INS)
    }
}

/// What the decorations of a type say of it.
fn by_decorations(module: &Module, ty: Id) -> Contents {
    module.decorations(ty).fold(Contents::default(), |all, found| match found.kind {
        Decoration::Block | Decoration::BufferBlock => all.with(Contents::BLOCK).with(Contents::IS_BLOCK),
        Decoration::BuiltIn if found.member.is_some() => all.with(Contents::HAS_BUILT_INS),
        Decoration::Offset | Decoration::ArrayStride if module.op(ty) != Op::TypePointer => all.with(Contents::LAYOUT),
        _ => all,
    })
}

pub fn contents(module: &Module, features: &Features) -> Table<Id, Contents> {
    let none = Contents::default();
    let mut table = Table::filled(module.id_count(), none);
    let storage_only = |capability| {
        if features.has(Capability::Shader) && !features.has(capability) { Contents::STORAGE_ONLY } else { none }
    };
    for &ty in module.globals() {
        let parts = || module.operands(ty).ids().fold(none, |all, part| all.with(table[part].inherited()));
        let by_declaration = match module.decode_type(ty) {
            Type::Bool => Contents::BOOL,
            Type::Int { width: 8, .. } => storage_only(Capability::Int8).with(Contents::DISCRETE),
            Type::Int { width: 16, .. } => storage_only(Capability::Int16).with(Contents::DISCRETE),
            Type::Int { .. } | Type::Float { width: 64, .. } => Contents::DISCRETE,
            Type::Float { width: 16, encoding: None } => storage_only(Capability::Float16),
            Type::Vector { .. } | Type::Matrix { .. } | Type::Array { .. } | Type::Struct { .. } => parts(),
            Type::RuntimeArray { .. } => parts().with(Contents::RUNTIME_ARRAY),
            Type::Pointer { class, .. } if class != StorageClass::PhysicalStorageBuffer => Contents::LOGICAL_POINTER,
            Type::Other(Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage | Op::TypeAccelerationStructureKHR) => {
                Contents::OPAQUE
            }
            Type::Other(Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV) => Contents::COOPERATIVE,
            _ => none,
        };
        table[ty] = by_declaration.with(by_decorations(module, ty));
    }
    table
}

pub fn check(cx: &Strict) -> Outcome {
    let mut declared = FxHashMap::default();
    cx.each(cx.section(Section::Globals).filter(|&id| cx.module.op(id).is_type()), |id, inst| {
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
            return Err(format!(
                "{} is the same type; only aggregates and pointers may be declared twice",
                cx.name(first)
            ));
        }
        declaration(cx, id, inst)
    })
}

fn declaration(cx: &Strict, id: Id, inst: &Subject) -> Verdict {
    match cx.module.decode_type(id) {
        Type::Int { width, signed } => {
            require!(!signed || !cx.has(Capability::Kernel), "a kernel's integers have no signedness");
            number(cx, width, false)?;
        }
        Type::Float { width, encoding: None } => number(cx, width, true)?,
        Type::Vector { len: 8 | 16, .. } => {
            let enabling = [Capability::Vector16, Capability::LongVectorEXT, Capability::VectorAnyINTEL];
            require!(cx.features.has_any(&enabling), "a vector this long needs the capability Vector16");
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
                image.dim != Dim::Buffer || cx.features.version < Version::V1_6,
                "from SPIR-V 1.6 on, a buffer has no sampler"
            );
        }
        _ => {}
    }
    Ok(())
}

fn number(cx: &Strict, width: u32, is_float: bool) -> Verdict {
    use Capability::*;
    let stores_8 = [StorageBuffer8BitAccess, StoragePushConstant8, WorkgroupMemoryExplicitLayout8BitAccessKHR];
    let stores_16 = [
        StorageBuffer16BitAccess,
        StoragePushConstant16,
        StorageInputOutput16,
        WorkgroupMemoryExplicitLayout16BitAccessKHR,
    ];
    let has_extension = |name| cx.features.has_extension(name);
    let (capability, has_other_way) = match (width, is_float) {
        (32, _) => return Ok(()),
        (8, false) => (Int8, cx.features.has_any(&stores_8)),
        (16, false) => (Int16, cx.features.has_any(&stores_16) || has_extension("SPV_AMD_gpu_shader_int16")),
        (64, false) => (Int64, false),
        (16, true) => {
            let by_extension =
                has_extension("SPV_AMD_gpu_shader_half_float") || has_extension("SPV_AMD_gpu_shader_half_float_fetch");
            (Float16, cx.features.has_any(&stores_16) || cx.has(Float16Buffer) || by_extension)
        }
        (64, true) => (Float64, false),
        (_, false) if cx.has(ArbitraryPrecisionIntegersALTERA) || width == 4 && cx.has(Int4TypeINTEL) => return Ok(()),
        _ => return Err(format!("no such type is {width} bits wide")),
    };
    require!(cx.has(capability) || has_other_way, "a width of {width} needs the capability {capability:?}");
    Ok(())
}
