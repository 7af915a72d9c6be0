//! The edits' refusals and warnings. What they do to a module is in the snapshots under `tests/passes`.

use crate::support::{Folder, Outcome, project_path};

/// Runs `flag` on a case of `tests/passes`, with each `from` in it replaced by its `to`.
fn run(flag: &str, case: &str, replacements: &[(&str, &str)]) -> Outcome {
    let text = std::fs::read_to_string(project_path(&format!("tests/passes/{case}.spvasm"))).unwrap();
    let text = replacements.iter().fold(text, |text, (from, to)| text.replace(from, to));
    Folder::new().write("in.spvasm", text).run([flag, "in.spvasm"])
}

#[track_caller]
fn assert_ends(outcome: &Outcome, status: i32, message: &str) {
    assert!(outcome.status == status && outcome.stderr.contains(message), "{outcome:?}");
}

#[test]
fn a_malformed_value_is_wrong_usage() {
    for (flag, message) in [
        ("--specialize=3", "not of the form ID=VALUE"),
        ("--set-spec-const-default-value=1:2 1:3", "the id 1 is given twice"),
        ("--switch-descriptorset=1", "two sets"),
        ("--reduce-load-size=most", "a share"),
        ("--modify-maximal-reconvergence=on", "`add` or `remove`"),
    ] {
        assert_ends(&run(flag, "specialize/some", &[]), 2, message);
    }
}

#[test]
fn a_value_must_fit_its_constant() {
    assert_ends(&run("--specialize=0=1.5", "specialize/some", &[]), 1, "not `1.5`");
    assert_ends(&run("--specialize=2=7", "specialize/some", &[]), 1, "takes true or false");
    assert_ends(&run("--specialize=0=0", "remove-duplicates/specialized-lengths", &[]), 1, "length of at least 1");
}

#[test]
fn specializing_an_unknown_id_warns() {
    assert_ends(&run("--specialize=9=1", "specialize/some", &[]), 0, "no specialization constant has the id 9");
}

#[test]
fn descriptors_need_constant_indexes() {
    let case = "descriptor-scalar-replacement/buffers";
    let outcome = run("--descriptor-scalar-replacement", case, &[("OpConstant %int 1", "OpSpecConstant %int 1")]);
    assert_ends(&outcome, 1, "the descriptors of %both cannot be split");
}

#[test]
fn a_binding_must_not_wrap() {
    let case = "descriptor-scalar-replacement/buffers";
    let outcome = run("--descriptor-scalar-replacement", case, &[("Binding 0", "Binding 4294967295")]);
    assert_ends(&outcome, 1, "too many bindings");
}

#[test]
fn ray_tracing_calls_cannot_reconverge() {
    let call = ("OpStore %at %float_1", "OpExecuteCallableKHR %int_1 %payload");
    let replacements = [call, ("OpTypeInt 32 1", "OpTypeInt 32 0"), ("IncomingRayPayloadKHR", "CallableDataKHR")];
    let outcome = run("--modify-maximal-reconvergence=add", "eliminate-dead-members/ray-payload", &replacements);
    assert_ends(&outcome, 1, "uses OpExecuteCallableKHR cannot reconverge");
}

#[test]
fn a_branch_with_one_target_cannot_reconverge() {
    let truth = ("%fn =", "%bool = OpTypeBool  %true = OpConstantTrue %bool  %fn =");
    let branch = ("OpReturn", "OpBranchConditional %true %next %next  %next = OpLabel  OpReturn");
    let replacements = [truth, branch, ("; RUN", "; Version: 1.5\n; RUN")];
    let outcome = run("--modify-maximal-reconvergence=add", "modify-maximal-reconvergence/add", &replacements);
    assert_ends(&outcome, 1, "uses a branch with the same target twice");
}

#[test]
fn paths_that_join_before_their_merge_block_cannot_reconverge() {
    let truth = ("%fn =", "%bool = OpTypeBool  %true = OpConstantTrue %bool  %fn =");
    let diamond = "OpSelectionMerge %merge None  OpBranchConditional %true %left %right
        %left = OpLabel  OpBranch %join  %right = OpLabel  OpBranch %join
        %join = OpLabel  OpBranch %merge  %merge = OpLabel  OpReturn";
    let replacements = [truth, ("OpReturn", diamond)];
    let outcome = run("--modify-maximal-reconvergence=add", "modify-maximal-reconvergence/add", &replacements);
    assert_ends(&outcome, 1, "uses a join outside a merge block");
}

/// `%Row` has `%n` words and room for five. `%Short` has one fewer, and the code reads its third.
const SIZED_ARRAYS: &str = r#"
    OpCapability Shader  OpCapability Linkage  OpMemoryModel Logical GLSL450
    OpDecorate %third LinkageAttributes "third" Export
    OpDecorate %n SpecId 0
    OpDecorate %Row ArrayStride 4
    OpMemberDecorate %Inner 0 Offset 0
    OpMemberDecorate %Block 0 Offset 0
    OpMemberDecorate %Block 1 Offset 20
    %uint = OpTypeInt 32 0
    %one = OpConstant %uint 1
    %n = OpSpecConstant %uint 4
    %fewer = OpSpecConstantOp %uint ISub %n %one
    %Row = OpTypeArray %uint %n
    %Short = OpTypeArray %uint %fewer
    %Inner = OpTypeStruct %Row
    %Block = OpTypeStruct %Inner %uint
    %fn = OpTypeFunction %uint %Short
    %third = OpFunction %uint None %fn
    %words = OpFunctionParameter %Short
    %entry = OpLabel
    %word = OpCompositeExtract %uint %words 2
    OpReturnValue %word
    OpFunctionEnd"#;

fn run_on_sized_arrays(flags: &str) -> Outcome {
    Folder::new().write("in.spvasm", SIZED_ARRAYS).run(flags.split(' ').chain(["in.spvasm"]))
}

#[test]
fn a_length_that_the_code_outruns_is_bad_input() {
    for flags in ["--specialize=0=3", "--set-spec-const-default-value=0:3 --freeze-spec-const -O"] {
        let outcome = run_on_sized_arrays(flags);
        assert_ends(&outcome, 1, "a specialized value does not fit: OpCompositeExtract");
        assert!(!outcome.stderr.contains("fault"), "{outcome:?}");
    }
}

#[test]
fn a_length_must_keep_to_its_layout() {
    run_on_sized_arrays("--specialize=0=5 --deny-warnings").success();
    assert_ends(&run_on_sized_arrays("--specialize=0=6"), 1, "the parts of %Block overlap");
    assert_ends(&run_on_sized_arrays("--specialize=0=6 --target-env=vulkan1.3"), 1, "the parts of %Block overlap");
}
