//! Loops that may not end.

use super::{DIFFERENT, SAME, Shader, UNDECIDED, edited, equiv};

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
