// Prints what the library answers, but for the wording of messages. SPIRV-Tools must give the same transcript.
// Usage: transcript MODULE.spvasm...
#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define LIBRARY "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450 "
#define TYPES " %void = OpTypeVoid %fn = OpTypeFunction %void %uint = OpTypeInt 32 0 %float = OpTypeFloat 32 "
#define MAIN(code) " %main = OpFunction %void None %fn %entry = OpLabel " code " OpReturn OpFunctionEnd"
#define VERTEX(interface) \
    "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Vertex %main \"main\" " interface " "

// A uniform block whose second member is at an offset that only some layouts allow.
#define BLOCK(second, offset, decorations)                                                                      \
    VERTEX("") "OpDecorate %block Block OpMemberDecorate %block 0 Offset 0 OpMemberDecorate %block 1 Offset "   \
    offset " OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 0 " decorations TYPES                \
    "%two = OpConstant %uint 2 %second = " second " %block = OpTypeStruct %float %second "                      \
    "%pointer = OpTypePointer Uniform %block %buffer = OpVariable %pointer Uniform" MAIN("")

static spv_context context;

static void report(const char *call, spv_result_t result, spv_diagnostic *diagnostic) {
    printf("%s: %d", call, result);
    if (*diagnostic) {
        spv_position_t at = (*diagnostic)->position;
        printf(" at %zu:%zu:%zu, text %d", at.line, at.column, at.index, (*diagnostic)->isTextSource);
    }
    printf("\n");
    spvDiagnosticDestroy(*diagnostic);
    *diagnostic = NULL;
}

static spv_binary assemble(spv_context with, const char *text, uint32_t options) {
    spv_binary binary;
    if (spvTextToBinaryWithOptions(with, text, strlen(text), options, &binary, NULL)) {
        fprintf(stderr, "cannot assemble %s\n", text);
        exit(1);
    }
    return binary;
}

static void print_words(const uint32_t *words, size_t count) {
    for (size_t at = 0; at < count; at++) {
        printf(" %x", words[at]);
    }
    printf("\n");
}

static spv_result_t on_header(void *unused, spv_endianness_t endian, uint32_t magic, uint32_t version,
                              uint32_t generator, uint32_t bound, uint32_t schema) {
    (void)unused;
    printf("header %d %x %x %x %u %u\n", endian, magic, version, generator, bound, schema);
    return SPV_SUCCESS;
}

// Stops after `*budget` instructions, if there is a budget.
static spv_result_t on_instruction(void *budget, const spv_parsed_instruction_t *inst) {
    printf("%s set %d type %u result %u", spvOpcodeString(inst->opcode), inst->ext_inst_type, inst->type_id,
           inst->result_id);
    for (const spv_parsed_operand_t *it = inst->operands; it < inst->operands + inst->num_operands; it++) {
        printf(" (%d+%d %d %d %u %d)", it->offset, it->num_words, it->type, it->number_kind, it->number_bit_width,
               it->fp_encoding);
    }
    print_words(inst->words, inst->num_words);
    return budget && --*(int *)budget == 0 ? SPV_REQUESTED_TERMINATION : SPV_SUCCESS;
}

static void tables(void) {
    for (spv_target_env env = SPV_ENV_UNIVERSAL_1_0; env < SPV_ENV_MAX; env++) {
        spv_context made = spvContextCreate(env);
        if (made) {
            spv_binary binary = assemble(made, "OpNop", 0);
            printf("%d: %s, %x\n", env, spvTargetEnvDescription(env), binary->code[1]);
            spvBinaryDestroy(binary);
        }
        spvContextDestroy(made);
    }
    const char *names[] = {"spv1.4", "vulkan1.1spv1.4", "opencl2.0embedded", "opengl4.5", "opengl4.4", ""};
    for (size_t at = 0; at < COUNT(names); at++) {
        spv_target_env env;
        bool is_known = spvParseTargetEnv(names[at], &env);
        printf("%s: %d %d\n", names[at], is_known, env);
    }
    for (uint32_t vulkan = 0; vulkan < 6; vulkan++) {
        for (uint32_t spirv = 0; spirv < 8; spirv++) {
            spv_target_env env = SPV_ENV_MAX;
            bool exists = spvParseVulkanEnv(1 << 22 | vulkan << 12, 1 << 16 | spirv << 8, &env);
            printf("Vulkan 1.%u, SPIR-V 1.%u: %d %d\n", vulkan, spirv, exists, env);
        }
    }
    for (spv_operand_type_t type = SPV_OPERAND_TYPE_NONE; type <= SPV_OPERAND_TYPE_NUM_OPERAND_TYPES; type++) {
        printf("operand type %d: %d %d\n", type, spvOperandIsConcrete(type), spvOperandIsConcreteMask(type));
    }
    // Which name of a vendor's opcode is the first changes from one grammar to the next.
    for (uint32_t opcode = 0; opcode < 5000; opcode++) {
        printf("%u: %s\n", opcode, spvOpcodeString(opcode));
    }
    printf("sizes %zu %zu %zu %zu\n", sizeof(spv_parsed_operand_t), sizeof(spv_parsed_instruction_t),
           sizeof(spv_parsed_header_t), sizeof(spv_diagnostic_t));
}

static void wrong_text(void) {
    const char *texts[] = {
        "OpCapability Shader\n  OpCapability Shady",
        "OpName %a \"\xc3\xa9\" OpCapability 1.5",
        "%uint = OpTypeInt 32 0\r\n%a = OpConstant %uint -1",
        "; no instruction",
    };
    for (size_t at = 0; at < COUNT(texts); at++) {
        spv_binary binary = NULL;
        spv_diagnostic why = NULL;
        report("assemble", spvTextToBinary(context, texts[at], strlen(texts[at]), &binary, &why), &why);
        spvBinaryDestroy(binary);
    }
    spv_position_t position = {1, 2, 3};
    spv_diagnostic made = spvDiagnosticCreate(&position, "a message");
    fflush(stdout);
    spvDiagnosticPrint(made);
    made->isTextSource = true;
    spvDiagnosticPrint(made);
    spvDiagnosticDestroy(made);
}

static void take_binary(const uint32_t *words, size_t count) {
    spv_diagnostic why = NULL;
    spv_text text = NULL;
    report("parse", spvBinaryParse(context, NULL, words, count, on_header, on_instruction, &why), &why);
    report("disassemble", spvBinaryToText(context, words, count, 0, &text, &why), &why);
    report("validate", spvValidateBinary(context, words, count, &why), &why);
    spvTextDestroy(text);
}

static void wrong_binaries(void) {
    spv_binary binary = assemble(context, LIBRARY "%uint = OpTypeInt 32 0 %one = OpConstant %uint 1", 0);
    const struct { size_t at; uint32_t word; } damages[] = {
        {0, 1}, {7, 17}, {7, 2 << 16 | 9999}, {8, 999999}, {14, 17}, {16, 5 << 16 | 43},
    };
    for (size_t at = 0; at < COUNT(damages); at++) {
        uint32_t was = binary->code[damages[at].at];
        binary->code[damages[at].at] = damages[at].word;
        take_binary(binary->code, binary->wordCount);
        binary->code[damages[at].at] = was;
    }
    take_binary(binary->code, 3);
    take_binary(binary->code, binary->wordCount - 1);

    int budget = 2;
    spv_diagnostic why = NULL;
    report("stop", spvBinaryParse(context, &budget, binary->code, binary->wordCount, NULL, on_instruction, &why), &why);
    spv_context old = spvContextCreate(SPV_ENV_UNIVERSAL_1_2);
    report("too new", spvValidateBinary(old, binary->code, binary->wordCount, &why), &why);
    spvContextDestroy(old);

    for (size_t at = 0; at < binary->wordCount; at++) {
        binary->code[at] = __builtin_bswap32(binary->code[at]);
    }
    take_binary(binary->code, binary->wordCount);
    spvBinaryDestroy(binary);
}

static void allow_one_member(spv_validator_options options, bool on) {
    spvValidatorOptionsSetUniversalLimit(options, spv_validator_limit_max_struct_members, on ? 1 : 2);
}

// Each module under each option.
static void validator_options(void) {
    void (*const setters[])(spv_validator_options, bool) = {
        spvValidatorOptionsSetFriendlyNames,
        spvValidatorOptionsSetRelaxBlockLayout,
        spvValidatorOptionsSetUniformBufferStandardLayout,
        spvValidatorOptionsSetScalarBlockLayout,
        spvValidatorOptionsSetWorkgroupScalarBlockLayout,
        spvValidatorOptionsSetSkipBlockLayout,
        spvValidatorOptionsSetRelaxStoreStruct,
        spvValidatorOptionsSetRelaxLogicalPointer,
        spvValidatorOptionsSetBeforeHlslLegalization,
        spvValidatorOptionsSetAllowLocalSizeId,
        spvValidatorOptionsSetAllowOffsetTextureOperand,
        spvValidatorOptionsSetAllowVulkan32BitBitwise,
        allow_one_member,
    };
    const char *modules[] = {
        BLOCK("OpTypeVector %float 3", "16", ""),
        BLOCK("OpTypeVector %float 3", "4", ""),
        BLOCK("OpTypeVector %float 4", "4", ""),
        BLOCK("OpTypeArray %float %two", "16", "OpDecorate %second ArrayStride 4"),
        VERTEX("") TYPES "%inner = OpTypePointer Function %uint %outer = OpTypePointer Function %inner"
            MAIN("%held = OpVariable %outer Function"),
        VERTEX("") TYPES "%a = OpTypeStruct %uint %b = OpTypeStruct %uint %to_a = OpTypePointer Function %a "
            "%null = OpConstantNull %b" MAIN("%local = OpVariable %to_a Function OpStore %local %null"),
        "OpCapability Int64 " VERTEX("") TYPES "%ulong = OpTypeInt 64 0 %zero = OpConstantNull %ulong"
            MAIN("%reversed = OpBitReverse %ulong %zero"),
    };
    spv_context vulkan = spvContextCreate(SPV_ENV_VULKAN_1_0);
    for (size_t module = 0; module < COUNT(modules); module++) {
        spv_binary binary = assemble(vulkan, modules[module], 0);
        spv_const_binary_t view = {binary->code, binary->wordCount};
        printf("module %zu is valid:", module);
        for (size_t setter = 0; setter < COUNT(setters); setter++) {
            spv_validator_options options = spvValidatorOptionsCreate();
            setters[setter](options, true);
            printf(" %d", spvValidateWithOptions(vulkan, options, &view, NULL) == SPV_SUCCESS);
            spvValidatorOptionsDestroy(options);
        }
        printf("\n");
        spvBinaryDestroy(binary);
    }
    spvContextDestroy(vulkan);
}

static void consume(spv_message_level_t level, const char *source, const spv_position_t *at, const char *message) {
    (void)source;
    printf("message of level %d at %zu, empty %d\n", level, at->index, !*message);
}

// The passes are not the same, so only the opcodes of a result count.
static spv_result_t on_opcode(void *unused, const spv_parsed_instruction_t *inst) {
    (void)unused;
    printf(" %s", spvOpcodeString(inst->opcode));
    return SPV_SUCCESS;
}

static void optimize(const char *text, const char *flag, bool keeps_interface, spv_optimizer_options options) {
    spv_binary binary = assemble(context, text, 0), optimized = NULL;
    spv_optimizer_t *optimizer = spvOptimizerCreate(SPV_ENV_UNIVERSAL_1_6);
    spvOptimizerSetMessageConsumer(optimizer, consume);
    bool is_taken = keeps_interface ? spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(optimizer, &flag, 1)
                                    : spvOptimizerRegisterPassFromFlag(optimizer, flag);
    spv_result_t result = spvOptimizerRun(optimizer, binary->code, binary->wordCount, &optimized, options);
    printf("%s: %d %d", flag, is_taken, result);
    if (result == SPV_SUCCESS) {
        spvBinaryParse(context, NULL, optimized->code, optimized->wordCount, NULL, on_opcode, NULL);
    }
    printf("\n");
    spvOptimizerDestroy(optimizer);
    spvBinaryDestroy(optimized);
    spvBinaryDestroy(binary);
}

static void optimizer(void) {
    const char *unused =
        VERTEX("%in %sampler") "OpName %main \"main\" OpDecorate %in Location 0 OpDecorate %spec SpecId 0 "
        "OpDecorate %sampler DescriptorSet 0 OpDecorate %sampler Binding 0" TYPES "%spec = OpSpecConstant %uint 1 "
        "%to_in = OpTypePointer Input %float %in = OpVariable %to_in Input %handle = OpTypeSampler "
        "%to_handle = OpTypePointer UniformConstant %handle %sampler = OpVariable %to_handle UniformConstant" MAIN("");
    const char *flags[] = {"-O", "-Os", "--strip-debug", "--no-such-pass", "strip-debug", "--scalar-replacement=x"};
    const char *sweep = "--eliminate-dead-code-aggressive";
    spv_optimizer_options options = spvOptimizerOptionsCreate();
    for (size_t at = 0; at < COUNT(flags); at++) {
        optimize(unused, flags[at], false, options);
    }
    optimize(unused, sweep, true, options);
    spvOptimizerOptionsSetPreserveBindings(options, true);
    optimize(unused, sweep, false, options);
    spvOptimizerOptionsSetPreserveSpecConstants(options, true);
    optimize(unused, sweep, false, options);

    const char *pair = LIBRARY TYPES "%pair = OpTypeStruct %uint %uint";
    spv_validator_options validator = spvValidatorOptionsCreate();
    allow_one_member(validator, true);
    spvOptimizerOptionsSetValidatorOptions(options, validator);
    spvValidatorOptionsDestroy(validator);
    optimize(pair, "--strip-debug", false, options);
    spvOptimizerOptionsSetRunValidator(options, false);
    optimize(pair, "--strip-debug", false, options);
    spvOptimizerOptionsDestroy(options);
}

static void convert(const char *path) {
    static char source[1 << 20];
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(1);
    }
    source[fread(source, 1, sizeof source - 1, file)] = 0;
    fclose(file);

    printf("%s\n", path);
    spv_binary binary = assemble(context, source, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS);
    print_words(binary->code, binary->wordCount);
    spvBinaryDestroy(binary);
    binary = assemble(context, source, SPV_TEXT_TO_BINARY_OPTION_NONE);
    spv_diagnostic why = NULL;
    report("parse", spvBinaryParse(context, NULL, binary->code, binary->wordCount, on_header, on_instruction, &why), &why);

    // Each option by itself, and then all but that for printing.
    for (uint32_t bit = 0; bit <= 11; bit++) {
        uint32_t options = bit < 11 ? 1u << bit : 0x7fc;
        spv_text text = NULL;
        report("disassemble", spvBinaryToText(context, binary->code, binary->wordCount, options, &text, &why), &why);
        if (text) {
            fwrite(text->str, 1, text->length, stdout);
        }
        spvTextDestroy(text);
    }
    spvBinaryDestroy(binary);
}

int main(int argc, char **argv) {
    context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    tables();
    wrong_text();
    wrong_binaries();
    validator_options();
    optimizer();
    for (int at = 1; at < argc; at++) {
        convert(argv[at]);
    }
    spvContextDestroy(context);
    return 0;
}
