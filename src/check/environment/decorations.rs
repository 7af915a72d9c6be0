//! What each decoration may be applied to, and with which others.

use rustc_hash::FxHashSet;

use crate::check::frame::*;
use crate::ir::Decorated;
use crate::spec::{BuiltIn, FPFastMathMode, MemoryModel};

pub const RULES: &[Rule] = &[
    Rule::each("decoration.form", ops!(Decorate | DecorateId | GroupDecorate), form),
    Rule::module("decoration.target", |cx, report| each_decoration(cx, report, |id, found| target(cx, id, found))),
    Rule::module("decoration.meaning", |cx, report| each_decoration(cx, report, |id, found| meaning(cx, id, found))),
    Rule::module("decoration.company", companies),
];

/// What a decoration may be applied to, members aside.
#[derive(Clone, Copy)]
enum Target {
    Anything,
    Nothing,
    NoType,
    Value,
    SpecConstant,
    Struct,
    ArrayOrPointer,
    Variable,
    /// A variable, or a parameter that is a pointer.
    Object,
    /// An instruction that can overflow.
    Wrapping,
    Conversion,
}

/// The targets of a decoration, and whether members are among them.
fn targets(kind: Decoration) -> (Target, bool) {
    use Decoration::*;
    match kind {
        RelaxedPrecision => (Target::NoType, true),
        SpecId => (Target::SpecConstant, false),
        Block | BufferBlock | GLSLShared | GLSLPacked | CPacked => (Target::Struct, false),
        RowMajor | ColMajor | MatrixStride | OffsetIdEXT => (Target::Nothing, true),
        ArrayStride | ArrayStrideIdEXT => (Target::ArrayOrPointer, false),
        BuiltIn | Invariant | Location => (Target::Variable, true),
        Constant | Index | Binding | DescriptorSet | InputAttachmentIndex => (Target::Variable, false),
        NoPerspective | Flat | Patch | Centroid | Sample | Restrict | Volatile | Coherent | NonWritable
        | NonReadable => (Target::Object, true),
        Stream | XfbBuffer | XfbStride | Component | PerPrimitiveEXT => (Target::Object, true),
        Aliased | RestrictPointer | AliasedPointer => (Target::Object, false),
        Uniform | UniformId => (Target::Value, false),
        NoSignedWrap | NoUnsignedWrap => (Target::Wrapping, false),
        FPRoundingMode => (Target::Conversion, false),
        SaturatedConversion | FPFastMathMode | LinkageAttributes | NoContraction | Alignment | MaxByteOffset => {
            (Target::Anything, false)
        }
        NonUniform | FuncParamAttr | AlignmentId | MaxByteOffsetId | CounterBuffer => (Target::Anything, false),
        _ => (Target::Anything, true),
    }
}

const EXCLUSIVE: [[Decoration; 2]; 5] = [
    [Decoration::Block, Decoration::BufferBlock],
    [Decoration::RowMajor, Decoration::ColMajor],
    [Decoration::Aliased, Decoration::Restrict],
    [Decoration::AliasedPointer, Decoration::RestrictPointer],
    [Decoration::FPFastMathMode, Decoration::NoContraction],
];

impl Target {
    /// What `id` must be, if it is not.
    fn lacks(self, cx: &Context, id: Id) -> Option<&'static str> {
        let op = cx.module.op(id);
        let (holds, wanted) = match self {
            Self::Anything => (true, ""),
            Self::Nothing => (false, "a member of a struct"),
            Self::NoType => (!op.is_type(), "what is not a type"),
            Self::Value => (cx.facts[id].role == Role::Value, "a value"),
            Self::SpecConstant => (
                op.is_spec_constant() && !matches!(op, Op::SpecConstantOp | Op::SpecConstantComposite),
                "a scalar specialization constant",
            ),
            Self::Struct => (op == Op::TypeStruct, "a struct type"),
            Self::ArrayOrPointer => (
                matches!(op, Op::TypeArray | Op::TypeRuntimeArray | Op::TypePointer | Op::TypeUntypedPointerKHR),
                "an array or pointer type",
            ),
            Self::Variable => (op.is_variable(), "a variable"),
            Self::Object => {
                let declares = op.is_variable()
                    || matches!(op, Op::FunctionParameter | Op::RawAccessChainNV | Op::BufferPointerEXT);
                (declares && cx.shape(id).form == Form::Pointer, "a variable or a pointer parameter")
            }
            Self::Wrapping => (
                matches!(op, Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical | Op::SNegate) || op.is_ext_inst(),
                "integer arithmetic",
            ),
            Self::Conversion => (op == Op::FConvert || !cx.is_shader(), "an OpFConvert"),
        };
        (!holds).then_some(wanted)
    }
}

/// Calls `check` on each decoration that is not a group's. Other validators let those pass wherever they land, and
/// modules rely on it.
fn each_decoration(cx: &Context, report: &mut Report, mut check: impl FnMut(Id, Decorated) -> Verdict) {
    let mut targets = FxHashSet::default();
    let decorated = cx.section(Section::Annotations).filter_map(|id| cx.module.operands(id).ids().next());
    for id in decorated.filter(|&id| cx.op_of(id) != Op::DecorationGroup && targets.insert(id)) {
        for found in cx.module.decorations(id).filter(|found| cx.module.arg(found.inst, 0) == id) {
            report.each([found.inst], |_| check(id, found));
        }
    }
}

fn companies(cx: &Context, report: &mut Report) {
    let mut seen = FxHashSet::default();
    each_decoration(cx, report, |id, found| company(cx, id, found, &mut seen));
}

fn form(inst: &Subject) -> Verdict {
    let has_ids = inst.operands.ids().nth(1).is_some();
    match inst.op {
        Op::Decorate => {
            require!(!has_ids, "a decoration that takes ids needs OpDecorateId");
        }
        Op::GroupDecorate => {
            let mut targets = FxHashSet::default();
            require!(inst.operands.ids().all(|id| targets.insert(id)), "it names a target twice");
        }
        Op::DecorateId => {
            require!(has_ids, "a decoration that takes no ids needs OpDecorate");
        }
        _ => {}
    }
    Ok(())
}

fn target(cx: &Context, id: Id, found: Decorated) -> Verdict {
    let (mut wanted, may_be_member) = targets(found.kind);
    if found.member.is_some() {
        require!(may_be_member, "{:?} cannot be applied to a member", found.kind);
        return Ok(());
    }
    if found.kind == Decoration::BuiltIn
        && found.operands.number() == u64::from(BuiltIn::WorkgroupSize.word())
        && cx.is_shader()
    {
        require!(cx.module.op(id).is_constant(), "WorkgroupSize can be applied only to a constant");
        wanted = Target::Anything;
    }
    wanted
        .lacks(cx, id)
        .map_or(Ok(()), |wanted| fail!("{:?} can be applied only to {wanted}, not to {}", found.kind, cx.name(id)))
}

fn company(cx: &Context, id: Id, found: Decorated, seen: &mut FxHashSet<(Id, Option<u32>, Decoration)>) -> Verdict {
    let Decorated { member, kind, inst, .. } = found;
    let whom = || member.map_or_else(|| cx.name(id), |member| format!("member {member} of {}", cx.name(id)));
    let may_repeat = matches!(kind, Decoration::UserSemantic | Decoration::FuncParamAttr)
        || matches!(cx.module.op(inst), Op::DecorateId | Op::DecorateString | Op::MemberDecorateString);
    require!(seen.insert((id, member, kind)) || may_repeat, "{} has the decoration {kind:?} twice", whom());
    for [left, right] in EXCLUSIVE.into_iter().filter(|pair| pair.contains(&kind)) {
        require!(
            !seen.contains(&(id, member, if kind == left { right } else { left })),
            "{} is both {left:?} and {right:?}",
            whom()
        );
    }
    Ok(())
}

fn meaning(cx: &Context, id: Id, found: Decorated) -> Verdict {
    let class = cx.module.storage_class(id);
    match found.kind {
        Decoration::Coherent | Decoration::Volatile => {
            require!(
                cx.memory_model != Some(MemoryModel::Vulkan),
                "the Vulkan memory model has no decoration {:?}",
                found.kind
            );
        }
        Decoration::Component if cx.module.op(id).is_variable() => {
            require!(
                matches!(class, Some(StorageClass::Input | StorageClass::Output)),
                "only an input or an output has a Component"
            );
        }
        Decoration::NonWritable
            if matches!(class, Some(StorageClass::Function | StorageClass::Private))
                && cx.module.op(id).is_variable() =>
        {
            let is_allowed = cx.version >= Version::V1_4 || cx.options.before_hlsl_legalization;
            require!(is_allowed, "NonWritable on a private or local variable needs SPIR-V 1.4");
        }
        Decoration::NonWritable | Decoration::NonReadable if found.member.is_none() => {
            let is_stage_data = matches!(
                class,
                Some(StorageClass::Input | StorageClass::Output | StorageClass::Workgroup | StorageClass::PushConstant)
            );
            require!(!is_stage_data, "{:?} is only for images and buffers", found.kind);
        }
        Decoration::ArrayStride => {
            if let Type::Array { element, .. } | Type::RuntimeArray { element } = cx.module.decode_type(id) {
                require!(!cx.is_block(element), "an array of blocks has no ArrayStride");
            }
        }
        Decoration::FPFastMathMode => {
            let mode = FPFastMathMode(found.operands.number() as u32);
            let has_both =
                mode.intersects(FPFastMathMode::ALLOW_REASSOC) && mode.intersects(FPFastMathMode::ALLOW_CONTRACT);
            require!(
                has_both || !mode.intersects(FPFastMathMode::ALLOW_TRANSFORM),
                "AllowTransform needs AllowReassoc and AllowContract"
            );
        }
        _ => {}
    }
    Ok(())
}
