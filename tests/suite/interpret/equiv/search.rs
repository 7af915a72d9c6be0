//! Differences that show only where several inputs suit each other.

use super::{DIFFERENT, SAME, Shader, compare, edited};

/// A workgroup sums `%rows` words for each invocation, through workgroup memory. It works only if it has as many
/// invocations as `%tile`, and the sum has a second term only if `%rows` has not its default.
const KERNEL: Shader = Shader {
    capabilities: "",
    head: "OpEntryPoint GLCompute %main \"main\" %index
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %index BuiltIn LocalInvocationIndex
        OpDecorate %size BuiltIn WorkgroupSize
        OpDecorate %width SpecId 0
        OpDecorate %rows SpecId 1",
    globals: "%index = OpVariable %input Input
        %width = OpSpecConstant %uint 1
        %rows = OpSpecConstant %uint 1
        %uvec3 = OpTypeVector %uint 3
        %size = OpSpecConstantComposite %uvec3 %width %u1 %u1
        %tile = OpConstant %uint 128
        %last = OpConstant %uint 127
        %Tile = OpTypeArray %uint %tile
        %to_tile = OpTypePointer Workgroup %Tile
        %to_shared = OpTypePointer Workgroup %uint
        %shared = OpVariable %to_tile Workgroup",
    body: "%id = OpLoad %uint %index
        OpBranch %head
        %head = OpLabel
        %row = OpPhi %uint %u0 %entry %next %trip
        %sum = OpPhi %uint %u0 %entry %more %trip
        %again = OpULessThan %bool %row %rows
        OpLoopMerge %done %trip None
        OpBranchConditional %again %trip %done
        %trip = OpLabel
        %place = OpIAdd %uint %row %tile
        %from = OpAccessChain %word %buffer %u0 %place
        %term = OpLoad %uint %from
        %more = OpIAdd %uint %sum %term
        %next = OpIAdd %uint %row %u1
        OpBranch %head
        %done = OpLabel
        %own = OpAccessChain %to_shared %shared %id
        OpStore %own %sum
        OpControlBarrier %u2 %u2 %u0
        %mirrored = OpISub %uint %last %id
        %other = OpAccessChain %to_shared %shared %mirrored
        %result = OpLoad %uint %other
        %to = OpAccessChain %word %buffer %u0 %id
        OpStore %to %result",
};

#[test]
fn the_search_finds_a_workgroup_that_works_and_a_second_trip() {
    edited(KERNEL, "%result", "%renamed", SAME);
    let said = edited(KERNEL, "%next = OpIAdd", "%next = OpISub", DIFFERENT);
    assert!(said.contains("SpecId 0 = ") && said.contains("SpecId 1 = "), "{said}");
}

#[test]
fn the_budget_is_the_users_to_set() {
    let (right, wrong) = (KERNEL.text(), KERNEL.text().replace("%next = OpIAdd", "%next = OpISub"));
    let outcome = compare(&["--trials-only", "--max-steps", "1"], &right, &wrong);
    assert!(outcome.stdout.contains("(trials: 1,"), "{outcome:?}");
}
