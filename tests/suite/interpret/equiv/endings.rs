//! Loops that may not end.

use super::{DIFFERENT, SAME, Shader, UNDECIDED, compare, edited, equiv};

/// Counts `%i` from 0 by `step` for as long as `test` holds. `%x` is a word of the buffer.
fn counting(step: &str, test: &str) -> String {
    let body = format!(
        "%x = OpLoad %uint %w0
        OpBranch %head
        %head = OpLabel
        %i = OpPhi %uint %u0 %entry %next %head
        %next = OpIAdd %uint %i {step}
        %again = {test}
        OpLoopMerge %exit %head None
        OpBranchConditional %again %head %exit
        %exit = OpLabel
        OpStore %w1 %u1"
    );
    Shader::compute(&body).text()
}

#[track_caller]
fn compared(a: &str, b: &str, status: i32) -> String {
    let outcome = equiv(a, b);
    assert_eq!(outcome.status, status, "{outcome:?}");
    outcome.stdout
}

#[test]
fn a_loop_that_waits_for_ever_can_neither_go_nor_come() {
    let (waits, goes_on) = (counting("%u0", "OpIEqual %bool %x %u3"), Shader::compute("OpStore %w1 %u1").text());
    assert!(compared(&waits, &goes_on, DIFFERENT).contains("A: this loop never ends"));
    assert!(compared(&goes_on, &waits, DIFFERENT).contains("B: this loop never ends"));
    compared(&waits, &waits, SAME);
}

#[test]
fn a_loop_that_is_only_long_settles_nothing() {
    let (counts, goes_on) = (counting("%u1", "OpULessThan %bool %i %x"), Shader::compute("OpStore %w1 %u1").text());
    assert!(compared(&counts, &goes_on, UNDECIDED).contains("A runs far longer"));
    assert!(compared(&goes_on, &counts, UNDECIDED).contains("B runs far longer"));
    compared(&counts, &counts, SAME);
    compared(&counting("%u1", "OpULessThan %bool %i %u3"), &goes_on, SAME);
}

#[test]
fn a_loop_that_changes_only_memory_is_not_taken_for_endless() {
    let body = "OpStore %w0 %u0
        OpBranch %head
        %head = OpLabel
        %old = OpAtomicIIncrement %uint %w0 %u1 %u0
        %again = OpULessThan %bool %old %many
        OpLoopMerge %exit %head None
        OpBranchConditional %again %head %exit
        %exit = OpLabel";
    edited(Shader { globals: "%many = OpConstant %uint 2000", ..Shader::compute(body) }, "%again", "%more", SAME);
}

#[test]
fn a_loop_that_is_cut_short_differs_by_what_it_has_done() {
    let thrice = |work: &str| counting("%u1", &format!("OpSLessThan %bool %i %u2\n{work}"));
    let backwards = |text: &str| text.replace("%next = OpIAdd", "%next = OpISub");
    let idle = thrice("");
    assert!(compared(&idle, &backwards(&idle), UNDECIDED).contains("B runs far longer"));
    let adding = thrice("%old = OpAtomicIAdd %uint %w2 %u1 %u0 %i");
    assert!(compared(&adding, &backwards(&adding), DIFFERENT).contains("OpAtomicIAdd"));
    let loading = thrice("%at = OpAccessChain %word %buffer %u0 %i\n%v = OpLoad %uint %at");
    assert!(compared(&loading, &backwards(&loading), DIFFERENT).contains("whether the behaviour is defined"));
}

#[test]
fn nothing_follows_a_loop_without_an_exit() {
    let body = "OpBranch %head
        %head = OpLabel
        OpLoopMerge %exit %head None
        OpBranch %head
        %exit = OpLabel
        OpStore %w1 %u1";
    let (spins, goes_on) = (Shader::compute(body).text(), Shader::compute("OpStore %w1 %u1").text());
    compare(&["--prove"], &spins, &spins.replace("OpStore %w1 %u1", "")).success();
    compared(&spins, &goes_on, DIFFERENT);
    compared(&goes_on, &spins, DIFFERENT);
}
