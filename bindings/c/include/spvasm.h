/* libspvasm: spvasm-opt behind the C interface of SPIRV-Tools. MIT OR Apache-2.0.
 *
 * A function that returns a result or a bool fails if it is given a null pointer that it needs. The others do nothing.
 * Threads may share whatever a function takes as const. */

#ifndef SPVASM_H
#define SPVASM_H

/* Made from bindings/c/src by `BLESS=1 cargo test -p spvasm-c`. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The largest id bound that the specification makes every consumer accept.
#define kDefaultMaxIdBound 4194303

// How a call has ended. Errors are negative.
typedef enum spv_result_t {
  SPV_SUCCESS = 0,
  SPV_UNSUPPORTED = 1,
  SPV_END_OF_STREAM = 2,
  SPV_WARNING = 3,
  SPV_FAILED_MATCH = 4,
  SPV_REQUESTED_TERMINATION = 5,
  SPV_ERROR_INTERNAL = -1,
  SPV_ERROR_OUT_OF_MEMORY = -2,
  SPV_ERROR_INVALID_POINTER = -3,
  SPV_ERROR_INVALID_BINARY = -4,
  SPV_ERROR_INVALID_TEXT = -5,
  SPV_ERROR_INVALID_TABLE = -6,
  SPV_ERROR_INVALID_VALUE = -7,
  SPV_ERROR_INVALID_DIAGNOSTIC = -8,
  SPV_ERROR_INVALID_LOOKUP = -9,
  SPV_ERROR_INVALID_ID = -10,
  SPV_ERROR_INVALID_CFG = -11,
  SPV_ERROR_INVALID_LAYOUT = -12,
  SPV_ERROR_INVALID_CAPABILITY = -13,
  SPV_ERROR_INVALID_DATA = -14,
  SPV_ERROR_MISSING_EXTENSION = -15,
  SPV_ERROR_WRONG_VERSION = -16,
  SPV_ERROR_FNVAR = -17,
} spv_result_t;

// Where a module is meant to run. `SPV_ENV_WEBGPU_0` and `SPV_ENV_MAX` stand for no environment.
typedef enum spv_target_env {
  SPV_ENV_UNIVERSAL_1_0,
  SPV_ENV_VULKAN_1_0,
  SPV_ENV_UNIVERSAL_1_1,
  SPV_ENV_OPENCL_2_1,
  SPV_ENV_OPENCL_2_2,
  SPV_ENV_OPENGL_4_0,
  SPV_ENV_OPENGL_4_1,
  SPV_ENV_OPENGL_4_2,
  SPV_ENV_OPENGL_4_3,
  SPV_ENV_OPENGL_4_5,
  SPV_ENV_UNIVERSAL_1_2,
  SPV_ENV_OPENCL_1_2,
  SPV_ENV_OPENCL_EMBEDDED_1_2,
  SPV_ENV_OPENCL_2_0,
  SPV_ENV_OPENCL_EMBEDDED_2_0,
  SPV_ENV_OPENCL_EMBEDDED_2_1,
  SPV_ENV_OPENCL_EMBEDDED_2_2,
  SPV_ENV_UNIVERSAL_1_3,
  SPV_ENV_VULKAN_1_1,
  SPV_ENV_WEBGPU_0,
  SPV_ENV_UNIVERSAL_1_4,
  SPV_ENV_VULKAN_1_1_SPIRV_1_4,
  SPV_ENV_UNIVERSAL_1_5,
  SPV_ENV_VULKAN_1_2,
  SPV_ENV_UNIVERSAL_1_6,
  SPV_ENV_VULKAN_1_3,
  SPV_ENV_VULKAN_1_4,
  SPV_ENV_MAX,
} spv_target_env;

// What an operand is. A parsed operand has none of the `OPTIONAL` and `VARIABLE` types, which describe a grammar.
typedef enum spv_operand_type_t {
  SPV_OPERAND_TYPE_NONE,
  SPV_OPERAND_TYPE_ID,
  SPV_OPERAND_TYPE_TYPE_ID,
  SPV_OPERAND_TYPE_RESULT_ID,
  SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID,
  SPV_OPERAND_TYPE_SCOPE_ID,
  SPV_OPERAND_TYPE_LITERAL_INTEGER,
  SPV_OPERAND_TYPE_EXTENSION_INSTRUCTION_NUMBER,
  SPV_OPERAND_TYPE_SPEC_CONSTANT_OP_NUMBER,
  SPV_OPERAND_TYPE_TYPED_LITERAL_NUMBER,
  SPV_OPERAND_TYPE_LITERAL_FLOAT,
  SPV_OPERAND_TYPE_LITERAL_STRING,
  SPV_OPERAND_TYPE_SOURCE_LANGUAGE,
  SPV_OPERAND_TYPE_EXECUTION_MODEL,
  SPV_OPERAND_TYPE_ADDRESSING_MODEL,
  SPV_OPERAND_TYPE_MEMORY_MODEL,
  SPV_OPERAND_TYPE_EXECUTION_MODE,
  SPV_OPERAND_TYPE_STORAGE_CLASS,
  SPV_OPERAND_TYPE_DIMENSIONALITY,
  SPV_OPERAND_TYPE_SAMPLER_ADDRESSING_MODE,
  SPV_OPERAND_TYPE_SAMPLER_FILTER_MODE,
  SPV_OPERAND_TYPE_SAMPLER_IMAGE_FORMAT,
  SPV_OPERAND_TYPE_IMAGE_CHANNEL_ORDER,
  SPV_OPERAND_TYPE_IMAGE_CHANNEL_DATA_TYPE,
  SPV_OPERAND_TYPE_FP_ROUNDING_MODE,
  SPV_OPERAND_TYPE_LINKAGE_TYPE,
  SPV_OPERAND_TYPE_ACCESS_QUALIFIER,
  SPV_OPERAND_TYPE_FUNCTION_PARAMETER_ATTRIBUTE,
  SPV_OPERAND_TYPE_DECORATION,
  SPV_OPERAND_TYPE_BUILT_IN,
  SPV_OPERAND_TYPE_GROUP_OPERATION,
  SPV_OPERAND_TYPE_KERNEL_ENQ_FLAGS,
  SPV_OPERAND_TYPE_KERNEL_PROFILING_INFO,
  SPV_OPERAND_TYPE_CAPABILITY,
  SPV_OPERAND_TYPE_FPENCODING,
  SPV_OPERAND_TYPE_IMAGE,
  SPV_OPERAND_TYPE_FP_FAST_MATH_MODE,
  SPV_OPERAND_TYPE_SELECTION_CONTROL,
  SPV_OPERAND_TYPE_LOOP_CONTROL,
  SPV_OPERAND_TYPE_FUNCTION_CONTROL,
  SPV_OPERAND_TYPE_MEMORY_ACCESS,
  SPV_OPERAND_TYPE_FRAGMENT_SHADING_RATE,
  SPV_OPERAND_TYPE_OPTIONAL_ID,
  SPV_OPERAND_TYPE_OPTIONAL_IMAGE,
  SPV_OPERAND_TYPE_OPTIONAL_MEMORY_ACCESS,
  SPV_OPERAND_TYPE_OPTIONAL_LITERAL_INTEGER,
  SPV_OPERAND_TYPE_OPTIONAL_LITERAL_NUMBER,
  SPV_OPERAND_TYPE_OPTIONAL_TYPED_LITERAL_INTEGER,
  SPV_OPERAND_TYPE_OPTIONAL_LITERAL_STRING,
  SPV_OPERAND_TYPE_OPTIONAL_ACCESS_QUALIFIER,
  SPV_OPERAND_TYPE_OPTIONAL_CIV,
  SPV_OPERAND_TYPE_OPTIONAL_FPENCODING,
  SPV_OPERAND_TYPE_VARIABLE_ID,
  SPV_OPERAND_TYPE_VARIABLE_LITERAL_INTEGER,
  SPV_OPERAND_TYPE_VARIABLE_LITERAL_INTEGER_ID,
  SPV_OPERAND_TYPE_VARIABLE_ID_LITERAL_INTEGER,
  SPV_OPERAND_TYPE_DEBUG_INFO_FLAGS,
  SPV_OPERAND_TYPE_DEBUG_BASE_TYPE_ATTRIBUTE_ENCODING,
  SPV_OPERAND_TYPE_DEBUG_COMPOSITE_TYPE,
  SPV_OPERAND_TYPE_DEBUG_TYPE_QUALIFIER,
  SPV_OPERAND_TYPE_DEBUG_OPERATION,
  SPV_OPERAND_TYPE_CLDEBUG100_DEBUG_INFO_FLAGS,
  SPV_OPERAND_TYPE_CLDEBUG100_DEBUG_BASE_TYPE_ATTRIBUTE_ENCODING,
  SPV_OPERAND_TYPE_CLDEBUG100_DEBUG_COMPOSITE_TYPE,
  SPV_OPERAND_TYPE_CLDEBUG100_DEBUG_TYPE_QUALIFIER,
  SPV_OPERAND_TYPE_CLDEBUG100_DEBUG_OPERATION,
  SPV_OPERAND_TYPE_CLDEBUG100_DEBUG_IMPORTED_ENTITY,
  SPV_OPERAND_TYPE_FPDENORM_MODE,
  SPV_OPERAND_TYPE_FPOPERATION_MODE,
  SPV_OPERAND_TYPE_QUANTIZATION_MODES,
  SPV_OPERAND_TYPE_OVERFLOW_MODES,
  SPV_OPERAND_TYPE_RAY_FLAGS,
  SPV_OPERAND_TYPE_RAY_QUERY_INTERSECTION,
  SPV_OPERAND_TYPE_RAY_QUERY_COMMITTED_INTERSECTION_TYPE,
  SPV_OPERAND_TYPE_RAY_QUERY_CANDIDATE_INTERSECTION_TYPE,
  SPV_OPERAND_TYPE_PACKED_VECTOR_FORMAT,
  SPV_OPERAND_TYPE_OPTIONAL_PACKED_VECTOR_FORMAT,
  SPV_OPERAND_TYPE_COOPERATIVE_MATRIX_OPERANDS,
  SPV_OPERAND_TYPE_OPTIONAL_COOPERATIVE_MATRIX_OPERANDS,
  SPV_OPERAND_TYPE_COOPERATIVE_MATRIX_LAYOUT,
  SPV_OPERAND_TYPE_COOPERATIVE_MATRIX_USE,
  SPV_OPERAND_TYPE_INITIALIZATION_MODE_QUALIFIER,
  SPV_OPERAND_TYPE_HOST_ACCESS_QUALIFIER,
  SPV_OPERAND_TYPE_LOAD_CACHE_CONTROL,
  SPV_OPERAND_TYPE_STORE_CACHE_CONTROL,
  SPV_OPERAND_TYPE_NAMED_MAXIMUM_NUMBER_OF_REGISTERS,
  SPV_OPERAND_TYPE_RAW_ACCESS_CHAIN_OPERANDS,
  SPV_OPERAND_TYPE_OPTIONAL_RAW_ACCESS_CHAIN_OPERANDS,
  SPV_OPERAND_TYPE_TENSOR_CLAMP_MODE,
  SPV_OPERAND_TYPE_COOPERATIVE_MATRIX_REDUCE,
  SPV_OPERAND_TYPE_TENSOR_ADDRESSING_OPERANDS,
  SPV_OPERAND_TYPE_MATRIX_MULTIPLY_ACCUMULATE_OPERANDS,
  SPV_OPERAND_TYPE_OPTIONAL_MATRIX_MULTIPLY_ACCUMULATE_OPERANDS,
  SPV_OPERAND_TYPE_COOPERATIVE_VECTOR_MATRIX_LAYOUT,
  SPV_OPERAND_TYPE_COMPONENT_TYPE,
  SPV_OPERAND_TYPE_KERNEL_PROPERTY_FLAGS,
  SPV_OPERAND_TYPE_SHDEBUG100_BUILD_IDENTIFIER_FLAGS,
  SPV_OPERAND_TYPE_SHDEBUG100_DEBUG_BASE_TYPE_ATTRIBUTE_ENCODING,
  SPV_OPERAND_TYPE_SHDEBUG100_DEBUG_COMPOSITE_TYPE,
  SPV_OPERAND_TYPE_SHDEBUG100_DEBUG_IMPORTED_ENTITY,
  SPV_OPERAND_TYPE_SHDEBUG100_DEBUG_INFO_FLAGS,
  SPV_OPERAND_TYPE_SHDEBUG100_DEBUG_OPERATION,
  SPV_OPERAND_TYPE_SHDEBUG100_DEBUG_TYPE_QUALIFIER,
  SPV_OPERAND_TYPE_TENSOR_OPERANDS,
  SPV_OPERAND_TYPE_OPTIONAL_TENSOR_OPERANDS,
  SPV_OPERAND_TYPE_OPTIONAL_CAPABILITY,
  SPV_OPERAND_TYPE_VARIABLE_CAPABILITY,
  SPV_OPERAND_TYPE_GATHER_MODES,
  SPV_OPERAND_TYPE_NUM_OPERAND_TYPES,
} spv_operand_type_t;

// A size that a module may not exceed.
typedef enum spv_validator_limit {
  spv_validator_limit_max_struct_members,
  spv_validator_limit_max_struct_depth,
  spv_validator_limit_max_local_variables,
  spv_validator_limit_max_global_variables,
  spv_validator_limit_max_switch_branches,
  spv_validator_limit_max_function_args,
  spv_validator_limit_max_control_flow_nesting_depth,
  spv_validator_limit_max_access_chain_indexes,
  spv_validator_limit_max_id_bound,
} spv_validator_limit;

// The byte order of a binary's words.
typedef enum spv_endianness_t {
  SPV_ENDIANNESS_LITTLE,
  SPV_ENDIANNESS_BIG,
} spv_endianness_t;

// An extended instruction set.
typedef enum spv_ext_inst_type_t {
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
} spv_ext_inst_type_t;

// What a literal number is, apart from its width.
typedef enum spv_number_kind_t {
  SPV_NUMBER_NONE,
  SPV_NUMBER_UNSIGNED_INT,
  SPV_NUMBER_SIGNED_INT,
  SPV_NUMBER_FLOATING,
} spv_number_kind_t;

// The encoding that a float's type names. One that names none has `SPV_FP_ENCODING_UNKNOWN`, and is IEEE 754's.
typedef enum spv_fp_encoding_t {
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
} spv_fp_encoding_t;

// How grave a message is. This library sends errors and warnings.
typedef enum spv_message_level_t {
  SPV_MSG_FATAL,
  SPV_MSG_INTERNAL_ERROR,
  SPV_MSG_ERROR,
  SPV_MSG_WARNING,
  SPV_MSG_INFO,
  SPV_MSG_DEBUG,
} spv_message_level_t;

// The bits of the options for disassembling.
typedef enum spv_binary_to_text_options_t {
  SPV_BINARY_TO_TEXT_OPTION_NONE = (1 << 0),
  // Write the text to standard output, and store none.
  SPV_BINARY_TO_TEXT_OPTION_PRINT = (1 << 1),
  // Colour it for a terminal.
  SPV_BINARY_TO_TEXT_OPTION_COLOR = (1 << 2),
  // Put the opcodes in one column.
  SPV_BINARY_TO_TEXT_OPTION_INDENT = (1 << 3),
  // End each line with the offset of its instruction.
  SPV_BINARY_TO_TEXT_OPTION_SHOW_BYTE_OFFSET = (1 << 4),
  // Leave out the comments that show the header.
  SPV_BINARY_TO_TEXT_OPTION_NO_HEADER = (1 << 5),
  // Call ids by the names that `spirv-dis` gives them, not by their numbers.
  SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES = (1 << 6),
  // Add headings, and the decorations of each id.
  SPV_BINARY_TO_TEXT_OPTION_COMMENT = (1 << 7),
  // Indent blocks by their nesting.
  SPV_BINARY_TO_TEXT_OPTION_NESTED_INDENT = (1 << 8),
  // Put blocks in the order of their constructs.
  SPV_BINARY_TO_TEXT_OPTION_REORDER_BLOCKS = (1 << 9),
  // Show what the grammar lacks as `OpUnknown`, in place of failing.
  SPV_BINARY_TO_TEXT_OPTION_HANDLE_UNKNOWN_OPCODES = (1 << 10),
} spv_binary_to_text_options_t;

// The bits of the options for assembling.
typedef enum spv_text_to_binary_options_t {
  SPV_TEXT_TO_BINARY_OPTION_NONE = (1 << 0),
  // Ids that are numbers keep them. Otherwise all are numbered in the order of their first mention.
  SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS = (1 << 1),
} spv_text_to_binary_options_t;

// The environment of the calls that take it. It never changes, so threads may share it.
typedef struct spv_context_t spv_context_t;

// Options that no function reads, here or in `libspirv.h`. They are there so that programs link.
typedef struct spv_fuzzer_options_t spv_fuzzer_options_t;

// The settings of one run of an optimizer.
typedef struct spv_optimizer_options_t spv_optimizer_options_t;

// A list of passes. Threads may run one optimizer at the same time, as long as none changes it.
typedef struct spv_optimizer_t spv_optimizer_t;

// Options that no function reads, here or in `libspirv.h`. They are there so that programs link.
typedef struct spv_reducer_options_t spv_reducer_options_t;

// What the validator allows. A setter that is given a wrong value makes each later use of the options fail with
// `SPV_ERROR_INVALID_VALUE`.
typedef struct spv_validator_options_t spv_validator_options_t;

// A place in an input. All of it is 0 for a message about the whole input.
typedef struct spv_position_t {
  // In text, the line, from 0.
  size_t line;
  // In text, the byte of that line, from 0.
  size_t column;
  // In text, the byte, from 0. In a binary, the instruction, from 1.
  size_t index;
} spv_position_t;

// Why a call has failed. A function that takes a `spv_diagnostic *` accepts null there. Otherwise it stores null on
// success, and on failure a diagnostic for `spvDiagnosticDestroy`.
typedef struct spv_diagnostic_t {
  struct spv_position_t position;
  char *error;
  // Whether `position` is in text, not in a binary.
  bool isTextSource;
} spv_diagnostic_t;

typedef struct spv_diagnostic_t *spv_diagnostic;

// Words that this library has made.
typedef struct spv_binary_t {
  uint32_t *code;
  size_t wordCount;
} spv_binary_t;

typedef struct spv_binary_t *spv_binary;

// Text that this library has made. A NUL follows it.
typedef struct spv_text_t {
  const char *str;
  size_t length;
} spv_text_t;

typedef struct spv_text_t *spv_text;

// Is given the words of the header, in this machine's byte order.
typedef enum spv_result_t (*spv_parsed_header_fn_t)(void *user_data,
                                                    enum spv_endianness_t endian,
                                                    uint32_t magic,
                                                    uint32_t version,
                                                    uint32_t generator,
                                                    uint32_t id_bound,
                                                    uint32_t reserved);

// Where an operand is among its instruction's words, and what it is.
typedef struct spv_parsed_operand_t {
  uint16_t offset;
  uint16_t num_words;
  enum spv_operand_type_t type;
  // This and the next two are 0 for what is no literal number.
  enum spv_number_kind_t number_kind;
  uint32_t number_bit_width;
  enum spv_fp_encoding_t fp_encoding;
} spv_parsed_operand_t;

// One instruction. It and its arrays last until the callback returns.
typedef struct spv_parsed_instruction_t {
  // In this machine's byte order.
  const uint32_t *words;
  uint16_t num_words;
  uint16_t opcode;
  // The set of an extended instruction.
  enum spv_ext_inst_type_t ext_inst_type;
  // 0 if it has no result type.
  uint32_t type_id;
  // 0 if it has no result.
  uint32_t result_id;
  // The result type and the result are among them.
  const struct spv_parsed_operand_t *operands;
  uint16_t num_operands;
} spv_parsed_instruction_t;

// Is given each instruction in turn.
typedef enum spv_result_t (*spv_parsed_instruction_fn_t)(void *user_data,
                                                         const struct spv_parsed_instruction_t *instruction);

// Words that the caller owns.
typedef struct spv_const_binary_t {
  const uint32_t *code;
  size_t wordCount;
} spv_const_binary_t;

// Is given each message of an optimizer, on the thread that has called it. No pointer is null, `source` is empty, and
// all last until it returns. It must return, and must not change that optimizer.
typedef void (*spv_message_consumer)(enum spv_message_level_t level,
                                     const char *source,
                                     const struct spv_position_t *position,
                                     const char *message);

typedef struct spv_reducer_options_t *spv_reducer_options;

typedef struct spv_fuzzer_options_t *spv_fuzzer_options;

typedef struct spv_const_binary_t *spv_const_binary;

typedef const struct spv_context_t *spv_const_context;

typedef const struct spv_fuzzer_options_t *spv_const_fuzzer_options;

typedef const struct spv_optimizer_options_t *spv_const_optimizer_options;

typedef const struct spv_reducer_options_t *spv_const_reducer_options;

typedef const struct spv_validator_options_t *spv_const_validator_options;

typedef struct spv_context_t *spv_context;

typedef struct spv_optimizer_options_t *spv_optimizer_options;

// The first five words of a binary.
typedef struct spv_parsed_header_t {
  uint32_t magic;
  uint32_t version;
  uint32_t generator;
  uint32_t bound;
  uint32_t reserved;
} spv_parsed_header_t;

typedef struct spv_position_t *spv_position;

typedef struct spv_validator_options_t *spv_validator_options;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Makes a diagnostic with copies of its arguments. Returns null if one of them is null.
//
// # Safety
//
// `message` must end in a NUL.
spv_diagnostic spvDiagnosticCreate(const struct spv_position_t *position, const char *message);

// Frees a diagnostic.
//
// # Safety
//
// It must be null or come from this library.
void spvDiagnosticDestroy(spv_diagnostic diagnostic);

// Writes a diagnostic to standard error, with its line and column counted from 1.
//
// # Safety
//
// Its `error` must end in a NUL.
enum spv_result_t spvDiagnosticPrint(const struct spv_diagnostic_t *diagnostic);

// The version of spvasm-opt, as a string that is never freed.
const char *spvSoftwareVersionString(void);

// The name and the version of spvasm-opt, as a string that is never freed.
const char *spvSoftwareVersionDetailsString(void);

// An environment in words, as a string that is never freed. It is empty for what is no environment.
const char *spvTargetEnvDescription(enum spv_target_env env);

// Whether `name` is that of an environment, such as `vulkan1.3`. Stores it, or else `SPV_ENV_UNIVERSAL_1_0`.
//
// # Safety
//
// `name` must end in a NUL.
bool spvParseTargetEnv(const char *name, enum spv_target_env *env);

// Whether some environment has both versions. Stores the least that does. `vulkan_version` is packed as by
// `VK_MAKE_API_VERSION`, and its patch number does not count; `spirv_version` is the second word of a binary.
bool spvParseVulkanEnv(uint32_t vulkan_version, uint32_t spirv_version, enum spv_target_env *env);

// Makes a context, or returns null if `env` is no environment.
struct spv_context_t *spvContextCreate(enum spv_target_env env);

// Frees a context. What was made with it lives on.
void spvContextDestroy(struct spv_context_t *context);

// Whether a parsed operand can have this type.
bool spvOperandIsConcrete(enum spv_operand_type_t operand_type);

// Whether a parsed operand of this type is a set of bits.
bool spvOperandIsConcreteMask(enum spv_operand_type_t operand_type);

// Makes options that relax nothing.
struct spv_validator_options_t *spvValidatorOptionsCreate(void);

// Frees the options.
void spvValidatorOptionsDestroy(struct spv_validator_options_t *options);

// Replaces one of the specification's universal limits.
void spvValidatorOptionsSetUniversalLimit(struct spv_validator_options_t *options,
                                          enum spv_validator_limit limit,
                                          uint32_t value);

// As `--before-hlsl-legalization` of `spvasm-opt check`. It sets the option for logical pointers too.
void spvValidatorOptionsSetBeforeHlslLegalization(struct spv_validator_options_t *options, bool on);

// As `--relax-struct-store` of `spvasm-opt check`.
void spvValidatorOptionsSetRelaxStoreStruct(struct spv_validator_options_t *options, bool on);

// As `--relax-logical-pointer` of `spvasm-opt check`.
void spvValidatorOptionsSetRelaxLogicalPointer(struct spv_validator_options_t *options, bool on);

// As `--relax-block-layout` of `spvasm-opt check`.
void spvValidatorOptionsSetRelaxBlockLayout(struct spv_validator_options_t *options, bool on);

// As `--uniform-buffer-standard-layout` of `spvasm-opt check`.
void spvValidatorOptionsSetUniformBufferStandardLayout(struct spv_validator_options_t *options, bool on);

// As `--scalar-block-layout` of `spvasm-opt check`.
void spvValidatorOptionsSetScalarBlockLayout(struct spv_validator_options_t *options, bool on);

// As `--workgroup-scalar-block-layout` of `spvasm-opt check`.
void spvValidatorOptionsSetWorkgroupScalarBlockLayout(struct spv_validator_options_t *options, bool on);

// As `--skip-block-layout` of `spvasm-opt check`.
void spvValidatorOptionsSetSkipBlockLayout(struct spv_validator_options_t *options, bool on);

// As `--allow-localsizeid` of `spvasm-opt check`.
void spvValidatorOptionsSetAllowLocalSizeId(struct spv_validator_options_t *options, bool on);

// As `--allow-offset-texture-operand` of `spvasm-opt check`.
void spvValidatorOptionsSetAllowOffsetTextureOperand(struct spv_validator_options_t *options, bool on);

// As `--allow-vulkan-32-bit-bitwise` of `spvasm-opt check`.
void spvValidatorOptionsSetAllowVulkan32BitBitwise(struct spv_validator_options_t *options, bool on);

// Whether messages call ids by names, as they do by default, or by their numbers.
void spvValidatorOptionsSetFriendlyNames(struct spv_validator_options_t *options, bool on);

// The room that the descriptor of a buffer or an acceleration structure takes in a heap. Two zeros stand for none.
void spvValidatorOptionsSetBufferDescriptorLayout(struct spv_validator_options_t *options,
                                                  uint32_t size,
                                                  uint32_t alignment);

// The room that the descriptor of an image takes in a heap. Two zeros stand for none.
void spvValidatorOptionsSetImageDescriptorLayout(struct spv_validator_options_t *options,
                                                 uint32_t size,
                                                 uint32_t alignment);

// The room that the descriptor of a sampler takes in a heap. Two zeros stand for none.
void spvValidatorOptionsSetSamplerDescriptorLayout(struct spv_validator_options_t *options,
                                                   uint32_t size,
                                                   uint32_t alignment);

// The room that the descriptor of a tensor takes in a heap. Two zeros stand for none.
void spvValidatorOptionsSetTensorDescriptorLayout(struct spv_validator_options_t *options,
                                                  uint32_t size,
                                                  uint32_t alignment);

// Assembles text into the newest version of the context's environment, and stores a binary for `spvBinaryDestroy`.
//
// # Safety
//
// `text` must have `length` bytes.
enum spv_result_t spvTextToBinaryWithOptions(const struct spv_context_t *context,
                                             const char *text,
                                             size_t length,
                                             uint32_t options,
                                             spv_binary *binary,
                                             spv_diagnostic *diagnostic);

// `spvTextToBinaryWithOptions` without options.
//
// # Safety
//
// `text` must have `length` bytes.
enum spv_result_t spvTextToBinary(const struct spv_context_t *context,
                                  const char *text,
                                  size_t length,
                                  spv_binary *binary,
                                  spv_diagnostic *diagnostic);

// Disassembles a binary as `spirv-dis` does, and stores a text for `spvTextDestroy`. To print it, `text` may be null.
//
// # Safety
//
// `binary` must have `word_count` words.
enum spv_result_t spvBinaryToText(const struct spv_context_t *context,
                                  const uint32_t *binary,
                                  size_t word_count,
                                  uint32_t options,
                                  spv_text *text,
                                  spv_diagnostic *diagnostic);

// Frees a binary.
//
// # Safety
//
// It must be null or come from this library.
void spvBinaryDestroy(spv_binary binary);

// Frees a text.
//
// # Safety
//
// It must be null or come from this library.
void spvTextDestroy(spv_text text);

// Calls back with the header, and then with each instruction up to the first that is broken. Either callback may be
// null. One that returns anything but `SPV_SUCCESS` ends the parse with that result, and with no diagnostic.
//
// # Safety
//
// `binary` must have `word_count` words, and the callbacks must return: no exception or `longjmp` may leave them.
enum spv_result_t spvBinaryParse(const struct spv_context_t *context,
                                 void *user_data,
                                 const uint32_t *binary,
                                 size_t word_count,
                                 spv_parsed_header_fn_t on_header,
                                 spv_parsed_instruction_fn_t on_instruction,
                                 spv_diagnostic *diagnostic);

// The name of an opcode without its `Op`, or `unknown`, as a string that is never freed.
const char *spvOpcodeString(uint32_t opcode);

// Checks a binary against the rules of SPIR-V and of the context's environment. The diagnostic has the first violation.
//
// # Safety
//
// `binary` must have as many words as it says.
enum spv_result_t spvValidateWithOptions(const struct spv_context_t *context,
                                         const struct spv_validator_options_t *options,
                                         const struct spv_const_binary_t *binary,
                                         spv_diagnostic *diagnostic);

// `spvValidateWithOptions` with the default options.
//
// # Safety
//
// `binary` must have as many words as it says.
enum spv_result_t spvValidate(const struct spv_context_t *context,
                              const struct spv_const_binary_t *binary,
                              spv_diagnostic *diagnostic);

// `spvValidate` for an array.
//
// # Safety
//
// `binary` must have `word_count` words.
enum spv_result_t spvValidateBinary(const struct spv_context_t *context,
                                    const uint32_t *binary,
                                    size_t word_count,
                                    spv_diagnostic *diagnostic);

// Makes options that validate, and preserve nothing that is unused.
struct spv_optimizer_options_t *spvOptimizerOptionsCreate(void);

// Frees the options.
void spvOptimizerOptionsDestroy(struct spv_optimizer_options_t *options);

// Whether the input and the result are validated.
void spvOptimizerOptionsSetRunValidator(struct spv_optimizer_options_t *options, bool on);

// Copies what they are validated under. Null stands for the defaults.
void spvOptimizerOptionsSetValidatorOptions(struct spv_optimizer_options_t *options,
                                            const struct spv_validator_options_t *validator);

// The largest id bound that the input and the result may have.
void spvOptimizerOptionsSetMaxIdBound(struct spv_optimizer_options_t *options, uint32_t bound);

// Whether unused variables that have a binding are kept.
void spvOptimizerOptionsSetPreserveBindings(struct spv_optimizer_options_t *options, bool on);

// Whether unused specialization constants are kept.
void spvOptimizerOptionsSetPreserveSpecConstants(struct spv_optimizer_options_t *options, bool on);

// Makes an optimizer without passes, or returns null if `env` is no environment.
struct spv_optimizer_t *spvOptimizerCreate(enum spv_target_env env);

// Frees an optimizer.
void spvOptimizerDestroy(struct spv_optimizer_t *optimizer);

// Sets who is told of errors and warnings. Without a consumer, nobody is.
void spvOptimizerSetMessageConsumer(struct spv_optimizer_t *optimizer, spv_message_consumer consumer);

// Adds the passes of `--legalize-hlsl`.
void spvOptimizerRegisterLegalizationPasses(struct spv_optimizer_t *optimizer);

// Adds the passes of `-O`.
void spvOptimizerRegisterPerformancePasses(struct spv_optimizer_t *optimizer);

// Adds the passes of `-Os`.
void spvOptimizerRegisterSizePasses(struct spv_optimizer_t *optimizer);

// Adds any flag of the optimizer, with its value after `=`. If the flag is refused, the consumer is told why, and the
// result is false.
//
// # Safety
//
// `flag` must end in a NUL.
bool spvOptimizerRegisterPassFromFlag(struct spv_optimizer_t *optimizer, const char *flag);

// Adds flags, up to the first that is refused.
//
// # Safety
//
// `flags` must have `count` strings that end in a NUL.
bool spvOptimizerRegisterPassesFromFlags(struct spv_optimizer_t *optimizer, const char **flags, size_t count);

// Adds flags and `--preserve-interface`, which holds for all passes of the optimizer.
//
// # Safety
//
// `flags` must have `count` strings that end in a NUL.
bool spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(struct spv_optimizer_t *optimizer,
                                                                    const char **flags,
                                                                    size_t count);

// Runs the passes, and stores a binary for `spvBinaryDestroy`. A module that is invalid or cannot be optimized gives
// `SPV_ERROR_INTERNAL`, and the consumer is told why.
//
// # Safety
//
// `binary` must have `word_count` words.
enum spv_result_t spvOptimizerRun(const struct spv_optimizer_t *optimizer,
                                  const uint32_t *binary,
                                  size_t word_count,
                                  spv_binary *optimized,
                                  const struct spv_optimizer_options_t *options);

struct spv_reducer_options_t *spvReducerOptionsCreate(void);

void spvReducerOptionsDestroy(struct spv_reducer_options_t *options);

void spvReducerOptionsSetStepLimit(spv_reducer_options _options, uint32_t _steps);

void spvReducerOptionsSetFailOnValidationError(spv_reducer_options _options, bool _on);

void spvReducerOptionsSetTargetFunction(spv_reducer_options _options, uint32_t _id);

struct spv_fuzzer_options_t *spvFuzzerOptionsCreate(void);

void spvFuzzerOptionsDestroy(struct spv_fuzzer_options_t *options);

void spvFuzzerOptionsEnableReplayValidation(spv_fuzzer_options _options);

void spvFuzzerOptionsSetRandomSeed(spv_fuzzer_options _options, uint32_t _seed);

void spvFuzzerOptionsSetReplayRange(spv_fuzzer_options _options, int32_t _range);

void spvFuzzerOptionsSetShrinkerStepLimit(spv_fuzzer_options _options, uint32_t _steps);

void spvFuzzerOptionsEnableFuzzerPassValidation(spv_fuzzer_options _options);

void spvFuzzerOptionsEnableAllPasses(spv_fuzzer_options _options);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SPVASM_H */
