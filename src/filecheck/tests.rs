use proptest::prelude::*;

use super::matcher::MANY_SEARCHES;
use super::{Checks, Line, run};

const TEXT: &str = "  %f = OpFunction %void
  %a = OpIAdd %uint %x %y
  %b = OpIAdd %uint %a %a
       OpReturn
  %g = OpFunction %uint
  %c = OpIMul %uint %x %x
       OpReturnValue %c
";

/// The index of the line that fails on `text`, which must not depend on whether the text is indexed.
fn failing_on(text: &str, lines: &[&str]) -> Option<usize> {
    let [plain, indexed] = [0, MANY_SEARCHES].map(|padding| {
        let padded = std::iter::repeat_n("CHECK-NOT: absent", padding).map(|line| (0, line));
        let parsed = padded.chain(lines.iter().copied().enumerate()).map(|(index, text)| {
            Line { text: text.as_bytes(), offset: index, number: index + 1 }.check(&["CHECK"]).unwrap().unwrap()
        });
        let checks = Checks::parse(&parsed.collect::<Vec<_>>()).unwrap();
        Some(run(&checks, text.as_bytes()).err()?.place.unwrap().offset())
    });
    assert_eq!(plain, indexed);
    plain
}

fn failing(lines: &[&str]) -> Option<usize> {
    failing_on(TEXT, lines)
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
    assert_eq!(failing(&["CHECK: %a[[empty:z*]]", "CHECK: [[empty]]"]), Some(1));
}

#[test]
fn a_variable_can_be_used_on_its_own_line() {
    assert_eq!(failing(&[r"CHECK: %uint [[twice:%\w+]] [[twice]]", "CHECK-NEXT: OpReturn"]), None);
    assert_eq!(failing(&[r"CHECK: [[id:%\w+]] = OpIMul %uint [[id]]"]), Some(0));
}

#[test]
fn a_search_begins_and_ends_as_a_line_does() {
    assert_eq!(failing(&["CHECK: OpIMul", "CHECK-NOT: {{^}} %uint"]), Some(1));
    assert_eq!(failing(&["CHECK-NOT: %c = {{$}}", "CHECK: OpIMul"]), Some(0));
    assert_eq!(failing(&["CHECK: OpIMul", "CHECK-NOT: {{^}}%uint"]), None);
}

#[test]
fn spacing_is_squeezed_everywhere() {
    assert_eq!(failing(&["CHECK-NOT: {{OpIMul \t %uint}}"]), Some(0));
    assert_eq!(failing(&["CHECK: [[op:OpIMul  %uint]]", "CHECK{LITERAL}: OpReturnValue   %c"]), None);
    assert_eq!(failing_on("a\r\nb", &["CHECK: a{{$}}"]), None);
}

#[test]
fn the_longest_match_wins() {
    assert_eq!(failing(&["CHECK: %c =", "CHECK: {{OpReturn|OpReturnValue}}", "CHECK-NOT: Value"]), None);
    assert_eq!(failing_on("abc\nab!", &["CHECK: [[x:a|ab]][[y:bc|c]]", "CHECK-NEXT: [[x]]!"]), None);
    assert_eq!(failing_on("abcd\na!", &["CHECK: [[x:a|ab]][[y:bcd|c]]", "CHECK-NEXT: [[x]]!"]), None);
}

#[test]
fn a_lazy_repetition_takes_the_least() {
    assert_eq!(failing(&["CHECK: %a = [[op:.*?]] %", "CHECK-SAME: uint", "CHECK-NEXT: [[op]] %uint %a"]), None);
}

#[test]
fn brackets_and_braces_can_be_matched() {
    for pattern in [r"a{{[[][[]}}b]] {{{{}}c}} \", r"a{{\[\[}}b{{[]]+ [{][{]}}c{{[}]}}} {{[\]}}", "{{[[:<:]]}}b"] {
        assert_eq!(failing_on(r"a[[b]] {{c}} \", &[&format!("CHECK: {pattern}")]), None, "{pattern}");
    }
    assert_eq!(failing_on("a[[b]] {{c}}", &["CHECK{LITERAL}: [[b]] {{c}}"]), None);
    assert_eq!(failing_on("a[7]", &["CHECK: a[[[#3+4]]]"]), None);
}

#[test]
fn only_a_class_that_names_the_line_break_crosses_it() {
    assert_eq!(failing(&["CHECK: %x %y{{[[:space:]]+}}%b = OpIAdd"]), None);
}

#[test]
fn a_back_reference_may_need_a_shorter_match() {
    assert_eq!(failing_on("ababab c", &["CHECK: {{^}}[[x:[ab]+]][[x]][[x]] c"]), None);
}

#[test]
fn count_repeats_a_check() {
    assert_eq!(failing(&["CHECK-COUNT-2: OpIAdd", "CHECK-NOT: OpIAdd", "CHECK-NEXT: OpReturn"]), None);
    assert_eq!(failing(&["CHECK-COUNT-3: OpIAdd"]), Some(0));
    assert_eq!(failing(&["CHECK-NOT: %b", "CHECK-COUNT-2: OpIAdd"]), None);
    assert_eq!(failing(&["CHECK-COUNT-4000000000: {{z*}}"]), None);
}

#[test]
fn empty_wants_nothing_on_the_next_line() {
    assert_eq!(failing_on("a\n\n\nb", &["CHECK: a", "CHECK-EMPTY:", "CHECK-EMPTY:", "CHECK-NEXT: b"]), None);
    assert_eq!(failing_on("a\n \n\nb", &["CHECK: a", "CHECK-EMPTY:"]), Some(1));
    assert_eq!(failing(&["CHECK: OpReturnValue", "CHECK-EMPTY:"]), None);
}

#[test]
fn numbers_are_kept_and_computed_with() {
    let text = "r7 0x00ff -3\nr8 0x0100 -6 2";
    let defining = "CHECK: r[[#r:]] [[#%#.4x,mask:]] [[#%d, $n : ]]";
    assert_eq!(failing_on(text, &[defining, "CHECK: r[[#r + 1]] [[#mask+0x1]] [[#mul($n, 2)]] [[@LINE]]"]), None);
    assert_eq!(failing_on(text, &[defining, "CHECK: r[[#next: == max(r, 9) - (3 - 2)]]", "CHECK: [[#next-2]]"]), None);
    assert_eq!(failing_on(text, &[defining, "CHECK: r[[#]] 0x0[[#%X,mask+1]]"]), None);
    for wrong in ["r[[#r]]", "[[#r-10]]", "[[#div(r,0)]]", "[[#other]]", "[[r]]"] {
        assert_eq!(failing_on(text, &[defining, &format!("CHECK: {wrong}")]), Some(1), "{wrong}");
    }
    assert_eq!(failing_on("1 2 3 5", &["CHECK: [[#n:]]", "CHECK-COUNT-2: [[#n:n+1]]", "CHECK: [[#n+2]]"]), None);
}

#[test]
fn a_dag_goes_on_behind_the_first_match_that_it_overlaps() {
    let run = "CHECK-DAG: {{a.*c|d}}";
    assert_eq!(failing_on("a d c\nd", &["CHECK-DAG: c", run, run]), Some(2));
    assert_eq!(failing_on("a d c\nd", &["CHECK-DAG: c", run, "CHECK-DAG: a", run]), None);
}

#[test]
fn many_dags_each_find_a_line_of_their_own() {
    let text: String = (0..500).map(|number| format!("%v{number} = OpLoad %uint\n")).collect();
    let named = (0..500).step_by(2).rev().map(|number| format!("CHECK-DAG: %v{number} = OpLoad"));
    let mut lines: Vec<_> = named.chain((0..250).map(|at| format!(r"CHECK-DAG: [[v{at}:%\w+]] = OpLoad"))).collect();
    let failing = |lines: &[String]| failing_on(&text, &lines.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(failing(&lines), None);
    lines.push("CHECK-DAG: OpLoad".into());
    assert_eq!(failing(&lines), Some(500));
}

#[test]
fn the_index_narrows_the_search_for_short_and_spanning_patterns() {
    let text: String = (0..1000).map(|number| format!("%v = OpConstant\n\n %uint {number}\n")).collect();
    let index = super::index::Index::new(text.as_bytes());
    for pattern in [r"[a-z] 77\n", r"OpConstant\s+%uint\s+777", r"(t 777|t 888)", r"%v.*(\n.*){2}(777)+"] {
        let regex = super::regex::Regex::parse(pattern).unwrap();
        let read: usize = index.windows(&regex.hir).unwrap().inside(0..text.len()).map(|window| window.len()).sum();
        assert!((1..text.len() / 20).contains(&read), "{pattern}: {read}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(200) })]

    /// `failing_on` compares the two.
    #[test]
    fn the_index_changes_no_answer(
        text in "[ab \n]{0,40}",
        lines in prop::collection::vec(r"CHECK(-DAG|-DAG|-NOT|): (a|b|ab| a|\{\{(\\s\+|\\n|\\s\*b|a\|bb|\.\*|\^|\$|\(a\\s\)\+)\}\}){0,3}[ab]", 1..5),
    ) {
        failing_on(&text, &lines.iter().map(String::as_str).collect::<Vec<_>>());
    }
}
