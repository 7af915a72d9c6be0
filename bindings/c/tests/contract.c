// What libspvasm promises beyond SPIRV-Tools: wrong arguments get a code, nothing leaks, and threads may share objects.
#include <pthread.h>
#include <spvasm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)

static void expect(bool holds, const char *condition, int line) {
    if (!holds) {
        fprintf(stderr, "contract.c:%d: expected %s\n", line, condition);
        exit(1);
    }
}

static const char SHADER[] =
    "OpCapability Shader\n"
    "OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint Vertex %main \"main\" %out\n"
    "OpDecorate %out Location 0\n"
    "%void = OpTypeVoid  %main_type = OpTypeFunction %void\n"
    "%uint = OpTypeInt 32 0  %six = OpConstant %uint 6  %seven = OpConstant %uint 7\n"
    "%pointer = OpTypePointer Output %uint  %out = OpVariable %pointer Output\n"
    "%main = OpFunction %void None %main_type\n"
    "%entry = OpLabel  %product = OpIMul %uint %six %seven  OpStore %out %product  OpReturn\n"
    "OpFunctionEnd\n";

static spv_context context;
static spv_optimizer_t *optimizer;
static spv_optimizer_options options;
static spv_binary shader;

static spv_binary assemble(const char *text) {
    spv_binary binary;
    EXPECT(spvTextToBinary(context, text, strlen(text), &binary, NULL) == SPV_SUCCESS);
    return binary;
}

// Frees the diagnostic.
static bool says(spv_diagnostic diagnostic, const char *part) {
    bool found = diagnostic && strstr(diagnostic->error, part);
    spvDiagnosticDestroy(diagnostic);
    return found;
}

static void null_pointers(void) {
    const uint32_t *words = shader->code;
    size_t count = shader->wordCount;
    spv_const_binary_t view = {words, count};
    spv_binary binary = shader;
    spv_text text;
    spv_diagnostic why;

    EXPECT(spvTextToBinary(NULL, "OpNop", 5, &binary, &why) == SPV_ERROR_INVALID_POINTER && says(why, "`context`"));
    EXPECT(binary == NULL);
    EXPECT(spvTextToBinary(context, NULL, 5, &binary, NULL) == SPV_ERROR_INVALID_TEXT);
    EXPECT(spvTextToBinary(context, "OpNop", 5, NULL, NULL) == SPV_ERROR_INVALID_POINTER);
    EXPECT(spvBinaryToText(NULL, words, count, 0, &text, NULL) == SPV_ERROR_INVALID_POINTER && !text);
    EXPECT(spvBinaryToText(context, NULL, count, 0, &text, NULL) == SPV_ERROR_INVALID_BINARY);
    EXPECT(spvBinaryToText(context, words, count, 0, NULL, NULL) == SPV_ERROR_INVALID_POINTER);
    EXPECT(spvValidate(NULL, &view, NULL) == SPV_ERROR_INVALID_POINTER);
    EXPECT(spvValidate(context, NULL, NULL) == SPV_ERROR_INVALID_POINTER);
    EXPECT(spvValidateWithOptions(context, NULL, &view, NULL) == SPV_ERROR_INVALID_POINTER);
    EXPECT(spvValidateBinary(context, NULL, count, NULL) == SPV_ERROR_INVALID_BINARY);
    EXPECT(spvBinaryParse(NULL, NULL, words, count, NULL, NULL, NULL) == SPV_ERROR_INVALID_POINTER);
    EXPECT(spvBinaryParse(context, NULL, NULL, count, NULL, NULL, NULL) == SPV_ERROR_INVALID_BINARY);
    EXPECT(spvOptimizerRun(NULL, words, count, &binary, options) == SPV_ERROR_INVALID_POINTER);
    EXPECT(spvOptimizerRun(optimizer, NULL, count, &binary, options) == SPV_ERROR_INVALID_BINARY);
    EXPECT(spvOptimizerRun(optimizer, words, count, NULL, options) == SPV_ERROR_INVALID_POINTER);
    EXPECT(spvOptimizerRun(optimizer, words, count, &binary, NULL) == SPV_ERROR_INVALID_POINTER);
    EXPECT(!spvOptimizerRegisterPassFromFlag(NULL, "-O") && !spvOptimizerRegisterPassFromFlag(optimizer, NULL));
    EXPECT(!spvOptimizerRegisterPassesFromFlags(optimizer, NULL, 1));
    EXPECT(spvOptimizerRegisterPassesFromFlags(optimizer, NULL, 0));
    EXPECT(!spvDiagnosticCreate(NULL, "") && spvDiagnosticPrint(NULL) == SPV_ERROR_INVALID_DIAGNOSTIC);
    EXPECT(!spvParseTargetEnv(NULL, NULL) && spvParseTargetEnv("spv1.3", NULL) && spvParseVulkanEnv(0, 0, NULL));

    spvValidatorOptionsSetScalarBlockLayout(NULL, true);
    spvOptimizerOptionsSetValidatorOptions(NULL, NULL);
    spvOptimizerRegisterPerformancePasses(NULL);
    spvContextDestroy(NULL);
    spvBinaryDestroy(NULL);
    spvTextDestroy(NULL);
    spvDiagnosticDestroy(NULL);
    spvOptimizerDestroy(NULL);
    spvOptimizerOptionsDestroy(NULL);
    spvValidatorOptionsDestroy(NULL);
}

// Gives `words` to each function that takes a binary, and returns the verdict of the validator.
static spv_result_t try_binary(const uint32_t *words, size_t count) {
    spv_binary binary;
    spv_text text;
    spv_diagnostic why;
    spv_result_t verdict = spvValidateBinary(context, words, count, &why);
    EXPECT(verdict != SPV_ERROR_INTERNAL && says(why, "") == (verdict != SPV_SUCCESS));
    EXPECT(spvBinaryParse(context, NULL, words, count, NULL, NULL, NULL) != SPV_ERROR_INTERNAL);
    EXPECT(spvBinaryToText(context, words, count, 0x7fc, &text, NULL) != SPV_ERROR_INTERNAL);
    EXPECT((spvOptimizerRun(optimizer, words, count, &binary, options) == SPV_SUCCESS) == (verdict == SPV_SUCCESS));
    spvTextDestroy(text);
    spvBinaryDestroy(binary);
    return verdict;
}

static void bad_lengths_and_words(void) {
    spv_binary binary;
    EXPECT(spvTextToBinary(context, SHADER, SIZE_MAX, &binary, NULL) == SPV_ERROR_INVALID_TEXT);
    EXPECT(try_binary(shader->code, SIZE_MAX) == SPV_ERROR_INVALID_BINARY);
    for (size_t count = 0; count < shader->wordCount; count++) {
        EXPECT(try_binary(shader->code, count) != SPV_SUCCESS);
    }
    for (size_t at = 0; at < shader->wordCount; at++) {
        for (int bit = 0; bit < 32; bit += 8) {
            shader->code[at] ^= 1u << bit;
            try_binary(shader->code, shader->wordCount);
            shader->code[at] ^= 1u << bit;
        }
    }

    char *bytes = malloc(1 + 4 * shader->wordCount);
    EXPECT(bytes);
    memcpy(bytes + 1, shader->code, 4 * shader->wordCount);
    EXPECT(try_binary((const void *)(bytes + 1), shader->wordCount) == SPV_SUCCESS);
    free(bytes);
}

static void bad_values(void) {
    spv_binary binary;
    spv_text text;
    spv_diagnostic why;
    spv_const_binary_t view = {shader->code, shader->wordCount};
    EXPECT(!spvContextCreate((spv_target_env)-1) && !spvOptimizerCreate(SPV_ENV_WEBGPU_0));
    EXPECT(*spvTargetEnvDescription(SPV_ENV_MAX) == 0 && !strcmp(spvOpcodeString(0x10000), "unknown"));
    EXPECT(spvTextToBinaryWithOptions(context, "OpNop", 5, 4, &binary, NULL) == SPV_ERROR_INVALID_VALUE);
    EXPECT(spvBinaryToText(context, view.code, view.wordCount, 1 << 11, &text, NULL) == SPV_ERROR_INVALID_VALUE);

    spv_validator_options limit = spvValidatorOptionsCreate(), layout = spvValidatorOptionsCreate();
    spvValidatorOptionsSetUniversalLimit(limit, (spv_validator_limit)99, 1);
    spvValidatorOptionsSetImageDescriptorLayout(layout, 32, 0);
    EXPECT(spvValidateWithOptions(context, limit, &view, &why) == SPV_ERROR_INVALID_VALUE && says(why, "99"));
    EXPECT(spvValidateWithOptions(context, layout, &view, &why) == SPV_ERROR_INVALID_VALUE && says(why, "32"));
    spvValidatorOptionsDestroy(limit);
    spvValidatorOptionsDestroy(layout);
}

static void messages(void) {
    spv_binary binary = assemble("OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450");
    spv_diagnostic why;
    EXPECT(spvValidateBinary(context, binary->code, binary->wordCount, &why) == SPV_ERROR_INVALID_CAPABILITY);
    EXPECT(says(why, "[vulkan.capability]\n  OpCapability Linkage"));
    spvBinaryDestroy(binary);

    char source[sizeof SHADER];
    memcpy(source, SHADER, sizeof SHADER);
    memcpy(strstr(source, "OpIMul"), "OpFMul", 6);
    binary = assemble(source);
    spv_const_binary_t view = {binary->code, binary->wordCount};
    spv_validator_options validator = spvValidatorOptionsCreate();
    EXPECT(spvValidateWithOptions(context, validator, &view, &why) && says(why, "OpFMul %uint %uint_6 %uint_7"));
    spvValidatorOptionsSetFriendlyNames(validator, false);
    EXPECT(spvValidateWithOptions(context, validator, &view, &why) && says(why, "OpFMul %5 %6 %7"));
    spvValidatorOptionsDestroy(validator);

    // The caller may change the fields of what it frees.
    *binary = (spv_binary_t){NULL, 0};
    spvBinaryDestroy(binary);
}

static void *convert(void *unused) {
    for (int round = 0; round < 10; round++) {
        spv_binary binary = assemble(SHADER), optimized;
        spv_text text;
        EXPECT(spvValidateBinary(context, binary->code, binary->wordCount, NULL) == SPV_SUCCESS);
        EXPECT(spvOptimizerRun(optimizer, binary->code, binary->wordCount, &optimized, options) == SPV_SUCCESS);
        uint32_t format = SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
        EXPECT(spvBinaryToText(context, optimized->code, optimized->wordCount, format, &text, NULL) == SPV_SUCCESS);
        EXPECT(strlen(text->str) == text->length && strstr(text->str, "%uint_42 = OpConstant"));
        spvTextDestroy(text);
        spvBinaryDestroy(optimized);
        spvBinaryDestroy(binary);
    }
    return unused;
}

static void threads(void) {
    pthread_t all[4];
    for (int at = 0; at < 4; at++) {
        EXPECT(pthread_create(&all[at], NULL, convert, NULL) == 0);
    }
    for (int at = 0; at < 4; at++) {
        EXPECT(pthread_join(all[at], NULL) == 0);
    }
}

int main(void) {
    EXPECT(strstr(spvSoftwareVersionDetailsString(), spvSoftwareVersionString()));
    context = spvContextCreate(SPV_ENV_VULKAN_1_1);
    optimizer = spvOptimizerCreate(SPV_ENV_VULKAN_1_1);
    options = spvOptimizerOptionsCreate();
    spvOptimizerRegisterPerformancePasses(optimizer);
    shader = assemble(SHADER);

    null_pointers();
    bad_lengths_and_words();
    bad_values();
    messages();
    threads();

    spvReducerOptionsDestroy(spvReducerOptionsCreate());
    spvFuzzerOptionsDestroy(spvFuzzerOptionsCreate());
    spvBinaryDestroy(shader);
    spvOptimizerOptionsDestroy(options);
    spvOptimizerDestroy(optimizer);
    spvContextDestroy(context);
    return 0;
}
