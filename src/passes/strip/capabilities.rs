//! Trimming the capabilities and extensions that nothing needs.

use rustc_hash::FxHashSet;

use crate::base::Id;
use crate::edit::remove_extension;
use crate::ir::{Module, Type};
use crate::listing::{Choice, Operand, Operands, Shape, Slot, bits_of};
use crate::spec::Capability::{self, *};
use crate::spec::{Dim, Entry, EnumKind, ImageFormat, Op, OpClass, Scope, Section, StorageClass, Version};

/// The capabilities whose every use shows in the grammar or in [`Needs::note_unlisted`]. All others always stay.
#[rustfmt::skip]
const TRIMMABLE: &[Capability] = &[
    Float16, Float64, Int8, Int16, Int64, Int64Atomics, Linkage, VariablePointers, VariablePointersStorageBuffer,
    StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess, StoragePushConstant16, StorageInputOutput16,
    StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess, StoragePushConstant8,
    Geometry, Tessellation, GeometryStreams, TransformFeedback, ClipDistance, CullDistance, SampleRateShading,
    DrawParameters, MultiView, DeviceGroup, DerivativeControl, InterpolationFunction, DemoteToHelperInvocation,
    ImageQuery, ImageGatherExtended, MinLod, SparseResidency, InputAttachment, ImageMSArray,
    StorageImageExtendedFormats, StorageImageReadWithoutFormat, StorageImageWriteWithoutFormat,
    GroupNonUniform, GroupNonUniformVote, GroupNonUniformArithmetic, GroupNonUniformBallot, GroupNonUniformShuffle,
    GroupNonUniformShuffleRelative, GroupNonUniformClustered, GroupNonUniformQuad, GroupNonUniformPartitionedEXT,
    SubgroupBallotKHR, SubgroupVoteKHR, ShaderClockKHR, RayQueryKHR, RayTracingKHR, PhysicalStorageBufferAddresses,
    FragmentShaderPixelInterlockEXT, FragmentShaderSampleInterlockEXT, FragmentShaderShadingRateInterlockEXT,
    ComputeDerivativeGroupLinearKHR, ComputeDerivativeGroupQuadsKHR,
];

/// Removes the capabilities that nothing needs, and their extensions unless something needs those in this version.
pub fn trim_capabilities(module: &mut Module) -> bool {
    let mut needs = Needs::new(module.version());
    module.for_each_inst(|id| needs.note(module, id));
    needs.note_storage(module);
    if module.section(Section::EntryPoints).is_empty() {
        needs.capabilities.insert(Linkage);
    }
    let capability = |module: &Module, id| module.operands(id).words().next().and_then(Capability::from_word);
    let mut declared: Vec<_> =
        module.section(Section::Capabilities).iter().filter_map(|&id| capability(module, id)).collect();
    declared.sort_unstable();
    declared.dedup();
    let unneeded = needs.unneeded(&declared);
    let mut changed = module.retain(Section::Capabilities, |module, id| {
        capability(module, id).is_none_or(|capability| !unneeded.contains(&capability))
    });
    let kept = declared.iter().filter(|capability| !unneeded.contains(capability));
    kept.filter_map(|&capability| entry_of(capability)).for_each(|entry| needs.note_entry(entry));
    for name in TRIMMABLE.iter().filter_map(|&capability| entry_of(capability)).flat_map(|entry| entry.extensions()) {
        changed |= !needs.extensions.contains(name) && remove_extension(module, name);
    }
    changed
}

fn entry_of(capability: Capability) -> Option<&'static Entry> {
    EnumKind::Capability.info().enumerants.by_number(capability.word())
}

/// What a module may need. Where any of several would do, all of them count.
struct Needs {
    version: Version,
    capabilities: FxHashSet<Capability>,
    extensions: FxHashSet<&'static str>,
}

impl Needs {
    fn new(version: Version) -> Self {
        Self { version, capabilities: FxHashSet::default(), extensions: FxHashSet::default() }
    }

    fn unneeded(&self, declared: &[Capability]) -> Vec<Capability> {
        let is_wanted =
            |capability: &Capability| !TRIMMABLE.contains(capability) || self.capabilities.contains(capability);
        let (kept, mut spare): (Vec<_>, Vec<_>) = declared.iter().copied().partition(is_wanted);
        // A capability also stays if it alone implies one that is wanted.
        let all =
            EnumKind::Capability.info().enumerants.rows.iter().filter_map(|row| Capability::from_word(row.number));
        for wanted in all.filter(is_wanted).filter(|&wanted| !kept.iter().any(|kept| kept.implies(wanted))) {
            spare.retain(|capability| !capability.implies(wanted));
        }
        spare
    }

    fn note(&mut self, module: &Module, id: Id) {
        let op = module.op(id);
        if op == Op::Capability {
            return;
        }
        self.note_entry(op.info());
        self.note_enumerants(module, id);
        let extended = module.ext_inst(id).and_then(|(import, number)| import.set?.info().by_number(number));
        extended.into_iter().for_each(|entry| self.note_entry(entry));
        self.note_unlisted(module, id);
    }

    fn note_enumerants(&mut self, module: &Module, id: Id) {
        let (mut shape, mut rest) = (Shape::default(), module.operands(id));
        shape.begin(module.op(id), None);
        while let (Some(expected), [first, others @ ..]) = (shape.next(&[]), rest) {
            rest = match (expected.slot, *first) {
                (Slot::String, _) => rest.split_string().1,
                (Slot::Choice(choice @ Choice::Enumerant(kind)), Operand::Word(word)) => {
                    let values = if kind.is_mask { bits_of(word).collect() } else { vec![word] };
                    values
                        .iter()
                        .filter_map(|&value| kind.enumerants.by_number(value))
                        .for_each(|it| self.note_entry(it));
                    shape.choose(choice, word);
                    others
                }
                _ => others,
            };
        }
    }

    fn note_entry(&mut self, entry: &Entry) {
        self.capabilities.extend(entry.capabilities());
        if entry.since.is_none_or(|since| since > self.version) {
            self.extensions.extend(entry.extensions());
        }
    }

    /// What the specification demands in prose alone.
    fn note_unlisted(&mut self, module: &Module, id: Id) {
        let needed: &[Capability] = match (module.op(id), module.operands(id)) {
            (Op::TypeInt | Op::TypeFloat, _) => match module.decode_type(id) {
                Type::Int { width: 8, .. } | Type::Float { width: 8, .. } => &[Int8],
                Type::Int { width: 16, .. } => &[Int16],
                Type::Int { width: 64, .. } => &[Int64],
                Type::Float { width: 16, .. } => &[Float16],
                Type::Float { width: 64, .. } => &[Float64],
                _ => &[],
            },
            (Op::TypeImage, [_, _, _, Operand::Word(1), Operand::Word(1), Operand::Word(0 | 2), ..]) => &[ImageMSArray],
            (Op::ImageRead | Op::ImageSparseRead, _) if lacks_format(module, id) => &[StorageImageReadWithoutFormat],
            (Op::ImageWrite, _) if lacks_format(module, id) => &[StorageImageWriteWithoutFormat],
            (op, _) if op.class() == OpClass::Atomic && module.mentions(id).any(|arg| is_long(module, arg)) => {
                &[Int64Atomics]
            }
            _ => &[],
        };
        self.capabilities.extend(needed);
        if may_need_variable_pointers(module, id) {
            self.capabilities.extend([VariablePointers, VariablePointersStorageBuffer]);
        }
        let is_subgroup = |arg| module.index_value(arg) == Some(Scope::Subgroup.word());
        if matches!(module.op(id).class(), OpClass::Atomic | OpClass::Barrier)
            && module.operands(id).ids().any(is_subgroup)
        {
            self.capabilities.extend([GroupNonUniform, SubgroupBallotKHR, SubgroupVoteKHR]);
        }
    }

    /// A storage capability allows a narrow type to be declared at all, and to be stored in its storage classes.
    fn note_storage(&mut self, module: &Module) {
        use StorageClass::{Input, Output, PushConstant};
        for (arithmetic, buffers, push_constants, interface) in [
            (Int8, [StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess], StoragePushConstant8, None),
            (Int16, BUFFERS_16, StoragePushConstant16, Some(StorageInputOutput16)),
            (Float16, BUFFERS_16, StoragePushConstant16, Some(StorageInputOutput16)),
        ] {
            if !self.capabilities.contains(&arithmetic) {
                continue;
            }
            let is_untyped = module.has_capability(UntypedPointersKHR);
            if is_untyped || !module.has_capability(arithmetic) {
                self.capabilities.extend(buffers.into_iter().chain([push_constants]).chain(interface));
            }
            for class in classes_that_store(module, if arithmetic == Int8 { 8 } else { 16 }) {
                match class {
                    Input | Output => self.capabilities.extend(interface),
                    PushConstant => self.capabilities.extend([push_constants]),
                    StorageClass::Function | StorageClass::Private => {}
                    _ => self.capabilities.extend(buffers),
                }
            }
        }
    }
}

const BUFFERS_16: [Capability; 2] = [StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess];

/// The storage classes of the pointers whose pointee holds a number of `bits` bits.
fn classes_that_store(module: &Module, bits: u32) -> Vec<StorageClass> {
    let (mut holders, mut classes) = (FxHashSet::default(), Vec::new());
    for &ty in module.globals().iter().filter(|&&id| module.op(id).is_type()) {
        let holds = module.operands(ty).ids().any(|part| holders.contains(&part));
        match module.decode_type(ty) {
            Type::Pointer { class, .. } => classes.extend(holds.then_some(class)),
            Type::Int { width, .. } | Type::Float { width, .. } => holders.extend((width == bits).then_some(ty)),
            _ => holders.extend(holds.then_some(ty)),
        }
    }
    classes
}

/// Whether the image that `access` reads or writes has no format, and is not an input attachment.
fn lacks_format(module: &Module, access: Id) -> bool {
    let image = module.result_type(module.arg(access, 0)).filter(|&ty| module.op(ty) == Op::TypeImage);
    image.is_none_or(|ty| {
        module.word(ty, 6) == ImageFormat::Unknown.word() && module.word(ty, 1) != Dim::SubpassData.word()
    })
}

/// Whether `id` holds a logical pointer, or gets one otherwise than from a variable.
fn may_need_variable_pointers(module: &Module, id: Id) -> bool {
    let is_logical = |ty| matches!(module.decode_type(ty), Type::Pointer { class, .. } if class != StorageClass::PhysicalStorageBuffer);
    match module.op(id) {
        Op::Variable | Op::AccessChain | Op::InBoundsAccessChain | Op::ImageTexelPointer | Op::TypeFunction => false,
        Op::FunctionParameter => {
            matches!(module.storage_class(id), Some(StorageClass::StorageBuffer | StorageClass::Workgroup))
        }
        Op::FunctionCall | Op::PtrEqual | Op::PtrNotEqual | Op::PtrDiff => {
            let is_declared = |arg| {
                module.op(id) == Op::FunctionCall && matches!(module.op(arg), Op::Variable | Op::FunctionParameter)
            };
            let values = module.operands(id).ids().chain([id]);
            values.filter(|&arg| !is_declared(arg)).filter_map(|arg| module.result_type(arg)).any(is_logical)
        }
        op if op.is_type() => module.operands(id).ids().any(is_logical),
        _ => module.result_type(id).is_some_and(is_logical),
    }
}

fn is_long(module: &Module, value: Id) -> bool {
    module.pointee(value).is_some_and(|ty| matches!(module.decode_type(ty), Type::Int { width: 64, .. }))
        || matches!(module.value_type(value), Type::Int { width: 64, .. })
}
