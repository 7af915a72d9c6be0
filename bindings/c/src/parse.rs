//! Parsing a binary with callbacks.

use std::collections::BTreeMap;
use std::ffi::{CString, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::sync::LazyLock;

use spvasm_opt::parse::{Binary, Instruction, Number, Operand, OperandKind};
use spvasm_opt::spirv::{FPEncoding, Op};

use crate::boundary::{self, c_string, number_of, required};
use crate::diagnostic::{diagnosed, spv_diagnostic};
use crate::environment::spv_context_t;
use crate::failure::Failure;
use crate::operand::spv_operand_type_t::{self, *};
use crate::result::spv_result_t::{self, *};
use {spv_endianness_t::*, spv_ext_inst_type_t::*, spv_fp_encoding_t::*, spv_number_kind_t::*};

/// The byte order of a binary's words.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum spv_endianness_t {
    SPV_ENDIANNESS_LITTLE,
    SPV_ENDIANNESS_BIG,
}

/// An extended instruction set.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum spv_ext_inst_type_t {
    SPV_EXT_INST_TYPE_NONE,
    SPV_EXT_INST_TYPE_GLSL_STD_450,
    SPV_EXT_INST_TYPE_OPENCL_STD,
    SPV_EXT_INST_TYPE_SPV_AMD_SHADER_EXPLICIT_VERTEX_PARAMETER,
    SPV_EXT_INST_TYPE_SPV_AMD_SHADER_TRINARY_MINMAX,
    SPV_EXT_INST_TYPE_SPV_AMD_GCN_SHADER,
    SPV_EXT_INST_TYPE_SPV_AMD_SHADER_BALLOT,
    SPV_EXT_INST_TYPE_DEBUGINFO,
    SPV_EXT_INST_TYPE_OPENCL_DEBUGINFO_100,
    SPV_EXT_INST_TYPE_NONSEMANTIC_CLSPVREFLECTION,
    SPV_EXT_INST_TYPE_NONSEMANTIC_GRAPH_DEBUGINFO,
    SPV_EXT_INST_TYPE_NONSEMANTIC_SHADER_DEBUGINFO_100,
    SPV_EXT_INST_TYPE_NONSEMANTIC_VKSPREFLECTION,
    SPV_EXT_INST_TYPE_TOSA_001000_1,
    SPV_EXT_INST_TYPE_ARM_MOTION_ENGINE_100,
    SPV_EXT_INST_TYPE_ARM_EXPERIMENTAL_ML_OPERATIONS,
    SPV_EXT_INST_TYPE_NONSEMANTIC_DEBUGPRINTF,
    SPV_EXT_INST_TYPE_NONSEMANTIC_UNKNOWN,
}

/// What a literal number is, apart from its width.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum spv_number_kind_t {
    SPV_NUMBER_NONE,
    SPV_NUMBER_UNSIGNED_INT,
    SPV_NUMBER_SIGNED_INT,
    SPV_NUMBER_FLOATING,
}

/// The encoding that a float's type names. One that names none has `SPV_FP_ENCODING_UNKNOWN`, and is IEEE 754's.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum spv_fp_encoding_t {
    SPV_FP_ENCODING_UNKNOWN,
    SPV_FP_ENCODING_IEEE754_BINARY16,
    SPV_FP_ENCODING_IEEE754_BINARY32,
    SPV_FP_ENCODING_IEEE754_BINARY64,
    SPV_FP_ENCODING_BFLOAT16,
    SPV_FP_ENCODING_FLOAT8_E4M3,
    SPV_FP_ENCODING_FLOAT8_E5M2,
    SPV_FP_ENCODING_FLOAT6_E2M3,
    SPV_FP_ENCODING_FLOAT6_E3M2,
    SPV_FP_ENCODING_FLOAT4_E2M1,
    SPV_FP_ENCODING_FLOAT8_UNSIGNED_E8M0,
    SPV_FP_ENCODING_MXINT8,
}

/// Where an operand is among its instruction's words, and what it is.
#[repr(C)]
pub struct spv_parsed_operand_t {
    pub offset: u16,
    pub num_words: u16,
    pub r#type: spv_operand_type_t,
    /// This and the next two are 0 for what is no literal number.
    pub number_kind: spv_number_kind_t,
    pub number_bit_width: u32,
    pub fp_encoding: spv_fp_encoding_t,
}

/// One instruction. It and its arrays last until the callback returns.
#[repr(C)]
pub struct spv_parsed_instruction_t {
    /// In this machine's byte order.
    pub words: *const u32,
    pub num_words: u16,
    pub opcode: u16,
    /// The set of an extended instruction.
    pub ext_inst_type: spv_ext_inst_type_t,
    /// 0 if it has no result type.
    pub type_id: u32,
    /// 0 if it has no result.
    pub result_id: u32,
    /// The result type and the result are among them.
    pub operands: *const spv_parsed_operand_t,
    pub num_operands: u16,
}

/// The first five words of a binary.
#[repr(C)]
pub struct spv_parsed_header_t {
    pub magic: u32,
    pub version: u32,
    pub generator: u32,
    pub bound: u32,
    pub reserved: u32,
}

/// Is given the words of the header, in this machine's byte order.
pub type spv_parsed_header_fn_t = Option<
    unsafe extern "C" fn(
        user_data: *mut c_void,
        endian: spv_endianness_t,
        magic: u32,
        version: u32,
        generator: u32,
        id_bound: u32,
        reserved: u32,
    ) -> MaybeUninit<spv_result_t>,
>;

/// Is given each instruction in turn.
pub type spv_parsed_instruction_fn_t = Option<
    unsafe extern "C" fn(
        user_data: *mut c_void,
        instruction: *const spv_parsed_instruction_t,
    ) -> MaybeUninit<spv_result_t>,
>;

/// Calls back with the header, and then with each instruction up to the first that is broken. Either callback may be
/// null. One that returns anything but `SPV_SUCCESS` ends the parse with that result, and with no diagnostic.
///
/// # Safety
///
/// `binary` must have `word_count` words, and the callbacks must return: no exception or `longjmp` may leave them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvBinaryParse(
    context: Option<&spv_context_t>,
    user_data: *mut c_void,
    binary: *const u32,
    word_count: usize,
    on_header: spv_parsed_header_fn_t,
    on_instruction: spv_parsed_instruction_fn_t,
    diagnostic: Option<&mut MaybeUninit<spv_diagnostic>>,
) -> MaybeUninit<spv_result_t> {
    let goes_on = |answer| number_of(answer) == SPV_SUCCESS as c_int;
    let mut answer = MaybeUninit::new(SPV_SUCCESS);
    let code = diagnosed(diagnostic, || {
        required(context, "context")?;
        // SAFETY: the caller vouches for the count.
        let words = unsafe { boundary::words(binary, word_count) }?;
        let fail = |error| Failure::in_binary(&error, &words);
        let binary = Binary::new(&words).map_err(fail)?;
        if let Some(on_header) = on_header {
            let [magic, version, generator, bound, schema] = binary.header();
            // SAFETY: the caller vouches for the callback.
            answer = unsafe { on_header(user_data, endianness(&binary), magic, version, generator, bound, schema) };
        }
        let mut instructions = binary.instructions();
        while goes_on(answer)
            && let Some(inst) = instructions.next().transpose().map_err(fail)?
        {
            if let Some(on_instruction) = on_instruction {
                let operands: Vec<_> = inst.operands.iter().map(|operand| parsed_operand(operand, &inst)).collect();
                // SAFETY: the caller vouches for the callback, and both arrays outlast the call.
                answer = unsafe { on_instruction(user_data, &parsed_instruction(&inst, &operands)) };
            }
        }
        Ok(())
    });
    if goes_on(answer) { MaybeUninit::new(code) } else { answer }
}

/// The name of an opcode without its `Op`, or `unknown`, as a string that is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn spvOpcodeString(opcode: u32) -> *const c_char {
    static NAMES: LazyLock<BTreeMap<u32, CString>> = LazyLock::new(|| {
        let opcodes = (0..=u16::MAX.into()).filter_map(Op::from_word);
        opcodes.map(|op| (op.word(), c_string(&op.name()["Op".len()..]))).collect()
    });
    NAMES.get(&opcode).map_or(c"unknown", CString::as_c_str).as_ptr()
}

fn endianness(binary: &Binary) -> spv_endianness_t {
    if binary.is_swapped() == cfg!(target_endian = "big") { SPV_ENDIANNESS_LITTLE } else { SPV_ENDIANNESS_BIG }
}

/// An instruction's first word has 16 bits for its count, so all counts and offsets fit.
fn parsed_instruction(inst: &Instruction, operands: &[spv_parsed_operand_t]) -> spv_parsed_instruction_t {
    let id =
        |kind| inst.operands.iter().find(|operand| operand.kind == kind).map_or(0, |id| inst.words[id.words.start]);
    spv_parsed_instruction_t {
        words: inst.words.as_ptr(),
        num_words: inst.words.len() as u16,
        opcode: inst.op.word() as u16,
        ext_inst_type: inst.set.map_or(SPV_EXT_INST_TYPE_NONE, set_named),
        type_id: id(OperandKind::ResultType),
        result_id: id(OperandKind::Result),
        operands: operands.as_ptr(),
        num_operands: operands.len() as u16,
    }
}

fn parsed_operand(operand: &Operand, inst: &Instruction) -> spv_parsed_operand_t {
    let (r#type, number) = match operand.kind {
        OperandKind::ResultType => (SPV_OPERAND_TYPE_TYPE_ID, None),
        OperandKind::Result => (SPV_OPERAND_TYPE_RESULT_ID, None),
        OperandKind::ScopeId => (SPV_OPERAND_TYPE_SCOPE_ID, None),
        OperandKind::SemanticsId => (SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID, None),
        OperandKind::Id => (SPV_OPERAND_TYPE_ID, None),
        OperandKind::Integer => (SPV_OPERAND_TYPE_LITERAL_INTEGER, Some(Number::Unsigned { width: 32 })),
        OperandKind::Float => (SPV_OPERAND_TYPE_LITERAL_FLOAT, Some(Number::Float { width: 32, encoding: None })),
        OperandKind::TypedLiteral(number) => (SPV_OPERAND_TYPE_TYPED_LITERAL_NUMBER, Some(number)),
        OperandKind::String => (SPV_OPERAND_TYPE_LITERAL_STRING, None),
        OperandKind::ExtendedOpcode => (SPV_OPERAND_TYPE_EXTENSION_INSTRUCTION_NUMBER, None),
        OperandKind::SpecConstantOpcode => (SPV_OPERAND_TYPE_SPEC_CONSTANT_OP_NUMBER, None),
        OperandKind::Enumerant(name) => (spv_operand_type_t::of_enumerant(name, inst.set), None),
    };
    let (number_kind, number_bit_width, encoding) = match number {
        None => (SPV_NUMBER_NONE, 0, None),
        Some(Number::Unsigned { width }) => (SPV_NUMBER_UNSIGNED_INT, width, None),
        Some(Number::Signed { width }) => (SPV_NUMBER_SIGNED_INT, width, None),
        Some(Number::Float { width, encoding }) => (SPV_NUMBER_FLOATING, width, encoding),
    };
    spv_parsed_operand_t {
        offset: operand.words.start as u16,
        num_words: operand.words.len() as u16,
        r#type,
        number_kind,
        number_bit_width,
        fp_encoding: encoding.map_or(SPV_FP_ENCODING_UNKNOWN, fp_encoding),
    }
}

fn fp_encoding(encoding: FPEncoding) -> spv_fp_encoding_t {
    match encoding {
        FPEncoding::BFloat16KHR => SPV_FP_ENCODING_BFLOAT16,
        FPEncoding::Float8E4M3EXT => SPV_FP_ENCODING_FLOAT8_E4M3,
        FPEncoding::Float8E5M2EXT => SPV_FP_ENCODING_FLOAT8_E5M2,
        FPEncoding::Float6E2M3EXT => SPV_FP_ENCODING_FLOAT6_E2M3,
        FPEncoding::Float6E3M2EXT => SPV_FP_ENCODING_FLOAT6_E3M2,
        FPEncoding::Float4E2M1EXT => SPV_FP_ENCODING_FLOAT4_E2M1,
        FPEncoding::Float8UnsignedE8M0EXT => SPV_FP_ENCODING_FLOAT8_UNSIGNED_E8M0,
        FPEncoding::MXInt8EXT => SPV_FP_ENCODING_MXINT8,
        _ => SPV_FP_ENCODING_UNKNOWN,
    }
}

fn set_named(name: &str) -> spv_ext_inst_type_t {
    match name {
        "GLSL.std.450" => SPV_EXT_INST_TYPE_GLSL_STD_450,
        "OpenCL.std" => SPV_EXT_INST_TYPE_OPENCL_STD,
        "SPV_AMD_shader_explicit_vertex_parameter" => SPV_EXT_INST_TYPE_SPV_AMD_SHADER_EXPLICIT_VERTEX_PARAMETER,
        "SPV_AMD_shader_trinary_minmax" => SPV_EXT_INST_TYPE_SPV_AMD_SHADER_TRINARY_MINMAX,
        "SPV_AMD_gcn_shader" => SPV_EXT_INST_TYPE_SPV_AMD_GCN_SHADER,
        "SPV_AMD_shader_ballot" => SPV_EXT_INST_TYPE_SPV_AMD_SHADER_BALLOT,
        "DebugInfo" => SPV_EXT_INST_TYPE_DEBUGINFO,
        "OpenCL.DebugInfo.100" => SPV_EXT_INST_TYPE_OPENCL_DEBUGINFO_100,
        "TOSA.001000.1" => SPV_EXT_INST_TYPE_TOSA_001000_1,
        "Arm.MotionEngine.100" => SPV_EXT_INST_TYPE_ARM_MOTION_ENGINE_100,
        "NonSemantic.DebugPrintf" => SPV_EXT_INST_TYPE_NONSEMANTIC_DEBUGPRINTF,
        _ if name.starts_with("Arm.ExperimentalMLOperations.") => SPV_EXT_INST_TYPE_ARM_EXPERIMENTAL_ML_OPERATIONS,
        _ if name.starts_with("NonSemantic.ClspvReflection.") => SPV_EXT_INST_TYPE_NONSEMANTIC_CLSPVREFLECTION,
        _ if name.starts_with("NonSemantic.Graph.DebugInfo.") => SPV_EXT_INST_TYPE_NONSEMANTIC_GRAPH_DEBUGINFO,
        _ if name.starts_with("NonSemantic.Shader.DebugInfo.") => SPV_EXT_INST_TYPE_NONSEMANTIC_SHADER_DEBUGINFO_100,
        _ if name.starts_with("NonSemantic.VkspReflection.") => SPV_EXT_INST_TYPE_NONSEMANTIC_VKSPREFLECTION,
        _ if name.starts_with("NonSemantic.") => SPV_EXT_INST_TYPE_NONSEMANTIC_UNKNOWN,
        _ => SPV_EXT_INST_TYPE_NONE,
    }
}
