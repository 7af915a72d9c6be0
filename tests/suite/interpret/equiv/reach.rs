//! Trials vouch only for what they reach.

use super::{DIFFERENT, SAME, Shader, UNDECIDED, edited, equiv};
use crate::support::Folder;

const CONSTANTS: &str = "%rare = OpConstant %uint 123456789
    %other = OpConstant %uint 77777
    %huge = OpConstant %float 54321.5
    %never = OpConstantFalse %bool";

/// Stores if `%holds`, which `test` computes from the words `%x` and `%y`.
fn guarded(test: &str) -> String {
    let body = format!(
        "%x = OpLoad %uint %w0
        %y = OpLoad %uint %w1
        {test}
        OpSelectionMerge %exit None
        OpBranchConditional %holds %then %exit
        %then = OpLabel
        OpStore %w2 %rare
        OpBranch %exit
        %exit = OpLabel"
    );
    Shader { globals: CONSTANTS, ..Shader::compute(&body) }.text()
}

/// No square is 3 more than a multiple of 4.
const IMPOSSIBLE: &str = "%square = OpIMul %uint %x %x
    %low = OpBitwiseAnd %uint %square %u3
    %holds = OpIEqual %bool %low %u3";

#[test]
fn inputs_are_steered_to_a_store() {
    for test in [
        "%sum = OpIAdd %uint %x %other\n%holds = OpIEqual %bool %sum %rare",
        "%rest = OpISub %uint %other %x\n%holds = OpIEqual %bool %rest %rare",
        "%number = OpConvertUToF %float %x\n%twice = OpFAdd %float %number %number\n%holds = OpFOrdGreaterThan %bool %twice %huge",
        "%a = OpIAdd %uint %x %other
        %b = OpIAdd %uint %y %rare
        %first = OpIEqual %bool %a %rare
        %second = OpIEqual %bool %b %other
        %holds = OpLogicalAnd %bool %first %second",
    ] {
        let text = guarded(test);
        assert_eq!(equiv(&text, &text).status, SAME, "{test}");
        assert_eq!(equiv(&text, &text.replace("%w2 %rare", "%w2 %other")).status, DIFFERENT, "{test}");
    }
}

#[test]
fn a_store_that_no_trial_reached_is_shown_in_either_module() {
    let (with, without) = (guarded(IMPOSSIBLE), Shader::compute("").text());
    let outcome = equiv(&with, &without);
    assert_eq!(outcome.status, UNDECIDED);
    insta::assert_snapshot!(outcome.stdout);
    let outcome = equiv(&without, &with);
    assert!(outcome.status == UNDECIDED && outcome.stdout.contains("B: this OpStore is not reached"), "{outcome:?}");
}

#[test]
fn a_loop_must_be_entered_but_need_not_end() {
    let endless = "OpBranch %head\n%head = OpLabel\nOpLoopMerge %after %head None\nOpBranch %head\n%after = OpLabel";
    let waiting = |test| guarded(test).replace("OpStore %w2 %rare", endless);
    let outcome = equiv(&Shader::compute("").text(), &waiting(IMPOSSIBLE));
    assert!(outcome.status == UNDECIDED && outcome.stdout.contains("B: this loop is not reached"), "{outcome:?}");
    let sometimes = waiting("%holds = OpIEqual %bool %x %rare");
    assert_eq!(equiv(&sometimes, &sometimes).status, SAME);
}

#[test]
fn a_store_behind_a_constant_is_dead() {
    let kept = "OpStore %variable %u1\n%v = OpLoad %uint %variable\n%holds = OpIEqual %bool %v %u2";
    for test in ["%holds = OpLogicalOr %bool %never %never", "%holds = OpULessThan %bool %u3 %u2", kept] {
        assert_eq!(equiv(&guarded(test), &Shader::compute("").text()).status, SAME, "{test}");
    }
    let changed = format!("{}\nOpStore %variable %u2", kept.replace("%v %u2", "%v %u3"));
    assert_eq!(equiv(&guarded(&changed), &Shader::compute("").text()).status, UNDECIDED);
}

#[test]
fn an_export_is_not_vouched_for() {
    let export = "OpFunctionEnd
        %set = OpFunction %void None %fn
        %start = OpLabel
        %first = OpAccessChain %word %buffer %u0 %u0
        OpStore %first %u1
        OpReturn
        OpFunctionEnd";
    let unused = Shader { capabilities: "Linkage", ..Shader::compute("") };
    edited(unused, "OpFunctionEnd", export, SAME);
    let head = &format!("{}\nOpDecorate %set LinkageAttributes \"set\" Export", unused.head);
    let library = Shader { head, ..unused }.text().replace("OpFunctionEnd", export);
    assert_eq!(equiv(&library, &library).status, UNDECIDED);
}

#[test]
fn verify_says_when_it_has_not_verified() {
    let folder = Folder::new();
    // No proof covers a module with an export.
    let exporting = guarded(IMPOSSIBLE)
        .replace("OpCapability Shader", "OpCapability Shader\nOpCapability Linkage")
        .replace("OpDecorate %words", "OpDecorate %shared LinkageAttributes \"shared\" Export\nOpDecorate %words")
        .replace("%rare =", "%private = OpTypePointer Private %uint\n%shared = OpVariable %private Private\n%rare =");
    folder.write("in.spvasm", exporting);
    let outcome = folder.run(["--verify", "in.spvasm", "-o", "out.spv"]);
    assert!(outcome.stderr.contains("not verified") && outcome.stderr.contains("OpStore %w2 %rare"), "{outcome:?}");
    assert!(outcome.status == UNDECIDED && folder.path("out.spv").exists());
    assert_eq!(folder.run(["--verify", "in.spvasm", "--out-dir", "all"]).status, UNDECIDED);
    assert_eq!(
        folder.run(["link", "--create-library", "-O", "--verify", "in.spvasm", "-o", "linked.spv"]).status,
        UNDECIDED
    );
    assert_eq!(folder.run(["--verify", "--deny-warnings", "in.spvasm", "-o", "denied.spv"]).status, 1);
    assert!(!folder.path("denied.spv").exists());
    folder.write("bad.spvasm", "OpNope");
    assert_eq!(folder.run(["--verify", "in.spvasm", "bad.spvasm", "--out-dir", "some"]).status, 1);
}

#[test]
fn a_store_of_poison_alone_compares_nothing() {
    let body = "%x = OpShiftLeftLogical %uint %u1 %rare\nOpStore %w0 %x";
    let said = edited(Shader { globals: CONSTANTS, ..Shader::compute(body) }, "%w0 %x", "%w0 %u2", UNDECIDED);
    assert!(said.contains("reached only with undefined or poison values"), "{said}");
}
