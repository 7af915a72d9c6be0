use crate::golden::directives::Directives;

const TEXT: &str = "  %f = OpFunction %void
  %a = OpIAdd %uint %x %y
  %b = OpIAdd %uint %a %a
       OpReturn
  %g = OpFunction %uint
  %c = OpIMul %uint %x %x
       OpReturnValue %c
";

/// The index of the line that fails on `TEXT`.
fn failing(lines: &[&str]) -> Option<usize> {
    let case: String = lines.iter().map(|line| format!("; {line}\n")).collect();
    let failure = Directives::parse(case.as_bytes()).unwrap().checks.run(TEXT.as_bytes()).err()?;
    Some(case[..failure.place.unwrap().offset()].matches('\n').count())
}

#[test]
fn plain_checks_match_in_order_whatever_the_spacing() {
    assert_eq!(failing(&["CHECK: %a   =\tOpIAdd", "CHECK: OpIMul"]), None);
    assert_eq!(failing(&["CHECK: OpIMul", "CHECK: OpIAdd"]), Some(1));
    assert_eq!(failing(&["CHECK: Op.Add"]), Some(0));
}

#[test]
fn next_and_same_count_lines() {
    assert_eq!(failing(&["CHECK: %a =", "CHECK-SAME: %y", "CHECK-NEXT: %b"]), None);
    assert_eq!(failing(&["CHECK: %a =", "CHECK-NEXT: OpReturn"]), Some(1));
    assert_eq!(failing(&["CHECK: %a =", "CHECK-NEXT: OpIAdd"]), Some(1));
    assert_eq!(failing(&["CHECK: %a =", "CHECK-SAME: %b"]), Some(1));
}

#[test]
fn not_covers_the_gap_between_matches() {
    assert_eq!(failing(&["CHECK-NOT: OpIMul", "CHECK: %g", "CHECK-NOT: OpIAdd"]), None);
    assert_eq!(failing(&["CHECK: %f", "CHECK-NOT: OpISub", "CHECK-NOT: OpIAdd", "CHECK: %g"]), Some(2));
    assert_eq!(failing(&["CHECK: %g", "CHECK-NOT: OpIMul"]), Some(1));
}

#[test]
fn dags_match_in_any_order_without_overlap() {
    assert_eq!(failing(&["CHECK-DAG: OpIMul", "CHECK-DAG: OpIAdd", "CHECK-DAG: OpIAdd", "CHECK: OpReturn"]), None);
    assert_eq!(failing(&["CHECK-DAG: OpIMul", "CHECK-DAG: OpIMul"]), Some(1));
    assert_eq!(failing(&["CHECK-DAG: OpIMul", "CHECK-DAG: OpIAdd", "CHECK: %g"]), Some(2));
}

#[test]
fn a_not_orders_the_dags_around_it() {
    assert_eq!(failing(&["CHECK-DAG: OpIMul", "CHECK-NOT: OpISub", "CHECK-DAG: OpIAdd"]), Some(2));
    assert_eq!(failing(&["CHECK-DAG: %a =", "CHECK-NOT: OpReturn", "CHECK-DAG: OpIMul"]), Some(1));
}

#[test]
fn labels_confine_the_checks_between_them() {
    assert_eq!(failing(&["CHECK-LABEL: %f =", "CHECK-NOT: OpIMul", "CHECK-LABEL: %g =", "CHECK-NEXT: OpIMul"]), None);
    assert_eq!(failing(&["CHECK-LABEL: %f =", "CHECK: OpIMul", "CHECK-LABEL: %g ="]), Some(1));
}

#[test]
fn regexes_stay_on_their_line() {
    assert_eq!(failing(&["CHECK: Op{{IMul|ISub}} %{{[a-z]{4}}}", "CHECK: %c{{$}}"]), None);
    assert_eq!(failing(&["CHECK: %y{{.*}}%b"]), Some(0));
    assert_eq!(failing(&["CHECK: %y{{[^-z]*}}%b"]), Some(0));
}

#[test]
fn variables_carry_text_to_later_lines() {
    assert_eq!(failing(&["CHECK: [[sum:%[[:alpha:]]+]] = OpIAdd", "CHECK-NEXT: %uint [[sum]]"]), None);
    assert_eq!(failing(&[r"CHECK: [[sum:%\w+]] = OpIAdd", "CHECK: OpReturnValue [[sum]]"]), Some(1));
    assert_eq!(failing(&["CHECK-NOT: [[nothing]]"]), Some(0));
}

#[test]
fn a_variable_can_be_used_on_its_own_line() {
    assert_eq!(failing(&[r"CHECK: %uint [[twice:%\w+]] [[twice]]", "CHECK-NEXT: OpReturn"]), None);
    assert_eq!(failing(&[r"CHECK: [[id:%\w+]] = OpIMul %uint [[id]]"]), Some(0));
}
