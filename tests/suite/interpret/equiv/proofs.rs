//! What is proved, and what must not be.

use super::{DIFFERENT, ONE_INVOCATION, SAME, Shader, TEXTURED, TROUBLE, UNDECIDED, compare};
use crate::support::Folder;

const GLOBALS: &str = "%u31 = OpConstant %uint 31
    %u32 = OpConstant %uint 32
    %false = OpConstantFalse %bool
    %to_shared = OpTypePointer Workgroup %uint
    %shared = OpVariable %to_shared Workgroup";

/// `code` has the words `%x` and `%y`, and the condition `%c`.
fn shader(decorations: &str, code: &str) -> String {
    let body = format!("%x = OpLoad %uint %w0\n%y = OpLoad %uint %w1\n%c = OpULessThan %bool %x %y\n{code}");
    let head = &format!("OpEntryPoint GLCompute %main \"main\"\nOpExecutionMode %main LocalSize 64 1 1\n{decorations}");
    Shader { capabilities: "GroupNonUniformArithmetic", head, globals: GLOBALS, body: &body }.text()
}

fn when(condition: &str, code: &str) -> String {
    format!(
        "OpSelectionMerge %joined None\nOpBranchConditional {condition} %then %joined
        %then = OpLabel\n{code}\nOpBranch %joined\n%joined = OpLabel\n"
    )
}

/// A loop whose `%i` counts from 0 by `step` while it is less than `%y`, and whose `%s` starts as `%x`.
fn repeated(step: &str, next_s: &str) -> String {
    format!(
        "OpBranch %head\n%head = OpLabel
        %i = OpPhi %uint %u0 %entry %next_i %trip
        %s = OpPhi %uint %x %entry %next_s %trip
        %again = OpULessThan %bool %i %y
        OpLoopMerge %done %trip None\nOpBranchConditional %again %trip %done
        %trip = OpLabel\n{next_s}\n%next_i = OpIAdd %uint %i {step}\nOpBranch %head\n%done = OpLabel\n"
    )
}

#[track_caller]
fn assert_proved(a: &str, b: &str) {
    let outcome = compare(&["--prove"], a, b);
    assert!(outcome.status == SAME && outcome.stdout.starts_with("proved:"), "{outcome:?}\n{a}\n{b}");
}

#[track_caller]
fn assert_unproved(a: &str, b: &str) {
    let outcome = compare(&["--prove"], a, b);
    assert!([DIFFERENT, UNDECIDED].contains(&outcome.status), "{outcome:?}\n{a}\n{b}");
}

#[track_caller]
fn both_ways(a: &str, b: &str) {
    assert_proved(&shader("", a), &shader("", b));
    assert_proved(&shader("", b), &shader("", a));
}

/// `b` refines `a`, but not the reverse.
#[track_caller]
fn one_way(a: &str, b: &str) {
    assert_proved(&shader("", a), &shader("", b));
    assert_unproved(&shader("", b), &shader("", a));
}

#[track_caller]
fn neither_way(a: &str, b: &str) {
    assert_unproved(&shader("", a), &shader("", b));
    assert_unproved(&shader("", b), &shader("", a));
}

#[test]
fn the_solver_finds_what_no_normal_form_does() {
    let sum = "%r = OpIAdd %uint %x %y\nOpStore %w2 %r";
    let by_bits =
        "%a = OpBitwiseOr %uint %x %y\n%b = OpBitwiseAnd %uint %x %y\n%r = OpIAdd %uint %a %b\nOpStore %w2 %r";
    both_ways(sum, by_bits);
    neither_way(sum, &by_bits.replace("BitwiseOr", "BitwiseXor"));
}

#[test]
fn a_branch_is_a_select_where_nothing_can_go_wrong() {
    let branch =
        |op| when("%c", &format!("%q = {op} %uint %x %y")) + "%r = OpPhi %uint %q %then %u1 %entry\nOpStore %w2 %r";
    let select = |op| format!("%q = {op} %uint %y %x\n%r = OpSelect %uint %c %q %u1\nOpStore %w2 %r");
    both_ways(&branch("OpIMul"), &select("OpIMul"));
    one_way(&select("OpUDiv"), &branch("OpUDiv").replace("OpUDiv %uint %x %y", "OpUDiv %uint %y %x"));
}

#[test]
fn poison_is_not_lost_in_a_normal_form() {
    one_way("%p = OpShiftLeftLogical %uint %x %y\n%r = OpIMul %uint %p %u0\nOpStore %w2 %r", "OpStore %w2 %u0");
    let masked = "%n = OpBitwiseAnd %uint %y %u31\n%p = OpShiftLeftLogical %uint %x %n\n%r = OpIMul %uint %p %u0";
    both_ways(&format!("{masked}\nOpStore %w2 %r"), "OpStore %w2 %u0");
    let guarded = |join: &str| {
        let bit =
            "%fits = OpULessThan %bool %y %u32\n%p = OpShiftRightLogical %uint %x %y\n%set = OpIEqual %bool %p %u1";
        format!("{bit}\n%both = {join}\n{}", when("%both", "OpStore %w2 %u1"))
    };
    one_way(&guarded("OpLogicalAnd %bool %fits %set"), &guarded("OpSelect %bool %fits %set %false"));
}

#[test]
fn two_undefined_values_are_not_one() {
    assert_unproved(&shader("", "OpStore %w2 %u0"), &shader("", "%r = OpISub %uint %undef %undef\nOpStore %w2 %r"));
    one_way("%r = OpSelect %uint %c %x %undef\nOpStore %w2 %r", "OpStore %w2 %x");
    one_way("OpStore %w2 %undef", "");
    assert_unproved(
        &shader("", "OpStore %w2 %undef\nOpStore %w2 %x"),
        &shader("", "OpStore %w2 %x\nOpStore %w2 %undef"),
    );
    let sums = "%a = OpGroupNonUniformIAdd %uint %u3 Reduce %x\n%b = OpGroupNonUniformIAdd %uint %u3 Reduce %y";
    assert_unproved(
        &shader("", "%a = OpGroupNonUniformIAdd %uint %u3 Reduce %undef\nOpStore %w2 %u0"),
        &shader("", &format!("{sums}\n%r = OpISub %uint %a %b\nOpStore %w2 %r")),
    );
}

#[test]
fn precision_may_only_grow() {
    let code = "%p = OpIMul %uint %x %y\n%q = OpIMul %uint %x %y\n%r = OpBitwiseOr %uint %p %q\nOpStore %w2 %r";
    let relaxed = |ids: &[&str]| {
        shader(&ids.iter().map(|id| format!("OpDecorate {id} RelaxedPrecision\n")).collect::<String>(), code)
    };
    assert_proved(&relaxed(&["%p"]), &relaxed(&[]));
    assert_proved(&relaxed(&["%p"]), &relaxed(&["%p"]));
    assert_unproved(&relaxed(&[]), &relaxed(&["%p"]));
    assert_unproved(&relaxed(&["%p"]), &relaxed(&["%p", "%q"]));
    assert_unproved(&relaxed(&["%p"]), &relaxed(&["%p", "%r"]));
}

#[test]
fn a_promise_may_be_dropped_and_a_restriction_added() {
    let floats = "%f = OpBitcast %float %x\n%p = OpFMul %float %f %f\n%r = OpBitcast %uint %p\nOpStore %w2 %r";
    let integers = "%p = OpIAdd %uint %x %y\nOpStore %w2 %p";
    for (code, freer, stricter) in [
        (floats, "", "OpDecorate %p NoContraction"),
        (integers, "OpDecorate %p NoUnsignedWrap", ""),
        (integers, "OpDecorate %p Uniform", ""),
    ] {
        assert_proved(&shader(freer, code), &shader(stricter, code));
        assert_unproved(&shader(stricter, code), &shader(freer, code));
    }
}

#[test]
fn a_load_is_reused_only_past_what_cannot_change_it() {
    let around = |middle: &str| {
        let start = format!("%before = OpLoad %uint %w3\n{middle}\n");
        [format!("{start}%after = OpLoad %uint %w3\nOpStore %w2 %after"), format!("{start}OpStore %w2 %before")]
    };
    for middle in ["OpStore %w1 %x", "OpStore %shared %x", "OpStore %variable %x"] {
        let [again, once] = around(middle);
        both_ways(&again, &once);
    }
    for middle in ["%any = OpAccessChain %word %buffer %u0 %y\nOpStore %any %x", "OpControlBarrier %u2 %u2 %u0"] {
        let [again, once] = around(middle);
        neither_way(&again, &once);
    }
}

#[test]
fn a_store_that_another_invocation_reads_stays() {
    let read = "OpControlBarrier %u2 %u2 %u0\n%v = OpLoad %uint %shared\nOpStore %w2 %v";
    neither_way(&format!("OpStore %shared %x\n{read}"), &format!("OpStore %shared %y\n{read}"));
    both_ways("OpStore %shared %x", "");
    both_ways("OpStore %w2 %x\nOpStore %w3 %x\nOpStore %w2 %y", "OpStore %w3 %x\nOpStore %w2 %y");
    neither_way("OpStore %w2 %x\nOpMemoryBarrier %u1 %u0\nOpStore %w2 %y", "OpMemoryBarrier %u1 %u0\nOpStore %w2 %y");
}

#[test]
fn a_subgroup_operation_keeps_its_invocations() {
    let (sum, store) = ("%sum = OpGroupNonUniformIAdd %uint %u3 Reduce %x\n", "OpStore %w2 %sum");
    neither_way(&(sum.to_owned() + &when("%c", store)), &when("%c", &format!("{sum}{store}")));
    // The invocations that do not store still give their own operands.
    let of = |operand| format!("%v = OpSelect %uint %c %x %y\n{}{}", sum.replace("%x", operand), when("%c", store));
    neither_way(&of("%v"), &of("%x"));
    let after_loop = format!("{}{sum}{store}", repeated("%u1", "%next_s = OpCopyObject %uint %s"));
    neither_way(&after_loop, &after_loop.replace(sum, "").replace("%again =", &format!("{sum}%again =")));
}

#[test]
fn loops_are_paired_by_induction() {
    let storing = |next_s| repeated("%u1", next_s) + "OpStore %w2 %s";
    both_ways(&storing("%next_s = OpIAdd %uint %s %s"), &storing("%next_s = OpIMul %uint %s %u2"));
    neither_way(&storing("%next_s = OpIAdd %uint %s %i"), &storing("%next_s = OpIAdd %uint %s %u0"));
    let sum = storing("%next_s = OpIAdd %uint %s %i");
    neither_way(&sum, &sum.replace("%again = OpULessThan", "%again = OpULessThanEqual"));
}

#[test]
fn a_counter_keeps_the_low_zeros_of_its_step() {
    let adding = |step, addend| {
        repeated(
            step,
            &format!("%low = OpBitwiseAnd %uint %i %u1\n%next_s = OpBitwiseXor %uint %i {addend}\nOpStore %w2 %next_s"),
        )
    };
    both_ways(&adding("%u2", "%low"), &adding("%u2", "%u0"));
    neither_way(&adding("%u3", "%low"), &adding("%u3", "%u0"));
}

#[test]
fn a_loop_goes_only_if_it_ends() {
    let idle = |step| repeated(step, "%next_s = OpIAdd %uint %s %i") + "OpStore %w2 %u1";
    both_ways(&idle("%u1"), "OpStore %w2 %u1");
    neither_way(&idle("%u2"), "OpStore %w2 %u1");
    let (division, endless) = ("%q = OpUDiv %uint %y %x\n", repeated("%u2", "%next_s = OpCopyObject %uint %s"));
    one_way(&format!("{division}{endless}"), &format!("{endless}{division}").replace("%q = OpUDiv %uint %y %x", ""));
    assert_unproved(&shader("", &format!("{endless}{division}")), &shader("", &format!("{division}{endless}")));
    assert_unproved(
        &shader("", &format!("{endless}OpStore %w2 %x")),
        &shader("", &format!("OpStore %w2 %x\n{endless}")),
    );
}

#[test]
fn a_difference_of_the_interface_is_named() {
    let text = TEXTURED.text();
    for (from, added) in [
        ("OpDecorate %uv Location 1", "OpDecorate %uv NoPerspective"),
        ("OpExecutionMode %main OriginUpperLeft", "OpExecutionMode %main EarlyFragmentTests"),
    ] {
        let outcome = compare(&[], &text, &text.replace(from, &format!("{from}\n{added}")));
        assert!(outcome.status == DIFFERENT && outcome.stdout.contains("interface"), "{outcome:?}");
    }
}

#[test]
fn the_solver_finds_the_one_input_that_shows_a_difference() {
    let constants = "%prime = OpConstant %uint 2654435761\n%key = OpConstant %uint 305419896\n%u31 =";
    let test = "%sum = OpIAdd %uint %x %y\n%hash = OpIMul %uint %sum %prime\n%rare = OpIEqual %bool %hash %key\n";
    let rare = shader("", &format!("{test}{}", when("%rare", "OpStore %w2 %key"))).replace("%u31 =", constants);
    for (a, b) in [(&shader("", ""), &rare), (&rare, &shader("", ""))] {
        assert_eq!(compare(&["--trials-only"], a, b).status, UNDECIDED);
        assert_eq!(compare(&[], a, b).status, DIFFERENT);
    }
}

#[test]
fn two_buffers_may_be_one() {
    let second = "OpDecorate %second DescriptorSet 0\nOpDecorate %second Binding 1";
    let stores = "%there = OpAccessChain %word %second %u0 %u0\nOpStore %there %y\n%again = OpLoad %uint %w0\nOpStore %w2 %again";
    let both = |more: &str| {
        let text = shader(&format!("{second}\n{more}"), stores)
            .replace("%u31 =", "%second = OpVariable %block StorageBuffer\n%u31 =");
        // A second invocation would overwrite what shows the difference.
        let text = text.replace("LocalSize 64", "LocalSize 1");
        compare(&["--groups", "1"], &text, &text.replace("%w2 %again", "%w2 %x")).stdout
    };
    assert!(both("").contains("buffer 0:1 is the same memory as buffer 0:0"));
    assert!(both("OpDecorate %second Restrict").starts_with("proved"));
}

#[test]
fn a_given_input_is_fixed_and_the_others_stay_free() {
    let head = &format!("{ONE_INVOCATION}\nOpDecorate %n SpecId 4");
    let body = "%x = OpLoad %uint %w0\n%y = OpLoad %uint %w1\n%xn = OpIMul %uint %x %n\n%r = OpIMul %uint %xn %y\nOpStore %w2 %r";
    let a = Shader { head, globals: "%n = OpSpecConstant %uint 2", ..Shader::compute(body) }.text();
    let b = a.replace("%w2 %r", "%w2 %y");
    let status = |options: &str| compare(&options.split(' ').collect::<Vec<_>>(), &a, &b).status;
    assert_eq!(status("--prove --spec 4=1 --buffer 0:0=1"), SAME);
    assert_eq!(status("--trials-only --spec 4=1 --buffer 0:0=1"), SAME);
    for options in ["--spec 4=1", "--buffer 0:0=1", "--spec 4=1 --buffer 0:0=2"] {
        assert_eq!(status(options), DIFFERENT, "{options}");
    }
    for options in ["--spec 5=1", "--spec 4=0.5", "--buffer 0:1=1", "--push 1", "--buffer 0:0=1 --buffer 0:0=2"] {
        assert_eq!(status(options), TROUBLE, "{options}");
    }
}

#[test]
fn the_optimizer_writes_only_what_it_has_proved() {
    let folder = Folder::new();
    let floats = "%f = OpBitcast %float %x\n%p = OpFMul %float %f %f0\n%r = OpBitcast %uint %p\nOpStore %w2 %r";
    folder.write("in.spvasm", shader("", floats));
    folder.run(["-O", "--prove", "in.spvasm", "-o", "exact.spv"]).success();
    let outcome = folder.run(["-O", "--prove", "--fast-math", "in.spvasm", "-o", "fast.spv"]);
    assert!(outcome.status == 1 && !folder.path("fast.spv").exists(), "{outcome:?}");
    assert!(outcome.stderr.contains("the pass `simplify`") && outcome.stderr.contains("OpStore %w2"), "{outcome:?}");

    folder.write("other.spvasm", shader("", "OpStore %w2 %x"));
    let outcome = folder.run(["--prove", "--fast-math", "in.spvasm", "other.spvasm", "--out-dir", "all"]);
    assert!(outcome.stderr.ends_with("1 proved, 0 tested, 0 undecided, 1 failed\n"), "{outcome:?}");
}

#[test]
fn verify_does_not_vouch_for_what_fast_math_has_changed() {
    let verify = |code: &str| {
        let floats = format!("%f = OpBitcast %float %x\n%p = {code}\n%r = OpBitcast %uint %p\nOpStore %w2 %r");
        let folder = Folder::new();
        folder.write("in.spvasm", shader("", &floats));
        let outcome = folder.run(["-O", "--verify", "--fast-math", "in.spvasm", "-o", "out.spv"]);
        assert!(folder.path("out.spv").exists(), "{outcome:?}");
        (outcome.status, outcome.stderr.contains("not verified: --fast-math"))
    };
    assert_eq!(verify("OpFMul %float %f %f"), (SAME, false));
    assert_eq!(verify("OpFMul %float %f %f0"), (UNDECIDED, true));
}

#[test]
fn an_access_through_a_parameter_is_as_ordered_as_its_argument() {
    let stores = "OpStore %target %u1\nOpStore %target %u2";
    let callee = format!(
        "OpFunctionEnd\n%set = OpFunction %void None %setter\n%target = OpFunctionParameter %to_shared
        %start = OpLabel\n{stores}\nOpReturn\nOpFunctionEnd"
    );
    let read = "OpControlBarrier %u2 %u2 %u0\n%v = OpLoad %uint %shared\nOpStore %variable %v\nOpStore %w2 %v";
    let calling = |decoration| {
        shader(decoration, &format!("%done = OpFunctionCall %void %set %shared\n{read}"))
            .replace("%shared =", "%setter = OpTypeFunction %void %to_shared\n%shared =")
            .replace("OpFunctionEnd", &callee)
    };
    let storing_once = |decoration| shader(decoration, &format!("OpStore %shared %u2\n{read}"));
    assert_proved(&calling("OpDecorate %buffer Coherent"), &storing_once("OpDecorate %buffer Coherent"));
    for decoration in ["OpDecorate %shared Volatile", "OpDecorate %target Volatile"] {
        let other = if decoration.contains("%shared") { decoration } else { "" };
        assert_unproved(&calling(decoration), &storing_once(other));
    }
}

#[test]
fn poison_is_matched_in_another_form() {
    let root = |sum: &str| {
        format!("{sum}\n%f = OpBitcast %float %s\n%q = OpExtInst %float %glsl Sqrt %f\n%r = OpBitcast %uint %q")
    };
    let (plain, by_bits) = (
        root("%s = OpIAdd %uint %x %y"),
        root("%a = OpBitwiseOr %uint %x %y\n%b = OpBitwiseAnd %uint %x %y\n%s = OpIAdd %uint %a %b"),
    );
    let only_poison = |root: &str| format!("{root}\n%zero = OpIMul %uint %r %u0\nOpStore %w2 %zero");
    both_ways(&only_poison(&plain), &only_poison(&by_bits));
    neither_way(&only_poison(&plain), &only_poison(&by_bits.replace("BitwiseOr", "BitwiseXor")));
}

#[test]
fn only_what_is_proved_is_blessed() {
    let (folder, expected) = (Folder::new(), "case.expected.spvasm");
    let bless =
        |code: &str, flag| folder.write("case.spvasm", shader("", code)).run(["test", flag, "case.spvasm"]).status;
    let doubled = "%r = OpIAdd %uint %x %x\nOpStore %w2 %r";
    assert!(bless(doubled, "--bless=proved") == 1 && !folder.path(expected).exists());
    assert_eq!(bless(doubled, "--bless"), 0);
    let first = folder.read(expected);
    assert!(bless("OpStore %w2 %x", "--bless=proved") == 1 && folder.read(expected) == first);
    assert!(bless("%r = OpIMul %uint %x %u2\nOpStore %w2 %r", "--bless=proved") == 0 && folder.read(expected) != first);
}
