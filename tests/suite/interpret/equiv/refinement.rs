//! Poison, precision and float modes: B may do less with them than A, and never more.

use super::{DIFFERENT, ONE_INVOCATION, SAME, Shader, compare, edited, equiv};

/// Requires that `strict` refines `loose` and not the reverse, and gives what is said of the reverse.
#[track_caller]
fn is_stricter(strict: &str, loose: &str) -> String {
    let (forward, reverse) = (equiv(loose, strict), equiv(strict, loose));
    assert_eq!((forward.status, reverse.status), (SAME, DIFFERENT), "{forward:?}\n{reverse:?}");
    reverse.stdout
}

/// With the words `%x` and `%y`, and after `body` a store of `%result`.
fn computing(capabilities: &str, head: &str, body: &str) -> String {
    let head = &format!("{ONE_INVOCATION}\n{head}");
    let globals = "%u16 = OpConstant %uint 16\n%u32 = OpConstant %uint 32\n%no = OpConstantFalse %bool";
    let body = &format!("%x = OpLoad %uint %w0\n%y = OpLoad %uint %w1\n{body}\nOpStore %w2 %result");
    Shader { capabilities, head, globals, body }
        .text()
        .replace("Version: 1.3", "Version: 1.4")
        .replace("\"main\"", "\"main\" %buffer")
}

/// Like [`computing`], with `%x` and `%y` as the floats `%a` and `%b`, and `%c` as the result.
fn computing_floats(capabilities: &str, head: &str, body: &str) -> String {
    let body = format!("%a = OpBitcast %float %x\n%b = OpBitcast %float %y\n{body}\n%result = OpBitcast %uint %c");
    computing(capabilities, head, &body)
}

#[test]
fn a_select_hides_poison_and_a_logical_operator_does_not() {
    let joined = |join: &str| {
        let body = format!(
            "%fits = OpULessThan %bool %y %u32
            %shifted = OpShiftRightLogical %uint %x %y
            %is_set = OpINotEqual %bool %shifted %u0
            %both = {join}
            %result = OpSelect %uint %both %u1 %u2"
        );
        computing("", "", &body)
    };
    let said = is_stricter(&joined("OpSelect %bool %fits %is_set %no"), &joined("OpLogicalAnd %bool %fits %is_set"));
    assert!(said.contains("B: it is poison"), "{said}");
}

#[test]
fn a_mask_hides_an_undefined_value_and_not_poison() {
    let masked = |value: &str| computing("", "", &format!("%v = {value}\n%result = OpBitwiseAnd %uint %v %u0"));
    is_stricter(&masked("OpUndef %uint"), &masked("OpShiftLeftLogical %uint %x %y"));
}

#[test]
fn poison_goes_through_memory() {
    let body = "%v = OpShiftLeftLogical %uint %x %u1\nOpStore %w3 %v\n%back = OpLoad %uint %w3\nOpStore %w3 %u0
        %result = OpBitwiseAnd %uint %back %u0";
    let text = computing("", "", body);
    is_stricter(&text, &text.replace("%x %u1", "%x %y"));
}

#[test]
fn a_promise_may_be_dropped_and_not_made() {
    let sum = |head| computing("", head, "%result = OpIAdd %uint %x %y");
    is_stricter(&sum(""), &sum("OpDecorate %result NoSignedWrap"));
    is_stricter(&sum(""), &sum("OpDecorate %result NoUnsignedWrap"));
    let product = |mask: &str| {
        let text = computing_floats(
            "FloatControls2",
            &format!("OpDecorate %c FPFastMathMode {mask}"),
            "%c = OpFMul %float %a %b",
        );
        text.replace("%glsl =", "OpExtension \"SPV_KHR_float_controls2\"\n%glsl =")
    };
    is_stricter(&product("None"), &product("NotInf"));
}

#[test]
fn a_division_may_not_run_where_it_did_not() {
    let plain = computing("", "", "%result = OpCopyObject %uint %x");
    let said = is_stricter(&plain, &plain.replace("%result =", "%unused = OpUDiv %uint %x %y\n%result ="));
    assert!(said.contains("whether the behaviour is defined") && said.contains("OpUDiv"), "{said}");
}

#[test]
fn a_lane_out_of_range_is_poison() {
    let body = "%v = OpCompositeConstruct %vec2 %a %b\n%i = OpBitwiseAnd %uint %y %u1\n%c = OpVectorExtractDynamic %float %v %i";
    let text = computing_floats("", "", body);
    assert!(equiv(&text, &text.replace("%y %u1", "%y %u3")).stdout.contains("B: it is poison"));
}

#[test]
fn a_relaxed_operation_gets_no_value_that_it_did_not_get() {
    let relaxed = "OpDecorate %result RelaxedPrecision";
    let in_two = computing(
        "",
        relaxed,
        "%upper = OpShiftRightLogical %uint %x %u16\n%result = OpShiftRightLogical %uint %upper %u1",
    );
    let in_one = computing("", relaxed, "%n = OpIAdd %uint %u16 %u1\n%result = OpShiftRightLogical %uint %x %n");
    assert!(is_stricter(&in_two, &in_one).contains("relaxed precision may cut it off"));
}

#[test]
fn relaxed_precision_may_go_and_not_come() {
    let body = "%c = OpFAdd %float %a %b";
    is_stricter(&computing_floats("", "", body), &computing_floats("", "OpDecorate %c RelaxedPrecision", body));
    let kept = "OpStore %variable %x\n%result = OpLoad %uint %variable";
    for decoration in ["OpDecorate %variable RelaxedPrecision", "OpMemberDecorate %Block 0 RelaxedPrecision"] {
        is_stricter(&computing("", "", kept), &computing("", decoration, kept));
    }
}

#[test]
fn a_relaxed_condition_may_choose_by_branch_or_by_select() {
    let test = "%v = OpCopyObject %uint %x\n%less = OpULessThan %bool %v %y\n";
    let branch = "OpSelectionMerge %join None
        OpBranchConditional %less %then %join
        %then = OpLabel
        OpBranch %join
        %join = OpLabel
        %result = OpPhi %uint %u1 %then %u2 %entry";
    let choosing = |head, choice: &str| computing("", head, &format!("{test}{choice}"));
    let relaxed = "OpDecorate %v RelaxedPrecision";
    let (branches, selects) = (choosing(relaxed, branch), choosing(relaxed, "%result = OpSelect %uint %less %u1 %u2"));
    assert_eq!((equiv(&branches, &selects).status, equiv(&selects, &branches).status), (SAME, SAME));
    assert!(is_stricter(&choosing("", branch), &branches).contains("the precision of a condition"));
}

#[test]
fn no_contraction_may_come_and_not_go() {
    let body = "%c = OpFMul %float %a %b";
    is_stricter(&computing_floats("", "OpDecorate %c NoContraction", body), &computing_floats("", "", body));
}

#[test]
fn float_modes_hold_at_their_own_width() {
    for mode in ["DenormFlushToZero", "RoundingModeRTZ"] {
        let sum = |head: &str| computing_floats(mode, head, "%c = OpFAdd %float %a %b");
        let at = |width: u32| sum(&format!("OpExecutionMode %main {mode} {width}"));
        assert_eq!((equiv(&at(32), &sum("")).status, equiv(&at(16), &sum("")).status), (DIFFERENT, SAME), "{mode}");
    }
}

#[test]
fn what_orders_accesses_makes_each_one_count() {
    let twice = "%x = OpLoad %uint %w0\n%y = OpLoad %uint %w0\nOpStore %w1 %y";
    for decoration in ["OpDecorate %buffer Volatile", "OpMemberDecorate %Block 0 Coherent"] {
        let head = &format!("{ONE_INVOCATION}\n{decoration}");
        edited(
            Shader { head, ..Shader::compute(twice) },
            "%y = OpLoad %uint %w0",
            "%y = OpCopyObject %uint %x",
            DIFFERENT,
        );
    }
}

#[test]
fn a_built_in_is_read_again_after_what_changes_it() {
    let helper = Shader {
        capabilities: "DemoteToHelperInvocation",
        head: "OpEntryPoint Fragment %main \"main\" %helper
            OpExecutionMode %main OriginUpperLeft
            OpDecorate %helper BuiltIn HelperInvocation",
        globals: "%flag = OpTypePointer Input %bool\n%helper = OpVariable %flag Input",
        body: "%before = OpLoad %bool %helper
            OpDemoteToHelperInvocation
            %after = OpLoad %bool %helper
            %number = OpSelect %uint %after %u1 %u0
            OpStore %w0 %number",
    };
    edited(helper, "%uint %after", "%uint %before", DIFFERENT);
}

#[test]
fn a_nan_that_is_stored_back_is_the_nan_that_was_there() {
    for (capabilities, width) in [("", 32), ("Float64", 64), ("Float16 StorageBuffer16BitAccess", 16)] {
        let head = &format!(
            "{ONE_INVOCATION}
            OpDecorate %Number Block
            OpMemberDecorate %Number 0 Offset 0
            OpDecorate %number DescriptorSet 0
            OpDecorate %number Binding 1"
        );
        let (ty, declaration) =
            if width == 32 { ("%float", String::new()) } else { ("%real", format!("%real = OpTypeFloat {width}")) };
        let globals = &format!(
            "{declaration}
            %Number = OpTypeStruct {ty}
            %to_Number = OpTypePointer StorageBuffer %Number
            %to_real = OpTypePointer StorageBuffer {ty}
            %zero = OpConstantNull {ty}
            %number = OpVariable %to_Number StorageBuffer"
        );
        let storing = |store: &str| {
            let body = &format!("%at = OpAccessChain %to_real %number %u0\n%x = OpLoad {ty} %at\n{store}");
            Shader { capabilities, head, globals, body }.text()
        };
        let given = ["--trials-only", "--buffer", "0:1=0xffffffff,0xffffffff"];
        assert_eq!(compare(&given, &storing("OpStore %at %x"), &storing("")).status, SAME, "{width}");
        assert_eq!(compare(&given, &storing("OpStore %at %zero"), &storing("")).status, DIFFERENT, "{width}");
    }
}
