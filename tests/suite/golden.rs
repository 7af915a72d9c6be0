//! `spvasm-opt test`, on the real binary.

pub mod guide;
mod suites;

use crate::optimize::PRODUCT;
use crate::support::{BINARY, Folder};

/// Runs `test`, which must end with `status`, and gives all that it printed.
#[track_caller]
fn test(folder: &Folder, status: i32, args: &[&str]) -> String {
    let outcome = folder.run(["test"].iter().chain(args));
    assert_eq!(outcome.status, status, "{outcome:#?}");
    outcome.stdout + &outcome.stderr
}

fn with_case(lines: &str) -> Folder {
    let folder = Folder::new();
    folder.write("a.spvasm", format!("{PRODUCT}{lines}"));
    folder
}

#[test]
fn a_case_fails_until_it_is_blessed_and_again_when_it_changes() {
    let folder = with_case("; A comment.\n");
    assert!(test(&folder, 1, &["."]).contains("--bless"));
    assert!(test(&folder, 0, &["--bless", "."]).contains("1 blessed"));
    assert!(!String::from_utf8(folder.read("a.expected.spvasm")).unwrap().contains("A comment"));
    test(&folder, 0, &["a.spvasm", "a.expected.spvasm"]);
    folder.write("a.spvasm", PRODUCT.replace("%uint 7", "%uint 8"));
    let report = test(&folder, 1, &["."]);
    let is_shown = |sign, end| report.lines().any(|line| line.starts_with(sign) && line.ends_with(end));
    assert!(is_shown('-', " 42") && is_shown('+', " 48"), "{report}");
}

#[test]
fn bless_leaves_passing_files_alone() {
    let folder = with_case("; RUN: -O0\n");
    let renamed = PRODUCT.replace('%', "%other_");
    folder.write("a.expected.spvasm", &renamed).write("b.spvasm", format!("{PRODUCT}; CHECK: 42"));
    assert!(test(&folder, 0, &["--bless", "."]).contains("2 passed"));
    assert_eq!(folder.read("a.expected.spvasm"), renamed.as_bytes());
    assert!(!folder.path("b.expected.spvasm").exists());
}

#[test]
fn a_failed_check_is_shown_at_its_line_and_cannot_be_blessed() {
    let folder = with_case("; CHECK: [[k:%\\w+]] = OpTypeFunction\n; CHECK: OpReturnValue [[k]]\n");
    let report = test(&folder, 1, &["--bless", "."]);
    assert!(report.contains("a.spvasm:16:3") && report.contains("[[k]] is `%fn`"), "{report}");
    assert!(report.contains("the result:\n  1 "), "{report}");
    assert!(!folder.path("a.expected.spvasm").exists());
}

#[test]
fn checks_do_not_match_comments() {
    test(&with_case("; CHECK: itself\n"), 1, &["."]);
}

#[test]
fn both_checks_and_the_expected_file_must_hold() {
    test(with_case("; CHECK: 42\n").write("a.expected.spvasm", PRODUCT), 1, &["."]);
}

#[test]
fn a_mistaken_directive_fails_its_case() {
    assert!(test(&with_case("; RUN: --nothing\n"), 1, &["--bless", "."]).contains("a.spvasm:15:3"));
    assert!(test(&with_case("; CHECK-NXT: a\n"), 1, &["--bless", "."]).contains("unknown directive"));
}

#[test]
fn an_expected_file_needs_a_case_of_either_kind() {
    let folder = with_case("; CHECK: 42\n");
    folder.write("b.frag", "").write("b.frag.expected.spvasm", PRODUCT);
    test(&folder, 0, &["."]);
    assert!(test(folder.write("gone.expected.spvasm", PRODUCT), 1, &["--bless", "."]).contains("has no case"));
}

#[test]
fn finding_nothing_is_trouble() {
    assert!(test(&Folder::new(), 2, &["."]).contains("no tests found"));
    assert!(test(&with_case(""), 2, &["absent"]).contains("cannot read absent"));
    for path in ["shaders", "shaders/b.frag"] {
        let report = test(with_case("; CHECK: 42").write("shaders/b.frag", ""), 2, &["a.spvasm", path]);
        assert!(report.contains("shaders need --compiler"), "{report}");
    }
    test(&with_case(""), 2, &["--filter", "absent", "."]);
}

#[test]
fn the_filter_selects_and_junit_records() {
    let folder = with_case("; CHECK: 42\n");
    folder.write("b.spvasm", PRODUCT);
    assert!(test(&folder, 0, &["--filter", "a.spv", "."]).contains("1 filtered out"));
    test(&folder, 1, &["--junit", "report.xml", "."]);
    assert!(String::from_utf8(folder.read("report.xml")).unwrap().contains(r#"tests="2" failures="1""#));
}

#[test]
fn a_compiler_is_run_without_a_shell() {
    let folder = Folder::new();
    let command = format!("{} as {{in}} -o {{out}}", shlex::try_quote(BINARY).unwrap());
    let args = ["--compiler", &command, "--ext", "mine", "--bless", "."];
    folder.write("a b;$c.mine", PRODUCT).write("not a case.spvasm", "");
    assert!(test(&folder, 0, &args).contains("1 blessed"));
    assert!(String::from_utf8(folder.read("a b;$c.mine.expected.spvasm")).unwrap().contains("OpIMul"));
    assert!(test(folder.write("bad.frag", "OpNonsense"), 1, &args).contains("OpNonsense"));
}

#[test]
fn a_compiler_that_cannot_run_is_trouble() {
    let folder = Folder::new();
    folder.write("a.frag", "");
    assert!(test(&folder, 2, &["--compiler", "./absent {in} {out}", "."]).contains("cannot run ./absent"));
    assert!(test(&folder, 2, &["--compiler", "glslang {out}", "."]).contains("lacks {in}"));
}

#[test]
#[cfg(unix)]
fn a_compiler_that_hangs_or_writes_nothing_fails() {
    let folder = Folder::new();
    folder.write("a.frag", "");
    let hang = "sh -c 'echo said; echo warned >&2; exec sleep 60' {in} {out}";
    let report = test(&folder, 1, &["--timeout", "1", "--compiler", hang, "."]);
    assert!(report.contains("did not finish in 1 s\nstdout:\nsaid\nstderr:\nwarned"), "{report}");
    assert!(test(&folder, 1, &["--compiler", "true {in} {out}", "."]).contains("wrote nothing"));
}

/// Runs `test` on `a.mine`, with the optimizer for a compiler.
#[track_caller]
fn compile(folder: &Folder, status: i32, args: &[&str]) -> String {
    let command = format!("{} -O0 --skip-validation {{flags}} {{in}} -o {{out}}", shlex::try_quote(BINARY).unwrap());
    test(folder, status, &[&["--compiler", &command, "--ext", "mine", "."], args].concat())
}

fn with_shader(text: &str) -> Folder {
    let folder = Folder::new();
    folder.write("a.mine", text);
    folder
}

#[test]
fn the_check_lines_of_a_shader_are_obeyed() {
    let passing = with_shader(&format!("{PRODUCT}; CHECK: ; Version: 1.6\n; CHECK: OpIMul %uint %uint_6"));
    assert!(compile(&passing, 0, &["--bless"]).contains("1 passed"));
    let failing = with_shader(&format!("{PRODUCT}; CHECK-NOT: OpIMul"));
    assert!(compile(&failing, 1, &["--bless"]).contains("a.mine:15:3"));
    assert!(!passing.path("a.mine.expected.spvasm").exists() && !failing.path("a.mine.expected.spvasm").exists());
}

#[test]
fn the_run_line_of_a_shader_reaches_the_compiler_or_fails() {
    let folder = with_shader(&format!("{PRODUCT}; RUN: --simplify-instructions\n; CHECK-NOT: OpIMul"));
    compile(&folder, 0, &[]);
    assert!(test(&folder, 1, &["--compiler", "absent {in} {out}", "--ext", "mine", "."]).contains("no {flags}"));
}

#[test]
fn an_invalid_module_from_a_compiler_neither_passes_nor_is_blessed() {
    for invalid in [PRODUCT.replace("OpCapability Linkage", ""), format!("{PRODUCT}OpUnknown(9999, 1)")] {
        let folder = with_shader(&invalid);
        assert!(compile(&folder, 1, &["--bless"]).contains("not valid"));
        assert!(!folder.path("a.mine.expected.spvasm").exists());
        compile(&folder, 0, &["--bless", "--skip-validation"]);
        compile(&folder, 1, &[]);
    }
    compile(&with_shader(&format!("; Version: 1.0\n{PRODUCT}")), 1, &["--bless", "--target-env=vulkan1.0"]);
}

#[test]
fn an_invalid_result_of_passes_is_compared_but_not_blessed() {
    let invalid = PRODUCT.replace("OpCapability Linkage", "");
    let folder = Folder::new();
    assert!(
        test(folder.write("a.spvasm", format!("; RUN: -O0\n{invalid}")), 1, &["--bless", "."]).contains("not valid")
    );
    assert!(!folder.path("a.expected.spvasm").exists());
    test(folder.write("a.expected.spvasm", &invalid), 0, &["."]);
    test(folder.write("b.spvasm", format!("; RUN: --skip-validation\n{invalid}")), 0, &["--bless", "."]);
}

#[test]
fn check_lines_can_name_ids_in_a_stripped_result() {
    test(&with_case("; RUN: --strip-debug\n; CHECK-NOT: OpName\n; CHECK: %product = OpIMul"), 0, &["."]);
}

#[test]
fn no_check_line_is_lost_to_the_encoding_of_a_shader() {
    let folder = Folder::new();
    let units = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let text = units(&format!("\u{feff}{}", format!("{PRODUCT}; CHECK: OpKill\n").replace('\n', "\r\n")));
    assert!(compile(folder.write("a.mine", &text), 1, &["--bless"]).contains("no match for this line"));
    let damaged = [units("\u{feff}// "), vec![0, 0xd8], units("\n// CHECK: OpKill")].concat();
    let report = test(folder.write("a.mine", damaged), 1, &["--compiler", "absent {in} {out}", "--ext", "mine", "."]);
    assert!(report.contains("a.mine:1:4"), "{report}");
}
