//! The operands of the sets that describe kernels and graphs to their runtimes.

use rustc_hash::FxHashMap;

use super::imports::check_version;
use super::{Extended, imports, is_uint32_constant};
use crate::check::frame::*;
use crate::spec::{ClspvOp, ExecutionModel, ExtSet, rows};

pub const RULES: &[Rule] = &[
    Rule::each("clspv.operands", Op::is_ext_inst, clspv).when(|cx| imports(cx, ExtSet::NonsemanticClspvreflection)),
    Rule::module("clspv.kernel", kernels).when(|cx| imports(cx, ExtSet::NonsemanticClspvreflection)),
    Rule::each("graph-debug.operands", Op::is_ext_inst, graph)
        .when(|cx| imports(cx, ExtSet::NonsemanticGraphDebuginfo)),
];

#[derive(Clone, Copy)]
enum Kind {
    Number,
    Text,
    Function,
    Variable,
    /// Another instruction of the same import.
    Other(ClspvOp),
}

/// The first version that has an instruction, and the kinds of its operands. Further ones are numbers.
fn row(op: ClspvOp) -> (u32, &'static [Kind]) {
    use Kind::*;
    const KERNEL: Kind = Other(ClspvOp::Kernel);
    const INFO: Kind = Other(ClspvOp::ArgumentInfo);
    const ARGUMENT: &[Kind] = &[KERNEL, Number, Number, Number, INFO];
    const RANGED_ARGUMENT: &[Kind] = &[KERNEL, Number, Number, Number, Number, Number, INFO];
    const DATA: &[Kind] = &[Number, Number, Text];
    rows! { op, ClspvOp;
        (1, &[Function, Text, Number, Number, Text]) => { Kernel }
        (1, &[Text, Text]) => { ArgumentInfo }
        (1, ARGUMENT) => {
            ArgumentStorageBuffer ArgumentUniform ArgumentPodPushConstant ArgumentSampledImage ArgumentStorageImage
            ArgumentSampler ArgumentWorkgroup
        }
        (1, RANGED_ARGUMENT) => { ArgumentPodStorageBuffer ArgumentPodUniform }
        (1, &[]) => {
            SpecConstantWorkgroupSize SpecConstantGlobalOffset SpecConstantWorkDim PushConstantGlobalOffset
            PushConstantEnqueuedLocalSize PushConstantGlobalSize PushConstantRegionOffset PushConstantNumWorkgroups
            PushConstantRegionGroupOffset LiteralSampler
        }
        (1, DATA) => { ConstantDataStorageBuffer ConstantDataUniform }
        (1, &[KERNEL]) => { PropertyRequiredWorkgroupSize }
        (2, &[]) => { SpecConstantSubgroupMaxSize }
        (3, ARGUMENT) => { ArgumentPointerPushConstant }
        (3, RANGED_ARGUMENT) => { ArgumentPointerUniform }
        (3, DATA) => { ProgramScopeVariablesStorageBuffer }
        (3, &[]) => { ProgramScopeVariablePointerRelocation }
        (3, &[KERNEL]) => {
            ImageArgumentInfoChannelOrderPushConstant ImageArgumentInfoChannelDataTypePushConstant
            ImageArgumentInfoChannelOrderUniform ImageArgumentInfoChannelDataTypeUniform
        }
        (4, ARGUMENT) => { ArgumentStorageTexelBuffer ArgumentUniformTexelBuffer }
        (5, DATA) => { ConstantDataPointerPushConstant ProgramScopeVariablePointerPushConstant }
        (5, &[Number, Text]) => { PrintfInfo }
        (5, &[]) => { PrintfBufferStorageBuffer PrintfBufferPointerPushConstant }
        (6, &[KERNEL]) => { NormalizedSamplerMaskPushConstant }
        (7, &[Variable]) => { WorkgroupVariableSize }
    }
}

fn clspv(inst: &Subject) -> Verdict {
    let Some(found) = Extended::of_set(inst, ExtSet::NonsemanticClspvreflection) else { return Ok(()) };
    let version = check_version(inst, found.import, found.set).map_err(|violation| violation.at(found.import))?;
    let Some(op) = ClspvOp::from_word(found.number) else { return Ok(()) };
    found.want_void()?;
    let (since, kinds) = row(op);
    // `spirv-val` knows the set up to version 5.
    if since > 5 && !inst.options.pedantic {
        return Ok(());
    }
    require!(version >= Some(since), "it needs version {since} of its set");
    let is_extended = op == ClspvOp::Kernel && found.inst.operands.len() > 2;
    require!(!is_extended || version >= Some(5), "operands after the name need version 5 of its set");
    for (id, &kind) in found.inst.operands.ids().zip(kinds.iter().chain(std::iter::repeat(&Kind::Number))) {
        let name = || inst.name(id);
        match kind {
            Kind::Number => {
                require!(is_uint32_constant(inst, id), "{} must be an OpConstant of a 32-bit unsigned type", name())
            }
            Kind::Text => require!(inst.op_of(id) == Op::String, "{} must be an OpString", name()),
            Kind::Function => require!(inst.op_of(id) == Op::Function, "{} must be an OpFunction", name()),
            Kind::Variable => require!(inst.op_of(id).is_variable(), "{} must be a variable", name()),
            Kind::Other(wanted) => {
                let other = Extended::of(&inst.subject(id));
                let fits = other.is_some_and(|other| other.import == found.import && other.number == wanted.word());
                require!(fits, "{} must be a {wanted:?} of the same import", name());
            }
        }
    }
    Ok(())
}

/// A kernel is a compute entry point, under one of its names.
fn kernels(cx: &Context, report: &mut Report) {
    let mut entries = FxHashMap::<Id, Vec<&EntryPoint>>::default();
    for entry in &cx.entry_points {
        entries.entry(entry.function).or_default().push(entry);
    }
    let check = |inst: &Subject| {
        let found = Extended::of_set(inst, ExtSet::NonsemanticClspvreflection);
        let Some(Extended { inst, .. }) = found.filter(|found| found.number == ClspvOp::Kernel.word()) else {
            return Ok(());
        };
        let (function, name) = (inst.id_at(0)?, inst.id_at(1)?);
        if cx.op_of(function) != Op::Function || cx.op_of(name) != Op::String {
            return Ok(());
        }
        let Some(entries) = entries.get(&function) else { fail!("{} is not an entry point", cx.name(function)) };
        require!(
            entries.iter().all(|entry| entry.model == ExecutionModel::GLCompute),
            "{} must be only a GLCompute entry point",
            cx.name(function)
        );
        let wanted = cx.module.operands(name).split_string().0;
        let has_name = |entry: &&EntryPoint| cx.subject(entry.id).skip(2).operands.split_string().0 == wanted;
        require!(entries.iter().any(has_name), "{} must be the name of the entry point", cx.name(name));
        Ok(())
    };
    cx.module.for_each_inst(|id| report.each(cx.op_of(id).is_ext_inst().then_some(id), check));
}

fn graph(inst: &Subject) -> Verdict {
    let Some(found) = Extended::of_set(inst, ExtSet::NonsemanticGraphDebuginfo) else { return Ok(()) };
    found.check_count()?;
    found.want_void()?;
    let inst = &found.inst;
    let (described, name) = (inst.id_at(0)?, inst.id_at(1)?);
    require!(inst.op_of(name) == Op::String, "{} must be an OpString", inst.name(name));
    match inst.opcode_name(inst.id) {
        "DebugGraph" => {
            require!(inst.op_of(described) == Op::GraphARM, "{} must be an OpGraphARM", inst.name(described))
        }
        "DebugOperation" => {
            require!(inst.opcode_name(described) == "DebugGraph", "{} must be a DebugGraph", inst.name(described));
        }
        _ => return tensor(inst, described),
    }
    Ok(())
}

/// A tensor, or with an index one of a composite of tensors.
fn tensor(inst: &Subject, value: Id) -> Verdict {
    let is_tensor = |ty| inst.op_of(ty) == Op::TypeTensorARM;
    let Some(index) = inst.operands.ids().nth(2) else {
        require!(inst.module.result_type(value).is_some_and(is_tensor), "{} must be a tensor", inst.name(value));
        return Ok(());
    };
    let holds_tensors = match inst.module.value_type(value) {
        Type::Struct { members } => members.ids().all(is_tensor),
        Type::Array { element, .. } | Type::RuntimeArray { element } => is_tensor(element),
        _ => false,
    };
    require!(holds_tensors, "with an index, {} must be a composite of tensors", inst.name(value));
    require!(inst.is_constant(index), "{} is not a constant", inst.name(index));
    inst.want(index, want::UINT32)
}
