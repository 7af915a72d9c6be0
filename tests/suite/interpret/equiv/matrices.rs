//! Cooperative matrices, and the functions that are called for their elements.

use super::{DIFFERENT, SAME, compare};
use crate::support::Folder;

/// The buffer is an array of words, and the matrices have 2 rows and 2 columns. `scope` holds them.
fn module(scope: &str, functions: &str, body: &str) -> String {
    format!(
        r#"OpCapability Shader
        OpCapability VulkanMemoryModel
        OpCapability PhysicalStorageBufferAddresses
        OpCapability CooperativeMatrixKHR
        OpCapability CooperativeMatrixPerElementOperationsNV
        OpCapability CooperativeMatrixTensorAddressingNV
        OpCapability CooperativeMatrixBlockLoadsNV
        OpCapability TensorAddressingNV
        OpExtension "SPV_KHR_cooperative_matrix"
        OpExtension "SPV_NV_cooperative_matrix2"
        OpExtension "SPV_NV_tensor_addressing"
        OpMemoryModel PhysicalStorageBuffer64 Vulkan
        OpEntryPoint GLCompute %main "main" %buffer
        OpExecutionMode %main LocalSize 32 1 1
        OpDecorate %words ArrayStride 4
        OpDecorate %Block Block
        OpMemberDecorate %Block 0 Offset 0
        OpDecorate %buffer DescriptorSet 0
        OpDecorate %buffer Binding 0
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %u0 = OpConstant %uint 0
        %u1 = OpConstant %uint 1
        %u2 = OpConstant %uint 2
        %u4 = OpConstant %uint 4
        %u8 = OpConstant %uint 8
        %workgroup = OpConstant %uint 2
        %subgroup = OpConstant %uint 3
        %words = OpTypeRuntimeArray %uint
        %Block = OpTypeStruct %words
        %block = OpTypePointer StorageBuffer %Block
        %word = OpTypePointer StorageBuffer %uint
        %far_word = OpTypePointer PhysicalStorageBuffer %uint
        %buffer = OpVariable %block StorageBuffer
        %A = OpTypeCooperativeMatrixKHR %uint {scope} %u2 %u2 %u0
        %B = OpTypeCooperativeMatrixKHR %uint {scope} %u2 %u2 %u1
        %C = OpTypeCooperativeMatrixKHR %uint {scope} %u2 %u2 %u2
        %ones = OpConstantComposite %C %u1
        %Layout = OpTypeTensorLayoutNV %u2 %u0
        %pair = OpTypeArray %uint %u2
        %mapper = OpTypeFunction %uint %uint %uint %uint
        %decoder = OpTypeFunction %uint %far_word %pair %pair
        {functions}
        %main = OpFunction %void None %fn
        %entry = OpLabel
        %w0 = OpAccessChain %word %buffer %u0 %u0
        %w4 = OpAccessChain %word %buffer %u0 %u4
        %w8 = OpAccessChain %word %buffer %u0 %u8
        {body}
        OpCooperativeMatrixStoreKHR %w8 %result %u0 %u2
        OpReturn
        OpFunctionEnd"#
    )
}

#[track_caller]
fn assert_only_the_edit_differs(text: &str, from: &str, to: &str) {
    for (other, status) in [(text.to_owned(), SAME), (text.replace(from, to), DIFFERENT)] {
        let outcome = compare(&["--trials-only"], text, &other);
        assert_eq!(outcome.status, status, "{outcome:?}");
    }
}

#[test]
fn a_subgroup_multiplies_matrices() {
    let body = "%a = OpCooperativeMatrixLoadKHR %A %w0 %u0 %u2
        %b = OpCooperativeMatrixLoadKHR %B %w4 %u1 %u2
        %result = OpCooperativeMatrixMulAddKHR %C %a %b %ones";
    let text = module("%subgroup", "", body);
    for size in ["32", "2"] {
        let args = ["run", "in.spvasm", "--subgroup-size", size, "--buffer", "0:0=1,2,3,4,5,6,7,8,0*4"];
        // A lies by rows, and B by columns.
        assert_eq!(Folder::new().write("in.spvasm", &text).run(args).success(), "0:0 = 1 2 3 4 5 6 7 8 18 24 40 54\n");
    }
    assert_only_the_edit_differs(&text, "%w4 %u1", "%w4 %u0");
}

#[test]
fn the_function_that_maps_the_elements_is_compared() {
    let map = "%map = OpFunction %uint None %mapper
        %row = OpFunctionParameter %uint
        %column = OpFunctionParameter %uint
        %element = OpFunctionParameter %uint
        %start = OpLabel
        %mapped = OpIAdd %uint %element %row
        OpReturnValue %mapped
        OpFunctionEnd";
    let body = "%result = OpCooperativeMatrixPerElementOpNV %C %ones %map";
    assert_only_the_edit_differs(&module("%workgroup", map, body), "%element %row", "%element %column");
}

#[test]
fn the_function_that_decodes_a_tensor_is_compared() {
    let decode = "%decode = OpFunction %uint None %decoder
        %source = OpFunctionParameter %far_word
        %which = OpFunctionParameter %pair
        %within = OpFunctionParameter %pair
        %start = OpLabel
        %packed = OpLoad %uint %source Aligned 4
        %lane = OpCompositeExtract %uint %within 1
        %decoded = OpIAdd %uint %packed %lane
        OpReturnValue %decoded
        OpFunctionEnd";
    let body = "%empty = OpCreateTensorLayoutNV %Layout
        %blocked = OpTensorLayoutSetBlockSizeNV %Layout %empty %u1 %u2
        %layout = OpTensorLayoutSetDimensionNV %Layout %blocked %u2 %u2
        %result = OpCooperativeMatrixLoadTensorNV %C %w0 %ones %layout None DecodeFunc %decode";
    assert_only_the_edit_differs(&module("%workgroup", decode, body), "%within 1", "%within 0");
}
